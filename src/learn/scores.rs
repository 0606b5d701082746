//! How good predictions are: the confusion matrix, its ratios, and the ROC and precision-recall curves.

use std::str::FromStr;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

use super::math::{descending, mean_and_deviation};

/// A row is flagged as positive when its probability is above this, where no cut-off is tuned.
pub const THRESHOLD: f64 = 0.5;

/// A curve is thinned to about this many points.
const CURVE_POINTS: usize = 100;

/// Rows by label and by prediction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Confusion {
    /// Positive and flagged.
    pub true_positives: usize,
    /// Negative but flagged.
    pub false_positives: usize,
    /// Positive but not flagged.
    pub false_negatives: usize,
    /// Negative and not flagged.
    pub true_negatives: usize,
}

impl Confusion {
    /// Counts the rows at [`THRESHOLD`].
    pub fn new(probabilities: &[f64], labels: &[bool]) -> Self {
        Self::count(
            probabilities.iter().zip(labels).map(|(&probability, &label)| (probability > THRESHOLD, label)),
        )
    }

    /// Counts rows, each given as its flag and its label.
    pub fn count(rows: impl IntoIterator<Item = (bool, bool)>) -> Self {
        let mut counts = Self::default();
        for row in rows {
            *match row {
                (true, true) => &mut counts.true_positives,
                (true, false) => &mut counts.false_positives,
                (false, true) => &mut counts.false_negatives,
                (false, false) => &mut counts.true_negatives,
            } += 1;
        }
        counts
    }

    /// NaN for a measure that goes by the order of the rows.
    fn score(self, measure: Measure) -> f64 {
        let Self {
            true_positives: hits,
            false_positives: alarms,
            false_negatives: misses,
            true_negatives: rest,
        } = self;
        match measure {
            Measure::Accuracy => ratio(hits + rest, hits + alarms + misses + rest),
            Measure::Precision => ratio(hits, hits + alarms),
            Measure::Recall => ratio(hits, hits + misses),
            Measure::F1 => ratio(2 * hits, 2 * hits + alarms + misses),
            Measure::GMean => (ratio(hits, hits + misses) * ratio(rest, rest + alarms)).sqrt(),
            Measure::Mcc => {
                let margins = [hits + alarms, hits + misses, rest + alarms, rest + misses];
                let scale = margins.iter().map(|&rows| rows as f64).product::<f64>().sqrt();
                (hits as f64 * rest as f64 - alarms as f64 * misses as f64) / scale.max(1.0)
            }
            Measure::Auc | Measure::PrAuc | Measure::RecallAt20 => f64::NAN,
        }
    }
}

/// One of the [`Scores`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Measure {
    Accuracy,
    Precision,
    Recall,
    F1,
    #[default]
    Auc,
    GMean,
    Mcc,
    PrAuc,
    #[serde(rename = "recall-at-20")]
    RecallAt20,
}

impl FromStr for Measure {
    type Err = serde::de::value::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::deserialize(text.to_lowercase().replace('_', "-").into_deserializer())
    }
}

/// The usual scores, for the positive class. Precision is zero where no row is flagged. A score that
/// needs a class which the rows lack is NaN, and null in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Scores<T = f64> {
    /// The share of rows that were classed rightly.
    pub accuracy: T,
    /// The share of flagged rows that are positive.
    pub precision: T,
    /// The share of positive rows that were flagged.
    pub recall: T,
    /// The harmonic mean of precision and recall.
    pub f1: T,
    /// The area under the ROC curve.
    pub auc: T,
    /// The geometric mean of the two classes' recalls.
    pub g_mean: T,
    /// Matthews' correlation between flags and labels.
    pub mcc: T,
    /// The area under the precision-recall curve, as average precision.
    pub pr_auc: T,
    /// The share of positive rows within the fifth of the lines that have the most probability per line.
    pub recall_at_20: T,
}

fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl<T: Copy> Scores<T> {
    /// A value for each measure.
    pub fn from_fn(value: impl Fn(Measure) -> T) -> Self {
        Self {
            accuracy: value(Measure::Accuracy),
            precision: value(Measure::Precision),
            recall: value(Measure::Recall),
            f1: value(Measure::F1),
            auc: value(Measure::Auc),
            g_mean: value(Measure::GMean),
            mcc: value(Measure::Mcc),
            pr_auc: value(Measure::PrAuc),
            recall_at_20: value(Measure::RecallAt20),
        }
    }

    /// One score.
    pub fn get(&self, measure: Measure) -> T {
        match measure {
            Measure::Accuracy => self.accuracy,
            Measure::Precision => self.precision,
            Measure::Recall => self.recall,
            Measure::F1 => self.f1,
            Measure::Auc => self.auc,
            Measure::GMean => self.g_mean,
            Measure::Mcc => self.mcc,
            Measure::PrAuc => self.pr_auc,
            Measure::RecallAt20 => self.recall_at_20,
        }
    }
}

