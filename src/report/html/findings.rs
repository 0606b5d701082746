//! Missed fixes as the page shows them.

use rayon::prelude::*;
use serde::Serialize;

use super::Budget;
use super::code::{self, Excerpt};
use crate::model::{Finding, FindingId, GenealogyId, Level, Line, Moment, Place};
use crate::report::findings::{headline, patch, sign};
use crate::report::terminal::count;

const BYTES: usize = 1_700_000;

/// Where a finding stands today.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Open,
    Late,
    Accepted,
}

/// The findings that fit into a page.
#[derive(Serialize)]
pub struct Findings<'a> {
    listed: Vec<Entry<'a>>,
    /// How many are open, listed or not: notes, warnings and errors.
    open: [usize; 3],
    /// What is said of those that are not listed.
    cut: Option<String>,
}

#[derive(Serialize)]
struct Entry<'a> {
    id: FindingId,
    state: State,
    level: Level,
    score: f64,
    headline: String,
    changed: &'a Place,
    missed: &'a Place,
    made: &'a Moment,
    closed: Option<&'a Moment>,
    days: Option<u32>,
    genealogy: Option<GenealogyId>,
    reasons: &'a [String],
    edit: Excerpt,
    copy: Excerpt,
    patch: Option<Patch>,
}

#[derive(Serialize)]
struct Patch {
    /// What `git apply` takes.
    text: String,
    hunks: Vec<Excerpt>,
}

impl<'a> Findings<'a> {
    /// Each list is given best first. Where not all fit, notes give way first.
    pub fn new(open: &'a [Finding], late: &'a [Finding], accepted: &'a [Finding]) -> Self {
        let lists = [(State::Open, open), (State::Late, late), (State::Accepted, accepted)];
        let mut all: Vec<_> = lists
            .iter()
            .flat_map(|&(state, list)| list.iter().map(move |finding| (state, finding)))
            .collect();
        all.sort_by_key(|(_, finding)| finding.level == Level::Note);
        let mut budget = Budget(BYTES);
        let (listed, rest) =
            all.split_at(all.iter().take_while(|(_, one)| budget.affords(cost(one))).count());
        let levels = [Level::Note, Level::Warning, Level::Error];
        Self {
            listed: listed.par_iter().map(|&(state, finding)| Entry::new(state, finding)).collect(),
            open: levels.map(|level| open.iter().filter(|finding| finding.level == level).count()),
            cut: (!rest.is_empty()).then(|| {
                format!(
                    "Not listed: {}, notes first; `--format json` has all.",
                    count(rest.len(), "missed fix")
                )
            }),
        }
    }
}

fn cost(finding: &Finding) -> usize {
    let code: usize = finding.edit.iter().chain(&finding.copy).map(|line| line.text.len() + 1).sum();
    let patch = finding.patch.iter().flat_map(|patch| {
        patch.lines.iter().chain(patch.splices.iter().flat_map(|splice| &splice.added)).map(String::len)
    });
    let subjects = [&finding.made].into_iter().chain(&finding.closed).flat_map(|moment| &moment.subject);
    let words: usize = finding.reasons.iter().chain(subjects).map(String::len).sum();
    1000 + words + Excerpt::cost(code + 2 * patch.sum::<usize>())
}

impl<'a> Entry<'a> {
    fn new(state: State, finding: &'a Finding) -> Self {
        Self {
            id: finding.id,
            state,
            level: finding.level,
            score: finding.score,
            headline: headline(finding),
            changed: &finding.changed,
            missed: &finding.missed,
            made: &finding.made,
            closed: finding.closed.as_ref(),
            days: finding.days,
            genealogy: finding.genealogy,
            reasons: &finding.reasons,
            edit: excerpt(&finding.changed, &finding.edit),
            copy: excerpt(&finding.missed, &finding.copy),
            patch: Patch::new(finding),
        }
    }
}

fn excerpt(place: &Place, lines: &[Line]) -> Excerpt {
    let lines = lines.iter().map(|line| code::Line {
        sign: sign(line),
        number: line.number,
        text: &line.text,
        focus: line.focus.clone(),
    });
    Excerpt::new(&place.path, &lines.collect::<Vec<_>>())
}

impl Patch {
    fn new(finding: &Finding) -> Option<Self> {
        let mut bytes = Vec::new();
        patch::write(&mut bytes, [finding]).ok()?;
        let text = String::from_utf8(bytes).ok().filter(|text| !text.is_empty())?;
        let hunk = |hunk: &str| {
            let (header, body) = hunk.split_once('\n')?;
            let start = |range: &str| range.split(',').next()?.parse().ok();
            let (old, new) = header.split_once(" +")?;
            Some(Excerpt::of_diff(&finding.missed.path, body, start(old)?, start(new)?))
        };
        Some(Self { hunks: text.split("\n@@ -").skip(1).map(hunk).collect::<Option<_>>()?, text })
    }
}
