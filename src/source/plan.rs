//! The releases of a source, as a tree of predecessors.

use serde::{Deserialize, Serialize};

use super::Tree;

/// The releases to analyse.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    /// Oldest first by date, and each after its predecessor. An untagged tip is one of them.
    pub releases: Vec<Release>,
    /// The position of HEAD, or of `--until`. Only a repository without commits has none.
    pub tip: Option<usize>,
    /// The tags that are not releases, by name.
    pub set_aside: Vec<SetAside>,
    /// What the user should know about this choice.
    pub notices: Vec<String>,
}

/// One state of the code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Release {
    /// Unique within the plan.
    pub name: String,
    /// The commit's full id.
    pub commit: Option<String>,
    /// The commit's date, in Unix seconds.
    pub date: Option<i64>,
    /// The position of the release that it follows.
    pub predecessor: Option<usize>,
    /// Why it is a release.
    pub kind: ReleaseKind,
    /// Its rank by version within the plan, from 0. An untagged tip ranks highest.
    pub version: usize,
    /// Changes whenever the files may have: the commit's id, or a hash of a folder's source files.
    pub content: String,
    /// Its files.
    pub tree: Tree,
}

/// Why something is a release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReleaseKind {
    /// A tag names it.
    Tag,
    /// It is the tip, and no release tag names it.
    Tip,
    /// It is the last commit before a calendar date, in a history without release tags.
    Sample,
    /// It was given as a folder or an archive.
    Folder,
}

/// A tag that is not a release.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SetAside {
    /// The tag.
    pub name: String,
    /// Why not.
    pub reason: String,
}
