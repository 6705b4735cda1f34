//! Hands each finished table to a channel with a free slot. The table is not copied in: it streams through the
//! channel's lanes as the tree's first pass.
//!
//! The loader raises `offer` at one channel, which answers `accept` when it is between passes, and waits. `load` then
//! starts both sweeps, and the table's pairs arrive just when the channel's own would.

use std::sync::Arc;

use super::Shape;
use super::banks::{Banks, Place, READ_CYCLES};
use super::channel::lag;
use super::sequencer::Sweep;
use super::table::Tables;
use crate::netlist::{Library, Module, Placed, Signal};
use crate::stream::round_robin;

/// Drives the loading ports of `channels`, and returns a pulse for each table that is free again.
pub fn loader<'m>(shape: Shape, tables: Tables<'m>, banks: &Banks<'m>, channels: &[Placed<'m>]) -> Signal<'m> {
    let m = tables.tops.valid.builder();
    let (header, top) = (tables.headers.data, tables.tops.data);
    let floor = shape.aligned(shape.header().get(header, "floor"));
    let module = reach(m.library(), shape);
    let last = m.instance("reach", &module, &[("floor", floor), ("top", top)]).output("last");

    let from_all = |port| m.vector(channels.iter().map(|channel| channel.output(port)));
    let accepted = from_all("accept").any().named("accepted");
    let sweep = Sweep::new(shape, accepted, floor, last);
    tables.headers.ready.drive(sweep.ending);
    tables.tops.ready.drive(sweep.ending);

    let offering = m.register("offering", 1).reset_to(0);
    let (choosing, is_vacant) = (m.wire("choosing", 1), m.wire("is_vacant", 1));
    let turn = round_robin("channel_turn", channels.len() as u32, (choosing & !is_vacant) | sweep.ending);
    let is_waiting = (tables.headers.valid & tables.tops.valid & !sweep.ending).named("is_waiting");
    let is_settled = is_waiting.history(module.cycles()).bits(1..).all();
    choosing.drive(is_settled & !*offering & !sweep.running);
    is_vacant.drive(turn.choose(&from_all("vacant").chunks(1).collect::<Vec<_>>()));
    offering.set_clear(choosing & is_vacant, accepted);

    let lag = lag(m.library(), shape);
    let slot = round_robin("loading_slot", shape.tables, sweep.ending);
    let [node, old] = banks.read(Place { slot, position: sweep.position }, lag);
    let node = node.reg_unless(top.less(sweep.position).delay(READ_CYCLES)).named("table_node");
    let old = old.reg_unless(top.less(sweep.position - 1).delay(READ_CYCLES + lag)).named("table_old");
    for (channel, index) in channels.iter().zip(0..) {
        let offer = (*offering & turn.equals(index)).delay_control(1);
        let bus = [
            ("load", sweep.starting),
            ("header", header),
            ("table_last", last),
            ("table_node", node),
            ("table_old", old),
        ];
        bus.into_iter().chain([("offer", offer)]).for_each(|(port, signal)| channel.connect(port, signal));
    }
    sweep.ending.delay_control(lag + 1)
}

/// The pipeline that finds where a first pass ends: far enough above the table's `top` for every lane to reach the
/// zeros, and above the floor for the last lane to make a node.
fn reach(library: &Library, shape: Shape) -> Arc<Module> {
    library.pipeline("reach", (shape.crr.lanes, shape.position_bits, shape.overhang()), |m| {
        m.about("The last position of a tree's first pass.");
        let bits = shape.position_bits;
        let (floor, top) = (shape.aligned(m.input("floor", bits)), m.input("top", bits));
        let least = floor + shape.overhang();
        let in_level = top - (top.bit(0) ^ floor.bit(0)).resize(bits);
        let start = top.greater(least).select(in_level, least).named("start");
        let (grown, ceiling) = (start.resize(bits + 2) + 2 * shape.lanes(), shape.ceiling(floor).named("ceiling"));
        m.output("last", grown.less(ceiling.resize(bits + 2)).select(grown.bits(..bits), ceiling).named("highest"));
    })
}
