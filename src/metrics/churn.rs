//! How much a group's copies, their files and folders, and the whole project have been changing.

use rustc_hash::FxHashMap;

use super::column::{Metric, folder, mean, metric, most, ratio, values};
use crate::model::{Group, LineageId, Pattern, ReleaseRecord};

/// How many releases count as the latest ones.
pub const LATEST: u32 = 5;
/// What a release's weight is multiplied by at each later one: it halves in 3, and in 20.
const FADING: [f32; 2] = [0.793_700_5, 0.965_936_3];
const RECENT: usize = 0;
const USUAL: usize = 1;

/// The metrics of change. A rate is a mean over the releases so far, with weights that halve every
/// 3 releases (recent) or every 20 (usual).
#[rustfmt::skip]
pub const CHURN: &[Metric<GroupChurn>] = &[
    metric("evolution_copy_age", "Releases since the youngest copy was written, or since the first release.", |a| a.since(|c| c.born)),
    metric("evolution_copy_quiet", "Releases since a copy was last edited or written.", |a| a.since(|c| c.born.max(c.edits.depth))),
    metric("evolution_copy_edits", "Releases that edited a copy, summed over the copies, also from before they were grouped.", |a| a.copies.iter().map(|c| c.count as f32).sum()),
    metric("evolution_copy_latest_edits", "How many of the last 5 releases edited a copy.", |a| a.copies.iter().fold(0, |all, c| all | c.edits.latest(a.depth)).count_ones() as f32),
    metric("evolution_copy_edit_rate", "Usual edits in 100 releases, summed over the copies.", |a| a.copies.iter().map(|c| 100.0 * c.edits.mean(USUAL, a.depth)).sum()),
    metric("evolution_file_latest_changes", "How many of the last 5 releases edited or added a function in a copy's file (highest).", |a| most(&a.files, |f| f.changes.latest(a.depth).count_ones() as f32)),
    metric("evolution_file_change_rate", "Usual number of such releases in 100 (highest).", |a| most(&a.files, |f| 100.0 * f.changes.mean(USUAL, a.depth))),
    metric("evolution_file_edited_recent", "Of 1,000 function tokens in a copy's file, those in edited functions: recent rate (mean).", |a| mean(&a.files, |f| f.edited.mean(RECENT, a.depth))),
    metric("evolution_file_edited_usual", "The same, usual rate (mean).", |a| mean(&a.files, |f| f.edited.mean(USUAL, a.depth))),
    metric("evolution_file_new_recent", "Of 1,000 function tokens in a copy's file, those in new functions: recent rate (highest).", |a| most(&a.files, |f| f.new.mean(RECENT, a.depth))),
    metric("evolution_file_new_usual", "The same, usual rate (highest).", |a| most(&a.files, |f| f.new.mean(USUAL, a.depth))),
    metric("evolution_folder_edited_usual", "Of 1,000 function tokens in a copy's folder, those in edited functions: usual rate (mean).", |a| mean(&a.folders, |f| f.edited.mean(USUAL, a.depth))),
    metric("evolution_project_edited_recent", "Of 1,000 function tokens in the project, those in edited functions: recent rate.", |a| a.project.code.edited.mean(RECENT, a.depth)),
    metric("evolution_project_edited_usual", "The same, usual rate.", |a| a.project.code.edited.mean(USUAL, a.depth)),
    metric("evolution_project_new_usual", "Of 1,000 function tokens in the project, those in new functions: usual rate.", |a| a.project.code.new.mean(USUAL, a.depth)),
    metric("evolution_project_inconsistent_usual", "Of 1,000 groups in the project, those with an inconsistent step: usual rate.", |a| a.project.inconsistent.mean(USUAL, a.depth)),
    metric("evolution_project_release_days", "Usual days from one release to the next.", |a| a.project.days.mean(USUAL, a.depth)),
];

/// An amount for each release of a line, summed with fading weights. A release's depth is how many
/// came before it.
#[derive(Clone, Copy, Default)]
struct Rate {
    /// The depth of the release up to which the other fields have been brought.
    depth: u32,
    sums: [f32; 2],
    /// Bit n says that something was added n releases before.
    added: u32,
}

impl Rate {
    fn add(&mut self, depth: u32, amount: f32) {
        let sums = [RECENT, USUAL].map(|speed| self.sum(speed, depth) + amount);
        *self = Self { depth, sums, added: self.latest(depth) | 1 };
    }

    fn sum(&self, speed: usize, depth: u32) -> f32 {
        self.sums[speed] * FADING[speed].powi((depth - self.depth) as i32)
    }

    /// Unknown in a first release.
    fn mean(&self, speed: usize, depth: u32) -> f32 {
        ratio(self.sum(speed, depth) * (1.0 - FADING[speed]), 1.0 - FADING[speed].powi(depth as i32))
    }

    fn latest(&self, depth: u32) -> u32 {
        self.added.unbounded_shl(depth - self.depth) % (1 << LATEST)
    }
}

#[derive(Clone, Copy, Default)]
struct CopyPast {
    born: u32,
    count: u32,
    edits: Rate,
}

