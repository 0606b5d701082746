//! Decides whether one copy's edit is also its sibling's, allowing for the names that differ.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::{Delta, Revision, TokenEdit, minus};
use crate::model::{EditMark, Kind, Reach, TokenSlice};
use crate::similarity;

/// How many tokens on each side of an edit must line up for the sibling to have "the same code".
const CONTEXT: usize = 3;

/// A copy seen beside one sibling.
pub(super) struct Siblings<'a> {
    copy: &'a Revision<'a>,
    sibling: &'a Revision<'a>,
    alignment: OnceCell<Alignment>,
    /// The [`contrast`]s of the words that stood for one another.
    contrasts: OnceCell<FxHashSet<[Vec<String>; 2]>>,
}

/// How the two lined up before the step.
struct Alignment {
    /// For each token of the copy, its counterpart in the sibling.
    counterpart: Vec<Option<usize>>,
    /// The words that stood for one another, each pair with a place where they did.
    names: FxHashMap<(u32, u32), (usize, usize)>,
}

impl<'a> Siblings<'a> {
    pub fn new(copy: &'a Revision<'a>, sibling: &'a Revision<'a>) -> Self {
        Self { copy, sibling, alignment: OnceCell::new(), contrasts: OnceCell::new() }
    }

    fn alignment(&self) -> &Alignment {
        self.alignment.get_or_init(|| {
            let (ours, theirs) = (self.copy.old, self.sibling.old);
            let mut alignment =
                Alignment { counterpart: vec![None; ours.len()], names: FxHashMap::default() };
            for (i, j) in similarity::align(ours, theirs) {
                alignment.counterpart[i] = Some(j);
                if ours.ids[i] != theirs.ids[j] {
                    alignment.names.insert((ours.ids[i], theirs.ids[j]), (i, j));
                }
            }
            alignment
        })
    }

    /// For each of the copy's edits, whether the sibling got it in this step too.
    pub fn both_got(&self) -> Vec<bool> {
        let (ours, theirs) = (&self.copy.edits, &self.sibling.edits);
        let mut answered = vec![false; theirs.len()];
        let mut got = Vec::with_capacity(ours.len());
        for edit in ours {
            let twins: Vec<usize> =
                (0..theirs.len()).filter(|&at| self.same(&edit.mark, &theirs[at].mark)).collect();
            twins.iter().for_each(|&at| answered[at] = true);
            // A rename may rightly touch more places in one copy than in the other. It falls short
            // only where the sibling has the very place, untouched.
            let doubtful = || {
                self.copy.old.kinds == self.sibling.old.kinds
                    || ours.iter().filter(|other| other.mark == edit.mark).count() > twins.len()
            };
            let lacks = twins.is_empty() || (doubtful() && self.is_untouched_in_sibling(edit));
            got.push(!lacks);
        }
        // The same change can fall into different edits where the copies' code differs.
        let rest = |edits: &[TokenEdit], done: &[bool]| {
            Delta::sum(edits.iter().zip(done).filter(|(_, done)| !**done).map(|(edit, _)| &edit.delta)).mark()
        };
        if got.contains(&false)
            && answered.contains(&false)
            && self.same(&rest(ours, &got), &rest(theirs, &answered))
        {
            got.fill(true);
        }
        got
    }

    /// For each of the copy's edits, whether it repeats one of `earlier`, the sibling's edits in
    /// past releases, which the sibling still has.
    pub fn catches_up(&self, earlier: &[EditMark]) -> Vec<bool> {
        let repeats = |mark: &EditMark| {
            (earlier.iter()).any(|old| {
                self.same(mark, old) && old.added.iter().all(|id| self.sibling.old.ids.contains(id))
            })
        };
        let edits = &self.copy.edits;
        let all_at_once = edits.len() > 1
            && !earlier.is_empty()
            && repeats(&Delta::sum(edits.iter().map(|edit| &edit.delta)).mark());
        edits.iter().map(|edit| all_at_once || repeats(&edit.mark)).collect()
    }

    /// Whether an edit that the sibling lacks lies in code that the two shared.
    pub fn reach(&self, edit: &TokenEdit) -> Reach {
        if self.place_in_sibling(edit).is_some() { Reach::SharedCode } else { Reach::OwnCode }
    }

    /// Where the edit would start in the sibling, if most of the code at it lines up.
    fn place_in_sibling(&self, edit: &TokenEdit) -> Option<usize> {
        let counterpart = &self.alignment().counterpart;
        let old = &edit.span.old;
        let around =
            &counterpart[old.start.saturating_sub(CONTEXT)..(old.end + CONTEXT).min(counterpart.len())];
        let lined_up = around.iter().flatten().count();
        around
            .iter()
            .flatten()
            .next()
            .map(|first| first + CONTEXT.min(old.start))
            .filter(|_| 3 * lined_up >= 2 * around.len())
    }

