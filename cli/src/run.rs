//! `quantrtl run`.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::net::SocketAddrV4;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use quantrtl_eda::{Effort, EngineKind, Rtl, Scratch};
use quantrtl_emu::host::table::Source;
use quantrtl_emu::host::{self, Engine, Event, Host, Link, Outputs, Simulated, Stats};
use quantrtl_emu::net::{Cards, NO_CARD};
use quantrtl_gen::design::Design;

use crate::console::{progress, say};
use crate::design::DesignArgs;
use crate::output::Output;
use crate::overwrite::check_apart;
use crate::tables::Tables;
use crate::{Ending, Result};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    design: DesignArgs,
    /// Where the results go
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// What computes: golden, values, cycles, icarus, verilator or card [default: values, or card with --card]
    #[arg(long)]
    engine: Option<Choice>,
    /// The cards that compute, real or from `quantrtl serve`
    #[arg(long, value_name = "ADDR[,ADDR...]", value_delimiter = ',', value_parser = crate::serve::address)]
    card: Vec<SocketAddrV4>,
    /// Write the rows, the work, the seconds and the cycles as JSON
    #[arg(long, value_name = "FILE.json")]
    stats: Option<PathBuf>,
    /// Write a waveform of the first batch, from a clocked engine
    #[arg(long, value_name = "FILE.vcd")]
    wave: Option<PathBuf>,
    #[command(flatten)]
    tables: Tables,
}

/// An engine on this machine, or cards.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Local(EngineKind),
    Card,
}

impl FromStr for Choice {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        if text.trim().eq_ignore_ascii_case("card") {
            return Ok(Self::Card);
        }
        text.parse().map(Self::Local).map_err(|others| format!("{others}, card"))
    }
}

impl Args {
    pub fn is_local(&self) -> bool {
        self.card.is_empty()
    }

    fn choice(&self) -> Result<Choice> {
        match (self.engine, self.card.is_empty()) {
            (None, true) => Ok(Choice::Local(EngineKind::default())),
            (None | Some(Choice::Card), false) => Ok(Choice::Card),
            (Some(Choice::Card), true) => Err("--engine card needs an address; add --card ADDR[,ADDR...]".into()),
            (Some(Choice::Local(engine)), false) => Err(format!("--card is for --engine card, not {engine}").into()),
            (Some(local), true) => Ok(local),
        }
    }
}

pub fn execute(args: Args) -> Result<Ending> {
    let choice = args.choice()?;
    let design = args.design.load()?;
    let read = [&args.design.source].into_iter().chain(args.tables.read());
    let written = [&args.output].into_iter().chain(&args.stats).chain(&args.wave).chain(args.tables.written());
    let inputs = args.tables.inputs();
    let host = host::open(&design, &inputs)?;
    check_apart(read.map(PathBuf::as_path), written.map(PathBuf::as_path), Some(&*host))?;
    if !host.writes_text() && args.output.as_os_str() == "-" && io::stdout().is_terminal() {
        return Err("a grid is no use on a terminal; add -o FILE.npy".into());
    }

    let create = |path: &Option<PathBuf>| path.as_deref().map(Output::create).transpose();
    let (mut results, mut extra) = (Output::create(&args.output)?, create(args.tables.written())?);
    let mut stats_file = create(&args.stats)?;
    // A simulator writes its waveform as it goes, so that is kept aside until the run has ended well.
    let mut wave = create(&args.wave)?.map(|file| Ok::<_, quantrtl_eda::Error>((file, Scratch::new()?))).transpose()?;
    let draft = |aside: &Scratch| aside.path().join("wave.vcd");
    let mut link = link(&design, &args, choice, wave.as_ref().map(|(_, aside)| draft(aside)).as_deref())?;
    let engine = match &mut link {
        Some(link) => Engine::Link(&mut **link),
        None if choice == Choice::Local(EngineKind::Golden) => Engine::Golden,
        None => Engine::Values,
    };
    let outputs = Outputs { results: &mut results, extra: extra.as_mut().map(|extra| extra as _) };
    let stats = run_with_progress(&*host, engine, outputs, inputs.main.as_ref().and_then(Source::size))?;

    stats_file.iter_mut().try_for_each(|file| file.write_all(stats.to_json().as_bytes()))?;
    wave.iter_mut().try_for_each(|(file, aside)| io::copy(&mut File::open(draft(aside))?, file).map(drop))?;
    [results]
        .into_iter()
        .chain(extra)
        .chain(stats_file)
        .chain(wave.map(|(file, _)| file))
        .try_for_each(Output::commit)?;
    let engine = if let Choice::Local(engine) = choice { engine.name() } else { "card" };
    say(format_args!("{} on {engine}: {stats}", design.name()));
    Ok(if stats.failed == 0 { Ending::AllGood } else { Ending::SomeFailed })
}

/// The cards, or the design in a simulator if the engine is a clocked one.
fn link(design: &Design, args: &Args, choice: Choice, wave: Option<&Path>) -> Result<Option<Box<dyn Link>>> {
    let engine = match choice {
        Choice::Local(engine) if engine.is_clocked() => engine,
        _ if wave.is_some() => return Err("--wave needs a clock; add --engine cycles".into()),
        Choice::Local(_) => return Ok(None),
        Choice::Card => return Ok(Some(Box::new(Cards::connect(design, &args.card, |news| say(news))?))),
    };
    let _compiling = progress(format!("setting up {engine}"), None);
    let hardware = design.build()?;
    let effort = if args.tables.input.is_some() { Effort::Best } else { Effort::Quick };
    let simulator = engine.simulator(&hardware, || Rtl::print(design.name(), &hardware.top), effort)?;
    Ok(simulator.map(|it| Box::new(wave.into_iter().fold(Simulated::new(it), Simulated::with_wave)) as _))
}

fn run_with_progress(host: &dyn Host, engine: Engine, outputs: Outputs, size: Option<u64>) -> Result<Stats> {
    let bar = progress("computing", size);
    // A batch's bad rows are said at one go, since there may be a great many.
    let (mut bad_rows, mut stranded) = (String::new(), 0_u64);
    let stats = host.run(engine, outputs, &mut |event| match event {
        Event::Remark(remark) => bar.suspend(|| say(remark)),
        Event::BadRow { fault, .. } if fault.status() == NO_CARD => stranded += 1,
        Event::BadRow { table, line, fault } => {
            writeln!(bad_rows, "{table}:{line}: {fault}").expect("a String takes every write");
        }
        Event::Progress { rows, bytes } => {
            if bad_rows.pop().is_some() {
                bar.suspend(|| say(std::mem::take(&mut bad_rows)));
            }
            bar.set_position(bytes);
            bar.set_message(format!("{rows} rows"));
        }
    });
    if stranded > 0 {
        bar.suspend(|| {
            say(format_args!("no card is left: {stranded} rows have the status `{NO_CARD}`, and the rest are kept"))
        });
    }
    Ok(stats?)
}
