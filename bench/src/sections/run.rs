//! `quantrtl run crr` as a user meets it: a whole process, from a file to a file.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use quantrtl_golden::option::{Terms, realistic_chain};

use crate::Result;
use crate::process::measure;
use crate::report::{figure, heading, row};

const ROUNDS: usize = 5;

pub fn write_chain(path: &Path, rows: usize) -> Result {
    let mut file = BufWriter::new(File::create(path)?);
    writeln!(file, "kind,spot,strike,years,rate,dividend,vol")?;
    for contract in realistic_chain(crate::seed()).take(rows) {
        let Terms { kind, spot, strike, years, rate, dividend, vol, .. } = *contract;
        writeln!(file, "{kind},{spot},{strike},{years},{rate},{dividend},{vol}")?;
    }
    Ok(file.flush()?)
}

/// The seconds in all, those of pricing, and the most memory in MB.
fn run_in(dir: &Path, threads: usize) -> Result<[f64; 3]> {
    let line = format!("run crr chain.csv -o prices.csv --stats stats.json --threads {threads}");
    let [seconds, memory] = measure(dir, &line)?;
    let stats: serde_json::Value = serde_json::from_slice(&fs::read(dir.join("stats.json"))?)?;
    ["prices.csv", "stats.json"].iter().try_for_each(|name| fs::remove_file(dir.join(name)))?;
    Ok([seconds, stats["seconds"].as_f64().ok_or("the stats have no seconds")?, memory])
}

pub fn command() -> Result {
    let dir = tempfile::tempdir()?;
    heading(&["Rows", "Threads", "Milliseconds", "Outside pricing", "Memory, MB"]);
    for (rows, threads) in [(1, 2), (1_000_000, 1), (1_000_000, 2)] {
        write_chain(&dir.path().join("chain.csv"), rows)?;
        let runs = (0..ROUNDS).map(|_| run_in(dir.path(), threads)).collect::<Result<Vec<_>>>()?;
        let [seconds, pricing, memory] = runs.into_iter().min_by(|a, b| a[0].total_cmp(&b[0])).unwrap_or_default();
        let outside = format!("{:.0}%", 100.0 * (1.0 - pricing / seconds));
        row(&[&rows, &threads, &figure(1e3 * seconds), &outside, &figure(memory)]);
    }
    Ok(())
}
