//! The lexer's mode for JSX. Text between tags is one literal, whatever quotes or slashes it holds.

use memchr::{memchr, memchr3, memmem};
use rustc_hash::FxHashSet;

use super::scanner::Scanner;
use crate::language::SymbolCode;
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

impl<'a> Markup<'a> {
    /// Whether the lexer is inside an element.
    pub fn is_open(&self) -> bool {
        !self.modes.is_empty()
    }

    /// Reads the element that this `<` opens, up to its first code. In TypeScript the `<` may open
    /// a cast or type parameters instead.
    pub fn element(&mut self, scanner: &mut Scanner<'a>, at: usize) -> Option<usize> {
        let name = tag_name(scanner, at + 1);
        let rest = scanner.bytes[at + 1 + name.len()..].trim_ascii_start();
        let is_element = match (name, rest) {
            ([], [next, ..]) if *next != b'>' => false,
            (_, [b'/', b'>', ..]) => true,
            (b"const" | b"keyof" | b"readonly" | b"typeof" | b"new", _) => false,
            (_, [b'>' | b'<', ..]) => self.is_closed(scanner, name),
            (_, [b'{' | b'/', ..]) => true,
            (_, [next, ..]) => {
                scanner.vocabulary.in_word[usize::from(*next)] && !rest.starts_with(b"extends")
            }
            (_, []) => false,
        };
        is_element.then(|| {
            let inside = self.open_tag(scanner, at);
            self.read_markup(scanner, inside)
        })
    }

    /// Reads a brace, and the markup after it if it ends code in an element.
    pub fn brace(&mut self, scanner: &mut Scanner<'a>, at: usize) -> usize {
        let end = scanner.single(at);
        match (self.modes.last_mut(), scanner.bytes[at]) {
            (Some(Mode::Code(open)), b'{') => *open += 1,
            (Some(Mode::Code(0)), _) => {
                self.modes.pop();
                return self.read_markup(scanner, end);
            }
            (Some(Mode::Code(open)), _) => *open -= 1,
            _ => {}
        }
        end
    }

    fn is_closed(&mut self, scanner: &Scanner<'a>, name: &[u8]) -> bool {
        let names = || memmem::find_iter(scanner.bytes, "</").map(|at| tag_name(scanner, at + 2)).collect();
        self.closed.get_or_insert_with(names).contains(name)
    }

    fn open_tag(&mut self, scanner: &mut Scanner<'a>, at: usize) -> usize {
        let closing = scanner.bytes.get(at + 1) == Some(&b'/');
        self.modes.push(Mode::Tag { closing, angles: 0 });
        if closing { tag_operator(scanner, SymbolCode::END_TAG, at) } else { scanner.single(at) }
    }

    /// Reads until the outermost element ends or code begins.
    fn read_markup(&mut self, scanner: &mut Scanner<'a>, mut at: usize) -> usize {
        while at < scanner.bytes.len() {
            at = match self.modes.last() {
                Some(&Mode::Tag { closing, angles }) => self.in_tag(scanner, at, closing, angles),
                Some(Mode::Children) => self.in_children(scanner, at),
                Some(Mode::Code(_)) | None => break,
            };
        }
        at
    }

    fn in_tag(&mut self, scanner: &mut Scanner<'a>, at: usize, closing: bool, angles: u32) -> usize {
        let modes = &mut self.modes;
        match scanner.bytes[at..] {
            [..=b' ', ..] => return scanner.pass_lines(at, at + 1),
            [b'/', b'>', ..] => {
                modes.pop();
                return tag_operator(scanner, SymbolCode::EMPTY_TAG, at);
            }
            [b'/', ..] => return scanner.comment(at).unwrap_or_else(|| scanner.single(at)),
            [quote @ (b'"' | b'\''), ..] => {
                if let Some(length) = memchr(quote, &scanner.bytes[at + 1..]) {
                    return scanner.long_literal(at, at + length + 2);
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
            [byte, ..] if scanner.vocabulary.in_word[usize::from(byte)] => {
                let name = tag_name(scanner, at);
                return scanner.push(token_id(name), Kind::NAME, at, at + name.len());
            }
            _ => {}
        }
        scanner.single(at)
    }

    fn in_children(&mut self, scanner: &mut Scanner<'a>, at: usize) -> usize {
        let end =
            memchr3(b'<', b'{', b'}', &scanner.bytes[at..]).map_or(scanner.bytes.len(), |length| at + length);
        if matches!(scanner.bytes.get(end), None | Some(b'}')) {
            // The element never closes, so what follows is code.
            while self.modes.pop_if(|mode| !matches!(mode, Mode::Code(_))).is_some() {}
            return at;
        }
        let text = scanner.text[at..end].trim_ascii_start();
        let start = scanner.pass_lines(at, end - text.len());
        if !text.is_empty() {
            let words: Vec<&str> = text.split_ascii_whitespace().collect();
            scanner.push(
                token_id(words.join(" ").as_bytes()),
                Kind::LITERAL,
                start,
                start + text.trim_ascii_end().len(),
            );
        }
        scanner.pass_lines(start, end);
        if scanner.bytes[end] == b'<' {
            return self.open_tag(scanner, end);
        }
        self.modes.push(Mode::Code(0));
        scanner.single(end)
    }
}

fn tag_name<'a>(scanner: &Scanner<'a>, start: usize) -> &'a [u8] {
    let rest = &scanner.bytes[start..];
    let in_name = |byte: &&u8| scanner.vocabulary.in_word[usize::from(**byte)] || b"-.:".contains(byte);
    &rest[..rest.iter().take_while(in_name).count()]
}

fn tag_operator(scanner: &mut Scanner<'_>, code: SymbolCode, at: usize) -> usize {
    let symbol = scanner.vocabulary.symbol(code);
    scanner.push(symbol.id, symbol.kind, at, at + symbol.text.len())
}
