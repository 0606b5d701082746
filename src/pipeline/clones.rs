//! The clones of one tree.

use super::Error;
use super::snapshot::{Loaded, Loader};
use crate::config::Settings;
use crate::detect::{self, Detection};
use crate::model::{CloneType, FragmentRef, Place, Snapshot, Tally};
use crate::source::{Source, Tree};

/// One tree and its clones.
pub struct TreeClones {
    /// The analysed files.
    pub(crate) snapshot: Snapshot,
    /// The tree's size, and what was not analysed.
    pub tally: Tally,
    /// Its groups, with the most duplicated code first.
    pub(crate) detection: Detection,
}

/// Fragments of one tree that are copies of one another.
#[derive(Clone, Debug, PartialEq)]
pub struct CloneGroup {
    /// The loosest likeness among them.
    pub clone_type: CloneType,
    /// The mean similarity of the clone pairs among its distinct texts.
    pub similarity: f32,
    /// Two or more, by path and line.
    pub copies: Vec<Place>,
}

impl TreeClones {
    /// Reads a tree and finds its clones. No store is involved.
    pub fn find(source: &Source, tree: &Tree, settings: &Settings) -> Result<Self, Error> {
        Ok(Self::among(Loader::new(source, settings).load(tree, None)?, settings))
    }

    /// Its groups, with the most duplicated code first.
    pub fn groups(&self) -> impl Iterator<Item = CloneGroup> + '_ {
        self.detection.groups.iter().map(|group| CloneGroup {
            clone_type: group.clone_type,
            similarity: group.similarity,
            copies: group.fragments.iter().map(|&at| self.snapshot.place(at)).collect(),
        })
    }

    /// As [`Self::find`], for a report that names places and shows no code.
    pub(crate) fn find_without_text(
        source: &Source,
        tree: &Tree,
        settings: &Settings,
    ) -> Result<Self, Error> {
        Ok(Self::among(Loader::new(source, settings).without_text().load(tree, None)?, settings))
    }

    fn among(loaded: Loaded, settings: &Settings) -> Self {
        let mut detection = Detection::new(&loaded.snapshot, settings, None);
        detection.groups.sort_by_cached_key(|group| std::cmp::Reverse(group.spare_tokens(&loaded.snapshot)));
        let tally = Tally { crowded: detection.crowded, ..loaded.tally };
        Self { snapshot: loaded.snapshot, tally, detection }
    }
}

/// One tree and its clone pairs, which can be too many to hold.
pub struct TreePairs<'a> {
    /// The analysed files, without their text and their tokens' spans.
    pub(crate) snapshot: Snapshot,
    settings: &'a Settings,
}

impl<'a> TreePairs<'a> {
    /// Reads a tree. No store is involved.
    pub fn read(source: &Source, tree: &Tree, settings: &'a Settings) -> Result<Self, Error> {
        Ok(Self {
            snapshot: Loader::new(source, settings).without_text().load(tree, None)?.snapshot,
            settings,
        })
    }

    /// Hands each pair to `found` as the search goes on, until that fails.
    pub fn each<E>(&self, mut found: impl FnMut(Place, Place) -> Result<(), E>) -> Result<(), E> {
        self.each_by_position(|one, other| found(self.snapshot.place(one), self.snapshot.place(other)))
    }

    /// The same with positions in the snapshot, which cost nothing to make.
    pub(crate) fn each_by_position<E>(
        &self,
        found: impl FnMut(FragmentRef, FragmentRef) -> Result<(), E>,
    ) -> Result<(), E> {
        detect::each_pair(&self.snapshot, self.settings, found)
    }
}
