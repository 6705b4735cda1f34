//! Cycle counts. `docs/crr.md` has the figures that these tests print.

use itertools::Itertools;
use quantrtl_eda::{Effort, Rtl, Verilator};
use quantrtl_emu::bench::Ports;
use quantrtl_emu::crr::{Request, over, values};
use quantrtl_emu::host::{Link, Simulated};
use quantrtl_gen::design::Design;
use quantrtl_golden::option::{Kind, Style, Terms};

use super::{chain, example, kernel, preset};

/// A design behind one or more engines, which must agree on every count.
struct Timed(Design, Vec<Simulated>);

impl Timed {
    fn on_cycles(design: Design) -> Self {
        let link = Simulated::cycles(&design.build().unwrap()).unwrap();
        Self(design, vec![link])
    }

    fn also_in_verilator(mut self) -> Self {
        let hardware = self.0.build().unwrap();
        let verilator = Verilator::new(&Rtl::print(self.0.name(), &hardware.top), Ports::of(&hardware), Effort::Best);
        self.1.push(Simulated::new(Box::new(verilator.unwrap())));
        self
    }

    /// Cycles from the first request in to the last reply out. The replies must be right.
    fn cycles(&mut self, requests: &[Request]) -> u64 {
        let crr = kernel(&self.0);
        let count = |link: &mut Simulated| {
            let before = link.spent().unwrap().cycles;
            assert_eq!(over(&crr, link, requests).unwrap(), values(&crr, requests));
            link.spent().unwrap().cycles - before
        };
        self.1.iter_mut().map(count).all_equal_value().unwrap()
    }

    fn trees_per_million(&mut self, requests: &[Request]) -> u64 {
        requests.len() as u64 * 1_000_000 / self.cycles(requests)
    }
}

/// Puts with no zero and no exercise region, so that every node counts.
fn nothing_to_skip(count: usize, steps: u32) -> Vec<Request> {
    let terms = Terms { style: Style::European, ..Terms::american(Kind::Put, 1.0, 1000.0, 0.25, 0.05, 0.2) };
    vec![Request { terms, steps }; count]
}

#[test]
fn a_lane_makes_a_node_on_nearly_every_cycle() {
    for lanes in [1, 4] {
        let cycles =
            Timed::on_cycles(preset(&[("lanes", &lanes.to_string())])).cycles(&nothing_to_skip(40 * lanes, 200));
        let busy = 40.0 * 20_100.0 / cycles as f64;
        println!("{lanes} lanes: busy on {:.1}% of cycles", 100.0 * busy);
        assert!(busy >= 0.95);
    }
}

#[test]
fn the_datasheet_knows_the_pace() {
    for [steps, lanes, channels, greeks] in [["200", "4", "1", "off"], ["90", "1", "3", "on"], ["30", "8", "5", "off"]]
    {
        let design = preset(&[("steps", steps), ("lanes", lanes), ("channels", channels), ("greeks", greeks)]);
        let crr = kernel(&design);
        let facts = design.build().unwrap().facts;
        let about = |label: &str| -> f64 {
            let (_, text) = facts.iter().find(|(known, _)| known.starts_with(label)).unwrap();
            text.split(' ').nth(1).unwrap().parse().unwrap()
        };
        let mut timed = Timed::on_cycles(design);
        let [one, some, many] = [1, 60, 120].map(|count| timed.cycles(&nothing_to_skip(count, crr.steps)) as f64);
        let shares = [about("Latency") / one, 1e6 / about("Throughput") * f64::from(60 * crr.trees()) / (many - some)];
        assert!(shares.iter().all(|share| (0.85..1.15).contains(share)), "{shares:?} of the truth, for {crr:?}");
    }
}

fn quickest_answer(mut timed: Timed) {
    assert!(kernel(&timed.0).lanes * kernel(&timed.0).channels <= 8);
    let cycles = chain(21, 40).iter().map(|request| timed.cycles(&[*request])).sorted().collect_vec();
    let worst = timed.cycles(&nothing_to_skip(1, 200));
    println!(
        "one request: {} to {} cycles, median {}; {worst} with nothing to skip",
        cycles[0], cycles[39], cycles[20]
    );
    assert!(worst.max(cycles[39]) <= 5600);
}

#[test]
fn one_request_is_answered_in_5600_cycles() {
    quickest_answer(Timed::on_cycles(example("crr-latency", &[])));
}

/// The full chip's channels and grouping, an eighth as many.
#[test]
fn a_group_of_the_full_chip_keeps_its_share_of_the_pace() {
    let channels = u64::from(kernel(&example("crr-ku115", &[])).channels);
    let rate = Timed::on_cycles(example("crr-ku115", &[("channels", "9")])).trees_per_million(&chain(22, 800));
    assert!(rate * channels / 9 >= 20_000, "{rate}");
}

#[test]
#[ignore = "soak"]
fn verilator_confirms_the_quickest_answer() {
    quickest_answer(Timed::on_cycles(example("crr-latency", &[])).also_in_verilator());
}

#[test]
#[ignore = "soak"]
fn the_full_chip_sustains_20000_trees_in_a_million_cycles() {
    let mut timed = Timed::on_cycles(example("crr-ku115", &[])).also_in_verilator();
    let [usual, worst] = [chain(23, 10_000), nothing_to_skip(2500, 200)].map(|all| timed.trees_per_million(&all));
    println!("crr-ku115: {usual} trees per million cycles, and {worst} with nothing to skip");
    assert!(usual >= 20_000);
}

#[test]
#[ignore = "soak"]
fn the_full_chip_gives_greeks_of_1000_strikes_in_330000_cycles() {
    let cycles =
        Timed::on_cycles(example("crr-ku115", &[("greeks", "on")])).also_in_verilator().cycles(&chain(24, 2000));
    println!("crr-ku115 with Greeks: {cycles} cycles");
    assert!(cycles <= 330_000);
}
