//! The `quantrtl` command: arguments, files, progress and messages. The work is the libraries'.

mod console;
mod design;
mod generate;
mod output;
mod overwrite;
mod plan;
mod run;
mod serve;
mod study;
mod synth;
mod tables;
mod verify;

use std::error::Error;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use quantrtl_emu::host::HostError;

use crate::console::{print, say};

/// How a command ends, unless it is unusable.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    AllGood = 0,
    SomeFailed = 1,
}

const UNUSABLE: u8 = 2;
/// What a shell reports for a program whose reader has gone.
const CLOSED_PIPE: u8 = 128 + 13;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Pipelined IEEE 754 Verilog for quantitative finance, with a bit- and cycle-exact emulator
#[derive(Parser)]
#[command(version, args_override_self = true, after_help = "Start with `quantrtl gen crr` or `quantrtl run crr`.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The most threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Write a package: Verilog, a testbench, a datasheet and tool scripts
    Gen(generate::Args),
    /// Compute a table, or the built-in example
    Run(run::Args),
    /// Check that the engines agree, on a design or on a package as it is on disk
    Verify(verify::Args),
    /// Count area and logic depth
    Synth(synth::Args),
    /// Weigh precision against area and speed, and recommend a design
    Study(study::Args),
    #[command(name = study::WORKER, hide = true)]
    StudyWorker { job: PathBuf },
    /// Be an emulated card on a UDP socket
    Serve(serve::Args),
    /// Size a cluster of cards for a book and a deadline
    Plan(plan::Args),
    /// List the presets, or the keys of one design
    Designs(design::ListArgs),
    /// Print a script of completions for a shell
    Completions { shell: Shell },
}

fn main() -> ExitCode {
    match execute(Cli::parse_from(design::attach_switch_values(std::env::args_os()))) {
        Ok(ending) => ExitCode::from(ending as u8),
        Err(error) if is_closed_pipe(&*error) => ExitCode::from(CLOSED_PIPE),
        Err(error) => {
            say(format_args!("error: {error}"));
            ExitCode::from(UNUSABLE)
        }
    }
}

fn execute(cli: Cli) -> Result<Ending> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from));
    // A local run shares out work several times for each batch, which is quicker from within the pool.
    let is_local_run = matches!(&cli.command, Command::Run(args) if args.is_local());
    if is_local_run { pool.use_current_thread() } else { pool }.build_global()?;
    match cli.command {
        Command::Gen(args) => generate::execute(args),
        Command::Run(args) => run::execute(args),
        Command::Verify(args) => verify::execute(args),
        Command::Synth(args) => synth::execute(args),
        Command::Study(args) => study::execute(args),
        Command::StudyWorker { job } => Ok(quantrtl_study::work(&job).map(|()| Ending::AllGood)?),
        Command::Serve(args) => serve::execute(args),
        Command::Plan(args) => plan::execute(args),
        Command::Designs(args) => design::list(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "quantrtl", &mut script);
            print(String::from_utf8(script)?.trim_end())?;
            Ok(Ending::AllGood)
        }
    }
}

fn is_closed_pipe(error: &(dyn Error + 'static)) -> bool {
    let cause =
        if let Some(HostError::Write(cause)) = error.downcast_ref() { Some(cause) } else { error.downcast_ref() };
    cause.is_some_and(|cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe)
}

#[test]
fn no_two_flags_clash() {
    Cli::command().debug_assert();
}
