//! Scores recipes on held-out rows, beside two trivial baselines.

mod baseline;
mod leaks;
mod outcome;
mod plan;
mod selection;
#[cfg(test)]
mod tests;

use globset::GlobSet;
use rayon::prelude::*;
use serde::Serialize;

pub use super::folds::Split;
pub use outcome::{CandidateResult, PairedTest, PartResult};
pub use plan::SplitOptions;
pub use selection::{RankedFeature, SearchMove, Selection, SelectionStage, TopFeatures, study};

use super::error::within;
use super::folds::Fold;
use super::problem::{Overview, Problem};
use super::recipe::Recipe;
use super::scores::{Measure, Scores, THRESHOLD};
use super::{Cutoff, Data, Error, Result};
use leaks::Leaks;
use plan::SplitPlan;

const PREPARED_FIRST: &str =
    "Steps saw all rows before the folds were made, so the test rows took part in training.";

/// How much a model may know about the test rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// Nothing is fitted on a test row, and releases are split by time.
    #[default]
    Honest,
    /// As in the papers: steps see all rows before random folds are made.
    Published,
    /// What the honest protocol is called where the table or the split has a leak.
    Leaky,
}

/// What to compare, and how.
#[derive(Clone, Debug, Default)]
pub struct Experiment {
    /// The candidates; the first one's scores head the result.
    pub recipes: Vec<Recipe>,
    /// Groups of features, by name and pattern. Each recipe also runs without each group.
    pub leave_out: Vec<(String, GlobSet)>,
    /// How rows are held out.
    pub splitting: SplitOptions,
    /// By default tuned for F1, and under the published protocol one half.
    pub cutoff: Option<Cutoff>,
    /// How often all is done, each time with the next seed; by default once.
    pub repeats: Option<usize>,
    /// The score on which candidates are tested against each other.
    pub compare: Measure,
    /// Seeds folds, steps and learners.
    pub seed: u64,
}

/// The result of `learn evaluate`.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// The rows, and what was assumed about them.
    pub data: Overview,
    /// The protocol of these scores.
    pub protocol: Protocol,
    /// What gives the test rows' labels away, as sentences.
    pub leaks: Vec<String>,
    /// How rows were held out, as a phrase.
    pub split: String,
    /// A name for each part that was tested.
    pub parts: Vec<String>,
    /// How often they were tested.
    pub repeats: usize,
    /// The first result's scores.
    pub scores: Scores,
    /// One for each recipe, and for each group of features left out of it.
    pub results: Vec<CandidateResult>,
    /// Flagging everything, then the best single feature: for the first result's rows, then for any others.
    pub baselines: Vec<CandidateResult>,
    /// A paired test for each two of the results and the single feature.
    pub comparisons: Vec<PairedTest>,
    /// Under the published protocol, the result of the same experiment under the honest one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub honest: Option<Box<Evaluation>>,
}

/// A recipe and the features that it may use.
struct CandidateRecipe<'a> {
    name: String,
    recipe: &'a Recipe,
    features: Vec<usize>,
}

/// Rows, and how they are split: the problem's own, or those that a candidate's steps made of them.
struct SplitRows<'a> {
    problem: &'a Problem,
    data: Data,
    /// The problem's row behind each.
    sources: Vec<usize>,
    plan: SplitPlan,
}

/// What one candidate and the baselines on its rows predicted: for each repeat, the parts.
#[derive(Default)]
struct HeldOut {
    own: Vec<Vec<PartResult>>,
    everything: Vec<Vec<PartResult>>,
    single: Vec<Vec<PartResult>>,
    /// The feature that the single-feature baseline chose in each part.
    chosen: Vec<String>,
}

