//! Recognises another project's code in a tree that shares no history with it: the prefix that its names
//! were given, the files that hold it, and how well each of its versions fits.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Kind, ParsedFile, SourceFile, token_id};
use crate::syntax::Aliases;

/// The tokens in a run by which code is recognised.
const RUN: usize = 8;
/// A prefix counts if this many of upstream's names have it in the tree.
const LEAST_PREFIXED: usize = 3;
/// The share of a file's runs that must be found for it to count as copied.
const LEAST_SHARE: f64 = 0.4;
/// A file with fewer runs, such as a header that only includes others, says nothing.
const LEAST_RUNS: usize = 12;

/// The hashes of a file's runs of tokens, each once. Layout and comments play no part.
pub fn runs(file: &ParsedFile) -> FxHashSet<u64> {
    let hash = |run: &[u32]| {
        run.iter().fold(0_u64, |hash, &id| {
            (hash.rotate_left(7) ^ u64::from(id)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        })
    };
    file.tokens.ids.windows(RUN).map(hash).collect()
}

fn names(files: &[SourceFile]) -> FxHashMap<u32, &str> {
    let of_file = |file: &'_ SourceFile| {
        (0..file.parsed.tokens.ids.len())
            .filter(|&at| file.parsed.tokens.kinds[at] == Kind::NAME)
            .collect::<Vec<_>>()
    };
    files
        .iter()
        .flat_map(|file| {
            of_file(file)
                .into_iter()
                .map(move |at| (file.parsed.tokens.ids[at], file.parsed.all_tokens().text(at)))
        })
        .collect()
}

/// The tree's names that are upstream's with a prefix.
pub fn prefixed_names(tree: &[SourceFile], upstream: &[SourceFile]) -> Aliases {
    let (ours, theirs) = (names(tree), names(upstream));
    let mut by_prefix: FxHashMap<&str, Vec<(u32, u32)>> = FxHashMap::default();
    for (&id, name) in ours.iter().filter(|(id, _)| !theirs.contains_key(id)) {
        for (prefix, rest) in (1..name.len().saturating_sub(2)).filter_map(|at| name.split_at_checked(at)) {
            let plain = token_id(rest.as_bytes());
            let is_whole =
                prefix.ends_with('_') || rest.starts_with(|c: char| c.is_ascii_uppercase() || c == '_');
            if is_whole && theirs.contains_key(&plain) {
                by_prefix.entry(prefix).or_default().push((id, plain));
            }
        }
    }
    // A tree's own names end in common words too, but those then stand in it without the prefix as well.
    let replaced = |names: &[(u32, u32)]| names.iter().filter(|name| !ours.contains_key(&name.1)).count();
    let mut prefixes: Vec<_> = by_prefix
        .into_iter()
        .filter(|(_, names)| replaced(names) >= LEAST_PREFIXED && 2 * replaced(names) > names.len())
        .collect();
    prefixes.sort_by_key(|(prefix, names)| (names.len(), *prefix));
    prefixes.into_iter().flat_map(|(_, names)| names).map(|(id, plain)| (ours[&id], plain)).collect()
}

/// A file whose prefixed names have upstream's ids. Its text stays as it is.
pub fn without_prefixes(file: &SourceFile, aliases: &Aliases) -> SourceFile {
    if aliases.is_empty() {
        return file.clone();
    }
    let mut parsed = ParsedFile::clone(&file.parsed);
    aliases.apply(&mut parsed);
    SourceFile { parsed: Arc::new(parsed), ..file.clone() }
}

/// How much of one of upstream's files a tree holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fit {
    found: usize,
    all: usize,
}

impl Fit {
    pub fn new(own: &FxHashSet<u64>, tree: &FxHashSet<u64>) -> Self {
        Self { found: own.iter().filter(|run| tree.contains(run)).count(), all: own.len() }
    }

    pub fn is_copied(self) -> bool {
        self.all >= LEAST_RUNS && self.found as f64 >= LEAST_SHARE * self.all as f64
    }

    /// Highest for the version that the copy was taken from: what a later one added counts against it.
    pub fn worth(self) -> i64 {
        2 * self.found as i64 - self.all as i64
    }
}
