//! Finds the clone pairs among distinct token sequences. Two exact filters come before the longest
//! common subsequence: lengths, and histograms of the blinded tokens.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::code::{Code, Comparer, Demand, Likeness};
use crate::similarity::Histogram;

/// Two sequences that are clones, by their keys, the lower first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct CodePair {
    pub keys: [u64; 2],
    pub likeness: Likeness,
    /// [`Code::is_copy_of`], once grouping has asked. It costs far more than finding the pair.
    pub is_copy: Option<bool>,
}

/// Every pair of two `fresh` sequences, or of a `fresh` and a `known` one.
pub(super) fn find(mut fresh: Vec<&Code>, known: &[&Code], similarity: f64) -> Vec<CodePair> {
    fresh.sort_unstable_by_key(|code| (code.domain, code.len(), code.key));
    let index = Index::new(fresh, similarity);
    let among_fresh = index.codes.par_iter().enumerate().map(|(at, &code)| (code, at));
    let with_known = known.par_iter().map(|&code| (code, usize::MAX));
    (among_fresh.chain(with_known).with_max_len(64))
        .map_init(Vec::new, |shared, (code, before)| index.partners(code, before, shared))
        .flatten_iter()
        .collect()
}

/// Sequences by domain and length, with what the filters need laid out flat.
struct Index<'a> {
    codes: Vec<&'a Code>,
    sizes: Vec<Size>,
    histograms: Vec<Histogram>,
    /// For each word, the sequences that hold it, ascending.
    holders: FxHashMap<u32, Vec<u32>>,
    similarity: f64,
}

#[derive(Clone, Copy)]
struct Size {
    domain: u16,
    length: u32,
    demand: Demand,
}

impl Size {
    fn of(code: &Code, similarity: f64) -> Self {
        Self { domain: code.domain, length: code.len() as u32, demand: code.demand(similarity) }
    }
}

impl<'a> Index<'a> {
    fn new(codes: Vec<&'a Code>, similarity: f64) -> Self {
        let mut holders: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
        for (at, code) in codes.iter().enumerate() {
            code.vocabulary.iter().for_each(|&word| holders.entry(word).or_default().push(at as u32));
        }
        Self {
            sizes: codes.iter().map(|code| Size::of(code, similarity)).collect(),
            histograms: codes.iter().map(|code| code.histogram).collect(),
            codes,
            holders,
            similarity,
        }
    }

    /// The sequences whose length allows a pair.
    fn window(&self, size: Size) -> Range<usize> {
        let start =
            self.sizes.partition_point(|s| (s.domain, s.length) < (size.domain, size.demand.if_related));
        let end =
            self.sizes.partition_point(|s| (s.domain, s.demand.if_related) <= (size.domain, size.length));
        start..end
    }

    /// The pairs of `code` with the indexed sequences ahead of position `before`.
    fn partners(&self, code: &Code, before: usize, shared: &mut Vec<u32>) -> Vec<CodePair> {
        let size = Size::of(code, self.similarity);
        let Range { start, end } = self.window(size);
        let end = end.min(before);
        if start >= end {
            return Vec::new();
        }
        shared.clear();
        shared.resize(end - start, 0);
        for holders in code.vocabulary.iter().filter_map(|word| self.holders.get(word)) {
            let first = holders.partition_point(|&at| (at as usize) < start);
            for &at in holders[first..].iter().take_while(|&&at| (at as usize) < end) {
                shared[at as usize - start] += 1;
            }
        }
        let comparer = Comparer::new(code);
        let mut pairs = Vec::new();
        for (at, &shared) in (start..end).zip(shared.iter()) {
            let least = size.demand.with(self.sizes[at].demand, shared);
            if least > size.length.min(self.sizes[at].length) as usize
                || least > code.histogram.lcs_bound(&self.histograms[at])
            {
                continue;
            }
            let other = self.codes[at];
            pairs.extend(comparer.compare(other, least).map(|likeness| (other, likeness)));
        }
        // Grouping asks about nearly all of a few pairs, and it has only one thread.
        let few = pairs.len() <= 3;
        let pair = |(other, likeness): (&Code, Likeness)| {
            let (a, b) = if code.key < other.key { (code, other) } else { (other, code) };
            CodePair {
                keys: [a.key, b.key],
                likeness,
                is_copy: few.then(|| a.is_copy_of(b, likeness, self.similarity)),
            }
        };
        pairs.into_iter().map(pair).collect()
    }
}
