//! What was done to a project's code between two releases, in clones and elsewhere.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::LineageId;

/// The work that led from a predecessor to a release.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Activity {
    /// The files in which a function was edited, came or went, by path. In a first release, all.
    pub files: Vec<FileActivity>,
    /// The edited fragments that are large enough to be clones.
    pub edited: Vec<LineageId>,
    /// The new ones of that size; none in a first release.
    pub born: Vec<LineageId>,
    /// The commits, parents first, where they were asked for. They are not stored with the release,
    /// since deepening a shallow clone changes them.
    #[serde(skip)]
    pub commits: Option<Vec<CommitActivity>>,
}

/// The work on one file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileActivity {
    /// The file.
    pub path: Arc<str>,
    /// Its path in the predecessor, if that was another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<Arc<str>>,
    /// The tokens of its functions; zero if it is gone.
    pub tokens: u32,
    /// Those in functions that were edited.
    pub edited: u32,
    /// Those in functions that are new.
    pub new: u32,
}

/// A commit that touched source files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommitActivity {
    /// When it was committed, in Unix seconds.
    pub time: i64,
    /// A hash of its author's name.
    pub author: u64,
    /// Whether its subject speaks of a fix.
    pub is_fix: bool,
    /// The files.
    pub paths: Vec<Arc<str>>,
}
