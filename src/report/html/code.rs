//! Source text with its syntax colours and its differing tokens, from the analysis's own lexer.
//!
//! Both are written as runs such as `4p2k`: a length in UTF-16 units, as a script counts, and a letter.

use std::fmt::Write;
use std::ops::Range;

use serde::Serialize;

use crate::genealogy::to_line_starts;
use crate::model::{Kind, TokenSlice, Tokens};
use crate::similarity::{self, Hunk};
use crate::{language, parse};

/// Neither coloured nor marked.
const PLAIN: u8 = b'p';
const COMMENT: u8 = b'c';
const KEYWORD: u8 = b'k';
const STRING: u8 = b's';
const NUMBER: u8 = b'n';
const CALL: u8 = b'f';
/// A token that the other side lacks.
const DIFFERS: u8 = b'd';
/// A name or literal whose counterpart is spelt otherwise.
const RENAMED: u8 = b'r';
/// The length of what is put before a text to start the lexer in the right state.
const LEAD: u32 = 2;

/// A line of a diff or of a file.
pub struct Line<'a> {
    /// ` `, `-` or `+` as in a diff; `!` where an edit is lacking; `\` for a remark that is no code.
    pub sign: char,
    pub number: u32,
    pub text: &'a str,
    /// Bytes of `text` to mark, beside those in which the two sides of a diff differ.
    pub focus: Range<usize>,
}

/// A few lines of code.
#[derive(Serialize)]
pub struct Excerpt {
    text: String,
    colours: String,
    marks: String,
    signs: String,
    numbers: Vec<u32>,
}

impl Excerpt {
    /// About how much JSON comes of this many bytes of code.
    pub fn cost(bytes: usize) -> usize {
        100 + bytes * 7 / 4
    }

    /// Colours the lines of a file at `path`, and marks what its `-` and `+` lines do not share.
    pub fn new(path: &str, lines: &[Line<'_>]) -> Self {
        let text = lines.iter().map(|line| line.text).collect::<Vec<_>>().join("\n");
        let (mut colours, mut marks) = (vec![PLAIN; text.len()], vec![PLAIN; text.len()]);
        let has = |sign: char| lines.iter().any(|line| line.sign == sign);
        // Each side is lexed with the other's lines blanked, so that both have the offsets of `text`.
        let mut side = |sign: char, other: char| {
            let mut blanked = String::with_capacity(text.len() + 1);
            for line in lines {
                match line.sign == other || line.sign == '\\' {
                    true => blanked.extend(std::iter::repeat_n(' ', line.text.len())),
                    false => blanked.push_str(line.text),
                }
                blanked.push('\n');
            }
            blanked.pop();
            let tokens = colour(path, &blanked, &mut colours);
            let is_own = |&at: &usize| {
                lines.get(tokens.spans[at].line as usize - 1).is_some_and(|line| line.sign == sign)
            };
            (0..tokens.ids.len()).filter(is_own).map(|at| (tokens.ids[at], bytes(&tokens, at))).unzip()
        };
        let old: (Vec<u32>, Vec<Range<usize>>) = if has('-') { side('-', '+') } else { Default::default() };
        let new = side('+', '-');
        if !old.0.is_empty() && !new.0.is_empty() {
            for hunk in similarity::diff(&old.0, &new.0) {
                for spans in [&old.1[hunk.old], &new.1[hunk.new]] {
                    if let (Some(first), Some(last)) = (spans.first(), spans.last()) {
                        fill(&mut marks, first.start..last.end, DIFFERS);
                    }
                }
            }
        }
        let mut start = 0;
        for line in lines {
            fill(&mut marks, start + line.focus.start..start + line.focus.end, DIFFERS);
            start += line.text.len() + 1;
        }
        Self {
            colours: runs(&text, &colours),
            marks: runs(&text, &marks),
            signs: lines.iter().map(|line| line.sign).collect(),
            numbers: lines.iter().map(|line| line.number).collect(),
            text,
        }
    }

    /// The same for the body of a unified diff that starts at these old and new lines.
    pub fn of_diff(path: &str, diff: &str, mut old: u32, mut new: u32) -> Self {
        let mut lines = Vec::new();
        for (sign, text) in diff.lines().filter_map(|line| line.split_at_checked(1)) {
            let sign = sign.chars().next().unwrap_or(' ');
            lines.push(Line { sign, number: if sign == '-' { old } else { new }, text, focus: 0..0 });
            // A remark such as `\ 12 more added` stands for that many lines.
            let skipped = text.split_whitespace().next().and_then(|count| count.parse().ok()).unwrap_or(0);
            match sign {
                '\\' if text.ends_with("removed") => old += skipped,
                '\\' => new += skipped,
                '-' => old += 1,
                '+' => new += 1,
                _ => (old, new) = (old + 1, new + 1),
            }
        }
        Self::new(path, &lines)
    }
}

/// One copy's code, and how it compares with the first copy of its group.
#[derive(Serialize)]
pub struct Copy<'a> {
    text: &'a str,
    colours: String,
    /// The marks on the first copy, and on this one.
    marks: [String; 2],
    /// The lines that stand side by side, counted from zero in the first copy and in this one.
    anchors: Vec<[u32; 2]>,
}

