//! Lines old code up with a copy, outwards from one point, and learns which names correspond.

// Which way a cell goes is close to random, so branches there would mostly be mispredicted.
use std::hint::select_unpredictable as select;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::code::Code;
use crate::model::Kind;

const MISMATCH: i32 = -5;
const GAP_OPEN: i32 = -8;
const GAP_STEP: i32 = -1;
/// An alignment is given up once it has fallen this far below its best. It bounds a gap's length.
const DROP: i32 = 48;
/// After this many equal tokens that improve an alignment, the two sides are in step.
const IN_STEP: usize = 8;
const DEAD: i32 = i32::MIN / 2;

type Token = (u32, Kind);

#[inline]
fn gain(a: Token, b: Token) -> i32 {
    let if_equal = select(a.1.is_word(), 7, 2);
    select(a.0 == b.0, if_equal, select(a.1 == b.1, 1, MISMATCH))
}

/// Where each token of a stretch of old code stands in a copy.
#[derive(Debug)]
pub struct Alignment {
    start: usize,
    places: Vec<Option<u32>>,
}

impl Alignment {
    /// Aligns `window` of `old` with `copy`, given that position `at` corresponds to `copy_at`.
    pub fn around(old: &Code<'_>, window: Range<usize>, at: usize, copy: &Code<'_>, copy_at: usize) -> Self {
        let token = |code: &Code<'_>, at: usize| (code.id(at), code.tokens.kinds[at]);
        let mut places = vec![None; window.len()];
        let room = |length: usize| length + length / 2 + DROP as usize;

        let a: Vec<Token> = (window.start..at).rev().map(|at| token(old, at)).collect();
        let b: Vec<Token> = (0..copy_at).rev().take(room(a.len())).map(|at| token(copy, at)).collect();
        extend(&a, &b, &mut |i, j| places[at - 1 - i - window.start] = Some((copy_at - 1 - j) as u32));

        let a: Vec<Token> = (at..window.end).map(|at| token(old, at)).collect();
        let b: Vec<Token> = (copy_at..copy.len()).take(room(a.len())).map(|at| token(copy, at)).collect();
        extend(&a, &b, &mut |i, j| places[at + i - window.start] = Some((copy_at + j) as u32));
        Self { start: window.start, places }
    }

    /// Where an old token stands in the copy.
    pub fn place(&self, old: usize) -> Option<usize> {
        Some((*self.places.get(old.checked_sub(self.start)?)?)? as usize)
    }

    /// The corresponding positions, as (old, copy), in order.
    pub fn pairs(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> + Clone + '_ {
        self.places.iter().enumerate().filter_map(|(at, place)| Some((self.start + at, (*place)? as usize)))
    }
}

/// Aligns the start of `a` with the start of `b` as far as it pays, and calls `pair` for the positions
/// that correspond. Runs that match are taken as they are, and only what lies between them is searched.
fn extend(a: &[Token], b: &[Token], pair: &mut dyn FnMut(usize, usize)) {
    let (mut i, mut j) = (0, 0);
    loop {
        let run = |same: fn(&(&Token, &Token)) -> bool| a[i..].iter().zip(&b[j..]).take_while(same).count();
        // The end of a run of the same shape may belong to a gap, unless the run is all there is.
        let shaped = run(|(a, b)| a.1 == b.1);
        let same = if i + shaped == a.len() {
            shaped
        } else {
            run(|(a, b)| a.0 == b.0).max(shaped.saturating_sub(16))
        };
        (0..same).for_each(|at| pair(i + at, j + at));
        (i, j) = (i + same, j + same);
        let Some((down, across)) = bridge(&a[i..], &b[j..], &mut |x, y| pair(i + x, j + y)) else { return };
        (i, j) = (i + down, j + across);
    }
}

