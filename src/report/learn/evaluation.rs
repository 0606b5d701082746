//! The table of scores of `learn evaluate`.

use std::io::{self, Write};

use super::{SCORE_NAMES, header, overview, score, score_values};
use crate::learn::evaluate::{Evaluation, Outcome, Protocol};
use crate::report::terminal::{BAD, FAINT, HEADING, clean, columns, number, paint};

/// Prints the scores, and under the published protocol the honest ones after them.
pub fn evaluation(out: &mut dyn Write, evaluation: &Evaluation) -> io::Result<()> {
    overview(out, &evaluation.data)?;
    scores(out, evaluation)?;
    let Some(honest) = &evaluation.honest else { return Ok(()) };
    if honest.data.target != evaluation.data.target {
        writeln!(out)?;
        overview(out, &honest.data)?;
    }
    scores(out, honest)
}

fn scores(out: &mut dyn Write, evaluation: &Evaluation) -> io::Result<()> {
    let protocol = match evaluation.protocol {
        Protocol::Honest => "Honest protocol",
        Protocol::Published => "Published protocol",
    };
    writeln!(out, "\n{}: {}", paint(HEADING, protocol), clean(&evaluation.split))?;
    let several = evaluation.parts.len() > 1;
    let outcomes = || evaluation.results.iter().chain(&evaluation.baselines);
    let score_row = |outcome: &Outcome| {
        let cell = |(value, spread): (f64, f64)| match several && !value.is_nan() {
            true => format!("{} {}", score(value), paint(FAINT, format!("±{spread:.2}"))),
            false => score(value),
        };
        let cells = score_values(&outcome.scores).into_iter().zip(score_values(&outcome.spread)).map(cell);
        std::iter::once(clean(&outcome.name).into_owned()).chain(cells).collect()
    };
    let rows = std::iter::once(header([""].into_iter().chain(SCORE_NAMES))).chain(outcomes().map(score_row));
    columns(out, "  ", &rows.collect::<Vec<_>>())?;
    if several {
        writeln!(
            out,
            "  {}",
            paint(FAINT, format!("± is the standard deviation over the {} parts.", evaluation.parts.len()))
        )?;
    }
    writeln!(out)?;
    let count_row = |outcome: &Outcome| {
        let matrix = outcome.confusion;
        let counts =
            [matrix.true_positives, matrix.false_positives, matrix.false_negatives, matrix.true_negatives];
        let features = format!("{}", (outcome.features * 10.0).round() / 10.0);
        std::iter::once(clean(&outcome.name).into_owned())
            .chain(counts.map(number))
            .chain([features])
            .collect()
    };
    let names = header(["", "true pos.", "false pos.", "false neg.", "true neg.", "features"]);
    columns(out, "  ", &std::iter::once(names).chain(outcomes().map(count_row)).collect::<Vec<_>>())?;
    let weak = evaluation.results.iter().filter(|result| !result.not_above_baseline.is_empty());
    for (index, result) in weak.enumerate() {
        let scores: Vec<_> = result.not_above_baseline.iter().map(|name| name.to_uppercase()).collect();
        let verdict = format!("{} does not beat a trivial baseline on {}.", result.name, scores.join(" or "));
        writeln!(out, "{}  {}", if index == 0 { "\n" } else { "" }, paint(BAD, verdict))?;
    }
    Ok(())
}
