//! Tells whether a release replaced a name throughout the tree.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::model::Snapshot;

/// Answers for one step between two snapshots, and remembers them.
pub struct Renames<'a> {
    old: &'a Snapshot,
    new: &'a Snapshot,
    /// For each name, how often the old snapshot has it if the new one does not, and else 0.
    lost: Mutex<FxHashMap<u32, usize>>,
}

impl<'a> Renames<'a> {
    pub fn new(old: &'a Snapshot, new: &'a Snapshot) -> Self {
        Self { old, new, lost: Mutex::default() }
    }

    /// Whether a name is gone from the tree, having stood in more places than the `own` of one function.
    pub fn is_gone(&self, name: u32, own: usize) -> bool {
        let lost = || self.lost.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lost().get(&name).copied();
        let count = known.unwrap_or_else(|| {
            let remains = self.new.files.iter().any(|file| file.parsed.tokens.ids.contains(&name));
            let all = self.old.files.iter().filter(|_| !remains).flat_map(|file| &file.parsed.tokens.ids);
            all.filter(|&&id| id == name).count()
        });
        lost().insert(name, count);
        count > own
    }
}
