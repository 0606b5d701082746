//! The columns of a dataset, and how a row's cells are read from a table.

use std::borrow::Cow;

use serde::Serialize;

use crate::dataset::{feature_columns, units};
use crate::metrics::{self, CODE, STATIC};
use crate::model::{LineageId, Place};
use crate::pipeline::export::{
    ExportEntry, ExportTable, ExportedCopy, Layout, ReleaseRows, RowKind, SharedCells,
};

#[derive(Clone, Debug)]
pub struct ExportColumn {
    pub name: Cow<'static, str>,
    pub definition: &'static str,
    pub field: ColumnSource,
}

/// Where a column's values come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnSource {
    Repo,
    Release,
    ReleaseOrder,
    /// A genealogy's id, or a unit's name.
    Name,
    UnitPath,
    Package,
    /// An index into [`SharedCells::statics`].
    Static(usize),
    /// An index into [`ExportRow::features`].
    Feature(usize),
    /// An index into a copy's [`ExportTable::measures`].
    Own(usize),
    /// An index into [`ExportRow::labels`].
    Label(usize),
    WindowEnd,
    Lineage,
    Path,
    StartLine,
    EndLine,
    Function,
    Tokens,
    Source,
    Fragments,
    NextEdits,
}

/// What a column's values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ColumnKind {
    Text,
    Json,
    Integer,
    Number,
    /// 0 or 1.
    Binary,
}

impl ColumnSource {
    pub fn kind(self) -> ColumnKind {
        match self {
            Self::Repo | Self::Release | Self::Name | Self::UnitPath | Self::Package => ColumnKind::Text,
            Self::Lineage | Self::Path | Self::Function | Self::Source => ColumnKind::Text,
            Self::ReleaseOrder | Self::WindowEnd | Self::StartLine | Self::EndLine | Self::Tokens => {
                ColumnKind::Integer
            }
            Self::Static(_) | Self::Feature(_) | Self::Own(_) => ColumnKind::Number,
            Self::Label(_) => ColumnKind::Binary,
            Self::Fragments | Self::NextEdits => ColumnKind::Json,
        }
    }

    /// What a learner may do with the column.
    pub fn role(self) -> &'static str {
        match self {
            Self::Repo | Self::Release | Self::ReleaseOrder | Self::Name | Self::UnitPath | Self::Lineage => {
                "key"
            }
            Self::Static(_) | Self::Feature(_) | Self::Own(_) => "feature",
            Self::Label(_) => "label",
            _ => "context",
        }
    }
}

const fn column(name: &'static str, field: ColumnSource, definition: &'static str) -> ExportColumn {
    ExportColumn { name: Cow::Borrowed(name), definition, field }
}

#[rustfmt::skip]
const RELEASE: [ExportColumn; 3] = [
    column("repo", ColumnSource::Repo, "The repository's name, unique within the dataset."),
    column("release", ColumnSource::Release, "The release's name."),
    column("release_order", ColumnSource::ReleaseOrder, "The release's order by date within its repository, from 0."),
];

#[rustfmt::skip]
const GENEALOGY: ExportColumn = column("genealogy", ColumnSource::Name, "The id that the group keeps across its repository's releases.");

#[rustfmt::skip]
const UNIT: [ExportColumn; 3] = [
    column("path", ColumnSource::UnitPath, "The file that declares it."),
    column("name", ColumnSource::Name, "Its name, after its namespace and the types round it. A file's is its path."),
    column("package", ColumnSource::Package, "Its package or namespace, or else its folder."),
];

const LINES: [ExportColumn; 2] = [
    column("start_line", ColumnSource::StartLine, "Its first line, from 1."),
    column("end_line", ColumnSource::EndLine, "Its last line."),
];

#[rustfmt::skip]
const FRAGMENT: [ExportColumn; 6] = [
    column("lineage", ColumnSource::Lineage, "The id that the copy keeps across its repository's releases."),
    column("path", ColumnSource::Path, "The copy's file."),
    column("start_line", ColumnSource::StartLine, "Its first line, from 1."),
    column("end_line", ColumnSource::EndLine, "Its last line."),
    column("function", ColumnSource::Function, "The function that it is, or that holds it."),
    column("tokens", ColumnSource::Tokens, "Its tokens."),
];

#[rustfmt::skip]
const WINDOW_END: ExportColumn = column("window_end_order", ColumnSource::WindowEnd, "The release_order of the last release that the labels look ahead to.");
const SOURCE: ExportColumn = column("source", ColumnSource::Source, "The copy's lines.");
const FRAGMENTS: ExportColumn =
    column("fragments", ColumnSource::Fragments, "Each copy's lineage, place and source.");
#[rustfmt::skip]
const NEXT_EDITS: ExportColumn = column("next_edits", ColumnSource::NextEdits, "The edits on the way to the releases that directly follow. Like a label, it looks ahead.");

