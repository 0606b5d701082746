//! What `learn select` reports: each selecting step's ranking and path, and how a learner scores with the
//! top n features.

use rayon::prelude::*;
use serde::Serialize;

use super::outcome::{self, PartResult};
use super::plan::{SplitOptions, SplitPlan};
use crate::learn::folds::Fold;
use crate::learn::problem::{Overview, Problem};
use crate::learn::recipe::{Recipe, RecipeStep};
use crate::learn::scores::{Scores, THRESHOLD};
use crate::learn::{Data, Error, Result};

/// The features that a recipe's steps choose from all rows.
#[derive(Clone, Debug, Serialize)]
pub struct Selection {
    /// The rows, and what was assumed about them.
    pub data: Overview,
    /// The features that remain at the end.
    pub selected: Vec<String>,
    /// The selecting steps, in order.
    pub stages: Vec<SelectionStage>,
    /// The learner behind `top`.
    pub learner: String,
    /// How rows were held out for `top`, as a phrase.
    pub split: String,
    /// The score against the top n features of the first stage's ranking, made anew in each training fold.
    pub top: Vec<TopFeatures>,
}

/// One selecting step.
#[derive(Clone, Debug, Serialize)]
pub struct SelectionStage {
    /// The step's name.
    pub method: &'static str,
    /// What the ranking's scores are.
    pub ranked_by: &'static str,
    /// The features that came in, best first; for PCA, the components.
    pub ranking: Vec<RankedFeature>,
    /// The subsets that a search moved through; empty for a plain ranking.
    pub path: Vec<SearchMove>,
    /// The features that went out.
    pub kept: Vec<String>,
}

/// One subset on a search's path.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SearchMove {
    /// The features that joined since the subset before.
    pub added: Vec<String>,
    /// The features that left.
    pub dropped: Vec<String>,
    /// How many it holds now.
    pub size: usize,
    /// What the search gave it. The search chose it for this score, which is therefore too high.
    pub score: f64,
}

/// A feature's place in a ranking.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct RankedFeature {
    pub feature: String,
    pub score: f64,
}

/// The held-out scores with the best `features` features.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct TopFeatures {
    pub features: usize,
    pub scores: Scores,
}

/// Runs the steps of `recipe` on all rows, up to the last one that selects.
pub fn study(problem: &Problem, recipe: &Recipe, splitting: &SplitOptions, seed: u64) -> Result<Selection> {
    let selecting = |step: &RecipeStep| step.ranked_by().is_some();
    let first =
        recipe.steps.iter().position(selecting).ok_or_else(|| Error::NoSelector(recipe.name.clone()))?;
    let last = recipe.steps.iter().rposition(selecting).unwrap_or(first);
    let (mut data, mut stages) = (problem.data.clone(), Vec::new());
    for step in &recipe.steps[..=last] {
        let applied = step.apply(&data, &recipe.learner, seed);
        if let Some(ranked_by) = step.ranked_by() {
            let (projection, ranking) = step.rank(&data, &recipe.learner, seed);
            let names = projection.map_or_else(|| data.table.names(), |made| made.apply(&data.table).names());
            let ranking = ranking
                .into_iter()
                .map(|(at, score)| RankedFeature { feature: names[at].clone(), score })
                .collect();
            let path = moves(&applied.path, &names);
            stages.push(SelectionStage {
                method: step.name(),
                ranked_by,
                ranking,
                path,
                kept: applied.data.table.names(),
            });
        }
        data = applied.data;
    }
    let plan = SplitPlan::honest(problem, splitting, seed)?;
    let sizes = sizes(stages[0].ranking.len());
    let predict = |fold: &Fold| top_predictions(&problem.data, fold, recipe, first, &sizes, seed);
    let predicted: Vec<_> = plan.folds.par_iter().map(predict).collect();
    let top = sizes.iter().enumerate().map(|(index, &features)| {
        let part = |(fold, predicted): (&Fold, &Vec<Vec<f64>>)| {
            PartResult::new(problem, fold.test.iter().copied(), &predicted[index], THRESHOLD)
        };
        let parts: Vec<_> = plan.folds.iter().zip(&predicted).map(part).collect();
        TopFeatures { features, scores: outcome::overall(&parts, plan.averages) }
    });
    Ok(Selection {
        data: problem.overview(plan.notes.iter().cloned().chain(recipe.caps(problem.data.rows()))),
        selected: data.table.names(),
        top: top.collect(),
        stages,
        learner: recipe.learner.name().into(),
        split: plan.description,
    })
}

fn moves(path: &[(Vec<usize>, f64)], names: &[String]) -> Vec<SearchMove> {
    let only_in = |a: &[usize], b: &[usize]| {
        a.iter().filter(|at| !b.contains(at)).map(|&at| names[at].clone()).collect()
    };
    let before = std::iter::once(&[][..]).chain(path.iter().map(|step| &step.0[..]));
    let step = |((subset, score), before): (&(Vec<usize>, f64), _)| SearchMove {
        added: only_in(subset, before),
        dropped: only_in(before, subset),
        size: subset.len(),
        score: *score,
    };
    path.iter().zip(before).map(step).collect()
}

/// Every size up to ten, then ever larger steps, and all.
fn sizes(features: usize) -> Vec<usize> {
    let growing =
        std::iter::successors(Some(1), |&size| Some(if size < 10 { size + 1 } else { size * 3 / 2 }));
    growing.take_while(|&size| size < features).chain([features]).collect()
}

/// A fold's predictions for each size, with the ranking of step `first` made from its training rows.
fn top_predictions(
    data: &Data,
    fold: &Fold,
    recipe: &Recipe,
    first: usize,
    sizes: &[usize],
    seed: u64,
) -> Vec<Vec<f64>> {
    let resample = |train: Data, step: &RecipeStep| step.apply(&train, &recipe.learner, seed).data;
    let mut train = recipe.steps[..first].iter().fold(data.take(&fold.train), resample);
    let mut test = data.table.take(&fold.test);
    let (projection, ranking) = recipe.steps[first].rank(&train, &recipe.learner, seed);
    if let Some(projection) = projection {
        (train, test) = (train.with_table(projection.apply(&train.table)), projection.apply(&test));
    }
    let predict = |&size: &usize| {
        let top: Vec<_> = ranking.iter().take(size).map(|ranked| ranked.0).collect();
        recipe.learner.fit(&train.select(&top), seed).predict(&test.select(&top))
    };
    sizes.par_iter().map(predict).collect()
}
