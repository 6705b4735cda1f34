//! What makes a whole table unusable.

use std::{fmt, io};

use super::{MAX_COLUMNS, MAX_ROW_BYTES, MAX_WORKBOOK_BYTES};
use crate::host::Fault;

/// A table that cannot be used, and why.
#[derive(Debug)]
pub struct TableError {
    /// The table's name.
    pub table: String,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What is wrong with a table. A leading number is a line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// It cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is in an old code page, or not text at all.
    #[error("this is not UTF-8 text; save the table as \"CSV UTF-8\" or as .xlsx")]
    Encoding(u64),
    /// It is a zip file, but no workbook that we can read.
    #[error("cannot be read as an .xlsx workbook ({0}); save the table as \"CSV UTF-8\"")]
    Workbook(String),
    /// It is a workbook past [`MAX_WORKBOOK_BYTES`].
    #[error("the workbook unzips to over {} MiB; save it as \"CSV UTF-8\", which has no limit", MAX_WORKBOOK_BYTES >> 20)]
    WorkbookTooLarge,
    /// A workbook's cell under this heading has a formula that no spreadsheet has computed.
    #[error("the formula under `{1}` has no saved result; open the workbook in a spreadsheet, and save it again")]
    Uncomputed(u64, String),
    /// A workbook's cells under this heading are merged, so all but the first would read as empty.
    #[error("cells under `{1}` are merged; part them, and fill in each row")]
    Merged(u64, String),
    /// No row names any of the columns.
    #[error("found no header; one of the first rows must name the columns {0}")]
    NoHeader(String),
    /// The likeliest header lacks a required column.
    #[error("no column {1}; the header has {2}")]
    MissingColumn(u64, String, String),
    /// Two columns claim the same meaning.
    #[error("columns `{1}` and `{2}` could both be {3}; rename or remove the one that is not")]
    TwoColumns(u64, String, String, String),
    /// A later row is a header too, with the columns in another order.
    #[error("this is a second header, with the columns in another order; put each table in a file of its own")]
    SecondHeader(u64),
    /// It has more than [`MAX_COLUMNS`].
    #[error("more than {MAX_COLUMNS} columns; remove some")]
    TooManyColumns,
    /// It has more rows than a table of its kind may.
    #[error("more than {0} rows, which is the limit for this table")]
    TooManyRows(usize),
    /// A row is past [`MAX_ROW_BYTES`].
    #[error("the row is longer than {} KiB; look for a quote that is not closed", MAX_ROW_BYTES >> 10)]
    RowTooLong(u64),
    /// The text ends inside quotes.
    #[error("a quote opens and is never closed")]
    UnclosedQuote(u64),
    /// A row is bad, in a table that is of use only as a whole.
    #[error("{1}")]
    Row(u64, Fault),
}

impl Problem {
    fn line(&self) -> Option<u64> {
        use Problem::*;
        match *self {
            Encoding(line) | MissingColumn(line, ..) | TwoColumns(line, ..) => Some(line),
            Uncomputed(line, _) | Merged(line, _) | SecondHeader(line) => Some(line),
            RowTooLong(line) | UnclosedQuote(line) | Row(line, _) => Some(line),
            Io(_) | Workbook(_) | WorkbookTooLarge | NoHeader(_) | TooManyColumns | TooManyRows(_) => None,
        }
    }
}

impl TableError {
    pub(super) fn new(table: &str, problem: Problem) -> Self {
        Self { table: table.to_owned(), problem }
    }
}

impl fmt::Display for TableError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.problem.line() {
            Some(line) => write!(f, "{}:{line}: {}", self.table, self.problem),
            None => write!(f, "{}: {}", self.table, self.problem),
        }
    }
}

impl std::error::Error for TableError {}

/// A user's text, made short and printable for a message.
pub(super) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 40;
    let shown = text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c });
    shown.chain(text.chars().nth(LONGEST).map(|_| '…')).collect()
}
