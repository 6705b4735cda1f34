//! Estimates of an engine's cycles: on ordinary trees for its plan, and on the slowest for its datasheet.

use super::{Plan, Shape, intake, lane, retire};
use crate::crr::Crr;
use crate::netlist::Library;

/// About how many cycles the queues, trees and relays add to a request, a table and a pass.
const PORT_CYCLES: u32 = 60;
const TABLE_CYCLES: u32 = 35;
const PASS_CYCLES: u32 = 12;

/// About the cycles that an ordinary tree takes in a channel, and in a table unit. Half of its nodes are skipped, and
/// its table ends soon above the root. The plan, and so the Verilog, depends on these.
pub fn ordinary_cycles(&Crr { steps, lanes, .. }: &Crr) -> [u32; 2] {
    [steps * steps / 4 / lanes, steps * 5 / 4 + 25]
}

/// How long an engine takes over trees of its most steps in which no node can be skipped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    /// Cycles from a request to its reply, in an idle engine.
    pub latency: u32,
    /// Cycles for each tree in a long batch.
    pub cycles_a_tree: f64,
}

impl Pace {
    /// The pace of `crr` with the pipelines of `library`.
    pub fn new(crr: &Crr, plan: &Plan, library: &Library) -> Self {
        let (shape, groups) = (Shape::new(*crr, plan), plan.clusters[0].len() as u32);
        let ends = intake::intake(library, shape, groups).cycles() + retire::retire(library, shape).cycles();
        let round_trip = crr.lanes * lane::lane(library, crr.lane_mode()).cycles() + PASS_CYCLES;
        let table = 2 * crr.steps + TABLE_CYCLES;

        // The cycles of one tree in a channel that has `trees` of them under way.
        let rollback = |trees: u32| -> u32 {
            let beats = (1..=crr.steps.div_ceil(crr.lanes)).map(|pass| pass * crr.lanes + 1);
            beats.map(|beats| beats.max(round_trip / trees)).sum()
        };
        let together = crr.trees().div_ceil(crr.channels).min(shape.slots);
        let tables: usize = plan.clusters.iter().map(Vec::len).sum();
        let limits = [
            f64::from(rollback(shape.slots)) / f64::from(crr.channels),
            f64::from(table) / tables as f64,
            f64::from(plan.interval) / plan.clusters.len() as f64,
        ];
        Self {
            latency: PORT_CYCLES + ends + table * crr.trees().div_ceil(groups) + together * rollback(together),
            cycles_a_tree: limits.into_iter().fold(0.0, f64::max),
        }
    }
}
