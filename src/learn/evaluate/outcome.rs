//! From held-out predictions to scores, intervals and comparisons.

use std::collections::BTreeMap;

use serde::Serialize;

use super::plan::SplitPlan;
use crate::learn::problem::Problem;
use crate::learn::scores::{Confusion, Curves, Measure, Scores};
use crate::learn::statistics::{Estimate, cliffs_delta, holm, signed_rank_p};

/// What a model that had not seen a row said of it.
#[derive(Clone, Copy, Debug)]
pub struct Prediction {
    /// The row's number among those of all tables, from 0. A synthetic row has that of its original.
    pub row: usize,
    /// Whether the row is positive.
    pub label: bool,
    /// The model's probability that it is.
    pub probability: f64,
    /// Whether that is above the cut-off.
    pub flagged: bool,
    lines: Option<f64>,
    project: Option<u32>,
}

/// One fold's, period's, version's or project's test.
#[derive(Clone, Debug)]
pub struct PartResult {
    /// One for each test row.
    pub predictions: Vec<Prediction>,
    cutoff: f64,
    /// How many columns the learner got.
    pub(super) features: usize,
}

impl PartResult {
    /// `rows` are the problem's.
    pub(super) fn new(
        problem: &Problem,
        rows: impl Iterator<Item = usize>,
        probabilities: &[f64],
        cutoff: f64,
    ) -> Self {
        let prediction = |(row, &probability): (usize, &f64)| Prediction {
            row: problem.rows[row],
            label: problem.data.labels[row],
            probability,
            flagged: probability > cutoff,
            lines: problem.lines.as_ref().map(|lines| lines.values()[row]),
            project: problem
                .projects
                .as_ref()
                .map(|projects| projects.values()[row])
                .filter(|code| !code.is_nan())
                .map(|code| code as u32),
        };
        Self { predictions: rows.zip(probabilities).map(prediction).collect(), cutoff, features: 0 }
    }
}

/// How one candidate did.
#[derive(Clone, Debug, Serialize)]
pub struct CandidateResult {
    /// The learner, recipe or baseline.
    pub name: String,
    /// Over all test rows; across versions or projects, the mean over the parts. With repeats, their mean.
    pub scores: Scores,
    /// The standard deviation over the parts.
    pub spread: Scores,
    /// The 95% interval of each score; NaN where there is one part only.
    pub interval: Scores<[f64; 2]>,
    /// Over all test rows of the first repeat.
    pub confusion: Confusion,
    /// The scores in each part, repeat after repeat.
    pub parts: Vec<Scores>,
    /// The scores of each repeat.
    pub repeats: Vec<Scores>,
    /// The scores on each project's test rows, where the rows name their project.
    pub projects: Vec<ProjectScores>,
    /// The mean number of columns that the learner got.
    pub features: f64,
    /// The mean probability above which a row was flagged.
    pub cutoff: f64,
    /// The candidate whose resampled rows these scores are for, under the published protocol.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resampled_by: Option<String>,
    /// The scores, of `auc` and `f1`, in which a baseline is at least as good on the same rows.
    pub not_above_baseline: Vec<&'static str>,
    /// Over all test rows of the first repeat.
    pub curves: Curves,
    /// For each repeat, the parts.
    #[serde(skip)]
    pub held_out: Vec<Vec<PartResult>>,
}

/// One project's share of a [`CandidateResult`].
#[derive(Clone, Debug, Serialize)]
pub struct ProjectScores {
    /// The project.
    pub name: String,
    /// Its test rows.
    pub rows: usize,
    /// Their scores; with repeats, the mean.
    pub scores: Scores,
}

fn score<'a>(rows: impl Iterator<Item = &'a Prediction> + Clone) -> Scores {
    let (probabilities, labels): (Vec<_>, Vec<_>) =
        rows.clone().map(|row| (row.probability, row.label)).unzip();
    let lines: Option<Vec<_>> = rows.clone().map(|row| row.lines).collect();
    Scores::with(&probabilities, &labels, confusion(rows), lines.as_deref())
}

fn confusion<'a>(rows: impl Iterator<Item = &'a Prediction>) -> Confusion {
    Confusion::count(rows.map(|row| (row.flagged, row.label)))
}

fn pooled(parts: &[PartResult]) -> impl Iterator<Item = &Prediction> + Clone {
    parts.iter().flat_map(|part| &part.predictions)
}

fn mean(scores: impl Iterator<Item = Scores>) -> Scores {
    Scores::mean_and_spread(&scores.collect::<Vec<_>>()).0
}

/// The scores of one repeat.
pub(super) fn overall(parts: &[PartResult], averages: bool) -> Scores {
    if averages {
        mean(parts.iter().map(|part| score(part.predictions.iter())))
    } else {
        score(pooled(parts))
    }
}

