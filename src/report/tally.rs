//! Says how much was analysed, and what was not.

use std::io::{self, Write};

use super::terminal::{FAINT, clean, count, number, paint};
use crate::detect::CROWD;
use crate::language;
use crate::model::Tally;

/// How many files of a kind are named in text.
const NAMED: usize = 5;

/// "412 files, 180,000 lines".
pub fn size(tally: &Tally) -> String {
    format!("{}, {}", count(tally.files as usize, "file"), count(tally.lines as usize, "line"))
}

/// One sentence for each kind of thing that was left out, skipped or cut short.
pub fn omissions(tally: &Tally) -> Vec<String> {
    let left = tally.left_out;
    let kinds = [
        (left.tests, "test"),
        (left.examples, "example"),
        (left.vendored, "vendored"),
        (left.generated, "generated"),
    ];
    let kinds: Vec<String> = kinds
        .iter()
        .filter(|kind| kind.0 > 0)
        .map(|(n, kind)| format!("{} {kind}", number(*n as usize)))
        .collect();
    let mut lines = Vec::new();
    if tally.files == 0 && kinds.is_empty() && left.excluded == 0 && tally.skipped.is_empty() {
        let languages: Vec<_> = language::all().map(language::name).collect();
        lines.push(format!("No source in a supported language: {}.", languages.join(", ")));
    }
    if !kinds.is_empty() {
        lines.push(format!("Files left out: {}; --no-default-excludes keeps them.", kinds.join(", ")));
    }
    if left.excluded > 0 {
        lines.push(format!("Left out by `exclude`: {}.", count(left.excluded as usize, "file")));
    }
    lines.extend(
        tally
            .skipped
            .iter()
            .take(NAMED)
            .map(|file| format!("Skipped {}: {}.", clean(&file.path), file.reason)),
    );
    if tally.skipped.len() > NAMED {
        lines
            .push(format!("Skipped {} more; --format json lists them.", number(tally.skipped.len() - NAMED)));
    }
    if !tally.paths_with_errors.is_empty() {
        let named: Vec<_> = tally.paths_with_errors.iter().take(NAMED).map(|path| clean(path)).collect();
        let others = match tally.paths_with_errors.len() - named.len() {
            0 => String::new(),
            others => format!(" and {} more; --format json lists them", number(others)),
        };
        lines.push(format!("Parsed with errors, keeping what could be read: {}{others}.", named.join(", ")));
    }
    if tally.crowded > 0 {
        lines.push(format!(
            "Not compared with all their clones, which are {CROWD} or more: {}.",
            count(tally.crowded as usize, "fragment")
        ));
    }
    lines
}

/// Prints [`omissions`], faintly.
pub fn write_omissions(out: &mut dyn Write, tally: &Tally) -> io::Result<()> {
    omissions(tally).iter().try_for_each(|line| writeln!(out, "{}", paint(FAINT, line)))
}
