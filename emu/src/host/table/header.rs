//! Finds the header: the row, and the delimiter, that name most of the columns asked for.

use itertools::Itertools;

use super::column::Heading;
use super::error::excerpt;
use super::number::{self, DecimalMark};
use super::records::{Records, Splitter};
use super::{Column, Conventions, MAX_COLUMNS, Problem, Row, TableError};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How far down the header may be, in rows that are not empty.
const MAX_TITLE_ROWS: usize = 50;
/// A heading of `T` names no unit, and a larger number under it may be days.
const USUAL_YEARS: f64 = 10.0;

/// A row that names every required column.
pub(super) struct Found<'a> {
    pub delimiter: u8,
    /// How many rows that are not empty come before it.
    pub row: usize,
    pub headings: Vec<Heading>,
    /// The decimal marks that the rows below it leave no doubt about.
    pub marks: Vec<DecimalMark>,
    /// What the user should know, though it is no fault.
    pub remarks: Vec<String>,
    pub line: u64,
    columns: &'a [Column<'a>],
}

impl<'a> Found<'a> {
    /// Searches `sample`, the start of a table.
    pub fn search(sample: &[u8], columns: &'a [Column]) -> Result<Self, Problem> {
        if sample.contains(&0) {
            return Err(Problem::Encoding(1));
        }
        // The sample may stop anywhere. What is wrong with the text itself is reported when it is read in earnest.
        let text = String::from_utf8_lossy(sample) + "\n";
        let splits = DELIMITERS.map(|delimiter| {
            let mut records = Records::default();
            let _cut_short = Splitter::new(text.as_bytes(), delimiter).fill(&mut records, usize::MAX, usize::MAX);
            records
        });
        let headings = |split: usize, row| splits[split].get(row).cells().map(Heading::new).collect_vec();
        let lacks = |headings: &[Heading], column: &Column| headings.iter().all(|it| column.matches(it).is_none());

        let (split, row) = (0..MAX_TITLE_ROWS)
            .flat_map(|row| (0..splits.len()).map(move |split| (split, row)))
            .filter(|&(split, row)| row < splits[split].len())
            .map(|(split, row)| (split, row, headings(split, row)))
            .map(|(split, row, headings)| (split, row, columns.iter().filter(|it| lacks(&headings, it)).collect_vec()))
            .filter(|(.., absent)| absent.len() < columns.len())
            .min_by_key(|(.., absent)| (absent.iter().filter(|column| column.required).count(), absent.len()))
            .map(|(split, row, _)| (split, row))
            .ok_or_else(|| Problem::NoHeader(columns.iter().filter(|it| it.required).map(|it| it.name).join(", ")))?;

        let (records, headings) = (&splits[split], headings(split, row));
        let line = records.get(row).line;
        let missing = columns.iter().filter(|it| it.required && lacks(&headings, it)).map(|it| it.name).join(" or ");
        if !missing.is_empty() {
            let present = headings.iter().take(20).map(|heading| excerpt(&heading.text)).join(", ");
            return Err(Problem::MissingColumn(line, missing, present));
        }
        let mut found =
            Self { delimiter: DELIMITERS[split], row, headings, marks: vec![], remarks: vec![], line, columns };
        let below = |at: usize| (row + 1..records.len()).map(move |row| records.get(row).cell(at));
        let cells = (0..found.headings.len()).filter(|&at| found.is_read(at)).flat_map(below);
        found.marks = cells.filter_map(DecimalMark::shown_by).unique().collect();
        found.remarks = columns.iter().filter_map(|column| found.doubt(column, below)).collect();
        Ok(found)
    }

    /// Whether the heading at `at` is that of a column asked for.
    pub fn is_read(&self, at: usize) -> bool {
        self.headings.get(at).is_some_and(|heading| self.columns.iter().any(|it| it.matches(heading).is_some()))
    }

    /// A remark on the first bare number in `column` that is beyond the usual. `below` gives the cells under a heading.
    fn doubt<'c, I: Iterator<Item = &'c str>>(&self, column: &Column, below: impl Fn(usize) -> I) -> Option<String> {
        let at = self.place(column).ok()?.filter(|&at| !self.headings[at].percent)?;
        let beyond = |usual: f64| {
            let numbers = below(at).filter_map(|cell| number::read(cell.trim(), self.decimal_mark()).ok());
            numbers.filter(|it| !it.percent).map(|it| it.value).find(|it| it.is_finite() && it.abs() > usual)
        };
        if *column == Column::YEARS && self.headings[at].key == "t" {
            return beyond(USUAL_YEARS).map(|t| format!("a T of {t} is {t} years; if these are days, divide by 365"));
        }
        let value = beyond(f64::from(column.usual_percent?) / 100.0)?;
        let (name, percent) = (column.name, number::times_ten_to(value, 2));
        Some(format!("a {name} of {value} is {percent}% a year; if these are percentages, put % in the heading"))
    }

