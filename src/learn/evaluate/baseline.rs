//! What a method has to beat: flagging every row, and a threshold on one feature.

use super::{Outcome, Plan};
use crate::learn::scores::{Measure, Scores};
use crate::learn::tally::{Bin, Counts, Tally, cases, plus, total};
use crate::learn::{Data, Table};

/// The feature that one fold chose, and its scores for that fold's test rows.
pub type Single = Option<(usize, Vec<f64>)>;

/// The numeric feature with the best AUC on the training rows, rising or falling, cut where their F1 is
/// best. A row's score grows with its percentile, so that folds can be pooled.
pub fn best_feature(train: &Data, test: &Table) -> Single {
    let (cases, mut tally) = (cases(train), Tally::default());
    let [negatives, positives] = train.class_weights();
    let mut best: Option<(f64, usize, Vec<Bin>)> = None;
    for (feature, column) in
        train.table.columns().iter().enumerate().filter(|(_, column)| column.levels().is_none())
    {
        tally.fill(column.ranks(), &cases);
        // The pairs in which the positive row is higher, less those in which it is lower.
        let (mut lean, mut below) = (0.0, [0.0; 2]);
        for bin in &tally.bins {
            lean += bin.counts[1] * below[0] - bin.counts[0] * below[1];
            below = plus(below, bin.counts);
        }
        if lean.abs() > best.as_ref().map_or(0.0, |best| best.0.abs()) {
            best = Some((lean, feature, tally.bins.clone()));
        }
    }
    let (lean, feature, mut bins) = best?;
    let sign = lean.signum();
    if sign > 0.0 {
        bins.reverse();
    }
    let running = bins.iter().scan([0.0; 2], |flagged, bin| {
        *flagged = plus(*flagged, bin.counts);
        Some(*flagged)
    });
    let flagged: Vec<Counts> = std::iter::once([0.0; 2]).chain(running).collect();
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
    Some((feature, test.columns()[feature].values().iter().map(score).collect()))
}

/// Both baselines' outcomes, given each fold's single feature.
pub fn outcomes(plan: &Plan, data: &Data, singles: &[Single]) -> Vec<Outcome> {
    let ones: Vec<_> = plan.folds.iter().map(|fold| vec![1.0; fold.test.len()]).collect();
    let ones: Vec<_> = ones.iter().map(Vec::as_slice).collect();
    let chosen = || singles.iter().flatten().map(|single| single.0);
    let commonest = chosen().max_by_key(|&feature| chosen().filter(|&other| other == feature).count());
    let name = commonest.map_or("none".into(), |feature| {
        let mostly = if chosen().all(|other| other == feature) { "" } else { "mostly " };
        format!("{mostly}{}", data.table.columns()[feature].name())
    });
    let scores: Vec<_> = singles
        .iter()
        .zip(&ones)
        .map(|(single, &ones)| single.as_ref().map_or(ones, |single| &single.1))
        .collect();
    let single =
        Outcome { features: 1.0, ..plan.outcome(format!("best single feature ({name})"), data, &scores) };
    vec![plan.outcome("flag everything".into(), data, &ones), single]
}

/// Those of AUC and F1 in which some baseline is at least as good as `scores`.
pub fn unbeaten(scores: &Scores, baselines: &[Outcome]) -> Vec<&'static str> {
    let holds =
        |measure| baselines.iter().any(|baseline| baseline.scores.get(measure) >= scores.get(measure));
    let measures = [("auc", Measure::Auc), ("f1", Measure::F1)];
    measures.into_iter().filter(|&(_, measure)| holds(measure)).map(|(name, _)| name).collect()
}
