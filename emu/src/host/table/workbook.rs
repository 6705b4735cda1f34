//! Turns a sheet of an `.xlsx` workbook into CSV, so that one reader serves both.

use std::io::{Cursor, Read};

use calamine::{Data, DataRef, Reader, SheetVisible, Xlsx, XlsxError};
use itertools::Itertools;

use super::column::Heading;
use super::error::excerpt;
use super::header::Found;
use super::number::{CURRENCIES, times_ten_to};
use super::write::write_cell;
use super::{Column, Conventions, DecimalMark, MAX_COLUMNS, MAX_ROW_BYTES, MAX_WORKBOOK_BYTES, Problem, Table};

/// How a zip file starts.
pub(super) const SIGNATURE: &[u8] = b"PK\x03\x04";
/// The most rows in a sheet, by Excel's specifications.
const MAX_ROWS: u32 = 1 << 20;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// Opens the first visible sheet that has `columns`.
pub(super) fn open(
    name: &str,
    file: impl Read,
    columns: &[Column],
    conventions: Conventions,
) -> Result<Table, Problem> {
    let mut bytes = Vec::new();
    file.take(MAX_WORKBOOK_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_WORKBOOK_BYTES || unzipped_size(&bytes)? > MAX_WORKBOOK_BYTES as u128 {
        return Err(Problem::WorkbookTooLarge);
    }
    let mut workbook = Workbook::new(Cursor::new(&bytes))?;
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    let (mut first, mut unread, mut likeliest) = (None, Vec::new(), None);
    for sheet in sheets.map(|sheet| sheet.name.clone()).collect_vec() {
        // A sheet that is not the table may hold anything.
        match Sheet::read(&mut workbook, &sheet, MAX_ROW_BYTES).and_then(|start| Found::search(&start.text, columns)) {
            Ok(found) if first.is_none() => first = Some((sheet, found)),
            Ok(_) => unread.push(excerpt(&sheet)),
            Err(problem) if matches!(likeliest, None | Some(Problem::NoHeader(_))) => likeliest = Some(problem),
            Err(_) => {}
        }
    }
    let no_sheet = || Problem::Workbook("it has no visible sheet".to_owned());
    let (sheet, mut found) = first.ok_or_else(|| likeliest.unwrap_or_else(no_sheet))?;
    if !unread.is_empty() {
        found.remarks.push(format!("sheets not read, though they have the same columns: {}", unread.join(", ")));
    }

    let Sheet { text, last_money, has_blanks } = Sheet::read(&mut workbook, &sheet, usize::MAX)?;
    found.headings.resize(last_money.len().max(found.headings.len()), Heading::new(""));
    found.headings.iter_mut().zip(last_money).for_each(|(heading, line)| heading.money |= line > found.line);
    // Numeric cells were written with a point, whatever text cells use.
    if !found.marks.contains(&DecimalMark::Point) {
        found.marks.push(DecimalMark::Point);
    }
    refuse_merged(&mut workbook, &sheet, &found)?;
    if has_blanks {
        refuse_uncomputed(&mut workbook, &sheet, &found)?;
    }
    Table::below(found, Cursor::new(text), &format!("{name}[{sheet}]"), conventions)
}

/// Cells that are merged down a column look filled, but only the first is.
fn refuse_merged(workbook: &mut Workbook, sheet: &str, found: &Found) -> Result<(), Problem> {
    let merged = workbook.merge_cells_by_sheet_name(sheet)?.into_iter();
    let down = merged.filter(|it| it.start.1 == it.end.1 && it.start.0 < it.end.0).map(|it| place(it.start));
    let first = down.filter(|&(line, at)| line > found.line && found.is_read(at)).min();
    first.map_or(Ok(()), |(line, at)| Err(Problem::Merged(line, excerpt(&found.headings[at].text))))
}

/// A program that writes a formula can leave its result for a spreadsheet to compute.
fn refuse_uncomputed(workbook: &mut Workbook, sheet: &str, found: &Found) -> Result<(), Problem> {
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    while let Some(cell) = cells.next_cell_with_formula_metadata()? {
        let (line, at) = place(cell.pos);
        let is_uncomputed = cell.formula.is_some() && cell.value == DataRef::Empty;
        if let Some(heading) = found.headings.get(at).filter(|_| is_uncomputed && line > found.line) {
            return Err(Problem::Uncomputed(line, excerpt(&heading.text)));
        }
    }
    Ok(())
}

/// A cell's line, from 1, and its index in the row.
fn place((row, column): (u32, u32)) -> (u64, usize) {
    (u64::from(row) + 1, column as usize)
}

fn unzipped_size(bytes: &[u8]) -> Result<u128, XlsxError> {
    Ok(zip::ZipArchive::new(Cursor::new(bytes))?.decompressed_size().unwrap_or(0))
}

#[derive(Default)]
struct Sheet {
    /// CSV, with a line for each row.
    text: Vec<u8>,
    /// For each column, the last line on which a number is shown as money, or 0.
    last_money: Vec<u64>,
    /// Whether any cell is stored without a value.
    has_blanks: bool,
}

impl Sheet {
    /// Stops once the text has `enough` bytes.
    fn read(workbook: &mut Workbook, name: &str, enough: usize) -> Result<Self, Problem> {
        let mut cells = match workbook.worksheet_cells_reader(name) {
            Err(XlsxError::NotAWorksheet(_)) => return Ok(Self::default()),
            cells => cells?,
        };
        let formats = cells.styles().iter().map(|style| style.number_format.as_ref().map_or("", |it| &it.format_code));
        let looks = formats.map(|format| (scales_by_100(format), shows_money(format))).collect_vec();
        let (mut sheet, mut at) = (Self::default(), (0, 0));
        let Self { text, last_money, has_blanks } = &mut sheet;
        while let Some((cell, style)) = cells.next_cell_with_style_id()?.filter(|_| text.len() < enough) {
            let ((row, column), value) = (cell.get_position(), cell.get_value());
            if *value == DataRef::Empty {
                *has_blanks = true;
                continue;
            } else if column as usize >= MAX_COLUMNS {
                return Err(Problem::TooManyColumns);
            } else if row >= MAX_ROWS || text.len() > MAX_WORKBOOK_BYTES {
                return Err(Problem::WorkbookTooLarge);
            } else if (row, column) <= at && !text.is_empty() {
                return Err(Problem::Workbook("its cells are out of order".to_owned()));
            }
            text.extend((at.0..row).map(|_| b'\n'));
            text.extend((if row == at.0 { at.1 } else { 0 }..column).map(|_| b','));
            let (percent, money) = looks.get(style).copied().unwrap_or_default();
            write_cell(text, &shown(value, percent));
            at = (row, column);
            let (line, index) = place(at);
            last_money.resize(last_money.len().max(index + 1), 0);
            if money && matches!(value, DataRef::Float(_)) {
                last_money[index] = line;
            }
        }
        Ok(sheet)
    }
}

/// Whether a number format has a currency sign. `[$-409]` only names a language.
fn shows_money(format: &str) -> bool {
    format.replace("[$-", "").contains(CURRENCIES)
}

/// Whether a number format has a `%` that is neither quoted nor escaped, and so is more than a label.
fn scales_by_100(format: &str) -> bool {
    format.split('"').step_by(2).any(|code| code.replace("\\%", "").contains('%'))
}

/// A cell in full precision, but as a percentage or a date if that is what the user sees.
fn shown(value: &DataRef, percent: bool) -> String {
    match value {
        DataRef::Float(value) if percent => format!("{}%", times_ten_to(*value, 2)),
        DataRef::DateTime(date) if date.is_datetime() => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        _ => Data::from(value.clone()).to_string(),
    }
}

impl From<XlsxError> for Problem {
    fn from(error: XlsxError) -> Self {
        Self::Workbook(error.to_string())
    }
}
