//! A language's keywords and operators as look-up tables for the lexer.

use super::TokenRules;
use crate::model::{Kind, token_id};

/// A token as the grammar sees it: a keyword, an operator or another word that the profile lists,
/// or a stand-in for all other names or literals. Up to [`Kind::OTHER`], a code is its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SymbolCode(pub u8);

impl SymbolCode {
    pub const NAME: SymbolCode = SymbolCode(Kind::NAME.0);
    pub const NUMBER: SymbolCode = SymbolCode(Kind::LITERAL.0);
    /// A name that looks like a macro's.
    pub const MACRO: SymbolCode = SymbolCode(14);
    pub const STRING: SymbolCode = SymbolCode(15);
    pub const TEMPLATE: SymbolCode = SymbolCode(16);
    pub const LIFETIME: SymbolCode = SymbolCode(17);
    /// `</`, an operator only in JSX.
    pub const END_TAG: SymbolCode = SymbolCode(18);
    /// `/>`, an operator only in JSX.
    pub const EMPTY_TAG: SymbolCode = SymbolCode(19);
}

/// The text and kind of the codes that every language has.
const COMMON: [(&str, Kind); 20] = [
    ("x", Kind::NAME),
    ("0", Kind::LITERAL),
    ("{", Kind::OPEN_BRACE),
    ("}", Kind::CLOSE_BRACE),
    ("(", Kind::OPEN_PAREN),
    (")", Kind::CLOSE_PAREN),
    ("[", Kind::OPEN_BRACKET),
    ("]", Kind::CLOSE_BRACKET),
    ("", Kind::INDENT),
    ("", Kind::DEDENT),
    ("", Kind::NEWLINE),
    (";", Kind::SEMICOLON),
    (",", Kind::COMMA),
    ("", Kind::OTHER),
    ("X", Kind::NAME),
    ("\"\"", Kind::LITERAL),
    ("``", Kind::LITERAL),
    ("'x", Kind::NAME),
    ("</", Kind(18)),
    ("/>", Kind(19)),
];

/// What a byte can start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Space,
    LineEnd,
    Word,
    Number,
    /// An operator that no other begins with.
    Single,
    /// One of several operators, or a stray character.
    Operator,
    /// Perhaps a comment, a literal, a directive or markup.
    Special,
}

/// What a code stands for.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub text: Box<str>,
    pub id: u32,
    pub kind: Kind,
}

const SLOT_BITS: u32 = 13;

pub struct Vocabulary {
    /// By code.
    symbols: Vec<Symbol>,
    /// A perfect hash table from a token's id to its code.
    slots: Box<[SymbolCode; 1 << SLOT_BITS]>,
    multiplier: u32,
    /// By byte: what it starts.
    pub starts: [Start; 256],
    /// By byte: whether a name can go on with it.
    pub in_word: [bool; 256],
    /// By byte: the id and kind of the token that it is alone.
    pub singles: [(u32, Kind); 256],
    /// By first byte: the operators of several bytes, longest first.
    pub operators: [Vec<Symbol>; 256],
}