    /// Where `column` is, if anywhere.
    fn place(&self, column: &Column) -> Result<Option<usize>, Problem> {
        let matches = self.headings.iter().enumerate().filter_map(|(at, heading)| Some((at, column.matches(heading)?)));
        match matches.max_set_by_key(|&(_, sureness)| sureness)[..] {
            [] => Ok(None),
            [(at, _)] => Ok(Some(at)),
            [(first, _), (second, _), ..] => {
                let [first, second] = [first, second].map(|at| excerpt(&self.headings[at].text));
                Err(Problem::TwoColumns(self.line, first, second, column.name.to_owned()))
            }
        }
    }

    fn decimal_mark(&self) -> Option<DecimalMark> {
        match self.marks[..] {
            [only] => Some(only),
            // Where commas part the cells, a point is a decimal point.
            [] if self.delimiter == b',' => Some(DecimalMark::Point),
            _ => None,
        }
    }
}

/// A table's name and columns, and the conventions by which its cells are read.
#[derive(Clone, Debug)]
pub struct Header {
    name: String,
    pub(super) headings: Vec<Heading>,
    /// The usual name of each column that was asked for.
    pub(super) columns: Vec<String>,
    /// For each of `columns`, its index in a row.
    pub(super) places: Vec<Option<usize>>,
    pub(super) conventions: Conventions,
    remarks: Vec<String>,
}

impl Header {
    pub(super) fn new(found: Found, name: &str, conventions: Conventions) -> Result<Self, Problem> {
        if found.headings.len() > MAX_COLUMNS {
            return Err(Problem::TooManyColumns);
        }
        let places = found.columns.iter().map(|column| found.place(column)).try_collect()?;
        let conventions = Conventions { decimal: conventions.decimal.or(found.decimal_mark()), ..conventions };
        let Found { headings, columns, remarks, .. } = found;
        let columns = columns.iter().map(|column| column.name.to_owned()).collect();
        Ok(Self { name: name.to_owned(), headings, columns, places, conventions, remarks })
    }

    /// What messages call the table: its file, and its sheet if it has one.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the table has the column whose usual name is `column`.
    pub fn has(&self, column: &str) -> bool {
        self.columns.iter().zip(&self.places).any(|(known, place)| known == column && place.is_some())
    }

    /// The headings, as written, that match no column asked for. [`Row::others`] has their cells in the same order.
    pub fn others(&self) -> impl Iterator<Item = &str> {
        self.other_places().map(|at| self.headings[at].text.as_str())
    }

    /// What the user should know of a table whose other columns are carried through. They are listed only if an
    /// optional column is missing, since it may be among them, misspelt.
    pub fn remarks(&self) -> Vec<String> {
        self.remarks_with_unread(|_| self.places.contains(&None))
    }

    /// The same, and a list of those of [`Header::others`] that are `unread`.
    pub fn remarks_with_unread(&self, unread: impl Fn(&str) -> bool) -> Vec<String> {
        let absent = self.columns.iter().zip(&self.places).filter(|(_, place)| place.is_none());
        let absent = absent.map(|(column, _)| column).join(", ");
        let absent = if absent.is_empty() { absent } else { format!(" (optional ones not found: {absent})") };
        let others = self.others().filter(|heading| unread(heading)).map(excerpt).join(", ");
        let others = (!others.is_empty()).then(|| format!("columns not read: {others}{absent}"));
        self.remarks.iter().chain(&others).map(|remark| format!("{}: {remark}", self.name)).collect()
    }

    pub(super) fn other_places(&self) -> impl Iterator<Item = usize> {
        (0..self.headings.len()).filter(|&at| !self.places.contains(&Some(at)) && !self.headings[at].text.is_empty())
    }

    pub(crate) fn error(&self, problem: Problem) -> TableError {
        TableError::new(&self.name, problem)
    }

    #[inline(always)]
    pub(crate) fn row<'a>(&'a self, records: &'a Records, index: usize) -> Row<'a> {
        Row { header: self, record: records.get(index) }
    }
}
