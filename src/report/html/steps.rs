//! A genealogy's steps as the page shows them: each copy's fates, and the edits.

use std::collections::BTreeMap;

use serde::Serialize;

use super::code::ExcerptJson;
use crate::genealogy::timeline::{Event, Fate, holds};
use crate::model::{CopyChange, CopyEdit, GenealogyId, Group, History, LineageId, Member, Pattern, Reach};

/// How many of a step's edited copies are shown with their edits.
const MOST_COPIES: usize = 4;
/// How many edits are shown of one copy in one step.
const MOST_EDITS: usize = 8;

/// One step of a timeline. Copies are given by their lanes.
#[derive(Serialize)]
pub struct StepJson<'a> {
    release: usize,
    patterns: &'a [Pattern],
    /// For each lane, `1` if its copy is in the group afterwards, and else `0`.
    members: String,
    /// The copies that something happened to. One copy may meet several fates.
    fates: BTreeMap<Fate, Vec<usize>>,
    /// The genealogies that copies came from, each with those copies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parents: Vec<(GenealogyId, Vec<usize>)>,
    /// The same for those that copies went to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    successors: Vec<(GenealogyId, Vec<usize>)>,
    /// Each shifted copy, with its path or its name before and after.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    shifts: Vec<(usize, &'a str, &'a str)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<ChangeJson<'a>>,
    /// How many of its edits are not in `changes`.
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted: Option<usize>,
}

#[derive(Serialize)]
struct ChangeJson<'a> {
    lane: usize,
    /// The copy's path and function in this release, unless they are those of its lane.
    #[serde(skip_serializing_if = "Option::is_none")]
    then: Option<[&'a str; 2]>,
    edits: Vec<EditJson>,
}

#[derive(Serialize)]
struct EditJson {
    reach: Reach,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    keeps_behaviour: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lacking: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    follows: Vec<usize>,
    #[serde(flatten)]
    code: ExcerptJson,
}

impl<'a> StepJson<'a> {
    /// About how much JSON a step makes without its changes.
    pub fn cost(event: &Event<'_>, lanes: usize) -> usize {
        let step = event.step;
        let relatives = step.parents.len() + step.successors.len();
        let lacking = step.changes.first().map_or(0, |change| change.lacking.len());
        let touched = step.changes.len() + step.added.len() + step.deleted.len() + lacking;
        70 + lanes + 24 * step.patterns.len() + 40 * relatives + 3 * touched
    }

    /// About how much its shifts and edits add.
    pub fn cost_of_changes(event: &Event<'_>) -> usize {
        let cost = |change: &CopyChange| {
            let edit = |edit: &CopyEdit| {
                let code = edit.lines.iter().map(|line| line.text.len() + 1).sum();
                40 + 3 * (edit.lacking.len() + edit.follows.len()) + ExcerptJson::cost(code)
            };
            40 + change.place.path.len() + shown_edits(change).into_iter().map(edit).sum::<usize>()
        };
        let shifts = event.step.changes.iter().flat_map(shifts).map(|[from, to]| 12 + from.len() + to.len());
        shown_changes(event).into_iter().map(cost).chain(shifts).sum()
    }

    /// A step over these lanes, with or without its shifts and edits.
    pub fn new(history: &History, event: &Event<'a>, lanes: &[&Member], with_changes: bool) -> Self {
        let Event { step, release, .. } = *event;
        let lane = |lineage: &LineageId| lanes.iter().position(|copy| copy.lineage == *lineage);
        let change = |change: &'a CopyChange| {
            let edit = |edit: &CopyEdit| EditJson {
                reach: edit.reach,
                keeps_behaviour: edit.keeps_behaviour,
                lacking: edit.lacking.iter().filter_map(lane).collect(),
                follows: edit.follows.iter().filter_map(lane).collect(),
                code: ExcerptJson::new(&change.place.path, &edit.lines, edit.omitted),
            };
            let at = lane(&change.lineage)?;
            let (then, last) = ([&*change.place.path, &*change.place.function], &lanes[at].place);
            Some(ChangeJson {
                lane: at,
                then: (then != [&*last.path, &*last.function]).then_some(then),
                edits: shown_edits(change).into_iter().map(edit).collect(),
            })
        };
        let shown = if with_changes { shown_changes(event) } else { Vec::new() };
        let changes: Vec<_> = shown.into_iter().filter_map(change).collect();
        let omitted = step.changes.iter().map(|change| change.edits.len()).sum::<usize>()
            - changes.iter().map(|change| change.edits.len()).sum::<usize>();
        let shifted = step.changes.iter().filter(|_| with_changes).flat_map(|change| {
            shifts(change).filter_map(|[from, to]| Some((lane(&change.lineage)?, from, to)))
        });

        let mut fates: BTreeMap<Fate, Vec<usize>> = BTreeMap::new();
        for (at, copy) in lanes.iter().enumerate() {
            event.fates(copy.lineage).for_each(|fate| fates.entry(fate).or_default().push(at));
        }
        // Each of the other genealogies, with the copies of `own` that it has in a release.
        let relatives = |others: &[GenealogyId], release: Option<usize>, own: Option<&Group>| {
            let shared = |&other: &GenealogyId| {
                let group = release.and_then(|at| history.releases[at].group(other));
                let copies = group.into_iter().flat_map(|group| &group.members).map(|copy| &copy.lineage);
                (other, copies.filter(|&&lineage| holds(own, lineage)).filter_map(lane).collect())
            };
            others.iter().map(shared).collect()
        };
        Self {
            release,
            patterns: &step.patterns,
            members: lanes
                .iter()
                .map(|copy| if holds(event.after, copy.lineage) { '1' } else { '0' })
                .collect(),
            fates,
            parents: relatives(&step.parents, history.releases[release].info.predecessor, event.after),
            successors: relatives(&step.successors, Some(release), event.before),
            shifts: shifted.collect(),
            changes,
            omitted: (omitted > 0).then_some(omitted),
        }
    }

    /// How many of its edits are not shown.
    pub fn omitted(&self) -> usize {
        self.omitted.unwrap_or(0)
    }
}

fn shown_changes<'a>(event: &Event<'a>) -> Vec<&'a CopyChange> {
    let edited = event.step.changes.iter().filter(|change| !change.edits.is_empty());
    weightiest(edited.collect(), MOST_COPIES, |change| change.edits.iter().map(|edit| edit.reach).max())
}

fn shown_edits(change: &CopyChange) -> Vec<&CopyEdit> {
    weightiest(change.edits.iter().collect(), MOST_EDITS, |edit| edit.reach)
}

/// The `most` items that weigh most, in their own order.
fn weightiest<T, W: Ord>(items: Vec<&T>, most: usize, weight: impl Fn(&T) -> W) -> Vec<&T> {
    let mut order: Vec<usize> = (0..items.len()).collect();
    if items.len() > most {
        order.sort_by_key(|&at| std::cmp::Reverse(weight(items[at])));
        order.truncate(most);
        order.sort_unstable();
    }
    order.into_iter().map(|at| items[at]).collect()
}

/// A copy's path and its name, before and after, as far as they changed.
fn shifts(change: &CopyChange) -> impl Iterator<Item = [&str; 2]> {
    let to = &change.place;
    let pairs = change
        .shifted_from
        .iter()
        .flat_map(|from| [[&*from.path, &*to.path], [&*from.function, &*to.function]]);
    pairs.filter(|[from, to]| from != to)
}