/// Every column of a layout, in order.
pub fn all(layout: &Layout) -> Vec<ExportColumn> {
    let (keys, statics, evolution, context) = match layout.rows {
        RowKind::Unit(kind) => {
            (UNIT.to_vec(), units::static_columns(kind), units::evolution_columns(), LINES.to_vec())
        }
        rows => (
            vec![GENEALOGY],
            feature_columns().take(STATIC.len()).collect(),
            feature_columns().skip(STATIC.len()).collect(),
            if rows == RowKind::Fragment { FRAGMENT.to_vec() } else { Vec::new() },
        ),
    };
    let numbered =
        |columns: Vec<(&str, &'static str)>, field: fn(usize) -> ColumnSource| -> Vec<ExportColumn> {
            let column = |(at, (name, definition)): (usize, (&str, _))| ExportColumn {
                name: name.to_owned().into(),
                definition,
                field: field(at),
            };
            columns.into_iter().enumerate().map(column).collect()
        };
    let own = CODE.iter().chain(metrics::FRAGMENT).enumerate().map(|(at, metric)| ExportColumn {
        name: metric.name.replace("static_", "static_own_").into(),
        definition: metric.definition,
        field: ColumnSource::Own(at),
    });
    (RELEASE.into_iter().chain(keys))
        .chain(numbered(statics, ColumnSource::Static))
        .chain(numbered(evolution, ColumnSource::Feature))
        .chain(numbered(layout.labels(), ColumnSource::Label))
        .chain([WINDOW_END])
        .chain(context)
        .chain(layout.source.then_some(if layout.rows == RowKind::Fragment { SOURCE } else { FRAGMENTS }))
        .chain(layout.edits.then_some(NEXT_EDITS))
        .chain(own.filter(|_| layout.rows == RowKind::Fragment))
        .collect()
}

/// One value.
pub enum Cell<'a> {
    Missing,
    Text(Cow<'a, str>),
    Json(String),
    Integer(u32),
    /// Unknown unless it is finite.
    Number(f32),
}

/// One row of a table.
pub struct ExportRow<'a> {
    repo: &'a str,
    table: &'a ExportTable,
    block: &'a ReleaseRows,
    pub entry: &'a ExportEntry,
    shared: &'a SharedCells,
    /// The features after the static ones.
    pub features: &'a [f32],
    pub labels: &'a [Option<bool>],
    /// The row's own copy, or all of its group's.
    fragments: &'a [ExportedCopy],
}

/// The rows of one of a table's blocks.
pub fn rows<'a>(
    repo: &'a str,
    table: &'a ExportTable,
    block: &'a ReleaseRows,
) -> impl Iterator<Item = ExportRow<'a>> {
    let features = block.features.chunks(block.features.len() / block.entries.len());
    let labels = block.labels.chunks(block.labels.len() / block.entries.len());
    block.entries.iter().zip(features).zip(labels).flat_map(move |((entry, features), labels)| {
        let shared = &table.shared_cells[entry.shared as usize];
        let all = &block.fragments[entry.fragments.start as usize..entry.fragments.end as usize];
        let (rows, each) =
            if table.layout.rows == RowKind::Fragment { (all.len(), 1) } else { (1, all.len()) };
        (0..rows).map(move |at| ExportRow {
            repo,
            table,
            block,
            entry,
            shared,
            features,
            labels,
            fragments: &all[at..at + each],
        })
    })
}

impl<'a> ExportRow<'a> {
    /// The row's value in a column of its table's layout.
    #[inline(always)]
    pub fn cell(&self, field: ColumnSource) -> Cell<'a> {
        let text = |text: &'a str| Cell::Text(text.into());
        let fragment = || &self.fragments[0];
        match field {
            ColumnSource::Repo => text(self.repo),
            ColumnSource::Release => text(&self.block.release),
            ColumnSource::ReleaseOrder => Cell::Integer(self.block.order),
            ColumnSource::Name => text(&self.shared.name),
            ColumnSource::UnitPath => text(&self.shared.path),
            ColumnSource::Package => text(&self.shared.package),
            ColumnSource::Own(at) => fragment()
                .measures
                .map_or(Cell::Missing, |own| Cell::Number(self.table.measures[own as usize][at])),
            ColumnSource::Static(at) => Cell::Number(self.shared.statics[at]),
            ColumnSource::Feature(at) => Cell::Number(self.features[at]),
            ColumnSource::Label(at) => {
                self.labels[at].map_or(Cell::Missing, |label| Cell::Integer(label.into()))
            }
            ColumnSource::WindowEnd => self.block.window_end.map_or(Cell::Missing, Cell::Integer),
            ColumnSource::Lineage => Cell::Text(fragment().lineage.to_string().into()),
            ColumnSource::Path => text(&fragment().place.path),
            ColumnSource::StartLine if self.fragments.is_empty() => Cell::Integer(self.entry.lines.0),
            ColumnSource::EndLine if self.fragments.is_empty() => Cell::Integer(self.entry.lines.1),
            ColumnSource::StartLine => Cell::Integer(fragment().place.start_line),
            ColumnSource::EndLine => Cell::Integer(fragment().place.end_line),
            ColumnSource::Function => text(&fragment().place.function),
            ColumnSource::Tokens => Cell::Integer(fragment().tokens),
            ColumnSource::Source => self.source(fragment()).map_or(Cell::Missing, text),
            ColumnSource::Fragments => self.fragments(),
            ColumnSource::NextEdits => self.next_edits(),
        }
    }

    fn source(&self, fragment: &ExportedCopy) -> Option<&'a str> {
        fragment.text.map(|at| self.table.texts[at as usize].as_str())
    }

    fn fragments(&self) -> Cell<'a> {
        #[derive(Serialize)]
        struct WithSource<'a> {
            lineage: LineageId,
            #[serde(flatten)]
            place: &'a Place,
            source: Option<&'a str>,
        }
        let copies = self.fragments.iter().map(|fragment| WithSource {
            lineage: fragment.lineage,
            place: &fragment.place,
            source: self.source(fragment),
        });
        serde_json::to_string(&copies.collect::<Vec<_>>()).map_or(Cell::Missing, Cell::Json)
    }

    fn next_edits(&self) -> Cell<'a> {
        let edits = self.fragments.iter().flat_map(|fragment| &fragment.next_edits);
        Cell::Json(format!("[{}]", edits.map(String::as_str).collect::<Vec<_>>().join(",")))
    }
}
