//! Finds where old code might stand in a tree, in one pass over its tokens. Seeds are taken from round
//! each edit, and the rare ones vote for places.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::model::{Kind, SourceFile, TokenSlice, token_id};

/// The tokens in a seed of real tokens.
const REAL: usize = 4;
/// The tokens in a seed of blinded tokens.
const BLIND: usize = 13;
/// How far from an edit seeds are taken.
const REACH: usize = 28;
/// A seed that stands in more places than this is an idiom, and points nowhere.
const MOST_HITS: usize = 160;
/// The votes that one edit may cast.
const MOST_VOTES: usize = 800;
/// The places that are kept for one edit.
const MOST_PLACES: usize = 48;
/// The bits of a hash that the first, rough test of a seed looks at.
const FILTER_BITS: u32 = 20;

/// What a seed is made of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    /// A short run of real tokens.
    Real,
    /// A longer run of blinded ones, which outlasts any renaming.
    Blind,
    /// Two names in a row of those that are called or are members, which outlast the renaming of variables.
    Landmarks,
}

/// Old code to look for.
pub struct Query<'a> {
    pub tokens: TokenSlice<'a>,
    /// The edited part of `tokens`.
    pub edited: Range<usize>,
}

/// A place where a query's edited tokens might start.
#[derive(Clone, Copy, Debug)]
pub struct Lead {
    pub file: usize,
    pub token: usize,
    pub votes: Votes,
}

/// The worth of the seeds that point at a place: more for rare ones and for those next to the edit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Votes {
    real: f32,
    blind: f32,
    landmarks: f32,
}

impl Votes {
    pub fn add(&mut self, other: Self) {
        self.real += other.real;
        self.blind += other.blind;
        self.landmarks += other.landmarks;
    }

    /// How rare the shared code is. A renamed copy lacks real seeds, and the others then stand for them.
    pub fn rarity(self) -> f32 {
        (self.real + self.blind).max(2.5 * self.blind).max(self.blind + 2.0 * self.landmarks)
    }

    /// Whether a good stretch has the same shape, whatever its names.
    pub fn same_shape(self) -> bool {
        self.blind + self.landmarks >= 12.0
    }
}

/// Calls `visit` with the hash of each seed, the position of its last token and its sort. A shift
/// pushes old tokens out of each hash, so that it covers the last few only.
#[inline]
fn roll(tokens: TokenSlice<'_>, mut visit: impl FnMut(u64, usize, Sort)) {
    const MIX: u64 = 0x9e37_79b9_7f4a_7c15;
    let (mut real, mut blind, mut landmarks) = (0u64, 0u64, 0u64);
    let (dot, arrow, mut previous) = (token_id(b"."), token_id(b"->"), 0);
    for (at, (&id, kind)) in tokens.ids.iter().zip(tokens.kinds).enumerate() {
        real = (real << 64usize.div_ceil(REAL)).wrapping_add(u64::from(id).wrapping_mul(MIX));
        blind = (blind << 64usize.div_ceil(BLIND)).wrapping_add((u64::from(kind.0) + 1).wrapping_mul(!MIX));
        visit(real, at, Sort::Real);
        visit(blind, at, Sort::Blind);
        if *kind == Kind::NAME
            && (previous == dot || previous == arrow || tokens.kinds.get(at + 1) == Some(&Kind::OPEN_PAREN))
        {
            landmarks = landmarks << 32 | u64::from(id);
            visit(landmarks.wrapping_mul(MIX), at, Sort::Landmarks);
        }
        previous = id;
    }
}

fn filter_bit(hash: u64) -> (usize, u64) {
    let bit = (hash >> (64 - FILTER_BITS)) as usize;
    (bit / 64, 1 << (bit % 64))
}

struct Seed {
    number: u32,
    /// From its last token to the first edited one.
    offset: isize,
    closeness: f32,
    sort: Sort,
}

