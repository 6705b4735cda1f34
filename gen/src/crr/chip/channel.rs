//! A channel: a chain of lanes that takes a run of one level of a tree through as many levels in one pass.
//!
//! Each lane gets the level that the lane before it makes, and as `old` the level before that. A node comes out one
//! position below the one that went in, so a lane deeper in the chain lets more of a pass's first beats go by.

use std::sync::Arc;

use super::Shape;
use super::banks::{Banks, Place, READ_CYCLES};
use super::lane::lane;
use super::sequencer::{self, Head};
use crate::netlist::{Builder, Library, Module, Placed, Signal};
use crate::stream::{Stream, fifo, register_reset};

/// Cycles from the head of a pass to the first lane.
const FEED_CYCLES: u32 = READ_CYCLES + 1;

/// The fewest cycles between the starts of two passes, however short a lane's pipeline is.
const LEAST_SPACING: u32 = 8;

/// Cycles after a node by which the first lane needs the older one, as far as the banks provide them.
pub fn lag(library: &Library, shape: Shape) -> u32 {
    Banks::lag(shape, stage(&lane(library, shape.crr.lane_mode()), "old"))
}

fn stage(lane: &Module, port: &str) -> u32 {
    lane.port(port).map_or(0, |port| port.stage)
}

/// Something that is constant during a pass, and the cycle at which it turns to a new pass's value.
#[derive(Clone, Copy)]
struct Following<'m> {
    value: Signal<'m>,
    time: u32,
    spacing: u32,
    /// Bit `t` says that a pass started `t` cycles ago.
    started: Signal<'m>,
}

impl<'m> Following<'m> {
    /// The value for the beat that left the head `time` cycles ago.
    fn at(&mut self, time: u32) -> Signal<'m> {
        while self.time < time {
            self.time = time.min(self.time + self.spacing);
            self.value = self.value.reg_when(self.started.bit(self.time - 1));
        }
        self.value
    }
}

/// The last lane of the chain, its inputs, and the cycle at which a beat enters it.
struct End<'m> {
    lane: Placed<'m>,
    above: Signal<'m>,
    old: Signal<'m>,
    time: u32,
}

struct Channel<'m> {
    m: &'m Builder<'m>,
    shape: Shape,
    lane: Arc<Module>,
    latency: u32,
    /// Passes start at least this many cycles apart. So what is constant during a pass can follow it down the lanes in
    /// plain registers, one for each lane, at no cost in LUTs.
    spacing: u32,
    head: Head<'m>,
    started: Signal<'m>,
}

pub fn channel(library: &Library, shape: Shape) -> Arc<Module> {
    library.module("channel", shape, |m| {
        let Shape { crr, slots, .. } = shape;
        m.about(format!(
            "Rolls back {slots} trees in turn, {} levels in each pass, in {}.",
            crr.lanes,
            crr.lane_mode()
        ));
        m.mark_unit();
        register_reset(m);
        let (planned, pass) = (m.wire("planned", 1), m.wire("planned_pass", sequencer::pass_layout(shape).width()));
        let (vacated, collected) = (m.wire("vacated", slots), m.wire("collected", 1));
        let lane = lane(library, crr.lane_mode());
        let latency = lane.cycles();
        let spacing = latency.max(LEAST_SPACING);
        let head = sequencer::head(shape, spacing, fifo("passes", slots, planned, pass), vacated, collected);
        let started = head.sweep.starting.history(FEED_CYCLES + crr.lanes * (latency + 1));
        let channel = Channel { m, shape, lane, latency, spacing, head, started };
        let banks = Banks::new(m, shape, slots);
        let end = channel.chain(channel.feed(&banks));

        let Head { sweep, slot, .. } = &channel.head;
        let computing = (sweep.running & !channel.is_priming(0, crr.lanes)).named("computing").delay_control(end.time);
        let place = Place { slot: *slot, position: shape.aligned(sweep.position - shape.lanes()) }.delay(end.time);
        banks.write_pass(computing, place, end.above, end.lane.output("value"), latency);

        let time = end.time + latency;
        let ending = sweep.ending.delay_control(time);
        let finished = (ending & channel.follow(channel.head.is_last).at(time)).named("finished");
        let (found, next) = channel.plan(&end, computing.delay_control(latency), ending, place.delay(latency));
        planned.drive(found);
        pass.drive(next);
        let slot = place.delay(latency).slot;
        vacated.drive(m.vector((0..slots).map(|index| finished & slot.equals(u128::from(index)))));

        let full = m.register("result_valid", 1).reset_to(0);
        let result = Stream::new("result", *full, channel.result(&end));
        full.set_clear(finished, result.ready);
        collected.drive(result.moves());
        result.output("result");
    })
}

impl<'m> Channel<'m> {
    fn follow(&self, value: Signal<'m>) -> Following<'m> {
        Following { value, time: 0, spacing: self.spacing, started: self.started }
    }

    fn follow_header(&self, field: &str) -> Following<'m> {
        self.follow(self.shape.header().get(self.head.header, field))
    }

