//! A property test of an operator's pipeline, which `docs/emulator.md` shows.

use proptest::prelude::*;
use quantrtl_emu::{Emulator, float, strategies};
use quantrtl_gen::design::Design;
use quantrtl_gen::format::{Format, Mode};
use quantrtl_gen::operator::{Operation, Operator};

fn adder() -> Operator {
    Operator::new(Operation::Add, Mode::ieee(Format::F16))
}

proptest! {
    #![proptest_config(strategies::seeded(16))]

    #[test]
    fn the_pipeline_adds([a, b, c] in strategies::operands(adder())) {
        let mut chip = Emulator::new(&Design::new("add", &[("format", "f16")])?)?;
        chip.push(chip.ports().request.encode([("a", a), ("b", b)]))?;
        let reply = chip.wait(100)?;
        prop_assert_eq!(chip.ports().reply.decode(&reply, "y"), float::evaluate(adder(), [a, b, c]).0);
    }
}