impl SplitRows<'_> {
    fn part(&self, fold: &Fold, probabilities: &[f64], cutoff: f64, features: usize) -> PartResult {
        let mut part = PartResult::new(
            self.problem,
            fold.test.iter().map(|&row| self.sources[row]),
            probabilities,
            cutoff,
        );
        part.features = features;
        part
    }

    fn test(&self, recipe: &Recipe, features: &[usize], cutoff: Cutoff, seed: u64) -> Vec<PartResult> {
        let data = self.data.select(features);
        let test = |fold: &Fold| {
            let train = self.plan.training_rows(&data, fold);
            let pipeline = recipe.fit(&train, seed);
            let inputs = pipeline.transform(&data.table.take(&fold.test));
            let cutoff = recipe.cutoff(&pipeline, &train, cutoff, seed);
            self.part(fold, &pipeline.classifier.predict(&inputs), cutoff, inputs.columns().len())
        };
        self.plan.folds.par_iter().map(test).collect()
    }

    /// Adds a repeat of both baselines. A `leaking` feature is the single one, if these rows have it.
    fn test_baselines(&self, leaking: Option<&str>, held_out: &mut HeldOut) {
        let table = &self.data.table;
        let everything = |fold: &Fold| self.part(fold, &vec![1.0; fold.test.len()], THRESHOLD, 0);
        let single = |fold: &Fold| {
            let train = self.data.take(&fold.train);
            let feature =
                leaking.and_then(|name| table.position(name)).or_else(|| baseline::strongest(&train));
            let scores = feature.and_then(|at| baseline::single_feature(&train, &table.take(&fold.test), at));
            let part =
                scores.map_or_else(|| everything(fold), |scores| self.part(fold, &scores, THRESHOLD, 1));
            (part, feature.map(|at| table.columns()[at].name().to_owned()))
        };
        let (parts, chosen): (Vec<_>, Vec<_>) = self.plan.folds.par_iter().map(single).unzip();
        held_out.everything.push(self.plan.folds.iter().map(everything).collect());
        held_out.single.push(parts);
        held_out.chosen.extend(chosen.into_iter().flatten());
    }

    /// The papers' way: select and resample on all rows, and make the folds afterwards.
    fn prepared(&self, candidate: &CandidateRecipe, seed: u64) -> Result<Self> {
        // Each row is a group of its own, which its copies and its synthetic rows then join.
        let groups = Some((0..self.data.rows() as u32).collect());
        let mut data =
            candidate.recipe.prepare(&Data { groups, ..self.data.select(&candidate.features) }, seed).0;
        let sources = data.groups.take().unwrap_or_default().iter().map(|&row| row as usize).collect();
        let plan = SplitPlan::folds(&data, self.plan.folds.len(), seed)?;
        Ok(Self { problem: self.problem, data, sources, plan })
    }
}

