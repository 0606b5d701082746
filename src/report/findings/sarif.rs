//! SARIF 2.1.0, as GitHub's code scanning reads it.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{RULE, account, changed_position};
use crate::model::{Finding, Line, Place, Role};
use crate::source::path_bytes;

/// GitHub refuses a run with more results.
const MOST_RESULTS: usize = 25_000;
/// Stands for the link to the edit until the text round it has been escaped.
const LINK: &str = "\0";

/// Prints one run. Findings come best first, so any past GitHub's limit are the weakest.
pub fn write(out: &mut dyn Write, findings: &[Finding]) -> io::Result<()> {
    let rule: Value = serde_json::from_str(include_str!("sarif_rule.json"))?;
    let left_out = findings.len().saturating_sub(MOST_RESULTS);
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "clonefate", "version": env!("CARGO_PKG_VERSION"), "rules": [rule] } },
            "columnKind": "utf16CodeUnits",
            "results": findings.iter().take(MOST_RESULTS).map(result).collect::<Vec<_>>(),
            "properties": { "resultsLeftOut": left_out },
        }],
    });
    serde_json::to_writer_pretty(&mut *out, &log)?;
    writeln!(out)
}

fn result(finding: &Finding) -> Value {
    let link = format!("[{}](1)", escape(&changed_position(finding)));
    let mut related = location(&finding.changed, &finding.edit);
    related["id"] = 1.into();
    related["message"] = json!({ "text": "The edit" });
    json!({
        "ruleId": RULE,
        "ruleIndex": 0,
        "level": finding.level,
        "rank": (finding.score * 1000.0).round() / 10.0,
        "message": { "text": escape(&account(finding, LINK)).replacen(LINK, &link, 1) },
        "locations": [location(&finding.missed, &finding.copy)],
        "relatedLocations": [related],
        // GitHub reads only the second. A finding's id outlasts the edits nearby that would change a hash of its line.
        "partialFingerprints": { "clonefateFinding/v1": finding.id, "primaryLocationLineHash": finding.id },
    })
}

/// The place from the first to the last character of its code, which is among the `excerpt`'s lines.
fn location(place: &Place, excerpt: &[Line]) -> Value {
    let text = |number| {
        let line = excerpt.iter().find(|line| line.number == number && line.role != Role::Removed);
        line.map(|line| line.text.as_str())
    };
    let column_after = |text: &str| text.encode_utf16().count() + 1;
    let indent = text(place.start_line).map_or("", |text| &text[..text.len() - text.trim_start().len()]);
    let mut region = json!({ "startLine": place.start_line, "startColumn": column_after(indent), "endLine": place.end_line });
    // Without this, a region runs to the end of its last line.
    if let Some(last) = text(place.end_line) {
        region["endColumn"] = column_after(last).into();
    }
    json!({
        "physicalLocation": {
            "artifactLocation": { "uri": uri(&place.path), "uriBaseId": "%SRCROOT%" },
            "region": region,
        },
    })
}

/// In a message, brackets make links and braces make placeholders.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")
}

fn uri(path: &str) -> String {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    path_bytes(path)
        .into_iter()
        .map(|byte| if plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") })
        .collect()
}
