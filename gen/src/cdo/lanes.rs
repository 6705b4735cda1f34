//! The convoluter: lanes in lockstep, each with a distribution of its own.
//!
//! Lanes come in groups that share a memory of weights and one of results. Every signal runs down the chain of groups,
//! one register to a group, so that all wires are short and every group sees the same sequence. Nothing here is reset.

use std::iter::successors;
use std::sync::Arc;

use super::{Chip, arithmetic};
use crate::arith::Math;
use crate::float::Logic;
use crate::format::Mode;
use crate::netlist::{Builder, Library, Module, Signal, Storage, bits_for};

/// Lanes in a group.
pub const GROUP: u32 = 4;
/// Bits that number a lane within its group.
pub const GROUP_BITS: u32 = bits_for(GROUP);
/// Cycles from `fetch` to the step's first addresses, in which each lane of a group gets its weight.
pub const FETCH: u32 = GROUP + 4;
/// Cycles from a step's addresses to its words, which is when `fill` is read.
pub const READ: u32 = 1 + Storage::Block.latency();

/// Bits that number a lane.
pub fn lane_bits(chip: &Chip) -> u32 {
    bits_for(chip.lanes).max(GROUP_BITS)
}

/// Cycles from a step's addresses to its write. The next step may read that word as many cycles after it.
pub fn write_delay(library: &Library, chip: &Chip) -> u32 {
    READ + update(library, chip.convoluter, chip.convoluter).cycles()
}

/// Cycles from `drain_address` to the result at the end of the chain.
pub fn drain_delay(chip: &Chip) -> u32 {
    chip.lanes.div_ceil(GROUP) + Storage::Block.latency() + 2
}

/// Places a channel's lanes, drives the first group's ports with `bus`, and returns the drained result.
pub fn chain<'m>(m: &'m Builder, chip: &Chip, mut bus: Vec<(&'static str, Signal<'m>)>) -> Signal<'m> {
    let mut result = m.zeros(chip.convoluter.width());
    for (index, first) in (0..chip.lanes).step_by(GROUP as usize).enumerate() {
        let group = group(m.library(), chip, GROUP.min(chip.lanes - first));
        let group = m.instance(&format!("group_{index}"), &group, &bus);
        group.connect("result", result);
        bus.iter_mut().for_each(|(name, signal)| *signal = group.output(&format!("next_{name}")));
        result = group.output("next_result");
    }
    result
}

/// `plain + weight weighted` in `mode`, where `weighted` is a number of the mode `from`, and `plain` comes late.
pub fn update(library: &Library, mode: Mode, from: Mode) -> Arc<Module> {
    library.pipeline("update", (mode, from), |m| {
        m.about(format!("plain + weight * weighted, in {mode}."));
        let (a, weighted) = (Logic::new(m, mode), m.input("weighted", from.width()));
        let weighted = if from == mode { weighted } else { a.convert(weighted, from) };
        let (plain, weight) = (m.late_input("plain", mode.width()), m.input("weight", mode.width()));
        m.output("sum", arithmetic::update(&a, plain, weight, weighted));
    })
}

/// Cycles after its other inputs that an [`update`] reads `plain`.
pub fn plain_stage(update: &Module) -> u32 {
    update.port("plain").map_or(0, |port| port.stage)
}

