//! Writes CSV in which text stays text, and a number is the shortest decimal that reads back the same.

use std::io::Write;

use itertools::Itertools;

use super::{DecimalMark, Header, Row, number};

/// A cell of a result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// Nothing.
    Empty,
    /// A number.
    Number(f64),
    /// Numbers, with spaces between them.
    Numbers(&'a [f64]),
    /// A bit pattern, and its width in bits.
    Hex(u128, u32),
    /// Text.
    Text(&'a str),
}

/// CSV text under construction.
#[derive(Default)]
pub struct Lines(pub Vec<u8>);

impl Lines {
    /// Adds a cell to the current line.
    #[inline(always)]
    pub fn push(&mut self, value: Value) {
        match value {
            Value::Empty => {}
            Value::Number(number) => self.write_number(number),
            Value::Numbers(numbers) => {
                for (index, &number) in numbers.iter().enumerate() {
                    self.0.extend((index > 0).then_some(b' '));
                    self.write_number(number);
                }
            }
            Value::Hex(bits, width) => {
                write!(self.0, "{bits:00$x}", width.div_ceil(4) as usize).expect("a Vec takes every write");
            }
            Value::Text(text) if is_formula(text) => write_cell(&mut self.0, &format!("'{text}")),
            Value::Text(text) => write_cell(&mut self.0, text),
        }
        self.0.push(b',');
    }

    #[inline]
    fn write_number(&mut self, number: f64) {
        let mut buffer = zmij::Buffer::new();
        let text = buffer.format(number);
        self.0.extend_from_slice(text.strip_suffix(".0").unwrap_or(text).as_bytes());
    }

    /// Adds a cell for each heading of `row`. Any cells past the header go into the last one, so that none is lost.
    #[inline(always)]
    pub fn push_row(&mut self, row: Row) {
        let last = row.header.headings.len() - 1;
        if row.record.is_plain && row.record.len() == last + 1 {
            self.0.extend_from_slice(row.record.text.as_bytes());
            return self.0.push(b',');
        }
        (0..last).for_each(|at| self.push(Value::Text(row.record.cell(at))));
        match row.check() {
            Ok(()) => self.push(Value::Text(row.record.cell(last))),
            Err(_) => self.push(Value::Text(&row.record.cells().skip(last).join(","))),
        }
    }

    /// Ends the current line, which has at least one cell.
    #[inline]
    pub fn end(&mut self) {
        self.0.pop();
        self.0.push(b'\n');
    }
}

/// Writes the input's headings and then `results`. A heading that has a result's name gains `input_`.
pub(crate) fn write_header(lines: &mut Lines, input: &Header, results: &[&str]) {
    let is_result = |name: &str| results.iter().any(|result| result.eq_ignore_ascii_case(name));
    let is_heading = |name: &str| input.headings.iter().any(|heading| heading.text.eq_ignore_ascii_case(name));
    for heading in &input.headings {
        let mut name = heading.text.clone();
        while is_result(&heading.text) && is_heading(&name) {
            name.insert_str(0, "input_");
        }
        lines.push(Value::Text(&name));
    }
    results.iter().for_each(|name| lines.push(Value::Text(name)));
    lines.end();
}

/// Whether a spreadsheet would run `text`. A signed number is safe.
#[inline]
fn is_formula(text: &str) -> bool {
    match text.as_bytes().trim_ascii_start() {
        [b'=' | b'@', ..] => true,
        [b'+' | b'-', _, ..] => number::read(text.trim(), Some(DecimalMark::Point)).is_err(),
        _ => false,
    }
}

/// Writes `text`, in quotes if any reader could take part of it for a delimiter.
#[inline]
pub(super) fn write_cell(out: &mut Vec<u8>, text: &str) {
    if text.bytes().any(|byte| matches!(byte, b',' | b';' | b'\t' | b'"' | b'\n' | b'\r')) {
        out.extend_from_slice(format!("\"{}\"", text.replace('"', "\"\"")).as_bytes());
    } else {
        out.extend_from_slice(text.as_bytes());
    }
}
