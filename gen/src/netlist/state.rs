//! Registers, delay lines and memories.

use std::ops::Deref;

use super::node::mask;
use super::{Builder, Memory, Op, Operand, Signal, Storage, Write};

/// Shorter delays stay in flip-flops, which are plentiful. A shift register costs a LUT for each bit.
pub(crate) const SHORTEST_SHIFT_REGISTER: u32 = 5;

impl<'m> Signal<'m> {
    /// Its value one cycle ago.
    pub fn reg(self) -> Self {
        self.builder.add(Op::Register { next: self.id, enable: None, clear: None }, self.width())
    }

    /// Its value at the last clock on which `enable` was set.
    pub fn reg_when(self, enable: Self) -> Self {
        let enable = Some(enable.expect_width(1, "an enable").id);
        self.builder.add(Op::Register { next: self.id, enable, clear: None }, self.width())
    }

    /// Its value one cycle ago, or zero if `clear` was set then. The flip-flop does the clearing, without a LUT.
    pub fn reg_unless(self, clear: Self) -> Self {
        let clear = Some((clear.expect_width(1, "a clear").id, 0));
        self.builder.add(Op::Register { next: self.id, enable: None, clear }, self.width())
    }

    /// Its value `cycles` ago, for data: there is no reset.
    pub fn delay(self, cycles: u32) -> Self {
        if cycles >= SHORTEST_SHIFT_REGISTER {
            return self.builder.add(Op::Delay { of: self.id, cycles }, self.width());
        }
        if cycles > 1 { self.relay(cycles) } else { (0..cycles).fold(self, |signal, _| signal.reg()) }
    }

    /// Its value `cycles` ago, in flip-flops that the placer can spread along a long route.
    pub fn relay(self, cycles: u32) -> Self {
        (0..cycles).fold(self, |signal, _| signal.reg().kept())
    }

    /// Its value `cycles` ago, for control: a reset empties the line.
    pub fn delay_control(self, cycles: u32) -> Self {
        self.history(cycles).high(self.width())
    }

    /// Its value now, in the lowest bits, and on each of the last `cycles` above that. A reset clears the past.
    pub fn history(self, cycles: u32) -> Self {
        let m = self.builder;
        if cycles <= 1 || self.value() == Some(0) {
            return m.vector((0..=cycles).map(|age| if age == 0 { self } else { self.reg_unless(m.reset()) }));
        }
        let past = Register(m.add(Op::Wire(None), self.width() * cycles), Some(0));
        past.next(m.concat([*past, self]).bits(..past.width()));
        let name = m.module.borrow().nodes[self.id].name.clone();
        m.concat([if name.is_empty() { *past } else { past.named(&format!("{name}_past")) }, self])
    }
}

/// A register that is read before its next value is given. `*register` is its value.
#[derive(Clone, Copy)]
pub struct Register<'m>(Signal<'m>, Option<u128>);

impl<'m> Deref for Register<'m> {
    type Target = Signal<'m>;

    fn deref(&self) -> &Signal<'m> {
        &self.0
    }
}

impl<'m> Register<'m> {
    /// Has the module's reset set it to `value`.
    #[must_use]
    pub fn reset_to(self, value: u128) -> Self {
        if value > mask(self.width()) {
            self.fail(format!("has {} bits, too few to be reset to {value}", self.width()));
        }
        Self(self.0, Some(value))
    }

    /// It takes `value` on every clock.
    pub fn next(self, value: impl Operand<'m>) {
        self.define(None, value);
    }

    /// It takes `value` when `enable` is set.
    pub fn next_when(self, enable: Signal<'m>, value: impl Operand<'m>) {
        self.define(Some(enable.expect_width(1, "an enable")), value);
    }

    /// A counter: on `step` it goes up by one, or to zero if `restart` is set.
    pub fn count(self, step: Signal<'m>, restart: Signal<'m>) {
        self.next_when(step, restart.select(self.builder.zeros(self.width()), *self + 1));
    }

    /// A tally: on `step` it goes up by one, or down by one if `down` is set.
    pub fn tally(self, step: Signal<'m>, down: Signal<'m>) {
        self.next_when(step, *self + self.builder.concat([down.repeat(self.width() - 1), self.builder.bit(true)]));
    }

    /// A flag: it is raised by `set`, and otherwise lowered by `clear`.
    pub fn set_clear(self, set: Signal<'m>, clear: Signal<'m>) {
        self.next(set | (*self & !clear));
    }

