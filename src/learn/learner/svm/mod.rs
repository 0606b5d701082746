//! A support vector machine with a radial kernel. C and γ are chosen by cross-validation on the training
//! rows, and the same held-out outputs turn margins into probabilities (Platt, 1999).

mod smo;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::logistic::regress;
use crate::learn::encode::{Encoder, Scaling};
use crate::learn::error::within;
use crate::learn::folds::{Fold, stratified};
use crate::learn::math::{descending, dot, logit, mean_and_deviation, sigmoid};
use crate::learn::points::Points;
use crate::learn::scores::auc;
use crate::learn::{Data, Result, Table};

/// A support vector machine with a grid search.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Svm {
    /// The costs of a margin error that are tried.
    pub c: Vec<f64>,
    /// The kernel widths that are tried, each divided by the scaled columns' total variance.
    pub gamma: Vec<f64>,
    /// Folds of the search, which goes by AUC.
    pub folds: usize,
    /// The search uses a sample of at most this many rows.
    pub search_rows: usize,
    /// The final machine uses a sample of at most this many rows.
    pub rows: usize,
    /// Whether the two classes' costs add up to the same. Without it a rare class is barely ranked.
    pub balance: bool,
    /// How columns are scaled first.
    pub scaling: Scaling,
}

impl Default for Svm {
    fn default() -> Self {
        Self {
            c: vec![0.25, 1.0, 4.0],
            gamma: vec![0.1, 0.5, 2.5],
            folds: 3,
            search_rows: 500,
            rows: 20_000,
            balance: true,
            scaling: Scaling::Log,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FittedSvm {
    encoder: Encoder,
    c: f64,
    machine: Machine,
    slope: f64,
    intercept: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Machine {
    gamma: f32,
    vectors: Points,
    coefficients: Vec<f32>,
    bias: f32,
}

impl Machine {
    fn margins(&self, queries: &Points) -> Vec<f64> {
        let margin = |row: usize| {
            let similarities = smo::kernel_row(&self.vectors, &queries.point(row), self.gamma);
            f64::from(dot(&similarities, &self.coefficients) + self.bias)
        };
        (0..queries.len()).into_par_iter().with_min_len(64).map(margin).collect()
    }
}

impl Svm {
    pub(super) fn validate(&self) -> Result<()> {
        within("the length of c", self.c.len(), 1..=100)?;
        within("the length of gamma", self.gamma.len(), 1..=100)?;
        self.c.iter().try_for_each(|&c| within("c", c, 1e-6..=1e6))?;
        self.gamma.iter().try_for_each(|&gamma| within("gamma", gamma, 1e-6..=1e6))?;
        within("folds", self.folds, 2..=100)?;
        within("search-rows", self.search_rows, 20..=1_000_000)?;
        within("rows", self.rows, 20..=1_000_000)
    }

    pub(super) fn fit(&self, data: &Data, seed: u64) -> FittedSvm {
        let data = data.sample(self.rows, seed);
        let encoder = Encoder::fit(&data.table, self.scaling);
        let columns = encoder.columns(&data.table);
        let variance: f64 =
            columns.iter().map(|column| mean_and_deviation(column.iter().copied()).1.powi(2)).sum();
        let gammas: Vec<_> = self.gamma.iter().map(|gamma| (gamma / variance.max(1e-9)) as f32).collect();

        let sample = data.sample(self.search_rows, seed);
        let sample_columns = encoder.columns(&sample.table);
        let folds = stratified(&sample, self.folds, seed);
        let search = |&gamma: &f32| self.held_out(&sample, &sample_columns, &folds, gamma);
        let mut margins: Vec<_> = gammas.par_iter().flat_map_iter(search).collect();
        let scores: Vec<_> =
            margins.iter().map(|margins| auc(margins, &sample.labels).unwrap_or(0.5)).collect();
        let best = descending(&scores)[0];
        let (gamma, c) = (gammas[best / self.c.len()], self.c[best % self.c.len()]);

        let (slopes, intercept) = regress(vec![margins.swap_remove(best)], &sample, 0.1);
        // Where the search found no signal, the margins still rank the rows but barely move the prior.
        let (slope, intercept) =
            if slopes[0] > 0.01 { (slopes[0], intercept) } else { (0.01, logit(data.prior())) };
        let all: Vec<_> = (0..data.rows()).collect();
        let machine = self.machines(&data, &columns, &all, gamma, &[c]).swap_remove(0);
        FittedSvm { encoder, c, machine, slope, intercept }
    }

    /// For each C, every row's margin from a machine that did not see it.
    fn held_out(&self, data: &Data, columns: &[Vec<f64>], folds: &[Fold], gamma: f32) -> Vec<Vec<f64>> {
        let mut margins = vec![vec![0.0; data.rows()]; self.c.len()];
        for Fold { train, test } in folds {
            let queries = Points::new(columns, test.iter().copied());
            for (machine, margins) in
                self.machines(data, columns, train, gamma, &self.c).iter().zip(&mut margins)
            {
                test.iter().zip(machine.margins(&queries)).for_each(|(&row, margin)| margins[row] = margin);
            }
        }
        margins
    }

    /// One machine for each of `costs`, trained on `rows` with one kernel cache.
    fn machines(
        &self,
        data: &Data,
        columns: &[Vec<f64>],
        rows: &[usize],
        gamma: f32,
        costs: &[f64],
    ) -> Vec<Machine> {
        let classes = data.class_weights();
        let shares = classes.map(|weight| if self.balance { 2.0 * weight } else { classes[0] + classes[1] });
        let weight =
            |row: usize| data.weights[row] * data.rows() as f64 / shares[usize::from(data.labels[row])];
        let labels: Vec<_> = rows.iter().map(|&row| data.labels[row]).collect();
        let mut kernel = smo::Kernel::new(Points::new(columns, rows.iter().copied()), gamma);
        let train = |c: &f64| {
            let limits: Vec<_> = rows.iter().map(|&row| (c * weight(row)) as f32).collect();
            let (coefficients, bias) = smo::solve(&mut kernel, &labels, &limits);
            let (support, coefficients): (Vec<usize>, _) =
                rows.iter().zip(coefficients).filter(|&(_, coefficient)| coefficient != 0.0).unzip();
            Machine { gamma, vectors: Points::new(columns, support), coefficients, bias }
        };
        costs.iter().map(train).collect()
    }
}

impl FittedSvm {
    pub fn predict(&self, table: &Table) -> Vec<f64> {
        let margins = self.machine.margins(&self.encoder.points(table));
        margins.into_iter().map(|margin| sigmoid(self.slope * margin + self.intercept)).collect()
    }

    pub fn describe(&self) -> String {
        let Machine { gamma, vectors, .. } = &self.machine;
        format!("RBF SVM with C = {}, gamma = {gamma:.4} and {} support vectors", self.c, vectors.len())
    }
}
