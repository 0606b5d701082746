//! Finds the fixes that missed a copy.
//!
//! A [`Change`] cuts the difference between two snapshots into edits and drops the cosmetic ones.
//! [`search`] sweeps a tree for the old code, lines each candidate up with it and weighs the evidence.
//! What it finds is a [`Miss`], which can be stored, followed through releases and described as a
//! [`Finding`](crate::model::Finding).

pub mod accepted;
mod align;
mod assess;
mod change;
mod code;
mod cosmetic;
mod describe;
mod edit;
mod equivalent;
mod evidence;
mod follow;
mod intent;
mod ledger;
mod miss;
mod patch;
mod search;
mod seed;
mod site;
mod text;

pub use change::Change;
pub use describe::rank;
pub use evidence::Occasion;
pub use follow::{Step, occurrences};
pub use intent::Intent;
pub use ledger::{CaughtUp, Ledger, Page};
pub use miss::{Miss, distinguish};
pub use search::{Haystack, search};

#[cfg(test)]
mod tests;
