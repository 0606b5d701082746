//! Scores of single features that need no learner: gain ratio, Pearson correlation and ReliefF.

use rayon::prelude::*;
use serde::Deserialize;

use super::{FeatureRanking, SelectorResult};
use crate::learn::encode::{Encoder, Scaling};
use crate::learn::error::within;
use crate::learn::information::{Discrete, Entropies};
use crate::learn::math::{add_scaled, dot, mean_and_deviation};
use crate::learn::points::{Points, nearest};
use crate::learn::{Data, Result};

/// ReliefF compares every row with every other, so it takes a sample of larger tables.
pub const RELIEF_ROWS: usize = 12_000;
const RELIEF_NEIGHBOURS: usize = 10;

/// Keeps the top of a ranking.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RankFilter {
    /// Below 1 a share of the features, rounded up; from 1 on their number.
    pub keep: f64,
}

impl Default for RankFilter {
    fn default() -> Self {
        Self { keep: 0.5 }
    }
}

impl RankFilter {
    pub(in crate::learn) fn validate(&self) -> Result<()> {
        within("keep", self.keep, 1e-6..=1e6)
    }

    pub(in crate::learn) fn choose(&self, ranking: &FeatureRanking) -> SelectorResult {
        let count = if self.keep < 1.0 { self.keep * ranking.len() as f64 } else { self.keep };
        let kept = ranking.iter().take((count - 1e-9).ceil() as usize).map(|ranked| ranked.0).collect();
        SelectorResult { kept, path: Vec::new() }
    }
}

/// Each feature's information about the class, as a share of its own entropy.
pub fn gain_ratios(data: &Data) -> Vec<f64> {
    let class = Discrete::class(data);
    Discrete::by_class(data)
        .iter()
        .map(|feature| Entropies::new(feature, &class, &data.weights).gain_ratio())
        .collect()
}

/// The size of each feature's correlation with the class; for a nominal one, that of its strongest level.
pub fn pearson(data: &Data) -> Vec<f64> {
    let encoder = Encoder::fit(&data.table, Scaling::Standard);
    let labels: Vec<_> = data.labels.iter().map(|&label| f64::from(label)).collect();
    let divisor = (data.rows() as f64 - 1.0) * mean_and_deviation(labels.iter().copied()).1;
    let mut scores = vec![0.0; data.table.columns().len()];
    for (feature, values) in encoder.sources().zip(encoder.columns(&data.table)) {
        scores[feature] = f64::max(scores[feature], dot(&values, &labels).abs() / divisor.max(1e-12));
    }
    scores
}

/// How much more each feature differs from a row's nearest rows of the other class than from those of
/// its own (Kononenko, 1994).
pub fn relieff(data: &Data, seed: u64) -> Vec<f64> {
    let data = data.sample(RELIEF_ROWS, seed);
    let encoder = Encoder::fit(&data.table, Scaling::Range);
    let mut columns = encoder.columns(&data.table);
    for (feature, values) in encoder.sources().zip(&mut columns) {
        // Two different levels differ in two indicators, and must count once.
        if data.table.columns()[feature].levels().is_some_and(|levels| levels.len() > 2) {
            values.iter_mut().for_each(|value| *value /= 2.0);
        }
    }
    let members = data.rows_by_class();
    let points = [0, 1].map(|class| Points::new(&columns, members[class].iter().copied()));
    let contrast = |(own, index): (usize, usize)| {
        let (row, query) = (members[own][index], points[own].point(index));
        let mut sums = vec![0.0; columns.len()];
        for (class, sign, skip) in [(own, -1.0, Some(index)), (1 - own, 1.0, None)] {
            let found = nearest(&points[class].manhattan_distances(&query), RELIEF_NEIGHBOURS, skip);
            for other in found.iter().map(|&index| members[class][index]) {
                for (sum, values) in sums.iter_mut().zip(&columns) {
                    *sum += sign * (values[row] - values[other]).abs() / found.len() as f64;
                }
            }
        }
        (data.weights[row], sums)
    };
    let rows: Vec<_> =
        (0..2).flat_map(|class| (0..members[class].len()).map(move |index| (class, index))).collect();
    let (mut means, all) = (vec![0.0; columns.len()], data.weights.iter().sum::<f64>());
    for (weight, sums) in rows.into_par_iter().map(contrast).collect::<Vec<_>>() {
        add_scaled(&mut means, weight / all, &sums);
    }
    let mut scores = vec![0.0; data.table.columns().len()];
    encoder.sources().zip(means).for_each(|(feature, mean)| scores[feature] += mean);
    scores
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::select::rank;
    use crate::learn::testing::noisy;

    #[test]
    fn every_filter_ranks_signal_above_noise() {
        let data = noisy(600, 1);
        for scores in [gain_ratios(&data), pearson(&data), relieff(&data, 1)] {
            assert!(scores[1] > scores[3] + 0.02 && scores[4] == 0.0, "{scores:?}");
            assert_eq!(RankFilter { keep: 0.2 }.choose(&rank(&scores)).kept, [0], "{scores:?}");
        }
    }
}
