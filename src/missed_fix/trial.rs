//! The finder on three texts, for tests and for fuzzing.

use std::sync::Arc;

use super::*;
use crate::config::Granularity;
use crate::model::{BlobId, Digest, Finding, Moment, SourceFile};
use crate::parse::Parser;
use crate::source::Error;
use crate::syntax::Codebase;

struct OneCommit<'a> {
    before: &'a [SourceFile],
    after: &'a [SourceFile],
    facts: CommitFacts,
}

impl CommitReader for OneCommit<'_> {
    fn moment(&self) -> Moment {
        Moment::default()
    }

    fn message(&self) -> &str {
        "Fix a bug"
    }

    fn files(&self) -> usize {
        1
    }

    fn facts(&self) -> Result<&CommitFacts, Error> {
        Ok(&self.facts)
    }

    fn versions(&self, path: &str) -> Result<[Option<SourceFile>; 2], Error> {
        Ok([self.before, self.after].map(|files| files.iter().find(|file| *file.path == *path).cloned()))
    }
}

/// The findings in a copy, for a commit that edits another file. `None` if a text cannot be analysed.
pub fn trial(extension: &str, [before, after, copy]: [&str; 3]) -> Option<Vec<Finding>> {
    let file = |stem: &str, text: &str| {
        let path = format!("{stem}.{extension}");
        let language = crate::language::for_path(&path)?;
        let parsed = Parser::new(Granularity::Function).parse(language, text.as_bytes()).ok()?;
        let blob = BlobId(Digest::default().bytes(text).finish().into());
        Some(SourceFile { path: path.into(), blob, parsed: Arc::new(parsed) })
    };
    let copy = file("b", copy)?;
    let (before, after) = (vec![file("a", before)?, copy.clone()], vec![file("a", after)?, copy]);
    let change = FileChange::new(before[0].clone(), after[0].clone());
    let codebase = Codebase::new(after.clone(), &SourceFile::clone);
    let mut commit = OneCommit { before: &before, after: &after, facts: CommitFacts::default() };
    commit.facts.add_change(&change, &codebase);
    let index = Index::new(codebase.files(), None, &whole);
    let finder = Finder {
        codebase: &codebase,
        index: &index,
        weights: Weights::shipped(),
        least: 0.0,
        date: None,
        patches: true,
    };
    let mut findings = settle(finder.search(&change, &commit).ok()?.findings);
    findings.retain(|finding| finding.missed.path.starts_with('b'));
    Some(findings)
}
