//! Cuts tokens into pieces: the declarations of a file or a type, or the statements of a block.
//! The rules cut only where they are sure: if two declarations stay in one piece, the grammar still finds both.

use std::ops::Range;

use super::brackets::Brackets;
use super::conditional::{HIDDEN, visible_kinds};
use super::limits::Skip;
use crate::language::{self, Language};
use crate::model::{Kind, ParsedFile, TokenSlice};

/// The most parameter declarations in an old-style C definition.
const MAX_DECLARATIONS: usize = 64;

/// Tokens, with what is known about them before parsing.
pub struct View<'a> {
    pub language: &'static Language,
    pub tokens: TokenSlice<'a>,
    /// The tokens' kinds, or [`HIDDEN`].
    pub kinds: Vec<Kind>,
    pub brackets: Brackets,
}

/// One declaration or statement.
#[derive(Clone, Debug)]
pub struct Piece {
    pub tokens: Range<usize>,
    /// What is inside the block that it ends with, if it ends with one.
    pub body: Option<Range<usize>>,
}

impl<'a> View<'a> {
    /// A view of some of a file's tokens. Its indices count from the first of them.
    pub fn new(file: &'a ParsedFile, range: Range<usize>) -> Result<Self, Skip> {
        let tokens = file.all_tokens().slice(range.clone());
        let kinds = visible_kinds(file, range)?;
        let brackets = Brackets::new(tokens, &kinds)?;
        Ok(Self { language: language::get(file.language), tokens, kinds, brackets })
    }

    pub fn partner(&self, bracket: usize) -> usize {
        self.brackets.partners[bracket] as usize
    }

    /// Whether this bracket follows a keyword such as `if`.
    pub fn is_condition(&self, open: usize) -> bool {
        open > 0
            && self.kinds[open - 1] != Kind::NAME
            && self.language.profile.pieces.conditions.has(self.tokens.ids[open - 1])
    }

    /// The kinds of token that open a block and that end a statement.
    fn delimiters(&self) -> (Kind, Kind) {
        match self.language.profile.tokens.indentation {
            true => (Kind::INDENT, Kind::NEWLINE),
            false => (Kind::OPEN_BRACE, Kind::SEMICOLON),
        }
    }

    /// What is inside the block that this token closes, if it closes one.
    pub fn block_closed_by(&self, close: usize) -> Option<Range<usize>> {
        let open = self.partner(close);
        (open < close && self.kinds[open] == self.delimiters().0).then_some(open + 1..close)
    }

    fn next_visible(&self, range: Range<usize>) -> Option<usize> {
        range.into_iter().find(|&at| self.kinds[at] != HIDDEN)
    }

    /// The pieces of a file or of a block's inside.
    pub fn pieces(&self, range: Range<usize>) -> Vec<Piece> {
        let mut pieces: Vec<Piece> = Vec::new();
        let mut from = range.start;
        while let Some(start) = self.next_visible(from..range.end) {
            let mut piece = self.piece(start, range.end);
            from = piece.tokens.end;
            if self.kinds[start] == Kind::OPEN_BRACE && self.language.profile.tokens.macros {
                let declarations =
                    pieces.iter().rev().take(MAX_DECLARATIONS).take_while(|it| it.body.is_none());
                if let Some(back) = declarations.into_iter().position(|it| self.is_old_style_header(it)) {
                    let header = pieces.len() - 1 - back;
                    piece.tokens.start = pieces[header].tokens.start;
                    pieces.truncate(header);
                }
            }
            pieces.push(piece);
        }
        pieces
    }

    fn piece(&self, start: usize, limit: usize) -> Piece {
        let (open_block, terminator) = self.delimiters();
        let (mut at, mut body, mut in_expression) = (start, None, false);
        loop {
            let kind = self.kinds[at];
            in_expression |= self.language.profile.pieces.expression_starts.has(self.tokens.ids[at]);
            let last = self.partner(at).clamp(at, limit - 1);
            if kind != terminator {
                body = self.block_closed_by(last).filter(|_| last > at);
            }
            // An unmatched brace is not part of any piece.
            let stray = last == at && (kind == open_block || kind == Kind::CLOSE_BRACE);
            let goes_on =
                |next| (in_expression && kind == open_block) || !self.is_boundary(start, last, next);
            match self.next_visible(last + 1..limit) {
                Some(next) if !stray && goes_on(next) => at = next,
                _ => return Piece { tokens: start..last + 1, body },
            }
        }
    }

    /// Whether the piece from `start` ends with `last`, given the token after it.
    fn is_boundary(&self, start: usize, last: usize, next: usize) -> bool {
        let profile = &self.language.profile;
        let (rules, ids, kind) = (&profile.pieces, self.tokens.ids, self.kinds[last]);
        let next_starts = || {
            let is_word = self.kinds[next].is_word() || profile.tokens.keywords.has(ids[next]);
            is_word || rules.starts.has(ids[next])
        };
        let ends = match kind {
            Kind::DEDENT => true,
            _ if kind == self.delimiters().1 => !rules.semicolons_in_headers,
            Kind::CLOSE_BRACE if !profile.tokens.indentation && !profile.tokens.line_breaks => next_starts(),
            _ if profile.tokens.line_breaks => {
                let breaks = self.tokens.spans[last].line < self.tokens.spans[next].line;
                let ends_operand = kind.is_word()
                    || rules.ends.has(ids[last])
                    || (kind.closes() && !self.is_condition(self.partner(last)));
                breaks && ends_operand && next_starts()
            }
            _ => last > start && rules.labels.has(ids[last - 1]) && self.tokens.text(last) == ":",
        };
        ends && !rules.continues.has(ids[next])
    }

    /// Whether a piece is like `int f(a, b) int a;`, the start of a K&R definition.
    fn is_old_style_header(&self, piece: &Piece) -> bool {
        let Range { start, end } = piece.tokens;
        (start + 1..end).filter(|&at| self.kinds[at] == Kind::OPEN_PAREN).any(|open| {
            let close = self.partner(open);
            let is_list = |at: usize| self.kinds[at] == [Kind::COMMA, Kind::NAME][(at - open) % 2];
            let declares = |next: usize| !self.kinds[next].opens() && self.kinds[next] != Kind::SEMICOLON;
            self.kinds[open - 1] == Kind::NAME
                && close > open + 1
                && (open + 1..close).all(is_list)
                && self.next_visible(close + 1..end).is_some_and(declares)
        })
    }
}
