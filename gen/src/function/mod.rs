//! `exp` and `normcdf`, from tables and polynomials made for the format.
//!
//! Each algorithm is written once, over [`Fixed`]. On a netlist it builds the operator, and on machine integers it is
//! the emulator. In every mode, a result is one of the two numbers on either side of the true value.
//!
//! ```
//! use quantrtl_gen::format::{Format, Mode};
//! use quantrtl_gen::function::{Function, NormCdf};
//!
//! let mode = Mode::ieee(Format::F64);
//! assert!(NormCdf::of(mode).error_bound(mode) < 1.0);
//! ```

mod exp;
mod fixed;
mod logic;
mod normcdf;
mod piecewise;
mod power;
mod real;
mod tail;
mod wires;

use std::sync::OnceLock;

pub use exp::Exp;
pub use fixed::{Fixed, Leading, Table};
pub(crate) use logic::{describe, describe_tail};
pub use normcdf::NormCdf;
pub use tail::NormTail;

use crate::format::{Format, Mode};

/// The most fraction bits that the functions can be built for: those of binary64.
pub const MAX_FRACTION_BITS: u32 = 52;

/// A format with more than [`MAX_FRACTION_BITS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "exp and normcdf take at most {MAX_FRACTION_BITS} fraction bits, and {0} has {bits}; use f64, or e{exponent}m{MAX_FRACTION_BITS} for the same range",
    bits = .0.fraction_bits(),
    exponent = .0.exponent_bits()
)]
pub struct TooPrecise(pub Format);

/// Whether the functions can be built in `format`.
pub fn check(format: Format) -> Result<(), TooPrecise> {
    if format.fraction_bits() <= MAX_FRACTION_BITS { Ok(()) } else { Err(TooPrecise(format)) }
}

/// A positive function with its tables. It is exact only at zero and the infinities, and 0 at negative infinity.
pub trait Function: 'static {
    /// The tables for `mode`, made on first use and kept for the process.
    ///
    /// # Panics
    /// If the format fails [`check`].
    fn of(mode: Mode) -> &'static Self;

    /// The bound on the error before rounding, in units in the last place. It is below a half.
    fn error(&self) -> f64;

    /// The function at `x`, for the `mode` that the tables were made for.
    fn approximate<F: Fixed>(&self, f: &F, mode: Mode, x: Operand<F>) -> Approximation<F>;

    /// The bound on the error of a result that neither overflows nor is flushed, in units in its last place.
    fn error_bound(&self, mode: Mode) -> f64 {
        // A directed rounding leans by up to twice the error, which passes one unit only in the very widest format.
        match self.error() {
            error if mode.rounding.is_nearest() => 0.5 + error,
            ..0.34 => 1.0,
            error => 3.0 * error,
        }
    }
}

/// An operand, taken apart.
pub struct Operand<F: Fixed> {
    /// Its sign.
    pub negative: F::Flag,
    /// Whether it is an infinity.
    pub infinite: F::Flag,
    /// The exponent field, but 1 for a subnormal number.
    pub exponent: F::Word,
    /// The fraction with its hidden bit.
    pub significand: F::Word,
}

impl<F: Fixed> Operand<F> {
    /// Whether the magnitude is `2^integer_bits` or more, and if not, by how many binades it falls short of the last.
    #[inline(always)]
    fn alignment(&self, f: &F, format: Format, integer_bits: u32) -> (F::Flag, F::Word) {
        let top = i64::from(format.bias()) + i64::from(integer_bits) - 1;
        let shift = f.sub(f.constant(top), self.exponent);
        (f.less(shift, 0), f.named(f.low(shift, format.exponent_bits() + 1), "shift"))
    }

    /// The magnitude with `integer` bits before the point and `fraction` after, given the `shift` of its alignment.
    #[inline(always)]
    fn fixed(&self, f: &F, format: Format, shift: F::Word, integer: u32, fraction: u32) -> F::Word {
        let room = 63 - format.precision();
        f.shift_right_by(f.shift_right(f.shift_left(self.significand, room), 63 - integer - fraction), shift)
    }
}

/// A result that is ready to round. NaN, and the zero at negative infinity, follow from the operand alone.
pub struct Approximation<F: Fixed> {
    /// A leading one, the fraction and a rounding bit. Some bit below them is set.
    pub significand: F::Word,
    /// The power of two of the leading one.
    pub exponent: F::Word,
    /// Where the result is an exact infinity, if it ever is.
    pub infinite: Option<F::Flag>,
}

/// Bits after the point in the datapath. A directed rounding takes more, to keep clear of the error on both sides.
fn working_bits(mode: Mode) -> u32 {
    mode.format.precision() + if mode.rounding.is_nearest() { 5 } else { 7 }
}

/// A count of binades from 1 that passes the largest number, and a quarter of the smallest.
fn binades(format: Format) -> i64 {
    i64::from(format.bias()) + i64::from(format.precision())
}

/// A place for the tables of every format, to nearest and directed. Finding one takes no lock.
struct Cache<T>([[[OnceLock<Box<T>>; 2]; MAX_FRACTION_BITS as usize + 1]; 16]);

impl<T> Cache<T> {
    const fn new() -> Self {
        Self([const { [const { [const { OnceLock::new() }; _] }; _] }; _])
    }

    #[inline]
    fn get(&self, mode: Mode, make: fn(Mode) -> T) -> &T {
        let Mode { format, rounding, .. } = mode;
        let Some(place) = self.0[format.exponent_bits() as usize].get(format.fraction_bits() as usize) else {
            panic!("{}", TooPrecise(format));
        };
        place[usize::from(rounding.is_nearest())].get_or_init(|| Box::new(make(mode)))
    }
}
