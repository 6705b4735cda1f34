//! The Cox-Ross-Rubinstein binomial tree, as the textbooks have it.

use libm::{exp, expm1, sqrt};

use super::{Contract, Greeks, OptionError, Style, Terms, black_scholes};

/// The bump of vol and of rate for vega and rho.
const BUMP: f64 = 1e-4;

/// A contract on a tree that exists: it has a step, and either no time to run or an up-probability inside 0..1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tree {
    contract: Contract,
    steps: u32,
    /// Whether the last step is by Black and Scholes, which stops the price from swinging as steps are added.
    smooth: bool,
}

/// The steps of the coarser of the two trees from which [`converged`] extrapolates.
const FINE_STEPS: u32 = 1000;

/// What a tree's price, and if asked its Greeks, tend to with ever more steps. For an American option that is Broadie
/// and Detemple's BBSR: a smoothed tree's error falls as `1 / steps`, so two such trees give the limit.
pub fn converged(contract: &Contract, with_greeks: bool) -> Result<Greeks, OptionError> {
    if contract.style == Style::European {
        return black_scholes(contract);
    }
    let figures = |steps| {
        let tree = Tree { smooth: true, ..Tree::new(*contract, steps)? };
        if with_greeks { tree.greeks() } else { tree.price().map(|price| Greeks { price, ..Greeks::default() }) }
    };
    let (coarse, fine) = (figures(FINE_STEPS)?.to_array(), figures(2 * FINE_STEPS)?.to_array());
    let [price, delta, gamma, theta, vega, rho] = std::array::from_fn(|index| 2.0 * fine[index] - coarse[index]);
    Ok(Greeks { price, delta, gamma, theta, vega, rho })
}

impl Tree {
    /// Checks that `contract` has a tree of `steps` steps. If not, the error gives the vol that it would need.
    #[inline]
    pub fn new(contract: Contract, steps: u32) -> Result<Self, OptionError> {
        if steps == 0 {
            return Err(OptionError::NotPositive { field: "steps", value: 0.0 });
        }
        let tree = Self { contract, steps, smooth: false };
        if contract.is_expired() || contract.vol > tree.vol_floor() {
            return Ok(tree);
        }
        let Terms { vol, rate, dividend, .. } = *contract;
        let (probability, needed) = (tree.up_probability(), round_up(tree.vol_floor()));
        Err(OptionError::VolTooLow { vol, rate, dividend, steps, probability, needed })
    }

    /// The option.
    pub fn contract(&self) -> &Contract {
        &self.contract
    }

    /// The number of steps to expiry.
    pub fn steps(&self) -> u32 {
        self.steps
    }

    /// The factor by which the spot rises in a step.
    pub fn up_factor(&self) -> f64 {
        exp(log_up(&self.contract, self.steps))
    }

    /// The risk-neutral probability of a rise.
    pub fn up_probability(&self) -> f64 {
        up_probability(&self.contract, self.steps)
    }

    /// The value today.
    pub fn price(&self) -> Result<f64, OptionError> {
        let terms = &*self.contract;
        let price = if self.contract.is_expired() {
            terms.payoff(terms.spot)
        } else {
            top(terms, self.steps, self.smooth)[0][0]
        };
        if price.is_finite() { Ok(price) } else { Err(OptionError::Overflow) }
    }

