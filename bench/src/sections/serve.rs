//! An emulated card against the local engine: the client and the card share this machine's cores.

use std::io::{BufRead, BufReader, sink};
use std::path::Path;
use std::process::{Command, Stdio};

use quantrtl_emu::host::table::Source;
use quantrtl_emu::host::{self, Engine, Inputs, Outputs};
use quantrtl_emu::net::{Cards, Server};
use quantrtl_gen::design::Design;

use super::run::write_chain;
use crate::Result;
use crate::process::{measure, program};
use crate::report::Ratios;
use crate::timing::{Runner, on_threads, race, timed};

const OPTIONS: usize = 200_000;
const MORE_OPTIONS: usize = 1_000_000;

/// Each side does all that `run` does, from a table's text to its results' text.
pub fn values() -> Result {
    let dir = tempfile::tempdir()?;
    let chain = dir.path().join("chain.csv");
    write_chain(&chain, OPTIONS)?;
    let ratios = Ratios::of("Options");
    for (label, greeks) in [("prices", "off"), ("Greeks", "on")] {
        let design = Design::new("crr", &[("greeks", greeks)])?;
        let (host, server) = (
            host::open(&design, &Inputs::new(Source::Path(chain.clone())))?,
            Server::values(&design, "127.0.0.1:0".parse()?)?,
        );
        let mut cards = Cards::connect(&design, &[server.address()], |news| panic!("{news}"))?;
        let run = |engine: Engine| {
            let stats = host.run(engine, Outputs { results: &mut sink(), extra: None }, &mut |_| {});
            assert_eq!(stats.map(|stats| stats.failed).ok(), Some(0));
        };
        let both =
            || race([timed(OPTIONS, || run(Engine::Link(&mut cards))), timed(OPTIONS, || run(Engine::Values))]).ok();
        let [served, local] = on_threads(std::thread::available_parallelism()?.get(), both)?.ok_or("a run failed")?;
        ratios.row((&format!("library, {label}"), served), ("local `values`", local));
    }
    write_chain(&chain, MORE_OPTIONS)?;
    let [served, local] = as_commands(dir.path())?;
    ratios.row(("commands, prices", served), ("local `values`", local));
    Ok(())
}

/// `quantrtl run` on `quantrtl serve`, and on its own.
fn as_commands(dir: &Path) -> Result<[f64; 2]> {
    let mut serve = Command::new(program()?);
    serve.args(["serve", "crr", "--listen", "127.0.0.1:0"]).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut card = serve.spawn()?;
    let address = card.stdout.take().and_then(|out| BufReader::new(out).lines().next()?.ok());
    let run = |flags: String| -> Runner {
        Box::new(move || Ok(MORE_OPTIONS as f64 / measure(dir, &format!("run crr chain.csv -o /dev/null{flags}"))?[0]))
    };
    let rates = race([run(format!(" --card {}", address.unwrap_or_default())), run(String::new())]);
    card.kill().and_then(|()| card.wait())?;
    rates
}
