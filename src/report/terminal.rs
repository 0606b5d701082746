//! What every text report shares: styles, safe text, numbers, dates and aligned columns.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::model::{CloneType, ReleaseInfo};

/// A section's title.
pub const HEADING: Style = Style::new().bold();
/// An id or a command that the reader may type.
pub const KEY: Style = AnsiColor::Cyan.on_default();
/// Context that can be skipped.
pub const FAINT: Style = Style::new().dimmed();
/// Removed code, and trouble.
pub const BAD: Style = AnsiColor::Red.on_default();
/// Added code.
pub const GOOD: Style = AnsiColor::Green.on_default();

/// Text from a repository or a table, with everything that could steer a terminal spelt out as an
/// escape. Tabs stay.
pub fn clean(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        (c.is_control() && c != '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(steers) {
        return text.into();
    }
    let spell = |c: char| if steers(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(spell).collect()
}

/// `text`, cleaned, in a style.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", clean(&text.to_string()))
}

/// A whole number with thousands separators.
pub fn number(value: usize) -> String {
    match value / 1000 {
        0 => value.to_string(),
        thousands => format!("{},{:03}", number(thousands), value % 1000),
    }
}

/// "1 copy", "2 copies".
pub fn count(value: usize, noun: &str) -> String {
    match (value, noun.strip_suffix('y').filter(|stem| !stem.ends_with('a'))) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{} {stem}ies", number(value)),
        _ if noun.ends_with(['x', 's']) => format!("{} {noun}es", number(value)),
        _ => format!("{} {noun}s", number(value)),
    }
}

/// A Unix time as a UTC calendar date.
pub fn date(seconds: i64) -> String {
    jiff::Timestamp::from_second(seconds).map_or_else(|_| "?".into(), |time| time.strftime("%F").to_string())
}

/// A release's name, with its date where it has one.
pub fn release(info: &ReleaseInfo) -> String {
    let name = clean(&info.name);
    info.date.map_or_else(|| name.to_string(), |seconds| format!("{name} ({})", date(seconds)))
}

/// "Type-2", or "Type-3, 84% alike".
pub fn likeness(clone_type: CloneType, similarity: f32) -> String {
    match clone_type {
        CloneType::Gapped => format!("{clone_type}, {}% alike", (similarity * 100.0).round().min(99.0)),
        _ => clone_type.to_string(),
    }
}

/// Lines of code with tabs as spaces, less the indentation that they all have.
pub fn dedent<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let lines: Vec<String> = lines.map(|line| line.trim_end().replace('\t', "    ")).collect();
    let indents = lines.iter().filter_map(|line| line.find(|c| c != ' '));
    let common = indents.min().unwrap_or(0);
    lines.iter().map(|line| line.get(common..).unwrap_or_default().to_owned()).collect()
}

/// Prints rows with their columns aligned, after `indent`. Cells may be painted.
pub fn columns(out: &mut dyn Write, indent: &str, rows: &[Vec<String>]) -> io::Result<()> {
    let width =
        |cell: &str| anstream::adapter::strip_str(cell).map(|part| part.chars().count()).sum::<usize>();
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        for (widest, cell) in widths.iter_mut().zip(row) {
            *widest = width(cell).max(*widest);
        }
    }
    for row in rows {
        let mut line = String::from(indent);
        for (cell, widest) in row.iter().zip(&widths) {
            line.push_str(cell);
            line.push_str(&" ".repeat(widest - width(cell) + 2));
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelt_out() {
        assert_eq!(clean("a\x1b[2J\tb\r\u{202e}"), "a\\u{1b}[2J\tb\\r\\u{202e}");
    }

    #[test]
    fn counts_read_as_english() {
        let counts = [count(1, "copy"), count(2, "copy"), count(1_002_003, "day"), count(0, "fix")];
        assert_eq!(counts, ["1 copy", "2 copies", "1,002,003 days", "0 fixes"]);
    }
}
