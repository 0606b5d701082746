//! How C4.5 (Quinlan, release 8) and SU-C4.5 choose a test.

use serde::Deserialize;

use super::{DecisionTree, Test, prune};
use crate::learn::error::within;
use crate::learn::math::{SMALL, information};
use crate::learn::tally::{BinCounter, Case, ClassWeights, cases, cuts, midpoint, minus, total};
use crate::learn::{Column, Data, Result};

/// A C4.5 decision tree.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct C45 {
    /// Whether the grown tree is pruned.
    pub prune: bool,
    /// The confidence of the error estimates; less prunes more.
    pub confidence: f64,
    /// The least weight that two branches of a test must hold.
    pub min_leaf: f64,
}

impl Default for C45 {
    fn default() -> Self {
        Self { prune: true, confidence: 0.25, min_leaf: 2.0 }
    }
}

/// A feature's best test at one node.
struct BestTest {
    test: Test,
    gain: f64,
    split_information: f64,
}

impl C45 {
    pub(in crate::learn) fn validate(&self) -> Result<()> {
        within("confidence", self.confidence, 0.001..=0.5)?;
        within("min-leaf", self.min_leaf, 1.0..=1e9)
    }

    /// SU-C4.5 passes each feature's `redundancy`, which is added to the divisor of its gain ratio.
    pub(in crate::learn) fn fit(&self, data: &Data, redundancy: Option<&[f64]>) -> DecisionTree {
        let mut tally = BinCounter::default();
        let all = cases(data);
        let choose = |cases: &[Case], counts| self.choose(data, cases, counts, redundancy, &mut tally);
        let mut tree = DecisionTree::grow(data, all.clone(), choose);
        prune::collapse(&mut tree, 0);
        if self.prune {
            prune::Pruner::new(&data.table, self.confidence).prune(&mut tree, 0, &all);
        }
        prune::compact(&tree)
    }

    /// The highest gain ratio among the tests of at least average gain.
    fn choose(
        &self,
        data: &Data,
        cases: &[Case],
        counts: ClassWeights,
        redundancy: Option<&[f64]>,
        tally: &mut BinCounter,
    ) -> Option<Test> {
        if total(counts) < 2.0 * self.min_leaf - SMALL {
            return None;
        }
        let candidate = |(feature, column): (usize, &Column)| {
            tally.fill(column.ranks(), cases);
            match column.levels() {
                Some(levels) => self.by_levels(feature as u32, levels.len() as u32, tally),
                None => self.by_threshold(feature as u32, column, tally),
            }
        };
        let candidates: Vec<_> = data.table.columns().iter().enumerate().filter_map(candidate).collect();
        let average = candidates.iter().map(|found| found.gain).sum::<f64>() / candidates.len() as f64;
        let (mut best, mut best_ratio) = (None, 0.0);
        for found in candidates.iter().filter(|found| found.gain >= average - 1e-3) {
            let penalty = redundancy.map_or(0.0, |all| all[found.test.feature()]);
            let ratio = found.gain / (found.split_information + penalty);
            if ratio > best_ratio + SMALL {
                (best, best_ratio) = (Some(found.test), ratio);
            }
        }
        best
    }

    fn by_levels(&self, feature: u32, levels: u32, tally: &BinCounter) -> Option<BestTest> {
        let (sizes, missing) = (tally.bins.iter().map(|bin| total(bin.counts)), total(tally.missing));
        sizes.clone().filter(|&size| size >= self.min_leaf - SMALL).nth(1)?;
        let weight = total(tally.known) + missing;
        let left_over: f64 = tally.bins.iter().map(|bin| information(bin.counts)).sum();
        Some(BestTest {
            test: Test::Levels { feature, levels },
            gain: (information(tally.known) - left_over) / weight,
            split_information: information(sizes.chain([missing])) / weight,
        })
    }

    fn by_threshold(&self, feature: u32, column: &Column, tally: &BinCounter) -> Option<BestTest> {
        let (bins, known, missing) = (&tally.bins, total(tally.known), total(tally.missing));
        let weight = known + missing;
        let least = (0.05 * known).min(25.0).max(self.min_leaf) - SMALL;
        let before = information(tally.known);
        let mut allowed =
            cuts(bins).filter(|&(_, below)| total(below).min(known - total(below)) >= least).peekable();
        let (mut tried, mut gain, mut best) = (0.0, 0.0, None);
        while let Some((index, below)) = allowed.next() {
            tried += 1.0;
            // The best cut never lies inside a run of one class (Fayyad and Irani, 1992).
            let in_run = (0..2).any(|class| bins[index].counts[class] + bins[index + 1].counts[class] == 0.0);
            if in_run && tried > 1.0 && allowed.peek().is_some() {
                continue;
            }
            let found = (before - information(below) - information(minus(tally.known, below))) / weight;
            if found > gain + SMALL {
                (gain, best) = (found, Some((index, total(below))));
            }
        }
        let (index, below) = best?;
        // Choosing among many thresholds has a price in description length.
        gain -= f64::log2(tried) / weight;
        let (distinct, middle) = (&column.ranks().distinct, midpoint(bins, index));
        let threshold = distinct[distinct.partition_point(|&value| value <= middle) - 1];
        (gain > SMALL).then(|| BestTest {
            test: Test::Threshold { feature, threshold },
            gain,
            split_information: information([below, known - below, missing]) / weight,
        })
    }
}
