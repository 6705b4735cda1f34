//! A stencil: a box streams through a chain of steps, each a window and a pipeline for every lane.
//!
//! A step gives a beat for each that it takes, but lags by the window's lead. So the chain's first replies are dropped,
//! and as many beats of padding follow the box.

use std::sync::Arc;

use itertools::Itertools;

use super::intake::{Countdown, Job, fields};
use super::lines::{self, Line, Plan, Window};
use super::protocol::COUNT_BITS;
use super::{Chip, Protocol};
use crate::netlist::{Builder, Library, Module, Signal};

pub(super) fn describe<'m>(m: &'m Builder, chip: Chip<'_, 'm>, dimensions: usize) {
    let (kernel, library, plan) = (chip.kernel, m.library(), Plan::new(chip.kernel));
    let geometry = geometry(library, &plan, kernel.chain);
    let job = Job::new(&chip, geometry.cycles());
    let span = |axis: usize| if axis + dimensions < 3 { m.zeros(COUNT_BITS) } else { job.count(Protocol::SPANS[axis]) };
    let geometry = m.instance("geometry", &geometry, &[0, 1].map(|axis| (Protocol::SPANS[axis], span(axis))));

    let [padding, primed] = ["padding", "primed"].map(|name| m.register(name, 1).reset_to(0));
    let pad = (*padding & job.data.ready).named("pad");
    let (issue, lag) = ((job.data.moves() | pad).named("issue"), geometry.output("lag"));
    let padded = pad & Countdown::new("padding", job.start, lag, pad).last;
    padding.set_clear(job.ends, padded);
    primed.next(!job.start & (*primed | (issue & Countdown::new("priming", job.start, lag, issue).last)));

    let (inside, mut latency) = inside(m, &chip, &job, dimensions);
    let inputs = fields(&chip.protocol.data, job.data.data);
    let count = kernel.program.inputs.len();
    let by_field = (0..count).map(|field| m.vector(inputs[field..].iter().copied().step_by(count)).delay(latency));
    let (mut words, mut valid) = (by_field.chain([inside]).collect_vec(), issue.delay_control(latency));

    let step = step(library, &chip, &plan, words.iter().map(|word| word.width()).collect());
    for index in 0..kernel.chain {
        let active = job.count("steps").greater(u128::from(index));
        let inputs = [("start", job.start), ("active", active.reg()), ("uniforms", job.uniforms), ("valid", valid)];
        let step = m.instance(&format!("step_{index}"), &step, &inputs);
        step.connect("lengths", geometry.output("lengths"));
        for (field, word) in words.iter_mut().enumerate() {
            step.connect(&format!("field_{field}"), *word);
            *word = step.output(&format!("next_field_{field}"));
        }
        valid = step.output("next_valid");
        latency += step_latency(&chip);
    }
    job.done.drive(padded.delay_control(latency));

    let lanes = words[..count].iter().map(|word| word.chunks(word.width() / kernel.lanes).collect_vec()).collect_vec();
    let results = (0..kernel.lanes as usize).flat_map(|lane| lanes.iter().map(move |field| field[lane])).collect();
    job.data.ready.drive(chip.reply(issue & *primed, latency, results));
}

/// The pipeline from the beats in a plane and in a row to the `lengths` of the rings and the `lag` of the chain.
fn geometry(library: &Library, plan: &Plan, chain: u32) -> Arc<Module> {
    library.pipeline("geometry", (), |m| {
        m.about("The lengths of the line buffers, and the beats by which the chain lags.");
        let spans = Protocol::SPANS.map(|name| m.input(name, COUNT_BITS));
        let beats = |line: Line| {
            let terms = itertools::iproduct!(0..2, 0..COUNT_BITS);
            let terms = terms.filter(|&(axis, bit)| line[axis].unsigned_abs() >> bit & 1 == 1);
            terms.fold(m.zeros(COUNT_BITS), |sum, (axis, bit)| {
                if line[axis] < 0 { sum - (spans[axis] << bit) } else { sum + (spans[axis] << bit) }
            })
        };
        m.output("lengths", m.vector(plan.gaps().into_iter().map(|(gap, _)| beats(gap))));
        m.output("lag", beats(plan.lead.0.map(|lead| lead * chain as i32)) + u128::from(plan.lead.1 * chain));
    })
}

