//! From a design to a netlist to Verilog.
//!
//! | To | Use |
//! |---|---|
//! | load a preset, a TOML file or a `.kernel` | [`design::Design`] |
//! | print its Verilog, or write its package | [`verilog::print`], [`package`] |
//! | name a number format and its rounding | [`mod@format`] |
//! | build a pipeline of your own from the operators | [`netlist`], [`float::Logic`] |
//!
//! ```
//! use quantrtl_gen::{design::Design, verilog};
//!
//! let design = Design::new("mul", &[("format", "bf16"), ("name", "product")])?;
//! let files = verilog::print(design.name(), &design.build()?.top);
//! assert!(files[0].text.contains("module product ("));
//! # Ok::<(), quantrtl_gen::design::DesignError>(())
//! ```

pub mod arith;
pub mod cdo;
pub mod crr;
pub mod design;
pub mod device;
pub mod float;
mod fold;
pub mod format;
pub mod function;
pub mod lang;
pub mod net;
pub mod netlist;
pub mod operator;
pub mod package;
mod pipeline;
pub mod stream;
pub mod verilog;
