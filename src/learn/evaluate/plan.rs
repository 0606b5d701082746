//! Which rows train and which test: folds, a test table, version to version, by release time or by project.

use std::collections::BTreeMap;

use crate::learn::error::within;
use crate::learn::folds::{Fold, Split, stratified};
use crate::learn::problem::{Problem, RowTime};
use crate::learn::{Column, Data, Error, Result};

const FOLDS: usize = 10;
/// By time, this share of each repository's releases is tested, in this many periods.
const TESTED_SHARE: f64 = 0.3;
const PERIODS: usize = 3;
const PUBLISHED_TESTED_SHARE: f64 = 0.2;

/// What the user asked for; the tables decide the rest.
#[derive(Clone, Copy, Debug, Default)]
pub struct SplitOptions {
    /// By default time for an exported dataset, versions for several tables, and folds for one.
    pub split: Option<Split>,
    /// The number of folds, or of test periods.
    pub folds: Option<usize>,
}

#[derive(Default)]
pub struct SplitPlan {
    pub folds: Vec<Fold>,
    /// One for each fold.
    pub names: Vec<String>,
    pub description: String,
    pub notes: Vec<String>,
    /// Whether a recipe's steps see all rows, as in the papers.
    pub prepares_first: bool,
    /// Whether a genealogy's rows are treated as unrelated, as in the papers.
    ignores_groups: bool,
    /// Whether the parts' scores are averaged; otherwise their rows are pooled.
    pub averages: bool,
    /// Whether the parts are random folds.
    pub is_random: bool,
}

fn default_split(problem: &Problem) -> Split {
    match &problem.times {
        Some(_) => Split::Time,
        None if problem.origins.first() == problem.origins.last() => Split::Folds,
        None => Split::Versions,
    }
}

fn rows_where(problem: &Problem, keep: impl Fn(usize) -> bool) -> Vec<usize> {
    (0..problem.data.rows()).filter(|&row| keep(row)).collect()
}

impl SplitPlan {
    pub fn honest(problem: &Problem, splitting: &SplitOptions, seed: u64) -> Result<Self> {
        let plan = match splitting.split.unwrap_or(default_split(problem)) {
            Split::Folds => return Self::folds(&problem.data, splitting.folds.unwrap_or(FOLDS), seed),
            Split::Test => Self::test_table(problem),
            Split::Versions => Self::versions(problem),
            Split::Projects => Self::projects(problem)?,
            Split::Time => Self::by_time(problem, TESTED_SHARE, splitting.folds.unwrap_or(PERIODS), true)?,
        };
        plan.usable(&problem.data)
    }

    /// `for_datasets` is how the recipe's paper split a dataset of releases.
    pub fn published(
        problem: &Problem,
        splitting: &SplitOptions,
        for_datasets: Option<Split>,
        seed: u64,
    ) -> Result<Self> {
        let usual = if problem.times.is_some() {
            for_datasets.unwrap_or(Split::Folds)
        } else {
            default_split(problem)
        };
        let plan = match splitting.split.unwrap_or(usual) {
            Split::Folds => {
                let rows = Data { groups: None, ..problem.data.clone() };
                Self { prepares_first: true, ..Self::folds(&rows, splitting.folds.unwrap_or(FOLDS), seed)? }
            }
            Split::Time => Self::by_time(problem, PUBLISHED_TESTED_SHARE, 1, false)?.usable(&problem.data)?,
            other => Self::honest(problem, &SplitOptions { split: Some(other), ..*splitting }, seed)?,
        };
        Ok(Self { ignores_groups: true, ..plan })
    }

    pub fn folds(data: &Data, count: usize, seed: u64) -> Result<Self> {
        within("--folds", count, 2..=1000)?;
        let rarer = data.rows_by_class().iter().map(Vec::len).min().unwrap_or(0);
        if data.rows() < count || rarer < 2 {
            return Err(Error::TooFewRows { rows: data.rows(), rarer, folds: count });
        }
        let folds = stratified(data, count, seed);
        let together =
            if data.groups.is_some() { ", the rows of a genealogy or unit within one fold" } else { "" };
        let thin = (rarer < count)
            .then(|| format!("The rarer class has {rarer} rows, so some folds test none of it."));
        let plan = Self {
            names: (1..=folds.len()).map(|number| format!("fold {number}")).collect(),
            description: format!("stratified {count}-fold cross-validation{together}"),
            notes: thin.into_iter().collect(),
            folds,
            is_random: true,
            ..Self::default()
        };
        plan.usable(data)
    }

    fn test_table(problem: &Problem) -> Self {
        let last = problem.tables.len() - 1;
        let (test, train) = (0..problem.data.rows()).partition(|&row| problem.origins[row] == last);
        let name = problem.tables[last].clone();
        Self {
            folds: vec![Fold { train, test }],
            description: format!("tested on {name}"),
            names: vec![name],
            ..Self::default()
        }
    }

