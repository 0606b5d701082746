//! Small numeric helpers. Sums run in a fixed order, so results never depend on threads.

use std::iter::Sum;
use std::ops::{AddAssign, Mul};

use fastrand::Rng;

/// Scores closer than this are equal.
pub const SMALL: f64 = 1e-6;

/// The generator of the `stream`-th independent task under `seed`.
pub fn rng(seed: u64, stream: usize) -> Rng {
    Rng::with_seed(xxhash_rust::xxh3::xxh3_64_with_seed(&(stream as u64).to_le_bytes(), seed))
}

pub fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

pub fn logit(probability: f64) -> f64 {
    (probability / (1.0 - probability)).ln()
}

/// The probability of the positive class, by Laplace's rule of succession.
pub fn laplace([negative, positive]: [f64; 2]) -> f64 {
    (positive + 1.0) / (negative + positive + 2.0)
}

/// `x · log2 x`, which is zero at zero.
pub fn x_log_x(x: f64) -> f64 {
    if x < SMALL { 0.0 } else { x * x.log2() }
}

/// The entropy of a distribution in bits, times its total weight.
pub fn information(weights: impl IntoIterator<Item = f64>) -> f64 {
    let (total, parts) = weights.into_iter().fold((0.0, 0.0), |(t, p), w| (t + w, p + x_log_x(w)));
    x_log_x(total) - parts
}

/// A dot product summed in eight lanes, which lets the compiler use vector instructions.
#[inline]
pub fn dot<T: Copy + Default + Mul<Output = T> + AddAssign + Sum>(a: &[T], b: &[T]) -> T {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [T::default(); 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    lanes.into_iter().chain(a_rest.iter().zip(b_rest).map(|(&a, &b)| a * b)).sum()
}

/// `sums += factor · values`.
#[inline]
pub fn add_scaled<T: Copy + Mul<Output = T> + AddAssign>(sums: &mut [T], factor: T, values: &[T]) {
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// The sum of `columns`, each times its coefficient.
pub fn combine(columns: &[Vec<f64>], coefficients: &[f64], rows: usize) -> Vec<f64> {
    let mut sums = vec![0.0; rows];
    for (column, &coefficient) in columns.iter().zip(coefficients) {
        add_scaled(&mut sums, coefficient, column);
    }
    sums
}

/// The mean and the sample standard deviation; each is zero where there are too few values.
pub fn mean_and_deviation(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let (count, sum) = values.clone().fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    let mean = sum / f64::max(count, 1.0);
    let squares: f64 = values.map(|value| (value - mean) * (value - mean)).sum();
    (mean, (squares / f64::max(count - 1.0, 1.0)).sqrt())
}

/// The standard normal quantile of an upper tail of at most one half, within 5e-4
/// (Abramowitz and Stegun, 26.2.23).
pub fn normal_quantile(tail: f64) -> f64 {
    let t = (-2.0 * tail.ln()).sqrt();
    t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1.0 + t * (1.432788 + t * (0.189269 + t * 0.001308)))
}

/// Indices from the highest score to the lowest; ties keep their order.
pub fn descending(scores: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| (scores[b] + 0.0).total_cmp(&(scores[a] + 0.0)));
    order
}
