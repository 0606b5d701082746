//! A scan on one screen, and as JSON.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::group::copies;
use super::terminal::{self, FAINT, HEADING, KEY, clean, columns, count, number, paint};
use super::{findings, json, risk, tally};
use crate::genealogy::timeline::Timeline;
use crate::model::{CloneType, Finding, GenealogyId, History, Level, Member, Pattern, ReleaseRecord, Tally};
use crate::pipeline::scan::Scan;
use crate::source::SetAside;

/// How the text report is cut, and what it suggests.
pub struct TextOptions<'a> {
    /// How many entries each list shows.
    pub top: usize,
    /// The flags that `show` needs to see the same history, quoted for a shell.
    pub flags: &'a str,
}

/// What was analysed, how the clones evolved, what needs attention, and where to look next.
pub fn text(out: &mut dyn Write, scan: &Scan<'_>, screen: &TextOptions<'_>) -> io::Result<()> {
    let history = &scan.project.history;
    let Some(tip) = history.tip else {
        return writeln!(
            out,
            "{}: no commits, so there is nothing to analyse.",
            paint(HEADING, &history.name)
        );
    };
    analysed(out, history, &history.releases[tip])?;
    if history.releases.len() > 1 || !scan.missed_fixes.open.is_empty() {
        findings::text::overview(out, &scan.missed_fixes, screen.top)?;
    }
    let best = scan.missed_fixes.open.first().filter(|finding| finding.level > Level::Note);
    if scan.timelines.is_empty() && best.is_none() {
        return writeln!(
            out,
            "\nNo release has a clone of {} tokens or more.",
            scan.project.settings.min_tokens
        );
    }
    evolution(out, scan, tip)?;
    let harmful = scan.harmful();
    harmful_groups(out, history, &harmful, screen.top)?;
    risk::text(out, &scan.ranking, history, screen.top)?;

    let first = (harmful.first().map(|timeline| timeline.genealogy))
        .or(scan.ranking.risks.first().map(|risk| risk.genealogy))
        .or(scan.timelines.first().map(|timeline| timeline.genealogy));
    best.map(|finding| finding.id.to_string()).or(first.map(|id| id.to_string())).into_iter().try_for_each(
        |id| writeln!(out, "\nLook closer: {}", paint(KEY, format!("clonefate show {id}{}", screen.flags))),
    )
}

fn analysed(out: &mut dyn Write, history: &History, tip: &ReleaseRecord) -> io::Result<()> {
    let span = match history.releases.len() {
        1 => terminal::release(&tip.info),
        _ => format!("{} to {}", terminal::release(&history.releases[0].info), terminal::release(&tip.info)),
    };
    writeln!(out, "{}: {}, {span}", paint(HEADING, &history.name), count(history.releases.len(), "release"))?;
    let copies = count(tip.groups.iter().map(|group| group.members.len()).sum(), "copy");
    let groups = count(tip.groups.len(), "clone group");
    writeln!(out, "{} has {groups} with {copies} in {}.", clean(&tip.info.name), tally::size(&tip.tally))?;
    tally::write_omissions(out, &tip.tally)
}

fn evolution(out: &mut dyn Write, scan: &Scan<'_>, tip: usize) -> io::Result<()> {
    let history = &scan.project.history;
    writeln!(out, "\n{}", paint(HEADING, "How the clones evolved"))?;
    if history.releases.len() == 1 {
        return writeln!(out, "  One release has no history to follow.");
    }
    let mut sizes: Vec<usize> = history.chain(tip).map(|at| history.releases[at].groups.len()).collect();
    sizes.reverse();
    let counts = pattern_counts(scan);
    let list = |patterns: &[Pattern]| {
        patterns
            .iter()
            .map(|pattern| format!("{} {}", number(counts[pattern]), pattern.name()))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let harmful = scan.timelines.iter().filter(|timeline| timeline.is_harmful()).count();
    let rows = [
        [
            "groups".into(),
            format!("{} {} {}", number(sizes[0]), sparkline(&sizes), number(sizes[sizes.len() - 1])),
        ],
        [
            "genealogies".into(),
            format!("{} in all, {} harmful", number(scan.timelines.len()), number(harmful)),
        ],
        ["edits".into(), list(&[Pattern::Consistent, Pattern::Inconsistent, Pattern::LatePropagation])],
        [
            "other steps".into(),
            list(&[
                Pattern::Add,
                Pattern::Subtract,
                Pattern::Shift,
                Pattern::Split,
                Pattern::Merge,
                Pattern::Dead,
            ]),
        ],
    ];
    columns(out, "  ", &rows.map(Vec::from))
}

fn sparkline(values: &[usize]) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let (width, most) = (values.len().min(40), values.iter().copied().max().unwrap_or(0).max(1));
    (1..=width)
        .map(|column| BARS[values[column * values.len() / width - 1] * (BARS.len() - 1) / most])
        .collect()
}

