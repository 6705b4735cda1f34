//! The whole design as operations on words of at most 64 bits.
//!
//! A word lives in a *space*, which holds it once for each of several identical instances. Space 0 has single
//! words. The only state is memories and [`Op::Past`]: a register is the past of its next value.

use std::collections::HashMap;
use std::ops::{Index, Range};

use itertools::Itertools;
use quantrtl_gen::operator::Operator;

use super::alu::Alu;
use super::memory::Memory;

/// A node's place in the graph.
pub(super) type Word = usize;

/// How a word is computed from its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    /// One machine operation, with its constant and its rotation.
    Alu(Alu, u64, u32),
    /// A word of the top module's inputs.
    Input(usize),
    /// The argument as it was some cycles ago.
    Past(u32),
    /// A range of the copies of each argument, side by side. The arguments are of any spaces, and a single word is
    /// repeated.
    Join(Vec<Range<usize>>),
    /// Reads a memory at an address. Its words follow as results.
    Read(Memory),
    /// Writes a memory, given an enable, an address and the words.
    Write(Memory),
    /// A float operator on the words of its operands. The words of `y`, then any `flags`, follow as results.
    Cell(Operator),
    /// A result of the argument.
    Result(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub op: Op,
    pub args: Vec<Word>,
    pub space: usize,
    /// The bits above these are always clear.
    pub width: u32,
}

impl Node {
    /// Whether it can become machine code.
    pub fn is_native(&self) -> bool {
        self.space == 0 && matches!(self.op, Op::Alu(..) | Op::Input(_) | Op::Read(_) | Op::Write(_))
    }
}

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    /// How many instances each space holds.
    pub copies: Vec<usize>,
    shared: HashMap<Node, Word>,
}

/// The lowest `width` bits set.
pub(super) fn mask(width: u32) -> u64 {
    u64::MAX.checked_shr(64 - width).unwrap_or(0)
}

impl Index<Word> for Graph {
    type Output = Node;

    fn index(&self, word: Word) -> &Node {
        &self.nodes[word]
    }
}

impl Graph {
    /// The space for this many instances.
    pub fn space(&mut self, copies: usize) -> usize {
        self.copies.iter().position(|&known| known == copies).unwrap_or_else(|| {
            self.copies.push(copies);
            self.copies.len() - 1
        })
    }

