//! Folds a long formula onto a few shared operators, for work that comes only every so many cycles.
//!
//! A pipelined divider takes a job every clock. A formula that runs once in 50 cycles can therefore send all its
//! divisions through one. A [`Fold`] gives each operation the first free turn on an operator of its kind, modulo the
//! interval, and keeps each result in registers until its last reader's turn. Many jobs are under way at once, and
//! the bits are those of the formula, whatever the interval.

mod math;

use std::cell::RefCell;
use std::sync::Arc;

pub use math::Shared;

use crate::format::Mode;
use crate::netlist::{Builder, Direction, Module, Placed, Register, Signal, Storage, bits_for};

/// A number or a flag in a folded formula.
#[derive(Clone, Copy, Debug)]
pub struct Value(usize);

/// A formula under construction, in a module that will run it at most once in `interval` cycles.
pub struct Fold<'m> {
    m: &'m Builder<'m>,
    interval: u32,
    /// Counts the cycles of the interval, and rests at 0 while there is no job.
    phase: Register<'m>,
    at_zero: Register<'m>,
    turns: RefCell<Vec<Option<Signal<'m>>>>,
    values: RefCell<Vec<Life<'m>>>,
    units: RefCell<Vec<Unit<'m>>>,
}

/// A value through time. `copies[0]` has it in the cycle `born`, and each further copy for one more interval.
struct Life<'m> {
    born: u32,
    copies: Vec<Signal<'m>>,
}

/// A shared pipeline, and its operands in each phase.
struct Unit<'m> {
    module: Arc<Module>,
    placed: Placed<'m>,
    operands: Vec<Option<Vec<Signal<'m>>>>,
}

/// A folded formula's handshake and results.
pub struct Folded<'m> {
    /// The job on offer, and its inputs, are taken on this clock.
    pub taken: Signal<'m>,
    /// High for one cycle when a job's results appear.
    pub done: Signal<'m>,
    /// The results. They stay until the next job's replace them.
    pub results: Vec<Signal<'m>>,
    /// Cycles from `taken` to `done`.
    pub latency: u32,
}

impl<'m> Fold<'m> {
    /// An empty formula. The interval is at least 2.
    pub fn new(m: &'m Builder, interval: u32) -> Self {
        let phase = m.register("phase", bits_for(interval)).reset_to(0);
        let at_zero = m.register("at_phase_0", 1).reset_to(1);
        let turns = vec![None; interval as usize].into();
        Self { m, interval, phase, at_zero, turns, values: RefCell::default(), units: RefCell::default() }
    }

    /// Arithmetic in `mode` on the shared operators.
    pub fn math(&self, mode: Mode) -> Shared<'_, 'm> {
        Shared { fold: self, mode }
    }

    /// What `signal` holds when a job is taken.
    pub fn input(&self, signal: Signal<'m>) -> Value {
        self.value(0, signal)
    }

