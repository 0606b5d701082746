//! Weka's attribute-relation file format.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek, Write};

use super::columns::{self, Cell, ColumnKind, ColumnSource, ExportColumn};
use super::lines::{LineWriter, RowSyntax, comma};
use super::writer::Writer;
use crate::pipeline::export::ExportTable;

/// scipy reads no `string` column, so names and paths are nominal. The header must then list their
/// values, and the rows wait in a temporary file until all are known.
pub struct Arff<'a> {
    out: &'a mut (dyn Write + Send),
    /// Each column, with its values so far if it is nominal.
    columns: Vec<(ExportColumn, BTreeSet<String>)>,
    rows: LineWriter<BufWriter<File>>,
}

impl<'a> Arff<'a> {
    pub fn new(out: &'a mut (dyn Write + Send), columns: Vec<ExportColumn>) -> io::Result<Self> {
        let dialect = RowSyntax {
            header: String::new(),
            prefix: comma,
            missing: Some("?"),
            text,
            json: text,
            end: "\n",
            required_label: None,
        };
        let rows = LineWriter::new(BufWriter::new(tempfile::tempfile()?), &columns, dialect)?;
        Ok(Self { out, columns: columns.into_iter().map(|column| (column, BTreeSet::new())).collect(), rows })
    }
}

impl Writer<ExportTable> for Arff<'_> {
    fn add(&mut self, repo: &str, table: &ExportTable) -> io::Result<()> {
        let is_nominal =
            |field: ColumnSource| field.kind() == ColumnKind::Text && field != ColumnSource::Source;
        for (column, values) in self.columns.iter_mut().filter(|column| is_nominal(column.0.field)) {
            for row in table.blocks.iter().flat_map(|block| columns::rows(repo, table, block)) {
                if let Cell::Text(value) = row.cell(column.field)
                    && !values.contains(&*value)
                {
                    values.insert(value.into_owned());
                }
            }
        }
        self.rows.add(repo, table)
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        let mut header = b"@relation clonefate\n\n".to_vec();
        for (column, values) in &self.columns {
            write!(header, "@attribute {} ", column.name)?;
            for (at, value) in values.iter().enumerate() {
                header.push(if at == 0 { b'{' } else { b',' });
                text(&mut header, value);
            }
            header.extend_from_slice(match column.field.kind() {
                _ if !values.is_empty() => b"}\n",
                ColumnKind::Text | ColumnKind::Json => b"string\n",
                ColumnKind::Integer | ColumnKind::Number => b"numeric\n",
                ColumnKind::Binary => b"{0,1}\n",
            });
        }
        header.extend(b"\n@data\n");
        self.out.write_all(&header)?;
        let mut rows = self.rows.out.into_inner()?;
        rows.rewind()?;
        io::copy(&mut BufReader::with_capacity(1 << 20, rows), self.out).map(drop)
    }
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
