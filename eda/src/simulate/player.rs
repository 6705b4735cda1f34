//! Fits the Verilog player to a design, and runs the compiled result.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use quantrtl_emu::bench::{self, Beats, Monitor, Pattern, Ports, Protocol, Script};

use super::words;
use crate::error::At;
use crate::{Error, Result, Rtl, Scratch, process};

/// The player's module.
pub(super) const TOP: &str = "quantrtl_player";

/// A design with the player around it.
pub(super) struct Player {
    rtl: Rtl,
    pub ports: Ports,
    sources: [(&'static str, String); 3],
}

impl Player {
    pub fn new(rtl: &Rtl, ports: Ports) -> Self {
        let player = include_str!("player.v").to_owned();
        let sources = [("player.v", player), ("sizes.vh", sizes(&ports)), ("design.vh", instance(&rtl.top, &ports))];
        Self { rtl: rtl.clone(), ports, sources }
    }

    /// All the text that a compiled model depends on.
    pub fn key(&self) -> impl Iterator<Item = &str> {
        self.rtl.key().chain(self.sources.iter().map(|(_, text)| text.as_str()))
    }

    /// Writes the sources into `dir`, and returns the arguments that hand them to a compiler there.
    pub fn write(&self, dir: &Path, wave: bool) -> Result<Vec<String>> {
        for (name, text) in &self.sources {
            fs::write(dir.join(name), text).at(dir)?;
        }
        let define = wave.then(|| "-DWAVE".to_owned());
        Ok(define.into_iter().chain(["player.v".to_owned()]).chain(self.rtl.write(dir)?).collect())
    }

    /// Runs a compiled player on the script, and shows the monitor its log.
    pub fn play(
        &self,
        program: &Path,
        args: &[&OsStr],
        script: &Script,
        monitor: &mut Monitor<'_>,
    ) -> std::result::Result<Duration, bench::Error> {
        let scratch = Scratch::new()?;
        let dir = scratch.path();
        words::write_script(&dir.join("script"), script).at(dir)?;
        let start = Instant::now();
        process::run(program, dir, args, process::time_limit(1)?)?;
        let time = start.elapsed();
        if let Some(wave) = &script.wave {
            fs::copy(dir.join("wave.vcd"), wave).at(wave)?;
        }
        words::replay_log(&dir.join("log"), Beats::stride(self.ports.reply_width()), monitor)?;
        Ok(time)
    }
}

impl From<Error> for bench::Error {
    fn from(error: Error) -> Self {
        Self::Simulator(Box::new(error))
    }
}

fn sizes(ports: &Ports) -> String {
    let [request, reply] = [ports.request_width(), ports.reply_width()].map(Beats::stride);
    let (period, stalls) = (Pattern::PERIOD, u8::from(ports.protocol == Protocol::Stream));
    format!("localparam REQUEST_WORDS = {request}, REPLY_WORDS = {reply}, PERIOD = {period}, STALLS = {stalls};\n")
}

/// The design, wired to the player's handshake and to its `request` and `reply`, which are whole words.
fn instance(top: &str, ports: &Ports) -> String {
    let (used, all) = (ports.reply_width(), 64 * Beats::stride(ports.reply_width()));
    let padding = if used < all { format!("assign reply[{}:{used}] = 0;\n", all - 1) } else { String::new() };
    ports.instance(top) + &padding
}
