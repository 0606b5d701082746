//! Lists a commit's files. Folders that a recent listing has seen are not read again.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use git2::Oid;
use rustc_hash::{FxHashMap, FxHashSet};

use super::objects::{self, Objects, RawTree};
use crate::config::Settings;
use crate::source::attributes::{self, AttributeRule, Attributes};
use crate::source::exclude::Filter;
use crate::source::path::push_name;
use crate::source::{Error, Listing};

/// How many versions of each folder are kept: enough for releases that alternate between branches.
const VERSIONS: usize = 6;

#[derive(Default)]
pub(super) struct TreeCache {
    folders: Mutex<FxHashMap<String, VecDeque<Arc<Folder>>>>,
}

struct Folder {
    id: Oid,
    /// The key of the filter that it inherited.
    filter: u64,
    /// The files directly inside it.
    own: Listing,
    /// The rules that the folder's own files, such as `.gitattributes`, set for other files.
    rules: Vec<AttributeRule>,
    /// The subfolders, each with the number of this folder's files that sort before it.
    children: Vec<(usize, Arc<Folder>)>,
}

impl Folder {
    /// Git's order is the order of paths, so the listing comes out sorted.
    fn collect(&self, listing: &mut Listing) {
        let mut start = 0;
        for (end, child) in &self.children {
            listing.files.extend_from_slice(&self.own.files[start..*end]);
            child.collect(listing);
            start = *end;
        }
        listing.files.extend_from_slice(&self.own.files[start..]);
        listing.count_omissions_of(&self.own);
    }

    fn collect_rules(&self, attributes: &mut Attributes) {
        self.rules.iter().for_each(|rule| attributes.add(rule.clone()));
        self.children.iter().for_each(|(_, child)| child.collect_rules(attributes));
    }
}

impl TreeCache {
    pub fn list(&self, objects: &Objects<'_>, commit: Oid, settings: &Settings) -> Result<Listing, Error> {
        let mut listing = Listing::default();
        self.root(objects, commit, settings)?.collect(&mut listing);
        Ok(listing)
    }

    /// The rules of a commit's whole tree.
    pub fn attributes(
        &self,
        objects: &Objects<'_>,
        commit: Oid,
        settings: &Settings,
    ) -> Result<Attributes, Error> {
        let mut attributes = Attributes::default();
        self.root(objects, commit, settings)?.collect_rules(&mut attributes);
        Ok(attributes)
    }

    fn root(&self, objects: &Objects<'_>, commit: Oid, settings: &Settings) -> Result<Arc<Folder>, Error> {
        let filter = Filter { settings, attributes: &Attributes::default() };
        self.folder(objects, objects.commit(commit)?.tree, &mut String::new(), filter)
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<String, VecDeque<Arc<Folder>>>> {
        self.folders.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn folder(
        &self,
        objects: &Objects<'_>,
        id: Oid,
        path: &mut String,
        inherited: Filter<'_>,
    ) -> Result<Arc<Folder>, Error> {
        let key = inherited.key();
        let versions = match self.lock().get(path.as_str()) {
            Some(versions) => match versions.iter().find(|folder| folder.id == id && folder.filter == key) {
                Some(folder) => return Ok(folder.clone()),
                None => versions.clone(),
            },
            None => VecDeque::new(),
        };
        // Asking for a packed file's size walks its chain of deltas, so it is done once.
        let within_limit: FxHashSet<_> =
            versions.iter().flat_map(|folder| &folder.own.files).map(|file| file.blob).collect();

        let tree = objects.tree(id, path)?;
        let rules = rules(objects, &tree, path)?;
        let mut attributes = Cow::Borrowed(inherited.attributes);
        rules.iter().for_each(|rule| attributes.to_mut().add(rule.clone()));
        let filter = Filter { attributes: &attributes, ..inherited };

        let mut folder = Folder { id, filter: key, own: Listing::default(), rules, children: Vec::new() };
        let length = path.len();
        for item in tree.items() {
            push_name(path, item.name);
            if item.is_folder {
                path.push('/');
                folder
                    .children
                    .push((folder.own.files.len(), self.folder(objects, item.id()?, path, filter)?));
            } else if let Some(wanted) = filter.admit(path, &mut folder.own.left_out) {
                let blob = item.id()?;
                let fits = within_limit.contains(&objects::blob_id(blob)) || !objects.is_oversized(blob);
                folder.own.add(path, fits.then(|| objects::entry(path, wanted, blob)));
            }
            path.truncate(length);
        }

        let folder = Arc::new(folder);
        let mut folders = self.lock();
        let versions = folders.entry(path.clone()).or_default();
        versions.push_front(folder.clone());
        versions.truncate(VERSIONS);
        Ok(folder)
    }
}

/// The rules of the files directly inside a folder.
fn rules(objects: &Objects<'_>, tree: &RawTree<'_>, folder: &str) -> Result<Vec<AttributeRule>, Error> {
    let (folders, files): (Vec<_>, Vec<_>) = tree.items().partition(|item| item.is_folder);
    let has_folder = |name: &str| folders.iter().any(|item| item.name == name.as_bytes());
    let mut rules = Vec::new();
    for item in files {
        let name = str::from_utf8(item.name).unwrap_or_default();
        if attributes::holds_rules(folder, name, has_folder) {
            // A partial clone may lack the file, which is no reason to stop.
            rules.extend(AttributeRule::read(
                folder,
                name,
                &objects.blob(item.id()?, name).unwrap_or_default(),
            ));
        }
    }
    Ok(rules)
}
