//! The sections, each a file.

mod cdo;
mod crr;
mod cycles;
mod growth;
mod kernels;
mod run;
mod serve;

use crate::Result;

/// Prints its tables. It runs on a `rayon` pool of one thread.
pub type Section = fn() -> Result;

/// Every section, by the name that selects it.
pub const ALL: &[(&str, Section)] = &[
    ("crr", crr::values),
    ("quantlib", crr::quantlib),
    ("cdo", cdo::values),
    ("cycles", cycles::default_designs),
    ("chips", cycles::full_chips),
    ("icarus", cycles::icarus),
    ("gravity", kernels::gravity),
    ("diffusion", kernels::diffusion),
    ("run", run::command),
    ("serve", serve::values),
    ("growth", growth::commands),
];

/// The formats that are timed beside binary64.
const NARROW_FORMATS: [&str; 4] = ["e8m17", "e8m23", "e11m36", "e11m44"];
