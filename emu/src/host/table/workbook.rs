//! Turns a sheet of an `.xlsx` workbook into CSV, so that one reader serves both.

use std::io::{Cursor, Read};

use calamine::{Data, DataRef, Reader, SheetVisible, Xlsx, XlsxError};

use super::column::Heading;
use super::header::Found;
use super::number::times_ten_to;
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
    let mut likeliest = None;
    for sheet in workbook.sheets_metadata().to_vec().iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        let (text, width) = to_csv(&mut workbook, &sheet.name)?;
        match Found::search(&text[..text.len().min(MAX_ROW_BYTES)], columns) {
            Ok(mut found) => {
                found.headings.resize(width.max(found.headings.len()), Heading::new(""));
                // Numeric cells were written with a point, whatever text cells use.
                if !found.marks.contains(&DecimalMark::Point) {
                    found.marks.push(DecimalMark::Point);
                }
                return Table::below(found, Cursor::new(text), &format!("{name}[{}]", sheet.name), conventions);
            }
            Err(problem) if matches!(likeliest, None | Some(Problem::NoHeader(_))) => likeliest = Some(problem),
            Err(_) => {}
        }
    }
    Err(likeliest.unwrap_or_else(|| Problem::Workbook("it has no visible sheet".to_owned())))
}

fn unzipped_size(bytes: &[u8]) -> Result<u128, XlsxError> {
    Ok(zip::ZipArchive::new(Cursor::new(bytes))?.decompressed_size().unwrap_or(0))
}

/// The sheet as text with a line for each of its rows, and the number of its columns.
fn to_csv(workbook: &mut Workbook, sheet: &str) -> Result<(Vec<u8>, usize), Problem> {
    let mut cells = match workbook.worksheet_cells_reader(sheet) {
        Err(XlsxError::NotAWorksheet(_)) => return Ok((Vec::new(), 0)),
        cells => cells?,
    };
    let (mut text, mut width, mut at) = (Vec::new(), 0, (0, 0));
    while let Some((cell, style)) = cells.next_cell_with_style_id()? {
        let (row, column) = cell.get_position();
        if *cell.get_value() == DataRef::Empty {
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
        let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
        let percent = format.is_some_and(|format| scales_by_100(&format.format_code));
        write_cell(&mut text, &shown(cell.get_value(), percent));
        (at, width) = ((row, column), width.max(column as usize + 1));
    }
    Ok((text, width))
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
