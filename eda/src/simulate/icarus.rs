//! Icarus Verilog: slow, but the one engine that knows X.

use std::time::Duration;

use quantrtl_emu::bench::{self, Monitor, Ports, Script, Simulator};

use super::player::{Player, TOP};
use crate::{Result, Rtl, Scratch, Tool};

/// A design compiled by Icarus. Every register and memory starts as X.
pub struct Icarus {
    player: Player,
    plain: Scratch,
}

impl Icarus {
    /// Compiles the design as Verilog-2005. That is too quick to be worth a place in the cache.
    pub fn new(rtl: &Rtl, ports: Ports) -> Result<Self> {
        let player = Player::new(rtl, ports);
        Ok(Self { plain: compile(&player, false)?, player })
    }
}

fn compile(player: &Player, wave: bool) -> Result<Scratch> {
    let dir = Scratch::new()?;
    let flags = ["-g2005", "-o", "model.vvp", "-s", TOP].map(String::from);
    Tool::Iverilog.run(dir.path(), flags.into_iter().chain(player.write(dir.path(), wave)?))?;
    Ok(dir)
}

impl Simulator for Icarus {
    fn ports(&self) -> &Ports {
        &self.player.ports
    }

    fn play(&mut self, script: &Script, monitor: &mut Monitor<'_>) -> std::result::Result<Duration, bench::Error> {
        let traced = script.wave.is_some().then(|| compile(&self.player, true)).transpose()?;
        let model = traced.as_ref().unwrap_or(&self.plain).path().join("model.vvp");
        self.player.play(&Tool::Vvp.find()?, &["-n".as_ref(), model.as_ref()], script, monitor)
    }
}
