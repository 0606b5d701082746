//! The page of a check.

use std::io::{self, Write};

use serde::Serialize;

use super::findings::{FindingsJson, patch_text};
use super::page;
use crate::model::{Level, passes};
use crate::report::check::{Outcome, scope, unchecked};
use crate::report::risk::NewGroup;
use crate::report::tally;
use crate::source::Source;

#[derive(Serialize)]
#[serde(tag = "kind", rename = "check")]
struct CheckJson<'a> {
    forge: Option<String>,
    /// The flags with which `accept` sees the same findings.
    flags: &'a str,
    base: &'a str,
    target: &'a str,
    scope: String,
    changed_files: usize,
    fail_on: Option<Level>,
    passed: bool,
    /// One patch for all the findings that fail the gate.
    patch: Option<String>,
    /// What is to be known about the two sides, such as that they are the same.
    notices: &'a [String],
    /// What was not looked at: of the changed files, and then of the tree.
    omissions: Vec<String>,
    findings: FindingsJson<'a>,
    new_groups: Option<Vec<NewGroup<'a>>>,
}

/// Writes a check of `source` as a page. `flags` are those with which `accept` sees the same findings.
pub fn check(out: &mut dyn Write, source: &Source, outcome: &Outcome<'_>, flags: &str) -> io::Result<()> {
    let Outcome { comparison, check, accepted, fail_on, new_groups } = *outcome;
    let failing = check.findings.iter().filter(|finding| fail_on.is_some_and(|least| finding.level >= least));
    let report = CheckJson {
        forge: source.web_url(),
        flags,
        base: &comparison.base_name,
        target: &comparison.target_name,
        scope: scope(check),
        changed_files: check.changed_files,
        fail_on,
        passed: passes(&check.findings, fail_on),
        patch: patch_text(failing),
        notices: &comparison.notices,
        omissions: check.unchecked.iter().map(unchecked).chain(tally::omissions(&check.tally)).collect(),
        findings: FindingsJson::new(&check.findings, &[], accepted),
        new_groups: new_groups.map(NewGroup::all),
    };
    page::write(out, &source.name(), &report)
}
