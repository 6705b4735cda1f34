//! What a kernel tells the rest of the generator about itself.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use super::{Demand, DesignError, Key, Settings};
use crate::netlist::{Library, Module};
use crate::stream::Layout;

/// A kernel's entry in the registry.
#[derive(Debug)]
pub struct Preset {
    /// Its name on the command line, and the default name of its designs.
    pub name: &'static str,
    /// What it computes, in a line without a full stop.
    pub summary: &'static str,
    /// Its keys, besides [`Key::COMMON`].
    pub keys: &'static [Key],
    /// Reads the keys, each already in its range, and refuses a combination that cannot be built.
    pub configure: fn(&Settings) -> Result<Box<dyn Kernel>, DesignError>,
}

impl Preset {
    /// All its keys.
    pub fn all_keys(&self) -> impl Iterator<Item = &'static Key> + use<> {
        Key::COMMON.iter().chain(self.keys)
    }
}

/// A kernel's checked parameters.
pub trait Kernel: Any + Debug + Send + Sync {
    /// Raise this whenever a change alters any result bit. Stored vectors hold a kernel to it.
    fn numerics_version(&self) -> u32;

    /// Describes the hardware.
    fn build(&self, library: &Library) -> Hardware;

    /// What it asks of arithmetic and of memory, if it streams from there. Its preset then has [`Key::BANDWIDTH`].
    fn demand(&self) -> Option<Demand> {
        None
    }

    /// If the kernel keeps pools of data that many requests use: whether a beat is one that loads them. A card on the
    /// network keeps runs of such beats under their hash, so that they are sent once.
    fn loads_pool(&self) -> Option<fn(&[u64]) -> bool> {
        None
    }
}

/// A design's netlist, and what a user must know to drive it.
#[derive(Clone, Debug)]
pub struct Hardware {
    /// The top module.
    pub top: Arc<Module>,
    /// How data enters and leaves it.
    pub interface: Interface,
    /// Rows for the datasheet: a label and a value.
    pub facts: Vec<(String, String)>,
    /// Paragraphs for the datasheet, in Markdown.
    pub notes: Vec<String>,
}

/// How data enters and leaves a top module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Interface {
    /// Operands on every cycle, and their result a fixed number of cycles later.
    Operator {
        /// That number.
        latency: u32,
    },
    /// An AXI4-Stream in and another out.
    Stream {
        /// The layouts of beats on `s_axis`, each with a name that is an identifier.
        requests: Vec<(String, Layout)>,
        /// The same for `m_axis`.
        replies: Vec<(String, Layout)>,
    },
}
