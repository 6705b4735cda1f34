//! `crr` as the commands see it: results or reasons, and the bounds that results keep.

use quantrtl_gen::crr::{Crr, Refusal};
use quantrtl_golden::option::{Greeks, OptionError};
use rayon::prelude::*;

use super::{Reply, Request, random};
use crate::host::{Driver, Fault, Link, LinkError, Outcome, Random};

/// The most steps in the first random cases, which Icarus and a package's testbench take.
const QUICK_STEPS: u32 = 300;

impl Driver for Crr {
    type Input = Request;
    type Output = Greeks;

    const WORK: &'static str = "trees";

    fn golden(&self, requests: &[Request]) -> Vec<Outcome<Greeks>> {
        let price = |request: &Request| {
            let tree = request.tree()?;
            Ok(if self.greeks { tree.greeks()? } else { Greeks { price: tree.price()?, ..Greeks::default() } })
        };
        requests.par_iter().map(price).collect()
    }

    fn values(&self, requests: &[Request]) -> Vec<Outcome<Greeks>> {
        explained(self, requests, super::values(self, requests))
    }

    fn over(&self, link: &mut dyn Link, requests: &[Request]) -> Result<Vec<Outcome<Greeks>>, LinkError> {
        Ok(explained(self, requests, super::over(self, link, requests)?))
    }

    fn work(&self, requests: &[Request]) -> u64 {
        requests.len() as u64 * u64::from(self.trees())
    }

    /// Delta, gamma and theta are differences of nodes, each of which is itself the price of an option.
    fn check(&self, request: &Request, output: &Greeks, golden: &Greeks) -> Result<(), String> {
        let (terms, price) = (request.terms, request.error_bound(self));
        let dt = terms.years.abs() / f64::from(request.steps);
        let up = libm::exp(terms.vol * dt.sqrt());
        let (node, gap) = (price * up * up, terms.spot * (up - 1.0 / up));
        let bounds = [price, 4.0 * node / gap, 16.0 * up * (node / gap) / gap, 2.0 * node / dt];
        let flushed = self.setup_format.smallest_normal();
        for (name, bound, ours, textbook) in
            itertools::izip!(self.figures(), bounds, output.to_array(), golden.to_array())
        {
            let error = (ours - textbook).abs();
            if error > bound + flushed || error.is_nan() {
                return Err(format!("{name} {ours:?} is {error:.1e} from {textbook:?}, and the bound is {bound:.1e}"));
            }
        }
        Ok(())
    }

    fn random(&self, random: &mut Random, count: usize) -> Vec<Request> {
        let request = |case| {
            let request = random::request(self, random);
            let is_too_long = case < self.quick_count() && self.steps > QUICK_STEPS;
            Request { steps: if is_too_long { request.steps.min(QUICK_STEPS) } else { request.steps }, ..request }
        };
        (0..count).map(request).collect()
    }

    fn quick_count(&self) -> usize {
        (240_000 / (self.steps.min(QUICK_STEPS).pow(2) * self.trees()) as usize).clamp(2, 24)
    }
}

fn explained(crr: &Crr, requests: &[Request], replies: Vec<Reply>) -> Vec<Outcome<Greeks>> {
    let explain = |(reply, request): (Reply, _)| reply.map_err(|refusal| fault(crr, request, refusal));
    replies.into_iter().zip(requests).map(explain).collect()
}

/// Puts a refusal into words. The textbook's own reason comes first, since it names the column.
#[cold]
fn fault(crr: &Crr, request: &Request, refusal: Refusal) -> Fault {
    if let Err(error) = request.tree() {
        return error.into();
    }
    let (steps, format, setup) = (request.steps, crr.mode.format, crr.setup_format);
    let wider = if format.exponent_bits() < setup.exponent_bits() {
        format!("give the format {} exponent bits", setup.exponent_bits())
    } else {
        "quote spot and strike in units nearer 1, or take fewer steps".to_owned()
    };
    match refusal {
        Refusal::Contract => Fault::new("out of range", format!("a number does not fit the set-up's format, {setup}")),
        Refusal::Steps if steps < crr.steps => OptionError::TooFewStepsForGreeks.into(),
        Refusal::Steps => {
            Fault::new("steps out of range", format!("steps is {steps}; the design takes at most {}", crr.steps))
        }
        Refusal::Probability => Fault::new(
            "vol too low",
            format!(
                "vol {} over {} years leaves an up-probability that {setup} cannot tell from 0 or 1; raise the vol",
                request.terms.vol, request.terms.years
            ),
        ),
        Refusal::Overflow => Fault::new("overflow", format!("the tree overflows {format} at {steps} steps; {wider}")),
        Refusal::Underflow => {
            Fault::new("underflow", format!("the tree underflows {format} at {steps} steps; {wider}"))
        }
    }
}
