//! Scalar arithmetic, as a vector of one lane.

use quantrtl_gen::arith::{Arith, Math};
use quantrtl_gen::format::{Format, Mode};
use quantrtl_gen::operator::{Operation, Operator};

use super::{Lanes, Tails};
use crate::float::{Scalar, evaluate};

impl Lanes for Scalar {
    const LANES: usize = 1;
    type Other = Self;
    type Plain = Self;

    fn in_mode(&self, mode: Mode) -> Self {
        Self::new(mode)
    }

    fn plain(&self) -> Self {
        *self
    }

    fn load(&self, numbers: &[f64]) -> u128 {
        self.convert(numbers[0].to_bits().into(), Mode::ieee(Format::F64))
    }

    fn store(&self, value: u128, numbers: &mut [f64]) {
        numbers[0] = self.mode().decode(value);
    }

    #[inline]
    fn pack(&self, mut bits: impl FnMut(usize) -> u128) -> u128 {
        bits(0)
    }

    #[inline]
    fn unpack(&self, value: u128, mut bits: impl FnMut(usize, u128)) {
        bits(0, self.mode().format.canonical(value));
    }

    #[inline]
    fn mask(&self, flag: bool) -> u32 {
        flag.into()
    }

    fn normal_tails(&self, _: &Tails, values: &mut [u128]) {
        let operator = Operator::new(Operation::NormTail, self.mode());
        values.iter_mut().for_each(|value| *value = evaluate(operator, [*value, 0, 0]).0);
    }
}
