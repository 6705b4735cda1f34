//! One operation on a strip.
//!
//! To nearest-even, binary64 and formats of up to 25 bits take the processor's own arithmetic, in plain loops that the
//! compiler vectorises. Other modes, and a strip with a result at an end of the range, take [`vector`](crate::vector).

use quantrtl_gen::format::{Format, Mode, Rounding};
use quantrtl_gen::lang::{Comparison, Op};
use quantrtl_gen::operator::{Operation, Operator};

use super::{STRIP, Strip};
use crate::float::evaluate;
use crate::vector::{InstructionSet, Kernel, Lanes, Vector};

const FRACTION: u64 = (1 << Format::F64.fraction_bits()) - 1;

/// The most bits of precision for which rounding to binary64 first does no harm: twice as many, and two, must fit.
const SHORT: u32 = 25;

/// The ways to round: not at all, by the processor's conversion, or by integer arithmetic.
const DOUBLE: u8 = 0;
const SINGLE: u8 = 1;
const BY_BITS: u8 = 2;

/// An operation in a mode.
#[derive(Clone, Copy)]
pub(super) struct Action {
    op: Op,
    /// Whether it is `a * b + c`, rounded twice.
    is_product_sum: bool,
    mode: Mode,
    native: Option<Native>,
    vector: Vector,
}

/// How a binary64 becomes a number of the mode. Magnitudes are given as twice their bits.
#[derive(Clone, Copy)]
struct Native {
    /// The low bits that are rounded away.
    spare: u32,
    /// The largest magnitude that may underflow.
    tiny: u64,
    /// The least that may overflow.
    huge: u64,
}

impl Native {
    fn of(Mode { format, rounding, subnormals, .. }: Mode) -> Option<Self> {
        let (is_double, doubled) = (format == Format::F64, |exponent| libm::scalbn(1.0, exponent).to_bits() << 1);
        (rounding == Rounding::NearestEven && (is_double || format.precision() <= SHORT)).then(|| Self {
            spare: Format::F64.precision() - format.precision(),
            tiny: if is_double && subnormals { 0 } else { doubled(format.min_exponent()) },
            huge: doubled(format.bias()),
        })
    }

    /// `exact` rounded, and whether that may be wrong.
    #[inline(always)]
    fn round<const WAY: u8>(self, exact: f64) -> (f64, bool) {
        let bits = exact.to_bits();
        let is_tiny = (bits << 1).wrapping_sub(1) < self.tiny;
        if WAY != BY_BITS {
            return (if WAY == SINGLE { f64::from(exact as f32) } else { exact }, is_tiny);
        }
        let nudged = bits.wrapping_add((1 << (self.spare - 1)) - 1 + (bits >> self.spare & 1));
        (f64::from_bits(nudged & u64::MAX << self.spare), is_tiny | (bits << 1 >= self.huge))
    }

    /// Fills `y` with `f(a, b)`, and adds `c` to that if `ADDS`. False if it may be wrong.
    #[inline(always)]
    fn fill<const WAY: u8, const ADDS: bool>(
        self,
        [a, b, c]: [&Strip; 3],
        y: &mut Strip,
        f: impl Fn(f64, f64) -> f64,
    ) -> bool {
        let mut doubtful = false;
        for index in 0..STRIP {
            let (first, doubt) = self.round::<WAY>(f(a[index], b[index]));
            let (last, more) = if ADDS { self.round::<WAY>(first + c[index]) } else { (first, false) };
            y[index] = last;
            doubtful |= doubt | more;
        }
        !doubtful
    }
}

impl Action {
    pub fn new(op: Op, mode: Mode) -> Self {
        Self { op, is_product_sum: false, mode, native: Native::of(mode), vector: Vector::new(mode) }
    }

    /// `a * b + c`, rounded twice.
    pub fn product_sum(mode: Mode) -> Self {
        Self { is_product_sum: true, ..Self::new(Op::Apply(Operation::Mul), mode) }
    }

    /// Rounds any binary64 into `mode`.
    pub fn entry(mode: Mode) -> Self {
        Self::new(Op::Apply(Operation::Convert(Mode::ieee(Format::F64))), mode)
    }

