//! Class weights by value of a column, in value order and without sorting. Trees, rules and
//! discretisation all search for their cuts on these.

use super::Data;
use super::table::Ranks;

/// The weight of the negative and of the positive rows.
pub type ClassWeights = [f64; 2];

pub fn total(counts: ClassWeights) -> f64 {
    counts[0] + counts[1]
}

pub fn plus(a: ClassWeights, b: ClassWeights) -> ClassWeights {
    [a[0] + b[0], a[1] + b[1]]
}

pub fn minus(a: ClassWeights, b: ClassWeights) -> ClassWeights {
    [a[0] - b[0], a[1] - b[1]]
}

/// A training row, or the fraction of one that went down a branch for want of a value.
#[derive(Clone, Copy)]
pub struct Case {
    pub row: u32,
    pub label: bool,
    pub weight: f64,
}

/// The rows that have weight.
pub fn cases(data: &Data) -> Vec<Case> {
    let case = |row: usize| Case { row: row as u32, label: data.labels[row], weight: data.weights[row] };
    (0..data.rows()).map(case).filter(|case| case.weight > 0.0).collect()
}

pub fn count<'a>(cases: impl IntoIterator<Item = &'a Case>) -> ClassWeights {
    let mut counts = [0.0; 2];
    for case in cases {
        counts[usize::from(case.label)] += case.weight;
    }
    counts
}

/// The cases that share one value.
#[derive(Clone, Copy)]
pub struct ValueBin {
    pub value: f64,
    pub counts: ClassWeights,
}

/// The bins of the last column tallied, and scratch space that is reused from one to the next.
#[derive(Default)]
pub struct BinCounter {
    /// One for each value that occurs, ascending.
    pub bins: Vec<ValueBin>,
    /// The sum of the bins.
    pub known: ClassWeights,
    /// The cases without a value.
    pub missing: ClassWeights,
    /// By rank; all zero between calls.
    slots: Vec<ClassWeights>,
    /// A bit for each slot in use.
    used: Vec<u64>,
    /// A bit for each word of `used` that is not zero, so that small nodes skip the rest.
    used_words: Vec<u64>,
}

impl BinCounter {
    pub fn fill(&mut self, ranks: &Ranks, cases: &[Case]) {
        let size = ranks.distinct.len() + 1;
        if self.slots.len() < size {
            self.slots.resize(size, [0.0; 2]);
            self.used.resize(size.div_ceil(64), 0);
            self.used_words.resize(size.div_ceil(64 * 64), 0);
        }
        for case in cases {
            let rank = ranks.codes[case.row as usize] as usize;
            let slot = &mut self.slots[rank][usize::from(case.label)];
            *slot += case.weight;
            self.used[rank / 64] |= 1 << (rank % 64);
            self.used_words[rank / 4096] |= 1 << (rank / 64 % 64);
        }
        self.bins.clear();
        (self.known, self.missing) = ([0.0; 2], [0.0; 2]);
        for (high, words) in self.used_words.iter_mut().enumerate() {
            for word in take_bits(words).map(|bit| high * 64 + bit) {
                for rank in take_bits(&mut self.used[word]).map(|bit| word * 64 + bit) {
                    let counts = std::mem::take(&mut self.slots[rank]);
                    if let Some(&value) = ranks.distinct.get(rank) {
                        self.known = plus(self.known, counts);
                        self.bins.push(ValueBin { value, counts });
                    } else {
                        self.missing = counts;
                    }
                }
            }
        }
    }
}

/// For each gap between two bins, the index of the bin below it and the weights up to there.
pub fn cuts(bins: &[ValueBin]) -> impl Iterator<Item = (usize, ClassWeights)> {
    let below_a_gap = &bins[..bins.len().saturating_sub(1)];
    below_a_gap.iter().enumerate().scan([0.0; 2], |below, (index, bin)| {
        *below = plus(*below, bin.counts);
        Some((index, *below))
    })
}

/// A threshold that parts bin `index` from the next.
pub fn midpoint(bins: &[ValueBin], index: usize) -> f64 {
    let (low, high) = (bins[index].value, bins[index + 1].value);
    Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low)
}

/// Clears `word` and yields the positions of the bits that were set.
fn take_bits(word: &mut u64) -> impl Iterator<Item = usize> + use<> {
    let mut bits = std::mem::take(word);
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
