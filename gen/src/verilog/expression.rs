//! Decides which nodes get a wire, and writes the rest into the expressions that read them.

use itertools::Itertools;

use crate::netlist::{Binary, Direction, Id, Module, Op, Reduce};

/// A longer expression gets a wire, so that lines stay short.
const LONGEST_INLINE: usize = 48;

/// The text of every node in a module.
pub(super) struct Expressions<'a> {
    module: &'a Module,
    /// How others refer to each node: its name, or its whole expression.
    references: Vec<String>,
    /// Whether each node has a declaration of its own.
    pub(super) declared: Vec<bool>,
}

impl<'a> Expressions<'a> {
    pub(super) fn new(module: &'a Module) -> Self {
        let mut uses = vec![0; module.nodes.len()];
        let mut sliced = vec![false; module.nodes.len()];
        for (id, slice) in reads(module) {
            uses[id] += 1;
            sliced[id] |= slice.is_some();
        }
        let mut all = Self { module, references: Vec::new(), declared: Vec::new() };
        for (id, node) in module.nodes.iter().enumerate() {
            let can_inline = match node.op {
                _ if node.named || node.keep || sliced[id] || node.op.is_state() => false,
                Op::Input | Op::Output { .. } | Op::Read { .. } | Op::Binary(Binary::Mul, ..) => false,
                Op::Const(_) | Op::Slice { .. } => true,
                Op::Not(a) if all.declared[a] => true,
                _ => uses[id] <= 1,
            };
            let inline = can_inline.then(|| all.definition(id));
            let inline = inline.filter(|text| text.len() <= LONGEST_INLINE || node.op.operands().is_empty());
            all.declared.push(inline.is_none());
            all.references.push(inline.unwrap_or_else(|| node.name.clone()));
        }
        all
    }

    /// How to refer to `id` where nothing binds tighter.
    pub(super) fn of(&self, id: Id) -> &str {
        &self.references[id]
    }

    /// How to refer to `id` inside a larger expression.
    fn operand(&self, id: Id) -> String {
        let op = &self.module.nodes[id].op;
        if self.declared[id] || op.is_wiring() { self.of(id).to_owned() } else { format!("({})", self.of(id)) }
    }

    /// The same beside a two-operand operator, where an inversion needs no brackets, nor a left operand that repeats
    /// the operator.
    fn beside(&self, id: Id, repeated: Option<Binary>) -> String {
        match self.module.nodes[id].op {
            Op::Not(_) => self.of(id).to_owned(),
            Op::Binary(op @ (Binary::And | Binary::Or | Binary::Xor), ..) if repeated == Some(op) => self.of(id).into(),
            _ => self.operand(id),
        }
    }

    fn widened(&self, id: Id, width: u32) -> String {
        match width - self.module.nodes[id].width {
            0 => self.beside(id, None),
            zeros => format!("{{{zeros}'d0, {}}}", self.of(id)),
        }
    }

    /// A word of a memory. Inside an index, tools differ on whether a sum wraps, so braces fix its width.
    pub(super) fn word(&self, memory: &str, address: Id) -> String {
        let is_plain = self.declared[address] || self.module.nodes[address].op.is_wiring();
        if is_plain { format!("{memory}[{}]", self.of(address)) } else { format!("{memory}[{{{}}}]", self.of(address)) }
    }

    /// The expression that computes a combinational node.
    pub(super) fn definition(&self, id: Id) -> String {
        let node = &self.module.nodes[id];
        let width = node.width;
        match node.op {
            Op::Const(value) => literal(value, width),
            Op::Not(a) => format!("~{}", self.operand(a)),
            Op::Binary(Binary::Mul, a, b) => format!("{} * {}", self.widened(a, width), self.widened(b, width)),
            Op::Binary(op, a, b) => format!("{} {} {}", self.beside(a, Some(op)), symbol(op), self.beside(b, None)),
            Op::Add { a, b, carry } => [a, b].into_iter().chain(carry).map(|id| self.widened(id, width)).join(" + "),
            Op::Reduce(Reduce::Any, a) => format!("|{}", self.operand(a)),
            Op::Reduce(Reduce::All, a) => format!("&{}", self.operand(a)),
            Op::Select { condition, yes, no } => {
                let [condition, yes, no] = [condition, yes, no].map(|id| self.beside(id, None));
                format!("{condition} ? {yes} : {no}")
            }
            Op::Slice { of, low } => slice(self.of(of), self.module.nodes[of].width, low, width),
            Op::Concat(ref parts) => format!("{{{}}}", parts.iter().map(|&part| self.of(part)).join(", ")),
            Op::Repeat(bit) => format!("{{{width}{{{}}}}}", self.of(bit)),
            Op::Read { memory, address } | Op::BlockRead { memory, address } => {
                self.word(&self.module.memories[memory].name, address)
            }
            _ => node.name.clone(),
        }
    }
}

/// Every use of a node, with the lowest bit and the width if it is a slice.
pub(super) fn reads(module: &Module) -> Vec<(Id, Option<(u32, u32)>)> {
    let by_nodes = module.nodes.iter().flat_map(|node| {
        let slice = if let Op::Slice { low, .. } = node.op { Some((low, node.width)) } else { None };
        node.op.operands().into_iter().map(move |id| (id, slice))
    });
    let outputs = module.facing(Direction::Output).map(|port| port.node);
    let inputs = module.instances.iter().flat_map(|instance| instance.ports(Direction::Input)).map(|(_, id)| id);
    let writes = module.memories.iter().flat_map(|memory| memory.write);
    let writes = writes.flat_map(|write| [write.enable, write.address, write.data]);
    let clocks = module.instances.iter().filter_map(|instance| Some(module.ports[instance.clock?].node));
    by_nodes.chain(outputs.chain(inputs).chain(clocks).chain(writes).map(|id| (id, None))).collect()
}

/// `width` bits from `low` of the vector `name`, which has `total`.
pub(super) fn slice(name: &str, total: u32, low: u32, width: u32) -> String {
    match width {
        _ if width == total => name.to_owned(),
        1 => format!("{name}[{low}]"),
        _ => format!("{name}[{}:{low}]", low + width - 1),
    }
}

pub(super) fn literal(value: u128, width: u32) -> String {
    match value {
        _ if width == 1 => format!("1'b{value}"),
        0..=4096 => format!("{width}'d{value}"),
        _ => format!("{width}'h{value:x}"),
    }
}

fn symbol(op: Binary) -> &'static str {
    match op {
        Binary::And => "&",
        Binary::Or => "|",
        Binary::Xor => "^",
        Binary::Sub => "-",
        Binary::Mul => "*",
        Binary::Equal => "==",
        Binary::Less => "<",
    }
}
