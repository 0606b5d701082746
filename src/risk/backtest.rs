//! Scores a method on the last fifth of a project's releases, having trained it on what was known before.

use serde::{Deserialize, Serialize};

use super::error::Error;
use super::examples::{Example, Examples, rarer_class};
use super::forecast::{Forecaster, LEAST_OF_A_CLASS};
use crate::config::Horizon;
use crate::learn::scores::{Curves, auc};

/// Probabilities are compared with outcomes in this many ranges of equal width.
const BINS: usize = 10;

/// How a method did. The baseline ranks by `static_total_tokens` alone. Where there is a `reason`,
/// there are no scores.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Backtest {
    /// The area under the ROC curve, over all test rows together.
    pub auc: Option<f64>,
    /// The same for the baseline.
    pub baseline_auc: Option<f64>,
    /// Why there are no scores.
    pub reason: Option<String>,
    /// The mean of each release's own AUC, which does not ask how busy the next releases will be.
    pub release_auc: Option<f64>,
    /// The same for the baseline.
    pub baseline_release_auc: Option<f64>,
    /// The AUC of the same probabilities for `label_missed_fix`, if ten or more test rows have it.
    pub missed_fix_auc: Option<f64>,
    /// The same for the baseline.
    pub baseline_missed_fix_auc: Option<f64>,
    /// The gap between predicted and observed shares, averaged over the rows of `calibration`.
    pub calibration_error: Option<f64>,
    /// Of the riskiest tenth of each release's groups, the share that was changed inconsistently.
    pub top_tenth_rate: Option<f64>,
    /// The test releases, oldest first.
    pub releases: Vec<String>,
    /// The rows that were scored.
    pub rows: usize,
    /// Those that were changed inconsistently within the horizon.
    pub harmful_rows: usize,
    /// Those with a missed fix within the horizon.
    pub missed_fix_rows: usize,
    /// False positive rate against recall.
    pub roc: Vec<[f64; 2]>,
    /// The same for the baseline.
    pub baseline_roc: Vec<[f64; 2]>,
    /// The ranges of probability that hold a row.
    pub calibration: Vec<CalibrationBin>,
}

/// The test rows within one range of probability.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CalibrationBin {
    /// Their mean probability.
    pub predicted: f64,
    /// The share that was changed inconsistently.
    pub observed: f64,
    /// How many there are.
    pub rows: usize,
}

impl Backtest {
    /// Whether the method beat size alone by more than rounding.
    pub fn beats_size(&self) -> bool {
        self.auc.zip(self.baseline_auc).is_some_and(|(auc, baseline)| auc >= baseline + 0.01)
    }

    pub(super) fn refused(reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..Self::default() }
    }

    /// Scores the forecaster that `train` makes from the early rows.
    pub(super) fn run(
        examples: &Examples,
        train: impl FnOnce() -> Result<Forecaster, Error>,
    ) -> Result<Self, Error> {
        let test = &examples.test;
        if examples.tested.is_empty() {
            let needed = match examples.horizon {
                Horizon::Releases(ahead) => format!("{} releases in a row", ahead + 1),
                days => format!("releases over more than {days}"),
            };
            return Ok(Self::refused(format!("too little history; it takes {needed}")));
        }
        let (harmful, missed): (Vec<bool>, Vec<bool>) =
            test.iter().map(|row| (row.harmful, row.missed_fix)).unzip();
        let counted = Self {
            releases: examples.tested.clone(),
            rows: test.len(),
            harmful_rows: test.iter().filter(|row| row.harmful).count(),
            missed_fix_rows: test.iter().filter(|row| row.missed_fix).count(),
            ..Self::default()
        };
        if rarer_class(test) < LEAST_OF_A_CLASS {
            let reason = format!(
                "too little history; it takes {LEAST_OF_A_CLASS} recent cases with an inconsistent change and as many without, not {} and {}",
                counted.harmful_rows,
                counted.rows - counted.harmful_rows
            );
            return Ok(Self { reason: Some(reason), ..counted });
        }
        let chances = train()?.predict(test)?;
        let sizes: Vec<f64> = test.iter().map(|row| row.get("static_total_tokens").into()).collect();
        let calibration = calibration(&chances, &harmful);
        let gaps = calibration.iter().map(|bin| (bin.predicted - bin.observed).abs() * bin.rows as f64);
        let has_missed_fixes = |_: &f64| counted.missed_fix_rows >= LEAST_OF_A_CLASS;
        Ok(Self {
            auc: auc(&chances, &harmful),
            baseline_auc: auc(&sizes, &harmful),
            release_auc: release_auc(test, &chances),
            baseline_release_auc: release_auc(test, &sizes),
            missed_fix_auc: auc(&chances, &missed).filter(has_missed_fixes),
            baseline_missed_fix_auc: auc(&sizes, &missed).filter(has_missed_fixes),
            calibration_error: Some(gaps.sum::<f64>() / test.len() as f64),
            top_tenth_rate: top_tenth_rate(test, &chances),
            roc: Curves::new(&chances, &harmful).roc,
            baseline_roc: Curves::new(&sizes, &harmful).roc,
            calibration,
            ..counted
        })
    }
}

