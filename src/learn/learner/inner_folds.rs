//! Predictions for training rows from models that did not see them.

use rayon::prelude::*;

use super::classifier::Classifier;
use crate::learn::Data;
use crate::learn::folds::{Fold, stratified};

/// Cross-validation within the training rows, for the steps and learners that tune themselves.
pub struct InnerFolds {
    /// Each fold's training rows, and its test rows with their numbers.
    folds: Vec<(Data, Data, Vec<usize>)>,
    rows: usize,
    seed: u64,
}

impl InnerFolds {
    pub fn new(data: &Data, count: usize, seed: u64) -> Self {
        let cut = |fold: Fold| (data.take(&fold.train), data.take(&fold.test), fold.test);
        Self { folds: stratified(data, count, seed).into_iter().map(cut).collect(), rows: data.rows(), seed }
    }

    /// Each row's probability from a model that saw only `features` and not that row.
    pub fn predict(&self, features: &[usize], fit: impl Fn(&Data, u64) -> Classifier + Sync) -> Vec<f64> {
        let predict = |(train, test, _): &(Data, Data, _)| {
            fit(&train.select(features), self.seed).predict(&test.table.select(features))
        };
        let predicted: Vec<_> = self.folds.par_iter().map(predict).collect();
        let mut probabilities = vec![0.0; self.rows];
        for ((.., rows), predicted) in self.folds.iter().zip(predicted) {
            rows.iter().zip(predicted).for_each(|(&row, probability)| probabilities[row] = probability);
        }
        probabilities
    }
}
