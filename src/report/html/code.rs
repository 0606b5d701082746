//! Highlighted code as JSON.
//!
//! Colours, marks and tokens are written as runs such as `4pk`: a length in UTF-16 units, as a script
//! counts, unless it is 1, and then a letter.

use std::fmt::Write;
use std::ops::Range;

use serde::Serialize;

use crate::highlight::{Colour, Highlighted, HighlightedDiff, Versions};
use crate::model::{Line, Role};
use crate::pipeline::details::GroupCode;
use crate::similarity::Hunk;

/// The letter of text that is neither coloured, nor marked, nor a token.
const PLAIN: char = 'p';
const DIFFERS: char = 'd';
const TOKEN: char = 't';
/// The sign of a row that is no code.
const REMARK: char = '\\';

/// A line of an excerpt, or a remark between its lines.
struct Row<'a> {
    /// ` `, `-` or `+` as in a diff, `!` or `>` where an edit is lacking, or [`REMARK`].
    sign: char,
    /// Before the edit for a removed line, and after it for any other.
    number: u32,
    text: &'a str,
    /// Bytes of `text` to mark, beside those in which the two sides of a diff differ.
    focus: Range<usize>,
}

impl<'a> Row<'a> {
    fn of(line: &'a Line) -> Self {
        let focus = if line.role == Role::Anchor { 0..0 } else { line.focus.clone() };
        Self { sign: line.role.sign(), number: line.number, text: &line.text, focus }
    }
}

/// A few lines of code.
#[derive(Serialize)]
pub struct ExcerptJson {
    text: String,
    colours: String,
    marks: String,
    signs: String,
    numbers: Vec<u32>,
}

impl ExcerptJson {
    /// About how much JSON comes of this many bytes of code.
    pub fn cost(bytes: usize) -> usize {
        100 + bytes * 7 / 4
    }

    /// Some lines of the file at `path`. `omitted` counts the removed and the added lines that they leave out.
    pub fn new(path: &str, lines: &[Line], omitted: [u32; 2]) -> Self {
        let mut rows: Vec<_> = lines.iter().map(Row::of).collect();
        let remarks = [('-', omitted[0], "removed"), ('+', omitted[1], "added")]
            .map(|(sign, count, verb)| (sign, count, format!("{count} more {verb}")));
        for (sign, _, text) in remarks.iter().filter(|remark| remark.1 > 0) {
            let at = rows.iter().rposition(|row| row.sign == *sign).map_or(rows.len(), |last| last + 1);
            rows.insert(at, Row { sign: REMARK, number: 0, text, focus: 0..0 });
        }
        Self::of_rows(path, &rows)
    }

    fn of_rows(path: &str, lines: &[Row<'_>]) -> Self {
        let versions = |line: &Row<'_>| match line.sign {
            '-' => Versions::Old,
            '+' => Versions::New,
            REMARK => Versions::Neither,
            _ => Versions::Both,
        };
        let sides: Vec<_> = lines.iter().map(|line| (versions(line), line.text)).collect();
        let (mut diff, mut start) = (HighlightedDiff::new(path, &sides), 0);
        for line in lines {
            diff.mark(start + line.focus.start..start + line.focus.end);
            start += line.text.len() + 1;
        }
        Self {
            colours: runs(&diff.text, &diff.colours, letter),
            marks: runs(&diff.text, &diff.changed, |changed| if changed { DIFFERS } else { PLAIN }),
            signs: lines.iter().map(|line| line.sign).collect(),
            numbers: lines.iter().map(|line| line.number).collect(),
            text: diff.text,
        }
    }

    /// The body of a patch's hunk that starts at these old and new lines.
    pub fn of_hunk(path: &str, diff: &str, mut old: u32, mut new: u32) -> Self {
        let mut lines = Vec::new();
        for (sign, text) in diff.lines().filter_map(|line| line.split_at_checked(1)) {
            let sign = sign.chars().next().unwrap_or(' ');
            lines.push(Row { sign, number: if sign == '-' { old } else { new }, text, focus: 0..0 });
            match sign {
                REMARK => {}
                '-' => old += 1,
                '+' => new += 1,
                _ => (old, new) = (old + 1, new + 1),
            }
        }
        Self::of_rows(path, &lines)
    }
}

/// One copy's code, and how it lines up with the copies before it.
#[derive(Serialize)]
pub struct CopyJson<'a> {
    text: &'a str,
    colours: String,
    /// A run for each token, and one for what stands between two.
    tokens: String,
    /// For each earlier copy, three numbers for each gap: how many tokens correspond before it, how
    /// many only the earlier copy has, and how many only this one has.
    gaps: Vec<Vec<usize>>,
}

