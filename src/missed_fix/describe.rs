//! Turns a kept miss into the finding that is reported, against one version of the copy.

use std::ops::Range;

use super::assess::{Company, MOST_LINES, Part, Unit};
use super::change::Rewrite;
use super::code::Code;
use super::edit::Edit;
use super::equivalent::{self, Has};
use super::evidence::Evidence;
use super::miss::Miss;
use super::site::Site;
use super::{patch, text};
use crate::model::{Finding, Level, Line, Place, Role, SourceFile};

/// The unchanged lines that are shown on either side.
const CONTEXT_LINES: u32 = 3;
/// The most bytes that are shown of a line.
const WIDEST_LINE: usize = 240;

/// Puts the best findings first.
pub fn rank(findings: &mut [Finding]) {
    findings
        .sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| (&a.missed, a.id).cmp(&(&b.missed, b.id))));
}

impl Miss {
    /// The finding, given the copy's file and the token of it at which the edit would start. `None` if
    /// the evidence reaches no level. `patched` says which levels get a patch.
    pub fn describe(&self, copy: &SourceFile, token: usize, patched: fn(Level) -> bool) -> Option<Finding> {
        self.describe_with(self.evidence.clone(), copy, token, patched)
    }

    pub(super) fn describe_with(
        &self,
        mut evidence: Evidence,
        copy: &SourceFile,
        token: usize,
        patched: fn(Level) -> bool,
    ) -> Option<Finding> {
        let unit = Unit::at(copy, token)?;
        let (rewrite, lead) = self.rewrite();
        let mut site = Site::new(&rewrite, lead, &unit.code, token - unit.start)?;
        let has = equivalent::has(&rewrite, lead, &unit.code, &site.tokens, &site.alignment, &site.names);
        if has == Has::Yes {
            return None;
        }
        evidence.local.perhaps_equivalent |= has == Has::Perhaps;
        if site.likeness.near < evidence.local.likeness.near {
            evidence.local.likeness = site.likeness;
        }
        let level = evidence.level().filter(|_| !unit.ignores(&site.tokens))?;
        site.learn_names(&rewrite, lead, &unit.code);
        let company = Company::gather(&rewrite, lead, &mut site, &unit.code);
        let parts: Vec<&Part<'_>> = company.effective().collect();
        let lines = parts.iter().map(|part| text::lines_of(&unit.code, &part.tokens));
        let lines = lines.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
        // A block that the edit puts round some lines, or takes from them, concerns them all.
        let ends = company.parts.iter().map(|part| text::lines_of(&unit.code, &part.tokens).end);
        let end = ends.filter(|end| *end <= lines.start + MOST_LINES).fold(lines.end, u32::max);
        let portable = evidence.local.missing.is_none() && patched(level);
        Some(Finding {
            id: self.id,
            level,
            score: evidence.score(),
            kind: evidence.local.kind,
            changed: self.changed.clone(),
            missed: Place {
                path: copy.path.clone(),
                start_line: lines.start,
                end_line: end - 1,
                function: unit.function(site.tokens.start).into(),
            },
            made: self.made.clone(),
            closed: None,
            days: None,
            genealogy: None,
            reasons: evidence.reasons(),
            signals: evidence.signals(),
            edit: edit_lines(&rewrite, &company),
            copy: copy_lines(&unit.code, &parts, lines),
            patch: portable.then(|| patch::carry(&rewrite, &company, &site.names, &unit)).flatten(),
        })
    }
}

