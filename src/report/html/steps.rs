//! A genealogy's steps as the page shows them: each copy's fate, and the edits.

use serde::Serialize;

use super::code::Excerpt;
use crate::genealogy::timeline::{Event, Fate};
use crate::model::{self, GenealogyId, LineageId, Member, Pattern, Reach};

/// How many of a step's edited copies are shown with their edits.
const MOST_COPIES: usize = 4;
/// How many edits are shown of one copy in one step.
const MOST_EDITS: usize = 8;

/// One step of a timeline.
#[derive(Serialize)]
pub struct Step<'a> {
    release: usize,
    patterns: &'a [Pattern],
    /// A letter for each lane, in upper case if the copy is in the group afterwards.
    fates: String,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    parents: &'a [GenealogyId],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    successors: &'a [GenealogyId],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<Change<'a>>,
    /// How many of its edits are not in `changes`.
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted: Option<usize>,
}

#[derive(Serialize)]
struct Change<'a> {
    lane: usize,
    /// Its path or its name before and after, if that changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    shift: Option<[&'a str; 2]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lacking: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    follows: Vec<usize>,
    edits: Vec<Edit>,
}

#[derive(Serialize)]
struct Edit {
    reach: Reach,
    #[serde(flatten)]
    code: Excerpt,
}

impl<'a> Step<'a> {
    /// About how much JSON a step makes without its changes.
    pub fn cost(event: &Event<'_>, lanes: usize) -> usize {
        let step = event.step;
        50 + lanes + 16 * (step.patterns.len() + step.parents.len() + step.successors.len())
    }

    /// About how much its changes add.
    pub fn cost_of_changes(event: &Event<'_>) -> usize {
        let cost = |change: &model::Change| {
            let edits: usize = shown_edits(change).iter().map(|edit| Excerpt::cost(edit.diff.len())).sum();
            let shift = shift(change).map_or(0, |[from, to]| from.len() + to.len());
            40 + 3 * change.lacking.len() + shift + edits
        };
        shown_changes(event).into_iter().map(cost).sum()
    }

    /// A step over these lanes, with or without its changes.
    pub fn new(event: &Event<'a>, lanes: &[&Member], with_changes: bool) -> Self {
        let lane = |lineage: &LineageId| lanes.iter().position(|copy| copy.lineage == *lineage);
        let change = |change: &'a model::Change| {
            let edit = |edit: &model::Edit| Edit {
                reach: edit.reach,
                code: Excerpt::of_diff(&change.place.path, &edit.diff, edit.old_line, edit.new_line),
            };
            Some(Change {
                lane: lane(&change.lineage)?,
                shift: shift(change),
                lacking: change.lacking.iter().filter_map(lane).collect(),
                follows: change.follows.iter().filter_map(lane).collect(),
                edits: shown_edits(change).into_iter().map(edit).collect(),
            })
        };
        let shown = if with_changes { shown_changes(event) } else { Vec::new() };
        let changes: Vec<_> = shown.into_iter().filter_map(change).collect();
        let omitted = event.step.changes.iter().map(|change| change.edits.len()).sum::<usize>()
            - changes.iter().map(|change| change.edits.len()).sum::<usize>();
        Self {
            release: event.release,
            patterns: &event.step.patterns,
            fates: lanes.iter().map(|copy| letter(event, copy.lineage)).collect(),
            parents: &event.step.parents,
            successors: &event.step.successors,
            changes,
            omitted: (omitted > 0).then_some(omitted),
        }
    }

    /// How many of its edits are not shown.
    pub fn omitted(&self) -> usize {
        self.omitted.unwrap_or(0)
    }
}

fn shown_changes<'a>(event: &Event<'a>) -> Vec<&'a model::Change> {
    weightiest(&event.step.changes, MOST_COPIES, |change| change.edits.iter().map(|edit| edit.reach).max())
}

fn shown_edits(change: &model::Change) -> Vec<&model::Edit> {
    weightiest(&change.edits, MOST_EDITS, |edit| edit.reach)
}

/// The `most` items that weigh most, in their own order.
fn weightiest<T, W: Ord>(items: &[T], most: usize, weight: impl Fn(&T) -> W) -> Vec<&T> {
    let mut order: Vec<usize> = (0..items.len()).collect();
    if items.len() > most {
        order.sort_by_key(|&at| std::cmp::Reverse(weight(&items[at])));
        order.truncate(most);
        order.sort_unstable();
    }
    order.into_iter().map(|at| &items[at]).collect()
}

fn shift(change: &model::Change) -> Option<[&str; 2]> {
    let (from, to) = (change.shifted_from.as_ref()?, &change.place);
    Some(if from.path == to.path { [&from.function, &to.function] } else { [&from.path, &to.path] })
}

fn letter(event: &Event<'_>, lineage: LineageId) -> char {
    let letter = match event.fate(lineage) {
        Fate::Absent => 'a',
        Fate::Joined => 'j',
        Fate::Unchanged => 'u',
        Fate::Shifted => 's',
        Fate::Edited => 'e',
        Fate::CaughtUp => 'c',
        Fate::Lacks => 'l',
        Fate::Left => 'o',
        Fate::Deleted => 'd',
    };
    let stays = event.after.is_some_and(|group| group.members.iter().any(|copy| copy.lineage == lineage));
    if stays { letter.to_ascii_uppercase() } else { letter }
}
