//! The class that a model predicts.

use serde::{Deserialize, Serialize};

use super::tally::{ClassWeights, total};

/// What is predicted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// The class column.
    pub column: String,
    /// What the positive class is called.
    pub positive: String,
    /// What the other rows are called.
    pub negative: String,
}

impl Default for Target {
    fn default() -> Self {
        Self { column: "label".into(), positive: "1".into(), negative: "0".into() }
    }
}

impl Target {
    /// A leaf's or rule's class, with its training rows and, after a slash, those of the other class.
    pub(super) fn verdict(&self, counts: ClassWeights) -> String {
        let class = if counts[1] > counts[0] { &self.positive } else { &self.negative };
        match [total(counts), counts[0].min(counts[1])].map(|weight| (weight * 100.0).round() / 100.0) {
            [all, 0.0] => format!("{class} ({all})"),
            [all, wrong] => format!("{class} ({all}/{wrong})"),
        }
    }
}
