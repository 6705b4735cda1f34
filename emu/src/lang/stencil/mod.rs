//! The driver of stencils. A case is a grid and a number of steps.

mod boxes;
mod chip;
mod grid;
mod host;
mod npy;
mod sweep;

pub use grid::{Grid, GridError};
pub(super) use host::open;
use itertools::Itertools;
use quantrtl_gen::lang::{Compiled, Input, Pattern};
use rand::Rng;

use super::numbers::rides_in_binary64;
use super::{Numbers, direct, random};
use crate::host::{Driver, Fault, Link, LinkError, Outcome, Random};

/// A grid, and how far to take it.
#[derive(Clone, Debug, PartialEq)]
pub struct Evolution {
    /// The cells at the start.
    pub grid: Grid,
    /// The time steps.
    pub steps: u32,
}

/// Computes a stencil. Its results are the cells after the last step, in the order of the grid's.
#[derive(Clone, Debug)]
pub struct Stencil {
    kernel: Compiled,
    dimensions: usize,
    periodic: bool,
}

impl Stencil {
    /// The driver of `kernel`, if that is a stencil.
    pub fn new(kernel: &Compiled) -> Option<Self> {
        let Pattern::Stencil { dimensions, periodic } = kernel.program.pattern else { return None };
        Some(Self { kernel: kernel.clone(), dimensions, periodic })
    }

    /// Whether `grid` suits the stencil.
    pub fn accepts(&self, grid: &Grid) -> Outcome<()> {
        let (program, shape) = (&self.kernel.program, grid.shape());
        if grid.fields() != program.inputs.len() || shape[..3 - self.dimensions].iter().any(|&size| size > 1) {
            return Err(Fault::new("wrong shape", "the grid's axes or fields are not those of the stencil"));
        }
        match shape.into_iter().zip(program.radius()).find(|&(size, radius)| !self.periodic && size <= 2 * radius) {
            Some((size, radius)) => {
                let least = 2 * radius + 1;
                Err(Fault::new("too small", format!("an axis of {size} cells is all edge; it needs at least {least}")))
            }
            None => Ok(()),
        }
    }

    fn each(&self, cases: &[Evolution], compute: impl Fn(&Evolution) -> Numbers) -> Vec<Outcome<Numbers>> {
        cases.iter().map(|case| self.accepts(&case.grid).map(|()| compute(case))).collect()
    }

    /// A grid with as many of `sizes` as the stencil has axes, and a number from `draw` for each field of each cell.
    fn filled(&self, sizes: [usize; 3], draw: impl FnMut(&Input) -> f64) -> Grid {
        let shape = [0, 1, 2].map(|axis| if axis + self.dimensions < 3 { 1 } else { sizes[axis] });
        let inputs =
            self.kernel.program.inputs.iter().flat_map(|input| std::iter::repeat_n(input, shape.iter().product()));
        Grid::new(shape, inputs.map(draw).collect()).expect("the cells fill it")
    }
}

impl Driver for Stencil {
    type Input = Evolution;
    type Output = Numbers;

    const WORK: &'static str = "evaluations";

    fn golden(&self, cases: &[Evolution]) -> Vec<Outcome<Numbers>> {
        self.each(cases, |case| Numbers::of_balls(direct::stencil(&self.kernel.program, case)))
    }

    fn values(&self, cases: &[Evolution]) -> Vec<Outcome<Numbers>> {
        let program = &self.kernel.program;
        self.each(cases, |case| match rides_in_binary64(program) {
            true => Numbers::exact(sweep::evolve(program, self.periodic, case)),
            false => Numbers::of_bits(program, direct::stencil(program, case)),
        })
    }

    fn over(&self, link: &mut dyn Link, cases: &[Evolution]) -> Result<Vec<Outcome<Numbers>>, LinkError> {
        let (program, good) = (&self.kernel.program, cases.iter().filter(|case| self.accepts(&case.grid).is_ok()));
        let mut grids = good.map(|case| (case, direct::entered(program, case.grid.cells()))).collect_vec();
        let longest = grids.iter().map(|(case, _)| case.steps).max().unwrap_or(0);
        (0..longest).step_by(self.kernel.chain as usize).try_for_each(|done| self.pass(link, &mut grids, done))?;
        let mut results = grids.into_iter().map(|(_, cells)| Numbers::of_bits(program, cells));
        let result = |case: &Evolution| self.accepts(&case.grid).map(|()| results.next().expect("it was among them"));
        Ok(cases.iter().map(result).collect())
    }

    fn work(&self, cases: &[Evolution]) -> u64 {
        cases.iter().map(|case| case.grid.size() as u64 * u64::from(case.steps)).sum()
    }

    fn check(&self, _: &Evolution, numbers: &Numbers, golden: &Numbers) -> Result<(), String> {
        numbers.check(golden, &self.kernel.program.outputs)
    }

    /// Grids a little larger than the stencil. A periodic one may be smaller, so that it wraps more than once.
    fn random(&self, random: &mut Random, count: usize) -> Vec<Evolution> {
        let radius = self.kernel.program.radius();
        let mut case = || {
            let shape = [0, 1, 2].map(|axis| {
                let (least, spare) =
                    (if self.periodic { 1 } else { 2 * radius[axis] + 1 }, [2, 3, 12 / self.dimensions]);
                if axis + self.dimensions < 3 { 1 } else { least + random.random_range(0..=spare[axis]) }
            });
            let rarity = shape.iter().product::<usize>().max(2);
            let grid = self.filled(shape, |input| random::testing(random, input, rarity));
            Evolution { grid, steps: random.random_range(1..=5) }
        };
        (0..count).map(|_| case()).collect()
    }

    fn quick_count(&self) -> usize {
        [8, 4, 2][self.dimensions - 1]
    }
}
