//! The Cox-Ross-Rubinstein engine: American and European options on a binomial tree.
//!
//! [`setup`], [`lattice`] and [`greeks`] are the arithmetic, written once for the chip and the emulator. `chip` puts it
//! in hardware, and `beats` is what goes in and comes out.

mod beats;
mod chip;
mod design;
pub mod greeks;
pub mod lattice;
pub mod setup;

use std::ops::RangeInclusive;

pub use beats::Refusal;
pub(crate) use design::CRR;

use crate::format::{Format, Mode};

/// The parameters of an engine. Only the first four can change a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crr {
    /// The arithmetic of the lanes. They take no sign, whatever its domain says.
    pub mode: Mode,
    /// The format of requests and replies, a tree's constants, its table and its Greeks.
    pub setup_format: Format,
    /// The most steps that a request may ask for.
    pub steps: u32,
    /// Whether a reply has the five Greeks too.
    pub greeks: bool,
    /// Nodes a cycle in one channel.
    pub lanes: u32,
    /// Channels, each with trees of its own.
    pub channels: u32,
    /// Whether to skip the nodes that cannot change.
    pub skip: bool,
}

impl Default for Crr {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Crr {
    const DEFAULT: Self = Self {
        mode: Mode::ieee(Format::F64).flushed(),
        setup_format: Format::F64,
        steps: 200,
        greeks: false,
        lanes: 4,
        channels: 1,
        skip: true,
    };

    /// The range of [`Self::steps`]. Greeks need at least 2.
    pub const STEPS: RangeInclusive<u32> = 1..=4096;
    /// The range of [`Self::lanes`].
    pub const LANES: RangeInclusive<u32> = 1..=32;
    /// The range of [`Self::channels`].
    pub const CHANNELS: RangeInclusive<u32> = 1..=1024;
    /// The exponent widths of [`Self::setup_format`].
    pub const SETUP_EXPONENT_BITS: RangeInclusive<u32> = 8..=11;
    /// The fraction widths of [`Self::setup_format`].
    pub const SETUP_FRACTION_BITS: RangeInclusive<u32> = 23..=52;

    /// The arithmetic of a node.
    #[inline]
    pub const fn lane_mode(&self) -> Mode {
        self.mode.non_negative()
    }

    /// The arithmetic before and after the lanes.
    #[inline]
    pub const fn setup_mode(&self) -> Mode {
        Mode::ieee(self.setup_format).flushed()
    }

    /// The steps that a request may ask for.
    pub const fn request_steps(&self) -> RangeInclusive<u32> {
        1 + self.greeks as u32..=self.steps
    }

    /// Trees for each request: vega and rho take one more each.
    pub const fn trees(&self) -> u32 {
        if self.greeks { 3 } else { 1 }
    }

    /// The largest relative error of one operation, in the lanes or in the set-up.
    pub fn roundoff(&self) -> f64 {
        self.mode.roundoff().max(self.setup_format.unit_roundoff())
    }

    /// How far a price that the engine accepts may be from the textbook's, as a fraction of `max(spot, strike)`.
    /// At a negative rate or yield, multiply it by the larger of `exp(-rate years)` and `exp(-dividend years)`.
    ///
    /// It is `8 (steps + 4)` roundoffs, until a format is so short that its errors compound.
    pub fn error_bound(&self, steps: u32) -> f64 {
        let linear = 8.0 * f64::from(steps + 4) * self.roundoff();
        linear.max(libm::expm1(linear / 2.0))
    }
}
