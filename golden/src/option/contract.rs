//! What an option is, and which ones make sense.

use std::fmt;
use std::ops::Deref;

use super::OptionError;

/// The right to buy or to sell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// The right to buy at the strike.
    Call,
    /// The right to sell at the strike.
    Put,
}

impl Kind {
    /// The slope of the payoff in the money: 1 for a call and -1 for a put.
    pub const fn sign(self) -> f64 {
        match self {
            Self::Call => 1.0,
            Self::Put => -1.0,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Call { "call" } else { "put" })
    }
}

/// When the holder may exercise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Style {
    /// At any time, today included.
    #[default]
    American,
    /// At expiry only.
    European,
}

impl fmt::Display for Style {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::American { "american" } else { "european" })
    }
}

/// An option and its market, unchecked. Rates and vol are fractions a year, and rates compound continuously.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Terms {
    /// Call or put.
    pub kind: Kind,
    /// American or European.
    pub style: Style,
    /// The price of the underlying today.
    pub spot: f64,
    /// The price paid or received on exercise.
    pub strike: f64,
    /// The time to expiry.
    pub years: f64,
    /// The risk-free rate.
    pub rate: f64,
    /// The underlying's yield: the foreign rate for a currency, and `rate` for a future.
    pub dividend: f64,
    /// The volatility.
    pub vol: f64,
}

impl Terms {
    /// An American option without dividends. Set the other fields with `Terms { dividend, ..terms }`.
    pub const fn american(kind: Kind, spot: f64, strike: f64, years: f64, rate: f64, vol: f64) -> Self {
        Self { kind, style: Style::American, spot, strike, years, rate, dividend: 0.0, vol }
    }

    /// What exercise pays with the underlying at `spot`.
    pub fn payoff(&self, spot: f64) -> f64 {
        let gain = self.kind.sign() * (spot - self.strike);
        if gain > 0.0 { gain } else { 0.0 }
    }
}

/// [`Terms`] that are finite, with spot and strike above 0, and years and vol at 0 or more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contract(Terms);

impl Contract {
    /// Checks `terms`, and names the first field at fault.
    #[inline]
    pub fn new(terms: Terms) -> Result<Self, OptionError> {
        let Terms { spot, strike, years, rate, dividend, vol, .. } = terms;
        let fields = [
            ("spot", spot),
            ("strike", strike),
            ("years", years),
            ("rate", rate),
            ("dividend", dividend),
            ("vol", vol),
        ];
        for (field, value) in fields {
            match field {
                _ if !value.is_finite() => return Err(OptionError::NotFinite { field, value }),
                "spot" | "strike" if value <= 0.0 => return Err(OptionError::NotPositive { field, value }),
                "years" | "vol" if value < 0.0 => return Err(OptionError::Negative { field, value }),
                _ => {}
            }
        }
        Ok(Self(terms))
    }

    /// Whether it expires now, and so is worth its payoff.
    pub fn is_expired(&self) -> bool {
        self.years == 0.0
    }
}

impl Deref for Contract {
    type Target = Terms;

    fn deref(&self) -> &Terms {
        &self.0
    }
}
