//! Apache Parquet. A row group holds whole releases of one repository, and its columns are encoded
//! in parallel.

use std::io::{self, Write};
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::column::writer::{ColumnCloseResult, ColumnWriter, ColumnWriterImpl, get_column_writer};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesPtr};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{ColumnDescPtr, Type};
use rayon::prelude::*;

use super::columns::{self, Cell, ColumnKind, ColumnSource, ExportColumn, ExportRow};
use super::writer::Writer;
use crate::pipeline::export::ExportTable;

/// A row group ends with the release that brings it to this many rows.
const GROUP_ROWS: usize = 1 << 15;
/// How many values of a column are gathered at a time, which bounds the memory that source text takes.
const BATCH_ROWS: usize = 1 << 10;

pub struct Parquet<'a> {
    file: SerializedFileWriter<&'a mut (dyn Write + Send)>,
    columns: Vec<ExportColumn>,
}

impl<'a> Parquet<'a> {
    pub fn new(out: &'a mut (dyn Write + Send), columns: Vec<ExportColumn>) -> io::Result<Self> {
        let start = || {
            let fields = columns.iter().map(|column| field_type(column).map(Arc::new));
            let schema = Type::group_type_builder("clonefate").with_fields(fields.collect::<Result<_>>()?);
            SerializedFileWriter::new(out, Arc::new(schema.build()?), Arc::new(properties(&columns)))
        };
        Ok(Self { file: start().map_err(io_error)?, columns })
    }

    fn write_group(&mut self, rows: &[ExportRow<'_>]) -> Result<()> {
        let (schema, properties) = (self.file.schema_descr(), self.file.properties());
        let chunks = (self.columns.par_iter().enumerate())
            .map(|(at, column)| encode(rows, column.field, schema.column(at), properties.clone()))
            .collect::<Result<Vec<_>>>()?;
        let mut group = self.file.next_row_group()?;
        chunks.into_iter().try_for_each(|(bytes, closed)| group.append_column(&bytes, closed))?;
        group.close().map(drop)
    }
}

impl Writer<ExportTable> for Parquet<'_> {
    fn add(&mut self, repo: &str, table: &ExportTable) -> io::Result<()> {
        let mut rows = Vec::new();
        for (at, block) in table.blocks.iter().enumerate() {
            rows.extend(columns::rows(repo, table, block));
            if rows.len() >= GROUP_ROWS || at + 1 == table.blocks.len() {
                self.write_group(&rows).map_err(io_error)?;
                rows.clear();
            }
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        self.file.close().map(drop).map_err(io_error)
    }
}

fn field_type(column: &ExportColumn) -> Result<Type> {
    let (physical, logical) = match column.field.kind() {
        ColumnKind::Text | ColumnKind::Json => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        ColumnKind::Integer | ColumnKind::Binary => (Physical::INT32, None),
        ColumnKind::Number => (Physical::FLOAT, None),
    };
    let field = Type::primitive_type_builder(&column.name, physical).with_logical_type(logical);
    field.with_repetition(Repetition::OPTIONAL).build()
}

/// Features repeat from release to release, which Snappy finds sooner than a dictionary does, and
/// readers skip row groups by the keys alone.
fn properties(columns: &[ExportColumn]) -> WriterProperties {
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::None);
    for column in columns {
        let name = (&*column.name).into();
        properties = match column.field {
            ColumnSource::Repo | ColumnSource::ReleaseOrder => {
                properties.set_column_statistics_enabled(name, EnabledStatistics::Chunk)
            }
            field => properties.set_column_dictionary_enabled(name, field.kind() == ColumnKind::Text),
        };
    }
    properties.build()
}

/// One column of a row group.
fn encode(
    rows: &[ExportRow<'_>],
    field: ColumnSource,
    descriptor: ColumnDescPtr,
    properties: WriterPropertiesPtr,
) -> Result<(Bytes, ColumnCloseResult)> {
    let mut buffer = TrackedWrite::new(Vec::new());
    let pages = Box::new(SerializedPageWriter::new(&mut buffer));
    let closed = match get_column_writer(descriptor, properties, pages) {
        ColumnWriter::FloatColumnWriter(writer) => fill(writer, rows, |row| match row.cell(field) {
            Cell::Number(value) if value.is_finite() => Some(value),
            _ => None,
        }),
        ColumnWriter::Int32ColumnWriter(writer) => fill(writer, rows, |row| match row.cell(field) {
            Cell::Integer(value) => value.try_into().ok(),
            _ => None,
        }),
        ColumnWriter::ByteArrayColumnWriter(writer) => fill(writer, rows, |row| match row.cell(field) {
            Cell::Text(text) => Some(ByteArray::from(&*text)),
            Cell::Json(json) => Some(json.into_bytes().into()),
            _ => None,
        }),
        _ => Err(ParquetError::NYI(format!("{field:?}"))),
    }?;
    Ok((buffer.into_inner()?.into(), closed))
}

fn fill<T: DataType>(
    mut writer: ColumnWriterImpl<'_, T>,
    rows: &[ExportRow<'_>],
    value: impl Fn(&ExportRow<'_>) -> Option<T::T>,
) -> Result<ColumnCloseResult> {
    let (mut values, mut levels) = (Vec::with_capacity(BATCH_ROWS), [0; BATCH_ROWS]);
    for batch in rows.chunks(BATCH_ROWS) {
        for (row, level) in batch.iter().zip(&mut levels) {
            *level = value(row).map(|value| values.push(value)).is_some().into();
        }
        writer.write_batch(&values, Some(&levels[..batch.len()]), None)?;
        values.clear();
    }
    writer.close()
}

/// The I/O error behind a failed write, so that a closed pipe is still known as one.
fn io_error(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |cause| *cause),
        other => io::Error::other(other),
    }
}
