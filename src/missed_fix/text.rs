//! From tokens back to the lines that they stand in.

use std::ops::Range;

use super::code::Code;

/// The offset at which the line round `at` starts.
pub fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// The offset just past the line round `at`, and past its line end.
pub fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |end| at + end + 1)
}

/// The blanks that the line round `at` starts with.
pub fn indent(text: &str, at: usize) -> &str {
    let line = &text[line_start(text, at)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Whether a token has text, which Python's layout tokens do not.
fn visible(code: &Code<'_>, at: usize) -> bool {
    code.tokens.spans[at].start < code.tokens.spans[at].end
}

/// A range of tokens without the invisible ones at its ends.
pub fn trim(code: &Code<'_>, tokens: &Range<usize>) -> Range<usize> {
    let start = tokens.clone().find(|&at| visible(code, at)).unwrap_or(tokens.start);
    start..tokens.clone().rfind(|&at| visible(code, at)).map_or(start, |last| last + 1)
}

/// The bytes from the first visible token of a range to its last; `None` if it has none.
pub fn bytes_of(code: &Code<'_>, tokens: &Range<usize>) -> Option<Range<usize>> {
    let spans = &code.tokens.spans[trim(code, tokens)];
    Some(spans.first()?.start as usize..spans.last()?.end as usize)
}

/// The blanks and comments between the visible tokens on either side of a position.
pub fn gap(code: &Code<'_>, at: usize) -> Range<usize> {
    let spans = code.tokens.spans;
    let start = at.checked_sub(1).map(|before| spans[before].end as usize);
    let end = (at..code.len()).find(|&at| visible(code, at)).map(|after| spans[after].start as usize);
    let start = start.or(end).unwrap_or(0);
    start..end.unwrap_or(start)
}

/// The numbers of the lines that some tokens stand in, or that border on the gap that they are.
pub fn lines_of(code: &Code<'_>, tokens: &Range<usize>) -> Range<u32> {
    let shown = trim(code, tokens);
    let (first, last) = match shown.is_empty() {
        true => {
            let after = (tokens.start..code.len()).find(|&at| visible(code, at));
            (tokens.start.saturating_sub(1), after.unwrap_or(code.len().saturating_sub(1)))
        }
        false => (shown.start, shown.end - 1),
    };
    code.line(first.min(last))..code.line(last) + 1
}
