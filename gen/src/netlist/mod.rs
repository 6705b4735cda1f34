//! The one description of hardware that both the Verilog printer and the `cycles` engine read.
//!
//! A [`Library`] builds each [`Module`] once. Inside a module, a [`Builder`] hands out [`Signal`]s, which combine
//! with Rust's operators. Widths never change by themselves: a mismatch, an undriven wire or a combinational loop
//! fails the build with an [`Error`] that names the signal.
//!
//! ```
//! use quantrtl_gen::device::Target;
//! use quantrtl_gen::netlist::Library;
//!
//! let counter = Library::build(Target::default(), |library| {
//!     library.module("counter", (), |m| {
//!         m.about("Counts the cycles on which `tick` is high.");
//!         let count = m.register("count", 8).reset_to(0);
//!         count.next_when(m.input("tick", 1), *count + 1);
//!         m.output("total", *count);
//!     })
//! })?;
//! assert_eq!(counter.port("total").map(|port| port.width), Some(8));
//! # Ok::<(), quantrtl_gen::netlist::Error>(())
//! ```

mod builder;
mod check;
mod instance;
mod library;
mod module;
mod names;
mod node;
mod operators;
mod signal;
mod simplify;
mod state;

pub use builder::Builder;
pub use instance::Placed;
pub use library::Library;
pub use module::{Direction, Instance, Memory, Module, Port, Storage, Write};
pub use node::{Binary, Id, Node, Op, Reduce};
pub use signal::{Operand, Signal, bits_for};
pub use state::{Ram, Register};

pub(crate) use check::finish;
pub(crate) use names::is_keyword;
pub(crate) use node::mask;
pub(crate) use state::SHORTEST_SHIFT_REGISTER;

/// Why a netlist cannot be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The description is wrong.
    #[error("in module `{module}`, `{signal}` {problem}")]
    Signal {
        /// The module that holds the signal.
        module: String,
        /// The signal at fault.
        signal: String,
        /// What is wrong with it.
        problem: String,
    },
    /// One step of logic is slower than the clock, so no cut can help.
    #[error("mhz {mhz} is too high for `{signal}` in module `{module}`; it must be at most {reachable}")]
    TooFast {
        /// The module that holds the step.
        module: String,
        /// The step's result.
        signal: String,
        /// The clock asked for.
        mhz: u32,
        /// The fastest clock that the step allows.
        reachable: u32,
    },
}

#[cfg(test)]
mod tests;
