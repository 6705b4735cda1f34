//! The few x86-64 instructions that a netlist needs, and the memory that they run from.
//!
//! This is the project's one use of `unsafe`. An [`Assembler`] can make only code that runs straight through, writes
//! no register but `rax`, `rcx` and the [`Register`]s, and touches no memory but two slices, whose lengths it works
//! out. [`Code::run`] checks those lengths.

use iced_x86::Code::*;
use iced_x86::{Code as Form, Encoder, IcedError, Instruction, MemoryOperand, Register as Name};
use memmap2::{Mmap, MmapMut};

/// The first two arguments of the function.
const WINDOW: Name = Name::RDI;
const STORE: Name = Name::RSI;
/// What a function must leave as it was.
const SAVED: [Name; 6] = [Name::RBX, Name::RBP, Name::R12, Name::R13, Name::R14, Name::R15];
/// The words that an instruction's offset of 32 bits can reach.
const FARTHEST: usize = 1 << 28;

/// A register that holds a value, by the names of its 64, its lowest 32 and its lowest 8 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register(Name, Name, Name);

impl Register {
    pub const ALL: [Self; 11] = [
        Self(Name::RDX, Name::EDX, Name::DL),
        Self(Name::RBX, Name::EBX, Name::BL),
        Self(Name::RBP, Name::EBP, Name::BPL),
        Self(Name::R8, Name::R8D, Name::R8L),
        Self(Name::R9, Name::R9D, Name::R9L),
        Self(Name::R10, Name::R10D, Name::R10L),
        Self(Name::R11, Name::R11D, Name::R11L),
        Self(Name::R12, Name::R12D, Name::R12L),
        Self(Name::R13, Name::R13D, Name::R13L),
        Self(Name::R14, Name::R14D, Name::R14L),
        Self(Name::R15, Name::R15D, Name::R15L),
    ];
    /// Holds a value from one instruction to the next.
    pub const SPARE: Self = Self(Name::RCX, Name::ECX, Name::CL);
    const INDEX: Self = Self(Name::RAX, Name::EAX, Name::AL);
}

/// A word in a register or in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    Window(usize),
    Store(usize),
    /// In the store, as far past this place as the latest [`Assembler::index`] says.
    Indexed(usize),
}

/// An operation on two words, by its forms: on a register, on an operand, and with a constant of 8 bits or of 32.
#[derive(Clone, Copy)]
pub struct Binary([Form; 4]);

impl Binary {
    pub const ADD: Self = Self([Add_r64_rm64, Add_rm64_r64, Add_rm64_imm8, Add_rm64_imm32]);
    pub const SUB: Self = Self([Sub_r64_rm64, Sub_rm64_r64, Sub_rm64_imm8, Sub_rm64_imm32]);
    pub const AND: Self = Self([And_r64_rm64, And_rm64_r64, And_rm64_imm8, And_rm64_imm32]);
    pub const OR: Self = Self([Or_r64_rm64, Or_rm64_r64, Or_rm64_imm8, Or_rm64_imm32]);
    pub const XOR: Self = Self([Xor_r64_rm64, Xor_rm64_r64, Xor_rm64_imm8, Xor_rm64_imm32]);
    pub const COMPARE: Self = Self([Cmp_r64_rm64, Cmp_rm64_r64, Cmp_rm64_imm8, Cmp_rm64_imm32]);
}

/// What a comparison found, by the instructions that test it.
#[derive(Clone, Copy)]
pub struct Condition {
    set: Form,
    load: Form,
}

impl Condition {
    pub const BELOW: Self = Self { set: Setb_rm8, load: Cmovb_r64_rm64 };
    pub const EQUAL: Self = Self { set: Sete_rm8, load: Cmove_r64_rm64 };
    pub const UNEQUAL: Self = Self { set: Setne_rm8, load: Cmovne_r64_rm64 };
}

pub struct Assembler {
    encoder: Encoder,
    /// The words of the window and of the store that the code can reach.
    reach: [usize; 2],
    /// The most that `rax` can hold.
    largest_index: Option<u32>,
}

/// Adds `$instruction`, in which `$it` is `$operand` as a register or as an address.
macro_rules! emit {
    ($code:ident, $it:ident = $operand:expr, $instruction:expr) => {
        match $code.address($operand) {
            Ok($it) => $code.emit($instruction),
            Err($it) => $code.emit($instruction),
        }
    };
}

impl Default for Assembler {
    fn default() -> Self {
        let mut code = Self { encoder: Encoder::new(64), reach: [0; 2], largest_index: None };
        SAVED.into_iter().for_each(|name| code.emit(Instruction::with1(Push_r64, name)));
        code
    }
}

impl Assembler {
    pub fn load(&mut self, to: Register, from: Operand) {
        if from != Operand::Register(to) {
            emit!(self, from = from, Instruction::with2(Mov_r64_rm64, to.0, from));
        }
    }

    pub fn store(&mut self, to: Operand, from: Register) {
        emit!(self, to = to, Instruction::with2(Mov_rm64_r64, to, from.0));
    }

    pub fn constant(&mut self, to: Register, value: u64) {
        self.emit(match u32::try_from(value) {
            Ok(short) => Instruction::with2(Mov_r32_imm32, to.1, short),
            Err(_) => Instruction::with2(Mov_r64_imm64, to.0, value),
        });
    }

