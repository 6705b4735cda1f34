//! Combinational logic, as expressions on signals.

use std::ops::{Bound, RangeBounds};

use super::{Binary, Builder, Id, Op, Reduce};

/// Bits needed to number `count` things from zero. One thing needs none.
pub const fn bits_for(count: u32) -> u32 {
    count.next_power_of_two().trailing_zeros()
}

/// An unsigned vector of bits in a module under construction.
///
/// `&`, `|`, `^`, `+` and `-` need equal widths, and wrap. `*` gives the full product. `<<` and `>>` shift by a
/// constant within the width.
#[derive(Clone, Copy)]
pub struct Signal<'m> {
    pub(super) builder: &'m Builder<'m>,
    pub(super) id: Id,
}

/// A signal, or a number that takes the width of the signal beside it.
pub trait Operand<'m> {
    /// The operand as a signal to combine with `other`.
    fn beside(self, other: Signal<'m>) -> Signal<'m>;
}

impl<'m> Operand<'m> for Signal<'m> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'m> Operand<'m> for u128 {
    fn beside(self, other: Signal<'m>) -> Signal<'m> {
        other.builder.constant(self, other.width())
    }
}

impl<'m> Signal<'m> {
    /// The module that it belongs to.
    pub fn builder(self) -> &'m Builder<'m> {
        self.builder
    }

    /// Its bits.
    pub fn width(self) -> u32 {
        self.builder.module.borrow().nodes[self.id].width
    }

    /// Whether `other` is the same node.
    pub fn is(self, other: Self) -> bool {
        self.id == other.id
    }

    /// Its value, if it is a constant.
    pub fn value(self) -> Option<u128> {
        if let Op::Const(value) = self.builder.module.borrow().nodes[self.id].op { Some(value) } else { None }
    }

    /// Names it in Verilog, waveforms and timing reports, unless it has a name or is a constant.
    pub fn named(self, name: &str) -> Self {
        let node = &mut self.builder.module.borrow_mut().nodes[self.id];
        if !node.named && !matches!(node.op, Op::Const(_)) {
            (node.name, node.named) = (name.to_owned(), true);
        }
        self
    }

    /// Has synthesis keep it. See [`Node::keep`](super::Node::keep).
    pub fn kept(self) -> Self {
        let node = &mut self.builder.module.borrow_mut().nodes[self.id];
        node.keep = !matches!(node.op, Op::Const(_) | Op::Input);
        self
    }

    /// Gives a [`Builder::wire`] its value.
    pub fn drive(self, value: impl Operand<'m>) {
        let value = self.matching(value);
        match self.builder.op(self.id) {
            Op::Wire(None) => self.builder.module.borrow_mut().nodes[self.id].op = Op::Wire(Some(value.id)),
            _ if self.width() == 0 => {}
            _ => self.fail("is driven twice".into()),
        }
    }

    /// The bits in `range`, where bit 0 is the least significant.
    pub fn bits(self, range: impl RangeBounds<u32>) -> Self {
        let edge = |bound: Bound<&u32>, open, included, excluded| match bound {
            Bound::Included(bit) => bit + included,
            Bound::Excluded(bit) => bit + excluded,
            Bound::Unbounded => open,
        };
        let (low, end) = (edge(range.start_bound(), 0, 0, 1), edge(range.end_bound(), self.width(), 1, 0));
        if low > end || end > self.width() {
            self.fail(format!("has {} bits, so it has no bits {low}..{end}", self.width()));
            return self.builder.zeros(end.saturating_sub(low));
        }
        self.builder.add(Op::Slice { of: self.id, low }, end - low)
    }

    /// One bit.
    pub fn bit(self, index: u32) -> Self {
        self.bits(index..=index)
    }

    /// The highest `count` bits.
    pub fn high(self, count: u32) -> Self {
        let low = self.width().saturating_sub(count);
        self.bits(low..low + count)
    }

    /// The highest bit.
    pub fn msb(self) -> Self {
        self.high(1)
    }

    /// Pieces of `width` bits from the lowest up. The last may be narrower.
    pub fn chunks(self, width: u32) -> impl DoubleEndedIterator<Item = Self> {
        (0..self.width().div_ceil(width)).map(move |i| self.bits(i * width..self.width().min((i + 1) * width)))
    }

    /// Extended with zeros, or cut, to `width`.
    pub fn resize(self, width: u32) -> Self {
        let kept = self.width().min(width);
        self.builder.concat([self.builder.zeros(width - kept), self.bits(..kept)])
    }

    /// Extended with its highest bit, or cut, to `width`.
    pub fn resize_signed(self, width: u32) -> Self {
        let kept = self.width().min(width);
        self.builder.concat([self.msb().repeat(width - kept), self.bits(..kept)])
    }

    /// This one bit, `width` times.
    pub fn repeat(self, width: u32) -> Self {
        self.builder.add(Op::Repeat(self.expect_width(1, "a bit to repeat").id), width)
    }

