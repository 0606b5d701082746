//! How good predictions are: the confusion matrix, its ratios, and the ROC and precision-recall curves.

use serde::{Deserialize, Serialize};

use super::math::{descending, mean_and_deviation};

/// A row is flagged as positive when its probability is above this.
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
        let mut counts = Self::default();
        for (&probability, &label) in probabilities.iter().zip(labels) {
            *match (probability > THRESHOLD, label) {
                (true, true) => &mut counts.true_positives,
                (true, false) => &mut counts.false_positives,
                (false, true) => &mut counts.false_negatives,
                (false, false) => &mut counts.true_negatives,
            } += 1;
        }
        counts
    }
}

/// One of the [`Scores`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Measure {
    Accuracy,
    Precision,
    Recall,
    F1,
    Auc,
    GMean,
}

/// The usual scores, for the positive class. A ratio of no rows is zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Scores {
    /// The share of rows that were classed rightly.
    pub accuracy: f64,
    /// The share of flagged rows that are positive.
    pub precision: f64,
    /// The share of positive rows that were flagged.
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
    /// The area under the ROC curve; NaN (in JSON, null) where the rows hold one class.
    pub auc: f64,
    /// The geometric mean of the two classes' recalls.
    pub g_mean: f64,
}

fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl Scores {
    /// Scores predicted probabilities against the labels.
    pub fn new(probabilities: &[f64], labels: &[bool]) -> Self {
        let Confusion {
            true_positives: hits,
            false_positives: alarms,
            false_negatives: misses,
            true_negatives,
        } = Confusion::new(probabilities, labels);
        let recall = ratio(hits, hits + misses);
        Self {
            accuracy: ratio(hits + true_negatives, labels.len()),
            precision: ratio(hits, hits + alarms),
            recall,
            f1: ratio(2 * hits, 2 * hits + alarms + misses),
            auc: auc(probabilities, labels).unwrap_or(f64::NAN),
            g_mean: (recall * ratio(true_negatives, true_negatives + alarms)).sqrt(),
        }
    }

    /// One score.
    pub fn get(&self, measure: Measure) -> f64 {
        match measure {
            Measure::Accuracy => self.accuracy,
            Measure::Precision => self.precision,
            Measure::Recall => self.recall,
            Measure::F1 => self.f1,
            Measure::Auc => self.auc,
            Measure::GMean => self.g_mean,
        }
    }

    /// The mean and the sample standard deviation of each score, over the parts where it is defined.
    pub fn mean_and_spread(parts: &[Self]) -> (Self, Self) {
        let summary = |pick: fn((f64, f64)) -> f64| {
            let over = |measure| {
                let defined = parts.iter().map(|part| part.get(measure)).filter(|score| !score.is_nan());
                defined.clone().next().map_or(f64::NAN, |_| pick(mean_and_deviation(defined)))
            };
            Self {
                accuracy: over(Measure::Accuracy),
                precision: over(Measure::Precision),
                recall: over(Measure::Recall),
                f1: over(Measure::F1),
                auc: over(Measure::Auc),
                g_mean: over(Measure::GMean),
            }
        };
        (summary(|both| both.0), summary(|both| both.1))
    }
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
    let (mut area, mut last) = (0, [0; 2]);
    for flagged in sweep(scores, labels) {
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
        let expected =
            Scores { accuracy: 0.6, precision: third, recall: third, f1: third, auc: 0.75, g_mean };
        assert_eq!(Scores::new(&PROBABILITIES, &LABELS), expected);
        assert_eq!(auc(&[0.1, 0.2], &[true, true]), None);
    }

    #[test]
    fn tied_scores_are_one_point_of_a_curve() {
        let curves = Curves::new(&PROBABILITIES, &LABELS);
        assert_eq!(curves.roc, [[0.0, 0.0], [0.0, 1.0 / 3.0], [0.5, 2.0 / 3.0], [0.5, 1.0], [1.0, 1.0]]);
        assert_eq!(curves.precision_recall.last(), Some(&[1.0, 0.6]));
    }
}
