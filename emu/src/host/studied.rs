//! What a study asks of a driver. Every answer has a default, so `impl Studied for MyDriver {}` is enough.

use super::table::{Row, Value};
use super::{Inputs, Outcome, Tabular, run};

/// How a kernel is studied, where the user does not say.
#[derive(Clone, Debug)]
pub struct Survey {
    /// The workload. Without a main table it is the driver's example.
    pub inputs: Inputs,
    /// Keys that suit a full chip better than the preset's defaults do.
    pub keys: &'static [(&'static str, &'static str)],
    /// Keys to sweep, and their values as `--sweep` takes them.
    pub axes: &'static [(&'static str, &'static str)],
    /// The worst error allowed in some figures.
    pub tolerance: &'static [(&'static str, f64)],
    /// The keys of the model itself, such as `steps`, which the textbook obeys too. A driver that names any has
    /// [`Studied::converged`] values.
    pub model_keys: &'static [&'static str],
    /// A switch that adds figures at a price, such as `greeks`.
    pub optional: Option<&'static str>,
    /// The most rows on which to compute a costly figure that no tolerance depends on.
    pub sampled_rows: usize,
    /// What errors are broken down by.
    pub facets: &'static [Facet],
}

impl Default for Survey {
    fn default() -> Self {
        Self {
            inputs: Inputs::default(),
            keys: &[],
            axes: &[("format", "f64,e5..8m7,e5..8m10..22/3,e5..8m23,e5..8m28..44/8,e11m44")],
            tolerance: &[],
            model_keys: &[],
            optional: None,
            sampled_rows: 1000,
            facets: &[],
        }
    }
}

/// A number that describes a case, such as its time to expiry, cut into bands.
#[derive(Clone, Copy, Debug)]
pub struct Facet {
    /// What it is.
    pub name: &'static str,
    /// Each band's label and the most that it holds, in rising order. The last takes all that is left.
    pub bands: &'static [(&'static str, f64)],
}

impl Facet {
    /// The index of the band that holds `value`.
    pub fn band(&self, value: f64) -> usize {
        self.bands.partition_point(|&(_, most)| most < value).min(self.bands.len() - 1)
    }
}

/// A driver whose results can be compared across designs.
pub trait Studied: Tabular {
    /// The study that `quantrtl study` makes of it.
    fn survey(&self) -> Survey {
        Survey::default()
    }

    /// Reads a row of a workload, which must mean the same in every format.
    fn read_case(&self, row: Row, variant: usize) -> Outcome<Self::Input> {
        self.read(row, variant)
    }

    /// The names of the figures whose errors are measured: the results, and the last column of any second table.
    fn figure_names(&self) -> Vec<&str> {
        self.results().into_iter().chain(run::extra_columns::<Self>().and_then(<[_]>::last).copied()).collect()
    }

    /// Calls `figure` with an index into [`Studied::figure_names`] and a number. A figure may have many numbers.
    fn figures(&self, input: &Self::Input, output: &Self::Output, mut figure: impl FnMut(usize, f64)) {
        let mut numbers = |index, value: Value| match value {
            Value::Number(number) => figure(index, number),
            Value::Numbers(numbers) => numbers.iter().for_each(|&number| figure(index, number)),
            Value::Empty | Value::Hex(..) | Value::Text(_) => {}
        };
        let mut index = 0;
        self.write(output, |value| {
            numbers(index, value);
            index += 1;
        });
        self.write_extra(input, output, |line| line.last().into_iter().for_each(|&value| numbers(index, value)));
    }

    /// The value of each of [`Survey::facets`] for a case.
    fn facets(&self, _input: &Self::Input) -> Vec<f64> {
        Vec::new()
    }

    /// What the textbook tends to as its [`Survey::model_keys`] grow.
    fn converged(&self, inputs: &[Self::Input]) -> Vec<Outcome<Self::Output>> {
        self.golden(inputs)
    }

    /// Cases that take the `cycles` engine a few seconds, and as many cycles for each unit of work as `inputs` do.
    /// It is up to `times` as long, for a design with many channels.
    fn sample(&self, inputs: &[Self::Input], times: usize) -> Vec<Self::Input> {
        spread(inputs.len(), 64 * times * self.quick_count()).into_iter().map(|index| inputs[index].clone()).collect()
    }
}

/// At most `most` of the numbers below `count`, in order. They are evenly spread, and in step with no period.
pub fn spread(count: usize, most: usize) -> Vec<usize> {
    // Multiples of the golden ratio fill 0..1 more evenly than any others do.
    let mut picks: Vec<usize> = (0..count).collect();
    picks.sort_unstable_by_key(|&index| (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    picks.truncate(most);
    picks.sort_unstable();
    picks
}
