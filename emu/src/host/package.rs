//! A design's package, with test vectors from its own driver.

use itertools::Itertools;
use quantrtl_gen::design::Design;
use quantrtl_gen::net::Card;
use quantrtl_gen::package::{Package, Vectors};

use super::{Engine, HostError, Inputs, Link, LinkError, Simulated, open};
use crate::bench::Beats;
use crate::net::Cable;

/// The seed of every package's vectors.
const SEED: u64 = 0;

/// The package of `design`. Its testbench expects the replies of `cycles` to random cases, once `values` agrees.
pub fn package(design: &Design) -> Result<Package, HostError> {
    let host = open(design, &Inputs::default())?;
    let cases = host.cases(SEED, host.quick_count());
    let all = (0..cases.count()).collect_vec();

    let (clocked, package) = if Card::is_asked_for(design) {
        let card = Card::build(design)?;
        let recorded = Cable::record(design, &card, |link| cases.results(&all, Engine::Link(link)));
        let (clocked, recording) = recorded.map_err(HostError::Link)?;
        (clocked, Package::of_card(design, &card, &recording))
    } else {
        let hardware = design.build()?;
        let mut recorder = Recorder { link: Simulated::cycles(&hardware)?, vectors: Vectors::default() };
        let clocked = cases.results(&all, Engine::Link(&mut recorder)).map_err(HostError::Link)?;
        (clocked, Package::new(design, &hardware, &recorder.vectors))
    };
    if clocked != cases.results(&all, Engine::Values).map_err(HostError::Link)? {
        let advice = format!("`quantrtl verify --seed {SEED}` on this design shows where");
        return Err(HostError::Link(format!("the hardware disagrees with the values engine; {advice}").into()));
    }
    Ok(package)
}

/// Keeps the latest exchange.
struct Recorder {
    link: Simulated,
    vectors: Vectors,
}

impl Link for Recorder {
    fn exchange(&mut self, requests: Beats, replies: usize, patience: u64) -> Result<Beats, LinkError> {
        let replies = self.link.exchange(requests.clone(), replies, patience)?;
        self.vectors = Vectors { requests: requests.to_vec(), replies: replies.to_vec(), patience };
        Ok(replies)
    }
}
