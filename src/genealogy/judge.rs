//! Judges the edits of a step: which copies got them, which lack them, and which only caught up.

use rustc_hash::FxHashSet;

use super::Transition;
use super::edit::Revision;
use super::sibling::Siblings;
use crate::model::{Change, FragmentRef, LineageId, Pattern, Reach};

/// In a larger group each copy is compared with this many siblings, the next ones in turn. That
/// still finds any inconsistency, since the comparisons go all the way round.
const COMPARED_SIBLINGS: usize = 32;

/// A copy that lives through a step.
struct Survivor<'a> {
    lineage: LineageId,
    from: FragmentRef,
    to: FragmentRef,
    revision: Revision<'a>,
}

impl<'a> Transition<'a> {
    fn survivor(&self, from: FragmentRef, to: FragmentRef) -> Survivor<'a> {
        let names = (&*self.old.fragment(from).name, &*self.new.fragment(to).name);
        let revision = Revision::new(self.old.tokens(from), self.new.tokens(to), names);
        Survivor { lineage: self.lineages.of(to), from, to, revision }
    }

    /// Whether a fragment was edited, moved or renamed.
    pub(super) fn is_changed(&self, from: FragmentRef, to: FragmentRef) -> bool {
        self.old.fragment(from).hash != self.new.fragment(to).hash || self.is_shifted(from, to)
    }

    fn is_shifted(&self, from: FragmentRef, to: FragmentRef) -> bool {
        self.old.file(from).path != self.new.file(to).path
            || self.old.fragment(from).name != self.new.fragment(to).name
    }

    /// The changes to the surviving members of an earlier group, given as (old, new), and their patterns.
    pub(super) fn judge(&self, members: &[(FragmentRef, FragmentRef)]) -> (Vec<Change>, Vec<Pattern>) {
        if !members.iter().any(|&(from, to)| self.is_changed(from, to)) {
            return Default::default();
        }
        let survivors: Vec<Survivor<'_>> =
            members.iter().map(|&(from, to)| self.survivor(from, to)).collect();
        let inside: FxHashSet<FragmentRef> = survivors.iter().map(|survivor| survivor.to).collect();
        let mut changes = Vec::new();
        let mut all_got_all = survivors.len() > 1;
        for (at, copy) in survivors.iter().enumerate() {
            let siblings = survivors[at + 1..].iter().chain(&survivors[..at]).take(COMPARED_SIBLINGS);
            let (change, everyone_got_it) = self.change(copy, siblings, &inside);
            all_got_all &= everyone_got_it && !copy.revision.edits.is_empty();
            changes.extend(change);
        }
        let any = |test: fn(&Change) -> bool| changes.iter().any(test);
        let patterns = [
            (Pattern::Shift, any(|change| change.shifted_from.is_some())),
            (Pattern::Consistent, all_got_all),
            (Pattern::Inconsistent, any(|change| !change.lacking.is_empty())),
            (Pattern::LatePropagation, any(|change| !change.follows.is_empty())),
        ];
        (changes, patterns.into_iter().filter_map(|(pattern, holds)| holds.then_some(pattern)).collect())
    }

    /// The change to a fragment that was in no group, if by it the fragment caught up with one.
    pub(super) fn caught_up(&self, from: FragmentRef, to: FragmentRef) -> Option<Change> {
        let copy = self.is_changed(from, to).then(|| self.survivor(from, to))?;
        let (change, _) = self.change(&copy, std::iter::empty(), &[to].into_iter().collect());
        change.filter(|change| !change.follows.is_empty())
    }

    /// One copy's change, and whether every sibling got its edits in this very step. `inside` holds
    /// the copy and its siblings.
    fn change<'s>(
        &self,
        copy: &Survivor<'_>,
        siblings: impl Iterator<Item = &'s Survivor<'s>> + Clone,
        inside: &FxHashSet<FragmentRef>,
    ) -> (Option<Change>, bool) {
        let edits = &copy.revision.edits;
        let shifted_from = self.is_shifted(copy.from, copy.to).then(|| self.old.place(copy.from));
        if edits.is_empty() && shifted_from.is_none() {
            return (None, true);
        }
        let mut reaches = vec![Reach::All; edits.len()];
        let (mut lacking, mut follows) = (Vec::new(), Vec::new());
        let strays = if edits.is_empty() { Vec::new() } else { self.rejoined(copy.to, inside) };
        let beside = |other| Siblings::new(&copy.revision, other);
        let compared: Vec<_> = (siblings.map(|other| (other.lineage, true, beside(&other.revision))))
            .chain(strays.iter().map(|other| (other.lineage, false, beside(&other.revision))))
            .map(|(lineage, is_member, pair)| (lineage, is_member, pair.both_got(), pair))
            .collect();
        for (lineage, _, got, pair) in &compared {
            let late = pair.catches_up(self.memory.one_sided(*lineage));
            for at in (0..edits.len()).filter(|&at| late[at] && !got[at]) {
                reaches[at] = Reach::Late;
                follows.push(*lineage);
            }
        }
        let members = compared.iter().filter(|(_, is_member, ..)| *is_member);
        for (lineage, _, got, pair) in members.clone() {
            for (at, edit) in edits.iter().enumerate() {
                if !got[at] && reaches[at] != Reach::Late {
                    reaches[at] = reaches[at].max(pair.reach(edit));
                    lacking.push(*lineage);
                }
            }
        }
        lacking.dedup();
        follows.dedup();
        let one_sided = edits.iter().zip(&reaches).filter(|(_, reach)| **reach > Reach::Late);
        let change = Change {
            lineage: copy.lineage,
            place: self.new.place(copy.to),
            shifted_from,
            edited_tokens: edits.iter().map(|edit| edit.delta.len() as u32).sum(),
            marks: one_sided.map(|(edit, _)| edit.mark.clone()).collect(),
            edits: copy.revision.shown(&reaches),
            lacking,
            follows,
        };
        (Some(change), members.into_iter().all(|(_, _, got, _)| !got.contains(&false)))
    }

    /// The copies that a fragment is grouped with now but was not before, and that once got an edit
    /// alone: it may have caught up with them.
    fn rejoined(&self, at: FragmentRef, inside: &FxHashSet<FragmentRef>) -> Vec<Survivor<'a>> {
        let group = self.group_of.get(&at).map_or(&[][..], |&later| &self.later[later].fragments);
        (group.iter().copied())
            .filter(|to| !inside.contains(to) && !self.memory.one_sided(self.lineages.of(*to)).is_empty())
            .filter_map(|to| Some(self.survivor(self.mapping.predecessor(to)?, to)))
            .take(COMPARED_SIBLINGS)
            .collect()
    }
}
