//! Turns a table into complete, scaled numbers for the learners that need them. A missing cell gets
//! the training mean, and a nominal column becomes one indicator for each level.

use serde::{Deserialize, Serialize};

use super::math::mean_and_deviation;
use super::points::Points;
use super::{Column, Table};

/// Scaled values are held within this, so that a wild cell cannot overflow a sum.
const LIMIT: f64 = 1e6;

/// How a column is brought to a common scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scaling {
    /// Mean 0 and standard deviation 1.
    Standard,
    /// From 0 to 1.
    Range,
    /// A signed logarithm, which tames long tails, and then as `Standard`.
    Log,
    /// Mean 0, and the spread as it is.
    Centre,
}

/// The scales that were learnt from the training rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Encoder {
    scaling: Scaling,
    inputs: Vec<Input>,
}

/// One encoded column.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Input {
    column: usize,
    /// The level that this indicates, for a nominal column.
    level: Option<u32>,
    mean: f64,
    origin: f64,
    factor: f64,
}

fn unscaled(column: &Column, level: Option<u32>, scaling: Scaling) -> impl Iterator<Item = f64> + Clone {
    column.values().iter().map(move |&value| match level {
        Some(level) if !value.is_nan() => f64::from(value == f64::from(level)),
        None if scaling == Scaling::Log => value.abs().ln_1p().copysign(value),
        _ => value,
    })
}

impl Encoder {
    /// Learns the scales. Constant columns are left out.
    pub fn fit(table: &Table, scaling: Scaling) -> Self {
        let mut inputs = Vec::new();
        for (position, column) in table.columns().iter().enumerate() {
            let levels = match column.levels().map(<[_]>::len) {
                None => vec![None],
                Some(2) => vec![Some(1)],
                Some(count) => (0..count as u32).map(Some).collect(),
            };
            for level in levels {
                let known: Vec<_> = unscaled(column, level, scaling).filter(|x| !x.is_nan()).collect();
                let (mean, deviation) = mean_and_deviation(known.iter().copied());
                let low = known.iter().copied().fold(f64::INFINITY, f64::min);
                let high = known.iter().copied().fold(f64::NEG_INFINITY, f64::max);
                let (origin, spread) = match scaling {
                    Scaling::Range => (low, high - low),
                    Scaling::Standard | Scaling::Log => (mean, deviation),
                    Scaling::Centre => (mean, 1.0),
                };
                if low < high && spread.is_normal() && mean.is_finite() {
                    inputs.push(Input { column: position, level, mean, origin, factor: 1.0 / spread });
                }
            }
        }
        Self { scaling, inputs }
    }

    /// The table column behind each encoded column.
    pub fn sources(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().map(|input| input.column)
    }

    /// The encoded columns.
    pub fn columns(&self, table: &Table) -> Vec<Vec<f64>> {
        self.inputs.iter().map(|input| self.encode(input, table).collect()).collect()
    }

    /// The encoded rows.
    pub fn points(&self, table: &Table) -> Points {
        Points::new(&self.columns(table), 0..table.rows())
    }

    /// A name for each encoded column.
    pub fn names(&self, table: &Table) -> impl Iterator<Item = String> {
        self.inputs.iter().map(|input| {
            let column = &table.columns()[input.column];
            let level = input.level.map(|level| format!(" = {}", column.spell(level.into())));
            format!("{}{}", column.name(), level.unwrap_or_default())
        })
    }

    fn encode(&self, input: &Input, table: &Table) -> impl Iterator<Item = f64> {
        unscaled(&table.columns()[input.column], input.level, self.scaling).map(|value| {
            let value = if value.is_nan() { input.mean } else { value };
            ((value - input.origin) * input.factor).clamp(-LIMIT, LIMIT)
        })
    }
}
