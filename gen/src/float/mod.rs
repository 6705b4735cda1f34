//! The logic of the IEEE 754 operators, in any [`Mode`](crate::format::Mode).
//!
//! Each operator is written without registers, as the textbook's steps: `unpack` the operands, compute an
//! `Unrounded` result and its `Special` cases, then `round_and_pack`. The cheaper modes use the same steps, in
//! which what they lack is a constant that folds away.
//!
//! ```
//! use quantrtl_gen::device::Target;
//! use quantrtl_gen::format::{Format, Mode};
//! use quantrtl_gen::netlist::Library;
//! use quantrtl_gen::operator::{Operation, Operator};
//! use quantrtl_gen::{float, verilog};
//!
//! let add = Operator::new(Operation::Add, Mode::ieee(Format::BF16)).with_flags();
//! let module = Library::build(Target::default(), |library| float::operator(library, add))?;
//! assert!(verilog::print("adder", &module)[0].text.contains("output wire [15:0] y"));
//! # Ok::<(), quantrtl_gen::netlist::Error>(())
//! ```

mod add;
mod compare;
mod convert;
mod div;
mod exponent;
mod fma;
mod integer;
mod logic;
mod mul;
mod naming;
mod normalize;
mod round;
mod shift;
mod sqrt;
mod tiling;
mod unpack;

use std::sync::Arc;

pub(crate) use exponent::Exponent;
use integer::accumulate;
pub(crate) use integer::multiply;
pub use logic::Logic;
pub(crate) use logic::negated;
pub(crate) use round::{Outcome, Special, Unrounded, round_and_pack};
pub(crate) use shift::Sticky;
pub(crate) use unpack::{Unpacked, unpack};

use crate::function;
use crate::netlist::{Builder, Library, Module};
use crate::operator::{Operation, Operator};

/// The pipeline that computes `operator`, with the ports `a`, `b`, `c`, `y` and `flags` as far as it has them.
pub fn operator(library: &Library, operator: Operator) -> Arc<Module> {
    library.pipeline(&naming::name(operator), operator, |m| {
        m.about(naming::purpose(operator));
        m.mark_cell(operator);
        m.mark_unit();
        let Outcome { y, flags } = describe(m, operator);
        m.output("y", y);
        if operator.flags {
            m.output("flags", flags);
        }
    })
}

fn describe<'m>(m: &'m Builder<'m>, operator: Operator) -> Outcome<'m> {
    let names = &Operator::OPERANDS[..operator.arity()];
    let ports: Vec<_> = names.iter().map(|name| m.input(name, operator.operand_width())).collect();
    let operand = |index: usize| unpack(ports[index], operator.operand_mode(), names[index]);
    let mode = operator.mode;
    match operator.operation {
        Operation::Add => add::add(operand(0), operand(1), mode),
        Operation::Sub => add::add(operand(0), -operand(1), mode),
        Operation::Mul => mul::mul(operand(0), operand(1), mode),
        Operation::Fma => fma::fma(operand(0), operand(1), operand(2), mode),
        Operation::Div => div::div(operand(0), operand(1), mode),
        Operation::Sqrt => sqrt::sqrt(operand(0), mode),
        Operation::Compare => compare::compare(operand(0), operand(1), mode),
        Operation::Min => compare::extreme(operand(0), operand(1), mode, false),
        Operation::Max => compare::extreme(operand(0), operand(1), mode, true),
        Operation::Convert(_) => convert::convert(operand(0), mode),
        Operation::FromInteger(integer) => convert::from_integer(ports[0], integer, mode),
        Operation::ToInteger(integer) => convert::to_integer(operand(0), integer, mode),
        Operation::Exp => function::describe::<function::Exp>(operand(0)),
        Operation::NormCdf => function::describe::<function::NormCdf>(operand(0)),
        Operation::NormTail => function::describe_tail(operand(0)),
    }
}
