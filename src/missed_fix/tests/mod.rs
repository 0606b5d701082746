//! The finder from text to findings: one commit's files, and a tree.

mod generated;
mod tables;

use super::*;
use crate::model::{Finding, Moment, SourceFile};
use crate::source::Error;
use crate::syntax::Codebase;
use crate::syntax::tests::file;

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

    fn facts(&self) -> Result<&CommitFacts, Error> {
        Ok(&self.facts)
    }

    fn versions(&self, path: &str) -> Result<[Option<SourceFile>; 2], Error> {
        Ok([self.before, self.after].map(|files| files.iter().find(|file| *file.path == *path).cloned()))
    }
}

/// The findings of a commit that edits the first of two files.
fn find(extension: &str, before: &str, after: &str, copy: &str) -> Vec<Finding> {
    let tree =
        |edited: &str| vec![file(&format!("a.{extension}"), edited), file(&format!("b.{extension}"), copy)];
    let (before, after) = (tree(before), tree(after));
    let change = FileChange::new(before[0].clone(), after[0].clone());
    let codebase = Codebase::new(after.clone(), &SourceFile::clone);
    let mut commit = OneCommit { before: &before, after: &after, facts: CommitFacts::default() };
    commit.facts.add_change(&change, &codebase);
    let index = Index::new(codebase.files(), None, &whole);
    let finder =
        Finder { codebase: &codebase, index: &index, weights: Weights::shipped(), least: 0.0, date: None };
    let mut findings = settle(finder.search(&change, &commit).unwrap().findings);
    findings.retain(|finding| finding.missed.path.starts_with('b'));
    findings
}

fn patched(text: &str, finding: &Finding) -> String {
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let patch = finding.patch.as_ref().unwrap_or_else(|| panic!("{:?} in {text}", finding.no_patch));
    for splice in patch.splices.iter().rev() {
        let start = splice.start_line as usize - 1;
        lines.splice(start..start + splice.removed as usize, splice.added.iter().map(String::as_str));
    }
    lines.concat()
}
