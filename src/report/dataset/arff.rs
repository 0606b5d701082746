//! Weka's attribute-relation file format.

use super::columns::{Column, Kind};
use super::lines::{Dialect, comma};

pub fn dialect(columns: &[Column]) -> Dialect {
    let attribute = |column: &Column| {
        let kind = match column.field.kind() {
            Kind::Text | Kind::Json => "string",
            Kind::Integer | Kind::Number => "numeric",
            Kind::Binary => "{0,1}",
        };
        format!("@attribute {} {kind}\n", column.name)
    };
    let header =
        format!("@relation clonefate\n\n{}\n@data\n", columns.iter().map(attribute).collect::<String>());
    Dialect { header, prefix: comma, missing: Some("?"), text, json: text, end: "\n", required_label: None }
}

/// Always quoted, so that no text reads as `?`, a comment or a sparse row.
fn text(out: &mut Vec<u8>, text: &str) {
    out.push(b'\'');
    for byte in text.bytes() {
        match byte {
            b'\'' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => out.extend(b"\\n"),
            b'\r' => out.extend(b"\\r"),
            b'\t' => out.extend(b"\\t"),
            _ => out.push(byte),
        }
    }
    out.push(b'\'');
}

#[cfg(test)]
mod tests {
    use super::super::lines::spelt;
    use super::*;

    #[test]
    fn a_value_stays_on_its_line_and_in_its_quotes() {
        assert_eq!(spelt(text, "it's a\\b,\r\n%?"), r"'it\'s a\\b,\r\n%?'");
    }
}
