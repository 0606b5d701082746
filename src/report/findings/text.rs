//! Findings for a terminal, in the manner of a compiler's messages.

use std::io::{self, Write};
use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::{by_edit, changed_position, got, headline, moment, subjects, tally, why};
use crate::model::{Finding, Level, Line, Role, stories};
use crate::pipeline::missed_fixes::MissedFixes;
use crate::report::terminal::{BAD, FAINT, GOOD, HEADING, KEY, clean, columns, count, paint};

const GUTTER: Style = AnsiColor::BrightBlue.on_default().bold();
/// The copies of one edit that are shown with their code.
const MOST_COPIES: usize = 5;

/// Prints findings in full, fix by fix. With `all`, no story's copies are cut short.
pub fn full(out: &mut dyn Write, findings: &[Finding], all: bool) -> io::Result<()> {
    let renderer = Renderer::styled().term_width(140);
    for story in stories(findings) {
        let (told, rest) = story.split_at(if all { story.len() } else { story.len().min(MOST_COPIES) });
        writeln!(out, "{}", renderer.render(&[title(&story)]))?;
        for same in by_edit(told) {
            edit(out, same[0])?;
            let copies: Vec<Group<'_>> = same.iter().map(|finding| copy(finding, story.len() > 1)).collect();
            writeln!(out, "{}", renderer.render(&copies))?;
        }
        brief(out, rest.iter().copied())?;
        got(&story)
            .iter()
            .try_for_each(|got| writeln!(out, "{} {}", paint(HEADING, "also got it:"), clean(got)))?;
        writeln!(out)?;
    }
    Ok(())
}

/// Prints the best open missed fixes of a history, two lines for each fix, and those that stood longest.
pub fn overview(out: &mut dyn Write, fixes: &MissedFixes, top: usize) -> io::Result<()> {
    let mut about = if fixes.open.is_empty() { "none".to_owned() } else { tally(&fixes.open) };
    if !fixes.accepted.is_empty() {
        about = format!("{about}, {} accepted", fixes.accepted.len());
    }
    writeln!(out, "\n{}  {}", paint(HEADING, "Open missed fixes"), paint(FAINT, about))?;
    let mut rows = Vec::new();
    for story in stories(&fixes.open).into_iter().take(top) {
        let first = story[0];
        let more = if story.len() > 1 {
            format!("; it missed {}", count(story.len() - 1, "more copy"))
        } else {
            String::new()
        };
        let told = headline(first);
        rows.push(vec![paint(KEY, first.id), first.level.to_string(), clean(&told).into_owned()]);
        rows.extend(
            moment(&first.made)
                .map(|made| vec![String::new(), String::new(), paint(FAINT, clean(&(made + &more)))]),
        );
    }
    columns(out, "  ", &rows)?;

    let mut late: Vec<&Finding> =
        fixes.closed_late.iter().filter(|finding| finding.level > Level::Note).collect();
    late.sort_by_key(|finding| std::cmp::Reverse(finding.days));
    if late.is_empty() {
        return Ok(());
    }
    let median =
        late[late.len() / 2].days.map(|days| format!(", after a median of {}", count(days as usize, "day")));
    let about = format!("{} caught up{}", count(late.len(), "copy"), median.unwrap_or_default());
    writeln!(out, "\n{}  {}", paint(HEADING, "Closed late"), paint(FAINT, about))?;
    brief(out, late.into_iter().take(top.div_ceil(2)))
}

/// Prints one line for each finding.
pub fn brief<'a>(out: &mut dyn Write, findings: impl IntoIterator<Item = &'a Finding>) -> io::Result<()> {
    let row = |finding: &Finding| {
        let state = match (&finding.closed, finding.days) {
            (Some(_), Some(days)) => count(days as usize, "day"),
            (Some(closed), None) => {
                clean(&format!("until {}", closed.release.as_deref().unwrap_or_default())).into_owned()
            }
            _ => finding.level.name().to_owned(),
        };
        vec![paint(KEY, finding.id), state, clean(&headline(finding)).into_owned()]
    };
    columns(out, "  ", &findings.into_iter().map(row).collect::<Vec<_>>())
}

fn level(level: Level) -> annotate_snippets::Level<'static> {
    match level {
        Level::Error => annotate_snippets::Level::ERROR,
        Level::Warning => annotate_snippets::Level::WARNING,
        Level::Note => annotate_snippets::Level::NOTE,
    }
}

