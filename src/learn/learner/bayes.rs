//! Naive Bayes: a normal distribution for each numeric feature and class, and counts for nominal ones.

use serde::{Deserialize, Serialize};

use crate::learn::math::{logit, sigmoid};
use crate::learn::{Column, Data, Table};

/// A class's deviation is at least this share of the feature's, so that a class with one value has a width.
const LEAST_DEVIATION: f64 = 0.05;

/// Naive Bayes, which has no parameters.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NaiveBayes {}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FittedBayes {
    prior: f64,
    features: Vec<Evidence>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Evidence {
    None,
    /// The mean and deviation in each class.
    Normal([(f64, f64); 2]),
    /// The log-likelihood ratio of each level.
    Levels(Vec<f64>),
}

impl NaiveBayes {
    pub(super) fn fit(&self, data: &Data) -> FittedBayes {
        let features = data.table.columns().iter().map(|column| evidence(column, data)).collect();
        FittedBayes { prior: logit(data.prior()), features }
    }
}

fn evidence(column: &Column, data: &Data) -> Evidence {
    let cells = column.values().iter().zip(data.labels.iter().zip(data.weights.iter()));
    let known =
        cells.filter(|(x, _)| !x.is_nan()).map(|(&x, (&label, &weight))| (x, usize::from(label), weight));
    if let Some(levels) = column.levels() {
        let (mut counts, mut totals) = (vec![[1.0; 2]; levels.len()], [levels.len() as f64; 2]);
        for (level, class, weight) in known {
            counts[level as usize][class] += weight;
            totals[class] += weight;
        }
        return Evidence::Levels(
            counts.iter().map(|[no, yes]| f64::ln(yes / totals[1] * totals[0] / no)).collect(),
        );
    }
    // Moments are taken about the first value, which keeps large constants from costing precision.
    let origin = column.known().next().unwrap_or(0.0);
    let mut moments = [[0.0; 3]; 2];
    for (x, class, weight) in known {
        let ([all, sum, squares], x) = (moments[class], x - origin);
        moments[class] = [all + weight, sum + weight * x, squares + weight * x * x];
    }
    let normal = |[all, sum, squares]: [f64; 3]| {
        (origin + sum / all, (squares / all - (sum / all).powi(2)).max(0.0).sqrt())
    };
    let least = LEAST_DEVIATION * normal([0, 1, 2].map(|power| moments[0][power] + moments[1][power])).1;
    let classes = moments.map(normal).map(|(mean, deviation)| (mean, deviation.max(least)));
    let usable = classes.iter().all(|(mean, deviation)| mean.is_finite() && deviation.is_normal());
    if usable { Evidence::Normal(classes) } else { Evidence::None }
}

impl FittedBayes {
    pub fn predict(&self, table: &Table) -> Vec<f64> {
        let mut odds = vec![self.prior; table.rows()];
        for (evidence, column) in self.features.iter().zip(table.columns()) {
            let known = odds.iter_mut().zip(column.values()).filter(|(_, x)| !x.is_nan());
            match evidence {
                Evidence::None => {}
                Evidence::Levels(ratios) => known.for_each(|(odds, &level)| *odds += ratios[level as usize]),
                Evidence::Normal([no, yes]) => {
                    let widths = (no.1 / yes.1).ln();
                    let far = |x: f64, (mean, deviation): (f64, f64)| {
                        ((x - mean) / deviation).powi(2).min(1e12) / 2.0
                    };
                    known.for_each(|(odds, &x)| *odds += widths + far(x, *no) - far(x, *yes));
                }
            }
        }
        odds.into_iter().map(sigmoid).collect()
    }
}
