//! The learners. A [`Learner`] is a choice of algorithm and parameters; fitting it gives a classifier.
//! The ensembles are defined here too, since each is a learner and holds others.

mod bayes;
mod boosted;
mod classifier;
mod inner_folds;
mod knn;
mod logistic;
mod mlp;
mod ripper;
mod svm;
#[cfg(test)]
mod tests;
mod tree;

use rayon::prelude::*;
use serde::Deserialize;

pub use bayes::NaiveBayes;
pub use boosted::BoostedTrees;
pub(super) use classifier::Classifier;
pub(super) use inner_folds::InnerFolds;
pub use knn::Knn;
pub use logistic::Logistic;
pub use mlp::Mlp;
pub use ripper::Ripper;
pub use svm::Svm;
pub use tree::{C45, RandomForest, RandomTree};

use self::classifier::{Combination, Committee, Stacked, opinions};
use super::error::within;
use super::information::redundancy;
use super::math::rng;
use super::scores::{THRESHOLD, auc};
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

fn c45() -> Learner {
    Learner::C45(C45::default())
}

fn validate_members(members: &[Learner]) -> Result<()> {
    within("the length of members", members.len(), 1..=100)?;
    members.iter().try_for_each(Learner::validate)
}

fn fit_members(members: &[Learner], data: &Data, seed: u64) -> Vec<Classifier> {
    members.par_iter().map(|member| member.fit(data, seed)).collect()
}

/// Each member's predictions for rows that it was not trained on.
fn held_out(members: &[Learner], data: &Data, folds: usize, seed: u64) -> Vec<Vec<f64>> {
    let (inner, features) = (InnerFolds::new(data, folds, seed), data.features());
    members.iter().map(|member| inner.predict(&features, |train, seed| member.fit(train, seed))).collect()
}

/// The mean of models trained on bootstrap samples (Breiman, 1996).
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Bagging {
    /// The learner that is bagged.
    pub base: Box<Learner>,
    /// How many models.
    pub rounds: usize,
}

impl Default for Bagging {
    fn default() -> Self {
        Self { base: c45().into(), rounds: 10 }
    }
}

impl Bagging {
    fn validate(&self) -> Result<()> {
        within("rounds", self.rounds, 1..=10_000)?;
        self.base.validate()
    }

    fn fit(&self, data: &Data, seed: u64) -> Committee {
        let member = |round: usize| {
            let mut rng = rng(seed, round);
            (1.0, self.base.fit(&data.bootstrap(&mut rng), rng.u64(..)))
        };
        Committee {
            count: Combination::Probabilities,
            members: (0..self.rounds).into_par_iter().map(member).collect(),
        }
    }
}

/// AdaBoost.M1 (Freund and Schapire, 1996), or its asymmetric form that favours the positive class.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct AdaBoost {
    /// The learner that is boosted.
    pub base: Box<Learner>,
    /// Learners that compete with the base; each round keeps the one of least weighted error.
    pub rivals: Vec<Learner>,
    /// The most rounds.
    pub rounds: usize,
    /// Whether only missed positive rows gain weight, and only correct negative rows lose it.
    pub asymmetric: bool,
    /// Training ends before a round whose weighted error reaches this.
    pub max_error: f64,
}

impl Default for AdaBoost {
    fn default() -> Self {
        Self { base: c45().into(), rivals: Vec::new(), rounds: 20, asymmetric: false, max_error: 0.5 }
    }
}

impl AdaBoost {
    fn validate(&self) -> Result<()> {
        within("rounds", self.rounds, 1..=10_000)?;
        within("max-error", self.max_error, 0.01..=0.5)?;
        self.rivals.iter().chain([&*self.base]).try_for_each(Learner::validate)
    }