impl Experiment {
    /// Runs every candidate on the same splits.
    pub fn run(&self, problem: &Problem, protocol: Protocol) -> Result<Evaluation> {
        let repeats = self.repeats.unwrap_or(1);
        within("--repeats", repeats, 1..=1000)?;
        let candidates = self.candidates(problem)?;
        let plan = self.plan(problem, protocol, self.seed)?;
        let leaks = Leaks::find(problem, &plan);
        let leaking = leaks.feature.map(|at| problem.data.table.columns()[at].name());
        let published = protocol == Protocol::Published;
        let cutoff =
            self.cutoff.unwrap_or(if published { Cutoff::Fixed(THRESHOLD) } else { Cutoff::default() });
        let prepares =
            |candidate: &CandidateRecipe| plan.prepares_first && !candidate.recipe.steps.is_empty();
        let resamples = |candidate: &CandidateRecipe| plan.prepares_first && candidate.recipe.resamples();
        // The candidates that are tested on the problem's own rows share the first one's baselines.
        let first_plain = candidates.iter().position(|candidate| !resamples(candidate));

        let mut held_out: Vec<HeldOut> = candidates.iter().map(|_| HeldOut::default()).collect();
        for seed in (0..repeats as u64).map(|repeat| self.seed.wrapping_add(repeat)) {
            let (data, plan) = (problem.data.clone(), self.plan(problem, protocol, seed)?);
            let plain = SplitRows { problem, sources: (0..data.rows()).collect(), data, plan };
            for (at, (candidate, held_out)) in candidates.iter().zip(&mut held_out).enumerate() {
                if prepares(candidate) {
                    let prepared = plain.prepared(candidate, seed)?;
                    let learner = Recipe { steps: Vec::new(), ..candidate.recipe.clone() };
                    held_out.own.push(prepared.test(&learner, &prepared.data.features(), cutoff, seed));
                    if resamples(candidate) {
                        prepared.test_baselines(leaking, held_out);
                    }
                } else {
                    held_out.own.push(plain.test(candidate.recipe, &candidate.features, cutoff, seed));
                }
                if first_plain == Some(at) {
                    plain.test_baselines(leaking, held_out);
                }
            }
        }

        let (mut results, mut baselines, mut notes) = (Vec::new(), Vec::new(), plan.notes.clone());
        for (candidate, HeldOut { own, everything, single, chosen }) in candidates.iter().zip(held_out) {
            let resampled_by = resamples(candidate).then(|| candidate.name.clone());
            let outcome = |name, parts| CandidateResult {
                resampled_by: resampled_by.clone(),
                ..CandidateResult::new(name, parts, problem, &plan)
            };
            if !single.is_empty() {
                let rows =
                    resampled_by.as_ref().map_or(String::new(), |name| format!(", on the rows of {name}"));
                baselines.push(outcome(format!("flag everything{rows}"), everything));
                baselines.push(outcome(baseline::name(&chosen) + &rows, single));
            }
            if let Some(name) = &resampled_by {
                let rows: usize = own[0].iter().map(|part| part.predictions.len()).sum();
                notes.push(format!(
                    "{name} and its baselines are scored on the {rows} rows that its resampling made."
                ));
            }
            let result = outcome(candidate.name.clone(), own);
            results.push(CandidateResult { not_above_baseline: unbeaten(&result, &baselines), ..result });
        }
        let most = plan.folds.iter().map(|fold| fold.train.len()).max().unwrap_or(0);
        notes.extend(self.recipes.iter().flat_map(|recipe| recipe.caps(most)));
        notes.extend(candidates.iter().any(prepares).then(|| PREPARED_FIRST.to_owned()));
        let rivals: Vec<_> = results.iter().chain(baselines.iter().skip(1).step_by(2)).collect();
        Ok(Evaluation {
            data: problem.overview(notes),
            protocol: if published || leaks.sentences.is_empty() { protocol } else { Protocol::Leaky },
            leaks: leaks.sentences,
            scores: results.first().ok_or(Error::NoFeatures)?.scores,
            comparisons: outcome::compare(&rivals, self.compare, &plan),
            split: plan.description,
            parts: plan.names,
            repeats,
            results,
            baselines,
            honest: None,
        })
    }

    fn plan(&self, problem: &Problem, protocol: Protocol, seed: u64) -> Result<SplitPlan> {
        if protocol != Protocol::Published {
            return SplitPlan::honest(problem, &self.splitting, seed);
        }
        let split = self.recipes.iter().find_map(|recipe| recipe.published_split);
        SplitPlan::published(problem, &self.splitting, split, seed)
    }

    fn candidates(&self, problem: &Problem) -> Result<Vec<CandidateRecipe<'_>>> {
        let (names, mut candidates) = (problem.features(), Vec::new());
        for recipe in &self.recipes {
            let offered = problem.offered(recipe.evolution);
            candidates.push(CandidateRecipe { name: recipe.name.clone(), recipe, features: offered.clone() });
            for (group, patterns) in &self.leave_out {
                if !names.iter().any(|name| patterns.is_match(name)) {
                    return Err(Error::EmptyGroup(group.clone()));
                }
                let features = offered.iter().copied().filter(|&feature| !patterns.is_match(&names[feature]));
                let name = format!("{} without {group}", recipe.name);
                candidates.push(CandidateRecipe { name, recipe, features: features.collect() });
            }
        }
        Ok(candidates)
    }
}

/// Those of AUC and F1 in which a baseline on the same rows is at least as good as `result`, or which it lacks.
fn unbeaten(result: &CandidateResult, baselines: &[CandidateResult]) -> Vec<&'static str> {
    let rivals = || baselines.iter().filter(|baseline| baseline.resampled_by == result.resampled_by);
    let holds = |measure| {
        let own = result.scores.get(measure);
        own.is_nan() || rivals().any(|baseline| baseline.scores.get(measure) >= own)
    };
    let measures = [("auc", Measure::Auc), ("f1", Measure::F1)];
    measures.into_iter().filter(|&(_, measure)| holds(measure)).map(|(name, _)| name).collect()
}
