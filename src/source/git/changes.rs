//! Questions about the history that read no source file: which paths differ, which release first held a
//! commit, and what one file has been.

use git2::{Delta, DiffOptions, Oid};
use rustc_hash::FxHashMap;

use super::objects;
use super::repository::{Git, commit_tree};
use crate::language;
use crate::source::exclude::Wanted;
use crate::source::listing::Locator;
use crate::source::path::path_text;
use crate::source::{Entry, Error, Tree};

/// A file as one commit left it.
#[derive(Clone, Debug)]
pub struct FileVersion {
    /// The commit's full id.
    pub commit: String,
    /// Its Unix time.
    pub time: i64,
    /// The file's content.
    pub bytes: Vec<u8>,
}

impl Git {
    pub fn last_commit(&self, tree: &Tree) -> Result<Tree, Error> {
        Ok(self.commit_of(tree)?.map_or(Tree::Empty, commit_tree))
    }

    pub fn fork_point(&self, one: &Tree, other: &Tree) -> Result<Tree, Error> {
        let (Some(one), Some(other)) = (self.commit_of(one)?, self.commit_of(other)?) else {
            return Ok(Tree::Empty);
        };
        Ok(self.merge_base(one, other)?.map_or(Tree::Empty, commit_tree))
    }

    /// The merge base of a tree and a commit of `upstream`, by way of the tree's newest ancestor that it has.
    pub fn parting(&self, tree: &Tree, upstream: &Self, from: &Tree) -> Result<Tree, Error> {
        let Some(tip) = self.commit_of(tree)?.filter(|_| self.format == upstream.format) else {
            return Ok(Tree::Empty);
        };
        let ancestors: Vec<Oid> = self.with(|repository| {
            let mut walk = repository.revwalk()?;
            walk.push(tip)?;
            Ok(walk.collect::<Result<_, _>>()?)
        })?;
        let shared = upstream.with(|repository| {
            let objects = repository.odb()?;
            Ok(ancestors.into_iter().find(|&id| objects.exists_ext(id, git2::OdbLookupFlags::NO_REFRESH)))
        })?;
        shared.map_or(Ok(Tree::Empty), |id| upstream.fork_point(&commit_tree(id), from))
    }

    pub fn merging(&self, tree: &Tree) -> Result<Option<Tree>, Error> {
        let is_pending =
            matches!(tree, Tree::Index | Tree::WorkingTree) && self.git_dir.join("MERGE_HEAD").exists();
        is_pending.then(|| self.revision("MERGE_HEAD")).transpose()
    }

    pub fn changed_paths(&self, base: &Tree, target: &Tree) -> Result<Vec<String>, Error> {
        let fork = self.fork_point(base, target)?;
        let Some(from) = self.commit_of(if fork == Tree::Empty { base } else { &fork })? else {
            return Ok(Vec::new());
        };
        let to = self.commit_of(target)?;
        self.with(|repository| {
            let tree = |id: Oid| repository.find_commit(id)?.tree();
            let mut options = DiffOptions::new();
            options.ignore_submodules(true).skip_binary_check(true);
            let diff = match (target, &self.work_dir) {
                (Tree::Index | Tree::WorkingTree, Some(_)) => {
                    let index = self.index()?;
                    let mut diff = repository.diff_tree_to_index(
                        Some(&tree(from)?),
                        Some(&index),
                        Some(&mut options),
                    )?;
                    if *target == Tree::WorkingTree {
                        diff.merge(&repository.diff_index_to_workdir(Some(&index), Some(&mut options))?)?;
                    }
                    diff
                }
                _ => repository.diff_tree_to_tree(
                    Some(&tree(from)?),
                    to.map(tree).transpose()?.as_ref(),
                    Some(&mut options),
                )?,
            };
            let kept = diff.deltas().filter(|delta| delta.status() != Delta::Deleted);
            Ok(kept.filter_map(|delta| delta.new_file().path_bytes().map(path_text)).collect())
        })
    }

    pub fn entry_at(&self, commit: &str, path: &str) -> Result<Option<Entry>, Error> {
        let (commit, Some(language)) = (self.parse_id(commit)?, language::for_path(path)) else {
            return Ok(None);
        };
        let entry = |id| {
            Entry::new(
                path,
                Wanted { language, may_be_generated: false },
                objects::blob_id(id),
                Locator::UnsizedBlob(id),
            )
        };
        self.with_objects(|objects| Ok(objects.find(commit, path)?.map(entry)))
    }

    pub fn first_holders(&self, trees: &[&Tree]) -> Result<FxHashMap<String, usize>, Error> {
        let heads: Vec<Option<Oid>> =
            trees.iter().map(|tree| self.commit_of(tree)).collect::<Result<_, _>>()?;
        let graph = self.graph(heads.iter().flatten().copied())?;
        let mut first = FxHashMap::default();
        for (at, head) in heads.into_iter().enumerate() {
            let mut pending: Vec<_> = head.and_then(|head| graph.node(head)).into_iter().collect();
            while let Some(node) = pending.pop() {
                if let std::collections::hash_map::Entry::Vacant(slot) =
                    first.entry(graph.id(node).to_string())
                {
                    slot.insert(at);
                    pending.extend(graph.parents(node));
                }
            }
        }
        Ok(first)
    }

    pub fn file_history(&self, path: &str) -> Result<Vec<FileVersion>, Error> {
        let head = self.head()?;
        self.with_objects(|objects| {
            let mut found: Vec<(Oid, i64, Oid)> = Vec::new();
            let mut next = head;
            // A shallow clone ends where a commit is missing.
            while let Some((commit, header)) = next.and_then(|id| Some((id, objects.commit(id).ok()?))) {
                let Some(blob) = objects.find(commit, path)? else { break };
                found.pop_if(|newer| newer.2 == blob);
                found.push((commit, header.time, blob));
                next = header.parents.first().copied();
            }
            let version = |(commit, time, blob): (Oid, i64, Oid)| {
                Ok(FileVersion { commit: commit.to_string(), time, bytes: objects.blob(blob, path)? })
            };
            found.into_iter().rev().map(version).collect()
        })
    }
}
