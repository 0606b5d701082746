//! A perceptron with one hidden layer of rectified units, trained by Adam (Kingma and Ba, 2015).

use serde::{Deserialize, Serialize};

use crate::learn::encode::{Encoder, Scaling};
use crate::learn::error::within;
use crate::learn::math::{add_scaled, dot, logit, rng, sigmoid};
use crate::learn::{Data, Result, Table};

const BATCH: usize = 32;

/// A multilayer perceptron.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Mlp {
    /// Units in the hidden layer.
    pub hidden: usize,
    /// Passes over the training rows.
    pub epochs: usize,
    /// The first step size; it falls in a straight line to zero.
    pub learning_rate: f32,
    /// The penalty on half the squared weights.
    pub ridge: f32,
    /// How columns are scaled first.
    pub scaling: Scaling,
}

impl Default for Mlp {
    fn default() -> Self {
        Self { hidden: 16, epochs: 50, learning_rate: 0.01, ridge: 3.0, scaling: Scaling::Log }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FittedMlp {
    encoder: Encoder,
    hidden: usize,
    /// Rows of `hidden` numbers: the units' biases, their weights for each input, and the output's
    /// weights. The output's bias comes last.
    parameters: Vec<f32>,
}

impl Mlp {
    pub(super) fn validate(&self) -> Result<()> {
        within("hidden", self.hidden, 1..=4096)?;
        within("epochs", self.epochs, 1..=100_000)?;
        within("learning-rate", self.learning_rate, 1e-6..=1.0)?;
        within("ridge", self.ridge, 0.0..=1e9)
    }

    pub(super) fn fit(&self, data: &Data, seed: u64) -> FittedMlp {
        let encoder = Encoder::fit(&data.table, self.scaling);
        let points = encoder.points(&data.table);
        let rows: Vec<_> = (0..data.rows()).map(|row| points.point(row)).collect();
        let (inputs, mut rng) = (rows[0].len(), rng(seed, 0));
        let reach = (6.0 / (inputs + self.hidden) as f32).sqrt();
        let random = (0..(inputs + 2) * self.hidden).map(|_| reach * (2.0 * rng.f32() - 1.0));
        let parameters: Vec<_> = random.chain([logit(data.prior()) as f32]).collect();
        let size = parameters.len();
        let mut net = FittedMlp { encoder, hidden: self.hidden, parameters };

        let (mut momenta, mut squares) = (vec![0.0f32; size], vec![0.0f32; size]);
        let (mut gradient, mut units) = (vec![0.0; size], vec![0.0; self.hidden]);
        let mut order: Vec<_> = (0..data.rows()).collect();
        let (mut step, steps) = (0.0f32, (self.epochs * data.rows().div_ceil(BATCH)) as f32);
        for _ in 0..self.epochs {
            rng.shuffle(&mut order);
            for batch in order.chunks(BATCH) {
                gradient.fill(0.0);
                let decay = self.ridge * batch.len() as f32 / data.rows() as f32;
                add_scaled(&mut gradient[self.hidden..size - 1], decay, &net.parameters[self.hidden..]);
                for &row in batch {
                    let error = net.forward(&rows[row], &mut units) - f64::from(data.labels[row]);
                    net.backward(&rows[row], &mut units, (error * data.weights[row]) as f32, &mut gradient);
                }
                let rate = self.learning_rate * (1.0 - step / steps).max(0.0);
                step += 1.0;
                let rate = rate * (1.0 - 0.999f32.powf(step)).sqrt() / (1.0 - 0.9f32.powf(step));
                let state = momenta.iter_mut().zip(&mut squares).zip(&gradient);
                for (parameter, ((momentum, square), slope)) in net.parameters.iter_mut().zip(state) {
                    // The tiny terms keep a dead unit's numbers out of the slow subnormal range.
                    *momentum = 0.9 * *momentum + 0.1 * slope + 1e-12;
                    *square = 0.999 * *square + 0.001 * slope * slope + 1e-12;
                    *parameter -= rate * *momentum / square.sqrt();
                }
            }
        }
        net
    }
}

impl FittedMlp {
    /// The probability for one row; `units` gets the hidden layer's outputs.
    fn forward(&self, row: &[f32], units: &mut [f32]) -> f64 {
        let (first, output) = self.parameters.split_at((row.len() + 1) * self.hidden);
        units.copy_from_slice(&first[..self.hidden]);
        for (&input, weights) in row.iter().zip(first[self.hidden..].chunks_exact(self.hidden)) {
            add_scaled(units, input, weights);
        }
        units.iter_mut().for_each(|unit| *unit = unit.max(0.0));
        sigmoid((dot(units, &output[..self.hidden]) + output[self.hidden]).into())
    }

    /// Adds one row's share to `gradient`, given the hidden outputs of its forward pass.
    fn backward(&self, row: &[f32], units: &mut [f32], error: f32, gradient: &mut [f32]) {
        let (first, output) = gradient.split_at_mut((row.len() + 1) * self.hidden);
        add_scaled(output, error, units);
        output[self.hidden] += error;
        for (unit, weight) in units.iter_mut().zip(&self.parameters[first.len()..]) {
            *unit = if *unit > 0.0 { error * weight } else { 0.0 };
        }
        for (&input, slopes) in [1.0].iter().chain(row).zip(first.chunks_exact_mut(self.hidden)) {
            add_scaled(slopes, input, units);
        }
    }

    pub fn predict(&self, table: &Table) -> Vec<f64> {
        let (points, mut units) = (self.encoder.points(table), vec![0.0; self.hidden]);
        (0..table.rows()).map(|row| self.forward(&points.point(row), &mut units)).collect()
    }
}
