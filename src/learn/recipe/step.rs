//! The steps that a recipe can take before its learner.

use serde::Deserialize;

use crate::learn::pipeline::Transform;
use crate::learn::resample::{Smote, Undersample};
use crate::learn::select::{self, Cfs, FeatureRanking, Pca, Projection, RankFilter, SelectorResult, Wrapper};
use crate::learn::{Data, Learner, Result};

/// A selector, which changes the columns, or a resampler, which changes the training rows.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "name", rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum RecipeStep {
    GainRatio(RankFilter),
    Pearson(RankFilter),
    Relieff(RankFilter),
    Rmio(Wrapper),
    Cfs(Cfs),
    BestFirst(Wrapper),
    Sffs(Wrapper),
    Pca(Pca),
    Undersample(Undersample),
    Smote(Smote),
    Rsmote(Smote),
}

/// The rows after a step.
pub(in crate::learn) struct Applied {
    pub data: Data,
    /// What must be done to test rows too.
    pub transform: Option<Transform>,
    pub path: Vec<(Vec<usize>, f64)>,
}

impl RecipeStep {
    /// The name on the command line and in recipes.
    pub fn name(&self) -> &'static str {
        match self {
            Self::GainRatio(_) => "gain-ratio",
            Self::Pearson(_) => "pearson",
            Self::Relieff(_) => "relieff",
            Self::Rmio(_) => "rmio",
            Self::Cfs(_) => "cfs",
            Self::BestFirst(_) => "best-first",
            Self::Sffs(_) => "sffs",
            Self::Pca(_) => "pca",
            Self::Undersample(_) => "undersample",
            Self::Smote(_) => "smote",
            Self::Rsmote(_) => "rsmote",
        }
    }

    /// What a selector's ranking goes by; `None` for a resampler.
    pub(in crate::learn) fn ranked_by(&self) -> Option<&'static str> {
        Some(match self {
            Self::GainRatio(_) => "gain ratio",
            Self::Pearson(_) => "correlation with the class",
            Self::Relieff(_) => "ReliefF weight",
            Self::Rmio(_) => "ReliefF weight less mutual information with the features above",
            Self::Cfs(_) => "symmetric uncertainty with the class",
            Self::BestFirst(_) | Self::Sffs(_) => "the learner's score with that feature alone",
            Self::Pca(_) => "share of the variance",
            Self::Undersample(_) | Self::Smote(_) | Self::Rsmote(_) => return None,
        })
    }

    pub(super) fn validate(&self) -> Result<()> {
        match self {
            Self::GainRatio(step) | Self::Pearson(step) | Self::Relieff(step) => step.validate(),
            Self::Rmio(step) | Self::BestFirst(step) | Self::Sffs(step) => step.validate(),
            Self::Cfs(_) => Ok(()),
            Self::Pca(step) => step.validate(),
            Self::Undersample(step) => step.validate(),
            Self::Smote(step) | Self::Rsmote(step) => step.validate(),
        }
    }

    /// The number of rows above which the step works on a sample.
    pub(super) fn row_limit(&self) -> Option<usize> {
        match self {
            Self::Relieff(_) => Some(select::RELIEF_ROWS),
            Self::Rmio(step) => Some(step.rows.min(select::RELIEF_ROWS)),
            Self::BestFirst(step) | Self::Sffs(step) => Some(step.rows),
            _ => None,
        }
    }

    /// A selector's ranking of the features; for PCA, the projection and a ranking of its columns.
    pub(in crate::learn) fn rank(
        &self,
        data: &Data,
        learner: &Learner,
        seed: u64,
    ) -> (Option<Projection>, FeatureRanking) {
        let scores = match self {
            Self::GainRatio(_) => select::gain_ratios(data),
            Self::Pearson(_) => select::pearson(data),
            Self::Relieff(_) => select::relieff(data, seed),
            Self::Rmio(_) => return (None, Wrapper::rmio_order(data, seed)),
            Self::Cfs(_) => Cfs::scores(data),
            Self::BestFirst(step) | Self::Sffs(step) => step.scores(data, learner, seed),
            Self::Pca(step) => {
                let projection = step.fit(&data.table);
                let ranking = select::rank(&projection.shares);
                return (Some(projection), ranking);
            }
            Self::Undersample(_) | Self::Smote(_) | Self::Rsmote(_) => Vec::new(),
        };
        (None, select::rank(&scores))
    }

    /// Fits the step on `data`. `learner` is the recipe's, for the searches that wrap one.
    pub(in crate::learn) fn apply(&self, data: &Data, learner: &Learner, seed: u64) -> Applied {
        let resampled = |data| Applied { data, transform: None, path: Vec::new() };
        let transformed = |transform: Transform, path| Applied {
            data: data.with_table(transform.apply(&data.table)),
            transform: Some(transform),
            path,
        };
        let chosen = |choice: SelectorResult| transformed(Transform::Keep(choice.kept), choice.path);
        match self {
            Self::GainRatio(step) | Self::Pearson(step) | Self::Relieff(step) => {
                chosen(step.choose(&self.rank(data, learner, seed).1))
            }
            Self::Rmio(step) => chosen(step.rmio(data, learner, seed)),
            Self::Cfs(step) => chosen(step.choose(data)),
            Self::BestFirst(step) => chosen(step.best_first(data, learner, seed)),
            Self::Sffs(step) => chosen(step.floating(data, learner, seed)),
            Self::Pca(step) => transformed(Transform::Project(step.fit(&data.table)), Vec::new()),
            Self::Undersample(step) => resampled(step.apply(data, seed)),
            Self::Smote(step) => resampled(step.apply(data, false, seed)),
            Self::Rsmote(step) => resampled(step.apply(data, true, seed)),
        }
    }
}
