//! Findings as Markdown, for a pull request's comment or a job's summary.

use std::io::{self, Write};

use super::{headline, moment, position, sign, tally, why};
use crate::model::{Finding, Level, Line, stories};
use crate::report::terminal::{clean, count};

/// The edits that are shown with their code. It keeps a comment within what forges take.
const MOST_STORIES: usize = 15;
/// The findings that are listed after those.
const MOST_LISTED: usize = 50;

/// Prints the errors and warnings with their code, and lists the rest.
pub fn write(out: &mut dyn Write, findings: &[Finding]) -> io::Result<()> {
    writeln!(out, "## Missed fixes\n")?;
    if findings.is_empty() {
        return writeln!(out, "No fix missed a copy.");
    }
    writeln!(out, "{}.", tally(findings))?;
    let mut rest: Vec<&Finding> = Vec::new();
    for (number, story) in stories(findings).into_iter().enumerate() {
        let (shown, listed): (Vec<_>, Vec<_>) =
            story.into_iter().partition(|finding| finding.level > Level::Note && number < MOST_STORIES);
        rest.extend(listed);
        let Some(first) = shown.first() else { continue };
        let others = match shown.len() - 1 {
            0 => String::new(),
            others => format!(" (and {})", count(others, "more copy")),
        };
        writeln!(out, "\n### {}: {}{others}\n", first.level, escape(&headline(first).replace('`', "")))?;
        let made = moment(&first.made).map_or(String::new(), |made| format!(", in {}", escape(&made)));
        writeln!(out, "The edit, at {}{made}:\n", escape(&position(&first.changed)))?;
        code(out, &first.edit)?;
        for finding in shown {
            let place = escape(&position(&finding.missed));
            writeln!(
                out,
                "\nThe copy at {place} ({} `{}`, {}):\n",
                finding.level,
                finding.id,
                escape(&why(finding))
            )?;
            code(out, &finding.copy)?;
        }
    }
    if !rest.is_empty() {
        writeln!(out, "\n| id | level | copy | edit |\n| --- | --- | --- | --- |")?;
    }
    for finding in rest.iter().take(MOST_LISTED) {
        let [copy, edit] = [&finding.missed, &finding.changed].map(|place| escape(&position(place)));
        writeln!(out, "| `{}` | {} | {copy} | {edit} |", finding.id, finding.level)?;
    }
    if rest.len() > MOST_LISTED {
        writeln!(out, "\n`--format json` has {} more.", rest.len() - MOST_LISTED)?;
    }
    Ok(())
}

/// A fenced block that nothing in the code can close.
fn code(out: &mut dyn Write, lines: &[Line]) -> io::Result<()> {
    let ticks = lines.iter().flat_map(|line| line.text.split(|c| c != '`')).map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(ticks.max(2) + 1);
    writeln!(out, "{fence}diff")?;
    for line in lines {
        writeln!(out, "{}", format!("{}{}", sign(line), clean(&line.text)).trim_end())?;
    }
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
