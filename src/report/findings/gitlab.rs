//! GitLab's Code Quality report.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{RULE, account, changed_position};
use crate::model::{Finding, Level};

/// Prints an array with one issue for each finding.
pub fn write(out: &mut dyn Write, findings: &[Finding]) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, &findings.iter().map(issue).collect::<Vec<_>>())?;
    writeln!(out)
}

fn issue(finding: &Finding) -> Value {
    let severity = match finding.level {
        Level::Error => "major",
        Level::Warning => "minor",
        Level::Note => "info",
    };
    let place = &finding.missed;
    json!({
        "type": "issue",
        "check_name": RULE,
        "categories": ["Bug Risk"],
        "description": account(finding, &changed_position(finding)),
        "fingerprint": finding.id,
        "severity": severity,
        "location": { "path": place.path, "lines": { "begin": place.start_line, "end": place.end_line } },
    })
}
