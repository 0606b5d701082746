//! CSV and its relatives, as programs and spreadsheets save them.

use csv::{ReaderBuilder, StringRecord};

use super::number::{Notation, looks_numeric};
use super::sheet::{Cells, MAX_COLUMNS, Sheet};
use crate::learn::Result;

/// In the order in which they win a tie.
const DELIMITERS: [u8; 4] = *b"\t;,|";
/// The layout is judged by this many rows.
const PREVIEW: usize = 60;
/// A column without a name is called this and its number.
const UNNAMED: &str = "unnamed ";

fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|cell| !cell.trim().is_empty()).count()
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

fn is_blank(record: &StringRecord) -> bool {
    record.iter().all(|cell| cell.trim().is_empty())
}

/// The first rows as a delimiter cuts them.
struct Preview {
    delimiter: u8,
    records: Vec<StringRecord>,
    /// The commonest number of cells above one, and how many rows have it.
    width: usize,
    agreeing: usize,
}

impl Preview {
    fn new(text: &str, delimiter: u8) -> Self {
        let all = reader(text, delimiter).into_records().map_while(Result::ok);
        let records: Vec<_> = all.filter(|record| !is_blank(record)).take(PREVIEW).collect();
        let widths = records.iter().map(StringRecord::len).filter(|&width| width > 1);
        let tally = |width: usize| (widths.clone().filter(|&other| other == width).count(), width);
        let (agreeing, width) = widths.clone().map(tally).max().unwrap_or((0, 1));
        Self { delimiter, records, width, agreeing }
    }

    /// The header is the first row that is about as full as the rest; a title has a cell or two.
    fn header(&self) -> usize {
        let fullest = self.records.iter().map(filled).max().unwrap_or(0).min(self.width);
        let is_header = |record: &StringRecord| 2 * filled(record) > fullest;
        self.records.iter().position(is_header).unwrap_or(0)
    }
}

/// Turns the byte offsets of successive rows into line numbers.
struct LineCounter<'a> {
    text: &'a [u8],
    newline: u8,
    offset: usize,
    line: usize,
}

impl LineCounter<'_> {
    fn line_of(&mut self, record: &StringRecord) -> usize {
        let start = record.position().map_or(self.offset, |position| position.byte() as usize);
        let start = start + self.text[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        self.line += memchr::memchr_iter(self.newline, &self.text[self.offset..start]).count();
        self.offset = start;
        self.line
    }
}

pub fn read(sheet: &mut Sheet, text: &str) -> Result<()> {
    let previews = DELIMITERS.map(|delimiter| Preview::new(text, delimiter));
    let usable = previews.iter().rev().filter(|found| found.width > 1);
    let Some(preview) = usable.max_by_key(|found| found.agreeing) else {
        let one_column = "the table has one column; separate its cells with commas, semicolons or tabs";
        return Err(sheet.error(if text.trim().is_empty() { "the file is empty" } else { one_column }));
    };
    let newline = if text.contains('\n') { b'\n' } else { b'\r' };
    let mut lines = LineCounter { text: text.as_bytes(), newline, offset: 0, line: 1 };
    let (mut reader, mut record, mut titles) =
        (reader(text, preview.delimiter), StringRecord::new(), preview.header());
    while reader.read_record(&mut record).map_err(|cause| sheet.error(cause.to_string()))? {
        if is_blank(&record) {
            continue;
        }
        let line = lines.line_of(&record);
        if titles > 0 {
            titles -= 1;
        } else if sheet.columns.is_empty() {
            read_header(sheet, &record, line)?;
            if preview.header() > 0 {
                sheet.notes.push(format!(
                    "The header of {} is on line {line}; what is above is skipped.",
                    sheet.name
                ));
            }
        } else {
            read_row(sheet, &record, line)?;
        }
    }
    sheet.columns.retain(|column| !(column.text.is_empty() && column.name.starts_with(UNNAMED)));
    let with_commas =
        || sheet.columns.iter().filter(|column| column.text.contains(',')).flat_map(Cells::iter);
    if with_commas().any(|cell| cell.contains(',') && looks_numeric(cell)) {
        let cells = sheet.columns.iter().flat_map(Cells::iter).filter(|cell| looks_numeric(cell));
        sheet.notation = Notation::detect(
            cells,
            if preview.delimiter == b';' { Notation::Comma } else { Notation::Plain },
        );
    }
    Ok(())
}

