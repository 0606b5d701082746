//! Training rows: features, a two-class label and a weight for each.

use std::sync::Arc;

use super::{Error, Result, Table};

/// Rows to learn from. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Data {
    /// Every column is a feature.
    pub(super) table: Table,
    pub(super) labels: Arc<[bool]>,
    /// A row of weight zero is absent; bagging draws its samples this way.
    pub(super) weights: Arc<[f64]>,
    /// Rows of one group are near copies, and folds keep them together.
    pub(super) groups: Option<Arc<[u32]>>,
}

impl Data {
    /// Labels the rows of `features`, each with weight 1. `true` is the class to be found.
    pub fn new(features: Table, labels: Vec<bool>) -> Result<Self> {
        if features.columns().is_empty() {
            return Err(Error::NoFeatures);
        }
        let weights = vec![1.0; labels.len()].into();
        let data = Self { table: features, labels: labels.into(), weights, groups: None };
        data.check_length("the label", data.labels.len())?;
        Ok(data)
    }

    /// The same rows with other weights. A weight counts as that many copies of the row.
    pub fn weighted(&self, weights: Vec<f64>) -> Result<Self> {
        self.check_length("the weight", weights.len())?;
        weights.iter().try_for_each(|&weight| super::error::within("weight", weight, 0.0..=1e12))?;
        Ok(self.with_weights(weights))
    }

    fn check_length(&self, what: &str, found: usize) -> Result<()> {
        let rows = self.table.rows();
        if found == rows { Ok(()) } else { Err(Error::Length { what: what.into(), found, rows }) }
    }

    /// The features.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The label of each row.
    pub fn labels(&self) -> &[bool] {
        &self.labels
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    /// The given rows, in the given order.
    #[must_use]
    pub fn take(&self, rows: &[usize]) -> Self {
        fn pick<T: Copy>(from: &[T], rows: &[usize]) -> Arc<[T]> {
            rows.iter().map(|&row| from[row]).collect()
        }
        Self {
            table: self.table.take(rows),
            labels: pick(&self.labels, rows),
            weights: pick(&self.weights, rows),
            groups: self.groups.as_ref().map(|groups| pick(groups, rows)),
        }
    }

    /// As [`Self::take`] for rows that may repeat; the copies of a row become one group.
    pub(super) fn take_repeated(&self, rows: &[usize]) -> Self {
        let mut taken = self.take(rows);
        taken.groups.get_or_insert_with(|| rows.iter().map(|&row| row as u32).collect());
        taken
    }

    /// The positions of all features.
    pub(super) fn features(&self) -> Vec<usize> {
        (0..self.table.columns().len()).collect()
    }

    pub(super) fn select(&self, features: &[usize]) -> Self {
        self.with_table(self.table.select(features))
    }

    pub(super) fn with_table(&self, table: Table) -> Self {
        Self {
            table,
            labels: self.labels.clone(),
            weights: self.weights.clone(),
            groups: self.groups.clone(),
        }
    }

    /// The negative rows and the positive rows.
    pub(super) fn rows_by_class(&self) -> [Vec<usize>; 2] {
        (0..self.rows()).partition(|&row| !self.labels[row]).into()
    }

    /// At most `limit` rows, with as many of the rarer class as fit in half of them. Weights keep the
    /// classes' shares as they were.
    pub(super) fn sample(&self, limit: usize, seed: u64) -> Self {
        if self.rows() <= limit {
            return self.clone();
        }
        let [negatives, positives] = self.rows_by_class().map(|rows| rows.len());
        let wanted = positives.min((limit / 2).max(limit.saturating_sub(negatives)));
        let sample = self.draw([limit - wanted, wanted], seed);
        let (before, after) = (self.class_weights(), sample.class_weights());
        let scale = [0, 1].map(|class| before[class] / after[class] * limit as f64 / (before[0] + before[1]));
        let rows = sample.labels.iter().zip(sample.weights.iter());
        sample.with_weights(rows.map(|(&label, weight)| weight * scale[usize::from(label)]).collect())
    }

    /// About `limit` rows at most, with the same share of each class.
    pub(super) fn sample_evenly(&self, limit: usize, seed: u64) -> Self {
        if self.rows() <= limit {
            return self.clone();
        }
        self.draw(self.rows_by_class().map(|rows| (rows.len() * limit).div_ceil(self.rows())), seed)
    }

    fn draw(&self, wanted: [usize; 2], seed: u64) -> Self {
        let mut rng = super::math::rng(seed, 3);
        let classes = self.rows_by_class().into_iter().zip(wanted);
        let mut rows: Vec<_> = classes.flat_map(|(rows, wanted)| rng.choose_multiple(rows, wanted)).collect();
        rows.sort_unstable();
        self.take(&rows)
    }

    pub(super) fn with_weights(&self, weights: Vec<f64>) -> Self {
        Self { weights: weights.into(), ..self.clone() }
    }

    /// A sample with replacement of as many rows, expressed as weights.
    pub(super) fn bootstrap(&self, rng: &mut fastrand::Rng) -> Self {
        let mut weights = vec![0.0; self.rows()];
        for _ in 0..self.rows() {
            let row = rng.usize(..self.rows());
            weights[row] += self.weights[row];
        }
        self.with_weights(weights)
    }

    /// Without the rows of weight zero.
    pub(super) fn present(&self) -> Self {
        let rows: Vec<_> = (0..self.rows()).filter(|&row| self.weights[row] > 0.0).collect();
        if rows.len() == self.rows() { self.clone() } else { self.take(&rows) }
    }

    /// The weight of the negative and of the positive rows.
    pub(super) fn class_weights(&self) -> [f64; 2] {
        let mut sums = [0.0; 2];
        for (&label, weight) in self.labels.iter().zip(self.weights.iter()) {
            sums[usize::from(label)] += weight;
        }
        sums
    }

    /// The positive rows' share of the weight, kept off 0 and 1 by Laplace's rule.
    pub(super) fn prior(&self) -> f64 {
        super::math::laplace(self.class_weights())
    }

    pub(super) fn has_both_classes(&self) -> bool {
        !self.class_weights().contains(&0.0)
    }
}
