//! Reads and parses a tree's source files, on all cores.

use std::sync::Arc;

use rayon::prelude::*;

use super::Error;
use crate::config::Settings;
use crate::model::{ParsedFile, Skipped, Snapshot, SourceFile, Tally};
use crate::parse::{self, Parser, Skip};
use crate::source::{self, Entry, Listing, Source, Tree};

/// Loads snapshots from one source.
pub struct Loader<'a> {
    pub(super) source: &'a Source,
    pub(super) settings: &'a Settings,
    parser: Parser,
    keeps_text: bool,
}

/// A tree, parsed.
#[derive(Default)]
pub struct Loaded {
    /// Its analysed files.
    pub snapshot: Snapshot,
    /// Its size, and what was not analysed.
    pub tally: Tally,
    /// Sorted by path.
    outcomes: Vec<(Entry, Outcome)>,
}

#[derive(Clone)]
enum Outcome {
    Parsed { file: SourceFile, lines: u64 },
    Generated,
    Skipped(String),
}

impl Outcome {
    fn file(self) -> Option<SourceFile> {
        match self {
            Self::Parsed { file, .. } => Some(file),
            Self::Generated | Self::Skipped(_) => None,
        }
    }
}

impl<'a> Loader<'a> {
    /// A loader with an empty cache.
    pub fn new(source: &'a Source, settings: &'a Settings) -> Self {
        Self { source, settings, parser: Parser::new(settings.granularity), keeps_text: true }
    }

    /// Keeps of each file only its fragments and its tokens' ids and kinds, which is all that clone
    /// detection reads, and a quarter of the memory. Such a file gives no token slices.
    pub fn without_text(self) -> Self {
        Self { keeps_text: false, ..self }
    }

    /// Loads a tree. The files that it has in common with `similar` are not read again.
    pub fn load(&self, tree: &Tree, similar: Option<&Loaded>) -> Result<Loaded, Error> {
        self.load_listing(self.source.list(tree, self.settings)?, similar)
    }

    /// Loads the listed files, which may be a part of a tree.
    pub fn load_listing(&self, listing: Listing, similar: Option<&Loaded>) -> Result<Loaded, Error> {
        let known = similar.map_or(&[][..], |loaded| &loaded.outcomes);
        let outcome = |entry: &Entry| match known.binary_search_by(|(other, _)| other.path.cmp(&entry.path)) {
            Ok(at) if known[at].0 == *entry => Ok(known[at].1.clone()),
            Ok(at) => self.parse(entry, known[at].1.clone().file().as_ref()),
            Err(_) => self.parse(entry, None),
        };
        // Collected first, so that the error reported is that of the first path, whatever the threads did.
        let outcomes: Vec<Result<Outcome, Error>> =
            listing.files.par_iter().with_max_len(8).map(outcome).collect();

        let mut loaded = Loaded::default();
        let tally = &mut loaded.tally;
        (tally.left_out, tally.skipped) = (listing.left_out, listing.skipped);
        for (entry, outcome) in listing.files.into_iter().zip(outcomes) {
            let outcome = outcome?;
            match &outcome {
                Outcome::Parsed { file, lines } => {
                    tally.files += 1;
                    tally.lines += lines;
                    tally.fragments += file.parsed.fragments.len() as u32;
                    if file.parsed.errors > 0 {
                        tally.files_with_errors += 1;
                        tally.paths_with_errors.push(file.path.clone());
                    }
                    loaded.snapshot.files.push(file.clone());
                }
                Outcome::Generated => tally.left_out.generated += 1,
                Outcome::Skipped(reason) => {
                    tally.skipped.push(Skipped { path: entry.path.clone(), reason: reason.clone() })
                }
            }
            loaded.outcomes.push((entry, outcome));
        }
        Ok(loaded)
    }

    /// One file without its fragments, unless it is generated or past a limit.
    pub fn lex(&self, entry: &Entry) -> Result<Option<SourceFile>, source::Error> {
        self.lex_version(entry, None)
    }

    /// The same, sooner, given another version of the file.
    pub fn lex_version(
        &self,
        entry: &Entry,
        other: Option<&SourceFile>,
    ) -> Result<Option<SourceFile>, source::Error> {
        let other = other.map(|file| &*file.parsed);
        Ok(self.read(entry, |bytes| parse::lex(entry.language, bytes, other))?.file())
    }

    /// Why [`Loader::lex`] gives nothing for a file, if it does not.
    pub fn why_unread(&self, entry: &Entry) -> Result<Option<String>, source::Error> {
        Ok(match self.read(entry, |bytes| parse::lex(entry.language, bytes, None))? {
            Outcome::Parsed { .. } => None,
            Outcome::Generated => Some("generated, by its content".into()),
            Outcome::Skipped(reason) => Some(reason),
        })
    }

    /// A file from [`Loader::lex`], with its fragments.
    pub fn complete(&self, file: &SourceFile) -> SourceFile {
        if !file.parsed.fragments.is_empty() {
            return file.clone();
        }
        let mut parsed = ParsedFile::clone(&file.parsed);
        match self.parser.complete(&mut parsed) {
            Ok(()) => SourceFile { parsed: self.finish(parsed), ..file.clone() },
            Err(_) => file.clone(),
        }
    }

    fn finish(&self, mut parsed: ParsedFile) -> Arc<ParsedFile> {
        if self.settings.default_excludes {
            parse::leave_out_tests(&mut parsed);
        }
        if !self.keeps_text {
            (parsed.text, parsed.tokens.spans, parsed.comments) = Default::default();
        }
        Arc::new(parsed)
    }

    fn parse(&self, entry: &Entry, earlier: Option<&SourceFile>) -> Result<Outcome, Error> {
        let earlier = earlier.map(|file| &*file.parsed);
        Ok(self.read(entry, |bytes| self.parser.parse_version(entry.language, bytes, earlier))?)
    }

    fn read(
        &self,
        entry: &Entry,
        parse: impl Fn(&[u8]) -> Result<ParsedFile, Skip>,
    ) -> Result<Outcome, source::Error> {
        let bytes = match self.source.read(entry) {
            Err(source::Error::TooLarge(_)) => return Ok(Outcome::Skipped(Skip::TooLarge.to_string())),
            read => read?,
        };
        if entry.is_generated(&bytes) {
            return Ok(Outcome::Generated);
        }
        Ok(match parse(&bytes) {
            Ok(parsed) => {
                let lines = parsed.tokens.spans.last().map_or(0, |span| span.line.into());
                let file =
                    SourceFile { path: entry.path.clone(), blob: entry.blob, parsed: self.finish(parsed) };
                Outcome::Parsed { file, lines }
            }
            Err(skip) => Outcome::Skipped(skip.to_string()),
        })
    }
}
