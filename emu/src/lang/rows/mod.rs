//! The driver of maps and pairwise sums. A case is one row; the rows `j` of a sum belong to the driver.

mod table;

use std::convert::Infallible;

use itertools::Itertools;
use quantrtl_gen::lang::{At, Compiled, Pattern, Protocol};
use rayon::prelude::*;
pub(super) use table::open;

use super::beats::Jobs;
use super::numbers::rides_in_binary64;
use super::strips::{Machine, STRIP, aligned};
use super::{Numbers, direct, random};
use crate::host::{Driver, Fault, Link, LinkError, Outcome, Random};

type Results = Vec<Outcome<Numbers>>;

/// Computes a map or a pairwise sum. A row holds a number for each input, in the order of the source.
#[derive(Clone, Debug)]
pub struct Rows {
    kernel: Compiled,
    others: Vec<Vec<f64>>,
}

impl Rows {
    /// The driver of `kernel`. A pairwise sum runs over `others`, in their order; a map ignores them.
    pub fn new(kernel: &Compiled, others: Vec<Vec<f64>>) -> Self {
        let others = if kernel.program.pattern == Pattern::Map { Vec::new() } else { others };
        Self { kernel: kernel.clone(), others }
    }

    /// `compute` on the rows that have a number for each input, and a fault for any other.
    fn admitted<E>(
        &self,
        rows: &[Vec<f64>],
        compute: impl FnOnce(&[Vec<f64>]) -> Result<Results, E>,
    ) -> Result<Results, E> {
        let inputs = self.kernel.program.inputs.len();
        let fault = |what, row: &Vec<f64>| {
            (row.len() != inputs)
                .then(|| Fault::new("wrong length", format!("{what} has {} numbers for {inputs} inputs", row.len())))
        };
        if let Some(fault) = self.others.iter().find_map(|row| fault("a row j", row)) {
            return Ok(vec![Err(fault); rows.len()]);
        } else if rows.iter().all(|row| row.len() == inputs) {
            return compute(rows);
        }
        let mut results = compute(&rows.iter().filter(|row| row.len() == inputs).cloned().collect_vec())?.into_iter();
        Ok(rows.iter().filter_map(|row| fault("the row", row).map(Err).or_else(|| results.next())).collect())
    }

    fn is_map(&self) -> bool {
        self.kernel.program.pattern == Pattern::Map
    }

    /// The outputs for at most a strip of rows. `others` are the rows `j`, rounded and end to end.
    fn on_strip(&self, mut machine: Machine, rows: &[Vec<f64>], others: &[f64]) -> Vec<Numbers> {
        let (program, reads) = (&self.kernel.program, machine.reads.clone());
        let (mut memory, first) = aligned(reads.len() * STRIP);
        let starts = (0..reads.len()).map(|read| first + read * STRIP).collect_vec();
        let (theirs, own): (Vec<_>, Vec<_>) = reads.iter().zip(&starts).partition(|((_, at), _)| *at == At::Other);
        for (&(input, _), &start) in own {
            let strip = &mut memory[start..][..STRIP];
            strip.iter_mut().zip(rows.iter().cycle()).for_each(|(number, row)| *number = row[input]);
            machine.enter(program.inputs[input].mode, strip);
        }
        if self.is_map() {
            machine.run(&memory, &starts, rows.len());
        }
        for other in others.chunks(program.inputs.len()) {
            theirs.iter().for_each(|&(&(input, _), &start)| memory[start..][..STRIP].fill(other[input]));
            machine.run(&memory, &starts, rows.len());
        }
        let outputs = (0..program.outputs.len()).map(|output| machine.result(output, &memory, &starts)).collect_vec();
        (0..rows.len()).map(|row| Numbers::exact(outputs.iter().map(|strip| strip[row]).collect())).collect()
    }

    fn finite(&self, numbers: Numbers) -> Outcome<Numbers> {
        match numbers.values.iter().zip(&self.kernel.program.outputs).find(|(value, _)| !value.is_finite()) {
            Some((value, name)) => {
                let advice = "look for an overflow, a division by zero, or a root or logarithm of a negative number";
                Err(Fault::new(format!("{name} not finite"), format!("{name} is {value}; {advice}")))
            }
            None => Ok(numbers),
        }
    }

