//! The commits between two trees, each with the source files that it touched. No blob is read.

use std::cmp::Ordering;
use std::rc::Rc;
use std::sync::Arc;

use git2::{Oid, Repository, Sort};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::objects::{self, Item, Objects, RawTree};
use super::repository::Git;
use crate::config::Settings;
use crate::model::LeftOut;
use crate::source::exclude::{Filter, is_test};
use crate::source::listing::Locator;
use crate::source::path::push_name;
use crate::source::{Entry, Error, Listing, Tree};

/// How many consecutive commits a worker takes. Neighbours share most of their trees.
const BATCH: usize = 64;

/// A commit that is not a merge.
#[derive(Clone, Debug, Default)]
pub struct Commit {
    /// Its full id.
    pub id: String,
    /// When it was committed, in Unix seconds.
    pub time: i64,
    /// The author's name, after `.mailmap`.
    pub author: String,
    /// The name in the commit itself, which no later `.mailmap` changes.
    pub recorded_author: String,
    /// The first paragraph of the message, on one line.
    pub subject: String,
    /// The whole message.
    pub message: String,
    /// Its parent's id, unless it is a root.
    pub parents: Vec<String>,
    /// The source files that it touched and that are not left out, by path.
    pub changes: Vec<ChangedFile>,
    /// Whether it touched a test, which may be left out.
    pub touches_tests: bool,
    /// The first release that holds it, once a caller has worked that out.
    pub release: Option<String>,
}

impl Commit {
    /// The difference between two trees as one commit, which has no id and no message.
    pub fn between(old: &Listing, new: &Listing) -> Self {
        let deleted = old.files.iter().filter(|entry| new.find(&entry.path).is_none());
        let changed =
            new.files.iter().filter(|entry| old.find(&entry.path).is_none_or(|was| was.blob != entry.blob));
        let change = |Entry { path, .. }: &Entry| ChangedFile {
            path: path.clone(),
            old: old.find(path).cloned(),
            new: new.find(path).cloned(),
        };
        let mut changes: Vec<ChangedFile> = deleted.chain(changed).map(change).collect();
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Self { changes, ..Self::default() }
    }
}

/// A file that a commit added, edited or deleted. A move is a deletion and an addition.
#[derive(Clone, Debug)]
pub struct ChangedFile {
    /// Relative to the root.
    pub path: Arc<str>,
    /// The file before the commit.
    pub old: Option<Entry>,
    /// The file after it.
    pub new: Option<Entry>,
}

/// A commit whose changes are still to be found, with its parent's tree and its own.
type Pending = (Commit, Option<Oid>, Oid);

impl Git {
    pub fn commits(&self, from: Option<&Tree>, to: &Tree, settings: &Settings) -> Result<Vec<Commit>, Error> {
        let Some(to) = self.commit_of(to)? else { return Ok(Vec::new()) };
        let from = from.map(|tree| self.commit_of(tree)).transpose()?.flatten();
        let mut pending = self.with(|repository| walk(repository, from, to))?;
        let attributes = self.with_objects(|objects| self.trees.attributes(objects, to, settings))?;
        let filter = Filter { settings, attributes: &attributes };
        let results: Vec<_> = pending
            .par_chunks_mut(BATCH)
            .map(|batch| {
                self.with_objects(|objects| {
                    let mut differ =
                        Differ { objects, filter, trees: FxHashMap::default(), path: String::new() };
                    batch
                        .iter_mut()
                        .try_for_each(|(commit, old, new)| differ.folders(*old, Some(*new), commit))
                })
            })
            .collect();
        results.into_iter().collect::<Result<(), _>>()?;
        Ok(pending.into_iter().map(|(commit, ..)| commit).collect())
    }
}

