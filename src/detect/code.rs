//! The distinct token sequences of a snapshot, prepared for comparison.

use std::sync::Arc;

use rayon::prelude::*;

use super::numbers::Numbers;
use crate::config::Settings;
use crate::model::{Digest, FragmentKind, FragmentRef, Kind, Snapshot};
use crate::similarity::Histogram;

/// A token sequence. All fragments that spell it share one.
#[derive(Debug)]
pub(super) struct Sequence {
    pub key: u64,
    /// Only code of one domain is compared: one language family, and functions or blocks.
    pub domain: u16,
    /// Equal for sequences that are the same once blinded.
    pub shape: u64,
    pub kinds: Box<[u8]>,
    pub histogram: Histogram,
    /// Its real tokens, as positions in `distinct`.
    pub symbols: Box<[u32]>,
    pub distinct: Box<[u32]>,
    /// Its distinct names and literals.
    pub vocabulary: Box<[u32]>,
    /// How many of its tokens are names and literals.
    pub words: usize,
}

impl Sequence {
    /// Equal for fragments that share a [`Sequence`].
    pub fn key_of(snapshot: &Snapshot, at: FragmentRef) -> u64 {
        let language = u64::from(snapshot.file(at).parsed.language.0);
        snapshot.fragment(at).hash.wrapping_add(language)
    }

    pub fn new(snapshot: &Snapshot, at: FragmentRef) -> Self {
        let (file, fragment) = (&snapshot.file(at).parsed, snapshot.fragment(at));
        let tokens = fragment.tokens.start as usize..fragment.tokens.end as usize;
        let (ids, kinds) = (&file.tokens.ids[tokens.clone()], &file.tokens.kinds[tokens]);
        let domain = u16::from(file.family) << 1 | u16::from(fragment.kind != FragmentKind::Function);

        let mut numbers = Numbers::with_room(ids.len());
        let symbols: Box<[u32]> = ids.iter().map(|&id| numbers.add(id) - 1).collect();
        let (mut distinct, mut is_word) = (vec![0; numbers.count()], vec![false; numbers.count()]);
        let mut words = 0;
        for ((&symbol, &id), kind) in symbols.iter().zip(ids).zip(kinds) {
            distinct[symbol as usize] = id;
            is_word[symbol as usize] |= kind.is_word();
            words += usize::from(kind.is_word());
        }
        let mut vocabulary = Vec::with_capacity(is_word.iter().filter(|&&is| is).count());
        vocabulary.extend(distinct.iter().zip(is_word).filter_map(|(&id, is)| is.then_some(id)));
        let kinds: Box<[u8]> = kinds.iter().map(|kind| kind.0).collect();
        Self {
            key: Self::key_of(snapshot, at),
            domain,
            shape: Digest::default().number(domain.into()).bytes(&kinds).finish(),
            histogram: Histogram::new(kinds.iter().map(|&kind| kind.into())),
            kinds,
            symbols,
            distinct: distinct.into(),
            vocabulary: vocabulary.into(),
            words,
        }
    }

    pub fn len(&self) -> usize {
        self.kinds.len()
    }

    pub fn is_word(&self, at: usize) -> bool {
        Kind(self.kinds[at]).is_word()
    }

    /// How often each of its distinct tokens occurs.
    pub fn uses(&self) -> Vec<u32> {
        let mut uses = vec![0; self.distinct.len()];
        self.symbols.iter().for_each(|&symbol| uses[symbol as usize] += 1);
        uses
    }
}

/// A sequence that is compared, and the fragments that spell it, in order.
#[derive(Debug)]
pub(super) struct Node {
    pub code: Arc<Sequence>,
    pub fragments: Vec<FragmentRef>,
}

/// A snapshot's nodes by domain, length and key. `known` may have the code for a key at hand.
pub(super) fn nodes(
    snapshot: &Snapshot,
    settings: &Settings,
    known: impl Fn(u64) -> Option<Arc<Sequence>> + Sync,
) -> Vec<Node> {
    let mut keyed: Vec<(u64, FragmentRef)> = (snapshot.fragments())
        .filter(|&at| is_eligible(snapshot, at, settings))
        .map(|at| (Sequence::key_of(snapshot, at), at))
        .collect();
    keyed.par_sort_unstable();
    // In the order of the files, the tokens are read from memory as they lie there.
    let mut texts: Vec<_> = keyed.chunk_by(|a, b| a.0 == b.0).collect();
    texts.par_sort_unstable_by_key(|same| same[0].1);
    let mut nodes: Vec<Node> = (texts.par_iter())
        .map(|same| Node {
            code: known(same[0].0).unwrap_or_else(|| Arc::new(Sequence::new(snapshot, same[0].1))),
            fragments: same.iter().map(|&(_, at)| at).collect(),
        })
        .collect();
    nodes.par_sort_by_cached_key(|node| (node.code.domain, node.code.len() as u32, node.code.key));
    nodes
}

/// Whether a fragment is large enough to be a clone, and mostly not switched off by ignore comments.
pub(super) fn is_eligible(snapshot: &Snapshot, at: FragmentRef, settings: &Settings) -> bool {
    let fragment = snapshot.fragment(at);
    let tokens = fragment.tokens.len() as u32;
    tokens >= settings.min_tokens && fragment.end_line - fragment.start_line + 1 >= settings.min_lines && {
        let ignored = snapshot.file(at).parsed.ignored_among(&fragment.tokens);
        2 * ignored < tokens && tokens - ignored >= settings.min_tokens
    }
}
