//! Chooses how much of each genealogy fits into a page. Those that matter least lose their edits
//! first, then their timelines, and then their rows.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::Serialize;

use super::budget::Budget;
use super::code::CopyJson;
use super::steps::StepJson;
use crate::model::{CloneType, GenealogyId, History, Member, Pattern};
use crate::pipeline::details::{GenealogyDetails, MOST_COPIES, ScanDetails};
use crate::report::terminal::{count, number};
use crate::risk::Risk;

const ROW_BYTES: usize = 1_900_000;
const STEP_BYTES: usize = 1_400_000;
const EDIT_BYTES: usize = 2_800_000;
/// So that one busy genealogy does not take the room of a hundred others.
const EDIT_BYTES_EACH: usize = 60_000;
const CODE_BYTES: usize = 1_600_000;

/// The genealogies that fit into a page, the most pressing first.
#[derive(Serialize)]
pub struct GenealogiesJson<'a> {
    listed: Vec<GenealogyJson<'a>>,
    /// The paths that lanes refer to.
    paths: Vec<&'a str>,
    /// How many there are, listed or not.
    total: usize,
    /// What is said of the parts that were left out.
    cuts: Vec<String>,
}

#[derive(Serialize)]
struct GenealogyJson<'a> {
    id: GenealogyId,
    alive: bool,
    #[serde(rename = "type")]
    clone_type: CloneType,
    similarity: f32,
    /// How many copies its latest group has. They take the first lanes.
    size: usize,
    tokens: u32,
    /// The releases of its first step, its last step and its latest group.
    span: [usize; 3],
    patterns: BTreeMap<Pattern, usize>,
    /// The release of its last inconsistent step, and whether that changed code that the copies shared.
    #[serde(skip_serializing_if = "Option::is_none")]
    diverged: Option<(usize, bool)>,
    /// Each copy's path, function, first line and last line.
    lanes: Vec<(usize, &'a str, u32, u32)>,
    /// The paths that its copies have moved away from, other than those of the lanes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    former: Vec<usize>,
    /// How many copies it ever had, with a lane or without.
    copies: usize,
    steps: Vec<StepJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    code: Vec<CopyJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    risk: Option<&'a Risk>,
}

/// What is to be shown of one genealogy.
struct ShownParts<'a> {
    details: &'a GenealogyDetails<'a>,
    lanes: Vec<&'a Member>,
    former: BTreeSet<&'a str>,
    copies: usize,
    /// For each step, whether its changes are shown. Empty where there is no room for the timeline.
    steps: Vec<bool>,
}

impl<'a> GenealogiesJson<'a> {
    /// `on_the_way` tells for each release whether it leads to the tip.
    pub fn new(scan: &'a ScanDetails<'a>, on_the_way: &[bool]) -> Self {
        let mut paths = BTreeMap::new();
        let (history, mut budget) = (&scan.scan.project.history, Budget(ROW_BYTES));
        let mut shown = rows(scan, &mut paths, &mut budget);
        let mut budget = Budget(CODE_BYTES + budget.0 + add_steps(&mut shown, on_the_way).0);
        paths.values_mut().enumerate().for_each(|(at, number)| *number = at);
        let mut listed: Vec<_> =
            shown.par_iter().map(|parts| GenealogyJson::new(history, parts, &paths)).collect();
        for one in &mut listed {
            if !budget.affords(one.code.iter().map(CopyJson::cost).sum()) {
                one.code.clear();
            }
        }
        let total = scan.genealogies.len();
        Self { cuts: cuts(&listed, total), listed, paths: paths.into_keys().collect(), total }
    }
}

fn rows<'a>(
    scan: &'a ScanDetails<'a>,
    paths: &mut BTreeMap<&'a str, usize>,
    budget: &mut Budget,
) -> Vec<ShownParts<'a>> {
    let row = |details: &'a GenealogyDetails<'a>| {
        let mut lanes = details.timeline.copies();
        let copies = lanes.len();
        lanes.truncate(MOST_COPIES);
        let earlier =
            details.timeline.events.iter().filter_map(|event| event.before).flat_map(|group| &group.members);
        let mut former: BTreeSet<&str> = earlier.map(|copy| &*copy.place.path).collect();
        former.retain(|&path| lanes.iter().all(|copy| *copy.place.path != *path));
        let mut path_cost = |path: &'a str| if paths.insert(path, 0).is_none() { path.len() + 3 } else { 0 };
        let risk = details.risk.map_or(0, |risk| 90 + risk.reasons.iter().map(String::len).sum::<usize>());
        let in_lanes: usize =
            lanes.iter().map(|copy| 20 + copy.place.function.len() + path_cost(&copy.place.path)).sum();
        let cost = 240 + risk + in_lanes + former.iter().map(|path| 5 + path_cost(path)).sum::<usize>();
        budget.affords(cost).then_some(ShownParts { details, lanes, former, copies, steps: Vec::new() })
    };
    scan.genealogies.iter().map_while(row).collect()
}

