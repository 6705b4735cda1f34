//! A format together with the choices that fix every bit of arithmetic in it.

use std::fmt;
use std::str::FromStr;

use super::Format;

/// The five rounding directions of IEEE 754.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rounding {
    /// To nearest, ties to even.
    #[default]
    NearestEven,
    /// To nearest, ties away from zero.
    NearestAway,
    /// Toward zero.
    TowardZero,
    /// Toward negative infinity.
    Down,
    /// Toward positive infinity.
    Up,
}

impl Rounding {
    /// Every direction.
    pub const ALL: [Self; 5] = [Self::NearestEven, Self::NearestAway, Self::TowardZero, Self::Down, Self::Up];

    /// Whether the error is at most half a unit in the last place, rather than a whole one.
    #[inline]
    pub const fn is_nearest(self) -> bool {
        matches!(self, Self::NearestEven | Self::NearestAway)
    }

    const fn name(self) -> &'static str {
        match self {
            Self::NearestEven => "nearest-even",
            Self::NearestAway => "nearest-away",
            Self::TowardZero => "toward-zero",
            Self::Down => "down",
            Self::Up => "up",
        }
    }
}

impl FromStr for Rounding {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_ascii_lowercase().replace('_', "-");
        Self::ALL.into_iter().find(|rounding| rounding.name() == name).ok_or_else(|| {
            format!("`{text}` is not a rounding mode; use one of {}", Self::ALL.map(Self::name).join(", "))
        })
    }
}

impl fmt::Display for Rounding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The numbers that arithmetic has to cope with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Domain {
    /// Every bit pattern, as IEEE 754 has it.
    Signed,
    /// Zero, positive numbers and infinity, stored without a sign bit. There is no NaN. So that an overflow cannot be
    /// lost, it gives infinity in every rounding direction, and infinity times zero is infinity.
    NonNegative,
}

/// A format and its arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Mode {
    /// The layout of a number.
    pub format: Format,
    /// Where inexact results go.
    pub rounding: Rounding,
    /// Without subnormals, a subnormal operand reads as zero, and a result that is tiny after rounding becomes zero.
    /// Both keep their sign.
    pub subnormals: bool,
    /// Which numbers occur.
    pub domain: Domain,
}

impl Mode {
    /// Default IEEE 754 arithmetic: nearest-even, with subnormals.
    #[inline]
    pub const fn ieee(format: Format) -> Self {
        Self { format, rounding: Rounding::NearestEven, subnormals: true, domain: Domain::Signed }
    }

    /// The same, with subnormals flushed to zero.
    #[inline]
    pub const fn flushed(self) -> Self {
        Self { subnormals: false, ..self }
    }

    /// The same, on non-negative numbers.
    #[inline]
    pub const fn non_negative(self) -> Self {
        Self { domain: Domain::NonNegative, ..self }
    }

    /// The same, rounding in another direction.
    #[inline]
    pub const fn rounded(self, rounding: Rounding) -> Self {
        Self { rounding, ..self }
    }

    /// Whether numbers carry a sign bit.
    #[inline]
    pub const fn is_signed(self) -> bool {
        matches!(self.domain, Domain::Signed)
    }

    /// The largest relative error of one rounding.
    pub fn roundoff(self) -> f64 {
        self.format.unit_roundoff() * if self.rounding.is_nearest() { 1.0 } else { 2.0 }
    }

    /// Bits in a stored number.
    #[inline]
    pub const fn width(self) -> u32 {
        self.format.width() - !self.is_signed() as u32
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subnormals = if self.subnormals { "with subnormals" } else { "subnormals flushed" };
        let domain = if self.is_signed() { "" } else { ", non-negative" };
        write!(f, "{}, {}, {subnormals}{domain}", self.format, self.rounding)
    }
}
