//! The metrics of a genealogy's own steps.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::column::{Metric, metric, ratio, values};
use crate::model::{GenealogyId, Group, Pattern, ReleaseRecord, Step};

/// The metrics of a genealogy. A change is a step that edits a copy.
#[rustfmt::skip]
pub const EVOLUTION: &[Metric<GenealogyAtRelease>] = &[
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
#[derive(Clone, Copy, Debug, Default)]
struct ReleaseTime {
    depth: u32,
    date: Option<i64>,
}

#[derive(Clone, Debug)]
struct GenealogyHistory {
    born: ReleaseTime,
    changes: Vec<ReleaseTime>,
    patterns: [u32; Pattern::ALL.len()],
}

impl GenealogyHistory {
    fn take(&mut self, step: &Step, now: ReleaseTime) {
        step.patterns.iter().for_each(|&pattern| self.patterns[pattern as usize] += 1);
        self.changes.extend(step.is_edit().then_some(now));
    }
}

/// A genealogy's life as of one release.
#[derive(Clone, Debug)]
pub struct GenealogyAtRelease {
    life: Arc<GenealogyHistory>,
    now: ReleaseTime,
}

impl GenealogyAtRelease {
    fn age(&self) -> u32 {
        self.now.depth - self.life.born.depth
    }

    fn recent_changes(&self) -> usize {
        self.life.changes.iter().filter(|change| 2 * (self.now.depth - change.depth) < self.age()).count()
    }

    fn last_change(&self) -> ReleaseTime {
        self.life.changes.last().copied().unwrap_or(self.life.born)
    }

    fn days_since(&self, then: ReleaseTime) -> f32 {
        self.now.date.zip(then.date).map_or(f32::NAN, |(now, then)| ((now - then).max(0) / 86_400) as f32)
    }

    fn count(&self, pattern: Pattern) -> f32 {
        self.life.patterns[pattern as usize] as f32
    }
}

/// The genealogies of one line of releases.
#[derive(Clone, Default)]
pub struct GenealogyHistories {
    now: ReleaseTime,
    lives: FxHashMap<GenealogyId, Arc<GenealogyHistory>>,
}

impl GenealogyHistories {
    /// Takes in the next release.
    pub fn take(&mut self, before: Option<&ReleaseRecord>, record: &ReleaseRecord) {
        let now = ReleaseTime { depth: self.now.depth + u32::from(before.is_some()), date: record.info.date };
        let lived = |step: &Step| {
            // A group that split off inherits the past of the one that it left.
            let goes_on = before.is_some_and(|before| before.group(step.genealogy).is_some());
            let heir_of = step.parents.first().filter(|_| !goes_on).unwrap_or(&step.genealogy);
            let fresh = || GenealogyHistory { born: now, changes: Vec::new(), patterns: Default::default() };
            let mut life = self.lives.get(heir_of).map_or_else(fresh, |life| GenealogyHistory::clone(life));
            life.take(step, now);
            (step.genealogy, Arc::new(life))
        };
        let steps = record.steps.iter().filter(|step| record.group(step.genealogy).is_some());
        let changed: Vec<_> = steps.map(lived).collect();
        self.lives.extend(changed);
        self.now = now;
    }

    /// The values of [`EVOLUTION`] for a group of the last release taken in.
    pub fn values(&self, group: &Group) -> impl Iterator<Item = f32> {
        let life = self.lives.get(&group.genealogy);
        values(EVOLUTION, life.map(|life| GenealogyAtRelease { life: life.clone(), now: self.now }))
    }
}
