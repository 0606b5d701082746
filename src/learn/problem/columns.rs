//! Columns across several sheets, and those by which an exported dataset is known.

use crate::learn::read::Sheet;
use crate::learn::{Column, Result};

/// The lifetime label of a clone dataset, which the papers predict.
pub const LIFETIME_LABEL: &str = "label_harmful";

/// The label of a clone dataset that is predicted by default.
pub const NEXT_LABEL: &str = "label_harmful_next";

/// The same for a dataset of functions, classes or files.
pub const DEFECT_LABEL: &str = "label_defective";

/// Whether a sheet was written by `clonefate export`.
pub fn is_dataset(sheet: &Sheet) -> bool {
    let has = |name| sheet.column(name).is_some();
    has("release_order") && (has("genealogy") || has("path") && has("name"))
}

/// One column of all sheets as numbers.
pub fn numbers(sheets: &[Sheet], name: &str) -> Result<Vec<f64>> {
    let parts = sheets.iter().map(|sheet| sheet.numbers(sheet.require(name)?));
    Ok(parts.collect::<Result<Vec<_>>>()?.concat())
}

/// One column of all sheets as categories.
pub fn categories(sheets: &[Sheet], name: &str) -> Result<Column> {
    let parts = sheets.iter().map(|sheet| sheet.require(name)).collect::<Result<Vec<_>>>()?;
    Ok(Column::nominal(name, parts.into_iter().flat_map(|cells| cells.known())))
}

/// The sheet of each row.
pub fn origins(sheets: &[Sheet]) -> Vec<usize> {
    sheets.iter().enumerate().flat_map(|(index, sheet)| sheet.lines().iter().map(move |_| index)).collect()
}
