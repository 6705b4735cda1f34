//! `plan`.

use serde_json::Value;

use crate::Desk;

fn json(desk: &Desk, name: &str) -> Value {
    serde_json::from_str(&desk.read(name)).unwrap()
}

/// How far the cycles that are planned from a sample are from those that the whole book takes.
fn check_prediction(desk: &Desk, plan: &str, run: &str) {
    desk.write("plan.toml", format!("design = 'design.toml'\nbook = 'book.csv'\ndeadline = '1 h'\n{plan}"));
    desk.ok(&format!(
        "quantrtl plan plan.toml -o . && quantrtl run design.toml book.csv {run} --engine cycles --stats s"
    ));
    let (plan, cycles) = (json(desk, "plan.json"), json(desk, "s")["cycles"].as_f64().unwrap());
    let [planned, simulated] =
        [&plan["cost"]["cycles_on_one_card"], &plan["cost"]["simulated"]].map(|it| it.as_f64().unwrap());
    println!("planned {planned:.0} from {simulated}, and it took {cycles}");
    assert!(2.0 * simulated < cycles && (planned / cycles - 1.0).abs() < 0.05);
}

fn chain(rows: usize) -> String {
    let row = |n: usize| {
        format!(
            "{},100,{},{},0.04,0.{}\n",
            ["put", "call"][n % 2],
            80 + n * 7 % 41,
            0.1 + n as f64 / rows as f64,
            15 + n % 31
        )
    };
    format!("kind,spot,strike,years,rate,vol\n{}", (0..rows).map(row).collect::<String>())
}

#[test]
fn the_cycles_of_options_are_predicted() {
    let desk = Desk::new();
    desk.write("design.toml", "kernel = 'crr'\nsteps = 24\nchannels = 2\nformat = 'f32'");
    desk.write("book.csv", chain(4000));
    check_prediction(&desk, "", "");
}

#[test]
#[ignore = "soak"]
fn the_cycles_of_a_full_chip_and_of_tranches_are_predicted() {
    let desk = Desk::new();
    desk.write("design.toml", "kernel = 'cdo'\nbuckets = 256\nlanes = 16\nchannels = 2");
    let ladder =
        |n: u32| ["0,0.03", "0.03,0.07", "0.07,0.15"].map(|tranche| format!("{tranche},5,0.04,0.{}\n", 20 + n));
    desk.write(
        "book.csv",
        format!("attach,detach,years,rate,correlation\n{}", (0..24).flat_map(ladder).collect::<String>()),
    );
    check_prediction(&desk, "tables.pool = 'examples/pool.csv'", "--pool examples/pool.csv");
    desk.write("design.toml", desk.read("examples/crr-ku115.toml"));
    desk.write("book.csv", chain(20_000));
    check_prediction(&desk, "", "");
}

const SMALL: &str = "design = 'crr'\nkeys.steps = 16\n";

#[test]
fn a_plan_says_what_is_needed_or_that_nothing_will_do() {
    let desk = Desk::new();
    desk.write("plan.toml", format!("{SMALL}rows = 1e7\ndeadline = '250ms'\n[network]\npreset = 'Noctua'"));
    let said = desk.ok("quantrtl plan plan.toml");
    let cards = json(&desk, "out/crr-plan/plan.json")["cluster"]["cards"].as_u64().unwrap();
    let wanted =
        ["are a model", &format!("250 ms needs {cards} cards and {} W", 40 * cards), "host link saturates first"];
    assert!(wanted.iter().chain(&["0.801 us", "2.88 us"]).all(|words| said.contains(words)), "{said}");
    assert!(desk.read("out/crr-plan/time.svg").contains("catapult-v1"));

    desk.write("plan.toml", format!("{SMALL}rows = 1e9\ndeadline = '1 ms'\n[network]\ntopology = 'ring'"));
    assert!(desk.shell("quantrtl plan plan.toml").ends(1, "").out.contains("On custom, no cluster meets 1 ms"));
}

#[test]
fn a_book_is_read_as_run_reads_it() {
    let desk = Desk::new();
    desk.write("plan.toml", format!("{SMALL}book = 'book.csv'\ndeadline = '1 s'"));
    desk.write("book.csv", "kind,spot,strike,expiry,rate,vol,divi\nP,9,9,2027-06-01,0,0.2\nP,9,9,2027-06-01,0,20");
    desk.refuses("quantrtl plan plan.toml", "book.csv:2: expiry `2027-06-01` is a date; give --today");
    let ran = desk.shell("quantrtl plan plan.toml --today 2027-01-04").ends(1, "book.csv:3: vol `20` looks like");
    assert!(ran.ends(1, "columns not read: divi").out.contains("needs 1 card"));
}

#[test]
fn a_bad_plan_is_refused_with_its_cause() {
    let desk = Desk::new();
    let faults = [
        ("deadline = 250", "plan.toml:3: write the deadline like \"250 ms\""),
        ("deadline = '-1 s'", "deadline, in seconds, cannot be -1"),
        ("deadline = '1 s'\nversion = 2", "plan.toml:4: this release reads plans of version 1"),
        ("deadline = '1 s'\ncards = 2", "plan.toml:4: unknown field `cards`"),
        ("deadline = '1 s'\nrows = nan", "rows cannot be NaN"),
        ("deadline = '1 s'\nhosts.count = 0", "hosts.count cannot be 0"),
        ("deadline = '1 s'\nnetwork.ports = 1", "network.ports cannot be 1"),
        ("deadline = '1 s'\nnetwork.preset = 'x'", "plan.toml:4: the presets are cygnus"),
        ("deadline = '1 s'\nbook = 'none.csv'", "none.csv"),
        ("deadline = '1 s'\nkeys.lanes = 0", "plan.toml:4: lanes cannot be `0`"),
        ("deadline = '1 s'\nDeadline = '2 s'", "plan.toml:4: `deadline` is set twice"),
        ("deadline = '1 s'\nrows = '1,000'", "plan.toml:4: invalid type: string \"1,000\", expected a number"),
    ];
    for (lines, cause) in faults {
        desk.write("plan.toml", format!("{SMALL}{lines}"));
        desk.refuses("quantrtl plan plan.toml", cause);
    }
    desk.write("plan.toml", "design = 'add'\ndeadline = '1 s'");
    desk.refuses("quantrtl plan plan.toml", "a kernel with streams");
}
