//! Finds a sequence's clones without comparing it with every other. No filter here loses a pair.
//!
//! A loose pair shares a quarter of its words, so it shares some that are not the commonest, and an
//! inverted index lists their holders (the prefix filter of SourcererCC). A tight pair need share
//! no word, and is found by its length and its counts of blinded tokens.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::code::{Node, Sequence};
use super::compare::{Comparer, Demand, Likeness};
use crate::similarity::Histogram;

/// How many sequences are searched at a time. A search that has found enough stops between two lots.
const LOT: usize = if cfg!(test) { 16 } else { 4096 };
/// How many shared words a candidate has among those that are looked up. One would be enough, but
/// would let through many more.
const LOOKED_UP: u32 = 4;

/// A set of a domain's commonest words.
type CommonWords = u128;

thread_local! {
    /// Room for a lot's counts of shared words, and for the positions that have enough.
    static SCRATCH: RefCell<[Vec<u32>; 2]> = RefCell::new([vec![0; LOT], vec![0; LOT + 1]]);
}

/// Some of a snapshot's nodes, ready to be searched.
pub(super) struct Index<'a> {
    nodes: &'a [Node],
    domains: FxHashMap<u16, Domain>,
    similarity: f64,
}

/// The sequences of one domain by length, with what the filters need laid out flat.
struct Domain {
    entries: Vec<Entry>,
    histograms: Vec<Histogram>,
    /// Their blinded tokens, end to end.
    kinds: Vec<u8>,
    /// Their words, end to end, each with the holders that come later.
    cursors: Vec<Cursor>,
    /// Each word's place in `words`.
    numbers: FxHashMap<u32, u32>,
    words: Vec<Word>,
    /// The positions of each word's holders, ascending, and then `u32::MAX`.
    holders: Vec<u32>,
}

struct Entry {
    common_words: CommonWords,
    first_kind: usize,
    first_cursor: usize,
    length: u32,
    node: u32,
    demand: Demand,
}

#[derive(Default)]
struct Word {
    holders: Range<u32>,
    rank: Rank,
}

/// A word, and the first of its holders that a search has yet to see.
#[derive(Clone, Copy)]
struct Cursor {
    holder: u32,
    rank: Rank,
}

/// A word's place among the commonest, if it is one of them.
#[derive(Clone, Copy, Default)]
struct Rank(Option<u8>);

impl Rank {
    fn bit(self) -> CommonWords {
        CommonWords::from(self.0.is_some()) << self.0.unwrap_or(0)
    }
}

impl<'a> Index<'a> {
    /// Indexes the `chosen` nodes, which are in order.
    pub fn new(nodes: &'a [Node], chosen: &[u32], similarity: f64) -> Self {
        let domain = |&node: &u32| nodes[node as usize].code.domain;
        let domains = (chosen.par_chunk_by(|a, b| domain(a) == domain(b)))
            .map(|chosen| (domain(&chosen[0]), Domain::new(nodes, chosen, similarity)))
            .collect();
        Self { nodes, domains, similarity }
    }

    /// The first `limit` clones of a node among the indexed ones that are `wanted`. For a node that
    /// is itself indexed, only the later ones count.
    pub fn clones_of(&self, node: u32, limit: usize, wanted: impl Fn(u32) -> bool) -> Vec<(u32, Likeness)> {
        let code = &*self.nodes[node as usize].code;
        let mut clones = Vec::new();
        let Some(domain) = self.domains.get(&code.domain) else { return clones };
        let comparer = Comparer::new(code);
        let mut search = Search::new(domain, node, code, self.similarity);
        while !search.left.is_empty() {
            for (at, least) in SCRATCH.with_borrow_mut(|[shared, found]| search.next_lot(shared, found)) {
                let other = &domain.entries[at as usize];
                let kinds = &domain.kinds[other.first_kind..][..other.length as usize];
                if wanted(other.node)
                    && let Some(blinded) = comparer.blinded(kinds, least as usize)
                    && let Some(likeness) = comparer.likeness(&self.nodes[other.node as usize].code, blinded)
                {
                    clones.push((other.node, likeness));
                }
                if clones.len() == limit {
                    return clones;
                }
            }
        }
        clones
    }
}

impl Domain {
    fn new(nodes: &[Node], chosen: &[u32], similarity: f64) -> Self {
        let codes = || chosen.iter().map(|&node| &*nodes[node as usize].code);
        let (mut numbers, mut words) = (FxHashMap::default(), Vec::new());
        // Until the holders are laid out, a cursor has its word's number, and a word its count of holders.
        let mut cursors = Vec::with_capacity(codes().map(|code| code.vocabulary.len()).sum());
        for &id in codes().flat_map(|code| &code.vocabulary) {
            let number = *numbers.entry(id).or_insert_with(|| {
                words.push(Word::default());
                words.len() as u32 - 1
            });
            words[number as usize].holders.end += 1;
            cursors.push(Cursor { holder: number, rank: Rank::default() });
        }

        let mut commonest: Vec<&mut Word> = words.iter_mut().filter(|word| word.holders.end > 1).collect();
        commonest.sort_unstable_by_key(|word| Reverse(word.holders.end));
        for (word, rank) in commonest.into_iter().zip(0..CommonWords::BITS as u8) {
            word.rank = Rank(Some(rank));
        }
        let mut total = 0;
        for word in &mut words {
            (word.holders, total) = (total..total, total + word.holders.end + 1);
        }

        let mut holders = vec![u32::MAX; total as usize];
        let mut kinds = Vec::with_capacity(codes().map(Sequence::len).sum());
        let (mut entries, mut first_cursor) = (Vec::with_capacity(chosen.len()), 0);
        for (code, &node) in codes().zip(chosen) {
            let mut common_words = 0;
            for cursor in &mut cursors[first_cursor..][..code.vocabulary.len()] {
                let word = &mut words[cursor.holder as usize];
                holders[word.holders.end as usize] = entries.len() as u32;
                word.holders.end += 1;
                *cursor = Cursor { holder: word.holders.end, rank: word.rank };
                common_words |= word.rank.bit();
            }
            let (length, demand) = (code.len() as u32, Demand::of(code, similarity));
            entries.push(Entry { common_words, first_kind: kinds.len(), first_cursor, length, node, demand });
            kinds.extend_from_slice(&code.kinds);
            first_cursor += code.vocabulary.len();
        }
        let histograms = codes().map(|code| code.histogram).collect();
        Self { entries, histograms, kinds, cursors, numbers, words, holders }
    }