/// Each release's scores and labels.
fn by_release<'a>(
    rows: &'a [Example],
    mut scores: &'a [f64],
) -> impl Iterator<Item = (&'a [f64], Vec<bool>)> {
    rows.chunk_by(|a, b| a.release == b.release).filter_map(move |rows| {
        Some((scores.split_off(..rows.len())?, rows.iter().map(|row| row.harmful).collect()))
    })
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

fn release_auc(rows: &[Example], scores: &[f64]) -> Option<f64> {
    mean(by_release(rows, scores).filter_map(|(scores, labels)| auc(scores, &labels)))
}

fn top_tenth_rate(rows: &[Example], scores: &[f64]) -> Option<f64> {
    mean(by_release(rows, scores).flat_map(|(scores, labels)| {
        let mut ranked: Vec<_> = scores.iter().zip(labels).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(a.0));
        ranked.into_iter().take(scores.len().div_ceil(10)).map(|(_, label)| f64::from(label))
    }))
}

fn calibration(chances: &[f64], labels: &[bool]) -> Vec<CalibrationBin> {
    let mut bins = [CalibrationBin::default(); BINS];
    for (&chance, &label) in chances.iter().zip(labels) {
        let bin = &mut bins[((chance * BINS as f64) as usize).min(BINS - 1)];
        bin.rows += 1;
        bin.predicted += (chance - bin.predicted) / bin.rows as f64;
        bin.observed += (f64::from(label) - bin.observed) / bin.rows as f64;
    }
    bins.into_iter().filter(|bin| bin.rows > 0).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::GenealogyId;

    #[test]
    fn scores_can_be_checked_by_eye() {
        let row = |(release, harmful)| Example {
            release,
            depth: release,
            genealogy: GenealogyId::new(0),
            features: Vec::new(),
            harmful,
            missed_fix: false,
        };
        // The first release is ranked rightly, the second wrongly, and the third has one class.
        let rows = [(1, true), (1, false), (2, true), (2, false), (3, false)].map(row);
        let chances = [1.0, 0.25, 0.25, 0.5, 0.25];
        assert_eq!(release_auc(&rows, &chances), Some(0.5));
        assert_eq!(top_tenth_rate(&rows, &chances), Some(1.0 / 3.0));
        let bins = calibration(&chances, &rows.each_ref().map(|row| row.harmful));
        let rounded: Vec<_> =
            bins.iter().map(|bin| (bin.predicted, (bin.observed * 100.0) as u8, bin.rows)).collect();
        assert_eq!(rounded, [(0.25, 33, 3), (0.5, 0, 1), (1.0, 100, 1)]);
    }
}
