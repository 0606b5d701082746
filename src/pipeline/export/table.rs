//! One repository's rows, without what repeats: a group that stays the same for a hundred releases
//! has its static metrics and its source once.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::copies::CopyMeasures;
use super::texts::Texts;
use super::{ClassBalance, Exported};
use crate::dataset::units::{self, UnitKind};
use crate::dataset::{self, Row};
use crate::label::LABELS;
use crate::model::{GenealogyId, History, LineageId, Pattern, Place, Reach};
use crate::pipeline::{Error, Project};

/// What a row is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum RowKind {
    /// A clone group.
    #[default]
    Group,
    /// A copy in a group.
    Fragment,
    /// A function, a class or a file, cloned or not.
    Unit(UnitKind),
}

/// What a row is, and which optional columns it has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    /// What a row is.
    pub rows: RowKind,
    /// With the copies' text.
    pub source: bool,
    /// With the edits of the next step.
    pub edits: bool,
    /// The columns of the user's own labels.
    pub own_labels: Vec<String>,
}

impl Layout {
    /// The label columns, as (name, definition).
    pub fn labels(&self) -> Vec<(&str, &'static str)> {
        let built_in = if matches!(self.rows, RowKind::Unit(_)) { &units::LABELS[..] } else { &LABELS };
        let own = self.own_labels.iter().map(|name| (name.as_str(), "Given with --labels."));
        built_in.iter().copied().chain(own).collect()
    }
}

/// One repository's rows.
#[derive(Debug, Serialize, Deserialize)]
pub struct ExportTable {
    /// What the rows hold.
    pub layout: Layout,
    /// The distinct sets of shared cells, in the order of their first use.
    pub shared_cells: Vec<SharedCells>,
    /// The distinct source texts.
    pub texts: Vec<String>,
    /// The distinct measures of single copies, where a row is one.
    pub measures: Vec<Vec<f32>>,
    /// One for each release that has a row, oldest first.
    pub blocks: Vec<ReleaseRows>,
}

/// What the rows of a group or a unit have in common for as long as it does not change.
#[derive(Debug, Serialize, Deserialize)]
pub struct SharedCells {
    /// The genealogy's id, or the unit's name.
    pub name: String,
    /// A unit's file.
    pub path: String,
    /// A unit's package.
    pub package: String,
    /// The first features.
    pub statics: Vec<f32>,
}

/// The rows of one release.
#[derive(Debug, Serialize, Deserialize)]
pub struct ReleaseRows {
    /// The release's name.
    pub release: String,
    /// Its order by date.
    pub order: u32,
    /// The order of the last release that its labels look at.
    pub window_end: Option<u32>,
    /// Its groups by genealogy, or its units by place.
    pub entries: Vec<ExportEntry>,
    /// The features after the static ones, entry after entry.
    pub features: Vec<f32>,
    /// The values of [`Layout::labels`], entry after entry.
    pub labels: Vec<Option<bool>>,
    /// The copies, entry after entry, where the layout has a use for them.
    pub fragments: Vec<ExportedCopy>,
}

/// One group or unit of a block.
#[derive(Debug, Serialize, Deserialize)]
pub struct ExportEntry {
    /// An index into [`ExportTable::shared_cells`].
    pub shared: u32,
    /// A unit's first and last line.
    pub lines: (u32, u32),
    /// Its part of [`ReleaseRows::fragments`].
    pub fragments: Range<u32>,
}

/// One copy of a group.
#[derive(Debug, Serialize, Deserialize)]
pub struct ExportedCopy {
    /// The same fragment in other releases.
    pub lineage: LineageId,
    /// Where it stands.
    pub place: Place,
    /// Its length.
    pub tokens: u32,
    /// An index into [`ExportTable::texts`], where the layout has the source.
    pub text: Option<u32>,
    /// An index into [`ExportTable::measures`], where a row is a copy.
    pub measures: Option<u32>,
    /// Its edits on the way to the releases that directly follow, each a JSON object.
    pub next_edits: Box<[String]>,
}

