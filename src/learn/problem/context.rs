//! What is known of a row beside its features and its class: its project, its release and its size.

use rustc_hash::FxHashMap;

use super::columns::{categories, numbers, origins};
use super::options::ProblemOptions;
use crate::learn::read::Sheet;
use crate::learn::{Column, Result};

/// The usual names for a row's lines of code, the likeliest first.
const LINES: [&str; 10] = [
    "static_own_lines",
    "static_total_lines",
    "static_lines",
    "loc",
    "loc_total",
    "loc_method",
    "loc_type",
    "sloc",
    "nloc",
    "lines",
];

/// When an exported dataset's row was seen.
#[derive(Clone, Copy, Debug)]
pub struct RowTime {
    pub repo: usize,
    pub release: f64,
    /// The last release that its label looks at.
    pub window_end: f64,
}

/// The first of `names` that all sheets have.
fn first_of<'a>(sheets: &[Sheet], names: &[&'a str]) -> Option<&'a str> {
    names.iter().copied().find(|name| sheets.iter().all(|sheet| sheet.column(name).is_some()))
}

/// The PROMISE tables have their project in a first column called `name`.
pub fn projects(sheets: &[Sheet], options: &ProblemOptions) -> Result<Option<Column>> {
    let has_one_name = |sheet: &Sheet| {
        sheet.column("name").is_some_and(|cells| cells.iter().all(|cell| Some(cell) == cells.iter().next()))
    };
    let name = (options.project.as_deref())
        .or_else(|| first_of(sheets, &["repo", "project"]))
        .or_else(|| sheets.iter().all(has_one_name).then_some("name"));
    name.map(|name| categories(sheets, name)).transpose()
}

pub fn versions(sheets: &[Sheet]) -> Result<Option<Column>> {
    first_of(sheets, &["release", "version", "release_order"])
        .map(|name| categories(sheets, name))
        .transpose()
}

pub fn lines(sheets: &[Sheet], options: &ProblemOptions, notes: &mut Vec<String>) -> Result<Option<Column>> {
    if let Some(name) = &options.lines {
        return Ok(Some(Column::numeric(name, numbers(sheets, name)?)));
    }
    let found = first_of(sheets, &LINES)
        .and_then(|name| Some((sheets[0].column(name)?, numbers(sheets, name).ok()?)));
    notes.extend(found.as_ref().map(|(cells, _)| format!("`{}` holds a row's lines.", cells.name)));
    Ok(found.map(|(cells, values)| Column::numeric(&cells.name, values)))
}

/// Each row's time, and a number for its genealogy or its unit.
pub fn timeline(sheets: &[Sheet], horizon: usize) -> Result<(Vec<RowTime>, Vec<u32>)> {
    let releases = numbers(sheets, "release_order")?;
    let repos = match first_of(sheets, &["repo"]) {
        Some(name) => categories(sheets, name)?.values().iter().map(|&code| code as usize).collect(),
        None => origins(sheets),
    };
    let keys = first_of(sheets, &["genealogy"]).map_or(["path", "name"], |name| [name; 2]);
    let keys = [categories(sheets, keys[0])?, categories(sheets, keys[1])?];
    let mut numbering = FxHashMap::default();
    let number = |row: usize| {
        let next = numbering.len() as u32;
        *numbering.entry((repos[row], keys.each_ref().map(|key| key.values()[row].to_bits()))).or_insert(next)
    };
    let groups = (0..releases.len()).map(number).collect();
    let stated = first_of(sheets, &["window_end_order"]).map(|name| numbers(sheets, name)).transpose()?;
    let time = |row: usize| {
        let stated = stated.as_ref().map(|ends| ends[row]).filter(|end| !end.is_nan());
        let window_end = stated.unwrap_or(releases[row] + horizon as f64);
        RowTime { repo: repos[row], release: releases[row], window_end }
    };
    Ok(((0..releases.len()).map(time).collect(), groups))
}
