//! `quantrtl study`.

use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use quantrtl_eda::Cache;
use quantrtl_study::{Axis, Card, Launcher, Progress, Study, Synthesize};

use crate::console::{print, progress, quoted, say, say_kept};
use crate::design::DesignArgs;
use crate::tables::Tables;
use crate::{Ending, Result};

/// The hidden command that the elements of a job array run.
pub const WORKER: &str = "study-worker";

#[derive(clap::Args)]
#[command(mut_arg("source", |it| it.value_name("DESIGN|STUDY.toml").help("A design, or a file that describes a study")))]
#[command(mut_args(Tables::without_outputs))]
pub struct Args {
    #[command(flatten)]
    design: DesignArgs,
    /// The worst absolute error allowed in each figure, as in price=0.005,delta=1e-4
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = limit)]
    tolerance: Vec<(String, f64)>,
    /// A key to sweep in place of the usual ones, as in format=f64,e7..8m12..24/2; give it once for each key
    #[arg(long, value_name = "KEY=VALUES")]
    sweep: Vec<Axis>,
    /// The share of the device that a design may take [default: 0.7]
    #[arg(long, value_name = "SHARE", value_parser = Card::read_budget)]
    budget: Option<f64>,
    /// Which points go through Yosys; the others are estimated [default: few]
    #[arg(long, value_name = "few|all|none")]
    synthesize: Option<Synthesize>,
    /// Where the points are computed
    #[arg(long, value_name = "NAME", default_value = "local", value_parser = ["local", "slurm"])]
    launcher: String,
    /// The folder for the report [default: out/<name>-study]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    tables: Tables,
}

/// `price=0.005`, or a bare number for the design's main figure.
fn limit(text: &str) -> std::result::Result<(String, f64), &'static str> {
    let (figure, most) = text.split_once('=').unwrap_or(("", text));
    Ok((figure.trim().to_owned(), most.trim().parse().map_err(|_| "write FIGURE=NUMBER, as in price=0.005")?))
}

pub fn execute(args: Args) -> Result<Ending> {
    let launcher = match args.launcher.as_str() {
        "slurm" => Launcher::Slurm { worker: vec![std::env::current_exe()?.into(), WORKER.into()] },
        _ => Launcher::Local,
    };
    let mut bar = None;
    let findings = study(&args)?.run(Cache::open()?, &launcher, &mut |now| show(&mut bar, now))?;
    drop(bar);

    findings.workload.remarks.iter().for_each(say);
    for (line, fault) in &findings.workload.skipped {
        say(format_args!("{}:{line}: {fault}", findings.workload.name));
    }
    for point in &findings.points {
        point.problem.iter().for_each(|problem| say(format_args!("{}: {problem}", point.label)));
    }
    let dir = args.output.unwrap_or_else(|| Path::new("out").join(format!("{}-study", findings.design)));
    say_kept(&findings.write(&dir)?);
    print(&findings)?;
    say(format_args!("\nwrote {}, with results.csv and study.json beside it", dir.join("report.html").display()));
    if findings.recommended().is_some() {
        say(format_args!("to build the answer: quantrtl gen {}", quoted(dir.join("design.toml").display())));
    }
    Ok(if findings.is_complete() { Ending::AllGood } else { Ending::SomeFailed })
}

/// The design's or the file's study, with the flags on top.
fn study(args: &Args) -> Result<Study> {
    let mut study = Study::load(&args.design.source)?;
    let mut inputs = args.tables.inputs();
    if inputs.extra {
        return Err("a study writes no second table; to hold it to one's figure, name that in --tolerance".into());
    }
    inputs.main = inputs.main.or(study.inputs.main);
    inputs.side = study.inputs.side.into_iter().chain(inputs.side).collect();
    study.inputs = inputs;
    args.design.overrides.0.iter().for_each(|(key, value)| study.set(key, value));
    args.sweep.iter().for_each(|axis| study.sweep(axis.clone()));
    if !args.tolerance.is_empty() {
        study.tolerance.clone_from(&args.tolerance);
    }
    study.card.budget = args.budget.unwrap_or(study.card.budget);
    study.synthesize = args.synthesize.unwrap_or(study.synthesize);
    Ok(study)
}

/// Says a line as each stage starts, for logs, and keeps a bar going under it.
fn show(bar: &mut Option<ProgressBar>, Progress { stage, kept, done, total }: Progress) {
    if bar.is_none() {
        say(format_args!("{stage} ({kept} of {total} tasks were in the cache)"));
    }
    bar.get_or_insert_with(|| progress("", Some(total as u64))).set_position(done as u64);
    bar.take_if(|_| done == total);
}
