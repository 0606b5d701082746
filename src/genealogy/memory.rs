//! What one line of releases remembers. It is built from release records alone, so that a run which
//! resumes from the store continues exactly as an unbroken one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lineage::Mapping;
use crate::model::{
    Digest, EditMark, FragmentKind, FragmentRef, GenealogyId, LineageId, ReleaseRecord, Snapshot,
};

/// How many of a copy's one-sided edits are remembered for late propagation.
const REMEMBERED_EDITS: usize = 256;

/// The past of one line of releases.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// A fragment's lineage is its key, which comes from its name and place, unless it is bound here.
    bindings: FxHashMap<u64, LineageId>,
    bound: FxHashSet<LineageId>,
    /// For each genealogy, how many releases came before its first.
    pub(super) births: FxHashMap<GenealogyId, u32>,
    /// For each copy, the genealogy that it was last seen in.
    pub(super) homes: FxHashMap<LineageId, GenealogyId>,
    one_sided: FxHashMap<LineageId, Vec<EditMark>>,
    releases: u32,
}

impl Memory {
    /// Takes in the next release of the line.
    pub fn absorb(&mut self, record: &ReleaseRecord) {
        self.bind(&record.bindings);
        for step in &record.steps {
            self.births.entry(step.genealogy).or_insert(self.releases);
            if let Some(group) = record.group(step.genealogy) {
                self.homes.extend(group.members.iter().map(|member| (member.lineage, step.genealogy)));
            }
            for change in step.changes.iter().filter(|change| !change.marks.is_empty()) {
                let marks = self.one_sided.entry(change.lineage).or_default();
                marks.extend(change.marks.iter().cloned());
                marks.drain(..marks.len().saturating_sub(REMEMBERED_EDITS));
            }
        }
        self.releases += 1;
    }

    /// The edits that a copy got while a sibling did not.
    pub(super) fn one_sided(&self, lineage: LineageId) -> &[EditMark] {
        self.one_sided.get(&lineage).map_or(&[], Vec::as_slice)
    }

    fn bind(&mut self, bindings: &[(u64, LineageId)]) {
        self.bindings.extend(bindings.iter().copied());
        self.bound.extend(bindings.iter().map(|binding| binding.1));
    }

    fn lineage(&self, key: u64) -> LineageId {
        self.bindings.get(&key).copied().unwrap_or(LineageId::new(key))
    }
}

/// The lineage of every fragment of a release.
pub struct Lineages<'a> {
    memory: &'a Memory,
    old_keys: Keys<'a>,
    keys: Keys<'a>,
    changed: FxHashMap<u64, LineageId>,
}

impl<'a> Lineages<'a> {
    /// Carries the lineages of `old`, the last release that `memory` took in, over to `new`.
    pub fn new(memory: &'a Memory, old: &'a Snapshot, new: &'a Snapshot, mapping: &Mapping) -> Self {
        let (old_keys, keys) = (Keys::new(old), Keys::new(new));
        let before = |at| memory.lineage(old_keys.of(at));
        let mut changed = FxHashMap::default();
        let mut vacated: FxHashSet<LineageId> = mapping.deleted.iter().map(|&at| before(at)).collect();
        for &(from, to) in &mapping.pairs {
            let (lineage, key) = (before(from), keys.of(to));
            if memory.lineage(key) != lineage {
                changed.insert(key, lineage);
                vacated.insert(lineage);
            }
        }
        for &at in &mapping.born {
            let key = keys.of(at);
            let mut lineage = memory.lineage(key);
            while memory.bound.contains(&lineage) || vacated.contains(&lineage) {
                let other = Digest::default().number(key).number(lineage.get()).number(new.fragment(at).hash);
                lineage = LineageId::new(other.finish());
                changed.insert(key, lineage);
            }
        }
        Self { memory, old_keys, keys, changed }
    }

    /// The lineage of a fragment of the predecessor.
    pub fn before(&self, at: FragmentRef) -> LineageId {
        self.memory.lineage(self.old_keys.of(at))
    }

    /// A fragment's lineage.
    pub fn of(&self, at: FragmentRef) -> LineageId {
        let key = self.keys.of(at);
        self.changed.get(&key).copied().unwrap_or_else(|| self.memory.lineage(key))
    }

    /// What the release's record needs so that these lineages can be told again.
    pub fn bindings(&self) -> Vec<(u64, LineageId)> {
        let mut bindings: Vec<_> = self.changed.iter().map(|(&key, &lineage)| (key, lineage)).collect();
        bindings.sort_unstable();
        bindings
    }
}

/// Keys that tell a snapshot's fragments apart by path, scope and name, and overloads by their order.
/// A file's are worked out when first asked for.
struct Keys<'a> {
    snapshot: &'a Snapshot,
    files: Vec<std::sync::OnceLock<Vec<u64>>>,
}

impl<'a> Keys<'a> {
    fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, files: vec![std::sync::OnceLock::new(); snapshot.files.len()] }
    }

    fn of(&self, at: FragmentRef) -> u64 {
        let keys = self.files[at.file as usize].get_or_init(|| {
            let file = self.snapshot.file(at);
            let path = Digest::default().bytes(&*file.path);
            let mut seen: FxHashMap<u64, u64> = FxHashMap::default();
            let key = |fragment: &crate::model::Fragment| {
                let is_function = fragment.kind == FragmentKind::Function;
                let named = path.bytes(&*fragment.scope).bytes(&*fragment.name).number(is_function.into());
                let earlier = seen.entry(named.finish()).or_default();
                *earlier += 1;
                named.number(*earlier).finish()
            };
            file.parsed.fragments.iter().map(key).collect()
        });
        keys[at.fragment as usize]
    }
}
