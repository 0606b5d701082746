//! What the reports of the `learn` commands share.

use std::io::{self, Write};

use crate::learn::problem::Overview;
use crate::learn::scores::Scores;
use crate::report::dataset::csv_text;
use crate::report::terminal::{FAINT, HEADING, clean, count, number, paint};

pub const SCORE_NAMES: [&str; 6] = ["accuracy", "precision", "recall", "F1", "AUC", "G-mean"];

/// The scores in the order of [`SCORE_NAMES`].
pub fn score_values(scores: &Scores) -> [f64; 6] {
    [scores.accuracy, scores.precision, scores.recall, scores.f1, scores.auc, scores.g_mean]
}

pub fn score(value: f64) -> String {
    if value.is_nan() { "-".into() } else { format!("{value:.3}") }
}

pub fn header<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    names.into_iter().map(|name| paint(FAINT, name)).collect()
}

pub fn csv_row(out: &mut dyn Write, cells: &[impl AsRef<str>]) -> io::Result<()> {
    let mut line = Vec::new();
    for cell in cells.iter().map(AsRef::as_ref) {
        if cell.parse::<f64>().is_ok() {
            line.extend(cell.bytes())
        } else {
            csv_text(&mut line, cell)
        }
        line.push(b',');
    }
    line.pop();
    line.push(b'\n');
    out.write_all(&line)
}

pub fn overview(out: &mut dyn Write, data: &Overview) -> io::Result<()> {
    let (rows, features) = (count(data.rows, "row"), count(data.features.len(), "feature"));
    writeln!(out, "{}: {rows}, {features}", paint(HEADING, data.tables.join(", ")))?;
    let (column, positive) = (clean(&data.target.column), clean(&data.target.positive));
    let share = 100.0 * data.positives as f64 / data.rows as f64;
    writeln!(
        out,
        "The class is `{column}`; positive is `{positive}`, in {} of them ({share:.1}%).",
        number(data.positives)
    )?;
    data.notes.iter().try_for_each(|note| writeln!(out, "{}", paint(FAINT, note)))
}
