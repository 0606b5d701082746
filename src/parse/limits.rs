//! The limits on what is read, and why a file past one is skipped.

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
