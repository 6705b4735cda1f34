//! `quantrtl plan`.

use std::path::{Path, PathBuf};

use quantrtl_study::plan::Plan;

use crate::console::{print, progress, say, say_kept};
use crate::tables::Reading;
use crate::{Ending, Result};

#[derive(clap::Args)]
pub struct Args {
    /// A file that gives a design, a book, a deadline and a network
    #[arg(value_name = "PLAN.toml")]
    plan: PathBuf,
    /// The folder for the chart and the figures [default: out/<name>-plan]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

pub fn execute(args: Args) -> Result<Ending> {
    let mut plan = Plan::load(&args.plan)?;
    plan.inputs.conventions = args.reading.conventions();
    let spinner = progress(format!("measuring {} on a sample of the book", plan.design.name()), None);
    let sizing = plan.size()?;
    drop(spinner);
    sizing.remarks.iter().chain(&sizing.skipped).for_each(say);
    let dir = args.output.unwrap_or_else(|| Path::new("out").join(format!("{}-plan", plan.design.name())));
    say_kept(&sizing.write(&dir)?);
    print(&sizing)?;
    say(format_args!("\nwrote {}, with plan.json beside it", dir.join("time.svg").display()));
    Ok(if sizing.cluster.meets_deadline && sizing.skipped.is_empty() { Ending::AllGood } else { Ending::SomeFailed })
}
