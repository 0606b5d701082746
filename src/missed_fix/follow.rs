//! Follows a copy that lacks an edit from one release to the next.

use super::assess::{LEAST_LIKENESS, Unit};
use super::change::Rewrite;
use super::code::Code;
use super::edit::Edit;
use super::equivalent::{self, Has};
use super::miss::{Miss, Spot};
use super::site::Site;
use crate::genealogy::lineage::Mapping;
use crate::model::{FragmentKind, FragmentRef, Snapshot, SourceFile};
use crate::similarity::diff;

/// A copy is judged again when a token this near its site changes.
const CALM: usize = 12;

/// Two snapshots, and what became of the first one's fragments.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    /// The predecessor.
    pub old: &'a Snapshot,
    /// The release.
    pub new: &'a Snapshot,
    /// From the one to the other.
    pub mapping: &'a Mapping,
}

/// What became of a copy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It still lacks the edit.
    Open(Spot),
    /// It has the edit now, and stands here.
    CaughtUp(Spot),
    /// It no longer holds the old code.
    Gone,
}

impl Miss {
    /// What became of the copy at `spot` of the old snapshot.
    pub(super) fn follow(&self, spot: &Spot, step: Step<'_>) -> Fate {
        let Some(at) = step.old.find(&spot.path) else { return Fate::Gone };
        let before = &step.old.files[at];
        let namesake = step.new.find(&spot.path).map(|at| &step.new.files[at]);
        if namesake.is_some_and(|file| file.blob == before.blob) {
            return Fate::Open(spot.clone());
        }
        let holds = |&fragment: &FragmentRef| {
            let fragment = step.old.fragment(fragment);
            fragment.kind == FragmentKind::Function && fragment.tokens.contains(&(spot.token as u32))
        };
        let (after, from, to) = match step.old.fragments_of(at).find(holds) {
            Some(function) => {
                let Some(successor) = step.mapping.successor(function) else { return Fate::Gone };
                let tokens = step.new.fragment(successor).tokens.clone();
                (step.new.file(successor), step.old.fragment(function).tokens.clone(), tokens)
            }
            None => {
                let Some(after) = namesake else { return Fate::Gone };
                return self.between_functions(before, after, spot.token);
            }
        };
        let went = &before.parsed.tokens.ids[from.start as usize..from.end as usize];
        let came = &after.parsed.tokens.ids[to.start as usize..to.end as usize];
        let offset = spot.token - from.start as usize;
        if let Some(offset) = if went == came { Some(offset) } else { self.untouched(went, came, offset) } {
            return Fate::Open(Spot { path: after.path.clone(), token: to.start as usize + offset });
        }
        self.fate(after, &shifted(went, came, offset).map(|offset| to.start as usize + offset))
    }

    /// Code outside functions has no lineage, and is found again by the tokens before the site.
    fn between_functions(&self, before: &SourceFile, after: &SourceFile, at: usize) -> Fate {
        let (went, came) = (&before.parsed.tokens.ids, &after.parsed.tokens.ids);
        if let Some(token) = self.untouched(went, came, at) {
            return Fate::Open(Spot { path: after.path.clone(), token });
        }
        let mark = &went[at.saturating_sub(CALM)..at];
        let nearest =
            places(came, mark).map(|place| place + mark.len()).min_by_key(|place| place.abs_diff(at));
        self.fate(after, nearest.as_slice())
    }

    /// Where the site at `at` of `old` stands in `new`, if the tokens round it are all as they were.
    fn untouched(&self, old: &[u32], new: &[u32], at: usize) -> Option<usize> {
        let start = at.saturating_sub(CALM);
        let mark = &old[start..(at + self.lead().old.len() + CALM).min(old.len())];
        let rank = places(old, mark).position(|place| place == start)?;
        let found: Vec<usize> = places(new, mark).collect();
        (found.len() == places(old, mark).count()).then(|| found[rank] + at - start)
    }

