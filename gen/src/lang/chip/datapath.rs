//! The formula as two pipelines: one for what varies, and one, placed once, for what depends on parameters alone.

use std::sync::Arc;

use itertools::Itertools;

use crate::arith::{Arith, Math};
use crate::float::Logic;
use crate::lang::{At, Graph, Node, Op, Program};
use crate::netlist::{Builder, Library, Module, Signal};
use crate::operator::{Integer, Operation};
use crate::stream::Layout;

/// Where an input port of the formula comes from.
enum Tap {
    Input(usize, At),
    /// The field of this name among the uniform values.
    Uniform(String),
}

pub(super) struct Datapath {
    formula: Arc<Module>,
    taps: Vec<(String, Tap)>,
    results: Vec<String>,
    setup: Arc<Module>,
    /// The values that are the same throughout a job, as one bus.
    uniforms: Layout,
}

impl Datapath {
    pub fn new(library: &Library, program: &Program) -> Self {
        let graph = &program.lowered;
        let results = program.outputs.iter().map(|name| format!("out_{name}")).collect_vec();
        let (mut taps, mut uniform_ids) = (Vec::new(), Vec::new());
        let formula = library.pipeline("formula", (), |m| {
            m.about("The formula. Its `uniform` inputs must not change while a row is in it.");
            let mut signals: Vec<Option<Signal>> = Vec::new();
            // A port for each reader spares the registers that would carry a value that never changes.
            let mut read = |signals: &[Option<_>], taps: &mut Vec<_>, id: usize| {
                signals[id].unwrap_or_else(|| {
                    let port = format!("uniform_{}", uniform_ids.len());
                    uniform_ids.push(id);
                    taps.push((port.clone(), Tap::Uniform(id.to_string())));
                    m.late_input(&port, width(&graph.nodes[id]))
                })
            };
            for (id, node) in graph.nodes.iter().enumerate() {
                signals.push(match node.op {
                    Op::Input(input, at) => {
                        let port = port_name(&program.inputs[input].name, at);
                        taps.push((port.clone(), Tap::Input(input, at)));
                        Some(m.input(&port, width(node)))
                    }
                    _ if node.varies || matches!(node.op, Op::Constant(_)) => {
                        let operands = node.operands.iter().map(|&it| read(&signals, &mut taps, it)).collect_vec();
                        Some(place(m, graph, id, &operands))
                    }
                    _ => None,
                });
            }
            results.iter().zip(&graph.results).for_each(|(port, &id)| m.output(port, read(&signals, &mut taps, id)));
        });

        let uniform_ids = uniform_ids.into_iter().unique().collect_vec();
        let field = |bus: Layout, &id: &usize| bus.unsigned(&id.to_string(), width(&graph.nodes[id]), "");
        let uniforms = uniform_ids.iter().fold(Layout::default(), field);
        Self { formula, taps, results, setup: setup(library, program, &uniform_ids), uniforms }
    }

    /// Cycles from a row to its results.
    pub fn latency(&self) -> u32 {
        self.formula.cycles()
    }

    /// Cycles from the parameters to the uniform values.
    pub fn setup_latency(&self) -> u32 {
        self.setup.cycles()
    }

    /// Bits in the uniform values.
    pub fn uniform_width(&self) -> u32 {
        self.uniforms.width()
    }

    /// The uniform values that follow from `parameters`.
    pub fn uniforms<'m>(&self, m: &'m Builder, parameters: &[Signal<'m>]) -> Signal<'m> {
        m.instance("setup", &self.setup, &[("parameters", m.vector(parameters.iter().copied()))]).output("uniforms")
    }

    /// Places a copy of the formula, whose inputs `read` gives, and returns its results.
    pub fn place<'m>(&self, uniforms: Signal<'m>, read: impl Fn(usize, At) -> Signal<'m>) -> Vec<Signal<'m>> {
        let formula = uniforms.builder().instance("formula", &self.formula, &[]);
        for (port, tap) in &self.taps {
            let signal = match tap {
                Tap::Input(input, at) => read(*input, *at),
                Tap::Uniform(name) => {
                    let field = self.uniforms.field(name);
                    uniforms.bits(field.low..field.low + field.width)
                }
            };
            formula.connect(port, signal);
        }
        self.results.iter().map(|port| formula.output(port)).collect()
    }
}

fn setup(library: &Library, program: &Program, wanted: &[usize]) -> Arc<Module> {
    library.pipeline("setup", (), |m| {
        m.about("The values that depend on the parameters alone.");
        let layout = Layout::packed(program.parameters.iter().map(|it| (it.name.as_str(), it.mode.width())));
        let parameters = m.input("parameters", layout.width());
        let mut signals = Vec::new();
        for (id, node) in program.lowered.nodes.iter().enumerate() {
            signals.push(match node.op {
                _ if node.varies => m.zeros(0),
                Op::Parameter(index) => layout.get(parameters, &program.parameters[index].name),
                _ => place(m, &program.lowered, id, &node.operands.iter().map(|&it| signals[it]).collect_vec()),
            });
        }
        m.output("uniforms", m.vector(wanted.iter().map(|&id| signals[id])));
    })
}

/// The logic of the node `id`, which is neither an input nor a parameter.
fn place<'m>(m: &'m Builder, graph: &Graph, id: usize, operands: &[Signal<'m>]) -> Signal<'m> {
    let Node { op, mode, .. } = graph.nodes[id];
    let (logic, format) = (Logic::new(m, mode), mode.format);
    let (fraction, exponent) = (format.fraction_bits(), format.exponent_bits());
    let signal = match (op, operands) {
        (Op::Constant(bits), _) => logic.constant(f64::from_bits(bits)),
        (Op::Apply(operation), _) => logic.apply(operation, operands),
        (Op::Neg, &[a]) => logic.neg(a),
        (Op::Abs, &[a]) => a.bits(..a.width() - 1).resize(a.width()),
        (Op::Exponent, &[a]) => {
            let unbiased = a.bits(fraction..fraction + exponent).resize(exponent + 1) - format.bias() as u128;
            logic.apply(Operation::FromInteger(Integer { width: exponent + 1, signed: true }), &[unbiased])
        }
        (Op::Significand, &[a]) => m.concat([logic.constant(1.0).bits(fraction..), a.bits(..fraction)]),
        (Op::Compare(comparison), _) => (logic.apply(Operation::Compare, operands) & comparison.mask()).any(),
        (Op::And, &[a, b]) => a & b,
        (Op::Or, &[a, b]) => a | b,
        (Op::Not, &[a]) => !a,
        (Op::Select, &[flag, yes, no]) => flag.select(yes, no),
        _ => unreachable!("{op:?} is not among a lowered formula's operations"),
    };
    graph.names.get(&id).map_or(signal, |name| signal.named(&format!("let_{name}")))
}

fn width(node: &Node) -> u32 {
    if node.op.is_flag() { 1 } else { node.mode.width() }
}

/// A name such as `in_x`, `other_x` or `at_0_m1_0_u`. No two inputs share one, since a name opens with a letter.
fn port_name(input: &str, at: At) -> String {
    match at {
        At::HERE => format!("in_{input}"),
        At::Other => format!("other_{input}"),
        At::Own(offset) => format!("at_{}_{input}", offset.iter().join("_").replace('-', "m")),
    }
}
