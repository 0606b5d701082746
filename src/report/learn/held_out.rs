//! The held-out predictions of `learn evaluate`, as CSV.

use std::io::{self, Write};

use super::common::csv_row;
use crate::learn::evaluate::{Evaluation, Protocol};
use crate::learn::problem::identifying_columns;
use crate::learn::read::Sheet;

/// Writes a line for each test row, candidate and repeat. `sheets` are the evaluation's tables.
pub fn held_out(out: &mut dyn Write, evaluation: &Evaluation, sheets: &[Sheet]) -> io::Result<()> {
    let ids: Vec<_> = sheets.iter().map(identifying_columns).collect();
    let names: Vec<&str> = ids.iter().take(1).flatten().map(|column| column.0.as_str()).collect();
    let mut places: Vec<Vec<String>> = Vec::new();
    for (sheet, ids) in sheets.iter().zip(&ids) {
        places.extend(sheet.lines().iter().enumerate().map(|(row, line)| {
            let id = |name: &&str| {
                ids.iter().find(|ids| ids.0 == *name).map_or(String::new(), |ids| ids.1[row].clone())
            };
            [sheet.name().into(), line.to_string()].into_iter().chain(names.iter().map(id)).collect()
        }));
    }
    let results = ["protocol", "learner", "repeat", "part", "label", "probability", "predicted"];
    csv_row(out, &[&["table", "line"], &names[..], &results].concat())?;
    for evaluation in std::iter::once(evaluation).chain(evaluation.honest.as_deref()) {
        let protocol = match evaluation.protocol {
            Protocol::Honest => "honest",
            Protocol::Published => "published",
            Protocol::Leaky => "leaky",
        };
        for outcome in &evaluation.results {
            for (parts, repeat) in outcome.held_out.iter().zip(1..) {
                let named = parts.iter().zip(&evaluation.parts);
                for (row, part) in
                    named.flat_map(|(part, name)| part.predictions.iter().map(move |row| (row, name)))
                {
                    let [label, flagged] = [row.label, row.flagged].map(|flag| if flag { "1" } else { "0" });
                    let (repeat, probability) = (format!("{repeat}"), row.probability.to_string());
                    let cells = [protocol, &outcome.name, &repeat, part, label, &probability, flagged];
                    csv_row(
                        out,
                        &places[row.row].iter().map(String::as_str).chain(cells).collect::<Vec<_>>(),
                    )?;
                }
            }
        }
    }
    Ok(())
}