fn group(library: &Library, chip: &Chip, lanes: u32) -> Arc<Module> {
    library.module("lane_group", (chip, lanes), |m| {
        m.about(format!("{lanes} lanes, weights and results. Each input goes on to the next group a cycle later."));
        m.mark_unit();
        let pass = |name: &str, width| {
            let signal = m.input(name, width).reg().named(name);
            m.output(&format!("next_{name}"), signal);
            signal
        };
        // A lane's number drops by a group at each group, so that all groups are alike.
        let claim = |name: &str| {
            let number = m.input(name, lane_bits(chip));
            let (group, lane) = (number.bits(GROUP_BITS..), number.bits(..GROUP_BITS).reg());
            let onward = if group.width() == 0 { group } else { (group - 1).reg() };
            m.output(&format!("next_{name}"), m.concat([onward, lane]));
            (group.is_zero(), lane)
        };
        let (width, slot_bits) = (chip.convoluter.width(), bits_for(chip.rounds()));

        let weights = m.ram("weights", Storage::Block, GROUP_BITS + slot_bits, width + 1);
        let (store, (here, lane)) = (m.input("store", 1), claim("store_lane"));
        m.output("next_store", store.reg());
        weights.write((store & here).reg(), m.concat([lane, pass("store_slot", slot_bits)]), pass("weight", width + 1));

        let stored = weights.read(pass("fetch_address", GROUP_BITS + slot_bits));
        let fetched = pass("constant", 1).select(pass("ratio", width).resize(width + 1), stored).reg().named("fetched");
        let pulses = successors(Some(pass("fetch", 1)), |pulse| Some(pulse.reg()));
        let pulses: Vec<Signal> = pulses.take((FETCH + READ) as usize).collect();
        let after_fetch = |cycles: u32| pulses[cycles as usize];

        let lane = self::lane(library, chip);
        let shared = SHARED.map(|name| (name, pass(name, lane.port(name).map_or(0, |port| port.width))));
        let sum = |index: u32| {
            let lane = m.instance(&format!("lane_{index}"), &lane, &shared);
            lane.connect("fetched", fetched);
            lane.connect("take", after_fetch(READ + index));
            lane.connect("turn_sources", after_fetch(FETCH - 1));
            lane.connect("turn_weight", after_fetch(FETCH + READ - 1));
            lane.output("sum")
        };
        // One wide memory packs into blocks more tightly than one for each lane.
        let address_bits = bits_for(chip.words());
        let results = m.ram("results", Storage::Block, address_bits, lanes * width);
        results.write(pass("emit", 1), pass("emit_address", address_bits), m.vector((0..lanes).map(sum)));
        let results: Vec<Signal> = results.read(pass("drain_address", address_bits)).chunks(width).collect();

        let (here, lane) = claim("drain_lane");
        let own = lane.delay(Storage::Block.latency()).choose(&results).reg().named("drained");
        m.output("next_result", here.delay(Storage::Block.latency() + 2).select(own, m.input("result", width)).reg());
    })
}

/// The inputs that every lane of a channel has in common.
const SHARED: [&str; 5] = ["stay", "moved", "fill", "write", "write_address"];

fn lane(library: &Library, chip: &Chip) -> Arc<Module> {
    library.module("lane", (chip.convoluter, chip.buckets), |m| {
        m.about("One distribution, updated a bucket a cycle. A source is an address under a bit that means `absent`.");
        m.mark_unit();
        let (mode, address_bits) = (chip.convoluter, bits_for(chip.words()));
        let width = mode.width();

        let next = m.input("fetched", width + 1).reg_when(m.input("take", 1)).named("next");
        let mirrored = next.msb().reg_when(m.input("turn_sources", 1)).named("mirrored");
        let weight = next.bits(..width).reg_when(m.input("turn_weight", 1)).named("weight");

        // Mirroring swaps two addresses rather than two numbers, at the price of a second copy of the memory.
        let [stay, moved] = ["stay", "moved"].map(|name| m.input(name, address_bits + 1));
        let update = update(library, mode, mode);
        let plain = mirrored.select(moved, stay).reg().delay(plain_stage(&update)).named("plain_source");
        let weighted = mirrored.select(stay, moved).reg().named("weighted_source");

        let (sum, write, write_address) =
            (m.wire("sum", width), m.input("write", 1), m.input("write_address", address_bits));
        let [plain, weighted] = [("plain_copy", plain), ("weighted_copy", weighted)].map(|(name, source)| {
            let copy = m.ram(name, Storage::Block, address_bits, width);
            copy.write(write, write_address, sum);
            copy.read_unless(source.bits(..address_bits), source.msb())
        });
        let one = m.input("fill", 1).select(m.constant(mode.encode(1.0), width), 0);
        let inputs = [("plain", plain), ("weight", weight), ("weighted", weighted | one)];
        sum.drive(m.instance("update", &update, &inputs).output("sum"));
        m.output("sum", sum);
    })
}
