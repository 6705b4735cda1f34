//! Number formats, and the rules by which arithmetic in them rounds.

mod mode;
mod round;

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

pub use mode::{Domain, Mode, Rounding};
pub use round::Flags;

/// An IEEE 754 binary format of any width: a sign, a biased exponent and a stored fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
}

/// Why a text or a pair of widths is not a [`Format`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    /// The text is neither a known name nor of the form `e8m23`.
    #[error("`{0}` is not a format; use f64, f32, f16, bf16, f128, or exponent and fraction bits as in e8m23")]
    Unknown(String),
    /// A width is outside its range.
    #[error("e{0}m{1} is out of range; a format has 3 to 15 exponent bits and 2 to 112 fraction bits")]
    OutOfRange(u32, u32),
}

impl Format {
    /// IEEE binary16.
    pub const F16: Self = Self { exponent_bits: 5, fraction_bits: 10 };
    /// bfloat16.
    pub const BF16: Self = Self { exponent_bits: 8, fraction_bits: 7 };
    /// IEEE binary32.
    pub const F32: Self = Self { exponent_bits: 8, fraction_bits: 23 };
    /// IEEE binary64.
    pub const F64: Self = Self { exponent_bits: 11, fraction_bits: 52 };
    /// IEEE binary128.
    pub const F128: Self = Self { exponent_bits: 15, fraction_bits: 112 };

    /// The exponent widths that a format may have.
    pub const EXPONENT_BITS: RangeInclusive<u32> = 3..=15;
    /// The fraction widths that a format may have.
    pub const FRACTION_BITS: RangeInclusive<u32> = 2..=112;

    const NAMED: [(&str, Self); 5] =
        [("f16", Self::F16), ("bf16", Self::BF16), ("f32", Self::F32), ("f64", Self::F64), ("f128", Self::F128)];

    /// The format with these widths. The fraction does not count the hidden bit.
    pub fn new(exponent_bits: u32, fraction_bits: u32) -> Result<Self, FormatError> {
        if Self::EXPONENT_BITS.contains(&exponent_bits) && Self::FRACTION_BITS.contains(&fraction_bits) {
            Ok(Self { exponent_bits, fraction_bits })
        } else {
            Err(FormatError::OutOfRange(exponent_bits, fraction_bits))
        }
    }

    /// Bits in the exponent field.
    #[inline]
    pub const fn exponent_bits(self) -> u32 {
        self.exponent_bits
    }

    /// Bits in the stored fraction.
    #[inline]
    pub const fn fraction_bits(self) -> u32 {
        self.fraction_bits
    }

    /// Bits in the significand, the hidden one included.
    #[inline]
    pub const fn precision(self) -> u32 {
        self.fraction_bits + 1
    }

    /// Bits in all.
    #[inline]
    pub const fn width(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    /// The exponent field of 1.0, which is also the largest exponent of a finite number.
    #[inline]
    pub const fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The exponent of the smallest normal number.
    #[inline]
    pub const fn min_exponent(self) -> i32 {
        1 - self.bias()
    }

    /// Whether `other` holds each of its numbers.
    pub const fn is_within(self, other: Self) -> bool {
        self.exponent_bits <= other.exponent_bits && self.fraction_bits <= other.fraction_bits
    }

    /// The mask of the sign bit.
    #[inline]
    pub const fn sign_bit(self) -> u128 {
        1 << (self.width() - 1)
    }

    /// The bits of positive infinity. One less is the largest finite number.
    #[inline]
    pub const fn infinity(self) -> u128 {
        ((1 << self.exponent_bits) - 1) << self.fraction_bits
    }

    /// The bits of the canonical quiet NaN.
    #[inline]
    pub const fn nan(self) -> u128 {
        self.infinity() | 1 << (self.fraction_bits - 1)
    }

    /// `bits`, but the canonical NaN for any other.
    #[inline]
    pub const fn canonical(self, bits: u128) -> u128 {
        if bits & !self.sign_bit() > self.infinity() { self.nan() } else { bits }
    }

    /// The smallest normal number, or 0 if binary64 cannot hold it.
    pub fn smallest_normal(self) -> f64 {
        libm::scalbn(1.0, self.min_exponent())
    }

    /// The largest relative error of rounding to nearest: half a unit in the last place of 1.0.
    pub fn unit_roundoff(self) -> f64 {
        libm::scalbn(1.0, -(self.precision() as i32))
    }
}

impl FromStr for Format {
    type Err = FormatError;

    fn from_str(text: &str) -> Result<Self, FormatError> {
        let name = text.trim().to_ascii_lowercase();
        if let Some(&(_, format)) = Self::NAMED.iter().find(|(known, _)| *known == name) {
            return Ok(format);
        }
        let widths = name.strip_prefix('e').and_then(|rest| rest.split_once('m'));
        match widths.map(|(exponent, fraction)| (exponent.parse(), fraction.parse())) {
            Some((Ok(exponent), Ok(fraction))) => Self::new(exponent, fraction),
            _ => Err(FormatError::Unknown(text.to_owned())),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Self::NAMED.iter().find(|(_, format)| format == self) {
            Some((name, _)) => f.pad(name),
            None => f.pad(&format!("e{}m{}", self.exponent_bits, self.fraction_bits)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_back() {
        for name in ["f16", "bf16", "f32", "f64", "f128", "e3m2", "e11m44"] {
            assert_eq!(name.parse::<Format>().unwrap().to_string(), name);
        }
        assert_eq!("E8M23".parse(), Ok(Format::F32));
    }

    #[test]
    fn impossible_formats_are_refused() {
        assert_eq!("e2m9".parse::<Format>(), Err(FormatError::OutOfRange(2, 9)));
        assert_eq!("e15m113".parse::<Format>(), Err(FormatError::OutOfRange(15, 113)));
        assert_eq!("double".parse::<Format>(), Err(FormatError::Unknown("double".into())));
    }
}
