//! The labels of a group in a release. They alone look at later releases.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::config::Horizon;
use crate::model::{CopyChange, GenealogyId, Group, History, Level, LineageId, MissedFix, Pattern};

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

/// The part of the future that a release's labels look at.
#[derive(Clone, Debug)]
pub struct Window {
    /// The releases that follow, up to the first that is at or past the horizon.
    pub releases: Vec<usize>,
    /// For a horizon in days, the Unix time at which it ends.
    pub deadline: Option<i64>,
}

impl Window {
    /// There is none unless the history reaches the horizon.
    pub fn after(history: &History, release: usize, horizon: Horizon) -> Option<Self> {
        let date = |at: usize| history.releases[at].info.date;
        let (length, deadline) = match horizon {
            Horizon::Releases(count) => (count, None),
            Horizon::Days(days) => {
                let deadline = date(release)? + 86_400 * days as i64;
                (history.following(release).position(|at| date(at) >= Some(deadline))? + 1, Some(deadline))
            }
        };
        let releases: Vec<_> = history.following(release).take(length).collect();
        (releases.len() == length).then_some(Self { releases, deadline })
    }

    /// Whether something that happened on the way to these releases, at `time`, is within the horizon.
    pub fn holds(&self, time: i64) -> bool {
        self.deadline.is_none_or(|deadline| time <= deadline)
    }
}

/// The releases within the horizon. Steps are dated by their release alone, so a horizon in which
/// there is no release says nothing of them.
pub fn releases_within(history: &History, release: usize, horizon: Horizon) -> Option<Vec<usize>> {
    let window = Window::after(history, release, horizon)?;
    let within = |&at: &usize| history.releases[at].info.date.is_none_or(|date| window.holds(date));
    Some(window.releases.iter().copied().filter(within).collect::<Vec<_>>()).filter(|all| !all.is_empty())
}

/// Labels the groups of one history.
pub struct Labeller<'a> {
    harmful: FxHashSet<GenealogyId>,
    /// For each release, those within the horizon, if they all exist.
    windows: Vec<Option<Vec<usize>>>,
    events: Vec<Events<'a>>,
}

/// What happened to copies on the way to one release.
#[derive(Default)]
struct Events<'a> {
    one_sided: FxHashMap<LineageId, &'a CopyChange>,
    late: FxHashSet<LineageId>,
    /// The warnings and errors, by the fragments round their copies.
    missed: FxHashMap<LineageId, Vec<&'a MissedFix>>,
}

impl<'a> Labeller<'a> {
    /// Labels look as far as `horizon`.
    pub fn new(history: &'a History, horizon: Horizon) -> Self {
        let steps = history.releases.iter().flat_map(|record| &record.steps);
        let window = |release| releases_within(history, release, horizon);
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
        let leaves_a_member =
            |change: &&CopyChange| lineages().any(|member| change.lacking.contains(&member));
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
