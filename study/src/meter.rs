//! A link to the `cycles` engine that counts what goes through it.

use quantrtl_emu::bench::{Beats, Cycles, Ports, Simulator};
use quantrtl_emu::host::{self, HostError, Link, LinkError};
use quantrtl_gen::design::Hardware;

pub struct Meter {
    engine: Cycles,
    /// Cycles from the first beat in to the first beat out.
    pub latency: Option<u64>,
    pub cycles: u64,
    /// Beats in, and beats out.
    pub beats: [usize; 2],
}

impl Meter {
    pub fn new(hardware: &Hardware) -> Result<Self, HostError> {
        let engine = Cycles::new(&hardware.top, Ports::of(hardware)).map_err(|error| HostError::Link(error.into()))?;
        Ok(Self { engine, latency: None, cycles: 0, beats: [0; 2] })
    }
}

impl Link for Meter {
    fn exchange(&mut self, requests: Beats, replies: usize, patience: u64) -> Result<Beats, LinkError> {
        self.beats = [self.beats[0] + requests.len(), self.beats[1] + replies];
        let trace = self.engine.run(&host::script_of(requests, replies, patience, None))?;
        self.latency =
            self.latency.or(trace.taken.first().zip(trace.given.first()).map(|(first, reply)| reply - first));
        self.cycles += trace.cycles();
        Ok(trace.replies)
    }
}
