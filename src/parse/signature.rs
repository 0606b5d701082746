//! Reads a header that the grammar rejects, mostly because macros stand in it, from its tokens.

use std::ops::Range;

use super::item::{Item, ItemKind};
use super::shape::Shape;
use crate::language::SymbolCode;
use crate::model::Kind;

/// The most tokens in the arguments of a macro that become a part of a function's name.
const MAX_NAMING_TOKENS: usize = 7;

/// A name with a list in parentheses after it.
struct Call {
    name: Range<usize>,
    list: Range<usize>,
}

/// The function, type or namespace that a header most likely is. Its body starts at `body`.
pub fn guess(shape: &Shape, body: usize) -> Option<Item> {
    let rules = &shape.language.profile.pieces;
    let head = head(shape, body)?;
    let calls = calls(shape, &head);
    let is_plain = |call: &Call| shape.code(call.name.start) != SymbolCode::MACRO;
    let mut ids = head.iter().map(|token| shape.id(token.start));
    let chosen = match rules.function_keyword.ids() {
        [] => calls.iter().rfind(|call| is_plain(call)).or(calls.last()),
        _ => calls.first().filter(|_| ids.any(|id| rules.function_keyword.has(id))),
    };
    let opens_container = |&at: &usize| {
        let is_constraint = at > 0 && shape.text(at - 1) == ":";
        !is_constraint
            && (rules.type_keywords.has(shape.id(at)) || rules.namespace_keywords.has(shape.id(at)))
    };
    // In `struct s *f(void)` the keyword is a part of the return type. In `struct ALIGN(8) s` it is not.
    let returns = |keyword: usize, call: &Call| {
        call.name.start > keyword + 1 && (is_plain(call) || call.list.end == body)
    };
    let is_old_style = body > 0 && shape.kind(body - 1) == Kind::SEMICOLON;
    let whole = 0..body as u32 + 2;
    let item = match head.iter().map(|token| token.start).rfind(opens_container).filter(|_| !is_old_style) {
        Some(keyword) if chosen.is_none_or(|call| !returns(keyword, call)) => {
            container(shape, &head, keyword, whole)
        }
        _ => function(shape, &calls, chosen?, whole.end),
    };
    Some(Item { body: Some(body as u32), ..item })
}

/// Whether a guess beats what the grammar found. The grammar knows nothing of macros, and reads
/// `A(a) B(b) int f()` as a function `B`.
pub fn is_better(shape: &Shape, guess: &Item, found: Option<&Item>) -> bool {
    let Some(found) = found else { return true };
    match (&guess.name, &found.name) {
        (Some(guessed), Some(named)) if guess.kind == ItemKind::Function && found.kind == guess.kind => {
            let code = |name: &Range<u32>| shape.code(name.start as usize);
            (guessed.start >= named.end && code(guessed) == SymbolCode::NAME)
                || (guessed.start == named.start
                    && guessed.end > named.end
                    && code(named) == SymbolCode::MACRO)
        }
        _ => false,
    }
}

/// Some positions as single tokens and whole bracketed groups.
fn groups(shape: &Shape, range: Range<usize>) -> Vec<Range<usize>> {
    let mut groups: Vec<Range<usize>> = Vec::new();
    let mut depth = 0_usize;
    for at in range {
        match groups.last_mut() {
            Some(group) if depth > 0 => group.end = at + 1,
            _ => groups.push(at..at + 1),
        }
        let kind = shape.kind(at);
        depth = (depth + usize::from(kind.opens())).saturating_sub(usize::from(kind.closes()));
    }
    groups
}

/// A header's tokens and groups up to where a signature would end, without what is in angle
/// brackets. An initialiser has none.
fn head(shape: &Shape, body: usize) -> Option<Vec<Range<usize>>> {
    let mut head = Vec::new();
    let (mut angles, mut has_list, mut in_operator) = (0_usize, false, false);
    for group in groups(shape, 0..body) {
        let text = shape.text(group.start);
        in_operator = text == "operator" || (in_operator && text != "(");
        match text {
            _ if in_operator => head.push(group),
            "<" => angles += 1,
            ">" => angles = angles.saturating_sub(1),
            _ if angles > 0 => {}
            "=" | "=>" => return None,
            ";" => break,
            ":" | "->" if has_list => break,
            _ => {
                // A `:` ends the signature where it starts a constructor's initialisers, but not in `MACRO() public:`.
                let after_macro = group.start > 0 && shape.code(group.start - 1) == SymbolCode::MACRO;
                has_list |= text == "(" && (!after_macro || shape.text(group.end) == ":");
                head.push(group);
            }
        }
    }
    Some(head)
}

fn is_name(shape: &Shape, at: usize) -> bool {
    matches!(shape.code(at), SymbolCode::NAME | SymbolCode::MACRO)
}

fn is_wrapped_name(shape: &Shape, group: &Range<usize>) -> bool {
    group.len() > 2 && (group.start + 1..group.end - 1).all(|at| is_name(shape, at))
}

