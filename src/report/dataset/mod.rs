//! The dataset: one description of its columns, and a writer for each format.

mod arff;
mod columns;
mod csv;
mod jsonl;
mod libsvm;
mod lines;
pub mod manifest;
mod parquet;
mod writer;

pub(super) use self::csv::text as csv_text;
use std::io::{self, Write};

use columns::ExportColumn;
pub use writer::Writer;

use crate::pipeline::export::{ExportTable, Layout};

/// A way to write a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    /// RFC 4180, with `\n` for line ends.
    Csv,
    /// Weka's.
    Arff,
    /// One label and the features.
    Libsvm {
        /// An index into [`Layout::labels`].
        label: usize,
    },
    /// An object on each line.
    Jsonl,
    /// Apache Parquet.
    Parquet,
}

impl TableFormat {
    /// Starts a file for tables of this layout.
    pub fn writer<'a>(
        self,
        out: &'a mut (dyn Write + Send),
        layout: &Layout,
    ) -> io::Result<Box<dyn Writer<ExportTable> + 'a>> {
        let columns = self.columns(layout);
        let dialect = match self {
            Self::Csv => csv::dialect(&columns),
            Self::Arff => return Ok(Box::new(arff::Arff::new(out, columns)?)),
            Self::Libsvm { label } => libsvm::dialect(label),
            Self::Jsonl => jsonl::dialect(),
            Self::Parquet => return Ok(Box::new(parquet::Parquet::new(out, columns)?)),
        };
        Ok(Box::new(lines::LineWriter::new(out, &columns, dialect)?))
    }

    fn columns(self, layout: &Layout) -> Vec<ExportColumn> {
        match self {
            Self::Libsvm { label } => libsvm::columns(columns::all(layout), label),
            _ => columns::all(layout),
        }
    }
}
