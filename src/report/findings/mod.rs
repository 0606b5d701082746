//! Findings in every format, one renderer each.

pub mod detail;
pub mod github;
pub mod gitlab;
pub mod markdown;
pub mod patch;
pub mod sarif;
pub mod text;

use super::terminal::{count, date};
use crate::model::{EditKind, Finding, Level, Moment, Place, stories};

/// The name of the one rule that findings come under.
const RULE: &str = "missed-fix";
/// How many of the places that got an edit are named.
const MOST_NAMED: usize = 3;

/// A place as `path:line`.
pub fn position(place: &Place) -> String {
    format!("{}:{}", place.path, place.start_line)
}

/// The edit's first marked line, as `path:line`.
fn changed_position(finding: &Finding) -> String {
    format!("{}:{}", finding.changed.path, finding.changed_line())
}

/// The same for the copy.
pub fn missed_position(finding: &Finding) -> String {
    format!("{}:{}", finding.missed.path, finding.missed_line())
}

/// The edited place and the copy, each by its function and as much of its path as tells the two apart.
fn subjects(finding: &Finding) -> [String; 2] {
    let (edited, copy) = (&finding.changed, &finding.missed);
    let shared = edited.path.rsplit('/').zip(copy.path.rsplit('/')).take_while(|(a, b)| a == b).count();
    let parts = if edited.path == copy.path { 1 } else { shared + 1 };
    [
        (edited, finding.changed_line(), &finding.changed_function),
        (copy, finding.missed_line(), &finding.missed_function),
    ]
    .map(|(place, line, function)| {
        let start = place.path.rmatch_indices('/').nth(parts - 1).map_or(0, |(at, _)| at + 1);
        let position = format!("{}:{line}", &place.path[start..]);
        function.as_ref().map_or(position.clone(), |function| format!("`{}` ({position})", function.function))
    })
}

/// One sentence on what a copy lacks, and where.
pub fn headline(finding: &Finding) -> String {
    let ([edited, copy], is_open) = (subjects(finding), finding.closed.is_none());
    let (code, lacks) = (finding.code.replace('`', "'"), if is_open { "lacks" } else { "lacked" });
    match finding.kind {
        _ if code.is_empty() => format!("{copy} {lacks} {} that {edited} got", finding.kind.phrase()),
        EditKind::Removal => {
            format!("{copy} still {} `{code}`, which {edited} dropped", if is_open { "has" } else { "had" })
        }
        EditKind::Reorder => format!("{copy} {lacks} the move of `{code}` that {edited} got"),
        _ => format!("{copy} {lacks} `{code}`, which {edited} got"),
    }
}

/// The other places that got a story's edits, in a few words.
fn got(story: &[&Finding]) -> Option<String> {
    let mut places: Vec<&Place> = story.iter().flat_map(|finding| &finding.got).collect();
    places.sort();
    places.dedup();
    let named: Vec<String> = places.iter().take(MOST_NAMED).map(|place| position(place)).collect();
    let more = if places.len() > MOST_NAMED {
        format!(" and {} more", places.len() - MOST_NAMED)
    } else {
        String::new()
    };
    (!places.is_empty()).then(|| format!("{}{more}", named.join(", ")))
}

/// A story's findings, edit by edit.
fn by_edit<'a>(story: &[&'a Finding]) -> Vec<Vec<&'a Finding>> {
    let mut edits: Vec<Vec<&Finding>> = Vec::new();
    for &finding in story {
        match edits.iter_mut().find(|edit| edit[0].same_edit(finding)) {
            Some(edit) => edit.push(finding),
            None => edits.push(vec![finding]),
        }
    }
    edits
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

/// "2 errors, 1 warning, from 2 fixes", without the levels that no finding has.
pub fn tally(findings: &[Finding]) -> String {
    let counted = [Level::Error, Level::Warning, Level::Note].into_iter().filter_map(|level| {
        let found = findings.iter().filter(|finding| finding.level == level).count();
        (found > 0).then(|| count(found, level.name()))
    });
    let (tally, fixes) = (counted.collect::<Vec<_>>().join(", "), stories(findings).len());
    if fixes < findings.len() { format!("{tally}, from {}", count(fixes, "fix")) } else { tally }
}

/// The whole finding as plain sentences. `edited` names the place of the edit.
fn account(finding: &Finding, edited: &str) -> String {
    let made = moment(&finding.made).map_or(String::new(), |moment| format!(", in {moment}"));
    format!(
        "{}. The edit is at {edited}{made}. Evidence: {}. Finding {}.",
        headline(finding),
        finding.reasons.join("; "),
        finding.id
    )
}
