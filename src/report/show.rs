//! One genealogy: its copies, a timeline with a lane for each, their edits, and today's code side by side.

use std::io::{self, Write};

use serde::Serialize;

use super::scan::Genealogy;
use super::terminal::{self, BAD, FAINT, GOOD, HEADING, KEY, clean, columns, count, paint};
use super::{json, side_by_side};
use crate::genealogy::timeline::{Event, Fate, Timeline, holds};
use crate::model::{CopyChange, GenealogyId, History, LineageId, Member, Pattern, Reach};
use crate::pipeline::show::GenealogyInFull;

/// How many copies get a lane.
const LANES: usize = 26;

/// Prints a genealogy. Unless `all_edits`, a consistent edit is shown in one copy only, and the
/// edits of all but the latest steps are folded.
pub fn text(out: &mut dyn Write, shown: &GenealogyInFull<'_>, all_edits: bool) -> io::Result<()> {
    const LATEST_STEPS: usize = 6;
    let (history, timeline) = (&shown.project.history, &shown.timeline);
    let lanes = Lanes::new(history, timeline);
    heading(out, shown)?;
    lanes.legend(out, timeline.latest.members.len())?;

    writeln!(
        out,
        "\n{}  {}",
        paint(HEADING, "Timeline"),
        paint(FAINT, "+ joins  ● edited  ○ lacks it  ◆ catches up  → moved  ╯ leaves  × deleted")
    )?;
    writeln!(out, "  {}", lanes.row(|lane, _| vec![letter(lane)]).trim_end())?;
    let edited: Vec<usize> =
        timeline.events.iter().filter(|event| event.step.is_edit()).map(|event| event.release).collect();
    let folded = if all_edits { 0 } else { edited.len().saturating_sub(LATEST_STEPS) };
    for event in &timeline.events {
        lanes.event(out, event)?;
        if !edited[..folded].contains(&event.release) {
            let only_one = !all_edits && event.step.has(Pattern::Consistent);
            let changes = event.step.changes.iter().filter(|change| !change.edits.is_empty());
            changes
                .take(if only_one { 1 } else { usize::MAX })
                .try_for_each(|change| lanes.change(out, event, change, only_one))?;
        }
    }
    if folded > 0 {
        writeln!(
            out,
            "  {}",
            paint(FAINT, format!("--all-edits shows the edits of {} too.", count(folded, "earlier step")))
        )?;
    }

    let release = clean(&history.releases[timeline.latest_release].info.name);
    writeln!(out, "\n{}", paint(HEADING, format!("A and B in {release}")))?;
    let side = |at: usize| (timeline.latest.members[at].place.start_line, shown.texts[at].as_str());
    side_by_side::write(out, side(0), side(1))
}

fn heading(out: &mut dyn Write, shown: &GenealogyInFull<'_>) -> io::Result<()> {
    let (history, timeline) = (&shown.project.history, &shown.timeline);
    let group = timeline.latest;
    let verdict = match timeline.count(Pattern::Inconsistent) {
        0 => "never changed inconsistently".into(),
        steps => paint(BAD, format!("harmful: {}", count(steps, "inconsistent step"))),
    };
    let likeness = terminal::likeness(group.clone_type, group.similarity);
    writeln!(
        out,
        "{}  {}, {likeness}; {verdict}",
        paint(KEY, timeline.genealogy),
        count(group.members.len(), "copy")
    )?;
    let [first, last] = [timeline.events[0].release, timeline.latest_release]
        .map(|at| terminal::release(&history.releases[at].info));
    let ending = if timeline.alive { "still there in" } else { "last seen in" };
    writeln!(out, "In {}: first in {first}, {ending} {last}.", count(timeline.releases, "release"))?;
    if !shown.relatives.is_empty() {
        let more = if shown.relatives.len() > 4 { " …" } else { "" };
        writeln!(
            out,
            "Related by splits and merges: {}{more}",
            ids(&shown.relatives[..shown.relatives.len().min(4)])
        )?;
    }
    writeln!(out)
}

