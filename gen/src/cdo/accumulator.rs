//! Reads the lanes' results in the order of their points, and sums each job's.

use std::sync::Arc;

use super::span::{self, Span};
use super::{Chip, Protocol, lanes};
use crate::netlist::{Builder, Library, Module, Signal, Storage, bits_for};
use crate::stream::{Layout, Stream, fifo, register_reset};

/// Its outputs that go to the lanes.
pub const TO_LANES: [&str; 2] = ["drain_lane", "drain_address"];

/// The most batches between the loader's input and here: one gathered, two with weights and two with results.
const BATCHES: u32 = 5;

pub fn accumulator(library: &Library, chip: &Chip) -> Arc<Module> {
    library.module("accumulator", chip, |m| {
        m.about("Makes a pass over each lane's results. The pass of a job's last point sends the sums.");
        m.mark_unit();
        register_reset(m);
        let protocol = Protocol::new(chip);
        let update = chip.accumulator.map(|mode| lanes::update(library, mode, chip.convoluter));
        let (layout, points) = points(m, chip, &protocol, update.as_deref().map_or(0, loop_cycles));
        let (start, next) = (points.moves().named("start"), |name| layout.get(points.data, name));
        let span = Span::new(start, next("duration"));
        let point = points.data.reg_when(start).named("point");
        let field = |name| layout.get(point, name);

        let finished = m.register("finished_batches", 2).reset_to(0);
        finished
            .next(*finished + m.input("finished", 1).resize(2) - (start & next("closes")).delay_control(1).resize(2));
        let sent = m.wire("sent", 1);
        let room = room(chip, start & next("last"), next("results"), sent);
        points.ready.drive(span.free & finished.any() & (room | !next("last")));

        let drained = span.ends & field("closes");
        let (lane, turn) = (m.register("lane", lanes::lane_bits(chip)).reset_to(0), m.register("turn", 1).reset_to(0));
        lane.count(span.ends, field("closes"));
        turn.next(*turn ^ drained);
        let (index, valid) = (span.index.bits(..bits_for(chip.results())), span.within(field("results")));
        m.output("drained", drained.delay_control(1));
        m.output("drain_lane", lane.reg());
        m.output("drain_address", m.concat([*turn, index]).reg());

        let (mut value, mut latency) = (m.input("result", chip.convoluter.width()), 1 + lanes::drain_delay(chip));
        if let Some(update) = update {
            let first = m.register("first", 1).reset_to(1);
            first.next_when(span.ends, field("last"));
            let [valid, index, first, weight] = [valid, index, *first, field("weight")];
            value = Term { arrival: latency, valid, index, first, weight, value }.add_to_sums(&update);
            latency += update.cycles();
        }

        let parts = [("tag", field("tag").delay(latency)), ("index", index.delay(latency)), ("value", value)];
        let (layout, word) = Layout::bundle(m, parts);
        let replies = fifo("replies", 2 * chip.results(), (valid & field("last")).delay_control(latency), word);
        sent.drive(replies.moves());
        let widened = |word, name| (name, layout.get(word, name).resize(protocol.reply.field(name).width));
        let beat = |word| protocol.reply.pack(m, parts.map(|(name, _)| widened(word, name)));
        replies.buffered("reply").map(beat).output("out");
    })
}

/// The points whose results are still to be read, each with the duration of its pass, which is at least `shortest`.
fn points<'m>(m: &'m Builder, chip: &Chip, protocol: &Protocol, shortest: u32) -> (Layout, Stream<'m>) {
    let request = m.input("request", protocol.request_width());
    let field = |name| protocol.point.get(request, name);
    let shortest = shortest.max(span::SHORTEST);
    let duration =
        span::longer(m.constant(shortest.into(), bits_for(chip.results().max(shortest) + 1)), field("results"));
    let (last, weight) = match chip.accumulator {
        Some(mode) => (field("last"), field("weight").bits(..mode.width())),
        None => (m.bit(true), m.zeros(0)),
    };
    let fields = [
        ("tag", field("tag")),
        ("results", field("results")),
        ("closes", m.input("closes", 1)),
        ("last", last),
        ("weight", weight),
    ];
    let (layout, word) =
        Layout::bundle(m, fields.map(|(name, it)| (name, it.reg())).into_iter().chain([("duration", duration)]));
    (layout, fifo("points", BATCHES * chip.lanes, m.input("load_point", 1).delay_control(1), word))
}

/// Whether the queue of replies has room for any program's results, given those `promised` a place and those `sent`.
fn room<'m>(chip: &Chip, promises: Signal<'m>, promised: Signal<'m>, sent: Signal<'m>) -> Signal<'m> {
    let m = sent.builder();
    let taken = m.register("places_taken", bits_for(2 * chip.results() + 1)).reset_to(0);
    let [more, fewer] = [promised.reg_unless(!promises), sent.delay_control(1)].map(|it| it.resize(taken.width()));
    taken.next(*taken + (more - fewer).reg());
    (!taken.greater(u128::from(chip.results()))).reg().named("room")
}

/// Cycles from the address of a sum to its operand register.
const READ: u32 = Storage::Block.latency() + 1;

/// Cycles from one read of a sum to the next that sees it updated.
fn loop_cycles(update: &Module) -> u32 {
    READ + update.cycles() - lanes::plain_stage(update) + 1
}

/// One result of one lane. `value` comes `arrival` cycles after the rest.
struct Term<'m> {
    arrival: u32,
    valid: Signal<'m>,
    index: Signal<'m>,
    /// Whether it starts its sum.
    first: Signal<'m>,
    weight: Signal<'m>,
    value: Signal<'m>,
}

impl<'m> Term<'m> {
    /// The new sum, the latency of `update` after `value`.
    fn add_to_sums(&self, update: &Arc<Module>) -> Signal<'m> {
        let m = self.valid.builder();
        let (needed, written) = (self.arrival + lanes::plain_stage(update), self.arrival + update.cycles());
        let sums = m.ram("sums", Storage::Block, self.index.width(), self.weight.width());
        let old = sums.read(self.index.delay(needed - READ)).reg_unless(self.first.delay(needed - 1));
        let inputs = [("plain", old), ("weight", self.weight.delay(self.arrival)), ("weighted", self.value)];
        let sum = m.instance("update", update, &inputs).output("sum");
        sums.write(self.valid.reg().delay(written - 1), self.index.delay(written), sum);
        sum
    }
}
