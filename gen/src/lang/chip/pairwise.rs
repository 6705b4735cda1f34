//! A pairwise sum. Each lane holds some rows `i`, one in each of its slots. A row `j` passes down the chain of lanes
//! and meets every slot in turn, so a sum has left its adder by the time that its next term comes.

use std::sync::Arc;

use itertools::Itertools;

use super::Chip;
use super::intake::{Countdown, Job, fields};
use crate::float;
use crate::format::Mode;
use crate::lang::{At, Program};
use crate::netlist::{Builder, Library, Module, Signal, Storage, bits_for};
use crate::operator::{Operation, Operator};

/// Cycles of a sum's loop besides its adder's: one to read it, and one to write it.
const LOOP: u32 = 2;

fn adder(library: &Library, mode: Mode) -> Arc<Module> {
    float::operator(library, Operator::new(Operation::Add, mode))
}

/// The rows `i` in a lane. As a power of two, it divides the usual numbers of rows.
pub(super) fn slots(library: &Library, program: &Program) -> u32 {
    program.output_modes().map(|mode| LOOP + adder(library, mode).cycles()).fold(0, u32::max).next_power_of_two()
}

pub(super) fn describe<'m>(m: &'m Builder, chip: Chip<'_, 'm>) {
    let (lanes, slots) = (chip.kernel.lanes, slots(m.library(), &chip.kernel.program));
    let (job, slot_bits) = (Job::new(&chip, 0), bits_for(slots));
    let own = job.count("own").bits(..bits_for(lanes * slots + 1));
    let [loads, first, draining] = ["loads", "first", "draining"].map(|name| m.register(name, 1).reset_to(0));

    let (load, work) = (job.data.valid & *loads, job.data.valid & !*loads & !*draining);
    let loaded = load & Countdown::new("own", job.start, own, load).last;
    let place = counter("place", slot_bits + bits_for(lanes), job.start | loaded, load | work);
    let round_ends = work & place.bits(..slot_bits).all();
    loads.set_clear(job.start, loaded);
    first.set_clear(job.start, round_ends);
    job.data.ready.drive(*loads | (!*draining & place.bits(..slot_bits).all()));

    // The next job's rows `i` load while this one's sums drain.
    let summed = job.ends.delay_control(chip.datapath.latency() + slots);
    let drain = m.wire("drain", 1);
    draining.set_clear(summed, drain & Countdown::new("sums", summed, own, drain).last);
    job.done.drive(summed);

    let row = m.vector(fields(&chip.protocol.data, job.data.data));
    let drained = counter("drained", place.width(), summed, drain);
    let bus = [job.uniforms, row, place, load, work, *first, drained].map(Signal::reg);
    let lane = lane(m.library(), &chip, slot_bits, bus.map(Signal::width));
    let (mut bus, mut sums) = (bus, m.zeros(chip.protocol.reply.squeezed().width()));
    for number in 0..lanes {
        let inputs = [("number", m.constant(number.into(), bits_for(lanes))), ("sums", sums)];
        let lane = m.instance(&format!("lane_{number}"), &lane, &inputs);
        BUS.iter().zip(bus).for_each(|(port, signal)| lane.connect(port, signal));
        (bus, sums) = (BUS.map(|port| lane.output(&format!("next_{port}"))), lane.output("next_sums"));
    }
    drain.drive(*draining & chip.reply(drain, 1 + lanes, vec![sums]));
}

fn counter<'m>(name: &str, width: u32, clear: Signal<'m>, step: Signal<'m>) -> Signal<'m> {
    let count = clear.builder().register(name, width);
    count.count(clear | step, clear);
    *count
}

/// What passes from lane to lane, through a register in each. `place` and `drained` are a lane above a slot.
const BUS: [&str; 7] = ["uniforms", "row", "place", "load", "work", "first", "drained"];

fn lane(library: &Library, chip: &Chip, slot_bits: u32, widths: [u32; 7]) -> Arc<Module> {
    library.module("lane", (), |m| {
        m.about(format!("One pipeline, with {} rows i and their sums.", 1 << slot_bits));
        m.mark_unit();
        let bus = std::array::from_fn::<_, 7, _>(|index| m.input(BUS[index], widths[index]));
        let next = bus.map(Signal::reg);
        BUS.iter().zip(next).for_each(|(port, signal)| m.output(&format!("next_{port}"), signal));
        let ([_, row, place, load, work, first, drained], [uniforms, other, ..]) = (bus, next);
        let number = m.input("number", place.width() - slot_bits);
        let [loads_here, drains_here] = [place, drained].map(|place| place.bits(slot_bits..).equals(number));
        let slot = place.bits(..slot_bits);

        let layout = chip.protocol.data.squeezed();
        let own = layout.fields().iter().zip(fields(&layout, row)).map(|(field, value)| {
            let rows = m.ram(&format!("own_{}", field.name), Storage::Lut, slot_bits, field.width);
            rows.write(load & loads_here, slot, value);
            rows.read(slot).reg()
        });
        let (own, other) = (own.collect_vec(), fields(&layout, other));
        let terms = chip.datapath.place(uniforms, |input, at| if at == At::Other { other[input] } else { own[input] });

        let [slot, work, first] = [slot, work, first].map(|signal| signal.delay(chip.datapath.latency()));
        let program = &chip.kernel.program;
        let sums = itertools::izip!(&program.outputs, program.output_modes(), terms).map(|(name, mode, term)| {
            let adder = adder(library, mode);
            let written = 1 + adder.cycles();
            let sums = m.ram(&format!("sums_{name}"), Storage::Lut, slot_bits, mode.width());
            let sum = m.instance("accumulate", &adder, &[("a", sums.read(slot).reg_unless(first)), ("b", term)]);
            sums.write(work.delay(written), slot.delay(written), sum.output("y"));
            sums.read(drained.bits(..slot_bits))
        });
        let sums = m.vector(sums.collect_vec());
        m.output("next_sums", drains_here.select(sums, m.input("sums", sums.width())).reg());
    })
}
