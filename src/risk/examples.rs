//! Picks the rows that a ranking learns from, is tested on and is made for.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::error::Error;
use crate::config::{Horizon, Settings};
use crate::dataset::{self, Row};
use crate::label::releases_within;
use crate::learn::{Column, Data, Table};
use crate::model::{Digest, GenealogyId, Group, History, Pattern};

/// A project learns from about this many rows of its own history at most. More cost time and gain little.
pub const OWN_ROWS: usize = 2500;
/// The one feature of the past that a change's two trees tell something of.
pub const COPY_AGE: &str = "evolution_copy_age";
/// A backtest scores about this many rows at most.
const TEST_ROWS: usize = 20_000;

/// Where a feature stands in [`Example::features`].
pub fn position(name: &str) -> Option<usize> {
    static POSITIONS: LazyLock<FxHashMap<&str, usize>> =
        LazyLock::new(|| dataset::feature_columns().map(|column| column.0).zip(0..).collect());
    POSITIONS.get(name).copied()
}

/// A row of the dataset, apart from its history.
#[derive(Clone)]
pub struct Example {
    pub release: usize,
    /// How many releases came before it on its line.
    pub depth: usize,
    pub genealogy: GenealogyId,
    pub features: Vec<f32>,
    /// `label_harmful_next`; false where it is unknown.
    pub harmful: bool,
    /// `label_missed_fix`; false where it is unknown.
    pub missed_fix: bool,
}

impl Example {
    fn new(row: &Row<'_>, depth: usize) -> Self {
        Self {
            release: row.release,
            depth,
            genealogy: row.group.genealogy,
            features: row.features().collect(),
            harmful: row.labels.harmful_next == Some(true),
            missed_fix: row.labels.missed_fix == Some(true),
        }
    }

    /// A feature's value; NaN where it is unknown.
    pub fn get(&self, name: &str) -> f32 {
        position(name).map_or(f32::NAN, |at| self.features[at])
    }
}

/// The named features of some rows.
pub fn table<'n>(rows: &[&Example], names: impl IntoIterator<Item = &'n str>) -> Result<Table, Error> {
    let column = |name| {
        let at = position(name)?;
        Some(Column::numeric(name, rows.iter().map(|row| row.features[at].into()).collect()))
    };
    Ok(Table::new(names.into_iter().filter_map(column).collect())?)
}

/// The same, with the label that is to be predicted.
pub fn data<'n>(rows: &[&Example], names: impl IntoIterator<Item = &'n str>) -> Result<Data, Error> {
    Ok(Data::new(table(rows, names)?, rows.iter().map(|row| row.harmful).collect())?)
}

/// The size of the smaller class.
pub fn rarer_class(rows: &[Example]) -> usize {
    let harmful = rows.iter().filter(|row| row.harmful).count();
    harmful.min(rows.len() - harmful)
}

/// The rows of one project, each list by release. All but `today` are thinned at random where they are many.
pub struct Examples {
    /// How far a label looks ahead.
    pub horizon: Horizon,
    /// How many releases that is, at the project's latest pace.
    pub releases_ahead: f64,
    /// The tip's.
    pub today: Vec<Example>,
    /// Those with known labels.
    pub past: Vec<Example>,
    /// Those of the last fifth of the releases with known labels.
    pub test: Vec<Example>,
    /// Those whose labels were known before the first of these releases.
    pub early: Vec<Example>,
    /// The names of the test releases.
    pub tested: Vec<String>,
}