fn calls(shape: &Shape, head: &[Range<usize>]) -> Vec<Call> {
    let rules = &shape.language.profile.tokens;
    let mut calls = Vec::new();
    let mut operator = None;
    for (before, list) in head.iter().zip(head.iter().skip(1)) {
        let last = before.start;
        operator = operator.or((shape.text(last) == "operator").then_some(last));
        // `T (*f)(…)` is a declarator in parentheses, and the first `()` of `operator()` is its name.
        let declares = rules.macros && shape.text(list.start + 1) == "*";
        if shape.kind(list.start) != Kind::OPEN_PAREN || declares || operator == Some(last) {
            continue;
        }
        let name = match operator.take() {
            Some(keyword) => keyword..list.start,
            None if last > 0 && shape.text(last - 1) == "~" => last - 1..last + 1,
            None if is_name(shape, last) || (!rules.macros && rules.contextual.has(shape.id(last))) => {
                last..last + 1
            }
            // `(API f)(…)`
            None if shape.kind(last) == Kind::OPEN_PAREN && is_wrapped_name(shape, before) => {
                before.end - 2..before.end - 1
            }
            None => continue,
        };
        calls.push(Call { name, list: list.clone() });
    }
    calls
}

fn container(shape: &Shape, head: &[Range<usize>], keyword: usize, tokens: Range<u32>) -> Item {
    let profile = &shape.language.profile;
    let after = head.iter().map(|token| token.start).filter(|&at| at > keyword);
    let words = after.take_while(|&at| shape.kind(at).is_word() || shape.kind(at).opens());
    let mut names = words.filter(|&at| is_name(shape, at));
    let name = if profile.tokens.macros { names.last() } else { names.next() };
    let kind = if profile.pieces.type_keywords.has(shape.id(keyword)) {
        ItemKind::Type
    } else {
        ItemKind::Namespace
    };
    Item { name: name.map(|at| at as u32..at as u32 + 1), ..Item::new(kind, tokens) }
}

fn function(shape: &Shape, calls: &[Call], chosen: &Call, end: u32) -> Item {
    // Macro calls without a semicolon come first in the piece and are no part of the function,
    // except for one that stands for its return type.
    let is_macro = shape.code(chosen.name.start) == SymbolCode::MACRO;
    let mut start = 0;
    for call in calls.iter().take_while(|call| call.list.end + usize::from(!is_macro) <= chosen.name.start) {
        let leads = (start..call.name.start).all(|at| shape.code(at) == SymbolCode::MACRO);
        if shape.language.profile.tokens.macros && leads && !matches!(shape.text(call.list.end), "*" | "&") {
            start = call.list.end;
        }
    }
    let qualifiers = (start..chosen.name.start.saturating_sub(1)).rev().step_by(2);
    let qualifies = |&at: &usize| shape.kind(at) == Kind::NAME && shape.text(at + 1) == "::";
    let mut owners: Vec<u32> = qualifiers.take_while(qualifies).map(|at| at as u32).collect();
    owners.reverse();
    let made = (is_macro && owners.is_empty()).then(|| made_by_macro(shape, chosen)).flatten();
    let Call { name, list } = made.as_ref().unwrap_or(chosen);
    Item {
        name: Some(name.start as u32..name.end as u32),
        owners,
        parameters: (!list.is_empty()).then(|| count_parameters(shape, list)),
        ..Item::new(ItemKind::Function, start as u32..end)
    }
}

/// The function that a macro call defines. `DEFINE(int, f, (int a))` holds its name and parameters.
/// `TEST(Suite, Case)` has neither, so the whole call is taken as the name.
fn made_by_macro(shape: &Shape, call: &Call) -> Option<Call> {
    let inside = call.list.start + 1..call.list.end - 1;
    let arguments = groups(shape, inside.clone());
    let spelled_out = arguments.array_windows().find(|[name, comma, list]| {
        is_name(shape, name.start)
            && shape.kind(comma.start) == Kind::COMMA
            && shape.kind(list.start) == Kind::OPEN_PAREN
    });
    if let Some([name, _, list]) = spelled_out {
        return Some(Call { name: name.clone(), list: list.clone() });
    }
    let fits = |at: usize| match (at - inside.start) % 2 {
        0 => is_name(shape, at) || shape.code(at) == SymbolCode::STRING,
        _ => shape.kind(at) == Kind::COMMA,
    };
    let names = (1..=MAX_NAMING_TOKENS).contains(&inside.len()) && inside.clone().all(fits);
    (names && shape.kind(call.list.end) == Kind::OPEN_BRACE)
        .then_some(Call { name: call.name.start..call.list.end, list: 0..0 })
}

fn count_parameters(shape: &Shape, list: &Range<usize>) -> u32 {
    if list.len() <= 2 || (list.len() == 3 && shape.text(list.start + 1) == "void") {
        return 0;
    }
    let (mut angles, mut count) = (0, 1);
    for text in groups(shape, list.start + 1..list.end - 2).iter().map(|group| shape.text(group.start)) {
        angles += i32::from(text == "<") - i32::from(text == ">");
        count += u32::from(angles == 0 && text == ",");
    }
    count
}
