//! Random netlists hold the builder, the pipeliner, the printer and the `cycles` engine to one another.

mod recipe;

use std::ops::Range;
use std::sync::Arc;

use quantrtl_eda::{Effort, Icarus, Rtl, Verilator, lint};
use quantrtl_emu::bench::{Beats, Cycles, Ports, Script, Simulator};
use quantrtl_gen::device::Target;
use quantrtl_gen::netlist::{Library, Module};
use quantrtl_gen::stream::Beat;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use recipe::{Style, TICK};

/// A reset of two to this power cycles is long enough to flush every unknown bit out of a recipe.
const WARM_UP: u32 = 8;
const CYCLES: usize = 330;

/// One netlist for each seed, side by side. Their outputs are zero until they have warmed up.
fn design(seeds: Range<u64>, style: Style) -> Arc<Module> {
    let top = Library::build(Target::default(), |library| {
        library.module("top", (), |m| {
            let (a, b, tick) = (m.input("a", 200), m.input("b", 200), m.register("tick", WARM_UP + 1).reset_to(0));
            tick.next_when(!tick.msb(), *tick + 1);
            m.use_reset(!tick.msb());
            for seed in seeds {
                let module = recipe::module(library, style, seed, seed as u32 % 3);
                let width = |name| module.port(name).unwrap().width;
                let inputs = [("tick", tick.bits(..TICK)), ("a", a.resize(width("a"))), ("b", b.resize(width("b")))];
                let placed = m.instance(&format!("random_{seed}"), &module, &inputs);
                let outputs = m.concat([placed.output("y"), placed.output("z")]);
                m.output(&format!("seed_{seed}"), tick.msb().select(outputs, 0));
            }
        })
    });
    top.unwrap()
}

/// Inputs with long runs of equal bits, which carry far and compare equal.
fn script(seed: u64) -> Script {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let beats = (0..CYCLES).map(|_| {
        let (mut bit, changes): (bool, _) = (rng.random(), *[0.5, 0.1, 0.003].choose(&mut rng).unwrap());
        Beat::from_iter((0..400).map(|_| {
            bit ^= rng.random_bool(changes);
            bit
        }))
    });
    Script::new(beats.collect(), CYCLES)
}

fn assert_same(ports: &Ports, wanted: &Beats, engine: &str, replies: &Beats) {
    assert_eq!((wanted.len(), wanted.width()), (replies.len(), replies.width()));
    for (cycle, (wanted, reply)) in wanted.iter().zip(replies.iter()).enumerate() {
        for port in ports.reply.fields() {
            let (name, bits) = (&port.name, port.low as usize..(port.low + port.width) as usize);
            let (wanted, reply) = (&wanted[bits.clone()], &reply[bits]);
            assert!(wanted == reply, "{name} on cycle {cycle}: {engine} gives\n{reply}, and cycles\n{wanted}");
        }
    }
}

fn in_cycles(seeds: Range<u64>, style: Style) -> (Arc<Module>, Ports, Beats) {
    let top = design(seeds.clone(), style);
    let ports = Ports::operator(&top, 0);
    let replies = Cycles::new(&top, ports.clone()).unwrap().run(&script(seeds.start)).unwrap().replies;
    assert!(replies.iter().last().unwrap().count_ones() > replies.width() / 8, "the outputs hardly move");
    (top, ports, replies)
}

fn engines_agree(seeds: Range<u64>) {
    let (top, ports, wanted) = in_cycles(seeds.clone(), Style::Folded);
    let (mut rtl, script) = (Rtl::print("fuzz", &top), script(seeds.start));
    let icarus = Icarus::new(&rtl, ports.clone()).unwrap().run(&script).unwrap();
    assert_same(&ports, &wanted, "Icarus", &icarus.replies);
    let verilator = Verilator::new(&rtl, ports.clone(), Effort::Quick).unwrap().run(&script).unwrap();
    assert_same(&ports, &wanted, "Verilator", &verilator.replies);
    // Random logic may compare with a value that is always zero, which is no fault of the printer.
    for text in rtl.files.values_mut() {
        text.insert_str(0, "/* verilator lint_off UNSIGNED */ /* verilator lint_off CMPCONST */ ");
    }
    lint(&rtl).unwrap_or_else(|warnings| panic!("seeds {seeds:?}: {warnings}"));
}

fn styles_agree(seeds: Range<u64>) {
    let (_, ports, wanted) = in_cycles(seeds.clone(), Style::Folded);
    assert_same(&ports, &wanted, "the literal netlist", &in_cycles(seeds, Style::Literal).2);
}

#[test]
fn cycles_icarus_and_verilator_agree() {
    engines_agree(0..24);
}

#[test]
fn folding_and_pipelining_change_no_bit() {
    styles_agree(0..300);
}

#[test]
#[ignore = "soak"]
fn many_more_netlists_agree() {
    (1..12).for_each(|batch| engines_agree(batch * 24..(batch + 1) * 24));
    (1..12).for_each(|batch| styles_agree(batch * 300..(batch + 1) * 300));
}
