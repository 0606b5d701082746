//! Records the work between releases, from which the evolution metrics are read.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Error, Project};
use crate::genealogy::Lineages;
use crate::genealogy::lineage::Mapping;
use crate::model::{Activity, CommitActivity, Digest, FileActivity, FragmentKind, FragmentRef, Snapshot};
use crate::source::{Commit, Release};
use crate::store::Store;

/// What `mapping` says was done between two snapshots. Single fragments are noted from `min_tokens` up.
pub(super) fn between(
    (old, new): (&Snapshot, &Snapshot),
    mapping: &Mapping,
    lineages: &Lineages<'_>,
    min_tokens: u32,
) -> Activity {
    // A block's tokens are counted with its function.
    let size = |at: FragmentRef| match new.fragment(at).kind {
        FragmentKind::Function => new.tokens(at).len() as u32,
        FragmentKind::Block(_) => 0,
    };
    let noted = |at| (new.tokens(at).len() >= min_tokens as usize).then(|| lineages.of(at));
    let mut activity = Activity::default();
    let mut files: BTreeMap<&Arc<str>, FileActivity> = BTreeMap::new();
    for &(from, to) in &mapping.pairs {
        let (was, path) = (&old.file(from).path, &new.file(to).path);
        if was != path {
            files.entry(was).or_default();
            let file = files.entry(path).or_default();
            if file.moved_from.is_none() && new.find(was).is_none() && old.find(path).is_none() {
                file.moved_from = Some(was.clone());
            }
        }
        if old.fragment(from).hash != new.fragment(to).hash {
            files.entry(path).or_default().edited += size(to);
            activity.edited.extend(noted(to));
        }
    }
    for &at in &mapping.born {
        files.entry(&new.file(at).path).or_default().new += size(at);
        if !old.files.is_empty() {
            activity.born.extend(noted(at));
        }
    }
    for &at in &mapping.deleted {
        files.entry(&old.file(at).path).or_default();
    }
    let sized = |(path, file): (&Arc<str>, FileActivity)| FileActivity {
        path: path.clone(),
        tokens: new.find(path).map_or(0, |at| new.fragments_of(at).map(size).sum()),
        ..file
    };
    Activity { files: files.into_iter().map(sized).collect(), ..activity }
}

impl Project<'_> {
    /// Lists the commits that led to each release. Until then, the metrics that need them are unknown.
    pub fn read_commits(&mut self) -> Result<(), Error> {
        let releases = &self.plan.releases;
        let list = |release: &Release| {
            let from = release.predecessor.map(|at| &releases[at].tree);
            let commits = self.source.commits(from, &release.tree, self.settings)?;
            let commits = commits.into_iter().filter(|commit| !commit.changes.is_empty());
            Ok(release.commit.is_some().then(|| commits.map(|commit| noted(&commit)).collect()))
        };
        let listed: Vec<Result<_, Error>> = releases.par_iter().with_max_len(1).map(list).collect();
        for (record, commits) in self.history.releases.iter_mut().zip(listed) {
            record.activity.commits = commits?;
        }
        Ok(())
    }

    /// As [`Self::read_commits`], from the store for as long as the repository's references and depth stay.
    pub fn recall_commits(&mut self, store: &mut Store) -> Result<(), Error> {
        let Some(plan_key) = self.source.plan_key(self.settings)? else { return self.read_commits() };
        let key = Digest::default().number(self.key).number(plan_key).finish();
        let listed: Vec<Option<Vec<CommitActivity>>> = store.remembered("commits", key, || {
            self.read_commits()?;
            Ok::<_, Error>(self.history.releases.iter_mut().map(|at| at.activity.commits.take()).collect())
        })?;
        for (record, commits) in self.history.releases.iter_mut().zip(listed) {
            record.activity.commits = commits;
        }
        Ok(())
    }
}

pub(super) fn noted(commit: &Commit) -> CommitActivity {
    CommitActivity {
        time: commit.time,
        author: Digest::default().bytes(commit.recorded_author.to_lowercase()).finish(),
        is_fix: crate::words::is_fix(&commit.subject),
        paths: commit.changes.iter().map(|change| change.path.clone()).collect(),
    }
}
