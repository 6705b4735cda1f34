//! Kernel arithmetic as hardware.

use super::{naming, operator};
use crate::arith::{Arith, Math};
use crate::format::Mode;
use crate::netlist::{Builder, Signal};
use crate::operator::{Operation, Operator, Relation};

/// [`Arith`] and [`Math`] inside a [`Library::pipeline`](crate::netlist::Library::pipeline), which balances the
/// operators' latencies. A value is a signal of [`Mode::width`] bits.
///
/// ```
/// use quantrtl_gen::arith::{Arith, Math};
/// use quantrtl_gen::device::Target;
/// use quantrtl_gen::float::Logic;
/// use quantrtl_gen::format::{Format, Mode};
/// use quantrtl_gen::netlist::Library;
///
/// let length = Library::build(Target::default(), |library| {
///     library.pipeline("length", (), |m| {
///         let a = Logic::new(m, Mode::ieee(Format::F32));
///         let (x, y) = (m.input("x", 32), m.input("y", 32));
///         m.output("length", a.sqrt(a.fma(x, x, a.mul(y, y))));
///     })
/// })?;
/// assert_eq!(length.instances.len(), 3);
/// # Ok::<(), quantrtl_gen::netlist::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Logic<'m> {
    m: &'m Builder<'m>,
    mode: Mode,
}

impl<'m> Logic<'m> {
    /// Arithmetic in `mode`, placed in the module `m`.
    pub fn new(m: &'m Builder<'m>, mode: Mode) -> Self {
        Self { m, mode }
    }

    /// Places an operator, and gives its result.
    pub fn apply(&self, operation: Operation, operands: &[Signal<'m>]) -> Signal<'m> {
        let module = operator(self.m.library(), Operator::new(operation, self.mode));
        let inputs: Vec<_> = Operator::OPERANDS.into_iter().zip(operands.iter().copied()).collect();
        self.m.instance(&naming::verb(operation), &module, &inputs).output("y")
    }
}

/// A signed number with its sign bit flipped.
pub(crate) fn negated(a: Signal) -> Signal {
    a.builder().concat([!a.msb(), a.bits(..a.width() - 1)])
}

impl<'m> Arith for Logic<'m> {
    type Value = Signal<'m>;
    type Flag = Signal<'m>;

    fn mode(&self) -> Mode {
        self.mode
    }

    fn constant(&self, value: f64) -> Signal<'m> {
        self.m.constant(self.mode.encode(value), self.mode.width())
    }

    fn add(&self, a: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
        self.apply(Operation::Add, &[a, b])
    }

    fn mul(&self, a: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
        self.apply(Operation::Mul, &[a, b])
    }

    fn max(&self, a: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
        self.apply(Operation::Max, &[a, b])
    }

    fn less(&self, a: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
        if self.mode.is_signed() {
            self.apply(Operation::Compare, &[a, b]).bit(Relation::Less as u32)
        } else {
            a.less(b)
        }
    }

    fn select(&self, flag: Signal<'m>, yes: Signal<'m>, no: Signal<'m>) -> Signal<'m> {
        flag.select(yes, no)
    }
}

impl<'m> Math for Logic<'m> {
    fn neg(&self, a: Signal<'m>) -> Signal<'m> {
        if !self.mode.is_signed() {
            a.fail("is non-negative, so it cannot be negated".into());
        }
        negated(a)
    }

    fn fma(&self, a: Signal<'m>, b: Signal<'m>, c: Signal<'m>) -> Signal<'m> {
        self.apply(Operation::Fma, &[a, b, c])
    }

    fn div(&self, a: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
        self.apply(Operation::Div, &[a, b])
    }

    fn sqrt(&self, a: Signal<'m>) -> Signal<'m> {
        self.apply(Operation::Sqrt, &[a])
    }

    fn exp(&self, a: Signal<'m>) -> Signal<'m> {
        self.apply(Operation::Exp, &[a])
    }

    fn normcdf(&self, a: Signal<'m>) -> Signal<'m> {
        self.apply(Operation::NormCdf, &[a])
    }

    fn convert(&self, a: Signal<'m>, from: Mode) -> Signal<'m> {
        self.apply(Operation::Convert(from), &[a])
    }

    fn and(&self, a: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
        a & b
    }

    fn not(&self, a: Signal<'m>) -> Signal<'m> {
        !a
    }
}
