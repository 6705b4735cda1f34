//! From an exact value to the bits of a format, and back. Constants and the emulator's arithmetic both end here.

use std::ops::BitOr;

use super::{Format, Mode, Rounding};

/// The five exception flags of IEEE 754, as an operator's `flags` port has them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub u8);

impl Flags {
    /// No exception.
    pub const NONE: Self = Self(0);
    /// The result was rounded.
    pub const INEXACT: Self = Self(1);
    /// The result is inexact, and tiny after rounding.
    pub const UNDERFLOW: Self = Self(2);
    /// The rounded result is beyond the largest finite number.
    pub const OVERFLOW: Self = Self(4);
    /// Finite operands gave an exact infinity.
    pub const DIVIDE_BY_ZERO: Self = Self(8);
    /// The operation has no meaningful result, or an operand is a signalling NaN.
    pub const INVALID: Self = Self(16);
}

impl BitOr for Flags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Rounding {
    /// The magnitude `value / 2^dropped` as a rounded integer, and whether that is inexact.
    #[inline]
    pub fn shift_right(self, negative: bool, value: u128, dropped: u32) -> (u128, bool) {
        let kept = value.checked_shr(dropped).unwrap_or(0);
        let (half, sticky) = match dropped {
            0 => (false, false),
            1..=128 => (value >> (dropped - 1) & 1 == 1, value & ((1 << (dropped - 1)) - 1) != 0),
            _ => (false, value != 0),
        };
        let away = match self {
            Self::NearestEven => half & (sticky | (kept & 1 == 1)),
            Self::NearestAway => half,
            Self::TowardZero => false,
            Self::Down => negative & (half | sticky),
            Self::Up => !negative & (half | sticky),
        };
        (kept + u128::from(away), half | sticky)
    }
}

impl Mode {
    /// Rounds `±significand * 2^exponent`. A caller that has dropped bits keeps two more than the precision, and ORs
    /// the rest into the lowest.
    #[inline]
    pub fn round(self, negative: bool, significand: u128, exponent: i32) -> (u128, Flags) {
        let Self { format, rounding, .. } = self;
        let sign = if negative { format.sign_bit() } else { 0 };
        if significand == 0 {
            return (sign, Flags::NONE);
        }
        let zeros = significand.leading_zeros();
        let (significand, exponent) = (significand << zeros, exponent + 127 - zeros as i32);
        let spare = 128 - format.precision();
        let (rounded, inexact) = rounding.shift_right(negative, significand, spare);
        let rounded_exponent = exponent + (rounded >> format.precision()) as i32;

        if rounded_exponent > format.bias() {
            let toward_zero = [Rounding::TowardZero, if negative { Rounding::Up } else { Rounding::Down }];
            let saturates = self.is_signed() && toward_zero.contains(&rounding);
            (sign | (format.infinity() - u128::from(saturates)), Flags::OVERFLOW | Flags::INEXACT)
        } else if rounded_exponent >= format.min_exponent() {
            // The hidden bit, and a carry out of rounding, add themselves to the exponent field.
            let field = i128::from(exponent - format.min_exponent()) << format.fraction_bits();
            (sign | rounded.wrapping_add_signed(field), Flags(inexact.into()))
        } else if self.subnormals {
            let dropped = spare + format.min_exponent().abs_diff(exponent);
            let (rounded, inexact) = rounding.shift_right(negative, significand, dropped);
            (sign | rounded, if inexact { Flags::UNDERFLOW | Flags::INEXACT } else { Flags::NONE })
        } else {
            (sign, Flags::UNDERFLOW | Flags::INEXACT)
        }
    }

    /// The signed number `bits` within this mode's domain: without a sign, NaN becomes infinity and anything negative
    /// becomes zero.
    #[inline]
    pub fn confine(self, bits: u128) -> u128 {
        match self.is_signed() {
            true => bits,
            false if bits & self.format.sign_bit() != 0 => 0,
            false => bits.min(self.format.infinity()),
        }
    }

    /// The bits of `value`, rounded by this mode.
    #[inline(always)]
    pub fn encode(self, value: f64) -> u128 {
        if self.format == Format::F64 && (value.is_normal() || value == 0.0) {
            return value.to_bits().into();
        }
        self.recode(Format::F64, value.to_bits().into())
    }

    /// The value of `bits`, rounded to the nearest binary64 where the format is wider.
    #[inline]
    pub fn decode(self, bits: u128) -> f64 {
        if self.format == Format::F64 && !f64::from_bits(bits as u64).is_nan() {
            return f64::from_bits(bits as u64);
        }
        f64::from_bits(Self::ieee(Format::F64).recode(self.format, bits) as u64)
    }

    fn recode(self, from: Format, bits: u128) -> u128 {
        let (negative, magnitude) = (bits & from.sign_bit() != 0, bits & (from.sign_bit() - 1));
        if magnitude > from.infinity() {
            self.format.nan()
        } else if magnitude == from.infinity() {
            self.format.infinity() | if negative { self.format.sign_bit() } else { 0 }
        } else {
            let (significand, exponent) = from.split(magnitude);
            self.round(negative, significand, exponent).0
        }
    }
}

impl Format {
    /// A finite `magnitude` (the bits without the sign) as `significand * 2^exponent`.
    #[inline]
    pub fn split(self, magnitude: u128) -> (u128, i32) {
        let binade = (magnitude >> self.fraction_bits()).saturating_sub(1);
        let exponent = binade as i32 + self.min_exponent() - self.fraction_bits() as i32;
        (magnitude - (binade << self.fraction_bits()), exponent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encoding_agrees_with_the_processor() {
        let mode = Mode::ieee(Format::F32);
        for value in [0.1, -1.0, -0.0, 1e-40, 7e-46, 1.175_494_32e-38, 3.402_823_6e38, f64::INFINITY] {
            assert_eq!(mode.encode(value), u128::from((value as f32).to_bits()), "{value:e}");
            assert_eq!(mode.decode(mode.encode(value)), f64::from(value as f32), "{value:e}");
        }
    }

    #[test]
    fn only_signed_overflow_saturates() {
        let mode = Mode::ieee(Format::F16).rounded(Rounding::TowardZero);
        assert_eq!(mode.encode(1e6), 0x7bff);
        assert_eq!(mode.non_negative().encode(1e6), 0x7c00);
    }

    #[test]
    fn flushing_looks_at_the_rounded_result() {
        let mode = Mode::ieee(Format::F16).flushed();
        assert_eq!(mode.round(false, 0xfff, -26), (0x0400, Flags::INEXACT));
        assert_eq!(mode.round(true, 0xffe, -26), (0x8000, Flags::UNDERFLOW | Flags::INEXACT));
    }
}
