//! The learning core: tables, two-class learners and their evaluation. It knows nothing about clones.

mod data;
mod encode;
mod error;
pub mod learner;
mod math;
mod model;
mod pipeline;
pub mod scores;
pub mod table;
mod tally;
#[cfg(test)]
mod testing;

pub use data::Data;
pub use encode::Scaling;
pub use error::{Error, Result};
pub use learner::Learner;
pub use model::{Model, Target};
pub use table::{Column, Table};
