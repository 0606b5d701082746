//! Findings for a terminal, in the manner of a compiler's messages.

use std::io::{self, Write};
use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::{headline, moment, position, subject, tally, why};
use crate::model::{Finding, Level, Line, Role, stories};
use crate::pipeline::missed_fixes::MissedFixes;
use crate::report::terminal::{BAD, FAINT, GOOD, HEADING, KEY, clean, columns, count, paint};

const GUTTER: Style = AnsiColor::BrightBlue.on_default().bold();
/// The copies of one edit that are shown with their code.
const MOST_COPIES: usize = 5;

/// Prints findings in full, edit by edit. With `all`, no story's copies are cut short.
pub fn full(out: &mut dyn Write, findings: &[Finding], all: bool) -> io::Result<()> {
    for story in stories(findings) {
        let (told, rest) = story.split_at(if all { story.len() } else { story.len().min(MOST_COPIES) });
        let renderer = Renderer::styled().term_width(140);
        writeln!(out, "{}", renderer.render(&[title(&story)]))?;
        edit(out, story[0])?;
        let copies: Vec<Group<'_>> = told.iter().map(|finding| copy(finding, story.len() > 1)).collect();
        writeln!(out, "{}", renderer.render(&copies))?;
        brief(out, rest.iter().copied())?;
        writeln!(out)?;
    }
    Ok(())
}

/// Prints one finding in full, with its patch. `flags` are those with which `show` sees its history.
pub fn one(out: &mut dyn Write, finding: &Finding, flags: &str) -> io::Result<()> {
    full(out, std::slice::from_ref(finding), true)?;
    let mut diff = Vec::new();
    super::patch::write(&mut diff, [finding])?;
    if !diff.is_empty() {
        writeln!(out, "{}", paint(HEADING, "The edit, carried over"))?;
        for line in String::from_utf8_lossy(&diff).lines().skip(3) {
            let (sign, text) = line.split_at_checked(1).unwrap_or((line, ""));
            let style = match sign {
                "-" => BAD,
                "+" => GOOD,
                _ => Style::new(),
            };
            writeln!(out, "  {}", paint(style, format!("{sign}{}", shown(text)).trim_end()))?;
        }
        writeln!(out)?;
    }
    if let Some(genealogy) = finding.genealogy {
        writeln!(
            out,
            "The two functions' history: {}",
            paint(KEY, format!("clonefate show {genealogy}{flags}"))
        )?;
    }
    if finding.closed.is_none() {
        writeln!(
            out,
            "To keep the copy as it is: {}",
            paint(KEY, format!("clonefate accept {} --reason TEXT", finding.id))
        )?;
    }
    Ok(())
}

/// Prints the best open missed fixes of a history, two lines for each edit, and those that stood longest.
pub fn overview(out: &mut dyn Write, fixes: &MissedFixes, top: usize) -> io::Result<()> {
    let mut about = if fixes.open.is_empty() { "none".to_owned() } else { tally(&fixes.open) };
    if !fixes.accepted.is_empty() {
        about = format!("{about}, {} accepted", fixes.accepted.len());
    }
    writeln!(out, "\n{}  {}", paint(HEADING, "Open missed fixes"), paint(FAINT, about))?;
    let mut rows = Vec::new();
    for story in stories(&fixes.open).into_iter().take(top) {
        let first = story[0];
        let more = if story.len() > 1 { format!(" (+{})", story.len() - 1) } else { String::new() };
        let told = format!("{}: {}{more}", position(&first.missed), headline(first));
        rows.push(vec![paint(KEY, first.id), first.level.to_string(), clean(&told).into_owned()]);
        rows.extend(moment(&first.made).map(|made| vec![String::new(), String::new(), paint(FAINT, made)]));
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
        let place = clean(&position(&finding.missed)).into_owned();
        vec![paint(KEY, finding.id), state, place, paint(FAINT, headline(finding))]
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
            let (what, edited) = (first.kind.phrase(), subject(&first.changed));
            level(first.level)
                .primary_title(clean(&format!("{copies} copies lack {what} that {edited} got")).into_owned())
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
    writeln!(out, "{} {}\n{}", gutter("", "-->"), clean(&position(&finding.changed)), gutter("", " |"))?;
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
fn shown(text: &str) -> String {
    let mut parts = text.split('\t').map(clean);
    let first = parts.next().unwrap_or_default().into_owned();
    parts.fold(first, |line, part| format!("{line}{}{part}", " ".repeat(8 - line.chars().count() % 8)))
}

fn copy(finding: &Finding, one_of_many: bool) -> Group<'static> {
    let mut title = format!("the copy in {}", subject(&finding.missed));
    if one_of_many {
        title = format!("{title}: {} {}", finding.level, finding.id);
    }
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
    let days = finding.days.map(|days| count(days as usize, "day"));
    let standing = match (&finding.closed, days) {
        (Some(closed), days) => {
            let after = days.map_or(String::new(), |days| format!(", after {days}"));
            Some(remark("closed", &format!("{}{after}", moment(closed).unwrap_or_default())))
        }
        (None, days) => days.map(|days| remark("open", &format!("for {days}"))),
    };
    let title = level(finding.level).no_name().secondary_title(clean(&title).into_owned());
    title.element(snippet).element(remark("why", &why(finding))).elements(standing)
}

/// The lines as one text, and the bytes of it that are in focus.
fn marked(lines: &[Line]) -> (String, Vec<Range<usize>>) {
    let (mut source, mut marks) = (String::new(), Vec::new());
    for Line { role, text, focus, .. } in lines {
        let at = |offset: usize| source.len() + shown(&text[..offset]).len();
        if *role == Role::Lacking {
            marks.push(at(focus.start)..at(focus.end));
        }
        source.extend([&shown(text), "\n"]);
    }
    (source, marks)
}
