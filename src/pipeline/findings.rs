//! The reading round the finder of missed fixes: which commit made an edit, and whether a patch fits
//! a file's bytes.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Error;
use super::snapshot::Loader;
use crate::genealogy::lineage;
use crate::missed_fix::{Change, Miss, occurrences};
use crate::model::{BlobId, Finding, Moment, Snapshot, SourceFile};
use crate::source::{Commit, Entry};

/// What a finding says of a commit.
pub(super) fn moment(commit: &Commit) -> Moment {
    Moment {
        commit: Some(commit.id.clone()),
        subject: Some(commit.subject.clone()),
        date: Some(commit.time),
        release: None,
    }
}

/// One commit's change to one file.
struct Revision<'a> {
    commit: &'a Commit,
    old: &'a Entry,
    new: &'a Entry,
}

/// The versions that one file went through, read as they are asked for.
pub(super) struct Versions<'a> {
    loader: &'a Loader<'a>,
    revisions: Vec<Revision<'a>>,
    read: FxHashMap<BlobId, Option<SourceFile>>,
}

impl<'a> Versions<'a> {
    /// The versions of the file that had either path.
    pub fn new(loader: &'a Loader<'a>, commits: &'a [Commit], paths: [&str; 2]) -> Self {
        let revision = |commit: &'a Commit| {
            let at = |path: &str| commit.changes.iter().find(|change| *change.path == *path);
            let old = paths.iter().find_map(|path| at(path)?.old.as_ref())?;
            Some(Revision { commit, old, new: paths.iter().rev().find_map(|path| at(path)?.new.as_ref())? })
        };
        Self { loader, revisions: commits.iter().filter_map(revision).collect(), read: FxHashMap::default() }
    }

    fn file(&mut self, entry: &Entry) -> Result<Option<SourceFile>, Error> {
        if !self.read.contains_key(&entry.blob) {
            self.read.insert(entry.blob, self.loader.file(entry)?);
        }
        Ok(self.read[&entry.blob].clone())
    }

    /// The commit at which a measure of the file first rises above what it was.
    pub fn first_rise(&mut self, measure: &dyn Fn(&SourceFile) -> i64) -> Result<Option<&'a Commit>, Error> {
        Ok(self.rise(measure)?.map(|at| self.revisions[at].commit))
    }

    fn rise(&mut self, measure: &dyn Fn(&SourceFile) -> i64) -> Result<Option<usize>, Error> {
        let entries: Vec<(&Entry, &Entry)> =
            self.revisions.iter().map(|revision| (revision.old, revision.new)).collect();
        let Some(&(first, _)) = entries.first() else { return Ok(None) };
        let mut value = |entry: &Entry| Ok::<_, Error>(self.file(entry)?.as_ref().map(measure));
        let start = value(first)?;
        let (mut low, mut high) = (0, entries.len() - 1);
        while low < high {
            let middle = (low + high) / 2;
            if value(entries[middle].1)? > start { high = middle } else { low = middle + 1 }
        }
        // Halving can be misled where branches were merged, and then every revision is looked at.
        let linear = entries.windows(2).all(|pair| pair[0].1.blob == pair[1].0.blob);
        for at in std::iter::once(low).chain((0..entries.len()).filter(|_| !linear)) {
            if value(entries[at].1)? > value(entries[at].0)? {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    /// The revisions that may have made a miss's edit: the one that brought the new code, and the one
    /// that broke up the old.
    fn suspects(&mut self, miss: &Miss) -> Result<[Option<usize>; 2], Error> {
        let [old, new] = miss.marks();
        let count = |file: &SourceFile, mark: &[u32]| occurrences(file, mark) as i64;
        Ok([self.rise(&|file| count(file, new))?, self.rise(&|file| -count(file, old))?])
    }

    fn snapshots(&mut self, revision: usize) -> Result<[Snapshot; 2], Error> {
        let Revision { old, new, .. } = self.revisions[revision];
        let mut snapshot = |entry: &Entry| {
            let file = self.file(entry)?.map(|file| SourceFile { path: new.path.clone(), ..file });
            Ok::<_, Error>(Snapshot { files: file.into_iter().collect() })
        };
        Ok([snapshot(old)?, snapshot(new)?])
    }
}

/// Finds the commit that made each miss's edit, and judges the edit again as that commit made it. A
/// miss that no commit accounts for stays as it is. `copy` gives the file that holds a copy.
pub(super) fn attribute<'f>(
    misses: Vec<Miss>,
    commits: &[Commit],
    loader: &Loader<'_>,
    copy: impl Fn(&str) -> Option<&'f SourceFile> + Sync,
) -> Result<Vec<Miss>, Error> {
    let mut by_file: BTreeMap<[Arc<str>; 2], Vec<Miss>> = BTreeMap::new();
    for miss in misses {
        by_file.entry([miss.old_path.clone(), miss.changed.path.clone()]).or_default().push(miss);
    }
    let in_file = |(paths, misses): ([Arc<str>; 2], Vec<Miss>)| {
        let mut versions = Versions::new(loader, commits, [&paths[0], &paths[1]]);
        let suspects = misses.iter().map(|miss| versions.suspects(miss)).collect::<Result<Vec<_>, _>>()?;
        let mut snapshots = BTreeMap::new();
        for &revision in suspects.iter().flatten().flatten() {
            snapshots.insert(revision, versions.snapshots(revision)?);
        }
        let changes: BTreeMap<usize, Change<'_>> = (snapshots.iter())
            .map(|(&revision, [old, new])| (revision, Change::between(old, new, &lineage::follow(old, new))))
            .collect();
        let narrowed = misses.into_iter().zip(suspects).filter_map(|(miss, suspects)| {
            let copy = copy(&miss.spot.path)?;
            let narrow = |revision: usize| {
                let commit = versions.revisions[revision].commit;
                miss.narrow(&changes[&revision], copy, moment(commit), commit.changes.len())
            };
            suspects.into_iter().flatten().find_map(narrow).or_else(|| suspects[0].is_none().then_some(miss))
        });
        Ok(narrowed.collect())
    };
    let narrowed: Vec<Result<Vec<Miss>, Error>> = by_file.into_par_iter().map(in_file).collect();
    Ok(narrowed.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

/// Withdraws a patch whose lines are not the file's own bytes, as in a file that is not UTF-8.
pub(super) fn vet_patch(finding: &mut Finding, bytes: &[u8]) {
    finding.patch.take_if(|patch| {
        let lines = bytes.split_inclusive(|&byte| byte == b'\n').skip(patch.start_line as usize - 1);
        let garbled =
            patch.splices.iter().flat_map(|splice| &splice.added).any(|line| line.contains('\u{fffd}'));
        garbled || !lines.take(patch.lines.len()).eq(patch.lines.iter().map(String::as_bytes))
    });
}
