//! A formula as statements that mean the same in C with `<tgmath.h>` and in OpenCL C.

use std::f64::consts::FRAC_1_SQRT_2;

use itertools::Itertools;

use crate::format::{Format, Mode};
use crate::lang::{At, Comparison, Node, Op, Program};
use crate::operator::Operation;

pub(super) fn type_of(mode: Mode) -> &'static str {
    if mode.format == Format::F32 { "float" } else { "double" }
}

/// A constant that reads back as `value` rounded to the format.
pub(super) fn literal(value: f64, mode: Mode) -> String {
    match value as f32 {
        _ if mode.format == Format::F64 => format!("{value:?}"),
        single if single.is_infinite() => format!("{}INFINITY", if single < 0.0 { "-" } else { "" }),
        single => format!("{single:?}f"),
    }
}

/// `items`, each on a line of its own, `depth` levels in. The first line's indent is the template's.
pub(super) fn lines(depth: usize, items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().join(&format!("\n{}", "    ".repeat(depth)))
}

/// The statements of a formula.
pub(super) struct Statements {
    /// Those that depend on the parameters alone.
    pub uniform: Vec<String>,
    /// The rest, and then one for each output.
    pub varying: Vec<String>,
}

impl Statements {
    /// From a name, `read` gives the expression for an input, and `write` the start of the assignment to an output.
    pub fn new(program: &Program, read: impl Fn(&str, At) -> String, write: impl Fn(&str) -> String) -> Self {
        let (graph, mut statements) = (&program.written, Self { uniform: Vec::new(), varying: Vec::new() });
        let mut names: Vec<String> = Vec::new();
        for (id, node) in graph.nodes.iter().enumerate() {
            let value = match node.op {
                Op::Constant(bits) => literal(f64::from_bits(bits), node.mode),
                Op::Parameter(index) => format!("param_{}", program.parameters[index].name),
                Op::Input(input, at) => read(&program.inputs[input].name, at),
                _ => expression(node, &node.operands.iter().map(|&operand| names[operand].as_str()).collect_vec()),
            };
            if node.operands.is_empty() && !node.varies {
                names.push(value);
                continue;
            }
            let name = graph.names.get(&id).map_or_else(|| format!("t{id}"), |name| format!("let_{name}"));
            let kind = if node.op.is_flag() { "int" } else { type_of(node.mode) };
            let list = if node.varies { &mut statements.varying } else { &mut statements.uniform };
            list.push(format!("const {kind} {name} = {value};"));
            names.push(name);
        }
        let outputs = program.outputs.iter().zip(&graph.results);
        statements.varying.extend(outputs.map(|(output, &id)| format!("{} {};", write(output), names[id])));
        statements
    }
}

fn expression(node: &Node, operands: &[&str]) -> String {
    let [a, b, c] = [0, 1, 2].map(|at| operands.get(at).copied().unwrap_or_default());
    // Unlike `fmin` and `fmax`, the operators keep a NaN and tell the zeros apart.
    let extreme = |low, high| {
        format!("{a} < {b} ? {high} : {b} < {a} ? {low} : {a} == {b} ? (signbit({a}) ? {high} : {low}) : NAN")
    };
    match node.op {
        Op::Apply(Operation::Add) => format!("{a} + {b}"),
        Op::Apply(Operation::Sub) => format!("{a} - {b}"),
        Op::Apply(Operation::Mul) => format!("{a} * {b}"),
        Op::Apply(Operation::Div) => format!("{a} / {b}"),
        Op::Apply(Operation::Fma) => format!("fma({a}, {b}, {c})"),
        Op::Apply(Operation::Sqrt) => format!("sqrt({a})"),
        Op::Apply(Operation::Exp) => format!("exp({a})"),
        Op::Apply(Operation::NormCdf) => format!("0.5f * erfc({a} * -{})", literal(FRAC_1_SQRT_2, node.mode)),
        Op::Apply(Operation::Max) => extreme(a, b),
        Op::Apply(Operation::Min) => extreme(b, a),
        Op::Apply(Operation::Convert(_)) => format!("({}){a}", type_of(node.mode)),
        Op::Neg => format!("-{a}"),
        Op::Abs => format!("fabs({a})"),
        Op::Log => format!("log({a})"),
        Op::Compare(Comparison::Less) => format!("{a} < {b}"),
        Op::Compare(Comparison::AtMost) => format!("{a} <= {b}"),
        Op::Compare(Comparison::Equal) => format!("{a} == {b}"),
        Op::And => format!("{a} & {b}"),
        Op::Or => format!("{a} | {b}"),
        Op::Not => format!("!{a}"),
        Op::Select => format!("{a} ? {b} : {c}"),
        op => unreachable!("{op:?} is not among a written formula's operations"),
    }
}