impl Scores {
    /// Scores predicted probabilities against the labels, with rows flagged above [`THRESHOLD`].
    pub fn new(probabilities: &[f64], labels: &[bool]) -> Self {
        Self::with(probabilities, labels, Confusion::new(probabilities, labels), None)
    }

    /// The same for rows that were flagged as `confusion` counts, and whose `lines` may be known.
    pub fn with(probabilities: &[f64], labels: &[bool], confusion: Confusion, lines: Option<&[f64]>) -> Self {
        let steps = sweep(probabilities, labels);
        let [has_negatives, has_positives] = [false, true].map(|label| labels.contains(&label));
        Self::from_fn(|measure| match measure {
            // Every learner would score zero, which would pull down a mean over releases or projects.
            Measure::Precision | Measure::Recall | Measure::F1 if !has_positives => f64::NAN,
            Measure::GMean | Measure::Mcc if !(has_positives && has_negatives) => f64::NAN,
            Measure::Auc => roc_area(&steps).unwrap_or(f64::NAN),
            Measure::PrAuc => average_precision(&steps),
            Measure::RecallAt20 => lines.map_or(f64::NAN, |lines| recall_at_20(probabilities, labels, lines)),
            _ => confusion.score(measure),
        })
    }

    /// The mean and the sample standard deviation of each score, over the parts where it is defined.
    pub fn mean_and_spread(parts: &[Self]) -> (Self, Self) {
        let summary = |measure| {
            let defined = parts.iter().map(|part| part.get(measure)).filter(|score| !score.is_nan());
            defined.clone().next().map_or((f64::NAN, f64::NAN), |_| mean_and_deviation(defined))
        };
        (Self::from_fn(|measure| summary(measure).0), Self::from_fn(|measure| summary(measure).1))
    }
}

/// The cut-off that gives these rows their best `measure`, of those that flag some rows and not all.
/// There is none where all score alike, or all are of one class.
pub fn best_cutoff(scores: &[f64], labels: &[bool], measure: Measure) -> Option<f64> {
    let (steps, order) = (sweep(scores, labels), descending(scores));
    let (&[negatives, positives], cuts) = steps.split_last().filter(|(all, _)| !all.contains(&0))?;
    let score = |&[alarms, hits]: &[usize; 2]| {
        let confusion = Confusion {
            true_positives: hits,
            false_positives: alarms,
            false_negatives: positives - hits,
            true_negatives: negatives - alarms,
        };
        confusion.score(measure)
    };
    let flagged: usize = cuts.iter().rev().max_by(|a, b| score(a).total_cmp(&score(b)))?.iter().sum();
    let (above, below) = (scores[order[flagged - 1]], scores[order[flagged]]);
    Some(Some(above.midpoint(below)).filter(|&middle| middle < above).unwrap_or(below))
}

fn average_precision(steps: &[[usize; 2]]) -> f64 {
    let (mut sum, mut found) = (0.0, 0);
    for &[alarms, hits] in steps {
        sum += (hits - found) as f64 * ratio(hits, hits + alarms);
        found = hits;
    }
    sum / found as f64
}

/// Rows are read by falling probability per line (Mende and Koschke, 2010). Those that the limit cuts
/// through count in proportion. A row has at least one line.
fn recall_at_20(probabilities: &[f64], labels: &[bool], lines: &[f64]) -> f64 {
    let size = |row: usize| lines[row].max(1.0);
    let density: Vec<_> = (0..labels.len()).map(|row| probabilities[row] / size(row)).collect();
    let (mut budget, mut found) = (0.2 * (0..labels.len()).map(size).sum::<f64>(), 0.0);
    for tied in descending(&density).chunk_by(|&a, &b| density[a] == density[b]) {
        let cost: f64 = tied.iter().map(|&row| size(row)).sum();
        found += (budget / cost).clamp(0.0, 1.0) * tied.iter().filter(|&&row| labels[row]).count() as f64;
        budget -= cost;
    }
    found / labels.iter().filter(|&&label| label).count() as f64
}

/// The negative and the positive rows flagged so far, as the threshold falls past each distinct score.
fn sweep(scores: &[f64], labels: &[bool]) -> Vec<[usize; 2]> {
    let mut flagged = [0; 2];
    let step = |tied: &[usize]| {
        tied.iter().for_each(|&row| flagged[usize::from(labels[row])] += 1);
        flagged
    };
    descending(scores).chunk_by(|&a, &b| scores[a] == scores[b]).map(step).collect()
}

/// The chance that a positive row scores higher than a negative one, ties counting half. `None`
/// unless both classes occur. `scores` and `labels` have one length.
pub fn auc(scores: &[f64], labels: &[bool]) -> Option<f64> {
    roc_area(&sweep(scores, labels))
}

