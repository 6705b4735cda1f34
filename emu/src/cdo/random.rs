//! Small cases for testing. Each takes a few hundred cycles or a few thousand, whatever the design.

use std::sync::Arc;

use quantrtl_gen::cdo::Chip;
use quantrtl_golden::credit::{Loss, Name, Pool, Quote, Terms, Tranche};
use rand::Rng;

use super::{Portfolio, Trade};
use crate::host::{Random, pick};

const MOST_NAMES: u32 = 5;
/// About the most buckets that a case reads.
const BUCKETS: f64 = 14.0;

/// Trades, of which neighbours often share a pool.
pub fn trades(chip: &Chip, random: &mut Random, count: usize) -> Vec<Trade> {
    let mut trades = Vec::new();
    while trades.len() < count {
        let (pool, reach) = pool(chip, random);
        let (years, rate) = (pick(random, [0.1, 0.25, 0.25, 0.4]), random.random_range(-0.01..0.08));
        let ordinary = random.random_range(0.0..0.4);
        let correlation: f64 = pick(random, [0.0, 1.0, ordinary, ordinary]);
        for _ in 0..random.random_range(1..=2) {
            let detach = reach * random.random_range(0.1..=1.0);
            let attach = detach * pick(random, [0.0, 0.0, 0.4, 0.8]);
            let terms = Terms {
                attach_correlation: correlation * pick(random, [1.0, 1.0, 0.0]),
                running_bp: pick(random, [0.0, 100.0, 500.0]),
                notional: pick(random, [1.0, 1e7, -2.5e6]),
                ..Terms::flat(attach, detach, years, rate, correlation)
            };
            let tranche = Tranche::new(terms).expect("every range above is of valid terms");
            trades.push(Trade { deltas: random.random_ratio(1, 3), ..Trade::new(pool.clone(), tranche) });
        }
    }
    trades.truncate(count);
    trades
}

/// A pool, and the highest detachment that keeps its distributions short.
fn pool(chip: &Chip, random: &mut Random) -> (Arc<Pool>, f64) {
    let (count, split) = (random.random_range(1..=MOST_NAMES.min(chip.names)), random.random_ratio(1, 3));
    let buckets = f64::from(chip.buckets);
    let name = |index| {
        // Split losses fill the whole grid, so one name takes most of it and leaves the others a few units each.
        let (notional, recovery) = match (split, index) {
            (false, _) => (pick(random, [1.0, 1.0, 2.0, 3.0]), pick(random, [0.4, 0.4, 0.4, 0.7, 1.0])),
            (true, 0) => (buckets, 0.0),
            (true, _) => (random.random_range(0.5..8.0), random.random_range(0.0..0.7)),
        };
        let spread_bp = random.random_range(10.0..900.0);
        let quote = match random.random_range(0..8) {
            0 => Quote::hazard(pick(random, [0.0, f64::INFINITY])),
            1 if recovery < 1.0 => Quote::spread(spread_bp),
            2 if recovery < 1.0 => Quote::tenors(vec![(0.25, spread_bp), (1.0, 1.3 * spread_bp)]),
            _ => Quote::hazard(libm::exp(random.random_range(-5.0..2.0))),
        };
        Name { name: format!("n{index}"), notional, recovery, quote: quote.expect("every quote above is valid") }
    };
    let pool = Pool::new((0..count).map(name).collect()).expect("every name above is valid");
    (Arc::new(pool), if split { (BUCKETS / buckets).min(1.0) } else { 1.0 })
}

/// Cases for a bare convoluter, of which neighbours often have the same losses.
pub fn portfolios(chip: &Chip, random: &mut Random, count: usize) -> Vec<Portfolio> {
    let mut portfolios = Vec::new();
    while portfolios.len() < count {
        let names = random.random_range(1..=(2 * MOST_NAMES).min(chip.names));
        let most = ((chip.buckets - 1) / names).min(4) as usize;
        let loss = |_| {
            let (units, spill) = (random.random_range(0..=most), pick(random, [0.0, 0.0, 0.0, 0.3, 0.5, 0.9]));
            Loss { units, spill: if units < most { spill } else { 0.0 } }
        };
        let losses: Vec<Loss> = (0..names).map(loss).collect();
        for _ in 0..random.random_range(1..=6) {
            let default = |_| {
                let any: f64 = random.random();
                pick(random, [0.0, 0.5, 1.0, 1e-200, any, any, any * any * any, any * any * any])
            };
            portfolios.push(Portfolio { defaults: (0..names).map(default).collect(), losses: losses.clone() });
        }
    }
    portfolios.truncate(count);
    portfolios
}
