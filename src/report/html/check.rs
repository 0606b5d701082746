//! The page of a check, or of a comparison with upstreams.

use std::io::{self, Write};

use serde::Serialize;

use super::findings::{FindingsJson, patch_text};
use super::page;
use crate::model::{Level, passes};
use crate::report::check::{Outcome, scope, unchecked};
use crate::report::risk::NewGroup;
use crate::report::{tally, upstream};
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

/// Writes what a tree of `source` lacks of its upstreams as the same page.
pub fn upstream(
    out: &mut dyn Write,
    source: &Source,
    outcome: &upstream::Outcome<'_>,
    flags: &str,
) -> io::Result<()> {
    let upstream::Outcome { target, upstreams, ref findings, accepted, fail_on } = *outcome;
    let names: Vec<&str> = upstreams.iter().map(|it| it.name.as_str()).collect();
    let is_own = upstreams.iter().all(|it| it.forge == source.web_url());
    let report = CheckJson {
        // The page links commits and files to one forge.
        forge: source.web_url().filter(|_| is_own),
        flags,
        base: &names.join(", "),
        target,
        scope: upstream::summary(outcome).join(" ").trim_end_matches('.').to_owned(),
        changed_files: outcome.commits().len(),
        fail_on,
        passed: outcome.passes(),
        patch: patch_text(
            findings.iter().filter(|finding| fail_on.is_some_and(|least| finding.level >= least)),
        ),
        notices: &[],
        omissions: Vec::new(),
        findings: FindingsJson::new(findings, &[], accepted),
        new_groups: None,
    };
    page::write(out, &source.name(), &report)
}
