//! Chooses the tokens that the grammar sees in code with preprocessor directives.
//!
//! Every branch of an `#if` stays in view as long as the branches hold whole statements or
//! declarations. Where they are alternative halves of one, only the first stays.

use std::ops::Range;

use super::limits::{MAX_NESTING, Skip};
use crate::model::{Kind, ParsedFile, TokenSlice};

/// The kind that takes the place of a token that is out of view.
pub const HIDDEN: Kind = Kind(u8::MAX);

/// The kinds of a range of a file's tokens, with directives, `#if 0` code and surplus branches hidden.
pub fn visible_kinds(file: &ParsedFile, range: Range<usize>) -> Result<Vec<Kind>, Skip> {
    let tokens = file.all_tokens().slice(range.clone());
    let mut kinds = tokens.kinds.to_vec();
    let first = file.directives.partition_point(|directive| (directive.start as usize) < range.start);
    let mut open: Vec<Conditional> = Vec::new();
    for directive in
        file.directives[first..].iter().take_while(|directive| directive.end as usize <= range.end)
    {
        let (start, end) = (directive.start as usize - range.start, directive.end as usize - range.start);
        kinds[start..end].fill(HIDDEN);
        let line = tokens.slice(start..end);
        let next = Branch { start: end, dead: is_never_true(line) };
        match if line.len() > 1 { line.text(1) } else { "" } {
            "if" | "ifdef" | "ifndef" if open.len() == MAX_NESTING => return Err(Skip::TooDeep),
            "if" | "ifdef" | "ifndef" => open.push(Conditional { branch: next, unfinished: None }),
            "else" | "elif" | "elifdef" | "elifndef" => {
                // A fragment's tokens can start after the `#if`, so this may have none.
                let mut conditional = open.pop().unwrap_or_default();
                conditional.end_branch(&mut kinds[..start]);
                open.push(Conditional { branch: next, ..conditional });
            }
            "endif" => {
                let decides = |last: &Conditional| last.branch.dead || last.unfinished.is_some();
                if let Some(mut conditional) = open.pop().filter(decides) {
                    conditional.end_branch(&mut kinds[..start]);
                }
            }
            _ => {}
        }
    }
    Ok(kinds)
}

fn is_never_true(directive: TokenSlice) -> bool {
    let text = |at: usize| if at < directive.len() { directive.text(at) } else { "" };
    matches!((text(2), text(3), text(4), text(5)), ("0" | "false", "", ..) | ("(", "0", ")", ""))
}

#[derive(Default)]
struct Branch {
    start: usize,
    dead: bool,
}

#[derive(Default)]
struct Conditional {
    /// The branch that is being read.
    branch: Branch,
    /// The first branch that stops in the middle of a statement or declaration.
    unfinished: Option<Extent>,
}

impl Conditional {
    /// Hides the branch that runs to the end of `kinds` if it is dead, or an alternative to an unfinished one.
    fn end_branch(&mut self, kinds: &mut [Kind]) {
        let branch = &mut kinds[self.branch.start..];
        if self.branch.dead {
            return branch.fill(HIDDEN);
        }
        let extent = Extent::of(branch);
        match &self.unfinished {
            None if !extent.balanced || extent.has_tail => self.unfinished = Some(extent),
            None => {}
            // The first branch only ended in a macro call without `;`, and this one holds whole functions.
            Some(first) if first.balanced && extent.balanced && extent.has_block => {}
            Some(_) => branch.fill(HIDDEN),
        }
    }
}

struct Extent {
    /// Whether it closes all the brackets that it opens, and no others.
    balanced: bool,
    /// Whether it ends with something other than `;` or `}`.
    has_tail: bool,
    has_block: bool,
}

impl Extent {
    fn of(kinds: &[Kind]) -> Self {
        let (mut depth, mut lowest) = (0, 0);
        for kind in kinds {
            depth += i32::from(kind.opens()) - i32::from(kind.closes());
            lowest = lowest.min(depth);
        }
        let last = kinds.iter().rev().find(|&&kind| kind != HIDDEN);
        Self {
            balanced: depth == 0 && lowest == 0,
            has_tail: !matches!(last, None | Some(&(Kind::SEMICOLON | Kind::CLOSE_BRACE))),
            has_block: kinds.contains(&Kind::OPEN_BRACE),
        }
    }
}
