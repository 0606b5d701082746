//! The dataset as CSV.

use std::io::{self, Write};

use crate::dataset::{Row, feature_columns};
use crate::label::LABELS;
use crate::model::History;

/// The column names.
pub fn header(out: &mut dyn Write) -> io::Result<()> {
    let names: Vec<_> = feature_columns().chain(LABELS).map(|(name, _)| name).collect();
    writeln!(out, "repo,release,release_order,genealogy,{},window_end_order", names.join(","))
}

/// One history's rows.
pub fn rows(out: &mut dyn Write, history: &History, rows: &[Row<'_>]) -> io::Result<()> {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    for row in rows {
        let release = history.releases[row.release].info.name.as_str();
        let keys = (&history.name, release, row.release, row.group.genealogy);
        let features: Vec<_> = row.features().map(|value| Some(value).filter(|v| v.is_finite())).collect();
        let labels = row.labels.values().map(|label| label.map(u8::from));
        table.serialize((keys, features, labels, row.window_end)).map_err(super::csv_error)?;
    }
    table.flush()
}
