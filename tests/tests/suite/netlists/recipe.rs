//! Random netlists with every kind of node. The same seed gives the same behaviour in either [`Style`].

use std::sync::Arc;

use quantrtl_gen::float;
use quantrtl_gen::format::{Format, Mode};
use quantrtl_gen::netlist::{Builder, Direction, Library, Module, Signal, Storage};
use quantrtl_gen::operator::{Operation, Operator};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

/// How a recipe is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// As designs are: constants and wiring are folded, and pipelines are cut.
    Folded,
    /// Every value passes through an instance, which hides it from folding, and a pipeline is its logic and a delay.
    Literal,
}

/// Bits in the counter `tick`, which visits every address of a memory.
pub const TICK: u32 = 3;

/// A module with the inputs `tick`, `a` and `b`, and the outputs `y` and `z`. A long reset clears all its unknown bits.
pub fn module(library: &Library, style: Style, seed: u64, depth: u32) -> Arc<Module> {
    library.module("random", (style, seed), |m| Recipe::new(m, style, seed).describe(Some(depth)))
}

fn pipeline(library: &Library, style: Style, seed: u64) -> Arc<Module> {
    let cut = library.pipeline("cut", seed, |m| Recipe::new(m, Style::Folded, seed).describe(None));
    if style == Style::Folded {
        return cut;
    }
    let logic = library.module("logic", seed, |m| Recipe::new(m, style, seed).describe(None));
    library.module("delayed", seed, |m| {
        let inputs = ["tick", "a", "b"].map(|name| (name, m.input(name, logic.port(name).unwrap().width)));
        let placed = m.instance("inner", &logic, &inputs);
        for name in ["y", "z"] {
            m.output(name, placed.output(name).delay(cut.latency.unwrap()));
        }
    })
}

struct Recipe<'m> {
    m: &'m Builder<'m>,
    style: Style,
    rng: ChaCha8Rng,
    signals: Vec<Signal<'m>>,
}

impl<'m> Recipe<'m> {
    fn new(m: &'m Builder<'m>, style: Style, seed: u64) -> Self {
        Self { m, style, rng: ChaCha8Rng::seed_from_u64(seed), signals: Vec::new() }
    }

    /// With a `depth` it has state, and that many levels of modules below it.
    fn describe(mut self, depth: Option<u32>) {
        for (name, width) in [("tick", TICK), ("a", self.width()), ("b", self.width())] {
            self.signals.push(self.m.input(name, width));
        }
        let mut loops = Vec::new();
        for index in 0..depth.map_or(0, |_| self.rng.random_range(0..3)) {
            let register = self.m.register(&format!("loop_{index}"), self.width());
            loops.push(register.reset_to(self.number(register.width())));
            self.signals.push(*register);
        }
        for _ in 0..self.rng.random_range(4..24) {
            let signal = match (depth, self.rng.random_range(0..12)) {
                (Some(_), 0..2) => self.state(),
                (Some(depth @ 1..), 2) => self.instances(depth - 1),
                _ => self.logic(depth.is_some()),
            };
            let signal = match self.rng.random_range(0..16) {
                0 => signal.named("step"),
                1 => signal.kept(),
                _ => signal,
            };
            self.signals.push(self.hidden(signal));
        }
        for register in loops {
            let (enable, next) = (self.of_width(1), self.of_width(register.width()));
            if self.rng.random() { register.next(next) } else { register.next_when(enable, next) }
        }
        let z = self.any();
        self.m.output("y", self.digest(&self.signals[3..]));
        self.m.output("z", z);
    }

