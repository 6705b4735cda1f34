//! Sizes a cluster of cards for a book and a deadline. It is a model: `docs/cluster.md` says what it assumes.
//!
//! ```
//! use quantrtl_gen::design::Design;
//! use quantrtl_study::plan::Plan;
//!
//! let mut plan = Plan::new(Design::new("crr", &[("steps", "16")])?, 0.25);
//! plan.rows = Some(1e6);
//! let sizing = plan.size()?;
//! assert!(sizing.cluster.meets_deadline && sizing.cluster.cards < 10, "{sizing}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cost;
mod file;
mod model;
mod network;
mod report;

pub use cost::Cost;
use itertools::Itertools;
pub use model::{Cluster, Resource};
pub use network::{Network, Topology};
use quantrtl_emu::host::{self, Inputs};
use quantrtl_gen::design::Design;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The most cards in a plan.
pub const MAX_CARDS: u32 = 100_000;

/// A book, a deadline and what the cluster is to be made of.
#[derive(Clone, Debug)]
pub struct Plan {
    /// What each card holds.
    pub design: Design,
    /// The book, or a part that is like it.
    pub inputs: Inputs,
    /// The rows of the whole book, each under each scenario, if `inputs` are only a part.
    pub rows: Option<f64>,
    /// In seconds.
    pub deadline: f64,
    /// How many times longer than usual the sample is that the `cycles` engine runs.
    pub sample: u32,
    /// What one card draws.
    pub card_watts: f64,
    /// What sends the book.
    pub hosts: Hosts,
    /// What joins each host to its cards.
    pub network: Network,
}

/// The hosts. Each has an equal share of the book, and cards and a network of its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hosts {
    /// How many.
    pub count: u32,
    /// The rate of each one's link, each way, in Gb/s.
    pub gbps: f64,
    /// The time from a datagram's arrival to the next one's departure, in microseconds.
    pub turnaround_us: f64,
    /// The most rows a second that one can prepare and finish.
    pub rows_per_second: f64,
    /// What one draws.
    pub watts: f64,
}

impl Default for Hosts {
    fn default() -> Self {
        Self { count: 1, gbps: 100.0, turnaround_us: 20.0, rows_per_second: f64::INFINITY, watts: 0.0 }
    }
}

/// What a [`Plan`] comes to.
#[derive(Clone, Debug)]
pub struct Sizing {
    /// The question.
    pub plan: Plan,
    /// What the book takes on one card.
    pub cost: Cost,
    /// The fewest cards that meet the deadline, or else the fastest cluster.
    pub cluster: Cluster,
    /// What the user should know about the tables, though it is no fault.
    pub remarks: Vec<String>,
    /// For each row of the book that is left out, where it is and why.
    pub skipped: Vec<String>,
}

impl Plan {
    /// For the design's built-in example on switched Ethernet, at the 40 W of the published KU115 card.
    pub fn new(design: Design, deadline: f64) -> Self {
        let (inputs, hosts, network) = Default::default();
        Self { design, inputs, rows: None, deadline, sample: 1, card_watts: 40.0, hosts, network }
    }

    /// Measures a sample of the book on the `cycles` engine, and sizes the cluster.
    pub fn size(&self) -> Result<Sizing> {
        self.check()?;
        let host = host::open(&self.design, &self.inputs)?;
        let workload = host.workload()?;
        let book = self.inputs.main.as_ref().map_or("example".to_owned(), ToString::to_string);
        let unreadable = workload.unreadable().into_iter().map(|(line, fault)| format!("{book}:{line}: {fault}"));
        let skipped = unreadable.collect_vec();
        if let Some(first) = skipped.first().filter(|_| skipped.len() == workload.origins().len()) {
            return Err(Error::Unusable(format!("no row of the book can be read; {first}")));
        }
        let (cost, remarks) = (Cost::measure(self, &*workload)?, workload.remarks().to_vec());
        Ok(Sizing { plan: self.clone(), cluster: self.smallest(&cost), cost, remarks, skipped })
    }

    fn check(&self) -> Result<()> {
        let (Hosts { count, gbps, turnaround_us, rows_per_second, watts }, network) = (self.hosts, &self.network);
        let cards = 1.0..=f64::from(MAX_CARDS);
        let limits = [
            ("deadline, in seconds,", self.deadline, 1e-9..=1e9),
            ("rows", self.rows.unwrap_or(1.0), 1.0..=1e18),
            ("sample", self.sample.into(), 1.0..=1000.0),
            ("card_watts", self.card_watts, 0.0..=1e6),
            ("hosts.count", count.into(), cards.clone()),
            ("hosts.gbps", gbps, 1e-3..=1e6),
            ("hosts.turnaround_us", turnaround_us, 0.0..=1e6),
            ("hosts.rows_per_second", rows_per_second, 1e-3..=f64::INFINITY),
            ("hosts.watts", watts, 0.0..=1e6),
            ("network.gbps", network.gbps, 1e-3..=1e6),
            ("network.neighbour_us", network.neighbour_us, 0.0..=1e6),
            ("network.hop_us", network.hop_us, 0.0..=1e6),
            ("network.ports", network.ports.into(), network.topology.ports()),
            ("network.most_cards", network.most_cards.into(), cards),
        ];
        limits.into_iter().find(|(_, value, range)| !range.contains(value)).map_or(Ok(()), |(name, value, range)| {
            let (least, most) = range.into_inner();
            Err(Error::Unusable(format!("{name} cannot be {value}; it must be from {least} to {most}")))
        })
    }
}
