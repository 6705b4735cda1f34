//! Kernel arithmetic on single numbers.

use quantrtl_gen::arith::{Arith, Math};
use quantrtl_gen::format::{Format, Mode};
use quantrtl_gen::function::{Exp, NormCdf};
use quantrtl_gen::operator::{Operation, Relation};

use super::native::Native;
use super::{function, in_software};

/// [`Arith`] and [`Math`] in any mode. A value is its bit pattern.
///
/// ```
/// use quantrtl_emu::float::Scalar;
/// use quantrtl_gen::arith::{Arith, Math};
/// use quantrtl_gen::format::{Format, Mode};
///
/// let a = Scalar::new(Mode::ieee(Format::BF16));
/// let (x, y) = (a.constant(3.0), a.constant(4.0));
/// assert_eq!(a.mode().decode(a.sqrt(a.fma(x, x, a.mul(y, y)))), 5.0);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Scalar {
    mode: Mode,
    native: Native,
}

impl Scalar {
    /// Arithmetic in `mode`.
    #[inline]
    pub fn new(mode: Mode) -> Self {
        Self { mode, native: Native::of(mode) }
    }

    #[inline(always)]
    fn apply(&self, operation: Operation, operands: [u128; 3]) -> u128 {
        match self.native.evaluate(operation, operands) {
            Some(y) => y,
            None => self.in_software(operation, operands[0], operands[1], operands[2]),
        }
    }

    /// Cold, and with its operands in registers, so that the native path spills nothing for it.
    #[cold]
    fn in_software(&self, operation: Operation, a: u128, b: u128, c: u128) -> u128 {
        in_software(operation, self.mode, [a, b, c]).0
    }
}

impl Arith for Scalar {
    type Value = u128;
    type Flag = bool;

    #[inline]
    fn mode(&self) -> Mode {
        self.mode
    }

    #[inline(always)]
    fn constant(&self, value: f64) -> u128 {
        self.mode.encode(value)
    }

    #[inline(always)]
    fn add(&self, a: u128, b: u128) -> u128 {
        self.apply(Operation::Add, [a, b, 0])
    }

    #[inline(always)]
    fn mul(&self, a: u128, b: u128) -> u128 {
        self.apply(Operation::Mul, [a, b, 0])
    }

    #[inline(always)]
    fn max(&self, a: u128, b: u128) -> u128 {
        self.apply(Operation::Max, [a, b, 0])
    }

    #[inline(always)]
    fn less(&self, a: u128, b: u128) -> bool {
        self.apply(Operation::Compare, [a, b, 0]) == Relation::Less.mask()
    }

    #[inline(always)]
    fn select(&self, flag: bool, yes: u128, no: u128) -> u128 {
        if flag { yes } else { no }
    }
}

impl Math for Scalar {
    #[inline(always)]
    fn neg(&self, a: u128) -> u128 {
        debug_assert!(self.mode.is_signed(), "non-negative numbers cannot be negated");
        match self.native {
            Native::Double => a ^ Format::F64.sign_bit(),
            _ => a ^ self.mode.format.sign_bit(),
        }
    }

    #[inline(always)]
    fn fma(&self, a: u128, b: u128, c: u128) -> u128 {
        self.apply(Operation::Fma, [a, b, c])
    }

    #[inline(always)]
    fn div(&self, a: u128, b: u128) -> u128 {
        self.apply(Operation::Div, [a, b, 0])
    }

    #[inline(always)]
    fn sqrt(&self, a: u128) -> u128 {
        self.apply(Operation::Sqrt, [a, 0, 0])
    }

    #[inline]
    fn exp(&self, a: u128) -> u128 {
        function::apply::<Exp>(self.mode, a).0
    }

    #[inline]
    fn normcdf(&self, a: u128) -> u128 {
        function::apply::<NormCdf>(self.mode, a).0
    }

    #[inline]
    fn convert(&self, a: u128, from: Mode) -> u128 {
        let format = from.format;
        let positive_normal = (1 << format.fraction_bits()..format.infinity()).contains(&a);
        if format == self.mode.format && positive_normal {
            return a;
        }
        in_software(Operation::Convert(from), self.mode, [a, 0, 0]).0
    }

    #[inline(always)]
    fn and(&self, a: bool, b: bool) -> bool {
        a & b
    }

    #[inline(always)]
    fn not(&self, a: bool) -> bool {
        !a
    }
}
