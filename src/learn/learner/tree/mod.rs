//! Decision trees. C4.5 and random trees differ in how they choose a test, and share the rest. A row
//! that lacks the tested value goes down every branch, in proportion to the branches' weights.

mod c45;
mod prune;
mod random;

use serde::{Deserialize, Serialize};

pub use c45::C45;
pub use random::{Forest, RandomForest, RandomTree};

use crate::learn::math::{SMALL, laplace};
use crate::learn::tally::{Case, ClassWeights, count, total};
use crate::learn::{Data, Table, Target};

/// Deeper nodes become leaves, which bounds the recursion.
const MAX_DEPTH: usize = 200;

/// A fitted tree. The root is the first node.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DecisionTree {
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Node {
    /// The training rows that came here.
    counts: ClassWeights,
    test: Option<Test>,
    first_child: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Test {
    /// Two branches: up to the threshold, and above it.
    Threshold { feature: u32, threshold: f64 },
    /// A branch for each level.
    Levels { feature: u32, levels: u32 },
}

impl Test {
    fn feature(self) -> usize {
        let (Self::Threshold { feature, .. } | Self::Levels { feature, .. }) = self;
        feature as usize
    }

    fn branches(self) -> usize {
        match self {
            Self::Threshold { .. } => 2,
            Self::Levels { levels, .. } => levels as usize,
        }
    }

    /// The branch of a value that is not missing.
    fn branch(self, value: f64) -> usize {
        match self {
            Self::Threshold { threshold, .. } => usize::from(value > threshold),
            Self::Levels { .. } => value as usize,
        }
    }

    /// The cases of each branch.
    fn part(self, table: &Table, cases: &[Case]) -> Vec<Vec<Case>> {
        let values = table.columns()[self.feature()].values();
        let room = 2 * cases.len() / self.branches();
        let mut parts: Vec<_> = (0..self.branches()).map(|_| Vec::with_capacity(room)).collect();
        let mut unknown = Vec::new();
        for &case in cases {
            let value = values[case.row as usize];
            if value.is_nan() { &mut unknown } else { &mut parts[self.branch(value)] }.push(case);
        }
        if !unknown.is_empty() {
            let weights: Vec<_> = parts.iter().map(|part| total(count(part))).collect();
            let known: f64 = weights.iter().sum();
            for (part, weight) in parts.iter_mut().zip(weights) {
                let share = if known > 0.0 { weight / known } else { 1.0 / self.branches() as f64 };
                let fractions = unknown.iter().map(|case| Case { weight: case.weight * share, ..*case });
                part.extend(fractions.filter(|case| case.weight > SMALL));
            }
        }
        parts
    }
}

impl Node {
    fn children(&self) -> std::ops::Range<usize> {
        let first = self.first_child as usize;
        first..first + self.test.map_or(0, Test::branches)
    }
}

impl DecisionTree {
    /// Splits `cases` for as long as they are mixed and `choose` finds a test.
    fn grow(
        data: &Data,
        cases: Vec<Case>,
        mut choose: impl FnMut(&[Case], ClassWeights) -> Option<Test>,
    ) -> Self {
        let mut nodes = vec![Node::default()];
        let mut pending = vec![(0, 0, cases)];
        while let Some((index, depth, cases)) = pending.pop() {
            let counts = count(&cases);
            let mixed = counts[0].min(counts[1]) > SMALL && depth < MAX_DEPTH;
            let test = mixed.then(|| choose(&cases, counts)).flatten();
            nodes[index] = Node { counts, test, first_child: nodes.len() as u32 };
            for part in test.into_iter().flat_map(|test| test.part(&data.table, &cases)) {
                pending.push((nodes.len(), depth + 1, part));
                nodes.push(Node::default());
            }
        }
        Self { nodes }
    }

    /// Laplace's rule ranks a large pure leaf above a small one, and never changes a leaf's class.
    pub fn predict(&self, table: &Table) -> Vec<f64> {
        let columns = cells(table);
        (0..table.rows()).map(|row| self.probability(0, &columns, row, laplace)).collect()
    }

    pub fn describe(&self, table: &Table, target: &Target) -> Vec<String> {
        let leaves = self.nodes.iter().filter(|node| node.test.is_none()).count();
        let mut lines = vec![format!("Decision tree, leaves: {leaves}, nodes: {}", self.nodes.len())];
        if leaves == self.nodes.len() {
            lines.push(format!("always {}", target.verdict(self.nodes[0].counts)));
        }
        self.describe_branches(&self.nodes[0], 0, table, target, &mut lines);
        lines
    }

    fn describe_branches(
        &self,
        node: &Node,
        depth: usize,
        table: &Table,
        target: &Target,
        lines: &mut Vec<String>,
    ) {
        let Some(test) = node.test else { return };
        let column = &table.columns()[test.feature()];
        let reached =
            self.nodes[node.children()].iter().enumerate().filter(|(_, child)| total(child.counts) > 0.0);
        for (branch, child) in reached {
            let (sign, value) = match test {
                Test::Threshold { threshold, .. } => (["<=", ">"][branch], threshold),
                Test::Levels { .. } => ("=", branch as f64),
            };
            let verdict = if child.test.is_none() {
                format!(": {}", target.verdict(child.counts))
            } else {
                String::new()
            };
            lines.push(format!(
                "{}{} {sign} {}{verdict}",
                "|   ".repeat(depth),
                column.name(),
                column.spell(value)
            ));
            self.describe_branches(child, depth + 1, table, target, lines);
        }
    }

    fn probability(
        &self,
        start: usize,
        columns: &[&[f64]],
        row: usize,
        estimate: fn(ClassWeights) -> f64,
    ) -> f64 {
        let mut node = &self.nodes[start];
        while let Some(test) = node.test {
            let value = columns[test.feature()][row];
            if value.is_nan() {
                let weight = |child: usize| total(self.nodes[child].counts);
                let reached = node.children().filter(|&child| weight(child) > 0.0);
                let sum: f64 =
                    reached.map(|to| weight(to) * self.probability(to, columns, row, estimate)).sum();
                return (sum / total(node.counts)).min(1.0);
            }
            let child = &self.nodes[node.first_child as usize + test.branch(value)];
            if total(child.counts) == 0.0 {
                break;
            }
            node = child;
        }
        estimate(node.counts)
    }
}

fn cells(table: &Table) -> Vec<&[f64]> {
    table.columns().iter().map(|column| column.values()).collect()
}