fn ids(ids: &[GenealogyId]) -> String {
    ids.iter().map(|id| paint(KEY, id)).collect::<Vec<_>>().join(", ")
}

fn letter(lane: usize) -> String {
    let letter = char::from(b'A' + (lane % LANES) as u8);
    if lane < LANES { letter.into() } else { format!("{letter}{}", lane / LANES) }
}

struct Lanes<'a> {
    history: &'a History,
    copies: Vec<&'a Member>,
    /// For each copy that gets a lane, the most marks that it has in one step.
    widths: Vec<usize>,
}

fn glyph(fate: Fate) -> String {
    match fate {
        Fate::Joined => paint(GOOD, "+"),
        Fate::Shifted => "→".into(),
        Fate::Edited => "●".into(),
        Fate::CaughtUp => paint(GOOD, "◆"),
        Fate::Lacks => paint(BAD, "○"),
        Fate::Left => "╯".into(),
        Fate::Deleted => "×".into(),
    }
}

/// The line of a copy that is in the group after an event.
fn rail(event: &Event<'_>, copy: &Member) -> Vec<String> {
    holds(event.after, copy.lineage).then(|| paint(FAINT, "│")).into_iter().collect()
}

impl<'a> Lanes<'a> {
    fn new(history: &'a History, timeline: &Timeline<'a>) -> Self {
        let copies = timeline.copies();
        let width = |copy: &&Member| {
            timeline.events.iter().map(|event| event.fates(copy.lineage).count()).fold(1, usize::max)
        };
        Self { history, widths: copies.iter().take(LANES).map(width).collect(), copies }
    }

    /// One line across the lanes, from the marks of each.
    fn row(&self, marks: impl Fn(usize, &Member) -> Vec<String>) -> String {
        let cell = |(lane, width): (usize, &usize)| {
            let marks = marks(lane, self.copies[lane]);
            marks.concat() + &" ".repeat(width - marks.len())
        };
        self.widths.iter().enumerate().map(cell).collect::<Vec<_>>().join(" ")
    }

    fn names(&self, lineages: &[LineageId]) -> String {
        let lanes = self.copies.iter().enumerate().filter(|(_, copy)| lineages.contains(&copy.lineage));
        lanes.map(|(lane, _)| letter(lane)).collect::<Vec<_>>().join(", ")
    }

    fn legend(&self, out: &mut dyn Write, present: usize) -> io::Result<()> {
        let row = |(lane, copy): (usize, &&Member)| {
            let gone = if lane < present { String::new() } else { paint(FAINT, "no longer in the group") };
            vec![
                letter(lane),
                clean(&copy.place.to_string()).into(),
                clean(&copy.place.function).into(),
                gone,
            ]
        };
        columns(out, "  ", &self.copies.iter().enumerate().map(row).collect::<Vec<_>>())
    }

    fn event(&self, out: &mut dyn Write, event: &Event<'_>) -> io::Result<()> {
        let glyphs = self.row(|_, copy| {
            let marks: Vec<String> = event.fates(copy.lineage).map(glyph).collect();
            if marks.is_empty() { rail(event, copy) } else { marks }
        });
        let (step, info) = (event.step, &self.history.releases[event.release].info);
        let pattern = |&pattern: &Pattern| {
            if pattern == Pattern::Inconsistent { paint(BAD, pattern.name()) } else { pattern.name().into() }
        };
        let mut words = step.patterns.iter().map(pattern).collect::<Vec<_>>().join(", ");
        for (preposition, others) in [("from", &step.parents), ("to", &step.successors)] {
            if !others.is_empty() {
                words += &format!("; copies {preposition} {}", ids(others));
            }
        }
        let since = info
            .predecessor
            .map(|at| paint(FAINT, format!("  since {}", self.history.releases[at].info.name)));
        writeln!(
            out,
            "  {}  {}  {words}{}",
            glyphs,
            paint(HEADING, terminal::release(info)),
            since.unwrap_or_default()
        )?;
        for (change, from) in
            step.changes.iter().filter_map(|change| Some((change, change.shifted_from.as_ref()?)))
        {
            let was = if from.path == change.place.path { &from.function } else { &from.path };
            writeln!(
                out,
                "{}{}",
                self.margin(event),
                paint(FAINT, format!("{} was {was}", self.names(&[change.lineage])))
            )?;
        }
        Ok(())
    }