impl Examples {
    /// `past` gets about `past_rows` rows at most.
    pub fn new(history: &History, settings: &Settings, past_rows: usize) -> Self {
        let releases = &history.releases;
        let window_end = |release| releases_within(history, release, settings.horizon)?.pop();
        let labelled: Vec<usize> = (0..releases.len()).filter(|&at| window_end(at).is_some()).collect();
        let (before, tested) = labelled.split_at(labelled.len() - labelled.len().div_ceil(5));
        let is_early = |&at: &usize| window_end(at) < tested.first().copied();
        let early: Vec<usize> = before.iter().copied().filter(is_early).collect();

        // For each release, the share of its rows that each list takes.
        let mut shares = vec![[0.0; 4]; releases.len()];
        let lists = [
            (history.tip.as_slice(), usize::MAX),
            (&labelled, past_rows),
            (tested, TEST_ROWS),
            (&early, OWN_ROWS),
        ];
        for (list, (taken, most)) in lists.into_iter().enumerate() {
            let rows: usize = taken.iter().map(|&at| releases[at].groups.len()).sum();
            taken.iter().for_each(|&at| shares[at][list] = most as f64 / rows as f64);
        }
        let lists_of = |release: usize, group: &Group| {
            let lot = Digest::default().number(settings.seed).number(release as u64);
            let lot = lot.number(group.genealogy.get()).finish() as f64 / u64::MAX as f64;
            shares[release].map(|share| lot < share)
        };
        let depths = depths(history);
        let mut lists: [Vec<Example>; 4] = Default::default();
        for row in
            dataset::rows_where(history, settings.horizon, |at, group| lists_of(at, group).contains(&true))
        {
            for (list, _) in
                lists.iter_mut().zip(lists_of(row.release, row.group)).filter(|(_, takes)| *takes)
            {
                list.push(Example::new(&row, depths[row.release]));
            }
        }
        let [today, past, test, early] = lists;
        let tested = tested.iter().map(|&at| releases[at].info.name.clone()).collect();
        Self {
            horizon: settings.horizon,
            releases_ahead: releases_ahead(history, settings.horizon),
            today,
            past,
            test,
            early,
            tested,
        }
    }
}

/// For each release, how many came before it on its line.
fn depths(history: &History) -> Vec<usize> {
    (0..history.releases.len()).map(|at| history.chain(at).count() - 1).collect()
}

/// Up to `most` labelled rows of first releases, and as many of groups that are new in later ones. A copy's age
/// is cut to 0 or 1, since `check` reads two trees and so knows only whether a copy is new.
pub fn cold_starts(history: &History, settings: &Settings, most: usize) -> [Vec<Example>; 2] {
    let is_new = |at: usize, group: &Group| {
        history.releases[at].step(group.genealogy).is_some_and(|step| step.has(Pattern::New))
    };
    let rows = dataset::rows_where(history, settings.horizon, is_new);
    let labelled = rows.iter().filter(|row| row.labels.harmful_next.is_some());
    let (first, later): (Vec<_>, Vec<_>) =
        labelled.partition(|row| history.releases[row.release].info.predecessor.is_none());
    let depths = depths(history);
    let example = |row: &Row<'_>| {
        let mut example = Example::new(row, depths[row.release]);
        if let Some(at) = position(COPY_AGE) {
            example.features[at] = example.features[at].clamp(0.0, 1.0);
        }
        example
    };
    [first, later].map(|rows| {
        fastrand::Rng::with_seed(settings.seed).choose_multiple(rows, most).into_iter().map(example).collect()
    })
}

/// Days are turned into releases at the pace of the last ten, or without dates at four in a year.
fn releases_ahead(history: &History, horizon: Horizon) -> f64 {
    let days = match horizon {
        Horizon::Releases(count) => return count as f64,
        Horizon::Days(days) => days as f64,
    };
    let latest = history.tip.into_iter().flat_map(|tip| history.chain(tip)).take(11);
    let dates: Vec<i64> = latest.filter_map(|at| history.releases[at].info.date).collect();
    match dates[..] {
        [newest, .., oldest] if newest > oldest => {
            days * 86_400.0 * (dates.len() - 1) as f64 / (newest - oldest) as f64
        }
        _ => days / 91.0,
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::model::{CloneType, Metrics, ReleaseInfo, ReleaseRecord};

    #[test]
    fn no_early_label_looks_at_a_test_release() {
        let group = Arc::new(Group {
            genealogy: GenealogyId::new(1),
            clone_type: CloneType::Exact,
            similarity: 1.0,
            members: Vec::new(),
            metrics: Metrics::default(),
        });
        let release = |at: usize| ReleaseRecord {
            info: ReleaseInfo {
                predecessor: at.checked_sub(1),
                next: (at < 12).then_some(at + 1),
                ..ReleaseInfo::default()
            },
            groups: vec![group.clone()],
            ..ReleaseRecord::default()
        };
        let history =
            History { releases: (0..=12).map(release).collect(), tip: Some(12), ..History::default() };
        let Examples { today, past, test, early, .. } = Examples::new(&history, &Settings::default(), 100);
        let releases = |rows: Vec<Example>| rows.iter().map(|row| row.release).collect::<Vec<_>>();
        assert_eq!(
            [today, past, test, early].map(releases),
            [vec![12], (0..=9).collect(), vec![8, 9], (0..=4).collect()]
        );
    }
}
