//! Gradient-boosted trees for the log-loss, grown on histograms of binned features.

mod grow;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::learn::error::within;
use crate::learn::math::{descending, logit, rng, sigmoid};
use crate::learn::{Column, Data, Result, Table};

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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fitted {
    base: f32,
    /// For each nominal column, the number that stands for each level; empty for a numeric column.
    level_order: Vec<Vec<f32>>,
    trees: Vec<Vec<Node>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Node {
    /// The log-odds that the tree would add if it ended here.
    value: f32,
    split: Option<Split>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Split {
    feature: u32,
    /// Values up to this go left.
    threshold: f32,
    missing_left: bool,
    /// The left child; the right one follows it.
    left: u32,
}

impl Split {
    fn child(&self, value: f32) -> usize {
        self.left as usize + usize::from((value > self.threshold) | (value.is_nan() & !self.missing_left))
    }
}

impl BoostedTrees {
    pub(super) fn validate(&self) -> Result<()> {
        within("trees", self.trees, 1..=100_000)?;
        within("depth", self.depth, 1..=16)?;
        within("learning-rate", self.learning_rate, 1e-4..=1.0)?;
        within("min-leaf", self.min_leaf, 1e-3..=1e9)?;
        within("ridge", self.ridge, 0.0..=1e9)?;
        within("row-share", self.row_share, 0.01..=1.0)?;
        within("feature-share", self.feature_share, 0.01..=1.0)
    }

    pub(super) fn fit(&self, data: &Data, seed: u64) -> Fitted {
        let level_order = data.table.columns().iter().map(|column| order_levels(column, data)).collect();
        let mut fitted = Fitted { base: logit(data.prior()) as f32, level_order, trees: Vec::new() };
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

/// The items that go left and those that do not, each in their old order.
fn part<T: Copy>(mut items: Vec<T>, goes_left: impl Fn(T) -> bool) -> [Vec<T>; 2] {
    let mut right = items.clone();
    let mut lefts = 0;
    for index in 0..items.len() {
        let item = items[index];
        (items[lefts], right[index - lefts]) = (item, item);
        lefts += usize::from(goes_left(item));
    }
    right.truncate(items.len() - lefts);
    items.truncate(lefts);
    [items, right]
}

impl Fitted {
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
