//! Tells edits that cannot change behaviour. Two stretches of code are equivalent when they read the
//! same without modifiers, annotations, types, casts, brackets, logging and the text of messages.

use std::ops::Range;

use super::code::{Code, Nature, is_nothing, nesting};

/// Temporaries that are made of one another are spelt out up to this many tokens.
const MOST_SPELT: usize = 1000;

/// A variable that only one version of a function has, and the value that it is declared with.
pub struct Temporary {
    pub name: usize,
    pub value: Range<usize>,
}

impl Temporary {
    /// The temporary that a statement declares, if `other` does not know its name.
    pub fn of(code: &Code<'_>, statement: Range<usize>, other: &Code<'_>) -> Option<Self> {
        let operator = code.assignment(statement.clone())?;
        let bare = (code.by_line && operator == statement.start + 1).then_some(statement.start);
        let name = declared_name(code, statement.clone()).or(bare)?;
        (!other.tokens.ids.contains(&code.id(name)))
            .then_some(Self { name, value: operator + 1..statement.end })
    }
}

/// What is left of some statements when everything cosmetic is taken away.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Essence<'a> {
    tokens: Vec<&'a str>,
    /// `!x` and `x == NULL` differ only in where the negation stands, as `++i` and `i++` do.
    negations: u32,
    steps: i32,
}

impl<'a> Essence<'a> {
    pub fn of(code: &Code<'a>, range: Range<usize>) -> Self {
        let mut essence = Self::default();
        for statement in code.statements(range) {
            essence.add(code, statement);
        }
        essence
    }

    /// The same, with each temporary read as the expression that it stands for.
    pub fn through(code: &Code<'a>, range: Range<usize>, temporaries: &[Temporary]) -> Self {
        let mut essence = Self::default();
        for statement in code.statements(range) {
            if !temporaries.iter().any(|temporary| statement.contains(&temporary.name)) {
                essence.add(code, statement);
            }
        }
        for Temporary { name, value } in temporaries.iter().rev() {
            let value = Self::of(code, value.clone()).tokens;
            let spell = |token: &'a str| if token == code.text(*name) { value.clone() } else { vec![token] };
            if essence.tokens.len() < MOST_SPELT {
                essence.tokens = essence.tokens.into_iter().flat_map(spell).collect();
            }
        }
        essence
    }

    pub fn is_empty(&self) -> bool {
        self.tokens.is_empty()
    }

    fn add(&mut self, code: &Code<'a>, statement: Range<usize>) {
        let Range { start, mut end } = statement;
        let start = past_annotations(code, start, end);
        if start >= end || is_inert(code, start..end) {
            return;
        }
        if matches!(code.text(start), "throw" | "raise") {
            end = code.callee(start..end).map_or(end, |callee| callee + 1);
        }
        let mut at = declared_name(code, start..end).unwrap_or(start);
        while at < end {
            at = self.take(code, at, end);
        }
    }

    /// Reads the token at `at`, with any that belong to it, and returns the position after them.
    fn take(&mut self, code: &Code<'a>, at: usize, end: usize) -> usize {
        let (text, next) = (code.text(at), code.text(at + 1));
        match text {
            "(" => match cast_end(code, at, end) {
                Some(after) => return after,
                None if regroups(code, at) => self.tokens.push("("),
                None => {}
            },
            "<" if code.text_before(at).starts_with(char::is_uppercase) => {
                match type_arguments_end(code, at, end) {
                    Some(after) => return after,
                    None => self.tokens.push(text),
                }
            }
            "==" | "===" | "!=" | "!==" if is_nothing(next) || self.tokens.last() == Some(&"0") => {
                self.negations += u32::from(text.starts_with('='));
                if is_nothing(next) {
                    return at + 2;
                }
                self.tokens.pop();
            }
            "!" | "not" => self.negations += 1,
            "++" => self.steps += 1,
            "--" => self.steps -= 1,
            "as" if code.is_name(at + 1) => return at + 2,
            "throws" => return end,
            ")" | "{" | "}" | ";" | "else" | "static_cast" => {}
            _ if is_modifier(text) => {}
            _ if next == "::" || (next == "." && is_qualifier(text)) => return at + 2,
            _ if is_nothing(text) => self.tokens.push("0"),
            _ if is_message(text) => {
                if self.tokens.last() == Some(&"+") {
                    self.tokens.pop();
                }
                if self.tokens.last() != Some(&"\"") {
                    self.tokens.push("\"");
                }
            }
            _ if text.starts_with(|c: char| c.is_ascii_digit()) => {
                self.tokens.push(text.trim_end_matches(['u', 'U', 'l', 'L']));
            }
            _ => self.tokens.push(text),
        }
        at + 1
    }
}

/// Whether a statement does nothing when it runs, or only logs.
fn is_inert(code: &Code<'_>, statement: Range<usize>) -> bool {
    let first = code.text(statement.start);
    let unused = first == "(" && code.text(statement.start + 1) == "void" && statement.len() <= 5;
    let imports = matches!(first, "import" | "package" | "use" | "from" | "typedef" | "extern" | "pass")
        || (first == "using" && code.text(statement.start + 1) != "(");
    let declares =
        code.assignment(statement.clone()).is_none() && declared_name(code, statement.clone()).is_some();
    first.starts_with('#') || unused || imports || declares || code.logs(statement)
}

