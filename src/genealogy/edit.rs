//! What changed in one copy: token hunks gathered into edits, and their lines for people.

use std::fmt::Write;
use std::ops::Range;

use crate::model::{Digest, Edit, EditMark, Kind, Reach, TokenSlice, token_id};
use crate::similarity::{self, Hunk};

/// Hunks with at most this many tokens between them are one edit.
const GAP: usize = 4;
/// How many removed lines, and how many added ones, an edit's text shows.
const SHOWN_LINES: usize = 30;
const SHOWN_COLUMNS: usize = 240;

/// One copy before and after a step.
pub(super) struct Revision<'a> {
    pub old: TokenSlice<'a>,
    pub new: TokenSlice<'a>,
    pub edits: Vec<TokenEdit>,
}

/// Neighbouring hunks.
pub(super) struct TokenEdit {
    /// From the first hunk to the last.
    pub span: Hunk,
    pub delta: Delta,
    pub mark: EditMark,
}

/// The tokens that an edit takes away and brings. Where a diff cuts is arbitrary among repeated
/// tokens, and differs from copy to copy; this does not depend on it.
#[derive(Clone, Default)]
pub(super) struct Delta {
    removed: Vec<(Kind, u32)>,
    added: Vec<(Kind, u32)>,
}

impl Delta {
    pub fn len(&self) -> usize {
        self.removed.len() + self.added.len()
    }

    /// Several edits as one.
    pub fn sum<'d>(deltas: impl Iterator<Item = &'d Delta>) -> Delta {
        let mut sum = Delta::default();
        for delta in deltas {
            sum.removed.extend(&delta.removed);
            sum.added.extend(&delta.added);
        }
        sum.net()
    }

    /// Cancels tokens that only moved, unless moving them is all that the edit does.
    fn net(mut self) -> Delta {
        self.removed.sort_unstable();
        self.added.sort_unstable();
        if self.removed != self.added {
            (self.removed, self.added) =
                (minus(&self.removed, &self.added), minus(&self.added, &self.removed));
        }
        self
    }

    /// Takes out a function's change of its own name.
    fn without_rename(mut self, (from, to): (u32, u32)) -> Delta {
        let find = |tokens: &[(Kind, u32)], name| tokens.iter().position(|&(_, id)| id == name);
        while let (true, Some(old), Some(new)) =
            (from != to, find(&self.removed, from), find(&self.added, to))
        {
            self.removed.remove(old);
            self.added.remove(new);
        }
        self
    }

    pub fn mark(&self) -> EditMark {
        let kinds = |tokens: &[(Kind, u32)]| tokens.iter().map(|(kind, _)| kind.0).collect::<Vec<_>>();
        let words = |tokens: &[(Kind, u32)]| {
            let mut words: Vec<u32> =
                tokens.iter().filter(|(kind, _)| kind.is_word()).map(|&(_, id)| id).collect();
            words.sort_unstable();
            words
        };
        EditMark {
            shape: Digest::default().bytes(kinds(&self.removed)).bytes(kinds(&self.added)).finish() as u32,
            removed: words(&self.removed),
            added: words(&self.added),
        }
    }
}

/// The sorted multiset `a` less the sorted multiset `b`.
pub(super) fn minus<T: Ord + Copy>(a: &[T], b: &[T]) -> Vec<T> {
    let mut b = b.iter().peekable();
    let is_left = |item: &T| {
        while b.next_if(|other| *other < item).is_some() {}
        b.next_if_eq(&item).is_none()
    };
    a.iter().copied().filter(is_left).collect()
}

