//! One distinct token sequence, and the rule that makes two of them a clone pair.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::model::{Digest, FragmentKind, FragmentRef, Kind, Snapshot};
use crate::similarity::{self, Histogram, Probe, TokenProbe, share_of};

/// The share of real tokens that a pair has in common, unless one is a renaming of the other.
const REAL_SHARE: f64 = 0.5;
/// The share of distinct names and literals that a loose pair has in common. Punctuation alone
/// reaches [`REAL_SHARE`] in much unrelated code.
const VOCABULARY_SHARE: f64 = 0.25;
/// From this similarity on a pair is tight, and needs no common vocabulary.
const TIGHT: f64 = 0.9;
/// The share of words that carry over between copies. Below the default similarity it falls in step.
const WORD_SHARE: f64 = 0.55;

/// A token sequence, prepared for comparison. All fragments that spell it share one.
#[derive(Debug)]
pub(super) struct Code {
    pub key: u64,
    /// Only code of one domain is compared: one language family, and functions or blocks.
    pub domain: u16,
    /// Equal for sequences that are the same once blinded.
    pub shape: u64,
    /// Equal for sequences that are consistent renamings of one another.
    pub renaming: u64,
    /// Its distinct names and literals.
    pub vocabulary: Box<[u32]>,
    pub histogram: Histogram,
    pub kinds: Box<[u8]>,
    ids: Box<[u32]>,
    /// How many of its tokens are names and literals.
    words: usize,
}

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
    words: u32,
    /// The blinded tokens in common, if they are.
    pub if_related: u32,
    if_unrelated: u32,
}

impl Demand {
    /// The blinded tokens that a pair needs in common, given how many words it shares.
    #[inline]
    pub fn with(self, other: Self, shared_words: u32) -> usize {
        let related = shared_words >= self.words.max(other.words);
        let least = |demand: Self| if related { demand.if_related } else { demand.if_unrelated };
        least(self).max(least(other)) as usize
    }
}

impl Code {
    /// Equal for fragments that share a `Code`.
    pub fn key_of(snapshot: &Snapshot, at: FragmentRef) -> u64 {
        let language = u64::from(snapshot.file(at).parsed.language.0);
        snapshot.fragment(at).hash.wrapping_add(language)
    }

    pub fn new(snapshot: &Snapshot, at: FragmentRef) -> Self {
        let tokens = snapshot.tokens(at);
        let is_block = snapshot.fragment(at).kind != FragmentKind::Function;
        let domain = u16::from(snapshot.file(at).parsed.family) << 1 | u16::from(is_block);
        let kinds: Box<[u8]> = tokens.kinds.iter().map(|kind| kind.0).collect();
        let mut first_seen = FxHashMap::with_capacity_and_hasher(tokens.len() / 3, Default::default());
        let mut names = Vec::with_capacity(tokens.len() / 2);
        let mut vocabulary = Vec::new();
        for (&id, &kind) in tokens.ids.iter().zip(tokens.kinds) {
            if kind == Kind::NAME {
                let next = first_seen.len() as u32;
                names.push(*first_seen.entry(id).or_insert(next));
            } else if kind == Kind::LITERAL {
                vocabulary.push(id);
            }
        }
        vocabulary.extend(first_seen.keys());
        vocabulary.sort_unstable();
        vocabulary.dedup();
        let shape = Digest::default().number(domain.into()).bytes(&kinds);
        Self {
            key: Self::key_of(snapshot, at),
            domain,
            shape: shape.finish(),
            renaming: shape.tokens(&names).finish(),
            vocabulary: vocabulary.into(),
            histogram: Histogram::new(kinds.iter().map(|&kind| kind.into())),
            kinds,
            ids: tokens.ids.into(),
            words: tokens.kinds.iter().filter(|kind| kind.is_word()).count(),
        }
    }

    pub fn len(&self) -> usize {
        self.kinds.len()
    }

