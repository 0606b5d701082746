//! The dataset of all code: one row for each function, class or file in each release.
//!
//! A [`ReleaseUnits`] is made from its predecessor's and from the [`LineChange`]s of the commits between them,
//! so no feature can see a later release. Only [`labels`] looks ahead.

mod behaviour;
mod evolution;
mod fixes;
mod lines;
mod listing;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use evolution::CloneMember;
pub use fixes::{LABELS, UnitChanges, is_fix, labels};
pub use lines::{FileEdit, LineChange, LineTracker};
pub use listing::{Lister, Unit, UnitKind};

use crate::metrics::class::{CLASS, FileClasses};
use crate::metrics::{self, CODE, CONTAINER, FRAGMENT, Metric};
use crate::model::{CommitActivity, ReleaseRecord, Snapshot};
use evolution::{CLONED, Cloned, EVOLUTION, UnitAtRelease, UnitHistory};

fn described<T>(metrics: &'static [Metric<T>]) -> Vec<(&'static str, &'static str)> {
    metrics.iter().map(|metric| (metric.name, metric.definition)).collect()
}

/// The columns of [`ReleaseUnits::statics`], as (name, definition).
pub fn static_columns(kind: UnitKind) -> Vec<(&'static str, &'static str)> {
    let own = described(if kind == UnitKind::Function { FRAGMENT } else { CONTAINER });
    let design = described(if kind == UnitKind::Class { CLASS } else { &[] });
    [described(CODE), own, design, described(CLONED)].concat()
}

/// The columns of [`ReleaseUnits::evolution`].
pub fn evolution_columns() -> Vec<(&'static str, &'static str)> {
    described(EVOLUTION)
}

/// The units of one release, with their features.
#[derive(Default)]
pub struct ReleaseUnits {
    /// By path and line.
    pub units: Vec<Unit>,
    /// For each unit, the one that it was in the predecessor.
    pub predecessors: Vec<Option<usize>>,
    /// For each unit, the values of [`static_columns`].
    pub statics: Vec<Vec<f32>>,
    /// The values of [`evolution_columns`], unit after unit.
    pub evolution: Vec<f32>,
    /// For each file and line, the depth of the release that it has stood since.
    pub line_depths: Vec<Arc<[u32]>>,
    /// How many releases came before this one on its line.
    depth: u32,
    histories: Vec<UnitHistory>,
    /// For each file, where the units are classes.
    declared: Vec<Arc<FileClasses>>,
}

/// What a release is made from, beside its predecessor.
pub struct Sources<'a> {
    /// The predecessor's files, and the release's.
    pub snapshots: (&'a Snapshot, &'a Snapshot),
    pub record: &'a ReleaseRecord,
    /// For each of the release's files, the predecessor's file that it was.
    pub earlier_files: &'a [Option<usize>],
    /// The commits since the predecessor, unless the releases are folders.
    pub commits: Option<&'a [CommitActivity]>,
    /// For each of the predecessor's files, what these commits did to it, by position.
    pub changes: &'a [Vec<LineChange>],
    /// The copies in the release's clone groups.
    pub copies: &'a [CloneMember<'a>],
}

/// For each file of `new`, the one of `old` with the same path, or from which its functions came, or else the
/// only one of its name that is gone.
pub fn earlier_files(old: &Snapshot, new: &Snapshot, record: &ReleaseRecord) -> Vec<Option<usize>> {
    let file_name = |path: &'_ str| path.rsplit('/').next().unwrap_or_default().to_owned();
    let moves: FxHashMap<&str, &str> = record
        .activity
        .files
        .iter()
        .filter_map(|file| Some((&*file.path, file.moved_from.as_deref()?)))
        .collect();
    let mut gone: FxHashMap<String, Option<usize>> = FxHashMap::default();
    for (at, file) in old.files.iter().enumerate().filter(|(_, file)| new.find(&file.path).is_none()) {
        gone.entry(file_name(&file.path)).and_modify(|only| *only = None).or_insert(Some(at));
    }
    let earlier = |path: &str| {
        let moved = || old.find(moves.get(path)?);
        old.find(path).or_else(moved).or_else(|| *gone.get(&file_name(path))?)
    };
    new.files.iter().map(|file| earlier(&file.path)).collect()
}

