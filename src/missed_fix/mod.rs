//! Finds the edits of some commits that a tree lacks.
//!
//! Each step sees fewer cases than the one before. `hunk` gives the changed tokens of a file, and `locate`
//! the places in the tree that may hold the old code, and `guess` drops those that cannot score enough. `search` lowers both sides, cuts the edits, and asks
//! `edit` whether each place lacks one. `signals` and its helpers gather the evidence, `score` weighs it,
//! and `patch` carries the edit over. `upstream` asks the same of one place only, the edited function as another
//! tree has it, and `vendored` finds that tree's files.

pub mod accepted;
mod binding;
mod candidate;
mod change;
mod commit;
mod describe;
mod effect;
mod guess;
mod hunk;
pub mod late;
mod locate;
mod origin;
mod patch;
mod purpose;
mod score;
mod search;
mod signals;
#[cfg(any(test, fuzzing))]
pub mod trial;
pub mod upstream;
pub mod vendored;

pub use change::FileChange;
pub use commit::{CommitFacts, CommitReader};
pub use describe::settle;
pub use guess::Guess;
pub use hunk::{MOST_TOKENS, is_too_large};
pub use locate::{Index, MOST_PLACES, Parts, whole};
pub use score::Weights;
pub use search::Finder;

#[cfg(test)]
mod tests;
