//! The learners. A [`Learner`] is a choice of algorithm and parameters; fitting it gives a classifier.

mod boosted;
mod logistic;
mod tree;

use serde::{Deserialize, Serialize};

pub use boosted::BoostedTrees;
pub use logistic::Logistic;
pub use tree::{C45, RandomForest, RandomTree};

use super::{Data, Result, Table};

/// An algorithm with its parameters. All take missing values, nominal features and row weights.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "name", rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Learner {
    C45(C45),
    RandomTree(RandomTree),
    RandomForest(RandomForest),
    Logistic(Logistic),
    BoostedTrees(BoostedTrees),
}

impl Learner {
    /// The name on the command line and in recipes.
    pub fn name(&self) -> &'static str {
        match self {
            Self::C45(_) => "c45",
            Self::RandomTree(_) => "random-tree",
            Self::RandomForest(_) => "random-forest",
            Self::Logistic(_) => "logistic",
            Self::BoostedTrees(_) => "boosted-trees",
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        match self {
            Self::C45(learner) => learner.validate(),
            Self::RandomTree(learner) => learner.validate(),
            Self::RandomForest(learner) => learner.validate(),
            Self::Logistic(learner) => learner.validate(),
            Self::BoostedTrees(learner) => learner.validate(),
        }
    }

    pub(super) fn fit(&self, data: &Data, seed: u64) -> Classifier {
        if !data.has_both_classes() || data.table.columns().is_empty() {
            return Classifier::Constant(data.prior());
        }
        match self {
            Self::C45(learner) => Classifier::Tree(learner.fit(data, None)),
            Self::RandomTree(learner) => Classifier::Tree(learner.fit(data, seed)),
            Self::RandomForest(learner) => Classifier::Forest(learner.fit(data, seed)),
            Self::Logistic(learner) => Classifier::Logistic(learner.fit(&data.present())),
            Self::BoostedTrees(learner) => Classifier::Boosted(learner.fit(&data.present(), seed)),
        }
    }
}

/// A fitted learner. Model files number the variants, so new ones go at the end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Classifier {
    /// For training rows that leave nothing to learn.
    Constant(f64),
    Boosted(boosted::Fitted),
    Logistic(logistic::Fitted),
    Tree(tree::Tree),
    Forest(tree::Forest),
}

impl Classifier {
    /// Each row's probability of being positive. The columns are laid out as in training.
    pub fn predict(&self, table: &Table) -> Vec<f64> {
        match self {
            Self::Constant(probability) => vec![*probability; table.rows()],
            Self::Boosted(fitted) => fitted.predict(table),
            Self::Logistic(fitted) => fitted.predict(table),
            Self::Tree(fitted) => fitted.predict(table),
            Self::Forest(fitted) => fitted.predict(table),
        }
    }

    /// Each column's share in the first row's log-odds; empty for a learner that cannot tell.
    pub fn contributions(&self, table: &Table) -> Vec<f64> {
        match self {
            Self::Boosted(fitted) => fitted.contributions(table),
            Self::Logistic(fitted) => fitted.contributions(table),
            _ => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::scores::auc;
    use crate::learn::testing::noisy;

    #[test]
    fn every_learner_finds_the_signal() {
        let (train, test) = (noisy(400, 1), noisy(400, 2));
        for name in ["c45", "random-tree", "random-forest", "logistic", "boosted-trees"] {
            let learner: Learner = toml::from_str(&format!("name = '{name}'")).unwrap();
            let found = auc(&learner.fit(&train, 1).predict(&test.table), &test.labels).unwrap();
            assert!(found > 0.87, "{name}: {found}");
        }
    }
}
