//! Streams a table through a driver, a batch of rows at a time. While one batch has its turn on the engine, the one
//! before it is written and the one after it is read: at the same time if the engine is a card.

use std::io::Write;

use super::batch::Batch;
use super::table::{Conventions, Header, Lines, Source, Table, TableError, write_header};
use super::{Engine, Event, FileOption, HostError, Inputs, Outputs, Stats, Tabular};

/// A batch is cut short if its rows average more bytes than this, so that memory is bounded on wide tables too.
const BYTES_A_CASE: usize = 256;
/// Where a long batch gains nothing, it is short enough to stay in the caches.
const ROWS_A_THREAD: usize = 8192;
const ROWS_A_CARD: usize = 32_768;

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
    driver.remarks().iter().chain(&header.remarks()).for_each(|remark| report(Event::Remark(remark)));
    write_headers(driver, &header, &mut outputs)?;

    let variants = driver.variants().map_or(1, |(_, names)| names.len());
    let rows = batch_rows(driver, variants, &mut engine);
    let is_remote = engine.cards().is_some();
    let [mut before, mut now, mut next] = [(); 3].map(|()| Batch::new(driver, &header, variants));
    let (mut stats, mut bytes) = (Stats { work: (D::WORK, 0), ..Stats::default() }, 0);
    let mut reading = Ok(());
    loop {
        let (mut writing, rows_before) = (Ok(()), stats.rows - before.rows());
        let mut read_next = || {
            if reading.is_ok() {
                reading = next.read(&mut table, rows, rows.saturating_mul(BYTES_A_CASE));
            }
        };
        // Each side has a file, which takes one thread, and cells, which take the others meanwhile.
        let mut files = || (writing, ()) = rayon::join(|| before.write(rows_before, &mut outputs), &mut read_next);
        let seconds = if is_remote {
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| files());
                now.compute(&mut engine)
            })
        } else {
            files();
            now.compute(&mut engine)
        };
        writing?;
        stats.seconds += seconds.map_err(HostError::Link)?;
        if now.rows() > 0 {
            stats.failed += now.report_faults(report);
            stats.rows += now.rows();
            stats.work.1 += now.work();
            report(Event::Progress { rows: stats.rows, bytes });
        } else if next.rows() == 0 {
            break;
        }
        (before, now, next, bytes) = (now, next, before, table.position());
    }
    reading?;
    outputs.extra.into_iter().try_for_each(Write::flush)?;
    outputs.results.flush()?;
    if let Engine::Link(link) = engine
        && let Some(spent) = link.spent()
    {
        (stats.cycles, stats.seconds) = (Some(spent.cycles), spent.seconds);
    }
    Ok(stats)
}

fn batch_rows<D: Tabular>(driver: &D, variants: usize, engine: &mut Engine) -> usize {
    let is_link = matches!(engine, Engine::Link(_));
    let most = match engine.cards() {
        _ if D::SHARES_WORK => usize::MAX,
        Some(cards) => ROWS_A_CARD * cards.alive().max(1),
        None if is_link => usize::MAX,
        None => ROWS_A_THREAD * rayon::current_num_threads(),
    };
    (driver.batch() / variants.max(1)).clamp(1, most)
}

/// The columns in which a table of results ends.
fn last_columns<D: Tabular>(driver: &D) -> Vec<&str> {
    driver.results().into_iter().chain(D::HAS_STATUS.then_some("status")).collect()
}

fn write_headers<D: Tabular>(driver: &D, header: &Header, outputs: &mut Outputs) -> std::io::Result<()> {
    let variant = driver.variants().map(|(column, _)| column);
    let mut lines = Lines::default();
    write_header(&mut lines, header, &[variant.as_slice(), &last_columns(driver)].concat());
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
    let is_answered = |row: &str| {
        let mut cells = row.rsplit(',');
        let is_ok = cells.next() == Some("ok");
        cells.take(driver.results().len()).all(|cell| cell.is_empty() != is_ok)
    };
    ends_with(&last_columns(driver)).is_some()
        && first.filter(|row| D::HAS_STATUS && row.matches('"').count() % 2 == 0).is_none_or(is_answered)
        && Table::open(&Source::text("", header), &driver.columns(), Conventions::default()).is_ok()
}
