//! The pages of `learn evaluate` and `learn select`. They hold the same data as the JSON output.

use std::io::{self, Write};

use serde::Serialize;

use super::page;
use crate::learn::evaluate::{Evaluation, Selection};
use crate::learn::problem::Overview;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum LearningJson<'a> {
    Evaluation(&'a Evaluation),
    Selection(&'a Selection),
}

/// Writes an evaluation as a page.
pub fn evaluation(out: &mut dyn Write, evaluation: &Evaluation) -> io::Result<()> {
    page::write(out, &subject(&evaluation.data), &LearningJson::Evaluation(evaluation))
}

/// Writes a selection as a page.
pub fn selection(out: &mut dyn Write, selection: &Selection) -> io::Result<()> {
    page::write(out, &subject(&selection.data), &LearningJson::Selection(selection))
}

/// The tables by their file names.
fn subject(data: &Overview) -> String {
    let names = data.tables.iter().filter_map(|table| table.rsplit(std::path::is_separator).next());
    names.collect::<Vec<_>>().join(", ")
}
