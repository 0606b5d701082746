//! Keeps a page under 10 MB.

/// The bytes that one part of a page may still take.
pub struct Budget(pub usize);

impl Budget {
    /// Takes `bytes`, if that many are left.
    pub fn affords(&mut self, bytes: usize) -> bool {
        self.0.checked_sub(bytes).map(|left| self.0 = left).is_some()
    }
}
