//! Tables, held column by column. Cloning a table or picking columns shares the cells.

mod column;

pub use column::Column;
pub(super) use column::Ranks;

use super::{Error, Result};

/// Named columns of one length.
#[derive(Clone, Debug, Default)]
pub struct Table {
    columns: Vec<Column>,
    rows: usize,
}

impl Table {
    /// Joins columns of equal length.
    pub fn new(columns: Vec<Column>) -> Result<Self> {
        let rows = columns.first().map_or(0, |column| column.values().len());
        if let Some(odd) = columns.iter().find(|column| column.values().len() != rows) {
            let what = format!("column `{}`", odd.name());
            return Err(Error::Length { what, found: odd.values().len(), rows });
        }
        Ok(Self { columns, rows })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The columns' names, in order.
    pub fn names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name().into()).collect()
    }

    /// Where the column called `name` stands. An exact match wins over one in another letter case.
    pub fn position(&self, name: &str) -> Option<usize> {
        let exact = self.columns.iter().position(|column| column.name() == name);
        exact.or_else(|| self.columns.iter().position(|column| column.name().eq_ignore_ascii_case(name)))
    }

    /// The column called `name`.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.position(name).map(|position| &self.columns[position])
    }

    /// The given rows, in the given order.
    #[must_use]
    pub fn take(&self, rows: &[usize]) -> Self {
        self.map(rows.len(), |column| column.take(rows))
    }

    /// The columns at the given positions.
    #[must_use]
    pub fn select(&self, positions: &[usize]) -> Self {
        self.with_columns(positions.iter().map(|&position| self.columns[position].clone()).collect())
    }

    /// A table of other columns for the same rows.
    pub(super) fn with_columns(&self, columns: Vec<Column>) -> Self {
        debug_assert!(columns.iter().all(|column| column.values().len() == self.rows));
        Self { columns, rows: self.rows }
    }

    /// A table of `rows` rows, made column by column from this one.
    pub(super) fn map(&self, rows: usize, make: impl FnMut(&Column) -> Column) -> Self {
        Self { columns: self.columns.iter().map(make).collect(), rows }
    }
}