fn remark(name: &'static str, text: &str) -> annotate_snippets::Message<'static> {
    annotate_snippets::Level::NOTE.with_name(name).message(clean(text).into_owned())
}

fn title(story: &[&Finding]) -> Group<'static> {
    let first = story[0];
    let title = match story.len() {
        1 => level(first.level).primary_title(clean(&headline(first)).into_owned()).id(first.id.to_string()),
        copies => {
            let fix = match first.made.short_commit() {
                Some(commit) => format!("the fix in {commit}"),
                None => format!("`{}`, which {} got", first.code, subjects(first)[0]),
            };
            level(first.level).primary_title(clean(&format!("{copies} copies lack {fix}")).into_owned())
        }
    };
    Group::with_title(title)
}

/// The edit as a diff, which keeps its removed lines in sight.
fn edit(out: &mut dyn Write, finding: &Finding) -> io::Result<()> {
    let width =
        finding.edit.iter().chain(&finding.copy).map(|line| line.number.to_string().len()).max().unwrap_or(1);
    let gutter = |number: &str, mark: &str| paint(GUTTER, format!("{number:>width$}{mark}"));
    let made = moment(&finding.made).map_or(String::new(), |made| format!(" in {}", clean(&made)));
    writeln!(out, "{}{made}", paint(HEADING, "the edit"))?;
    writeln!(out, "{} {}\n{}", gutter("", "-->"), clean(&changed_position(finding)), gutter("", " |"))?;
    for line in &finding.edit {
        let (number, text) = (line.number.to_string(), shown(&line.text));
        let text = match line.role {
            Role::Removed => {
                format!("{} {}", gutter(&number, ""), paint(BAD, format!("- {text}").trim_end()))
            }
            Role::Added => format!("{} {}", gutter(&number, ""), paint(GOOD, format!("+ {text}").trim_end())),
            _ => format!("{} {text}", gutter(&number, " |")),
        };
        writeln!(out, "{}", text.trim_end())?;
    }
    writeln!(out, "{}", gutter("", " |"))
}

/// A line of code, cleaned, with its tabs set at every eighth column.
pub(super) fn shown(text: &str) -> String {
    let mut parts = text.split('\t').map(clean);
    let first = parts.next().unwrap_or_default().into_owned();
    parts.fold(first, |line, part| format!("{line}{}{part}", " ".repeat(8 - line.chars().count() % 8)))
}

fn copy(finding: &Finding, one_of_many: bool) -> Group<'static> {
    let title = match one_of_many {
        true => format!("{}[{}]: {}", finding.level, finding.id, headline(finding)),
        false => "the copy".to_owned(),
    };
    let (source, marks) = marked(&finding.copy);
    let (last, label) = (marks.len().saturating_sub(1), finding.kind.phrase());
    let annotations = marks.into_iter().enumerate().map(|(at, bytes)| -> Annotation<'static> {
        let annotation = AnnotationKind::Primary.span(bytes);
        annotation.label((at == last).then(|| format!("{label} is missing here")))
    });
    let snippet = Snippet::source(source)
        .path(clean(&finding.missed.path).into_owned())
        .line_start(finding.copy.first().map_or(1, |line| line.number as usize))
        .fold(false)
        .annotations(annotations);
    let days = finding
        .days
        .filter(|&days| days > 0 || finding.closed.is_some())
        .map(|days| count(days as usize, "day"));
    let standing = match (&finding.closed, days) {
        (Some(closed), days) => {
            let after = days.map_or(String::new(), |days| format!(", after {days}"));
            Some(remark("closed", &format!("{}{after}", moment(closed).unwrap_or_default())))
        }
        (None, days) => days.map(|days| remark("open", &format!("for {days}"))),
    };
    let title = level(finding.level).no_name().secondary_title(clean(&title).into_owned());
    title
        .element(snippet)
        .element(remark("why", &why(finding)))
        .elements(standing)
        .elements(finding.no_patch.as_ref().map(|why| remark("no patch", why)))
}

/// The lines as one text, and the bytes of it that are in focus.
fn marked(lines: &[Line]) -> (String, Vec<Range<usize>>) {
    let (mut source, mut marks) = (String::new(), Vec::new());
    for Line { role, text, focus, .. } in lines {
        let at = |offset: usize| source.len() + shown(&text[..offset]).len();
        if role.is_site() {
            marks.push(at(focus.start)..at(focus.end));
        }
        source.extend([&shown(text), "\n"]);
    }
    (source, marks)
}
