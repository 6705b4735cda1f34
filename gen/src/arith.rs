//! The arithmetic that kernels are written over.
//!
//! A kernel's formulas are plain functions over [`Arith`] or [`Math`]. Given a netlist they build hardware, and given
//! the emulator's numbers they compute the same bits. An instance works in one [`Mode`]; a kernel with several formats
//! takes an instance for each, and crosses between them with [`Math::convert`].

use crate::format::Mode;

/// What inner loops need: few enough operations to implement on vectors.
pub trait Arith {
    /// A number.
    type Value: Copy;
    /// The outcome of a comparison.
    type Flag: Copy;

    /// The mode that every operation works in.
    fn mode(&self) -> Mode;
    /// `value`, rounded by the mode.
    fn constant(&self, value: f64) -> Self::Value;
    /// `a + b`.
    fn add(&self, a: Self::Value, b: Self::Value) -> Self::Value;
    /// `a * b`.
    fn mul(&self, a: Self::Value, b: Self::Value) -> Self::Value;
    /// The larger number, or NaN if either is.
    fn max(&self, a: Self::Value, b: Self::Value) -> Self::Value;
    /// `a < b`, which is false if either is NaN.
    fn less(&self, a: Self::Value, b: Self::Value) -> Self::Flag;
    /// `yes` where `flag` is set, and `no` elsewhere.
    fn select(&self, flag: Self::Flag, yes: Self::Value, no: Self::Value) -> Self::Value;
}

/// The rest of the operator library.
pub trait Math: Arith {
    /// `-a`: the sign bit flipped, whatever the other bits are.
    fn neg(&self, a: Self::Value) -> Self::Value;
    /// `a * b + c`, rounded once.
    fn fma(&self, a: Self::Value, b: Self::Value, c: Self::Value) -> Self::Value;
    /// `a / b`.
    fn div(&self, a: Self::Value, b: Self::Value) -> Self::Value;
    /// The square root.
    fn sqrt(&self, a: Self::Value) -> Self::Value;
    /// `e^a`, within one unit in the last place.
    fn exp(&self, a: Self::Value) -> Self::Value;
    /// The standard normal distribution function.
    fn normcdf(&self, a: Self::Value) -> Self::Value;
    /// `a`, a number of the mode `from`, in this instance's mode.
    fn convert(&self, a: Self::Value, from: Mode) -> Self::Value;
    /// Both flags.
    fn and(&self, a: Self::Flag, b: Self::Flag) -> Self::Flag;
    /// The opposite flag.
    fn not(&self, a: Self::Flag) -> Self::Flag;

    /// `a - b`. It is an addition, so that a shared adder serves both.
    #[inline(always)]
    fn sub(&self, a: Self::Value, b: Self::Value) -> Self::Value {
        self.add(a, self.neg(b))
    }

    /// Whether `a` is neither infinite nor NaN.
    #[inline(always)]
    fn is_finite(&self, a: Self::Value) -> Self::Flag {
        self.and(self.less(self.constant(f64::NEG_INFINITY), a), self.less(a, self.constant(f64::INFINITY)))
    }

    /// Whether `a` is above zero.
    #[inline(always)]
    fn is_positive(&self, a: Self::Value) -> Self::Flag {
        self.less(self.constant(0.0), a)
    }

    /// Either flag.
    #[inline(always)]
    fn or(&self, a: Self::Flag, b: Self::Flag) -> Self::Flag {
        self.not(self.and(self.not(a), self.not(b)))
    }
}
