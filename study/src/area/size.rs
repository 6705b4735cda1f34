//! How many channels of a design fit a device.

use quantrtl_gen::design::{Design, Range};
use serde::{Deserialize, Serialize};

use super::{Amounts, RESOURCES, Sample, Synthesised, amounts, estimate, product, ratio, scaled};
use crate::Result;
use crate::accuracy::largest;

/// The key that multiplies a design's speed. A design without it is copied whole.
pub(crate) const CHANNELS: &str = "channels";

/// Room that an estimate leaves in each resource, so that the design seldom proves too large in synthesis.
const MARGIN: Amounts = [1.015, 1.015, 1.0, 1.0];

/// Where an area comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    /// Its netlist, and syntheses of other designs.
    #[default]
    Estimated,
    /// Yosys, on this very design.
    Synthesised,
}

/// A design grown to fill its budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Size {
    /// Its `channels`, or 1 if it has no such key.
    pub channels: u32,
    /// How many times it is placed whole, which is once if it has channels.
    pub copies: u32,
    /// The area of all that.
    pub area: Amounts,
    /// The same as shares of the device.
    pub shares: Amounts,
    /// Where the area comes from.
    pub evidence: Evidence,
    /// The longest path, if it was synthesised.
    pub levels: Option<u32>,
    /// Whether it is within the budget.
    pub fits: bool,
    /// Whether it stopped growing at a given number of channels, and not for lack of room.
    pub has_room: bool,
}

impl Size {
    /// `design`, whose area is `one`, as many times as it fits if it has no channels.
    fn new(design: &Design, one: Amounts, budget: f64) -> Self {
        let shares = ratio(one, amounts(design.target().device.area()));
        let (channels, copies) = match most_channels(design) {
            Some(_) => (design.settings().get(CHANNELS), 1),
            None => (1, ((budget / largest(shares)) as u32).clamp(1, 1 << 20)),
        };
        let (area, shares) = (scaled(one, copies.into()), scaled(shares, copies.into()));
        Self { channels, copies, area, shares, fits: largest(shares) <= budget, ..Self::default() }
    }

    /// The size of `design`, which was estimated as this one, now that it has been synthesised.
    pub(crate) fn confirmed(&self, design: &Design, synthesised: &Synthesised, budget: f64) -> Self {
        let size = Self::new(design, synthesised.area, budget);
        let (levels, fits) = (Some(synthesised.levels), size.fits && synthesised.fits);
        Self { evidence: Evidence::Synthesised, levels, fits, has_room: self.has_room, ..size }
    }

    /// `design` with as many channels from `fewest` to `most` as are estimated to fit, or else with the fewest.
    pub(crate) fn filled(design: &Design, [fewest, most]: [u32; 2], samples: &[Sample], budget: f64) -> Result<Self> {
        let at = |channels| -> Result<(Self, f64)> {
            let design = with_channels(design, channels)?;
            let size = Self::new(&design, estimate(&design, samples)?, budget);
            Ok((size, largest(product(size.shares, MARGIN))))
        };
        // Area is nearly linear in channels, so the secant method needs few netlists.
        let (mut best, mut share) = at(fewest)?;
        let (mut last, mut before, mut too_many) = ((fewest, share), (0, 0.0), most + 1);
        while share <= budget && best.channels + 1 < too_many {
            let slope = (last.1 - before.1) / (f64::from(last.0) - f64::from(before.0));
            let guess = ((f64::from(last.0) + (budget - last.1) / slope) as u32).clamp(best.channels + 1, too_many - 1);
            let tried = at(guess)?;
            (before, last) = (last, (guess, tried.1));
            if tried.1 <= budget {
                (best, share) = tried;
            } else {
                too_many = guess;
            }
        }
        Ok(Self { has_room: best.channels == most && most_channels(design).is_some(), ..best })
    }

    /// How many channels or copies it has.
    pub fn placed(&self) -> u32 {
        self.channels * self.copies
    }

    /// The resource that it takes most of, and its share of that.
    pub fn scarcest(&self) -> (&'static str, f64) {
        RESOURCES.into_iter().zip(self.shares).max_by(|a, b| a.1.total_cmp(&b.1)).expect("there are resources")
    }
}

/// The most channels that `design` may have, if it has that key.
pub(crate) fn most_channels(design: &Design) -> Option<u32> {
    let key = design.preset().all_keys().find(|key| key.name == CHANNELS)?;
    if let Range::Integer(range) = &key.range { Some(*range.end()) } else { None }
}

/// `design` with this many channels, if it has that key.
pub(crate) fn with_channels(design: &Design, channels: u32) -> Result<Design> {
    match most_channels(design) {
        Some(_) => Ok(design.settings().clone().with(CHANNELS, channels)?.design()?),
        None => Ok(design.clone()),
    }
}
