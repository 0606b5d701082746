//! Decides which columns are features, and of which kind.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::columns::{categories, is_dataset, numbers};
use super::options::ProblemOptions;
use crate::learn::read::{Cells, Declared, Sheet, looks_numeric};
use crate::learn::{Column, Result};

const IDENTIFIERS: &str = "id index key name version project package file filename path module class classname \
    complextype method function repo release genealogy lineage commit";
/// Text with more different values than this names rows, and does not describe them.
const MAX_LEVELS: usize = 100;

/// The patterns of a named set of features.
pub fn preset(name: &str) -> Option<Vec<String>> {
    toml::from_str::<BTreeMap<String, Vec<String>>>(include_str!("presets.toml")).ok()?.remove(name)
}

/// Whether a column's name says that it tells rows apart: `name`, `name.1`, `file_name`, `IDType`, `rowId`.
pub fn is_identifier(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('.').unwrap_or(name);
    let lower = stem.to_lowercase().replace([' ', '-'], "_");
    let mut after_id = stem.strip_prefix("ID").unwrap_or_default().chars();
    IDENTIFIERS.split(' ').any(|known| known == lower)
        || ["id_", "unnamed"].iter().any(|start| lower.starts_with(start))
        || ["_id", "_name"].iter().any(|end| lower.ends_with(end))
        || ["Id", "ID"]
            .iter()
            .any(|end| stem.strip_suffix(end).is_some_and(|rest| rest.ends_with(char::is_lowercase)))
        || after_id.next().is_some_and(char::is_uppercase) && after_id.next().is_some_and(char::is_lowercase)
}

/// A column is numeric if it is declared so, or if at least half of its first cells are meant as numbers.
pub fn is_numeric(sheet: &Sheet, cells: &Cells) -> bool {
    let known = cells.known().flatten().take(1000);
    let numeric = known.clone().filter(|cell| sheet.number(cell).is_some() || looks_numeric(cell));
    cells
        .declared
        .map_or_else(|| 2 * numeric.count() >= known.count(), |declared| declared == Declared::Numeric)
}

/// The feature columns of all sheets, joined.
pub fn read(
    sheets: &[Sheet],
    target: &str,
    options: &ProblemOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<Column>> {
    let sheet = &sheets[0];
    let exported = is_dataset(sheet);
    let column = |cells: &Cells| {
        let name = cells.name.as_str();
        let unfit = match exported {
            true => !name.starts_with("static_") && !name.starts_with("evolution_"),
            false => {
                is_identifier(name) || name.starts_with("label_") || cells.declared == Some(Declared::Text)
            }
        };
        let is_unwanted = options.features.as_ref().is_some_and(|wanted| !wanted.is_match(name));
        if is_unwanted || options.ignore.is_match(name) || options.project.as_deref() == Some(name) {
            Ok(None)
        } else if options.nominal.is_match(name) {
            categories(sheets, name).map(Some)
        } else if unfit {
            Ok(None)
        } else if is_numeric(sheet, cells) {
            Ok(Some(Column::numeric(name, numbers(sheets, name)?)))
        } else {
            let column = categories(sheets, name)?;
            let levels = column.levels().map_or(0, <[_]>::len);
            let names_rows = levels > MAX_LEVELS || levels > 10 && 2 * levels > column.values().len();
            Ok((!names_rows).then_some(column))
        }
    };
    let candidates: Vec<_> = sheet.columns.iter().filter(|cells| cells.name != target).collect();
    let columns: Vec<Result<_>> = candidates.par_iter().map(|cells| column(cells)).collect();
    let (mut features, mut others) = (Vec::new(), Vec::new());
    for (cells, column) in candidates.iter().zip(columns) {
        match column? {
            Some(column) => features.push(column),
            None => others.push(cells.name.as_str()),
        }
    }
    let nominal: Vec<_> =
        features.iter().filter(|column| column.levels().is_some()).map(Column::name).collect();
    if exported {
        notes.push("This is an exported dataset: only static_* and evolution_* columns are features.".into());
        others.retain(|name| options.ignore.is_match(name));
    }
    for (names, what) in [(others, "Not features"), (nominal, "Read as categories")] {
        notes.extend((!names.is_empty()).then(|| format!("{what}: {}.", names.join(", "))));
    }
    Ok(features)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_are_told_from_metrics_by_name() {
        let names = "name name.1 IDType ID moduleId bug_id file_name Version".split(' ');
        assert_eq!(names.filter(|name| !is_identifier(name)).collect::<Vec<_>>(), [""; 0]);
        let metrics = "LOC_package NOM_project idle valid GRID IDF ATFD_method v.1".split(' ');
        assert_eq!(metrics.filter(|name| is_identifier(name)).collect::<Vec<_>>(), [""; 0]);
    }
}
