//! The result of `upstream`, as text and as JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::findings::missed_position;
use super::json;
use super::terminal::{BAD, FAINT, HEADING, KEY, clean, columns, count, paint};
use crate::model::{CommitState, Finding, Level, UpstreamCommit};
use crate::pipeline::upstream::Upstream;

/// The commits that one screen lists.
const MOST_COMMITS: usize = 12;
/// The places, and the related commits, that are named for each.
const MOST_NAMED: usize = 3;

/// One upstream, judged.
pub struct Checked {
    /// For display.
    pub name: String,
    /// Its page on a forge.
    pub forge: Option<String>,
    /// How the tree stands to it.
    pub result: Upstream,
}

/// A run as it is reported.
pub struct Outcome<'a> {
    /// The tree that was checked, for display.
    pub target: &'a str,
    /// Each upstream.
    pub upstreams: &'a [Checked],
    /// The places that lack an edit and are not accepted, most needed first.
    pub findings: Vec<Finding>,
    /// Those that are accepted.
    pub accepted: &'a [Finding],
    /// The least level that fails the gate.
    pub fail_on: Option<Level>,
}

impl<'a> Outcome<'a> {
    pub fn new(
        target: &'a str,
        upstreams: &'a [Checked],
        accepted: &'a [Finding],
        fail_on: Option<Level>,
    ) -> Self {
        let mut outcome = Self { target, upstreams, findings: Vec::new(), accepted, fail_on };
        outcome.findings = outcome
            .commits()
            .into_iter()
            .filter(|it| it.is_open())
            .flat_map(|commit| commit.findings.clone())
            .collect();
        outcome
    }

    /// Those of all upstreams, most needed first.
    pub fn commits(&self) -> Vec<&'a UpstreamCommit> {
        let mut commits: Vec<_> = self.upstreams.iter().flat_map(|it| &it.result.commits).collect();
        commits.sort_by_key(|it| (!it.is_open(), std::cmp::Reverse((it.level, it.score.to_bits()))));
        commits
    }

    /// Whether a commit fails the gate.
    pub fn fails_on(&self, commit: &UpstreamCommit) -> bool {
        commit.is_open() && self.fail_on.is_some_and(|least| commit.level >= least)
    }

    pub fn passes(&self) -> bool {
        !self.commits().iter().any(|commit| self.fails_on(commit))
    }
}

fn short(id: &str) -> &str {
    id.get(..10).unwrap_or(id)
}

