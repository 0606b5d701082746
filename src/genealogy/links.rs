//! Links a release's groups to its predecessor's by shared lineages, and hands on their ids.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Transition;
use crate::model::{Digest, GenealogyId};

/// An earlier group and a later one that share lineages, by their indices.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub earlier: usize,
    pub later: usize,
}

impl Transition<'_> {
    /// All links, the ones with the most shared lineages first, and among those the oldest.
    pub(super) fn links(&self) -> Vec<Link> {
        let mut shared: FxHashMap<(usize, usize), u32> = FxHashMap::default();
        for (earlier, group) in self.earlier.iter().enumerate() {
            for later in group.fragments.iter().filter_map(|&at| self.later_group(at)) {
                *shared.entry((earlier, later)).or_default() += 1;
            }
        }
        let mut links: Vec<_> = shared.into_iter().collect();
        links.sort_by_cached_key(|&((earlier, later), count)| {
            let id = self.earlier[earlier].genealogy;
            (Reverse(count), self.memory.births.get(&id).copied(), id, self.later[later].id(self.new))
        });
        links.into_iter().map(|((earlier, later), _)| Link { earlier, later }).collect()
    }

    /// The genealogy of each later group.
    pub(super) fn ids(&self, links: &[Link]) -> Vec<GenealogyId> {
        let mut ids = vec![None; self.later.len()];
        let mut used = FxHashSet::default();
        for link in links {
            let id = self.earlier[link.earlier].genealogy;
            if ids[link.later].is_none() && used.insert(id) {
                ids[link.later] = Some(id);
            }
        }
        used.extend(self.earlier.iter().map(|group| group.genealogy));
        let mut name = |later: usize| {
            let id = self.former_home(later).filter(|id| !used.contains(id)).unwrap_or_else(|| {
                let mut id = self.later[later].id(self.new);
                while used.contains(&id) || self.memory.births.contains_key(&id) {
                    id = GenealogyId::new(Digest::default().number(id.get()).finish());
                }
                id
            });
            used.insert(id);
            id
        };
        ids.into_iter().enumerate().map(|(later, id)| id.unwrap_or_else(|| name(later))).collect()
    }

    /// The genealogy that two or more of a group's copies were last seen in. Copies that drift apart
    /// and come together again take it up anew.
    fn former_home(&self, later: usize) -> Option<GenealogyId> {
        let fragments = self.later[later].fragments.iter();
        let mut homes: Vec<GenealogyId> =
            fragments.filter_map(|&at| self.memory.homes.get(&self.lineages.of(at)).copied()).collect();
        homes.sort_unstable();
        homes
            .chunk_by(|a, b| a == b)
            .filter(|same| same.len() > 1)
            .max_by_key(|same| same.len())
            .map(|same| same[0])
    }
}
