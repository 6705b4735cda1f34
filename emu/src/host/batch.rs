//! A batch of rows: from their cells to cases, to results, and to lines of text.

use std::io::{self, Write};
use std::ops::Range;
use std::time::Instant;

use rayon::prelude::*;

use super::table::{Header, Lines, Records, Row, Table, TableError, Value};
use super::{Engine, Event, Fault, LinkError, Outcome, Outputs, Tabular};

/// Lines that one thread reads or writes at a go.
const CHUNK: usize = 512;

/// Rows in memory. Each makes a line of output for each variant. It is used again and again, since fresh memory would
/// cost more in page faults than reading does.
pub(super) struct Batch<'a, D: Tabular> {
    driver: &'a D,
    header: &'a Header,
    variants: usize,
    records: Records,
    read: Read<D::Input>,
    /// One for each case.
    results: Vec<Outcome<D::Output>>,
    chunks: Vec<Read<D::Input>>,
    texts: Vec<Lines>,
}

/// What some lines hold.
struct Read<Input> {
    cases: Vec<Input>,
    /// The lines that gave no case, in order.
    faults: Vec<(usize, Fault)>,
}

impl<Input> Default for Read<Input> {
    fn default() -> Self {
        Self { cases: Vec::new(), faults: Vec::new() }
    }
}

impl<'a, D: Tabular> Batch<'a, D> {
    pub fn new(driver: &'a D, header: &'a Header, variants: usize) -> Self {
        let (records, read, results, chunks, texts) = Default::default();
        Self { driver, header, variants, records, read, results, chunks, texts }
    }

    pub fn rows(&self) -> u64 {
        self.records.len() as u64
    }

    pub fn work(&self) -> u64 {
        self.driver.work(&self.read.cases)
    }

    /// Fills an empty batch with the next `rows` rows of `table`, or about `bytes` bytes. An error leaves it empty.
    pub fn read(&mut self, table: &mut Table, rows: usize, bytes: usize) -> Result<(), TableError> {
        table.fill(&mut self.records, rows, bytes).and_then(|_| self.read_cells()).inspect_err(|_| self.clear())
    }

    fn read_cells(&mut self) -> Result<(), TableError> {
        let mut chunks = std::mem::take(&mut self.chunks);
        self.by_chunks(&mut chunks, |lines, chunk| {
            for line in lines {
                let (row, variant) = self.row(line);
                match row.check().and_then(|()| self.driver.read(row, variant)) {
                    Ok(case) => chunk.cases.push(case),
                    Err(fault) => chunk.faults.push((line, fault)),
                }
            }
        });
        for chunk in &mut chunks {
            self.read.cases.append(&mut chunk.cases);
            self.read.faults.append(&mut chunk.faults);
        }
        self.chunks = chunks;
        let mut first_lines = self.read.faults.iter().map(|&(line, _)| self.row(line)).filter(|&(_, it)| it == 0);
        first_lines.try_for_each(|(row, _)| row.check_is_no_header())
    }

    /// Computes its cases, if it has any rows, and says how many seconds that took.
    pub fn compute(&mut self, engine: &mut Engine) -> Result<f64, LinkError> {
        if self.rows() == 0 {
            return Ok(0.0);
        }
        let start = Instant::now();
        self.results = self.driver.compute(engine, &self.read.cases)?;
        Ok(start.elapsed().as_secs_f64())
    }

    /// Reports each row's faults, but not the same one for variant after variant, and counts the rows that have any.
    pub fn report_faults(&self, report: &mut dyn FnMut(Event)) -> u64 {
        let (mut failed, mut latest) = (0, None);
        for line in 0..self.lines() {
            let Err(fault) = self.answer(line) else { continue };
            let line = self.row(line).0.line();
            failed += u64::from(latest.is_none_or(|(earlier, _)| earlier != line));
            if latest.replace((line, fault)) != Some((line, fault)) {
                report(Event::BadRow { table: self.header.name(), line, fault });
            }
        }
        failed
    }

    /// Writes its lines, which leaves it empty.
    pub fn write(&mut self, rows_before: u64, outputs: &mut Outputs) -> io::Result<()> {
        let mut texts = std::mem::take(&mut self.texts);
        let mut write = |out: &mut dyn Write, format: &(dyn Fn(Range<usize>, &mut Lines) + Sync)| {
            self.by_chunks(&mut texts, format);
            texts.iter_mut().try_for_each(|text| out.write_all(&text.0).map(|()| text.0.clear()))
        };
        write(outputs.results, &|lines, text| self.result_lines(lines, text))?;
        if let Some(extra) = &mut outputs.extra {
            write(extra, &|lines, text| self.extra_lines(rows_before, lines, text))?;
        }
        self.texts = texts;
        self.clear();
        Ok(())
    }

    fn clear(&mut self) {
        self.records.clear();
        self.read.cases.clear();
        self.read.faults.clear();
        self.results = Vec::new();
    }

    fn lines(&self) -> usize {
        self.records.len() * self.variants
    }

    /// The row of a line, and the index of its variant.
    #[inline(always)]
    fn row(&self, line: usize) -> (Row<'_>, usize) {
        let (row, variant) = if self.variants == 1 { (line, 0) } else { (line / self.variants, line % self.variants) };
        (self.header.row(&self.records, row), variant)
    }

    fn variant(&self, index: usize) -> Option<Value<'_>> {
        self.driver.variants().map(|(_, names)| Value::Text(&names[index]))
    }

    #[inline]
    fn answer(&self, line: usize) -> Result<(&D::Input, &D::Output), &Fault> {
        match self.read.faults.binary_search_by_key(&line, |&(line, _)| line) {
            Ok(fault) => Err(&self.read.faults[fault].1),
            Err(before) => Ok((&self.read.cases[line - before], self.results[line - before].as_ref()?)),
        }
    }

    /// Lets `each` chunk of lines fill one of `buffers`, in parallel.
    fn by_chunks<T: Default + Send>(&self, buffers: &mut Vec<T>, each: impl Fn(Range<usize>, &mut T) + Sync) {
        buffers.resize_with(self.lines().div_ceil(CHUNK), T::default);
        let chunks = buffers.par_iter_mut().enumerate().with_max_len(1);
        chunks.for_each(|(index, buffer)| each(index * CHUNK..self.lines().min((index + 1) * CHUNK), buffer));
    }

    fn result_lines(&self, lines: Range<usize>, text: &mut Lines) {
        let results = self.driver.results().len();
        for line in lines {
            let ((row, variant), answer) = (self.row(line), self.answer(line));
            text.push_row(row);
            self.variant(variant).into_iter().for_each(|name| text.push(name));
            match answer {
                Ok((_, output)) => self.driver.write(output, |value| text.push(value)),
                Err(_) => (0..results).for_each(|_| text.push(Value::Empty)),
            }
            if D::HAS_STATUS {
                text.push(Value::Text(answer.map_or_else(Fault::status, |_| "ok")));
            }
            text.end();
        }
    }

    fn extra_lines(&self, rows_before: u64, lines: Range<usize>, text: &mut Lines) {
        for line in lines {
            let Ok((input, output)) = self.answer(line) else { continue };
            let row = Value::Number((rows_before + 1 + (line / self.variants) as u64) as f64);
            self.driver.write_extra(input, output, |values| {
                [row].iter().chain(&self.variant(line % self.variants)).chain(values).for_each(|&it| text.push(it));
                text.end();
            });
        }
    }
}
