//! The kernel language, from a source to every engine and back end.

mod arithmetic;
mod examples;
mod grids;
mod libraries;
mod random;
mod rates;

use quantrtl_emu::host::{Driver, Random, Simulated};
use quantrtl_emu::lang::{Evolution, Grid, Rows, Stencil};
use quantrtl_gen::design::{Design, Settings, Source};
use quantrtl_gen::lang::Compiled;
use rand::{Rng, SeedableRng};

type Keys<'a> = &'a [(&'a str, &'a str)];

fn example(name: &str, keys: Keys) -> Design {
    Design::new(format!("{}/../examples/{name}.kernel", env!("CARGO_MANIFEST_DIR")), keys).unwrap()
}

fn design(source: &str, keys: Keys) -> Design {
    let settings = Settings::of_source(Source::new("test.kernel", source));
    let settings = keys.iter().fold(settings, |settings, (key, value)| settings?.with(key, value));
    settings.and_then(Settings::design).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

fn kernel(design: &Design) -> &Compiled {
    design.kernel().unwrap()
}

fn stencil(design: &Design) -> Stencil {
    Stencil::new(kernel(design)).unwrap()
}

fn cycles(design: &Design) -> Simulated {
    Simulated::cycles(&design.build().unwrap()).unwrap()
}

/// `count` numbers from 0 to 1.
fn noise(seed: u64, count: usize) -> Vec<f64> {
    Random::seed_from_u64(seed).random_iter().take(count).collect()
}

fn noisy(shape: [usize; 3], fields: usize, steps: u32) -> [Evolution; 1] {
    [Evolution { grid: Grid::new(shape, noise(1, fields * shape.iter().product::<usize>())).unwrap(), steps }]
}

/// The outputs of each row, all of which must be finite.
fn outputs(design: &Design, rows: &[Vec<f64>]) -> Vec<Vec<f64>> {
    Rows::new(kernel(design), rows.to_vec()).values(rows).into_iter().map(|row| row.unwrap().values).collect()
}

#[test]
fn a_row_of_the_wrong_length_fails_alone() {
    let map = design("map input a, b output y = a - b", &[("format", "f16")]);
    let (driver, rows) = (Rows::new(kernel(&map), Vec::new()), [vec![], vec![1.0; 4], vec![5.0, 3.0]]);
    for results in [driver.golden(&rows), driver.values(&rows), driver.over(&mut cycles(&map), &rows).unwrap()] {
        assert!(results[..2].iter().all(|it| it.as_ref().is_err_and(|fault| fault.status() == "wrong length")));
        assert_eq!(results[2].as_ref().unwrap().values, [2.0]);
    }
    let sum = design("pairwise input a output y += a[j]", &[]);
    let results = Rows::new(kernel(&sum), vec![vec![1.0, 2.0]]).values(&[vec![1.0]]);
    assert_eq!(results[0].clone().unwrap_err().to_string(), "a row j has 2 numbers for 1 inputs");
}
