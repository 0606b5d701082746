//! Renderers. Each prints what it is given and computes no result of its own.

pub mod check;
pub mod clones;
pub mod clones_xml;
pub mod dataset;
pub mod findings;
pub mod graph;
mod group;
pub mod html;
pub mod json;
pub mod learn;
mod ordered;
pub mod releases;
pub mod risk;
pub mod scan;
pub mod show;
mod side_by_side;
pub mod tally;
pub mod terminal;
pub mod upstream;
mod xml;

/// The I/O error behind a failed CSV write, so that a closed pipe is still known as one.
fn csv_error(error: csv::Error) -> std::io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => std::io::Error::other(format!("{other:?}")),
    }
}