    fn fate(&self, file: &SourceFile, tokens: &[usize]) -> Fate {
        let (rewrite, lead) = self.rewrite();
        let undo = lead.inverse();
        let undone = Rewrite { old: rewrite.new, new: rewrite.old, edits: Vec::new() };
        let mut fate = Fate::Gone;
        for &token in tokens {
            let Some(unit) = Unit::at(file, token) else { continue };
            let spot = |site: &Site| Spot { path: file.path.clone(), token: unit.start + site.tokens.start };
            let judge =
                |rewrite: &Rewrite<'_>, edit: &Edit| judge(rewrite, edit, &unit.code, token - unit.start);
            match judge(&rewrite, lead) {
                Some((site, Has::Yes)) => return Fate::CaughtUp(spot(&site)),
                Some((site, _)) if fate == Fate::Gone => fate = Fate::Open(spot(&site)),
                Some(_) => {}
                None => {
                    let has_new_code = |(site, has): &(Site, Has)| {
                        *has != Has::Yes && site.likeness.weaker_side >= LEAST_LIKENESS
                    };
                    if let Some((site, _)) = judge(&undone, &undo).filter(has_new_code) {
                        return Fate::CaughtUp(spot(&site));
                    }
                }
            }
        }
        fate
    }

    /// Whether a later version of the edited file still has the edit: its very tokens, or their shape in a
    /// function of the same name.
    pub(super) fn lasts_in(&self, file: &SourceFile) -> bool {
        let (Rewrite { new, .. }, lead) = self.rewrite();
        let mark = lead.new.start.saturating_sub(3)..(lead.new.end + 3).min(new.len());
        let shape = &new.tokens.kinds[mark.clone()];
        let mut namesakes =
            file.parsed.fragments.iter().filter(|function| function.name == self.changed.function);
        occurrences(file, &new.tokens.ids[mark]) > 0
            || namesakes.any(|function| {
                file.parsed.tokens_of(function).kinds.windows(shape.len().max(1)).any(|kinds| kinds == shape)
            })
    }

    /// Whether a version of the copy's file has the edit, given the file and the spot of a version that has.
    pub fn is_in(&self, version: &SourceFile, caught_up: (&SourceFile, usize)) -> bool {
        let (file, token) = caught_up;
        let length = self.lead().new.len();
        let ids = &file.parsed.tokens.ids;
        let mark = &ids[token.saturating_sub(5)..(token + length + 5).min(ids.len())];
        occurrences(version, mark) >= occurrences(file, mark)
    }
}

/// How often a run of tokens stands in a file.
pub fn occurrences(file: &SourceFile, mark: &[u32]) -> usize {
    places(&file.parsed.tokens.ids, mark).count()
}

fn places<'a>(ids: &'a [u32], mark: &'a [u32]) -> impl Iterator<Item = usize> + 'a {
    let middle = mark.len() / 2;
    let holds = move |(_, ids): &(usize, &[u32])| ids.get(middle) == mark.get(middle) && *ids == mark;
    ids.windows(mark.len().max(1)).enumerate().filter(holds).map(|(at, _)| at)
}

fn judge(rewrite: &Rewrite<'_>, edit: &Edit, copy: &Code<'_>, at: usize) -> Option<(Site, Has)> {
    let site = Site::new(rewrite, edit, copy, at).filter(|site| site.likeness.near >= LEAST_LIKENESS)?;
    let has = equivalent::has(rewrite, edit, copy, &site.tokens, &site.alignment, &site.names);
    Some((site, has))
}

/// Where a position of `old` stands in `new`: reckoned from the tokens before it, and from those after.
fn shifted(old: &[u32], new: &[u32], at: usize) -> [usize; 2] {
    match diff(old, new).into_iter().rfind(|hunk| hunk.old.start <= at) {
        None => [at; 2],
        Some(hunk) if at > hunk.old.end => [hunk.new.end + at - hunk.old.end; 2],
        Some(hunk) => [
            (hunk.new.start + at - hunk.old.start).min(hunk.new.end),
            hunk.new.end.saturating_sub(hunk.old.end - at).max(hunk.new.start),
        ],
    }
}
