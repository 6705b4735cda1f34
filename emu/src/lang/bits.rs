//! A formula on bit patterns, operator by operator as the hardware has it.

use quantrtl_gen::format::Mode;
use quantrtl_gen::lang::{Graph, Node, Op, Program};
use quantrtl_gen::operator::Operation;

use super::direct::Number;
use crate::float::evaluate;

/// A flag is 0 or 1.
impl Number for u128 {
    fn graph(program: &Program) -> &Graph {
        &program.lowered
    }

    fn new(value: f64, mode: Mode) -> Self {
        mode.encode(value)
    }

    fn apply(node: &Node, [a, b, c]: [Self; 3]) -> Self {
        let (format, operate) = (node.mode.format, |operation| evaluate(node.operator(operation), [a, b, c]).0);
        match node.op {
            Op::Apply(operation) => operate(operation),
            Op::Neg => a ^ format.sign_bit(),
            Op::Abs => a & !format.sign_bit(),
            Op::Exponent => {
                let field = (a & format.infinity()) >> format.fraction_bits();
                node.mode.encode(field as f64 - f64::from(format.bias()))
            }
            Op::Significand => (a & !format.sign_bit() & !format.infinity()) | node.mode.encode(1.0),
            Op::Compare(comparison) => (operate(Operation::Compare) & comparison.mask() != 0).into(),
            Op::And => a & b,
            Op::Or => a | b,
            Op::Not => a ^ 1,
            Op::Select => [c, b][a as usize],
            op => unreachable!("{op:?} is not among a lowered formula's operations"),
        }
    }
}