    /// Adds a node, or finds an equal one.
    pub fn add(&mut self, op: Op, args: &[Word], space: usize, width: u32) -> Word {
        *self.shared.entry(Node { op, args: args.to_vec(), space, width }).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() - 1
        })
    }

    /// Adds an operation with results of the given widths, and returns those.
    pub fn call(&mut self, op: Op, args: &[Word], widths: impl Iterator<Item = u32>) -> Vec<Word> {
        let space = self[args[0]].space;
        let call = self.add(op, args, space, 0);
        widths.enumerate().map(|(index, width)| self.add(Op::Result(index), &[call], space, width)).collect()
    }

    /// The words that running `word` defines.
    pub fn results(&self, word: Word) -> Range<Word> {
        match self[word].op {
            Op::Read(_) | Op::Cell(_) => {
                let following = self.nodes[word + 1..].iter().take_while(|node| matches!(node.op, Op::Result(_)));
                word + 1..word + 1 + following.count()
            }
            Op::Write(_) => 0..0,
            _ => word..word + 1,
        }
    }

    pub fn constant(&mut self, value: u64, space: usize) -> Word {
        self.add(Op::Alu(Alu::Const, value, 0), &[], space, 64 - value.leading_zeros())
    }

    /// The value of `word`, if it is a constant.
    pub fn value(&self, word: Word) -> Option<u64> {
        if let Op::Alu(Alu::Const, value, _) = self[word].op { Some(value) } else { None }
    }

    /// The word of `space` whose copies are all those of `words`. Neighbours that come from one word move together.
    pub fn join(&mut self, words: &[Word], space: usize, width: u32) -> Word {
        let mut parts: Vec<(Word, Range<usize>)> = Vec::new();
        for &word in words {
            let (word, run) = match &self[word] {
                Node { op: Op::Join(runs), args, .. } if runs.len() == 1 => (args[0], runs[0].clone()),
                node => (word, 0..self.copies[node.space]),
            };
            match parts.last_mut() {
                Some((last, before)) if *last == word && (self[word].space == 0 || before.end == run.start) => {
                    before.end += run.len();
                }
                _ => parts.push((word, run)),
            }
        }
        match words.iter().map(|&word| self.value(word)).all_equal_value() {
            Ok(Some(value)) => self.constant(value, space),
            _ => {
                let (args, runs): (Vec<_>, _) = parts.into_iter().unzip();
                self.add(Op::Join(runs), &args, space, width)
            }
        }
    }

    /// The word of `space` whose copies are those of `word`, from `first` on.
    pub fn part(&mut self, word: Word, first: usize, space: usize) -> Word {
        if let Some(value) = self.value(word) {
            return self.constant(value, space);
        }
        let run = first..first + self.copies[space];
        self.add(Op::Join(vec![run]), &[word], space, self[word].width)
    }

    /// The past of a word that [`Self::feed`] gives later, so that state can depend on itself.
    pub fn past(&mut self, cycles: u32, space: usize, width: u32) -> Word {
        self.nodes.push(Node { op: Op::Past(cycles), args: Vec::new(), space, width });
        self.nodes.len() - 1
    }

    pub fn feed(&mut self, past: Word, mut word: Word) {
        if self.origin(word).0 == past {
            // A ring of nothing but registers needs one operation to own its history.
            word = self.add(Op::Alu(Alu::XorConst, 0, 0), &[word], self[word].space, self[word].width);
        }
        self.nodes[past].args.push(word);
    }

    /// The computed word that `word` is a past value of, and how many cycles old it is.
    pub fn origin(&self, mut word: Word) -> (Word, usize) {
        let mut age = 0;
        while let (&Op::Past(cycles), &[earlier]) = (&self[word].op, &self[word].args[..]) {
            (word, age) = (earlier, age + cycles as usize);
        }
        (word, age)
    }

    /// A machine operation whose result has `width` bits, in its cheapest form.
    pub fn alu(&mut self, alu: Alu, args: &[Word], width: u32) -> Word {
        self.alu_with(alu, args, mask(width), width)
    }

    /// The same, with a constant other than the result's mask.
    pub fn alu_with(&mut self, alu: Alu, args: &[Word], constant: u64, width: u32) -> Word {
        self.simpler(alu, args, constant, width)
            .unwrap_or_else(|| self.add(Op::Alu(alu, constant, 0), args, self[args[0]].space, width))
    }

    /// The word that `word` is the one-bit opposite of, if it is made that way.
    fn inverse(&self, word: Word) -> Option<Word> {
        let Node { op, args, width, .. } = &self[word];
        (*op == Op::Alu(Alu::XorConst, 1, 0) && *width == 1).then(|| args[0])
    }

    fn simpler(&mut self, alu: Alu, args: &[Word], constant: u64, width: u32) -> Option<Word> {
        let space = self[args[0]].space;
        let values: Vec<_> = args.iter().map(|&arg| self.value(arg)).collect();
        if values.iter().all(Option::is_some) {
            let [a, b, c] = [0, 1, 2].map(|index| values.get(index).map_or(0, |value| value.unwrap_or(0)));
            return Some(self.constant(alu.apply(a, b, c, constant, 0), space));
        }
        let commutes = matches!(alu, Alu::And | Alu::Or | Alu::Xor | Alu::Add | Alu::Equal);
        Some(match (alu, args, &values[..]) {
            (_, &[a, b], [Some(_), None]) if commutes => self.alu_with(alu, &[b, a], constant, width),
            (Alu::And, &[_, b], [_, Some(0)]) => b,
            (Alu::Or | Alu::Xor | Alu::Add | Alu::Sub, &[a, _], [_, Some(0)]) => a,
            (Alu::And, &[a, _], &[_, Some(b)]) => self.alu_with(Alu::Field, &[a], b, width),
            (Alu::Xor, &[a, _], &[_, Some(b)]) => self.alu_with(Alu::XorConst, &[a], b, width),
            (Alu::Equal, &[a, _], &[_, Some(b)]) => self.alu_with(Alu::EqualConst, &[a], b, 1),
            (Alu::And, &[a, b], _) => match (self.inverse(a), self.inverse(b)) {
                (_, Some(b)) if width == 1 => self.alu(Alu::AndNot, &[a, b], 1),
                (Some(a), _) if width == 1 => self.alu(Alu::AndNot, &[b, a], 1),
                _ => return None,
            },
            (Alu::Select, &[_, yes, no], &[Some(condition), ..]) => [no, yes][condition as usize],
            (Alu::Select, &[_, yes, no], _) if yes == no => yes,
            (Alu::Select, &[condition, yes, no], _) if self.inverse(condition).is_some() => {
                self.alu(Alu::Select, &[self.inverse(condition)?, no, yes], width)
            }
            (Alu::Select, &[condition, yes, _], [_, _, Some(0)]) => self.alu(Alu::When, &[condition, yes], width),
            (Alu::Select, &[condition, _, no], [_, Some(0), _]) => self.alu(Alu::Unless, &[condition, no], width),
            _ => return None,
        })
    }
}
