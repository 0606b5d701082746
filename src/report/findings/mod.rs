//! Findings in every format, one renderer each.

pub mod github;
pub mod gitlab;
pub mod markdown;
pub mod patch;
pub mod sarif;
pub mod text;

use super::terminal::{count, date};
use crate::model::{Finding, Level, Line, Moment, Place, Role};

/// The name of the one rule that findings come under.
const RULE: &str = "missed-fix";

/// A place as `path:line`.
pub fn position(place: &Place) -> String {
    format!("{}:{}", place.path, place.start_line)
}

/// A place by its function, or by its file's name where it has none.
fn subject(place: &Place) -> String {
    match &*place.function {
        "" => place.path.rsplit('/').next().unwrap_or_default().to_owned(),
        function => format!("`{function}`"),
    }
}

/// One sentence on what a copy lacks.
pub fn headline(finding: &Finding) -> String {
    let (copy, edited) = (subject(&finding.missed), subject(&finding.changed));
    let (lacks, what) = (if finding.closed.is_some() { "lacked" } else { "lacks" }, finding.kind.phrase());
    match (copy == edited, finding.missed.path == finding.changed.path) {
        (true, true) => format!("{copy} {lacks} {what} in one place, and got it in another"),
        (true, false) => format!("{copy} {lacks} {what} that its namesake got"),
        (false, _) => format!("{copy} {lacks} {what} that {edited} got"),
    }
}

/// A commit with its subject, release and date, as far as they are known.
pub fn moment(moment: &Moment) -> Option<String> {
    let commit = moment.short_commit().map(|id| match &moment.subject {
        Some(subject) if subject.len() > 120 => {
            format!("{id} \"{}…\"", &subject[..subject.floor_char_boundary(120)])
        }
        Some(subject) => format!("{id} \"{subject}\""),
        None => id.to_owned(),
    });
    let when: Vec<String> = moment.release.iter().cloned().chain(moment.date.map(date)).collect();
    match (commit, when.join(", ")) {
        (commit, when) if when.is_empty() => commit,
        (Some(commit), when) => Some(format!("{commit} ({when})")),
        (None, when) => Some(when),
    }
}

/// The level, the score and the reasons for them.
pub fn why(finding: &Finding) -> String {
    format!("score {:.2}: {}", finding.score, finding.reasons.join("; "))
}

/// "2 errors, 1 warning", without the levels that no finding has.
pub fn tally(findings: &[Finding]) -> String {
    let counted = [Level::Error, Level::Warning, Level::Note].into_iter().filter_map(|level| {
        let found = findings.iter().filter(|finding| finding.level == level).count();
        (found > 0).then(|| count(found, level.name()))
    });
    counted.collect::<Vec<_>>().join(", ")
}

/// The whole finding as plain sentences. `edited` names the place of the edit.
fn account(finding: &Finding, edited: &str) -> String {
    let made = moment(&finding.made).map_or(String::new(), |moment| format!(", in {moment}"));
    format!("{}. The edit is at {edited}{made}. Evidence: {}.", headline(finding), finding.reasons.join("; "))
}

/// What a line starts with in a diff.
pub(super) fn sign(line: &Line) -> char {
    match line.role {
        Role::Context => ' ',
        Role::Removed => '-',
        Role::Added => '+',
        Role::Lacking => '!',
    }
}
