//! What the market quotes for a name, and the hazard curve that follows from it.

use libm::expm1;

use super::CreditError;
use super::error::Range;
use super::legs::MAX_YEARS;
use super::swaps::Swaps;

pub(super) const YEARS: Range = Range(1e-6..=MAX_YEARS, "above 0 and at most 100");

/// What the market says of a name's risk of default.
#[derive(Clone, Debug, PartialEq)]
pub struct Quote {
    level: Level,
    shift_bp: f64,
}

#[derive(Clone, Debug, PartialEq)]
enum Level {
    Hazard(f64),
    SpreadBp(f64),
    /// Years and spread, shortest first.
    Tenors(Vec<(f64, f64)>),
}

impl Quote {
    /// A default within the first period.
    pub const SURE_DEFAULT: Self = Self { level: Level::Hazard(f64::INFINITY), shift_bp: 0.0 };

    /// A flat hazard rate a year, which may be infinite.
    pub fn hazard(hazard: f64) -> Result<Self, CreditError> {
        Range(0.0..=f64::INFINITY, "0 or more").check("hazard", hazard)?;
        Ok(Self { level: Level::Hazard(hazard), shift_bp: 0.0 })
    }

    /// The same par spread at every tenor.
    pub fn spread(spread_bp: f64) -> Result<Self, CreditError> {
        check_spread(spread_bp)?;
        Ok(Self { level: Level::SpreadBp(spread_bp), shift_bp: 0.0 })
    }

    /// Pairs of a tenor in years and its par spread in basis points, in any order.
    pub fn tenors(mut spreads: Vec<(f64, f64)>) -> Result<Self, CreditError> {
        for &(tenor, spread_bp) in &spreads {
            YEARS.check("tenor", tenor)?;
            check_spread(spread_bp)?;
        }
        spreads.sort_by(|a, b| a.0.total_cmp(&b.0));
        if spreads.is_empty() || spreads.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(CreditError::BadTenors);
        }
        Ok(Self { level: Level::Tenors(spreads), shift_bp: 0.0 })
    }

    pub(super) fn is_hazard(&self) -> bool {
        matches!(self.level, Level::Hazard(_)) && self.shift_bp == 0.0
    }

    /// The widest spread that was quoted, or 0 for a hazard.
    pub fn widest_spread_bp(&self) -> f64 {
        match self.level {
            Level::Hazard(_) => 0.0,
            Level::SpreadBp(spread_bp) => spread_bp,
            Level::Tenors(ref spreads) => spreads.iter().map(|spread| spread.1).fold(0.0, f64::max),
        }
    }

    /// The quote with every par spread higher by `shift_bp`.
    pub fn shifted(&self, shift_bp: f64) -> Self {
        Self { level: self.level.clone(), shift_bp: self.shift_bp + shift_bp }
    }
}

fn check_spread(spread_bp: f64) -> Result<(), CreditError> {
    Range(0.0..=f64::MAX, "finite, and 0 or more").check("spread_bp", spread_bp)
}

/// A hazard rate that is constant between tenors, and stays at its last value.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// The start of each piece, and its hazard.
    pieces: Vec<(f64, f64)>,
}

impl Curve {
    /// The curve on which quarterly swaps have the quoted par spreads.
    pub fn bootstrap(quote: &Quote, recovery: f64, rate: f64) -> Result<Self, CreditError> {
        Self::implied(&mut Swaps::new(rate), quote, 0.0, recovery)
    }

    /// The same with every par spread higher by `shift_bp`.
    pub(super) fn implied(swaps: &mut Swaps, quote: &Quote, shift_bp: f64, recovery: f64) -> Result<Self, CreditError> {
        let shift_bp = quote.shift_bp + shift_bp;
        let hazard = match quote.level {
            Level::Hazard(hazard) if shift_bp == 0.0 || hazard == f64::INFINITY => hazard,
            Level::Hazard(hazard) => {
                match swaps.flat_hazard(recovery, swaps.flat_spread_bp(recovery, hazard) + shift_bp) {
                    // No spread was quoted, so one beyond a sure default's is not the user's mistake.
                    Err(CreditError::SpreadTooHigh { .. }) => f64::INFINITY,
                    hazard => hazard?,
                }
            }
            Level::SpreadBp(spread_bp) => swaps.flat_hazard(recovery, spread_bp + shift_bp)?,
            Level::Tenors(ref spreads) => {
                let spreads = spreads.iter().map(|&(tenor, spread_bp)| (tenor, spread_bp + shift_bp));
                return Ok(Self { pieces: swaps.pieces(recovery, spreads)? });
            }
        };
        Ok(Self { pieces: vec![(0.0, hazard)] })
    }

    /// The integral of the hazard up to `years`.
    pub fn cumulative_hazard(&self, years: f64) -> f64 {
        let ends = self.pieces.iter().skip(1).map(|piece| piece.0.min(years)).chain([years]);
        let begun = self.pieces.iter().zip(ends).filter(|((start, _), end)| start < end);
        begun.map(|((start, hazard), end)| hazard * (end - start)).sum()
    }

    /// The probability of default within `years`.
    pub fn default_probability(&self, years: f64) -> f64 {
        -expm1(-self.cumulative_hazard(years))
    }
}