    /// What this sequence asks of a partner.
    pub fn demand(&self, similarity: f64) -> Demand {
        Demand {
            words: share_of(self.vocabulary.len(), VOCABULARY_SHARE) as u32,
            if_related: share_of(self.len(), similarity) as u32,
            if_unrelated: share_of(self.len(), similarity.max(TIGHT)) as u32,
        }
    }

    /// Whether a person would call a clone pair copies, and not just code in the same idiom: most of
    /// their names and literals carry over, as they are or under a steady new name.
    pub fn is_copy_of(&self, other: &Code, likeness: Likeness, similarity: f64) -> bool {
        let words = self.words.max(other.words);
        let least = share_of(words, WORD_SHARE * (similarity / 0.7).min(1.0));
        let common = (likeness.real * self.len().max(other.len()) as f32).round() as usize;
        let other_tokens = (self.len() - self.words).min(other.len() - other.words);
        self.shape == other.shape || common >= other_tokens + least || self.words_carried_over(other) >= least
    }

    fn is_word(&self, at: usize) -> bool {
        Kind(self.kinds[at]).is_word()
    }

    /// A word that lines up with another only once proves nothing.
    fn words_carried_over(&self, other: &Code) -> usize {
        let aligned = similarity::align_lists([&self.ids, &other.ids], [&self.kinds, &other.kinds]);
        let words = aligned.into_iter().filter(|&(i, _)| self.is_word(i));
        let mut pairs: Vec<(u32, u32)> = words.map(|(i, j)| (self.ids[i], other.ids[j])).collect();
        pairs.sort_unstable();
        let uses = |code: &Code, word| code.ids.iter().filter(|&&id| id == word).count();
        let carries = |same: &&[(u32, u32)]| {
            let (a, b) = same[0];
            a == b || (same.len() > 1 && 2 * same.len() > uses(self, a).max(uses(other, b)))
        };
        pairs.chunk_by(|a, b| a == b).filter(carries).map(<[_]>::len).sum()
    }

    /// Whether the names that line up stand for one another throughout.
    fn is_renaming_of(&self, other: &Code) -> bool {
        let (mut forward, mut backward) = (FxHashMap::default(), FxHashMap::default());
        similarity::matched(&similarity::diff(&self.kinds, &other.kinds), self.len())
            .into_iter()
            .filter(|&(i, _)| self.kinds[i] == Kind::NAME.0)
            .map(|(i, j)| (self.ids[i], other.ids[j]))
            .all(|(a, b)| *forward.entry(a).or_insert(b) == b && *backward.entry(b).or_insert(a) == a)
    }
}

/// Compares one sequence with many. What it needs for that is built on first use.
pub(super) struct Comparer<'a> {
    code: &'a Code,
    blinded: OnceCell<Probe>,
    real: OnceCell<TokenProbe<u32>>,
}

impl<'a> Comparer<'a> {
    pub fn new(code: &'a Code) -> Self {
        Self { code, blinded: OnceCell::new(), real: OnceCell::new() }
    }

    /// Whether the two are a clone pair, and how alike. `least` comes from [`Demand::with`].
    pub fn compare(&self, other: &Code, least: usize) -> Option<Likeness> {
        let code = self.code;
        let longer = code.len().max(other.len());
        let blinded = if code.shape == other.shape {
            longer
        } else {
            self.blinded.get_or_init(|| Probe::new(&code.kinds)).lcs_at_least(&other.kinds, least)?
        };
        let real = self.real.get_or_init(|| TokenProbe::new(&code.ids)).lcs_at_least(&other.ids, 0)?;
        // Both orders of a pair must give one answer, and a diff is not symmetric.
        let (a, b) = if code.key < other.key { (code, other) } else { (other, code) };
        let is_pair = real >= share_of(longer, REAL_SHARE)
            || (blinded >= share_of(longer, TIGHT) && a.is_renaming_of(b));
        is_pair.then_some(Likeness {
            blinded: blinded as f32 / longer as f32,
            real: real as f32 / longer as f32,
        })
    }
}