impl<'a> CopyJson<'a> {
    /// Every copy of a group.
    pub fn all(code: &'a GroupCode) -> Vec<Self> {
        let copy = |(copy, gaps): (&'a Highlighted, &Vec<Vec<Hunk>>)| Self {
            text: &copy.text,
            colours: runs(&copy.text, &copy.colours, letter),
            tokens: token_runs(copy),
            gaps: gaps.iter().map(|gaps| lengths(gaps)).collect(),
        };
        code.copies.iter().zip(&code.gaps).map(copy).collect()
    }

    /// About how much JSON it makes.
    pub fn cost(&self) -> usize {
        let gaps: usize = self.gaps.iter().map(|gaps| 3 + 3 * gaps.len()).sum();
        50 + self.text.len() * 9 / 8 + self.colours.len() + self.tokens.len() + gaps
    }
}

fn lengths(gaps: &[Hunk]) -> Vec<usize> {
    let ends = std::iter::once(0).chain(gaps.iter().map(|gap| gap.old.end));
    gaps.iter().zip(ends).flat_map(|(gap, end)| [gap.old.start - end, gap.old.len(), gap.new.len()]).collect()
}

fn letter(colour: Colour) -> char {
    match colour {
        Colour::Plain => PLAIN,
        Colour::Comment => 'c',
        Colour::Keyword => 'k',
        Colour::String => 's',
        Colour::Number => 'n',
        Colour::Call => 'f',
    }
}

/// Writes a value for each byte of a text as runs. Plain text at the end needs none.
fn runs<T: Copy + Eq>(text: &str, values: &[T], letter: impl Fn(T) -> char) -> String {
    let end = values.iter().rposition(|&value| letter(value) != PLAIN).map_or(0, |last| last + 1);
    let (mut runs, mut start) = (String::new(), 0);
    for run in values[..end].chunk_by(T::eq) {
        push_run(&mut runs, text, start..start + run.len(), letter(run[0]));
        start += run.len();
    }
    runs
}

fn token_runs(code: &Highlighted) -> String {
    let (mut runs, mut end) = (String::new(), 0);
    for token in code.token_ranges() {
        if token.start > end {
            push_run(&mut runs, &code.text, end..token.start, PLAIN);
        }
        push_run(&mut runs, &code.text, token.start.max(end)..token.end, TOKEN);
        end = end.max(token.end);
    }
    runs
}

fn push_run(runs: &mut String, text: &str, bytes: Range<usize>, letter: char) {
    let length = text.get(bytes.clone()).map_or(bytes.len(), |part| part.encode_utf16().count());
    if length != 1 {
        let _ = write!(runs, "{length}");
    }
    runs.push(letter);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diff_is_coloured_and_marks_only_the_tokens_that_changed() {
        let excerpt = ExcerptJson::of_hunk("a.c", "-if (i <= n)\n+if (i < n)\n f(\"x\");\n", 7, 9);
        assert_eq!(excerpt.text, "if (i <= n)\nif (i < n)\nf(\"x\");");
        assert_eq!((&*excerpt.colours, &*excerpt.marks), ("2k10p2k9pfp3s", "6p2d10pd"));
        assert_eq!((&*excerpt.signs, excerpt.numbers), ("-+ ", vec![7, 9, 10]));
    }

    #[test]
    fn lines_that_a_diff_leaves_out_are_counted() {
        let line = |(number, role)| Line { number, role, text: "a;".into(), focus: 0..0 };
        let excerpt = ExcerptJson::new("a.c", &[(1, Role::Added), (14, Role::Context)].map(line), [0, 12]);
        assert_eq!((&*excerpt.text, &*excerpt.signs), ("a;\n12 more added\na;", "+\\ "));
    }

    #[test]
    fn runs_count_as_a_script_does_and_a_text_may_start_inside_a_comment() {
        assert_eq!(ExcerptJson::of_hunk("a.c", " it's 😀 */ x = 1;\n", 1, 1).colours, "10c5pn");
    }

    #[test]
    fn each_copy_lines_up_with_every_earlier_one() {
        let texts = ["a = 1;\nreturn a;", "b = 1;\nf();\nreturn a;", "c = 1;\nf();\nreturn c;"];
        let code = GroupCode::new(texts.map(|text| ("a.c", text.to_owned())));
        let copies = CopyJson::all(&code);
        assert_eq!(copies[0].tokens, "tptpttp6tptt");
        assert_eq!(copies[2].gaps, [vec![4, 0, 4], vec![]]);
    }
}
