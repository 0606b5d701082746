//! Where the line between flagged and other rows is drawn.

use std::str::FromStr;

use super::scores::Measure;

/// How the probability above which a row is flagged is arrived at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cutoff {
    /// The one that gives the training rows their best score.
    Tuned(Measure),
    /// This one.
    Fixed(f64),
}

impl Default for Cutoff {
    fn default() -> Self {
        Self::Tuned(Measure::F1)
    }
}

impl FromStr for Cutoff {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (text.parse(), text.parse()) {
            (Ok(measure @ (Measure::F1 | Measure::GMean | Measure::Mcc | Measure::Accuracy)), _) => {
                Ok(Self::Tuned(measure))
            }
            (_, Ok(probability @ 0.0..=1.0)) => Ok(Self::Fixed(probability)),
            _ => Err("give a probability such as 0.5, or the score to tune for: f1, g-mean, mcc or accuracy"),
        }
    }
}