    fn is_untouched_in_sibling(&self, edit: &TokenEdit) -> bool {
        let slack = CONTEXT + edit.span.old.len().max(edit.span.new.len());
        self.place_in_sibling(edit).is_some_and(|place| {
            self.sibling
                .edits
                .iter()
                .all(|other| other.span.old.end + slack < place || place + slack < other.span.old.start)
        })
    }

    /// Whether an edit of the copy and an edit of the sibling are the same.
    fn same(&self, ours: &EditMark, theirs: &EditMark) -> bool {
        if ours.shape != theirs.shape {
            return false;
        }
        let stood_for = |a, b| a == b || self.alignment().names.contains_key(&(a, b));
        // Where the copies differed before, they may be given different things.
        let differed = ours.removed != theirs.removed;
        let were_counterparts = |a, b| {
            let (ours, theirs) = (self.copy.old, self.sibling.old);
            let places = position(ours, a).zip(position(theirs, b));
            places.is_some_and(|(i, j)| self.are_counterparts(ours.text(i), theirs.text(j)))
        };
        correspond(&ours.removed, &theirs.removed, |a, b| stood_for(a, b) || were_counterparts(a, b))
            && correspond(&ours.added, &theirs.added, |a, b| {
                differed || stood_for(a, b) || self.are_new_counterparts(a, b, ours.removed.is_empty())
            })
    }

    /// Whether two words that the edits bring play the same part: two new locals, two messages, or
    /// names that differ as the copies do.
    fn are_new_counterparts(&self, a: u32, b: u32, inserted: bool) -> bool {
        let (ours, theirs) = (self.copy.new, self.sibling.new);
        let (Some(i), Some(j)) = (position(ours, a), position(theirs, b)) else { return false };
        if ours.kinds[i] == Kind::LITERAL || theirs.kinds[j] == Kind::LITERAL {
            let is_text = |text: &str| text.ends_with(['"', '`']) || (text.ends_with('\'') && text.len() > 4);
            return inserted && is_text(ours.text(i)) && is_text(theirs.text(j));
        }
        (!self.copy.old.ids.contains(&a) && is_declared(ours, i) && is_declared(theirs, j))
            || self.are_counterparts(ours.text(i), theirs.text(j))
    }

    /// Whether two names differ only in parts by which the copies' other names differ, as
    /// `checkRead` and `checkWrite` do in `readAll` and `writeAll`.
    fn are_counterparts(&self, ours: &str, theirs: &str) -> bool {
        let known = self.contrasts.get_or_init(|| {
            let names = self.alignment().names.values();
            names.map(|&(i, j)| contrast(self.copy.old.text(i), self.sibling.old.text(j))).collect()
        });
        known.contains(&contrast(ours, theirs))
    }
}

/// The parts that each of two names has and the other lacks.
fn contrast(a: &str, b: &str) -> [Vec<String>; 2] {
    let (a, b) = (parts(a), parts(b));
    [(&a, &b), (&b, &a)]
        .map(|(own, other)| own.iter().filter(|part| !other.contains(part)).cloned().collect())
}

/// Whether two sorted lists of words pair off under `alike`.
fn correspond(ours: &[u32], theirs: &[u32], alike: impl Fn(u32, u32) -> bool) -> bool {
    let pair_off = |ours: &[u32], mut theirs: Vec<u32>| {
        ours.iter().all(|&a| theirs.iter().position(|&b| alike(a, b)).map(|at| theirs.remove(at)).is_some())
    };
    // The second try is for renamings that reuse a name, such as i to j and j to k.
    pair_off(&minus(ours, theirs), minus(theirs, ours)) || pair_off(ours, theirs.to_vec())
}

fn position(tokens: TokenSlice<'_>, id: u32) -> Option<usize> {
    tokens.ids.iter().position(|&other| other == id)
}

/// Whether the first use of a name introduces it: it is assigned, or follows a type.
fn is_declared(tokens: TokenSlice<'_>, at: usize) -> bool {
    if at == 0 || at + 1 >= tokens.len() {
        return false;
    }
    let (before, after) = (tokens.text(at - 1), tokens.text(at + 1));
    let follows_type = tokens.kinds[at - 1] == Kind::NAME
        || matches!(before, "*" | "]" | "let" | "var" | "mut" | "for" | "as");
    (matches!(after, "=" | ":=") && !matches!(before, "." | "->")) || (follows_type && after != "(")
}

/// A name's words in lower case: `readUTF_8` gives `read`, `utf` and `8`.
fn parts(name: &str) -> Vec<String> {
    let chars: Vec<char> = name.chars().collect();
    let joined = |a: &char, b: &char| {
        a.is_alphanumeric()
            && b.is_alphanumeric()
            && a.is_numeric() == b.is_numeric()
            && !(a.is_lowercase() && b.is_uppercase())
    };
    let words = chars.chunk_by(joined).filter(|part| part[0].is_alphanumeric());
    words.map(|part| part.iter().flat_map(|c| c.to_lowercase()).collect()).collect()
}
