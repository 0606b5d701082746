//! Checks whether a place in a copy holds the code that an edit changed, and how alike the
//! surroundings are.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::align::{Alignment, Names};
use super::change::Rewrite;
use super::code::{Code, is_brace};
use super::edit::Edit;
use crate::similarity;

/// The tokens on either side of an edit that are compared.
pub const CONTEXT: usize = 64;
/// How far from a lead the edited code is looked for.
const SLACK: usize = 32;
/// The longest functions that are aligned whole to learn a name from far away.
const MOST_TOKENS_TO_ALIGN: usize = 1000;

/// How alike the code round an edit and a copy are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Likeness {
    /// The share that agrees, with tokens near the edit counting most.
    pub near: f32,
    /// The same for the side of the edit that agrees less.
    pub weaker_side: f32,
    /// The same for the edited statement, or for the closer match of an insertion's neighbours.
    pub statement: f32,
    /// The share of the words in that statement, or in both neighbours, that are the same or surely renamed.
    pub exact: f32,
    /// How many names and literals agree.
    pub words: f32,
}

/// A place in a copy where an edit would apply.
#[derive(Debug)]
pub struct Site {
    /// The copy's tokens that would give way.
    pub tokens: Range<usize>,
    pub likeness: Likeness,
    pub alignment: Alignment,
    pub names: Names,
}

/// The position near `guess` where the tokens next to an edit match best with no gap.
pub fn anchor(old: &Code<'_>, edit: &Edit, copy: &Code<'_>, guess: usize) -> Option<usize> {
    let before = usize::from(edit.old.start > edit.old_statements.start);
    let after = (edit.old.len() + usize::from(edit.old.end < edit.old_statements.end)).min(6);
    let worth = |at: usize| {
        let right = run(old, edit.old.start..old.len(), copy, at..copy.len());
        if right.0 < after {
            return None;
        }
        let left = run(old, (0..edit.old.start).rev(), copy, (0..at).rev());
        (left.0 >= before && left.1 + right.1 >= if at == guess { 8 } else { 13 }).then_some(left.1 + right.1)
    };
    let nearby = guess.saturating_sub(SLACK)..=(guess + SLACK).min(copy.len());
    if guess <= copy.len() && worth(guess).is_some() {
        return Some(guess);
    }
    let scored = nearby.filter_map(|at| Some((4 * worth(at)? - at.abs_diff(guess) as i32, at)));
    scored.max().map(|(_, at)| at)
}

/// How many tokens match from two starts on, and their worth. A brace that only one side has is passed over.
fn run(
    old: &Code<'_>,
    mut here: impl Iterator<Item = usize>,
    copy: &Code<'_>,
    mut there: impl Iterator<Item = usize>,
) -> (usize, i32) {
    const LONGEST: usize = 16;
    let (mut length, mut worth, mut passed) = (0, 0, 0);
    let mut next = (here.next(), there.next());
    while let (Some(a), Some(b)) = next
        && length < LONGEST
        && passed <= 2
    {
        let kinds = (old.tokens.kinds[a], copy.tokens.kinds[b]);
        if kinds.0 == kinds.1 {
            worth += if kinds.0.is_word() && old.id(a) == copy.id(b) { 4 } else { 1 };
            (length, next) = (length + 1, (here.next(), there.next()));
            continue;
        }
        match (is_brace(kinds.0), is_brace(kinds.1)) {
            (true, false) => next.0 = here.next(),
            (false, true) => next.1 = there.next(),
            _ => break,
        }
        passed += 1;
    }
    (length, worth)
}

/// The share of the words near an edit that also stand near position `at` of `ids`, in any order.
pub fn shared_words(old: &Code<'_>, edit: &Edit, ids: &[u32], at: usize) -> f32 {
    const REACH: usize = CONTEXT / 2;
    let nearby = &ids[at.saturating_sub(CONTEXT)..(at + edit.old.len() + CONTEXT).min(ids.len())];
    let window = edit.old.start.saturating_sub(REACH)..(edit.old.end + REACH).min(old.len());
    let words = window.filter(|&at| old.is_word(at));
    words.clone().filter(|&at| nearby.contains(&old.id(at))).count() as f32 / words.count().max(1) as f32
}

impl Site {
    /// Lines a copy up with the old code, given that the edit would start at `at`.
    pub fn new(rewrite: &Rewrite<'_>, edit: &Edit, copy: &Code<'_>, at: usize) -> Option<Self> {
        let old = &rewrite.old;
        let window = edit.old.start.saturating_sub(CONTEXT)..(edit.old.end + CONTEXT).min(old.len());
        let alignment = Alignment::around(old, window.clone(), edit.old.start, copy, at);
        let names = Names::new(old, copy, alignment.pairs());
        let tokens = locate(rewrite, edit, copy, &alignment, &names)?;

        let agreement = |at: usize| alignment.place(at).map_or(0.0, |to| names.agreement(old, at, copy, to));
        let share = |range: Range<usize>| {
            let (agreed, all) = range.fold((0.0, 0.0), |(agreed, all), at| {
                let distance = edit.old.start.saturating_sub(at).max(at.saturating_sub(edit.old.end));
                let weight = if old.is_word(at) { 1.0 } else { 0.3 } / (1.0 + distance as f32 / 12.0);
                (agreed + weight * agreement(at), all + weight)
            });
            if all > 0.0 { agreed / all } else { 1.0 }
        };
        let sure = |range: Range<usize>| {
            let words = range.filter(|&at| old.is_word(at));
            let doubtful = words.clone().filter(|&at| agreement(at) < 0.9).count();
            1.0 - doubtful as f32 / words.count().max(1) as f32
        };
        let (statement, exact) = if edit.inserts_statements() {
            let (at, end) = (edit.old.start, (edit.old.end + 10).min(old.len()));
            (share(at.saturating_sub(10)..at).max(share(at..end)), sure(at.saturating_sub(10)..end))
        } else {
            (share(edit.old_statements.clone()), sure(edit.old_statements.clone()))
        };
        let likeness = Likeness {
            exact,
            near: share(window.clone()),
            weaker_side: share(window.start..edit.old.start).min(share(edit.old.end..window.end)),
            statement,
            words: window.filter(|&at| old.is_word(at)).map(agreement).sum(),
        };
        Some(Self { tokens, likeness, alignment, names })
    }

