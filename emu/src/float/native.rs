//! The processor's own arithmetic, where it gives the same bits.

use quantrtl_gen::format::{Flags, Format, Mode, Rounding};
use quantrtl_gen::operator::{Operation, Relation};

/// Which of the processor's types stands in for a mode.
#[derive(Clone, Copy, Debug)]
pub(super) enum Native {
    Double,
    Single,
    None,
}

/// Computes in `$float`, and gives up on whatever modes disagree about: NaNs, and numbers that are subnormal or may
/// have been rounded up from one. Those are tested beside the arithmetic, so they add nothing to its latency.
macro_rules! evaluate_in {
    ($float:ty, $bits:ty, $operation:expr, $operands:expr) => {{
        let [a, b, c]: [u128; 3] = $operands;
        let (a, b, c) =
            (<$float>::from_bits(a as $bits), <$float>::from_bits(b as $bits), <$float>::from_bits(c as $bits));
        let plain = |x: $float| x.abs() > <$float>::MIN_POSITIVE || x == 0.0;
        let (y, agreed) = match $operation {
            Operation::Add => (a + b, plain(b)),
            Operation::Mul => (a * b, plain(b)),
            Operation::Div => (a / b, plain(b)),
            Operation::Fma => (a.mul_add(b, c), plain(b) && plain(c)),
            Operation::Sqrt => (a.sqrt(), true),
            Operation::Max if a != b => (if a < b { b } else { a }, plain(b)),
            Operation::Compare if a != b && plain(a) && plain(b) => {
                return Some(if a < b { Relation::Less } else { Relation::Greater }.mask());
            }
            _ => return None,
        };
        (agreed && plain(a) && plain(y)).then_some(y.to_bits().into())
    }};
}

impl Native {
    #[inline]
    pub fn of(mode: Mode) -> Self {
        match (mode.format, mode.rounding) {
            (Format::F64, Rounding::NearestEven) => Self::Double,
            (Format::F32, Rounding::NearestEven) => Self::Single,
            _ => Self::None,
        }
    }

    /// The result, unless it takes software to get it.
    #[inline(always)]
    pub fn evaluate(self, operation: Operation, operands: [u128; 3]) -> Option<u128> {
        match self {
            Self::Double => evaluate_in!(f64, u64, operation, operands),
            Self::Single => evaluate_in!(f32, u32, operation, operands),
            Self::None => None,
        }
    }
}

/// A finite sum or difference in IEEE binary64, with its flags. It can only be inexact, and then taking the larger
/// operand away again, which is exact, does not leave the other.
#[inline(always)]
pub(super) fn flagged_sum(operation: Operation, mode: Mode, [a, b, _]: [u128; 3]) -> Option<(u128, Flags)> {
    let (a, b) = (f64::from_bits(a as u64), f64::from_bits(b as u64));
    let b = match operation {
        Operation::Add if mode == Mode::ieee(Format::F64) => b,
        Operation::Sub if mode == Mode::ieee(Format::F64) => -b,
        _ => return None,
    };
    let y = a + b;
    let is_exact = (y - a == b) & (y - b == a);
    y.is_finite().then_some((y.to_bits().into(), if is_exact { Flags::NONE } else { Flags::INEXACT }))
}

#[cfg(test)]
mod tests {
    use quantrtl_gen::operator::Operator;

    use super::*;
    use crate::float::{Stimuli, in_software};

    #[test]
    fn a_sum_raises_the_flags_that_software_does() {
        let mode = Mode::ieee(Format::F64);
        for operation in [Operation::Add, Operation::Sub] {
            let cases = Stimuli::new(Operator::new(operation, mode), 1).take(50_000);
            let sums = cases.filter_map(|operands| Some((operands, flagged_sum(operation, mode, operands)?)));
            let agreed = sums.inspect(|&(it, sum)| assert_eq!(sum, in_software(operation, mode, it), "{it:x?}"));
            assert!(agreed.count() > 30_000);
        }
    }

    #[test]
    fn the_processor_agrees_with_software() {
        use Operation::*;
        for ieee in [Format::F32, Format::F64].map(Mode::ieee) {
            for mode in [ieee, ieee.flushed(), ieee.non_negative(), ieee.flushed().non_negative()] {
                for operation in [Add, Mul, Div, Fma, Sqrt, Max, Compare] {
                    let mut taken = 0;
                    for operands in Stimuli::new(Operator::new(operation, mode), 1).take(10_000) {
                        let Some(y) = Native::of(mode).evaluate(operation, operands) else { continue };
                        assert_eq!(y, in_software(operation, mode, operands).0, "{operation:?} {mode} {operands:x?}");
                        taken += 1;
                    }
                    assert!(taken > 2_000, "{operation:?} {mode}: only {taken} results were native");
                }
            }
        }
    }
}
