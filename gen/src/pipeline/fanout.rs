//! Counts the readers of each bit, through the wiring and inverters between.

use crate::netlist::{Direction, Id, Module, Op};

/// For each bit of each node, how many gates, ports and instances read it.
pub(super) fn count(module: &Module) -> Vec<Vec<u32>> {
    let mut readers: Vec<Vec<u32>> = module.nodes.iter().map(|node| vec![0; node.width as usize]).collect();
    let outputs = module.facing(Direction::Output).map(|port| port.node);
    let inputs = module.instances.iter().flat_map(|instance| instance.ports(Direction::Input)).map(|(_, id)| id);
    outputs.chain(inputs).for_each(|id| readers[id].iter_mut().for_each(|count| *count += 1));

    for (id, node) in module.nodes.iter().enumerate().rev() {
        let own = readers[id].clone();
        let mut add = |id: Id, low: u32, counts: &[u32]| {
            readers[id][low as usize..].iter_mut().zip(counts).for_each(|(count, more)| *count += more);
        };
        let once = |id: Id| vec![1; module.nodes[id].width as usize];
        match node.op {
            Op::Slice { of, low } => add(of, low, &own),
            Op::Not(of) => add(of, 0, &own),
            Op::Repeat(bit) => add(bit, 0, &[own.iter().sum()]),
            Op::Concat(ref parts) => {
                let mut low = 0;
                for &part in parts.iter().rev() {
                    add(part, 0, &own[low..]);
                    low += module.nodes[part].width as usize;
                }
            }
            Op::Select { condition, yes, no } => {
                add(condition, 0, &[node.width]);
                [yes, no].into_iter().for_each(|operand| add(operand, 0, &once(operand)));
            }
            ref op => op.operands().into_iter().for_each(|operand| add(operand, 0, &once(operand))),
        }
    }
    readers
}
