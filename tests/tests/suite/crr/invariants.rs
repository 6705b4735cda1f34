//! The five invariants on random designs, and what keeps a large chip whole.

use std::ops::Range;

use itertools::Itertools;
use quantrtl_eda::EngineKind::{self, Cycles, Golden, Icarus, Verilator};
use quantrtl_eda::Rtl;
use quantrtl_emu::bench::{self, Ports, Script, Simulator};
use quantrtl_emu::crr;
use quantrtl_emu::host::Simulated;
use quantrtl_gen::crr::Crr;
use quantrtl_gen::netlist::{Direction, Id, Module, Op};

use super::{chain, example, kernel, preset, random_design};
use crate::designs::{holds, holds_as_verilog};

fn on_cycles(seeds: Range<u64>, most_steps: u32) {
    seeds.for_each(|seed| holds(random_design(seed, most_steps, 9, 7), seed, 60, &[Golden, Cycles]));
}

fn on_a_simulator(seeds: Range<u64>, engine: EngineKind, cases: usize) {
    seeds.for_each(|seed| holds_as_verilog(random_design(seed, 24, 3, 2), seed, cases, engine));
}

#[test]
fn random_designs_keep_them_on_cycles() {
    on_cycles(0..24, 70);
}

#[test]
fn random_designs_keep_them_in_icarus() {
    on_a_simulator(100..103, Icarus, 6);
}

#[test]
fn a_random_design_keeps_them_in_verilator() {
    on_a_simulator(200..201, Verilator, 100);
}

#[test]
#[ignore = "soak"]
fn many_more_designs_keep_them() {
    on_cycles(1000..1150, 300);
}

#[test]
#[ignore = "soak"]
fn more_designs_keep_them_as_verilog() {
    on_a_simulator(2000..2012, Icarus, 10);
    on_a_simulator(3000..3004, Verilator, 300);
}

#[test]
#[ignore = "soak"]
fn the_longest_trees_and_the_most_channels_keep_them() {
    holds(preset(&[("steps", "4096"), ("greeks", "on"), ("lanes", "16")]), 0, 6, &[Golden, Cycles]);
    holds(preset(&[("steps", "6"), ("format", "f32"), ("lanes", "1"), ("channels", "1024")]), 0, 2000, &[Cycles]);
}

/// A channel's first tree finds X in its memories and in its lanes.
#[test]
fn no_x_reaches_the_first_tree() {
    for (lanes, steps, greeks) in [(1, 4, false), (2, 8, false), (3, 14, true), (4, 12, true), (5, 10, false)] {
        let [lanes, most, greeks] = [lanes.to_string(), steps.to_string(), greeks.to_string()];
        let design = preset(&[
            ("lanes", &lanes),
            ("steps", &most),
            ("greeks", &greeks),
            ("format", "f32"),
            ("setup_format", "f32"),
        ]);
        let (crr, hardware) = (kernel(&design), design.build().unwrap());
        let icarus = quantrtl_eda::Icarus::new(&Rtl::print("crr", &hardware.top), Ports::of(&hardware));
        let mut link = Simulated::new(Box::new(icarus.unwrap()));
        for request in chain(5, 2) {
            let requests = [crr::Request { steps, ..request }];
            assert_eq!(crr::over(&crr, &mut link, &requests).unwrap(), crr::values(&crr, &requests), "{crr:?}");
        }
    }
}

#[test]
fn every_lane_count_gives_the_same_bits() {
    for lanes in Crr::LANES {
        let greeks = (lanes % 3 == 0).to_string();
        let design = preset(&[("steps", "67"), ("lanes", &lanes.to_string()), ("greeks", &greeks), ("format", "f32")]);
        holds(design, lanes.into(), 16, &[Cycles]);
    }
}

/// Many channels on several dies, with replies held back for long.
#[test]
fn no_request_is_lost_doubled_or_starved() {
    for (seed, device) in [(1, "ku115"), (2, "u250")] {
        let design =
            preset(&[("steps", "10"), ("format", "f32"), ("lanes", "3"), ("channels", "37"), ("device", device)]);
        let (crr, hardware) = (kernel(&design), design.build().unwrap());
        let requests = chain(seed, 1500).into_iter().map(|request| crr::Request { steps: 10, ..request }).collect_vec();
        let beats = requests.iter().zip(0..).map(|(request, tag)| request.beat(&crr, tag)).collect();
        let script = Script::new(beats, requests.len()).with_random_gaps(seed);
        let trace = bench::Cycles::new(&hardware.top, Ports::of(&hardware)).unwrap().run(&script).unwrap();

        let replies = trace.replies.to_vec().iter().map(|beat| crr::read_reply(&crr, beat)).collect_vec();
        let waits = replies.iter().zip(&trace.given).map(|((tag, _), given)| given - trace.taken[*tag as usize]);
        assert!(waits.max().unwrap() < trace.cycles() / 2, "a request waited for most of the batch");
        let by_tag = replies.into_iter().sorted_by_key(|(tag, _)| *tag).collect_vec();
        assert_eq!(by_tag, (0..).zip(crr::values(&crr, &requests)).collect_vec());
    }
}

#[test]
fn every_signal_between_dies_passes_three_registers() {
    /// The node that `id` is a plain register of.
    fn before(top: &Module, id: Id) -> Option<Id> {
        match top.nodes[id].op {
            Op::Register { next, enable: None, clear: None } => Some(next),
            _ => None,
        }
    }
    let top = example("crr-ku115", &[]).build().unwrap().top;
    let readers =
        |id: Id| (0..top.nodes.len()).filter(|&reader| top.nodes[reader].op.operands().contains(&id)).collect_vec();
    let far = top.instances.iter().filter(|instance| instance.die == Some(1)).collect_vec();
    assert!(!far.is_empty() && top.instances.iter().any(|instance| instance.die == Some(0)));
    for instance in far {
        for (port, id) in instance.ports(Direction::Input) {
            assert!((0..3).try_fold(id, |id, _| before(&top, id)).is_some(), "{}", port.name);
        }
        for (port, id) in instance.ports(Direction::Output) {
            let after = |id| readers(id).into_iter().exactly_one().ok().filter(|&next| before(&top, next) == Some(id));
            assert!((0..3).try_fold(id, |id, _| after(id)).is_some(), "{}", port.name);
        }
    }
}
