//! Says which lines of a fix change behaviour. Only the functions, or the gaps between functions, that the
//! fix touches are lexed.

use std::ops::Range;
use std::sync::Arc;

use crate::edit::Revision;
use crate::model::{Fragment, ParsedFile};
use crate::parse;
use crate::syntax::{Syntax, outermost_functions};

/// A release's file, cut into sections: its outermost functions, and the gaps round them.
pub struct Sections<'a> {
    file: &'a ParsedFile,
    /// Each with the [positions](super::LineChange::position) that it covers.
    functions: Vec<(Range<u32>, &'a Fragment)>,
}

impl<'a> Sections<'a> {
    pub fn of(file: &'a ParsedFile) -> Self {
        let functions = outermost_functions(file).map(|(_, it)| (2 * it.start_line..2 * it.end_line + 1, it));
        Self { file, functions: functions.collect() }
    }

    /// The positions of the section that holds one, and its function if it is one.
    fn at(&self, position: u32) -> (Range<u32>, Option<&'a Fragment>) {
        let next = self.functions.partition_point(|function| function.0.end <= position);
        match self.functions.get(next) {
            Some((positions, function)) if positions.contains(&position) => {
                (positions.clone(), Some(function))
            }
            after => {
                let start = self.functions[..next].last().map_or(0, |before| before.0.end);
                (start..after.map_or(u32::MAX, |after| after.0.start), None)
            }
        }
    }

    /// The positions of the sections from that of `first` to that of `last`.
    pub fn round(&self, first: u32, last: u32) -> Range<u32> {
        self.at(first).0.start..self.at(last).0.end
    }
}

/// Some sections before and after a fix.
pub struct Excerpt {
    pub positions: Range<u32>,
    /// Each version's first line, from 0, and its tokens. There are none if the lexer refuses one.
    versions: Option<[(u32, Arc<ParsedFile>); 2]>,
    /// Whether it is one function, whose normal forms show that it does the same.
    keeps_behaviour: bool,
}

impl Excerpt {
    /// `versions` are the two texts of the file, each with the lines that have these positions.
    pub fn new(sections: &Sections<'_>, positions: Range<u32>, versions: [(&str, Range<u32>); 2]) -> Self {
        let [old, new] = versions.map(|(text, lines)| {
            let mut starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
            let mut skip = |count: usize, from: usize| {
                count.checked_sub(1).map_or(from, |nth| starts.nth(nth).unwrap_or(text.len()))
            };
            let start = skip(lines.start as usize, 0);
            let own = text[start..skip(lines.len(), start)].trim_start_matches([' ', '\t']);
            parse::lex(sections.file.language, own.as_bytes(), None)
                .ok()
                .map(|lexed| (lines.start, Arc::new(lexed)))
        });
        let versions: Option<[_; 2]> = old.zip(new).map(Into::into);
        let (own, function) = sections.at(positions.start);
        let keeps_behaviour = function.zip(versions.as_ref()).filter(|_| own == positions).is_some_and(
            |(function, versions)| {
                let [old, new] = versions.each_ref().map(|version| &version.1);
                let lowered = |file: &Arc<ParsedFile>| {
                    Syntax::of(
                        file,
                        &Fragment { tokens: 0..file.tokens.ids.len() as u32, ..function.clone() },
                    )
                };
                old.tokens.ids == new.tokens.ids
                    || (!old.tokens.ids.is_empty() && !new.tokens.ids.is_empty())
                        && Revision::new(&lowered(old), &lowered(new))
                            .edits
                            .iter()
                            .all(|edit| edit.kind.is_none())
            },
        );
        Self { positions, versions, keeps_behaviour }
    }

    /// The ids of the tokens that start on some lines of the old (0) or the new (1) version.
    fn tokens(&self, side: usize, lines: Range<u32>) -> Option<&[u32]> {
        let (first, file) = &self.versions.as_ref()?[side];
        let index = |line: u32| file.tokens.spans.partition_point(|span| first + span.line <= line);
        Some(&file.tokens.ids[index(lines.start)..index(lines.end)])
    }

    /// Whether putting the `new` lines in place of the `old` may change behaviour.
    pub fn changes(&self, old: Range<u32>, new: Range<u32>) -> bool {
        !self.keeps_behaviour && self.tokens(0, old).is_none_or(|old| Some(old) != self.tokens(1, new))
    }

    /// Whether a line holds more than a comment.
    pub fn has_code(&self, side: usize, line: u32) -> bool {
        self.tokens(side, line..line + 1).is_none_or(|tokens| !tokens.is_empty())
    }
}
