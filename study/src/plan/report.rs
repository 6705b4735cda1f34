//! A sizing for people and for programs.

use std::fmt;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use quantrtl_gen::package::{Package, WriteError};
use serde_json::json;

use super::{Cluster, Network, Plan, Resource, Sizing};
use crate::chart::{Axis, Chart, Series, short};

/// Rises when a key of `plan.json` changes its meaning or goes away.
const VERSION: u32 = 1;
/// The chart goes on to this many times the cards that are needed.
const BEYOND: u32 = 16;

fn time(seconds: f64) -> String {
    let units = [(3600.0, "h"), (60.0, "min"), (1.0, "s"), (1e-3, "ms")];
    let (length, unit) = units.into_iter().find(|&(length, _)| seconds >= length).unwrap_or((1e-6, "us"));
    format!("{} {unit}", short(seconds / length))
}

fn cards(count: u32) -> String {
    format!("{count} {}", if count == 1 { "card" } else { "cards" })
}

impl Sizing {
    /// The plan on its own network, and then on each other preset.
    fn alternatives(&self) -> impl Iterator<Item = Plan> {
        let others = Network::PRESETS.into_iter().filter(|preset| *preset != self.plan.network);
        [self.plan.network.clone()].into_iter().chain(others).map(|network| Plan { network, ..self.plan.clone() })
    }

    /// The smallest cluster in which the kernels no longer set the pace, if the network allows one so large.
    pub fn saturated(&self) -> Option<Cluster> {
        self.plan.clusters(&self.cost).find(|cluster| cluster.busy[0].0 != Resource::Kernel)
    }

    /// Time against cards, on each network.
    fn chart(&self) -> Chart {
        let Cluster { cards: needed, seconds, .. } = self.cluster;
        let line = |(index, plan): (usize, Plan)| {
            let shown = plan.clusters(&self.cost).take_while(|cluster| cluster.cards <= BEYOND * needed.max(4));
            // One point for each fiftieth of an e-fold is as many as can be seen.
            let shown = shown.dedup_by(|a, b| f64::from(b.cards) < 1.02 * f64::from(a.cards));
            let name = format!("{}{}", plan.network.name, if index == 0 { ", as planned" } else { "" });
            Series::line(name, shown.map(|cluster| (cluster.cards.into(), cluster.seconds))).like(index)
        };
        let chart = Chart::new("Time against cards (a model)", Axis::log("cards"), Axis::log("seconds"));
        // The lines mostly coincide, so the plan's own is drawn last.
        (self.alternatives().enumerate().map(line).collect_vec().into_iter().rfold(chart, Chart::with))
            .with(Series::level("deadline", self.plan.deadline).like(Network::PRESETS.len() + 1))
            .with(Series::dots(cards(needed), [(needed.into(), seconds)]).like(0))
    }

    /// Writes `time.svg` and `plan.json` into `dir`, as [`Package::write`] does.
    pub fn write(&self, dir: &Path) -> Result<Vec<PathBuf>, WriteError> {
        let networks = self.alternatives().map(|it| json!({"network": it.network, "cluster": it.smallest(&self.cost)}));
        let json = json!({
            "version": VERSION,
            "is_model": true,
            "design": self.plan.design.name(),
            "deadline": self.plan.deadline,
            "cost": self.cost,
            "cluster": self.cluster,
            "saturated": self.saturated(),
            "networks": networks.collect_vec(),
        });
        let files = [("time.svg", self.chart().svg()), ("plan.json", format!("{json:#}\n"))];
        files.into_iter().map(|(name, text)| (name.to_owned(), text)).collect::<Package>().write(dir)
    }
}

impl fmt::Display for Sizing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { plan, cost, cluster, .. } = self;
        let (design, [there, back]) = (&plan.design, cost.bytes.map(|bytes| short(bytes / cost.rows)));
        writeln!(
            f,
            "All times and watts are a model, with {} at a projected {} MHz.",
            design.name(),
            design.target().mhz
        )?;
        write!(f, "The book: {} rows, {} cycles on one card", short(cost.rows), short(cost.cycles_on_one_card))?;
        writeln!(f, " (from {} simulated), {there} bytes a row out and {back} back.\n", cost.simulated)?;

        let (size, deadline) = (format!("{} and {:.0} W", cards(cluster.cards), cluster.watts), time(plan.deadline));
        let (network, seconds) = (plan.network.name, time(cluster.seconds));
        match cluster.meets_deadline {
            true => writeln!(f, "On {network}, {deadline} needs {size}: the book takes {seconds}.")?,
            false => writeln!(f, "On {network}, no cluster meets {deadline}. The best is {size}, in {seconds}.")?,
        }
        let loads = cluster.busy.iter().filter(|(_, busy)| *busy > 0.0);
        let loads = loads.map(|(what, busy)| format!("{} {}%", what.name(), short(100.0 * busy / cluster.seconds)));
        writeln!(f, "Busy: {}.", loads.format(", "))?;
        match self.saturated() {
            Some(full) => writeln!(f, "The {} saturates first, at {}.", full.busy[0].0.name(), cards(full.cards))?,
            None => writeln!(f, "No link or memory saturates with as many cards as the network takes.")?,
        }

        write!(f, "\nnetwork        cards    watts      time  busiest        neighbour  farthest")?;
        for plan in self.alternatives() {
            let (Cluster { cards, watts, seconds, meets_deadline, busy }, network) =
                (plan.smallest(cost), &plan.network);
            let [near, far] = [1, cards / plan.hosts.count].map(|cards| time(1e-6 * network.latency_us(cards)));
            write!(f, "\n{:12} {cards:7} {watts:8.0} {:>9}  ", network.name, time(seconds))?;
            write!(f, "{:14} {near:>9} {far:>9}{}", busy[0].0.name(), if meets_deadline { "" } else { "  too late" })?;
        }
        Ok(())
    }
}
