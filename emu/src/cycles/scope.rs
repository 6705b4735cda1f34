//! The hierarchy, with identical instances gathered so that they run in lockstep.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use quantrtl_gen::format::Format;
use quantrtl_gen::netlist::{Id, Instance, Module, Op};

use super::graph::Graph;

/// Fewer instances than this are quicker one by one. A large module gains from vectors sooner, and so does arithmetic
/// that the processor lacks.
const FEWEST_COPIES: usize = 12;
const FEWEST_LARGE_COPIES: usize = 6;
const FEWEST_ODD_CELLS: usize = 3;
/// A module is large if it has this many nodes for each port, since a port of a gathered module must be copied.
const NODES_A_PORT: usize = 10;
/// With this many copies an instruction costs little to start, so what lies within them is gathered no further.
const ENOUGH_COPIES: usize = 24;

/// A module, standing for every instance of it that runs in the same instructions.
pub(super) struct Scope {
    pub module: Arc<Module>,
    /// Whether it runs as arithmetic and a delay, with nothing to see but its ports.
    pub is_cell: bool,
    pub space: usize,
    /// The instances that it stands for. Each is as many copies as its parent is.
    pub members: Vec<Member>,
    /// For each of the module's instances, its scope and its first copy there.
    pub children: Vec<(usize, usize)>,
}

/// An instance in a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Member {
    pub parent: usize,
    pub instance: usize,
}

impl Scope {
    /// Its ports and named nodes.
    pub fn signals(&self) -> Vec<(String, Id)> {
        let ports = self.module.ports.iter().map(|port| (port.name.clone(), port.node));
        let named = self.module.nodes.iter().enumerate().filter(|(_, node)| node.named && !self.is_cell);
        ports.chain(named.map(|(id, node)| (node.name.clone(), id))).unique_by(|(name, _)| name.clone()).collect()
    }
}

/// Instances of one module may be gathered if they have the same rank, since none of them then waits for another
/// within a cycle. It is their parent, and how many instances lie on the way to each output. Where no input leads to
/// an output within a cycle there is no rank, and instances are gathered from all over the design.
type Rank = Option<(usize, Vec<Option<u32>>)>;

/// The scopes of a design, the top one first and each before its children.
pub(super) fn scopes(top: &Arc<Module>, cells: bool, graph: &mut Graph) -> Vec<Scope> {
    let mut scopes: Vec<Scope> = Vec::new();
    let mut waiting: HashMap<*const Module, Vec<(Rank, Member)>> = HashMap::new();
    let modules = top.hierarchy();
    let sizes = sizes(&modules);
    for module in modules.into_iter().rev() {
        let is_cell = cells && module.cell.is_some();
        let is_large = !is_cell && sizes[&Arc::as_ptr(&module)] >= NODES_A_PORT * module.ports.len();
        let fewest = match module.cell.filter(|_| is_cell) {
            Some(cell) if ![Format::F32, Format::F64].contains(&cell.mode.format) => FEWEST_ODD_CELLS,
            _ if is_large => FEWEST_LARGE_COPIES,
            _ => FEWEST_COPIES,
        };
        let alike = waiting.remove(&Arc::as_ptr(&module)).unwrap_or_default().into_iter().into_group_map();
        let mut groups: Vec<Vec<Member>> = if scopes.is_empty() { vec![Vec::new()] } else { Vec::new() };
        for members in alike.into_values().sorted() {
            let copies = |member: &Member| graph.copies[scopes[member.parent].space];
            let (mut few, others): (Vec<Member>, Vec<Member>) =
                members.iter().partition(|it| copies(it) == 1 || is_large && copies(it) < ENOUGH_COPIES);
            if few.iter().map(copies).sum::<usize>() >= fewest {
                groups.push(std::mem::take(&mut few));
            }
            groups.extend(few.into_iter().chain(others).map(|member| vec![member]));
        }

        let ranks = if is_cell { Vec::new() } else { ranks(&module) };
        for members in groups {
            let (parent, mut copies) = (scopes.len(), 0);
            for member in &members {
                scopes[member.parent].children[member.instance] = (parent, copies);
                copies += graph.copies[scopes[member.parent].space];
            }
            for (instance, (rank, placed)) in ranks.iter().zip(&module.instances).enumerate() {
                let rank = rank.iter().any(Option::is_some).then(|| (parent, rank.clone()));
                waiting.entry(Arc::as_ptr(&placed.module)).or_default().push((rank, Member { parent, instance }));
            }
            let space = graph.space(copies.max(1));
            scopes.push(Scope { module: module.clone(), is_cell, space, members, children: vec![(0, 0); ranks.len()] });
        }
    }
    scopes
}

/// The nodes in each module and all that it places, which must come before it.
fn sizes(modules: &[Arc<Module>]) -> HashMap<*const Module, usize> {
    /// What a cell or a memory counts as.
    const HEAVY: usize = 20;

    let mut sizes = HashMap::new();
    for module in modules {
        let own = module.nodes.len() + HEAVY * module.memories.len();
        let within: usize = module.instances.iter().map(|instance| sizes[&Arc::as_ptr(&instance.module)]).sum();
        sizes.insert(Arc::as_ptr(module), if module.cell.is_some() { HEAVY } else { own + within });
    }
    sizes
}

/// For each port of each instance, the most instances on a way to it within a cycle, if there is such a way.
fn ranks(module: &Module) -> Vec<Vec<Option<u32>>> {
    let mut depths = vec![0; module.nodes.len()];
    for (id, node) in module.nodes.iter().enumerate() {
        let deepest = module.needs(id).into_iter().map(|needed| depths[needed]).max();
        depths[id] = deepest.map_or(0, |depth| depth + u32::from(matches!(node.op, Op::Output { .. })));
    }
    let rank = |instance: &Instance| {
        let depth = |through: &[usize]| through.iter().map(|&port| depths[instance.connections[port]]).max();
        instance.module.ports.iter().map(|port| depth(&port.through)).collect()
    };
    module.instances.iter().map(rank).collect()
}
