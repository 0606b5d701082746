//! The page of a check.

use std::io::{self, Write};

use serde::Serialize;

use super::findings::Findings;
use super::page;
use crate::model::{Level, passes};
use crate::report::check::{Outcome, scope};
use crate::report::risk::NewGroup;
use crate::report::tally;
use crate::source::Source;

#[derive(Serialize)]
#[serde(tag = "kind", rename = "check")]
struct Report<'a> {
    forge: Option<String>,
    base: &'a str,
    target: &'a str,
    scope: String,
    fail_on: Option<Level>,
    passed: bool,
    omissions: Vec<String>,
    findings: Findings<'a>,
    new_groups: Option<Vec<NewGroup<'a>>>,
}

/// Writes a check of `source` as a page.
pub fn check(out: &mut dyn Write, source: &Source, outcome: &Outcome<'_>) -> io::Result<()> {
    let Outcome { comparison, check, accepted, fail_on, new_groups } = *outcome;
    let report = Report {
        forge: source.web_url(),
        base: &comparison.base_name,
        target: &comparison.target_name,
        scope: scope(check),
        fail_on,
        passed: passes(&check.findings, fail_on),
        omissions: tally::omissions(&check.tally),
        findings: Findings::new(&check.findings, &[], accepted),
        new_groups: new_groups.map(NewGroup::all),
    };
    page::write(out, &source.name(), &report)
}