    /// Whether the beat of `time` cycles ago comes too early in its pass for lane number `lane` to have both inputs.
    fn is_priming(&self, time: u32, lane: u32) -> Signal<'m> {
        self.started.bits(time..time + lane.div_ceil(2)).any()
    }

    /// The first lane's two levels, from the table's bus or from the banks.
    fn feed(&self, banks: &Banks<'m>) -> [Signal<'m>; 2] {
        let (m, head) = (self.m, &self.head);
        let wanted = stage(&self.lane, "old");
        let lag = Banks::lag(self.shape, wanted);
        let [node, old] = banks.read(Place { slot: head.slot, position: head.sweep.position }, lag);
        let mut fresh = self.follow(head.fresh);
        let mut pick = |name: &str, stored, time| {
            let table = m.input(&format!("table_{name}"), self.shape.value_bits());
            fresh.at(time).select(table, stored).reg_unless(head.blank.delay(time)).named(name)
        };
        [pick("node", node, READ_CYCLES), pick("old", old, READ_CYCLES + lag).delay(wanted - lag)]
    }

    fn chain(&self, [mut up, mut old]: [Signal<'m>; 2]) -> End<'m> {
        let stage = |port| stage(&self.lane, port);
        let [mut weight, mut european] = ["weight", "european"].map(|field| self.follow_header(field));
        let mut idle = self.follow(self.head.idle);
        let mut place = |number: u32| {
            let time = FEED_CYCLES + (number - 1) * self.latency;
            let deciding = time + stage("enable") - 1;
            let is_idle = idle.at(deciding).greater(u128::from(number - 1));
            let down = up.reg();
            let inputs = [
                ("up", up),
                ("down", down),
                ("old", old),
                ("weight", weight.at(time + stage("weight"))),
                ("european", european.at(time + stage("european"))),
                ("enable", (!is_idle & !self.is_priming(deciding, number)).reg()),
            ];
            let end =
                End { lane: self.m.instance(&format!("lane_{number}"), &self.lane, &inputs), above: up, old, time };
            (up, old) = (end.lane.output("value"), down.delay(self.latency + stage("old")));
            end
        };
        (1..self.shape.crr.lanes).for_each(|number| _ = place(number));
        place(self.shape.crr.lanes)
    }

    /// The tree's next pass, planned at this one's first change, or at its end if nothing changes.
    fn plan(
        &self,
        end: &End<'m>,
        computing: Signal<'m>,
        ending: Signal<'m>,
        place: Place<'m>,
    ) -> (Signal<'m>, Signal<'m>) {
        let (m, shape, head, time) = (self.m, self.shape, &self.head, end.time + self.latency);
        // The level above the table has been compared with nothing, so all of it counts as changed.
        let is_first_level = head.fresh & head.idle.equals(shape.lanes() - 1);
        let all_changed = if shape.crr.skip { self.follow(is_first_level).at(time) } else { m.bit(true) };
        let planned = m.register("is_planned", 1).reset_to(0);
        let changes = computing & (end.lane.output("changed") | all_changed | ending);
        let plans = (changes & !*planned & !self.follow(head.is_last).at(time)).named("plans");
        planned.next(!ending & (*planned | plans));

        let module = sequencer::planner(m.library(), shape);
        let [floor, last] = [head.floor, head.sweep.last].map(|position| self.follow(position).at(time));
        let planner = m.instance("planner", &module, &[("floor", floor), ("last", last), ("changed", place.position)]);
        let latency = module.cycles();
        let ports = [
            ("is_last", "is_last"),
            ("floor", "next_floor"),
            ("first", "first"),
            ("last", "next_last"),
            ("top", "top"),
        ];
        let fields = ports.map(|(field, port)| (field, planner.output(port)));
        let pass =
            sequencer::pass_layout(shape).pack(m, fields.into_iter().chain([("slot", place.slot.delay(latency))]));

        // The next floor may be `lanes / 2` beats above that change, and must be written before it is read.
        let wait = (shape.crr.lanes / 2).saturating_sub(2 + latency);
        (plans.delay_control(latency + wait), pass.delay(wait))
    }

    /// The top of the tree, caught from the last beats of its last pass. It stays until the next tree's last pass.
    fn result(&self, end: &End<'m>) -> Signal<'m> {
        let (done, old) = (end.time + self.latency, end.time + stage(&self.lane, "old"));
        // A last pass always runs from its floor to its ceiling, so each of these nodes comes on a known beat.
        let started = (self.head.sweep.starting & self.head.is_last).named("starts_last_pass");
        let started = started.history(done + self.shape.crr.lanes + 1);
        let catch = |signal: Signal<'m>, time: u32| signal.reg_when(started.bit(time + self.shape.crr.lanes - 1));
        let root = catch(end.lane.output("value"), done + 1);
        let top = if self.shape.crr.greeks {
            let [below, above] = [0, 1].map(|beat| catch(end.above, end.time + beat));
            let [lowest, middle, highest] = [0, 1, 2].map(|beat| catch(end.old, old + beat));
            self.m.vector([root, below, above, lowest, middle, highest])
        } else {
            root
        };
        // The ticket waits at the head: no other last pass starts before this result has left.
        let ticket = self.shape.header().get(self.head.header, "ticket").reg_when(started.bit(0));
        self.shape.result().pack(self.m, [("ticket", ticket), ("top", top)])
    }
}