fn walk(repository: &Repository, from: Option<Oid>, to: Oid) -> Result<Vec<Pending>, Error> {
    let objects = Objects::of(repository)?;
    let mailmap = repository.mailmap().ok();
    let mut walk = repository.revwalk()?;
    walk.set_sorting(Sort::TOPOLOGICAL | Sort::TIME | Sort::REVERSE)?;
    walk.push(to)?;
    from.map(|from| walk.hide(from)).transpose()?;
    let mut trees = FxHashMap::default();
    let mut pending = Vec::new();
    for id in walk {
        let found = repository.find_commit(id?)?;
        trees.insert(found.id(), found.tree_id());
        if found.parent_count() > 1 {
            continue;
        }
        let tree_of = |id| {
            trees.get(&id).map_or_else(|| objects.commit(id).map(|header| header.tree), |tree| Ok(*tree))
        };
        let old = found.parent_ids().next().map(tree_of).transpose()?;
        let label = found.message_encoding().ok().flatten();
        let encoding = label.and_then(|label| encoding_rs::Encoding::for_label(label.as_bytes()));
        let text = |bytes: &[u8]| encoding.unwrap_or(encoding_rs::UTF_8).decode(bytes).0.into_owned();
        let mapped = mailmap.as_ref().and_then(|mailmap| found.author_with_mailmap(mailmap).ok());
        let commit = Commit {
            id: found.id().to_string(),
            time: found.time().seconds(),
            author: text(mapped.unwrap_or_else(|| found.author().to_owned()).name_bytes()),
            recorded_author: text(found.author().name_bytes()),
            subject: text(found.summary_bytes().unwrap_or_default()),
            message: text(found.message_bytes()),
            parents: found.parent_ids().map(|id| id.to_string()).collect(),
            ..Commit::default()
        };
        pending.push((commit, old, found.tree_id()));
    }
    Ok(pending)
}

/// Compares trees, and descends only where their ids differ.
struct Differ<'a> {
    objects: &'a Objects<'a>,
    filter: Filter<'a>,
    /// The new trees of earlier commits, which later ones start from.
    trees: FxHashMap<Oid, Rc<RawTree<'a>>>,
    path: String,
}

impl Differ<'_> {
    fn folders(&mut self, old: Option<Oid>, new: Option<Oid>, commit: &mut Commit) -> Result<(), Error> {
        let read = |id| self.objects.tree(id, &self.path).map(Rc::new);
        let old_tree = old.map(|id| self.trees.remove(&id).map_or_else(|| read(id), Ok)).transpose()?;
        let new_tree = new.map(read).transpose()?;
        self.trees.extend(new.zip(new_tree.clone()));
        let mut olds = old_tree.iter().flat_map(|tree| tree.items()).peekable();
        let mut news = new_tree.iter().flat_map(|tree| tree.items()).peekable();
        loop {
            let order = match (olds.peek(), news.peek()) {
                (None, None) => return Ok(()),
                (Some(old), Some(new)) if old == new => {
                    olds.next();
                    news.next();
                    continue;
                }
                (Some(old), Some(new)) => old.order(new),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
            };
            self.items(olds.next_if(|_| order.is_le()), news.next_if(|_| order.is_ge()), commit)?;
        }
    }

    /// Compares two different items of one name and kind, either of which may be absent.
    fn items(
        &mut self,
        old: Option<Item<'_>>,
        new: Option<Item<'_>>,
        commit: &mut Commit,
    ) -> Result<(), Error> {
        let Some(item) = old.or(new) else { return Ok(()) };
        let id = |item: Option<Item<'_>>| item.map(|item| item.id()).transpose();
        let (old, new) = (id(old)?, id(new)?);
        let length = self.path.len();
        push_name(&mut self.path, item.name);
        let is_skipped = item.is_folder && self.filter.skips(&self.path);
        self.path.extend(item.is_folder.then_some('/'));
        commit.touches_tests = commit.touches_tests || is_test(&self.path);
        if item.is_folder {
            if !is_skipped {
                self.folders(old, new, commit)?;
            }
        } else if let Some(wanted) = self.filter.admit(&self.path, &mut LeftOut::default()) {
            let entry = |id| Entry::new(&self.path, wanted, objects::blob_id(id), Locator::UnsizedBlob(id));
            commit.changes.push(ChangedFile {
                path: self.path.as_str().into(),
                old: old.map(entry),
                new: new.map(entry),
            });
        }
        self.path.truncate(length);
        Ok(())
    }
}
