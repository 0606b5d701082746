//! Metrics of change between neighbouring versions of a table of classes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::columns::{categories, origins};
use super::options::ProblemOptions;
use super::{class, features};
use crate::learn::read::{Cells, Sheet};
use crate::learn::{Column, Result, Table, Target};

/// The defect rate of a class's package in the previous version, and the share of its metrics that changed.
pub const METRICS: [&str; 2] = ["pdc", "pccm"];

/// The last column of text that has another value in every row.
fn find_key(sheet: &Sheet) -> Result<&str> {
    let unique = |cells: &&Cells| {
        let mut seen = FxHashSet::default();
        !features::is_numeric(sheet, cells) && cells.iter().all(|cell| seen.insert(cell))
    };
    let found = sheet.columns.iter().rev().find(unique).map(|cells| cells.name.as_str());
    found.ok_or_else(|| {
        sheet.error(
            "no column gives each row a name of its own, so versions cannot be matched; name one with --key",
        )
    })
}

fn package(name: &str) -> &str {
    let separators: &[char] = if name.contains(['/', '\\']) { &['/', '\\'] } else { &['.'] };
    name.rsplit_once(separators).map_or("", |(package, _)| package)
}

/// `table`, which holds the rows of all sheets, with `pdc` and `pccm` added; and for each row whether the
/// version before has its class.
pub fn evolve(
    sheets: &[Sheet],
    table: &Table,
    labels: &[Option<bool>],
    key: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<(Table, Vec<bool>)> {
    let key = key.map_or_else(|| find_key(&sheets[0]), Ok)?;
    let (keys, versions) = (categories(sheets, key)?, origins(sheets));
    let names: Vec<_> = (0..table.rows()).map(|row| keys.text(row).unwrap_or_default()).collect();
    let rows: FxHashMap<_, _> =
        (0..table.rows()).map(|row| ((versions[row], names[row].as_str()), row)).collect();
    let mut packages: FxHashMap<_, [f64; 2]> = FxHashMap::default();
    for (row, label) in labels.iter().enumerate().filter_map(|(row, &label)| Some((row, label?))) {
        packages.entry((versions[row], package(&names[row]))).or_default()[usize::from(label)] += 1.0;
    }
    let before = |row: usize| rows.get(&(versions[row].checked_sub(1)?, names[row].as_str())).copied();
    // Taken from the row's own version, the rate would hold the row's label.
    let pdc = |row: usize| {
        let [clean, defective] = packages.get(&(versions[row].checked_sub(1)?, package(&names[row])))?;
        Some(defective / (clean + defective))
    };
    let pccm = |row: usize| {
        let old = before(row)?;
        let changed = |column: &&Column| column.values()[row].total_cmp(&column.values()[old]).is_ne();
        Some(table.columns().iter().filter(changed).count() as f64 / table.columns().len() as f64)
    };
    let common: Vec<_> = (0..table.rows()).map(|row| before(row).is_some()).collect();
    if !common.contains(&true) {
        return Err(sheets[1].error(format!(
            "no `{key}` is also in the version before; give the versions of one project in order, or --key"
        )));
    }
    notes.push(format!(
        "Only classes whose `{key}` is also in the version before are kept; pdc and pccm compare the two."
    ));
    let metric = |name, value: &dyn Fn(usize) -> Option<f64>| {
        Column::numeric(name, (0..table.rows()).map(|row| value(row).unwrap_or(f64::NAN)).collect())
    };
    let added = [metric(METRICS[0], &pdc), metric(METRICS[1], &pccm)];
    Ok((table.with_columns([table.columns(), &added].concat()), common))
}

/// `pdc` and `pccm` for the rows of `current`, which need no labels. A new class has no `pccm`.
pub fn for_prediction(
    previous: &Sheet,
    current: &Sheet,
    target: &Target,
    key: Option<&str>,
) -> Result<Vec<Column>> {
    let (column, positive) = (Some(target.column.clone()), Some(target.positive.clone()));
    let (options, mut notes) =
        (ProblemOptions { target: column, positive, ..ProblemOptions::default() }, Vec::new());
    let sheets = [previous.clone(), current.clone()];
    let (_, labels) = class::read(&sheets[..1], &options, &mut notes)?;
    let table = Table::new(features::read(&sheets, &target.column, &options, &mut notes)?)?;
    let (evolved, _) = evolve(&sheets, &table, &labels, key, &mut notes)?;
    let rows: Vec<_> = (previous.lines().len()..table.rows()).collect();
    Ok(evolved.columns()[table.columns().len()..].iter().map(|column| column.take(&rows)).collect())
}
