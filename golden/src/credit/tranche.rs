//! What a tranche is, and its price given its expected losses.

use std::ops::Deref;

use super::curve::YEARS;
use super::error::Range;
use super::legs::{Legs, Schedule, payment_dates};
use super::{BP, CreditError, Grid};

pub(super) const RATE: Range = Range(-1.0..=1.0, "from -1 to 1");

/// A tranche and its market, unchecked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Terms {
    /// The fraction of the pool that is lost before the tranche loses anything.
    pub attach: f64,
    /// The fraction at which it has lost everything.
    pub detach: f64,
    /// The time to maturity.
    pub years: f64,
    /// The risk-free rate, compounded continuously.
    pub rate: f64,
    /// The pairwise correlation for the base tranche that ends at `attach`.
    pub attach_correlation: f64,
    /// The same for `detach`.
    pub detach_correlation: f64,
    /// The spread that the buyer of protection pays.
    pub running_bp: f64,
    /// The size of the tranche, in money. It is negative for protection sold.
    pub notional: f64,
}

impl Terms {
    /// A tranche of notional 1 at one correlation, without a running spread.
    pub const fn flat(attach: f64, detach: f64, years: f64, rate: f64, correlation: f64) -> Self {
        let (attach_correlation, detach_correlation) = (correlation, correlation);
        Self { attach, detach, years, rate, attach_correlation, detach_correlation, running_bp: 0.0, notional: 1.0 }
    }
}

/// [`Terms`] that are in range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tranche(Terms);

/// A tranche that attaches at 0, held in some amount.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Base {
    /// Where it detaches, in units of the grid.
    pub level: f64,
    /// The correlation that it is priced at.
    pub correlation: f64,
    /// Turns its loss, a fraction of the pool, into a part of the tranche's loss, a fraction of the tranche.
    pub amount: f64,
}

/// What a tranche is worth.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Price {
    /// The running spread that needs no upfront payment.
    pub spread_bp: f64,
    /// What the buyer of protection pays today beside `running_bp`, as a fraction of the tranche.
    pub upfront: f64,
    /// The fraction of the tranche that is lost by maturity, in expectation.
    pub expected_loss: f64,
    /// The value to the buyer of protection, in money.
    pub value: f64,
}

impl Tranche {
    /// Checks `terms`, and names the first field at fault.
    pub fn new(terms: Terms) -> Result<Self, CreditError> {
        let Terms { attach, detach, attach_correlation, detach_correlation, .. } = terms;
        Range::FRACTION.check("attach", attach)?;
        Range::FRACTION.check("detach", detach)?;
        if detach - attach < 1e-9 {
            return Err(CreditError::EmptyTranche { attach, detach });
        }
        YEARS.check("years", terms.years)?;
        RATE.check("rate", terms.rate)?;
        let flat = attach_correlation.to_bits() == detach_correlation.to_bits();
        Range::FRACTION.check(if flat { "correlation" } else { "attach_correlation" }, attach_correlation)?;
        Range::FRACTION.check("detach_correlation", detach_correlation)?;
        Range::FINITE.check("running_bp", terms.running_bp)?;
        Range::FINITE.check("notional", terms.notional)?;
        Ok(Self(terms))
    }

    /// The dates on which it pays.
    pub fn dates(&self) -> Vec<f64> {
        payment_dates(self.years)
    }

    /// The base tranches that add up to it: none if no loss can reach it, and one if it attaches at 0.
    pub fn bases(&self, grid: &Grid) -> Vec<Base> {
        let amount = 1.0 / (self.detach - self.attach);
        let long = Base { level: grid.level(self.detach), correlation: self.detach_correlation, amount };
        let short = Base { level: grid.level(self.attach), correlation: self.attach_correlation, amount: -amount };
        [long, short].into_iter().filter(|base| base.level > 0.0 && short.level < long.level).collect()
    }

    /// The price, from the expected loss at each date as a fraction of the tranche. Rounding may have moved each by
    /// `noise`; a loss further than that outside 0..1 shows that the base correlations contradict each other.
    pub fn price(&self, losses: &[f64], noise: f64) -> Result<Price, CreditError> {
        let (attach, detach) = (self.attach_correlation, self.detach_correlation);
        let flat = attach == detach || self.attach == 0.0;
        // Ordinary skews dip below 0 at the first dates, and the market prices them as they are.
        let dated = losses.iter().map(|&loss| if flat { loss.clamp(0.0, 1.0) } else { loss });
        let legs = Schedule::new(self.years, self.rate).legs(1.0, dated);
        let loss = losses.last().copied().unwrap_or(0.0);
        let negative = loss.min(legs.protection) < -noise;
        if !flat && (negative || loss > 1.0 + noise || legs.annuity <= 0.0) {
            return Err(CreditError::BaseCorrelations { attach, detach, negative });
        }
        let legs = Legs { protection: legs.protection.max(0.0), ..legs };
        let upfront = legs.value(self.running_bp * BP);
        let value = finite(self.notional * upfront)?;
        Ok(Price { spread_bp: legs.par_spread() / BP, upfront, expected_loss: loss.clamp(0.0, 1.0) + 0.0, value })
    }

    /// The change in value for each of `moves`, which is a change in the expected loss at each date.
    pub fn value_changes(&self, moves: impl Iterator<Item: IntoIterator<Item = f64>>) -> Result<Vec<f64>, CreditError> {
        let schedule = Schedule::new(self.years, self.rate);
        moves.map(|dated| finite(self.notional * schedule.legs(0.0, dated).value(self.running_bp * BP))).collect()
    }
}

/// `value` if it is finite, and never as -0.
fn finite(value: f64) -> Result<f64, CreditError> {
    if value.is_finite() { Ok(value + 0.0) } else { Err(CreditError::Overflow) }
}

impl Deref for Tranche {
    type Target = Terms;

    fn deref(&self) -> &Terms {
        &self.0
    }
}
