//! Streams a table through a driver: a batch of rows is read, computed and written, and then the next.

use std::fmt;
use std::io::Write;
use std::ops::Range;
use std::time::Instant;

use rayon::prelude::*;

use super::table::{Header, Lines, Records, Row, Source, Table, TableError, Value, write_header};
use super::{Engine, Fault, FileOption, HostError, Inputs, Outcome, Tabular};

/// A batch is cut short if its rows average more bytes than this, so that memory is bounded on wide tables too.
const BYTES_A_CASE: usize = 256;
/// Cases that one thread reads or writes at a go.
const CHUNK: usize = 1024;

/// Where a run writes.
pub struct Outputs<'a> {
    /// For the results.
    pub results: &'a mut dyn Write,
    /// For the driver's [`FileOption::Output`].
    pub extra: Option<&'a mut dyn Write>,
}

/// What a run has to say along the way.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// Something that the user should know, though it is no fault.
    Remark(&'a str),
    /// A row has no result.
    BadRow {
        /// The table's name.
        table: &'a str,
        /// The row's line.
        line: u64,
        /// Why.
        fault: &'a Fault,
    },
    /// A batch is written.
    Progress {
        /// Rows so far.
        rows: u64,
        /// Bytes of the main table so far.
        bytes: u64,
    },
}

/// What a run did.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    /// Rows of the main table.
    pub rows: u64,
    /// Those that lack a result.
    pub failed: u64,
    /// Time spent computing, without compiling, reading or writing.
    pub seconds: f64,
    /// The kernel's unit of work, and how many were done.
    pub work: (&'static str, u64),
    /// On a clocked engine, cycles from the first beat in to the last beat out, summed over the batches.
    pub cycles: Option<u64>,
}

impl Stats {
    /// The file that `--stats` writes.
    pub fn to_json(&self) -> String {
        let mut json = serde_json::json!({ "rows": self.rows, "failed": self.failed, "seconds": self.seconds });
        json["generator"] = concat!("quantrtl ", env!("CARGO_PKG_VERSION")).into();
        json[self.work.0] = self.work.1.into();
        if let Some(cycles) = self.cycles {
            json["cycles"] = cycles.into();
        }
        format!("{json:#}\n")
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.rows, if self.rows == 1 { "row" } else { "rows" })?;
        if self.failed > 0 {
            write!(f, " ({} failed)", self.failed)?;
        }
        write!(f, " in {:.3} s", self.seconds)?;
        self.cycles.map_or(Ok(()), |cycles| write!(f, " and {cycles} cycles"))
    }
}

pub(super) fn extra_columns<D: Tabular>() -> Option<&'static [&'static str]> {
    D::FILES.iter().find_map(|file| if let FileOption::Output { columns, .. } = file { Some(*columns) } else { None })
}

pub(super) fn main_table<D: Tabular>(driver: &D, inputs: &Inputs) -> Result<Table, TableError> {
    let open = |source: &Source| Table::open(source, &driver.columns(), inputs.conventions);
    inputs.main.as_ref().map_or_else(|| open(&Source::text("example", driver.example())), open)
}

pub(super) fn run<D: Tabular>(
    driver: &D,
    inputs: &Inputs,
    mut engine: Engine,
    mut outputs: Outputs,
    report: &mut dyn FnMut(Event),
) -> Result<Stats, HostError> {
    let mut table = main_table(driver, inputs)?;
    driver.remarks().iter().chain(&table.header().remarks()).for_each(|remark| report(Event::Remark(remark)));
    write_headers(driver, table.header(), &mut outputs)?;

    let variants = driver.variants().map_or(1, |(_, names)| names.len());
    let rows = (driver.batch() / variants.max(1)).max(1);
    let mut stats = Stats { work: (D::WORK, 0), ..Stats::default() };
    let (mut records, mut cases, mut places) = (Records::default(), Vec::new(), Vec::new());
    // Fresh memory for each batch would cost more in page faults than reading the rows does.
    let (mut read, mut written) = (Vec::new(), Vec::new());
    while table.fill(&mut records, rows, rows.saturating_mul(BYTES_A_CASE))? {
        let batch = Batch { driver, header: table.header(), records: &records, variants, rows_before: stats.rows };
        batch.read(&mut read, &mut cases, &mut places);

        let start = Instant::now();
        let results = driver.compute(&mut engine, &cases).map_err(HostError::Link)?;
        stats.seconds += start.elapsed().as_secs_f64();

        let answers = Answers::<D> { places: &places, cases: &cases, results: &results };
        batch.write(&answers, &mut written, &mut outputs)?;
        stats.failed += batch.report_faults(&answers, report);
        stats.rows += records.len() as u64;
        stats.work.1 += driver.work(&cases);
        report(Event::Progress { rows: stats.rows, bytes: table.position() });
    }
    outputs.extra.into_iter().try_for_each(Write::flush)?;
    outputs.results.flush()?;
    if let Engine::Link(link) = engine
        && let Some(spent) = link.spent()
    {
        (stats.cycles, stats.seconds) = (Some(spent.cycles), spent.seconds);
    }
    Ok(stats)
}

