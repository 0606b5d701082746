//! From a file's bytes to its tokens, fragments and syntax counts.
//!
//! One lexer serves every language. Its tokens are cut at braces into pieces, and tree-sitter says
//! what each piece is from its header alone. Of a body it reads only the statements that may hold
//! a fragment, with their blocks emptied. tree-sitter is given shapes, in which all names are alike,
//! so most answers come from a cache.

mod brackets;
mod cache;
mod conditional;
mod counts;
mod cut;
mod fragments;
mod ignore;
mod indent;
mod jsx;
mod lexer;
mod literal;
mod outline;
mod shape;
mod signature;
mod skeleton;
mod tree;
#[cfg(test)]
mod whole_file_tests;

pub(crate) use cache::Cache;
pub(crate) use conditional::HIDDEN;
pub use counts::Counter;
pub(crate) use cut::View;
pub use ignore::leave_out_tests;
pub(crate) use shape::Shape;
pub(crate) use tree::ShapeTree;
pub use tree::{error_count, use_mimalloc};

use crate::config::Granularity;
use crate::language;
use crate::model::{LanguageId, ParsedFile};

/// The largest file that is read.
pub const MAX_FILE_BYTES: usize = 16 << 20;
/// The deepest nesting of brackets, indented blocks or `#if`s in a file that is read.
pub const MAX_NESTING: usize = 256;
/// The most tokens in a fragment. A longer function counts as a part that could not be parsed.
pub const MAX_FRAGMENT_TOKENS: usize = 100_000;

/// Why a file is not analysed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Skip {
    /// It is past [`MAX_FILE_BYTES`].
    #[error("larger than {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// It is past [`MAX_NESTING`].
    #[error("nested more than {MAX_NESTING} deep")]
    TooDeep,
    /// It has a NUL near its start, which is git's test too.
    #[error("not text")]
    Binary,
    /// So many of its literals never close that reading on would take quadratic time.
    #[error("full of strings that never close")]
    Unclosed,
}

/// Parses files, and remembers what tree-sitter said about their pieces. It can be shared between
/// threads. A result never depends on what was parsed before.
pub struct Parser {
    granularity: Granularity,
    cache: cache::Cache,
}

impl Parser {
    /// A parser that finds fragments of this granularity.
    pub fn new(granularity: Granularity) -> Self {
        Self { granularity, cache: cache::Cache::default() }
    }

    /// A file's tokens and fragments. A C file that holds C++ is parsed as C++.
    pub fn parse(&self, language: LanguageId, bytes: &[u8]) -> Result<ParsedFile, Skip> {
        let mut file = tokenize(language, bytes)?;
        self.complete(&mut file)?;
        Ok(file)
    }

    /// Adds the fragments to a file from [`lex`].
    pub fn complete(&self, file: &mut ParsedFile) -> Result<(), Skip> {
        (file.fragments, file.errors) = fragments::find(file, self.granularity, &self.cache)?;
        file.ignored = ignore::ignored(file);
        Ok(())
    }
}

/// What [`Parser::parse`] gives, without fragments and errors. It runs tree-sitter only on a file
/// with a `clonefate:ignore` comment, whose reach depends on where the functions are.
pub fn lex(language: LanguageId, bytes: &[u8]) -> Result<ParsedFile, Skip> {
    let mut file = tokenize(language, bytes)?;
    if ignore::needs_functions(&file) {
        Parser::new(Granularity::Function).complete(&mut file)?;
        (file.fragments, file.errors) = (Vec::new(), 0);
    } else {
        file.ignored = ignore::ignored(&file);
    }
    Ok(file)
}

fn tokenize(language: LanguageId, bytes: &[u8]) -> Result<ParsedFile, Skip> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Skip::TooLarge);
    }
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if memchr::memchr(0, &text.as_bytes()[..text.len().min(8000)]).is_some() {
        return Err(Skip::Binary);
    }
    let mut language = language::get(language);
    let mut lexed = lexer::lex(language, &text)?;
    if let Some((dialect, marks)) = language.dialect() {
        let tokens = &lexed.tokens;
        if marks.find(&tokens.ids, &tokens.kinds, &[], 0..tokens.ids.len()).next().is_some() {
            language = dialect;
            lexed = lexer::lex(language, &text)?;
        }
    }
    Ok(ParsedFile {
        language: language.id,
        family: language.family,
        text: text.into_owned(),
        tests: ignore::tests(&lexed.tokens, &language.profile.tokens.test_marks),
        tokens: lexed.tokens,
        comments: lexed.comments,
        directives: lexed.directives,
        fragments: Vec::new(),
        ignored: Vec::new(),
        errors: 0,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    pub fn lexed(extension: &str, text: &str) -> ParsedFile {
        lex(language::for_path(&format!("file.{extension}")).unwrap(), text.as_bytes()).unwrap()
    }
}
