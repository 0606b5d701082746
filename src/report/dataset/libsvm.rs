//! LibSVM's format: a label, then `index:value` for each known feature. A zero is written out, so
//! that only an unknown value is absent.

use super::columns::{ColumnKind, ColumnSource, ExportColumn};
use super::lines::RowSyntax;

/// The label and then the features, so that a feature's position is its index in the file.
pub fn columns(all: Vec<ExportColumn>, label: usize) -> Vec<ExportColumn> {
    let label = all.iter().filter(|column| column.field == ColumnSource::Label(label));
    label.chain(all.iter().filter(|column| column.field.kind() == ColumnKind::Number)).cloned().collect()
}

pub fn dialect(label: usize) -> RowSyntax {
    RowSyntax {
        header: String::new(),
        prefix: |at, _| if at == 0 { String::new() } else { format!(" {at}:") },
        missing: None,
        text: |_, _| (),
        json: |_, _| (),
        end: "\n",
        required_label: Some(label),
    }
}
