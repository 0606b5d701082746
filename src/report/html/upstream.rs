//! The page of a comparison with upstreams.

use std::io::{self, Write};

use serde::Serialize;

use super::budget::Budget;
use super::findings::{FindingsJson, patch_text};
use super::page;
use crate::model::{CommitState, Finding, FindingId, Level, UpstreamCommit};
use crate::report::terminal::count;
use crate::report::upstream::{Checked, Outcome, summary};
use crate::source::Source;

const COMMIT_BYTES: usize = 4_000_000;
const FINDING_BYTES: usize = 5_000_000;

#[derive(Serialize)]
#[serde(tag = "kind", rename = "upstream")]
struct UpstreamJson<'a> {
    /// The flags with which `accept` sees the same commits.
    flags: &'a str,
    target: &'a str,
    upstreams: Vec<SourceJson<'a>>,
    /// What was compared, in sentences.
    summary: Vec<String>,
    fail_on: Option<Level>,
    /// How many commits fail the gate.
    failing: usize,
    /// One patch for those commits, and how many of them it does not wholly carry over.
    patch: Option<String>,
    by_hand: usize,
    /// How many commits are in each state, listed or not. An accepted one counts as that alone.
    counts: Vec<(&'static str, usize)>,
    /// Most needed first.
    commits: Vec<CommitJson<'a>>,
    /// What is said of those that are not listed.
    cut: Option<String>,
    findings: FindingsJson<'a>,
}

#[derive(Serialize)]
struct SourceJson<'a> {
    name: &'a str,
    forge: Option<&'a str>,
}

#[derive(Serialize)]
struct CommitJson<'a> {
    id: &'a str,
    /// The place of its upstream in the list of them.
    upstream: usize,
    subject: &'a str,
    date: i64,
    state: CommitState,
    accepted: bool,
    level: Level,
    score: f64,
    cves: &'a [String],
    needs: &'a [String],
    follow_ups: &'a [String],
    /// The finding, path and line of each place that lacks it: the open ones, or those of an accepted commit.
    places: Vec<(FindingId, &'a str, u32)>,
    /// How many of those have no patch.
    by_hand: usize,
    patch: Option<String>,
}

fn without_patch(commit: &UpstreamCommit) -> usize {
    commit.findings.iter().filter(|finding| finding.patch.is_none()).count()
}

impl<'a> CommitJson<'a> {
    fn new(outcome: &Outcome<'a>, commit: &'a UpstreamCommit) -> Self {
        let holds = |it: &Checked| it.result.commits.as_ptr_range().contains(&std::ptr::from_ref(commit));
        let is_own = |it: &&Finding| commit.accepted && it.made.commit.as_ref() == Some(&commit.commit);
        let findings = commit.findings.iter().chain(outcome.accepted.iter().filter(is_own));
        Self {
            id: &commit.commit,
            upstream: outcome.upstreams.iter().position(holds).unwrap_or_default(),
            subject: &commit.subject,
            date: commit.date,
            state: commit.state,
            accepted: commit.accepted,
            level: commit.level,
            score: commit.score,
            cves: &commit.cves,
            needs: &commit.needs,
            follow_ups: &commit.follow_ups,
            places: findings.map(|it| (it.id, &*it.missed.path, it.missed_line())).collect(),
            by_hand: without_patch(commit),
            patch: patch_text(&commit.findings),
        }
    }

    /// About how much JSON it makes.
    fn cost(&self) -> usize {
        let ids = self.cves.len() + self.needs.len() + self.follow_ups.len();
        let places: usize = self.places.iter().map(|place| 30 + place.1.len()).sum();
        260 + self.subject.len() + 43 * ids + places + self.patch.as_ref().map_or(0, |it| it.len() * 9 / 8)
    }
}

/// Writes what a tree of `source` lacks of its upstreams as a page. `flags` are those with which `accept` sees
/// the same commits.
pub fn upstream(out: &mut dyn Write, source: &Source, outcome: &Outcome<'_>, flags: &str) -> io::Result<()> {
    let all = outcome.commits();
    let failing: Vec<_> = all.iter().filter(|commit| outcome.fails_on(commit)).collect();
    let in_state = |state: CommitState| {
        (state.name(), all.iter().filter(|it| it.state == state && !it.accepted).count())
    };
    let accepted = ("accepted", all.iter().filter(|it| it.accepted).count());
    let mut budget = Budget(COMMIT_BYTES);
    let commits: Vec<_> = all
        .iter()
        .map(|commit| CommitJson::new(outcome, commit))
        .take_while(|it| budget.affords(it.cost()))
        .collect();
    let left_out = all.len() - commits.len();
    let upstreams =
        outcome.upstreams.iter().map(|it| SourceJson { name: &it.name, forge: it.forge.as_deref() });
    let report = UpstreamJson {
        flags,
        target: outcome.target,
        upstreams: upstreams.collect(),
        summary: summary(outcome),
        fail_on: outcome.fail_on,
        failing: failing.len(),
        patch: patch_text(failing.iter().flat_map(|commit| &commit.findings)),
        by_hand: failing.iter().filter(|it| it.findings.is_empty() || without_patch(it) > 0).count(),
        counts: CommitState::ALL.into_iter().map(in_state).chain([accepted]).collect(),
        commits,
        cut: (left_out > 0).then(|| {
            format!("Not listed: {}, the least needed; `--format json` has all.", count(left_out, "commit"))
        }),
        findings: FindingsJson::within(FINDING_BYTES, &outcome.findings, &[], outcome.accepted),
    };
    page::write(out, &source.name(), &report)
}