/// For each lane of the beat on offer, whether all its neighbours are in the box; and the cycles that this takes.
fn inside<'m>(m: &'m Builder, chip: &Chip, job: &Job<'m>, dimensions: usize) -> (Signal<'m>, u32) {
    let (lanes, radius, axes) = (chip.kernel.lanes, chip.kernel.program.radius(), 3 - dimensions..3);
    let module = m.library().pipeline("inside", (), |m| {
        m.about("Which cells of a beat have all their neighbours in the box.");
        let mut inside = m.ones(lanes);
        for axis in axes.clone() {
            let [at, size] = ["at", "size"].map(|port| m.input(&format!("{port}_{axis}"), COUNT_BITS));
            let (ahead, radius) = (size.resize(COUNT_BITS + 1) - at.resize(COUNT_BITS + 1), radius[axis] as u128);
            let within =
                |lane: u128| !at.less(radius.saturating_sub(lane)) & !ahead.msb() & ahead.greater(radius + lane);
            inside = inside & m.vector((0..lanes).map(|lane| within(if axis == 2 { lane.into() } else { 0 })));
        }
        m.output("mask", inside);
    });
    let placed = m.instance("edges", &module, &[]);
    let (moves, mut carry) = (job.data.moves(), m.bit(true));
    for axis in axes.clone().rev() {
        let span = (axis > axes.start).then(|| job.count(Protocol::SPANS[axis - 1]));
        let wraps = span.map_or(m.bit(false), |span| Countdown::new("span", job.start, span, moves).last);
        let at = m.register(&format!("at_{axis}"), COUNT_BITS);
        let next = *at + if axis == 2 { lanes.into() } else { 1 };
        at.next_when(job.start | (moves & carry), (job.start | wraps).select(m.zeros(COUNT_BITS), next));
        placed.connect(&format!("at_{axis}"), *at);
        placed.connect(&format!("size_{axis}"), job.count(Protocol::SIZES[axis]));
        carry = wraps;
    }
    (placed.output("mask"), module.cycles())
}

fn step_latency(chip: &Chip) -> u32 {
    lines::LATENCY + chip.datapath.latency() + 1
}

/// One time step. The last of its fields, whose `widths` are given, marks the cells that are inside the box.
fn step(library: &Library, chip: &Chip, plan: &Plan, widths: Vec<u32>) -> Arc<Module> {
    library.module("step", (), |m| {
        m.about("One time step: line buffers, and the formula for each lane. Cells at the edges pass unchanged.");
        m.mark_unit();
        let (start, active) = (m.input("start", 1).reg(), m.input("active", 1).reg());
        let uniforms = m.input("uniforms", chip.datapath.uniform_width()).reg();
        let lengths = m.input("lengths", COUNT_BITS * plan.gaps().len() as u32).reg().chunks(COUNT_BITS).collect_vec();
        let words = (0..).zip(&widths).map(|(field, &width)| m.input(&format!("field_{field}"), width)).collect_vec();
        let valid = m.input("valid", 1);
        let window = Window::new(plan, start, valid, &words, &lengths);

        let marks = widths.len() - 1;
        let lane = |lane| {
            let old = |field| window.cell(field, lane, [0; 3]).delay(chip.datapath.latency());
            let changes = (old(marks) & active).named("changes");
            let new = chip.datapath.place(uniforms, |field, at| window.cell(field, lane, at.offset()));
            let next = new.into_iter().enumerate().map(|(field, new)| changes.select(new, old(field)));
            next.chain([changes]).collect_vec()
        };
        let lanes = (0..chip.kernel.lanes).map(lane).collect_vec();
        for field in 0..=marks {
            m.output(&format!("next_field_{field}"), m.vector(lanes.iter().map(|lane| lane[field])).reg());
        }
        m.output("next_valid", valid.delay_control(step_latency(chip)));
    })
}
