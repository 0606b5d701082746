//! Feature selection: filters that rank features, searches over subsets, and principal components.

mod cfs;
mod filter;
mod pca;
mod search;
mod wrapper;

pub use cfs::Cfs;
pub use filter::RankFilter;
pub(super) use filter::{RELIEF_ROWS, gain_ratios, pearson, relieff};
pub use pca::Pca;
pub(super) use pca::Projection;
pub use wrapper::Wrapper;

/// Features by position, best first, each with its score.
pub(super) type FeatureRanking = Vec<(usize, f64)>;

/// The features from the highest score to the lowest.
pub(super) fn rank(scores: &[f64]) -> FeatureRanking {
    super::math::descending(scores).into_iter().map(|feature| (feature, scores[feature])).collect()
}

/// What a selector found.
#[derive(Clone, Debug, Default)]
pub(super) struct SelectorResult {
    /// The positions of the chosen features.
    pub kept: Vec<usize>,
    /// The subsets that the search moved through, each with its score.
    pub path: Vec<(Vec<usize>, f64)>,
}
