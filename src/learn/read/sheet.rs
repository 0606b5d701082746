//! A table as text cells, whatever format it was read from.

use super::number::{Notation, is_missing};
use crate::learn::{Column, Error, Result};

pub const MAX_COLUMNS: usize = 20_000;

/// A table as its file spells it.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// What messages call the file.
    pub(in crate::learn) name: String,
    pub(in crate::learn) columns: Vec<Cells>,
    /// The line on which each row starts.
    pub(super) lines: Vec<usize>,
    pub(super) notation: Notation,
    pub(super) notes: Vec<String>,
}

/// A column's type, where the file declares one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::learn) enum Declared {
    Numeric,
    Nominal,
    Text,
}

/// One column's cells, end to end.
#[derive(Clone, Debug, Default)]
pub(in crate::learn) struct Cells {
    pub name: String,
    pub declared: Option<Declared>,
    pub(super) text: String,
    pub(super) ends: Vec<usize>,
}

impl Cells {
    pub(super) fn push(&mut self, cell: &str) {
        self.text.push_str(cell.trim());
        self.ends.push(self.text.len());
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.ends.iter().scan(0, |start, &end| Some(&self.text[std::mem::replace(start, end)..end]))
    }

    /// Each cell, or `None` where it is missing.
    pub fn known(&self) -> impl Iterator<Item = Option<&str>> + Clone {
        self.iter().map(|cell| (!is_missing(cell)).then_some(cell))
    }
}

impl Sheet {
    /// The columns' names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// The cells of the column called `name`, as they are written.
    pub fn cells(&self, name: &str) -> Option<Vec<String>> {
        self.column(name).map(|cells| cells.iter().map(String::from).collect())
    }

    /// What messages call the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The line of the file on which each row starts; in Parquet, the row's number from 1.
    pub fn lines(&self) -> &[usize] {
        &self.lines
    }

    /// What was skipped, as sentences.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Adds a column. A repeated name gets `.1`, `.2`, … after it.
    pub(super) fn add_column(&mut self, name: &str, declared: Option<Declared>) {
        let numbered = (1..).map(|repeat| format!("{}.{repeat}", name.trim()));
        let mut names = std::iter::once(name.trim().to_owned()).chain(numbered);
        let name =
            names.find(|name| self.columns.iter().all(|column| column.name != *name)).unwrap_or_default();
        self.columns.push(Cells { name, declared, ..Cells::default() });
    }

    /// The column called `name`. An exact match wins over one in another letter case.
    pub(in crate::learn) fn column(&self, name: &str) -> Option<&Cells> {
        let exact = self.columns.iter().find(|column| column.name == name);
        exact.or_else(|| self.columns.iter().find(|column| column.name.eq_ignore_ascii_case(name)))
    }

    /// As [`Self::column`], or an error.
    pub(in crate::learn) fn require(&self, name: &str) -> Result<&Cells> {
        self.column(name).ok_or_else(|| {
            let likeness = |column: &&Cells| strsim::levenshtein(&column.name, name);
            let near =
                self.columns.iter().min_by_key(likeness).filter(|column| likeness(column) <= name.len() / 3);
            let hint = near.map_or(String::new(), |column| format!(" (the nearest is `{}`)", column.name));
            self.error(format!("there is no column `{name}`{hint}; check the header"))
        })
    }

    /// A cell as a number: NaN where it is missing, `None` where it is no number.
    pub(in crate::learn) fn number(&self, cell: &str) -> Option<f64> {
        self.notation.parse(cell)
    }

    /// A column's numbers, or an error that points at the first cell that is none.
    pub(in crate::learn) fn numbers(&self, cells: &Cells) -> Result<Vec<f64>> {
        let mut numbers = Vec::with_capacity(self.lines.len());
        for (cell, &line) in cells.iter().zip(&self.lines) {
            numbers.push(self.number(cell).ok_or_else(|| {
                let problem =
                    format!("column `{}` holds numbers, but this cell is `{}`", cells.name, brief(cell));
                self.error_at(line, problem + "; write a plain number, or nothing if the value is unknown")
            })?);
        }
        Ok(numbers)
    }

    /// A column as numbers or as categories.
    pub(in crate::learn) fn typed(&self, cells: &Cells, numeric: bool) -> Result<Column> {
        match numeric {
            true => Ok(Column::numeric(&cells.name, self.numbers(cells)?)),
            false => Ok(Column::nominal(&cells.name, cells.known())),
        }
    }

    pub(in crate::learn) fn error(&self, problem: impl Into<String>) -> Error {
        Error::Table { place: self.name.clone(), problem: problem.into() }
    }

    pub(in crate::learn) fn error_at(&self, line: usize, problem: impl Into<String>) -> Error {
        Error::Table { place: format!("{}, line {line}", self.name), problem: problem.into() }
    }

    pub(super) fn ragged(&self, line: usize, found: usize) -> Error {
        let problem = format!(
            "this row has {found} {}, but the header has {} columns",
            if found == 1 { "cell" } else { "cells" },
            self.columns.len()
        );
        self.error_at(line, problem + "; look for a missing or stray separator or quote")
    }
}

/// The start of a cell's first line, for a message.
pub(in crate::learn) fn brief(cell: &str) -> String {
    let start: String = cell.chars().take_while(|&c| c != '\n').take(40).collect();
    if start.len() < cell.len() { start + "…" } else { start }
}
