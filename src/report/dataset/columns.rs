//! The columns of a dataset, and how a row's cells are read from a table.

use std::borrow::Cow;

use serde::Serialize;

use crate::dataset::{feature_columns, units};
use crate::metrics::{self, CODE, STATIC};
use crate::model::{LineageId, Place};
use crate::pipeline::export::{Block, Entry, Fragment, Layout, Rows, Shape, Table};

#[derive(Clone, Debug)]
pub struct Column {
    pub name: Cow<'static, str>,
    pub definition: &'static str,
    pub field: Field,
}

/// Where a column's values come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Repo,
    Release,
    ReleaseOrder,
    /// A genealogy's id, or a unit's name.
    Name,
    UnitPath,
    Package,
    /// An index into [`Shape::statics`].
    Static(usize),
    /// An index into [`Row::features`].
    Feature(usize),
    /// An index into a copy's [`Table::measures`].
    Own(usize),
    /// An index into [`Row::labels`].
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
pub enum Kind {
    Text,
    Json,
    Integer,
    Number,
    /// 0 or 1.
    Binary,
}

impl Field {
    pub fn kind(self) -> Kind {
        match self {
            Self::Repo | Self::Release | Self::Name | Self::UnitPath | Self::Package => Kind::Text,
            Self::Lineage | Self::Path | Self::Function | Self::Source => Kind::Text,
            Self::ReleaseOrder | Self::WindowEnd | Self::StartLine | Self::EndLine | Self::Tokens => {
                Kind::Integer
            }
            Self::Static(_) | Self::Feature(_) | Self::Own(_) => Kind::Number,
            Self::Label(_) => Kind::Binary,
            Self::Fragments | Self::NextEdits => Kind::Json,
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

const fn column(name: &'static str, field: Field, definition: &'static str) -> Column {
    Column { name: Cow::Borrowed(name), definition, field }
}

#[rustfmt::skip]
const RELEASE: [Column; 3] = [
    column("repo", Field::Repo, "The repository's name, unique within the dataset."),
    column("release", Field::Release, "The release's name."),
    column("release_order", Field::ReleaseOrder, "The release's order by date within its repository, from 0."),
];

#[rustfmt::skip]
const GENEALOGY: Column = column("genealogy", Field::Name, "The id that the group keeps across its repository's releases.");

#[rustfmt::skip]
const UNIT: [Column; 3] = [
    column("path", Field::UnitPath, "The file that declares it."),
    column("name", Field::Name, "Its name, after its namespace and the types round it. A file's is its path."),
    column("package", Field::Package, "Its package or namespace, or else its folder."),
];

const LINES: [Column; 2] = [
    column("start_line", Field::StartLine, "Its first line, from 1."),
    column("end_line", Field::EndLine, "Its last line."),
];

#[rustfmt::skip]
const FRAGMENT: [Column; 6] = [
    column("lineage", Field::Lineage, "The id that the copy keeps across its repository's releases."),
    column("path", Field::Path, "The copy's file."),
    column("start_line", Field::StartLine, "Its first line, from 1."),
    column("end_line", Field::EndLine, "Its last line."),
    column("function", Field::Function, "The function that it is, or that holds it."),
    column("tokens", Field::Tokens, "Its tokens."),
];

#[rustfmt::skip]
const WINDOW_END: Column = column("window_end_order", Field::WindowEnd, "The release_order of the last release that the labels look ahead to.");
const SOURCE: Column = column("source", Field::Source, "The copy's lines.");
const FRAGMENTS: Column = column("fragments", Field::Fragments, "Each copy's lineage, place and source.");
#[rustfmt::skip]
const NEXT_EDITS: Column = column("next_edits", Field::NextEdits, "The edits on the way to the releases that directly follow. Like a label, it looks ahead.");

/// Every column of a layout, in order.
pub fn all(layout: &Layout) -> Vec<Column> {
    let (keys, statics, evolution, context) = match layout.rows {
        Rows::Unit(kind) => {
            (UNIT.to_vec(), units::static_columns(kind), units::evolution_columns(), LINES.to_vec())
        }
        rows => (
            vec![GENEALOGY],
            feature_columns().take(STATIC.len()).collect(),
            feature_columns().skip(STATIC.len()).collect(),
            if rows == Rows::Fragment { FRAGMENT.to_vec() } else { Vec::new() },
        ),
    };
    let numbered = |columns: Vec<(&str, &'static str)>, field: fn(usize) -> Field| -> Vec<Column> {
        let column = |(at, (name, definition)): (usize, (&str, _))| Column {
            name: name.to_owned().into(),
            definition,
            field: field(at),
        };
        columns.into_iter().enumerate().map(column).collect()
    };
    let own = CODE.iter().chain(metrics::FRAGMENT).enumerate().map(|(at, metric)| Column {
        name: metric.name.replace("static_", "static_own_").into(),
        definition: metric.definition,
        field: Field::Own(at),
    });
    (RELEASE.into_iter().chain(keys))
        .chain(numbered(statics, Field::Static))
        .chain(numbered(evolution, Field::Feature))
        .chain(numbered(layout.labels(), Field::Label))
        .chain([WINDOW_END])
        .chain(context)
        .chain(layout.source.then_some(if layout.rows == Rows::Fragment { SOURCE } else { FRAGMENTS }))
        .chain(layout.edits.then_some(NEXT_EDITS))
        .chain(own.filter(|_| layout.rows == Rows::Fragment))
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
pub struct Row<'a> {
    repo: &'a str,
    table: &'a Table,
    block: &'a Block,
    pub entry: &'a Entry,
    shape: &'a Shape,
    /// The features after the static ones.
    pub features: &'a [f32],
    pub labels: &'a [Option<bool>],
    /// The row's own copy, or all of its group's.
    fragments: &'a [Fragment],
}

/// The rows of one of a table's blocks.
pub fn rows<'a>(repo: &'a str, table: &'a Table, block: &'a Block) -> impl Iterator<Item = Row<'a>> {
    let features = block.features.chunks(block.features.len() / block.entries.len());
    let labels = block.labels.chunks(block.labels.len() / block.entries.len());
    block.entries.iter().zip(features).zip(labels).flat_map(move |((entry, features), labels)| {
        let shape = &table.shapes[entry.shape as usize];
        let all = &block.fragments[entry.fragments.start as usize..entry.fragments.end as usize];
        let (rows, each) = if table.layout.rows == Rows::Fragment { (all.len(), 1) } else { (1, all.len()) };
        (0..rows).map(move |at| Row {
            repo,
            table,
            block,
            entry,
            shape,
            features,
            labels,
            fragments: &all[at..at + each],
        })
    })
}

impl<'a> Row<'a> {
    /// The row's value in a column of its table's layout.
    #[inline(always)]
    pub fn cell(&self, field: Field) -> Cell<'a> {
        let text = |text: &'a str| Cell::Text(text.into());
        let fragment = || &self.fragments[0];
        match field {
            Field::Repo => text(self.repo),
            Field::Release => text(&self.block.release),
            Field::ReleaseOrder => Cell::Integer(self.block.order),
            Field::Name => text(&self.shape.name),
            Field::UnitPath => text(&self.shape.path),
            Field::Package => text(&self.shape.package),
            Field::Own(at) => fragment()
                .measures
                .map_or(Cell::Missing, |own| Cell::Number(self.table.measures[own as usize][at])),
            Field::Static(at) => Cell::Number(self.shape.statics[at]),
            Field::Feature(at) => Cell::Number(self.features[at]),
            Field::Label(at) => self.labels[at].map_or(Cell::Missing, |label| Cell::Integer(label.into())),
            Field::WindowEnd => self.block.window_end.map_or(Cell::Missing, Cell::Integer),
            Field::Lineage => Cell::Text(fragment().lineage.to_string().into()),
            Field::Path => text(&fragment().place.path),
            Field::StartLine if self.fragments.is_empty() => Cell::Integer(self.entry.lines.0),
            Field::EndLine if self.fragments.is_empty() => Cell::Integer(self.entry.lines.1),
            Field::StartLine => Cell::Integer(fragment().place.start_line),
            Field::EndLine => Cell::Integer(fragment().place.end_line),
            Field::Function => text(&fragment().place.function),
            Field::Tokens => Cell::Integer(fragment().tokens),
            Field::Source => self.source(fragment()).map_or(Cell::Missing, text),
            Field::Fragments => self.fragments(),
            Field::NextEdits => self.next_edits(),
        }
    }

    fn source(&self, fragment: &Fragment) -> Option<&'a str> {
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
