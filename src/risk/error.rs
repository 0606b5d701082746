//! The errors of ranking and retraining.

use crate::learn;

/// Why there is no ranking or no model.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A model cannot be read, trained or applied.
    #[error(transparent)]
    Learn(#[from] learn::Error),
    /// A model reads columns that a dataset does not have.
    #[error(
        "the model reads {}, which is no feature of a clone group; train it on a table from `clonefate export`",
        .0
    )]
    ForeignModel(String),
    /// A recipe has nothing to learn from.
    #[error(
        "`{0}` learns from this project's history alone, which has too few groups that were changed inconsistently, or too few that were not; leave out --recipe and --learner to rank with the shipped model"
    )]
    ShortHistory(String),
    /// Too few projects to leave one out.
    #[error(
        "retraining needs two or more repositories in which some groups were changed inconsistently and some were not; give more, or longer, histories"
    )]
    FewProjects,
}
