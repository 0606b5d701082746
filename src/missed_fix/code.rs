//! A run of tokens read as statements, without a grammar. What the finder knows of keywords is here,
//! and holds across the supported languages.

use std::ops::Range;

use crate::language;
use crate::model::{Digest, Kind, LanguageId, ParsedFile, TokenSlice};

/// The tokens of a function, or of the code between two functions.
#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    pub tokens: TokenSlice<'a>,
    /// Whether a line break can end a statement.
    pub by_line: bool,
}

/// What a statement is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// The head of a branch.
    Test,
    /// The head of a loop.
    Loop,
    /// `return`, `throw`, `goto` and their like.
    Exit,
    /// Gives a value to something, whether it declares it or not.
    Assignment,
    /// A call whose result is not kept.
    Call,
    /// A brace, a label, a bare declaration or anything else.
    Other,
}

impl<'a> Code<'a> {
    pub fn new(file: &'a ParsedFile, tokens: Range<usize>) -> Self {
        Self::of(file.language, file.all_tokens().slice(tokens))
    }

    pub fn of(language: LanguageId, tokens: TokenSlice<'a>) -> Self {
        Self { tokens, by_line: language::semicolons_optional(language) }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    pub fn id(&self, at: usize) -> u32 {
        self.tokens.ids[at]
    }

    pub fn line(&self, at: usize) -> u32 {
        self.tokens.spans[at].line
    }

    /// A token's text, or nothing past either end. Python's layout reads as braces and semicolons.
    #[inline]
    pub fn text(&self, at: usize) -> &'a str {
        match self.tokens.kinds.get(at) {
            None => "",
            Some(&Kind::INDENT) => "{",
            Some(&Kind::DEDENT) => "}",
            Some(&Kind::NEWLINE) => ";",
            Some(_) => self.tokens.text(at),
        }
    }

    pub fn text_before(&self, at: usize) -> &'a str {
        self.text(at.wrapping_sub(1))
    }

    pub fn texts(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = &'a str> + Clone + use<'a> {
        let code = *self;
        range.map(move |at| code.text(at))
    }

    pub fn is_name(&self, at: usize) -> bool {
        self.tokens.kinds.get(at) == Some(&Kind::NAME)
    }

    pub fn is_word(&self, at: usize) -> bool {
        self.tokens.kinds.get(at).is_some_and(|kind| kind.is_word())
    }

    /// Whether a token names something that is called.
    pub fn is_callee(&self, at: usize) -> bool {
        self.is_name(at) && self.text(at + 1) == "("
    }

    /// Whether a token names a field or a method of something else.
    pub fn is_member(&self, at: usize) -> bool {
        matches!(self.text_before(at), "." | "->" | "::" | "?.")
    }

    /// Whether a token names a variable, as far as its neighbours and its case tell.
    pub fn is_variable(&self, at: usize) -> bool {
        self.is_name(at)
            && !self.is_callee(at)
            && !self.is_member(at)
            && !self.is_name(at + 1)
            && !self.text(at).starts_with(|c: char| c.is_ascii_uppercase())
            && !is_nothing(self.text(at))
    }

    pub fn hash(&self, range: Range<usize>) -> u64 {
        Digest::default().tokens(&self.tokens.ids[range]).finish()
    }

    /// How many more brackets a range opens than it closes, and the most that it closes early.
    pub fn balance(&self, range: Range<usize>) -> (i32, i32) {
        self.texts(range).fold((0, 0), |(depth, lowest), text| {
            let depth = depth + nesting(text);
            (depth, lowest.min(depth))
        })
    }

    /// The bracket that closes the one at `open`.
    pub fn closing(&self, open: usize) -> Option<usize> {
        let mut depth = 0;
        (open..self.len()).find(|&at| {
            depth += nesting(self.text(at));
            depth == 0
        })
    }

    /// Where a function's body begins.
    pub fn body_start(&self) -> usize {
        let mut depth = 0;
        let opens = |&at: &usize| {
            let text = self.text(at);
            let found = depth == 0 && matches!(text, "{" | "=>" | ":");
            depth += nesting(text);
            found
        };
        (0..self.len()).find(opens).map_or(0, |at| at + 1)
    }

    /// Cuts a range into statements. A brace, an `else` and the head of a branch or a loop each
    /// count as one, so that putting braces round a statement leaves it as it was.
    pub fn statements(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let mut statements = Vec::new();
        let mut open: Vec<bool> = Vec::new();
        let mut start = range.start;
        for at in range.clone() {
            let last_on_line = at + 1 < self.len() && self.line(at + 1) > self.line(at);
            let before_brace = self.tokens.kinds.get(at + 1).is_some_and(|&next| is_brace(next));
            if self.is_word(at) && !last_on_line && !before_brace && at + 1 < range.end {
                continue;
            }
            let (first, text, next) = (self.text(start), self.text(at), self.text(at + 1));
            match nesting(text) {
                1 => open.push(text == "{"),
                -1 => drop(open.pop()),
                _ => {}
            }
            let level = open.last().is_none_or(|&brace| brace);
            let ends = match text {
                _ if first.starts_with('#') => last_on_line,
                "{" | "}" | "else" | "do" => true,
                _ if before_brace || (last_on_line && next.starts_with('#')) => true,
                _ if !level => false,
                ";" => true,
                ":" => matches!(first, "case" | "default") || at == start + 1,
                ")" if is_head(first) && self.text(start + 1) == "(" => starts_statement(next),
                _ => self.breaks_after(at),
            };
            if ends || at + 1 == range.end {
                statements.push(start..at + 1);
                start = at + 1;
            }
        }
        statements
    }

    fn breaks_after(&self, at: usize) -> bool {
        self.by_line
            && at + 1 < self.len()
            && self.line(at + 1) > self.line(at)
            && (self.is_word(at)
                || matches!(self.text(at), ")" | "]" | "++" | "--")
                || is_exit(self.text(at)))
            && self.text(at + 1).starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
    }

    pub fn nature(&self, statement: Range<usize>) -> Nature {
        match self.text(statement.start) {
            "if" | "elif" | "unless" => return Nature::Test,
            "while" | "for" | "foreach" => return Nature::Loop,
            "catch" | "except" | "switch" | "case" | "match" => return Nature::Other,
            first if is_exit(first) => return Nature::Exit,
            _ => {}
        }
        if self.assignment(statement.clone()).is_some() {
            Nature::Assignment
        } else if statement.clone().any(|at| self.is_callee(at) || self.text(at) == "delete") {
            Nature::Call
        } else {
            Nature::Other
        }
    }

    /// The operator that makes a statement an assignment.
    pub fn assignment(&self, mut statement: Range<usize>) -> Option<usize> {
        let mut depth = 0;
        statement.find(|&at| {
            let text = self.text(at);
            depth += nesting(text);
            let assigns = text.ends_with('=') && !matches!(text, "==" | "!=" | "<=" | ">=" | "===" | "!==");
            depth == 0 && !self.is_word(at) && (assigns || matches!(text, "++" | "--"))
        })
    }

    /// The first thing that a statement calls.
    pub fn callee(&self, mut statement: Range<usize>) -> Option<usize> {
        statement.find(|&at| self.is_callee(at))
    }

    /// Whether a statement frees, closes or unlocks something.
    pub fn releases(&self, statement: Range<usize>) -> bool {
        const VERBS: [&str; 14] = [
            "free", "close", "release", "unlock", "destroy", "delete", "dispose", "unref", "decref",
            "cleanup", "clear", "reset", "recycle", "drop",
        ];
        let named =
            |at: usize| self.is_callee(at) && words(self.text(at)).any(|word| ends_with_any(word, &VERBS));
        self.text(statement.start) == "delete" || statement.into_iter().any(named)
    }

    /// Whether a statement only writes to a log, asks whether to, or asserts.
    pub fn logs(&self, statement: Range<usize>) -> bool {
        const WORDS: [&str; 18] = [
            "log",
            "logger",
            "logging",
            "syslog",
            "logprintf",
            "debug",
            "debugf",
            "debugp",
            "dbg",
            "trace",
            "trc",
            "infof",
            "warn",
            "warnf",
            "warning",
            "console",
            "assert",
            "debugassert",
        ];
        let callee = self.callee(statement.clone()).unwrap_or(statement.start);
        let nature = self.nature(statement.clone());
        let says = |at: usize| {
            !self.is_word(at) && self.text(at) == "assert"
                || self.is_name(at)
                    && words(self.text(at))
                        .any(|word| WORDS.iter().any(|known| word.eq_ignore_ascii_case(known)))
        };
        match nature {
            Nature::Test => {
                let joined =
                    self.texts(statement.clone()).any(|text| matches!(text, "&&" | "||" | "and" | "or"));
                !joined && statement.into_iter().any(says)
            }
            Nature::Call | Nature::Other => {
                let prints = self.texts(statement.start..(statement.start + 5).min(statement.end));
                (statement.start..=callee).any(says)
                    || prints.into_iter().any(|t| matches!(t, "stderr" | "System"))
                        && self.text(callee).contains("print")
            }
            _ => false,
        }
    }
}

