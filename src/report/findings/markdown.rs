//! Findings as Markdown, for a pull request's comment or a job's summary.

use std::io::{self, Write};

use super::{by_edit, changed_position, got, headline, missed_position, moment, tally, why};
use crate::model::{Finding, Level, Line, stories};
use crate::report::terminal::{clean, count};

/// The fixes that are shown with their code. It keeps a comment within what forges take.
const MOST_STORIES: usize = 15;
/// The findings that are listed after those.
const MOST_LISTED: usize = 50;

/// Prints the errors and warnings with their code, and lists the rest. `summary` says what was looked at.
pub fn write(out: &mut dyn Write, findings: &[Finding], summary: &[String]) -> io::Result<()> {
    writeln!(out, "## Missed fixes\n")?;
    writeln!(out, "{}.", if findings.is_empty() { "No fix missed a copy".into() } else { tally(findings) })?;
    summary.iter().try_for_each(|line| writeln!(out, "\n{}", escape(line)))?;
    let mut rest: Vec<&Finding> = Vec::new();
    for (number, all) in stories(findings).into_iter().enumerate() {
        let (shown, listed): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|finding| finding.level > Level::Note && number < MOST_STORIES);
        rest.extend(listed);
        story(out, &shown)?;
    }
    if !rest.is_empty() {
        writeln!(out, "\n| id | level | copy | edit |\n| --- | --- | --- | --- |")?;
    }
    for finding in rest.iter().take(MOST_LISTED) {
        let [copy, edit] = [missed_position(finding), changed_position(finding)].map(|place| escape(&place));
        writeln!(out, "| `{}` | {} | {copy} | {edit} |", finding.id, finding.level)?;
    }
    if rest.len() > MOST_LISTED {
        writeln!(out, "\n`--format json` has {} more.", rest.len() - MOST_LISTED)?;
    }
    Ok(())
}

/// Prints the findings of one fix with their code.
pub(super) fn story(out: &mut dyn Write, story: &[&Finding]) -> io::Result<()> {
    let Some(first) = story.first() else { return Ok(()) };
    let others = match story.len() - 1 {
        0 => String::new(),
        others => format!(" (and {})", count(others, "more copy")),
    };
    writeln!(out, "\n### {}: {}{others}", first.level, escape(&headline(first).replace('`', "")))?;
    let code = |out: &mut dyn Write, lines: &[Line]| {
        fenced(out, "diff", lines.iter().map(|line| format!("{}{}", line.role.sign(), line.text)).collect())
    };
    for same in by_edit(story) {
        let made = moment(&first.made).map_or(String::new(), |made| format!(", in {}", escape(&made)));
        writeln!(out, "\nThe edit, at {}{made}:\n", escape(&changed_position(same[0])))?;
        code(out, &same[0].edit)?;
        for finding in same {
            let (place, why) = (escape(&missed_position(finding)), escape(&why(finding)));
            writeln!(out, "\nThe copy at {place} ({} `{}`, {why}):\n", finding.level, finding.id)?;
            code(out, &finding.copy)?;
        }
    }
    got(story).iter().try_for_each(|got| writeln!(out, "\nAlso got it: {}", escape(got)))
}

/// A fenced block that nothing in it can close.
pub(super) fn fenced(out: &mut dyn Write, language: &str, lines: Vec<String>) -> io::Result<()> {
    let ticks = lines.iter().flat_map(|line| line.split(|c| c != '`')).map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(ticks.max(2) + 1);
    writeln!(out, "{fence}{language}")?;
    lines.iter().try_for_each(|line| writeln!(out, "{}", clean(line).trim_end()))?;
    writeln!(out, "{fence}")
}

/// Text that stays text: it makes no markup, link or mention.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in clean(text).chars() {
        match c {
            '@' => escaped.push_str("@\u{2060}"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '#' | '~' | '&' | '$' | '!' => {
                escaped.extend(['\\', c])
            }
            _ => escaped.push(c),
        }
    }
    escaped
}
