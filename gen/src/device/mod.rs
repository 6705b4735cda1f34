//! Devices as data, and the clock that a design aims at.

mod area;
mod delays;
mod fit;

pub use area::Area;
pub use delays::Delays;
pub use fit::Fit;

/// Devices that have the same primitives and tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// AMD UltraScale and UltraScale+.
    UltraScale,
    /// AMD 7 series.
    Series7,
    /// Lattice ECP5, whose LUTs have four inputs and whose RAM blocks count as half a BRAM36.
    Ecp5,
}

/// An FPGA.
#[derive(Debug, PartialEq)]
pub struct Device {
    /// Its name on the command line.
    pub name: &'static str,
    /// Its maker's name for one package and speed grade.
    pub part: &'static str,
    /// Its family.
    pub family: Family,
    /// What each of its dies offers.
    pub dies: &'static [Area],
    /// How fast its logic is.
    pub delays: Delays,
}

impl Eq for Device {}

impl Device {
    /// The Kintex UltraScale KU115, speed grade 2.
    pub const KU115: Self = Self {
        name: "ku115",
        part: "xcku115-flvb2104-2-e",
        family: Family::UltraScale,
        dies: &[Area::die(331_680, 663_360, 2760, 1080); 2],
        delays: Delays::ULTRASCALE,
    };

    /// The Virtex UltraScale+ VU9P. It is faster than the delay table that it borrows.
    pub const VU9P: Self = Self {
        name: "vu9p",
        part: "xcvu9p-flgb2104-2-i",
        dies: &[Area::die(394_080, 788_160, 2280, 720); 3],
        ..Self::KU115
    };

    /// The FPGA of an Alveo U250 card, without a shell.
    pub const U250: Self = Self {
        name: "u250",
        part: "xcu250-figd2104-2L-e",
        dies: &[Area::die(432_000, 864_000, 3072, 672); 4],
        ..Self::KU115
    };

    /// The Artix-7 200T, speed grade 2.
    pub const ARTIX7: Self = Self {
        name: "artix7",
        part: "xc7a200tfbg484-2",
        family: Family::Series7,
        dies: &[Area::die(134_600, 269_200, 740, 365)],
        delays: Delays::ARTIX7,
    };

    /// The ECP5 85F, speed grade 8.
    pub const ECP5: Self = Self {
        name: "ecp5",
        part: "LFE5U-85F-8BG756C",
        family: Family::Ecp5,
        dies: &[Area::die(83_640, 83_640, 156, 104)],
        delays: Delays::ECP5,
    };

    /// Every device.
    pub const ALL: &[Self] = &[Self::KU115, Self::VU9P, Self::U250, Self::ARTIX7, Self::ECP5];

    /// What all its dies offer.
    pub fn area(&self) -> Area {
        self.dies.iter().copied().sum()
    }
}

/// A device and a clock rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// The device.
    pub device: &'static Device,
    /// The clock rate that pipelines are cut for.
    pub mhz: u32,
}

impl Default for Target {
    fn default() -> Self {
        Self { device: &Device::KU115, mhz: 308 }
    }
}

impl Target {
    /// The device's delay table.
    pub fn delays(self) -> &'static Delays {
        &self.device.delays
    }

    /// How many dies the device has.
    pub fn dies(self) -> u32 {
        self.device.dies.len() as u32
    }

    /// Picoseconds of logic that fit between two registers.
    pub fn budget(self) -> u32 {
        (1_000_000 / self.mhz.max(1)).saturating_sub(self.delays().register)
    }

    /// The widest addition that fits in a stage.
    pub(crate) fn longest_chain(self) -> u32 {
        let delays = self.delays();
        (self.budget().saturating_sub(delays.lut + delays.carry_ends) / delays.carry).max(1) * delays.carry_bits
    }
}
