//! Which rows train and which test: folds, a test table, version to version, or by release time.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Outcome;
use crate::learn::error::within;
use crate::learn::folds::{Fold, stratified};
use crate::learn::problem::{LIFETIME_LABEL, Moment, Problem};
use crate::learn::scores::{Confusion, Curves, Scores};
use crate::learn::{Data, Error, Result};

const FOLDS: usize = 10;
/// By time, this share of each repository's releases is tested, in this many periods.
const TESTED_SHARE: f64 = 0.3;
const PERIODS: usize = 3;
const PUBLISHED_TESTED_SHARE: f64 = 0.2;

/// A way to hold rows out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    /// Stratified random folds.
    Folds,
    /// The last table tests, and the others train.
    Test,
    /// Each table trains, and the next one tests.
    Versions,
    /// A clone dataset's early releases train, and later ones test.
    Time,
}

/// What the user asked for; the tables decide the rest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Splitting {
    /// By default time for a clone dataset, versions for several tables, and folds for one.
    pub split: Option<Split>,
    /// The number of folds, or of test periods.
    pub folds: Option<usize>,
}

#[derive(Default)]
pub struct Plan {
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
    averages: bool,
}

fn default_split(problem: &Problem) -> Split {
    match &problem.moments {
        Some(_) => Split::Time,
        None if problem.origins.first() == problem.origins.last() => Split::Folds,
        None => Split::Versions,
    }
}

fn rows_where(problem: &Problem, keep: impl Fn(usize) -> bool) -> Vec<usize> {
    (0..problem.data.rows()).filter(|&row| keep(row)).collect()
}

impl Plan {
    pub fn honest(problem: &Problem, splitting: &Splitting, seed: u64) -> Result<Self> {
        let plan = match splitting.split.unwrap_or(default_split(problem)) {
            Split::Folds => return Self::folds(&problem.data, splitting.folds.unwrap_or(FOLDS), seed),
            Split::Test => Self::test_table(problem),
            Split::Versions => Self::versions(problem),
            Split::Time => Self::by_time(problem, TESTED_SHARE, splitting.folds.unwrap_or(PERIODS), true)?,
        };
        plan.usable(&problem.data)
    }

    /// `for_clones` is how the recipe's paper split a clone dataset.
    pub fn published(
        problem: &Problem,
        splitting: &Splitting,
        for_clones: Option<Split>,
        seed: u64,
    ) -> Result<Self> {
        let usual = if problem.moments.is_some() {
            for_clones.unwrap_or(Split::Folds)
        } else {
            default_split(problem)
        };
        let plan = match splitting.split.unwrap_or(usual) {
            Split::Folds => {
                let rows = Data { groups: None, ..problem.data.clone() };
                Self { prepares_first: true, ..Self::folds(&rows, splitting.folds.unwrap_or(FOLDS), seed)? }
            }
            Split::Time => Self::by_time(problem, PUBLISHED_TESTED_SHARE, 1, false)?.usable(&problem.data)?,
            other => Self::honest(problem, &Splitting { split: Some(other), ..*splitting }, seed)?,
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
        let together = if data.groups.is_some() { ", each genealogy within one fold" } else { "" };
        let thin = (rarer < count)
            .then(|| format!("The rarer class has {rarer} rows, so some folds test none of it."));
        let plan = Self {
            names: (1..=folds.len()).map(|number| format!("fold {number}")).collect(),
            description: format!("stratified {count}-fold cross-validation{together}"),
            notes: thin.into_iter().collect(),
            folds,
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
        let of = |version: usize| rows_where(problem, |row| problem.origins[row] == version);
        let tested = 1 + usize::from(problem.evolved)..problem.tables.len();
        Self {
            folds: tested.clone().map(|next| Fold { train: of(next - 1), test: of(next) }).collect(),
            names: tested
                .map(|next| format!("{} to {}", problem.tables[next - 1], problem.tables[next]))
                .collect(),
            description: "each version to the next, in the order given".into(),
            averages: true,
            ..Self::default()
        }
    }

    /// Tests the newest `share` of each repository's releases, period by period. With a `gap`, a row trains
    /// only if its label was settled before the period began.
    fn by_time(problem: &Problem, share: f64, periods: usize, gap: bool) -> Result<Self> {
        within("--folds", periods, 1..=1000)?;
        let moments = problem.moments.as_ref().ok_or(Error::NoReleases)?;
        let mut releases: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
        for moment in moments.iter().filter(|moment| !moment.release.is_nan()) {
            releases.entry(moment.repo).or_default().push(moment.release);
        }
        for orders in releases.values_mut() {
            orders.sort_unstable_by(f64::total_cmp);
            orders.dedup();
            orders.drain(..orders.len() - (orders.len() as f64 * share).ceil() as usize);
        }
        let periods = periods.min(releases.values().map(Vec::len).max().unwrap_or(1));
        let start = |moment: &Moment, period: usize| {
            let tested =
                releases.get(&moment.repo).and_then(|tested| tested.get(tested.len() * period / periods));
            tested.copied().unwrap_or(f64::INFINITY)
        };
        let settled = |moment: &Moment| if gap { moment.window_end } else { moment.release };
        let fold = |period: usize| Fold {
            train: rows_where(problem, |row| settled(&moments[row]) < start(&moments[row], period)),
            test: rows_where(problem, |row| {
                (start(&moments[row], period)..start(&moments[row], period + 1))
                    .contains(&moments[row].release)
            }),
        };
        let training = if gap { "rows whose labels were settled by then" } else { "all earlier releases" };
        let lifetime = "The lifetime label is settled only when a genealogy ends, so only ended ones train.";
        Ok(Self {
            folds: (0..periods).map(fold).collect(),
            names: (1..=periods).map(|number| format!("period {number}")).collect(),
            description: format!("by time, the newest {:.0}% of releases from {training}", 100.0 * share),
            notes: (gap && problem.target.column == LIFETIME_LABEL)
                .then(|| lifetime.into())
                .into_iter()
                .collect(),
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

    /// Scores the probabilities of each fold's test rows.
    pub fn outcome(&self, name: String, data: &Data, by_fold: &[&[f64]]) -> Outcome {
        let labels: Vec<Vec<_>> =
            self.folds.iter().map(|fold| fold.test.iter().map(|&row| data.labels[row]).collect()).collect();
        let parts: Vec<_> =
            by_fold.iter().zip(&labels).map(|(predicted, labels)| Scores::new(predicted, labels)).collect();
        let (mean, spread) = Scores::mean_and_spread(&parts);
        let (predicted, labels) = (by_fold.concat(), labels.concat());
        Outcome {
            name,
            scores: if self.averages { mean } else { Scores::new(&predicted, &labels) },
            spread,
            confusion: Confusion::new(&predicted, &labels),
            parts,
            features: 0.0,
            not_above_baseline: Vec::new(),
            curves: Curves::new(&predicted, &labels),
        }
    }
}
