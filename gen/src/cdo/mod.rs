//! The CDO engine: loss distributions of a credit pool, averaged over the market factor.
//!
//! A channel works on a batch of factor points at once, one to a lane, and three batches overlap:
//!
//! 1. the `loader` feeds each name and point through the `copula`, which leaves a weight for each in the lanes;
//! 2. the `sequencer` runs a program on all `lanes` in lockstep, where a [`Step`] adds one name to a distribution;
//! 3. the `accumulator` reads the lanes in turn and sums their results.
//!
//! The host compiles the program from the names' losses. Prices and deltas differ in the program alone.

mod accumulator;
pub mod arithmetic;
mod chip;
mod copula;
mod design;
mod lanes;
mod loader;
mod protocol;
mod sequencer;
mod span;

pub(crate) use design::{CDO, CONVOLUTER};
pub use design::{Cdo, Convoluter};
pub use protocol::{Kind, Protocol, Round, Source, Step};

use crate::format::Mode;
use crate::netlist::bits_for;

/// The parameters of the hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chip {
    /// The most names in a pool.
    pub names: u32,
    /// The most buckets in a distribution.
    pub buckets: u32,
    /// The rows of thresholds that a channel keeps, at least.
    pub rows: u32,
    /// Lanes in a channel.
    pub lanes: u32,
    /// Channels.
    pub channels: u32,
    /// The arithmetic from thresholds to weights, which is signed.
    pub copula: Mode,
    /// The arithmetic of the lanes, which is non-negative.
    pub convoluter: Mode,
    /// The arithmetic of the sum over the factor, which is non-negative. Without it there is no factor: the table
    /// holds probabilities in place of thresholds, and each lane's result is a reply.
    pub accumulator: Option<Mode>,
}

impl Chip {
    /// The most rounds in a program. One with over half as many takes both banks of weights.
    pub const fn rounds(&self) -> u32 {
        2 * (self.names + 2).next_power_of_two()
    }

    /// The most steps in a program.
    pub const fn steps(&self) -> u32 {
        4 * self.rounds()
    }

    /// The most results that a program emits.
    pub const fn results(&self) -> u32 {
        self.buckets.next_power_of_two()
    }

    /// The words in a lane's memory.
    pub const fn words(&self) -> u32 {
        2 * self.results()
    }

    /// The words in a channel's table of thresholds, where a row takes one for each round.
    pub const fn table(&self) -> u32 {
        let rows = if self.rows < 2 { 2 } else { self.rows };
        rows.next_power_of_two() * self.rounds() / 2
    }

    /// The mode of a reply.
    pub fn reply(&self) -> Mode {
        self.accumulator.unwrap_or(self.convoluter)
    }

    /// Bits in a count of results, from none to all.
    const fn count_bits(&self) -> u32 {
        bits_for(self.results() + 1)
    }
}