impl ReleaseUnits {
    /// The release that follows `before`, and what happened to `before`'s units on the way.
    pub fn after(before: Option<&Self>, sources: &Sources<'_>, lister: &Lister) -> (Self, UnitChanges) {
        let (empty, (old, new)) = (Self::default(), sources.snapshots);
        let depth = before.map_or(0, |before| before.depth + 1);
        let before = before.unwrap_or(&empty);
        let (units, declared) = lister.units((old, new), &before.units, &before.declared);
        let predecessors = lister.predecessors((old, &before.units), (new, &units), sources.earlier_files);
        let changes: Vec<Vec<&LineChange>> =
            before.units.iter().map(|unit| unit.changes(sources.changes)).collect();
        let transition = UnitChanges::new(&changes, &predecessors, sources.commits);

        let mut packages: FxHashMap<&str, [f32; 2]> = FxHashMap::default();
        for (unit, changes) in before.units.iter().zip(&changes).filter(|_| sources.commits.is_some()) {
            packages.entry(&unit.package).or_default()
                [usize::from(changes.iter().any(|line| line.is_fix))] += 1.0;
        }
        let mut copies = vec![Vec::new(); new.files.len()];
        for copy in sources.copies {
            new.find(&copy.place.path).into_iter().for_each(|file| copies[file].push(copy));
        }
        let date = sources.record.info.date;
        let describe = |(unit, &earlier): (&Unit, &Option<usize>)| {
            let cloned = Cloned::of(unit, &copies);
            let design = unit.design.iter().flat_map(|&design| metrics::values(CLASS, Some(design)));
            let statics: Vec<f32> = unit
                .measures
                .iter()
                .copied()
                .chain(design)
                .chain(metrics::values(CLONED, Some(cloned)))
                .collect();
            let history = earlier.map_or_else(
                || UnitHistory::new(depth, date),
                |at| {
                    before.histories[at].after(
                        depth,
                        unit.hash != before.units[at].hash,
                        &changes[at],
                        sources.commits,
                    )
                },
            );
            let differing = |at: usize| {
                before.statics[at].iter().zip(&statics).filter(|(a, b)| a.to_bits() != b.to_bits()).count()
            };
            let now = UnitAtRelease {
                history: history.clone(),
                depth,
                date,
                has_commits: sources.commits.is_some(),
                cloned,
                pdc: packages.get(&*unit.package).map_or(f32::NAN, |[clean, fixed]| fixed / (clean + fixed)),
                pccm: earlier.map_or(f32::NAN, |at| differing(at) as f32 / statics.len() as f32),
            };
            (statics, (history, metrics::values(EVOLUTION, Some(now)).collect::<Vec<_>>()))
        };
        let (statics, (histories, evolution)): (Vec<_>, (Vec<_>, Vec<_>)) =
            units.par_iter().zip(&predecessors).map(describe).unzip();
        let line_depths =
            new.files.par_iter().zip(sources.earlier_files).map(|(file, earlier)| match *earlier {
                Some(at) if old.files[at].blob == file.blob => before.line_depths[at].clone(),
                Some(at) => lines::depths(
                    (&old.files[at].parsed.text, &before.line_depths[at]),
                    &file.parsed.text,
                    depth,
                ),
                None => lines::depths(("", &[]), &file.parsed.text, depth),
            });
        let line_depths = line_depths.collect();
        (
            Self {
                units,
                predecessors,
                statics,
                evolution: evolution.concat(),
                line_depths,
                depth,
                histories,
                declared,
            },
            transition,
        )
    }
}
