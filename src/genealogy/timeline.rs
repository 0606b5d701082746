//! Each genealogy's life gathered from the releases: its copies, and the steps in which something happened.

use rustc_hash::FxHashMap;

use crate::model::{CopyChange, GenealogyId, Group, History, LineageId, Member, Pattern, Reach, Step};

/// One genealogy, from its first release to its last.
#[derive(Clone, Debug)]
pub struct Timeline<'a> {
    /// Its id.
    pub genealogy: GenealogyId,
    /// Its group at the tip, or else in the latest release that has it.
    pub latest: &'a Group,
    /// The release of `latest`.
    pub latest_release: usize,
    /// Whether it has a group at the tip.
    pub alive: bool,
    /// How many releases it has a group in.
    pub releases: usize,
    /// Its steps other than a plain `same`, by release.
    pub events: Vec<Event<'a>>,
}

/// A step of a timeline.
#[derive(Clone, Copy, Debug)]
pub struct Event<'a> {
    /// The release that the step leads to.
    pub release: usize,
    /// What happened.
    pub step: &'a Step,
    /// The group in the predecessor, if there was one.
    pub before: Option<&'a Group>,
    /// The group in the release, if it lives on.
    pub after: Option<&'a Group>,
}

/// What a step meant for one copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    /// It joined.
    Joined,
    /// It moved or was renamed.
    Shifted,
    /// It was edited.
    Edited,
    /// It got an edit that a sibling had got earlier.
    CaughtUp,
    /// It lacks a sibling's edit.
    Lacks,
    /// It left the group, and lives on.
    Left,
    /// It was deleted.
    Deleted,
}

impl<'a> Event<'a> {
    /// The change to one copy, if there was any.
    pub fn change(&self, lineage: LineageId) -> Option<&'a CopyChange> {
        self.step.changes.iter().find(|change| change.lineage == lineage)
    }

    /// Everything that happened to one copy, in the order in which timelines draw it. It may be edited, lack a
    /// sibling's edit and leave, all in one step.
    pub fn fates(&self, lineage: LineageId) -> impl Iterator<Item = Fate> + use<> {
        let (before, after) = (holds(self.before, lineage), holds(self.after, lineage));
        let (change, deleted) = (self.change(lineage), self.step.deleted.contains(&lineage));
        let edits = change.map_or(&[][..], |change| &change.edits);
        let fates = [
            (Fate::Joined, !before && after),
            (Fate::Shifted, change.is_some_and(|change| change.shifted_from.is_some())),
            (Fate::Edited, edits.iter().any(|edit| edit.reach != Reach::Late)),
            (Fate::CaughtUp, change.is_some_and(|change| !change.follows.is_empty())),
            (Fate::Lacks, self.step.changes.iter().any(|change| change.lacking.contains(&lineage))),
            (Fate::Left, before && !after && !deleted),
            (Fate::Deleted, deleted),
        ];
        fates.into_iter().filter_map(|(fate, happened)| happened.then_some(fate))
    }

    /// Whether a copy lacks an edit to code that it shared with the edited one.
    pub fn parts_shared_code(&self) -> bool {
        self.step.changes.iter().flat_map(|change| &change.edits).any(|edit| edit.reach == Reach::SharedCode)
    }
}

impl<'a> Timeline<'a> {
    /// How many of its steps carry a pattern.
    pub fn count(&self, pattern: Pattern) -> usize {
        self.events.iter().filter(|event| event.step.has(pattern)).count()
    }

    /// Whether it has an inconsistent step.
    pub fn is_harmful(&self) -> bool {
        self.count(Pattern::Inconsistent) > 0
    }

    /// Its latest inconsistent step on the way to its latest group, or failing that on a side branch.
    pub fn last_inconsistent(&self, history: &History) -> Option<&Event<'a>> {
        let steps = || self.events.iter().rev().filter(|event| event.step.has(Pattern::Inconsistent));
        let on_the_way =
            |event: &&Event<'_>| history.chain(self.latest_release).any(|at| at == event.release);
        steps().find(on_the_way).or_else(|| steps().next())
    }

    /// Every copy that it ever had, as last seen: those of the latest group first.
    pub fn copies(&self) -> Vec<&'a Member> {
        let earlier = self.events.iter().rev().flat_map(|event| [event.after, event.before]).flatten();
        let mut seen = rustc_hash::FxHashSet::default();
        let members = [self.latest].into_iter().chain(earlier).flat_map(|group| &group.members);
        members.filter(|member| seen.insert(member.lineage)).collect()
    }
}

/// Whether there is a group, and it has this copy.
pub fn holds(group: Option<&Group>, lineage: LineageId) -> bool {
    group.is_some_and(|group| group.members.iter().any(|member| member.lineage == lineage))
}

/// The timeline of every genealogy, sorted by id.
pub fn timelines(history: &History) -> Vec<Timeline<'_>> {
    let mut found: FxHashMap<GenealogyId, Timeline<'_>> = FxHashMap::default();
    for (release, record) in history.releases.iter().enumerate() {
        for group in &record.groups {
            let genealogy = group.genealogy;
            let timeline = found.entry(genealogy).or_insert_with(|| Timeline {
                genealogy,
                latest: group,
                latest_release: release,
                alive: false,
                releases: 0,
                events: Vec::new(),
            });
            timeline.releases += 1;
            if !timeline.alive {
                (timeline.latest, timeline.latest_release) = (group, release);
                timeline.alive = history.tip == Some(release);
            }
        }
        for step in &record.steps {
            let group_in =
                |release: usize| history.releases[release].group(step.genealogy).map(|group| &**group);
            let event = Event {
                release,
                step,
                before: record.info.predecessor.and_then(group_in),
                after: group_in(release),
            };
            found.entry(step.genealogy).and_modify(|timeline| timeline.events.push(event));
        }
    }
    let mut timelines: Vec<_> = found.into_values().collect();
    timelines.sort_unstable_by_key(|timeline| timeline.genealogy);
    timelines
}

/// The harmful genealogies that live at the tip. First come those that were last changed
/// inconsistently in code that the copies shared, the latest first, and then the most often.
pub fn harmful<'t, 'a>(history: &History, timelines: &'t [Timeline<'a>]) -> Vec<&'t Timeline<'a>> {
    let mut harmful: Vec<_> =
        timelines.iter().filter(|timeline| timeline.alive && timeline.is_harmful()).collect();
    harmful.sort_by_cached_key(|timeline| {
        let last =
            timeline.last_inconsistent(history).map(|event| (event.parts_shared_code(), event.release));
        std::cmp::Reverse((last, timeline.count(Pattern::Inconsistent)))
    });
    harmful
}
