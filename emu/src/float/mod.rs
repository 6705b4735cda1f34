//! Scalar arithmetic in any format: the bits and flags that the generated operators give.
//!
//! ```
//! use quantrtl_emu::float::evaluate;
//! use quantrtl_gen::format::{Flags, Format, Mode};
//! use quantrtl_gen::operator::{Operation, Operator};
//!
//! let mul = Operator::new(Operation::Mul, Mode::ieee(Format::F16)).with_flags();
//! assert_eq!(evaluate(mul, [0x07ff, 0x3800, 0]), (0x0400, Flags::UNDERFLOW | Flags::INEXACT));
//! ```

mod arithmetic;
mod compare;
mod convert;
mod exact;
mod function;
mod native;
mod number;
mod scalar;
mod stimuli;

use quantrtl_gen::format::{Flags, Mode};
use quantrtl_gen::function::{Exp, NormCdf};
use quantrtl_gen::operator::{Operation, Operator};

use native::Native;
use number::Number;
pub use scalar::Scalar;
pub use stimuli::Stimuli;

/// The outputs `y` and `flags` of `operator` for the operands `[a, b, c]`, of which it reads its own number. An
/// operator without a `flags` output reports none, which lets the processor's own arithmetic stand in for it.
#[inline(always)]
pub fn evaluate(operator: Operator, operands: [u128; 3]) -> (u128, Flags) {
    let Operator { operation, mode, flags } = operator;
    if flags {
        let sum = native::flagged_sum(operation, mode, operands);
        return sum.unwrap_or_else(|| in_software(operation, mode, operands));
    }
    let native = Native::of(mode).evaluate(operation, operands);
    (native.unwrap_or_else(|| in_software(operation, mode, operands).0), Flags::NONE)
}

#[inline(never)]
fn in_software(operation: Operation, mode: Mode, [a, b, c]: [u128; 3]) -> (u128, Flags) {
    let read = |bits| Number::read(mode, bits);
    let (bits, flags) = match operation {
        Operation::Add => arithmetic::add(mode, read(a), read(b)),
        Operation::Sub => arithmetic::add(mode, read(a), -read(b)),
        Operation::Mul => arithmetic::mul(mode, read(a), read(b)),
        Operation::Fma => arithmetic::fma(mode, read(a), read(b), read(c)),
        Operation::Div => arithmetic::div(mode, read(a), read(b)),
        Operation::Sqrt => arithmetic::sqrt(mode, read(a)),
        Operation::Convert(from) => convert::convert(mode, Number::read(from, a)),
        Operation::FromInteger(integer) => convert::from_integer(mode, integer, a),
        Operation::ToInteger(integer) => return convert::to_integer(mode, integer, read(a)),
        Operation::Compare => return compare::compare(mode, a, b),
        Operation::Min => return compare::extreme(mode, a, b, Ord::min),
        Operation::Max => return compare::extreme(mode, a, b, Ord::max),
        Operation::Exp => function::apply::<Exp>(mode, a),
        Operation::NormCdf => function::apply::<NormCdf>(mode, a),
        Operation::NormTail => function::normal_tail(mode, read(a)),
    };
    (mode.confine(bits), flags)
}
