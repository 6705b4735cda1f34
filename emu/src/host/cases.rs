//! Random cases with their types erased, for `verify`.

use rand::SeedableRng;
use rand::seq::IndexedRandom;

use super::{Driver, Engine, LinkError, Random};

/// One of `choices`, for a driver's random cases.
pub(crate) fn pick<T: Copy, const N: usize>(random: &mut Random, choices: [T; N]) -> T {
    *choices.choose(random).expect("there is a choice")
}

/// Numbered cases of some kernel.
pub trait Cases: Sync {
    /// How many there are.
    fn count(&self) -> usize;

    /// One of them, for a person.
    fn describe(&self, case: usize) -> String;

    /// Computes the cases `picks` as one batch. Two texts are equal only if the results are, bit for bit.
    fn results(&self, picks: &[usize], engine: Engine) -> Result<Vec<String>, LinkError>;

    /// Whether each case is within its bound of the textbook, or `None` if a status stands for either result.
    fn within_bounds(&self) -> Vec<Option<Result<(), String>>>;
}

pub(crate) struct Drawn<'a, D: Driver> {
    driver: &'a D,
    inputs: Vec<D::Input>,
}

impl<'a, D: Driver> Drawn<'a, D> {
    pub fn new(driver: &'a D, seed: u64, count: usize) -> Self {
        Self { driver, inputs: driver.random(&mut Random::seed_from_u64(seed), count) }
    }
}

impl<D: Driver> Cases for Drawn<'_, D> {
    fn count(&self) -> usize {
        self.inputs.len()
    }

    fn describe(&self, case: usize) -> String {
        self.driver.describe(&self.inputs[case])
    }

    fn results(&self, picks: &[usize], mut engine: Engine) -> Result<Vec<String>, LinkError> {
        let inputs: Vec<_> = picks.iter().map(|&case| self.inputs[case].clone()).collect();
        let results = self.driver.compute(&mut engine, &inputs)?.into_iter();
        Ok(results
            .map(|result| result.map_or_else(|fault| fault.status().to_owned(), |it| format!("{it:x?}")))
            .collect())
    }

    fn within_bounds(&self) -> Vec<Option<Result<(), String>>> {
        itertools::izip!(&self.inputs, self.driver.values(&self.inputs), self.driver.golden(&self.inputs))
            .map(|(input, output, golden)| Some(self.driver.check(input, &output.ok()?, &golden.ok()?)))
            .collect()
    }
}
