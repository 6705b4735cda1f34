//! Splits text into rows and cells, a batch at a time, without an allocation for either.

use std::io::BufRead;
use std::mem;

use csv_core::ReadRecordResult;

use super::{MAX_ROW_BYTES, Problem};

/// The bytes of a plain row: all but those that end a row, call for quotes, or can start a formula.
const IS_PLAIN: [bool; 256] = {
    let (mut table, mut others) = ([true; 256], b"\r\n\";\t=@+-".as_slice());
    while let [other, rest @ ..] = others {
        (table[*other as usize], others) = (false, rest);
    }
    table
};

/// A batch of rows.
#[derive(Default)]
pub(crate) struct Records {
    /// Every cell, end to end.
    text: String,
    /// Where each cell ends, counted from the start of its row.
    ends: Vec<usize>,
    rows: Vec<Span>,
}

#[derive(Clone, Copy)]
struct Span {
    start: usize,
    first_cell: usize,
    cells: usize,
    line: u64,
    is_plain: bool,
}

/// One row.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    /// Its cells, end to end.
    pub text: &'a str,
    ends: &'a [usize],
    pub line: u64,
    /// Whether `text` is the line as it was, with a comma between its cells, none of which needs quoting or escaping.
    pub is_plain: bool,
}

impl Records {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn clear(&mut self) {
        self.rows.clear();
    }

    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> Record<'_> {
        let Span { start, first_cell, cells, line, is_plain } = self.rows[index];
        let ends = &self.ends[first_cell..][..cells];
        Record { text: text_between(&self.text, start, start + ends[cells - 1]), ends, line, is_plain }
    }
}

impl<'a> Record<'a> {
    pub fn len(self) -> usize {
        self.ends.len()
    }

    /// The cell at `index`. A row that stops short has empty ones.
    #[inline(always)]
    pub fn cell(self, index: usize) -> &'a str {
        let start = || if index == 0 { 0 } else { self.ends[index - 1] + usize::from(self.is_plain) };
        self.ends.get(index).map_or("", |&end| text_between(self.text, start(), end))
    }

    pub fn cells(self) -> impl Iterator<Item = &'a str> {
        (0..self.len()).map(move |index| self.cell(index))
    }
}

/// Stray bytes on either side of a delimiter can pass for one character once their cells are end to end.
#[inline]
fn text_between(text: &str, start: usize, end: usize) -> &str {
    text.get(start..end).unwrap_or("\u{fffd}")
}

/// Reads delimited text that ends with a line break, and skips its empty rows.
pub(super) struct Splitter<R> {
    input: R,
    parser: csv_core::Reader,
    has_commas: bool,
    position: u64,
    /// The line on which the latest row ended.
    line: u64,
}

impl<R: BufRead> Splitter<R> {
    pub fn new(input: R, delimiter: u8) -> Self {
        let parser = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
        Self { input, parser, has_commas: delimiter == b',', position: 0, line: 0 }
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    /// Replaces `records` with the next `rows` rows, or about `bytes` bytes. On an error it keeps the rows before.
    pub fn fill(&mut self, records: &mut Records, rows: usize, bytes: usize) -> Result<(), Problem> {
        let mut text = mem::take(&mut records.text).into_bytes();
        records.rows.clear();
        let (mut start, mut first_cell, mut ending) = (0, 0, Ok(()));
        while records.len() < rows && start + first_cell * size_of::<usize>() < bytes {
            make_room(&mut text, start);
            make_room(&mut records.ends, first_cell);
            let (row_text, ends) = (&mut text[start..][..MAX_ROW_BYTES], &mut records.ends[first_cell..]);
            let plain = self.plain_row(row_text, ends);
            match plain.map_or_else(|| self.row(row_text, &mut ends[..MAX_ROW_BYTES]), |row| Ok(Some(row))) {
                Ok(None) => break,
                Ok(Some((length, _))) if row_text[..length].trim_ascii_start().is_empty() => {}
                Ok(Some((length, cells))) => {
                    records.rows.push(Span { start, first_cell, cells, line: self.line, is_plain: plain.is_some() });
                    (start, first_cell) = (start + length, first_cell + cells);
                }
                Err(problem) => {
                    ending = Err(problem);
                    break;
                }
            }
        }
        text.truncate(start);
        records.text = String::from_utf8(text).map_err(|error| {
            let culprit = records.rows.partition_point(|row| row.start <= error.utf8_error().valid_up_to()) - 1;
            Problem::Encoding(mem::take(&mut records.rows)[culprit].line)
        })?;
        ending
    }

    /// The same as [`Self::row`] for a [plain](Record::is_plain) row that is all in the buffer. It takes no other.
    #[inline]
    fn plain_row(&mut self, text: &mut [u8], ends: &mut [usize]) -> Option<(usize, usize)> {
        let input = self.input.fill_buf().ok().filter(|_| self.has_commas)?;
        // The line feed after the carriage return that ended the last row.
        let skipped = usize::from(input.first() == Some(&b'\n'));
        let line = &input[skipped..input.len().min(MAX_ROW_BYTES)];
        line.first().filter(|first| first.is_ascii_alphanumeric())?;
        let (mut length, mut cells) = (0, 0);
        while IS_PLAIN[usize::from(*line.get(length)?)] {
            ends[cells] = length;
            cells += usize::from(line[length] == b',');
            length += 1;
        }
        let feeds = [b'\r', b'\n'].iter().position(|&ending| ending == line[length])? as u64;
        ends[cells] = length;
        text[..length].copy_from_slice(&line[..length]);
        self.input.consume(skipped + length + 1);
        self.position += (skipped + length + 1) as u64;
        self.line = (self.parser.line() + skipped as u64).max(self.line + 1);
        self.parser.set_line(self.parser.line() + skipped as u64 + feeds);
        Some((length, cells + 1))
    }

    /// Reads a row into `text` and `ends`, and says how much of each it took.
    #[inline]
    fn row(&mut self, text: &mut [u8], ends: &mut [usize]) -> Result<Option<(usize, usize)>, Problem> {
        let (mut length, mut cells) = (0, 0);
        loop {
            let input = self.input.fill_buf()?;
            let (result, read, wrote, ended) = self.parser.read_record(input, &mut text[length..], &mut ends[cells..]);
            let (at_end, on_next_line) = (input.is_empty(), input[..read].ends_with(b"\n"));
            self.input.consume(read);
            self.position += read as u64;
            (length, cells) = (length + wrote, cells + ended);
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::End => return Ok(None),
                ReadRecordResult::Record if at_end => return Err(Problem::UnclosedQuote(self.line + 1)),
                ReadRecordResult::Record => {
                    // The parser counts only line feeds, and old Macs end lines with carriage returns.
                    self.line = (self.parser.line() - u64::from(on_next_line)).max(self.line + 1);
                    return Ok(Some((length, cells)));
                }
                ReadRecordResult::OutputFull | ReadRecordResult::OutputEndsFull => {
                    return Err(Problem::RowTooLong(self.line + 1));
                }
            }
        }
    }
}

/// Makes sure that the longest row fits after the `used` items of `buffer`.
#[inline]
fn make_room<T: Copy + Default>(buffer: &mut Vec<T>, used: usize) {
    if buffer.capacity() == 0 {
        // Fresh zeros cost nothing until they are touched, and a small table touches few.
        *buffer = vec![T::default(); 2 * MAX_ROW_BYTES];
    } else if buffer.len() < used + MAX_ROW_BYTES {
        buffer.resize(used + 2 * MAX_ROW_BYTES, T::default());
    }
}
