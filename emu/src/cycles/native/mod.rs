//! Operations on single words as machine code, which is quicker than interpreting them.
//!
//! A translation takes one pass. Where it cannot run, the same operations are
//! interpreted.

mod registers;
mod x86;

use registers::Registers;
pub(super) use registers::Use;
pub(super) use x86::Code;
use x86::{Assembler, Binary, Condition, Operand, Register};

use super::alu::Alu;
use super::graph::Op;
use super::memory::Memory;

/// Turns a run of operations into one function.
#[derive(Default)]
pub(super) struct Translator {
    code: Assembler,
    registers: Registers,
    /// The place of the word that the processor's flags have compared with zero.
    tested: Option<usize>,
}

impl Translator {
    /// Adds an operation that [is native](super::graph::Node::is_native).
    pub fn translate(&mut self, op: &Op, args: &[Use], results: &[Use]) {
        match *op {
            Op::Alu(alu, k, turn) => self.alu(alu, k, turn, args, results[0]),
            Op::Input(place) => self.fetch(Operand::Store(place), results[0]),
            Op::Read(ref memory) => self.read(memory, args[0], results),
            Op::Write(ref memory) => self.write(memory, args),
            _ => unreachable!("{op:?} has no machine code"),
        }
    }

    fn alu(&mut self, alu: Alu, k: u64, turn: u32, args: &[Use], result: Use) {
        let operands: Vec<_> = args.iter().map(|&arg| self.registers.operand(arg)).collect();
        let y = match args.len() {
            0 => self.registers.vacant(&mut self.code),
            _ => self.start(args, &operands, leader(alu, &operands)),
        };
        let [a, b, c] = [0, 1, 2].map(|index| operands.get(index).copied().unwrap_or(Operand::Register(y)));
        let other = if leader(alu, &operands) == 0 { b } else { a };
        let (code, here) = (&mut self.code, Operand::Register(y));
        match alu {
            Alu::Const => code.constant(y, k),
            Alu::And => code.binary(Binary::AND, y, other),
            Alu::Or => code.binary(Binary::OR, y, other),
            Alu::Xor => code.binary(Binary::XOR, y, other),
            Alu::Add => code.binary(Binary::ADD, y, other),
            Alu::Sub => code.binary(Binary::SUB, y, b),
            Alu::Mul => code.multiply(y, other),
            Alu::Equal => code.binary(Binary::COMPARE, y, other),
            Alu::Less => code.binary(Binary::COMPARE, y, b),
            Alu::XorConst => code.binary_constant(Binary::XOR, here, k),
            Alu::EqualConst => code.binary_constant(Binary::COMPARE, here, k),
            Alu::Any => code.binary_constant(Binary::COMPARE, here, 0),
            Alu::AddCarry => [b, c].into_iter().for_each(|addend| code.binary(Binary::ADD, y, addend)),
            Alu::AndNot => code.binary_constant(Binary::XOR, here, u64::MAX),
            Alu::Unless => code.binary_constant(Binary::SUB, here, 1),
            Alu::When | Alu::Repeat => code.negate(y),
            Alu::Field | Alu::Insert if turn == 0 => {}
            Alu::Field | Alu::Insert => code.rotate_left(y, turn),
            Alu::Select if self.tested == Some(args[0].place) => {}
            Alu::Select => code.binary_constant(Binary::COMPARE, a, 0),
        }
        if k != u64::MAX && matches!(alu, Alu::Add | Alu::AddCarry | Alu::Sub | Alu::Repeat | Alu::Field | Alu::Insert)
        {
            code.binary_constant(Binary::AND, here, k);
        }
        match alu {
            Alu::Equal | Alu::EqualConst => code.flag(y, Condition::EQUAL),
            Alu::Any => code.flag(y, Condition::UNEQUAL),
            Alu::Less => code.flag(y, Condition::BELOW),
            Alu::AndNot | Alu::When | Alu::Unless => code.binary(Binary::AND, y, other),
            Alu::Insert => code.binary(Binary::OR, y, b),
            Alu::Select if leader(alu, &operands) == 1 => code.load_if(Condition::EQUAL, y, c),
            Alu::Select => code.load_if(Condition::UNEQUAL, y, b),
            _ => {}
        }
        self.tested = (alu == Alu::Select && !args[0].is_last).then(|| args[0].place);
        self.registers.release(args);
        self.registers.define(result, y, &mut self.code);
    }

    /// A register with a copy of one argument. It is the argument's own, if nothing else needs that.
    fn start(&mut self, args: &[Use], operands: &[Operand], leader: usize) -> Register {
        let is_alone = operands.iter().filter(|&&operand| operand == operands[leader]).count() == 1;
        let register = match operands[leader] {
            Operand::Register(register) if args[leader].is_last && is_alone => register,
            _ => self.registers.vacant(&mut self.code),
        };
        self.code.load(register, operands[leader]);
        register
    }

    fn read(&mut self, memory: &Memory, address: Use, data: &[Use]) {
        self.code.index(self.registers.operand(address), memory.address_width);
        self.registers.release(&[address]);
        self.tested = None;
        for (index, &word) in data.iter().enumerate().filter(|(_, word)| word.is_kept || !word.is_last) {
            self.fetch(Operand::Indexed(memory.plane(index)), word);
        }
    }

    fn fetch(&mut self, from: Operand, word: Use) {
        let register = self.registers.vacant(&mut self.code);
        self.code.load(register, from);
        self.registers.define(word, register, &mut self.code);
    }

    /// `args` are the enable, the address and the data.
    fn write(&mut self, memory: &Memory, args: &[Use]) {
        let operands: Vec<_> = args.iter().map(|&arg| self.registers.operand(arg)).collect();
        self.code.binary_constant(Binary::COMPARE, operands[0], 0);
        self.code.unless_equal(|code| {
            code.index(operands[1], memory.address_width);
            for (index, &word) in operands[2..].iter().enumerate() {
                code.load(Register::SPARE, word);
                code.store(Operand::Indexed(memory.plane(index)), Register::SPARE);
            }
        });
        self.registers.release(args);
        self.tested = None;
    }

    /// The function, if this machine can run it.
    pub fn finish(mut self) -> Option<Code> {
        self.registers.save_all(&mut self.code);
        self.code.finish()
    }
}

/// The argument that the result starts as. Where there is a choice, one in a register saves a load.
fn leader(alu: Alu, operands: &[Operand]) -> usize {
    match (alu, operands) {
        (Alu::AndNot, _) => 1,
        (Alu::And | Alu::Or | Alu::Xor | Alu::Add | Alu::Mul | Alu::Equal, [Operand::Window(_), _]) => 1,
        (Alu::Select, [_, _, Operand::Window(_)]) => 1,
        (Alu::Select, _) => 2,
        _ => 0,
    }
}