    /// The lanes that go on below an event.
    fn margin(&self, event: &Event<'_>) -> String {
        format!("  {}    ", self.row(|_, copy| rail(event, copy)))
    }

    fn change(
        &self,
        out: &mut dyn Write,
        event: &Event<'_>,
        change: &CopyChange,
        stands_for_all: bool,
    ) -> io::Result<()> {
        let margin = self.margin(event);
        for edit in &change.edits {
            let reach = match edit.reach {
                Reach::All if stands_for_all => "and likewise in every other copy".into(),
                Reach::All => "as in the other copies".into(),
                Reach::Late => format!("catching up with {}", self.names(&edit.follows)),
                Reach::OwnCode => {
                    format!("not in {}, which has other code there", self.names(&edit.lacking))
                }
                Reach::SharedCode => format!("not in {}", self.names(&edit.lacking)),
            };
            let at = format!("{}:{}", change.place.path, edit.new_line);
            let cosmetic = if edit.keeps_behaviour { "; it keeps behaviour" } else { "" };
            writeln!(out, "{margin}{} {}, {reach}{cosmetic}", self.names(&[change.lineage]), clean(&at))?;
            let diff = edit.diff();
            let lines: Vec<(&str, &str)> = diff.lines().filter_map(|line| line.split_at_checked(1)).collect();
            for ((sign, _), code) in lines.iter().zip(terminal::dedent(lines.iter().map(|line| line.1))) {
                let style = match *sign {
                    "-" => BAD,
                    "+" => GOOD,
                    _ => FAINT,
                };
                writeln!(out, "{margin}  {}", paint(style, format!("{sign} {code}").trim_end()))?;
            }
        }
        Ok(())
    }
}

/// The genealogy, every step with its edits, and the text of today's copies.
pub fn json(out: &mut dyn Write, shown: &GenealogyInFull<'_>) -> io::Result<()> {
    #[derive(Serialize)]
    struct Entry<'a> {
        release: &'a str,
        commit: Option<&'a str>,
        predecessor: Option<&'a str>,
        fragments: &'a [Member],
        #[serde(flatten)]
        step: serde_json::Value,
    }
    #[derive(Serialize)]
    struct Body<'a> {
        #[serde(flatten)]
        genealogy: Genealogy<'a>,
        texts: &'a [String],
        relatives: &'a [GenealogyId],
        steps: Vec<Entry<'a>>,
    }
    let history = &shown.project.history;
    let steps =
        shown.timeline.events.iter().map(|event| {
            let info = &history.releases[event.release].info;
            let mut step = event.step.clone();
            step.changes.iter_mut().for_each(|change| change.marks.clear());
            let mut step = serde_json::json!(step);
            for (at, change) in event.step.changes.iter().enumerate() {
                change.edits.iter().enumerate().for_each(|(place, edit)| {
                    step["changes"][at]["edits"][place]["diff"] = edit.diff().into()
                });
            }
            Entry {
                release: &info.name,
                commit: info.commit.as_deref(),
                predecessor: info.predecessor.map(|at| history.releases[at].info.name.as_str()),
                fragments: event.after.map_or(&[], |group| &group.members),
                step,
            }
        });
    let genealogy = Genealogy::new(history, &shown.timeline);
    json::write(
        out,
        &Body { genealogy, texts: &shown.texts, relatives: &shown.relatives, steps: steps.collect() },
    )
}