    /// The indexed words of a sequence, each with its holders from position `first` on.
    fn look_up(&self, code: &Sequence, first: usize) -> Vec<Cursor> {
        let cursor = |&number: &u32| {
            let Word { holders: Range { start, end }, rank } = self.words[number as usize];
            let before =
                self.holders[start as usize..end as usize].partition_point(|&at| (at as usize) < first);
            Cursor { holder: start + before as u32, rank }
        };
        code.vocabulary.iter().filter_map(|id| self.numbers.get(id)).map(cursor).collect()
    }
}

/// The search for one sequence's candidates.
struct Search<'a> {
    domain: &'a Domain,
    histogram: &'a Histogram,
    demand: Demand,
    /// The positions not yet searched whose length allows a pair.
    left: Range<usize>,
    /// The positions whose length allows a tight pair.
    tight: Range<usize>,
    /// The words that are looked up.
    cursors: Vec<Cursor>,
    /// The words that are not looked up.
    skipped: CommonWords,
}

impl<'a> Search<'a> {
    fn new(domain: &'a Domain, node: u32, code: &'a Sequence, similarity: f64) -> Self {
        let (entries, demand) = (&domain.entries, Demand::of(code, similarity));
        let own = entries.binary_search_by_key(&node, |entry| entry.node).ok();
        let window = |least: fn(Demand) -> u32| {
            let shortest = || entries.partition_point(|entry| entry.length < least(demand));
            let end = entries.partition_point(|entry| least(entry.demand) as usize <= code.len());
            own.map_or_else(shortest, |own| own + 1)..end
        };
        let (left, tight) = (window(|demand| demand.if_related), window(|demand| demand.if_unrelated));
        let mut cursors = match own {
            _ if left.is_empty() => Vec::new(),
            Some(own) => domain.cursors[entries[own].first_cursor..][..code.vocabulary.len()].to_vec(),
            None => domain.look_up(code, left.start),
        };
        if cursors.len() < demand.words as usize {
            cursors.clear();
        }
        let common = cursors.iter().fold(0, |set, cursor| set | cursor.rank.bit());
        let rarer = (LOOKED_UP..demand.words).fold(common, |set: CommonWords, _| set & set.wrapping_sub(1));
        let skipped = common & !rarer;
        cursors.retain(|cursor| cursor.rank.bit() & skipped == 0);
        Self { domain, histogram: &code.histogram, demand, left, tight, cursors, skipped }
    }

    /// The next lot's candidates in order: each position, and the blinded tokens that it must have in common.
    fn next_lot(&mut self, shared: &mut [u32], found: &mut [u32]) -> Vec<(u32, u32)> {
        let (start, end) = (self.left.start, self.left.end.min(self.left.start + LOT));
        self.left.start = end;
        let (entries, histograms) = (&self.domain.entries[start..end], &self.domain.histograms[start..end]);

        let enough = self.demand.words - self.skipped.count_ones();
        let shared = &mut shared[..end - start];
        shared.fill(0);
        let mut count = 0;
        for cursor in &mut self.cursors {
            let mut read = 0;
            for at in self.domain.holders[cursor.holder as usize..].iter().map(|&at| at - start as u32) {
                let Some(shared) = shared.get_mut(at as usize) else { break };
                *shared += 1;
                // A branch here could not be predicted.
                found[count] = at;
                count += usize::from(*shared == enough);
                read += 1;
            }
            cursor.holder += read;
        }
        let tight = self.tight.start.max(start) - start..self.tight.end.clamp(start, end) - start;
        let (ours, least) = (*self.histogram, self.demand.if_unrelated as usize);
        for (at, histogram) in (tight.start..).zip(histograms.get(tight).unwrap_or_default()) {
            if ours.lcs_bound(histogram) >= least && shared[at] < enough {
                found[count] = at as u32;
                count += 1;
            }
        }

        let found = &found[..count];
        let mut candidates = vec![(0, 0); found.len()];
        let mut count = 0;
        for at in found.iter().map(|&at| at as usize) {
            let entry = &entries[at];
            let shared = shared[at] + (entry.common_words & self.skipped).count_ones();
            let least = self.demand.with(entry.demand, shared);
            candidates[count] = ((start + at) as u32, least as u32);
            count += usize::from(ours.lcs_bound(&histograms[at]) >= least);
        }
        candidates.truncate(count);
        candidates.sort_unstable();
        candidates
    }
}
