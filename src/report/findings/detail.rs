//! One finding with all that is needed to decide on it, as text and as Markdown.

use std::io::{self, Write};

use anstyle::Style;

use super::markdown::{self, escape, fenced};
use super::text::{self, shown};
use super::{patch, position};
use crate::model::Place;
use crate::pipeline::finding_detail::FindingDetail;
use crate::report::terminal::{BAD, FAINT, GOOD, HEADING, KEY, clean, paint};

/// A titled block of lines.
struct Section {
    title: String,
    /// The number of the first line, for code.
    first_line: Option<u32>,
    text: String,
    is_diff: bool,
}

fn sections(
    FindingDetail { finding, message, tests, changed_text, missed_text }: &FindingDetail<'_>,
) -> io::Result<Vec<Section>> {
    let plain =
        |title: &str, text: String| Section { title: title.into(), first_line: None, text, is_diff: false };
    let function = |title: &str, place: &Option<Place>, text: &Option<String>| {
        let (place, text) = place.as_ref().zip(text.clone())?;
        Some(Section {
            first_line: Some(place.start_line),
            ..plain(&format!("{title}: {} ({})", place.function, position(place)), text)
        })
    };
    let mut diff = Vec::new();
    patch::write(&mut diff, [*finding])?;
    let diff: String = String::from_utf8_lossy(&diff).lines().skip(3).flat_map(|line| [line, "\n"]).collect();
    let edited = if finding.made.commit.is_some() { &finding.changed_function } else { &finding.changed_now };
    let now = finding
        .changed_now
        .as_ref()
        .map_or("nowhere: it is gone".into(), |now| format!("{} ({})", now.function, position(now)));
    let sections = [
        message.clone().map(|message| plain("The commit's message", message)),
        (!tests.is_empty()).then(|| plain("The tests that it touched", tests.join("\n"))),
        function("The edited function, as the edit left it", edited, changed_text),
        (finding.changed_function.is_some() && finding.closed.is_none())
            .then(|| plain("Where it is now", now)),
        function("The copy", &finding.missed_function, missed_text),
        (!diff.is_empty()).then(|| Section { is_diff: true, ..plain("The edit, carried over", diff) }),
        finding.no_patch.clone().map(|why| plain("Why there is no patch", why)),
    ];
    Ok(sections.into_iter().flatten().collect())
}

/// Prints a finding for a terminal. `flags` are those with which other commands see its history.
pub fn text(out: &mut dyn Write, detail: &FindingDetail<'_>, flags: &str) -> io::Result<()> {
    let finding = detail.finding;
    text::full(out, std::slice::from_ref(finding), true)?;
    for Section { title, first_line, text, is_diff } in sections(detail)? {
        writeln!(out, "{}", paint(HEADING, clean(&title)))?;
        for (at, line) in text.trim_end().lines().enumerate() {
            let (sign, code) = line.split_at_checked(1).filter(|_| is_diff).unwrap_or(("", line));
            let style = match sign {
                "-" => BAD,
                "+" => GOOD,
                _ => Style::new(),
            };
            let number =
                first_line.map_or(String::new(), |first| paint(FAINT, format!("{:>5} ", first + at as u32)));
            writeln!(out, "  {number}{}", paint(style, format!("{sign}{}", shown(code)).trim_end()))?;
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
            paint(KEY, format!("clonefate accept {}{flags} --reason TEXT", finding.id))
        )?;
    }
    Ok(())
}

/// Prints a finding for an issue or a pull request.
pub fn markdown(out: &mut dyn Write, detail: &FindingDetail<'_>) -> io::Result<()> {
    markdown::story(out, &[detail.finding])?;
    for Section { title, text, is_diff, .. } in sections(detail)? {
        writeln!(out, "\n#### {}\n", escape(&title))?;
        fenced(
            out,
            if is_diff { "diff" } else { "text" },
            text.trim_end().lines().map(String::from).collect(),
        )?;
    }
    Ok(())
}
