//! Ridge logistic regression, fitted by Newton's method.

use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

use crate::learn::encode::{Encoder, Scaling};
use crate::learn::error::within;
use crate::learn::math::{combine, descending, dot, logit, sigmoid};
use crate::learn::{Data, Result, Table};

const MAX_ITERATIONS: usize = 50;
/// Rows are summed in blocks that stay in the processor's cache.
const BLOCK: usize = 256;

/// Logistic regression.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Logistic {
    /// The penalty on half the squared coefficients of the scaled columns.
    pub ridge: f64,
    /// How columns are scaled first.
    pub scaling: Scaling,
}

impl Default for Logistic {
    fn default() -> Self {
        Self { ridge: 1.0, scaling: Scaling::Standard }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FittedLogistic {
    encoder: Encoder,
    coefficients: Vec<f64>,
    intercept: f64,
}

impl Logistic {
    pub(super) fn validate(&self) -> Result<()> {
        within("ridge", self.ridge, 1e-8..=1e9)
    }

    pub(super) fn fit(&self, data: &Data) -> FittedLogistic {
        let encoder = Encoder::fit(&data.table, self.scaling);
        let (coefficients, intercept) = regress(encoder.columns(&data.table), data, self.ridge);
        FittedLogistic { encoder, coefficients, intercept }
    }
}

impl FittedLogistic {
    pub fn predict(&self, table: &Table) -> Vec<f64> {
        let sums = combine(&self.encoder.columns(table), &self.coefficients, table.rows());
        sums.into_iter().map(|sum| sigmoid(sum + self.intercept)).collect()
    }

    pub fn describe(&self, table: &Table) -> Vec<String> {
        let names: Vec<_> = self.encoder.names(table).collect();
        let sizes: Vec<_> = self.coefficients.iter().map(|coefficient| coefficient.abs()).collect();
        let lines =
            descending(&sizes).into_iter().map(|at| format!("{:+.3}  {}", self.coefficients[at], names[at]));
        let title = format!("Logistic regression on scaled columns, intercept {:+.3}", self.intercept);
        std::iter::once(title).chain(lines).collect()
    }

    pub fn contributions(&self, table: &Table) -> Vec<f64> {
        let mut shares = vec![0.0; table.columns().len()];
        let inputs = self.encoder.sources().zip(self.encoder.columns(table));
        for ((source, values), coefficient) in inputs.zip(&self.coefficients) {
            shares[source] += coefficient * values[0];
        }
        shares
    }
}

/// The coefficients of `columns` and the intercept that fit the labels and weights of `data`.
pub(super) fn regress(mut columns: Vec<Vec<f64>>, data: &Data, ridge: f64) -> (Vec<f64>, f64) {
    let slopes = columns.len();
    columns.push(vec![1.0; data.rows()]);
    let assess = |beta: &DVector<f64>| {
        let mut fitted = combine(&columns, beta.as_slice(), data.rows());
        let mut loss = ridge / 2.0 * beta.rows(0, slopes).norm_squared();
        for ((value, &label), weight) in fitted.iter_mut().zip(data.labels.iter()).zip(data.weights.iter()) {
            let (odds, wrong_side) = ((-value.abs()).exp(), (*value > 0.0) != label);
            loss += weight * ((1.0 + odds).ln() + if wrong_side { value.abs() } else { 0.0 });
            *value = if *value > 0.0 { 1.0 } else { odds } / (1.0 + odds);
        }
        (loss, fitted)
    };
    let mut beta = DVector::zeros(slopes + 1);
    beta[slopes] = logit(data.prior());
    let (mut loss, mut probabilities) = assess(&beta);
    for _ in 0..MAX_ITERATIONS {
        let (mut gradient, mut hessian) = derivatives(&columns, &probabilities, data);
        for slope in 0..slopes {
            gradient[slope] += ridge * beta[slope];
            hessian[(slope, slope)] += ridge;
        }
        let Some(step) = hessian.cholesky().map(|factors| factors.solve(&gradient)) else { break };
        // A full Newton step can overshoot; halve it until the loss falls.
        let trials = (0..20).map(|halvings| &beta - &step * 0.5f64.powi(halvings));
        let Some((next, (next_loss, fitted))) =
            trials.map(|next| (next.clone(), assess(&next))).find(|(_, (next_loss, _))| *next_loss <= loss)
        else {
            break;
        };
        let settled = loss - next_loss < 1e-6 * loss;
        (beta, loss, probabilities) = (next, next_loss, fitted);
        if settled {
            break;
        }
    }
    (beta.as_slice()[..slopes].to_vec(), beta[slopes])
}

/// The gradient of the log-loss, and the lower triangle of its Hessian.
fn derivatives(columns: &[Vec<f64>], probabilities: &[f64], data: &Data) -> (DVector<f64>, DMatrix<f64>) {
    let size = columns.len();
    let (mut gradient, mut hessian) = (DVector::zeros(size), DMatrix::zeros(size, size));
    for start in (0..data.rows()).step_by(BLOCK) {
        let block = start..data.rows().min(start + BLOCK);
        let (errors, curvatures): (Vec<f64>, Vec<f64>) = (block.clone())
            .map(|row| (probabilities[row], f64::from(data.labels[row]), data.weights[row]))
            .map(|(p, label, weight)| (weight * (p - label), weight * (p * (1.0 - p)).max(1e-12)))
            .unzip();
        for (i, column) in columns.iter().enumerate() {
            let column = &column[block.clone()];
            gradient[i] += dot(column, &errors);
            let scaled: Vec<_> = column.iter().zip(&curvatures).map(|(x, curvature)| x * curvature).collect();
            for (j, other) in columns[..=i].iter().enumerate() {
                hessian[(i, j)] += dot(&scaled, &other[block.clone()]);
            }
        }
    }
    (gradient, hessian)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::Column;

    #[test]
    fn a_two_valued_feature_gives_each_value_its_weighted_rate() {
        let table = Table::new(vec![Column::numeric("x", vec![0.0, 0.0, 1.0, 1.0])]).unwrap();
        let data =
            Data::new(table, vec![true, false, true, false]).unwrap().with_weights(vec![1., 3., 4., 1.]);
        let fitted = Logistic { ridge: 1e-8, ..Logistic::default() }.fit(&data).predict(&data.table);
        assert!((fitted[0] - 0.25).abs() < 1e-4 && (fitted[2] - 0.8).abs() < 1e-4, "{fitted:?}");
    }
}
