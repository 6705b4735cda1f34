//! Streams a table through a driver, a batch of rows at a time.

use std::io::Write;
use std::time::Instant;

use super::batch::{Answers, Batch, Read, Texts};
use super::table::{Conventions, Header, Lines, Records, Source, Table, TableError, write_header};
use super::{Engine, Event, FileOption, HostError, Inputs, Outputs, Stats, Tabular};

/// A batch is cut short if its rows average more bytes than this, so that memory is bounded on wide tables too.
const BYTES_A_CASE: usize = 256;
/// Where a long batch gains nothing, it is short enough to stay in the caches.
const ROWS_A_THREAD: usize = 8192;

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
    let header = table.header().clone();
    driver.remarks().iter().chain(&header.remark()).for_each(|remark| report(Event::Remark(remark)));
    write_headers(driver, &header, &mut outputs)?;

    let variants = driver.variants().map_or(1, |(_, names)| names.len());
    let wants_many = D::SHARES_WORK || matches!(engine, Engine::Link(_));
    let most = if wants_many { usize::MAX } else { ROWS_A_THREAD * rayon::current_num_threads() };
    let rows = (driver.batch() / variants.max(1)).clamp(1, most);
    let fill = |table: &mut Table, records: &mut Records| table.fill(records, rows, rows.saturating_mul(BYTES_A_CASE));
    let mut stats = Stats { work: (D::WORK, 0), ..Stats::default() };
    let (mut records, mut next, mut read, mut texts) = <(Records, Records, Read<D::Input>, Texts)>::default();
    let mut has_rows = fill(&mut table, &mut records);
    while let Ok(true) = has_rows {
        let batch = Batch { driver, header: &header, records: &records, variants, rows_before: stats.rows };
        let bytes = table.position();
        // Files take one thread, so the batches before and after have their turn while this one's cells are read.
        let files = || texts.write(&mut outputs).map(|()| fill(&mut table, &mut next));
        has_rows = rayon::join(files, || batch.read(&mut read)).0?;

        let start = Instant::now();
        let results = driver.compute(&mut engine, &read.cases).map_err(HostError::Link)?;
        stats.seconds += start.elapsed().as_secs_f64();

        let answers = Answers::<D> { read: &read, results: &results };
        batch.format(&answers, &mut texts, outputs.extra.is_some());
        stats.failed += batch.report_faults(&answers, report);
        stats.rows += records.len() as u64;
        stats.work.1 += driver.work(&read.cases);
        report(Event::Progress { rows: stats.rows, bytes });
        std::mem::swap(&mut records, &mut next);
    }
    texts.write(&mut outputs)?;
    has_rows?;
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

/// See [`Host::wrote`](super::Host::wrote).
pub(super) fn wrote<D: Tabular>(driver: &D, start: &str) -> bool {
    let mut lines = start.lines();
    let (header, first) = (lines.next().unwrap_or_default(), lines.next());
    let ends_with = |names: &[&str]| header.strip_suffix(&names.join(",")).filter(|rest| rest.ends_with(','));
    if let Some(before) = extra_columns::<D>().and_then(ends_with) {
        return before.starts_with("row,") && before.matches(',').count() <= 2;
    }
    // A user's table may have the same headings. In ours a row has results and says `ok`, or has none and says why.
    let results = driver.results();
    let is_answered = |row: &str| {
        let mut cells = row.rsplit(',');
        let is_ok = cells.next() == Some("ok");
        cells.take(results.len()).all(|cell| cell.is_empty() != is_ok)
    };
    ends_with(&[&results[..], D::HAS_STATUS.then_some("status").as_slice()].concat()).is_some()
        && first.filter(|row| D::HAS_STATUS && row.matches('"').count() % 2 == 0).is_none_or(is_answered)
        && Table::open(&Source::text("", header), &driver.columns(), Conventions::default()).is_ok()
}
