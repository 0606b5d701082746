//! Says why a group stands where it does. A theme's weight is how far the probability moves when its
//! features are set to the medians of today's groups, which works for any model.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::error::Error;
use super::examples::Example;
use super::forecast::Forecaster;
use crate::dataset::feature_columns;
use crate::metrics::LATEST;
use crate::model::GenealogyId;

/// One group's risk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Risk {
    /// The group.
    pub genealogy: GenealogyId,
    /// The chance that one copy gets an edit that another lacks, within the horizon.
    pub probability: f64,
    /// Two or three facts that do most to put it above, or below, the project's middling group.
    pub reasons: Vec<String>,
}

/// Related features, such as those of size, and the phrase that explains them to the user.
pub struct Theme {
    /// The starts of the features' names.
    prefixes: &'static [&'static str],
    /// The fact, if there is one that speaks for a high risk (`true`) or for a low one.
    phrase: fn(&Example, bool) -> Option<String>,
}

/// The first [`CODE_THEMES`] need no history.
#[rustfmt::skip]
pub const THEMES: [Theme; 7] = [
    Theme { phrase: size, prefixes: &["static_total", "static_tokens", "static_lines", "static_names", "static_calls", "static_statements", "static_halstead"] },
    Theme { phrase: drift, prefixes: &["static_clone_type", "static_similarity", "static_size_gap", "static_unshared"] },
    Theme { phrase: spread, prefixes: &["static_copies", "static_files", "static_folders", "static_functions"] },
    Theme { phrase: record, prefixes: &["evolution_inconsistent", "evolution_late", "evolution_change"] },
    Theme { phrase: edits, prefixes: &["evolution_copy_quiet", "evolution_copy_edit", "evolution_copy_latest"] },
    Theme { phrase: age, prefixes: &["evolution_age", "evolution_copy_age"] },
    Theme { phrase: files, prefixes: &["evolution_file", "evolution_commits"] },
];

pub const CODE_THEMES: usize = 3;

fn whole(row: &Example, name: &str) -> usize {
    row.get(name).round() as usize
}

fn size(row: &Example, _: bool) -> Option<String> {
    Some(format!("{} lines in all", whole(row, "static_total_lines")))
}

fn drift(row: &Example, high: bool) -> Option<String> {
    let apart = (100.0 - 100.0 * row.get("static_similarity")).round().max(1.0);
    match (whole(row, "static_clone_type"), high) {
        (1, false) => Some("identical copies".into()),
        (2, false) => Some("only names or values differ".into()),
        (3, false) => Some(format!("only {apart}% apart")),
        (3, true) => Some(format!("already {apart}% apart")),
        _ => {
            Some(whole(row, "static_unshared_names")).filter(|&n| n > 1).map(|n| format!("{n} names differ"))
        }
    }
}

fn spread(row: &Example, _: bool) -> Option<String> {
    Some(match (whole(row, "static_copies"), whole(row, "static_files")) {
        (copies, 1) => format!("{copies} copies in one file"),
        (copies, files) => format!("{copies} copies in {files} files"),
    })
}

fn record(row: &Example, high: bool) -> Option<String> {
    match (whole(row, "evolution_inconsistent"), high) {
        (0, false) if row.depth > 0 => Some("never changed inconsistently".into()),
        (1, true) => Some("changed inconsistently once".into()),
        (times @ 2.., true) => Some(format!("changed inconsistently {times} times")),
        _ => None,
    }
}

/// "3 of the last 5 releases", for a feature that counts among the latest releases.
fn of_latest(row: &Example, name: &str) -> Option<String> {
    match (whole(row, name), row.depth.min(LATEST as usize)) {
        (0, _) => None,
        (_, 1) => Some("the last release".into()),
        (count, of) if count == of => Some(format!("each of the last {of} releases")),
        (count, of) => Some(format!("{count} of the last {of} releases")),
    }
}

fn edits(row: &Example, high: bool) -> Option<String> {
    match (high, whole(row, "evolution_copy_edits"), whole(row, "evolution_copy_quiet")) {
        (true, count, _) => (of_latest(row, "evolution_copy_latest_edits")
            .map(|when| format!("edited in {when}")))
        .or((count > 1).then(|| format!("{count} edits so far"))),
        (false, _, quiet) => (quiet > 1).then(|| format!("not edited in {quiet} releases")),
    }
}

fn age(row: &Example, high: bool) -> Option<String> {
    let (group, copy) = (whole(row, "evolution_age"), whole(row, "evolution_copy_age"));
    // Code from the first release may be far older than its count of releases says.
    match (high, copy.min(group)) {
        (false, _) => (group > 1).then(|| format!("a group for {group} releases")),
        (true, age) if age == row.depth || age > 2 * LATEST as usize => None,
        (true, age) => {
            let what = if age == copy { "a copy was added" } else { "became a group" };
            Some(match age {
                0 => format!("{what} in the last release"),
                1 => format!("{what} 1 release ago"),
                _ => format!("{what} {age} releases ago"),
            })
        }
    }
}

fn files(row: &Example, high: bool) -> Option<String> {
    let is_one = whole(row, "static_files") == 1;
    match (of_latest(row, "evolution_file_latest_changes"), high) {
        (Some(when), true) => {
            Some(format!("{} file changed in {when}", if is_one { "its" } else { "a copy's" }))
        }
        (None, false) if row.depth >= LATEST as usize => Some(format!(
            "its {} quiet for {LATEST} releases",
            if is_one { "file has been" } else { "files have been" }
        )),
        _ => None,
    }
}

/// The middle one of the known values, or NaN.
pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut known: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
    known.sort_unstable_by(f64::total_cmp);
    match known.len() {
        0 => f64::NAN,
        count => known[(count - 1) / 2].midpoint(known[count / 2]),
    }
}

impl Theme {
    /// The rows, as they would be if they were all middling in this theme.
    fn levelled(&self, rows: &[Example]) -> Vec<Example> {
        let mut rows = rows.to_vec();
        for (at, (name, _)) in feature_columns().enumerate() {
            if self.prefixes.iter().any(|prefix| name.starts_with(prefix)) {
                let middle = median(rows.iter().map(|row| row.features[at].into())) as f32;
                rows.iter_mut().for_each(|row| row.features[at] = middle);
            }
        }
        rows
    }
}

/// The risks of one release's groups, the highest first.
pub fn risks(forecaster: &Forecaster, rows: &[Example], themes: &[Theme]) -> Result<Vec<Risk>, Error> {
    let chances = forecaster.predict(rows)?;
    let levelled = themes.par_iter().map(|theme| forecaster.predict(&theme.levelled(rows)));
    let levelled: Vec<Vec<f64>> = levelled.collect::<Result<_, _>>()?;
    let middle = median(chances.iter().copied());
    let risk = |(at, row): (usize, &Example)| {
        let high = chances[at] >= middle;
        let weight = |without: &[f64]| (chances[at] - without[at]) * if high { 1.0 } else { -1.0 };
        let mut facts: Vec<(f64, String)> = (themes.iter().zip(&levelled))
            .filter_map(|(theme, without)| Some((weight(without), (theme.phrase)(row, high)?)))
            .collect();
        facts.sort_by(|a, b| b.0.total_cmp(&a.0));
        facts.truncate(facts.iter().filter(|(weight, _)| *weight > 0.0).count().clamp(2, 3));
        let reasons = facts.into_iter().map(|(_, phrase)| phrase).collect();
        Risk { genealogy: row.genealogy, probability: chances[at], reasons }
    };
    let mut risks: Vec<Risk> = rows.iter().enumerate().map(risk).collect();
    risks.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    Ok(risks)
}
