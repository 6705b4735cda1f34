//! The benchmarks behind `docs/speed.md`. `scripts/bench` builds and runs this, and it prints Markdown.
//!
//! A section is a file in `sections` and a line in [`sections::ALL`].

mod process;
mod report;
mod rival;
mod sections;
mod timing;

use std::process::ExitCode;

use itertools::Itertools;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The seed of every section's inputs, unless `BENCH_SEED` gives another.
fn seed() -> u64 {
    std::env::var("BENCH_SEED").ok().and_then(|seed| seed.parse().ok()).unwrap_or(2027)
}

fn main() -> ExitCode {
    let wanted = std::env::args().skip(1).collect_vec();
    if let Some(unknown) = wanted.iter().find(|&wanted| sections::ALL.iter().all(|(name, _)| name != wanted)) {
        eprintln!("there is no section `{unknown}`; there are {}", sections::ALL.iter().map(|it| it.0).join(", "));
        return ExitCode::from(2);
    }
    let mut status = ExitCode::SUCCESS;
    for (name, run) in sections::ALL.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name))
    {
        println!("\n## {name}");
        if let Err(error) = timing::on_threads(1, run).flatten() {
            eprintln!("{name}: {error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
