//! `golden`: a formula as written, in plain binary64, with a running bound on how far the hardware can be from it.

use std::f64::consts::SQRT_2;

use quantrtl_gen::format::{Format, Mode};
use quantrtl_gen::lang::{Comparison, Graph, LOG_ERROR, Node, Op, Program};
use quantrtl_gen::operator::Operation;

use super::direct::Number;

/// The steepest slope of the normal distribution function.
const STEEPEST: f64 = 0.4;
/// Roundings in `exp` and `normcdf`, which are within a last place.
const FUNCTION_ERROR: f64 = 2.0;
/// What rounding its argument costs `erfc`, at the worst argument.
const ERFC_ERROR: f64 = 8.0 * f64::EPSILON;
/// Covers the roundings in the bound itself.
const SLACK: f64 = 1.0 + 1e-12;

/// The textbook's value, and the most by which the hardware's differs. A flag is 0 or 1, and is either sure or not.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ball {
    pub value: f64,
    pub error: f64,
}

impl Ball {
    fn around(value: f64, error: f64) -> Self {
        Self { value, error: if value.is_finite() && error >= 0.0 { error } else { f64::INFINITY } }
    }

    fn flag(set: bool, sure: bool) -> Self {
        Self::around(f64::from(u8::from(set)), if sure { 0.0 } else { f64::INFINITY })
    }

    /// After both sides have rounded `roundings` times, and may have underflowed or overflowed.
    fn rounded(self, mode: Mode, roundings: f64) -> Self {
        let power = |exponent: i32| f64::from_bits(((exponent.clamp(-1022, 1023) + 1023) as u64) << 52);
        let unit = power(i32::from(!mode.rounding.is_nearest()) - mode.format.precision() as i32);
        let relative = roundings * (unit + power(-(Format::F64.precision() as i32)));
        let error = self.error + relative * (self.value.abs() + self.error) + 2.0 * power(mode.format.min_exponent());
        let overflows = self.value.abs() + error >= power(mode.format.bias());
        Self::around(self.value, if overflows { f64::INFINITY } else { SLACK * error })
    }
}

impl Number for Ball {
    fn graph(program: &Program) -> &Graph {
        &program.written
    }

    fn new(value: f64, mode: Mode) -> Self {
        Self::around(value, (mode.decode(mode.encode(value)) - value).abs())
    }

    fn apply(node: &Node, [a, b, c]: [Self; 3]) -> Self {
        let sure = a.error == 0.0 && b.error == 0.0;
        match node.op {
            Op::Apply(operation) => operate(operation, node.mode, a, b, c),
            Op::Neg => Self::around(-a.value, a.error),
            Op::Abs => Self::around(a.value.abs(), a.error),
            Op::Log => {
                Self::around(libm::log(a.value), a.error / (a.value - a.error).max(0.0)).rounded(node.mode, LOG_ERROR)
            }
            Op::Compare(comparison) => {
                let set = match comparison {
                    Comparison::Less => a.value < b.value,
                    Comparison::AtMost => a.value <= b.value,
                    Comparison::Equal => a.value == b.value,
                };
                Self::flag(set, sure || (a.value - b.value).abs() > SLACK * (a.error + b.error))
            }
            Op::And => Self::flag(a.value + b.value == 2.0, sure),
            Op::Or => Self::flag(a.value + b.value > 0.0, sure),
            Op::Not => Self::around(1.0 - a.value, a.error),
            Op::Select => {
                let (chosen, other) = if a.value == 1.0 { (b, c) } else { (c, b) };
                let doubt =
                    if a.error == 0.0 { 0.0 } else { SLACK * ((chosen.value - other.value).abs() + other.error) };
                Self::around(chosen.value, chosen.error + doubt)
            }
            op => unreachable!("{op:?} is not among a written formula's operations"),
        }
    }
}

fn operate(operation: Operation, mode: Mode, a: Ball, b: Ball, c: Ball) -> Ball {
    let (x, y) = (a.value, b.value);
    let of_product = x.abs() * b.error + y.abs() * a.error + a.error * b.error;
    let (value, error, roundings) = match operation {
        Operation::Add => (x + y, a.error + b.error, 1.0),
        Operation::Sub => (x - y, a.error + b.error, 1.0),
        Operation::Mul => (x * y, of_product, 1.0),
        Operation::Fma => (libm::fma(x, y, c.value), of_product + c.error, 1.0),
        Operation::Div => (x / y, (a.error + (x / y).abs() * b.error) / (y.abs() - b.error).max(0.0), 1.0),
        Operation::Sqrt => (x.sqrt(), a.error / (x.sqrt() + (x - a.error).sqrt()), 1.0),
        Operation::Min => (libm::fminimum(x, y), a.error.max(b.error), 0.0),
        Operation::Max => (libm::fmaximum(x, y), a.error.max(b.error), 0.0),
        Operation::Convert(_) => (x, a.error, 1.0),
        Operation::Exp => (libm::exp(x), libm::exp(x + a.error) * a.error, FUNCTION_ERROR),
        Operation::NormCdf => (0.5 * libm::erfc(-x / SQRT_2), STEEPEST * a.error + ERFC_ERROR, FUNCTION_ERROR),
        _ => unreachable!("the language has no {operation:?}"),
    };
    Ball::around(value, error).rounded(mode, roundings)
}
