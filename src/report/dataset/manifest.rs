//! The manifest: where an export came from, what its columns mean and what it lacks.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::TableFormat;
use super::columns::ColumnKind;
use crate::pipeline::export::{ClassBalance, Failure, Layout, Repository, RowKind, UnitKind};
use crate::report::json;

/// What one export wrote.
pub struct Manifest<'a> {
    /// The format's name.
    pub format: &'a str,
    /// How the rows were written, unless the file is a graph.
    pub table: Option<(TableFormat, &'a Layout)>,
    /// The repositories in the file, in order.
    pub repositories: &'a [Repository],
    /// Those that should have been in it too.
    pub skipped: &'a [Failure],
}

#[derive(Serialize)]
struct Body<'a> {
    tool: &'a str,
    version: &'a str,
    format: &'a str,
    complete: bool,
    skipped: &'a [Failure],
    row: &'a str,
    rows: usize,
    rows_without_label: usize,
    labels: BTreeMap<&'a str, ClassBalance>,
    columns: Vec<Described>,
    repositories: &'a [Repository],
}

#[derive(Serialize)]
struct Described {
    name: Cow<'static, str>,
    role: &'static str,
    #[serde(rename = "type")]
    kind: ColumnKind,
    definition: &'static str,
}

impl Manifest<'_> {
    /// The rows or nodes in the file.
    pub fn rows(&self) -> usize {
        self.repositories.iter().map(|repository| repository.rows).sum::<usize>() - self.rows_without_label()
    }

    /// The rows that were left out because the format cannot say that their label is unknown.
    pub fn rows_without_label(&self) -> usize {
        let Some((TableFormat::Libsvm { label }, layout)) = self.table else { return 0 };
        self.labels().get(layout.labels()[label].0).map_or(0, |balance| balance.unknown)
    }

    fn labels(&self) -> BTreeMap<&str, ClassBalance> {
        let mut labels: BTreeMap<&str, ClassBalance> = BTreeMap::new();
        for (name, balance) in self.repositories.iter().flat_map(|repository| &repository.labels) {
            let total = labels.entry(name).or_default();
            total.positive += balance.positive;
            total.negative += balance.negative;
            total.unknown += balance.unknown;
        }
        labels
    }

    /// Prints it as JSON.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let columns = self.table.into_iter().flat_map(|(format, layout)| format.columns(layout));
        let columns = columns.map(|column| Described {
            name: column.name,
            role: column.field.role(),
            kind: column.field.kind(),
            definition: column.definition,
        });
        let body = Body {
            tool: env!("CARGO_PKG_NAME"),
            version: env!("CARGO_PKG_VERSION"),
            format: self.format,
            complete: self.skipped.is_empty(),
            skipped: self.skipped,
            row: match self.table.map_or(RowKind::Group, |(_, layout)| layout.rows) {
                RowKind::Group => "group",
                RowKind::Fragment => "fragment",
                RowKind::Unit(UnitKind::Function) => "function",
                RowKind::Unit(UnitKind::Class) => "class",
                RowKind::Unit(UnitKind::File) => "file",
            },
            rows: self.rows(),
            rows_without_label: self.rows_without_label(),
            labels: self.labels(),
            columns: columns.collect(),
            repositories: self.repositories,
        };
        json::write(out, &body)
    }
}
