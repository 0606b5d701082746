//! The evolution metrics of a group. They are folded along the chain of predecessors, so no later
//! release can touch them.

use std::sync::Arc;

use super::{Metric, metric, ratio};
use crate::model::{Group, History, Pattern, Step};

/// The evolution metrics. A change is a step that edits a copy.
#[rustfmt::skip]
pub const EVOLUTION: &[Metric<Past>] = &[
    metric("evolution_age", "Releases since the genealogy's first.", |p| p.age() as f32),
    metric("evolution_age_days", "Days since then.", |p| p.days_since(p.life.born)),
    metric("evolution_changes", "Steps in which a copy was edited.", |p| p.life.changes.len() as f32),
    metric("evolution_recent_changes", "Those in the later half of its life.", |p| p.recent_changes() as f32),
    metric("evolution_change_frequency", "Changes over age; unknown at age 0.", |p| ratio(p.life.changes.len() as f32, p.age() as f32)),
    metric("evolution_releases_since_change", "Releases since the last change, or the age if there was none.", |p| (p.now.depth - p.last_change().depth) as f32),
    metric("evolution_days_since_change", "The same in days.", |p| p.days_since(p.last_change())),
    metric("evolution_consistent", "Consistent steps so far.", |p| p.count(Pattern::Consistent)),
    metric("evolution_inconsistent", "Inconsistent steps so far.", |p| p.count(Pattern::Inconsistent)),
    metric("evolution_late_propagation", "Late propagations so far.", |p| p.count(Pattern::LatePropagation)),
    metric("evolution_add", "Steps so far in which a copy joined.", |p| p.count(Pattern::Add)),
    metric("evolution_subtract", "Steps so far in which a copy was deleted.", |p| p.count(Pattern::Subtract)),
    metric("evolution_shift", "Steps so far in which a copy moved or was renamed.", |p| p.count(Pattern::Shift)),
    metric("evolution_split", "Splits so far.", |p| p.count(Pattern::Split)),
    metric("evolution_merge", "Merges so far.", |p| p.count(Pattern::Merge)),
];

/// A release, by how many came before it on its line and by its date.
#[derive(Clone, Copy, Debug)]
struct Moment {
    depth: u32,
    date: Option<i64>,
}

#[derive(Clone, Debug)]
struct Life {
    born: Moment,
    changes: Vec<Moment>,
    patterns: [u32; Pattern::ALL.len()],
}

impl Life {
    fn take(&mut self, step: &Step, now: Moment) {
        step.patterns.iter().for_each(|&pattern| self.patterns[pattern as usize] += 1);
        self.changes.extend(step.is_edit().then_some(now));
    }
}

/// A group's past as of one release.
#[derive(Clone, Debug)]
pub struct Past {
    life: Arc<Life>,
    now: Moment,
}

impl Past {
    /// The values of [`EVOLUTION`].
    pub fn values(&self) -> impl Iterator<Item = f32> + '_ {
        EVOLUTION.iter().map(|metric| (metric.value)(self))
    }

    fn age(&self) -> u32 {
        self.now.depth - self.life.born.depth
    }

    fn recent_changes(&self) -> usize {
        self.life.changes.iter().filter(|change| 2 * (self.now.depth - change.depth) < self.age()).count()
    }

    fn last_change(&self) -> Moment {
        self.life.changes.last().copied().unwrap_or(self.life.born)
    }

    fn days_since(&self, then: Moment) -> f32 {
        self.now.date.zip(then.date).map_or(f32::NAN, |(now, then)| ((now - then).max(0) / 86_400) as f32)
    }

    fn count(&self, pattern: Pattern) -> f32 {
        self.life.patterns[pattern as usize] as f32
    }
}

/// The past of each group of each release.
pub fn pasts(history: &History) -> Vec<Vec<Past>> {
    let mut pasts: Vec<Vec<Past>> = Vec::with_capacity(history.releases.len());
    for (release, record) in history.releases.iter().enumerate() {
        let now = Moment { depth: history.chain(release).count() as u32, date: record.info.date };
        let past = |group: &Arc<Group>| {
            let step = record.step(group.genealogy);
            // A group that split off inherits the past of the one that it left.
            let heir_of = step.and_then(|step| step.parents.first().copied());
            let earlier = history.chain(release).skip(1).find_map(|at| {
                let before = &history.releases[at];
                let position = before.position(group.genealogy).or_else(|| before.position(heir_of?))?;
                Some(pasts[at][position].life.clone())
            });
            let mut life = earlier.unwrap_or_else(|| {
                Arc::new(Life { born: now, changes: Vec::new(), patterns: Default::default() })
            });
            if let Some(step) = step {
                Arc::make_mut(&mut life).take(step, now);
            }
            Past { life, now }
        };
        let row = record.groups.iter().map(past).collect();
        pasts.push(row);
    }
    pasts
}
