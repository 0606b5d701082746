//! The model that `learn train` made, and the rows that `learn predict` scored.

use std::io::{self, Write};

use serde::Serialize;

use super::common::{csv_row, header, overview, score};
use crate::learn::problem::{Overview, identifying_columns};
use crate::learn::read::Sheet;
use crate::learn::{Model, Target};
use crate::report::terminal::{HEADING, clean, columns, paint};

/// The result of `learn train`.
#[derive(Serialize)]
pub struct Training<'a> {
    /// The training rows.
    pub data: Overview,
    /// The learner or recipe.
    pub name: &'a str,
    /// The probability above which a row is flagged.
    pub cutoff: f64,
    /// The columns that a table needs for prediction.
    pub inputs: Vec<&'a str>,
    /// The model, line by line.
    pub model: Vec<String>,
}

impl Training<'_> {
    /// Prints the model for people.
    pub fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        overview(out, &self.data)?;
        writeln!(out, "\n{}", paint(HEADING, self.name))?;
        if self.inputs.len() < self.data.features.len() {
            writeln!(out, "Selected: {}", clean(&self.inputs.join(", ")))?;
        }
        self.model.iter().try_for_each(|line| writeln!(out, "{}", clean(line)))?;
        writeln!(out, "\nA row is flagged above a probability of {}.", score(self.cutoff))
    }
}

/// The result of `learn predict`.
#[derive(Serialize)]
pub struct Predictions<'a> {
    model: &'a str,
    target: &'a Target,
    cutoff: f64,
    /// The table's id and name columns.
    id_columns: Vec<String>,
    predictions: Vec<Prediction<'a>>,
}

#[derive(Serialize)]
struct Prediction<'a> {
    line: usize,
    ids: Vec<String>,
    probability: f64,
    predicted: &'a str,
}

impl<'a> Predictions<'a> {
    /// Pairs each row of `sheet` with its probability.
    pub fn new(model: &'a Model, sheet: &Sheet, probabilities: &[f64]) -> Self {
        let target = &model.target;
        let (id_columns, ids): (Vec<_>, Vec<_>) =
            identifying_columns(sheet).into_iter().filter(|column| column.0 != target.column).unzip();
        let prediction = |(row, (&line, &probability)): (usize, (&usize, &f64))| Prediction {
            line,
            ids: ids.iter().map(|cells| cells[row].clone()).collect(),
            probability,
            predicted: if probability > model.cutoff { &target.positive } else { &target.negative },
        };
        let predictions = sheet.lines().iter().zip(probabilities).enumerate().map(prediction).collect();
        Self { model: &model.name, target, cutoff: model.cutoff, id_columns, predictions }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        ["line"]
            .into_iter()
            .chain(self.id_columns.iter().map(String::as_str))
            .chain(["probability", "predicted"])
    }

    fn rows(&self, probability: fn(f64) -> String) -> impl Iterator<Item = Vec<String>> {
        self.predictions.iter().map(move |row| {
            let cells =
                std::iter::once(row.line.to_string()).chain(row.ids.iter().map(|id| clean(id).into()));
            cells.chain([probability(row.probability), clean(row.predicted).into()]).collect()
        })
    }

    /// Prints the rows in aligned columns.
    pub fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        columns(out, "", &std::iter::once(header(self.names())).chain(self.rows(score)).collect::<Vec<_>>())
    }

    /// Prints the rows as CSV.
    pub fn csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let names = self.names().map(|name| clean(name).into_owned()).collect();
        let rows = self.rows(|probability| format!("{probability:.6}"));
        std::iter::once(names).chain(rows).try_for_each(|row| csv_row(out, &row))
    }
}
