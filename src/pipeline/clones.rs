//! The clones of one tree.

use super::Error;
use super::snapshot::Loader;
use crate::config::Settings;
use crate::detect::Detection;
use crate::model::{Snapshot, Tally};
use crate::source::{Source, Tree};

/// One tree and its clones.
pub struct TreeClones {
    /// The analysed files.
    pub snapshot: Snapshot,
    /// The tree's size, and what was not analysed.
    pub tally: Tally,
    /// Its pairs, and its groups with the most duplicated code first.
    pub detection: Detection,
}

impl TreeClones {
    /// Reads a tree and finds its clones. No store is involved.
    pub fn find(source: &Source, tree: &Tree, settings: &Settings) -> Result<Self, Error> {
        let loaded = Loader::new(source, settings).load(tree, None)?;
        let mut detection = Detection::new(&loaded.snapshot, settings, None);
        detection.groups.sort_by_cached_key(|group| std::cmp::Reverse(group.spare_tokens(&loaded.snapshot)));
        let tally = Tally { crowded: detection.crowded, ..loaded.tally };
        Ok(Self { snapshot: loaded.snapshot, tally, detection })
    }
}
