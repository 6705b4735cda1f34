//! Every command at a usual size and at ten times that size.

use std::fs;
use std::path::Path;

use itertools::Itertools;

use super::run::write_chain;
use crate::Result;
use crate::process::measure;
use crate::report::{figure, heading, row};
use crate::rival::in_repository;

/// A command, what its `N` counts, and the usual `N`. A file `table-N.csv` has that many rows.
const JOBS: &[(&str, &str, usize)] = &[
    ("run crr chain-N.csv --greeks", "options", 100_000),
    ("run crr chain-10000.csv --steps N", "steps", 200),
    ("run crr chain-N.csv --engine golden", "options", 10_000),
    ("run crr chain-N.csv --engine cycles", "options", 100),
    ("run crr chain-100.csv --engine cycles --channels N", "channels", 72),
    ("run crr chain-N.csv --engine icarus --steps 16", "options", 5),
    ("run cdo book-N.csv --pool pool-125.csv", "tranches", 600),
    ("run cdo book-N.csv --pool pool-125.csv --deltas deltas.csv", "tranches", 60),
    ("run cdo book-60.csv --pool pool-N.csv --names N", "names", 100),
    ("run cdo book-6.csv --pool pool-125.csv --scenarios scenarios-N.csv", "scenarios", 100),
    ("run div operands-N.csv --engine cycles", "rows", 100_000),
    ("run black-scholes.kernel chain-N.csv", "rows", 100_000),
    ("run gravity.kernel bodies-N.csv", "bodies", 2_000),
    ("run diffusion.kernel --steps N", "steps", 1_000),
    ("gen crr --channels N", "channels", 72),
    ("gen cdo --lanes 55 --channels N", "channels", 6),
    ("verify crr --engines golden,cycles --cases N", "cases", 100),
    ("synth gravity.kernel --format bf16 --lanes N", "lanes", 2),
    ("study crr chain-N.csv --sweep format=f32,e8m20 --synthesize none", "options", 1_000),
    ("plan plan-N.toml", "channels", 7),
];

/// Writes the input that `word` names, if it names one.
fn write_input(dir: &Path, word: &str) -> Result {
    if word.ends_with(".kernel") {
        return Ok(fs::copy(in_repository("examples").join(word), dir.join(word)).map(drop)?);
    }
    let Some((name, count)) = word.split_once('.').and_then(|(stem, _)| stem.split_once('-')) else { return Ok(()) };
    let count: usize = count.parse()?;
    let table = |header: &str, row: fn(f64) -> String| {
        // Multiples of an irrational number, less their whole parts, are spread evenly and never repeat.
        let rows = (1..=count).map(|index| row((index as f64 * std::f64::consts::SQRT_2).fract()));
        format!("{header}\n{}\n", rows.format("\n"))
    };
    let text = match name {
        "chain" => return write_chain(&dir.join(word), count),
        "book" => table("attach,detach,years,rate,correlation", |x| format!("0.03,0.07,5,0.03,{}", 0.1 + x / 2.0)),
        "pool" => table("name,recovery,spread_bp", |x| format!("n{x},0.4,{}", 20.0 + 200.0 * x)),
        "scenarios" => table("scenario,spread_shift_bp", |x| format!("s{x},{}", 50.0 * x)),
        "operands" => table("a,b", |x| format!("{:x},{:x}", x.to_bits(), x.exp().to_bits())),
        "bodies" => table("x,y,z,mass", |x| format!("{x},{},{},1", (1e3 * x).sin(), (1e4 * x).sin())),
        _ => format!("design = 'crr'\nrows = 1_000_000\ndeadline = '10 s'\n[keys]\nchannels = {count}\n"),
    };
    Ok(fs::write(dir.join(word), text)?)
}

fn at_size(line: &str, size: usize) -> Result<[f64; 2]> {
    let (dir, line) = (tempfile::tempdir()?, line.replace('N', &size.to_string()));
    line.split(' ').try_for_each(|word| write_input(dir.path(), word))?;
    measure(dir.path(), &line)
}

pub fn commands() -> Result {
    heading(&["Command", "N", "Seconds", "At 10 N", "Memory, MB", "At 10 N"]);
    for &(line, unit, usual) in JOBS {
        let [[seconds, memory], [more_seconds, more_memory]] = [at_size(line, usual)?, at_size(line, 10 * usual)?];
        let [a, b, c, d] = [seconds, more_seconds, memory, more_memory].map(figure);
        let size = figure(usual as f64);
        row(&[&format!("`{line}`"), &format!("{} {unit}", size.split('.').next().unwrap_or(&size)), &a, &b, &c, &d]);
    }
    Ok(())
}
