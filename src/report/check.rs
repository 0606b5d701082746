//! The result of `check`, as text and as JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::findings::{self, text};
use super::json;
use super::risk::{self, NewGroup};
use super::terminal::{FAINT, HEADING, KEY, clean, count, paint};
use crate::model::{Finding, LeftOut, Level, Skipped, passes};
use crate::pipeline::check::{Check, Unchecked};
use crate::pipeline::risk::NewGroups;
use crate::source::Comparison;

/// The notes that are listed unless all are asked for.
const MOST_NOTES: usize = 5;
/// The unchecked files that are named for each reason.
const MOST_PATHS: usize = 3;
/// A note with a lower score is only counted.
const LEAST_LISTED: f64 = 0.05;

/// A check as it is reported.
pub struct Outcome<'a> {
    /// What was compared.
    pub comparison: &'a Comparison,
    /// What was found, without the accepted findings.
    pub check: &'a Check,
    /// The findings that the project has accepted.
    pub accepted: &'a [Finding],
    /// The least level that fails the gate.
    pub fail_on: Option<Level>,
    /// The new clone groups, if they were asked for. They never fail the gate.
    pub new_groups: Option<&'a NewGroups>,
}

/// What the commands that are suggested need.
pub struct Hints<'a> {
    /// The flags with which another command sees the same findings, each after a space.
    pub flags: &'a str,
    /// The command that applies a patch.
    pub apply: &'a str,
}

/// Prints the errors and warnings with their code, the best notes a line each, and a summary. With
/// `all`, or where notes fail the gate, notes get their code too.
pub fn text(out: &mut dyn Write, outcome: &Outcome<'_>, all: bool, hints: &Hints<'_>) -> io::Result<()> {
    let Outcome { check, accepted, fail_on, new_groups, .. } = outcome;
    new_groups.iter().try_for_each(|new| risk::new_groups(out, new))?;
    let in_full = |finding: &Finding| all || finding.level > Level::Note || *fail_on == Some(Level::Note);
    let (full, notes) = check.findings.split_at(check.findings.partition_point(in_full));
    text::full(out, full, all)?;
    let notes = &notes[..notes.partition_point(|note| note.score >= LEAST_LISTED)];
    if !notes.is_empty() {
        writeln!(
            out,
            "{} {}",
            paint(HEADING, "Weak evidence"),
            paint(FAINT, "(--all shows each with its code)")
        )?;
        text::brief(out, notes.iter().take(MOST_NOTES))?;
        writeln!(out)?;
    }

    let found = match findings::tally(&check.findings) {
        tally if tally.is_empty() => "No missed fix".to_owned(),
        tally => tally,
    };
    let accepted = if accepted.is_empty() { String::new() } else { format!(", {} accepted", accepted.len()) };
    writeln!(out, "{}{accepted} ({}).", paint(HEADING, found), clean(&compared(outcome)))?;
    check.unchecked.iter().try_for_each(|it| writeln!(out, "{}", clean(&unchecked(it))))?;
    if let Some(first) = full.first() {
        if full.iter().any(|finding| finding.patch.is_some()) {
            writeln!(
                out,
                "To carry the edits over, add {}",
                paint(KEY, clean(&format!("--format patch | {}", hints.apply)))
            )?;
        }
        let accept = format!("clonefate accept {}{} --reason TEXT", first.id, clean(hints.flags));
        writeln!(out, "To keep a copy as it is, run {}", paint(KEY, accept))?;
    }
    Ok(())
}

/// What a check compared, and then what it did not look at, a sentence each.
pub fn summary(outcome: &Outcome<'_>) -> Vec<String> {
    [format!("Checked {}.", compared(outcome))]
        .into_iter()
        .chain(outcome.check.unchecked.iter().map(unchecked))
        .collect()
}

fn compared(Outcome { comparison, check, .. }: &Outcome<'_>) -> String {
    format!("{} against {}: {}", comparison.target_name, comparison.base_name, scope(check))
}

/// What a check looked at, in a few words.
pub(super) fn scope(check: &Check) -> String {
    let commits =
        if check.commits > 1 { format!(", from {}", count(check.commits, "commit")) } else { String::new() };
    let rest = if check.unchecked.is_empty() { format!("{commits}, none left out") } else { commits };
    match (check.changed_files, check.edits) {
        (0, _) if check.tally.files == 0 => "no source file that is checked".to_owned(),
        (0, _) if check.unchecked.is_empty() => "no source file changed".to_owned(),
        (0, _) => "no file that is checked changed".to_owned(),
        (files, 0) => format!("no edit to existing code in {}{rest}", count(files, "changed file")),
        (files, edits) => format!("{} in {}{rest}", count(edits, "edit"), count(files, "changed file")),
    }
}

/// One sentence on some files that were not checked.
pub(super) fn unchecked(Unchecked { reason, paths }: &Unchecked) -> String {
    let named = paths[..paths.len().min(MOST_PATHS)].join(", ");
    let more = if paths.len() > MOST_PATHS {
        format!(" and {} more", paths.len() - MOST_PATHS)
    } else {
        String::new()
    };
    format!("Not checked: {} {reason}: {named}{more}", count(paths.len(), "changed file"))
}

/// Prints the result as one object.
pub fn json(out: &mut dyn Write, outcome: &Outcome<'_>) -> io::Result<()> {
    #[derive(Serialize)]
    struct Body<'a> {
        base: &'a str,
        target: &'a str,
        passed: bool,
        commits: usize,
        changed_files: usize,
        edits: usize,
        left_out: LeftOut,
        skipped: &'a [Skipped],
        unchecked: &'a [Unchecked],
        notices: &'a [String],
        findings: &'a [Finding],
        accepted: &'a [Finding],
        #[serde(skip_serializing_if = "Option::is_none")]
        new_groups: Option<Vec<NewGroup<'a>>>,
    }
    let Outcome { comparison, check, accepted, .. } = outcome;
    let body = Body {
        base: &comparison.base_name,
        target: &comparison.target_name,
        passed: passes(&check.findings, outcome.fail_on),
        commits: check.commits,
        changed_files: check.changed_files,
        edits: check.edits,
        left_out: check.tally.left_out,
        skipped: &check.tally.skipped,
        unchecked: &check.unchecked,
        notices: &comparison.notices,
        findings: &check.findings,
        accepted,
        new_groups: outcome.new_groups.map(NewGroup::all),
    };
    json::write(out, &body)
}
