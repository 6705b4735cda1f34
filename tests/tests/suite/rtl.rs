//! Faults that generated Verilog is known for, looked for in every built-in design.

use itertools::Itertools;
use quantrtl_eda::{Icarus, Rtl, lint};
use quantrtl_emu::bench::{Beats, Cycles, Pattern, Ports, Protocol, Script, Simulator, Trace};
use quantrtl_emu::host::{self, Engine, Inputs, Link, LinkError, script_of};
use quantrtl_gen::design::{Design, Hardware, PRESETS, Settings};

use crate::toys;

/// Each preset at its defaults, but with a short tree where it has one.
fn designs() -> impl Iterator<Item = (Design, Hardware)> {
    PRESETS.iter().map(|preset| {
        let defaults = Settings::new(preset);
        let design = defaults.clone().with("steps", 8).unwrap_or(defaults).design().unwrap();
        let hardware = design.build().unwrap();
        (design, hardware)
    })
}

/// Computes three cases over a link that plays `exchange`, and holds them to the `values` engine.
fn three_cases(design: &Design, exchange: impl FnMut(Script) -> Beats) {
    struct Played<F>(F);
    impl<F: FnMut(Script) -> Beats> Link for Played<F> {
        fn exchange(&mut self, requests: Beats, replies: usize, patience: u64) -> Result<Beats, LinkError> {
            Ok(self.0(script_of(requests, replies, patience, None)))
        }
    }
    let host = host::open(design, &Inputs::default()).unwrap();
    let cases = host.cases(1, 3);
    let results = |engine| cases.results(&[0, 1, 2], engine).unwrap();
    assert_eq!(results(Engine::Link(&mut Played(exchange))), results(Engine::Values), "{}", design.name());
}

/// Plays the script with a 5-cycle stall at each cycle where that meets one of the last three replies.
fn stall_everywhere(simulator: &mut dyn Simulator, script: Script) -> Beats {
    let plain = simulator.run(&script).unwrap();
    let sorted = |trace: &Trace| trace.replies.to_vec().into_iter().sorted().collect_vec();
    let (expected, mut delayed) = (sorted(&plain), 0);
    for start in plain.given.iter().rev().take(3).flat_map(|&cycle| cycle.saturating_sub(5)..cycle + 2).unique() {
        let stall = Pattern::from_fn(|cycle| cycle.wrapping_sub(start as usize) % Pattern::PERIOD < 5);
        let trace = simulator.run(&Script { stall, ..script.clone() }).unwrap();
        assert_eq!(sorted(&trace), expected, "stalled from cycle {start}");
        delayed += usize::from(trace.given != plain.given);
    }
    assert!(delayed >= 5, "the stalls missed the replies");
    plain.replies
}

#[test]
fn verilator_has_no_warning() {
    for (design, hardware) in designs() {
        lint(&Rtl::print(design.name(), &hardware.top)).unwrap_or_else(|error| panic!("{error}"));
    }
}

/// In Icarus the data is X whenever valid is low, and the monitor holds the design to its rules.
#[test]
fn no_x_and_no_beat_lost_with_valid_high_through_a_reset() {
    for (design, hardware) in designs() {
        let mut icarus = Icarus::new(&Rtl::print(design.name(), &hardware.top), Ports::of(&hardware)).unwrap();
        for reset_cycles in [1, 3] {
            three_cases(&design, |script| {
                let idle = Pattern::from_fn(|cycle| cycle % 4 != 0);
                let played = icarus.run(&Script { reset_cycles, valid_in_reset: reset_cycles > 1, idle, ..script });
                played.unwrap_or_else(|error| panic!("{}: {error}", design.name())).replies
            });
        }
    }
}

#[test]
fn a_stall_at_the_end_of_a_burst_loses_nothing() {
    let toy = toys::INVERTER.build(&[]).1;
    let beats = (0..3).map(|index| Ports::of(&toy).request.encode([("s_axis_tdata", index)])).collect();
    stall_everywhere(&mut Icarus::new(&Rtl::print("toy", &toy.top), Ports::of(&toy)).unwrap(), Script::new(beats, 3));

    for (design, hardware) in designs().filter(|(_, hardware)| Ports::of(hardware).protocol == Protocol::Stream) {
        let mut cycles = Cycles::new(&hardware.top, Ports::of(&hardware)).unwrap();
        three_cases(&design, |script| stall_everywhere(&mut cycles, script));
    }
}
