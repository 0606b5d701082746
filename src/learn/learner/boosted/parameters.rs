//! What a user can set of the boosted trees.

use serde::Deserialize;

use crate::learn::Result;
use crate::learn::error::within;

/// Gradient-boosted trees.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct BoostedTrees {
    /// How many trees are added up.
    pub trees: usize,
    /// The most tests on a path.
    pub depth: usize,
    /// The share of each tree's correction that is applied.
    pub learning_rate: f64,
    /// The least that a leaf's rows must hold of weight times p(1 - p).
    pub min_leaf: f64,
    /// The penalty on a leaf's squared value.
    pub ridge: f64,
    /// The share of rows that each tree sees.
    pub row_share: f64,
    /// The share of features that each tree sees.
    pub feature_share: f64,
}

impl Default for BoostedTrees {
    fn default() -> Self {
        Self {
            trees: 100,
            depth: 4,
            learning_rate: 0.06,
            min_leaf: 1.0,
            ridge: 5.0,
            row_share: 0.6,
            feature_share: 0.5,
        }
    }
}

impl BoostedTrees {
    pub fn validate(&self) -> Result<()> {
        within("trees", self.trees, 1..=100_000)?;
        within("depth", self.depth, 1..=16)?;
        within("learning-rate", self.learning_rate, 1e-4..=1.0)?;
        within("min-leaf", self.min_leaf, 1e-3..=1e9)?;
        within("ridge", self.ridge, 0.0..=1e9)?;
        within("row-share", self.row_share, 0.01..=1.0)?;
        within("feature-share", self.feature_share, 0.01..=1.0)
    }
}
