//! What words say about an edit: its commit's subject, and the names of the two functions.

use serde::{Deserialize, Serialize};

use super::code::words;

const FAULT: &str = "leak leaks leaking overflow overflows underflow npe npes crash crashes segfault race \
    deadlock cve bounds oob overread overrun dereference deref uninitialized uninitialised undefined \
    infinite corruption security vulnerability hang hanging panic";
const FIX: &str = "fix fixes fixed fixing bug bugs bugfix hotfix bz avoid avoids prevent correct correctly \
    corrected incorrect wrong regression broken missing must ensure check checks handle reject validate \
    guard properly";
const FEATURE: &str =
    "add adds added support implement implemented introduce introduced new feat feature allow";
const TIDYING: &str = "refactor refactored refactoring cleanup cleanups cleaning tidy style rename renamed \
    simplify simplified cosmetic formatting unused unnecessary redundant duplication warning warnings typo \
    typos deprecated deprecate revert reverted modernize optimize optimise optimized trivial lint building \
    silence confusing";

/// Pairs of words that name mirror images. Such functions are alike, but a fix to one seldom suits the other.
const OPPOSITES: [(&str, &str); 16] = [
    ("read", "write"),
    ("reader", "writer"),
    ("send", "recv"),
    ("send", "receive"),
    ("encode", "decode"),
    ("encrypt", "decrypt"),
    ("deflate", "inflate"),
    ("input", "output"),
    ("get", "set"),
    ("add", "remove"),
    ("add", "del"),
    ("open", "close"),
    ("start", "stop"),
    ("push", "pop"),
    ("sign", "verify"),
    ("from", "to"),
];

/// What a commit's subject says of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Intent {
    /// It names a fault such as a leak or an overflow.
    Fault,
    /// It speaks of mending something.
    Fix,
    /// It has none of the known words.
    #[default]
    Unknown,
    /// It adds something.
    Feature,
    /// It tidies, and means to change no behaviour.
    Tidying,
}

impl Intent {
    /// Reads a subject line.
    pub fn of(subject: &str) -> Self {
        let lists =
            [(FAULT, Self::Fault), (TIDYING, Self::Tidying), (FIX, Self::Fix), (FEATURE, Self::Feature)];
        let said =
            lists.into_iter().find(|(list, _)| list.split_ascii_whitespace().any(|word| says(subject, word)));
        said.map_or(Self::Unknown, |(_, intent)| intent)
    }
}

fn says(text: &str, word: &str) -> bool {
    words(text).any(|said| said.eq_ignore_ascii_case(word))
}

/// Whether two functions' names make them each other's mirror image.
pub fn are_opposites(a: &str, b: &str) -> bool {
    let only = |name: &str, other: &str, word: &str| says(name, word) && !says(other, word);
    a != b
        && OPPOSITES.iter().any(|(x, y)| (only(a, b, x) && only(b, a, y)) || (only(a, b, y) && only(b, a, x)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_named_fault_outweighs_tidying_and_tidying_outweighs_the_word_fix() {
        let subjects =
            ["Clean up and plug a leak", "Fix compiler warnings", "Fixes #12", "Add gzip", "prefix"];
        let expected = [Intent::Fault, Intent::Tidying, Intent::Fix, Intent::Feature, Intent::Unknown];
        assert_eq!(subjects.map(Intent::of), expected);
    }

    #[test]
    fn opposites_are_told_by_whole_words() {
        assert!(are_opposites("ssl_write", "sslRead"));
        assert!(!are_opposites("thread_start", "write_start"));
    }
}
