//! The `cycles` engine: a cycle-exact simulator of the netlist that is printed as Verilog.
//!
//! ```
//! use quantrtl_emu::cycles::{Circuit, Options};
//! use quantrtl_gen::{device::Target, netlist::Library};
//!
//! let counter = Library::build(Target::default(), |library| {
//!     library.module("counter", (), |m| {
//!         let count = m.register("count", 8);
//!         count.next(*count + m.input("step", 8));
//!         m.output("total", *count);
//!     })
//! })?;
//! let mut circuit = Circuit::new(&counter, Options::default());
//! let (step, total) = (circuit.input("step")?, circuit.signal("total")?);
//! circuit.set(step, 7);
//! (0..6).for_each(|_| circuit.step());
//! assert_eq!(circuit.get(total), 42);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `scope` gathers identical instances, `lower` turns the netlist into a `graph` of word operations, `schedule` and
//! `compile` make programs of it, and `machine` runs their `step`s on the words of each `space`. Gathered words are
//! interpreted on vectors, and single ones become `native` code.

mod alu;
mod bits;
mod cell;
mod compile;
mod graph;
mod logic;
mod lower;
mod machine;
mod memory;
mod native;
mod schedule;
mod scope;
mod space;
mod step;
mod wave;

use std::io::{self, Write};
use std::sync::Arc;

use quantrtl_gen::netlist::{Direction, Module};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::vector::InstructionSet;
use compile::{Histories, Program};
use graph::mask;
use lower::Lowered;
use machine::Machine;
use space::Space;
use wave::Wave;

/// How to simulate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Runs the logic of float operators, and not their arithmetic and a delay. It is slower, and shows their insides.
    pub operator_logic: bool,
    /// Starts registers and RAMs with junk from this seed, and not with zeros, so that a missing reset shows.
    pub junk: Option<u64>,
}

/// A name that is not in the design.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("module `{module}` has no {kind} `{name}`; it has {}", if known.is_empty() { "none".into() } else { known.join(", ") })]
pub struct UnknownName {
    module: String,
    kind: &'static str,
    name: String,
    known: Vec<String>,
}

/// An input port of the top module, from [`Circuit::input`].
#[derive(Clone, Copy, Debug)]
pub struct Input {
    first: usize,
    width: u32,
}

/// A value that can be read, from [`Circuit::signal`].
#[derive(Clone, Copy, Debug)]
pub struct Signal(usize);

struct Probe {
    program: Program,
    space: usize,
    copy: usize,
    words: Vec<u64>,
}

/// A running design. Inputs hold their values until they are set again, and whatever is read has settled.
pub struct Circuit {
    design: Lowered,
    histories: Histories,
    machine: Machine,
    clock: Program,
    probes: Vec<Probe>,
    wave: io::Result<Option<Wave>>,
    cycle: u64,
}

impl Circuit {
    /// Prepares `top` to run, at cycle 0 with every input at zero.
    pub fn new(top: &Arc<Module>, options: Options) -> Self {
        Self::with(top, options, true, InstructionSet::best())
    }

    fn with(top: &Arc<Module>, options: Options, native: bool, set: InstructionSet) -> Self {
        let (design, store) = Lowered::new(top, !options.operator_logic);
        let (histories, mut spaces) = Histories::new(&design.graph, native);
        let clock = histories.clock(&design.graph, &mut spaces);
        let machine = Machine { set, spaces, store };
        let mut circuit = Self { design, histories, machine, clock, probes: Vec::new(), wave: Ok(None), cycle: 0 };
        if options.junk.is_some() {
            circuit.restart(options.junk);
        }
        circuit
    }

    /// Goes back to cycle 0, with zeros or with junk as in [`Options::junk`]. Inputs and signals stay valid.
    pub fn restart(&mut self, junk: Option<u64>) {
        let mut junk = junk.map(ChaCha8Rng::seed_from_u64);
        let mut next = || junk.as_mut().map_or(0, RngCore::next_u64);
        for (word, history) in self.histories.iter() {
            let node = &self.design.graph[word];
            let space = &mut self.machine.spaces[node.space];
            let past = (history.slot - history.cycles) * space.stride..history.slot * space.stride;
            space.window()[past].fill_with(|| next() & mask(node.width));
        }
        self.design.memories.iter().flatten().for_each(|memory| memory.fill(&mut self.machine.store, &mut next));
        self.machine.store[..self.design.inputs.last().map_or(0, |&end| end)].fill(0);
        self.cycle = 0;
    }

