//! How busy the hardware is, and how much it reads and writes.

use itertools::Itertools;
use quantrtl_emu::bench::Beats;
use quantrtl_emu::host::{Driver, Link, LinkError, Simulated};
use quantrtl_emu::lang::Rows;
use quantrtl_gen::design::Design;
use quantrtl_gen::lang::Protocol;
use quantrtl_gen::stream::Beat;

use super::{cycles, design, example, kernel, noise, noisy, stencil};

/// Keeps every beat that passes.
struct Tap {
    link: Simulated,
    requests: Vec<Beat>,
    replies: Vec<Beat>,
}

impl Link for Tap {
    fn exchange(&mut self, requests: Beats, replies: usize, patience: u64) -> Result<Beats, LinkError> {
        self.requests.extend(requests.to_vec());
        self.link.exchange(requests, replies, patience).inspect(|replies| self.replies.extend(replies.to_vec()))
    }
}

/// Runs `cases` on `cycles`, holds it to `values`, and gives the share of cycles on which a pipeline works.
fn run<D: Driver<Output: PartialEq>>(design: &Design, driver: &D, cases: &[D::Input]) -> (f64, Tap) {
    let mut tap = Tap { link: cycles(design), requests: Vec::new(), replies: Vec::new() };
    assert!(driver.over(&mut tap, cases).unwrap() == driver.values(cases));
    let turns = tap.link.spent().unwrap().cycles * u64::from(kernel(design).lanes * kernel(design).chain);
    let (busy, beats) = (driver.work(cases) as f64 / turns as f64, tap.requests.len() + tap.replies.len());
    println!("{}: {:.2}% busy, {beats} beats", design.name(), 100.0 * busy);
    (busy, tap)
}

fn rows(count: usize, columns: usize) -> Vec<Vec<f64>> {
    noise(1, count * columns).chunks(columns).map(<[_]>::to_vec).collect_vec()
}

#[test]
fn a_map_takes_a_row_a_clock_on_each_lane() {
    for source in ["map input x output y = x * x + 1", "map input x param p = 2 output y = x * sqrt(p)"] {
        let design = design(source, &[("lanes", "2")]);
        assert!(run(&design, &Rows::new(kernel(&design), Vec::new()), &rows(20_000, 1)).0 > 0.99);
    }
}

/// Every job takes the same time, so two stand for all.
#[test]
fn a_gravity_pipeline_is_busy_at_4096_bodies() {
    let (design, bodies) = (example("gravity", &[("lanes", "2")]), rows(4096, 4));
    let two_jobs = &bodies[..2 * Protocol::most_own(kernel(&design)).unwrap()];
    assert!(run(&design, &Rows::new(kernel(&design), bodies.clone()), two_jobs).0 > 0.99);
}

#[test]
#[ignore = "soak"]
fn so_is_each_of_32() {
    let (design, bodies) = (example("gravity", &[("lanes", "32")]), rows(4096, 4));
    assert!(run(&design, &Rows::new(kernel(&design), bodies.clone()), &bodies).0 > 0.95);
}

/// How busy a chain of four is, and by how much it cuts the beats of four steps.
fn chained(edges: &str, lanes: &str, shape: [usize; 3]) -> (f64, f64) {
    let source = example("diffusion", &[]).settings().source().unwrap().text.replace("periodic", edges);
    let [(_, one), (busy, four)] = [("1", 1), ("4", 4)].map(|(chain, steps)| {
        let design = design(&source, &[("lanes", lanes), ("chain", chain), ("columns", "512"), ("rows", "512")]);
        let (busy, tap) = run(&design, &stencil(&design), &noisy(shape, 1, steps));
        (busy, (tap.requests.len() + tap.replies.len()) as f64 / f64::from(steps))
    });
    (busy, one / four)
}

#[test]
fn each_lane_and_step_of_a_stencil_does_a_cell_a_cycle() {
    let (busy, cut) = chained("fixed", "2", [400, 10, 20]);
    assert!(busy > 0.975 && cut > 3.99, "{busy} {cut}");
}

#[test]
#[ignore = "soak"]
fn margins_cost_little_on_a_large_periodic_grid() {
    let (busy, cut) = chained("periodic", "4", [136; 3]);
    assert!(busy > 0.8 && cut > 3.5, "{busy} {cut}");
}

#[test]
fn a_job_keeps_its_parameters_while_the_next_ones_arrive() {
    let sources = [
        "map input x param p = 0 output y = (x + 1) / 3 * (p + 1)",
        "pairwise input x param p = 0 output y += (x[i] + x[j]) / 3 * (p + 1)",
        "stencil 1d fixed input x param p = 0 output x = (x[-1] + x[1]) / 3 * (p + 1)",
    ];
    for source in sources {
        let taps = ["p=1", "p=2"].map(|set| {
            let design = design(source, &[("set", set), ("lanes", "3")]);
            match design.preset().name {
                "stencil" => run(&design, &stencil(&design), &noisy([1, 1, 9], 1, 1)).1,
                _ => run(&design, &Rows::new(kernel(&design), rows(2, 1)), &rows(40, 1)).1,
            }
        });
        let [mut first, second] = taps;
        let (requests, replies) =
            ([first.requests, second.requests].concat(), [first.replies, second.replies].concat());
        assert_eq!(
            first.link.exchange(requests.iter().collect(), replies.len(), 1000).unwrap().to_vec(),
            replies,
            "{source}"
        );
    }
}