    /// The price and its Greeks. Delta, gamma and theta are read off the top of the tree. Vega and rho are central
    /// differences with a bump of 1e-4, or less where that would take the up-probability out of 0..1.
    pub fn greeks(&self) -> Result<Greeks, OptionError> {
        let terms = *self.contract;
        if self.steps < 2 {
            return Err(OptionError::TooFewStepsForGreeks);
        }
        if self.contract.is_expired() {
            return Ok(Greeks::at_expiry(&terms));
        }
        let [[price, ..], [down, up, _], [low, middle, high]] = top(&terms, self.steps, self.smooth);
        let spot = |moves: f64| terms.spot * exp(moves * log_up(&terms, self.steps));
        let delta = (up - down) / (spot(1.0) - spot(-1.0));
        let (upper_delta, lower_delta) =
            ((high - middle) / (spot(2.0) - terms.spot), (middle - low) / (terms.spot - spot(-2.0)));
        let gamma = (upper_delta - lower_delta) / (0.5 * (spot(2.0) - spot(-2.0)));
        let dt = step_years(&terms, self.steps);
        let theta = (middle - price) / (2.0 * dt);

        let slack = 0.5 * (terms.vol - self.vol_floor());
        let vega = self.slope(BUMP.min(slack), |bump| Terms { vol: terms.vol + bump, ..terms });
        let rho = self.slope(BUMP.min(slack / sqrt(dt)), |bump| Terms { rate: terms.rate + bump, ..terms });
        Greeks { price, delta, gamma, theta, vega, rho }.finite()
    }

    /// The vol at which the up-probability is 0 or 1.
    #[inline]
    fn vol_floor(&self) -> f64 {
        (self.contract.rate - self.contract.dividend).abs() * sqrt(step_years(&self.contract, self.steps))
    }

    fn slope(&self, bump: f64, bumped: impl Fn(f64) -> Terms) -> f64 {
        let price = |bump| top(&bumped(bump), self.steps, self.smooth)[0][0];
        (price(bump) - price(-bump)) / (2.0 * bump)
    }
}

fn step_years(terms: &Terms, steps: u32) -> f64 {
    terms.years / f64::from(steps)
}

fn log_up(terms: &Terms, steps: u32) -> f64 {
    terms.vol * sqrt(step_years(terms, steps))
}

/// `(growth - d) / (u - d)`, with 1 taken from each term first so that a short step loses no digits.
fn up_probability(terms: &Terms, steps: u32) -> f64 {
    let growth = expm1((terms.rate - terms.dividend) * step_years(terms, steps));
    let (up, down) = (expm1(log_up(terms, steps)), expm1(-log_up(terms, steps)));
    (growth - down) / (up - down)
}

/// Rolls back from expiry, and returns levels 0, 1 and 2, each from its lowest node up.
fn top(terms: &Terms, steps: u32, smooth: bool) -> [[f64; 3]; 3] {
    let (log_up, probability) = (log_up(terms, steps), up_probability(terms, steps));
    let discount = exp(-terms.rate * step_years(terms, steps));
    let (up, down) = (discount * probability, discount * (1.0 - probability));
    let (reach, steps) = (i64::from(steps), steps as usize);
    let payoffs: Vec<f64> =
        (-reach..=reach).map(|moves| terms.payoff(terms.spot * exp(moves as f64 * log_up))).collect();

    let one_step_out = |moves: i64| {
        let terms =
            Terms { spot: terms.spot * exp(moves as f64 * log_up), years: terms.years / reach as f64, ..*terms };
        let hold = Contract::new(terms).and_then(|contract| black_scholes(&contract)).map_or(0.0, |hold| hold.price);
        hold.max(terms.payoff(terms.spot))
    };
    let mut values: Vec<f64> = match smooth {
        true => (1 - reach..reach).step_by(2).map(one_step_out).collect(),
        false => payoffs.iter().copied().step_by(2).collect(),
    };
    let mut top = [[0.0; 3]; 3];
    for level in (0..values.len()).rev() {
        if let Some(kept) = top.get_mut(level) {
            kept[..=level].copy_from_slice(&values[..=level]);
        }
        for node in 0..level {
            let hold = up * values[node + 1] + down * values[node];
            let exercise = payoffs[steps + 1 - level + 2 * node];
            // Not `f64::max`, which would drop a NaN.
            values[node] = if terms.style == Style::American && exercise > hold { exercise } else { hold };
        }
    }
    top
}

/// `value`, raised to two significant digits, so that advice to exceed it works.
fn round_up(value: f64) -> f64 {
    let nearest = |value: f64| format!("{value:.1e}").parse().unwrap_or(value);
    let half_digit = 0.05 * libm::exp10(libm::floor(libm::log10(value)));
    if nearest(value) >= value { nearest(value) } else { nearest(value + half_digit) }
}
