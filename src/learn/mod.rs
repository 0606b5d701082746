//! The learning core: tables, two-class learners and their evaluation.
//!
//! [`read`] turns a file into text cells, [`problem`] finds the class and the features among them, a
//! [`recipe`] says which steps and which [`learner`] are fitted, and [`evaluate`] scores it on held-out
//! rows. Of clones it knows only the column names of an exported dataset.

mod cutoff;
mod data;
mod encode;
mod error;
pub mod evaluate;
mod folds;
mod information;
pub mod learner;
mod math;
mod model;
mod pipeline;
mod points;
pub mod problem;
pub mod read;
pub mod recipe;
pub(crate) mod resample;
pub mod scores;
pub(crate) mod select;
mod statistics;
pub mod table;
mod tally;
mod target;
#[cfg(test)]
mod testing;

pub use cutoff::Cutoff;
pub use data::Data;
pub use encode::Scaling;
pub use error::{Error, Result};
pub use learner::Learner;
pub use model::Model;
pub use table::{Column, Table};
pub use target::Target;
