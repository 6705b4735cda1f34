//! A link that plays each exchange on several simulators, and fails where they part.

use std::path::{Path, PathBuf};

use quantrtl_emu::bench::{Beats, Difference, Pattern, Ports, Script, Simulator, Trace};
use quantrtl_emu::host::{Link, LinkError, script_of};

use crate::EngineKind;

/// An engine and its simulator.
pub(super) type Runner = (EngineKind, Box<dyn Simulator>);

/// What the bench does besides offering the beats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Disturbance {
    /// The seed of its idles and stalls.
    pub gaps: Option<u64>,
    /// The cycle on which it resets the design, to offer all the beats again.
    pub reset: Option<u64>,
}

pub(super) struct Lockstep<'a> {
    /// The first is the one that the others must match.
    pub runners: Vec<&'a mut Runner>,
    pub disturbance: Disturbance,
    /// A folder for each runner's waveform.
    pub waves: Option<&'a Path>,
    /// The runner that first went wrong.
    pub culprit: Option<EngineKind>,
    /// The cycles that the first runner took.
    pub cycles: u64,
}

pub(super) fn wave_path(folder: &Path, engine: EngineKind) -> PathBuf {
    folder.join(format!("{engine}.vcd"))
}

impl Link for Lockstep<'_> {
    fn exchange(&mut self, requests: Beats, replies: usize, patience: u64) -> Result<Beats, LinkError> {
        let mut script = script_of(requests, replies, patience, self.disturbance.gaps);
        if let Some(cycle) = self.disturbance.reset {
            let beats = script.rounds[0].beats.clone();
            script = script.after_false_start(beats, cycle);
        }
        let mut first: Option<(EngineKind, Trace)> = None;
        for (engine, simulator) in self.runners.iter_mut().map(|(engine, simulator)| (*engine, simulator)) {
            self.culprit = Some(engine);
            script.wave = self.waves.map(|folder| wave_path(folder, engine));
            let trace = simulator.run(&script).map_err(|error| format!("{engine}: {error}"))?;
            let Some((leader, expected)) = &first else {
                shorten_patience(&mut script, &trace);
                first = Some((engine, trace));
                continue;
            };
            if let Some(difference) = expected.first_difference(&trace) {
                let difference = by_port(difference, simulator.ports(), expected, &trace);
                return Err(format!("{leader} and {engine} disagree: {difference}").into());
            }
        }
        let (_, trace) = first.ok_or("there is no clocked engine")?;
        (self.culprit, self.cycles) = (None, self.cycles + trace.cycles());
        Ok(trace.replies)
    }
}

/// A simulator that is silent for longer than a good run lasted has hung, and the slow ones take minutes to give up.
fn shorten_patience(script: &mut Script, good: &Trace) {
    let end = good.given.last().max(good.taken.last()).copied().unwrap_or(0);
    script.patience = script.patience.min(end + Pattern::PERIOD as u64);
}

/// The difference, down to the port and its lowest bit where it is in a reply of the last round.
fn by_port(difference: Difference, ports: &Ports, one: &Trace, other: &Trace) -> String {
    let reply = one.given.binary_search(&difference.cycle).ok().filter(|_| difference.signal == "m_axis_tdata");
    let replies = reply.and_then(|reply| one.replies.iter().zip(other.replies.iter()).nth(reply));
    let bit = replies.and_then(|(one, other)| one.iter().zip(other).position(|(one, other)| one != other));
    let port = |bit| Some((bit, ports.reply.fields().iter().rfind(|port| port.low <= bit)?));
    match bit.and_then(|bit| port(bit as u32)) {
        Some((bit, port)) => format!("{}[{}] differs on cycle {}", port.name, bit - port.low, difference.cycle),
        None => difference.to_string(),
    }
}
