//! Kernel arithmetic on a fold's shared operators.

use super::{Fold, Value};
use crate::arith::{Arith, Math};
use crate::float;
use crate::format::Mode;
use crate::netlist::Signal;
use crate::operator::{Operation, Operator, Relation};

/// [`Arith`] and [`Math`] in one mode, as steps of a [`Fold`].
#[derive(Clone, Copy)]
pub struct Shared<'f, 'm> {
    pub(super) fold: &'f Fold<'m>,
    pub(super) mode: Mode,
}

impl<'m> Shared<'_, 'm> {
    /// Any operation of the library.
    pub fn apply(&self, operation: Operation, operands: &[Value]) -> Value {
        self.fold.call(&float::operator(self.fold.m.library(), Operator::new(operation, self.mode)), operands)
    }

    fn logic<const N: usize>(&self, operands: [Value; N], f: impl FnOnce([Signal<'m>; N]) -> Signal<'m>) -> Value {
        self.fold.logic(&operands, |signals| f(std::array::from_fn(|index| signals[index])))
    }

    fn exponent(&self, number: Signal<'m>) -> Signal<'m> {
        number.bits(self.mode.format.fraction_bits()..self.mode.format.width() - 1)
    }
}

impl Arith for Shared<'_, '_> {
    type Value = Value;
    type Flag = Value;

    fn mode(&self) -> Mode {
        self.mode
    }

    fn constant(&self, value: f64) -> Value {
        self.fold.input(self.fold.m.constant(self.mode.encode(value), self.mode.width()))
    }

    fn add(&self, a: Value, b: Value) -> Value {
        self.apply(Operation::Add, &[a, b])
    }

    fn mul(&self, a: Value, b: Value) -> Value {
        self.apply(Operation::Mul, &[a, b])
    }

    fn max(&self, a: Value, b: Value) -> Value {
        self.apply(Operation::Max, &[a, b])
    }

    fn less(&self, a: Value, b: Value) -> Value {
        let relation = self.apply(Operation::Compare, &[a, b]);
        self.logic([relation], |[relation]| (relation & Relation::Less.mask()).any())
    }

    fn select(&self, flag: Value, yes: Value, no: Value) -> Value {
        self.logic([flag, yes, no], |[flag, yes, no]| flag.select(yes, no))
    }
}

impl Math for Shared<'_, '_> {
    fn neg(&self, a: Value) -> Value {
        self.logic([a], |[a]| float::negated(a))
    }

    fn fma(&self, a: Value, b: Value, c: Value) -> Value {
        self.apply(Operation::Fma, &[a, b, c])
    }

    fn div(&self, a: Value, b: Value) -> Value {
        self.apply(Operation::Div, &[a, b])
    }

    fn sqrt(&self, a: Value) -> Value {
        self.apply(Operation::Sqrt, &[a])
    }

    fn exp(&self, a: Value) -> Value {
        self.apply(Operation::Exp, &[a])
    }

    fn normcdf(&self, a: Value) -> Value {
        self.apply(Operation::NormCdf, &[a])
    }

    fn convert(&self, a: Value, from: Mode) -> Value {
        self.apply(Operation::Convert(from), &[a])
    }

    fn and(&self, a: Value, b: Value) -> Value {
        self.logic([a, b], |[a, b]| a & b)
    }

    fn not(&self, a: Value) -> Value {
        self.logic([a], |[a]| !a)
    }

    // These two read a few bits, which is cheaper than two more inputs on the shared comparator.

    fn is_finite(&self, a: Value) -> Value {
        self.logic([a], |[a]| !self.exponent(a).all())
    }

    fn is_positive(&self, a: Value) -> Value {
        self.logic([a], |[a]| {
            let (exponent, fraction) = (self.exponent(a), a.bits(..self.mode.format.fraction_bits()).any());
            let nonzero = if self.mode.subnormals { exponent.any() | fraction } else { exponent.any() };
            if self.mode.is_signed() { nonzero & !a.msb() & !(exponent.all() & fraction) } else { nonzero }
        })
    }
}