    fn versions(problem: &Problem) -> Self {
        let mut versions: BTreeMap<(usize, u64), (String, Vec<usize>)> = BTreeMap::new();
        for (row, &table) in problem.origins.iter().enumerate() {
            let by_release = problem.times.as_ref().filter(|_| problem.tables.len() == 1);
            let key =
                by_release.map_or((0, table as u64), |times| (times[row].repo, times[row].release as u64));
            let name = || {
                let columns = problem.projects.iter().chain(&problem.versions);
                let words: Vec<_> = columns.filter_map(|column| column.text(row)).collect();
                if by_release.is_some() { words.join(" ") } else { problem.tables[table].clone() }
            };
            versions.entry(key).or_insert_with(|| (name(), Vec::new())).1.push(row);
        }
        let pairs = versions.iter().zip(versions.iter().skip(1)).filter(|(old, new)| old.0.0 == new.0.0);
        let (folds, names) = pairs
            .map(|((_, old), (_, new))| {
                (Fold { train: old.1.clone(), test: new.1.clone() }, format!("{} to {}", old.0, new.0))
            })
            .unzip();
        let description = "each version to the next, in the order given".into();
        Self { folds, names, description, averages: true, ..Self::default() }
    }

    fn projects(problem: &Problem) -> Result<Self> {
        let tables =
            || Column::nominal("", problem.origins.iter().map(|&at| Some(problem.tables[at].as_str())));
        let projects = problem.projects.clone().unwrap_or_else(tables);
        let names = projects.levels().filter(|names| names.len() > 1).ok_or(Error::OneProject)?;
        let fold = |project: usize| {
            let (test, train) =
                (0..problem.data.rows()).partition(|&row| projects.values()[row] == project as f64);
            Fold { train, test }
        };
        Ok(Self {
            folds: (0..names.len()).map(fold).collect(),
            names: names.into(),
            description: "each project from the others".into(),
            averages: true,
            ..Self::default()
        })
    }

    /// Tests the newest `share` of each repository's releases, period by period. With a `gap`, a row trains
    /// only if its label was settled before the period began.
    fn by_time(problem: &Problem, share: f64, periods: usize, gap: bool) -> Result<Self> {
        within("--folds", periods, 1..=1000)?;
        let times = problem.times.as_ref().ok_or(Error::NoReleases)?;
        let mut releases: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
        for time in times.iter().filter(|time| !time.release.is_nan()) {
            releases.entry(time.repo).or_default().push(time.release);
        }
        for orders in releases.values_mut() {
            orders.sort_unstable_by(f64::total_cmp);
            orders.dedup();
            orders.drain(..orders.len() - (orders.len() as f64 * share).ceil() as usize);
        }
        let periods = periods.min(releases.values().map(Vec::len).max().unwrap_or(1));
        let start = |time: &RowTime, period: usize| {
            let tested =
                releases.get(&time.repo).and_then(|tested| tested.get(tested.len() * period / periods));
            tested.copied().unwrap_or(f64::INFINITY)
        };
        let settled = |time: &RowTime| if gap { time.window_end } else { time.release };
        let fold = |period: usize| Fold {
            train: rows_where(problem, |row| settled(&times[row]) < start(&times[row], period)),
            test: rows_where(problem, |row| {
                (start(&times[row], period)..start(&times[row], period + 1)).contains(&times[row].release)
            }),
        };
        let training = if gap { "rows whose labels were settled by then" } else { "all earlier releases" };
        Ok(Self {
            folds: (0..periods).map(fold).collect(),
            names: (1..=periods).map(|number| format!("period {number}")).collect(),
            description: format!("by time, the newest {:.0}% of releases from {training}", 100.0 * share),
            ..Self::default()
        })
    }

    /// Without the parts that have nothing to test or nothing to learn from.
    fn usable(mut self, data: &Data) -> Result<Self> {
        let mut reason = "there is no second table with labelled rows to test".to_owned();
        for (fold, name) in std::mem::take(&mut self.folds).into_iter().zip(std::mem::take(&mut self.names)) {
            let has = |label: bool| fold.train.iter().any(|&row| data.labels[row] == label);
            if has(true) && has(false) && !fold.test.is_empty() {
                self.folds.push(fold);
                self.names.push(name);
                continue;
            }
            let lack = if fold.test.is_empty() {
                "no labelled row to test"
            } else {
                "training rows of one class at most"
            };
            reason = format!("{name} has {lack}");
            self.notes.push(format!("Skipped: {reason}."));
        }
        if self.folds.is_empty() { Err(Error::NoSplit(reason)) } else { Ok(self) }
    }

    pub fn training_rows(&self, data: &Data, fold: &Fold) -> Data {
        let mut train = data.take(&fold.train);
        train.groups.take_if(|_| self.ignores_groups);
        train
    }

    /// The test rows over the training rows, where the parts are random folds.
    pub fn overlap(&self) -> f64 {
        if self.is_random { 1.0 / (self.folds.len().max(2) - 1) as f64 } else { 0.0 }
    }
}
