//! The signals that speak for or against a finding, and how they add up to a score.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::intent::Intent;
use super::site::Likeness;
use crate::model::{EditKind, Level};

/// The least score of each level.
const LEVELS: [(Level, f64); 3] = [(Level::Error, 0.7), (Level::Warning, 0.35), (Level::Note, 0.015)];
/// An edit that cannot be carried over as it is never fails a gate: these odds are a warning's.
const MOST_IF_MISSING: f32 = 0.7;
/// The log-odds before any signal.
const BIAS: f32 = -12.8;

/// What the two places say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Local {
    pub kind: EditKind,
    pub likeness: Likeness,
    /// The tokens that went and came in the edited function.
    pub churn: u32,
    /// The share of the neighbouring edits that would apply too.
    pub coverage: f32,
    /// A name that the edit needs and the copy lacks.
    pub missing: Option<String>,
    /// The edit uses a name that its file did not know before.
    pub novel: bool,
    /// The copy has something like the added code, at some distance.
    pub perhaps_equivalent: bool,
    /// The edit brings a name that belongs to its own side, or takes one away that belongs to the copy's.
    pub particular: bool,
    /// The two functions are mirror images, such as a reader and a writer.
    pub opposites: bool,
    /// A variable that the added code uses gets its value in another way in the copy.
    pub other_source: bool,
    /// The edited statement hands a message to some function.
    pub message: bool,
    pub outside_functions: bool,
    pub same_function: bool,
    /// How alike the two functions' names are.
    pub namesake: f32,
}

impl Local {
    /// Nothing for or against an edit of this kind.
    pub fn new(kind: EditKind) -> Self {
        Self {
            kind,
            likeness: Likeness::default(),
            churn: 0,
            coverage: 1.0,
            missing: None,
            novel: false,
            perhaps_equivalent: false,
            particular: false,
            opposites: false,
            other_source: false,
            message: false,
            outside_functions: false,
            same_function: false,
            namesake: 0.0,
        }
    }
}

/// What the rest of the tree says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    /// The worth of the seeds that led to the copy; high where the shared code is rare.
    pub rarity: f32,
    /// The other places that got the same edit.
    pub carried: u32,
    /// The other places that lack it and are about as alike, or more.
    pub rivals: u32,
    /// The copy is new with the change.
    pub pasted: bool,
    /// The change touched the copy right by the site.
    pub touched: bool,
}

/// What the commit that made the edit says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Occasion {
    pub intent: Intent,
    /// The source files that it touched.
    pub files: u32,
    /// Its edits in the edited file, cosmetic ones included.
    pub edits: u32,
}

impl Occasion {
    /// A commit with this subject that touched so many source files.
    pub fn commit(subject: &str, files: usize) -> Self {
        Self { intent: Intent::of(subject), files: files as u32, edits: u32::MAX }
    }

    /// A change to so many files that may be uncommitted, or many commits' work.
    pub fn unknown(files: usize) -> Self {
        Self { edits: 3, ..Self::commit("", files.min(2)) }
    }
}

/// What earlier and later releases say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// How often the two functions had had the same edit before.
    pub together: u32,
    /// The other copies that got the edit in later releases.
    pub caught_up: u32,
    /// How long the copy has stood as it is. The worse a fault, the sooner it is found.
    pub days: u32,
    /// The edited function has lost the edit again, or is gone.
    pub faded: bool,
}

/// Everything that is known about one finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub local: Local,
    pub spread: Spread,
    pub occasion: Occasion,
    pub record: Record,
}

