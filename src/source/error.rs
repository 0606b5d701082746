//! What can go wrong with an input. Each message names the cause and the remedy.

use std::io;
use std::path::{Path, PathBuf};

use super::listing::MAX_FILE_BYTES;

pub(super) const UNSHALLOW: &str = "run `git fetch --unshallow --tags`, or set `fetch-depth: 0` in GitHub Actions or `GIT_DEPTH: 0` in GitLab CI";

/// An input that cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file system refused.
    #[error("cannot read {}: {cause}", .path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's answer.
        cause: io::Error,
    },
    /// No repository holds the path.
    #[error(
        "{} is not a git repository, nor inside one; give a repository's path, or use `clonefate clones PATH` \
         for one folder and `clonefate scan --releases A B` for release folders or archives",
        .0.display()
    )]
    NotRepository(PathBuf),
    /// Git's check of the owner failed.
    #[error(
        "the repository at {0} belongs to another user; if you trust it, run\n  \
         git config --global --add safe.directory '{quoted}'",
        quoted = .0.replace('\'', r"'\''")
    )]
    OtherOwner(String),
    /// A revision was asked of folders or archives.
    #[error("folders and archives have no revisions; give a git repository")]
    NeedsRepository,
    /// The staged files were asked of a bare repository.
    #[error("a bare repository has no staged files; name a revision instead")]
    Bare,
    /// The index is damaged, or in a form that libgit2 does not read.
    #[error(
        "cannot read the index: {0}; name a revision instead, or turn off `core.splitIndex` and `index.sparse`"
    )]
    Index(String),
    /// A source file is in conflict.
    #[error("{0} has unresolved conflicts; resolve them and `git add` the file, or name a revision")]
    Unmerged(String),
    /// `working-tree-encoding` names an encoding that cannot be read.
    #[error("{} is in the encoding {label}, which cannot be read; stage it and use `--staged`", .path.display())]
    Encoding {
        /// The file.
        path: PathBuf,
        /// What its attributes say.
        label: String,
    },
    /// A name that is no commit.
    #[error("unknown revision `{0}`; give a tag, branch or commit of this repository, or fetch it first")]
    UnknownRevision(String),
    /// `--until` names none of the folders or archives.
    #[error(
        "no release is named `{0}`; give `--until` a folder's name, or an archive's without its extension"
    )]
    UnknownRelease(String),
    /// `--tags` selects nothing.
    #[error("no tag matches `{0}`; `git tag` lists the tags, and `git fetch --tags` gets missing ones")]
    NoTagMatches(String),
    /// The history that is needed was never fetched.
    #[error("this is a shallow clone, and it lacks {0}; {UNSHALLOW}")]
    Shallow(String),
    /// An object is not in the repository.
    #[error(
        "{0} is missing from the repository, which is a partial (blobless or treeless) clone or is damaged; \
         clone it again without `--filter`, or run `git fetch --refetch --no-filter`"
    )]
    Missing(String),
    /// A file is over [`MAX_FILE_BYTES`].
    #[error("{0} is over the limit of {limit} MiB for one file; leave it out with `--exclude`", limit = MAX_FILE_BYTES >> 20)]
    TooLarge(String),
    /// Folders nest past the limit.
    #[error("folders nest more than {0} deep, which is the limit; choose a revision without them")]
    TooDeep(usize),
    /// A release is neither a folder nor a known kind of archive.
    #[error(
        "{} is not a folder or a .zip, .jar, .tar, .tar.gz, .tgz, .tar.bz2 or .tar.xz archive; unpack it and \
         give the folder",
        .0.display()
    )]
    NotRelease(PathBuf),
    /// An archive is damaged or over a limit.
    #[error("cannot read the archive {}: {cause}; check the file, or unpack it and give the folder", .path.display())]
    Archive {
        /// The archive.
        path: PathBuf,
        /// What is wrong with it.
        cause: io::Error,
    },
    /// A tree or an entry came from another [`Source`](super::Source).
    #[error("this tree or file belongs to another source")]
    Foreign,
    /// Any other failure of git.
    #[error("cannot read the repository: {0}; `git fsck` shows whether it is damaged")]
    Git(String),
}

impl Error {
    pub(super) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }
}

impl From<git2::Error> for Error {
    fn from(error: git2::Error) -> Self {
        Self::Git(error.message().into())
    }
}
