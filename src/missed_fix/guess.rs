//! Guesses from tokens alone what a place could score. Lining a place up costs a hundred times as much, and
//! in a whole history only one place in some hundreds becomes a finding.

use super::locate::Lead;
use super::signals::Signal::*;
use super::signals::Signals;
use super::{FileChange, Weights, purpose};
use crate::model::Moment;
use crate::similarity::Hunk;

/// How far below the least log-odds a guess may be.
const MARGIN: f32 = 0.1;
/// Hardly any place is rarer than this.
const GREAT_RARITY: f32 = 250.0;
/// How alike the edited statements are taken to be, where a place does not hold the very tokens.
const UNSURE: f32 = 0.55;

/// What is known of a commit before any of its files is read.
pub struct Guess<'a> {
    weights: &'a Weights,
    /// The signals that the commit alone gives.
    pub known: Signals,
    files: usize,
    /// What the other signals must add to the log-odds for a finding.
    needed: f32,
}

impl<'a> Guess<'a> {
    /// The commit is given by its message, its moment and how many source files it touched. `least` is the
    /// least score of a finding, and `date` the tree's Unix time.
    pub fn new(
        (message, made, files): (&str, &Moment, usize),
        weights: &'a Weights,
        least: f64,
        date: Option<i64>,
    ) -> Self {
        let mut known = Signals::default();
        purpose::of_message(message, &mut known);
        let days = made.days_until(date);
        known.set(Years, days.map_or(0.0, |days| (days as f32 / 365.0).ln_1p()));
        known.count(Files, files.saturating_sub(1));
        let needed = (least / (1.0 - least)).ln() as f32 - MARGIN - weights.odds(&known);
        Self { weights, known, files, needed }
    }

    /// Whether the commit is so large, or so old, that no place could score enough.
    pub fn is_hopeless(&self) -> bool {
        self.of_commit(1) + self.of_place(1.0, GREAT_RARITY, true) < self.needed
    }

    /// How rare a place must be, if all else speaks for it, to be worth lining up with a hunk.
    pub fn least_rarity(&self, change: &FileChange, hunk: &Hunk) -> Option<f32> {
        let short = self.needed - self.of_hunk(change, hunk) - self.of_place(1.0, 0.0, true);
        let least = (short / self.weights.sum(&[(Rarity, 1.0), (Extent, 1.0)]).max(f32::EPSILON)).exp_m1();
        (least <= GREAT_RARITY).then_some(least)
    }

    /// Whether a lead is worth following. `is_own` says that it is most likely the edited code itself.
    pub fn promises(&self, change: &FileChange, hunk: &Hunk, lead: &Lead, is_own: bool) -> bool {
        let own = [Reworked, SameFunction, SameFile].map(|signal| (signal, f32::from(is_own)));
        let place = self.of_place(lead.likeness, lead.rarity, lead.holds_old);
        self.of_hunk(change, hunk) + place + self.weights.sum(&own) >= self.needed
    }

    /// Given the hunks in one of its files.
    fn of_commit(&self, hunks: usize) -> f32 {
        self.weights.sum(&[(Hunks, ((hunks + self.files).saturating_sub(2) as f32).ln_1p())])
    }

    fn of_hunk(&self, change: &FileChange, hunk: &Hunk) -> f32 {
        let (old, new) = (&change.old.parsed.tokens.kinds, &change.new.parsed.tokens.kinds);
        let size = ((hunk.old.len() + hunk.new.len()) as f32 / 3.0).ln_1p();
        self.of_commit(change.hunks.len())
            + self.weights.sum(&[
                (Size, size),
                (Churn, size),
                (Removal, hunk.new.is_empty().into()),
                (Substitution, (old[hunk.old.clone()] == new[hunk.new.clone()]).into()),
            ])
    }

    fn of_place(&self, likeness: f32, rarity: f32, holds_old: bool) -> f32 {
        let sure = if holds_old { 1.0 } else { UNSURE };
        self.weights.sum(&[
            (Likeness, likeness),
            (WeakerSide, likeness),
            (SameWords, likeness),
            (Statement, sure),
            (Clarity, sure),
            (Coverage, 1.0),
            (Rarity, rarity.ln_1p()),
            (Extent, rarity.ln_1p()),
        ])
    }
}
