//! Measures of a group: static ones from its code, and evolution ones from its past.

mod churn;
pub mod class;
mod code;
mod column;
mod commits;
mod evolution;
mod fragment;
mod group;
mod package;
mod past;

pub use churn::LATEST;
pub use code::{CODE, CONTAINER, FRAGMENT, Measurer};
pub use column::{Metric, metric, values};
pub use group::STATIC;
pub use package::Packages;
pub use past::{Past, pasts};

/// Every metric as (name, definition): the static ones, and then those of a [`Past`].
pub fn columns() -> impl Iterator<Item = (&'static str, &'static str)> {
    fn of<T>(metrics: &'static [Metric<T>]) -> impl Iterator<Item = (&'static str, &'static str)> {
        metrics.iter().map(|metric| (metric.name, metric.definition))
    }
    of(STATIC).chain(of(evolution::EVOLUTION)).chain(of(churn::CHURN)).chain(of(commits::COMMITS))
}
