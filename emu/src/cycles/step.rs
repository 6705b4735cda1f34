//! The steps of a program, and how operations become them.

use itertools::{Itertools, izip};

use super::alu::Instruction;
use super::cell::{Cell, Cells};
use super::graph::{Graph, Op, Word};
use super::memory::Memory;
use super::native::Code;
use super::space::{BLOCK, Space};

/// Words that go from one place to another.
pub(super) struct Move {
    pub from: usize,
    pub to: usize,
    pub count: usize,
}

/// A part of a program. A place counts words from the start of its space's window.
pub(super) enum Step {
    Native(Code),
    Alu {
        space: usize,
        batch: Vec<Instruction>,
    },
    Input {
        index: usize,
        place: usize,
    },
    /// From one space to another, or within one. A single word is repeated.
    Moves {
        spaces: [usize; 2],
        moves: Vec<Move>,
    },
    Read {
        space: usize,
        memory: Memory,
        address: usize,
        data: Vec<usize>,
    },
    Write {
        space: usize,
        memory: Memory,
        places: Vec<usize>,
    },
    Cell {
        space: usize,
        cell: Box<Cell>,
    },
    Cells {
        space: usize,
        cells: Cells,
    },
}

/// Appends the operation `word` to `steps`, in the last step if it fits there. `args` and `results` are places.
pub(super) fn emit(
    graph: &Graph,
    spaces: &[Space],
    word: Word,
    [args, results]: [Vec<usize>; 2],
    steps: &mut Vec<Step>,
) {
    let (node, space) = (&graph[word], graph[word].space);
    let step = match node.op {
        Op::Alu(alu, constant, turn) => {
            let unit = spaces[space].stride.min(BLOCK);
            let [y, a, b, c] = [results.first(), args.first(), args.get(1), args.get(2)]
                .map(|place| place.map_or(0, |&place| (place / unit) as u32));
            Step::Alu { space, batch: vec![Instruction { alu, y, a, b, c, constant, turn }] }
        }
        Op::Input(index) => Step::Input { index, place: results[0] },
        Op::Join(ref runs) => {
            let mut to = results[0];
            let moves = izip!(runs, &node.args, args).map(|(run, &arg, place)| {
                to += run.len();
                (graph[arg].space, Move { from: place + run.start, to: to - run.len(), count: run.len() })
            });
            for (from, one) in moves.sorted_by_key(|&(from, _)| from) {
                append(steps, Step::Moves { spaces: [from, space], moves: vec![one] });
            }
            return;
        }
        Op::Read(memory) => Step::Read { space, memory, address: args[0], data: results },
        Op::Write(memory) => Step::Write { space, memory, places: args },
        Op::Cell(operator) => match Cell::new(operator, &args, &results, spaces[space].copies) {
            Some(cell) => Step::Cell { space, cell: Box::new(cell) },
            None => Step::Cells { space, cells: Cells::new(operator, &args, &results, spaces[space].copies) },
        },
        Op::Past(_) | Op::Result(_) => unreachable!("they are places, not operations"),
    };
    append(steps, step);
}

fn append(steps: &mut Vec<Step>, step: Step) {
    match (steps.last_mut(), step) {
        (Some(Step::Alu { space, batch }), Step::Alu { space: here, batch: more }) if *space == here => {
            batch.extend(more)
        }
        (Some(Step::Moves { spaces, moves }), Step::Moves { spaces: here, moves: more }) if *spaces == here => {
            moves.extend(more)
        }
        (Some(Step::Cells { space, cells }), Step::Cells { space: here, cells: more })
            if *space == here && cells.takes(&more) =>
        {
            cells.append(more)
        }
        (_, step) => steps.push(step),
    }
}
