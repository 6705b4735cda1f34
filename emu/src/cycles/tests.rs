use std::fs::File;
use std::io::BufReader;

use quantrtl_gen::design::Design;
use quantrtl_gen::device::Target;
use quantrtl_gen::format::{Format, Mode};
use quantrtl_gen::netlist::{Builder, Library, Storage};
use quantrtl_gen::operator::{Operation, Operator};
use ruint::aliases::U512;

use super::*;

fn top(describe: impl FnOnce(&Builder)) -> Arc<Module> {
    Library::build(Target::default(), |library| library.module("top", (), describe)).unwrap()
}

fn read(circuit: &mut Circuit, path: &str) -> u128 {
    let signal = circuit.signal(path).unwrap();
    circuit.get(signal)
}

fn drive(circuit: &mut Circuit, inputs: &[(&str, u128)]) {
    inputs.iter().for_each(|&(name, value)| circuit.set(circuit.input(name).unwrap(), value));
}

#[test]
fn arithmetic_is_exact_at_any_width() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for width in [1, 7, 32, 33, 63, 64, 65, 126, 127, 128, 129, 200] {
        let design = top(|m| {
            let (a, b) = (m.input("a", width), m.input("b", width));
            let tests = m.vector([a.less(b), a.equals(b), a.any(), a.all()]);
            for (name, y) in [("sum", a + b), ("difference", a - b), ("product", a * b), ("tests", tests)] {
                m.output(name, y);
            }
        });
        let (mut circuit, all) = (Circuit::new(&design, Options::default()), U512::MAX >> (512 - width));
        for _ in 0..100 {
            let mut word = || [0, u64::MAX, rng.next_u64()][rng.next_u32() as usize % 3];
            let [a, b] = [(); 2].map(|()| U512::from_limbs([(); 8].map(|()| word())) & all);
            circuit.set_words(circuit.input("a").unwrap(), a.as_limbs());
            circuit.set_words(circuit.input("b").unwrap(), b.as_limbs());
            let tests = [a < b, a == b, !a.is_zero(), a == all].iter().rfold(0, |high, &bit| high << 1 | u8::from(bit));
            let wanted = [(a + b) & all, a.wrapping_sub(b) & all, a * b, U512::from(tests)];
            for (name, wanted) in ["sum", "difference", "product", "tests"].into_iter().zip(wanted) {
                let signal = circuit.signal(name).unwrap();
                assert_eq!(U512::from_limbs_slice(circuit.words(signal)), wanted, "{name} of {a:x} and {b:x}");
            }
        }
    }
}

#[test]
fn delays_and_memories_keep_time() {
    let design = top(|m| {
        let x = m.input("x", 100);
        m.output("late", x.delay(70).reg());
        for (name, storage) in [("lut", Storage::Lut), ("block", Storage::Block)] {
            let ram = m.ram(&format!("{name}_ram"), storage, 3, 100);
            ram.write(m.bit(true), x.bits(..3), x);
            m.output(name, ram.read(x.bits(..3)));
        }
    });
    let mut circuit = Circuit::new(&design, Options::default());
    let x = |cycle: u128, age| cycle.checked_sub(age).map_or(0, |cycle| cycle << 80 | cycle);
    for cycle in 0..500 {
        drive(&mut circuit, &[("x", x(cycle, 0))]);
        let seen = ["late", "lut", "block"].map(|name| read(&mut circuit, name));
        assert_eq!(seen, [x(cycle, 71), x(cycle, 8), x(cycle, 10)], "cycle {cycle}");
        circuit.step();
    }
}

/// Counters that each add `step` and their own number, and a sum that passes through them all within a cycle.
fn counters(count: u128, chained: bool) -> Arc<Module> {
    top(|m| {
        let counter = m.library().module("counter", (), |m| {
            let count = m.register("count", 16).reset_to(0);
            count.next(*count + m.input("step", 16));
            m.output("sum", *count + m.input("prior", 16));
        });
        let (step, zero) = (m.input("step", 16), m.zeros(16));
        let total = (0..count).fold(zero, |total, index| {
            let inputs = [("step", step + index), ("prior", if chained { total } else { zero })];
            m.instance(&format!("counter_{index}"), &counter, &inputs).output("sum")
                + if chained { zero } else { total }
        });
        m.output("total", total);
    })
}

#[test]
fn identical_instances_keep_their_own_state() {
    for chained in [false, true] {
        let mut circuit = Circuit::new(&counters(13, chained), Options::default());
        assert_eq!(circuit.machine.spaces.len(), if chained { 1 } else { 2 });
        drive(&mut circuit, &[("step", 2)]);
        (0..100).for_each(|_| circuit.step());
        assert_eq!((read(&mut circuit, "counter_9.count_q"), read(&mut circuit, "total")), (1100, 10400));
    }
}

