//! Outside tools as child processes, with time-outs and a cache keyed by content.
//!
//! ```
//! use quantrtl_eda::{Rtl, synthesize};
//!
//! let text = "module parity(input clk, input [5:0] a, output reg y); always @(posedge clk) y <= ^a; endmodule";
//! let report = synthesize(&Rtl::new("parity", [("parity.v", text)]))?;
//! assert_eq!((report.area.lut, report.area.ff, report.levels), (1, 1, 1));
//! # Ok::<(), quantrtl_eda::Error>(())
//! ```

mod assess;
mod cache;
mod ecp5;
mod engine;
mod error;
mod process;
mod rtl;
mod scratch;
mod simulate;
pub mod synth;
mod tool;
pub mod verify;
mod vivado;

pub use assess::{Assessment, assess};
pub use cache::Cache;
pub use ecp5::{Routed, route_ecp5};
pub use engine::EngineKind;
pub use error::{Error, Result};
pub use rtl::Rtl;
pub use scratch::Scratch;
pub use simulate::{Effort, Icarus, VerilatedCard, Verilator, lint};
pub use synth::synthesize;
pub use tool::Tool;
pub use vivado::{Implemented, implement};
