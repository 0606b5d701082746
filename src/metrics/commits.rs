//! What the commits say about the files that hold a group's copies.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::column::{Metric, metric, most, ratio, values};
use crate::model::{Group, ReleaseRecord};

/// A file's authors and its owner are read from this many of its latest commits.
const KEPT: usize = 16;
/// A commit to more files than this is a mass change, and does not count for authors and owners.
const SWEEP: usize = 30;
const HALF_LIFE_SECONDS: f32 = 180.0 * 86_400.0;

/// The metrics of commits. A file's latest commits are its last 16 that touched at most 30 source files.
#[rustfmt::skip]
pub const COMMITS: &[Metric<GroupCommits>] = &[
    metric("evolution_commits", "Commits so far to a copy's file (highest).", |l| most(&l.files, |f| f.commits as f32)),
    metric("evolution_commits_recent", "The same, with a commit's weight halving every 180 days (highest).", |l| most(&l.files, |f| f.weight(l.now))),
    metric("evolution_commits_fixes", "Commits so far to a copy's file whose subject speaks of a fix or a fault (highest).", |l| most(&l.files, |f| f.fixes as f32)),
    metric("evolution_commits_authors", "Authors of the files' latest commits.", |l| l.latest().map(|c| c.author).collect::<FxHashSet<_>>().len() as f32),
    metric("evolution_commits_owners", "Distinct owners of the files. The owner wrote most of a file's latest commits.", |l| l.files.iter().filter_map(|f| f.owner()).collect::<FxHashSet<_>>().len() as f32),
    metric("evolution_commits_shared", "Share of the files' latest commits that touched two or more of them; unknown for one file.", GroupCommits::shared),
];

#[derive(Clone, Copy)]
struct FileCommit {
    serial: u32,
    author: u64,
}

/// One file's commits.
#[derive(Clone, Default)]
struct FileLog {
    commits: u32,
    fixes: u32,
    /// The commits' faded weight, as of `time`.
    faded: f32,
    time: i64,
    latest: Vec<FileCommit>,
}

fn fade(seconds: i64) -> f32 {
    (-seconds.max(0) as f32 / HALF_LIFE_SECONDS).exp2()
}

impl FileLog {
    fn weight(&self, now: i64) -> f32 {
        self.faded * fade(now - self.time)
    }

    /// Of equally busy authors, the last to commit.
    fn owner(&self) -> Option<u64> {
        let authors = || self.latest.iter().map(|touch| touch.author);
        authors().max_by_key(|&author| authors().filter(|&other| other == author).count())
    }
}

/// What [`COMMITS`] is read from: the logs of a group's distinct files.
pub struct GroupCommits {
    now: i64,
    files: Vec<Arc<FileLog>>,
}

impl GroupCommits {
    fn latest(&self) -> impl Iterator<Item = &FileCommit> {
        self.files.iter().flat_map(|file| &file.latest)
    }

    fn shared(&self) -> f32 {
        if self.files.len() < 2 {
            return f32::NAN;
        }
        let mut serials: Vec<u32> = self.latest().map(|touch| touch.serial).collect();
        serials.sort_unstable();
        let commits = || serials.chunk_by(u32::eq);
        ratio(commits().filter(|files| files.len() > 1).count() as f32, commits().count() as f32)
    }
}

/// The commits along one line of releases.
#[derive(Clone, Default)]
pub struct FileLogs<'a> {
    /// The last release's date, if its commits were listed.
    now: Option<i64>,
    commits: u32,
    files: FxHashMap<&'a str, Arc<FileLog>>,
}

impl<'a> FileLogs<'a> {
    /// Takes in the next release.
    pub fn take(&mut self, record: &'a ReleaseRecord) {
        let Some(commits) = &record.activity.commits else { return };
        self.now = record.info.date;
        let files = record.activity.files.iter();
        let moves: FxHashMap<&str, &'a str> =
            files.filter_map(|file| Some((file.moved_from.as_deref()?, &*file.path))).collect();
        for (&was, &path) in &moves {
            let log = self.files.remove(was).unwrap_or_default();
            self.files.insert(path, log);
        }
        for commit in commits {
            self.commits += 1;
            let paths = commit.paths.iter().map(|path| moves.get(&**path).copied().unwrap_or(path));
            for path in paths.collect::<FxHashSet<&'a str>>() {
                let log = Arc::make_mut(self.files.entry(path).or_default());
                log.commits += 1;
                log.fixes += u32::from(commit.is_fix);
                log.faded = log.weight(commit.time) + fade(log.time - commit.time);
                log.time = log.time.max(commit.time);
                if commit.paths.len() <= SWEEP {
                    log.latest.push(FileCommit { serial: self.commits, author: commit.author });
                    log.latest.drain(..log.latest.len().saturating_sub(KEPT));
                }
            }
        }
    }

    /// The values of [`COMMITS`] for a group of the last release taken in.
    pub fn values(&self, group: &Group) -> impl Iterator<Item = f32> {
        let files = group.members.chunk_by(|a, b| a.place.path == b.place.path);
        let logs = files.map(|copies| self.files.get(&*copies[0].place.path).cloned().unwrap_or_default());
        values(COMMITS, self.now.map(|now| GroupCommits { now, files: logs.collect() }))
    }
}
