//! The rankings, search paths and scores of `learn select`.

use std::io::{self, Write};

use super::common::{SCORE_NAMES, header, overview, score, score_values};
use crate::learn::evaluate::{RankedFeature, SearchMove, Selection, SelectionStage, TopFeatures};
use crate::report::terminal::{GOOD, HEADING, clean, columns, count, paint};

/// Prints each stage, the features that remain, and the score against the top n.
pub fn selection(out: &mut dyn Write, selection: &Selection) -> io::Result<()> {
    overview(out, &selection.data)?;
    selection.stages.iter().try_for_each(|one| stage(out, one))?;
    let selected = paint(HEADING, format!("Selected {}", count(selection.selected.len(), "feature")));
    writeln!(out, "\n{selected}: {}", clean(&selection.selected.join(", ")))?;
    let title = paint(HEADING, format!("{} with the top n", selection.learner));
    writeln!(out, "\n{title}, ranked anew on each part's training rows; {}", clean(&selection.split))?;
    let row = |top: &TopFeatures| {
        std::iter::once(top.features.to_string()).chain(score_values(&top.scores).map(score)).collect()
    };
    let rows =
        std::iter::once(header(["n"].into_iter().chain(SCORE_NAMES))).chain(selection.top.iter().map(row));
    columns(out, "  ", &rows.collect::<Vec<_>>())
}

fn stage(out: &mut dyn Write, stage: &SelectionStage) -> io::Result<()> {
    writeln!(out, "\n{}: ranked by {}", paint(HEADING, stage.method), stage.ranked_by)?;
    let place = |(ranked, place): (&RankedFeature, usize)| {
        let kept = if stage.kept.contains(&ranked.feature) { paint(GOOD, "kept") } else { String::new() };
        vec![place.to_string(), clean(&ranked.feature).into(), format!("{:.6}", ranked.score), kept]
    };
    columns(out, "  ", &stage.ranking.iter().zip(1..).map(place).collect::<Vec<_>>())?;
    if stage.path.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n  The search's path. It chose by these scores, so they are too high to report.")?;
    let step = |step: &SearchMove| {
        let changes = step
            .added
            .iter()
            .map(|name| format!("+{name}"))
            .chain(step.dropped.iter().map(|name| format!("-{name}")));
        let changes: Vec<_> = changes.collect();
        let more = if changes.len() > 5 { format!(" and {} more", changes.len() - 5) } else { String::new() };
        vec![
            step.size.to_string(),
            score(step.score),
            clean(&changes[..changes.len().min(5)].join(" ")).into_owned() + &more,
        ]
    };
    let rows = std::iter::once(header(["size", "score", "change"])).chain(stage.path.iter().map(step));
    columns(out, "  ", &rows.collect::<Vec<_>>())
}
