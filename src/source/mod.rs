//! Releases and their files, from a git repository, from folders or from source archives.
//! Nothing here writes to what it reads, and nothing runs a command.

mod archive;
mod attributes;
mod error;
mod exclude;
mod folder;
mod generated;
mod git;
mod gitattributes;
mod listing;
mod path;
mod plan;
mod tags;

use std::path::{Path, PathBuf};

pub use error::Error;
pub use exclude::is_test;
pub use git::{ChangedFile, Commit, Comparison, FileVersion};
pub use listing::{Entry, Listing, MAX_FILE_BYTES, Tree};
pub use path::path_bytes;
pub use plan::{Plan, Release, ReleaseKind, SetAside};

use crate::config::{self, Settings};
use crate::model::Digest;
use folder::Folders;
use git::Git;
use listing::Locator;

/// Where the code comes from. It may be shared between threads.
pub struct Source(Backend);

enum Backend {
    Git(Git),
    Folders(Folders),
}

impl Source {
    /// The repository that holds `path`. Paths are relative to the repository's root.
    pub fn repository(path: &Path) -> Result<Self, Error> {
        Git::discover(path).map(|git| Self(Backend::Git(git)))
    }

    /// One release for each folder or archive, oldest first.
    pub fn releases(paths: &[PathBuf]) -> Result<Self, Error> {
        Folders::releases(paths).map(|folders| Self(Backend::Folders(folders)))
    }

    /// One folder, archive or file, without what `.gitignore` names. Paths are relative to it.
    /// A bare repository stands for its HEAD.
    pub fn folder(path: &Path) -> Result<Self, Error> {
        if git::is_git_folder(path) {
            return Self::repository(path);
        }
        Folders::single(path).map(|folders| Self(Backend::Folders(folders)))
    }

    /// The project's name, for display.
    pub fn name(&self) -> String {
        match &self.0 {
            Backend::Git(git) => git.name(),
            Backend::Folders(folders) => folders.name(),
        }
    }

    /// A key that is fit for a file name and stays the same as releases are added.
    pub fn identity(&self) -> String {
        let home = match &self.0 {
            Backend::Git(git) => git.home(),
            Backend::Folders(folders) => folders.home(),
        };
        let label: String =
            folder::project_name(home).chars().filter(char::is_ascii_alphanumeric).take(40).collect();
        format!("{label}-{:016x}", Digest::default().bytes(home.as_os_str().as_encoded_bytes()).finish())
    }

    /// The name and bytes of `clonefate.toml` at the root of the working tree or the last folder, or
    /// of HEAD in a bare repository.
    pub fn settings_file(&self) -> Result<Option<(String, Vec<u8>)>, Error> {
        match &self.0 {
            Backend::Git(git) => git.root_file(config::FILE_NAME),
            Backend::Folders(folders) => folders.settings_file(),
        }
    }

    /// The name and bytes of another file at the same root, unless that is in an archive.
    pub fn root_file(&self, name: &str) -> Result<Option<(String, Vec<u8>)>, Error> {
        match (&self.0, self.root()) {
            (Backend::Git(git), _) => git.root_file(name),
            (_, root) => root.map_or(Ok(None), |root| folder::optional_file(&root.join(name))),
        }
    }

    /// The working tree or the last folder; `None` for a bare repository or an archive.
    pub fn root(&self) -> Option<&Path> {
        match &self.0 {
            Backend::Git(git) => git.work_dir.as_deref(),
            Backend::Folders(folders) => folders.last_folder(),
        }
    }

    /// The releases to analyse, each with its predecessor.
    pub fn plan(&self, settings: &Settings) -> Result<Plan, Error> {
        match &self.0 {
            Backend::Git(git) => git.plan(settings),
            Backend::Folders(folders) => folders.plan(settings),
        }
    }

    /// A cheap hash of all that [`Source::plan`] depends on, under which a plan may be cached.
    /// Folders and archives have none.
    pub fn plan_key(&self, settings: &Settings) -> Result<Option<u64>, Error> {
        self.git().ok().map(|git| git.plan_key(settings)).transpose()
    }

    /// The tree of a tag, branch or commit.
    pub fn revision(&self, rev: &str) -> Result<Tree, Error> {
        self.git()?.revision(rev)
    }

    /// The staged files.
    pub fn index(&self) -> Tree {
        Tree::Index
    }

    /// The files on disk, with those that are untracked but not ignored.
    pub fn working_tree(&self) -> Tree {
        Tree::WorkingTree
    }

    /// The code as it is now: the last folder, the working tree, or HEAD in a bare repository.
    pub fn whole(&self) -> Tree {
        match &self.0 {
            Backend::Git(_) => Tree::WorkingTree,
            Backend::Folders(folders) => folders.last(),
        }
    }

    /// The source files of a tree, and how many were left out.
    pub fn list(&self, tree: &Tree, settings: &Settings) -> Result<Listing, Error> {
        let listing = match (&self.0, tree) {
            (_, Tree::Empty) => Listing::default(),
            (Backend::Folders(folders), Tree::Folder(position)) => folders.list(*position, settings)?,
            _ => self.git()?.list(tree, settings)?,
        };
        Ok(listing.sorted())
    }

