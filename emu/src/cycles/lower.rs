//! From a netlist to the graph of words. A value is lowered when it is first needed, across the hierarchy.

use std::sync::Arc;

use itertools::Itertools;
use quantrtl_gen::netlist::{self, Direction, Id, Module};
use quantrtl_gen::operator::Operator;

use super::bits::{Bits, word_widths};
use super::graph::{Graph, Op, Word};
use super::logic::Logic;
use super::memory::Memory;
use super::scope::{Member, Scope, scopes};

/// A design as a graph, with the way back to its signals.
pub(super) struct Lowered {
    pub graph: Graph,
    pub scopes: Vec<Scope>,
    /// For each port of the top module, where an input's words start among all the inputs' words. One more ends it.
    pub inputs: Vec<usize>,
    values: Vec<Vec<Option<Bits>>>,
    /// For each scope, its memories.
    pub memories: Vec<Vec<Memory>>,
    /// State that is in use, and has yet to be given its next value.
    unfed: Vec<(usize, Id, Vec<Word>)>,
}

impl Lowered {
    /// The design, and its store.
    pub fn new(top: &Arc<Module>, cells: bool) -> (Self, Vec<u64>) {
        let mut graph = Graph::default();
        let scopes = scopes(top, cells, &mut graph);
        let mut inputs = vec![0];
        for port in &top.ports {
            inputs.push(inputs[inputs.len() - 1] + word_widths(port.width).count());
        }
        let mut store = vec![0; inputs[top.ports.len()]];
        let memories = scopes.iter().map(|scope| {
            let own = if scope.is_cell { &[] } else { &scope.module.memories[..] };
            Memory::place_all(own, graph.copies[scope.space], &mut store)
        });
        let (memories, values) =
            (memories.collect(), scopes.iter().map(|it| vec![None; it.module.nodes.len()]).collect());
        let mut lowered = Self { graph, scopes, inputs, values, memories, unfed: Vec::new() };
        (0..lowered.scopes.len()).for_each(|scope| lowered.lower_all(scope));
        while let Some((scope, id, state)) = lowered.unfed.pop() {
            let next = lowered.next(scope, id);
            let next = lowered.graph.words(&next, lowered.scopes[scope].space);
            state.into_iter().zip(next).for_each(|(past, next)| lowered.graph.feed(past, next));
        }
        (lowered, store)
    }

    fn lower_all(&mut self, scope: usize) {
        let Scope { module, is_cell, space, .. } = &self.scopes[scope];
        let (module, space) = (module.clone(), *space);
        if *is_cell {
            module.ports.iter().for_each(|port| drop(self.value(scope, port.node)));
            return;
        }
        (0..module.nodes.len()).for_each(|id| drop(self.value(scope, id)));
        for (index, memory) in module.memories.iter().enumerate() {
            let Some(write) = memory.write else { continue };
            let args = [write.enable, write.address, write.data].map(|id| self.words(scope, id)).concat();
            self.graph.add(Op::Write(self.memories[scope][index]), &args, space, 0);
        }
    }

    /// The scope and copy of an instance, given its parent's.
    pub fn child(&self, (scope, copy): (usize, usize), instance: usize) -> (usize, usize) {
        let (child, first) = self.scopes[scope].children[instance];
        (child, first + copy)
    }

    /// The words of a node.
    pub fn words(&mut self, scope: usize, id: Id) -> Vec<Word> {
        let bits = self.value(scope, id);
        self.graph.words(&bits, self.scopes[scope].space)
    }

    fn value(&mut self, scope: usize, id: Id) -> Bits {
        if let Some(bits) = &self.values[scope][id] {
            return bits.clone();
        }
        let bits = self.lower(scope, id);
        self.values[scope][id].insert(bits).clone()
    }

    fn lower(&mut self, scope: usize, id: Id) -> Bits {
        use netlist::Op::*;
        let module = self.scopes[scope].module.clone();
        let netlist::Node { op, width, .. } = &module.nodes[id];
        let width = *width;
        match *op {
            Input => return self.input(scope, id),
            _ if self.scopes[scope].is_cell && width > 0 => {
                let cycles = module.latency.unwrap_or(0) - last_stage(&module);
                return if cycles == 0 { self.cell(scope, id) } else { self.state(scope, id, cycles) };
            }
            Register { .. } | BlockRead { .. } => return self.state(scope, id, 1),
            Delay { cycles, .. } => return self.state(scope, id, cycles),
            Read { memory, address } => return self.read(scope, memory, address),
            Output { instance, port } => return self.output(scope, instance, port),
            _ => {}
        }
        let args: Vec<_> = op.operands().into_iter().map(|operand| self.value(scope, operand)).collect();
        let mut logic = self.logic(scope);
        match *op {
            Const(value) => Bits::constant(value, width),
            Not(_) => logic.not(&args[0]),
            Binary(op, ..) => logic.binary(op, &args[0], &args[1]),
            Add { .. } => logic.add(&args[0], &args[1], args.get(2)),
            Reduce(op, _) => logic.reduce(op, &args[0]),
            Select { .. } => logic.select(&args[0], &args[1], &args[2]),
            Slice { low, .. } => args[0].slice(low, width),
            Repeat(_) => logic.repeat(&args[0], width),
            Concat(_) => args.into_iter().rev().collect(),
            _ => unreachable!("a finished module has no wires"),
        }
    }

