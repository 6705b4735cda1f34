//! Tranches of a pool of credit names, under the one-factor Gaussian copula.
//!
//! A [`Pool`] at an interest rate is a [`Market`]: a hazard curve for each name and a grid for its losses. A
//! [`Tranche`] is the difference of two base tranches, which attach at 0, and its legs need only their expected losses
//! at each date. [`Market::price`] finds those by the textbook recursion.
//!
//! ```
//! use quantrtl_golden::credit::{Market, Model, Pool, Terms, Tranche};
//!
//! let market = Market::new(&Pool::uniform(50, 0.01, 0.4)?, 0.05, Model::default())?;
//! let price = market.price(&Tranche::new(Terms::flat(0.03, 0.07, 5.0, 0.05, 0.3))?)?;
//! assert!((price.spread_bp - 443.7568).abs() < 0.0001);
//! # Ok::<(), quantrtl_golden::credit::CreditError>(())
//! ```

mod curve;
mod error;
mod grid;
mod legs;
mod market;
mod normal;
mod pool;
mod quadrature;
mod recursion;
mod scenario;
mod swaps;
#[cfg(test)]
mod tests;
mod tranche;

pub use curve::{Curve, Quote};
pub use error::CreditError;
pub use grid::{Grid, Loss};
pub use market::{Market, Model};
pub use pool::{Name, Pool};
pub use quadrature::{Factor, Point};
pub use recursion::loss_distribution;
pub use scenario::{Scenario, Shift};
pub use tranche::{Base, Price, Terms, Tranche};

/// One basis point.
pub const BP: f64 = 1e-4;
