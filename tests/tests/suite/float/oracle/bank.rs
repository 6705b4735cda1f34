//! Many operators in one Verilator model, since a model costs more to compile than to run.

use itertools::Itertools;
use quantrtl_eda::{Effort, Rtl, Verilator};
use quantrtl_emu::bench::{Ports, Script, Simulator};
use quantrtl_gen::format::Flags;

use super::*;

/// Gives each operator its jobs, one a cycle, and shows `judge` every result. Each must have as many jobs.
pub fn under_verilator(cases: &[(Operator, Vec<[u128; 3]>)], judge: impl Fn(Operator, [u128; 3], (u128, Flags))) {
    let port = |name: &str, index: usize| format!("{name}_{index}");
    let top = Library::build(Target::default(), |library| {
        library.pipeline("bank", (), |m| {
            for (index, &(operator, _)) in cases.iter().enumerate() {
                let names = &Operator::OPERANDS[..operator.arity()];
                let inputs = names.iter().map(|&name| (name, m.input(&port(name, index), operator.operand_width())));
                let placed =
                    m.instance(&port("unit", index), &float::operator(library, operator), &inputs.collect_vec());
                ["y", "flags"].into_iter().for_each(|name| m.output(&port(name, index), placed.output(name)));
            }
        })
    });
    let top = top.unwrap();
    let ports = Ports::operator(&top, top.latency.unwrap());
    let count = cases.iter().map(|(_, jobs)| jobs.len()).all_equal_value().unwrap();
    let beat = |cycle: usize| {
        let operands = cases.iter().flat_map(|(operator, jobs)| &jobs[cycle][..operator.arity()]);
        ports.request.encode(ports.request.fields().iter().map(|field| &*field.name).zip_eq(operands.copied()))
    };
    let mut model = Verilator::new(&Rtl::print("bank", &top), ports.clone(), Effort::Quick).unwrap();
    let replies = model.run(&Script::new((0..count).map(beat).collect(), count)).unwrap().replies.to_vec();
    for (index, (operator, jobs)) in cases.iter().enumerate() {
        let (y, flags) = (port("y", index), port("flags", index));
        for (&job, reply) in jobs.iter().zip_eq(&replies) {
            judge(*operator, job, (ports.reply.decode(reply, &y), Flags(ports.reply.decode(reply, &flags) as u8)));
        }
    }
}