/// The lines of `code`'s text with the given numbers, and the offsets at which they start.
fn lines<'a>(code: &Code<'a>, numbers: Range<u32>) -> impl Iterator<Item = (u32, usize, &'a str)> + use<'a> {
    let (source, first) = (code.tokens.source, code.tokens.spans[0]);
    let mut start = text::line_start(source, first.start as usize);
    let mut number = first.line;
    while number > numbers.start && start > 0 {
        (start, number) = (text::line_start(source, start - 1), number - 1);
    }
    let all = source[start..].split_inclusive('\n').zip(number..).map(move |(line, number)| {
        start += line.len();
        (number, start - line.len(), line.trim_end())
    });
    all.skip_while(move |line| line.0 < numbers.start).take_while(move |line| line.0 < numbers.end)
}

/// A line, focused on the part of `bytes` that lies in it.
fn line((number, start, text): (u32, usize, &str), role: Role, bytes: Option<&Range<usize>>) -> Line {
    let text = &text[..text.floor_char_boundary(WIDEST_LINE)];
    let first = text.len() - text.trim_start().len();
    let within = |at: usize| at.saturating_sub(start).clamp(first, text.len());
    let focus = bytes.map_or(0..0, |bytes| within(bytes.start)..within(bytes.end));
    Line { number, role, text: text.to_owned(), focus }
}

fn widen(numbers: &Range<u32>) -> Range<u32> {
    numbers.start.saturating_sub(CONTEXT_LINES).max(1)..numbers.end + CONTEXT_LINES
}

/// The edit as a diff of the lines round its parts.
fn edit_lines(Rewrite { old, new, .. }: &Rewrite<'_>, company: &Company<'_>) -> Vec<Line> {
    let near = |part: &Part<'_>| {
        company.effective().any(|other| other.edit.old.end.abs_diff(part.edit.old.start) <= 24)
    };
    let span = |code: &Code<'_>, pick: fn(&Edit) -> &Range<usize>| {
        let shown = company.parts.iter().filter(|part| part.edit.kind.is_some() || near(part));
        let borders = shown.flat_map(|part| [pick(part.edit).start, pick(part.edit).end]);
        let lines = borders.map(|at| text::lines_of(code, &(at..at)));
        lines.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(1..2)
    };
    let (before, after) = (span(old, |edit| &edit.old_statements), span(new, |edit| &edit.new_statements));
    let before: Vec<_> = lines(old, before).collect();
    let shown: Vec<_> =
        lines(new, after.start.saturating_sub(CONTEXT_LINES - 1)..after.end + CONTEXT_LINES - 1).collect();
    let skipped = shown.iter().take_while(|line| line.0 < after.start).count();
    let inner = &shown[skipped..shown.partition_point(|line| line.0 < after.end).max(skipped)];

    let focus = |code: &Code<'_>, at: &(u32, usize, &str), pick: fn(&Part<'_>) -> Range<usize>| {
        let mut bytes = company.parts.iter().filter_map(|part| text::bytes_of(code, &pick(part)));
        bytes.find(|bytes| bytes.start < at.1 + at.2.len() && at.1 < bytes.end)
    };
    let texts =
        |lines: &[(u32, usize, &str)]| lines.iter().map(|line| line.2.trim().to_owned()).collect::<Vec<_>>();
    let (went, came) = (texts(&before), texts(inner));
    let (went, came): (Vec<&str>, Vec<&str>) =
        (went.iter().map(String::as_str).collect(), came.iter().map(String::as_str).collect());
    let context = |lines: &[(u32, usize, &str)]| {
        lines.iter().map(|&at| line(at, Role::Context, None)).collect::<Vec<_>>()
    };
    let mut diff = Vec::new();
    let mut done = 0;
    for hunk in crate::similarity::diff(&went, &came) {
        diff.extend(context(&shown[done..skipped + hunk.new.start]));
        let removed = before[hunk.old].iter();
        diff.extend(
            removed.map(|at| line(*at, Role::Removed, focus(old, at, |part| part.edit.old.clone()).as_ref())),
        );
        let added = inner[hunk.new.clone()].iter();
        diff.extend(
            added.map(|at| line(*at, Role::Added, focus(new, at, |part| part.edit.new.clone()).as_ref())),
        );
        done = skipped + hunk.new.end;
    }
    diff.extend(context(&shown[done..]));
    diff
}

/// The copy's lines. Where code would be inserted between two lines, the later one is marked.
fn copy_lines(copy: &Code<'_>, parts: &[&Part<'_>], numbers: Range<u32>) -> Vec<Line> {
    let mark = |part: &&Part<'_>| {
        text::bytes_of(copy, &part.tokens).or_else(|| {
            let next = text::trim(copy, &(part.tokens.start..copy.len())).start;
            let statement = copy.statements(next..(next + 40).min(copy.len())).into_iter().next()?;
            let bytes = text::bytes_of(
                copy,
                &if part.edit.inserts_statements() { statement } else { next..next + 1 },
            )?;
            Some(bytes.start..bytes.end.min(text::line_end(copy.tokens.source, bytes.start)))
        })
    };
    let marks: Vec<Range<usize>> = parts.iter().filter_map(mark).collect();
    let marked = |at: (u32, usize, &str)| {
        let mark = marks
            .iter()
            .find(|bytes| bytes.start < at.1 + at.2.len() && at.1 < bytes.end && !at.2.is_empty());
        line(at, if mark.is_some() { Role::Lacking } else { Role::Context }, mark)
    };
    lines(copy, widen(&numbers)).map(marked).collect()
}
