//! A design's area without waiting for Yosys.
//!
//! Each unit's resources are counted from its netlist. A few syntheses show by what factor that count is off for each
//! kind of unit, and other sizes of that kind take a factor between their neighbours'.

mod count;
mod size;

use std::array::from_fn;

use itertools::Itertools;
use quantrtl_eda::assess;
use quantrtl_gen::design::Design;
use quantrtl_gen::device::Area;
use quantrtl_gen::verilog::child_name;
use serde::{Deserialize, Serialize};

use crate::Result;

pub(crate) use size::{CHANNELS, most_channels, with_channels};
pub use size::{Evidence, Size};

/// LUTs, flip-flops, DSPs and BRAM36s.
pub type Amounts = [f64; 4];

/// The names of [`Amounts`].
pub const RESOURCES: [&str; 4] = ["LUT", "FF", "DSP", "BRAM36"];

fn amounts(area: Area) -> Amounts {
    area.resources().map(|(_, amount)| amount)
}

fn add(a: Amounts, b: Amounts) -> Amounts {
    from_fn(|resource| a[resource] + b[resource])
}

fn scaled(amounts: Amounts, factor: f64) -> Amounts {
    amounts.map(|amount| amount * factor)
}

fn ratio(of: Amounts, to: Amounts) -> Amounts {
    from_fn(|resource| if to[resource] > 0.0 { of[resource] / to[resource] } else { 1.0 })
}

fn product(a: Amounts, b: Amounts) -> Amounts {
    from_fn(|resource| a[resource] * b[resource])
}

/// A design as Yosys mapped it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Synthesised {
    pub area: Amounts,
    pub levels: u32,
    /// Whether it fits each die.
    pub fits: bool,
    pub samples: Vec<Sample>,
}

/// How far the count of one unit was off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sample {
    kind: String,
    size: f64,
    factors: Amounts,
}

/// What tells a large unit from a small one of its kind.
fn size_of(counted: Amounts) -> f64 {
    counted[0] + counted[1]
}

impl Synthesised {
    pub fn new(design: &Design) -> Result<Self> {
        let (name, top) = (design.name(), design.build()?.top);
        let assessment = assess(name, &top, design.target())?;
        // Units are counted in AMD's primitives even for an ECP5, whose own count is known only for the whole.
        let whole = amounts(assessment.synthesis.area);
        let area = assessment.routed.map_or(whole, |routed| amounts(routed.area));
        let samples = count::units(&top).into_iter().enumerate().filter_map(|(index, unit)| {
            let printed = if index == 0 { name.to_owned() } else { child_name(name, &unit.module) };
            let mapped = amounts(assessment.synthesis.units.iter().find(|it| it.name == printed)?.own);
            let factors = product(ratio(mapped, unit.counted), ratio(area, whole));
            Some(Sample { kind: unit.kind(), size: size_of(unit.counted), factors })
        });
        let samples = samples.collect();
        Ok(Self { area, levels: assessment.synthesis.levels, fits: assessment.fit.fits, samples })
    }
}

/// The area of `design`, from its netlist and the `samples` of other designs.
pub(crate) fn estimate(design: &Design, samples: &[Sample]) -> Result<Amounts> {
    let of_unit = |unit: count::Unit| {
        let (kind, size) = (unit.kind(), size_of(unit.counted));
        let alike = samples.iter().filter(|it| it.kind == kind).sorted_by(|a, b| a.size.total_cmp(&b.size));
        let (smaller, larger): (Vec<_>, Vec<_>) = alike.partition(|sample| sample.size <= size);
        let factors = match (smaller.last(), larger.first()) {
            (Some(below), Some(above)) => {
                let part = (size - below.size) / (above.size - below.size);
                add(scaled(below.factors, 1.0 - part), scaled(above.factors, part))
            }
            (below, above) => below.or(above).map_or([1.0; 4], |sample| sample.factors),
        };
        scaled(product(unit.counted, factors), unit.instances)
    };
    let [lut, ff, dsp, bram] = count::units(&design.build()?.top).into_iter().map(of_unit).fold([0.0; 4], add);
    Ok([lut.round(), ff.round(), dsp.round(), (2.0 * bram).round() / 2.0])
}