/// Aligns two sequences that start differently (Gotoh's affine gaps, with BLAST's X-drop). Returns the
/// positions at which they are in step again, if they get there.
fn bridge(a: &[Token], b: &[Token], pair: &mut dyn FnMut(usize, usize)) -> Option<(usize, usize)> {
    const FROM_LEFT: u8 = 1;
    const FROM_ABOVE: u8 = 2;
    const LEFT_GOES_ON: u8 = 4;
    const ABOVE_GOES_ON: u8 = 8;

    if a.is_empty() || b.is_empty() {
        return None;
    }
    let width = b.len() + 1;
    let mut trace = vec![0u8; (a.len() + 1) * width];
    // For each column: the best score, and the best that ends in a gap in `b`.
    let mut row = vec![(DEAD, DEAD); width];
    let mut best = (0, 0, 0);
    let mut in_step = false;
    let mut live = 0..1;
    for i in 0..=a.len() {
        let (mut diagonal, mut previous, mut left) = (DEAD, DEAD, DEAD);
        let mut next = width..0;
        let (token, steps) = (a[i.saturating_sub(1)], &mut trace[i * width..][..width]);
        for j in live.start..width {
            let (above_best, above_gap) = row[j];
            let mut step = select(left + GAP_STEP > previous + GAP_OPEN, LEFT_GOES_ON, 0)
                | select(above_gap + GAP_STEP > above_best + GAP_OPEN, ABOVE_GOES_ON, 0);
            left = (left + GAP_STEP).max(previous + GAP_OPEN);
            let above = (above_gap + GAP_STEP).max(above_best + GAP_OPEN);
            let paired = match (i, j) {
                (0, 0) => 0,
                (0, _) | (_, 0) => DEAD,
                _ => diagonal + gain(token, b[j - 1]),
            };
            let score = paired.max(left).max(above);
            step |= select(paired < score, select(left >= above, FROM_LEFT, FROM_ABOVE), 0);
            steps[j] = step;
            (diagonal, previous) = (above_best, score);
            if score < best.0 - DROP {
                row[j] = (DEAD, DEAD);
                if j >= live.end {
                    break;
                }
                continue;
            }
            row[j] = (score, above);
            next = next.start.min(j)..j + 1;
            if score > best.0 {
                best = (score, i, j);
            }
        }
        let (_, x, y) = best;
        in_step = x.min(y) >= IN_STEP && a[x - IN_STEP..x] == b[y - IN_STEP..y];
        if in_step || next.is_empty() {
            break;
        }
        live = next;
    }

    let (_, mut i, mut j) = best;
    let mut gap = 0;
    while i > 0 && j > 0 {
        let step = trace[i * width + j];
        if gap == 0 {
            gap = step & (FROM_LEFT | FROM_ABOVE);
        }
        match gap {
            FROM_LEFT => (j, gap) = (j - 1, if step & LEFT_GOES_ON == 0 { 0 } else { gap }),
            FROM_ABOVE => (i, gap) = (i - 1, if step & ABOVE_GOES_ON == 0 { 0 } else { gap }),
            _ => {
                (i, j) = (i - 1, j - 1);
                if gain(a[i], b[j]) > 0 {
                    pair(i, j);
                }
            }
        }
    }
    in_step.then_some((best.1, best.2))
}

/// What one of the old code's names is called in the copy.
#[derive(Clone, Copy, Debug)]
pub struct Counterpart {
    /// A token of the copy that spells it.
    pub token: usize,
    pub id: u32,
    /// How often the two line up.
    pub count: u32,
}

/// A one-to-one mapping from the old code's names to the copy's.
#[derive(Debug, Default)]
pub struct Names(FxHashMap<u32, Counterpart>);

impl Names {
    /// Gives each name the counterpart that it lines up with most often, and itself on a tie.
    pub fn new(old: &Code<'_>, copy: &Code<'_>, pairs: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut seen: Vec<(u32, u32, usize)> =
            pairs.filter(|&(at, _)| old.is_name(at)).map(|(at, to)| (old.id(at), copy.id(to), to)).collect();
        seen.sort_unstable();
        let counted = |same: &[(u32, u32, usize)]| {
            let (from, id, token) = same[0];
            (from, Counterpart { token, id, count: same.len() as u32 })
        };
        let mut votes: Vec<_> = seen.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).map(counted).collect();
        votes.sort_unstable_by_key(|(from, to)| (std::cmp::Reverse(to.count), *from != to.id, to.token));
        let mut names = Self::default();
        let mut taken = Vec::new();
        for (from, to) in votes {
            if !names.0.contains_key(&from) && !taken.contains(&to.id) {
                taken.push(to.id);
                names.0.insert(from, to);
            }
        }
        names
    }

    pub fn get(&self, id: u32) -> Option<Counterpart> {
        self.0.get(&id).copied()
    }

    /// The copy's spelling of a name, which is the same unless it is known to differ.
    pub fn map(&self, id: u32) -> u32 {
        self.get(id).map_or(id, |to| to.id)
    }

    /// Makes `alias` another spelling of `id`.
    pub fn alias(&mut self, alias: u32, id: u32) {
        if let Some(to) = self.get(id) {
            self.0.entry(alias).or_insert(to);
        }
    }

    /// Takes over the names that only `other` knows.
    pub fn fill(&mut self, other: Self) {
        let taken: Vec<u32> = self.0.values().map(|to| to.id).collect();
        for (from, to) in other.0.into_iter().filter(|(_, to)| !taken.contains(&to.id)) {
            self.0.entry(from).or_insert(to);
        }
    }

    /// How far two tokens that line up are the same, from 0 to 1. A name that is replaced in the same
    /// way throughout, or by a similar one, counts nearly in full.
    pub fn agreement(&self, old: &Code<'_>, at: usize, copy: &Code<'_>, to: usize) -> f32 {
        if old.id(at) == copy.id(to) {
            return 1.0;
        }
        let spelling = resemblance(old.text(at), copy.text(to));
        match self.get(old.id(at)) {
            Some(known) if known.id != copy.id(to) => 0.0,
            Some(known) if known.count > 1 => 0.9,
            Some(_) if old.is_variable(at) && copy.is_variable(to) => 0.55 + 0.35 * spelling,
            _ => 0.3 + 0.6 * spelling,
        }
    }
}

/// The share of the longer text that two have in common at their ends, if that is a third or more.
pub fn resemblance(a: &str, b: &str) -> f32 {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let head = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let tail = a[head..].iter().rev().zip(b[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let share = (head + tail) as f32 / a.len().max(b.len()).max(1) as f32;
    if share >= 0.33 { share } else { 0.0 }
}
