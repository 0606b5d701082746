//! Unpruned trees that try a few random features at each node, and forests of them (Breiman, 2001).

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{DecisionTree, Test, cells};
use crate::learn::error::within;
use crate::learn::math::{SMALL, rng};
use crate::learn::tally::{BinCounter, Case, ClassWeights, cases, cuts, midpoint, minus, total};
use crate::learn::{Data, Result, Table};

/// One random tree.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct RandomTree {
    /// How many features a node tries; by default 1 + log2 of their number.
    pub features: Option<usize>,
    /// The least weight on each side of a threshold.
    pub min_leaf: f64,
}

impl Default for RandomTree {
    fn default() -> Self {
        Self { features: None, min_leaf: 1.0 }
    }
}

/// Random trees, each on a bootstrap sample, whose probabilities are averaged.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct RandomForest {
    /// How many trees.
    pub trees: usize,
    /// As for [`RandomTree`].
    pub features: Option<usize>,
    /// As for [`RandomTree`].
    pub min_leaf: f64,
}

impl Default for RandomForest {
    fn default() -> Self {
        Self { trees: 100, features: None, min_leaf: 1.0 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forest {
    trees: Vec<DecisionTree>,
}

/// Gini impurity times weight, halved.
fn impurity(counts: ClassWeights) -> f64 {
    counts[0] * counts[1] / total(counts)
}

impl RandomTree {
    pub(in crate::learn) fn validate(&self) -> Result<()> {
        within("features", self.features.unwrap_or(1), 1..=100_000)?;
        within("min-leaf", self.min_leaf, 0.01..=1e9)
    }

    pub(in crate::learn) fn fit(&self, data: &Data, seed: u64) -> DecisionTree {
        let columns = data.table.columns();
        let wanted = self.features.unwrap_or(columns.len().ilog2() as usize + 1);
        let (mut rng, mut tally) = (rng(seed, 0), BinCounter::default());
        let mut order: Vec<_> = (0..columns.len()).collect();
        DecisionTree::grow(data, cases(data), |cases: &[Case], counts| {
            if total(counts) < 2.0 * self.min_leaf {
                return None;
            }
            let (mut best, mut best_gain) = (None, SMALL);
            // Past the wanted number, features are tried only until one of them helps.
            for tried in 0..order.len() {
                if tried >= wanted && best.is_some() {
                    break;
                }
                order.swap(tried, rng.usize(tried..columns.len()));
                let (feature, column) = (order[tried] as u32, &columns[order[tried]]);
                tally.fill(column.ranks(), cases);
                let found = match column.levels() {
                    Some(levels) => {
                        let left_over = tally.bins.iter().map(|bin| impurity(bin.counts)).sum();
                        Some((Test::Levels { feature, levels: levels.len() as u32 }, left_over))
                    }
                    None => self.by_threshold(feature, &tally),
                };
                if let Some((test, left_over)) = found
                    && impurity(tally.known) - left_over > best_gain
                {
                    (best, best_gain) = (Some(test), impurity(tally.known) - left_over);
                }
            }
            best
        })
    }

    /// The threshold that leaves the least impurity, and that impurity.
    fn by_threshold(&self, feature: u32, tally: &BinCounter) -> Option<(Test, f64)> {
        let (mut best, mut least) = (None, f64::INFINITY);
        for (index, below) in cuts(&tally.bins) {
            let above = minus(tally.known, below);
            let left_over = impurity(below) + impurity(above);
            if left_over < least && total(below).min(total(above)) >= self.min_leaf - SMALL {
                (best, least) = (Some(index), left_over);
            }
        }
        Some((Test::Threshold { feature, threshold: midpoint(&tally.bins, best?) }, least))
    }
}

impl RandomForest {
    fn tree(&self) -> RandomTree {
        RandomTree { features: self.features, min_leaf: self.min_leaf }
    }

    pub(in crate::learn) fn validate(&self) -> Result<()> {
        within("trees", self.trees, 1..=100_000)?;
        self.tree().validate()
    }

    pub(in crate::learn) fn fit(&self, data: &Data, seed: u64) -> Forest {
        let grow = |index: usize| {
            let mut rng = rng(seed, index);
            self.tree().fit(&data.bootstrap(&mut rng), rng.u64(..))
        };
        Forest { trees: (0..self.trees).into_par_iter().map(grow).collect() }
    }
}

impl Forest {
    pub fn describe(&self) -> String {
        format!("Random forest, trees: {}", self.trees.len())
    }

    pub fn predict(&self, table: &Table) -> Vec<f64> {
        const BLOCK: usize = 2048;
        let columns = cells(table);
        let rate = |counts: ClassWeights| counts[1] / total(counts);
        let mut means = vec![0.0; table.rows()];
        means.par_chunks_mut(BLOCK).enumerate().for_each(|(block, means)| {
            for tree in &self.trees {
                for (offset, sum) in means.iter_mut().enumerate() {
                    *sum += tree.probability(0, &columns, block * BLOCK + offset, rate);
                }
            }
            means.iter_mut().for_each(|sum| *sum /= self.trees.len() as f64);
        });
        means
    }
}