/// A file, a folder or the project.
#[derive(Clone, Copy, Default)]
struct Area {
    tokens: i64,
    changes: Rate,
    edited: Rate,
    new: Rate,
}

/// The tokens that an area gained in one release, and those in its edited and its new functions.
type Work = [i64; 3];

impl Area {
    fn take(&mut self, depth: u32, [gained, edited, new]: Work) {
        self.tokens += gained;
        if depth > 0 && edited + new > 0 {
            self.changes.add(depth, 1.0);
            self.edited.add(depth, 1000.0 * edited as f32 / self.tokens as f32);
            self.new.add(depth, 1000.0 * new as f32 / self.tokens as f32);
        }
    }
}

#[derive(Clone, Copy, Default)]
struct ProjectRates {
    code: Area,
    inconsistent: Rate,
    days: Rate,
}

/// What [`CHURN`] is read from: a group's copies, and for each its file and its folder.
pub struct GroupChurn {
    depth: u32,
    copies: Vec<CopyPast>,
    files: Vec<Area>,
    folders: Vec<Area>,
    project: ProjectRates,
}

impl GroupChurn {
    /// Releases since the latest of the copies' events; unknown in a first release.
    fn since(&self, event: fn(&CopyPast) -> u32) -> f32 {
        if self.depth == 0 { f32::NAN } else { self.depth as f32 - most(&self.copies, |c| event(c) as f32) }
    }
}

/// The changes along one line of releases.
#[derive(Clone, Default)]
pub struct Churn<'a> {
    depth: u32,
    copies: FxHashMap<LineageId, CopyPast>,
    files: FxHashMap<&'a str, Area>,
    folders: FxHashMap<&'a str, Area>,
    project: ProjectRates,
}

impl<'a> Churn<'a> {
    /// Takes in the next release.
    pub fn take(&mut self, before: Option<&ReleaseRecord>, record: &'a ReleaseRecord) {
        if let Some(before) = before {
            self.depth += 1;
            let inconsistent = record.steps.iter().filter(|step| step.has(Pattern::Inconsistent)).count();
            let share = inconsistent as f32 / before.groups.len().max(1) as f32;
            self.project.inconsistent.add(self.depth, 1000.0 * share);
            let dates = record.info.date.zip(before.info.date);
            let days = dates.map_or(f32::NAN, |(now, then)| (now - then).max(0) as f32 / 86_400.0);
            self.project.days.add(self.depth, days);
        }
        let born = CopyPast { born: self.depth, ..CopyPast::default() };
        self.copies.extend(record.activity.born.iter().map(|&lineage| (lineage, born)));
        for &lineage in &record.activity.edited {
            let copy = self.copies.entry(lineage).or_default();
            copy.count += 1;
            copy.edits.add(self.depth, 1.0);
        }
        self.take_files(record);
    }

    fn take_files(&mut self, record: &'a ReleaseRecord) {
        let files = &record.activity.files;
        for file in files {
            if let Some(&past) = file.moved_from.as_deref().and_then(|was| self.files.get(was)) {
                self.files.insert(&file.path, Area { tokens: 0, ..past });
            }
        }
        let (mut folders, mut all) = (FxHashMap::<&str, Work>::default(), Work::default());
        for file in files {
            let area = self.files.entry(&file.path).or_default();
            let work = [i64::from(file.tokens) - area.tokens, file.edited.into(), file.new.into()];
            area.take(self.depth, work);
            for total in [folders.entry(folder(&file.path)).or_default(), &mut all] {
                total.iter_mut().zip(work).for_each(|(total, part)| *total += part);
            }
        }
        for (path, work) in folders {
            self.folders.entry(path).or_default().take(self.depth, work);
        }
        self.project.code.take(self.depth, all);
    }

    /// The values of [`CHURN`] for a group of the last release taken in.
    pub fn values(&self, group: &Group) -> impl Iterator<Item = f32> {
        let area = |areas: &FxHashMap<&str, Area>, path: &str| areas.get(path).copied().unwrap_or_default();
        let members = || group.members.iter();
        let around = GroupChurn {
            depth: self.depth,
            copies: members().map(|m| self.copies.get(&m.lineage).copied().unwrap_or_default()).collect(),
            files: members().map(|m| area(&self.files, &m.place.path)).collect(),
            folders: members().map(|m| area(&self.folders, folder(&m.place.path))).collect(),
            project: self.project,
        };
        values(CHURN, Some(around))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_is_a_mean_whose_weights_halve() {
        let (mut steady, mut once) = (Rate::default(), Rate::default());
        (1..=9).for_each(|depth| steady.add(depth, 7.0));
        assert!([RECENT, USUAL].iter().all(|&speed| (steady.mean(speed, 9) - 7.0).abs() < 1e-4));
        assert!(once.mean(USUAL, 0).is_nan());
        once.add(2, 8.0);
        assert!((once.sum(RECENT, 5) - 4.0).abs() < 1e-4 && (once.sum(USUAL, 42) - 2.0).abs() < 1e-4);
        assert_eq!([2, 6, 7, 100].map(|depth| once.latest(depth).count_ones()), [1, 1, 0, 0]);
    }
}
