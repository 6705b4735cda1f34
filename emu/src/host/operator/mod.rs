//! The driver of the operators: bit patterns in, bit patterns out.

mod studied;
mod textbook;

use itertools::Itertools;
use quantrtl_gen::format::Flags;
use quantrtl_gen::operator::Operator;
use quantrtl_gen::stream::Layout;
use rand::Rng;
use rayon::prelude::*;

use super::table::{Column, Row, Value};
use super::{Driver, HostError, Inputs, Link, LinkError, Outcome, Random, Tabular};
use crate::bench::Beats;
use crate::float::{Stimuli, evaluate};

const FLAG_BITS: u32 = 5;
/// Far more cycles than any operator's latency.
const PATIENCE: u64 = 1 << 12;

/// What an operator gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    /// The result's bits.
    pub y: u128,
    /// The exceptions. The textbook knows none.
    pub flags: Option<Flags>,
}

impl Driver for Operator {
    /// `a`, `b` and `c`. Those that the operator does not take are ignored.
    type Input = [u128; 3];
    type Output = Answer;

    const WORK: &'static str = "operations";

    fn golden(&self, inputs: &[[u128; 3]]) -> Vec<Outcome<Answer>> {
        inputs.iter().map(|&operands| Ok(Answer { y: textbook::compute(*self, operands)?, flags: None })).collect()
    }

    fn values(&self, inputs: &[[u128; 3]]) -> Vec<Outcome<Answer>> {
        let results = inputs.par_iter().with_min_len(1024).map(|&operands| evaluate(*self, operands));
        results.map(|(y, flags)| Ok(Answer { y, flags: Some(flags) })).collect()
    }

    fn over(&self, link: &mut dyn Link, inputs: &[[u128; 3]]) -> Result<Vec<Outcome<Answer>>, LinkError> {
        let names = &Self::OPERANDS[..self.arity()];
        let request = Layout::packed(names.iter().map(|&name| (name, self.operand_width())));
        let reply = Layout::packed([("y", self.result_width()), ("flags", if self.flags { FLAG_BITS } else { 0 })]);
        let mut requests = Beats::zeros(request.width() as usize, inputs.len());
        for (beat, &operands) in requests.words_mut().zip(inputs) {
            request.fields().iter().zip(operands).for_each(|(field, operand)| field.write(beat, operand));
        }
        let [y, flags] = ["y", "flags"].map(|name| reply.field(name));
        let answer = |beat| Ok(Answer { y: y.read(beat), flags: Some(Flags(flags.read(beat) as u8)) });
        Ok(link.exchange(requests, inputs.len(), PATIENCE)?.words().map(answer).collect())
    }

    fn work(&self, inputs: &[[u128; 3]]) -> u64 {
        inputs.len() as u64
    }

    fn check(&self, operands: &[u128; 3], answer: &Answer, golden: &Answer) -> Result<(), String> {
        textbook::check(*self, *operands, answer.y, golden.y)
    }

    fn random(&self, random: &mut Random, count: usize) -> Vec<[u128; 3]> {
        Stimuli::new(*self, random.random()).take(count).collect()
    }

    fn quick_count(&self) -> usize {
        500
    }

    fn describe(&self, operands: &Self::Input) -> String {
        format!("{operands:x?}")
    }
}

impl Tabular for Operator {
    type Kernel = Self;

    const HAS_STATUS: bool = false;

    fn open(operator: &Self, _: &Inputs) -> Result<Self, HostError> {
        Ok(*operator)
    }

    fn example(&self) -> String {
        let digits = self.operand_width().div_ceil(4) as usize;
        let hex = |value| format!("{:0digits$x}", textbook::operand(*self, value));
        let rows = [[1.0, 2.0, 3.0], [0.1, 3.0, -0.3], [-2.5, 0.0, 1.0], [7.0, 7.0, f64::INFINITY]];
        let rows = rows.iter().map(|row| row[..self.arity()].iter().copied().map(hex).join(","));
        [Self::OPERANDS[..self.arity()].join(",")].into_iter().chain(rows).join("\n")
    }

    fn columns(&self) -> Vec<Column<'_>> {
        Self::OPERANDS[..self.arity()].iter().copied().map(Column::required).collect()
    }

    fn read(&self, row: Row, _: usize) -> Outcome<[u128; 3]> {
        let mut operands = [0; 3];
        for (column, operand) in operands.iter_mut().enumerate().take(self.arity()) {
            *operand = row.get(column).hex(self.operand_width())?;
        }
        Ok(operands)
    }

    fn results(&self) -> Vec<&str> {
        vec!["y", "flags"]
    }

    fn write(&self, answer: &Answer, mut cell: impl FnMut(Value)) {
        cell(Value::Hex(answer.y, self.result_width()));
        cell(answer.flags.map_or(Value::Empty, |flags| Value::Hex(flags.0.into(), FLAG_BITS)));
    }
}
