//! Raw commits, trees and blobs. Reading only the fields that are needed is several times as fast
//! as building libgit2's parsed objects.

use bstr::ByteSlice;
use git2::{ErrorCode, ObjectFormat, Odb, OdbObject, Oid, Repository};

use crate::model::BlobId;
use crate::source::exclude::Wanted;
use crate::source::listing::{Locator, MAX_FILE_BYTES};
use crate::source::path::path_bytes;
use crate::source::{Entry, Error};

/// How deeply folders may nest.
const MAX_DEPTH: usize = 256;

pub(super) struct Objects<'a> {
    odb: Odb<'a>,
    format: ObjectFormat,
}

/// A commit without its people and message.
pub(super) struct Header {
    pub tree: Oid,
    pub parents: Vec<Oid>,
    /// The committer's.
    pub time: i64,
}

/// A tree's bytes.
pub(super) struct RawTree<'a> {
    object: OdbObject<'a>,
    id_bytes: usize,
}

/// A folder or a regular file in a tree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Item<'a> {
    pub name: &'a [u8],
    pub is_folder: bool,
    id: &'a [u8],
}

impl<'a> Objects<'a> {
    pub fn of(repository: &'a Repository) -> Result<Self, Error> {
        Ok(Self { odb: repository.odb()?, format: repository.object_format() })
    }

    fn read(&self, id: Oid, what: impl Fn() -> String) -> Result<OdbObject<'_>, Error> {
        self.odb.read(id).map_err(|error| match error.code() {
            ErrorCode::NotFound => Error::Missing(format!("{} (object {id})", what())),
            _ => error.into(),
        })
    }

    pub fn commit(&self, id: Oid) -> Result<Header, Error> {
        let object = self.read(id, || "a commit".into())?;
        let parse = |hex: &[u8]| Oid::from_str_ext(hex.to_str().ok()?, self.format).ok();
        let (mut tree, mut parents, mut time) = (None, Vec::new(), 0);
        for line in object.data().lines().take_while(|line| !line.is_empty()) {
            if let Some(hex) = line.strip_prefix(b"tree ") {
                tree = parse(hex);
            } else if let Some(hex) = line.strip_prefix(b"parent ") {
                parents.extend(parse(hex));
            } else if line.starts_with(b"committer ") {
                let seconds = line.rsplit_once_str(">").and_then(|(_, date)| date.fields().next());
                time = seconds.and_then(|seconds| seconds.to_str().ok()?.parse().ok()).unwrap_or(0);
                break;
            }
        }
        let tree = tree.ok_or_else(|| Error::Git(format!("commit {id} names no tree")))?;
        Ok(Header { tree, parents, time })
    }

    /// The tree of `folder`, which is empty or ends in `/`.
    pub fn tree(&self, id: Oid, folder: &str) -> Result<RawTree<'_>, Error> {
        if folder.bytes().filter(|byte| *byte == b'/').count() > MAX_DEPTH {
            return Err(Error::TooDeep(MAX_DEPTH));
        }
        let object = self.read(id, || format!("the folder ./{folder}"))?;
        Ok(RawTree { object, id_bytes: id.as_bytes().len() })
    }

    /// A missing blob is not oversized: reading it reports the cause.
    pub fn is_oversized(&self, id: Oid) -> bool {
        self.odb.read_header(id).is_ok_and(|(size, _)| size as u64 > MAX_FILE_BYTES)
    }

    pub fn blob(&self, id: Oid, path: &str) -> Result<Vec<u8>, Error> {
        if self.is_oversized(id) {
            return Err(Error::TooLarge(path.into()));
        }
        self.sized_blob(id, path)
    }

    /// A blob that is known not to be oversized.
    pub fn sized_blob(&self, id: Oid, path: &str) -> Result<Vec<u8>, Error> {
        Ok(self.read(id, || format!("the content of {path}"))?.data().to_vec())
    }

    /// The blob of the regular file at `path` in a commit.
    pub fn find(&self, commit: Oid, path: &str) -> Result<Option<Oid>, Error> {
        let (mut id, mut start) = (self.commit(commit)?.tree, 0);
        for name in path.split('/') {
            let tree = self.tree(id, &path[..start])?;
            start += name.len() + 1;
            let is_folder = start <= path.len();
            let name = path_bytes(name);
            match tree.items().find(|item| item.is_folder == is_folder && item.name == name) {
                Some(item) => id = item.id()?,
                None => return Ok(None),
            }
        }
        Ok(Some(id))
    }
}

impl RawTree<'_> {
    /// Folders and regular files in git's order, without links and submodules.
    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        let mut rest = self.object.data();
        std::iter::from_fn(move || {
            loop {
                let space = rest.iter().position(|byte| *byte == b' ')?;
                let end = space + memchr::memchr(0, &rest[space..])?;
                let (mode, name) = (&rest[..space], &rest[space + 1..end]);
                let id;
                (id, rest) = rest[end + 1..].split_at_checked(self.id_bytes)?;
                let is_folder = matches!(mode, b"40000" | b"040000");
                if is_folder || mode.starts_with(b"100") {
                    return Some(Item { name, is_folder, id });
                }
            }
        })
    }
}

impl Item<'_> {
    pub fn id(&self) -> Result<Oid, Error> {
        Ok(Oid::from_bytes(self.id)?)
    }

    /// Git's order, in which a folder's name ends in `/`.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        let end = |item: &Self| item.is_folder.then_some(&b'/');
        self.name.iter().chain(end(self)).cmp(other.name.iter().chain(end(other)))
    }
}

pub(super) fn blob_id(id: Oid) -> BlobId {
    BlobId(id.as_bytes().first_chunk().map_or(0, |bytes| u128::from_be_bytes(*bytes)))
}

/// The entry for a file whose content is in the repository and is not oversized.
pub(super) fn entry(path: &str, wanted: Wanted, id: Oid) -> Entry {
    Entry::new(path, wanted, blob_id(id), Locator::Blob(id))
}
