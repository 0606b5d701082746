//! The labelled dataset: one row for each genealogy and release.

use rayon::prelude::*;

use crate::label::{Labeller, Labels};
use crate::metrics::STATIC;
use crate::metrics::evolution::{self, EVOLUTION};
use crate::model::{Group, History};

/// The feature columns as (name, definition), in the order of [`Row::features`].
pub fn feature_columns() -> impl Iterator<Item = (&'static str, &'static str)> {
    let statics = STATIC.iter().map(|metric| (metric.name, metric.definition));
    statics.chain(EVOLUTION.iter().map(|metric| (metric.name, metric.definition)))
}

/// One group in one release.
#[derive(Clone, Debug)]
pub struct Row<'a> {
    /// An index into [`History::releases`], which is also the release's order by date.
    pub release: usize,
    /// The last release that the labels look at, where they are known.
    pub window_end: Option<usize>,
    /// The group.
    pub group: &'a Group,
    /// Its labels.
    pub labels: Labels,
    past: evolution::Past,
}

impl Row<'_> {
    /// The features, from this release and its predecessors only. NaN stands for unknown.
    pub fn features(&self) -> impl Iterator<Item = f32> + '_ {
        self.group.metrics.0.iter().copied().chain(self.past.values())
    }
}

/// A history's rows, by release and then by genealogy. Labels look `horizon` releases ahead.
pub fn rows(history: &History, horizon: usize) -> Vec<Row<'_>> {
    let labeller = &Labeller::new(history, horizon);
    (history.releases.par_iter().zip(evolution::pasts(history)).enumerate())
        .flat_map_iter(|(release, (record, pasts))| {
            record.groups.iter().zip(pasts).map(move |(group, past)| Row {
                release,
                window_end: labeller.window_end(release),
                group,
                labels: labeller.labels(release, group),
                past,
            })
        })
        .collect()
}