impl CandidateResult {
    /// `held_out` has one or more repeats.
    pub(super) fn new(
        name: String,
        held_out: Vec<Vec<PartResult>>,
        problem: &Problem,
        plan: &SplitPlan,
    ) -> Self {
        let all = || held_out.iter().flatten();
        let parts: Vec<_> = all().map(|part| score(part.predictions.iter())).collect();
        let repeats: Vec<_> = held_out.iter().map(|parts| overall(parts, plan.averages)).collect();
        let (probabilities, labels): (Vec<_>, Vec<_>) =
            pooled(&held_out[0]).map(|row| (row.probability, row.label)).unzip();
        let mut outcome = Self {
            name,
            scores: mean(repeats.iter().copied()),
            spread: Scores::mean_and_spread(&parts).1,
            interval: Scores::from_fn(|_| [f64::NAN; 2]),
            confusion: confusion(pooled(&held_out[0])),
            projects: by_project(&held_out, problem),
            features: all().map(|part| part.features as f64).sum::<f64>() / parts.len() as f64,
            cutoff: all().map(|part| part.cutoff).sum::<f64>() / parts.len() as f64,
            resampled_by: None,
            not_above_baseline: Vec::new(),
            curves: Curves::new(&probabilities, &labels),
            parts,
            repeats,
            held_out,
        };
        outcome.interval = Scores::from_fn(|measure| {
            let mut sample = outcome.sample(measure, plan);
            sample.retain(|score| !score.is_nan());
            let margin = Estimate::new(&sample, plan.overlap()).map_or(f64::NAN, |found| found.margin());
            let least = if measure == Measure::Mcc { -1.0 } else { 0.0 };
            [-margin, margin].map(|offset| (outcome.scores.get(measure) + offset).clamp(least, 1.0))
        });
        outcome
    }

    /// The scores that intervals and tests go by. Each repeat draws new folds, but tests the same
    /// periods, versions or projects again, and those count once.
    fn sample(&self, measure: Measure, plan: &SplitPlan) -> Vec<f64> {
        if plan.is_random {
            return self.parts.iter().map(|part| part.get(measure)).collect();
        }
        let count = plan.folds.len();
        (0..count)
            .map(|part| mean(self.parts.iter().skip(part).step_by(count).copied()).get(measure))
            .collect()
    }
}

fn by_project(held_out: &[Vec<PartResult>], problem: &Problem) -> Vec<ProjectScores> {
    let names = problem.projects.as_ref().and_then(|projects| projects.levels()).unwrap_or_default();
    let mut projects: BTreeMap<u32, Vec<Vec<&Prediction>>> = BTreeMap::new();
    for (repeat, parts) in held_out.iter().enumerate() {
        for (project, row) in pooled(parts).filter_map(|row| Some((row.project?, row))) {
            projects.entry(project).or_insert_with(|| vec![Vec::new(); held_out.len()])[repeat].push(row);
        }
    }
    let scores = |(project, repeats): (u32, Vec<Vec<&Prediction>>)| ProjectScores {
        name: names[project as usize].clone(),
        rows: repeats[0].len(),
        scores: mean(repeats.iter().filter(|rows| !rows.is_empty()).map(|rows| score(rows.iter().copied()))),
    };
    projects.into_iter().map(scores).collect()
}

/// A paired test between two candidates, over the parts.
#[derive(Clone, Debug, Serialize)]
pub struct PairedTest {
    /// One candidate.
    pub first: String,
    /// The other.
    pub second: String,
    /// The score that is compared.
    pub measure: Measure,
    /// The parts in which both have it.
    pub pairs: usize,
    /// The mean of the first's score less the second's.
    pub difference: f64,
    /// Its 95% interval.
    pub interval: [f64; 2],
    /// `corrected t` for folds, `signed-rank` for other parts.
    pub test: &'static str,
    /// The test's two-sided p.
    pub p: f64,
    /// The same, corrected for the number of comparisons.
    pub p_holm: f64,
    /// The effect size, from -1 to 1.
    pub cliffs_delta: f64,
}

/// Tests each two outcomes that are for the same rows, in two or more parts.
pub(super) fn compare(outcomes: &[&CandidateResult], measure: Measure, plan: &SplitPlan) -> Vec<PairedTest> {
    let test = |first: &CandidateResult, second: &CandidateResult| {
        let pairs = first.sample(measure, plan).into_iter().zip(second.sample(measure, plan));
        let (a, b): (Vec<_>, Vec<_>) = pairs.filter(|(a, b)| !(a - b).is_nan()).unzip();
        let differences: Vec<_> = a.iter().zip(&b).map(|(a, b)| a - b).collect();
        let estimate = Estimate::new(&differences, plan.overlap())?;
        let (test, p) = if plan.is_random {
            ("corrected t", estimate.p())
        } else {
            ("signed-rank", signed_rank_p(&differences))
        };
        Some(PairedTest {
            first: first.name.clone(),
            second: second.name.clone(),
            measure,
            pairs: a.len(),
            difference: estimate.mean,
            interval: [estimate.mean - estimate.margin(), estimate.mean + estimate.margin()],
            test,
            p,
            p_holm: p,
            cliffs_delta: cliffs_delta(&a, &b),
        })
    };
    let mut comparisons = Vec::new();
    for (at, first) in outcomes.iter().enumerate() {
        let rivals = outcomes[at + 1..].iter().filter(|second| second.resampled_by == first.resampled_by);
        comparisons.extend(rivals.filter_map(|second| test(first, second)));
    }
    let adjusted = holm(&comparisons.iter().map(|comparison| comparison.p).collect::<Vec<_>>());
    comparisons.iter_mut().zip(adjusted).for_each(|(comparison, p)| comparison.p_holm = p);
    comparisons
}
