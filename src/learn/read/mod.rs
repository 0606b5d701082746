//! Reads a CSV, ARFF, JSON Lines or Parquet file into a [`Sheet`] of text cells. What the cells mean is decided later, column by
//! column, so that a column that is not used cannot cause an error.

mod arff;
mod delimited;
mod jsonl;
mod number;
mod parquet;
mod sheet;

pub(super) use number::looks_numeric;
pub use sheet::Sheet;
pub(super) use sheet::{Cells, Declared, brief};

use super::Result;

impl Sheet {
    /// Reads a file's bytes; the content, not `name`, tells the format.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        let mut sheet = Self { name: name.into(), ..Self::default() };
        if bytes.starts_with(parquet::MAGIC) && bytes.contains(&0) {
            parquet::read(&mut sheet, bytes)?;
        } else {
            sheet.read_text(&encoding_rs::UTF_8.decode(bytes).0)?;
        }
        if sheet.lines.is_empty() {
            return Err(sheet.error("the table has a header but no rows"));
        }
        Ok(sheet)
    }

    fn read_text(&mut self, text: &str) -> Result<()> {
        const FORMATS: &str = "save the table as CSV, ARFF, JSON Lines or Parquet";
        if text.bytes().take(1024).any(|byte| byte == 0) {
            return Err(self.error(format!("this is a binary file, such as a workbook; {FORMATS}")));
        }
        match text.trim_start().chars().next() {
            Some('[') => Err(self.error(format!("this looks like a JSON array; {FORMATS}"))),
            Some('{') => jsonl::read(self, text),
            _ if arff::is_arff(text) => arff::read(self, text),
            _ => delimited::read(self, text),
        }
    }
}
