//! Numbers the distinct tokens of one sequence. Token ids are hashes already, and whether a token is
//! known cannot be predicted, so a sparse table that does not branch on it beats a general map.

/// Token ids and their numbers, from 1 on. A number of 0 marks a free slot.
pub(super) struct Numbers {
    slots: Vec<[u32; 2]>,
    count: u32,
}

impl Numbers {
    /// A table for at most this many distinct tokens.
    pub fn with_room(tokens: usize) -> Self {
        Self { slots: vec![[0; 2]; (2 * tokens).max(512).next_power_of_two()], count: 0 }
    }

    /// A token's number, or 0 if it has none.
    #[inline]
    pub fn get(&self, id: u32) -> u32 {
        self.slots[self.slot(id)][1]
    }

    /// A token's number, which is the next one if it had none.
    #[inline]
    pub fn add(&mut self, id: u32) -> u32 {
        let at = self.slot(id);
        let known = self.slots[at][1];
        self.count += u32::from(known == 0);
        let number = std::hint::select_unpredictable(known == 0, self.count, known);
        self.slots[at] = [id, number];
        number
    }

    /// The highest number.
    pub fn count(&self) -> usize {
        self.count as usize
    }

    #[inline]
    fn slot(&self, id: u32) -> usize {
        let last = self.slots.len() - 1;
        let mut at = id as usize & last;
        // The slot is taken, and by another token.
        while self.slots[at][1].min(self.slots[at][0] ^ id) != 0 {
            at = (at + 1) & last;
        }
        at
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_that_want_one_slot_keep_their_own_numbers() {
        let mut numbers = Numbers::with_room(4);
        assert_eq!([!0, !0 >> 1, 0, !0, 0].map(|id| numbers.add(id)), [1, 2, 3, 1, 3]);
        assert_eq!([!0 >> 1, !0 >> 2, 7].map(|id| numbers.get(id)), [2, 0, 0]);
    }
}