/// The name that a statement declares, if it opens with a type or a word like `let`.
pub fn declared_name(code: &Code<'_>, statement: Range<usize>) -> Option<usize> {
    if !matches!(code.nature(statement.clone()), Nature::Assignment | Nature::Other | Nature::Call) {
        return None;
    }
    let mut typed = false;
    let mut at = statement.start;
    while at < statement.end {
        let (text, next) = (code.text(at), code.text(at + 1));
        let closes = matches!(next, "=" | ";" | "," | "[" | "(" | ":") || at + 1 == statement.end;
        if code.is_name(at) && typed && closes && !code.is_member(at) {
            return Some(at);
        }
        match text {
            "<" => at = type_arguments_end(code, at, statement.end)? - 1,
            "[" if next == "]" => at += 1,
            "*" | "&" | "." | "::" => {}
            "var" | "let" | "auto" | "struct" | "enum" | "union" | "unsigned" | "signed" => typed = true,
            _ if is_modifier(text) => typed |= text == "const",
            _ if code.is_name(at) => typed = true,
            _ => return None,
        }
        at += 1;
    }
    None
}

fn past_annotations(code: &Code<'_>, mut at: usize, end: usize) -> usize {
    while at < end && code.text(at).starts_with('@') {
        at += if code.text(at) == "@" { 2 } else { 1 };
        if code.text(at) == "(" {
            at = code.closing(at).map_or(end, |close| close + 1);
        }
    }
    at
}

fn cast_end(code: &Code<'_>, open: usize, end: usize) -> Option<usize> {
    if code.is_word(open.wrapping_sub(1)) || matches!(code.text_before(open), "if" | "while" | "sizeof" | "]")
    {
        return None;
    }
    let typish = |at: usize| {
        let text = code.text(at);
        code.is_name(at)
            || is_modifier(text)
            || matches!(text, "*" | "." | "::" | "<" | ">" | "?" | "[" | "]" | "struct" | "enum" | "unsigned")
    };
    let close =
        (open + 1..end).find(|&at| !typish(at)).filter(|&at| at > open + 1 && code.text(at) == ")")?;
    let product = (open + 1..close).any(|at| code.text(at) == "*" && code.is_name(at + 1));
    let next = code.text(close + 1);
    let operand = code.is_word(close + 1)
        || matches!(next, "(" | "this" | "new" | "sizeof")
        || (code.text(close - 1) == "*" && matches!(next, "&" | "*"));
    (operand && !product).then_some(close + 1)
}

fn type_arguments_end(code: &Code<'_>, open: usize, end: usize) -> Option<usize> {
    let mut depth = 0;
    for at in open..end {
        match code.text(at) {
            "<" => depth += 1,
            text @ (">" | ">>" | ">>>") => depth -= text.len() as i32,
            "," | "?" | "." | "::" | "[" | "]" | "*" | "extends" | "super" => {}
            _ if code.is_name(at) => {}
            _ => return None,
        }
        if depth <= 0 {
            return Some(at + 1);
        }
    }
    None
}

/// Whether a pair of parentheses overrides the precedence of operators.
fn regroups(code: &Code<'_>, open: usize) -> bool {
    if code.is_word(open.wrapping_sub(1)) {
        return false;
    }
    let Some(close) = code.closing(open) else { return false };
    let outside = precedence(code.text_before(open)).max(precedence(code.text(close + 1)));
    let mut depth = 0;
    (open + 1..close).any(|at| {
        depth += nesting(code.text(at));
        let binary = code.is_word(at - 1) || nesting(code.text(at - 1)) < 0;
        depth == 0 && binary && (1..outside).contains(&precedence(code.text(at)))
    })
}

fn precedence(operator: &str) -> u8 {
    match operator {
        "=" | "?" => 1,
        "||" | "or" => 2,
        "&&" | "and" => 3,
        "|" | "^" | "&" => 4,
        "==" | "!=" | "<" | ">" | "<=" | ">=" => 5,
        "<<" | ">>" => 6,
        "+" | "-" => 7,
        "*" | "/" | "%" => 8,
        _ => 0,
    }
}

fn is_modifier(text: &str) -> bool {
    matches!(
        text,
        "final"
            | "const"
            | "static"
            | "public"
            | "private"
            | "protected"
            | "internal"
            | "inline"
            | "register"
            | "readonly"
            | "override"
            | "virtual"
            | "abstract"
            | "constexpr"
            | "mut"
            | "pub"
            | "export"
    )
}

/// `this` and the name of a class, before a member that could do without them.
fn is_qualifier(text: &str) -> bool {
    text == "this" || (text.starts_with(char::is_uppercase) && text.contains(char::is_lowercase))
}

/// Whether a statement only hands a message to some function, other than one that fills a buffer with it.
pub fn reports(code: &Code<'_>, statement: Range<usize>) -> bool {
    let fills = |at: usize| code.text(at).ends_with("nprintf") || code.text(at).ends_with("sprintf");
    code.nature(statement.clone()) == Nature::Call
        && code.texts(statement.clone()).any(is_message)
        && !code.callee(statement).is_some_and(fills)
}

/// A string that is meant for people.
fn is_message(text: &str) -> bool {
    text.len() > 6 && text.ends_with(['"', '\'', '`']) && text.contains(' ')
}
