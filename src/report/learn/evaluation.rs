//! The tables of scores of `learn evaluate`.

use std::io::{self, Write};

use super::common::{SCORE_NAMES, header, overview, score, score_values};
use crate::learn::evaluate::{CandidateResult, Evaluation, PairedTest, Protocol};
use crate::report::terminal::{BAD, FAINT, HEADING, clean, columns, count, number, paint};

/// Of more comparisons than this, only the first result's are printed.
const MOST_COMPARISONS: usize = 15;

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

fn interval([low, high]: [f64; 2]) -> String {
    if low.is_nan() { "-".into() } else { format!("{low:.3} to {high:.3}") }
}

/// A row for each result and baseline.
fn table(
    out: &mut dyn Write,
    evaluation: &Evaluation,
    names: &[&str],
    cells: impl Fn(&CandidateResult) -> Vec<String>,
) -> io::Result<()> {
    let outcomes = evaluation.results.iter().chain(&evaluation.baselines);
    let rows = outcomes.map(|outcome| [vec![clean(&outcome.name).into_owned()], cells(outcome)].concat());
    let names = header([""].iter().chain(names).copied());
    columns(out, "  ", &std::iter::once(names).chain(rows).collect::<Vec<_>>())
}

fn scores(out: &mut dyn Write, evaluation: &Evaluation) -> io::Result<()> {
    let protocol = match evaluation.protocol {
        Protocol::Honest => "Honest protocol",
        Protocol::Published => "Published protocol",
        Protocol::Leaky => "Scores with a leak",
    };
    let repeats =
        if evaluation.repeats > 1 { format!(", {} times", evaluation.repeats) } else { String::new() };
    writeln!(out, "\n{}: {}{repeats}", paint(HEADING, protocol), clean(&evaluation.split))?;
    evaluation
        .leaks
        .iter()
        .try_for_each(|leak| writeln!(out, "  {}", paint(BAD, format!("Leak: {leak}"))))?;
    let parts = evaluation.parts.len() * evaluation.repeats;
    let cell = |(value, spread): (f64, f64)| match parts > 1 && !value.is_nan() {
        true => format!("{} {}", score(value), paint(FAINT, format!("±{spread:.2}"))),
        false => score(value),
    };
    table(out, evaluation, &SCORE_NAMES, |CandidateResult { scores, spread, .. }| {
        score_values(scores).into_iter().zip(score_values(spread)).map(cell).collect()
    })?;
    writeln!(out)?;
    let names = ["MCC", "PR-AUC", "recall at 20%", "AUC, 95% interval", "F1, 95% interval"];
    table(out, evaluation, &names, |CandidateResult { scores, spread, interval: range, .. }| {
        let more = [
            (scores.mcc, spread.mcc),
            (scores.pr_auc, spread.pr_auc),
            (scores.recall_at_20, spread.recall_at_20),
        ];
        more.map(cell).into_iter().chain([range.auc, range.f1].map(interval)).collect()
    })?;
    if parts > 1 {
        writeln!(out, "  {}", paint(FAINT, format!("± is the standard deviation over the {parts} parts.")))?;
    }
    writeln!(out)?;
    let names = ["true pos.", "false pos.", "false neg.", "true neg.", "features", "cut-off"];
    table(out, evaluation, &names, |outcome| {
        let matrix = outcome.confusion;
        let counts =
            [matrix.true_positives, matrix.false_positives, matrix.false_negatives, matrix.true_negatives];
        let features = format!("{}", (outcome.features * 10.0).round() / 10.0);
        let is_baseline = evaluation.baselines.iter().any(|baseline| std::ptr::eq(baseline, outcome));
        let cutoff = score(if is_baseline { f64::NAN } else { outcome.cutoff });
        counts.map(number).into_iter().chain([features, cutoff]).collect()
    })?;
    projects(out, evaluation)?;
    comparisons(out, &evaluation.comparisons)?;
    let weak = evaluation.results.iter().filter(|result| !result.not_above_baseline.is_empty());
    for (index, result) in weak.enumerate() {
        let scores: Vec<_> = result.not_above_baseline.iter().map(|name| name.to_uppercase()).collect();
        let verdict = format!("{} does not beat a trivial baseline on {}.", result.name, scores.join(" or "));
        writeln!(out, "{}  {}", if index == 0 { "\n" } else { "" }, paint(BAD, verdict))?;
    }
    Ok(())
}

fn projects(out: &mut dyn Write, evaluation: &Evaluation) -> io::Result<()> {
    let outcomes: Vec<_> = evaluation.results.iter().chain(evaluation.baselines.get(1)).collect();
    let Some(first) = outcomes.first().filter(|first| first.projects.len() > 1) else { return Ok(()) };
    let names = ["AUC by project", "rows"].into_iter().chain(outcomes.iter().map(|outcome| &*outcome.name));
    let rows = first.projects.iter().map(|project| {
        let own = outcomes.iter().map(|outcome| outcome.projects.iter().find(|own| own.name == project.name));
        let aucs = own.map(|own| score(own.map_or(f64::NAN, |own| own.scores.auc)));
        [clean(&project.name).into_owned(), number(project.rows)].into_iter().chain(aucs).collect()
    });
    writeln!(out)?;
    columns(out, "  ", &std::iter::once(header(names)).chain(rows).collect::<Vec<_>>())
}

fn comparisons(out: &mut dyn Write, all: &[PairedTest]) -> io::Result<()> {
    let Some(first) = all.first() else { return Ok(()) };
    let measure = serde_json::json!(first.measure);
    let title = format!(
        "{}: {} test, {}",
        measure.as_str().unwrap_or_default(),
        first.test,
        count(first.pairs, "pair")
    );
    let chance = |p: f64| if p < 0.001 { "<0.001".into() } else { score(p) };
    let shown = all.iter().filter(|pair| all.len() <= MOST_COMPARISONS || pair.first == first.first);
    let rows = shown.map(|pair| {
        vec![
            clean(&format!("{} against {}", pair.first, pair.second)).into_owned(),
            format!("{:+.3}", pair.difference),
            interval(pair.interval),
            chance(pair.p),
            chance(pair.p_holm),
            format!("{:+.2}", pair.cliffs_delta),
        ]
    });
    let names = header([&*title, "difference", "95% interval", "p", "Holm's p", "Cliff's delta"]);
    writeln!(out)?;
    columns(out, "  ", &std::iter::once(names).chain(rows).collect::<Vec<_>>())
}
