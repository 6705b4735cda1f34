//! A finished module, as the printer and the simulator read it.

use std::sync::Arc;

use super::{Id, Node, Op};
use crate::operator::Operator;

/// Which way a port faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Into the module.
    Input,
    /// Out of it.
    Output,
}

/// A port. The clock is not one: all state runs on [`Module::clock`].
#[derive(Clone, Debug)]
pub struct Port {
    /// Its name.
    pub name: String,
    /// Which way it faces.
    pub direction: Direction,
    /// Its bits. A port without any is not printed.
    pub width: u32,
    /// The node that it gives or shows.
    pub node: Id,
    /// In a pipeline, how many cycles after the first inputs this port carries its part of a job.
    pub stage: u32,
    /// For an output, the input ports that reach it without passing a register.
    pub through: Vec<usize>,
}

/// What a memory is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// LUTs, read at once.
    Lut,
    /// Block RAM, read on the clock and followed by an output register.
    Block,
}

/// A memory's one write port.
#[derive(Clone, Copy, Debug)]
pub struct Write {
    /// Whether to write on this clock.
    pub enable: Id,
    /// Where.
    pub address: Id,
    /// What.
    pub data: Id,
}

/// A RAM, which has a write port, or a ROM, which has contents.
#[derive(Clone, Debug)]
pub struct Memory {
    /// Its name.
    pub name: String,
    /// Bits in a word.
    pub width: u32,
    /// Bits in an address. Every address has a word.
    pub address_width: u32,
    /// What it is made of.
    pub storage: Storage,
    /// How a RAM is written.
    pub write: Option<Write>,
    /// A ROM's words. A RAM has none, and starts undefined.
    pub contents: Vec<u128>,
}

/// A module inside another.
#[derive(Clone, Debug)]
pub struct Instance {
    /// Its name.
    pub name: String,
    /// What it is.
    pub module: Arc<Module>,
    /// For each of the child's ports, the parent's node: the driver of an input, or an [`Op::Output`].
    pub connections: Vec<Id>,
    /// The die that it is placed on, if the design says.
    pub die: Option<u32>,
    /// The parent's input port that clocks it, if the parent's own clock does not.
    pub clock: Option<usize>,
}

impl Instance {
    /// The child's ports that face one way, each with the parent's node.
    pub fn ports(&self, direction: Direction) -> impl Iterator<Item = (&Port, Id)> {
        let all = self.module.ports.iter().zip(self.connections.iter().copied());
        all.filter(move |(port, _)| port.direction == direction)
    }
}

/// A checked module. Its nodes are in an order where each follows all that it needs within a cycle.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Its name, unique in its library. The printer puts the design's name before it.
    pub name: String,
    /// Its purpose, for the comment that opens its file.
    pub about: String,
    /// The name of its clock.
    pub clock: String,
    /// Its ports.
    pub ports: Vec<Port>,
    /// Its values.
    pub nodes: Vec<Node>,
    /// Its memories.
    pub memories: Vec<Memory>,
    /// Its children.
    pub instances: Vec<Instance>,
    /// Cycles from the first inputs to the outputs, where that is fixed.
    pub latency: Option<u32>,
    /// The operator that it computes. A simulator may run that and a delay in place of the logic.
    pub cell: Option<Operator>,
    /// Whether synthesis keeps it whole, and so maps it once however often it is used.
    pub unit: bool,
}

impl Module {
    /// The name of the synchronous, active-high reset input, which a module has only if it needs one.
    pub const RESET: &str = "rst";

    /// The port of this name.
    pub fn port(&self, name: &str) -> Option<&Port> {
        self.ports.iter().find(|port| port.name == name)
    }

    /// Its ports that face one way.
    pub fn facing(&self, direction: Direction) -> impl Iterator<Item = &Port> {
        self.ports.iter().filter(move |port| port.direction == direction)
    }

    /// The [`Self::latency`] of a module that has one, as every pipeline does, and 0 for any other.
    pub fn cycles(&self) -> u32 {
        self.latency.unwrap_or(0)
    }

    /// Whether it has any state, and so a clock port.
    pub fn is_clocked(&self) -> bool {
        self.nodes.iter().any(|node| node.op.is_state())
            || self.memories.iter().any(|memory| memory.write.is_some())
            || self.instances.iter().any(|instance| instance.clock.is_none() && instance.module.is_clocked())
    }

    /// The nodes that `id` needs within a cycle, through instances too.
    pub fn needs(&self, id: Id) -> Vec<Id> {
        match self.nodes[id].op {
            Op::Output { instance, port } => {
                let Instance { module, connections, .. } = &self.instances[instance];
                module.ports[port].through.iter().map(|&input| connections[input]).collect()
            }
            ref op if op.is_state() => Vec::new(),
            ref op => op.operands(),
        }
    }

    /// This module and every distinct one below it, children first.
    pub fn hierarchy(self: &Arc<Self>) -> Vec<Arc<Self>> {
        fn visit(module: &Arc<Module>, found: &mut Vec<Arc<Module>>) {
            if !found.iter().any(|known| Arc::ptr_eq(known, module)) {
                module.instances.iter().for_each(|instance| visit(&instance.module, found));
                found.push(module.clone());
            }
        }
        let mut found = Vec::new();
        visit(self, &mut found);
        found
    }
}
