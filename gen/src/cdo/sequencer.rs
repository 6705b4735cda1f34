//! Runs a program on the lanes, once for each batch whose weights are ready.

use std::sync::Arc;

use super::lanes::{self, FETCH, GROUP_BITS, READ};
use super::span::{self, Span};
use super::{Chip, Protocol};
use crate::netlist::{Builder, Library, Module, Signal, Storage, bits_for};
use crate::stream::{Layout, credits, fifo, register_reset};

/// Its outputs that go to the lanes.
pub const TO_LANES: [&str; 11] = [
    "fetch",
    "fetch_address",
    "constant",
    "ratio",
    "stay",
    "moved",
    "fill",
    "write",
    "write_address",
    "emit",
    "emit_address",
];

/// The fewest cycles in a step.
pub fn shortest_step(library: &Library, chip: &Chip) -> u32 {
    lanes::write_delay(library, chip).max(span::SHORTEST)
}

pub fn sequencer(library: &Library, chip: &Chip) -> Arc<Module> {
    library.module("sequencer", chip, |m| {
        m.about("Holds two programs, and turns their steps into addresses for the lanes.");
        m.mark_unit();
        register_reset(m);
        let protocol = Protocol::new(chip);
        let request = m.input("request", protocol.request_width());

        // A batch needs its weights, and one of the lanes' two banks of results.
        let batches = fifo("batches", 2, m.input("weighed", 1), m.input("weighed_bank", 1));
        let (start, idle) = (batches.moves().named("start"), m.register("idle", 1).reset_to(1));
        batches.ready.drive(*idle & credits("result_banks", 2, start, m.input("drained", 1)));
        let bank = batches.data.reg_when(start).named("bank");

        let number = m.register("number", bits_for(chip.steps()));
        let (layout, next) = program(m, chip, &protocol, request, m.concat([bank, *number]));
        let (more, advance) = (m.register("more", 1).reset_to(0), m.wire("advance", 1));
        let span = Span::new(advance, layout.get(next, "duration"));
        let last_begins = advance & layout.get(next, "last");
        advance.drive(*more & span.free);
        more.set_clear(start.delay_control(Storage::Block.latency()), last_begins);
        number.count(start | advance, start);

        let step = next.reg_when(advance).named("step");
        let field = |name: &str| layout.get(step, name);
        let ended = (span.ends & field("last")).named("ended");
        let turn = m.register("turn", 1).reset_to(0);
        turn.next(*turn ^ ended);
        idle.set_clear(ended, start);

        let slot = field("slot");
        let banked_slot = m.concat([slot.msb() ^ *turn, slot.bits(..slot.width() - 1)]);
        m.output("fetch", advance.delay(2));
        m.output("fetch_address", m.concat([span.index.bits(..GROUP_BITS), banked_slot]).reg());
        m.output("constant", field("constant").delay(Storage::Block.latency()));
        m.output("ratio", ratio(m, chip, &protocol, request, m.concat([bank, slot])));

        let address = |name: &str| field(name) + span.index.resize(field(name).width());
        for name in ["stay", "moved"] {
            let present = span.within(field(&format!("{name}_end"))) & !span.within(field(&format!("{name}_start")));
            m.output(name, m.concat([!present, address(name)]).reg().delay(FETCH));
        }
        m.output("fill", field("fill").delay(1 + FETCH + READ));

        let write_delay = FETCH + lanes::write_delay(library, chip);
        let write = span.within(field("count"));
        let emit = (write & field("emit")).reg().named("emits");
        let emitted = m.register("emitted", bits_for(chip.results()));
        emitted.count(start | emit, start);
        m.output("write", write.reg().delay(write_delay));
        m.output("write_address", address("to").reg().delay(write_delay));
        m.output("emit", emit.delay(write_delay));
        m.output("emit_address", m.concat([turn.reg(), *emitted]).delay(write_delay));

        m.output("released", last_begins.delay_control(FETCH));
        m.output("finished", ended.delay_control(1 + write_delay));
    })
}

/// The memory of steps, read at `address`. A step is stored with its duration, which lets its words land before the
/// next step reads them.
fn program<'m>(
    m: &'m Builder,
    chip: &Chip,
    protocol: &Protocol,
    request: Signal<'m>,
    address: Signal<'m>,
) -> (Layout, Signal<'m>) {
    let field = |name: &str| protocol.step.get(request, name);
    let shortest = shortest_step(m.library(), chip);
    let settled = field("ahead").resize(bits_for(chip.results() + shortest + 1)) + u128::from(shortest);
    let duration = span::longer(settled.reg(), field("count").reg());

    let kept = protocol.step.fields().iter().skip_while(|field| field.name != "last");
    let fields = kept.map(|kept| (&*kept.name, field(&kept.name).delay(2))).chain([("duration", duration)]);
    let (layout, word) = Layout::bundle(m, fields);
    let steps = m.ram("steps", Storage::Block, address.width(), word.width());
    steps.write(m.input("load_step", 1).delay(2), m.concat([field("bank"), field("number")]).delay(2), word);
    (layout, steps.read(address))
}

/// The memory of the rounds' ratios, read at `address`.
fn ratio<'m>(m: &'m Builder, chip: &Chip, protocol: &Protocol, request: Signal<'m>, address: Signal<'m>) -> Signal<'m> {
    let (field, width) = (|name: &str| protocol.round.get(request, name), chip.convoluter.width());
    let ratios = m.ram("ratios", Storage::Block, address.width(), width);
    ratios.write(m.input("load_round", 1), m.concat([field("bank"), field("number")]), field("ratio").bits(..width));
    ratios.read(address)
}
