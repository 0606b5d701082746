//! Picks out the commits that may have closed a missed fix: they repeat a small change that an earlier
//! commit made in like code. The finder then says whether the place lacked that edit.

use std::ops::Range;

use super::FileChange;
use crate::edit::Lines;
use crate::model::Kind;
use crate::syntax::mix;

/// A change to one file in more places than this is a sweep, not a fix.
const MOST_HUNKS: usize = 8;
/// A change that more commits than this make is an idiom.
const MOST_REPEATS: usize = 12;
/// How many tokens on either side of a change are compared.
const REACH: usize = 24;

/// One small change, in a form that can be kept for a whole history.
#[derive(Clone, Debug)]
pub struct Trace {
    /// Equal for changes that differ at most in their variables.
    key: u64,
    /// A bit for each word round it.
    context: u128,
    /// Its lines in the old file.
    pub lines: Range<u32>,
    /// Its commit's place in the history.
    pub commit: usize,
    /// Its file's place in the commit.
    pub file: usize,
}

/// The small changes that a commit made to one file.
pub fn traces(change: &FileChange, commit: usize, file: usize) -> Vec<Trace> {
    let (old, new) = (&change.old.parsed, &change.new.parsed);
    let key = |version: &crate::model::ParsedFile, tokens: &Range<usize>| {
        let (ids, kinds) = (&version.tokens.ids, &version.tokens.kinds);
        let member = &crate::language::get(version.language).profile.syntax.words.member;
        let is_variable = |at: usize| {
            kinds[at] == Kind::NAME
                && tokens.len() > 3
                && kinds.get(at + 1) != Some(&Kind::OPEN_PAREN)
                && !member.has(ids[at.saturating_sub(1)])
        };
        let said = tokens.clone().filter(|&at| !matches!(kinds[at], Kind::OPEN_BRACE | Kind::CLOSE_BRACE));
        said.fold(0_u64, |sum, at| sum.wrapping_add(mix(1, if is_variable(at) { 0 } else { ids[at].into() })))
    };
    let small =
        change.hunks.iter().filter(|hunk| change.hunks.len() <= MOST_HUNKS && !super::is_too_large(hunk));
    let trace = |hunk: &crate::similarity::Hunk| {
        let length = old.tokens.ids.len();
        let around = hunk.old.start.saturating_sub(REACH)..(hunk.old.end + REACH).min(length);
        let words = around.filter(|&at| old.tokens.kinds[at].is_word());
        Trace {
            key: mix(key(old, &hunk.old), key(new, &hunk.new)),
            context: words.fold(0, |bits, at| bits | 1 << (old.tokens.ids[at] % 128)),
            lines: Lines::of(old, &(hunk.old.start.saturating_sub(1)..(hunk.old.end + 1).min(length))),
            commit,
            file,
        }
    };
    small.map(trace).filter(|trace| trace.key != mix(0, 0)).collect()
}

/// Each change that repeats an earlier one, with the first that it repeats. `is_late` says whether the
/// second of two commits came late enough after the first.
pub fn repeats(mut traces: Vec<Trace>, is_late: impl Fn(usize, usize) -> bool) -> Vec<[Trace; 2]> {
    traces.sort_by_key(|trace| (trace.key, trace.commit, trace.file, trace.lines.start));
    let is_alike = |a: &Trace, b: &Trace| {
        10 * (a.context & b.context).count_ones() >= 3 * (a.context.count_ones() + b.context.count_ones())
    };
    let groups = traces.chunk_by(|a, b| a.key == b.key);
    let mut pairs = Vec::new();
    for group in groups.filter(|group| group.chunk_by(|a, b| a.commit == b.commit).count() <= MOST_REPEATS) {
        for later in group {
            let mut earlier = group.iter().take_while(|it| it.commit < later.commit);
            let first = earlier.find(|it| is_late(it.commit, later.commit) && is_alike(it, later));
            pairs.extend(first.map(|first| [first.clone(), later.clone()]));
        }
    }
    pairs
}
