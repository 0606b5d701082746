//! How a set of commits are related, without the graph that joins them.

use std::rc::Rc;

/// A set of small numbers.
#[derive(Clone)]
pub(in crate::source) struct Bits(Vec<u64>);

impl Bits {
    pub fn new(capacity: usize) -> Self {
        Self(vec![0; capacity.div_ceil(64)])
    }

    pub fn insert(&mut self, number: usize) {
        self.0[number / 64] |= 1 << (number % 64);
    }

    pub fn extend(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }

    pub fn includes(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| other & !own == 0)
    }

    fn contains(&self, number: usize) -> bool {
        self.0[number / 64] >> (number % 64) & 1 == 1
    }

    fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(own, other)| own & other != 0)
    }
}

/// Commits, known by their positions.
pub(in crate::source) struct Ancestry {
    pub dates: Vec<i64>,
    /// Each commit's ancestors among these, and itself.
    pub ancestors: Vec<Rc<Bits>>,
    /// The root commits that each descends from.
    pub roots: Vec<Rc<Bits>>,
}

impl Ancestry {
    /// Whether `earlier` is `later` or its ancestor.
    pub fn is_ancestor(&self, earlier: usize, later: usize) -> bool {
        self.ancestors[later].contains(earlier)
    }

    /// Whether `earlier` existed when `later` was made: by ancestry, or else by date.
    pub fn precedes(&self, earlier: usize, later: usize) -> bool {
        self.is_ancestor(earlier, later)
            || (self.dates[earlier] <= self.dates[later] && !self.is_ancestor(later, earlier))
    }

    pub fn share_history(&self, one: usize, other: usize) -> bool {
        self.roots[one].meets(&self.roots[other])
    }
}
