//! `quantrtl verify`.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use quantrtl_eda::verify::{Options, Subject, VerifyError, verify};
use quantrtl_eda::{EngineKind, Error};

use crate::console::{print, progress, say};
use crate::design::DesignArgs;
use crate::output::Output;
use crate::overwrite::check_apart;
use crate::{Ending, Result};

#[derive(clap::Args)]
#[command(mut_arg("source", |design| design.value_name("DESIGN|DIR").help("A preset, a .toml or .kernel file, or a package's folder")))]
pub struct Args {
    #[command(flatten)]
    design: DesignArgs,
    /// The seed of the cases, the stalls and the resets
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// How many cases [default: what Icarus can do in seconds, and 16 times that on the other engines]
    #[arg(long, value_name = "N")]
    cases: Option<usize>,
    /// The engines to compare with values, parted by commas
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_values_t = EngineKind::ALL)]
    engines: Vec<EngineKind>,
    /// Write the verdicts as JUnit XML
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
    /// Where the waveforms of a failure go [default: out/<name>-waves]
    #[arg(long, value_name = "DIR")]
    waves: Option<PathBuf>,
}

pub fn execute(args: Args) -> Result<Ending> {
    let subject = subject(&args.design)?;
    let name = subject.design.name();
    check_apart([args.design.source.as_path()], args.junit.as_deref(), None)?;
    let junit = args.junit.as_deref().map(Output::create).transpose()?;
    let waves = args.waves.unwrap_or_else(|| Path::new("out").join(format!("{name}-waves")));
    let options = Options { seed: args.seed, cases: args.cases, engines: args.engines, waves: Some(waves) };

    let spinner = progress(format!("verifying {name}"), None);
    let mut printed = Ok(());
    let report = verify(&subject, &options, |check| printed = spinner.suspend(|| print(check)));
    drop(spinner);
    let report = report.map_err(|error| match error {
        VerifyError::Tool(Error::Missing(_)) => format!("{error}, or do without: --engines golden,cycles"),
        _ => error.to_string(),
    })?;
    if let Some(mut file) = junit {
        report.write_junit(&mut file)?;
        file.commit()?;
    }
    printed?;

    let what =
        if subject.rtl.is_some() { format!("the package {}", args.design.source.display()) } else { name.into() };
    if report.passed() {
        say(format_args!("{what} passed, with seed {}", options.seed));
        return Ok(Ending::AllGood);
    }
    let cases = options.cases.map(|cases| format!(" --cases {cases}")).unwrap_or_default();
    let engines = options.engines.iter().join(",");
    say(format_args!("{what} FAILED. To repeat:"));
    say(format_args!("  quantrtl verify {} --seed {}{cases} --engines {engines}", args.design.words(), options.seed));
    Ok(Ending::SomeFailed)
}

fn subject(args: &DesignArgs) -> Result<Subject> {
    // A folder that happens to have a preset's name is a package only if it looks like one.
    let is_package = args.source.join("design.toml").exists() || (args.source.is_dir() && args.load().is_err());
    match args.overrides.0.first() {
        _ if !is_package => Ok(args.load()?.into()),
        Some((key, _)) => {
            Err(format!("a package is verified as it is; leave out `{key}`, or generate it again").into())
        }
        None => Ok(Subject::package(&args.source)?),
    }
}
