//! What the `learn` commands print for people.

mod common;
mod evaluation;
mod held_out;
mod model;
mod selection;

pub use evaluation::evaluation;
pub use held_out::held_out;
pub use model::{Predictions, Training};
pub use selection::selection;
