//! Gives each node the earliest stage that meets the clock, without cutting through a LUT.

use std::cmp::Reverse;

use itertools::Itertools;

use super::fanout;
use super::net::{Arrival, Net, Nets};
use super::schedule::Schedule;
use super::timing::Timer;
use crate::device::Target;
use crate::netlist::{Binary, Direction, Error, Id, Instance, Module, Op, SHORTEST_SHIFT_REGISTER};

/// A DSP or block RAM has its stage to itself, and one more register after it.
const HARD_BLOCK_CYCLES: u32 = 2;

/// An FPGA has two flip-flops for each LUT, so that is what one is worth.
const FLIP_FLOPS_PER_LUT: u32 = 2;

/// The earliest schedule of `module`.
pub(super) fn plan(module: &Module, target: Target) -> Result<Schedule, Error> {
    let outputs = || module.facing(Direction::Output).map(|port| port.node);
    let readers = fanout::count(module);
    let schedule = Schedule { start: vec![], ready: vec![], instances: vec![0; module.instances.len()], latency: 1 };
    let mut planner = Planner {
        module,
        target,
        timer: Timer::new(target.delays(), target.budget()),
        readers,
        nets: Vec::new(),
        slowest: (0, Reverse(0)),
        schedule,
    };
    (0..module.nodes.len()).try_for_each(|id| planner.place(id))?;
    let (time, Reverse(id)) = planner.slowest;
    if time > target.budget() {
        let (module, signal) = (module.name.clone(), module.nodes[id].name.clone());
        return Err(Error::TooFast { module, signal, mhz: target.mhz, reachable: target.delays().mhz_for(time) });
    }
    let latency = outputs().map(|id| planner.registered_at(id)).fold(1, u32::max);
    Ok(Schedule { latency, ..planner.schedule })
}

struct Planner<'a> {
    module: &'a Module,
    target: Target,
    timer: Timer,
    /// How often each bit of each node is read.
    readers: Vec<Vec<u32>>,
    /// The bits of each node, in the stage where it is ready.
    nets: Vec<Nets>,
    /// The longest delay of a node that opens a stage, and the first such node.
    slowest: (u32, Reverse<Id>),
    schedule: Schedule,
}

