//! The designs `cdo` and `convoluter`: their keys, and what their datasheets say.

use super::protocol::CHANNEL_BITS;
use super::{Chip, Kind, Protocol, chip, copula, sequencer};
use crate::design::{DesignError, Hardware, Interface, Kernel, Key, Preset, Settings};
use crate::format::Format;
use crate::netlist::Library;

const NAMES: Key = Key::integer("names", "The most names in a pool", 125, 1..=1024);
const BUCKETS: Key = Key::integer("buckets", "The most buckets in a loss distribution", 4096, 2..=32768);
const LANES: Key = Key::integer("lanes", "Distributions that a channel updates at once", 4, 1..=256).structural();
const CHANNELS: Key = Key::integer("channels", "Independent channels", 1, 1..=1 << CHANNEL_BITS).structural();

/// The design `cdo`.
pub const CDO: Preset = Preset {
    name: "cdo",
    summary: "CDO tranches under the one-factor Gaussian copula",
    keys: &[
        Key::FORMAT,
        Key::format("copula_format", "The format from thresholds to weights", "f64").following("format"),
        Key::format("convoluter_format", "The format of the conditional distributions", "f64").following("format"),
        Key::format("accumulator_format", "The format of the sum over the factor", "f64").following("format"),
        Key::ROUNDING,
        Key::subnormals(false),
        NAMES,
        BUCKETS,
        Key::integer("points", "The most points of the market factor at a date", 4096, 1..=65536),
        Key::integer("refine", "Divides the distance between points of the market factor", 1, 1..=16),
        Key::integer("table_rows", "Dates of a pool that a channel keeps loaded", 32, 1..=512).structural(),
        LANES,
        CHANNELS,
        Key::INTERFACE,
    ],
    configure: |settings| {
        let copula = settings.mode("copula_format");
        if copula.format.fraction_bits() > Format::F64.fraction_bits() {
            return Err(settings.refuse("copula_format", "a format of at most 52 fraction bits, such as f64"));
        }
        let [convoluter, sum] =
            ["convoluter_format", "accumulator_format"].map(|key| settings.mode(key).non_negative());
        let chip =
            Chip { rows: settings.get("table_rows"), copula, convoluter, accumulator: Some(sum), ..common(settings)? };
        Ok(Box::new(Cdo { chip, points: settings.get("points"), refine: settings.get("refine") }))
    },
};

/// The design `convoluter`.
pub const CONVOLUTER: Preset = Preset {
    name: "convoluter",
    summary: "The distribution of a sum of independent losses",
    keys: &[Key::FORMAT, Key::ROUNDING, Key::subnormals(false), NAMES, BUCKETS, LANES, CHANNELS, Key::INTERFACE],
    configure: |settings| Ok(Box::new(Convoluter { chip: common(settings)? })),
};

fn common(settings: &Settings) -> Result<Chip, DesignError> {
    let [names, buckets, lanes, channels] = ["names", "buckets", "lanes", "channels"].map(|key| settings.get(key));
    if buckets <= names {
        return Err(settings.refuse("buckets", format!("more than names, which is {names}")));
    }
    let copula = settings.mode("format");
    let convoluter = copula.non_negative();
    Ok(Chip { names, buckets, rows: lanes, lanes, channels, copula, convoluter, accumulator: None })
}

/// The parameters of a `cdo` design.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cdo {
    /// The hardware.
    pub chip: Chip,
    /// The most points that the host gives the market factor at a date.
    pub points: u32,
    /// Divides the distance between those points.
    pub refine: u32,
}

/// The parameters of a `convoluter` design.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Convoluter {
    /// The hardware, which has no accumulator.
    pub chip: Chip,
}

const NUMERICS_VERSION: u32 = 1;

impl Kernel for Cdo {
    fn numerics_version(&self) -> u32 {
        NUMERICS_VERSION
    }

    fn build(&self, library: &Library) -> Hardware {
        hardware(library, &self.chip)
    }

    fn loads_pool(&self) -> Option<fn(&[u64]) -> bool> {
        Some(|beat| Kind::of(beat) != Kind::Point)
    }
}

impl Kernel for Convoluter {
    fn numerics_version(&self) -> u32 {
        NUMERICS_VERSION
    }

    fn build(&self, library: &Library) -> Hardware {
        hardware(library, &self.chip)
    }
}

fn hardware(library: &Library, chip: &Chip) -> Hardware {
    let Protocol { step, round, threshold, point, reply } = Protocol::new(chip);
    let requests = [("step", step), ("round", round), ("threshold", threshold), ("point", point)];
    let requests = requests.map(|(name, layout)| (name.to_owned(), layout)).into();
    let facts = [
        ("Bucket updates a cycle", chip.lanes * chip.channels),
        ("Cycles in a round", copula::period(library, chip)),
        ("Fewest cycles in a step", sequencer::shortest_step(library, chip)),
        ("Most rounds in a program", chip.rounds()),
        ("Most steps in a program", chip.steps()),
        ("Most results of a program", chip.results()),
        ("Words in a lane", chip.words()),
        ("Words in a channel's table", chip.table()),
    ];
    Hardware {
        top: chip::top(library, chip),
        interface: Interface::Stream { requests, replies: vec![("reply".to_owned(), reply)] },
        facts: facts.map(|(label, value)| (label.to_owned(), value.to_string())).into(),
        notes: include_str!("protocol.md").split("\n\n").map(|paragraph| paragraph.trim().to_owned()).collect(),
    }
}
