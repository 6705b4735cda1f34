//! The results of one case.

use quantrtl_gen::format::{Format, Mode};
use quantrtl_gen::lang::Program;

use super::ball::Ball;

/// A row's outputs, or a grid's cells field by field.
#[derive(Clone, Debug, PartialEq)]
pub struct Numbers {
    /// The nearest binary64 to each.
    pub values: Vec<f64>,
    /// What else is known about each.
    pub detail: Detail,
}

/// What binary64 does not say about some [`Numbers`].
#[derive(Clone, Debug, PartialEq)]
pub enum Detail {
    /// Nothing: they are exact.
    None,
    /// Their bit patterns, from a kernel with a format beyond binary64.
    Bits(Vec<u128>),
    /// From `golden`: how far the hardware's results can be from them. It is infinite where an overflow, an invalid
    /// operation or a comparison too close to call leaves nothing to promise.
    Bounds(Vec<f64>),
}

/// Whether binary64 holds every value of `program`.
pub(super) fn rides_in_binary64(program: &Program) -> bool {
    let modes = program.lowered.nodes.iter().map(|node| node.mode);
    modes.chain(program.inputs.iter().map(|input| input.mode)).all(|mode| mode.format.is_within(Format::F64))
}

impl Numbers {
    pub(super) fn exact(values: Vec<f64>) -> Self {
        Self { values, detail: Detail::None }
    }

    /// From bit patterns, in equal shares for each output of `program`.
    pub(super) fn of_bits(program: &Program, mut patterns: Vec<u128>) -> Self {
        let share = patterns.len() / program.outputs.len();
        let modes = program.output_modes().flat_map(|mode| std::iter::repeat_n(mode, share));
        let decode = |(mode, pattern): (Mode, &mut u128)| {
            *pattern = mode.format.canonical(*pattern);
            mode.decode(*pattern)
        };
        let values = modes.zip(&mut patterns).map(decode).collect();
        Self { values, detail: if rides_in_binary64(program) { Detail::None } else { Detail::Bits(patterns) } }
    }

    pub(super) fn of_balls(balls: Vec<Ball>) -> Self {
        let (values, bounds) = balls.into_iter().map(|ball| (ball.value, ball.error)).unzip();
        Self { values, detail: Detail::Bounds(bounds) }
    }

    /// Holds each number to its bound around `golden`. `names` share the numbers equally.
    pub(super) fn check(&self, golden: &Self, names: &[String]) -> Result<(), String> {
        let Detail::Bounds(bounds) = &golden.detail else { return Err("these results are not golden's".into()) };
        for (index, (ours, theirs, bound)) in itertools::izip!(&self.values, &golden.values, bounds).enumerate() {
            let error = (ours - theirs).abs();
            if bound.is_finite() && (error > *bound || error.is_nan()) {
                let name = &names[index * names.len() / bounds.len()];
                return Err(format!("{name} {ours:?} is {error:.1e} from {theirs:?}, and the bound is {bound:.1e}"));
            }
        }
        Ok(())
    }
}
