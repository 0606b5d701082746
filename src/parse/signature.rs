//! Reads a header that the grammar rejects, mostly because macros stand in it, from its tokens.

use std::ops::Range;

use super::outline::{Item, ItemKind};
use super::shape::Shape;
use crate::language::Code;
use crate::model::Kind;

/// A name with a list in parentheses after it.
struct Call {
    name: Range<usize>,
    list: Range<usize>,
}

/// The function, type or namespace that a header most likely is. Its body starts at `body`.
pub fn guess(shape: &Shape, body: usize) -> Option<Item> {
    let rules = &shape.language.profile.pieces;
    let head = outermost(shape, body)?;
    let calls = calls(shape, &head);
    let is_plain = |call: &&Call| shape.code(call.name.start) != Code::MACRO;
    let chosen = match rules.function_keyword.ids() {
        [] => calls.iter().rfind(is_plain).or(calls.last()),
        _ => head.iter().find(|token| rules.function_keyword.has(shape.id(token.start))).and(calls.first()),
    };
    let is_name = |at: &usize| matches!(shape.code(*at), Code::NAME | Code::MACRO);
    let starts = || head.iter().map(|token| token.start);
    let keyword = starts()
        .rfind(|&at| rules.type_keywords.has(shape.id(at)) || rules.namespace_keywords.has(shape.id(at)));
    // In `struct s *f(void)` the keyword belongs to the return type.
    let outranks = |keyword: usize, call: &Call| {
        let last_is_call = shape.kind(body - 1) == Kind::CLOSE_PAREN && call.name.start > keyword + 1;
        let constrains = shape.text(keyword.saturating_sub(1)) == ":";
        !constrains
            && (keyword > call.list.end - 1
                || !(is_plain(&call) || last_is_call)
                || call.name.start == keyword + 1)
    };
    let whole = 0..body as u32 + 2;
    let item = match (keyword, chosen) {
        (Some(keyword), call) if call.is_none_or(|call| outranks(keyword, call)) => {
            let mut names = starts()
                .filter(|&at| at > keyword)
                .take_while(|&at| shape.kind(at).is_word() || shape.kind(at).opens());
            let name = match shape.language.profile.tokens.macros {
                true => names.filter(is_name).last(),
                false => names.find(is_name),
            };
            let kind =
                if rules.type_keywords.has(shape.id(keyword)) { ItemKind::Type } else { ItemKind::Namespace };
            Item { name: name.map(|at| at as u32..at as u32 + 1), ..Item::new(kind, whole) }
        }
        (_, call) => function(shape, &calls, call?, whole.end),
    };
    Some(Item { body: Some(body as u32), ..item })
}

/// Whether a guess beats what the grammar found. It reads `A(a) B(b) int f()` as a function `B`.
pub fn is_better(shape: &Shape, guess: &Item, found: Option<&Item>) -> bool {
    let Some(found) = found else { return true };
    match (&guess.name, &found.name) {
        (Some(guessed), Some(named)) if guess.kind == ItemKind::Function && found.kind == guess.kind => {
            guessed.start >= named.end && shape.code(guessed.start as usize) == Code::NAME
        }
        _ => false,
    }
}

/// The tokens and bracketed groups of a header, up to where a signature would end. An initialiser
/// has none.
fn outermost(shape: &Shape, body: usize) -> Option<Vec<Range<usize>>> {
    let mut head: Vec<Range<usize>> = Vec::new();
    let (mut depth, mut angles, mut has_list) = (0_usize, 0_usize, false);
    for at in 0..body {
        let kind = shape.kind(at);
        match head.last_mut() {
            Some(group) if depth > 0 => group.end = at + 1,
            _ => {
                let is_name = at > 0 && shape.text(at - 1) == "operator";
                match shape.text(at) {
                    _ if is_name => {}
                    "<" => angles += 1,
                    ">" => angles = angles.saturating_sub(1),
                    "=" | "=>" if angles == 0 => return None,
                    ":" | "->" | ";" if has_list => break,
                    _ => {}
                }
                // What stands in `template <class T>` says nothing about the header.
                let in_angles = angles > 0 || shape.text(at) == ">";
                if !in_angles || is_name {
                    has_list |= kind == Kind::OPEN_PAREN;
                    head.push(at..at + 1);
                } else {
                    continue;
                }
            }
        }
        depth = (depth + usize::from(kind.opens())).saturating_sub(usize::from(kind.closes()));
    }
    Some(head)
}

fn calls(shape: &Shape, head: &[Range<usize>]) -> Vec<Call> {
    let rules = &shape.language.profile.tokens;
    let call = |(index, list): (usize, &Range<usize>)| {
        let last = head[..index].last()?.start;
        // `T (*f)(…)` is a declarator in parentheses, not a call of `T`.
        if shape.kind(list.start) != Kind::OPEN_PAREN || (rules.macros && shape.text(list.start + 1) == "*") {
            return None;
        }
        let name = match (last.saturating_sub(2)..last).find(|&at| shape.text(at) == "operator") {
            Some(keyword) => keyword..list.start,
            None if last > 0 && shape.text(last - 1) == "~" => last - 1..last + 1,
            None if matches!(shape.code(last), Code::NAME | Code::MACRO) => last..last + 1,
            None if !rules.macros && rules.contextual.has(shape.id(last)) => last..last + 1,
            None => return None,
        };
        Some(Call { name, list: list.clone() })
    };
    head.iter().enumerate().filter_map(call).collect()
}

fn function(shape: &Shape, calls: &[Call], chosen: &Call, end: u32) -> Item {
    // Macro calls without a semicolon come first in the piece and are no part of the function,
    // except for one that stands for its return type.
    let is_macro = shape.code(chosen.name.start) == Code::MACRO;
    let mut start = 0;
    for call in calls.iter().take_while(|call| call.list.end + usize::from(!is_macro) <= chosen.name.start) {
        let leads = (start..call.name.start).all(|at| shape.code(at) == Code::MACRO);
        if shape.language.profile.tokens.macros && leads && !matches!(shape.text(call.list.end), "*" | "&") {
            start = call.list.end;
        }
    }
    let qualifiers = (start..chosen.name.start.saturating_sub(1)).rev().step_by(2);
    let qualifies = |&at: &usize| shape.kind(at) == Kind::NAME && shape.text(at + 1) == "::";
    let mut owners: Vec<u32> = qualifiers.take_while(qualifies).map(|at| at as u32).collect();
    owners.reverse();
    Item {
        name: Some(chosen.name.start as u32..chosen.name.end as u32),
        owners,
        parameters: Some(count_parameters(shape, &chosen.list)),
        ..Item::new(ItemKind::Function, start as u32..end)
    }
}

fn count_parameters(shape: &Shape, list: &Range<usize>) -> u32 {
    if list.len() <= 2 || (list.len() == 3 && shape.text(list.start + 1) == "void") {
        return 0;
    }
    let (mut depth, mut count) = (0, 1);
    for at in list.start + 1..list.end - 2 {
        let (kind, text) = (shape.kind(at), shape.text(at));
        depth += i32::from(kind.opens() || text == "<") - i32::from(kind.closes() || text == ">");
        count += u32::from(depth == 0 && kind == Kind::COMMA);
    }
    count
}