    /// A little logic of its own, no deeper than a stage.
    pub fn logic(&self, operands: &[Value], f: impl FnOnce(&[Signal<'m>]) -> Signal<'m>) -> Value {
        let time = self.ready(operands);
        let signals: Vec<Signal> = operands.iter().map(|&operand| self.at(operand, time)).collect();
        self.value(time + 1, f(&signals).reg())
    }

    /// The output `y` of a shared copy of `pipeline`, whose inputs are the operands in order.
    pub fn call(&self, pipeline: &Arc<Module>, operands: &[Value]) -> Value {
        let mut units = self.units.borrow_mut();
        let has_room = |unit: &Unit| Arc::ptr_eq(&unit.module, pipeline) && unit.operands.iter().any(Option::is_none);
        let index = units.iter().position(has_room).unwrap_or_else(|| {
            let placed = self.m.instance(&pipeline.name, pipeline, &[]);
            units.push(Unit { module: pipeline.clone(), placed, operands: vec![None; self.interval as usize] });
            units.len() - 1
        });
        let unit = &mut units[index];
        // Operands are chosen a cycle ahead, which is too late for a job's first cycle.
        let mut time = self.ready(operands).max(1);
        while unit.operands[(time % self.interval) as usize].is_some() {
            time += 1;
        }
        unit.operands[(time % self.interval) as usize] = Some(operands.iter().map(|&x| self.at(x, time)).collect());
        self.value(time + 1 + pipeline.cycles(), unit.placed.output("y"))
    }

    /// Ends the formula. It takes a job when `offer` is set and the interval allows.
    pub fn run(&self, offer: Signal<'m>, results: &[Value]) -> Folded<'m> {
        let (m, end) = (self.m, self.ready(results).max(1));
        let jobs = m.register("jobs", end.div_ceil(self.interval)).reset_to(0);
        jobs.next_when(*self.at_zero, m.concat([*jobs, offer]).bits(..jobs.width()));
        let busy = jobs.any().delay_control(1).named("busy");
        let rests = (*self.at_zero & !offer & !busy).named("rests");
        let wraps = rests | self.phase.equals(u128::from(self.interval - 1));
        self.phase.next(wraps.select(m.zeros(self.phase.width()), *self.phase + 1));
        self.at_zero.next(wraps);
        self.units.borrow().iter().for_each(|unit| self.connect(unit));

        let ends = (jobs.msb() & self.turn(end)).named("ends");
        let results = results.iter().map(|&result| self.at(result, end).reg_when(ends)).collect();
        Folded { taken: offer & *self.at_zero, done: ends.delay_control(1), results, latency: end + 1 }
    }

    /// Gives each input of a unit a register, and a choice by phase of what goes into it.
    fn connect(&self, unit: &Unit<'m>) {
        let inputs = unit.module.facing(Direction::Input);
        for (index, port) in inputs.enumerate() {
            let name = format!("{}_{}", unit.module.name, port.name);
            let mut sources: Vec<Signal> = Vec::new();
            let mut number = |source: Signal<'m>| {
                sources.iter().position(|known| known.is(source)).unwrap_or_else(|| {
                    sources.push(source);
                    sources.len() - 1
                })
            };
            let by_phase = unit.operands.iter().map(|operands| operands.as_ref().map_or(0, |all| number(all[index])));
            let mut next: Vec<u128> = by_phase.map(|number| number as u128).collect();
            next.rotate_left(1);
            let width = bits_for(sources.len() as u32);
            let choice = self.m.rom(&format!("{name}_sources"), Storage::Lut, width, &next, *self.phase).reg();
            unit.placed.connect(&port.name, choice.choose(&sources).reg().named(&name));
        }
    }

    fn value(&self, born: u32, signal: Signal<'m>) -> Value {
        let mut values = self.values.borrow_mut();
        values.push(Life { born, copies: vec![signal] });
        Value(values.len() - 1)
    }

    /// The first cycle of a job in which all these values exist.
    fn ready(&self, values: &[Value]) -> u32 {
        values.iter().map(|value| self.values.borrow()[value.0].born).fold(0, u32::max)
    }

    /// The signal that has `value` in the cycle `time` of its job.
    fn at(&self, value: Value, time: u32) -> Signal<'m> {
        let Life { born, copies } = &mut self.values.borrow_mut()[value.0];
        let intervals = (time - *born).div_ceil(self.interval) as usize;
        while copies.len() <= intervals {
            copies.push(copies[copies.len() - 1].reg_when(self.turn(*born)).kept());
        }
        copies[intervals]
    }

    /// High in the cycle `time` of every job.
    fn turn(&self, time: u32) -> Signal<'m> {
        match time % self.interval {
            0 => *self.at_zero,
            phase => *self.turns.borrow_mut()[phase as usize].get_or_insert_with(|| {
                self.phase.equals(u128::from(phase - 1)).reg().named(&format!("at_phase_{phase}"))
            }),
        }
    }
}