    fn of_bits(&self, patterns: Vec<u128>) -> Outcome<Numbers> {
        self.finite(Numbers::of_bits(&self.kernel.program, patterns))
    }

    fn patterns(&self, rows: &[Vec<f64>]) -> Vec<u128> {
        rows.iter().flat_map(|row| direct::entered::<u128>(&self.kernel.program, row)).collect()
    }

    fn by_textbook(&self, rows: &[Vec<f64>]) -> Results {
        let balls = direct::rows(&self.kernel.program, rows, &self.others);
        balls.into_iter().map(|balls| self.finite(Numbers::of_balls(balls))).collect()
    }

    fn unclocked(&self, rows: &[Vec<f64>]) -> Results {
        let program = &self.kernel.program;
        if !rides_in_binary64(program) {
            return direct::rows(program, rows, &self.others).into_iter().map(|it| self.of_bits(it)).collect();
        }
        let modes = program.inputs.iter().map(|input| input.mode).cycle();
        let others = self.patterns(&self.others);
        let others = modes.zip(others).map(|(mode, bits)| mode.decode(bits)).collect_vec();
        let machine = Machine::new(program);
        let numbers = rows.par_chunks(STRIP).flat_map_iter(|rows| self.on_strip(machine.clone(), rows, &others));
        numbers.map(|numbers| self.finite(numbers)).collect()
    }

    fn on_hardware(&self, link: &mut dyn Link, rows: &[Vec<f64>]) -> Result<Results, LinkError> {
        let (mut jobs, outputs) = (Jobs::new(&self.kernel, link), self.kernel.program.outputs.len());
        if rows.is_empty() || (!self.is_map() && self.others.is_empty()) {
            return Ok(self.unclocked(rows));
        } else if self.is_map() {
            jobs.add(&[], &self.patterns(rows), rows.len().div_ceil(self.kernel.lanes as usize))?;
        } else {
            let others = self.patterns(&self.others);
            for own in rows.chunks(Protocol::most_own(&self.kernel)?) {
                jobs.add(&[own.len()], &[&self.patterns(own)[..], &others].concat(), own.len())?;
            }
        }
        Ok(jobs.finish()?.chunks(outputs).take(rows.len()).map(|patterns| self.of_bits(patterns.to_vec())).collect())
    }
}

impl Driver for Rows {
    type Input = Vec<f64>;
    type Output = Numbers;

    const WORK: &'static str = "evaluations";

    fn golden(&self, rows: &[Vec<f64>]) -> Results {
        let Ok(results) = self.admitted::<Infallible>(rows, |rows| Ok(self.by_textbook(rows)));
        results
    }

    fn values(&self, rows: &[Vec<f64>]) -> Results {
        let Ok(results) = self.admitted::<Infallible>(rows, |rows| Ok(self.unclocked(rows)));
        results
    }

    fn over(&self, link: &mut dyn Link, rows: &[Vec<f64>]) -> Result<Results, LinkError> {
        self.admitted(rows, |rows| self.on_hardware(link, rows))
    }

    fn work(&self, rows: &[Vec<f64>]) -> u64 {
        rows.len() as u64 * if self.is_map() { 1 } else { self.others.len() as u64 }
    }

    fn check(&self, _: &Vec<f64>, numbers: &Numbers, golden: &Numbers) -> Result<(), String> {
        numbers.check(golden, &self.kernel.program.outputs)
    }

    fn random(&self, random: &mut Random, count: usize) -> Vec<Vec<f64>> {
        let inputs = &self.kernel.program.inputs;
        let mut row = || inputs.iter().map(|input| random::testing(random, input, 6 * inputs.len())).collect();
        (0..count).map(|_| row()).collect()
    }

    fn quick_count(&self) -> usize {
        if self.is_map() { 50 } else { 20 }
    }
}
