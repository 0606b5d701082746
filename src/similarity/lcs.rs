//! The length of the longest common subsequence, bit-parallel (Hyyrö, 2004), stopping early when a
//! threshold is out of reach. rapidfuzz 0.5 does the same, but with a threshold it loses pairs
//! that only just reach it.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::without_common_ends;

/// One sequence, prepared for comparison with many others.
pub struct Probe {
    length: usize,
    words: usize,
    /// For each symbol, `words` words with a bit for each position that holds it.
    masks: Vec<u64>,
}

impl Probe {
    /// Prepares a sequence of blinded tokens.
    pub fn new(kinds: &[u8]) -> Self {
        Self::over(256, kinds)
    }

    fn over<S: Copy + Into<usize>>(symbols: usize, sequence: &[S]) -> Self {
        let words = sequence.len().div_ceil(64).max(1);
        let mut masks = vec![0; symbols * words];
        for (at, &symbol) in sequence.iter().enumerate() {
            masks[symbol.into() * words + at / 64] |= 1 << (at % 64);
        }
        Self { length: sequence.len(), words, masks }
    }

    /// The length of the longest subsequence in common with `other`, if it reaches `least`.
    pub fn lcs_at_least<S: Copy + Into<usize>>(&self, other: &[S], least: usize) -> Option<usize> {
        // With a row of known length the loop is unrolled and stays in registers.
        match self.words {
            1 => self.run(&mut [!0; 1], other, least),
            2 => self.run(&mut [!0; 2], other, least),
            3 => self.run(&mut [!0; 3], other, least),
            4 => self.run(&mut [!0; 4], other, least),
            words => self.run(&mut vec![!0; words], other, least),
        }
    }

    /// A zero bit in `row` marks a position of the probe at which the common length rises.
    #[inline(always)]
    fn run<S: Copy + Into<usize>>(&self, row: &mut [u64], other: &[S], least: usize) -> Option<usize> {
        let common_before = |row: &[u64], end: usize| -> usize {
            let whole: u32 = row.iter().take(end / 64).map(|word| word.count_zeros()).sum();
            (whole + row.get(end / 64).map_or(0, |word| (!word & ((1 << (end % 64)) - 1)).count_ones()))
                as usize
        };
        let mut left = other.len();
        for stretch in other.chunks(16) {
            // At best, all that is left matches the end of the probe.
            if common_before(row, self.length.saturating_sub(left)) + left < least {
                return None;
            }
            for &symbol in stretch {
                let masks = &self.masks[symbol.into() * row.len()..][..row.len()];
                let mut carry = false;
                for (word, mask) in row.iter_mut().zip(masks) {
                    let sum;
                    (sum, carry) = word.carrying_add(*word & mask, carry);
                    *word = sum | (*word & !mask);
                }
            }
            left -= stretch.len();
        }
        Some(common_before(row, self.length)).filter(|&common| common >= least)
    }
}

/// A [`Probe`] for tokens of any kind, which it numbers.
pub struct TokenProbe<T> {
    numbers: FxHashMap<T, usize>,
    probe: Probe,
}

impl<T: Hash + Eq + Copy> TokenProbe<T> {
    /// Prepares a sequence.
    pub fn new(tokens: &[T]) -> Self {
        let mut numbers = FxHashMap::with_capacity_and_hasher(tokens.len().min(256) / 2, Default::default());
        let number = |token: &T| {
            let next = numbers.len();
            *numbers.entry(*token).or_insert(next)
        };
        let symbols: Vec<usize> = tokens.iter().map(number).collect();
        Self { probe: Probe::over(numbers.len(), &symbols), numbers }
    }

    /// As [`Probe::lcs_at_least`].
    pub fn lcs_at_least(&self, other: &[T], least: usize) -> Option<usize> {
        // A token that the probe lacks matches nothing.
        let mut symbols = Vec::with_capacity(other.len());
        symbols.extend(other.iter().filter_map(|token| self.numbers.get(token).copied()));
        self.probe.lcs_at_least(&symbols, least)
    }
}

/// The length of the longest common subsequence, if it reaches `least`.
pub fn lcs_at_least<T: Hash + Eq + Copy>(a: &[T], b: &[T], least: usize) -> Option<usize> {
    let (head, a, b, tail) = without_common_ends(a, b);
    TokenProbe::new(a).lcs_at_least(b, least.saturating_sub(head + tail)).map(|inner| head + inner + tail)
}

/// The length of the longest common subsequence.
pub fn lcs_len<T: Hash + Eq + Copy>(a: &[T], b: &[T]) -> usize {
    lcs_at_least(a, b, 0).unwrap_or(0)
}
