//! A row, seen through the columns that its reader asked for.

use super::records::Record;
use super::{Cell, Header, Problem, TableError};
use crate::host::{Fault, Outcome};

/// One row of a table.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(super) header: &'a Header,
    pub(super) record: Record<'a>,
}

impl<'a> Row<'a> {
    /// The line of the file, or the row of the sheet, from 1.
    pub fn line(self) -> u64 {
        self.record.line
    }

    /// The cells of the first `N` columns that were asked for, in the order asked.
    #[inline(always)]
    pub fn cells<const N: usize>(self) -> [Cell<'a>; N] {
        std::array::from_fn(|column| self.get(column))
    }

    /// The cell of the column that was asked for at this index.
    #[inline(always)]
    pub fn get(self, column: usize) -> Cell<'a> {
        self.cell(&self.header.columns[column], self.header.places[column])
    }

    /// The cells under [`Header::others`], each named by its heading.
    pub fn others(self) -> impl Iterator<Item = Cell<'a>> {
        self.header.other_places().map(move |at| self.cell(&self.header.headings[at].text, Some(at)))
    }

    #[inline(always)]
    fn cell(self, name: &'a str, place: Option<usize>) -> Cell<'a> {
        let text = place.map_or("", |at| self.record.cell(at));
        Cell::new(name, text, place.map(|at| &self.header.headings[at]), &self.header.conventions)
    }

    /// Fails the whole table if this row, a bad one, is a header by which the rows below would be read otherwise.
    pub(crate) fn check_is_no_header(self) -> Result<(), TableError> {
        let found = self.header.places.iter().flatten().filter_map(|&at| {
            let is_heading = |cell: &str| cell.trim().eq_ignore_ascii_case(&self.header.headings[at].text);
            self.record.cells().any(is_heading).then(|| is_heading(self.record.cell(at)))
        });
        let (count, is_in_place) = found.fold((0, true), |(count, all), is_in_place| (count + 1, all && is_in_place));
        if count < 2 || is_in_place { Ok(()) } else { Err(self.header.error(Problem::SecondHeader(self.line()))) }
    }

    /// Refuses a row that runs past the header, since its cells have probably slipped.
    #[inline]
    pub(crate) fn check(self) -> Outcome<()> {
        let (headings, cells) = (&self.header.headings, self.record.len());
        if cells <= headings.len() {
            return Ok(());
        }
        let named = headings.iter().rposition(|heading| !heading.text.is_empty()).map_or(0, |last| last + 1);
        if self.record.cells().skip(named).all(|cell| cell.trim().is_empty()) {
            return Ok(());
        }
        let advice = "put quotes around a cell that holds the delimiter";
        Err(Fault::new(
            "too many cells",
            format!("the row has {cells} cells and the header {}; {advice}", headings.len()),
        ))
    }
}
