//! Requests for testing: ordinary options, and others with a field or two pushed to an edge or past it.

use quantrtl_gen::crr::Crr;
use quantrtl_golden::option::{Kind, Style, Terms};
use rand::Rng;

use super::Request;
use crate::host::{Random, pick};

pub fn request(crr: &Crr, random: &mut Random) -> Request {
    let spot = spread(random, 0.5, 500.0);
    let (years, vol) = (spread(random, 0.01, 3.0), spread(random, 0.05, 1.0));
    let terms = Terms {
        kind: pick(random, [Kind::Call, Kind::Put]),
        style: pick(random, [Style::American, Style::American, Style::European]),
        spot,
        strike: spot * libm::exp(random.random_range(-2.0..2.0) * vol * years.sqrt()),
        years,
        rate: random.random_range(0.0..0.1),
        dividend: pick(random, [0.0, 1.0]) * random.random_range(0.0..0.08),
        vol,
    };
    let steps = if random.random() { crr.steps } else { random.random_range(crr.request_steps()) };
    let mut request = Request { terms, steps };
    while random.random_bool(0.45) {
        push_to_an_edge(crr, &mut request, random);
    }
    request
}

fn push_to_an_edge(crr: &Crr, Request { terms, steps }: &mut Request, random: &mut Random) {
    match random.random_range(0..12) {
        0 => terms.rate = 0.0,
        1 => terms.dividend = terms.rate,
        // At negative rates the exercise region can have two boundaries.
        2 | 3 => (terms.rate, terms.dividend) = (random.random_range(-0.05..0.0), random.random_range(-0.08..0.02)),
        4 => terms.strike = terms.spot * pick(random, [1.0, 1e-3, 0.3, 3.0, 1e3]),
        5 => terms.years = pick(random, [0.0, 1e-9, 1e-4, 30.0]),
        6 => terms.vol = spread(random, 1.0, 5.0),
        7 | 8 => {
            let least = (terms.rate - terms.dividend).abs() * (terms.years / f64::from(*steps)).sqrt();
            terms.vol = least * pick(random, [0.5, 1.0, 1.0 + 1e-9, 1.01, 1.2, 3.0]);
        }
        9 => {
            let format = crr.mode.format;
            let edge = pick(random, [format.min_exponent().max(-1022), format.bias().min(1023)]);
            let scale = libm::exp2(f64::from(edge) * random.random_range(0.8..1.0)) / terms.spot;
            (terms.spot, terms.strike) = (terms.spot * scale, terms.strike * scale);
        }
        10 => *steps = pick(random, [0, 1, 2, crr.steps + 1]),
        _ => {
            let Terms { spot, strike, years, rate, dividend, vol, .. } = terms;
            let fields = [spot, strike, years, rate, dividend, vol];
            *fields[random.random_range(0..6)] = pick(random, [0.0, -0.0, -1.0, f64::NAN, f64::INFINITY]);
        }
    }
}

/// A number whose logarithm is uniform.
fn spread(random: &mut Random, low: f64, high: f64) -> f64 {
    low * libm::pow(high / low, random.random())
}