#[test]
fn instances_within_gathered_instances_are_gathered_too() {
    let design = top(|m| {
        let stage = m.library().module("stage", (), |m| {
            let sum = (0..40).fold(m.input("x", 16), |sum, _| sum + 1);
            m.output("y", sum.reg().named("sum"));
        });
        let chain = m.library().module("chain", (), |m| {
            let place = |x, index| m.instance(&format!("stage_{index}"), &stage, &[("x", x)]).output("y");
            m.output("y", (0..3).fold(m.input("x", 16), place));
        });
        let x = m.input("x", 16);
        let chains = (0..7).map(|index| m.instance(&format!("chain_{index}"), &chain, &[("x", x + 1000 * index)]));
        m.output("all", m.vector(chains.map(|chain| chain.output("y"))));
    });
    let mut circuit = Circuit::new(&design, Options::default());
    assert_eq!(circuit.design.graph.copies, [1, 7, 21]);
    for cycle in 0..10 {
        drive(&mut circuit, &[("x", cycle)]);
        circuit.step();
    }
    assert_eq!([read(&mut circuit, "chain_4.stage_1.y"), read(&mut circuit, "all") >> 96], [4088, 6127]);
}

#[test]
fn junk_lasts_until_a_reset() {
    let mut circuit = Circuit::new(&counters(5, false), Options { junk: Some(1), ..Options::default() });
    let junk = read(&mut circuit, "total");
    assert_ne!(junk, 0);
    drive(&mut circuit, &[("rst", 1)]);
    circuit.step();
    assert_eq!(read(&mut circuit, "total"), 0);
    circuit.restart(Some(1));
    assert_eq!(read(&mut circuit, "total"), junk);
}

#[test]
fn a_cell_runs_as_arithmetic_unless_its_logic_is_asked_for() {
    let impostor = Library::build(Target::default(), |library| {
        library.pipeline("impostor", (), |m| {
            m.mark_cell(Operator::new(Operation::Add, Mode::ieee(Format::F16)));
            let a = m.input("a", 16);
            m.output("y", (a * a).bits(..16) ^ m.late_input("b", 16));
        })
    });
    for (operator_logic, y) in [(false, 0x4200), (true, 0x4000)] {
        let mut circuit = Circuit::new(impostor.as_ref().unwrap(), Options { operator_logic, junk: None });
        for operands in [[0x3c00, 0], [0, 0], [0, 0x4000]] {
            drive(&mut circuit, &[("a", operands[0]), ("b", operands[1])]);
            circuit.step();
        }
        assert_eq!(read(&mut circuit, "y"), y);
    }
}

/// Every way to run a design must show the same signals, even on junk, which reaches logic that requests seldom do.
#[test]
fn machine_code_and_every_instruction_set_agree_with_the_interpreter() {
    let designs: [(_, &[_]); 3] = [
        ("crr", &[("steps", "12"), ("channels", "31"), ("lanes", "2"), ("greeks", "on")]),
        ("cdo", &[("names", "7"), ("buckets", "16"), ("lanes", "52"), ("format", "e8m20")]),
        ("normcdf", &[("format", "f32")]),
    ];
    for (name, keys) in designs {
        let top = Design::new(name, keys).unwrap().build().unwrap().top;
        let wave = |native, set| {
            let options = Options { operator_logic: name == "normcdf", junk: Some(1) };
            let (mut circuit, mut rng) = (Circuit::with(&top, options, native, set), ChaCha8Rng::seed_from_u64(2));
            let is_native = circuit.clock.steps.iter().any(|step| matches!(step, step::Step::Native(_)));
            assert_eq!(is_native, native && cfg!(target_arch = "x86_64"));
            let file = tempfile::NamedTempFile::new().unwrap();
            for cycle in 0..300 {
                if cycle == 290 {
                    circuit.record(file.reopen().unwrap());
                }
                for input in top.ports.iter().filter_map(|port| circuit.input(&port.name).ok()).collect::<Vec<_>>() {
                    circuit.set_words(input, &[(); 8].map(|()| rng.next_u64() | u64::from(cycle > 0)));
                }
                circuit.step();
            }
            circuit.finish_recording().unwrap();
            std::fs::read(file.path()).unwrap()
        };
        let interpreted = wave(false, InstructionSet::all().last().unwrap());
        InstructionSet::all().for_each(|set| assert!(wave(true, set) == interpreted, "{name} differs on {set}"));
    }
}

#[test]
fn an_unknown_name_is_answered_with_the_known_ones() {
    let error = Circuit::new(&counters(2, false), Options::default()).signal("counter_2.sum").unwrap_err();
    assert_eq!(error.to_string(), "module `top` has no instance `counter_2`; it has counter_0, counter_1");
}

#[test]
fn a_waveform_reads_back() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut circuit = Circuit::new(&counters(5, false), Options::default());
    circuit.record(file.reopen().unwrap());
    (0..3).for_each(|_| circuit.step());
    circuit.finish_recording().unwrap();

    let mut parser = vcd::Parser::new(BufReader::new(File::open(file.path()).unwrap()));
    let code = parser.parse_header().unwrap().find_var(&["top", "counter_3", "sum"]).unwrap().code;
    let (mut time, mut changes) = (0, Vec::new());
    for command in parser {
        match command.unwrap() {
            vcd::Command::Timestamp(now) => time = now,
            vcd::Command::ChangeVector(changed, value) if changed == code => {
                changes.push((time, u16::from_str_radix(&value.to_string(), 2).unwrap()));
            }
            _ => {}
        }
    }
    assert_eq!(changes, [(0, 0), (10, 3), (20, 6)]);
}