fn read_header(sheet: &mut Sheet, record: &StringRecord, line: usize) -> Result<()> {
    if record.len() > MAX_COLUMNS {
        return Err(sheet
            .error_at(line, format!("there are {} columns, and the limit is {MAX_COLUMNS}", record.len())));
    }
    let numbers = record.iter().filter(|cell| looks_numeric(cell.trim())).count();
    let counts_up = record.iter().zip(0..).take(3).all(|(cell, number)| cell.parse() == Ok(number));
    if 2 * numbers >= filled(record) && !counts_up {
        return Err(sheet.error_at(line, "this row holds numbers, not column names; add a header above it"));
    }
    for (name, number) in record.iter().zip(1..) {
        sheet.add_column(
            &if name.trim().is_empty() { format!("{UNNAMED}{number}") } else { name.into() },
            None,
        );
    }
    Ok(())
}

fn read_row(sheet: &mut Sheet, record: &StringRecord, line: usize) -> Result<()> {
    let first = record[0].trim().trim_end_matches(':');
    if ["total", "totals", "grand total"].iter().any(|word| first.eq_ignore_ascii_case(word)) {
        sheet.notes.push(format!("Line {line} of {} is a row of totals, and is skipped.", sheet.name));
        return Ok(());
    }
    // Only unnamed columns at the end may be absent, and only empty cells may be extra.
    let absent = sheet.columns.get(record.len()..).unwrap_or_default();
    let extra = (sheet.columns.len()..record.len()).any(|at| !record[at].trim().is_empty());
    if extra || absent.iter().any(|column| !column.name.starts_with(UNNAMED)) {
        return Err(sheet.ragged(line, record.len()));
    }
    let cells = record.iter().chain(std::iter::repeat(""));
    sheet.columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
    sheet.lines.push(line);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_reads_the_same_however_it_was_saved() {
        let saved = [
            "a,b,c\n1.5,x,1\n2,y,0\n",
            "\u{feff}a,b,c\r\n1.5,x,1\r\n\r\n,,\r\n2,y,0",
            "a;b;c\n1,5;x;1\n2;y;0\n",
            "sep=;\na;b;c;;\n1,5;x;1;;\n2;y;0\n",
            "a\tb\tc\r1.5\tx\t1\r2\ty\t0\r",
            "Defects by module,,\n,,\n\"a\", b ,c\n1.5, x,1,\n2,\"y\",0\nTotal,,1\n",
        ];
        for text in saved {
            let sheet = Sheet::parse("t", text.as_bytes()).unwrap();
            let names: Vec<_> = sheet.columns.iter().map(|column| &column.name).collect();
            assert_eq!(names, ["a", "b", "c"], "{text}");
            assert_eq!(sheet.numbers(&sheet.columns[0]).unwrap(), [1.5, 2.0], "{text}");
            assert_eq!(sheet.columns[1].iter().collect::<Vec<_>>(), ["x", "y"], "{text}");
        }
    }

    #[test]
    fn errors_name_the_line() {
        let message = |text: &str| Sheet::parse("t", text.as_bytes()).unwrap_err().to_string();
        assert!(
            message("a,b,c\r\n\r\n1,\"x\ny\",3\r\n1,2\r\n").starts_with("t, line 5: this row has 2 cells")
        );
        assert!(message("1,2,3\n4,5,6\n").starts_with("t, line 1: this row holds numbers"));
        assert_eq!(message(" \n"), "t: the file is empty");
    }
}
