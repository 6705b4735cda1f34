//! The option engine from the host's side: its results without a clock, and its beats.
//!
//! ```
//! use quantrtl_emu::crr::{self, Request};
//! use quantrtl_gen::crr::Crr;
//! use quantrtl_golden::option::{Kind, Terms};
//!
//! let put = Request { terms: Terms::american(Kind::Put, 50.0, 50.0, 5.0 / 12.0, 0.1, 0.4), steps: 100 };
//! let price = crr::values(&Crr::default(), &[put])[0].map(|figures| figures.price);
//! assert!(price.is_ok_and(|price| (price - 4.278).abs() < 5e-4));
//! ```

mod beats;
mod card;
mod driver;
mod fields;
mod random;
mod studied;
mod table;
mod values;

use quantrtl_gen::crr::{Crr, Refusal};
use quantrtl_golden::option::{Contract, Greeks, OptionError, Terms, Tree};

pub use beats::{over, patience, read_reply};
pub(crate) use card::model;
pub use values::{values, values_on};

/// What the chip is asked. Nothing in it is checked yet: the chip refuses what it cannot price.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Request {
    /// The option.
    pub terms: Terms,
    /// The steps of its tree.
    pub steps: u32,
}

/// What the chip answers. A design without Greeks leaves them at 0.
pub type Reply = Result<Greeks, Refusal>;

impl From<&Tree> for Request {
    fn from(tree: &Tree) -> Self {
        Self { terms: **tree.contract(), steps: tree.steps() }
    }
}

impl Request {
    /// The textbook's tree for it, or why there is none.
    #[inline]
    pub fn tree(&self) -> Result<Tree, OptionError> {
        Tree::new(Contract::new(self.terms)?, self.steps)
    }

    /// How far a price that `crr` accepts may be from the textbook's, in money.
    pub fn error_bound(&self, crr: &Crr) -> f64 {
        let Terms { spot, strike, years, rate, dividend, .. } = self.terms;
        crr.error_bound(self.steps) * spot.max(strike) * libm::exp(-rate.min(dividend).min(0.0) * years)
    }

    /// The numbers in the order of [`Crr::NUMBERS`].
    fn numbers(&self) -> [f64; 6] {
        let Terms { spot, strike, years, rate, dividend, vol, .. } = self.terms;
        [spot, strike, years, rate, dividend, vol]
    }
}

/// A reply from its status and the bits of its figures. Adding zero drops the sign of a zero.
fn reply(crr: &Crr, status: u8, figures: &[u128]) -> Reply {
    let figure = |index| figures.get(index).map_or(0.0, |&bits| crr.setup_mode().decode(bits) + 0.0);
    let [price, delta, gamma, theta, vega, rho] = std::array::from_fn(figure);
    Refusal::of(status).map_or(Ok(Greeks { price, delta, gamma, theta, vega, rho }), Err)
}

#[cfg(test)]
mod tests;