fn harmful_groups(
    out: &mut dyn Write,
    history: &History,
    harmful: &[&Timeline<'_>],
    top: usize,
) -> io::Result<()> {
    if history.releases.len() == 1 {
        return Ok(());
    }
    let about = match harmful.len() {
        0 => "none of today's groups was ever changed inconsistently".into(),
        all => format!("{} of today's were changed inconsistently; latest first", number(all)),
    };
    writeln!(out, "\n{}  {}", paint(HEADING, "Harmful groups"), paint(FAINT, about))?;
    let row = |timeline: &&Timeline<'_>| {
        let last = timeline
            .last_inconsistent(history)
            .map_or("", |event| &history.releases[event.release].info.name);
        let times = format!("{}×, last in {}", timeline.count(Pattern::Inconsistent), clean(last));
        vec![paint(KEY, timeline.genealogy), times, copies(timeline.latest)]
    };
    columns(out, "  ", &harmful.iter().take(top).map(row).collect::<Vec<_>>())
}

pub(super) fn pattern_counts(scan: &Scan<'_>) -> BTreeMap<Pattern, usize> {
    let history = &scan.project.history;
    let mut counts: BTreeMap<_, _> = Pattern::ALL.iter().map(|&pattern| (pattern, 0)).collect();
    for record in &history.releases {
        let quiet = record
            .groups
            .iter()
            .filter(|group| record.step(group.genealogy).is_none())
            .map(|_| &Pattern::Same);
        for pattern in record.steps.iter().flat_map(|step| &step.patterns).chain(quiet) {
            *counts.entry(*pattern).or_default() += 1;
        }
    }
    counts
}

#[derive(Serialize)]
struct Body<'a> {
    project: &'a str,
    tip: Option<&'a str>,
    analysed: Option<&'a Tally>,
    findings: &'a [Finding],
    accepted: &'a [Finding],
    closed_late: &'a [Finding],
    releases: Vec<Release<'a>>,
    set_aside: &'a [SetAside],
    patterns: BTreeMap<Pattern, usize>,
    genealogies: Vec<Genealogy<'a>>,
    #[serde(flatten)]
    risk: risk::RankingFields<'a>,
}

#[derive(Serialize)]
struct Release<'a> {
    name: &'a str,
    commit: Option<&'a str>,
    date: Option<String>,
    predecessor: Option<&'a str>,
    files: u32,
    lines: u64,
    groups: usize,
}

/// A genealogy without its steps.
#[derive(Serialize)]
pub(super) struct Genealogy<'a> {
    genealogy: GenealogyId,
    alive: bool,
    harmful: bool,
    first_release: &'a str,
    last_release: &'a str,
    #[serde(rename = "type")]
    clone_type: CloneType,
    similarity: f32,
    patterns: BTreeMap<Pattern, usize>,
    fragments: &'a [Member],
}

impl<'a> Genealogy<'a> {
    pub(super) fn new(history: &'a History, timeline: &Timeline<'a>) -> Self {
        let name = |release: usize| history.releases[release].info.name.as_str();
        let patterns = Pattern::ALL.into_iter().filter(|&pattern| pattern != Pattern::Same);
        Self {
            genealogy: timeline.genealogy,
            alive: timeline.alive,
            harmful: timeline.is_harmful(),
            first_release: name(timeline.events[0].release),
            last_release: name(timeline.latest_release),
            clone_type: timeline.latest.clone_type,
            similarity: timeline.latest.similarity,
            patterns: patterns
                .map(|pattern| (pattern, timeline.count(pattern)))
                .filter(|(_, n)| *n > 0)
                .collect(),
            fragments: &timeline.latest.members,
        }
    }
}

/// Everything in the text report, uncut.
pub fn json(out: &mut dyn Write, scan: &Scan<'_>) -> io::Result<()> {
    let history = &scan.project.history;
    let name = |release: usize| history.releases[release].info.name.as_str();
    let releases = history.releases.iter().map(|record| Release {
        name: &record.info.name,
        commit: record.info.commit.as_deref(),
        date: record.info.date.map(terminal::date),
        predecessor: record.info.predecessor.map(name),
        files: record.tally.files,
        lines: record.tally.lines,
        groups: record.groups.len(),
    });
    let body = Body {
        project: &history.name,
        tip: history.tip.map(name),
        analysed: history.tip.map(|tip| &history.releases[tip].tally),
        findings: &scan.missed_fixes.open,
        accepted: &scan.missed_fixes.accepted,
        closed_late: &scan.missed_fixes.closed_late,
        releases: releases.collect(),
        set_aside: &scan.project.plan.set_aside,
        patterns: pattern_counts(scan),
        genealogies: scan.timelines.iter().map(|timeline| Genealogy::new(history, timeline)).collect(),
        risk: risk::RankingFields::new(&scan.ranking, history),
    };
    json::write(out, &body)
}
