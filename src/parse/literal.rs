//! Finds where strings, numbers, regular expressions and block comments end.

use memchr::{memchr, memmem};

use crate::language::{Escape, Fence, StringRule, TokenRules};

/// How deep strings can stand in one another's interpolations.
const MAX_HOLES: usize = 32;

/// A scanner for literals that may turn out not to be any, such as an apostrophe in prose.
pub struct Literals<'a> {
    rules: &'a TokenRules,
    bytes: &'a [u8],
    /// The bytes left to look at. Failed scans are repeated, and this keeps their sum linear.
    budget: usize,
    /// Whether some scan ran into the end of the file.
    pub reached_end: bool,
}

impl<'a> Literals<'a> {
    pub fn new(rules: &'a TokenRules, bytes: &'a [u8]) -> Self {
        Self { rules, bytes, budget: 16 * bytes.len() + (1 << 16), reached_end: false }
    }

    pub fn gave_up(&self) -> bool {
        self.budget == 0
    }

    fn look(&mut self, at: usize) -> Option<u8> {
        self.budget = self.budget.checked_sub(1)?;
        self.reached_end |= at >= self.bytes.len();
        self.bytes.get(at).copied()
    }

    /// The end of the string or character literal that starts here, if one does and it closes.
    pub fn string_end(&mut self, start: usize) -> Option<usize> {
        self.look(start)?;
        self.nested_string_end(start, 0)
    }

    fn nested_string_end(&mut self, start: usize, depth: usize) -> Option<usize> {
        let (rules, rest) = (self.rules, &self.bytes[start..]);
        let opens = |open: &&str| match rules.any_case_prefixes {
            true => rest.get(..open.len()).is_some_and(|text| text.eq_ignore_ascii_case(open.as_bytes())),
            false => begins(rest, open),
        };
        let (rule, open) =
            rules.strings.iter().find_map(|rule| Some((rule, rule.open.iter().find(opens)?)))?;
        let inside = start + open.len();
        if let Some(fence) = rule.fence {
            return self.fenced_end(fence, inside);
        }
        if rule.one_character && rest.get(open.len()) != Some(&b'\\') {
            let (_, length) = bstr::decode_utf8(&self.bytes[inside..]);
            let fits =
                self.bytes.get(inside) != Some(&b'\n') && begins(&self.bytes[inside + length..], &rule.close);
            return fits.then_some(inside + length + rule.close.len());
        }
        let hole = rule.hole.as_deref().filter(|_| depth < MAX_HOLES);
        let with_holes = hole.and_then(|_| self.quoted_end(rule, hole, inside, depth));
        with_holes.or_else(|| self.quoted_end(rule, None, inside, depth))
    }

    fn quoted_end(
        &mut self,
        rule: &StringRule,
        hole: Option<&str>,
        mut at: usize,
        depth: usize,
    ) -> Option<usize> {
        let quote = *rule.close.as_bytes().first()?;
        loop {
            let byte = self.look(at)?;
            let rest = &self.bytes[at..];
            at = match byte {
                b'\\' if rule.escape == Escape::Backslash => {
                    continuation_end(self.bytes, at).unwrap_or(at + 2)
                }
                b'\n' if !rule.multiline => return None,
                _ if byte == quote && rule.escape == Escape::Doubled && rest.get(1) == Some(&quote) => at + 2,
                _ if byte == quote && begins(rest, &rule.close) => return Some(at + rule.close.len()),
                _ => match hole {
                    Some("{") if rest.starts_with(b"{{") => at + 2,
                    Some(hole) if begins(rest, hole) => self.hole_end(rule, at + hole.len(), depth)?,
                    _ => at + 1,
                },
            };
        }
    }

    /// The end of interpolated code: just past the `}` that matches the one before `at`.
    fn hole_end(&mut self, rule: &StringRule, mut at: usize, depth: usize) -> Option<usize> {
        let (mut open, mut previous) = (1, b'(');
        while open > 0 {
            let byte = self.look(at)?;
            let skipped = match byte {
                b'\n' if !rule.multiline => return None,
                b'"' | b'\'' | b'`' | b'@' | b'$' => self.nested_string_end(at, depth + 1),
                b'/' if self.rules.regex_literals => match self.bytes.get(at + 1) {
                    Some(b'/') => Some(self.find(at, b"\n")?),
                    Some(b'*') => Some(self.find(at + 2, b"*/")?),
                    _ => b"(,=:!&|?".contains(&previous).then(|| self.regex_end(at)).flatten(),
                },
                _ => None,
            };
            open += i32::from(byte == b'{') - i32::from(byte == b'}');
            previous = if byte.is_ascii_whitespace() { previous } else { byte };
            at = skipped.unwrap_or(at + 1);
        }
        Some(at)
    }

