//! Feature selection: filters that rank features, searches over subsets, and principal components.

mod cfs;
mod filter;
mod pca;
mod search;
mod study;
mod wrapper;

use serde::Serialize;

pub use cfs::Cfs;
pub use filter::Filter;
pub(super) use filter::{RELIEF_ROWS, gain_ratios, pearson, relieff};
pub use pca::Pca;
pub(super) use pca::Projection;
pub use study::{Ranked, Selection, Stage, TopFeatures, study};
pub use wrapper::Wrapper;

/// Features by position, best first, each with its score.
pub(super) type Ranking = Vec<(usize, f64)>;

/// The features from the highest score to the lowest.
pub(super) fn rank(scores: &[f64]) -> Ranking {
    super::math::descending(scores).into_iter().map(|feature| (feature, scores[feature])).collect()
}

/// What a selector found.
#[derive(Clone, Debug, Default)]
pub(super) struct Choice {
    /// The positions of the chosen features.
    pub kept: Vec<usize>,
    /// The subsets that the search moved through, each with its score.
    pub path: Vec<(Vec<usize>, f64)>,
}

/// One subset on a search's path.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Move {
    /// The features that joined since the subset before.
    pub added: Vec<String>,
    /// The features that left.
    pub dropped: Vec<String>,
    /// How many it holds now.
    pub size: usize,
    /// What the search gave it. The search chose it for this score, which is therefore too high.
    pub score: f64,
}
