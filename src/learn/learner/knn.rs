//! The k nearest neighbours by Euclidean distance.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::learn::encode::{Encoder, Scaling};
use crate::learn::error::within;
use crate::learn::points::{Points, nearest};
use crate::learn::{Data, Result, Table};

/// Nearest neighbours. All rows as near as the k-th one vote, each with its weight.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Knn {
    /// How many neighbours vote.
    pub k: usize,
    /// How columns are scaled first.
    pub scaling: Scaling,
}

impl Default for Knn {
    fn default() -> Self {
        Self { k: 5, scaling: Scaling::Range }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FittedKnn {
    k: usize,
    encoder: Encoder,
    points: Points,
    labels: Vec<bool>,
    weights: Vec<f64>,
}

impl Knn {
    pub(super) fn validate(&self) -> Result<()> {
        within("k", self.k, 1..=10_000)
    }

    pub(super) fn fit(&self, data: &Data) -> FittedKnn {
        let encoder = Encoder::fit(&data.table, self.scaling);
        let points = encoder.points(&data.table);
        FittedKnn { k: self.k, encoder, points, labels: data.labels.to_vec(), weights: data.weights.to_vec() }
    }
}

impl FittedKnn {
    pub fn predict(&self, table: &Table) -> Vec<f64> {
        let queries = self.encoder.points(table);
        let vote = |row: usize| {
            let distances = self.points.squared_distances(&queries.point(row));
            let limit = nearest(&distances, self.k, None).last().map_or(0.0, |&last| distances[last]);
            let mut votes = [f64::MIN_POSITIVE; 2];
            for (neighbour, _) in distances.iter().enumerate().filter(|&(_, &distance)| distance <= limit) {
                votes[usize::from(self.labels[neighbour])] += self.weights[neighbour];
            }
            votes[1] / (votes[0] + votes[1])
        };
        (0..table.rows()).into_par_iter().map(vote).collect()
    }
}
