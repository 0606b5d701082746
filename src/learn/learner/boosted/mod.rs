//! Gradient-boosted trees for the log-loss, grown on histograms of binned features.

mod grow;
mod node;
mod parameters;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use parameters::BoostedTrees;

use self::node::{Node, part};
use crate::learn::math::{descending, logit, rng, sigmoid};
use crate::learn::{Column, Data, Table};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FittedBoosting {
    base: f32,
    /// For each nominal column, the number that stands for each level; empty for a numeric column.
    level_order: Vec<Vec<f32>>,
    trees: Vec<Vec<Node>>,
}

impl BoostedTrees {
    pub(super) fn fit(&self, data: &Data, seed: u64) -> FittedBoosting {
        let level_order = data.table.columns().iter().map(|column| order_levels(column, data)).collect();
        let mut fitted = FittedBoosting { base: logit(data.prior()) as f32, level_order, trees: Vec::new() };
        let inputs = fitted.inputs(&data.table);
        let bins = grow::Bins::new(&inputs, data.rows());
        let mut margins = vec![fitted.base; data.rows()];
        let mut rng = rng(seed, 0);
        for _ in 0..self.trees {
            let sample = |row: usize| {
                let (p, weight) = (1.0 / (1.0 + (-margins[row]).exp()), data.weights[row] as f32);
                grow::Sample {
                    row,
                    slope: [weight * (p - f32::from(data.labels[row])), weight * p * (1.0 - p)],
                }
            };
            let samples = (0..data.rows()).filter(|_| rng.f64() < self.row_share).map(sample).collect();
            let wanted = (inputs.len() as f64 * self.feature_share).ceil() as usize;
            let mut features = rng.choose_multiple(0..inputs.len(), wanted);
            features.sort_unstable();
            let tree = grow::tree(self, &bins, &features, samples);
            add_tree(&tree, &inputs, &mut margins);
            fitted.trees.push(tree);
        }
        fitted
    }
}

/// Numbers a nominal column's levels by their smoothed positive rate, so that a threshold can part them.
fn order_levels(column: &Column, data: &Data) -> Vec<f32> {
    let Some(levels) = column.levels() else { return Vec::new() };
    let mut sums = vec![[10.0 * data.prior(), 10.0]; levels.len()];
    for (row, &level) in column.values().iter().enumerate().filter(|(_, level)| !level.is_nan()) {
        sums[level as usize][0] += data.weights[row] * f64::from(data.labels[row]);
        sums[level as usize][1] += data.weights[row];
    }
    let rates: Vec<_> = sums.iter().map(|[positive, all]| positive / all).collect();
    let mut order = vec![0.0; levels.len()];
    for (place, level) in descending(&rates).into_iter().enumerate() {
        order[level] = place as f32;
    }
    order
}

/// Adds a tree's output to each row's margin. Rows are parted node by node, which reads each column in
/// order and needs no unpredictable branch.
fn add_tree(tree: &[Node], inputs: &[Vec<f32>], margins: &mut [f32]) {
    let mut pending = vec![(0, (0..margins.len() as u32).collect::<Vec<_>>())];
    while let Some((node, rows)) = pending.pop() {
        let Some(split) = &tree[node].split else {
            rows.iter().for_each(|&row| margins[row as usize] += tree[node].value);
            continue;
        };
        let (values, left) = (&inputs[split.feature as usize], split.left as usize);
        let [low, high] = part(rows, |row| split.child(values[row as usize]) == left);
        pending.extend([(left, low), (left + 1, high)]);
    }
}

impl FittedBoosting {
    fn inputs(&self, table: &Table) -> Vec<Vec<f32>> {
        let input = |(column, order): (&Column, &Vec<f32>)| {
            let number = |&x: &f64| if order.is_empty() || x.is_nan() { x as f32 } else { order[x as usize] };
            column.values().iter().map(number).collect()
        };
        table.columns().par_iter().zip(&self.level_order).map(input).collect()
    }

    pub fn predict(&self, table: &Table) -> Vec<f64> {
        let inputs = self.inputs(table);
        let mut margins = vec![self.base; table.rows()];
        self.trees.iter().for_each(|tree| add_tree(tree, &inputs, &mut margins));
        margins.into_iter().map(|margin| sigmoid(margin.into())).collect()
    }

    pub fn describe(&self) -> String {
        format!("Gradient-boosted trees: {}", self.trees.len())
    }

    /// Credits each step along the first row's paths to the feature that was tested.
    pub fn contributions(&self, table: &Table) -> Vec<f64> {
        let inputs = self.inputs(table);
        let mut shares = vec![0.0; inputs.len()];
        for tree in &self.trees {
            let mut node = &tree[0];
            while let Some(split) = &node.split {
                let feature = split.feature as usize;
                let child = &tree[split.child(inputs[feature][0])];
                shares[feature] += f64::from(child.value - node.value);
                node = child;
            }
        }
        shares
    }
}
