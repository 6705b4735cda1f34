//! From the par spreads of credit default swaps to hazard rates.

use std::collections::BTreeMap;

use libm::{ceil, exp, expm1, floor, log1p};

use super::legs::{Legs, Period, QUARTER, Schedule};
use super::{BP, CreditError};

/// Quarterly swaps at one interest rate. The names of a pool share their schedules.
pub(super) struct Swaps {
    rate: f64,
    quarter: Schedule,
    /// By the bits of the tenor.
    schedules: BTreeMap<u64, Schedule>,
}

impl Swaps {
    pub fn new(rate: f64) -> Self {
        Self { rate, quarter: Schedule::new(QUARTER, rate), schedules: BTreeMap::new() }
    }

    /// On a flat curve every quarter has the same par spread, so the first one stands for all.
    pub fn flat_spread_bp(&self, recovery: f64, hazard: f64) -> f64 {
        spread_bp(recovery, self.quarter.legs(1.0, [-expm1(-hazard * QUARTER)]))
    }

    /// The inverse of [`Self::flat_spread_bp`].
    pub fn flat_hazard(&self, recovery: f64, spread_bp: f64) -> Result<f64, CreditError> {
        let most_bp = self.flat_spread_bp(recovery, f64::INFINITY);
        check_attainable(None, spread_bp, 0.0, most_bp)?;
        if spread_bp == 0.0 {
            return Ok(0.0);
        }
        let odds = 2.0 * spread_bp * exp(-self.rate * 0.5 * QUARTER) / (most_bp - spread_bp).max(0.0);
        Ok(log1p(odds) / QUARTER)
    }

    /// The start and the hazard of each piece of the curve that gives each tenor, shortest first, its spread in bp.
    pub fn pieces(
        &mut self,
        recovery: f64,
        spreads: impl Iterator<Item = (f64, f64)>,
    ) -> Result<Vec<(f64, f64)>, CreditError> {
        // The probability of default by each date of the latest swap.
        let (mut pieces, mut start, mut defaults) = (Vec::new(), 0.0, Vec::with_capacity(64));
        for (tenor, quoted_bp) in spreads {
            let schedule = self.schedules.entry(tenor.to_bits()).or_insert_with(|| Schedule::new(tenor, self.rate));
            let (past, ahead) = schedule.periods().split_at(schedule.periods().partition_point(|it| it.end <= start));
            let piece = Piece { start, defaulted: defaults.last().copied().unwrap_or(0.0), ahead };
            defaults.truncate(past.len());
            let (known, lost) = (schedule.legs(1.0, defaults.iter().copied()), defaults.last().copied().unwrap_or(0.0));
            let legs = |quarterly| known.extended(ahead, 1.0, lost, piece.defaults(quarterly));

            let (least, most) = (legs(0.0), legs(1.0));
            check_attainable(Some(tenor), quoted_bp, spread_bp(recovery, least), spread_bp(recovery, most))?;
            let value = |legs: Legs| (1.0 - recovery) * legs.protection - quoted_bp * BP * legs.annuity;
            let guess = -value(least) / ((1.0 - recovery) * ahead.len() as f64);
            let quarterly = root(|quarterly| value(legs(quarterly)), [value(least), value(most)], guess);

            defaults.extend(piece.defaults(quarterly));
            pieces.push((start, -log1p(-quarterly) / QUARTER));
            start = tenor;
        }
        Ok(pieces)
    }
}

fn spread_bp(recovery: f64, legs: Legs) -> f64 {
    (1.0 - recovery) * legs.par_spread() / BP
}

/// A stretch of a curve whose hazard is still to be found.
struct Piece<'a> {
    start: f64,
    /// The probability of default by then.
    defaulted: f64,
    /// The periods that end in it.
    ahead: &'a [Period],
}

impl Piece<'_> {
    /// The probability of default by each date, if that within a quarter is `quarterly`. Whole quarters need no `exp`.
    fn defaults(&self, quarterly: f64) -> impl Iterator<Item = f64> {
        let (mut time, mut defaulted) = (self.start, self.defaulted);
        self.ahead.iter().map(move |period| {
            let quarters = (period.end - time) / QUARTER;
            let within = if quarters == 1.0 { quarterly } else { -expm1(quarters * log1p(-quarterly)) };
            (time, defaulted) = (period.end, defaulted + (1.0 - defaulted) * within);
            defaulted
        })
    }
}

fn check_attainable(tenor: Option<f64>, spread_bp: f64, least_bp: f64, most_bp: f64) -> Result<(), CreditError> {
    const SLACK: f64 = 1e-9;
    if spread_bp < least_bp - SLACK || spread_bp < 0.0 {
        Err(CreditError::NegativeHazard { tenor, spread_bp, least_bp: ceil(least_bp * 100.0) / 100.0 })
    } else if spread_bp > most_bp + SLACK {
        Err(CreditError::SpreadTooHigh { tenor, spread_bp, most_bp: floor(most_bp * 100.0) / 100.0 })
    } else {
        Ok(())
    }
}

/// Where a function on 0..1, with these values at the ends, rises through 0. It is the secant method, with a bisection
/// in place of any step that leaves the bracket.
fn root(function: impl Fn(f64) -> f64, [at_zero, at_one]: [f64; 2], guess: f64) -> f64 {
    if at_zero >= 0.0 || at_one <= 0.0 {
        return if at_zero >= 0.0 { 0.0 } else { 1.0 };
    }
    let (mut low, mut high, mut last, mut x) = (0.0, 1.0, (0.0, at_zero), guess);
    for _ in 0..200 {
        if !(low < x && x < high) {
            x = f64::midpoint(low, high);
        }
        let y = function(x);
        if y == 0.0 || f64::midpoint(low, high) == high {
            return x;
        }
        *(if y < 0.0 { &mut low } else { &mut high }) = x;
        let step = y * (x - last.0) / (y - last.1);
        // The error that a step leaves is about its size times that of the step before.
        if (step * (x - last.0)).abs() <= f64::EPSILON * x * x {
            return (x - step).clamp(low, high);
        }
        (last, x) = ((x, y), x - step);
    }
    low
}
