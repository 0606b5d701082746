//! What a unit has been through, and how much of it is cloned.

use super::lines::LineChange;
use super::listing::Unit;
use crate::metrics::{Metric, metric};
use crate::model::{CommitActivity, GenealogyId, Place};

#[rustfmt::skip]
pub const CLONED: &[Metric<Cloned>] = &[
    metric("static_cloned_share", "Share of its lines that belong to a copy in a clone group.", |c| c.share),
    metric("static_clone_groups", "The groups of those copies.", |c| c.groups),
];

/// Commits count from the first release that has the unit.
#[rustfmt::skip]
pub const EVOLUTION: &[Metric<UnitAtRelease>] = &[
    metric("evolution_age", "Releases since the first that has it.", |u| (u.depth - u.history.born) as f32),
    metric("evolution_age_days", "Days since then.", |u| u.date.zip(u.history.born_on).map_or(f32::NAN, |(now, then)| ((now - then).max(0) / 86_400) as f32)),
    metric("evolution_changes", "Releases since then in which its tokens changed.", |u| u.history.changes as f32),
    metric("evolution_releases_since_change", "Releases since the last of those, or its age if there was none.", |u| (u.depth - u.history.last_change) as f32),
    metric("evolution_commits", "Commits since its first release that changed one of its lines.", |u| u.work(Some(u.history.all), |w| w.commits)),
    metric("evolution_churn", "Lines that they added and deleted.", |u| u.work(Some(u.history.all), |w| w.lines)),
    metric("evolution_authors", "Their authors.", |u| if u.has_commits { u.history.authors.len() as f32 } else { f32::NAN }),
    metric("evolution_fixes", "The fix commits among them that changed its behaviour.", |u| u.work(Some(u.history.all), |w| w.fixes)),
    metric("evolution_latest_commits", "Commits since the release before; unknown for a new unit.", |u| u.work(u.history.latest, |w| w.commits)),
    metric("evolution_latest_churn", "Lines that those added and deleted.", |u| u.work(u.history.latest, |w| w.lines)),
    metric("evolution_latest_fixes", "The fixes among those.", |u| u.work(u.history.latest, |w| w.fixes)),
    metric("evolution_clone_consistent", "Consistent steps so far, summed over its clone groups.", |u| u.cloned.consistent),
    metric("evolution_clone_inconsistent", "Inconsistent steps so far, summed over its clone groups.", |u| u.cloned.inconsistent),
    metric("evolution_pdc", "Of its package's units in the release before, the share that has been fixed since.", |u| u.pdc),
    metric("evolution_pccm", "Share of its static measures that differ from the release before; unknown for a new unit.", |u| u.pccm),
];

/// A copy, with its group's steps so far.
#[allow(missing_docs)]
pub struct CloneMember<'a> {
    pub place: &'a Place,
    pub genealogy: GenealogyId,
    pub consistent: f32,
    pub inconsistent: f32,
}

/// The clones within one unit.
#[derive(Clone, Copy)]
pub struct Cloned {
    share: f32,
    groups: f32,
    consistent: f32,
    inconsistent: f32,
}

impl Cloned {
    /// `copies` are by file.
    pub fn of(unit: &Unit, copies: &[Vec<&CloneMember<'_>>]) -> Self {
        let (mut groups, mut cloned, mut all) = (Vec::<&&CloneMember<'_>>::new(), 0, 0);
        for extent in &unit.extents {
            let (first, last) = extent.lines;
            let overlapping =
                |copy: &&&CloneMember<'_>| copy.place.start_line <= last && first <= copy.place.end_line;
            let mut inside: Vec<_> = copies[extent.file].iter().filter(overlapping).collect();
            inside.sort_by_key(|copy| copy.place.start_line);
            let mut next = first;
            for copy in &inside {
                let end = copy.place.end_line.min(last) + 1;
                cloned += end.saturating_sub(copy.place.start_line.max(next));
                next = next.max(end);
            }
            all += last - first + 1;
            groups.extend(inside);
        }
        groups.sort_by_key(|copy| copy.genealogy);
        groups.dedup_by_key(|copy| copy.genealogy);
        Self {
            share: cloned as f32 / all as f32,
            groups: groups.len() as f32,
            consistent: groups.iter().fold(0.0, |sum, copy| sum + copy.consistent),
            inconsistent: groups.iter().fold(0.0, |sum, copy| sum + copy.inconsistent),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Work {
    commits: usize,
    lines: usize,
    fixes: usize,
}

/// The history of one unit along one line of releases. A release is given as its depth: the number of releases
/// before it on that line.
#[derive(Clone, Default)]
pub struct UnitHistory {
    born: u32,
    born_on: Option<i64>,
    changes: u32,
    last_change: u32,
    all: Work,
    latest: Option<Work>,
    /// Sorted.
    authors: Vec<u64>,
}

impl UnitHistory {
    pub fn new(depth: u32, date: Option<i64>) -> Self {
        Self { born: depth, born_on: date, last_change: depth, ..Self::default() }
    }

    /// The history as of the next release. `lines` are by commit.
    pub fn after(
        &self,
        depth: u32,
        changed: bool,
        lines: &[&LineChange],
        commits: Option<&[CommitActivity]>,
    ) -> Self {
        let (mut latest, mut authors) =
            (Work { lines: lines.len(), ..Work::default() }, self.authors.clone());
        for lines in lines.chunk_by(|a, b| a.commit == b.commit) {
            latest.commits += 1;
            latest.fixes += usize::from(lines.iter().any(|line| line.is_fix));
            authors.extend(commits.map(|commits| commits[lines[0].commit as usize].author));
        }
        authors.sort_unstable();
        authors.dedup();
        let Work { commits, lines, fixes } = self.all;
        Self {
            changes: self.changes + u32::from(changed),
            last_change: if changed { depth } else { self.last_change },
            all: Work {
                commits: commits + latest.commits,
                lines: lines + latest.lines,
                fixes: fixes + latest.fixes,
            },
            latest: Some(latest),
            authors,
            ..*self
        }
    }
}

/// What [`EVOLUTION`] is read from.
pub struct UnitAtRelease {
    pub history: UnitHistory,
    pub depth: u32,
    pub date: Option<i64>,
    pub has_commits: bool,
    pub cloned: Cloned,
    pub pdc: f32,
    pub pccm: f32,
}

impl UnitAtRelease {
    fn work(&self, work: Option<Work>, count: fn(Work) -> usize) -> f32 {
        work.filter(|_| self.has_commits).map_or(f32::NAN, |work| count(work) as f32)
    }
}
