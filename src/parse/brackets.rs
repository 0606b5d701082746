//! Pairs brackets. Where a file's braces do not add up, its indentation says which belong together.

use super::indent;
use super::limits::{MAX_NESTING, Skip};
use crate::model::{Kind, TokenSlice};

/// The brackets of a run of tokens.
pub struct Brackets {
    /// By token: the index of a bracket's counterpart, or its own if it has none.
    pub partners: Vec<u32>,
    /// Whether every brace has one.
    pub balanced: bool,
}

impl Brackets {
    /// Pairs the brackets among `kinds`, which are `tokens`' with some hidden.
    pub fn new(tokens: TokenSlice, kinds: &[Kind]) -> Result<Self, Skip> {
        let nearest =
            Self::pair(kinds, |_, open, _| open.iter().rposition(|&at| kinds[at] == Kind::OPEN_BRACE))?;
        if nearest.balanced {
            return Ok(nearest);
        }
        let mut widths = vec![None; kinds.len()];
        let by_indentation = Self::pair(kinds, |partners, open, close| {
            let mut width = |brace: usize| {
                // A condition or a signature can take several lines; the first is the one that counts.
                let head =
                    brace.checked_sub(1).filter(|&at| brace != close && kinds[at] == Kind::CLOSE_PAREN);
                let start = tokens.spans[head.map_or(brace, |at| partners[at] as usize)].start;
                *widths[brace].get_or_insert_with(|| indent::width(tokens.source, start) as u16)
            };
            let mut braces = (0..open.len()).rev().filter(|&depth| kinds[open[depth]] == Kind::OPEN_BRACE);
            let innermost = braces.clone().next()?;
            if tokens.spans[close - 1].line == tokens.spans[close].line {
                return Some(innermost);
            }
            let own = width(close);
            if width(open[innermost]) < own {
                return None;
            }
            braces.find(|&depth| width(open[depth]) == own).or(Some(innermost))
        });
        Ok(Self { balanced: false, ..by_indentation.unwrap_or(nearest) })
    }

    /// `choose` is given the pairs so far, the open brackets and a `}`, and picks the one that it closes.
    fn pair(
        kinds: &[Kind],
        mut choose: impl FnMut(&[u32], &[usize], usize) -> Option<usize>,
    ) -> Result<Self, Skip> {
        let mut partners: Vec<u32> = (0..kinds.len() as u32).collect();
        let mut open: Vec<usize> = Vec::new();
        let mut balanced = true;
        for at in positions(kinds) {
            let kind = kinds[at];
            let depth = match kind {
                _ if kind.opens() && open.len() == MAX_NESTING => return Err(Skip::TooDeep),
                _ if kind.opens() => {
                    open.push(at);
                    continue;
                }
                Kind::CLOSE_BRACE => choose(&partners, &open, at),
                Kind::DEDENT => open.iter().rposition(|&at| kinds[at] == Kind::INDENT),
                _ => open.len().checked_sub(1).filter(|&top| kinds[open[top]].0 + 1 == kind.0),
            };
            match depth {
                Some(depth) => {
                    (partners[at], partners[open[depth]]) = (open[depth] as u32, at as u32);
                    open.truncate(depth);
                }
                None => balanced &= kind != Kind::CLOSE_BRACE,
            }
        }
        balanced &= open.iter().all(|&at| kinds[at] != Kind::OPEN_BRACE);
        Ok(Self { partners, balanced })
    }
}

/// The positions of the brackets. Gathering them as bits saves a hard-to-predict branch on every token.
fn positions(kinds: &[Kind]) -> impl Iterator<Item = usize> {
    kinds.chunks(64).enumerate().flat_map(|(index, chunk)| {
        let is_bracket = |kind: &Kind| (Kind::OPEN_BRACE.0..=Kind::DEDENT.0).contains(&kind.0);
        let mut bits = chunk.iter().rfold(0_u64, |bits, kind| bits << 1 | u64::from(is_bracket(kind)));
        std::iter::from_fn(move || {
            let lowest = (bits != 0).then(|| index * 64 + bits.trailing_zeros() as usize);
            bits &= bits.wrapping_sub(1);
            lowest
        })
    })
}
