//! Evens out the classes of the training rows: undersampling, SMOTE and RSMOTE.

use rayon::prelude::*;
use serde::Deserialize;

use super::encode::{Encoder, Scaling};
use super::error::within;
use super::math::{mean_and_deviation, rng};
use super::points::{Points, nearest};
use super::{Column, Data, Result};

/// The rows of the rarer class, then those of the other.
fn minority_first(data: &Data) -> [Vec<usize>; 2] {
    let [negative, positive] = data.rows_by_class();
    if positive.len() <= negative.len() { [positive, negative] } else { [negative, positive] }
}

/// Random undersampling of the larger class.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Undersample {
    /// At most this many rows of the larger class stay for each row of the smaller.
    pub ratio: f64,
    /// Whether a row may be drawn twice.
    pub replace: bool,
}

impl Default for Undersample {
    fn default() -> Self {
        Self { ratio: 1.0, replace: false }
    }
}

impl Undersample {
    pub(super) fn validate(&self) -> Result<()> {
        within("ratio", self.ratio, 1.0..=1e6)
    }

    pub(super) fn apply(&self, data: &Data, seed: u64) -> Data {
        let [mut rows, majority] = minority_first(data);
        let wanted = (rows.len() as f64 * self.ratio).round() as usize;
        if wanted == 0 || wanted >= majority.len() {
            return data.clone();
        }
        let mut rng = rng(seed, 1);
        if self.replace {
            rows.extend((0..wanted).map(|_| majority[rng.usize(..majority.len())]));
        } else {
            rows.extend(rng.choose_multiple(majority, wanted));
        }
        rows.sort_unstable();
        data.take_repeated(&rows)
    }
}

/// Oversampling of the smaller class with new rows between neighbours (Chawla and others, 2002).
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Smote {
    /// Rows are added until the larger class has this many for each row of the smaller.
    pub ratio: f64,
    /// A new row lies towards one of this many nearest rows of its class.
    pub neighbours: usize,
}

impl Default for Smote {
    fn default() -> Self {
        Self { ratio: 1.0, neighbours: 5 }
    }
}

/// The nearest of `points` to each of `queries`, and the mean distance to them.
fn neighbourhoods(queries: &Points, points: &Points, k: usize, same: bool) -> (Vec<Vec<usize>>, Vec<f64>) {
    let around = |query: usize| {
        let distances = points.squared_distances(&queries.point(query));
        let found = nearest(&distances, k, same.then_some(query));
        let mean = mean_and_deviation(found.iter().map(|&other| f64::from(distances[other]).sqrt())).0;
        (found, mean)
    };
    (0..queries.len()).into_par_iter().map(around).unzip()
}

/// RSMOTE's min(1, 1/r) with r = (a/A)/(b/B): a row far from its own class and close to the other
/// keeps its offspring near itself.
fn reaches(own: &[f64], other: &[f64]) -> Vec<f64> {
    let [mean_own, mean_other] = [own, other].map(|all| mean_and_deviation(all.iter().copied()).0);
    let reach = |(a, b): (&f64, &f64)| {
        if a * mean_other <= b * mean_own { 1.0 } else { b * mean_own / (a * mean_other) }
    };
    own.iter().zip(other).map(reach).collect()
}

impl Smote {
    pub(super) fn validate(&self) -> Result<()> {
        within("ratio", self.ratio, 1.0..=1e6)?;
        within("neighbours", self.neighbours, 1..=1000)
    }

    /// `relative` makes it RSMOTE. A nominal or missing cell is copied from the row itself.
    pub(super) fn apply(&self, data: &Data, relative: bool, seed: u64) -> Data {
        let [minority, majority] = minority_first(data);
        let wanted = ((majority.len() as f64 / self.ratio).round() as usize).saturating_sub(minority.len());
        if minority.is_empty() || wanted == 0 {
            return data.clone();
        }
        let columns = Encoder::fit(&data.table, Scaling::Range).columns(&data.table);
        let points = Points::new(&columns, minority.iter().copied());
        let (neighbours, own) = neighbourhoods(&points, &points, self.neighbours, true);
        let reaches = match relative {
            true => reaches(
                &own,
                &neighbourhoods(&points, &Points::new(&columns, majority), self.neighbours, false).1,
            ),
            false => vec![1.0; minority.len()],
        };
        let mut rng = rng(seed, 2);
        let mut order: Vec<_> = (0..minority.len()).collect();
        rng.shuffle(&mut order);
        let offspring = |&parent: &usize| {
            let towards = rng.choice(&neighbours[parent]).map_or(parent, |&neighbour| neighbour);
            (minority[parent], minority[towards], rng.f64() * reaches[parent])
        };
        let new: Vec<_> = order.iter().cycle().take(wanted).map(offspring).collect();
        let rows: Vec<_> = (0..data.rows()).chain(new.iter().map(|row| row.0)).collect();
        let extend = |column: &Column| {
            let values = column.values();
            let between = |&(from, to, share): &(usize, usize, f64)| {
                let moved = values[from] + share * (values[to] - values[from]);
                if column.levels().is_none() && moved.is_finite() { moved } else { values[from] }
            };
            column.with_values(values.iter().copied().chain(new.iter().map(between)).collect())
        };
        data.take_repeated(&rows).with_table(data.table.map(rows.len(), extend))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::Table;

    /// Rows 0 to 4 of 50 are positive.
    fn skewed() -> Data {
        let table = Table::new(vec![Column::numeric("x", (0..50).map(f64::from).collect())]).unwrap();
        Data::new(table, (0..50).map(|row| row < 5).collect()).unwrap()
    }

    #[test]
    fn undersampling_reaches_the_ratio_and_keeps_the_minority() {
        for replace in [false, true] {
            assert_eq!(Undersample { ratio: 2.0, replace }.apply(&skewed(), 1).class_weights(), [10.0, 5.0]);
        }
    }

    #[test]
    fn new_rows_lie_between_minority_rows() {
        for relative in [false, true] {
            let grown = Smote::default().apply(&skewed(), relative, 1);
            assert_eq!(grown.class_weights(), [45.0, 45.0]);
            let new = &grown.table.columns()[0].values()[50..];
            assert!(new.iter().all(|x| (0.0..=4.0).contains(x)) && new.iter().any(|x| x.fract() != 0.0));
        }
    }

    #[test]
    fn a_row_among_the_majority_has_a_short_reach() {
        assert_eq!(reaches(&[1.0, 3.0, 0.0, 4.0], &[5.0, 1.0, 2.0, 0.0]), [1.0, 1.0 / 3.0, 1.0, 0.0]);
    }
}