fn roc_area(steps: &[[usize; 2]]) -> Option<f64> {
    let (mut area, mut last) = (0, [0; 2]);
    for &flagged in steps {
        area += (flagged[0] - last[0]) * (flagged[1] + last[1]);
        last = flagged;
    }
    (!last.contains(&0)).then(|| ratio(area, 2 * last[0] * last[1]))
}

/// Points to plot, each `[x, y]`. Both are empty unless both classes occur.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Curves {
    /// False positive rate against recall, from (0, 0) to (1, 1).
    pub roc: Vec<[f64; 2]>,
    /// Recall against precision.
    pub precision_recall: Vec<[f64; 2]>,
}

impl Curves {
    /// The curves of `scores`, thinned evenly along the ROC curve's length.
    pub fn new(scores: &[f64], labels: &[bool]) -> Self {
        let steps = sweep(scores, labels);
        let Some(&[negatives, positives]) = steps.last().filter(|all| !all.contains(&0)) else {
            return Self::default();
        };
        let rates = |&[alarms, hits]: &[usize; 2]| [ratio(alarms, negatives), ratio(hits, positives)];
        let stretch = |step| (rates(step).iter().sum::<f64>() * CURVE_POINTS as f64 / 2.0) as usize;
        let stretches: Vec<_> = steps.iter().map(|step| (stretch(step), step)).collect();
        let kept = || stretches.chunk_by(|a, b| a.0 == b.0).map(|same| same[same.len() - 1].1);
        Self {
            roc: std::iter::once([0.0; 2]).chain(kept().map(rates)).collect(),
            precision_recall: kept()
                .map(|step| [rates(step)[1], ratio(step[1], step[0] + step[1])])
                .collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROBABILITIES: [f64; 5] = [0.9, 0.6, 0.6, 0.2, 0.1];
    const LABELS: [bool; 5] = [true, true, false, true, false];

    #[test]
    fn scores_can_be_checked_by_eye() {
        let (third, g_mean) = (2.0 / 3.0, (1.0f64 / 3.0).sqrt());
        let scores = Scores::new(&PROBABILITIES, &LABELS);
        let Scores { accuracy, precision, recall, f1, .. } = scores;
        assert_eq!(
            [accuracy, precision, recall, f1, scores.auc, scores.g_mean],
            [0.6, third, third, third, 0.75, g_mean]
        );
        assert_eq!(auc(&[0.1, 0.2], &[true, true]), None);
    }

    /// The values are those of scikit-learn's `matthews_corrcoef` and `average_precision_score`, and of
    /// numpy's `interp` on the cumulated lines and positives.
    #[test]
    fn scores_agree_with_scikit_learn() {
        let probabilities: Vec<_> = (0..60).map(|row| f64::from(row * 37 % 23) / 23.0).collect();
        let labels: Vec<_> = (0..60).map(|row| row * 37 % 23 + row * 11 % 17 > 22).collect();
        let lines: Vec<_> = (0..60).map(|row| f64::from(5 + row * row % 41)).collect();
        let scores =
            Scores::with(&probabilities, &labels, Confusion::new(&probabilities, &labels), Some(&lines));
        for (found, expected) in
            [(scores.mcc, 0.6367310179), (scores.pr_auc, 0.8573338909), (scores.recall_at_20, 0.6341137124)]
        {
            assert!((found - expected).abs() < 1e-9, "{found} {expected}");
        }
    }

    #[test]
    fn a_part_without_a_positive_row_does_not_lower_the_mean() {
        let parts = [[true, false], [false, false]].map(|labels| Scores::new(&[0.9, 0.1], &labels));
        let Scores { accuracy, precision, recall, f1, g_mean, mcc, .. } = Scores::mean_and_spread(&parts).0;
        assert_eq!((accuracy, [precision, recall, f1, g_mean, mcc]), (0.75, [1.0; 5]));
    }

    #[test]
    fn the_best_cutoff_never_flags_every_row() {
        assert_eq!(best_cutoff(&PROBABILITIES, &LABELS, Measure::F1), Some(0.2f64.midpoint(0.1)));
        assert_eq!(best_cutoff(&[0.75, 0.25, 0.25], &[false, true, true], Measure::F1), Some(0.5));
        assert_eq!(best_cutoff(&[0.3, 0.3], &[false, true], Measure::F1), None);
    }

    #[test]
    fn tied_scores_are_one_point_of_a_curve() {
        let curves = Curves::new(&PROBABILITIES, &LABELS);
        assert_eq!(curves.roc, [[0.0, 0.0], [0.0, 1.0 / 3.0], [0.5, 2.0 / 3.0], [0.5, 1.0], [1.0, 1.0]]);
        assert_eq!(curves.precision_recall.last(), Some(&[1.0, 0.6]));
    }
}
