//! Lists a commit's files. Folders that a recent listing has seen are not read again.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use git2::Oid;
use rustc_hash::{FxHashMap, FxHashSet};

use super::objects::{self, Objects};
use crate::config::Settings;
use crate::source::attributes::{self, Attributes};
use crate::source::exclude::Filter;
use crate::source::listing::push_name;
use crate::source::{Error, Listing};

/// How many versions of each folder are kept: enough for releases that alternate between branches.
const VERSIONS: usize = 6;

#[derive(Default)]
pub(super) struct Cache {
    folders: Mutex<FxHashMap<String, VecDeque<Arc<Folder>>>>,
}

struct Folder {
    id: Oid,
    /// The key of the filter that it inherited.
    filter: u64,
    /// The files directly inside it.
    own: Listing,
    /// Each with the number of own files that sort before it.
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
}

impl Cache {
    pub fn list(&self, objects: &Objects<'_>, commit: Oid, settings: &Settings) -> Result<Listing, Error> {
        let filter = Filter { settings, attributes: &Attributes::default() };
        let root = self.folder(objects, objects.commit(commit)?.tree, &mut String::new(), filter)?;
        let mut listing = Listing::default();
        root.collect(&mut listing);
        Ok(listing)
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
        let mut attributes = Cow::Borrowed(inherited.attributes);
        for item in tree.items().filter(|item| !item.is_folder && attributes::is_name(item.name)) {
            // A partial clone may lack the file, which is no reason to stop.
            if let Ok(bytes) = objects.blob(item.id()?, path) {
                attributes.to_mut().add(path, item.name, &bytes);
            }
        }
        let filter = Filter { attributes: &attributes, ..inherited };

        let mut folder = Folder { id, filter: key, own: Listing::default(), children: Vec::new() };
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
