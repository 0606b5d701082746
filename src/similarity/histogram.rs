//! A cheap upper bound on the longest common subsequence.

/// Token counts in a few buckets, from which an upper bound on a common subsequence costs a few
/// instructions.
#[derive(Clone, Copy, Debug)]
pub struct Histogram {
    counts: [u8; 64],
    length: u32,
}

impl Histogram {
    /// Counts a sequence.
    pub fn new(tokens: impl IntoIterator<Item = u32>) -> Self {
        let mut histogram = Self { counts: [0; 64], length: 0 };
        for token in tokens {
            let count = &mut histogram.counts[token as usize % 64];
            *count = count.saturating_add(1);
            histogram.length += 1;
        }
        histogram
    }

    /// No common subsequence of the two is longer than this. Shared buckets and full counters only
    /// hide differences, so the bound holds.
    #[inline(always)]
    pub fn lcs_bound(&self, other: &Self) -> usize {
        let apart = distance(&self.counts, &other.counts);
        ((self.length + other.length - apart) / 2).min(self.length).min(other.length) as usize
    }
}

/// The sum of the differences between two lists of counts.
#[cfg(not(target_arch = "x86_64"))]
#[inline]
fn distance(a: &[u8; 64], b: &[u8; 64]) -> u32 {
    a.iter().zip(b).map(|(&a, &b)| u32::from(a.abs_diff(b))).sum()
}

/// The sum of the differences between two lists of counts. Once inlined, the plain loop does not
/// compile to these instructions, and is several times slower.
#[cfg(target_arch = "x86_64")]
#[inline]
fn distance(a: &[u8; 64], b: &[u8; 64]) -> u32 {
    use std::arch::x86_64::{__m128i, _mm_add_epi64, _mm_cvtsi128_si32, _mm_sad_epu8, _mm_unpackhi_epi64};
    // SAFETY: every x86-64 processor has SSE2, and any 64 bytes are four valid vectors.
    unsafe {
        let [a, b] = std::mem::transmute::<[[u8; 64]; 2], [[__m128i; 4]; 2]>([*a, *b]);
        let sums =
            (1..4).fold(_mm_sad_epu8(a[0], b[0]), |sums, at| _mm_add_epi64(sums, _mm_sad_epu8(a[at], b[at])));
        _mm_cvtsi128_si32(_mm_add_epi64(sums, _mm_unpackhi_epi64(sums, sums))) as u32
    }
}
