//! Gives every node a name that is legal, unique, and says where in the description it comes from.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use super::{Binary, Direction, Id, Module, Op, Reduce};

/// The reserved words of IEEE 1800-2017, which include Verilog's, and the few more that Icarus and Verilator reserve.
const KEYWORDS: &str = "accept_on alias always always_comb always_ff always_latch and assert assign assume automatic \
    before begin bind bins binsof bit bool break buf bufif0 bufif1 byte case casex casez cell chandle checker class \
    clocking cmos config const constraint context continue cover covergroup coverpoint cross deassign default \
    defparam design disable dist do edge else end endcase endchecker endclass endclocking endconfig endfunction \
    endgenerate endgroup endinterface endmodule endpackage endprimitive endprogram endproperty endsequence \
    endspecify endtable endtask enum event eventually expect export extends extern final first_match for force \
    foreach forever fork forkjoin function generate genvar global highz0 highz1 if iff ifnone ignore_bins \
    illegal_bins implements implies import incdir include initial inout input inside instance int integer \
    interconnect interface intersect join join_any join_none large let liblist library local localparam logic \
    longint macromodule mailbox matches medium modport module nand negedge nettype new nexttime nmos nor \
    noshowcancelled not notif0 notif1 null or output package packed parameter pmos posedge primitive priority \
    process program property protected pull0 pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand \
    randc randcase randsequence rcmos real realtime ref reg reject_on release repeat restrict return rnmos rpmos \
    rtran rtranif0 rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared semaphore sequence \
    shortint shortreal showcancelled signed small soft solve specify specparam static std string strong strong0 \
    strong1 struct super supply0 supply1 sync_accept_on sync_reject_on table tagged task this throughout time \
    timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand trior trireg type typedef union unique unique0 \
    unsigned until until_with untyped use uwire var vectored virtual void wait wait_order wand weak weak0 weak1 while \
    wildcard wire with within wone wor wreal xnor xor";

/// Whether Verilog or SystemVerilog reserves `word`.
pub fn is_keyword(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| KEYWORDS.split_whitespace().collect());
    WORDS.contains(word)
}

/// Hands out names that differ from each other and from every keyword.
#[derive(Default)]
pub(super) struct Namespace(HashMap<String, u32>);

impl Namespace {
    /// `wish`, or else `wish_2`, `wish_3` and so on.
    pub(super) fn claim(&mut self, wish: &str) -> String {
        self.claim_ending(wish, "")
    }

    fn claim_ending(&mut self, stem: &str, ending: &str) -> String {
        let wish = format!("{stem}{ending}");
        let mut name = wish.clone();
        while is_keyword(&name) || self.0.contains_key(&name) {
            let count = self.0.entry(wish.clone()).or_insert(1);
            *count += 1;
            name = format!("{stem}_{count}{ending}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}

/// Names everything in `module`. Registers end in `_q`.
pub(super) fn assign(module: &mut Module) {
    let stems = stems(module);
    let mut names = Namespace::default();
    let reserved = [module.clock.as_str(), "unused"];
    for name in reserved.into_iter().chain(module.ports.iter().map(|port| port.name.as_str())) {
        names.claim(name);
    }
    module.instances.iter_mut().for_each(|instance| instance.name = names.claim(&instance.name));
    module.memories.iter_mut().for_each(|memory| memory.name = names.claim(&memory.name));
    // Wiring goes last: it is seldom printed, so the plainer names go to logic.
    let mut ids: Vec<Id> = (0..stems.len()).collect();
    ids.sort_by_key(|&id| (!module.nodes[id].named, module.nodes[id].op.is_wiring()));
    for id in ids {
        let (node, stem) = (&mut module.nodes[id], &stems[id]);
        node.name = match node.op {
            ref op if op.is_state() => names.claim_ending(stem.trim_end_matches("_q"), "_q"),
            _ if module.ports.iter().any(|port| port.node == id && port.name == *stem) => stem.clone(),
            _ => names.claim(stem),
        };
    }
}

/// What to call a node of a faulty draft.
pub(super) fn describe(module: &Module, id: Id) -> String {
    stems(module).swap_remove(id)
}

/// A name for each node: its own, its source's if it only delays or relays one, or else that of what it feeds.
fn stems(module: &Module) -> Vec<String> {
    let nodes = &module.nodes;
    let mut known: Vec<Option<String>> = Vec::new();
    for node in nodes {
        let source = |id: Id| known.get(id).cloned().flatten();
        known.push(match node.op {
            _ if !node.name.is_empty() => Some(node.name.clone()),
            Op::Output { instance, port } => {
                let instance = &module.instances[instance];
                Some(format!("{}_{}", instance.name, instance.module.ports[port].name))
            }
            Op::Read { memory, .. } | Op::BlockRead { memory, .. } => {
                Some(format!("{}_word", module.memories[memory].name))
            }
            Op::Register { next, .. } => source(next),
            Op::Delay { of, cycles } => source(of).map(|name| format!("{}_d{cycles}", name.trim_end_matches("_q"))),
            _ => None,
        });
    }

    let outputs = module.facing(Direction::Output);
    let mut sinks: Vec<(Id, String)> = outputs.map(|port| (port.node, port.name.clone())).collect();
    for instance in &module.instances {
        sinks.extend(
            instance.ports(Direction::Input).map(|(port, id)| (id, format!("{}_{}", instance.name, port.name))),
        );
    }
    for memory in &module.memories {
        let write = memory.write.iter().flat_map(|write| [write.enable, write.address, write.data]);
        sinks.extend(write.map(|id| (id, format!("{}_write", memory.name))));
    }
    for (node, name) in nodes.iter().zip(&known).rev() {
        sinks.extend(name.iter().flat_map(|name| node.op.operands().into_iter().map(|id| (id, name.clone()))));
    }
    while let Some((id, fed)) = sinks.pop() {
        if known[id].is_none() {
            known[id] = Some(format!("{}{}", fed.trim_end_matches("_q"), role(&nodes[id].op)));
            sinks.extend(nodes[id].op.operands().into_iter().map(|operand| (operand, fed.clone())));
        }
    }
    known.into_iter().zip(nodes).map(|(name, node)| name.unwrap_or_else(|| format!("a{}", role(&node.op)))).collect()
}

fn role(op: &Op) -> &'static str {
    match op {
        Op::Not(_) => "_not",
        Op::Binary(Binary::And, ..) => "_and",
        Op::Binary(Binary::Or, ..) => "_or",
        Op::Binary(Binary::Xor, ..) => "_xor",
        Op::Binary(Binary::Sub, ..) => "_difference",
        Op::Binary(Binary::Mul, ..) => "_product",
        Op::Binary(Binary::Equal, ..) => "_equal",
        Op::Binary(Binary::Less, ..) => "_less",
        Op::Add { .. } => "_sum",
        Op::Reduce(Reduce::Any, _) => "_any",
        Op::Reduce(Reduce::All, _) => "_all",
        Op::Select { .. } => "_choice",
        Op::Const(_) => "_constant",
        Op::Register { .. } | Op::Delay { .. } => "",
        _ => "_bits",
    }
}
