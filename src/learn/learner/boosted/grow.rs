//! Bins the features once, and grows one regression tree on histograms of the loss's derivatives.

use rayon::prelude::*;

use super::node::{Node, Split, part};
use super::parameters::BoostedTrees;

/// Bins for each feature; the last holds the missing cells.
const BINS: usize = 64;
const MISSING: usize = BINS - 1;
/// Bin edges are quantiles of at most this many evenly spaced rows.
const EDGE_ROWS: usize = 8192;

/// The first and second derivative of the loss, for a row or summed over rows.
type Derivatives = [f32; 2];
type DerivativeSums = [Derivatives; BINS];

#[derive(Clone, Copy)]
pub struct Sample {
    pub row: usize,
    pub slope: Derivatives,
}

/// Every cell's bin, row by row.
pub struct Bins {
    /// For each feature, the highest value of each bin.
    edges: Vec<[f32; BINS]>,
    cells: Vec<u8>,
}

impl Bins {
    pub fn new(inputs: &[Vec<f32>], rows: usize) -> Self {
        let edges: Vec<_> = inputs.par_iter().map(|values| edges(values)).collect();
        let mut cells = vec![0; rows * inputs.len()];
        cells.par_chunks_mut(1024 * inputs.len()).enumerate().for_each(|(block, cells)| {
            for (feature, (values, edges)) in inputs.iter().zip(&edges).enumerate() {
                for (row, &value) in cells.chunks_exact_mut(inputs.len()).zip(&values[block * 1024..]) {
                    let bin =
                        if value.is_nan() { MISSING } else { edges.partition_point(|&edge| edge < value) };
                    row[feature] = bin as u8;
                }
            }
        });
        Self { edges, cells }
    }

    fn row(&self, row: usize) -> &[u8] {
        &self.cells[row * self.edges.len()..][..self.edges.len()]
    }
}

/// Upper edges that share the rows out evenly; a frequent value gets a bin to itself.
fn edges(values: &[f32]) -> [f32; BINS] {
    let spaced = values.iter().step_by(values.len().div_ceil(EDGE_ROWS).max(1));
    let mut sorted: Vec<_> = spaced.copied().filter(|value| !value.is_nan()).collect();
    sorted.sort_unstable_by(f32::total_cmp);
    let mut edges = [f32::INFINITY; BINS];
    let mut rest = &sorted[..];
    for (bin, edge) in edges[..MISSING - 1].iter_mut().enumerate() {
        let Some(&top) = rest.get(rest.len() / (MISSING - bin)) else { break };
        rest = &rest[rest.partition_point(|&value| value <= top)..];
        let Some(&next) = rest.first() else { break };
        *edge = Some(top.midpoint(next)).filter(|&middle| middle < next).unwrap_or(top);
    }
    edges
}

pub fn tree(learner: &BoostedTrees, bins: &Bins, features: &[usize], samples: Vec<Sample>) -> Vec<Node> {
    let mut grower = Grower { learner, bins, features, nodes: Vec::new() };
    let histograms = grower.histograms(&samples);
    grower.push(sum(&histograms[0]));
    grower.grow(0, samples, histograms, learner.depth);
    grower.nodes
}

struct Grower<'a> {
    learner: &'a BoostedTrees,
    bins: &'a Bins,
    features: &'a [usize],
    nodes: Vec<Node>,
}

struct Cut {
    feature: usize,
    /// The last bin that goes left.
    bin: usize,
    missing_left: bool,
    sides: [Derivatives; 2],
}

fn plus(a: Derivatives, b: Derivatives) -> Derivatives {
    [a[0] + b[0], a[1] + b[1]]
}

fn minus(a: Derivatives, b: Derivatives) -> Derivatives {
    [a[0] - b[0], a[1] - b[1]]
}

fn sum(histogram: &DerivativeSums) -> Derivatives {
    histogram.iter().copied().fold([0.0; 2], plus)
}

impl Grower<'_> {
    fn push(&mut self, [gradient, curvature]: Derivatives) {
        let step = -f64::from(gradient) / (f64::from(curvature) + self.learner.ridge).max(1e-6);
        self.nodes.push(Node { value: (step * self.learner.learning_rate) as f32, split: None });
    }

    fn histograms(&self, samples: &[Sample]) -> Vec<DerivativeSums> {
        let mut histograms = vec![[[0.0; 2]; BINS]; self.features.len()];
        for sample in samples {
            let (row, slope) = (self.bins.row(sample.row), sample.slope);
            for (histogram, &feature) in histograms.iter_mut().zip(self.features) {
                let bin = &mut histogram[usize::from(row[feature]) % BINS];
                *bin = plus(*bin, slope);
            }
        }
        histograms
    }

    fn grow(&mut self, node: usize, samples: Vec<Sample>, mut histograms: Vec<DerivativeSums>, depth: usize) {
        let Some(Cut { feature, bin, missing_left, sides }) = self.best_cut(&histograms) else { return };
        let (left, threshold) = (self.nodes.len(), self.bins.edges[feature][bin]);
        self.nodes[node].split =
            Some(Split { feature: feature as u32, threshold, missing_left, left: left as u32 });
        sides.into_iter().for_each(|side| self.push(side));
        if depth == 1 {
            return;
        }
        let mut children = part(samples, |sample| {
            let found = usize::from(self.bins.row(sample.row)[feature]);
            (found <= bin) | ((found == MISSING) & missing_left)
        });
        // Only the smaller child is counted; the larger is what remains of its parent.
        let smaller = usize::from(children[1].len() < children[0].len());
        let counted = self.histograms(&children[smaller]);
        for (rest, &taken) in histograms.as_flattened_mut().iter_mut().zip(counted.as_flattened()) {
            *rest = minus(*rest, taken);
        }
        for (side, histograms) in [(smaller, counted), (1 - smaller, histograms)] {
            self.grow(left + side, std::mem::take(&mut children[side]), histograms, depth - 1);
        }
    }

    fn best_cut(&self, histograms: &[DerivativeSums]) -> Option<Cut> {
        let (ridge, min_leaf) = (self.learner.ridge as f32, self.learner.min_leaf as f32);
        let worth = |[gradient, curvature]: Derivatives| gradient * gradient / (curvature + ridge);
        let all = sum(&histograms[0]);
        let (mut best, mut best_worth) = (None, worth(all) + 1e-4);
        for (histogram, &feature) in histograms.iter().zip(self.features) {
            let has_missing = histogram[MISSING][1] > 1e-4;
            let mut below = [0.0; 2];
            for (bin, &slope) in histogram[..MISSING].iter().enumerate().filter(|(_, slope)| slope[1] > 0.0) {
                below = plus(below, slope);
                let mut consider = |left: Derivatives, missing_left: bool| {
                    let right = minus(all, left);
                    if left[1].min(right[1]) >= min_leaf && worth(left) + worth(right) > best_worth {
                        best_worth = worth(left) + worth(right);
                        best = Some(Cut { feature, bin, missing_left, sides: [left, right] });
                    }
                };
                if has_missing {
                    consider(below, false);
                    consider(plus(below, histogram[MISSING]), true);
                } else {
                    // With no missing cell to learn from, later ones follow the majority.
                    consider(below, 2.0 * below[1] > all[1]);
                }
            }
        }
        best
    }
}
