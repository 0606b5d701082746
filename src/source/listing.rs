//! Trees, and the source files that are listed from them.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::exclude::Wanted;
use super::generated;
use crate::model::{BlobId, LanguageId, LeftOut, Skipped};

/// A larger source file is skipped, and reported.
pub const MAX_FILE_BYTES: u64 = 16 << 20;

/// A set of files that a [`Source`](super::Source) can list.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Tree {
    /// No files: what precedes the first commit or release.
    Empty,
    /// A commit, by its full id.
    Commit(String),
    /// The staged files.
    Index,
    /// The files on disk; in a bare repository, HEAD.
    WorkingTree,
    /// A folder or an archive, by its position among those given.
    Folder(usize),
}

/// The source files of a tree.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// The files to analyse, sorted by path.
    pub files: Vec<Entry>,
    /// How many source files were left out by their paths.
    pub left_out: LeftOut,
    /// The files over [`MAX_FILE_BYTES`], sorted by path.
    pub skipped: Vec<Skipped>,
}

impl Listing {
    /// The file at a path.
    pub fn find(&self, path: &str) -> Option<&Entry> {
        self.files.binary_search_by(|entry| (*entry.path).cmp(path)).ok().map(|at| &self.files[at])
    }

    pub(super) fn sorted(mut self) -> Self {
        self.files.sort_by(|a, b| a.path.cmp(&b.path));
        self.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        self
    }

    /// Adds a wanted file. One without an `entry` was over the size limit.
    pub(super) fn add(&mut self, path: &str, entry: Option<Entry>) {
        match entry {
            Some(entry) => self.files.push(entry),
            None => self.skipped.push(Skipped {
                path: path.into(),
                reason: format!("over the limit of {} MiB for one file", MAX_FILE_BYTES >> 20),
            }),
        }
    }

    pub(super) fn count_omissions_of(&mut self, other: &Self) {
        self.skipped.extend_from_slice(&other.skipped);
        self.left_out.tests += other.left_out.tests;
        self.left_out.examples += other.left_out.examples;
        self.left_out.vendored += other.left_out.vendored;
        self.left_out.generated += other.left_out.generated;
        self.left_out.excluded += other.left_out.excluded;
    }
}

/// One source file.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Relative to the root, with `/`. [`path_bytes`](super::path_bytes) undoes the `%E9` that stands for a byte that is not UTF-8.
    pub path: Arc<str>,
    /// Identifies its bytes.
    pub blob: BlobId,
    /// The language that its name implies.
    pub(crate) language: LanguageId,
    pub(super) locator: Locator,
    may_be_generated: bool,
}

/// Where a file's bytes are.
#[derive(Clone, Debug)]
pub(super) enum Locator {
    /// A blob that is known to be within the size limit.
    Blob(git2::Oid),
    /// A blob whose size has not been looked at.
    UnsizedBlob(git2::Oid),
    Disk(Arc<Path>),
    Archive(usize),
    Memory(Arc<[u8]>),
}

/// Entries that would be analysed alike are equal. Where their bytes are read from is not compared.
impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        (self.blob, &self.path, self.may_be_generated) == (other.blob, &other.path, other.may_be_generated)
    }
}

impl Entry {
    pub(super) fn new(path: &str, wanted: Wanted, blob: BlobId, locator: Locator) -> Self {
        let Wanted { language, may_be_generated } = wanted;
        Self { path: path.into(), blob, language, locator, may_be_generated }
    }

    /// Whether the file's `bytes` show that a tool wrote it, so that it should be left out. Never
    /// true under `--no-default-excludes` or `linguist-generated=false`.
    pub fn is_generated(&self, bytes: &[u8]) -> bool {
        self.may_be_generated && generated::is_generated(&self.path, bytes)
    }
}