impl Planner<'_> {
    fn place(&mut self, id: Id) -> Result<(), Error> {
        let node = &self.module.nodes[id];
        let (start, cycles, nets) = match node.op {
            Op::Register { .. } | Op::Delay { .. } => return Err(self.refuse(id, "is a register inside a pipeline")),
            Op::Input => (0, 0, None),
            Op::Binary(Binary::Mul, ..) | Op::BlockRead { .. } => {
                let operands = node.op.operands().into_iter();
                (operands.map(|operand| self.registered_at(operand)).fold(0, u32::max), HARD_BLOCK_CYCLES, None)
            }
            Op::Output { instance: index, .. } => {
                let instance = &self.module.instances[index];
                let latency = instance.module.latency.ok_or_else(|| self.refuse(id, "has no fixed latency"))?;
                let start = self.start_of(instance, id)?;
                self.schedule.instances[index] = start;
                (start + latency, 0, None)
            }
            _ => {
                let stage = self.fit(id);
                let joining = self.joining(id, stage);
                let nets = self.time(id, stage, &joining);
                for gate in joining {
                    (self.schedule.start[gate], self.schedule.ready[gate]) = (stage, stage);
                }
                (stage, 0, Some(nets))
            }
        };
        self.nets.push(nets.unwrap_or_else(|| self.timer.settled(node.width, Arrival::default())));
        self.schedule.start.push(start);
        self.schedule.ready.push(start + cycles);
        Ok(())
    }

    /// Logic joins the stage of its last operand, or opens the next.
    fn fit(&mut self, id: Id) -> u32 {
        let op = &self.module.nodes[id].op;
        let earliest = op.operands().iter().map(|&operand| self.schedule.ready[operand]).fold(0, u32::max);
        if op.is_wiring() {
            return earliest;
        }
        let time = self.delay_as_mask(id, earliest).unwrap_or_else(|| self.delay(id, earliest, &[]));
        if time <= self.target.budget() {
            return earliest;
        }
        self.slowest = self.slowest.max((self.delay(id, earliest + 1, &[]), Reverse(id)));
        earliest + 1
    }

    /// A register can set or clear itself, so a choice between a word and a constant is free at the end of a stage.
    fn delay_as_mask(&self, id: Id, stage: u32) -> Option<u32> {
        let (node, is_constant) = (&self.module.nodes[id], |id: Id| matches!(self.module.nodes[id].op, Op::Const(_)));
        let Op::Select { condition, yes, no } = node.op else { return None };
        let mut steering = self.seen(condition, stage);
        if is_constant(no) {
            steering[0] = steering[0].as_ref().map(Net::inverse);
        }
        let inputs = [steering, self.seen(yes, stage), self.seen(no, stage)].concat();
        (node.width > 1 && (is_constant(yes) || is_constant(no))).then(|| self.timer.latest(&inputs))
    }

    /// The gates before `id` that are better moved on to its `stage`, because its LUTs have room for them.
    fn joining(&mut self, id: Id, stage: u32) -> Vec<Id> {
        let mut pending = match self.module.nodes[id].op {
            Op::Add { b, .. } | Op::Binary(Binary::Sub, _, b) => vec![b],
            ref op if is_gate(op) || matches!(op, Op::Reduce(..)) => op.operands(),
            _ => Vec::new(),
        };
        let (mut moved, mut best, mut alone) = (Vec::new(), (self.crossing(id, stage, &[]), 0), None);
        while let Some(next) = pending.pop() {
            let node = &self.module.nodes[next];
            let is_open = matches!(node.op, Op::Concat(_)) && !node.named;
            let is_early_gate = is_gate(&node.op) && self.schedule.ready[next] < stage;
            let is_worth = node.width > 1 || matches!(node.op, Op::Not(_));
            if self.is_shared(next) || node.keep || !(is_open || is_early_gate && is_worth) {
                continue;
            }
            moved.push(next);
            if is_early_gate {
                // From registers alone, a gate that needs LUTs of its own shows as a longer delay.
                let alone = *alone.get_or_insert_with(|| self.delay(id, u32::MAX, &[]));
                if self.delay(id, u32::MAX, &moved) > alone || self.delay(id, stage, &moved) > self.target.budget() {
                    moved.pop();
                    continue;
                }
                best = best.min((self.crossing(id, stage, &moved), moved.len()));
            }
            pending.extend(node.op.operands());
        }
        moved.truncate(best.1);
        moved
    }

    /// What it costs, in flip-flops, to make the operands of `id` and of the `moved` gates, and bring them to `stage`.
    /// The operands of a moved gate come as far as its old stage in any case.
    fn crossing(&self, id: Id, stage: u32, moved: &[Id]) -> u32 {
        let (nodes, ready) = (&self.module.nodes, &self.schedule.ready);
        let (mut pending, mut sources) = (vec![(id, 0, 0)], Vec::new());
        while let Some((next, width, reached)) = pending.pop() {
            match nodes[next].op {
                Op::Slice { of, .. } => sources.push((of, width, reached)),
                ref op if next == id || op.is_wiring() || moved.contains(&next) => {
                    let reached = if next != id && is_gate(op) { ready[next] } else { reached };
                    pending.extend(op.operands().into_iter().map(|operand| (operand, nodes[operand].width, reached)));
                }
                _ => sources.push((next, width, reached)),
            }
        }
        let cost = |(source, width, reached): (Id, u32, u32)| {
            let wait = (stage - ready[source].max(reached)).min(SHORTEST_SHIFT_REGISTER - 1);
            let is_own_lut = is_gate(&nodes[source].op) && !self.is_shared(source);
            width * (wait + FLIP_FLOPS_PER_LUT * u32::from(is_own_lut))
        };
        sources.into_iter().sorted().rev().dedup_by(|a, b| a.0 == b.0).map(cost).sum()
    }

    /// The bits of `id` if it were in `stage`, together with the nodes in `moved`.
    fn time(&mut self, id: Id, stage: u32, moved: &[Id]) -> Nets {
        let node = &self.module.nodes[id];
        let seen = |operand| match moved.contains(&operand) {
            true => self.time(operand, stage, moved),
            false => self.seen(operand, stage),
        };
        let operands: Vec<Nets> = node.op.operands().into_iter().map(seen).collect();
        let nets = self.timer.time(node, &operands).into_iter().zip(&self.readers[id]);
        nets.map(|(net, &readers)| if readers > 1 || node.keep { net.as_ref().map(Net::sealed) } else { net }).collect()
    }

    fn is_shared(&self, id: Id) -> bool {
        self.readers[id].iter().any(|&readers| readers > 1)
    }

    fn delay(&mut self, id: Id, stage: u32, moved: &[Id]) -> u32 {
        let nets = self.time(id, stage, moved);
        self.timer.latest(&nets)
    }

    /// The bits of a node that has its place, as `stage` sees them.
    fn seen(&self, id: Id, stage: u32) -> Nets {
        let is_fresh = self.schedule.ready[id] == stage;
        self.nets[id].iter().map(|net| net.as_ref().map(if is_fresh { Net::clone } else { Net::registered })).collect()
    }

    fn start_of(&self, instance: &Instance, output: Id) -> Result<u32, Error> {
        instance.ports(Direction::Input).try_fold(0, |start, (port, input)| match input < output {
            true => Ok(self.registered_at(input).saturating_sub(port.stage).max(start)),
            false if port.width == 0 => Ok(start),
            false => Err(self.refuse(output, "comes from an instance that was placed before its inputs")),
        })
    }

    /// The first stage in which `id` comes straight from registers.
    fn registered_at(&self, id: Id) -> u32 {
        let op = &self.module.nodes[id].op;
        match op {
            _ if op.is_wiring() => op.operands().iter().map(|&part| self.registered_at(part)).fold(0, u32::max),
            Op::Input | Op::Output { .. } | Op::Binary(Binary::Mul, ..) | Op::BlockRead { .. } => {
                self.schedule.ready[id]
            }
            _ => self.schedule.ready[id] + 1,
        }
    }

    fn refuse(&self, id: Id, problem: &str) -> Error {
        let (module, signal) = (self.module.name.clone(), self.module.nodes[id].name.clone());
        Error::Signal { module, signal, problem: problem.to_owned() }
    }
}

/// Whether each bit of the result comes from the same bit of the operands.
fn is_gate(op: &Op) -> bool {
    matches!(op, Op::Not(_) | Op::Select { .. } | Op::Binary(Binary::And | Binary::Or | Binary::Xor, ..))
}
