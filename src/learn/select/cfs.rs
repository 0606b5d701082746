//! Correlation-based feature selection (Hall, 1999): features that tell of the class and not of each other.

use std::sync::OnceLock;

use serde::Deserialize;

use super::{SelectorResult, rank, search};
use crate::learn::Data;
use crate::learn::information::{Discrete, Entropies};

/// CFS with best-first search.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Cfs {
    /// Whether a feature is added afterwards if it is closer to the class than to any chosen feature.
    pub locally_predictive: bool,
}

impl Default for Cfs {
    fn default() -> Self {
        Self { locally_predictive: true }
    }
}

fn relevance(features: &[Discrete], data: &Data) -> Vec<f64> {
    let class = Discrete::class(data);
    features
        .iter()
        .map(|feature| Entropies::new(feature, &class, &data.weights).symmetric_uncertainty())
        .collect()
}

impl Cfs {
    /// Each feature's symmetric uncertainty with the class.
    pub(in crate::learn) fn scores(data: &Data) -> Vec<f64> {
        relevance(&Discrete::by_class(data), data)
    }

    pub(in crate::learn) fn choose(&self, data: &Data) -> SelectorResult {
        let features = Discrete::by_class(data);
        let relevance = relevance(&features, data);
        let pairs = vec![OnceLock::new(); features.len() * features.len()];
        let overlap = |a: usize, b: usize| {
            let (a, b) = (a.min(b), a.max(b));
            *pairs[a * features.len() + b].get_or_init(|| {
                let found = Entropies::new(&features[a], &features[b], &data.weights).symmetric_uncertainty();
                // A feature that was never cut shares nothing, and must not pass for a fresh one.
                if found < 1e-6 { 1.0 } else { found }
            })
        };
        let merit = |subset: &[usize]| {
            let between = subset
                .iter()
                .enumerate()
                .flat_map(|(at, &a)| subset[..at].iter().map(move |&b| overlap(a, b)));
            let divisor = (subset.len() as f64 + 2.0 * between.sum::<f64>()).sqrt();
            subset.iter().map(|&feature| relevance[feature]).sum::<f64>() / divisor
        };
        let mut choice = search::best_first(features.len(), merit);
        for (feature, score) in rank(&relevance).into_iter().filter(|_| self.locally_predictive) {
            if choice.kept.iter().all(|&kept| kept != feature && overlap(kept, feature) <= score) {
                choice.kept.push(feature);
                choice.kept.sort_unstable();
                choice.path.push((choice.kept.clone(), merit(&choice.kept)));
            }
        }
        choice
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::testing::noisy;

    #[test]
    fn a_copy_of_a_chosen_feature_and_noise_are_left_out() {
        let data = noisy(600, 1).select(&[0, 0, 1, 3]);
        assert_eq!(Cfs::default().choose(&data).kept, [0, 2]);
    }
}
