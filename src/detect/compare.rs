//! The rules that make two token sequences a clone pair, and a pair copies.

use std::cell::OnceCell;
use std::ops::Range;

use super::code::Sequence;
use super::numbers::Numbers;
use crate::model::Kind;
use crate::similarity::{self, Probe, share_of};

/// The share of real tokens that a pair has in common, unless one is a renaming of the other.
const REAL_SHARE: f64 = 0.5;
/// The share of distinct names and literals that a loose pair has in common. Punctuation alone
/// reaches [`REAL_SHARE`] in much unrelated code.
const VOCABULARY_SHARE: f64 = 0.25;
/// From this similarity on a pair is tight, and needs no common vocabulary.
const TIGHT: f64 = 0.9;
/// The share of words that carry over between copies. Below the default similarity it falls in step.
const WORD_SHARE: f64 = 0.55;

/// How alike a clone pair is, as shares of the longer fragment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Likeness {
    pub blinded: f32,
    pub real: f32,
}

/// What a sequence asks of a partner. A pair must satisfy both sides.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand {
    /// With this many words in common, the two are related.
    pub words: u32,
    /// The blinded tokens in common, if they are.
    pub if_related: u32,
    /// The blinded tokens in common, if they are not.
    pub if_unrelated: u32,
}

impl Demand {
    pub fn of(code: &Sequence, similarity: f64) -> Self {
        Self {
            words: share_of(code.vocabulary.len(), VOCABULARY_SHARE).max(1) as u32,
            if_related: share_of(code.len(), similarity) as u32,
            if_unrelated: share_of(code.len(), similarity.max(TIGHT)) as u32,
        }
    }

    /// The blinded tokens that a pair needs in common, given how many words it shares.
    #[inline]
    pub fn with(self, other: Self, shared_words: u32) -> usize {
        let related = shared_words >= self.words.max(other.words);
        let least = |demand: Self| if related { demand.if_related } else { demand.if_unrelated };
        least(self).max(least(other)) as usize
    }
}

/// Compares one sequence with many. What it needs for that is built on first use.
pub(super) struct Comparer<'a> {
    code: &'a Sequence,
    blinded: OnceCell<Probe>,
    real: OnceCell<(Probe, Numbers)>,
}

impl<'a> Comparer<'a> {
    pub fn new(code: &'a Sequence) -> Self {
        Self { code, blinded: OnceCell::new(), real: OnceCell::new() }
    }

    /// How many blinded tokens the two have in common, if they reach `least`, from [`Demand::with`].
    pub fn blinded(&self, kinds: &[u8], least: usize) -> Option<usize> {
        if *self.code.kinds == *kinds {
            return Some(kinds.len());
        }
        self.blinded.get_or_init(|| Probe::new(&self.code.kinds)).lcs_at_least(kinds, least)
    }

    /// Whether two that passed [`Self::blinded`] are a clone pair, and how alike.
    pub fn likeness(&self, other: &Sequence, blinded: usize) -> Option<Likeness> {
        let code = self.code;
        let longer = code.len().max(other.len());
        let enough = share_of(longer, REAL_SHARE);
        let is_tight = blinded >= share_of(longer, TIGHT);
        let (probe, symbols) = self.real(other);
        let real = probe.lcs_at_least(&symbols, if is_tight { 0 } else { enough })?;
        // Both orders of a pair must give one answer, and a diff is not symmetric.
        let (a, b) = if code.key < other.key { (code, other) } else { (other, code) };
        (real >= enough || is_renaming(a, b)).then_some(Likeness {
            blinded: blinded as f32 / longer as f32,
            real: real as f32 / longer as f32,
        })
    }

    /// The probe for real tokens, and the other's in its numbering. Those that it lacks get one more number.
    fn real(&self, other: &Sequence) -> (&Probe, Vec<u32>) {
        let code = self.code;
        let (probe, numbers) = self.real.get_or_init(|| {
            let mut numbers = Numbers::with_room(4 * code.distinct.len());
            code.distinct.iter().for_each(|&id| _ = numbers.add(id));
            (Probe::over(code.distinct.len() + 1, &code.symbols), numbers)
        });
        let symbol = |&id: &u32| numbers.get(id).wrapping_sub(1).min(code.distinct.len() as u32);
        let ours: Vec<u32> = other.distinct.iter().map(symbol).collect();
        (probe, other.symbols.iter().map(|&symbol| ours[symbol as usize]).collect())
    }

