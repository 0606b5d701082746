//! The learning core: two-class learners on tables. Of clones it knows only the column names of an
//! exported dataset.
//!
//! A [`Recipe`] names a learner and the steps before it. Fitted on [`Data`], it gives a [`Model`].
//!
//! ```
//! use clonefate::learn::{Column, Data, Model, Recipe, Table};
//!
//! let sizes = |values: &[f64]| Table::new(vec![Column::numeric("size", values.into())]);
//! let data = Data::new(sizes(&[1.0, 2.0, 8.0, 9.0])?, vec![false, false, true, true])?;
//! let model = Model::of_recipe(&Recipe::of_learner("logistic")?, &data, 1);
//!
//! let probabilities = model.predict(&sizes(&[0.0, 10.0])?)?;
//! assert!(probabilities[0] < 0.5 && probabilities[1] > 0.5);
//! # Ok::<(), clonefate::learn::Error>(())
//! ```

// For the `learn` commands, `read` turns a file into text cells, `problem` finds the class and the
// features among them, and `evaluate` scores a recipe on held-out rows.

mod cutoff;
mod data;
mod encode;
mod error;
pub(crate) mod evaluate;
mod folds;
mod information;
pub(crate) mod learner;
mod math;
mod model;
mod pipeline;
mod points;
pub(crate) mod problem;
pub(crate) mod read;
pub(crate) mod recipe;
pub(crate) mod resample;
pub(crate) mod scores;
pub(crate) mod select;
mod statistics;
mod table;
mod tally;
mod target;
#[cfg(test)]
mod testing;

pub use data::Data;
pub use error::{Error, Result};
pub use model::Model;
pub use recipe::Recipe;
pub use table::{Column, Table};
pub use target::Target;

pub(crate) use cutoff::Cutoff;
pub(crate) use encode::Scaling;
pub(crate) use learner::Learner;
pub(crate) use math::{logit, mean_and_deviation, sigmoid};