/// The leads of each query, best first.
pub fn leads(queries: &[Query<'_>], files: &[SourceFile]) -> Vec<Vec<Lead>> {
    let mut numbers: FxHashMap<u64, u32> = FxHashMap::default();
    let seeds: Vec<Vec<Seed>> = queries.iter().map(|query| sow(query, &mut numbers)).collect();
    let mut filter = vec![0u64; 1 << (FILTER_BITS - 6)];
    for (word, bit) in numbers.keys().map(|&hash| filter_bit(hash)) {
        filter[word] |= bit;
    }
    let sweep = |file: &SourceFile| {
        let mut hits: Vec<(u32, u32)> = Vec::new();
        roll(file.parsed.all_tokens(), |hash, at, _| {
            let (word, bit) = filter_bit(hash);
            if filter[word] & bit != 0
                && let Some(&number) = numbers.get(&hash)
            {
                hits.push((number, at as u32));
            }
        });
        hits
    };
    let postings = Postings::new(numbers.len(), &files.par_iter().map(sweep).collect::<Vec<_>>());
    seeds.into_par_iter().map(|seeds| vote(seeds, &postings)).collect()
}

fn sow(Query { tokens, edited }: &Query<'_>, numbers: &mut FxHashMap<u64, u32>) -> Vec<Seed> {
    let start = edited.start.saturating_sub(REACH);
    let end = (edited.end.min(edited.start + REACH) + REACH).min(tokens.len());
    let mut seeds = Vec::new();
    roll(tokens.slice(start..end), |hash, last, sort| {
        let (length, strength) = match sort {
            Sort::Real => (REAL, 1.0),
            Sort::Blind => (BLIND, 0.5),
            Sort::Landmarks => (1, 1.0),
        };
        let Some(first) = (last + 1).checked_sub(length) else { return };
        let (first, last) = (start + first, start + last);
        if sort == Sort::Real && !tokens.kinds[first..=last].iter().any(|kind| kind.is_word()) {
            return;
        }
        let distance = edited.start.saturating_sub(last + 1).max(first.saturating_sub(edited.end));
        let next = numbers.len() as u32;
        seeds.push(Seed {
            number: *numbers.entry(hash).or_insert(next),
            offset: edited.start as isize - last as isize,
            sort,
            closeness: strength / (1.0 + distance as f32 / 8.0),
        });
    });
    seeds
}

/// For each seed, the places where it stands, as (file, token); none for an idiom.
struct Postings {
    starts: Vec<usize>,
    places: Vec<(u32, u32)>,
}

impl Postings {
    fn new(seeds: usize, hits: &[Vec<(u32, u32)>]) -> Self {
        let mut counts = vec![0; seeds];
        hits.iter().flatten().for_each(|&(seed, _)| counts[seed as usize] += 1);
        let mut starts = vec![0];
        for (seed, &count) in counts.iter().enumerate() {
            starts.push(starts[seed] + if count > MOST_HITS { 0 } else { count });
        }
        let mut places = vec![(0, 0); starts[seeds]];
        let mut next = starts.clone();
        for (file, hits) in hits.iter().enumerate() {
            for &(seed, token) in hits.iter().filter(|hit| counts[hit.0 as usize] <= MOST_HITS) {
                places[next[seed as usize]] = (file as u32, token);
                next[seed as usize] += 1;
            }
        }
        Self { starts, places }
    }

    fn of(&self, seed: &Seed) -> &[(u32, u32)] {
        &self.places[self.starts[seed.number as usize]..self.starts[seed.number as usize + 1]]
    }
}

fn vote(mut seeds: Vec<Seed>, postings: &Postings) -> Vec<Lead> {
    seeds.sort_by_key(|seed| postings.of(seed).len());
    let mut tally: FxHashMap<(u32, usize), Votes> = FxHashMap::default();
    let mut cast = 0;
    for seed in &seeds {
        let places = postings.of(seed);
        let worth = seed.closeness * (2.0 * MOST_HITS as f32 / (places.len() + 1) as f32).ln();
        let of = |sort: Sort| if seed.sort == sort { worth } else { 0.0 };
        let votes = Votes { real: of(Sort::Real), blind: of(Sort::Blind), landmarks: of(Sort::Landmarks) };
        for &(file, token) in places {
            tally.entry((file, (token as usize).saturating_add_signed(seed.offset))).or_default().add(votes);
        }
        cast += places.len();
        if cast > MOST_VOTES {
            break;
        }
    }
    let lead = |((file, token), votes): ((u32, usize), Votes)| Lead { file: file as usize, token, votes };
    let mut leads: Vec<Lead> =
        tally.into_iter().map(lead).filter(|lead| lead.votes.rarity() >= 5.0).collect();
    leads.sort_unstable_by(|a, b| {
        b.votes.rarity().total_cmp(&a.votes.rarity()).then((a.file, a.token).cmp(&(b.file, b.token)))
    });
    leads.truncate(MOST_PLACES);
    leads
}
