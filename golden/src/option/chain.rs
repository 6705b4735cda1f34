//! Made-up option chains that look like listed ones, for examples and benchmarks.

use libm::{exp, exp10, round, sqrt};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Contract, Kind, Terms};

/// The days to each of an underlying's expiries: one is drawn from each range.
const EXPIRY_DAYS: [(u32, u32); 4] = [(7, 30), (31, 91), (92, 182), (183, 365)];
/// Strikes at an expiry, each in its own slice of the range.
const STRIKES: u32 = 5;
/// How far from the spot strikes reach, in standard deviations.
const REACH: f64 = 1.5;

/// Endless American options, the same for the same `seed`: a call and then a put at each of five strikes and four
/// expiries of one underlying after another. Expiries run from a week to a year, strikes lie within 1.5 standard
/// deviations of the spot, rates are 1% to 6%, vols about 12% to 60% with a skew, and half the underlyings pay a
/// dividend of up to 4%.
pub fn realistic_chain(seed: u64) -> impl Iterator<Item = Contract> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    std::iter::repeat_with(move || one_underlying(&mut rng)).flatten()
}

fn one_underlying(rng: &mut impl Rng) -> Vec<Contract> {
    let spot = to_places(exp(rng.random_range(3.0..6.2)), 2);
    let rate = to_places(rng.random_range(0.01..0.06), 4);
    let dividend = if rng.random() { to_places(rng.random_range(0.0..0.04), 4) } else { 0.0 };
    let level = rng.random_range(0.12..0.6);

    let mut contracts = Vec::new();
    for (first, last) in EXPIRY_DAYS {
        let years = to_places(f64::from(rng.random_range(first..=last)) / 365.0, 6);
        for slice in 0..STRIKES {
            let deviations = REACH * (2.0 * (f64::from(slice) + rng.random::<f64>()) / f64::from(STRIKES) - 1.0);
            let vol = to_places(level * (1.0 - 0.06 * deviations + 0.02 * deviations * deviations), 4);
            let strike = to_places(spot * exp(deviations * vol * sqrt(years)), 2);
            contracts.extend([Kind::Call, Kind::Put].map(|kind| {
                Contract::new(Terms { dividend, ..Terms::american(kind, spot, strike, years, rate, vol) })
                    .expect("every range above is of valid terms")
            }));
        }
    }
    contracts
}

fn to_places(value: f64, places: u32) -> f64 {
    let scale = exp10(places.into());
    round(value * scale) / scale
}