    fn logic(&mut self, scope: usize) -> Logic<'_> {
        Logic { graph: &mut self.graph, space: self.scopes[scope].space }
    }

    fn state(&mut self, scope: usize, id: Id, cycles: u32) -> Bits {
        let (space, width) = (self.scopes[scope].space, self.scopes[scope].module.nodes[id].width);
        let words: Vec<_> = word_widths(width).map(|width| self.graph.past(cycles, space, width)).collect();
        let bits = self.graph.bits(&words, width);
        self.unfed.push((scope, id, words));
        bits
    }

    /// What a state node takes on the clock.
    fn next(&mut self, scope: usize, id: Id) -> Bits {
        match self.scopes[scope].module.nodes[id].op {
            _ if self.scopes[scope].is_cell => self.cell(scope, id),
            netlist::Op::Delay { of, .. } => self.value(scope, of),
            netlist::Op::BlockRead { memory, address } => self.read(scope, memory, address),
            netlist::Op::Register { next, enable, clear } => {
                let mut next = self.value(scope, next);
                if let Some(enable) = enable {
                    let (enable, held) = (self.value(scope, enable), self.value(scope, id));
                    next = self.logic(scope).select(&enable, &next, &held);
                }
                if let Some((clear, value)) = clear {
                    let clear = self.value(scope, clear);
                    next = self.logic(scope).select(&clear, &Bits::constant(value, next.width()), &next);
                }
                next
            }
            _ => unreachable!("only state is fed"),
        }
    }

    fn read(&mut self, scope: usize, memory: usize, address: Id) -> Bits {
        let (width, address) = (self.scopes[scope].module.memories[memory].width, self.words(scope, address));
        let words = self.graph.call(Op::Read(self.memories[scope][memory]), &address, word_widths(width));
        self.graph.bits(&words, width)
    }

    fn input(&mut self, scope: usize, id: Id) -> Bits {
        let Scope { module, space, members, .. } = &self.scopes[scope];
        let (space, width) = (*space, module.nodes[id].width);
        let port = module.ports.iter().position(|port| port.node == id && port.direction == Direction::Input);
        let port = port.expect("every input is a port");
        let driver = |it: &Member| (it.parent, self.scopes[it.parent].module.instances[it.instance].connections[port]);
        let drivers = members.iter().map(driver).collect_vec();
        if let [(parent, driver)] = drivers[..] {
            return self.value(parent, driver);
        }
        let parts = drivers.into_iter().map(|(parent, driver)| self.words(parent, driver)).collect_vec();
        let words = word_widths(width).enumerate().map(|(index, width)| match parts.is_empty() {
            true => self.graph.add(Op::Input(self.inputs[port] + index), &[], space, width),
            false => self.graph.join(&parts.iter().map(|words| words[index]).collect_vec(), space, width),
        });
        let words = words.collect_vec();
        self.graph.bits(&words, width)
    }

    fn output(&mut self, scope: usize, instance: usize, port: usize) -> Bits {
        let (space, (child, first)) = (self.scopes[scope].space, self.scopes[scope].children[instance]);
        let netlist::Port { node, width, .. } = self.scopes[child].module.ports[port];
        if self.scopes[child].space == space {
            return self.value(child, node);
        }
        let words = self.words(child, node).into_iter().map(|word| self.graph.part(word, first, space)).collect_vec();
        self.graph.bits(&words, width)
    }

    /// An output of a cell, as it is known when the last operand arrives.
    fn cell(&mut self, scope: usize, id: Id) -> Bits {
        let (module, space) = (self.scopes[scope].module.clone(), self.scopes[scope].space);
        let operator = module.cell.expect("a cell has an operator");
        let port = |name| module.port(name).expect("a cell has its operator's ports");
        let mut args = Vec::new();
        for operand in Operator::OPERANDS[..operator.arity()].iter().map(|name| port(name)) {
            let wait = last_stage(&module) - operand.stage;
            for word in self.words(scope, operand.node) {
                let width = self.graph[word].width;
                args.push(if wait == 0 { word } else { self.graph.add(Op::Past(wait), &[word], space, width) });
            }
        }
        let flags = operator.flags.then(|| port("flags").width);
        let words = self.graph.call(Op::Cell(operator), &args, word_widths(operator.result_width()).chain(flags));
        let words = if id == port("y").node { &words[..] } else { &words[words.len() - 1..] };
        self.graph.bits(words, module.nodes[id].width)
    }
}

/// The stage in which a cell's last operand arrives.
fn last_stage(cell: &Module) -> u32 {
    cell.ports.iter().filter(|port| port.direction == Direction::Input).map(|port| port.stage).max().unwrap_or(0)
}
