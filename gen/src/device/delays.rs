//! How long each kind of logic takes. Times are in picoseconds, and include typical routing.

/// A device family's delay table.
#[derive(Debug, PartialEq, Eq)]
pub struct Delays {
    /// Clock to output, set-up and skew: what every stage pays.
    pub register: u32,
    /// One level of LUTs.
    pub lut: u32,
    /// Inputs of a LUT.
    pub lut_inputs: u32,
    /// One piece of carry chain.
    pub carry: u32,
    /// Getting on and off a carry chain, beyond the LUT before it.
    pub carry_ends: u32,
    /// Bits in a piece of carry chain.
    pub carry_bits: u32,
    /// Bits of each operand that one position of a comparator's chain takes.
    pub compare_bits: u32,
    /// The widths of the unsigned operands that one DSP multiplies.
    pub tile: (u32, u32),
}

impl Delays {
    /// Kintex UltraScale, speed grade 2: the rule of thumb that 5 levels reach 308 MHz.
    pub(super) const ULTRASCALE: Self = Self {
        register: 440,
        lut: 560,
        lut_inputs: 6,
        carry: 560,
        carry_ends: 0,
        carry_bits: 32,
        compare_bits: 3,
        tile: (26, 17),
    };

    /// Artix-7, speed grade 2: the same rule, with 5 levels at 200 MHz.
    pub(super) const ARTIX7: Self = Self { register: 700, lut: 860, carry: 860, tile: (24, 17), ..Self::ULTRASCALE };

    /// ECP5, speed grade 8, from the slowest paths of adders that nextpnr has routed.
    pub(super) const ECP5: Self = Self {
        register: 900,
        lut: 850,
        lut_inputs: 4,
        carry: 450,
        carry_ends: 480,
        carry_bits: 16,
        compare_bits: 1,
        tile: (18, 18),
    };

    /// The fastest clock at which `logic` picoseconds fit in a stage.
    pub(crate) const fn mhz_for(&self, logic: u32) -> u32 {
        1_000_000 / (self.register + logic)
    }
}
