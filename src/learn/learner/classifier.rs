//! A fitted learner of any kind: its predictions, and how it reads to a person.

use serde::{Deserialize, Serialize};

use super::{bayes, boosted, knn, logistic, mlp, ripper, svm, tree};
use crate::learn::math::{add_scaled, sigmoid};
use crate::learn::scores::THRESHOLD;
use crate::learn::{Column, Table, Target};

/// Only this many members of an ensemble are printed in full.
const PRINTED_MEMBERS: usize = 3;

/// Model files number the variants, so new ones go at the end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Classifier {
    /// For training rows that leave nothing to learn.
    Constant(f64),
    Boosted(boosted::FittedBoosting),
    Logistic(logistic::FittedLogistic),
    Tree(tree::DecisionTree),
    Forest(tree::Forest),
    Bayes(bayes::FittedBayes),
    Knn(knn::FittedKnn),
    Mlp(mlp::FittedMlp),
    Svm(svm::FittedSvm),
    Rules(ripper::FittedRules),
    Committee(Committee),
    Stacked(Stacked),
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
            Self::Bayes(fitted) => fitted.predict(table),
            Self::Knn(fitted) => fitted.predict(table),
            Self::Mlp(fitted) => fitted.predict(table),
            Self::Svm(fitted) => fitted.predict(table),
            Self::Rules(fitted) => fitted.predict(table),
            Self::Committee(fitted) => fitted.predict(table),
            Self::Stacked(fitted) => fitted.meta.predict(&fitted.opinions(table)),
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

    /// A title line, then the tree, rules or coefficients if there are any. `table` names the columns.
    pub fn describe(&self, table: &Table, target: &Target) -> Vec<String> {
        let member = |label: String, member: &Self, table: &Table, in_full: bool| {
            let mut lines = member.describe(table, target).into_iter();
            let title = format!("{label}: {}", lines.next().unwrap_or_default());
            std::iter::once(title).chain(lines.filter(move |_| in_full).map(|line| format!("    {line}")))
        };
        match self {
            Self::Constant(probability) => vec![format!("Every row gets the probability {probability:.3}")],
            Self::Boosted(fitted) => vec![fitted.describe()],
            Self::Logistic(fitted) => fitted.describe(table),
            Self::Tree(fitted) => fitted.describe(table, target),
            Self::Forest(fitted) => vec![fitted.describe()],
            Self::Bayes(_) => vec!["Naive Bayes".into()],
            Self::Knn(_) => vec!["Nearest neighbours among the training rows".into()],
            Self::Mlp(_) => vec!["Perceptron with one hidden layer".into()],
            Self::Svm(fitted) => vec![fitted.describe()],
            Self::Rules(fitted) => fitted.describe(table, target),
            Self::Committee(Committee { members, .. }) => {
                let in_full = members.len() <= PRINTED_MEMBERS;
                let lines = members
                    .iter()
                    .flat_map(|(weight, one)| member(format!("weight {weight:.2}"), one, table, in_full));
                std::iter::once(format!("Committee of {}", members.len())).chain(lines).collect()
            }
            Self::Stacked(fitted) => {
                let members = fitted.members.iter().zip(1..);
                let lines =
                    members.flat_map(|(one, number)| member(format!("member {number}"), one, table, true));
                let meta = member("on top".into(), &fitted.meta, &fitted.opinions(table), true);
                std::iter::once(format!("Stack of {}", fitted.members.len()))
                    .chain(lines)
                    .chain(meta)
                    .collect()
            }
        }
    }
}

/// Weighted classifiers whose outputs are added up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Committee {
    pub(super) count: Combination,
    pub(super) members: Vec<(f64, Classifier)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Combination {
    Probabilities,
    Flags,
    /// The weight for less the weight against, as log-odds.
    Margin,
}

impl Committee {
    pub fn predict(&self, table: &Table) -> Vec<f64> {
        let (mut sums, mut all) = (vec![0.0; table.rows()], 0.0);
        for (weight, member) in &self.members {
            let mut votes = member.predict(table);
            if self.count != Combination::Probabilities {
                votes.iter_mut().for_each(|vote| *vote = f64::from(*vote > THRESHOLD));
            }
            add_scaled(&mut sums, *weight, &votes);
            all += weight;
        }
        let finish =
            |sum: f64| if self.count == Combination::Margin { sigmoid(2.0 * sum - all) } else { sum / all };
        sums.into_iter().map(finish).collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stacked {
    pub(super) members: Vec<Classifier>,
    pub(super) meta: Box<Classifier>,
}

/// The members' probabilities as a table.
pub(super) fn opinions(table: &Table, predictions: Vec<Vec<f64>>) -> Table {
    let column = |(index, values)| Column::numeric(&format!("member {}", index + 1), values);
    table.with_columns(predictions.into_iter().enumerate().map(column).collect())
}

impl Stacked {
    /// The members' probabilities, which are the meta learner's features.
    pub(super) fn opinions(&self, table: &Table) -> Table {
        opinions(table, self.members.iter().map(|member| member.predict(table)).collect())
    }
}
