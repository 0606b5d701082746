//! Reports as one self-contained web page. The modules here turn a result into one block of JSON, and
//! the script in `script/` draws the views from it; `script/types.js` describes that block.

mod check;
mod code;
mod findings;
mod genealogies;
mod learn;
mod page;
mod scan;
mod steps;
mod upstream;

pub use check::check;
pub use learn::{evaluation, selection};
pub use scan::scan;
pub use upstream::upstream;

/// The bytes that one part of a page may still take. The parts' budgets keep a page under 10 MB.
struct Budget(usize);

impl Budget {
    /// Takes `bytes`, if that many are left.
    fn affords(&mut self, bytes: usize) -> bool {
        self.0.checked_sub(bytes).map(|left| self.0 = left).is_some()
    }
}