    fn define(self, enable: Option<Signal<'m>>, value: impl Operand<'m>) {
        let m = self.builder;
        let (next, enable) = (self.matching(value).id, enable.map(|enable| enable.id));
        match m.op(self.id) {
            Op::Wire(None) => {
                let clear = self.1.map(|value| (m.reset().id, value));
                m.module.borrow_mut().nodes[self.id].op = Op::Register { next, enable, clear };
            }
            _ if self.width() == 0 => {}
            _ => self.fail("is driven twice".into()),
        }
    }
}

/// A memory with one write port and any number of read ports.
#[derive(Clone, Copy)]
pub struct Ram<'m> {
    builder: &'m Builder<'m>,
    index: usize,
}

impl Storage {
    /// Cycles from an address to its word.
    pub const fn latency(self) -> u32 {
        match self {
            Self::Lut => 0,
            Self::Block => 2,
        }
    }

    /// The cheaper kind for a RAM of this depth. One LUT holds 64 words of a bit.
    pub const fn for_depth(depth: u32) -> Self {
        if depth <= 64 { Self::Lut } else { Self::Block }
    }
}

impl<'m> Ram<'m> {
    /// Writes `data` on the clock if `enable` is set.
    pub fn write(self, enable: Signal<'m>, address: Signal<'m>, data: Signal<'m>) {
        let width = self.builder.module.borrow().memories[self.index].width;
        let write = Write {
            enable: enable.expect_width(1, "an enable").id,
            address: self.address(address).id,
            data: data.expect_width(width, "the memory").id,
        };
        if self.builder.module.borrow_mut().memories[self.index].write.replace(write).is_some() {
            data.fail("is a second write port of its memory".into());
        }
    }

    /// The word at `address`, [`Storage::latency`] cycles later. A write on the same clock is not yet seen.
    pub fn read(self, address: Signal<'m>) -> Signal<'m> {
        let (m, memory, address) = (self.builder, self.index, self.address(address).id);
        let Memory { width, storage, .. } = m.module.borrow().memories[memory];
        match storage {
            Storage::Lut => m.add(Op::Read { memory, address }, width),
            // The pipeliner adds the output register itself.
            Storage::Block if m.cut => m.add(Op::BlockRead { memory, address }, width),
            Storage::Block => m.add(Op::BlockRead { memory, address }, width).reg(),
        }
    }

    /// The word at `address` of a block RAM, or zero if `absent` is set with it. The output register does the clearing.
    pub fn read_unless(self, address: Signal<'m>, absent: Signal<'m>) -> Signal<'m> {
        let (m, memory, address) = (self.builder, self.index, self.address(address).id);
        let width = m.module.borrow().memories[memory].width;
        m.add(Op::BlockRead { memory, address }, width).reg_unless(absent.reg())
    }

    /// Verilog has no empty vectors, so a memory of one word has two, and uses the first.
    fn address(self, address: Signal<'m>) -> Signal<'m> {
        let width = self.builder.module.borrow().memories[self.index].address_width;
        address.resize(address.width().max(1)).expect_width(width, "an address of the memory")
    }
}

impl Builder<'_> {
    /// A register to read now and give a next value later. It has no reset unless [`Register::reset_to`] adds one.
    pub fn register(&self, name: &str, width: u32) -> Register<'_> {
        Register(self.wire(name, width), None)
    }

    /// A RAM of `2^address_width` words.
    pub fn ram(&self, name: &str, storage: Storage, address_width: u32, width: u32) -> Ram<'_> {
        let memories = &mut self.module.borrow_mut().memories;
        let (name, address_width) = (name.to_owned(), address_width.max(1));
        memories.push(Memory { name, width, address_width, storage, write: None, contents: Vec::new() });
        Ram { builder: self, index: memories.len() - 1 }
    }

    /// `table[index]`, or zero past the table's end, [`Storage::latency`] cycles later.
    pub fn rom<'m>(
        &'m self,
        name: &str,
        storage: Storage,
        width: u32,
        table: &[u128],
        index: Signal<'m>,
    ) -> Signal<'m> {
        let rom = self.ram(name, storage, index.width(), width);
        let mut contents = table.to_vec();
        contents.resize(1 << index.width().max(1), 0);
        if table.len() > contents.len() || table.iter().any(|&word| word > mask(width)) {
            index.fail(format!("indexes the table `{name}`, which is too long for it or wider than {width} bits"));
        }
        self.module.borrow_mut().memories[rom.index].contents = contents;
        rom.read(index)
    }
}
