//! The lexer's mode for JSX. Text between tags is one literal, whatever quotes or slashes it holds.

use memchr::{memchr, memchr3, memmem};
use rustc_hash::FxHashSet;

use super::lexer::Lexer;
use crate::language::Code;
use crate::model::{Kind, token_id};

#[derive(Clone, Copy)]
enum Mode {
    /// Between `<` or `</` and `>`, inside so many type arguments.
    Tag { closing: bool, angles: u32 },
    /// Between an opening and a closing tag.
    Children,
    /// Code in braces, with so many more braces open.
    Code(u32),
}

/// The lexer's state in markup.
#[derive(Default)]
pub struct Markup<'a> {
    modes: Vec<Mode>,
    /// The names that follow a `</` anywhere in the file.
    closed: Option<FxHashSet<&'a [u8]>>,
}

impl<'a> Lexer<'a> {
    /// Reads the element that this `<` opens, up to its first code. In TypeScript the `<` may open
    /// a cast or type parameters instead.
    pub fn element(&mut self, at: usize) -> Option<usize> {
        let name = self.tag_name(at + 1);
        let rest = self.bytes[at + 1 + name.len()..].trim_ascii_start();
        let is_element = match (name, rest) {
            ([], [next, ..]) if *next != b'>' => false,
            (_, [b'/', b'>', ..]) => true,
            (b"const" | b"keyof" | b"readonly" | b"typeof" | b"new", _) => false,
            (_, [b'>' | b'<', ..]) => self.is_closed(name),
            (_, [b'{' | b'/', ..]) => true,
            (_, [next, ..]) => self.vocabulary.in_word[usize::from(*next)] && !rest.starts_with(b"extends"),
            (_, []) => false,
        };
        is_element.then(|| {
            let inside = self.open_tag(at);
            self.read_markup(inside)
        })
    }

    /// Reads a brace, and the markup after it if it ends code in an element.
    pub fn brace_in_markup(&mut self, at: usize) -> usize {
        let end = self.single(at);
        match (self.markup.modes.last_mut(), self.bytes[at]) {
            (Some(Mode::Code(open)), b'{') => *open += 1,
            (Some(Mode::Code(0)), _) => {
                self.markup.modes.pop();
                return self.read_markup(end);
            }
            (Some(Mode::Code(open)), _) => *open -= 1,
            _ => {}
        }
        end
    }

    fn tag_name(&self, start: usize) -> &'a [u8] {
        let rest = &self.bytes[start..];
        let in_name = |byte: &&u8| self.vocabulary.in_word[usize::from(**byte)] || b"-.:".contains(byte);
        &rest[..rest.iter().take_while(in_name).count()]
    }

    fn is_closed(&mut self, name: &[u8]) -> bool {
        let names = || memmem::find_iter(self.bytes, "</").map(|at| self.tag_name(at + 2)).collect();
        let closed = if self.markup.closed.is_none() { Some(names()) } else { self.markup.closed.take() };
        self.markup.closed = closed;
        self.markup.closed.as_ref().is_some_and(|closed| closed.contains(name))
    }

    fn open_tag(&mut self, at: usize) -> usize {
        let closing = self.bytes.get(at + 1) == Some(&b'/');
        self.markup.modes.push(Mode::Tag { closing, angles: 0 });
        if closing { self.tag_operator(Code::END_TAG, at) } else { self.single(at) }
    }

    fn tag_operator(&mut self, code: Code, at: usize) -> usize {
        let symbol = self.vocabulary.symbol(code);
        self.push(symbol.id, symbol.kind, at, at + symbol.text.len())
    }

    /// Reads until the outermost element ends or code begins.
    fn read_markup(&mut self, mut at: usize) -> usize {
        while at < self.bytes.len() {
            at = match self.markup.modes.last() {
                Some(&Mode::Tag { closing, angles }) => self.in_tag(at, closing, angles),
                Some(Mode::Children) => self.in_children(at),
                Some(Mode::Code(_)) | None => break,
            };
        }
        at
    }

    fn in_tag(&mut self, at: usize, closing: bool, angles: u32) -> usize {
        let modes = &mut self.markup.modes;
        match self.bytes[at..] {
            [..=b' ', ..] => return self.pass_lines(at, at + 1),
            [b'/', b'>', ..] => {
                modes.pop();
                return self.tag_operator(Code::EMPTY_TAG, at);
            }
            [b'/', ..] => return self.comment(at).unwrap_or_else(|| self.single(at)),
            [quote @ (b'"' | b'\''), ..] => {
                if let Some(length) = memchr(quote, &self.bytes[at + 1..]) {
                    return self.long_literal(at, at + length + 2);
                }
            }
            [b'{', ..] => modes.push(Mode::Code(0)),
            [byte @ (b'<' | b'>'), ..] => {
                modes.pop();
                match (byte, angles) {
                    (b'<', _) => modes.push(Mode::Tag { closing, angles: angles + 1 }),
                    (_, 1..) => modes.push(Mode::Tag { closing, angles: angles - 1 }),
                    _ if closing => drop(modes.pop()),
                    _ => modes.push(Mode::Children),
                }
            }
            // No tag holds one of these, so this was not a tag.
            [b';' | b'}', ..] => {
                modes.pop();
                return at;
            }
            [byte, ..] if self.vocabulary.in_word[usize::from(byte)] => {
                let name = self.tag_name(at);
                return self.push(token_id(name), Kind::NAME, at, at + name.len());
            }
            _ => {}
        }
        self.single(at)
    }

    fn in_children(&mut self, at: usize) -> usize {
        let end = memchr3(b'<', b'{', b'}', &self.bytes[at..]).map_or(self.bytes.len(), |length| at + length);
        if matches!(self.bytes.get(end), None | Some(b'}')) {
            // The element never closes, so what follows is code.
            while self.markup.modes.pop_if(|mode| !matches!(mode, Mode::Code(_))).is_some() {}
            return at;
        }
        let text = self.text[at..end].trim_ascii_start();
        let start = self.pass_lines(at, end - text.len());
        if !text.is_empty() {
            let words: Vec<&str> = text.split_ascii_whitespace().collect();
            self.push(
                token_id(words.join(" ").as_bytes()),
                Kind::LITERAL,
                start,
                start + text.trim_ascii_end().len(),
            );
        }
        self.pass_lines(start, end);
        if self.bytes[end] == b'<' {
            return self.open_tag(end);
        }
        self.markup.modes.push(Mode::Code(0));
        self.single(end)
    }
}
