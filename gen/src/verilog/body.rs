//! The statements of a module, in the order of its description. Each comes once all that it reads is declared.

use itertools::Itertools;

use super::expression::{Expressions, literal, reads, slice};
use super::{child_name, range};
use crate::netlist::{Direction, Id, Instance, Memory, Module, Node, Op, Storage};

/// The declarations, processes and instances of `module`.
pub(super) fn print(design: &str, module: &Module) -> String {
    let expressions = Expressions::new(module);
    let mut body = Body { module, expressions: &expressions, text: String::from("\n"), clocked: Vec::new() };
    module.memories.iter().for_each(|memory| body.memory(memory));

    let mut waiting: Vec<Vec<Statement>> = module.nodes.iter().map(|_| Vec::new()).collect();
    let mut after = |needs: Vec<Id>, statement| waiting[needs.into_iter().fold(0, Id::max)].push(statement);
    for (id, node) in module.nodes.iter().enumerate().filter(|(_, node)| node.op.is_state()) {
        after([vec![id], node.op.operands()].concat(), Statement::Update(id));
    }
    for memory in &module.memories {
        if let Some(write) = memory.write {
            after(vec![write.enable, write.address, write.data], Statement::Write(memory));
        }
    }
    module.instances.iter().for_each(|instance| after(instance.connections.clone(), Statement::Place(instance)));

    for (id, statements) in waiting.into_iter().enumerate() {
        body.declare(id);
        for statement in statements {
            match statement {
                Statement::Update(id) => body.update(id),
                Statement::Write(memory) => body.write(memory),
                Statement::Place(instance) => body.place(design, instance),
            }
        }
    }
    body.close_process();
    body.outputs();
    body.unused();
    body.text.replace("\n\n\n", "\n\n")
}

enum Statement<'a> {
    Update(Id),
    Write(&'a Memory),
    Place(&'a Instance),
}

struct Body<'a> {
    module: &'a Module,
    expressions: &'a Expressions<'a>,
    text: String,
    /// Clocked statements that will share one `always` block.
    clocked: Vec<String>,
}

