//! JSON Lines: an object for each row. A key that a row lacks is a missing cell.

use std::fmt;

use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::Value;

use super::sheet::{Declared, MAX_COLUMNS, Sheet};
use crate::learn::Result;

/// Adds an object's values to the columns, in the order in which it has them.
struct Row<'a>(&'a mut Sheet);

impl<'de> Visitor<'de> for Row<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let (sheet, mut expected) = (self.0, 0);
        while let Some((key, value)) = object.next_entry::<String, Value>()? {
            let is_it = |&at: &usize| sheet.columns[at].name == key.trim();
            let known = (expected..sheet.columns.len()).chain(0..expected).find(is_it);
            let at = known.unwrap_or(sheet.columns.len());
            if at == MAX_COLUMNS {
                return Err(serde::de::Error::custom(format!("there are more than {MAX_COLUMNS} columns")));
            }
            if known.is_none() {
                sheet.add_column(&key, None);
                sheet.columns[at].ends.resize(sheet.lines.len(), 0);
            }
            let column = &mut sheet.columns[at];
            match value {
                _ if column.ends.len() > sheet.lines.len() => {
                    return Err(serde::de::Error::custom(format!("the key `{key}` is repeated")));
                }
                Value::Null => {}
                Value::String(text) => column.push(&text),
                Value::Array(_) | Value::Object(_) => column.declared = Some(Declared::Text),
                other => column.push(&other.to_string()),
            }
            expected = at + 1;
        }
        Ok(())
    }
}

pub fn read(sheet: &mut Sheet, text: &str) -> Result<()> {
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let mut reader = serde_json::Deserializer::from_str(line);
        if let Err(cause) = reader.deserialize_map(Row(sheet)).and_then(|()| reader.end()) {
            let cause = cause.to_string().replace(" at line 1 column", " at character");
            return Err(
                sheet.error_at(number, format!("{cause}; JSON Lines has one whole object on each line"))
            );
        }
        sheet.lines.push(number);
        let rows = sheet.lines.len();
        sheet.columns.iter_mut().filter(|column| column.ends.len() < rows).for_each(|column| column.push(""));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_may_come_in_any_order_or_not_at_all() {
        let text = "{\"z\":1.5,\"a\":\"x\"}\n\n{\"new\":true,\"z\":null}\n{\"a\":[1],\"z\":3}\n";
        let sheet = Sheet::parse("t", text.as_bytes()).unwrap();
        let cells: Vec<Vec<_>> = sheet.columns.iter().map(|column| column.iter().collect()).collect();
        assert_eq!(cells, [["1.5", "", "3"], ["x", "", ""], ["", "true", ""]]);
        assert_eq!(sheet.lines, [1, 3, 4]);
        let error = Sheet::parse("t", b"{\"a\":1}\n{\"a\":").unwrap_err().to_string();
        assert!(error.starts_with("t, line 2: ") && error.contains("one whole object"), "{error}");
    }
}
