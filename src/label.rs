//! The labels of a group in a release. They alone look at later releases.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Change, GenealogyId, Group, History, Level, LineageId, MissedFix, Pattern};

/// The label columns and their definitions, in the order of [`Labels::values`].
pub const LABELS: [(&str, &str); 4] = [
    ("label_harmful", "The genealogy has an inconsistent step, in any release."),
    (
        "label_harmful_next",
        "Within the horizon, one of these copies gets an edit that another of them lacks.",
    ),
    ("label_missed_fix", "Within the horizon, a fix to one of these copies misses another."),
    ("label_late_propagation", "Within the horizon, one of these copies takes part in a late propagation."),
];

/// One row's labels. Those that look ahead are unknown unless every release of the window exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Labels {
    pub harmful: bool,
    pub harmful_next: Option<bool>,
    pub missed_fix: Option<bool>,
    pub late_propagation: Option<bool>,
}

impl Labels {
    /// The values of [`LABELS`].
    pub fn values(&self) -> [Option<bool>; 4] {
        [Some(self.harmful), self.harmful_next, self.missed_fix, self.late_propagation]
    }
}

/// Labels the groups of one history.
pub struct Labeller<'a> {
    harmful: FxHashSet<GenealogyId>,
    /// For each release, the next `horizon` ones, if they all exist.
    windows: Vec<Option<Vec<usize>>>,
    events: Vec<Events<'a>>,
}

/// What happened to copies on the way to one release.
#[derive(Default)]
struct Events<'a> {
    one_sided: FxHashMap<LineageId, &'a Change>,
    late: FxHashSet<LineageId>,
    /// The warnings and errors, by the fragments round their copies.
    missed: FxHashMap<LineageId, Vec<&'a MissedFix>>,
}

impl<'a> Labeller<'a> {
    /// `horizon` is how many releases a window holds.
    pub fn new(history: &'a History, horizon: usize) -> Self {
        let steps = history.releases.iter().flat_map(|record| &record.steps);
        let window = |release| {
            Some(history.following(release).take(horizon).collect::<Vec<_>>()).filter(|w| w.len() == horizon)
        };
        let events = history.releases.iter().map(|record| {
            let mut events = Events::default();
            for change in record.steps.iter().flat_map(|step| &step.changes) {
                events.one_sided.extend((!change.lacking.is_empty()).then_some((change.lineage, change)));
                events.late.extend(change.follows.iter().flat_map(|&first| [first, change.lineage]));
            }
            for fix in record.missed_fixes.iter().filter(|fix| fix.level > Level::Note) {
                fix.copies.iter().for_each(|&copy| events.missed.entry(copy).or_default().push(fix));
            }
            events
        });
        Self {
            harmful: steps
                .filter(|step| step.has(Pattern::Inconsistent))
                .map(|step| step.genealogy)
                .collect(),
            windows: (0..history.releases.len()).map(window).collect(),
            events: events.collect(),
        }
    }

    /// The last release that the labels of a release look at.
    pub fn window_end(&self, release: usize) -> Option<usize> {
        self.windows[release].as_ref()?.last().copied()
    }

    /// The labels of one group of a release.
    pub fn labels(&self, release: usize, group: &Group) -> Labels {
        let lineages = || group.members.iter().map(|member| member.lineage);
        let ahead = |happens: &dyn Fn(&Events<'_>, LineageId) -> bool| {
            let window = self.windows[release].as_ref()?;
            Some(window.iter().any(|&at| lineages().any(|lineage| happens(&self.events[at], lineage))))
        };
        let leaves_a_member = |change: &&Change| lineages().any(|member| change.lacking.contains(&member));
        Labels {
            harmful: self.harmful.contains(&group.genealogy),
            harmful_next: ahead(&|events, lineage| {
                events.one_sided.get(&lineage).is_some_and(leaves_a_member)
            }),
            missed_fix: ahead(&|events, lineage| {
                events.missed.get(&lineage).is_some_and(|fixes| fixes.iter().any(|fix| fix.divides(group)))
            }),
            late_propagation: ahead(&|events, lineage| events.late.contains(&lineage)),
        }
    }
}
