//! The state of a running design, and the interpreter of its programs.

use super::alu;
use super::space::{BLOCK, Space};
use super::step::{Move, Step};
use crate::vector::InstructionSet;

pub(super) struct Machine {
    pub set: InstructionSet,
    /// The first is that of single words.
    pub spaces: Vec<Space>,
    /// The inputs and the memories.
    pub store: Vec<u64>,
}

impl Machine {
    #[inline(always)]
    pub fn run(&mut self, steps: &mut [Step]) {
        match steps {
            [] => {}
            [Step::Native(code)] => code.run(self.spaces[0].window(), &mut self.store),
            _ => self.run_several(steps),
        }
    }

    #[inline(never)]
    fn run_several(&mut self, steps: &mut [Step]) {
        self.set.run(
            #[inline(always)]
            || {
                for step in steps {
                    self.interpret(step);
                }
            },
        );
    }

    #[inline(always)]
    fn interpret(&mut self, step: &mut Step) {
        let Self { spaces, store, .. } = self;
        match *step {
            Step::Alu { space, ref batch } => match spaces[space].stride / BLOCK {
                0 => alu::run::<1>(batch, spaces[space].window().as_chunks_mut().0, 1),
                1 => alu::run::<BLOCK>(batch, spaces[space].window().as_chunks_mut().0, 1),
                blocks => alu::run::<BLOCK>(batch, spaces[space].window().as_chunks_mut().0, blocks),
            },
            Step::Input { index, place } => spaces[0].window()[place] = store[index],
            Step::Moves { spaces: ends, ref moves } => match spaces.get_disjoint_mut(ends) {
                Ok([source, target]) => move_between(source.window(), target.window(), ends[0] == 0, moves),
                Err(_) => {
                    let window = spaces[ends[0]].window();
                    moves.iter().for_each(|&Move { from, to, count }| window.copy_within(from..from + count, to));
                }
            },
            Step::Read { space, memory, address, ref data } => {
                memory.read(store, spaces[space].window(), address, data)
            }
            Step::Write { space, memory, ref places } => memory.write(store, spaces[space].window(), places),
            Step::Native(ref code) => code.run(spaces[0].window(), store),
            Step::Cell { space, ref cell } => cell.run(spaces[space].window()),
            Step::Cells { space, ref mut cells } => cells.run(spaces[space].window()),
        }
    }
}

#[inline(always)]
fn move_between(source: &[u64], target: &mut [u64], repeats: bool, moves: &[Move]) {
    for &Move { from, to, count } in moves {
        match count {
            1 => target[to] = source[from],
            _ if repeats => target[to..][..count].fill(source[from]),
            BLOCK => target[to..][..BLOCK].copy_from_slice(&source[from..][..BLOCK]),
            _ => target[to..][..count].copy_from_slice(&source[from..][..count]),
        }
    }
}
