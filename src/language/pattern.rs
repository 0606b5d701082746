//! Short token patterns, which let a profile ask a cheap question about code without parsing it.

use std::ops::Range;

use serde::Deserialize;

use crate::model::{Kind, token_id};

#[derive(Clone, Copy, Debug)]
enum Term {
    /// `NAME`: any name.
    Name,
    /// `()`: parentheses with anything in them.
    Group,
    /// Any other text: that token.
    Token(u32),
}

#[derive(Debug)]
struct Pattern {
    terms: Vec<Term>,
    /// The id of the token that is searched for: a word if possible, since words are rarer.
    anchor: u32,
    /// How many tokens follow the anchor.
    tail: usize,
}

impl Pattern {
    fn new(text: &str) -> Option<Self> {
        let texts: Vec<&str> = text.split_whitespace().collect();
        let term = |&text: &&str| match text {
            "NAME" => Term::Name,
            "()" => Term::Group,
            _ => Term::Token(token_id(text.as_bytes())),
        };
        let last_group = texts.iter().rposition(|&text| text == "()").unwrap_or(0);
        let candidates = (last_group..texts.len()).filter(|&at| texts[at] != "NAME");
        let anchor = candidates.max_by_key(|&at| texts[at].starts_with(char::is_alphabetic))?;
        Some(Self {
            terms: texts.iter().map(term).collect(),
            anchor: token_id(texts[anchor].replace("()", ")").as_bytes()),
            tail: texts.len() - 1 - anchor,
        })
    }
}

/// Patterns such as `NAME () {`. Each has at least one term that is not `NAME`.
#[derive(Debug, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Patterns {
    patterns: Vec<Pattern>,
    /// By the low bits of a token's id: whether it may be an anchor.
    may_anchor: Box<[bool; FILTER]>,
}

const FILTER: usize = 4096;

impl Default for Patterns {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl From<Vec<String>> for Patterns {
    fn from(texts: Vec<String>) -> Self {
        let patterns: Vec<Pattern> = texts.iter().filter_map(|text| Pattern::new(text)).collect();
        let mut may_anchor = Box::new([false; FILTER]);
        for pattern in &patterns {
            may_anchor[pattern.anchor as usize % FILTER] = true;
        }
        Self { patterns, may_anchor }
    }
}

impl Patterns {
    /// The first token of each match within a range of tokens. `partners` gives each bracket's
    /// counterpart; `()` matches nothing where it is too short.
    pub fn find<'a>(
        &'a self,
        ids: &'a [u32],
        kinds: &'a [Kind],
        partners: &'a [u32],
        within: Range<usize>,
    ) -> impl Iterator<Item = usize> + 'a {
        let Range { start, end } = within;
        let back = move |after: usize, term: &Term| {
            let at = after.checked_sub(1).filter(|at| (start..end).contains(at))?;
            match *term {
                Term::Name => (kinds[at] == Kind::NAME).then_some(at),
                Term::Group if kinds[at] == Kind::CLOSE_PAREN => partners.get(at).map(|&open| open as usize),
                Term::Group => None,
                Term::Token(id) => (ids[at] == id).then_some(at),
            }
        };
        let searched = if self.patterns.is_empty() { &[] } else { &ids[within] };
        let anchors = (start..).zip(searched).filter(|&(_, &id)| self.may_anchor[id as usize % FILTER]);
        anchors.filter_map(move |(at, &id)| {
            let mut anchored = self.patterns.iter().filter(|pattern| pattern.anchor == id);
            anchored.find_map(|pattern| pattern.terms.iter().rev().try_fold(at + pattern.tail + 1, back))
        })
    }
}
