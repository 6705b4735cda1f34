//! When everything in a pipeline happens: as early as it can, except where waiting saves registers.

use super::planner;
use crate::device::Target;
use crate::netlist::{Direction, Error, Id, Module, Node, Op};

pub(super) struct Schedule {
    /// The stage in which each node reads its operands. A slice may be taken in any stage up to this one.
    pub(super) start: Vec<u32>,
    /// The first stage that may read each node.
    pub(super) ready: Vec<u32>,
    /// The stage in which each instance reads its first inputs.
    pub(super) instances: Vec<u32>,
    /// The stage of the outputs.
    pub(super) latency: u32,
}

/// The first and the last stage that read a node.
#[derive(Clone, Copy)]
struct Span {
    first: u32,
    last: u32,
}

impl Span {
    fn at(stage: u32) -> Self {
        Self { first: stage, last: stage }
    }

    fn widen(span: &mut Option<Self>, by: Self) {
        let old = span.unwrap_or(by);
        *span = Some(Self { first: old.first.min(by.first), last: old.last.max(by.last) });
    }
}

impl Schedule {
    pub(super) fn new(module: &Module, late: &[String], target: Target) -> Result<Self, Error> {
        let mut schedule = planner::plan(module, target)?;
        let late: Vec<Id> = late.iter().filter_map(|name| Some(module.port(name)?.node)).collect();
        schedule.postpone(module, &late);
        Ok(schedule)
    }

    /// Works back from the outputs, moving late inputs, tables and slices toward their readers.
    fn postpone(&mut self, module: &Module, late: &[Id]) {
        let mut spans = vec![None; module.nodes.len()];
        for port in module.facing(Direction::Output) {
            Span::widen(&mut spans[port.node], Span::at(self.latency));
        }
        for (instance, start) in module.instances.iter().zip(&self.instances) {
            instance
                .ports(Direction::Input)
                .for_each(|(port, id)| Span::widen(&mut spans[id], Span::at(start + port.stage)));
        }
        let mut slices: Vec<Vec<(Id, Span)>> = vec![Vec::new(); module.nodes.len()];
        for (id, node) in module.nodes.iter().enumerate().rev() {
            let reads = || slices[id].iter().map(|&(_, span)| span).chain(spans[id]);
            let first = reads().map(|span| span.first).fold(self.latency, u32::min);
            let cycles = self.ready[id] - self.start[id];
            self.start[id] = match node.op {
                Op::Input if late.contains(&id) => first,
                // An address is cheaper to delay than a word. The table has the stage before its readers to itself.
                Op::Read { address, .. } | Op::BlockRead { address, .. }
                    if node.width > module.nodes[address].width =>
                {
                    first.saturating_sub(cycles.max(1)).max(self.start[id])
                }
                _ => self.start[id],
            };
            self.ready[id] = self.start[id] + cycles;

            // A node travels whole for as long as that is no wider than the slices of it that are still to be read.
            let pieces = || slices[id].iter().map(|&(slice, span)| (module.nodes[slice].width, span));
            let pieces = || pieces().chain(spans[id].map(|span| (node.width, span)));
            let wanted =
                |stage: u32| pieces().filter(|(_, span)| span.last >= stage).map(|(width, _)| width).sum::<u32>();
            let whole = pieces().map(|(_, span)| span.last).filter(|&stage| wanted(stage) >= node.width);
            let whole = whole.fold(self.ready[id], u32::max);
            for &(slice, _) in &slices[id] {
                (self.start[slice], self.ready[slice]) = (whole, whole);
            }

            let read = Span { first: first.min(whole), last: whole };
            match node.op {
                Op::Slice { of, .. } => slices[of].push((id, read)),
                ref op => {
                    let span = if is_rebuilt(node) { read } else { Span::at(self.start[id]) };
                    op.operands().into_iter().for_each(|operand| Span::widen(&mut spans[operand], span));
                }
            }
        }
    }
}

/// Whether a node is made anew in each stage from its operands. A concatenation with a name is registered as one.
pub(super) fn is_rebuilt(node: &Node) -> bool {
    matches!(node.op, Op::Const(_) | Op::Repeat(_)) || matches!(node.op, Op::Concat(_)) && !node.named
}
