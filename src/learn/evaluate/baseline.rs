//! What a method has to beat: flagging every row, and a threshold on one feature.

use crate::learn::math::laplace;
use crate::learn::tally::{BinCounter, ClassWeights, ValueBin, cases, plus, total};
use crate::learn::{Column, Data, Table};

/// `column` as it is if it holds numbers. Otherwise each category becomes its positive share in
/// `trained`, the same feature's column of `train`.
pub fn numeric(column: &Column, trained: &Column, train: &Data) -> Column {
    let Some(levels) = trained.levels() else { return column.clone() };
    let mut counts = vec![[0.0; 2]; levels.len()];
    for (&level, &label) in trained.values().iter().zip(train.labels.iter()).filter(|row| !row.0.is_nan()) {
        counts[level as usize][usize::from(label)] += 1.0;
    }
    let share = |&level: &f64| if level.is_nan() { level } else { laplace(counts[level as usize]) };
    Column::numeric(column.name(), column.values().iter().map(share).collect())
}

/// A feature's values in rising order, and the pairs of rows in which the positive one has the higher
/// value, less those in which it has the lower.
fn ordered(data: &Data, feature: usize) -> (Vec<ValueBin>, f64) {
    let (column, mut tally) = (&data.table.columns()[feature], BinCounter::default());
    tally.fill(numeric(column, column, data).ranks(), &cases(data));
    let (mut lean, mut below) = (0.0, [0.0; 2]);
    for bin in &tally.bins {
        lean += bin.counts[1] * below[0] - bin.counts[0] * below[1];
        below = plus(below, bin.counts);
    }
    (tally.bins, lean)
}

/// The first of the features with the best AUC, rising or falling, unless none tells anything.
pub fn strongest(data: &Data) -> Option<usize> {
    let leans = data.features().into_iter().rev().map(|feature| (feature, ordered(data, feature).1.abs()));
    leans.filter(|found| found.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)).map(|found| found.0)
}

/// The test rows' scores by one feature, which are above one half past the cut that gives the training
/// rows their best F1. A score grows with the row's percentile, so that folds can be pooled.
pub fn single_feature(train: &Data, test: &Table, feature: usize) -> Option<Vec<f64>> {
    let [negatives, positives] = train.class_weights();
    let (mut bins, lean) = ordered(train, feature);
    let sign = lean.signum();
    if sign > 0.0 {
        bins.reverse();
    }
    let running = bins.iter().scan([0.0; 2], |flagged, bin| {
        *flagged = plus(*flagged, bin.counts);
        Some(*flagged)
    });
    let flagged: Vec<ClassWeights> = std::iter::once([0.0; 2]).chain(running).collect();
    let f1 = |&bins: &usize| flagged[bins][1] / (total(flagged[bins]) + positives);
    let cut = (1..flagged.len()).max_by(|a, b| f1(a).total_cmp(&f1(b)))?;
    let score = |&value: &f64| {
        if value.is_nan() {
            return 0.25;
        }
        let ahead = bins.partition_point(|bin| sign * bin.value > sign * value);
        let level = bins.partition_point(|bin| sign * bin.value >= sign * value);
        let percentile =
            1.0 - (total(flagged[ahead]) + total(flagged[level])) / 2.0 / (negatives + positives);
        (percentile + f64::from(ahead < cut)) / 2.0
    };
    let column = numeric(&test.columns()[feature], &train.table.columns()[feature], train);
    Some(column.values().iter().map(score).collect())
}

/// What the single-feature baseline is called, given the feature that each part chose.
pub fn name(chosen: &[String]) -> String {
    let uses = |name: &&String| chosen.iter().filter(|other| other == name).count();
    match chosen.iter().max_by_key(uses) {
        None => "best single feature (none)".into(),
        Some(name) if uses(&name) == chosen.len() => format!("best single feature ({name})"),
        Some(name) => format!("best single feature (mostly {name})"),
    }
}