    /// Whether a person would call a clone pair copies, and not just code in the same idiom: most of
    /// their names and literals carry over, as they are or under a steady new name.
    pub fn is_copy(&self, other: &Sequence, likeness: Likeness, similarity: f64) -> bool {
        let code = self.code;
        let least = share_of(code.words.max(other.words), WORD_SHARE * (similarity / 0.7).min(1.0));
        let common = (likeness.real * code.len().max(other.len()) as f32).round() as usize;
        let other_tokens = (code.len() - code.words).min(other.len() - other.words);
        code.shape == other.shape || common >= other_tokens + least || self.words_carry_over(other, least)
    }

    /// Equal tokens anchor the alignment, and blinded ones fill its gaps.
    fn words_carry_over(&self, other: &Sequence, least: usize) -> bool {
        let code = self.code;
        let (probe, symbols) = self.real(other);
        let (mut kept, mut gaps) = (0, Vec::with_capacity(code.len() / 4));
        let mut ends = (code.len(), other.len());
        probe.matches(&code.symbols, &symbols, |i, j| {
            kept += usize::from(code.is_word(i));
            if i + 1 < ends.0 && j + 1 < ends.1 {
                gaps.push([i + 1..ends.0, j + 1..ends.1]);
            }
            ends = (i, j);
        });
        gaps.push([0..ends.0, 0..ends.1]);
        let Some(missing @ 1..) = least.checked_sub(kept) else { return true };

        // A word that lines up with another only once proves nothing.
        let is_steady = |times: u32, uses: u32| times > 1 && 2 * times > uses;
        let uses = [code.uses(), other.uses()];
        let may_be_renamed = |side: usize, code: &Sequence| {
            let mut times = vec![0; code.distinct.len()];
            for at in gaps.iter().flat_map(|gap| gap[side].clone()) {
                times[code.symbols[at] as usize] += u32::from(code.is_word(at));
            }
            let steady = times.iter().zip(&uses[side]).filter(|&(&times, &uses)| is_steady(times, uses));
            steady.map(|(&times, _)| times as usize).sum::<usize>()
        };
        if may_be_renamed(0, code) < missing || may_be_renamed(1, other) < missing {
            return false;
        }
        let mut pairs = words_in_gaps(code, other, gaps);
        pairs.sort_unstable();
        let renamed = pairs.chunk_by(|a, b| a == b).filter(|same| {
            let [a, b] = same[0].map(|symbol| symbol as usize);
            is_steady(same.len() as u32, uses[0][a].max(uses[1][b]))
        });
        renamed.map(<[_]>::len).sum::<usize>() >= missing
    }
}

/// The words that line up, by their blinded tokens, in the gaps of an alignment.
fn words_in_gaps(code: &Sequence, other: &Sequence, gaps: Vec<[Range<usize>; 2]>) -> Vec<[u32; 2]> {
    let mut pairs = Vec::with_capacity(code.words);
    for [ours, theirs] in gaps {
        let mut line_up = |i: usize, j: usize| {
            if code.is_word(ours.start + i) {
                pairs.push([code.symbols[ours.start + i], other.symbols[theirs.start + j]]);
            }
        };
        match (&code.kinds[ours.clone()], &other.kinds[theirs.clone()]) {
            (a, b) if a == b => (0..a.len()).for_each(|at| line_up(at, at)),
            (a, b) => Probe::new(a).matches(a, b, line_up),
        }
    }
    pairs
}

/// Whether the names that line up stand for one another throughout.
fn is_renaming(a: &Sequence, b: &Sequence) -> bool {
    let (mut forward, mut backward) = (vec![None; a.distinct.len()], vec![None; b.distinct.len()]);
    similarity::matched(&similarity::diff(&a.kinds, &b.kinds), a.len())
        .into_iter()
        .filter(|&(i, _)| a.kinds[i] == Kind::NAME.0)
        .map(|(i, j)| (a.symbols[i], b.symbols[j]))
        .all(|(a, b)| {
            *forward[a as usize].get_or_insert(b) == b && *backward[b as usize].get_or_insert(a) == a
        })
}