    fn logic(&mut self, long_products: bool) -> Signal<'m> {
        let (m, a, flag) = (self.m, self.any(), self.of_width(1));
        let (b, width) = (self.of_width(a.width()), self.width());
        let mut bit = || self.rng.random_range(0..=a.width());
        let (i, j) = (bit(), bit());
        match self.rng.random_range(0..21) {
            0 => !a,
            1 => a & b,
            2 => a | b,
            3 => a ^ b,
            4 => a + b,
            5 => a - b,
            6 => a.add_carry(b, flag),
            7 if long_products => a.resize(a.width().min(140)) * self.of_width(width),
            7 => a.resize(i.min(26)) * b.resize(j.min(17)),
            8 => a.equals(b),
            9 => a.less(b),
            10 => a.any(),
            11 => (a | b).all(),
            12 => flag.select(a, b),
            13 => a.bits(i.min(j)..i.max(j)),
            14 => m.concat([a.bits(i..), self.any(), b.bits(..j)]).resize(width + i),
            15 => flag.repeat(width),
            16 => (a << i) | (b >> j),
            17 => self.of_width(2).choose(&[a, b, !a]),
            18 => {
                let table: Vec<_> = (0..7).map(|_| self.number(width)).collect();
                let address = self.of_width(3);
                m.rom(&format!("table_{}", self.signals.len()), Storage::Lut, width, &table, address)
            }
            _ => m.constant(self.number(width), width),
        }
    }

    /// During the reset every enable is set, and every address is written.
    fn state(&mut self) -> Signal<'m> {
        let (m, a, flag) = (self.m, self.any(), self.of_width(1));
        let (cycles, name) = (self.rng.random_range(2..8), format!("memory_{}", self.signals.len()));
        match self.rng.random_range(0..8) {
            0 => a.reg(),
            1 => a.reg_when(flag | m.reset()),
            2 => a.reg_unless(flag),
            3 => a.delay(cycles),
            4 => a.delay_control(cycles),
            5 => m.rom(&name, Storage::Block, 70, &[1 << 69, 2, 3], self.of_width(2)),
            kind => {
                let a = a.resize(a.width().max(1));
                let ram = m.ram(&name, if kind == 6 { Storage::Lut } else { Storage::Block }, TICK, a.width());
                ram.write(flag | m.reset(), m.reset().select(self.signals[0], self.of_width(TICK)), a);
                ram.read(self.of_width(TICK)) ^ ram.read(self.of_width(TICK))
            }
        }
    }

    /// Several instances of one module, side by side or each reading the one before.
    fn instances(&mut self, depth: u32) -> Signal<'m> {
        let (library, seed) = (self.m.library(), self.rng.random());
        let operation = *[Operation::Add, Operation::Mul, Operation::Div].choose(&mut self.rng).unwrap();
        let child = match self.rng.random_range(0..6) {
            0 => float::operator(library, Operator::new(operation, Mode::ieee(Format::new(4, 3).unwrap()))),
            1 | 2 => pipeline(library, self.style, seed),
            _ => module(library, self.style, seed, depth),
        };
        let (chained, mut outputs) = (self.rng.random_ratio(1, 3), Vec::<Signal>::new());
        for index in 0..*[1, 2, 7, 13][..4 - depth.min(1) as usize].choose(&mut self.rng).unwrap() {
            let placed = self.m.instance(&format!("child_{}_{index}", self.signals.len()), &child, &[]);
            for port in child.ports.iter().filter(|port| port.name != Module::RESET) {
                match (port.direction, &*port.name, outputs.last()) {
                    (Direction::Output, ..) => outputs.push(placed.output(&port.name)),
                    (_, "tick", _) => placed.connect("tick", self.signals[0]),
                    (_, "a", Some(last)) if chained => placed.connect("a", last.resize(port.width)),
                    _ => placed.connect(&port.name, self.of_width(port.width)),
                }
            }
        }
        self.digest(&outputs)
    }

    /// A value that shows a change in any bit of `signals`.
    fn digest(&self, signals: &[Signal<'m>]) -> Signal<'m> {
        let all = self.m.concat(signals.iter().copied());
        all.chunks(150).fold(self.m.zeros(all.width().min(150)), |sum, piece| sum ^ piece.resize(sum.width()))
    }

    fn hidden(&self, signal: Signal<'m>) -> Signal<'m> {
        if self.style == Style::Folded {
            return signal;
        }
        let width = signal.width();
        let wire = self.m.library().module("opaque", width, |m| m.output("y", m.input("a", width)));
        self.m.instance(&format!("opaque_{}", self.signals.len()), &wire, &[("a", signal)]).output("y")
    }

    fn width(&mut self) -> u32 {
        match self.rng.random_range(0..4) {
            0 => *[1, 32, 33, 63, 64, 65, 127, 128, 129].choose(&mut self.rng).unwrap(),
            1 => self.rng.random_range(1..200),
            _ => self.rng.random_range(1..8),
        }
    }

    fn number(&mut self, width: u32) -> u128 {
        let number = [0, 1, u128::MAX, self.rng.random()][self.rng.random_range(0..4)];
        number & (u128::MAX >> (128 - width.min(128)))
    }

    fn any(&mut self) -> Signal<'m> {
        *self.signals.choose(&mut self.rng).unwrap()
    }

    fn of_width(&mut self, width: u32) -> Signal<'m> {
        let signal = self.any();
        let signal = signal.bits(self.rng.random_range(0..=signal.width().saturating_sub(width))..);
        if self.rng.random() && signal.width() > 0 { signal.resize_signed(width) } else { signal.resize(width) }
    }
}