    /// Computes at least the first `count` numbers of `y`.
    #[inline(always)]
    pub fn apply(&self, operands: [&Strip; 3], y: &mut Strip, count: usize) {
        let flag = |set: bool| f64::from(u8::from(set));
        let done = match self.op {
            _ if self.is_product_sum => self.natively::<true>(operands, y, |a, b| a * b),
            Op::Apply(Operation::Add) => self.natively::<false>(operands, y, |a, b| a + b),
            Op::Apply(Operation::Sub) => self.natively::<false>(operands, y, |a, b| a - b),
            Op::Apply(Operation::Mul) => self.natively::<false>(operands, y, |a, b| a * b),
            Op::Apply(Operation::Div) => self.natively::<false>(operands, y, |a, b| a / b),
            Op::Apply(Operation::Sqrt) => self.natively::<false>(operands, y, |a, _| a.sqrt()),
            Op::Apply(Operation::Convert(_)) => self.natively::<false>(operands, y, |a, _| a),
            Op::Apply(Operation::Max) => exactly(operands, y, |a, b, _| larger(a, b)),
            Op::Apply(Operation::Min) => exactly(operands, y, |a, b, _| -larger(-a, -b)),
            Op::Neg => exactly(operands, y, |a, _, _| -a),
            Op::Abs => exactly(operands, y, |a, _, _| a.abs()),
            Op::Exponent => exactly(operands, y, |a, _, _| f64::from((a.abs().to_bits() >> 52) as i32 - 1023)),
            Op::Significand => exactly(operands, y, |a, _, _| f64::from_bits(a.to_bits() & FRACTION | 1f64.to_bits())),
            Op::Compare(Comparison::Less) => exactly(operands, y, |a, b, _| flag(a < b)),
            Op::Compare(Comparison::AtMost) => exactly(operands, y, |a, b, _| flag(a <= b)),
            Op::Compare(Comparison::Equal) => exactly(operands, y, |a, b, _| flag(a == b)),
            Op::And => exactly(operands, y, |a, b, _| a * b),
            Op::Or => exactly(operands, y, |a, b, _| a + b - a * b),
            Op::Not => exactly(operands, y, |a, _, _| 1.0 - a),
            Op::Select => exactly(operands, y, |flag, yes, no| if flag == 0.0 { no } else { yes }),
            _ => false,
        };
        if !done {
            self.in_any_mode(operands, &mut y[..count.next_multiple_of(super::LINE).min(STRIP)]);
        }
    }

    /// [`Action::apply`] for an [`Action::entry`], outside any formula.
    pub fn enter(&self, set: InstructionSet, numbers: &Strip, y: &mut Strip) {
        let done = set.run(
            #[inline(always)]
            || self.natively::<false>([numbers; 3], y, |a, _| a),
        );
        if !done {
            self.in_any_mode([numbers; 3], y);
        }
    }

    #[inline(always)]
    fn natively<const ADDS: bool>(&self, operands: [&Strip; 3], y: &mut Strip, f: impl Fn(f64, f64) -> f64) -> bool {
        match self.native {
            Some(native) if native.spare == 0 => native.fill::<DOUBLE, ADDS>(operands, y, f),
            Some(native) if self.mode.format == Format::F32 => native.fill::<SINGLE, ADDS>(operands, y, f),
            Some(native) => native.fill::<BY_BITS, ADDS>(operands, y, f),
            None => false,
        }
    }

    #[inline(never)]
    fn in_any_mode(&self, operands: [&Strip; 3], y: &mut [f64]) {
        match self.op {
            Op::Apply(operation @ (Operation::Exp | Operation::NormCdf)) => {
                let at = |a| evaluate(Operator::new(operation, self.mode), [self.mode.encode(a), 0, 0]).0;
                y.iter_mut().zip(operands[0]).for_each(|(y, &a)| *y = self.mode.decode(at(a)));
            }
            _ if self.is_product_sum => {
                let mut products = [0.0; STRIP];
                Self { is_product_sum: false, ..*self }.in_any_mode(operands, &mut products[..y.len()]);
                let add = Self { op: Op::Apply(Operation::Add), is_product_sum: false, ..*self };
                add.in_any_mode([&products, operands[2], operands[2]], y);
            }
            Op::Apply(operation) => self.vector.run_signed(Rounded { operation, operands, y }),
            op => unreachable!("{op:?} is not among a lowered formula's operations"),
        }
    }
}

#[inline(always)]
fn exactly([a, b, c]: [&Strip; 3], y: &mut Strip, f: impl Fn(f64, f64, f64) -> f64) -> bool {
    for index in 0..STRIP {
        y[index] = f(a[index], b[index], c[index]);
    }
    true
}

/// With +0 above -0, and NaN if either is.
#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    let tie = if a == b { f64::from_bits(a.to_bits() & b.to_bits()) } else { f64::NAN };
    let unless_b = if b < a { a } else { tie };
    if a < b { b } else { unless_b }
}

struct Rounded<'a> {
    operation: Operation,
    operands: [&'a Strip; 3],
    y: &'a mut [f64],
}

impl Kernel for Rounded<'_> {
    type Output = ();

    #[inline(always)]
    fn run<A: Lanes>(self, arith: A) {
        let [a, b, c] = self.operands;
        for (index, y) in self.y.chunks_exact_mut(A::LANES).enumerate() {
            let (a, b, c) = (&a[index * A::LANES..], &b[index * A::LANES..], &c[index * A::LANES..]);
            let value = match self.operation {
                Operation::Add => arith.add(arith.fetch(a), arith.fetch(b)),
                Operation::Sub => arith.sub(arith.fetch(a), arith.fetch(b)),
                Operation::Mul => arith.mul(arith.fetch(a), arith.fetch(b)),
                Operation::Div => arith.div(arith.fetch(a), arith.fetch(b)),
                Operation::Fma => arith.fma(arith.fetch(a), arith.fetch(b), arith.fetch(c)),
                Operation::Sqrt => arith.sqrt(arith.fetch(a)),
                _ => arith.load(a),
            };
            arith.store(value, y);
        }
    }
}