fn starts_statement(text: &str) -> bool {
    let word = text.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$');
    (word && !matches!(text, "and" | "or" | "in" | "is" | "not")) || matches!(text, "*" | "(" | "++" | "--")
}

/// Whether a token opens or closes a block.
#[inline]
pub fn is_brace(kind: Kind) -> bool {
    matches!(kind, Kind::OPEN_BRACE | Kind::CLOSE_BRACE | Kind::INDENT | Kind::DEDENT)
}

fn is_head(text: &str) -> bool {
    matches!(text, "if" | "while" | "for" | "foreach")
}

pub fn is_exit(text: &str) -> bool {
    matches!(text, "return" | "throw" | "raise" | "goto" | "break" | "continue")
}

/// Whether a word spells zero, false or the null pointer.
pub fn is_nothing(text: &str) -> bool {
    matches!(
        text,
        "NULL" | "null" | "nullptr" | "nil" | "None" | "undefined" | "0" | "false" | "FALSE" | "False"
    )
}

/// 1 for an opening bracket, -1 for a closing one and 0 for any other token.
pub fn nesting(text: &str) -> i32 {
    match text {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

fn ends_with_any(word: &str, endings: &[&str]) -> bool {
    let word = word.as_bytes();
    endings.iter().any(|end| {
        word.len() >= end.len() && word[word.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
    })
}

/// The words of a name in snake case or camel case.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_ascii_alphabetic()).flat_map(|mut part| {
        std::iter::from_fn(move || {
            let bytes = part.as_bytes();
            let hump = (1..bytes.len())
                .find(|&at| bytes[at].is_ascii_uppercase() && bytes[at - 1].is_ascii_lowercase());
            let (word, rest) = part.split_at(hump.unwrap_or(part.len()));
            part = rest;
            (!word.is_empty()).then_some(word)
        })
    })
}