impl Vocabulary {
    pub(super) fn new(rules: &TokenRules) -> Self {
        let symbol =
            |(text, kind): (&str, Kind)| Symbol { text: text.into(), id: token_id(text.as_bytes()), kind };
        // Operators count up and keywords down, so a profile can add to both lists of its base
        // and keep the base's kinds.
        let operators = rules.operators.iter().zip((COMMON.len() as u8..).map(Kind));
        let keywords = rules.keywords.iter().zip((0..u8::MAX).rev().map(Kind));
        let names = rules.types.iter().chain(rules.contextual.iter()).map(|text| (text, Kind::NAME));
        let literals = rules.literals.iter().map(|text| (text, Kind::LITERAL));
        let listed = operators.chain(keywords).chain(names).chain(literals);
        let symbols: Vec<Symbol> = COMMON.into_iter().chain(listed).map(symbol).collect();
        assert!(symbols.len() < 256, "a profile lists too many words and operators");
        let (slots, multiplier) = (0..100_000)
            .find_map(|attempt| perfect_slots(&symbols, 2 * attempt + 1))
            .expect("a profile lists each word and operator once");

        let mut singles = std::array::from_fn(|byte| (token_id(&[byte as u8]), Kind::OTHER));
        let mut operators: [Vec<Symbol>; 256] = std::array::from_fn(|_| Vec::new());
        let is_operator = |symbol: &&Symbol| !symbol.kind.is_word() && !matches!(&*symbol.text, "</" | "/>");
        for symbol in symbols.iter().filter(is_operator) {
            match *symbol.text.as_bytes() {
                [only] => singles[usize::from(only)].1 = symbol.kind,
                [first, ..] if first.is_ascii_punctuation() => {
                    operators[usize::from(first)].push(symbol.clone())
                }
                _ => {}
            }
        }
        operators.iter_mut().for_each(|list| list.sort_by_key(|symbol| std::cmp::Reverse(symbol.text.len())));
        let in_word = std::array::from_fn(|byte| {
            let byte = byte as u8;
            byte.is_ascii_alphanumeric()
                || byte == b'_'
                || !byte.is_ascii()
                || rules.word_characters.as_bytes().contains(&byte)
        });
        let starts = std::array::from_fn(|index| match index as u8 {
            b'\n' => Start::LineEnd,
            ..=b' ' => Start::Space,
            b'0'..=b'9' => Start::Number,
            byte if !byte.is_ascii() => Start::Special,
            _ if in_word[index] => Start::Word,
            byte if is_special(byte, rules) => Start::Special,
            _ if operators[index].is_empty() => Start::Single,
            _ => Start::Operator,
        });
        Self { symbols, slots, multiplier, starts, in_word, singles, operators }
    }

    /// The code of a word or operator that the profile lists, or else [`SymbolCode::NAME`].
    #[inline]
    pub fn code_of(&self, id: u32) -> SymbolCode {
        let code = self.slots[slot(id, self.multiplier)];
        if self.symbol(code).id == id { code } else { SymbolCode::NAME }
    }

    /// The kind of a word or operator.
    #[inline]
    pub fn kind_of(&self, id: u32) -> Kind {
        let symbol = self.symbol(self.slots[slot(id, self.multiplier)]);
        std::hint::select_unpredictable(symbol.id == id, symbol.kind, Kind::NAME)
    }

    #[inline]
    pub fn symbol(&self, code: SymbolCode) -> &Symbol {
        &self.symbols[usize::from(code.0)]
    }
}

#[inline]
fn slot(id: u32, multiplier: u32) -> usize {
    (id.wrapping_mul(multiplier) >> (32 - SLOT_BITS)) as usize
}

/// The table for this multiplier, unless two symbols share a slot. Stand-ins are left out.
fn perfect_slots(symbols: &[Symbol], multiplier: u32) -> Option<(Box<[SymbolCode; 1 << SLOT_BITS]>, u32)> {
    let mut slots = Box::new([SymbolCode::NAME; 1 << SLOT_BITS]);
    for (code, symbol) in symbols.iter().enumerate().skip(usize::from(SymbolCode::END_TAG.0)) {
        let taken = std::mem::replace(&mut slots[slot(symbol.id, multiplier)], SymbolCode(code as u8));
        if taken != SymbolCode::NAME {
            return None;
        }
    }
    Some((slots, multiplier))
}

fn is_special(byte: u8, rules: &TokenRules) -> bool {
    let comments = rules.block_comment.iter().map(|[open, _]| open.as_str()).chain([&*rules.line_comment]);
    let strings = rules.strings.iter().flat_map(|rule| rule.open.iter());
    let mut openers = comments.chain(strings).chain(rules.word_prefixes.iter());
    openers.any(|text| text.as_bytes().first() == Some(&byte))
        || matches!(byte, b'\\' | b'.' | b'#')
        || (rules.jsx && matches!(byte, b'<' | b'{' | b'}'))
}
