//! Measures of a group: static ones from its code, and evolution ones from its past.

pub mod evolution;
mod fragment;
mod group;

pub use group::{Meter, STATIC};

/// A column of the dataset, and how its value is read from a `T`. NaN stands for unknown.
pub struct Metric<T> {
    /// The column's name.
    pub name: &'static str,
    /// What it measures.
    pub definition: &'static str,
    value: fn(&T) -> f32,
}

const fn metric<T>(name: &'static str, definition: &'static str, value: fn(&T) -> f32) -> Metric<T> {
    Metric { name, definition, value }
}

/// `part` over `whole`; unknown where there is no whole.
fn ratio(part: f32, whole: f32) -> f32 {
    if whole > 0.0 { part / whole } else { f32::NAN }
}
