//! A link to a design in a simulator.

use std::path::PathBuf;

use quantrtl_gen::design::Hardware;

use super::{HostError, Link, LinkError, Spent};
use crate::bench::{Beats, Cycles, Pattern, Ports, Script, Simulator};

/// A [`Link`] that plays each exchange on a simulator.
pub struct Simulated {
    simulator: Box<dyn Simulator>,
    gaps: Option<u64>,
    wave: Option<PathBuf>,
    spent: Spent,
}

impl Simulated {
    /// Offers and takes beats as fast as the design allows.
    pub fn new(simulator: Box<dyn Simulator>) -> Self {
        Self { simulator, gaps: None, wave: None, spent: Spent::default() }
    }

    /// The same on the `cycles` engine.
    pub fn cycles(hardware: &Hardware) -> Result<Self, HostError> {
        let cycles = Cycles::new(&hardware.top, Ports::of(hardware)).map_err(|error| HostError::Link(error.into()))?;
        Ok(Self::new(Box::new(cycles)))
    }

    /// Idles and stalls at random, as drawn from `seed`.
    pub fn with_random_gaps(self, seed: u64) -> Self {
        Self { gaps: Some(seed), ..self }
    }

    /// Writes the next exchange to a VCD file.
    pub fn with_wave(self, path: impl Into<PathBuf>) -> Self {
        Self { wave: Some(path.into()), ..self }
    }
}

impl Link for Simulated {
    fn exchange(&mut self, requests: Beats, replies: usize, patience: u64) -> Result<Beats, LinkError> {
        let script = Script { wave: self.wave.take(), ..script_of(requests, replies, patience, self.gaps) };
        let trace = self.simulator.run(&script)?;
        self.spent.cycles += trace.cycles();
        self.spent.seconds += trace.seconds;
        Ok(trace.replies)
    }

    fn spent(&self) -> Option<Spent> {
        Some(self.spent)
    }
}

/// The script of a [`Link::exchange`], with idles and stalls drawn from `gaps` if there is such a seed.
pub fn script_of(requests: Beats, replies: usize, patience: u64, gaps: Option<u64>) -> Script {
    // The bench's own gaps count against its patience.
    let patience = patience.saturating_add(Pattern::PERIOD as u64);
    let script = Script { patience, ..Script::new(requests, replies) };
    gaps.into_iter().fold(script, Script::with_random_gaps)
}
