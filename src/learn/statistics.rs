//! Intervals, paired tests and effect sizes for the scores of an evaluation's parts.

use std::f64::consts::PI;

use super::math::mean_and_deviation;

/// With more pairs than this, the signed-rank test uses the normal approximation.
const EXACT_PAIRS: usize = 200;
/// With this many degrees of freedom, Student's distribution is the normal one to four digits.
const NORMAL: usize = 20_000;

/// The chance that Student's t lies further from zero than `t` (Abramowitz and Stegun, 26.7.3 and 26.7.4).
fn two_sided_tail(t: f64, freedom: usize) -> f64 {
    let angle = (t.abs() / (freedom as f64).sqrt()).atan();
    let (sin, cos) = angle.sin_cos();
    let odd = freedom % 2 == 1;
    let (mut term, mut sum) = (if odd { cos } else { 1.0 }, 0.0);
    for power in (usize::from(odd)..freedom - 1).step_by(2) {
        sum += term;
        term *= cos * cos * (power + 1) as f64 / (power + 2) as f64;
    }
    (1.0 - if odd { 2.0 / PI * (angle + sin * sum) } else { sin * sum }).max(0.0)
}

/// The mean of some scores, and how sure it is.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub mean: f64,
    error: f64,
    freedom: usize,
}

impl Estimate {
    /// Folds share their training rows, so their scores vary less than those of fresh samples would.
    /// `overlap`, the test rows over the training rows, corrects for that (Nadeau and Bengio, 2003); it is
    /// zero for parts that are independent. It takes two values.
    pub fn new(values: &[f64], overlap: f64) -> Option<Self> {
        let (mean, deviation) = mean_and_deviation(values.iter().copied());
        let error = deviation * (1.0 / values.len() as f64 + overlap).sqrt();
        (values.len() > 1).then(|| Self { mean, error, freedom: values.len() - 1 })
    }

    /// Half the width of the 95% interval.
    pub fn margin(&self) -> f64 {
        let (mut low, mut high) = (1.0, 13.0);
        for _ in 0..50 {
            let middle = f64::midpoint(low, high);
            *if two_sided_tail(middle, self.freedom) > 0.05 { &mut low } else { &mut high } = middle;
        }
        low * self.error
    }

    /// The two-sided p of a t-test against a mean of zero.
    pub fn p(&self) -> f64 {
        if self.mean == 0.0 { 1.0 } else { two_sided_tail(self.mean / self.error, self.freedom) }
    }
}

/// The two-sided p of Wilcoxon's signed-rank test. Differences of zero are dropped.
pub fn signed_rank_p(differences: &[f64]) -> f64 {
    let mut sorted: Vec<_> = differences.iter().copied().filter(|&difference| difference != 0.0).collect();
    sorted.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    // Ranks are doubled, so that those of ties are whole numbers too.
    let mut ranks: Vec<usize> = Vec::new();
    for tied in sorted.chunk_by(|a, b| a.abs() == b.abs()) {
        ranks.extend(std::iter::repeat_n(2 * ranks.len() + tied.len() + 1, tied.len()));
    }
    let total: usize = ranks.iter().sum();
    let rising: usize = ranks.iter().zip(&sorted).filter(|pair| *pair.1 > 0.0).map(|pair| pair.0).sum();
    let lesser = rising.min(total - rising);
    if ranks.len() > EXACT_PAIRS {
        let squares: f64 = ranks.iter().map(|&rank| (rank as f64).powi(2)).sum();
        return two_sided_tail((total - 2 * lesser) as f64 / squares.sqrt(), NORMAL);
    }
    let mut chances = vec![0.0; lesser + 1];
    chances[0] = 1.0;
    for rank in ranks {
        for sum in (0..=lesser).rev() {
            chances[sum] = (chances[sum] + sum.checked_sub(rank).map_or(0.0, |rest| chances[rest])) / 2.0;
        }
    }
    (2.0 * chances.iter().sum::<f64>()).min(1.0)
}

/// Cliff's delta: the share of pairs in which `a` is higher, less the share in which `b` is.
pub fn cliffs_delta(a: &[f64], b: &[f64]) -> f64 {
    let signs = a.iter().flat_map(|a| b.iter().map(move |b| f64::from(a > b) - f64::from(a < b)));
    signs.sum::<f64>() / (a.len() * b.len()) as f64
}

/// Holm's correction of p values for their number.
pub fn holm(ps: &[f64]) -> Vec<f64> {
    let mut order: Vec<_> = (0..ps.len()).collect();
    order.sort_by(|&a, &b| ps[a].total_cmp(&ps[b]));
    let (mut adjusted, mut highest) = (vec![0.0; ps.len()], 0.0f64);
    for (smaller, at) in order.into_iter().enumerate() {
        highest = highest.max(ps[at] * (ps.len() - smaller) as f64);
        adjusted[at] = highest.min(1.0);
    }
    adjusted
}

/// The expected values are those of scipy's `ttest_rel`, `t`, `wilcoxon` and `mannwhitneyu`, and of
/// statsmodels' `multipletests`.
#[cfg(test)]
mod tests {
    use super::*;

    const A: [f64; 9] = [81.0, 74.0, 69.0, 90.0, 77.0, 85.0, 66.0, 72.0, 80.0];
    const B: [f64; 9] = [78.0, 75.0, 63.0, 84.0, 77.0, 80.0, 68.0, 65.0, 77.0];

    fn differences() -> Vec<f64> {
        A.iter().zip(B).map(|(a, b)| a - b).collect()
    }

    #[track_caller]
    fn close(found: f64, expected: f64) {
        assert!((found - expected).abs() < 1e-8, "{found} {expected}");
    }

    #[test]
    fn t_tests_and_intervals_agree_with_scipy() {
        let plain = Estimate::new(&differences(), 0.0).unwrap();
        close(plain.p(), 0.0265098855);
        close(plain.margin(), 2.5493834938);
        let corrected = Estimate::new(&differences()[..8], 1.0 / 7.0).unwrap();
        close(corrected.p(), 0.1460965705);
        close(corrected.margin(), 4.3391640676);
        close(Estimate::new(&[1.0, 2.0], 0.0).unwrap().margin(), 6.3531023681);
    }

    #[test]
    fn the_signed_rank_test_agrees_with_scipy() {
        close(signed_rank_p(&differences()), 0.03125);
        let many: Vec<_> = (0..300).map(|at| f64::from(at * 37 % 101 - 45)).collect();
        assert!((signed_rank_p(&many) - 0.0056286795).abs() < 1e-4);
        close(signed_rank_p(&[0.0, 0.0]), 1.0);
    }

    #[test]
    fn the_effect_size_and_the_correction_agree_too() {
        close(cliffs_delta(&A, &B), 0.2222222222);
        holm(&[0.04, 0.01, 0.03, 0.6])
            .into_iter()
            .zip([0.09, 0.04, 0.09, 0.6])
            .for_each(|(a, b)| close(a, b));
    }
}
