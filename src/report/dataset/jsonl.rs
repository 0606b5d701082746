//! JSON Lines: an object for each row.

use super::lines::RowSyntax;

pub fn dialect() -> RowSyntax {
    RowSyntax {
        header: String::new(),
        prefix: |at, column| format!("{}\"{}\":", if at == 0 { '{' } else { ',' }, column.name),
        missing: Some("null"),
        // Writing a string to memory cannot fail.
        text: |out, text| _ = serde_json::to_writer(out, text),
        json: |out, json| out.extend_from_slice(json.as_bytes()),
        end: "}\n",
        required_label: None,
    }
}
