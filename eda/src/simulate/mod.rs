//! Icarus and Verilator as [`Simulator`](quantrtl_emu::bench::Simulator)s.
//!
//! Both run the same Verilog player around the design. It reads the script from a file and logs the ports to another,
//! so a model is compiled once for any number of scripts, and runs without a word to us.

mod card;
mod compiler;
mod icarus;
mod player;
mod verilator;
mod words;

pub use card::VerilatedCard;
pub use icarus::Icarus;
pub use verilator::{Effort, Verilator, lint};
