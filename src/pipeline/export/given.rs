//! What a researcher brings to an export: a list of fix commits, and labels to join by name.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::dataset::units::LABELS;
use crate::learn::problem::flags;
use crate::learn::read::Sheet;
use crate::learn::{Error, Result};

/// The shortest start of a commit's id that is taken for it.
const LEAST_DIGITS: usize = 7;
/// The columns of a table of labels that say which rows are meant. Only the first is needed.
const KEYS: [&str; 4] = ["name", "repo", "release", "path"];

/// The commits that count as fixes.
#[derive(Debug)]
pub struct FixCommits(BTreeSet<String>);

impl FixCommits {
    /// Reads the id that each line starts with. Empty lines and those that start with `#` are skipped.
    pub fn parse(file: &str, bytes: &[u8]) -> Result<Self> {
        let (text, mut ids) = (encoding_rs::UTF_8.decode(bytes).0, BTreeSet::new());
        for (line, number) in text
            .lines()
            .map(str::trim)
            .zip(1..)
            .filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
        {
            let id = line.split([' ', '\t', ',', ';']).next().unwrap_or_default();
            if id.len() < LEAST_DIGITS || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                let problem = format!(
                    "start each line with a commit's id, of {LEAST_DIGITS} or more digits, or with `#`"
                );
                return Err(Error::Table { place: format!("{file}, line {number}"), problem });
            }
            ids.insert(id.to_ascii_lowercase());
        }
        match ids.is_empty() {
            true => Err(Error::Table { place: file.into(), problem: "it lists no commit".into() }),
            false => Ok(Self(ids)),
        }
    }

    /// The listed id that a commit's starts with.
    pub(super) fn find(&self, commit: &str) -> Option<&str> {
        (LEAST_DIGITS..=commit.len()).find_map(|digits| self.0.get(&commit[..digits])).map(String::as_str)
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }
}

/// Labels from a table.
#[derive(Debug)]
pub struct OwnLabels {
    /// The names of their columns in the dataset.
    pub columns: Vec<String>,
    /// For each column, each row's value.
    values: Vec<Vec<Option<bool>>>,
    /// The rows with each name.
    rows: FxHashMap<String, Vec<usize>>,
    /// The cells of the other keys; none for a key that the table lacks.
    keys: [Vec<String>; 3],
}

impl OwnLabels {
    /// Each column that is not a key is a label.
    pub fn new(sheet: &Sheet) -> Result<Self> {
        let error = |problem: String| Error::Table { place: sheet.name().into(), problem };
        let [names, keys @ ..] = KEYS.map(|key| sheet.cells(key));
        let names =
            names.ok_or_else(|| error("there is no column `name`; labels are joined by it".into()))?;
        let (mut columns, mut values) = (Vec::new(), Vec::new());
        for given in sheet.names().filter(|name| !KEYS.iter().any(|key| key.eq_ignore_ascii_case(name))) {
            let plain = given.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let column = format!("label_{}", plain.trim_start_matches("label_"));
            if columns.contains(&column) || LABELS.iter().any(|label| label.0 == column) {
                return Err(error(format!("`{given}` would become a second `{column}`; rename it")));
            }
            values.push(flags(sheet, given)?);
            columns.push(column);
        }
        if columns.is_empty() {
            return Err(error("there is no label; add a column of 0 and 1 beside `name`".into()));
        }
        let mut rows: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        names.into_iter().enumerate().for_each(|(row, name)| rows.entry(name).or_default().push(row));
        Ok(Self { columns, values, rows, keys: keys.map(Option::unwrap_or_default) })
    }

    /// The first row for a unit with this name, and this repository, release and path. An empty key fits all.
    pub(super) fn find(&self, name: &str, keys: [&str; 3]) -> Option<usize> {
        let fits = |&row: &usize| {
            self.keys
                .iter()
                .zip(keys)
                .all(|(cells, key)| cells.get(row).is_none_or(|cell| cell.is_empty() || cell == key))
        };
        self.rows.get(name)?.iter().copied().find(fits)
    }

    /// A row's labels, which are all unknown where there is none.
    pub(super) fn of(&self, row: Option<usize>) -> impl Iterator<Item = Option<bool>> {
        self.values.iter().map(move |column| column[row?])
    }

    pub(super) fn count(&self) -> usize {
        self.values[0].len()
    }
}
