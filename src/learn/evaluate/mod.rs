//! Scores recipes on held-out rows, beside two trivial baselines.

mod baseline;
mod plan;
#[cfg(test)]
mod tests;

use globset::GlobSet;
use rayon::prelude::*;
use serde::Serialize;

pub(super) use plan::Plan;
pub use plan::{Split, Splitting};

use super::folds::Fold;
use super::problem::{Overview, Problem};
use super::recipe::Recipe;
use super::scores::{Confusion, Curves, Scores};
use super::{Data, Error, Result};

const LEAK: &str = "Steps saw all rows before the folds were made, so the test rows took part in training.";

/// How much a model may know about the test rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// Nothing is fitted on a test row, and releases are split by time.
    #[default]
    Honest,
    /// As in the papers: steps see all rows before random folds are made.
    Published,
}

/// What to compare, and how.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    /// The candidates; the first one's scores head the result.
    pub recipes: Vec<Recipe>,
    /// Groups of features, by name and pattern. Each recipe also runs without each group.
    pub leave_out: Vec<(String, GlobSet)>,
    /// How rows are held out.
    pub splitting: Splitting,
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
    /// How rows were held out, as a phrase.
    pub split: String,
    /// A name for each part that was tested.
    pub parts: Vec<String>,
    /// The first result's scores.
    pub scores: Scores,
    /// One for each recipe, and for each group of features left out of it.
    pub results: Vec<Outcome>,
    /// Flagging everything, then the best single feature.
    pub baselines: Vec<Outcome>,
    /// Beside the published protocol, the same trial under the honest one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub honest: Option<Box<Evaluation>>,
}

/// How one candidate did.
#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// The learner, recipe or baseline.
    pub name: String,
    /// Over all test rows; across versions, the mean over the pairs.
    pub scores: Scores,
    /// The standard deviation over the parts.
    pub spread: Scores,
    /// Over all test rows.
    pub confusion: Confusion,
    /// The scores in each part.
    pub parts: Vec<Scores>,
    /// The mean number of columns that the learner got.
    pub features: f64,
    /// The scores, of `auc` and `f1`, in which a baseline is at least as good.
    pub not_above_baseline: Vec<&'static str>,
    /// Over all test rows.
    pub curves: Curves,
}

/// A recipe and the features that it may use.
struct Candidate<'a> {
    name: String,
    recipe: &'a Recipe,
    features: Vec<usize>,
}

/// A candidate's probabilities for one fold's test rows, and the number of columns behind them.
type Predicted = (Vec<f64>, usize);

impl Trial {
    /// Runs every candidate on the same splits.
    pub fn run(&self, problem: &Problem, protocol: Protocol) -> Result<Evaluation> {
        let plan = match protocol {
            Protocol::Honest => Plan::honest(problem, &self.splitting, self.seed)?,
            Protocol::Published => {
                let split = self.recipes.iter().find_map(|recipe| recipe.published_split);
                Plan::published(problem, &self.splitting, split, self.seed)?
            }
        };
        let candidates = self.candidates(problem)?;
        let leaks = |candidate: &Candidate| plan.prepares_first && !candidate.recipe.steps.is_empty();
        let run_fold = |fold: &Fold| {
            let (train, test) =
                (plan.training_rows(&problem.data, fold), problem.data.table.take(&fold.test));
            let predict = |candidate: &Candidate| {
                let pipeline = candidate.recipe.fit(&train.select(&candidate.features), self.seed);
                let inputs = pipeline.transform(&test.select(&candidate.features));
                (pipeline.classifier.predict(&inputs), inputs.columns().len())
            };
            let predicted: Vec<_> =
                candidates.iter().map(|one| (!leaks(one)).then(|| predict(one))).collect();
            (predicted, baseline::best_feature(&train, &test))
        };
        let (by_fold, singles): (Vec<_>, Vec<_>) = plan.folds.par_iter().map(run_fold).unzip();
        let baselines = baseline::outcomes(&plan, &problem.data, &singles);
        let mut results = Vec::new();
        for (index, candidate) in candidates.iter().enumerate() {
            let outcome = match by_fold.iter().map(|fold| fold[index].clone()).collect::<Option<Vec<_>>>() {
                Some(predicted) => summarise(candidate, &plan, &problem.data, &predicted),
                None => self.prepared_first(candidate, &plan, &problem.data)?,
            };
            results.push(Outcome {
                not_above_baseline: baseline::unbeaten(&outcome.scores, &baselines),
                ..outcome
            });
        }
        let most = plan.folds.iter().map(|fold| fold.train.len()).max().unwrap_or(0);
        let caps = self.recipes.iter().flat_map(|recipe| recipe.caps(most));
        let leak = candidates.iter().any(leaks).then(|| LEAK.to_owned());
        Ok(Evaluation {
            data: problem.overview(plan.notes.iter().cloned().chain(caps).chain(leak)),
            protocol,
            scores: results.first().unwrap_or(&baselines[0]).scores,
            split: plan.description,
            parts: plan.names,
            results,
            baselines,
            honest: None,
        })
    }

    fn candidates(&self, problem: &Problem) -> Result<Vec<Candidate<'_>>> {
        let (names, mut candidates) = (problem.features(), Vec::new());
        for recipe in &self.recipes {
            let offered = problem.offered(recipe.evolution);
            candidates.push(Candidate { name: recipe.name.clone(), recipe, features: offered.clone() });
            for (group, patterns) in &self.leave_out {
                if !names.iter().any(|name| patterns.is_match(name)) {
                    return Err(Error::EmptyGroup(group.clone()));
                }
                let features = offered.iter().copied().filter(|&feature| !patterns.is_match(&names[feature]));
                let name = format!("{} without {group}", recipe.name);
                candidates.push(Candidate { name, recipe, features: features.collect() });
            }
        }
        Ok(candidates)
    }

    /// The papers' way: select and resample on all rows, and cross-validate the learner alone.
    fn prepared_first(&self, candidate: &Candidate, plan: &Plan, data: &Data) -> Result<Outcome> {
        let all = Data { groups: None, ..data.select(&candidate.features) };
        let prepared = Data { groups: None, ..candidate.recipe.prepare(&all, self.seed).0 };
        let plan = Plan::folds(&prepared, plan.folds.len(), self.seed)?;
        let predict = |fold: &Fold| {
            let classifier = candidate.recipe.learner.fit(&prepared.take(&fold.train), self.seed);
            (classifier.predict(&prepared.table.take(&fold.test)), prepared.table.columns().len())
        };
        let predicted: Vec<_> = plan.folds.par_iter().map(predict).collect();
        Ok(summarise(candidate, &plan, &prepared, &predicted))
    }
}

fn summarise(candidate: &Candidate, plan: &Plan, data: &Data, predicted: &[Predicted]) -> Outcome {
    let probabilities: Vec<_> = predicted.iter().map(|fold| &fold.0[..]).collect();
    let features = predicted.iter().map(|fold| fold.1).sum::<usize>() as f64 / predicted.len() as f64;
    Outcome { features, ..plan.outcome(candidate.name.clone(), data, &probabilities) }
}
