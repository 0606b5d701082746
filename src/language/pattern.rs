//! Short token patterns, which let a profile ask a cheap question about code without parsing it.

use std::ops::Range;

use serde::Deserialize;

use crate::model::{Kind, token_id};

#[derive(Clone, Copy, Debug)]
enum Step {
    /// `NAME`: any name.
    Name,
    /// `()`: parentheses with anything in them.
    Group,
    /// Any other text: that token.
    Token(u32),
}

/// Patterns such as `NAME () {`. Each is matched backwards from its last step, which is not `NAME`.
#[derive(Debug, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Patterns {
    patterns: Vec<Vec<Step>>,
    /// By the low bits of a token's id: whether a pattern may end with it.
    may_end: Box<[bool; FILTER]>,
}

const FILTER: usize = 4096;

impl Default for Patterns {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl From<Vec<String>> for Patterns {
    fn from(texts: Vec<String>) -> Self {
        let step = |text: &str| match text {
            "NAME" => Step::Name,
            "()" => Step::Group,
            _ => Step::Token(token_id(text.as_bytes())),
        };
        let mut may_end = Box::new([false; FILTER]);
        for last in texts.iter().filter_map(|text| text.split_whitespace().last()) {
            may_end[token_id(last.trim_start_matches('(').as_bytes()) as usize % FILTER] = true;
        }
        let patterns = texts.iter().map(|text| text.split_whitespace().map(step).collect()).collect();
        Self { patterns, may_end }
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
        let first = within.start;
        let back = move |end: usize, step: &Step| {
            let at = end.checked_sub(1).filter(|&at| at >= first)?;
            match *step {
                Step::Name => (kinds[at] == Kind::NAME).then_some(at),
                Step::Group => {
                    partners.get(at).filter(|_| kinds[at] == Kind::CLOSE_PAREN).map(|&at| at as usize)
                }
                Step::Token(id) => (ids[at] == id).then_some(at),
            }
        };
        let searched = if self.patterns.is_empty() { &[] } else { &ids[within] };
        let ends = searched.iter().enumerate().filter(|&(_, &id)| self.may_end[id as usize % FILTER]);
        ends.filter_map(move |(last, _)| {
            self.patterns.iter().find_map(|steps| steps.iter().rev().try_fold(first + last + 1, back))
        })
    }
}
