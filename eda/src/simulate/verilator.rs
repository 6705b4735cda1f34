//! Verilator: slow to compile and fast to run.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use quantrtl_emu::bench::{self, Monitor, Ports, Script, Simulator};

use super::compiler::Compiler;
use super::player::{Player, TOP};
use crate::cache::Cache;
use crate::error::At;
use crate::{Result, Rtl, Scratch, Tool};

/// Whether a model should be quick to compile or quick to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// For tests and short runs.
    Quick,
    /// The quickest flags that we have found, for benchmarks, full chips and long runs.
    Best,
}

impl Effort {
    /// Without its optimisation of gates, Verilator shares one copy of a module's code among all its instances. A chip
    /// of many channels then compiles in a third of the time, and runs half as fast again.
    fn verilator_flags(self) -> &'static str {
        match self {
            Self::Quick => "--x-assign unique",
            Self::Best => "-O3 --x-assign fast --noassert -fno-gate --inline-mult 200",
        }
    }

    pub(super) fn compiler_flags(self) -> &'static str {
        match self {
            Self::Quick => "-Og",
            Self::Best => "-O2 -march=native",
        }
    }
}

/// The optimisation of one-bit expressions is off, since it gives wrong bits in Verilator 5.006 and well beyond.
const VERILATOR_FLAGS: &str = "--cc --prefix Vplayer --Mdir cpp --x-initial unique -Wno-fatal -Wno-lint -Wno-style \
    -fno-const-bit-op-tree --output-split 20000 --output-split-cfuncs 2000";
const MAIN: &str = include_str!("main.cpp");

/// A design compiled by Verilator. Every register and memory starts at random.
pub struct Verilator {
    player: Player,
    effort: Effort,
    plain: PathBuf,
}

impl Verilator {
    /// Compiles the design, unless the cache has it.
    pub fn new(rtl: &Rtl, ports: Ports, effort: Effort) -> Result<Self> {
        let player = Player::new(rtl, ports);
        Ok(Self { plain: model(&player, effort, false)?, player, effort })
    }
}

impl Simulator for Verilator {
    fn ports(&self) -> &Ports {
        &self.player.ports
    }

    fn play(&mut self, script: &Script, monitor: &mut Monitor<'_>) -> std::result::Result<Duration, bench::Error> {
        let program = if script.wave.is_some() { &model(&self.player, self.effort, true)? } else { &self.plain };
        self.player.play(program, &[], script, monitor)
    }
}

/// Runs `verilator --lint-only -Wall`. Any warning is an error, which quotes it.
pub fn lint(rtl: &Rtl) -> Result<()> {
    let dir = Scratch::new()?;
    let flags = ["--lint-only", "-Wall", "--top-module", &rtl.top].map(String::from);
    Tool::Verilator.run(dir.path(), flags.into_iter().chain(rtl.write(dir.path())?)).map(drop)
}

/// The program that plays scripts against this design.
fn model(player: &Player, effort: Effort, wave: bool) -> Result<PathBuf> {
    let trace = if wave { "--trace" } else { "" };
    let flags = format!("{VERILATOR_FLAGS} {} {trace} --top-module {TOP}", effort.verilator_flags());
    let compiler = Compiler::new(effort)?;
    let entry = Cache::open()?.entry("verilator", player.key().chain([&*flags, &*compiler.key, MAIN]), |entry| {
        let scratch = Scratch::within(entry)?;
        let dir = scratch.path();
        Tool::Verilator.run(dir, flags.split_whitespace().map(String::from).chain(player.write(dir, wave)?))?;
        fs::write(dir.join("cpp/main.cpp"), MAIN).at(dir)?;
        compiler.build(&dir.join("cpp"), wave, &entry.join("model"))
    })?;
    Ok(entry.join("model"))
}
