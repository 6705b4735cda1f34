//! The machine's operations on words, and the loop that runs a batch of them.

use std::cell::Cell;

/// One operation, with the places of its words in a space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction {
    pub alu: Alu,
    pub y: u32,
    pub a: u32,
    pub b: u32,
    pub c: u32,
    pub constant: u64,
    pub turn: u32,
}

macro_rules! operations {
    (|$a:ident, $b:ident, $c:ident, $k:ident, $turn:ident| $($name:ident => $value:expr,)*) => {
        /// An operation on up to three words, a constant `k` and a rotation. Conditions are 0 or 1.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(super) enum Alu {
            $($name,)*
        }

        impl Alu {
            #[inline(always)]
            pub fn apply(self, $a: u64, $b: u64, $c: u64, $k: u64, $turn: u32) -> u64 {
                match self {
                    $(Self::$name => $value,)*
                }
            }
        }

        /// Runs `batch` on values that are `blocks` blocks of `N` words long.
        #[inline(always)]
        pub(super) fn run<const N: usize>(batch: &[Instruction], words: &mut [[u64; N]], blocks: usize) {
            let words = Cell::from_mut(words).as_slice_of_cells();
            for instruction in batch {
                match instruction.alu {
                    $(Alu::$name => each(Alu::$name, instruction, words, blocks),)*
                }
            }
        }
    };
}

operations! { |a, b, c, k, turn|
    Const => k,
    And => a & b,
    AndNot => a & !b,
    Or => a | b,
    Xor => a ^ b,
    XorConst => a ^ k,
    Add => a.wrapping_add(b) & k,
    AddCarry => a.wrapping_add(b).wrapping_add(c) & k,
    Sub => a.wrapping_sub(b) & k,
    Mul => a.wrapping_mul(b),
    Equal => u64::from(a == b),
    EqualConst => u64::from(a == k),
    Any => u64::from(a != 0),
    Less => u64::from(a < b),
    Select => c ^ ((b ^ c) & a.wrapping_neg()),
    When => b & a.wrapping_neg(),
    Unless => b & a.wrapping_sub(1),
    Repeat => k & a.wrapping_neg(),
    Field => a.rotate_left(turn) & k,
    Insert => b | (a.rotate_left(turn) & k),
}

#[inline(always)]
fn each<const N: usize>(alu: Alu, instruction: &Instruction, words: &[Cell<[u64; N]>], blocks: usize) {
    let Instruction { y, a, b, c, constant, turn, .. } = *instruction;
    let run = |first: u32| &words[first as usize..][..blocks];
    let (y, a, b, c) = (run(y), run(a), run(b), run(c));
    for block in 0..blocks {
        let (a, b, c, mut value) = (a[block].get(), b[block].get(), c[block].get(), [0; N]);
        for lane in 0..N {
            value[lane] = alu.apply(a[lane], b[lane], c[lane], constant, turn);
        }
        y[block].set(value);
    }
    // Otherwise the compiler merges the stores of all operations, and then finds no vectors in them.
    std::hint::black_box(());
}
