//! What comes out of a run: its files, its events and its statistics.

use std::fmt;
use std::io::Write;

use super::Fault;

/// Where a run writes.
pub struct Outputs<'a> {
    /// For the results.
    pub results: &'a mut (dyn Write + Send),
    /// For the driver's [`FileOption::Output`].
    pub extra: Option<&'a mut (dyn Write + Send)>,
}

/// What a run has to say along the way.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// Something that the user should know, though it is no fault.
    Remark(&'a str),
    /// A row has no result.
    BadRow {
        /// The table's name.
        table: &'a str,
        /// The row's line.
        line: u64,
        /// Why.
        fault: &'a Fault,
    },
    /// A batch is done.
    Progress {
        /// Rows so far.
        rows: u64,
        /// Bytes of the main table so far.
        bytes: u64,
    },
}

/// What a run did.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    /// Rows of the main table.
    pub rows: u64,
    /// Those that lack a result.
    pub failed: u64,
    /// Time spent computing, without compiling, reading or writing.
    pub seconds: f64,
    /// The kernel's unit of work, and how many were done.
    pub work: (&'static str, u64),
    /// On a clocked engine, cycles from the first beat in to the last beat out, summed over the batches.
    pub cycles: Option<u64>,
}

impl Stats {
    /// The file that `--stats` writes.
    pub fn to_json(&self) -> String {
        let mut json = serde_json::json!({ "rows": self.rows, "failed": self.failed, "seconds": self.seconds });
        json["generator"] = concat!("quantrtl ", env!("CARGO_PKG_VERSION")).into();
        json[self.work.0] = self.work.1.into();
        if let Some(cycles) = self.cycles {
            json["cycles"] = cycles.into();
        }
        format!("{json:#}\n")
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.rows, if self.rows == 1 { "row" } else { "rows" })?;
        if self.failed > 0 {
            write!(f, " ({} failed)", self.failed)?;
        }
        write!(f, " in {:.3} s", self.seconds)?;
        self.cycles.map_or(Ok(()), |cycles| write!(f, " and {cycles} cycles"))
    }
}