    fn fit(&self, data: &Data, seed: u64) -> Classifier {
        let (mut data, mut members) = (data.clone(), Vec::new());
        let all: f64 = data.weights.iter().sum();
        for round in 0..self.rounds {
            let attempt = |learner: &Learner| {
                let model = learner.fit(&data, rng(seed, round).u64(..));
                let flags = model.predict(&data.table).into_iter().map(|probability| probability > THRESHOLD);
                let wrong: Vec<_> =
                    flags.zip(data.labels.iter()).map(|(flag, &label)| flag != label).collect();
                let error: f64 =
                    data.weights.iter().zip(&wrong).map(|(weight, &wrong)| weight * f64::from(wrong)).sum();
                (error / all, model, wrong)
            };
            let better = |best: (f64, _, _), rival: (f64, _, _)| if rival.0 < best.0 { rival } else { best };
            let (error, model, wrong) = self.rivals.iter().map(attempt).fold(attempt(&self.base), better);
            // The asymmetric update keeps shifting weight to the positive rows, until a learner flags all.
            let is_constant = || {
                let mut flags = wrong.iter().zip(data.labels.iter()).map(|(wrong, label)| wrong != label);
                flags.next().is_some_and(|first| flags.all(|flag| flag == first))
            };
            if error <= 0.0 || error >= self.max_error - 1e-9 || (self.asymmetric && is_constant()) {
                if members.is_empty() {
                    return model;
                }
                break;
            }
            let alpha = 0.5 * ((1.0 - error) / error).ln();
            members.push((alpha, model));
            let (up, down) = (alpha.exp(), (-alpha).exp());
            let factor = |row: usize| match (wrong[row], data.labels[row]) {
                (true, false) | (false, true) if self.asymmetric => 1.0,
                (true, _) => up,
                (false, _) => down,
            };
            let weights: Vec<_> = (0..data.rows()).map(|row| data.weights[row] * factor(row)).collect();
            let scale = all / weights.iter().sum::<f64>();
            data = data.with_weights(weights.into_iter().map(|weight| weight * scale).collect());
        }
        Classifier::Committee(Committee { count: Combination::Margin, members })
    }
}

/// How a [`Vote`] is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum VoteRule {
    /// The mean of the probabilities.
    Average,
    /// The share of members that flag the row.
    Majority,
    /// The mean of the probabilities, each weighted by how far its member's held-out AUC is above 0.5.
    Weighted,
}

/// A vote of different learners.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Vote {
    /// Who votes.
    pub members: Vec<Learner>,
    /// How the votes are counted.
    pub rule: VoteRule,
    /// Fixed weights, one for each member, in place of those that the rule gives.
    pub weights: Option<Vec<f64>>,
}

impl Default for Vote {
    fn default() -> Self {
        let members = vec![Learner::Knn(Knn::default()), c45(), Learner::Svm(Svm::default())];
        Self { members, rule: VoteRule::Average, weights: None }
    }
}

impl Vote {
    fn validate(&self) -> Result<()> {
        if let Some(weights) = &self.weights {
            within("the length of weights", weights.len(), self.members.len()..=self.members.len())?;
            weights.iter().try_for_each(|&weight| within("weights", weight, 1e-9..=1e9))?;
        }
        validate_members(&self.members)
    }

    fn fit(&self, data: &Data, seed: u64) -> Committee {
        let skill = |predicted: &Vec<f64>| (auc(predicted, &data.labels).unwrap_or(0.5) - 0.5).max(1e-3);
        let weights = self.weights.clone().unwrap_or_else(|| match self.rule {
            VoteRule::Weighted => held_out(&self.members, data, 3, seed).iter().map(skill).collect(),
            VoteRule::Average | VoteRule::Majority => vec![1.0; self.members.len()],
        });
        let count =
            if self.rule == VoteRule::Majority { Combination::Flags } else { Combination::Probabilities };
        Committee {
            count,
            members: weights.into_iter().zip(fit_members(&self.members, data, seed)).collect(),
        }
    }
}

/// A learner trained on the held-out predictions of others (Wolpert, 1992).
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Stacking {
    /// The learners that see the features.
    pub members: Vec<Learner>,
    /// The learner that sees their probabilities.
    pub meta: Box<Learner>,
    /// Folds for the held-out predictions.
    pub folds: usize,
}

impl Default for Stacking {
    fn default() -> Self {
        let members = vec![c45(), Learner::NaiveBayes(NaiveBayes {})];
        Self { members, meta: Learner::Logistic(Logistic::default()).into(), folds: 5 }
    }
}

impl Stacking {
    fn validate(&self) -> Result<()> {
        within("folds", self.folds, 2..=100)?;
        self.meta.validate()?;
        validate_members(&self.members)
    }

    fn fit(&self, data: &Data, seed: u64) -> Stacked {
        let opinions = opinions(&data.table, held_out(&self.members, data, self.folds, seed));
        let meta = self.meta.fit(&data.with_table(opinions), seed).into();
        Stacked { members: fit_members(&self.members, data, seed), meta }
    }
}
