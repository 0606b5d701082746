//! The learners. A [`Learner`] is a choice of algorithm and parameters; fitting it gives a classifier.

mod bayes;
mod boosted;
mod classifier;
mod ensemble;
mod inner_folds;
mod knn;
mod logistic;
mod mlp;
mod ripper;
mod svm;
#[cfg(test)]
mod tests;
mod tree;

use serde::Deserialize;

pub use bayes::NaiveBayes;
pub use boosted::BoostedTrees;
pub(super) use classifier::Classifier;
pub use ensemble::{AdaBoost, Bagging, Stacking, Vote, VoteRule};
pub(super) use inner_folds::InnerFolds;
pub use knn::Knn;
pub use logistic::Logistic;
pub use mlp::Mlp;
pub use ripper::Ripper;
pub use svm::Svm;
pub use tree::{C45, RandomForest, RandomTree};

use super::information::redundancy;
use super::{Data, Result};

/// An algorithm with its parameters. All take missing values, nominal features and row weights.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "name", rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Learner {
    C45(C45),
    SuC45(C45),
    NaiveBayes(NaiveBayes),
    Knn(Knn),
    Logistic(Logistic),
    Mlp(Mlp),
    Svm(Svm),
    Ripper(Ripper),
    RandomTree(RandomTree),
    RandomForest(RandomForest),
    Bagging(Bagging),
    #[serde(rename = "adaboost")]
    AdaBoost(AdaBoost),
    Vote(Vote),
    Stacking(Stacking),
    BoostedTrees(BoostedTrees),
}

impl Learner {
    /// The name on the command line and in recipes.
    pub fn name(&self) -> &'static str {
        match self {
            Self::C45(_) => "c45",
            Self::SuC45(_) => "su-c45",
            Self::NaiveBayes(_) => "naive-bayes",
            Self::Knn(_) => "knn",
            Self::Logistic(_) => "logistic",
            Self::Mlp(_) => "mlp",
            Self::Svm(_) => "svm",
            Self::Ripper(_) => "ripper",
            Self::RandomTree(_) => "random-tree",
            Self::RandomForest(_) => "random-forest",
            Self::Bagging(_) => "bagging",
            Self::AdaBoost(_) => "adaboost",
            Self::Vote(_) => "vote",
            Self::Stacking(_) => "stacking",
            Self::BoostedTrees(_) => "boosted-trees",
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        match self {
            Self::C45(learner) | Self::SuC45(learner) => learner.validate(),
            Self::NaiveBayes(_) => Ok(()),
            Self::Knn(learner) => learner.validate(),
            Self::Logistic(learner) => learner.validate(),
            Self::Mlp(learner) => learner.validate(),
            Self::Svm(learner) => learner.validate(),
            Self::Ripper(learner) => learner.validate(),
            Self::RandomTree(learner) => learner.validate(),
            Self::RandomForest(learner) => learner.validate(),
            Self::Bagging(learner) => learner.validate(),
            Self::AdaBoost(learner) => learner.validate(),
            Self::Vote(learner) => learner.validate(),
            Self::Stacking(learner) => learner.validate(),
            Self::BoostedTrees(learner) => learner.validate(),
        }
    }

    /// The number of rows above which an SVM within this learner trains on a sample.
    pub(super) fn row_limit(&self) -> Option<usize> {
        let parts: Vec<&Self> = match self {
            Self::Svm(svm) => return Some(svm.rows),
            Self::Bagging(bagging) => vec![&bagging.base],
            Self::AdaBoost(boost) => boost.rivals.iter().chain([&*boost.base]).collect(),
            Self::Vote(vote) => vote.members.iter().collect(),
            Self::Stacking(stack) => stack.members.iter().chain([&*stack.meta]).collect(),
            _ => Vec::new(),
        };
        parts.into_iter().filter_map(Self::row_limit).min()
    }

    pub(super) fn fit(&self, data: &Data, seed: u64) -> Classifier {
        if !data.has_both_classes() || data.table.columns().is_empty() {
            return Classifier::Constant(data.prior());
        }
        // Trees and rules skip rows of weight zero themselves, and so share the table's sorted columns.
        match self {
            Self::C45(learner) => Classifier::Tree(learner.fit(data, None)),
            Self::SuC45(learner) => Classifier::Tree(learner.fit(data, Some(&redundancy(data)))),
            Self::NaiveBayes(learner) => Classifier::Bayes(learner.fit(data)),
            Self::Knn(learner) => Classifier::Knn(learner.fit(&data.present())),
            Self::Logistic(learner) => Classifier::Logistic(learner.fit(&data.present())),
            Self::Mlp(learner) => Classifier::Mlp(learner.fit(&data.present(), seed)),
            Self::Svm(learner) => Classifier::Svm(learner.fit(&data.present(), seed)),
            Self::Ripper(learner) => Classifier::Rules(learner.fit(data, seed)),
            Self::RandomTree(learner) => Classifier::Tree(learner.fit(data, seed)),
            Self::RandomForest(learner) => Classifier::Forest(learner.fit(&data.present(), seed)),
            Self::Bagging(learner) => Classifier::Committee(learner.fit(&data.present(), seed)),
            Self::AdaBoost(learner) => learner.fit(data, seed),
            Self::Vote(learner) => Classifier::Committee(learner.fit(&data.present(), seed)),
            Self::Stacking(learner) => Classifier::Stacked(learner.fit(&data.present(), seed)),
            Self::BoostedTrees(learner) => Classifier::Boosted(learner.fit(&data.present(), seed)),
        }
    }
}
