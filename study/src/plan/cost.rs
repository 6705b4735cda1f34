//! What a book takes on one card, from a sample of it on the `cycles` engine.

use quantrtl_emu::bench::{Beats, Ports};
use quantrtl_emu::host::{HostError, Workload};
use quantrtl_gen::design::Interface;
use quantrtl_gen::net::protocol::{BODY_WORDS, HEADER_BYTES};
use serde::Serialize;

use super::Plan;
use crate::meter::Meter;
use crate::{Error, Result};

/// What a datagram takes on the wire besides its body: the preamble and the gap, Ethernet with its check sequence,
/// IP, UDP and our header.
const OVERHEAD: usize = 20 + 18 + 20 + 8 + HEADER_BYTES;
/// A usual sample keeps about this many channels busy for long enough that their start and end count for little.
const CHANNELS_A_SAMPLE: u32 = 4;
/// A sample is made longer until it takes this many latencies, if the book allows.
const LATENCIES: u64 = 24;

/// What a whole book takes on one card.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Cost {
    /// Its rows, each under each scenario.
    pub rows: f64,
    /// Cycles that no number of cards can share: from the first beat in to the first beat out.
    pub latency: f64,
    /// Cycles that they can.
    pub cycles: f64,
    /// From the first beat in to the last beat out, if one card does it all and never waits for the network.
    pub cycles_on_one_card: f64,
    /// Datagrams to the card, and from it.
    pub datagrams: [f64; 2],
    /// The bytes that they take on the wire.
    pub bytes: [f64; 2],
    /// The cycles that were simulated to find all this.
    pub simulated: u64,
}

impl Cost {
    pub(super) fn measure(plan: &Plan, workload: &dyn Workload) -> Result<Self> {
        let hardware = plan.design.build()?;
        if !matches!(hardware.interface, Interface::Stream { .. }) {
            return Err(Error::Unusable("a card needs a kernel with streams, such as crr, not an operator".into()));
        }
        let ports = Ports::of(&hardware);
        let words = [ports.request_width(), ports.reply_width()].map(Beats::stride);
        let settings = plan.design.settings();
        let channels: u32 = settings.key("channels").map_or(1, |key| settings.get(key.name));

        let mut meter = Meter::new(&hardware)?;
        let (work, mut times) = (workload.work().1, (plan.sample * channels.div_ceil(CHANNELS_A_SAMPLE)) as usize);
        let mut sampled = 0;
        while meter.latency.is_none_or(|latency| meter.cycles < LATENCIES * latency) {
            (meter.latency, meter.cycles, meter.beats) = Default::default();
            let before =
                std::mem::replace(&mut sampled, workload.rehearse(&mut meter, times).map_err(HostError::Link)?);
            if sampled >= work || sampled == before {
                break;
            }
            times *= 4;
        }
        let (Some(latency), 1..) = (meter.latency, sampled) else {
            return Err(Error::Unusable("no row of the book gives the design any work".into()));
        };
        let given = workload.origins().len() as f64;
        let rows = plan.rows.unwrap_or(given);
        let scale = work as f64 / sampled as f64 * rows / given;
        let beats = meter.beats.map(|beats| beats as f64 * scale);
        let datagrams = [0, 1].map(|way| (beats[way] / (BODY_WORDS as usize / words[way]).max(1) as f64).ceil());
        let bytes = [0, 1].map(|way| beats[way] * (8 * words[way]) as f64 + datagrams[way] * OVERHEAD as f64);
        // In a sample that is still short, most of the latency is work that a longer book would have more of.
        let once = latency.min(meter.cycles / LATENCIES) as f64;
        let (latency, cycles) = (latency as f64, (meter.cycles as f64 - once) * scale);
        let cycles_on_one_card = latency.max(once + cycles);
        Ok(Self { rows, latency, cycles, cycles_on_one_card, datagrams, bytes, simulated: meter.cycles })
    }
}