/// One signal's name, its value, and what a unit of it adds to the log-odds.
type Term = (&'static str, f32, f32);

fn log(count: u32) -> f32 {
    (1.0 + count as f32).ln()
}

fn flag(flag: bool) -> f32 {
    f32::from(u8::from(flag))
}

fn kind_weight(kind: EditKind) -> f32 {
    match kind {
        EditKind::Release => 1.3,
        EditKind::Guard => 0.5,
        EditKind::Condition => 0.25,
        EditKind::Value => 0.1,
        EditKind::Reorder => 0.0,
        EditKind::Addition => -0.1,
        EditKind::Call => -0.2,
        EditKind::Removal => -0.3,
        EditKind::Width => -0.6,
        EditKind::Replacement => -0.7,
    }
}

fn intent_weight(intent: Intent) -> f32 {
    match intent {
        Intent::Fault => 1.4,
        Intent::Fix => 1.0,
        Intent::Unknown => 0.0,
        Intent::Feature => -0.2,
        Intent::Tidying => -1.0,
    }
}

impl Evidence {
    /// About the best that could be said for a copy of this likeness, before it has been lined up.
    pub fn hoped(kind: EditKind, churn: u32, likeness: f32, rarity: f32, occasion: Occasion) -> Self {
        let statement = (likeness + 0.1).min(1.0);
        let likeness =
            Likeness { near: likeness, weaker_side: likeness, statement, exact: statement, words: 40.0 };
        let local = Local { likeness, churn, namesake: 0.8, ..Local::new(kind) };
        Self { local, spread: Spread { rarity, ..Spread::default() }, occasion, record: Record::default() }
    }

    fn terms(&self) -> [Term; 29] {
        let Self { local, spread, occasion, record } = self;
        [
            ("likeness", local.likeness.near, 5.5),
            ("weaker_side", local.likeness.weaker_side, 0.6),
            ("statement", local.likeness.statement, 2.0),
            ("same_words", local.likeness.exact, 1.0),
            ("extent", log(local.likeness.words as u32), 0.4),
            ("rarity", log(spread.rarity as u32), 0.9),
            ("coverage", local.coverage, 1.0),
            ("namesake", local.namesake, 0.8),
            ("kind", kind_weight(local.kind), 1.0),
            ("intent", intent_weight(occasion.intent), 1.0),
            ("carried", log(spread.carried), 0.1),
            ("together", log(record.together), 0.15),
            ("caught_up", flag(record.caught_up > 0), 0.6),
            ("rivals", log(spread.rivals), -0.45),
            ("churn", log(local.churn), -0.2),
            ("files", log(occasion.files), -1.0),
            ("edits", log(occasion.edits), -0.4),
            ("missing_name", flag(local.missing.is_some()), -1.3),
            ("own_name", flag(local.particular), -2.0),
            ("new_name", flag(local.novel), -0.2),
            ("perhaps_there", flag(local.perhaps_equivalent), -0.9),
            ("opposites", flag(local.opposites), -0.8),
            ("outside_functions", flag(local.outside_functions), -0.8),
            ("other_source", flag(local.other_source), -0.7),
            ("message", flag(local.message), -1.0),
            ("same_function", flag(local.same_function), -0.9),
            ("touched", flag(spread.touched), -0.3),
            ("years", (1.0 + record.days as f32 / 365.0).ln(), -0.2),
            ("faded", flag(record.faded), -0.8),
        ]
    }

    /// The log-odds that the finding is a missed fix.
    pub fn odds(&self) -> f32 {
        let odds = self.terms().into_iter().fold(BIAS, |sum, (_, value, weight)| sum + value * weight);
        if self.local.missing.is_some() { odds.min(MOST_IF_MISSING) } else { odds }
    }

    pub fn score(&self) -> f64 {
        let score = 1.0 / (1.0 + (-f64::from(self.odds())).exp());
        (score * 1000.0).round() / 1000.0
    }

    pub fn level(&self) -> Option<Level> {
        let score = self.score();
        LEVELS.into_iter().find(|&(_, least)| score >= least).map(|(level, _)| level)
    }

    /// The signals that are not zero.
    pub fn signals(&self) -> BTreeMap<String, f64> {
        let set = self.terms().into_iter().filter(|(_, value, _)| *value != 0.0);
        set.map(|(name, value, _)| (name.to_owned(), (f64::from(value) * 1000.0).round() / 1000.0)).collect()
    }

    /// What speaks for the finding, then what speaks against it.
    pub fn reasons(&self) -> Vec<String> {
        let Self { local, spread, occasion, record } = self;
        let some = |count: u32, one: &str, many: &str| match count {
            0 => None,
            1 => Some(one.to_owned()),
            _ => Some(format!("{count} {many}")),
        };
        let when = |holds: bool, text: &str| holds.then(|| text.to_owned());
        let times = some(record.together, "once", "times");
        let reasons = [
            Some(format!("the code round it is {:.0}% alike", 100.0 * local.likeness.near)),
            when(occasion.intent == Intent::Fault, "the commit names a fault"),
            when(occasion.intent == Intent::Fix, "the commit reads as a fix"),
            when(spread.pasted, "the copy is new, and was taken from the code before the edit"),
            some(spread.carried, "another place has the edit", "other places have the edit"),
            some(record.caught_up, "another copy got it later", "other copies got it later"),
            times.map(|times| format!("the two had had the same edit {times} before")),
            local.missing.as_ref().map(|name| format!("but the copy has no `{name}`")),
            when(local.particular, "but the edit names something that sets the two apart"),
            when(local.opposites, "but the two functions do opposite things"),
            when(local.perhaps_equivalent, "but the copy has something like it nearby"),
            when(local.other_source, "but the copy's variables get their values in another way"),
            when(local.message, "but it may only change a message"),
            when(local.same_function, "but its author had both places in sight"),
            when(record.faded, "but the edit itself has not lasted"),
            when(local.likeness.statement < 0.85, "but the statement itself differs"),
            when(local.coverage < 0.7, "but the edits next to it would not apply"),
            when(spread.rarity < 25.0, "but the shared code is commonplace"),
            (spread.rivals >= 3).then(|| format!("but {} other places are as alike", spread.rivals)),
            when(occasion.intent == Intent::Tidying, "but the commit reads as tidying"),
            when(
                occasion.files > 5 || occasion.edits > 15 || local.churn > 100,
                "but it is part of a large change",
            ),
        ];
        reasons.into_iter().flatten().collect()
    }
}
