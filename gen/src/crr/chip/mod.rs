//! The engine in hardware.
//!
//! ```text
//! top ─┬─ intake                       a request becomes a job for each of its trees
//!      ├─ wing ── group ─┬─ table      a job becomes a table
//!      │  (a die)        ├─ loader     which streams through a channel as its first pass
//!      │                 └─ channel    lanes, each a level of the tree behind the one before
//!      └─ retire                       the tops of a request's trees become its reply
//! ```

mod banks;
mod channel;
mod cluster;
mod intake;
mod lane;
mod loader;
mod pace;
mod plan;
mod retire;
mod sequencer;
mod shape;
mod table;

use std::sync::Arc;

pub(super) use pace::Pace;
pub(super) use plan::Plan;
use shape::Shape;

use super::Crr;
use crate::netlist::{Library, Module};
use crate::stream::{Shell, dispatch, merge};

impl Crr {
    /// The top module, with AXI4-Stream ports.
    pub(super) fn chip(&self, library: &Library, plan: &Plan) -> Arc<Module> {
        let shape = Shape::new(*self, plan);
        let (request, reply) = (self.request(), self.reply());
        library.module("engine", self, |m| {
            m.about(format!(
                "Prices options on binomial trees of up to {} steps, in {} x {} lanes of {}. The datasheet has the \
                 layout of the beats.",
                self.steps,
                self.channels,
                self.lanes,
                self.lane_mode()
            ));
            let shell = Shell::new(m, request.width());
            let requests = shell.requests.map(|word| request.squeezed().repack(&request, word)).held("request");
            let requests = dispatch("dispatch", requests, plan.clusters.len());
            let clusters = plan.clusters.iter().zip(requests).enumerate();
            let clusters = clusters.map(|(index, (groups, requests))| cluster::cluster(index, shape, groups, requests));
            let replies = merge("collect", &clusters.collect::<Vec<_>>());
            shell.reply(replies.map(|word| reply.repack(&reply.squeezed(), word)));
        })
    }
}