/// Shares out the room for steps, and then that for their edits: the way to the tip before side
/// branches, and within a genealogy the latest first. Gives what is left.
fn add_steps(shown: &mut [ShownParts<'_>], on_the_way: &[bool]) -> Budget {
    let mut steps = Budget(STEP_BYTES);
    for parts in shown.iter_mut() {
        let events = &parts.details.timeline.events;
        if steps.affords(events.iter().map(|event| StepJson::cost(event, parts.lanes.len())).sum()) {
            parts.steps = vec![false; events.len()];
        }
    }
    let mut edits = Budget(EDIT_BYTES + steps.0);
    for main in [true, false] {
        for parts in shown.iter_mut() {
            let mut own = Budget(EDIT_BYTES_EACH);
            let steps = parts.details.timeline.events.iter().zip(&mut parts.steps).rev();
            for (event, with_changes) in steps.filter(|(event, _)| on_the_way[event.release] == main) {
                let cost = StepJson::cost_of_changes(event);
                *with_changes = own.affords(cost) && edits.affords(cost);
            }
        }
    }
    edits
}

impl<'a> GenealogyJson<'a> {
    fn new(history: &History, parts: &ShownParts<'a>, paths: &BTreeMap<&str, usize>) -> Self {
        let GenealogyDetails { timeline, risk, code } = parts.details;
        let (group, events) = (timeline.latest, &timeline.events);
        let mut patterns = BTreeMap::new();
        for &pattern in events.iter().flat_map(|event| &event.step.patterns) {
            *patterns.entry(pattern).or_default() += 1;
        }
        let [first, last] = [events.first(), events.last()]
            .map(|event| event.map_or(timeline.latest_release, |event| event.release));
        let lane = |copy: &&'a Member| {
            let place = &copy.place;
            (paths[&*place.path], &*place.function, place.start_line, place.end_line)
        };
        let steps = events.iter().zip(&parts.steps);
        Self {
            id: timeline.genealogy,
            alive: timeline.alive,
            clone_type: group.clone_type,
            similarity: group.similarity,
            size: group.members.len(),
            tokens: group.total_tokens(),
            span: [first, last, timeline.latest_release],
            patterns,
            diverged: timeline
                .last_inconsistent(history)
                .map(|event| (event.release, event.parts_shared_code())),
            lanes: parts.lanes.iter().map(lane).collect(),
            former: parts.former.iter().map(|path| paths[path]).collect(),
            copies: parts.copies,
            risk: *risk,
            steps: steps.map(|(event, &shown)| StepJson::new(history, event, &parts.lanes, shown)).collect(),
            code: CopyJson::all(code),
        }
    }
}

fn cuts(listed: &[GenealogyJson<'_>], total: usize) -> Vec<String> {
    let those = |test: &dyn Fn(&GenealogyJson<'_>) -> bool| listed.iter().filter(|one| test(one)).count();
    let edits: usize = listed.iter().flat_map(|one| &one.steps).map(StepJson::omitted).sum();
    let cuts = [
        (total - listed.len(), "Not listed:", "genealogy", "; `--format json` has all".to_owned()),
        (those(&|one| one.steps.is_empty()), "Listed without a timeline:", "genealogy", String::new()),
        (
            those(&|one| one.copies > MOST_COPIES),
            "Cut short:",
            "genealogy",
            format!(", at {} copies", number(MOST_COPIES)),
        ),
        (
            those(&|one| (1..one.size).contains(&one.code.len())),
            "Shown with the code of their first copies only:",
            "genealogy",
            String::new(),
        ),
        (edits, "Counted but not shown:", "edit", "; `clonefate show ID --all-edits` prints them".to_owned()),
        (
            those(&|one| one.code.is_empty()),
            "Shown without their copies' code:",
            "genealogy",
            " that have ended or found no room; `clonefate show ID` prints it".to_owned(),
        ),
    ];
    let said = cuts.into_iter().filter(|cut| cut.0 > 0);
    said.map(|(how_many, opening, noun, ending)| format!("{opening} {}{ending}.", count(how_many, noun)))
        .collect()
}
