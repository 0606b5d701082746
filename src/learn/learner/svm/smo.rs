//! Sequential minimal optimisation with second-order choice of the pair (Fan, Chen and Lin, 2005).

use std::collections::VecDeque;
use std::rc::Rc;

use crate::learn::points::Points;

/// The solver stops when no pair of rows breaks the optimality conditions by more than this.
const TOLERANCE: f32 = 0.01;
const CACHE_BYTES: usize = 128 << 20;

/// The kernel's value between `query` and each point.
pub fn kernel_row(points: &Points, query: &[f32], gamma: f32) -> Vec<f32> {
    let mut row = points.squared_distances(query);
    row.iter_mut().for_each(|value| *value = decay(gamma * *value));
    row
}

/// e^-x for x ≥ 0, to five digits, in a form that vectorises.
fn decay(x: f32) -> f32 {
    // Adding 1.5 · 2^23 rounds to a whole number, which is left in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let power = if x < 40.0 { x } else { 40.0 } * -std::f32::consts::LOG2_E;
    let rounded = power + ROUNDER;
    let t = (power - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let series = 1.0 + t * (1.0 + t * (0.5 + t * (1.0 / 6.0 + t * (1.0 / 24.0 + t * (1.0 / 120.0)))));
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

/// Rows of the kernel matrix, computed on demand; the oldest leave when the cache is full.
pub struct Kernel {
    points: Points,
    gamma: f32,
    rows: Vec<Option<Rc<Vec<f32>>>>,
    cached: VecDeque<usize>,
}

impl Kernel {
    pub fn new(points: Points, gamma: f32) -> Self {
        Self { rows: vec![None; points.len()], points, gamma, cached: VecDeque::new() }
    }

    fn row(&mut self, index: usize) -> Rc<Vec<f32>> {
        if self.rows[index].is_none() {
            self.cached.push_back(index);
            if self.cached.len() > (CACHE_BYTES / size_of::<f32>() / self.rows.len()).max(2)
                && let Some(oldest) = self.cached.pop_front()
            {
                self.rows[oldest] = None;
            }
        }
        let compute = || Rc::new(kernel_row(&self.points, &self.points.point(index), self.gamma));
        self.rows[index].get_or_insert_with(compute).clone()
    }
}

/// The position and value of the greatest of `values`.
fn greatest(values: &[f32]) -> (usize, f32) {
    let larger = |a: f32, b: f32| if b > a { b } else { a };
    let (chunks, rest) = values.as_chunks::<16>();
    let mut lanes = [f32::NEG_INFINITY; 16];
    for chunk in chunks {
        for lane in 0..16 {
            lanes[lane] = larger(lanes[lane], chunk[lane]);
        }
    }
    let top = lanes.iter().chain(rest).copied().fold(f32::NEG_INFINITY, larger);
    let start =
        16 * chunks.iter().take_while(|chunk| !chunk.iter().fold(false, |any, &x| any | (x == top))).count();
    (start + values[start..].iter().position(|&value| value == top).unwrap_or(0), top)
}

/// Each row's signed coefficient, whose size is at most its limit, and the bias.
pub fn solve(kernel: &mut Kernel, labels: &[bool], limits: &[f32]) -> (Vec<f32>, f32) {
    let rows = labels.len();
    let mut coefficients = vec![0.0; rows];
    if !(labels.contains(&true) && labels.contains(&false)) {
        return (coefficients, 0.0);
    }
    let bounds = |row: usize| if labels[row] { (0.0, limits[row]) } else { (-limits[row], 0.0) };
    // A row's label less its output so far.
    let mut residuals: Vec<f32> = labels.iter().map(|&label| if label { 1.0 } else { -1.0 }).collect();
    // Added to a score, these rule out a coefficient that cannot rise or cannot fall, without a branch.
    let bar = |free: bool| if free { 0.0 } else { f32::NEG_INFINITY };
    let mut rise: Vec<_> = labels.iter().map(|&label| bar(label)).collect();
    let mut fall: Vec<_> = labels.iter().map(|&label| bar(!label)).collect();
    let mut scores = vec![0.0; rows];
    let mut highest = 0.0;
    for _ in 0..100 * rows + 10_000 {
        for ((score, residual), rise) in scores.iter_mut().zip(&residuals).zip(&rise) {
            *score = residual + rise;
        }
        let i;
        (i, highest) = greatest(&scores);
        let near_i = kernel.row(i);
        let curvature = |similarity: f32| 2.0001 - 2.0 * similarity;
        for (((score, residual), fall), &similarity) in
            scores.iter_mut().zip(&residuals).zip(&fall).zip(&*near_i)
        {
            let gap = highest - residual;
            *score = if gap > TOLERANCE { gap * gap } else { 0.0 } / curvature(similarity) + fall;
        }
        let (j, gain) = greatest(&scores);
        if gain <= 0.0 {
            break;
        }
        let near_j = kernel.row(j);
        let (room_i, room_j) = (bounds(i).1 - coefficients[i], coefficients[j] - bounds(j).0);
        let step = ((highest - residuals[j]) / curvature(near_i[j])).min(room_i).min(room_j);
        coefficients[i] = if step == room_i { bounds(i).1 } else { coefficients[i] + step };
        coefficients[j] = if step == room_j { bounds(j).0 } else { coefficients[j] - step };
        for row in [i, j] {
            (rise[row], fall[row]) =
                (bar(coefficients[row] < bounds(row).1), bar(coefficients[row] > bounds(row).0));
        }
        for ((residual, a), b) in residuals.iter_mut().zip(&*near_i).zip(&*near_j) {
            *residual -= step * (a - b);
        }
    }
    let lowest =
        residuals.iter().zip(&fall).map(|(residual, fall)| residual - fall).fold(f32::INFINITY, f32::min);
    (coefficients, Some(highest.midpoint(lowest)).filter(|bias| bias.is_finite()).unwrap_or(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_exponential_is_close() {
        for x in (0..400).map(|tenths| tenths as f32 / 10.0) {
            assert!((decay(x) / (-x).exp() - 1.0).abs() < 2e-5, "{x}");
        }
    }

    #[test]
    fn two_points_end_on_their_margins() {
        let mut kernel = Kernel::new(Points::new(&[vec![0.0, 1.0]], 0..2), 1.0);
        let (coefficients, bias) = solve(&mut kernel, &[true, false], &[100.0; 2]);
        let exact = 1.0 / (1.0 - (-1.0f32).exp());
        assert!(
            (coefficients[0] - exact).abs() < 0.01
                && coefficients[1] == -coefficients[0]
                && bias.abs() < 0.01
        );
    }
}