    /// Whether any bit is set.
    pub fn any(self) -> Self {
        self.reduce(Reduce::Any)
    }

    /// Whether every bit is set.
    pub fn all(self) -> Self {
        self.reduce(Reduce::All)
    }

    /// Whether no bit is set.
    pub fn is_zero(self) -> Self {
        !self.any()
    }

    /// Whether it equals `other`.
    pub fn equals(self, other: impl Operand<'m>) -> Self {
        let other = self.matching(other);
        if self.builder.cut && 2 * self.width() > self.widest_gate() {
            return (self ^ other).is_zero();
        }
        self.builder.add(Op::Binary(Binary::Equal, self.id, other.id), 1)
    }

    /// Whether it is less than `other`, both unsigned.
    pub fn less(self, other: impl Operand<'m>) -> Self {
        let other = self.matching(other);
        if self.width() > self.longest_chain() {
            return (self.resize(self.width() + 1) - other.resize(self.width() + 1)).msb();
        }
        self.builder.add(Op::Binary(Binary::Less, self.id, other.id), 1)
    }

    /// Whether it is greater than `other`, both unsigned.
    pub fn greater(self, other: impl Operand<'m>) -> Self {
        other.beside(self).less(self)
    }

    /// The wrapping sum with `other` and a one-bit `carry`, on one carry chain.
    pub fn add_carry(self, other: impl Operand<'m>, carry: Self) -> Self {
        self.sum(self.matching(other), Some(carry.expect_width(1, "a carry")))
    }

    /// `yes` if this bit is set, else `no`.
    pub fn select(self, yes: Self, no: impl Operand<'m>) -> Self {
        let (condition, no) = (self.expect_width(1, "a condition").id, yes.matching(no).id);
        self.builder.add(Op::Select { condition, yes: yes.id, no }, yes.width())
    }

    /// The option that this signal numbers. A number past the last gives one of the options.
    pub fn choose(self, options: &[Self]) -> Self {
        match options {
            [] => {
                self.fail("chooses from nothing".into());
                self
            }
            [only] => *only,
            _ => {
                let bit = bits_for(options.len() as u32) - 1;
                let (low, high) = options.split_at(1 << bit);
                self.bit(bit).select(self.choose(high), self.choose(low))
            }
        }
    }

    pub(super) fn sum(self, other: Self, carry: Option<Self>) -> Self {
        let (width, chain) = (self.width(), self.longest_chain());
        if width > chain && width == other.width() {
            let split = chain - 1;
            let low = self.bits(..split).resize(chain).sum(other.bits(..split).resize(chain), carry);
            let high = self.bits(split..).sum(other.bits(split..), Some(low.msb()));
            return self.builder.concat([high, low.bits(..split)]);
        }
        self.builder.add(Op::Add { a: self.id, b: other.id, carry: carry.map(|carry| carry.id) }, width)
    }

    pub(super) fn product(self, other: Self) -> Self {
        self.builder.add(Op::Binary(Binary::Mul, self.id, other.id), self.width() + other.width())
    }

    fn reduce(self, op: Reduce) -> Self {
        // The parts of a concatenation may settle in different stages, and one bit is cheaper to carry than many.
        if self.builder.cut
            && let Op::Concat(parts) = self.builder.op(self.id)
            && parts.len() < self.width() as usize
        {
            // Low parts of sums and products settle first, so those are gathered first.
            let bits = parts.into_iter().rev().map(|part| self.builder.signal(part).reduce(op));
            let gather = |low, high| if op == Reduce::Any { high | low } else { high & low };
            return bits.reduce(gather).expect("a concatenation has parts");
        }
        if self.builder.cut && self.width() > self.widest_gate() {
            return self.builder.vector(self.chunks(self.widest_gate()).map(|chunk| chunk.reduce(op))).reduce(op);
        }
        self.builder.add(Op::Reduce(op, self.id), 1)
    }

    pub(super) fn binary(self, op: Binary, other: impl Operand<'m>) -> Self {
        self.builder.add(Op::Binary(op, self.id, self.matching(other).id), self.width())
    }

    /// The most inputs of two levels of LUTs, which every stage has room for.
    fn widest_gate(self) -> u32 {
        self.builder.library().target().delays().lut_inputs.pow(2)
    }

    pub(super) fn longest_chain(self) -> u32 {
        if self.builder.cut { self.builder.library().target().longest_chain() } else { u32::MAX }
    }

    pub(super) fn matching(self, other: impl Operand<'m>) -> Self {
        other.beside(self).expect_width(self.width(), "the value beside it")
    }

    pub(super) fn expect_width(self, width: u32, role: &str) -> Self {
        if self.width() != width {
            self.fail(format!("has {} bits, but {role} has {width}", self.width()));
        }
        self
    }

    pub(super) fn is_kept(self) -> bool {
        self.builder.module.borrow().nodes[self.id].keep
    }

    /// Fails the build with a message that names this signal and goes on with `problem`.
    pub fn fail(self, problem: String) {
        self.builder.fail(self.id, problem);
    }
}
