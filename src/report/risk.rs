//! The risk ranking and its backtest, and the test of a retrained model.

use std::io::{self, Write};

use serde::Serialize;

use super::group::copies;
use super::terminal::{FAINT, HEADING, KEY, clean, count, number, paint};
use crate::config::Horizon;
use crate::model::{Group, History, Member, Place};
use crate::pipeline::risk::NewGroups;
use crate::risk::retrain::{Retrained, Variant};
use crate::risk::{Backtest, Basis, Ranking, Risk};

/// How many of a new group's copies are listed as text.
const SHOWN_COPIES: usize = 4;

/// A probability in whole percent, never rounded to a certainty.
pub(crate) fn percent(probability: f64) -> String {
    match (probability * 100.0).round() {
        ..1.0 => "<1%".into(),
        whole => format!("{}%", whole.min(99.0)),
    }
}

/// What the probabilities mean.
pub(crate) fn meaning(basis: &Basis) -> String {
    match basis {
        Basis::Blend { horizon, .. } => chance_within(*horizon),
        Basis::Recipe { name, horizon } => format!("{}, by {name}", chance_within(*horizon)),
        Basis::Model { name, target } => format!("chance of {target}, by your {name} model"),
    }
}

fn chance_within(horizon: Horizon) -> String {
    format!("chance of an inconsistent change within {horizon}")
}

/// How far the ranking can be trusted, in one or two sentences.
pub(crate) fn verdict(backtest: &Backtest) -> Vec<String> {
    let (Some(auc), Some(baseline), Some(top)) =
        (backtest.auc, backtest.baseline_auc, backtest.top_tenth_rate)
    else {
        return vec![format!("No backtest: {}.", backtest.reason.as_deref().unwrap_or_default())];
    };
    let judged = if backtest.beats_size() { "against" } else { "which is no better than" };
    let releases = count(backtest.releases.len(), "later release");
    let all = backtest.harmful_rows as f64 / backtest.rows as f64;
    vec![
        format!("Backtest on {releases}: AUC {auc:.2}, {judged} {baseline:.2} for size alone."),
        format!(
            "Of the riskiest tenth, {:.0}% then changed inconsistently; of all groups, {:.0}%.",
            top * 100.0,
            all * 100.0
        ),
    ]
}

/// Each risk with its group at the tip.
fn grouped<'a>(risks: &'a [Risk], history: &'a History) -> impl Iterator<Item = (&'a Risk, &'a Group)> {
    risks.iter().filter_map(|risk| Some((risk, &**history.releases[history.tip?].group(risk.genealogy)?)))
}

/// The `top` riskiest groups with their reasons, and the backtest.
pub(super) fn text(out: &mut dyn Write, ranking: &Ranking, history: &History, top: usize) -> io::Result<()> {
    if ranking.risks.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{}  {}", paint(HEADING, "Riskiest groups"), paint(FAINT, meaning(&ranking.basis)))?;
    for (risk, group) in grouped(&ranking.risks, history).take(top) {
        writeln!(
            out,
            "  {}  {:>3}  {}",
            paint(KEY, risk.genealogy),
            percent(risk.probability),
            copies(group)
        )?;
        writeln!(out, "{:22}{}", "", paint(FAINT, risk.reasons.join("; ")))?;
    }
    verdict(&ranking.backtest).iter().try_for_each(|line| writeln!(out, "  {}", clean(line)))
}

/// The groups that a change brings, each with its reasons and its first copies.
pub fn new_groups(out: &mut dyn Write, new: &NewGroups) -> io::Result<()> {
    if new.risks.is_empty() {
        return writeln!(out, "No new clone group.\n");
    }
    let heading = paint(HEADING, count(new.risks.len(), "new clone group"));
    writeln!(out, "{heading}  {}", paint(FAINT, chance_within(new.horizon)))?;
    for (risk, group) in grouped(&new.risks, &new.history) {
        writeln!(out, "  {:>3}  {}", percent(risk.probability), risk.reasons.join("; "))?;
        let (shown, more) = group.members.split_at(group.members.len().min(SHOWN_COPIES));
        for Member { place, .. } in shown {
            writeln!(out, "       {} {}", clean(&place.to_string()), paint(FAINT, &place.function))?;
        }
        if !more.is_empty() {
            writeln!(out, "       {}", paint(FAINT, format!("and {} more", number(more.len()))))?;
        }
    }
    writeln!(out)
}

/// A new group as JSON. It has no id, since only a whole history gives it one.
#[derive(Serialize)]
pub(super) struct NewGroup<'a> {
    probability: f64,
    reasons: &'a [String],
    fragments: Vec<&'a Place>,
}