    /// A file's bytes.
    pub fn read(&self, entry: &Entry) -> Result<Vec<u8>, Error> {
        match (&entry.locator, &self.0) {
            (Locator::Memory(bytes), _) => Ok(bytes.to_vec()),
            (Locator::Disk(path), _) => folder::read_file(path),
            (Locator::Blob(id), _) => self.git()?.read_sized(*id, &entry.path),
            (Locator::UnsizedBlob(id), _) => self.git()?.read(*id, &entry.path),
            (Locator::Archive(position), Backend::Folders(folders)) => folders.read(*position, entry),
            (Locator::Archive(_), Backend::Git(_)) => Err(Error::Foreign),
        }
    }

    /// What `check` compares. `rev` defaults to the working tree, or to the index if `staged`, and
    /// `base` to the predecessor. [`Source::commits`] gives the commits between the two trees.
    pub fn comparison(
        &self,
        rev: Option<&str>,
        base: Option<&str>,
        staged: bool,
        settings: &Settings,
    ) -> Result<Comparison, Error> {
        self.git()?.comparison(rev, base, staged, settings)
    }

    /// The commits that `to` has and `from` lacks, without merges, parents first. The index and the
    /// working tree stand for HEAD. Folders and archives have no commits.
    pub fn commits(&self, from: Option<&Tree>, to: &Tree, settings: &Settings) -> Result<Vec<Commit>, Error> {
        self.git().map_or(Ok(Vec::new()), |git| git.commits(from, to, settings))
    }

    /// The bytes of the file at `path` in a commit, if it has one.
    pub fn read_at(&self, commit: &str, path: &str) -> Result<Option<Vec<u8>>, Error> {
        self.git()?.read_at(commit, path)
    }

    /// The source file at `path` in a commit, if it has one.
    pub fn entry_at(&self, commit: &str, path: &str) -> Result<Option<Entry>, Error> {
        self.git()?.entry_at(commit, path)
    }

    /// The commit that a tree is, or that the index or the working tree is based on.
    pub fn last_commit(&self, tree: &Tree) -> Result<Tree, Error> {
        self.git()?.last_commit(tree)
    }

    /// The merge base of two trees' commits; [`Tree::Empty`] if they share no history.
    pub fn fork_point(&self, one: &Tree, other: &Tree) -> Result<Tree, Error> {
        self.git()?.fork_point(one, other)
    }

    /// The last commit that a tree shares with one of `upstream`, which may be this source too.
    pub fn parting(&self, tree: &Tree, upstream: &Self, from: &Tree) -> Result<Option<Tree>, Error> {
        let parting = match &self.0 {
            Backend::Folders(_) => Tree::Empty,
            Backend::Git(git) if std::ptr::eq(self, upstream) => git.fork_point(tree, from)?,
            Backend::Git(git) => git.parting(tree, upstream.git()?, from)?,
        };
        Ok(Some(parting).filter(|it| *it != Tree::Empty))
    }

    /// The commit that is being merged into the index or the working tree, if any.
    pub fn merging(&self, tree: &Tree) -> Result<Option<Tree>, Error> {
        self.git()?.merging(tree)
    }

    /// The tracked files of any kind that `target` has added or changed since it left `base`, sorted.
    pub fn changed_paths(&self, base: &Tree, target: &Tree) -> Result<Vec<String>, Error> {
        self.git()?.changed_paths(base, target)
    }

    /// For each commit in the history of some trees, the place of the first of them that holds it.
    pub fn first_holders(&self, trees: &[&Tree]) -> Result<rustc_hash::FxHashMap<String, usize>, Error> {
        self.git()?.first_holders(trees)
    }

    /// What a file has been along HEAD's first parents since it was last added, oldest first.
    pub fn file_history(&self, path: &str) -> Result<Vec<FileVersion>, Error> {
        self.git().map_or(Ok(Vec::new()), |git| git.file_history(path))
    }

    /// The name and bytes of a file at the root as it is staged.
    pub fn staged_file(&self, name: &str) -> Result<Option<(String, Vec<u8>)>, Error> {
        self.git()?.staged_file(name)
    }

    /// The ids of HEAD's commits that have no parent, sorted. This reads the whole history.
    pub fn root_commits(&self) -> Result<Vec<String>, Error> {
        self.git().map_or(Ok(Vec::new()), Git::root_commits)
    }

    /// The project's page on a forge, such as `https://github.com/curl/curl`, without any
    /// credentials that the remote's address holds.
    pub fn web_url(&self) -> Option<String> {
        self.git().ok()?.web_url()
    }

    fn git(&self) -> Result<&Git, Error> {
        match &self.0 {
            Backend::Git(git) => Ok(git),
            Backend::Folders(_) => Err(Error::NeedsRepository),
        }
    }
}