    /// The top module's input of this name. The clock is not one: [`Self::step`] drives it.
    pub fn input(&self, name: &str) -> Result<Input, UnknownName> {
        let top = &self.design.scopes[0].module;
        let inputs = top.ports.iter().zip(&self.design.inputs).filter(|(port, _)| port.direction == Direction::Input);
        find(top, "input", name, inputs.map(|(port, &first)| (port.name.clone(), Input { first, width: port.width })))
    }

    /// A port or a named signal, after the instances that lead to it: `m_axis_tvalid`, or `channel_3.lane_0.sum`.
    pub fn signal(&mut self, path: &str) -> Result<Signal, UnknownName> {
        let mut names = path.split('.');
        let name = names.next_back().unwrap_or(path);
        let (scope, copy) = names.try_fold((0, 0), |parent: (usize, usize), name| {
            let scope = &self.design.scopes[parent.0];
            let instances = scope.module.instances.iter().map(|instance| instance.name.clone());
            let instance = find(&scope.module, "instance", name, instances.zip(0..scope.children.len()))?;
            Ok(self.design.child(parent, instance))
        })?;
        let owner = &self.design.scopes[scope];
        let (space, id) = (owner.space, find(&owner.module, "signal", name, owner.signals().into_iter())?);
        let words = self.design.words(scope, id);
        let program = self.histories.probe(&self.design.graph, &mut self.machine.spaces, &words);
        self.probes.push(Probe { program, space, copy, words: vec![0; words.len()] });
        Ok(Signal(self.probes.len() - 1))
    }

    /// Drives an input. Bits beyond its width are dropped.
    #[inline]
    pub fn set(&mut self, input: Input, value: u128) {
        self.set_words(input, &[value as u64, (value >> 64) as u64]);
    }

    /// Drives an input of any width with these words, lowest first. Missing words are zero.
    #[inline]
    pub fn set_words(&mut self, input: Input, words: &[u64]) {
        self.set_with(input, |index| words.get(index).map_or(0, |&word| word));
    }

    /// Drives an input with what `word` gives for each of its words.
    #[inline]
    pub(crate) fn set_with(&mut self, input: Input, word: impl Fn(usize) -> u64) {
        let mut left = input.width;
        for (index, place) in self.machine.store[input.first..][..left.div_ceil(64) as usize].iter_mut().enumerate() {
            *place = word(index) & mask(left.min(64));
            left = left.wrapping_sub(64);
        }
    }

    /// The lowest 128 bits of a signal.
    #[inline]
    pub fn get(&mut self, signal: Signal) -> u128 {
        self.words(signal).iter().take(2).rfold(0, |high, &word| high << 64 | u128::from(word))
    }

    /// The words of a signal of any width, lowest first.
    #[inline(always)]
    pub fn words(&mut self, signal: Signal) -> &[u64] {
        let Probe { program, space, copy, words } = &mut self.probes[signal.0];
        self.machine.run(&mut program.steps);
        let window = self.machine.spaces[*space].window();
        words.iter_mut().zip(&program.places).for_each(|(word, place)| *word = window[place + *copy]);
        words
    }

    /// Ends the cycle with a rising edge of the clock.
    #[inline]
    pub fn step(&mut self) {
        if let Ok(Some(wave)) = &mut self.wave
            && let Err(error) = wave.sample(&mut self.machine)
        {
            self.wave = Err(error);
        }
        self.machine.run(&mut self.clock.steps);
        self.machine.spaces.iter_mut().for_each(Space::slide);
        self.cycle += 1;
    }

    /// How many cycles have ended.
    pub fn cycle(&self) -> u64 {
        self.cycle
    }

    /// Writes every port and named signal to `out` as VCD, from this cycle on, at 10 ns a cycle.
    pub fn record(&mut self, out: impl Write + Send + 'static) {
        self.wave = Wave::new(Box::new(out), &mut self.design, &self.histories, &mut self.machine).map(Some);
    }

    /// Ends the recording, if there is one, and reports the first failure to write it.
    pub fn finish_recording(&mut self) -> io::Result<()> {
        std::mem::replace(&mut self.wave, Ok(None))?.map_or(Ok(()), Wave::finish)
    }
}

fn find<T>(
    module: &Module,
    kind: &'static str,
    name: &str,
    items: impl Iterator<Item = (String, T)>,
) -> Result<T, UnknownName> {
    let (known, mut items): (Vec<_>, Vec<_>) = items.unzip();
    match known.iter().position(|known| known == name) {
        Some(index) => Ok(items.swap_remove(index)),
        None => Err(UnknownName { module: module.name.clone(), kind, name: name.to_owned(), known }),
    }
}

#[cfg(test)]
mod tests;