    /// Whether two sites of one edit are the same stretch of the copy, lined up from different ends.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.alignment.pairs().filter(|&(at, to)| other.alignment.place(at) == Some(to)).count() > 8
    }

    /// Learns the copy's names for those in the added code that stand far from the edit, or that the
    /// same change gave to a variable.
    pub fn learn_names(&mut self, rewrite: &Rewrite<'_>, edit: &Edit, copy: &Code<'_>) {
        let Rewrite { old, new, edits } = rewrite;
        let unknown = |at: usize| {
            let id = new.id(at);
            new.is_variable(at)
                && self.names.get(id).is_none()
                && old.tokens.ids.contains(&id)
                && !copy.tokens.ids.contains(&id)
        };
        if self.likeness.near >= 0.7
            && edit.new.clone().any(unknown)
            && old.len().max(copy.len()) <= MOST_TOKENS_TO_ALIGN
        {
            let pairs = similarity::align(old.tokens, copy.tokens);
            if 3 * pairs.len() >= 2 * old.len().max(copy.len()) {
                self.names.fill(Names::new(old, copy, pairs.into_iter()));
            }
        }
        for (after, before) in edits.iter().filter_map(|other| other.renames(old, new)).flatten() {
            self.names.alias(new.id(after), old.id(before));
        }
    }
}

/// The tokens of the copy that an edit would replace, if the copy holds them as they were.
pub fn locate(
    Rewrite { old, new, .. }: &Rewrite<'_>,
    edit: &Edit,
    copy: &Code<'_>,
    alignment: &Alignment,
    names: &Names,
) -> Option<Range<usize>> {
    let before = edit.old.start.checked_sub(1).and_then(|at| alignment.place(at)).map(|at| at + 1);
    let after = alignment.place(edit.old.end);
    // A copy with braces of its own takes what the edit put inside its new ones.
    if let Some(brace) = before
        .filter(|&at| edit.inserts_statements() && new.text(edit.new.start) == "{" && copy.text(at) == "{")
    {
        return Some(brace + 1..brace + 1);
    }
    if edit.old.is_empty() {
        let at = match (before, after) {
            (Some(before), Some(after)) if before == after => before,
            _ if !edit.inserts_statements() => return None,
            _ => insertion_point(old, edit, copy, alignment, before, after)?,
        };
        return Some(at..at);
    }
    let tokens = alignment.place(edit.old.start)?..alignment.place(edit.old.end - 1)? + 1;
    let lost = edit.old.clone().filter(|&at| alignment.place(at).is_none()).count();
    let open_before = edit.old.start > edit.old_statements.start && before != Some(tokens.start);
    let open_after = edit.old.end < edit.old_statements.end && after != Some(tokens.end);
    let padded = tokens.len() != edit.old.len() && edit.old.len() < 12;
    if lost * 10 > edit.old.len() || open_before || open_after || padded {
        return None;
    }
    // Where one word gave way to another, that very word is the fault, and a stand-in must be proven.
    let word_for_word = old.tokens.kinds[edit.old.clone()] == new.tokens.kinds[edit.new.clone()];
    let holds = |at: usize| {
        let kept = new.id(edit.new.start + at - edit.old.start) == old.id(at);
        let renamed = old.is_variable(at) && !copy.tokens.ids.contains(&old.id(at));
        let same = |to: usize| {
            copy.id(to) == old.id(at)
                || names
                    .get(old.id(at))
                    .is_some_and(|name| name.id == copy.id(to) && (name.count > 1 || renamed))
        };
        kept || alignment.place(at).is_some_and(same)
    };
    if word_for_word && !edit.old.clone().all(holds) {
        return None;
    }
    let mapped = new.tokens.ids[edit.new.clone()].iter().map(|&id| names.map(id));
    let done = mapped.eq(copy.tokens.ids[tokens.clone()].iter().copied())
        || new.tokens.ids[edit.new.clone()] == copy.tokens.ids[tokens.clone()];
    (!done).then_some(tokens)
}

/// Where new statements go when the copy has other code between their neighbours: next to the
/// neighbour that matches better.
fn insertion_point(
    old: &Code<'_>,
    edit: &Edit,
    copy: &Code<'_>,
    alignment: &Alignment,
    before: Option<usize>,
    after: Option<usize>,
) -> Option<usize> {
    let matching = |range: Range<usize>| {
        range.filter(|&at| alignment.place(at).is_some_and(|to| copy.id(to) == old.id(at))).count()
    };
    let at = edit.old.start;
    let sides =
        [(matching(at..(at + 8).min(old.len())), after), (matching(at.saturating_sub(8)..at), before)];
    let boundary = |place: usize| {
        let around = place.saturating_sub(CONTEXT)..(place + 1).min(copy.len());
        let splits_head = copy.text(place) == "{" && matches!(copy.text_before(place), ")" | "else");
        !splits_head && copy.statements(around).iter().any(|statement| statement.end == place)
    };
    let usable =
        sides.into_iter().filter_map(|(count, place)| Some((count, place.filter(|&at| boundary(at))?)));
    usable.max_by_key(|&(count, _)| count).map(|(_, place)| place)
}
