//! Carries an edit over to a copy's text, with the copy's names, indentation and line ends.

use std::ops::Range;

use super::align::Names;
use super::assess::{Company, Part, Unit, stands_between_functions};
use super::change::Rewrite;
use super::code::Code;
use super::cosmetic::declared_name;
use super::text::{bytes_of, gap, indent, line_end, line_start};
use crate::model::{Kind, Patch, Splice};
use crate::parse;
use crate::similarity::diff;

/// The unchanged lines on either side of a splice, as many as `git apply` expects.
const CONTEXT_LINES: usize = 3;

/// Bytes of the copy, and the text that takes their place.
type Replacement = (Range<usize>, String);

/// The patch, unless the edit needs something that the copy lacks or the result would not parse.
pub fn carry(rewrite: &Rewrite<'_>, company: &Company<'_>, names: &Names, unit: &Unit<'_>) -> Option<Patch> {
    let carrier = Carrier { old: &rewrite.old, new: &rewrite.new, copy: &unit.code, names };
    let parts = &company.parts;
    let in_order = parts.windows(2).all(|pair| pair[0].tokens.end <= pair[1].tokens.start);
    let exact = parts.iter().all(|part| part.tokens.len() == part.edit.old.len() && carrier.fits(part));
    if !(company.whole && in_order && exact && carrier.is_balanced(parts) && carrier.has_names(parts, unit)) {
        return None;
    }
    let mut replacements: Vec<Replacement> = parts.iter().filter_map(|part| carrier.replace(part)).collect();
    replacements.extend(parts.windows(2).flat_map(|pair| carrier.shift_between(&pair[0], &pair[1])));
    replacements.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));

    let source = unit.code.tokens.source;
    let whole = bytes_of(&unit.code, &(0..unit.code.len()))?;
    let (mut start, mut end) = (line_start(source, whole.start), line_end(source, whole.end));
    let before = &source[start..end];
    let crlf = before.contains("\r\n");
    let (mut after, mut done) = (String::new(), start);
    for (bytes, text) in replacements {
        after.push_str(source.get(done..bytes.start)?);
        let text = text.replace("\r\n", "\n");
        after.push_str(&if crlf { text.replace('\n', "\r\n") } else { text });
        done = bytes.end;
    }
    after.push_str(source.get(done..end)?);
    if !carrier.is_sound(parts, unit, before, &after) {
        return None;
    }

    let (head, tail) = (start, end);
    let mut first_line = unit.code.line(0);
    for _ in 0..CONTEXT_LINES {
        if start > 0 {
            (start, first_line) = (line_start(source, start - 1), first_line - 1);
        }
        end = line_end(source, end);
    }
    lay_out(&source[start..end], &[&source[start..head], &after, &source[tail..end]].concat(), first_line)
}

/// The lines that differ between two texts, with context.
fn lay_out(before: &str, after: &str, first_line: u32) -> Option<Patch> {
    let [before, after] = [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let hunks = diff(&before, &after);
    let start = hunks.first()?.old.start.saturating_sub(CONTEXT_LINES);
    let end = (hunks.last()?.old.end + CONTEXT_LINES).min(before.len());
    let owned = |lines: &[&str]| lines.iter().map(|&line| line.to_owned()).collect();
    let splices = hunks.into_iter().map(|hunk| Splice {
        start_line: first_line + hunk.old.start as u32,
        removed: hunk.old.len() as u32,
        added: owned(&after[hunk.new]),
    });
    Some(Patch {
        start_line: first_line + start as u32,
        lines: owned(&before[start..end]),
        splices: splices.collect(),
    })
}

/// The column that some blanks reach, with tab stops every eight.
fn width(blanks: &str) -> usize {
    blanks.bytes().fold(0, |width, blank| if blank == b'\t' { width / 8 * 8 + 8 } else { width + 1 })
}

struct Carrier<'a> {
    old: &'a Code<'a>,
    new: &'a Code<'a>,
    copy: &'a Code<'a>,
    names: &'a Names,
}

