//! The host's side of a design: cases in, results out, on any engine.
//!
//! A kernel's [`Driver`] is the typed way in. Through [`Tabular`], [`Studied`] and a line in [`DRIVERS`] it
//! also becomes a [`Host`], by which the commands work on a design without knowing its kernel.

mod batch;
mod cases;
mod driver;
mod fault;
mod inputs;
mod operator;
mod package;
mod registry;
mod report;
mod run;
mod simulated;
mod studied;
pub mod table;
mod tabular;
mod workload;

pub use cases::Cases;
pub(crate) use cases::{Drawn, pick};
pub use driver::{Driver, Engine, Link, LinkError, Random, Spent};
pub use fault::{Fault, Outcome};
pub use inputs::{FileOption, Inputs};
pub use operator::Answer;
pub use package::package;
pub use registry::{DRIVERS, Host, HostError, Registration, open};
pub use report::{Event, Outputs, Stats};
pub use simulated::{Simulated, script_of};
pub use studied::{Facet, Studied, Survey, spread};
pub use tabular::Tabular;
pub use workload::{Figures, MAX_CASES, Method, Origin, Workload};