/// Compares each of a group's copies, given as (path, text), with the first.
pub fn compare<'a>(copies: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<Copy<'a>> {
    let lex = |(path, text): (&str, &'a str)| {
        let text = text.trim_end();
        let mut colours = vec![PLAIN; text.len()];
        let tokens = colour(path, text, &mut colours);
        (Copy { text, colours: runs(text, &colours), marks: Default::default(), anchors: Vec::new() }, tokens)
    };
    let (mut copies, tokens): (Vec<Copy<'_>>, Vec<Tokens>) = copies.map(lex).unzip();
    for at in 1..copies.len() {
        let (a, b) = (&tokens[0], &tokens[at]);
        let mut verdicts = [a, b].map(|side| vec![DIFFERS; side.ids.len()]);
        let mut anchors: Vec<[u32; 2]> = Vec::new();
        for (i, j) in counterparts(a, b) {
            let verdict = if a.ids[i] == b.ids[j] { PLAIN } else { RENAMED };
            (verdicts[0][i], verdicts[1][j]) = (verdict, verdict);
            let lines = [a.spans[i].line - 1, b.spans[j].line - 1];
            if anchors.last().is_none_or(|last| last[0] < lines[0] && last[1] < lines[1]) {
                anchors.push(lines);
            }
        }
        // Lines that follow an anchor in step need none of their own.
        anchors.dedup_by_key(|lines| lines[0].wrapping_sub(lines[1]));
        copies[at].marks = [mark(copies[0].text, a, &verdicts[0]), mark(copies[at].text, b, &verdicts[1])];
        copies[at].anchors = anchors;
    }
    copies
}

/// The tokens that correspond in two copies. A statement that only one has is left out as whole lines.
fn counterparts(a: &Tokens, b: &Tokens) -> Vec<(usize, usize)> {
    let [a, b] = [a, b].map(|Tokens { ids, kinds, spans }| TokenSlice { ids, kinds, spans, source: "" });
    let (mut gaps, mut next) = (Vec::new(), (0, 0));
    for (i, j) in similarity::align(a, b).into_iter().chain([(a.len(), b.len())]) {
        gaps.extend(((i, j) != next).then_some(Hunk { old: next.0..i, new: next.1..j }));
        next = (i + 1, j + 1);
    }
    similarity::matched(&to_line_starts(gaps, a, b), a.len())
}

/// The runs that give each token its verdict. Differing neighbours on a line share one mark.
fn mark(text: &str, tokens: &Tokens, verdicts: &[u8]) -> String {
    let mut marks = vec![PLAIN; text.len()];
    for (at, &verdict) in verdicts.iter().enumerate().filter(|(_, verdict)| **verdict != PLAIN) {
        let joins = at > 0
            && verdicts[at - 1..=at] == [DIFFERS; 2]
            && tokens.spans[at - 1].line == tokens.spans[at].line;
        let own = bytes(tokens, at);
        fill(&mut marks, if joins { bytes(tokens, at - 1).end } else { own.start }..own.end, verdict);
    }
    runs(text, &marks)
}

/// Lexes a text and writes its colours. A text that cannot be lexed has no tokens and stays plain.
fn colour(path: &str, text: &str, colours: &mut [u8]) -> Tokens {
    let starts_in_comment = text.find("*/").is_some_and(|end| !text[..end].contains(['"', '/']));
    let led = [if starts_in_comment { "/*" } else { "  " }, text].concat();
    let Some(file) = language::for_path(path).and_then(|language| parse::lex(language, led.as_bytes()).ok())
    else {
        return Tokens::default();
    };
    file.comments.iter().for_each(|comment| fill(colours, without_lead(comment.clone()), COMMENT));
    let tokens = file.tokens;
    for (at, &kind) in tokens.kinds.iter().enumerate() {
        let token = text.get(bytes(&tokens, at)).unwrap_or_default();
        let class = match kind {
            Kind::NAME if tokens.kinds.get(at + 1) == Some(&Kind::OPEN_PAREN) => CALL,
            Kind::NAME => continue,
            Kind::LITERAL if token.contains(['"', '\'', '`']) => STRING,
            Kind::LITERAL => NUMBER,
            _ if token.ends_with(char::is_alphabetic) => KEYWORD,
            _ => continue,
        };
        fill(colours, bytes(&tokens, at), class);
    }
    tokens
}

fn bytes(tokens: &Tokens, at: usize) -> Range<usize> {
    without_lead(tokens.spans[at].start..tokens.spans[at].end)
}

fn without_lead(range: Range<u32>) -> Range<usize> {
    range.start.saturating_sub(LEAD) as usize..range.end.saturating_sub(LEAD) as usize
}

fn fill(classes: &mut [u8], range: Range<usize>, class: u8) {
    classes.get_mut(range).unwrap_or_default().fill(class);
}

/// Writes a class for each byte of a text as runs. Plain text at the end needs none.
fn runs(text: &str, classes: &[u8]) -> String {
    let end = classes.iter().rposition(|&class| class != PLAIN).map_or(0, |last| last + 1);
    let (mut runs, mut start, ascii) = (String::new(), 0, text.is_ascii());
    for run in classes[..end].chunk_by(u8::eq) {
        let part = text.get(start..start + run.len()).filter(|_| !ascii);
        let length = part.map_or(run.len(), |part| part.encode_utf16().count());
        let _ = write!(runs, "{length}{}", char::from(run[0]));
        start += run.len();
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diff_is_coloured_and_marks_only_the_tokens_that_changed() {
        let excerpt = Excerpt::of_diff("a.c", "-if (i <= n)\n+if (i < n)\n f(\"x\");\n", 7, 9);
        assert_eq!(excerpt.text, "if (i <= n)\nif (i < n)\nf(\"x\");");
        assert_eq!((&*excerpt.colours, &*excerpt.marks), ("2k10p2k9p1f1p3s", "6p2d10p1d"));
        assert_eq!((&*excerpt.signs, excerpt.numbers), ("-+ ", vec![7, 9, 10]));
    }

    #[test]
    fn lines_that_a_diff_leaves_out_are_counted() {
        assert_eq!(Excerpt::of_diff("a.c", "+a;\n\\ 12 more added\n b;\n", 1, 1).numbers, [1, 2, 14]);
    }

    #[test]
    fn runs_count_as_a_script_does_and_a_text_may_start_inside_a_comment() {
        assert_eq!(Excerpt::of_diff("a.c", " it's 😀 */ x = 1;\n", 1, 1).colours, "10c5p1n");
    }

    #[test]
    fn copies_line_up_round_an_added_line_and_tell_new_names_from_new_code() {
        let copies =
            compare([("a.c", "a = 1;\nreturn a;\n"), ("b.c", "b = 1;\nf();\nreturn a;\n")].into_iter());
        assert_eq!(copies[1].anchors, [[0, 0], [1, 2]]);
        assert_eq!(copies[1].marks, ["1r", "1r6p4d"]);
    }
}
