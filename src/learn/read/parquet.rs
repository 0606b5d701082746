//! Apache Parquet, plain or compressed with Snappy.

use std::panic::{self, AssertUnwindSafe};

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use super::sheet::{Declared, Sheet};
use crate::learn::Result;

pub const MAGIC: &[u8] = b"PAR1";

pub fn read(sheet: &mut Sheet, bytes: &[u8]) -> Result<()> {
    // The library panics on some damaged pages.
    let cause = match panic::catch_unwind(AssertUnwindSafe(|| read_rows(sheet, bytes))) {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(cause)) => cause.to_string(),
        Err(_) => "its pages are damaged".into(),
    };
    Err(sheet.error(format!("cannot read this Parquet file ({cause}); save it again, plain or with Snappy")))
}

fn read_rows(sheet: &mut Sheet, bytes: &[u8]) -> Result<(), ParquetError> {
    let file = SerializedFileReader::new(Bytes::copy_from_slice(bytes))?;
    for field in file.metadata().file_metadata().schema().get_fields() {
        // pandas stores its row numbers as a column.
        sheet.add_column(field.name(), field.name().starts_with("__index").then_some(Declared::Text));
    }
    let mut digits = zmij::Buffer::new();
    for (row, number) in file.get_row_iter(None)?.zip(1..) {
        for (column, (_, field)) in sheet.columns.iter_mut().zip(row?.get_column_iter()) {
            match field {
                Field::Null => column.push(""),
                Field::Str(text) => column.push(text),
                Field::Float(value) => column.push(digits.format(*value).trim_end_matches(".0")),
                Field::Double(value) => column.push(digits.format(*value).trim_end_matches(".0")),
                Field::Group(_) | Field::ListInternal(_) | Field::MapInternal(_) | Field::Bytes(_) => {
                    column.declared = Some(Declared::Text);
                    column.push("");
                }
                other => column.push(&other.to_string()),
            }
        }
        sheet.lines.push(number);
    }
    Ok(())
}