    pub fn binary(&mut self, Binary([form, ..]): Binary, to: Register, with: Operand) {
        emit!(self, with = with, Instruction::with2(form, to.0, with));
    }

    /// It may overwrite [`Register::SPARE`].
    pub fn binary_constant(&mut self, Binary([_, long, byte, short]): Binary, to: Operand, value: u64) {
        if let Ok(value) = i32::try_from(value.cast_signed()) {
            emit!(self, to = to, Instruction::with2(if i8::try_from(value).is_ok() { byte } else { short }, to, value));
        } else {
            self.constant(Register::SPARE, value);
            emit!(self, to = to, Instruction::with2(long, to, Register::SPARE.0));
        }
    }

    pub fn multiply(&mut self, to: Register, with: Operand) {
        emit!(self, with = with, Instruction::with2(Imul_r64_rm64, to.0, with));
    }

    pub fn negate(&mut self, register: Register) {
        self.emit(Instruction::with1(Neg_rm64, register.0));
    }

    pub fn rotate_left(&mut self, register: Register, bits: u32) {
        self.emit(Instruction::with2(Rol_rm64_imm8, register.0, bits));
    }

    /// 1 if the latest comparison found `condition`, and otherwise 0.
    pub fn flag(&mut self, to: Register, condition: Condition) {
        self.emit(Instruction::with1(condition.set, to.2));
        self.emit(Instruction::with2(Movzx_r32_rm8, to.1, to.2));
    }

    pub fn load_if(&mut self, condition: Condition, to: Register, from: Operand) {
        emit!(self, from = from, Instruction::with2(condition.load, to.0, from));
    }

    /// Takes the lowest `bits` of `address` for the [`Operand::Indexed`] that follow.
    pub fn index(&mut self, address: Operand, bits: u32) {
        assert!(bits < 31, "a memory's address has {bits} bits");
        let largest = (1u32 << bits) - 1;
        self.load(Register::INDEX, address);
        self.binary_constant(Binary::AND, Operand::Register(Register::INDEX), largest.into());
        self.largest_index = Some(largest);
    }

    /// Makes the code of `body`, which is jumped over if the latest comparison found two words equal.
    pub fn unless_equal(&mut self, body: impl FnOnce(&mut Self)) {
        /// Bytes in the jump. Every instruction is encoded as if at address 0.
        const JUMP: usize = 6;

        let before = self.encoder.take_buffer();
        body(self);
        let skipped = self.encoder.take_buffer();
        self.encoder.set_buffer(before);
        self.emit(Instruction::with_branch(Je_rel32_64, (JUMP + skipped.len()) as u64));
        skipped.into_iter().for_each(|byte| self.encoder.write_u8(byte));
        self.largest_index = None;
    }

    fn emit(&mut self, instruction: Result<Instruction, IcedError>) {
        instruction.and_then(|it| self.encoder.encode(&it, 0)).expect("each form has the operands that it takes");
    }

    /// Where `operand` is in memory, which the code then reaches, or else its register.
    fn address(&mut self, operand: Operand) -> Result<MemoryOperand, Name> {
        let (base, place, largest_index) = match operand {
            Operand::Register(register) => return Err(register.0),
            Operand::Window(place) => (WINDOW, place, 0),
            Operand::Store(place) => (STORE, place, 0),
            Operand::Indexed(place) => (STORE, place, self.largest_index.expect("an index comes before its use")),
        };
        let reach = &mut self.reach[usize::from(base == STORE)];
        *reach = place.saturating_add(1 + largest_index as usize).max(*reach);
        let offset = 8 * place.min(FARTHEST - 1) as i64;
        Ok(match operand {
            Operand::Indexed(_) => MemoryOperand::with_base_index_scale_displ_size(base, Name::RAX, 8, offset, 1),
            _ => MemoryOperand::with_base_displ(base, offset),
        })
    }

    /// The code, unless the processor is of another kind, the system runs no new code, or a place is too far away.
    pub fn finish(mut self) -> Option<Code> {
        if !cfg!(target_arch = "x86_64") || self.reach.iter().any(|&words| words > FARTHEST) {
            return None;
        }
        SAVED.into_iter().rev().for_each(|name| self.emit(Instruction::with1(Pop_r64, name)));
        self.emit(Ok(Instruction::with(Retnq)));
        let bytes = self.encoder.take_buffer();
        let mut pages = MmapMut::map_anon(bytes.len()).ok()?;
        pages.copy_from_slice(&bytes);
        Some(Code { pages: pages.make_exec().ok()?, reach: self.reach })
    }
}

/// A function of the processor's own instructions.
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub struct Code {
    pages: Mmap,
    reach: [usize; 2],
}

impl Code {
    #[inline]
    #[allow(unsafe_code)]
    pub fn run(&self, window: &mut [u64], store: &mut [u64]) {
        assert!(window.len() >= self.reach[0] && store.len() >= self.reach[1], "the code reaches past its words");
        // SAFETY: the pages hold a whole function that keeps the System V convention, and cannot be written. It
        // touches only the words within `reach`, which both slices have, and any bits are a `u64`.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            let function: unsafe extern "sysv64" fn(*mut u64, *mut u64) = std::mem::transmute(self.pages.as_ptr());
            function(window.as_mut_ptr(), store.as_mut_ptr());
        }
    }
}