impl Carrier<'_> {
    /// Whether the copy has braces and the heads of branches where the old code had. Where it differs, the
    /// same tokens would end up in another block.
    fn fits(&self, part: &Part<'_>) -> bool {
        let shape = |code: &Code<'_>, tokens: &Range<usize>| {
            let governed = matches!(code.text_before(tokens.start), ")" | "else") && !code.by_line;
            (governed, code.text(tokens.end) == "else", code.text(tokens.end) == "{")
        };
        let ends_block = self.old.text(part.edit.old.end) == "}" && self.copy.text(part.tokens.end) != "}";
        let unbraced = || {
            let before = self.copy.statements(part.tokens.start.saturating_sub(64)..part.tokens.start);
            before.iter().nth_back(1).is_some_and(|head| matches!(self.copy.text(head.end - 1), ")" | "else"))
                && self.copy.text_before(part.tokens.start) == ";"
        };
        shape(self.old, &part.edit.old) == shape(self.copy, &part.tokens) && !(ends_block && unbraced())
    }

    fn is_balanced(&self, parts: &[Part<'_>]) -> bool {
        let opened = |part: &Part<'_>| {
            self.new.balance(part.edit.new.clone()).0 - self.copy.balance(part.tokens.clone()).0
        };
        parts.iter().map(opened).sum::<i32>() == 0
    }

    /// Whether the copy can see every variable and label that the added code uses.
    fn has_names(&self, parts: &[Part<'_>], unit: &Unit<'_>) -> bool {
        let new = self.new;
        let added = || parts.iter().flat_map(|part| part.edit.new.clone());
        let statements = parts.iter().flat_map(|part| new.statements(part.edit.new_statements.clone()));
        let declared = statements.filter_map(|statement| declared_name(new, statement));
        let bound = added().filter(|&at| {
            matches!(new.text(at + 1), ":" | ":=" | "in" | "as" | "=>" | "->")
                && new.text_before(at) != "?"
                && !new.is_name(at + 2)
                || new.is_name(at.wrapping_sub(1))
                || matches!(new.text_before(at), "as" | "for")
                || (new.by_line && matches!(new.text(at + 1), "=" | ":="))
        });
        let own: Vec<u32> = declared.chain(bound).map(|at| new.id(at)).collect();
        added().filter(|&at| new.is_variable(at)).all(|at| {
            let id = self.names.map(new.id(at));
            own.contains(&new.id(at))
                || self.copy.tokens.ids.contains(&id)
                || stands_between_functions(&unit.file.parsed, id)
        })
    }

    /// Whether the patched text has the tokens that were meant, and no more parse errors than before.
    fn is_sound(&self, parts: &[Part<'_>], unit: &Unit<'_>, before: &str, after: &str) -> bool {
        let language = unit.file.parsed.language;
        let mut expected: Vec<Kind> = self.copy.tokens.kinds.to_vec();
        for part in parts.iter().rev() {
            expected
                .splice(part.tokens.clone(), self.new.tokens.kinds[part.edit.new.clone()].iter().copied());
        }
        let as_meant = parse::lex(language, after.as_bytes()).is_ok_and(|lexed| {
            lexed.tokens.kinds.windows(expected.len().max(1)).any(|kinds| kinds == expected)
        });
        as_meant && {
            let errors = parse::error_count(language, after);
            errors == 0 || (errors < u32::MAX && errors <= parse::error_count(language, before))
        }
    }

    /// Bytes of the new code, with the names among `tokens` spelt as in the copy.
    fn spell(&self, bytes: Range<usize>, tokens: Range<usize>) -> String {
        let source = self.new.tokens.source;
        let (mut text, mut done) = (String::new(), bytes.start);
        for at in tokens.filter(|&at| self.new.is_name(at)) {
            if let Some(counterpart) = self.names.get(self.new.id(at)) {
                let span = self.new.tokens.spans[at];
                text.push_str(&source[done..span.start as usize]);
                text.push_str(self.copy.text(counterpart.token));
                done = span.end as usize;
            }
        }
        text + &source[done..bytes.end]
    }

    /// Gives every line of `text` that starts after a line end the indentation of the copy.
    fn reindent(&self, text: &str, part: &Part<'_>) -> String {
        let (old, copy) = (self.old.tokens.source, self.copy.tokens.source);
        let (here, there) = (gap(self.old, part.edit.old.start), gap(self.copy, part.tokens.start));
        let first = text.split('\n').skip(1).find(|line| !line.trim().is_empty()).map(|line| indent(line, 0));
        let next = (indent(old, here.end), indent(copy, there.end));
        let previous = (indent(old, here.start), indent(copy, there.start));
        let (from, to) = if first != Some(next.0) && first == Some(previous.0) { previous } else { next };
        let mut lines = text.split('\n');
        let mut result = lines.next().unwrap_or_default().to_owned();
        let count = text.matches('\n').count();
        for (number, line) in (1..).zip(lines) {
            result.push('\n');
            let depth = indent(line, 0).len();
            match line.strip_prefix(from) {
                _ if line.trim().is_empty() && (number < count || line.is_empty()) => {}
                _ if line.starts_with('#') && depth == 0 => result.push_str(line),
                Some(rest) => result.extend([to, rest]),
                None => {
                    let column = (width(to) + width(&line[..depth])).saturating_sub(width(from));
                    let tabs = if copy.contains("\n\t") { column / 8 } else { 0 };
                    result.extend([&"\t".repeat(tabs), &" ".repeat(column - 8 * tabs), &line[depth..]]);
                }
            }
        }
        result
    }

    fn replace(&self, part: &Part<'_>) -> Option<Replacement> {
        let (went, came) = (bytes_of(self.copy, &part.tokens), bytes_of(self.new, &part.edit.new));
        let breaks = |code: &Code<'_>, at: usize| code.tokens.source[gap(code, at)].contains('\n');
        let own_lines =
            |code: &Code<'_>, tokens: &Range<usize>| breaks(code, tokens.start) && breaks(code, tokens.end);
        match (went, came) {
            (None, None) => None,
            (Some(went), None) if own_lines(self.copy, &part.tokens) => {
                let source = self.copy.tokens.source;
                Some((line_start(source, went.start)..line_end(source, went.end), String::new()))
            }
            (None, Some(came))
                if own_lines(self.new, &part.edit.new) && own_lines(self.copy, &part.tokens) =>
            {
                Some(self.insert_lines(part, came))
            }
            (went, came) => Some(self.replace_within_lines(part, went, came)),
        }
    }

    /// Inserts whole lines, with the comment and the blank line that came with them.
    fn insert_lines(&self, part: &Part<'_>, came: Range<usize>) -> Replacement {
        let (new, copy) = (self.new.tokens.source, self.copy.tokens.source);
        let above = gap(self.new, part.edit.new.start);
        let comment = new[line_end(new, above.start).min(came.start)..came.start].trim();
        let old_gap = &self.old.tokens.source[gap(self.old, part.edit.old.start)];
        let start = match new[above.clone()].find(comment).filter(|_| !old_gap.contains(comment)) {
            Some(offset) => above.start + offset,
            None => came.start,
        };
        let lines = self.spell(line_start(new, start)..line_end(new, came.end), part.edit.new.clone());
        let lines = self.reindent(&format!("\n{lines}"), part).split_off(1);

        let site = gap(self.copy, part.tokens.start);
        let blank = |gap: &str| {
            gap.split('\n').skip(1).take(gap.matches('\n').count() - 1).any(|l| l.trim().is_empty())
        };
        let below = gap(self.new, part.edit.new.end);
        let (early, late) = (line_end(copy, site.start), line_start(copy, site.end));
        let (at, text) = match (blank(&new[above]), blank(&new[below]), blank(&copy[site])) {
            (true, false, _) => (late, lines),
            (true, true, true) => (early, format!("\n{lines}")),
            (false, true, false) => (early, lines + "\n"),
            _ => (early, lines),
        };
        (at..at, text)
    }

    fn replace_within_lines(
        &self,
        part: &Part<'_>,
        went: Option<Range<usize>>,
        came: Option<Range<usize>>,
    ) -> Replacement {
        let (new, copy) = (self.new.tokens.source, self.copy.tokens.source);
        let (before, after) = (gap(self.copy, part.tokens.start), gap(self.copy, part.tokens.end));
        let (lead, trail) =
            (&new[gap(self.new, part.edit.new.start)], &new[gap(self.new, part.edit.new.end)]);
        // The copy keeps its line breaks and comments; plain spacing follows the edit.
        let plain = |gap: &Range<usize>| copy[gap.clone()].chars().all(|c| c == ' ' || c == '\t');
        let spacing = |gap: &str| match gap.rfind('\n') {
            Some(end) => gap[end..].to_owned(),
            None => " ".repeat(usize::from(!gap.is_empty())),
        };
        let text = came.map(|came| self.spell(came, part.edit.new.clone()));
        let (bytes, text) = match (went, text) {
            (None, Some(text)) if plain(&before) => (before, spacing(lead) + &text + &spacing(trail)),
            (None, Some(text)) if !lead.contains('\n') => (before.start..before.start, spacing(lead) + &text),
            (None, Some(text)) => (before.end..before.end, text + &spacing(trail)),
            (Some(went), Some(text)) => {
                let (start, lead) =
                    if plain(&before) { (before.start, spacing(lead)) } else { (went.start, String::new()) };
                let (end, trail) =
                    if plain(&after) { (after.end, spacing(trail)) } else { (went.end, String::new()) };
                (start..end, lead + &text + &trail)
            }
            (_, None) if !plain(&after) => (before.start..after.start, String::new()),
            (_, None) if !plain(&before) => (before.end..after.end, String::new()),
            (_, None) => (before.start..after.end, spacing(lead)),
        };
        (bytes, self.reindent(&text, part))
    }

    /// Indents the lines between two parts as the edit did, where it put a block round them or took one away.
    fn shift_between(&self, first: &Part<'_>, second: &Part<'_>) -> Vec<Replacement> {
        let depth = |code: &Code<'_>, at: usize| {
            let gap = gap(code, at);
            code.tokens.source[gap.clone()]
                .contains('\n')
                .then(|| indent(code.tokens.source, gap.end).to_owned())
        };
        let (Some(was), Some(is)) =
            (depth(self.old, first.edit.old.end), depth(self.new, first.edit.new.end))
        else {
            return Vec::new();
        };
        let Some(kept) = bytes_of(self.copy, &(first.tokens.end..second.tokens.start)) else {
            return Vec::new();
        };
        let source = self.copy.tokens.source;
        let starts =
            std::iter::successors(Some(line_start(source, kept.start)), |&at| Some(line_end(source, at)));
        let shift = |at: usize| {
            let blanks = indent(source, at).len();
            let text = at + blanks;
            match is.strip_prefix(&was) {
                _ if source[text..].starts_with(['\r', '\n'])
                    || (blanks == 0 && source[text..].starts_with('#')) =>
                {
                    None
                }
                Some(more) => Some((text..text, more.to_owned())),
                None => Some((text - blanks.min(was.strip_prefix(&is)?.len())..text, String::new())),
            }
        };
        starts.take_while(|&at| at < kept.end).filter_map(shift).filter(|_| was != is).collect()
    }
}
