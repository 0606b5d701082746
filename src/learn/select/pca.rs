//! Principal components of the standardised columns.

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::learn::encode::{Encoder, Scaling};
use crate::learn::error::within;
use crate::learn::math::{combine, descending, dot};
use crate::learn::{Column, Result, Table};

/// Replaces the features by their leading principal components.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pca {
    /// The share of the variance that the components must cover.
    pub variance: f64,
}

impl Default for Pca {
    fn default() -> Self {
        Self { variance: 0.95 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Projection {
    encoder: Encoder,
    axes: Vec<Vec<f64>>,
    /// Each axis's share of the variance.
    pub shares: Vec<f64>,
}

impl Pca {
    pub(in crate::learn) fn validate(&self) -> Result<()> {
        within("variance", self.variance, 0.01..=1.0)
    }

    pub(in crate::learn) fn fit(&self, table: &Table) -> Projection {
        let encoder = Encoder::fit(table, Scaling::Standard);
        let columns = encoder.columns(table);
        let mut projection = Projection { encoder, axes: Vec::new(), shares: Vec::new() };
        if columns.is_empty() {
            return projection;
        }
        // Only the lower triangle is read.
        let product = |i: usize, j: usize| if j <= i { dot(&columns[i], &columns[j]) } else { 0.0 };
        let eigen = DMatrix::from_fn(columns.len(), columns.len(), product).symmetric_eigen();
        for axis in descending(eigen.eigenvalues.as_slice()) {
            if projection.shares.iter().sum::<f64>() >= self.variance - 1e-12 {
                break;
            }
            projection.axes.push(eigen.eigenvectors.column(axis).iter().copied().collect());
            projection.shares.push(eigen.eigenvalues[axis] / eigen.eigenvalues.sum());
        }
        projection
    }
}

impl Projection {
    pub fn apply(&self, table: &Table) -> Table {
        let columns = self.encoder.columns(table);
        let component = |(axis, number): (&Vec<f64>, usize)| {
            Column::numeric(&format!("pc{number}"), combine(&columns, axis, table.rows()))
        };
        table.with_columns(self.axes.iter().zip(1..).map(component).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::testing::noisy;

    #[test]
    fn copies_of_a_column_make_one_component() {
        let table = noisy(300, 1).table.select(&[0, 0, 0, 3, 4]);
        let projection = Pca::default().fit(&table);
        assert_eq!(projection.apply(&table).columns().len(), 2);
        assert!((projection.shares[0] - 0.75).abs() < 0.01, "{:?}", projection.shares);
    }
}
