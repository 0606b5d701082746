//! Missed fixes as the page shows them.

use rayon::prelude::*;
use serde::Serialize;

use super::budget::Budget;
use super::code::ExcerptJson;
use crate::model::{Finding, FindingId, GenealogyId, Level, Moment, Place};
use crate::report::findings::{headline, patch};
use crate::report::terminal::count;

const BYTES: usize = 1_700_000;
/// How many of the other places that have an edit are named.
const MOST_PLACES: usize = 8;

/// Where a finding stands today.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum FindingState {
    Open,
    Late,
    Accepted,
}

/// The findings that fit into a page.
#[derive(Serialize)]
pub struct FindingsJson<'a> {
    listed: Vec<FindingJson<'a>>,
    /// How many are open, listed or not: notes, warnings and errors.
    open: [usize; 3],
    /// How many were closed late, and how many are accepted, listed or not.
    late: usize,
    accepted: usize,
    /// What is said of those that are not listed.
    cut: Option<String>,
}

#[derive(Serialize)]
struct FindingJson<'a> {
    id: FindingId,
    state: FindingState,
    level: Level,
    score: f64,
    headline: String,
    changed: &'a Place,
    missed: &'a Place,
    /// The lines by which the headline names those two.
    changed_line: u32,
    missed_line: u32,
    changed_now: Option<&'a Place>,
    /// The first few other places that have the edit, and how many there are.
    got: (&'a [Place], usize),
    made: &'a Moment,
    closed: Option<&'a Moment>,
    days: Option<u32>,
    genealogy: Option<GenealogyId>,
    reasons: &'a [String],
    edit: ExcerptJson,
    copy: ExcerptJson,
    patch: Option<PatchJson>,
    no_patch: Option<&'a str>,
    accepted: Option<&'a str>,
}

#[derive(Serialize)]
struct PatchJson {
    /// What `git apply` takes.
    text: String,
    hunks: Vec<ExcerptJson>,
}

impl<'a> FindingsJson<'a> {
    /// Each list is given best first. Where not all fit, notes give way first.
    pub fn new(open: &'a [Finding], late: &'a [Finding], accepted: &'a [Finding]) -> Self {
        Self::within(BYTES, open, late, accepted)
    }

    /// The same for a page that has room for this many bytes of them.
    pub fn within(bytes: usize, open: &'a [Finding], late: &'a [Finding], accepted: &'a [Finding]) -> Self {
        let lists =
            [(FindingState::Open, open), (FindingState::Late, late), (FindingState::Accepted, accepted)];
        let mut all: Vec<_> = lists
            .iter()
            .flat_map(|&(state, list)| list.iter().map(move |finding| (state, finding)))
            .collect();
        all.sort_by_key(|(_, finding)| finding.level == Level::Note);
        let mut budget = Budget(bytes);
        let (listed, rest) =
            all.split_at(all.iter().take_while(|(_, one)| budget.affords(cost(one))).count());
        let levels = [Level::Note, Level::Warning, Level::Error];
        Self {
            listed: listed.par_iter().map(|&(state, finding)| FindingJson::new(state, finding)).collect(),
            open: levels.map(|level| open.iter().filter(|finding| finding.level == level).count()),
            late: late.len(),
            accepted: accepted.len(),
            cut: (!rest.is_empty()).then(|| {
                format!(
                    "Not listed: {}, notes first; `--format json` has all.",
                    count(rest.len(), "missed fix")
                )
            }),
        }
    }
}

fn named_places(finding: &Finding) -> &[Place] {
    &finding.got[..finding.got.len().min(MOST_PLACES)]
}

fn cost(finding: &Finding) -> usize {
    let code: usize = finding.edit.iter().chain(&finding.copy).map(|line| line.text.len() + 1).sum();
    let patch = finding.patch.iter().flat_map(|patch| {
        patch.lines.iter().chain(patch.splices.iter().flat_map(|splice| &splice.added)).map(String::len)
    });
    let subjects = [&finding.made].into_iter().chain(&finding.closed).flat_map(|moment| &moment.subject);
    let words: usize = finding
        .reasons
        .iter()
        .chain(subjects)
        .chain(&finding.no_patch)
        .chain(&finding.accepted)
        .map(String::len)
        .sum();
    let places: usize = named_places(finding)
        .iter()
        .chain(&finding.changed_now)
        .map(|place| 70 + place.path.len() + place.function.len())
        .sum();
    1200 + words + places + ExcerptJson::cost(code + 2 * patch.sum::<usize>())
}

impl<'a> FindingJson<'a> {
    fn new(state: FindingState, finding: &'a Finding) -> Self {
        Self {
            id: finding.id,
            state,
            level: finding.level,
            score: finding.score,
            headline: headline(finding),
            changed: &finding.changed,
            missed: &finding.missed,
            changed_line: finding.changed_line(),
            missed_line: finding.missed_line(),
            changed_now: finding.changed_now.as_ref(),
            got: (named_places(finding), finding.got.len()),
            made: &finding.made,
            closed: finding.closed.as_ref(),
            days: finding.days,
            genealogy: finding.genealogy,
            reasons: &finding.reasons,
            edit: ExcerptJson::new(&finding.changed.path, &finding.edit, [0, 0]),
            copy: ExcerptJson::new(&finding.missed.path, &finding.copy, [0, 0]),
            patch: PatchJson::new(finding),
            no_patch: finding.no_patch.as_deref(),
            accepted: finding.accepted.as_deref(),
        }
    }
}

/// The patches of these findings as one, if there are any.
pub fn patch_text<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Option<String> {
    let mut bytes = Vec::new();
    patch::write(&mut bytes, findings).ok()?;
    String::from_utf8(bytes).ok().filter(|text| !text.is_empty())
}

impl PatchJson {
    fn new(finding: &Finding) -> Option<Self> {
        let text = patch_text([finding])?;
        let hunk = |hunk: &str| {
            let (header, body) = hunk.split_once('\n')?;
            let start = |range: &str| range.split(',').next()?.parse().ok();
            let (old, new) = header.split_once(" +")?;
            Some(ExcerptJson::of_hunk(&finding.missed.path, body, start(old)?, start(new)?))
        };
        Some(Self { hunks: text.split("\n@@ -").skip(1).map(hunk).collect::<Option<_>>()?, text })
    }
}