impl<'a> Revision<'a> {
    /// Compares a copy with its successor. `names` are its own names before and after.
    pub fn new(old: TokenSlice<'a>, new: TokenSlice<'a>, names: (&str, &str)) -> Self {
        let rename = (token_id(names.0.as_bytes()), token_id(names.1.as_bytes()));
        let hunks = to_line_starts(similarity::diff(old.ids, new.ids), old, new);
        let edits = (hunks.chunk_by(|a, b| b.old.start - a.old.end <= GAP))
            .filter_map(|hunks| {
                let (first, last) = (hunks.first()?, hunks.last()?);
                let tokens = |side: TokenSlice<'_>, range: fn(&Hunk) -> Range<usize>| {
                    hunks.iter().flat_map(range).map(|at| (side.kinds[at], side.ids[at])).collect()
                };
                let delta =
                    Delta { removed: tokens(old, |h| h.old.clone()), added: tokens(new, |h| h.new.clone()) };
                let delta = delta.without_rename(rename).net();
                let span = Hunk { old: first.old.start..last.old.end, new: first.new.start..last.new.end };
                (delta.len() > 0).then(|| TokenEdit { span, mark: delta.mark(), delta })
            })
            .collect();
        Self { old, new, edits }
    }

    /// The edits as lines of text, given how far each reached. Edits on touching lines share one text.
    pub fn shown(&self, reaches: &[Reach]) -> Vec<Edit> {
        let mut merged: Vec<([Range<u32>; 2], Hunk, Reach)> = Vec::new();
        for (edit, &reach) in self.edits.iter().zip(reaches) {
            let [old, new] = self.lines_of(&edit.span);
            match merged.last_mut() {
                Some(([a, b], span, most)) if old.start < a.end || new.start < b.end => {
                    (a.end, b.end) = (old.end.max(a.end), new.end.max(b.end));
                    (span.old.end, span.new.end) = (edit.span.old.end, edit.span.new.end);
                    *most = reach.max(*most);
                }
                _ => merged.push(([old, new], edit.span.clone(), reach)),
            }
        }
        merged.into_iter().map(|(lines, span, reach)| self.text_of(lines, &span, reach)).collect()
    }

    /// The old and new lines that a hunk touches. Whole inserted lines touch no old line.
    fn lines_of(&self, hunk: &Hunk) -> [Range<u32>; 2] {
        let sides = [(self.old, &hunk.old), (self.new, &hunk.new)];
        let whole = |edge: fn(&Range<usize>) -> usize| {
            sides.iter().all(|(side, range)| starts_line(*side, edge(range)))
        };
        let (opens, closes) = (whole(|range| range.start), whole(|range| range.end));
        sides.map(|(side, range)| {
            let line = |at: usize| side.spans[at.min(side.len() - 1)].line;
            let (first, end) =
                (range.start.saturating_sub(usize::from(!opens)), range.end + usize::from(!closes));
            if first < end { line(first)..line(end - 1) + 1 } else { line(first)..line(first) }
        })
    }

    fn text_of(&self, [old, new]: [Range<u32>; 2], span: &Hunk, reach: Reach) -> Edit {
        let mut diff = String::new();
        let context = u32::from(old.start > self.old.spans[0].line && new.start > self.new.spans[0].line);
        write_lines(&mut diff, ' ', self.new, span.new.start, new.start - context..new.start);
        write_lines(&mut diff, '-', self.old, span.old.start, old.clone());
        write_lines(&mut diff, '+', self.new, span.new.start, new.clone());
        if new.end <= self.new.spans[self.new.len() - 1].line {
            write_lines(&mut diff, ' ', self.new, span.new.end, new.end..new.end + 1);
        }
        Edit { old_line: old.start - context, new_line: new.start - context, diff, reach }
    }
}

fn starts_line(tokens: TokenSlice<'_>, at: usize) -> bool {
    at == 0 || at >= tokens.len() || tokens.spans[at - 1].line < tokens.spans[at].line
}

/// Slides each pure insertion or deletion along its repeated tokens to the start of a line, where
/// a person would put it.
pub fn to_line_starts(mut hunks: Vec<Hunk>, old: TokenSlice<'_>, new: TokenSlice<'_>) -> Vec<Hunk> {
    for at in 0..hunks.len() {
        let hunk = &hunks[at];
        let (side, range) = match (hunk.old.is_empty(), hunk.new.is_empty()) {
            (true, false) => (new, hunk.new.clone()),
            (false, true) => (old, hunk.old.clone()),
            _ => continue,
        };
        let room_before = hunk.old.start - at.checked_sub(1).map_or(0, |before| hunks[before].old.end);
        let room_after = hunks.get(at + 1).map_or(old.len(), |after| after.old.start) - hunk.old.end;
        let back = (1..=room_before).take_while(|by| side.ids[range.start - by] == side.ids[range.end - by]);
        let ahead = (0..room_after).take_while(|by| side.ids[range.start + by] == side.ids[range.end + by]);
        let mut shifts =
            [0].into_iter().chain(back.map(|by| -(by as isize))).chain(ahead.map(|by| by as isize + 1));
        let shifted =
            |range: &Range<usize>, by| range.start.wrapping_add_signed(by)..range.end.wrapping_add_signed(by);
        let fits = |&by: &isize| {
            let range = shifted(&range, by);
            starts_line(side, range.start) && starts_line(side, range.end)
        };
        if let Some(by) = shifts.find(fits) {
            hunks[at] = Hunk { old: shifted(&hunk.old, by), new: shifted(&hunk.new, by) };
        }
    }
    hunks
}

/// Appends lines of a file, each after `sign`. They are sought from the token at `near`.
fn write_lines(out: &mut String, sign: char, tokens: TokenSlice<'_>, near: usize, lines: Range<u32>) {
    let before = tokens.spans[..(near + 1).min(tokens.len())].iter().rfind(|span| span.line <= lines.start);
    let anchor = before.unwrap_or(&tokens.spans[0]);
    let start = tokens.source[..anchor.start as usize].rfind('\n').map_or(0, |at| at + 1);
    let wanted = tokens.source[start..].lines().skip(lines.start.saturating_sub(anchor.line) as usize);
    for line in wanted.take(lines.len().min(SHOWN_LINES)) {
        let line = line.trim_end();
        let shown = &line[..line.floor_char_boundary(SHOWN_COLUMNS)];
        let _ = writeln!(out, "{sign}{shown}{}", if shown.len() < line.len() { "…" } else { "" });
    }
    if lines.len() > SHOWN_LINES {
        let verb = if sign == '-' { "removed" } else { "added" };
        let _ = writeln!(out, "\\ {} more {verb}", lines.len() - SHOWN_LINES);
    }
}