impl Body<'_> {
    fn line(&mut self, line: &str) {
        self.text.extend(["  ", line, "\n"]);
    }

    fn close_process(&mut self) {
        let statements = std::mem::take(&mut self.clocked);
        if !statements.is_empty() {
            self.line(&format!("always @(posedge {}) begin", self.module.clock));
            statements.iter().for_each(|statement| self.line(&format!("  {statement}")));
            self.line("end\n");
        }
    }

    fn memory(&mut self, memory: &Memory) {
        let Memory { name, width, contents, .. } = memory;
        let style = match (memory.storage, contents.is_empty()) {
            (Storage::Block, true) => r#"ram_style = "block""#,
            (Storage::Block, false) => r#"rom_style = "block""#,
            (Storage::Lut, true) => r#"ram_style = "distributed""#,
            // Yosys reads the first attribute, and Vivado the second.
            (Storage::Lut, false) => r#"rom_block = "logic", rom_style = "distributed""#,
        };
        self.line(&format!("(* {style} *) reg {}{name} [0:{}];", range(*width), (1u64 << memory.address_width) - 1));
        if !contents.is_empty() {
            self.line("initial begin");
            for (address, &word) in contents.iter().enumerate() {
                self.line(&format!("  {name}[{address}] = {};", literal(word, *width)));
            }
            self.line("end\n");
        }
    }

    fn declare(&mut self, id: Id) {
        let Node { op, width, name, keep, .. } = &self.module.nodes[id];
        if !self.expressions.declared[id] || *op == Op::Input {
            return;
        }
        let keep = if *keep { r#"(* keep = "true" *) "# } else { "" };
        let is_port = self.module.port(name).is_some();
        match *op {
            Op::Output { .. } if is_port => {}
            Op::Output { .. } => self.line(&format!("{keep}wire {}{name};", range(*width))),
            Op::Delay { cycles, .. } => {
                self.line(&format!("reg {}{name}_line;", range(width * cycles)));
                let last = slice(&format!("{name}_line"), width * cycles, width * (cycles - 1), *width);
                self.line(&format!("wire {}{name} = {last};", range(*width)));
            }
            _ if op.is_state() => self.line(&format!("{keep}reg {}{name};", range(*width))),
            _ => {
                // Wiring between two registers is no reason to open another block.
                if !op.is_wiring() {
                    self.close_process();
                }
                let head = if is_port { "assign ".to_owned() } else { format!("{keep}wire {}", range(*width)) };
                self.line(&wrapped(&format!("{head}{name} = {};", self.expressions.definition(id))));
            }
        }
    }

    fn update(&mut self, id: Id) {
        let (Node { op, width, name, .. }, text) = (&self.module.nodes[id], self.expressions);
        match *op {
            Op::Register { next, enable, clear } => {
                let condition = enable.map_or(String::new(), |enable| format!("if ({}) ", text.of(enable)));
                let load = format!("{condition}{name} <= {};", text.of(next));
                self.clocked.extend(match clear {
                    Some((when, value)) => {
                        vec![
                            format!("if ({}) {name} <= {};", text.of(when), literal(value, *width)),
                            format!("else {load}"),
                        ]
                    }
                    None => vec![load],
                });
            }
            Op::Delay { of, cycles } => {
                let rest = slice(&format!("{name}_line"), width * cycles, 0, width * (cycles - 1));
                self.clocked.push(format!("{name}_line <= {{{rest}, {}}};", text.of(of)));
            }
            _ => self.clocked.push(format!("{name} <= {};", text.definition(id))),
        }
    }

    fn write(&mut self, memory: &Memory) {
        let text = self.expressions;
        self.clocked.extend(memory.write.map(|write| {
            let word = text.word(&memory.name, write.address);
            format!("if ({}) {word} <= {};", text.of(write.enable), text.of(write.data))
        }));
    }

    fn place(&mut self, design: &str, instance: &Instance) {
        self.close_process();
        let child = &instance.module;
        let clock = instance.clock.map_or(&self.module.clock, |port| &self.module.ports[port].name);
        let clock = child.is_clocked().then(|| format!(".{}({clock})", child.clock));
        let ports = child.ports.iter().zip(&instance.connections).filter(|(port, _)| port.width > 0);
        let ports = ports.map(|(port, &id)| format!(".{}({})", port.name, self.expressions.of(id)));
        let connections = clock.into_iter().chain(ports).join(",\n    ");
        self.line(&format!("{} {} (\n    {connections}\n  );\n", child_name(design, child), instance.name));
    }

    fn outputs(&mut self) {
        for port in self.module.facing(Direction::Output).filter(|port| port.width > 0) {
            let value = self.expressions.of(port.node);
            if value != port.name {
                self.line(&format!("assign {} = {value};", port.name));
            }
        }
    }

    /// Gathers the bits that nothing reads in a wire called `unused`, which tells lint that they are meant.
    fn unused(&mut self) {
        let nodes = &self.module.nodes;
        let mut read: Vec<Vec<bool>> = nodes.iter().map(|node| vec![false; node.width as usize]).collect();
        for (id, bits) in reads(self.module) {
            let (low, width) = bits.unwrap_or((0, nodes[id].width));
            read[id][low as usize..][..width as usize].fill(true);
        }
        let mut parts = Vec::new();
        for (node, read) in nodes.iter().zip(&read) {
            let mut low = 0;
            for run in read.chunk_by(|a, b| a == b) {
                parts.extend((!run[0]).then(|| slice(&node.name, node.width, low, run.len() as u32)));
                low += run.len() as u32;
            }
        }
        if !parts.is_empty() {
            let statement = format!("wire unused = &{{1'b0, {}}};", parts.join(", "));
            self.line(&wrapped(&statement));
        }
    }
}

fn wrapped(statement: &str) -> String {
    textwrap::fill(statement, textwrap::Options::new(116).subsequent_indent("      ").break_words(false))
}