impl ExportTable {
    /// The labelled rows of an analysed project's groups or copies.
    pub fn of_clones(project: &Project<'_>, layout: Layout) -> Result<Exported<Self>, Error> {
        let history = &project.history;
        let texts = if layout.source { Texts::read(project)? } else { Texts::default() };
        let copies = if layout.rows == RowKind::Fragment {
            CopyMeasures::read(project)?
        } else {
            CopyMeasures::default()
        };
        let rows = dataset::rows(history, project.settings.horizon);
        let releases: Vec<&[Row<'_>]> = rows.chunk_by(|a, b| a.release == b.release).collect();
        let ((shared_cells, shared_of_row), mut blocks) = rayon::join(
            || shared_cells(&rows),
            || {
                releases
                    .par_iter()
                    .map(|rows| ReleaseRows::new(history, rows, &layout, &texts, &copies))
                    .collect::<Vec<_>>()
            },
        );
        let entries = blocks.iter_mut().flat_map(|block| &mut block.entries);
        entries.zip(shared_of_row).for_each(|(entry, shared)| entry.shared = shared);

        Self { layout, shared_cells, texts: texts.distinct, measures: copies.distinct, blocks }
            .described(project)
    }

    /// The table, with what the manifest says of it.
    pub(super) fn described(self, project: &Project<'_>) -> Result<Exported<Self>, Error> {
        let names = self.layout.labels();
        let (mut total, mut balances) = (0, vec![ClassBalance::default(); names.len()]);
        let labelled =
            self.blocks.iter().flat_map(|block| block.entries.iter().zip(block.labels.chunks(names.len())));
        for (entry, labels) in labelled {
            let rows = if self.layout.rows == RowKind::Fragment { entry.fragments.len() } else { 1 };
            total += rows;
            for (balance, label) in balances.iter_mut().zip(labels) {
                match label {
                    Some(true) => balance.positive += rows,
                    Some(false) => balance.negative += rows,
                    None => balance.unknown += rows,
                }
            }
        }
        let labels = names.iter().map(|(name, _)| name.to_string()).zip(balances).collect();
        Exported::new(project, self, total, labels)
    }
}

impl ReleaseRows {
    /// `rows` are those of one release, and there is at least one. Their shared cells are filled in later.
    fn new(
        history: &History,
        rows: &[Row<'_>],
        layout: &Layout,
        texts: &Texts,
        copies: &CopyMeasures,
    ) -> Self {
        let release = rows[0].release;
        let width = rows[0].features().count() - rows[0].group.metrics.0.len();
        let mut block = Self {
            release: history.releases[release].info.name.clone(),
            order: release as u32,
            window_end: rows[0].window_end.map(|end| end as u32),
            entries: Vec::with_capacity(rows.len()),
            features: Vec::with_capacity(rows.len() * width),
            labels: rows.iter().flat_map(|row| row.labels.values()).collect(),
            fragments: Vec::new(),
        };
        let mut edits = if layout.edits { next_edits(history, release) } else { FxHashMap::default() };
        for row in rows {
            let first = block.fragments.len();
            let members = if *layout == Layout::default() { &[][..] } else { &row.group.members };
            for member in members {
                block.fragments.push(ExportedCopy {
                    lineage: member.lineage,
                    place: member.place.clone(),
                    tokens: member.tokens,
                    text: texts.of(release, block.fragments.len()),
                    measures: copies.of(release, block.fragments.len()),
                    next_edits: edits.remove(&member.lineage).unwrap_or_default().into(),
                });
            }
            row.features().skip(row.group.metrics.0.len()).for_each(|value| block.features.push(value));
            let fragments = first as u32..block.fragments.len() as u32;
            block.entries.push(ExportEntry { shared: 0, lines: (0, 0), fragments });
        }
        block
    }
}

/// The distinct sets of shared cells, and for each row the index of its own.
fn shared_cells(rows: &[Row<'_>]) -> (Vec<SharedCells>, Vec<u32>) {
    let mut shared_cells = Vec::new();
    let mut by_value: FxHashMap<(GenealogyId, Vec<u32>), u32> = FxHashMap::default();
    // Most groups share their metrics' allocation with their predecessor, so its address finds them without
    // comparing values.
    let mut by_address: FxHashMap<(GenealogyId, *const f32), u32> = FxHashMap::default();
    let shared_of = |row: &Row<'_>| {
        let (genealogy, statics) = (row.group.genealogy, &row.group.metrics.0);
        *by_address.entry((genealogy, statics.as_ptr())).or_insert_with(|| {
            let bits = statics.iter().map(|value| value.to_bits()).collect();
            *by_value.entry((genealogy, bits)).or_insert_with(|| {
                shared_cells.push(SharedCells {
                    name: genealogy.to_string(),
                    path: String::new(),
                    package: String::new(),
                    statics: statics.to_vec(),
                });
                shared_cells.len() as u32 - 1
            })
        })
    };
    let shared_of_row = rows.iter().map(shared_of).collect();
    (shared_cells, shared_of_row)
}

/// The edits that each copy of a release gets on the way to that release's children. They stand with
/// the earlier release because a step that ends a group leads to no row.
fn next_edits(history: &History, release: usize) -> FxHashMap<LineageId, Vec<String>> {
    #[derive(Serialize)]
    struct NextEdit<'a> {
        release: &'a str,
        patterns: &'a [Pattern],
        lineage: LineageId,
        path: &'a str,
        function: &'a str,
        old_line: u32,
        new_line: u32,
        reach: Reach,
        keeps_behaviour: bool,
        lacking: &'a [LineageId],
        diff: String,
    }
    let mut edits: FxHashMap<LineageId, Vec<String>> = FxHashMap::default();
    for child in history.releases.iter().filter(|record| record.info.predecessor == Some(release)) {
        for step in &child.steps {
            for change in &step.changes {
                let described = change.edits.iter().map(|edit| NextEdit {
                    release: &child.info.name,
                    patterns: &step.patterns,
                    lineage: change.lineage,
                    path: &change.place.path,
                    function: &change.place.function,
                    old_line: edit.old_line,
                    new_line: edit.new_line,
                    reach: edit.reach,
                    keeps_behaviour: edit.keeps_behaviour,
                    lacking: &edit.lacking,
                    diff: edit.diff(),
                });
                let objects = described.map(|edit| serde_json::json!(edit).to_string());
                edits.entry(change.lineage).or_default().extend(objects);
            }
        }
    }
    edits
}
