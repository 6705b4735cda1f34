//! The parts that move data around a chip.
//!
//! Pipelines never stall, so no enable fans out across one. Work enters a pipeline only when `credits` promise its
//! result a place in a `fifo`. Between pipelines, a [`Stream`] moves one word on each clock where valid and ready
//! are both high.

mod axi;
mod die;
mod fifo;
mod layout;
mod tree;

pub use axi::Shell;
pub(crate) use axi::register_reset;
pub(crate) use die::{OnDie, home_die};
pub(crate) use fifo::{credits, fifo};
pub use layout::{Beat, Field, Layout, Meaning};
pub(crate) use tree::{dispatch, merge, route};

use crate::netlist::{Builder, Placed, Signal, bits_for};

/// Words with a handshake. Whoever takes the stream drives `ready`.
#[derive(Clone, Copy)]
pub struct Stream<'m> {
    /// A word is offered.
    pub valid: Signal<'m>,
    /// The word.
    pub data: Signal<'m>,
    /// A wire that says the word would be taken.
    pub ready: Signal<'m>,
}

impl<'m> Stream<'m> {
    /// A stream of `data`, with a new wire for `ready`.
    pub fn new(name: &str, valid: Signal<'m>, data: Signal<'m>) -> Self {
        Self { valid, data, ready: valid.builder().wire(&format!("{name}_ready"), 1) }
    }

    /// The ports `<name>_valid`, `<name>_data` and `<name>_ready` of a stream that enters this module.
    pub fn input(m: &'m Builder, name: &str, width: u32) -> Self {
        let stream = Self::new(name, m.input(&format!("{name}_valid"), 1), m.input(&format!("{name}_data"), width));
        m.output(&format!("{name}_ready"), stream.ready);
        stream
    }

    /// Sends the stream out of this module, on ports named as for [`Self::input`].
    pub fn output(self, name: &str) {
        let m = self.valid.builder();
        m.output(&format!("{name}_valid"), self.valid);
        m.output(&format!("{name}_data"), self.data);
        self.ready.drive(m.input(&format!("{name}_ready"), 1));
    }

    /// The stream that leaves `child` on the ports `name`.
    pub fn out_of(child: Placed<'m>, name: &str) -> Self {
        let stream = Self::new(name, child.output(&format!("{name}_valid")), child.output(&format!("{name}_data")));
        child.connect(&format!("{name}_ready"), stream.ready);
        stream
    }

    /// Sends the stream into `child` on the ports `name`.
    pub fn feed(self, child: Placed<'m>, name: &str) {
        child.connect(&format!("{name}_valid"), self.valid);
        child.connect(&format!("{name}_data"), self.data);
        self.ready.drive(child.output(&format!("{name}_ready")));
    }

    /// Whether a word moves on this clock.
    pub fn moves(self) -> Signal<'m> {
        self.valid & self.ready
    }

    /// The same handshake with other data.
    pub fn map(self, f: impl FnOnce(Signal<'m>) -> Signal<'m>) -> Self {
        Self { data: f(self.data), ..self }
    }

    /// Through a register that cuts every path and costs no LUT for its data. It passes a word every other cycle.
    pub fn held(self, name: &str) -> Self {
        // The flag is that which enables the data: for an inverted enable, Yosys spends a LUT on every bit.
        let empty = self.valid.builder().register(&format!("{name}_empty"), 1).reset_to(1);
        let out = Self::new(name, !*empty, self.data.reg_when(*empty).named(&format!("{name}_data")));
        empty.next(empty.select(!self.valid, out.ready));
        self.ready.drive(*empty);
        out
    }

    /// Through two registers that cut every path and pass a word every cycle, at a LUT for each bit.
    pub fn buffered(self, name: &str) -> Self {
        let m = self.valid.builder();
        let full = m.register(&format!("{name}_valid"), 1).reset_to(0);
        let room = m.register(&format!("{name}_room"), 1).reset_to(1);
        let data = m.register(&format!("{name}_data"), self.data.width());
        let out = Self::new(name, *full, *data);
        let (offered, free) = (self.valid | !*room, out.ready | !*full);
        let spill = self.data.reg_when(*room).named(&format!("{name}_spill"));
        data.next_when(free, room.select(self.data, spill));
        full.next_when(free, offered);
        room.next(!offered | free);
        self.ready.drive(*room);
        out
    }
}

/// A register that counts from 0 to `count - 1` and round again, one step on each clock where `step` is set.
pub(crate) fn round_robin<'m>(name: &str, count: u32, step: Signal<'m>) -> Signal<'m> {
    let m = step.builder();
    let turn = m.register(name, bits_for(count)).reset_to(0);
    if count > 1 {
        let wraps = if count.is_power_of_two() { m.bit(false) } else { turn.equals(u128::from(count - 1)) };
        turn.count(step, wraps);
    }
    *turn
}
