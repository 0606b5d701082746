//! LibSVM's format: a label, then `index:value` for each known feature. A zero is written out, so
//! that only an unknown value is absent.

use super::columns::{Column, Field, Kind};
use super::lines::Dialect;

/// The label and then the features, so that a feature's position is its index in the file.
pub fn columns(all: Vec<Column>, label: usize) -> Vec<Column> {
    let label = all.iter().filter(|column| column.field == Field::Label(label));
    label.chain(all.iter().filter(|column| column.field.kind() == Kind::Number)).cloned().collect()
}

pub fn dialect(label: usize) -> Dialect {
    Dialect {
        header: String::new(),
        prefix: |at, _| if at == 0 { String::new() } else { format!(" {at}:") },
        missing: None,
        text: |_, _| (),
        json: |_, _| (),
        end: "\n",
        required_label: Some(label),
    }
}
