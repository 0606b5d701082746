//! The labelled dataset: one row for each genealogy and release.

pub(crate) mod units;

use rayon::prelude::*;

use crate::config::Horizon;
use crate::label::Labeller;
pub use crate::label::{LABELS, Labels};
use crate::metrics::{self, Past};
use crate::model::{Group, History};

/// The feature columns as (name, definition), in the order of [`Row::features`].
pub fn feature_columns() -> impl Iterator<Item = (&'static str, &'static str)> {
    metrics::columns()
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
    past: Box<[f32]>,
}

impl Row<'_> {
    /// The features, from this release and its predecessors only. NaN stands for unknown.
    pub fn features(&self) -> impl Iterator<Item = f32> + '_ {
        self.group.metrics.0.iter().chain(&self.past).copied()
    }
}

/// A history's rows, by release and then by genealogy. Labels look as far as `horizon`.
pub fn rows(history: &History, horizon: impl Into<Horizon>) -> Vec<Row<'_>> {
    rows_where(history, horizon, |_, _| true)
}

/// The rows whose release and group are `wanted`. The others are never worked out.
pub fn rows_where(
    history: &History,
    horizon: impl Into<Horizon>,
    wanted: impl Fn(usize, &Group) -> bool,
) -> Vec<Row<'_>> {
    let labeller = Labeller::new(history, horizon.into());
    (metrics::pasts(history, wanted).into_par_iter())
        .map(|Past { release, group, values }| Row {
            release,
            window_end: labeller.window_end(release),
            group,
            labels: labeller.labels(release, group),
            past: values,
        })
        .collect()
}