fn write_headers<D: Tabular>(driver: &D, header: &Header, outputs: &mut Outputs) -> std::io::Result<()> {
    let variant = driver.variants().map(|(column, _)| column);
    let mut lines = Lines::default();
    let results = [variant.as_slice(), &driver.results(), D::HAS_STATUS.then_some("status").as_slice()].concat();
    write_header(&mut lines, header, &results);
    outputs.results.write_all(&lines.0)?;
    if let (Some(extra), Some(columns)) = (&mut outputs.extra, extra_columns::<D>()) {
        writeln!(extra, "{}", [&["row"], variant.as_slice(), columns].concat().join(","))?;
    }
    Ok(())
}

/// Rows in memory. Each makes a line of output for each variant.
struct Batch<'a, D> {
    driver: &'a D,
    header: &'a Header,
    records: &'a Records,
    variants: usize,
    rows_before: u64,
}

/// What became of each line of a batch.
struct Answers<'a, D: Tabular> {
    /// For each line, its index in `cases` and `results`.
    places: &'a [Outcome<usize>],
    cases: &'a [D::Input],
    results: &'a [Outcome<D::Output>],
}

impl<'a, D: Tabular> Answers<'a, D> {
    fn get(&self, line: usize) -> Result<(&'a D::Input, &'a D::Output), &'a Fault> {
        let &place = self.places[line].as_ref()?;
        Ok((&self.cases[place], self.results[place].as_ref()?))
    }
}

impl<D: Tabular> Batch<'_, D> {
    fn row(&self, line: usize) -> Row<'_> {
        self.header.row(self.records, line / self.variants)
    }

    fn variant(&self, line: usize) -> Option<Value<'_>> {
        self.driver.variants().map(|(_, names)| Value::Text(&names[line % self.variants]))
    }

    /// Lets `each` chunk of lines fill one of `buffers`, in parallel.
    fn by_chunks<T: Default + Send>(&self, buffers: &mut Vec<T>, each: impl Fn(Range<usize>, &mut T) + Sync) {
        let lines = self.records.len() * self.variants;
        buffers.resize_with(lines.div_ceil(CHUNK), T::default);
        let chunks = buffers.par_iter_mut().enumerate();
        chunks.for_each(|(index, buffer)| each(index * CHUNK..lines.min((index + 1) * CHUNK), buffer));
    }

    fn read(
        &self,
        chunks: &mut Vec<Vec<Outcome<D::Input>>>,
        cases: &mut Vec<D::Input>,
        places: &mut Vec<Outcome<usize>>,
    ) {
        let read = |line| {
            let row = self.row(line);
            row.check().and_then(|()| self.driver.read(row, line % self.variants))
        };
        self.by_chunks(chunks, |lines, chunk| chunk.extend(lines.map(read)));
        cases.clear();
        places.clear();
        for chunk in chunks {
            places.extend(chunk.drain(..).map(|case| case.map(|case| cases.push(case)).map(|()| cases.len() - 1)));
        }
    }

    fn write(&self, answers: &Answers<D>, texts: &mut Vec<Lines>, outputs: &mut Outputs) -> std::io::Result<()> {
        let flush = |texts: &mut [Lines], out: &mut dyn Write| {
            texts.iter_mut().try_for_each(|text| out.write_all(&text.0).map(|()| text.0.clear()))
        };
        self.by_chunks(texts, |lines, text| self.result_lines(answers, lines, text));
        flush(texts, outputs.results)?;
        if let Some(extra) = &mut outputs.extra {
            self.by_chunks(texts, |lines, text| self.extra_lines(answers, lines, text));
            flush(texts, extra)?;
        }
        Ok(())
    }

    fn result_lines(&self, answers: &Answers<D>, lines: Range<usize>, text: &mut Lines) {
        let results = self.driver.results().len();
        for line in lines {
            text.push_row(self.row(line));
            self.variant(line).into_iter().for_each(|name| text.push(name));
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
                [row].iter().chain(&self.variant(line)).chain(values).for_each(|&value| text.push(value));
                text.end();
            });
        }
    }

    /// Reports each row's faults, but not the same one for variant after variant, and counts the rows that have any.
    fn report_faults(&self, answers: &Answers<D>, report: &mut dyn FnMut(Event)) -> u64 {
        let (mut failed, mut latest) = (0, None);
        for line in 0..answers.places.len() {
            let Err(fault) = answers.get(line) else { continue };
            let line = self.row(line).line();
            failed += u64::from(latest.is_none_or(|(earlier, _)| earlier != line));
            if latest.replace((line, fault)) != Some((line, fault)) {
                report(Event::BadRow { table: self.header.name(), line, fault });
            }
        }
        failed
    }
}
