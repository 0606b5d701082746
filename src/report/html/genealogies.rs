//! Chooses how much of each genealogy fits into a page. Those that matter least lose their edits
//! first, then their timelines, and then their rows.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::Budget;
use super::code::{self, Copy};
use super::steps::Step;
use crate::model::{CloneType, GenealogyId, Member, Pattern};
use crate::pipeline::dossier::{Dossier, Sheet};
use crate::report::terminal::{count, number};
use crate::risk::Risk;

const ROW_BYTES: usize = 1_900_000;
const STEP_BYTES: usize = 1_400_000;
const EDIT_BYTES: usize = 2_800_000;
/// So that one busy genealogy does not take the room of a hundred others.
const EDIT_BYTES_EACH: usize = 60_000;
const MOST_LANES: usize = 200;

/// The genealogies that fit into a page, the most pressing first.
#[derive(Serialize)]
pub struct Genealogies<'a> {
    listed: Vec<Genealogy<'a>>,
    /// The paths that lanes refer to.
    paths: Vec<&'a str>,
    /// How many there are, listed or not.
    total: usize,
    /// What is said of the parts that were left out.
    cuts: Vec<String>,
}

#[derive(Serialize)]
struct Genealogy<'a> {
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
    /// Each copy's path, function, first line and last line.
    lanes: Vec<(usize, &'a str, u32, u32)>,
    /// How many copies it ever had, with a lane or without.
    copies: usize,
    steps: Vec<Step<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    code: Vec<Copy<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    risk: Option<&'a Risk>,
}

/// What is to be shown of one genealogy.
struct Share<'a> {
    sheet: &'a Sheet<'a>,
    lanes: Vec<&'a Member>,
    copies: usize,
    /// For each step, whether its changes are shown. Empty where there is no room for the timeline.
    steps: Vec<bool>,
}

impl<'a> Genealogies<'a> {
    /// `on_the_way` tells for each release whether it leads to the tip.
    pub fn new(dossier: &'a Dossier<'a>, on_the_way: &[bool]) -> Self {
        let mut paths = BTreeMap::new();
        let mut shares = rows(dossier, &mut paths);
        add_steps(&mut shares, on_the_way);
        paths.values_mut().enumerate().for_each(|(at, number)| *number = at);
        let listed: Vec<_> = shares.par_iter().map(|share| Genealogy::new(share, &paths)).collect();
        let total = dossier.sheets.len();
        Self { cuts: cuts(&listed, total), listed, paths: paths.into_keys().collect(), total }
    }
}

fn rows<'a>(dossier: &'a Dossier<'a>, paths: &mut BTreeMap<&'a str, usize>) -> Vec<Share<'a>> {
    let mut budget = Budget(ROW_BYTES);
    let row = |sheet: &'a Sheet<'a>| {
        let mut lanes = sheet.timeline.copies();
        let copies = lanes.len();
        lanes.truncate(MOST_LANES);
        let mut cost = |copy: &&'a Member| {
            let is_new = paths.insert(&copy.place.path, 0).is_none();
            20 + copy.place.function.len() + if is_new { copy.place.path.len() + 3 } else { 0 }
        };
        let risk = sheet.risk.map_or(0, |risk| 90 + risk.reasons.iter().map(String::len).sum::<usize>());
        let cost = 220 + risk + lanes.iter().map(&mut cost).sum::<usize>();
        budget.affords(cost).then_some(Share { sheet, lanes, copies, steps: Vec::new() })
    };
    dossier.sheets.iter().map_while(row).collect()
}

/// Shares out the room for steps, and then that for their edits: the way to the tip before side
/// branches, and within a genealogy the latest first.
fn add_steps(shares: &mut [Share<'_>], on_the_way: &[bool]) {
    let mut steps = Budget(STEP_BYTES);
    for share in shares.iter_mut() {
        let events = &share.sheet.timeline.events;
        if steps.affords(events.iter().map(|event| Step::cost(event, share.lanes.len())).sum()) {
            share.steps = vec![false; events.len()];
        }
    }
    let mut edits = Budget(EDIT_BYTES + steps.0);
    for main in [true, false] {
        for share in shares.iter_mut() {
            let mut own = Budget(EDIT_BYTES_EACH);
            let steps = share.sheet.timeline.events.iter().zip(&mut share.steps).rev();
            for (event, shown) in steps.filter(|(event, _)| on_the_way[event.release] == main) {
                let cost = Step::cost_of_changes(event);
                *shown = own.affords(cost) && edits.affords(cost);
            }
        }
    }
}

impl<'a> Genealogy<'a> {
    fn new(share: &Share<'a>, paths: &BTreeMap<&str, usize>) -> Self {
        let Sheet { timeline, risk, texts } = share.sheet;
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
        let steps = events.iter().zip(&share.steps);
        Self {
            id: timeline.genealogy,
            alive: timeline.alive,
            clone_type: group.clone_type,
            similarity: group.similarity,
            size: group.members.len(),
            tokens: group.total_tokens(),
            span: [first, last, timeline.latest_release],
            patterns,
            lanes: share.lanes.iter().map(lane).collect(),
            copies: share.copies,
            risk: *risk,
            steps: steps.map(|(event, &shown)| Step::new(event, &share.lanes, shown)).collect(),
            code: code::compare(
                group.members.iter().zip(texts).map(|(copy, text)| (&*copy.place.path, &**text)),
            ),
        }
    }
}

fn cuts(listed: &[Genealogy<'_>], total: usize) -> Vec<String> {
    let those = |test: &dyn Fn(&Genealogy<'_>) -> bool| listed.iter().filter(|one| test(one)).count();
    let edits: usize = listed.iter().flat_map(|one| &one.steps).map(Step::omitted).sum();
    let cuts = [
        (total - listed.len(), "Not listed:", "genealogy", "; `--format json` has all".to_owned()),
        (those(&|one| one.steps.is_empty()), "Listed without a timeline:", "genealogy", String::new()),
        (
            those(&|one| one.copies > MOST_LANES),
            "Cut short:",
            "genealogy",
            format!(", at {} copies", number(MOST_LANES)),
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
