//! The one reader of tables, which takes them as people save them, and the CSV that results are written in.
//!
//! ```
//! use quantrtl_emu::host::table::{Column, Conventions, Source, Table};
//!
//! const COLUMNS: [Column; 2] = [Column::required("spot"), Column::required("vol").or(&["volatility"])];
//! let source = Source::text("quotes.csv", "Monday's quotes\nVolatility;Spot\n20%;1.234,5\n");
//! let quotes = Table::open(&source, &COLUMNS, Conventions::default())?.collect(100, |row| {
//!     let [spot, vol] = row.cells();
//!     Ok((spot.number()?, vol.fraction(5.0)?))
//! })?;
//! assert_eq!(quotes, [(1234.5, 0.2)]);
//! # Ok::<(), quantrtl_emu::host::table::TableError>(())
//! ```

mod cell;
mod column;
mod date;
mod error;
mod header;
mod number;
mod records;
mod row;
mod source;
#[cfg(test)]
mod tests;
mod workbook;
mod write;

use std::io::{BufRead, BufReader, Cursor, Read};

pub use cell::Cell;
pub use column::Column;
pub use date::{Date, DateOrder};
use encoding_rs_io::DecodeReaderBytesBuilder;
pub use error::{Problem, TableError};
pub use header::Header;
pub use number::DecimalMark;
pub(crate) use records::Records;
pub use row::Row;
pub use source::Source;
pub(crate) use write::write_header;
pub use write::{Lines, Value};

use self::header::Found;
use self::records::Splitter;
use super::{Fault, Outcome};

/// The most columns in a table.
pub const MAX_COLUMNS: usize = 1024;
/// The most bytes in a row. The header must also end within this many bytes of the start.
pub const MAX_ROW_BYTES: usize = 64 << 10;
/// The most bytes in an `.xlsx` workbook once unzipped. Text tables stream, and have no such limit.
pub const MAX_WORKBOOK_BYTES: usize = 128 << 20;

/// What a file cannot say for itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Conventions {
    /// The day from which an expiry date is counted.
    pub today: Option<Date>,
    /// How to read `03/04/2027`.
    pub dates: Option<DateOrder>,
    /// How to read `1,234`, where the file's other numbers do not show it.
    pub decimal: Option<DecimalMark>,
}

/// A table whose header has been found, and whose rows are read as they are asked for.
pub struct Table {
    header: Header,
    splitter: Splitter<Box<dyn BufRead + Send>>,
}

impl Table {
    /// Opens CSV, TSV or `.xlsx`, whatever its name, and finds the row that names `columns`.
    pub fn open(source: &Source, columns: &[Column], conventions: Conventions) -> Result<Self, TableError> {
        let name = source.to_string();
        let open = || {
            let (start, bytes) = peek(source.open()?)?;
            if start.starts_with(workbook::SIGNATURE) {
                return workbook::open(&name, bytes, columns, conventions);
            }
            let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
            let (sample, text) = peek(text)?;
            Self::below(Found::search(&sample, columns)?, text, &name, conventions)
        };
        open().map_err(|problem| TableError::new(&name, problem))
    }

    /// The table under a header that was found at the start of `text`.
    fn below(
        found: Found,
        text: impl Read + Send + 'static,
        name: &str,
        conventions: Conventions,
    ) -> Result<Self, Problem> {
        // The extra line break ends the last row, so that only an unclosed quote can reach the end of the text.
        let text: Box<dyn BufRead + Send> = Box::new(BufReader::with_capacity(MAX_ROW_BYTES, text.chain(&b"\n"[..])));
        let mut splitter = Splitter::new(text, found.delimiter);
        splitter.fill(&mut Records::default(), found.row + 1, usize::MAX)?;
        Ok(Self { header: Header::new(found, name, conventions)?, splitter })
    }

    /// What the columns are.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Reads every row of a table of at most `limit`. Any fault fails the whole table, and names its line.
    pub fn collect<T>(&mut self, limit: usize, mut read: impl FnMut(Row) -> Outcome<T>) -> Result<Vec<T>, TableError> {
        let (mut records, mut all) = (Records::default(), Vec::new());
        while self.fill(&mut records, usize::MAX, MAX_ROW_BYTES)? {
            for index in 0..records.len() {
                if all.len() == limit {
                    return Err(self.header.error(Problem::TooManyRows(limit)));
                }
                let row = self.header.row(&records, index);
                let item = row.check().and_then(|()| read(row));
                all.push(item.map_err(|fault| self.fault(row.line(), fault))?);
            }
        }
        Ok(all)
    }

    /// An error that fails the whole table because of its line `line`.
    pub fn fault(&self, line: u64, fault: Fault) -> TableError {
        self.header.error(Problem::Row(line, fault))
    }

    /// Replaces `records` with the next `rows` rows, or about `bytes` bytes if that is less. False at the end.
    pub(crate) fn fill(&mut self, records: &mut Records, rows: usize, bytes: usize) -> Result<bool, TableError> {
        self.splitter.fill(records, rows, bytes).map_err(|problem| self.header.error(problem))?;
        Ok(records.len() > 0)
    }

    /// Bytes of text read so far.
    pub(crate) fn position(&self) -> u64 {
        self.splitter.position()
    }
}

/// The start of `reader`, and a reader of all of it.
fn peek(mut reader: impl Read + Send) -> std::io::Result<(Vec<u8>, impl Read + Send)> {
    let mut start = Vec::new();
    reader.by_ref().take(MAX_ROW_BYTES as u64).read_to_end(&mut start)?;
    Ok((start.clone(), Cursor::new(start).chain(reader)))
}
