//! Kernel arithmetic on SIMD vectors, with the same bits as [`float`](crate::float).
//!
//! A [`Kernel`] is written once over [`Lanes`], and a [`Vector`] runs it with the quickest arithmetic that the
//! processor has for a mode. Numbers ride in binary64 lanes. A format that does not fit there runs on `Scalar`, as
//! a vector of one lane.
//!
//! ```
//! use quantrtl_emu::vector::{Kernel, Lanes, Vector};
//! use quantrtl_gen::format::{Format, Mode};
//!
//! struct Square<'a>(&'a mut [f64]);
//!
//! impl Kernel for Square<'_> {
//!     type Output = ();
//!
//!     #[inline(always)]
//!     fn run<A: Lanes>(self, a: A) {
//!         for numbers in self.0.chunks_exact_mut(A::LANES) {
//!             let x = a.load(numbers);
//!             a.store(a.mul(x, x), numbers);
//!         }
//!     }
//! }
//!
//! let mut numbers = [47.0; 8];
//! Vector::new(Mode::ieee(Format::F16)).run(Square(&mut numbers));
//! assert_eq!(numbers, [2208.0; 8]);
//! ```

mod compact;
mod dispatch;
mod exp;
mod general;
mod grid;
mod one_lane;
mod packed;
mod tail;
mod tuned;

use quantrtl_gen::arith::Math;
use quantrtl_gen::format::Mode;

pub(crate) use compact::Compact;
pub use dispatch::{InstructionSet, Vector};
pub use tail::Tails;

/// The most lanes that a vector has. Every [`Lanes::LANES`] divides it.
pub const MOST_LANES: usize = 8;

/// Arithmetic on several numbers at once. Every NaN reads back as the canonical one, even after a negation.
///
/// `fma`, `exp` and `normcdf` go lane by lane, but for the first two in binary64.
pub trait Lanes: Math<Value: Send + Sync> + Copy {
    /// Numbers in a value.
    const LANES: usize;
    /// Whether an addition or a multiplication is only a few instructions, so that unrolling a loop can pay.
    const IS_TUNED: bool = false;
    /// Whether each is one instruction, where neither underflow nor overflow is expected.
    const IS_PLAIN: bool = false;
    /// Arithmetic on the same values in another mode.
    type Other: Lanes<Value = Self::Value, Flag = Self::Flag>;
    /// Arithmetic on the same values that checks nothing.
    type Plain: Math<Value = Self::Value, Flag = Self::Flag>;

    /// Arithmetic in `mode`, which must have been named to [`Vector::beside`]. It takes no shortcuts, so a hot loop
    /// belongs in the vector's own mode.
    fn in_mode(&self, mode: Mode) -> Self::Other;
    /// The processor's own `add`, `sub`, `mul` and `div`, and a `convert` that makes a negative number zero. They are
    /// right if this mode [is native](Self::is_native), and every operand and result is zero or normal.
    fn plain(&self) -> Self::Plain;
    /// Whether the numbers are in vectors, and the mode is binary64 to nearest-even.
    fn is_native(&self) -> bool {
        false
    }
    /// The same arithmetic with another [`Kernel::UNDERFLOWS`] and [`Kernel::OVERFLOWS`], for a kernel that can tell
    /// only as it runs. Give constants.
    #[inline(always)]
    fn expecting(&self, _underflows: bool, _overflows: bool) -> Self {
        *self
    }
    /// The first [`Self::LANES`] of `numbers`, rounded by the mode.
    fn load(&self, numbers: &[f64]) -> Self::Value;
    /// The same, for numbers that are the mode's already.
    #[inline(always)]
    fn fetch(&self, numbers: &[f64]) -> Self::Value {
        self.load(numbers)
    }
    /// Writes to the first [`Self::LANES`] of `numbers`. Only a format wider than binary64 is rounded.
    fn store(&self, value: Self::Value, numbers: &mut [f64]);
    /// A value from the bit pattern of each lane.
    fn pack(&self, bits: impl FnMut(usize) -> u128) -> Self::Value;
    /// Gives `bits` the number and the bit pattern of each lane.
    fn unpack(&self, value: Self::Value, bits: impl FnMut(usize, u128));
    /// One bit for each lane, the first lowest.
    fn mask(&self, flag: Self::Flag) -> u32;
    /// Replaces each value with its [`NormTail`](quantrtl_gen::operator::Operation::NormTail). `tails` are this mode's.
    fn normal_tails(&self, tails: &Tails, values: &mut [Self::Value]);

    /// Runs `work`, which must be `#[inline(always)]`, in a function of its own for the same instruction set. A caller
    /// that is generic over [`Self::Other`] alone is then compiled once, and not for each kind of mode.
    #[inline(never)]
    fn apart<T>(&self, work: impl FnOnce() -> T) -> T {
        work()
    }

    /// Whether some lane's flag is set.
    #[inline(always)]
    fn any(&self, flag: Self::Flag) -> bool {
        self.mask(flag) != 0
    }

    /// Whether every lane's flag is set.
    #[inline(always)]
    fn all(&self, flag: Self::Flag) -> bool {
        self.mask(flag) == (1 << Self::LANES) - 1
    }
}

/// A loop over vectors.
///
/// Its `run`, and every function between that and the arithmetic, must be `#[inline(always)]`: only then is it
/// compiled for the instruction set that is chosen.
pub trait Kernel {
    /// What it gives.
    type Output;
    /// Whether a product may be below the smallest normal number and not zero. Denying it saves time.
    const UNDERFLOWS: bool = true;
    /// Whether an operand or a result of `add` or `mul` may be beyond the largest finite number, or beyond `2^960`.
    /// Denying it saves time.
    const OVERFLOWS: bool = true;

    /// Does the work.
    fn run<A: Lanes>(self, arith: A) -> Self::Output;
}

#[cfg(test)]
mod tests;
