//! C4.5's error-based pruning, with subtree raising.

use super::{DecisionTree, Node};
use crate::learn::Table;
use crate::learn::math::{SMALL, normal_quantile};
use crate::learn::tally::{Case, ClassWeights, count, total};

/// A simpler tree wins unless it is expected to make this many more errors.
const SLACK: f64 = 0.1 + SMALL;

fn errors(counts: ClassWeights) -> f64 {
    counts[0].min(counts[1])
}

/// Turns subtrees that mend no training error into leaves, and returns the errors under `index`.
pub fn collapse(tree: &mut DecisionTree, index: usize) -> f64 {
    let node = tree.nodes[index];
    let below: f64 = node.children().map(|child| collapse(tree, child)).sum();
    if node.test.is_none() || below >= errors(node.counts) - 1e-3 {
        tree.nodes[index].test = None;
        return errors(node.counts);
    }
    below
}

/// The tree without the nodes that pruning cut off.
pub fn compact(tree: &DecisionTree) -> DecisionTree {
    let mut nodes = vec![tree.nodes[0]];
    let mut next = 0;
    while let Some(children) = nodes.get(next).map(Node::children) {
        nodes[next].first_child = nodes.len() as u32;
        nodes.extend_from_slice(&tree.nodes[children]);
        next += 1;
    }
    DecisionTree { nodes }
}

pub struct Pruner<'a> {
    table: &'a Table,
    confidence: f64,
    quantile: f64,
}

impl<'a> Pruner<'a> {
    pub fn new(table: &'a Table, confidence: f64) -> Self {
        Self { table, confidence, quantile: normal_quantile(confidence) }
    }

    /// Prunes the subtree that `cases` reach, and returns the errors that it is expected to make.
    pub fn prune(&self, tree: &mut DecisionTree, index: usize, cases: &[Case]) -> f64 {
        tree.nodes[index].counts = count(cases);
        let node = tree.nodes[index];
        let as_leaf = self.expected_errors(node.counts);
        let Some(test) = node.test else { return as_leaf };
        let parts = node.children().zip(test.part(self.table, cases));
        let as_it_is: f64 = parts.map(|(child, part)| self.prune(tree, child, &part)).sum();
        let weight = |child: usize| total(tree.nodes[child].counts);
        let largest = node.children().max_by(|&a, &b| weight(a).total_cmp(&weight(b))).unwrap_or(index);
        let raised = self.errors_if_sent(tree, largest, cases);
        if as_leaf <= as_it_is.min(raised) + SLACK {
            tree.nodes[index].test = None;
            as_leaf
        } else if raised <= as_it_is + SLACK {
            tree.nodes[index] = tree.nodes[largest];
            self.prune(tree, index, cases)
        } else {
            as_it_is
        }
    }

    /// The errors expected if all of `cases` went to the subtree at `index`.
    fn errors_if_sent(&self, tree: &DecisionTree, index: usize, cases: &[Case]) -> f64 {
        let node = tree.nodes[index];
        let Some(test) = node.test else { return self.expected_errors(count(cases)) };
        let parts = node.children().zip(test.part(self.table, cases));
        parts.map(|(child, part)| self.errors_if_sent(tree, child, &part)).sum()
    }

    fn expected_errors(&self, counts: ClassWeights) -> f64 {
        if total(counts) < SMALL { 0.0 } else { self.upper_limit(total(counts), errors(counts)) }
    }

    /// The upper confidence limit on the errors among `n` rows of which `wrong` were seen to be wrong:
    /// exact for none, Wilson's with a continuity correction from one on, and a straight line between.
    fn upper_limit(&self, n: f64, wrong: f64) -> f64 {
        if wrong < 1.0 {
            let for_none = n * (1.0 - self.confidence.powf(1.0 / n));
            return for_none + wrong * (self.upper_limit(n, 1.0) - for_none);
        }
        if wrong + 0.5 >= n {
            return n.max(wrong);
        }
        let (z, rate) = (self.quantile, (wrong + 0.5) / n);
        let margin = z * (rate * (1.0 - rate) / n + z * z / (4.0 * n * n)).sqrt();
        n * (rate + z * z / (2.0 * n) + margin) / (1.0 + z * z / n)
    }
}