impl<'a> NewGroup<'a> {
    pub(super) fn all(new: &'a NewGroups) -> Vec<Self> {
        let entry = |(risk, group): (&'a Risk, &'a Group)| Self {
            probability: risk.probability,
            reasons: &risk.reasons,
            fragments: group.members.iter().map(|member| &member.place).collect(),
        };
        grouped(&new.risks, &new.history).map(entry).collect()
    }
}

/// A risk as JSON.
#[derive(Serialize)]
struct RiskJson<'a> {
    #[serde(flatten)]
    risk: &'a Risk,
    fragments: &'a [Member],
}

/// The ranking's fields in a scan's JSON.
#[derive(Serialize)]
pub(super) struct RankingFields<'a> {
    risk_model: &'a Basis,
    risks: Vec<RiskJson<'a>>,
    backtest: &'a Backtest,
}

impl<'a> RankingFields<'a> {
    pub(super) fn new(ranking: &'a Ranking, history: &'a History) -> Self {
        let risks = grouped(&ranking.risks, history);
        let risks = risks.map(|(risk, group)| RiskJson { risk, fragments: &group.members }).collect();
        Self { risk_model: &ranking.basis, risks, backtest: &ranking.backtest }
    }
}

type Score = fn(&Backtest) -> Option<f64>;

/// A score's heading, and how it is read for the model and for size alone.
const SCORES: [(&str, Score, Option<Score>); 4] = [
    ("AUC", |b| b.auc, Some(|b| b.baseline_auc)),
    ("AUC within a release", |b| b.release_auc, Some(|b| b.baseline_release_auc)),
    ("calibration error", |b| b.calibration_error, None),
    ("AUC for missed fixes", |b| b.missed_fix_auc, Some(|b| b.baseline_missed_fix_auc)),
];

fn cell(score: Option<f64>) -> String {
    score.map_or("–".into(), |score| format!("{score:.3}"))
}

fn line(out: &mut dyn Write, cells: impl IntoIterator<Item = String>) -> io::Result<()> {
    writeln!(out, "| {} |", cells.into_iter().collect::<Vec<_>>().join(" | "))
}

fn header(out: &mut dyn Write, first: &[&str]) -> io::Result<()> {
    let headings = || first.iter().copied().chain(SCORES.map(|score| score.0));
    line(out, headings().map(String::from))?;
    line(out, headings().map(|_| "---".into()))
}

/// Markdown tables: each project's backtest, the medians as families of features are added, and the level of
/// the probabilities of groups without a past.
pub fn retrained(out: &mut dyn Write, retrained: &Retrained) -> io::Result<()> {
    let Retrained { projects, families, blend, with_commits, cold_starts, .. } = retrained;
    let beside_size = |read: &dyn Fn(Score) -> Option<f64>| {
        SCORES.map(|(_, model, size)| match size.and_then(read) {
            Some(size) => format!("{} ({size:.3})", cell(read(model))),
            None => cell(read(model)),
        })
    };
    header(out, &["project", "test releases", "rows", "inconsistent", "missed fix"])?;
    for (name, test) in projects.iter().zip(&blend.backtests) {
        let counts = [test.releases.len(), test.rows, test.harmful_rows, test.missed_fix_rows].map(number);
        line(
            out,
            [clean(name).replace('|', "\\|")]
                .into_iter()
                .chain(counts)
                .chain(beside_size(&|score| score(test))),
        )?;
    }
    let label = ["**median**", "", "", "", ""].map(String::from);
    line(out, label.into_iter().chain(beside_size(&|score| blend.median(score))))?;

    writeln!(out)?;
    header(out, &["features"])?;
    let size = SCORES.map(|(.., size)| cell(size.and_then(|size| blend.median(size))));
    line(out, ["size alone".into()].into_iter().chain(size))?;
    families.iter().chain([blend, with_commits]).try_for_each(|variant: &Variant| {
        let medians = SCORES.map(|(_, score, _)| cell(variant.median(score)));
        line(out, [format!("+ {}", variant.name)].into_iter().chain(medians))
    })?;

    writeln!(
        out,
        "\n| groups without a past | rows | mean probability | changed inconsistently |\n| --- | --- | --- | --- |"
    )?;
    ["in a first release", "new in a change"].iter().zip(cold_starts).try_for_each(|(name, level)| {
        line(
            out,
            [name.to_string(), number(level.rows), cell(Some(level.predicted)), cell(Some(level.observed))],
        )
    })
}
