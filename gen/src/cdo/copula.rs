//! From thresholds to the lanes' weights, one a cycle.
//!
//! Its input comes in rounds: one word of the table for each lane in turn. So what a lane had in the round before is
//! a fixed number of cycles back, and a delay line carries it.

use std::sync::Arc;

use super::arithmetic::{self, Odds};
use super::span::SHORTEST;
use super::{Chip, Round};
use crate::arith::{Arith, Math};
use crate::float::Logic;
use crate::format::Mode;
use crate::netlist::{Direction, Library, Module};
use crate::operator::Operation;

/// Cycles in a round: one for each lane, and enough for the running product to come round.
pub fn period(library: &Library, chip: &Chip) -> u32 {
    chip.lanes.max(product(library, chip.copula).cycles() + 1).max(SHORTEST)
}

pub fn copula(library: &Library, chip: &Chip) -> Arc<Module> {
    library.module("copula", chip, |m| {
        let period = period(library, chip);
        m.about(format!("Each lane's weight for a round of {period} cycles, under a bit that says it is mirrored."));
        m.mark_unit();
        let (odds, product, weigh) = (odds(library, chip), product(library, chip.copula), weigh(library, chip));
        m.set_latency(odds.cycles() + 1 + weigh.cycles());

        let inputs = odds.facing(Direction::Input);
        let inputs: Vec<_> = inputs.map(|port| (&*port.name, m.input(&port.name, port.width))).collect();
        let [action, first] = [m.input("action", 2), m.input("first", 1)].map(|flag| flag.delay(odds.cycles()));
        let odds = m.instance("odds", &odds, &inputs);
        let [default, mirrored, small, large] = ["chance", "mirrored", "lesser", "greater"].map(|it| odds.output(it));
        let [is_name, is_bump, is_scale] = [Round::Name, Round::Bump, Round::Scale].map(|it| action.equals(it as u128));

        let (one, running) = (Logic::new(m, chip.copula).constant(1.0), m.wire("running", chip.copula.width()));
        let scale = first.select(one, running.delay(period - product.cycles() - 1)).named("scale");
        let factors = [("a", is_scale.select(one, scale).reg()), ("b", is_name.select(large, one).reg())];
        running.drive(m.instance("product", &product, &factors).output("y"));

        let inputs = [
            ("bump", is_bump.reg()),
            ("mirrored", (is_name & mirrored).reg()),
            ("earlier", default.delay(period + 1)),
            ("later", default.reg()),
            ("dividend", is_scale.select(scale, small).reg()),
            ("divisor", is_name.select(large, is_bump.select(large.delay(period), one)).reg()),
        ];
        m.output("weight", m.instance("weigh", &weigh, &inputs).output("weight"));
    })
}

fn odds(library: &Library, chip: &Chip) -> Arc<Module> {
    let (mode, has_factor) = (chip.copula, chip.accumulator.is_some());
    library.pipeline("odds", (mode, has_factor), |m| {
        m.about(format!("A name's probability of default, and its two outcomes in order of size, in {mode}."));
        let (a, input) = (Logic::new(m, mode), |name| m.input(name, mode.width()));
        let word = input("word");
        let chances = if has_factor {
            let distance = arithmetic::distance(&a, word, input("offset"), input("slope"));
            arithmetic::chances(&a, distance, a.apply(Operation::NormTail, &[distance]))
        } else {
            [word, arithmetic::complement(&a, word)]
        };
        let Odds { mirrored, small, large } = arithmetic::odds(&a, chances, input("share"));
        for (name, value) in [("chance", chances[0]), ("mirrored", mirrored), ("lesser", small), ("greater", large)] {
            m.output(name, value);
        }
    })
}

fn product(library: &Library, mode: Mode) -> Arc<Module> {
    library.pipeline("product", mode, |m| {
        m.about(format!("One factor of a block's scale, in {mode}."));
        m.output("y", Logic::new(m, mode).mul(m.input("a", mode.width()), m.input("b", mode.width())));
    })
}

fn weigh(library: &Library, chip: &Chip) -> Arc<Module> {
    library.pipeline("weigh", (chip.copula, chip.convoluter), |m| {
        m.about("The quotient that a round ends in, as a number for the lanes.");
        let (a, input) = (Logic::new(m, chip.copula), |name| m.input(name, chip.copula.width()));
        let change = arithmetic::change(&a, input("earlier"), input("later"));
        let quotient = a.div(a.select(m.input("bump", 1), change, input("dividend")), input("divisor"));
        let weight = Logic::new(m, chip.convoluter).convert(quotient, chip.copula);
        m.output("weight", m.concat([m.input("mirrored", 1), weight]));
    })
}
