//! The ways to hold rows out, and stratified folds.

use serde::Deserialize;

use super::Data;
use super::math::rng;

/// A way to hold rows out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    /// Stratified random folds.
    Folds,
    /// The last table tests, and the others train.
    Test,
    /// Each table, or each release of a dataset, trains and the next one tests.
    Versions,
    /// A dataset's early releases train, and later ones test.
    Time,
    /// Each project is tested, and the others train.
    Projects,
}

/// The rows that train a model and the rows that test it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fold {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

/// At most `count` folds that share out each class evenly and keep each group of rows together.
pub fn stratified(data: &Data, count: usize, seed: u64) -> Vec<Fold> {
    let group = |row: usize| data.groups.as_ref().map_or(row, |groups| groups[row] as usize);
    let mut rows: Vec<_> = (0..data.rows()).collect();
    rows.sort_by_key(|&row| group(row));
    let mut groups: Vec<_> = rows.chunk_by(|&a, &b| group(a) == group(b)).collect();
    rng(seed, 0).shuffle(&mut groups);
    let mut sizes = vec![[0; 2]; count];
    let mut fold_of = vec![0; data.rows()];
    for members in groups {
        let class = usize::from(members.iter().any(|&row| data.labels[row]));
        let fold = (0..count).min_by_key(|&fold| (sizes[fold][class], sizes[fold][1 - class])).unwrap_or(0);
        for &row in members {
            fold_of[row] = fold;
            sizes[fold][usize::from(data.labels[row])] += 1;
        }
    }
    let fold = |fold: usize| {
        let (test, train) = (0..data.rows()).partition(|&row| fold_of[row] == fold);
        Fold { train, test }
    };
    (0..count).map(fold).filter(|fold| !fold.test.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::testing::noisy;

    #[test]
    fn each_row_is_tested_once_and_classes_are_shared_evenly() {
        let data = noisy(103, 1);
        let folds = stratified(&data, 10, 1);
        let mut tested: Vec<_> = folds.iter().flat_map(|fold| fold.test.clone()).collect();
        tested.sort_unstable();
        assert_eq!(tested, (0..103).collect::<Vec<_>>());
        let positives = folds.iter().map(|fold| fold.test.iter().filter(|&&row| data.labels[row]).count());
        assert!(positives.clone().max().unwrap() - positives.min().unwrap() <= 1);
    }

    #[test]
    fn a_group_is_never_on_both_sides() {
        let data = Data { groups: Some((0..100).map(|row| row % 13).collect()), ..noisy(100, 1) };
        for Fold { train, test } in stratified(&data, 5, 1) {
            assert!(train.iter().all(|a| test.iter().all(|b| a % 13 != b % 13)));
        }
    }
}