/// The first few of some items, and how many more there are.
fn some(items: Vec<String>) -> String {
    let more = items.len().saturating_sub(MOST_NAMED);
    items[..items.len() - more].join(", ")
        + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

/// For each upstream, what was compared and how many commits are in each state.
pub fn summary(outcome: &Outcome<'_>) -> Vec<String> {
    let of = |Checked { name, result, .. }: &Checked| {
        let states = CommitState::ALL.map(|state| {
            format!("{} {}", result.commits.iter().filter(|it| it.state == state).count(), state.name())
        });
        let accepted = result.commits.iter().filter(|commit| commit.accepted).count();
        let accepted = if accepted > 0 { format!("; {accepted} accepted") } else { String::new() };
        let (since, commits) = (
            result.version.as_deref().unwrap_or(short(&result.since)),
            count(result.commits.len(), "commit"),
        );
        let compared = format!(
            "{} against {name}: {commits} to source since {since}; {}{accepted}.",
            outcome.target,
            states.join(", ")
        );
        let copy = (!result.copies.is_empty()).then(|| {
            let version = result.version.as_ref().map_or(String::new(), |version| {
                format!(" They fit {version} best; `--since REV` names another start.")
            });
            let paths = some(result.copies.iter().map(|path| path.to_string()).collect());
            format!(
                "The two share no history. Upstream's code is in {}: {paths}.{version}",
                count(result.copies.len(), "file")
            )
        });
        copy.into_iter().chain([compared])
    };
    outcome.upstreams.iter().flat_map(of).collect()
}

/// Prints the commits that are needed most, each with its places. `flags` are those with which other
/// commands see the same findings, and `apply` is the command that applies a patch.
pub fn text(
    out: &mut dyn Write,
    outcome: &Outcome<'_>,
    all: bool,
    flags: &str,
    apply: &str,
) -> io::Result<()> {
    let mut open = outcome.commits();
    open.retain(|commit| commit.is_open());
    // Nobody looks for a backport that is incomplete, so those are listed whatever their score.
    let is_listed = |&(at, commit): &(usize, &&UpstreamCommit)| {
        all || at < MOST_COMMITS || commit.state == CommitState::Partial && commit.level > Level::Note
    };
    let listed: Vec<&UpstreamCommit> = open.iter().enumerate().filter(is_listed).map(|it| *it.1).collect();
    let mut rows = Vec::new();
    for commit in &listed {
        let state =
            if commit.state == CommitState::Partial { paint(BAD.bold(), "PARTIAL ") } else { String::new() };
        let cves: String = commit
            .cves
            .iter()
            .filter(|id| !commit.subject.contains(*id))
            .map(|id| paint(HEADING, format!(" {id}")))
            .collect();
        rows.push(vec![
            paint(KEY, short(&commit.commit)),
            commit.level.to_string(),
            format!("{state}{}{cves}", clean(&commit.subject)),
        ]);
        let places = commit.findings.iter().map(|it| format!("{} {}", missed_position(it), it.id)).collect();
        let ids = |ids: &[String]| ids.iter().map(|id| short(id).to_owned()).collect();
        let notes: [(&str, Vec<String>); 3] =
            [("", places), ("needs ", ids(&commit.needs)), ("take with ", ids(&commit.follow_ups))];
        let notes: Vec<String> = notes
            .into_iter()
            .filter(|it| !it.1.is_empty())
            .map(|(label, items)| format!("{label}{}", some(items)))
            .collect();
        rows.extend(
            (!notes.is_empty())
                .then(|| vec![String::new(), String::new(), paint(FAINT, clean(&notes.join("; ")))]),
        );
    }
    columns(out, "", &rows)?;
    if listed.len() < open.len() {
        writeln!(
            out,
            "{}",
            paint(FAINT, format!("and {} that are less needed; --all lists them", open.len() - listed.len()))
        )?;
    }
    let failing = open.iter().filter(|commit| commit.level == Level::Error).count();
    let headline = match open.len() {
        0 => "No upstream commit is lacking.".to_owned(),
        lacking => {
            format!("{} lacking, {failing} of them at the level of an error.", count(lacking, "commit"))
        }
    };
    writeln!(out, "{}{}", if open.is_empty() { "" } else { "\n" }, paint(HEADING, headline))?;
    summary(outcome).iter().try_for_each(|line| writeln!(out, "{}", clean(line)))?;
    if let Some(first) = open.first() {
        writeln!(
            out,
            "To carry the fixes over, add {}",
            paint(KEY, clean(&format!("--format patch | {apply}")))
        )?;
        let accept = format!("clonefate accept --commit {}{flags} --reason TEXT", short(&first.commit));
        writeln!(out, "To do without one, run {}", paint(KEY, clean(&accept)))?;
    }
    Ok(())
}

/// Prints the result as one object.
pub fn json(out: &mut dyn Write, outcome: &Outcome<'_>) -> io::Result<()> {
    #[derive(Serialize)]
    struct Start<'a> {
        name: &'a str,
        since: &'a str,
        version: Option<&'a str>,
        copies: &'a [std::sync::Arc<str>],
    }
    #[derive(Serialize)]
    struct Body<'a> {
        target: &'a str,
        passed: bool,
        upstreams: Vec<Start<'a>>,
        commits: Vec<&'a UpstreamCommit>,
        accepted: &'a [Finding],
    }
    let upstreams = outcome.upstreams.iter().map(|Checked { name, result, .. }| Start {
        name,
        since: &result.since,
        version: result.version.as_deref(),
        copies: &result.copies,
    });
    json::write(
        out,
        &Body {
            target: outcome.target,
            passed: outcome.passes(),
            upstreams: upstreams.collect(),
            commits: outcome.commits(),
            accepted: outcome.accepted,
        },
    )
}
