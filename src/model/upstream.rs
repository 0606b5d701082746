//! One of upstream's commits, and how a tree stands to it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Finding, Level};

/// How a tree stands to a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CommitState {
    /// It holds the code as it was before the commit.
    Lacking,
    /// It has some of the commit's edits, and lacks others.
    Partial,
    /// It has them all, in some form.
    Present,
    /// It does not have that code.
    Absent,
}

impl CommitState {
    /// Every state, in the order of declaration.
    pub const ALL: [Self; 4] = [Self::Lacking, Self::Partial, Self::Present, Self::Absent];

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        ["lacking", "partial", "present", "absent"][self as usize]
    }

    /// Whether something is left to carry over.
    pub fn is_needed(self) -> bool {
        self <= Self::Partial
    }
}

/// A commit of upstream.
#[derive(Clone, Debug, Serialize)]
pub struct UpstreamCommit {
    /// Its full id.
    pub commit: String,
    /// The first line of its message.
    pub subject: String,
    /// Its Unix time.
    pub date: i64,
    /// Its place among the commits that were judged, parents first.
    pub order: usize,
    /// How the tree stands to it.
    pub state: CommitState,
    /// How much it is needed.
    pub level: Level,
    /// The chance that a stable branch would take it; 0 unless the tree lacks some of it.
    pub score: f64,
    /// Whether the project has chosen to do without it.
    pub accepted: bool,
    /// The CVE ids that its message names.
    pub cves: Vec<String>,
    /// The earlier commits whose code it changes or uses, and that the tree does not have.
    pub needs: Vec<String>,
    /// The later commits that mend it.
    pub follow_ups: Vec<String>,
    /// The numbers that the score is made of.
    pub signals: BTreeMap<String, f64>,
    /// The places that lack its edits.
    pub findings: Vec<Finding>,
}

impl UpstreamCommit {
    /// Whether the tree lacks some of it, and the project has not accepted that.
    pub fn is_open(&self) -> bool {
        self.state.is_needed() && !self.accepted
    }
}
