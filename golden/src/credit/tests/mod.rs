//! The pricer against published figures, against other methods, and on awkward input.

mod curves;
mod methods;
mod prices;

use super::legs::{Schedule, payment_dates};
use super::*;

/// A pool from each name's notional, recovery and hazard.
fn pool_of(names: &[(f64, f64, f64)]) -> Pool {
    let names = names.iter().enumerate().map(|(index, &(notional, recovery, hazard))| Name {
        name: format!("n{index}"),
        notional,
        recovery,
        quote: Quote::hazard(hazard).unwrap(),
    });
    Pool::new(names.collect()).unwrap()
}

fn price_with(model: Model, pool: &Pool, terms: Terms) -> Result<Price, CreditError> {
    Market::new(pool, terms.rate, model)?.price(&Tranche::new(terms)?)
}

fn price(pool: &Pool, terms: Terms) -> Price {
    price_with(Model::default(), pool, terms).unwrap()
}

/// Five years at a rate of 5%.
fn five_years(attach: f64, detach: f64, correlation: f64) -> Terms {
    Terms::flat(attach, detach, 5.0, 0.05, correlation)
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}
