//! Takes a channel's requests in order, and feeds each batch of points through the copula.

use std::sync::Arc;

use super::{Chip, Kind, Protocol, copula, lanes};
use crate::netlist::{Builder, Library, Module, Signal, Storage, bits_for};
use crate::stream::{Layout, Stream, credits, fifo, register_reset};

/// Its outputs that go to the lanes.
pub const TO_LANES: [&str; 4] = ["store", "store_lane", "store_slot", "weight"];

/// Requests that wait in the channel, so that one busy channel does not hold up those for the others.
const QUEUE: u32 = 512;

pub fn loader(library: &Library, chip: &Chip) -> Arc<Module> {
    library.module("loader", chip, |m| {
        m.about("Holds the pool's thresholds, gathers points into batches, and computes the lanes' weights.");
        m.mark_unit();
        register_reset(m);
        let protocol = Protocol::new(chip);
        let arriving = Stream::input(m, "in", protocol.request_width());
        let requests = fifo("requests", QUEUE, arriving.moves(), arriving.data);
        arriving.ready.drive(credits("room", QUEUE, arriving.moves(), requests.moves().delay_control(1)));

        let kind = protocol.point.get(requests.data, "kind");
        let takes = |wanted: Kind| requests.moves() & kind.equals(wanted as u128);
        let loads = |wanted: Kind| takes(wanted).delay_control(1);
        let request = requests.data.reg().named("taken");
        let gathered = m.register("gathered", bits_for(chip.lanes).max(1)).reset_to(0);
        let is_last = protocol.point.get(requests.data, "go") | gathered.equals(u128::from(chip.lanes - 1));
        let closes = (takes(Kind::Point) & is_last).named("closes");
        gathered.count(takes(Kind::Point), is_last);
        m.output("request", request);
        m.output("load_step", loads(Kind::Step));
        m.output("load_round", loads(Kind::Round));
        m.output("load_point", loads(Kind::Point));
        m.output("closes", closes.reg());

        // Batches hold a bank of weights until the sequencer releases it. While two do, both programs may be in use.
        let holding = m.register("holding", 2).reset_to(0);
        let [blocked, waiting] = ["blocked", "waiting"].map(|name| m.register(name, 1).reset_to(0));
        let is_program = kind.equals(Kind::Step as u128) | kind.equals(Kind::Round as u128);
        requests.ready.drive(!*blocked & !(is_program & holding.msb()));

        let [bank, last_round] =
            ["bank", "last_round"].map(|name| protocol.point.get(request, name).reg_when(loads(Kind::Point)));
        let (start, wide) = (m.wire("start", 1), last_round.msb());
        let shares = !holding.msb() & !wide & !wide.reg_when(start).named("was_wide");
        start.drive(*waiting & (holding.is_zero() | shares));
        waiting.set_clear(closes.delay_control(1), start);
        holding.next(*holding + start.resize(2) - m.input("released", 1).resize(2));

        let rounds = Rounds::new(m, chip, start, last_round);
        let tables = Tables { chip, protocol: &protocol, request, rounds: &rounds };
        let (inputs, lookup) = tables.look_up(m, loads, gathered.reg());
        let looked_up = rounds.done.delay_control(lookup);
        blocked.set_clear(closes, looked_up);

        let copula = copula::copula(library, chip);
        let latency = lookup + copula.cycles();
        let turn = m.register("turn", 1).reset_to(0);
        turn.next(*turn ^ rounds.done);
        let slot = m.concat([rounds.round.msb() ^ *turn, rounds.round.bits(..rounds.round.width() - 1)]);
        m.output("weight", m.instance("copula", &copula, &inputs).output("weight"));
        m.output("store", (rounds.running & !rounds.lane.greater(u128::from(chip.lanes - 1))).delay(latency));
        m.output("store_lane", rounds.lane.resize(lanes::lane_bits(chip)).delay(latency));
        m.output("store_slot", slot.delay(latency));
        m.output("weighed", looked_up.delay_control(latency - lookup));
        m.output("weighed_bank", bank.delay(latency));
    })
}

/// Counts through each lane of each round of a batch.
struct Rounds<'m> {
    running: Signal<'m>,
    lane: Signal<'m>,
    round: Signal<'m>,
    /// The batch's last cycle.
    done: Signal<'m>,
}

impl<'m> Rounds<'m> {
    fn new(m: &'m Builder, chip: &Chip, start: Signal<'m>, last_round: Signal<'m>) -> Self {
        let period = copula::period(m.library(), chip);
        let running = m.register("running", 1).reset_to(0);
        let (lane, round) = (m.wire("lane", bits_for(period)), m.register("round", last_round.width()));
        let wraps = (*running & lane.equals(u128::from(period - 2))).reg().named("wraps");
        lane.drive((lane + 1).reg_unless(wraps | !*running));
        round.count(start | wraps, start);
        let done = (wraps & round.equals(last_round).reg()).named("done");
        running.set_clear(start, done);
        Self { running: *running, lane, round: *round, done }
    }
}

/// The memories that requests write and rounds read.
struct Tables<'a, 'm> {
    chip: &'a Chip,
    protocol: &'a Protocol,
    request: Signal<'m>,
    rounds: &'a Rounds<'m>,
}

impl<'m> Tables<'_, 'm> {
    /// The copula's inputs for the current lane and round, and how many cycles later they come.
    fn look_up(
        &self,
        m: &'m Builder,
        loads: impl Fn(Kind) -> Signal<'m>,
        gathered: Signal<'m>,
    ) -> (Vec<(&'static str, Signal<'m>)>, u32) {
        let Self { chip, protocol, request, rounds } = *self;
        let factor: &[&'static str] = if chip.accumulator.is_some() { &["offset", "slope"] } else { &[] };
        let fields = ["row"].iter().chain(factor).map(|&name| (name, protocol.point.get(request, name)));
        let (layout, word) = Layout::bundle(m, fields);
        let storage = Storage::for_depth(chip.lanes);
        let points = m.ram("points", storage, gathered.width(), word.width());
        points.write(loads(Kind::Point), gathered, word);
        let point = points.read(rounds.lane.resize(gathered.width())).reg().named("point");
        let (at_point, block) = (storage.latency() + 1, Storage::Block.latency());
        let latency = at_point + 1 + block;

        let row = layout.get(point, "row");
        let field = |name| protocol.threshold.get(request, name);
        let table = m.ram("thresholds", Storage::Block, row.width(), chip.copula.width());
        table.write(loads(Kind::Threshold), field("address"), field("value"));
        let word = table.read((row + rounds.round.delay(at_point).resize(row.width())).reg());

        let field = |name| protocol.round.get(request, name);
        let (plan, planned) = Layout::bundle(m, ["action", "share"].map(|name| (name, field(name))));
        let plans = m.ram("rounds", Storage::Block, rounds.round.width(), planned.width());
        plans.write(loads(Kind::Round), field("number"), planned);
        let planned = plans.read(rounds.round.delay(latency - block));

        let mut inputs = vec![("word", word), ("first", rounds.round.is_zero().delay(latency))];
        inputs.extend(["action", "share"].map(|name| (name, plan.get(planned, name))));
        inputs.extend(factor.iter().map(|&name| (name, layout.get(point, name).delay(latency - at_point))));
        (inputs, latency)
    }
}
