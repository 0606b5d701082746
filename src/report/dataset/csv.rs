//! CSV that pandas, R and spreadsheets read alike.

use super::columns::ExportColumn;
use super::lines::{RowSyntax, comma};

pub fn dialect(columns: &[ExportColumn]) -> RowSyntax {
    let names: Vec<_> = columns.iter().map(|column| &*column.name).collect();
    let header = names.join(",") + "\n";
    RowSyntax { header, prefix: comma, missing: Some(""), text, json: text, end: "\n", required_label: None }
}

/// A `'` keeps a spreadsheet from running the text as a formula. Some spreadsheets split at `;` or at
/// tabs, so those are quoted too.
pub fn text(out: &mut Vec<u8>, text: &str) {
    let is_formula = text.starts_with(['=', '+', '-', '@', '\t', '\r']);
    if !is_formula && !text.bytes().any(|byte| matches!(byte, b'"' | b',' | b';' | b'\t' | b'\n' | b'\r')) {
        return out.extend_from_slice(text.as_bytes());
    }
    out.extend_from_slice(if is_formula { b"\"'" } else { b"\"" });
    for piece in text.split_inclusive('"') {
        out.extend_from_slice(piece.as_bytes());
        out.extend(piece.ends_with('"').then_some(b'"'));
    }
    out.push(b'"');
}

#[cfg(test)]
mod tests {
    use super::super::lines::spelt;
    use super::*;

    #[test]
    fn a_formula_stays_text() {
        for formula in ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1"] {
            assert_eq!(spelt(text, formula), format!("\"'{formula}\""));
        }
    }

    #[test]
    fn only_what_needs_it_is_quoted() {
        let cells = ["v1.0-a=b", "a,b", "say \"hi\"\n", "a;=1"].map(|cell| spelt(text, cell));
        assert_eq!(cells, ["v1.0-a=b", "\"a,b\"", "\"say \"\"hi\"\"\n\"", "\"a;=1\""]);
    }
}
