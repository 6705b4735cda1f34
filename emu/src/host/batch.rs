//! A batch of rows: from their cells to cases, and from results to lines of text, each in parallel.

use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;

use super::table::{Header, Lines, Records, Row, Value};
use super::{Event, Fault, Outcome, Outputs, Tabular};

/// Lines that one thread reads or writes at a go.
const CHUNK: usize = 1024;

/// Rows in memory. Each makes a line of output for each variant.
pub(super) struct Batch<'a, D> {
    pub driver: &'a D,
    pub header: &'a Header,
    pub records: &'a Records,
    pub variants: usize,
    pub rows_before: u64,
}

/// What was read from some lines. Like [`Texts`] it serves batch after batch, since fresh memory would cost more in
/// page faults than reading does.
pub(super) struct Read<Input> {
    pub cases: Vec<Input>,
    /// The lines that gave no case, in order.
    faults: Vec<(usize, Fault)>,
    chunks: Vec<Self>,
}

impl<Input> Default for Read<Input> {
    fn default() -> Self {
        Self { cases: Vec::new(), faults: Vec::new(), chunks: Vec::new() }
    }
}

/// What became of each line of a batch.
pub(super) struct Answers<'a, D: Tabular> {
    pub read: &'a Read<D::Input>,
    /// One for each case.
    pub results: &'a [Outcome<D::Output>],
}

impl<'a, D: Tabular> Answers<'a, D> {
    #[inline]
    fn get(&self, line: usize) -> Result<(&'a D::Input, &'a D::Output), &'a Fault> {
        match self.read.faults.binary_search_by_key(&line, |&(line, _)| line) {
            Ok(fault) => Err(&self.read.faults[fault].1),
            Err(before) => Ok((&self.read.cases[line - before], self.results[line - before].as_ref()?)),
        }
    }
}

/// The lines of a batch that have yet to be written.
#[derive(Default)]
pub(super) struct Texts {
    results: Vec<Lines>,
    extra: Vec<Lines>,
}

impl Texts {
    pub fn write(&mut self, outputs: &mut Outputs) -> io::Result<()> {
        let write = |texts: &mut [Lines], out: &mut dyn Write| {
            texts.iter_mut().try_for_each(|text| out.write_all(&text.0).map(|()| text.0.clear()))
        };
        write(&mut self.results, outputs.results)?;
        outputs.extra.as_mut().map_or(Ok(()), |extra| write(&mut self.extra, extra))
    }
}

impl<D: Tabular> Batch<'_, D> {
    fn lines(&self) -> usize {
        self.records.len() * self.variants
    }

    /// The row of a line, and the index of its variant.
    #[inline(always)]
    fn row(&self, line: usize) -> (Row<'_>, usize) {
        let (index, variant) =
            if self.variants == 1 { (line, 0) } else { (line / self.variants, line % self.variants) };
        (self.header.row(self.records, index), variant)
    }

    fn variant(&self, index: usize) -> Option<Value<'_>> {
        self.driver.variants().map(|(_, names)| Value::Text(&names[index]))
    }

    /// Lets `each` chunk of lines fill one of `buffers`, in parallel.
    fn by_chunks<T: Default + Send>(&self, buffers: &mut Vec<T>, each: impl Fn(Range<usize>, &mut T) + Sync) {
        buffers.resize_with(self.lines().div_ceil(CHUNK), T::default);
        let chunks = buffers.par_iter_mut().enumerate().with_max_len(1);
        chunks.for_each(|(index, buffer)| each(index * CHUNK..self.lines().min((index + 1) * CHUNK), buffer));
    }

    pub fn read(&self, read: &mut Read<D::Input>) {
        self.by_chunks(&mut read.chunks, |lines, chunk| {
            for line in lines {
                let (row, variant) = self.row(line);
                match row.check().and_then(|()| self.driver.read(row, variant)) {
                    Ok(case) => chunk.cases.push(case),
                    Err(fault) => chunk.faults.push((line, fault)),
                }
            }
        });
        read.cases.clear();
        read.faults.clear();
        for chunk in &mut read.chunks {
            read.cases.append(&mut chunk.cases);
            read.faults.append(&mut chunk.faults);
        }
    }

    pub fn format(&self, answers: &Answers<D>, texts: &mut Texts, with_extra: bool) {
        self.by_chunks(&mut texts.results, |lines, text| self.result_lines(answers, lines, text));
        if with_extra {
            self.by_chunks(&mut texts.extra, |lines, text| self.extra_lines(answers, lines, text));
        }
    }

    fn result_lines(&self, answers: &Answers<D>, lines: Range<usize>, text: &mut Lines) {
        let results = self.driver.results().len();
        for line in lines {
            let (row, variant) = self.row(line);
            text.push_row(row);
            self.variant(variant).into_iter().for_each(|name| text.push(name));
            let answer = answers.get(line);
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

    fn extra_lines(&self, answers: &Answers<D>, lines: Range<usize>, text: &mut Lines) {
        for line in lines {
            let Ok((input, output)) = answers.get(line) else { continue };
            let row = Value::Number((self.rows_before + 1 + (line / self.variants) as u64) as f64);
            self.driver.write_extra(input, output, |values| {
                [row]
                    .iter()
                    .chain(&self.variant(line % self.variants))
                    .chain(values)
                    .for_each(|&value| text.push(value));
                text.end();
            });
        }
    }

    /// Reports each row's faults, but not the same one for variant after variant, and counts the rows that have any.
    pub fn report_faults(&self, answers: &Answers<D>, report: &mut dyn FnMut(Event)) -> u64 {
        let (mut failed, mut latest) = (0, None);
        for line in 0..self.lines() {
            let Err(fault) = answers.get(line) else { continue };
            let line = self.row(line).0.line();
            failed += u64::from(latest.is_none_or(|(earlier, _)| earlier != line));
            if latest.replace((line, fault)) != Some((line, fault)) {
                report(Event::BadRow { table: self.header.name(), line, fault });
            }
        }
        failed
    }
}