    fn fenced_end(&mut self, fence: Fence, inside: usize) -> Option<usize> {
        let bytes = self.bytes;
        let run = |from: usize, of: u8| bytes[from..].iter().take_while(|&&byte| byte == of).count();
        match fence {
            Fence::Hashes => {
                let hashes = &bytes[inside - 1..][..run(inside - 1, b'#')];
                let quote = inside - 1 + hashes.len();
                (bytes.get(quote) == Some(&b'"')).then(|| self.find(quote + 1, &[b"\"", hashes].concat()))?
            }
            Fence::Delimiter => {
                let length = memchr(b'(', &bytes[inside..bytes.len().min(inside + 17)])?;
                self.find(inside + length, &[b")", &bytes[inside..inside + length], b"\""].concat())
            }
            Fence::Quotes => {
                let more = run(inside, b'"');
                self.find(inside + more, &bytes[inside - 3..inside + more])
            }
        }
    }

    /// The offset just past the next `text`.
    fn find(&mut self, from: usize, text: &[u8]) -> Option<usize> {
        let rest = &self.bytes[from..];
        let found = memmem::find(rest, text);
        self.budget = self.budget.saturating_sub(found.unwrap_or(rest.len()) + text.len());
        self.reached_end |= found.is_none();
        found.map(|length| from + length + text.len())
    }

    /// The end of the regular expression that starts here, flags included, if it closes on its line.
    pub fn regex_end(&mut self, start: usize) -> Option<usize> {
        let (mut at, mut in_class) = (start + 1, false);
        loop {
            match self.look(at)? {
                b'\n' => return None,
                b'\\' if self.bytes.get(at + 1) != Some(&b'\n') => at += 1,
                byte @ (b'[' | b']') => in_class = byte == b'[',
                b'/' if !in_class => break,
                _ => {}
            }
            at += 1;
        }
        Some(at + 1 + self.bytes[at + 1..].iter().take_while(|byte| byte.is_ascii_lowercase()).count())
    }
}

/// `starts_with` for the short texts of a profile, where a call to `memcmp` would cost more.
#[inline]
pub fn begins(bytes: &[u8], text: &str) -> bool {
    bytes.len() >= text.len() && text.bytes().zip(bytes).all(|(wanted, &byte)| wanted == byte)
}

/// The end of the spaces and tabs from here.
pub fn blanks_end(bytes: &[u8], from: usize) -> usize {
    from + bytes[from..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

/// The start of the next line, if this is a backslash that ends its own.
pub fn continuation_end(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes.get(at..)? {
        [b'\\', b'\n', ..] => Some(at + 2),
        [b'\\', b'\r', b'\n', ..] => Some(at + 3),
        _ => None,
    }
}

/// The end of the block comment that starts here. One that never closes runs to the end.
pub fn block_comment_end(bytes: &[u8], start: usize, rules: &TokenRules) -> Option<usize> {
    let [open, close] = rules.block_comment.as_ref().filter(|[open, _]| begins(&bytes[start..], open))?;
    let (&first, &last) = (open.as_bytes().first()?, close.as_bytes().last()?);
    // Looking for the closer's last byte passes over the rows of stars that comments are full of.
    let (mut unread, mut at, mut depth) = (start + open.len(), start + open.len(), 1);
    while let Some(length) = memchr::memchr2(first, last, &bytes[at..]) {
        at += length + 1;
        if bytes[unread..at].ends_with(close.as_bytes()) {
            (unread, depth) = (at, depth - 1);
        } else if rules.nested_comments && begins(&bytes[at - 1..], open) {
            at += open.len() - 1;
            (unread, depth) = (at, depth + 1);
        }
        if depth == 0 {
            return Some(at);
        }
    }
    Some(bytes.len())
}

/// The end of the number that starts here.
pub fn number_end(bytes: &[u8], start: usize, rules: &TokenRules) -> usize {
    let byte = |at: usize| bytes.get(at).copied().unwrap_or(b' ');
    let in_word = |at: usize| byte(at).is_ascii_alphanumeric() || byte(at) == b'_';
    let exponent = if byte(start + 1).eq_ignore_ascii_case(&b'x') { b'p' } else { b'e' };
    let (mut at, mut has_point) = (start + 1, bytes[start] == b'.');
    loop {
        let goes_on = match byte(at) {
            // The point of `1.f` and `1.e5` belongs to the number; that of `1..2` and `1.max(2)` does not.
            b'.' if !has_point => {
                has_point = true;
                match byte(at + 1).to_ascii_lowercase() {
                    b'e' => byte(at + 2).is_ascii_digit() || matches!(byte(at + 2), b'+' | b'-'),
                    b'f' | b'd' | b'l' => !in_word(at + 2),
                    next => next != b'.' && next != b'_' && !next.is_ascii_alphabetic(),
                }
            }
            b'+' | b'-' => {
                byte(at - 1).to_ascii_lowercase() == exponent
                    && byte(at + 1).is_ascii_digit()
                    && (exponent == b'p' || !byte(at - 2).is_ascii_alphabetic())
            }
            other if rules.digit_separator == Some(char::from(other)) => byte(at + 1).is_ascii_hexdigit(),
            _ => in_word(at),
        };
        if !goes_on {
            return at;
        }
        at += 1;
    }
}
