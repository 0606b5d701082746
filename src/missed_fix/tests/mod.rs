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

#[test]
fn only_the_lines_that_would_change_are_marked_as_lacking() {
    let body = "    open(name);\n    send(name,\n         size + 1,\n         flags);\n    flush(name, size);\n    close(name, flags);\n";
    let old = format!("void put(char *name, int size, int flags)\n{{\n{body}}}\n");
    // The marked lines of a copy, and the lines by which the edit and the copy are named.
    let check = |from: &str, to: &str, copy: &str| {
        let found = &find("c", &old, &old.replace(from, to), copy)[0];
        let marked = found.copy.iter().filter(|line| line.role.is_site());
        let marked: Vec<_> = marked.map(|line| format!("{}{}", line.role.sign(), line.number)).collect();
        format!("{}; {} {}", marked.join(" "), found.changed_line(), found.missed_line())
    };
    assert_eq!(check("size + 1", "size - 1", &old), "!5; 5 5");
    assert_eq!(check("size + 1", "size - 1", &old.replace("1,\n         flags", "1, flags")), "!5; 5 5");
    assert_eq!(check("    send(", "    lock(name);\n    send(", &old), ">4; 4 4");
    assert_eq!(check("    flush(", "    if (size > 0)\n        flush(", &old), ">7; 7 7");
    assert_eq!(check("    flush(name, size);\n", "", &old), "!7; 7 7");
}
