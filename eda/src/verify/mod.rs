//! Checks the five invariants on a design, or on a package's Verilog as it is on disk.
//!
//! ```
//! use quantrtl_eda::verify::{Options, Subject, verify};
//! use quantrtl_eda::EngineKind;
//! use quantrtl_gen::design::Design;
//!
//! let subject = Subject::from(Design::new("mul", &[("format", "e5m6")])?);
//! let options = Options { engines: vec![EngineKind::Golden, EngineKind::Cycles], ..Options::default() };
//! let report = verify(&subject, &options, |_| {})?;
//! assert!(report.passed(), "{report}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod card;
mod clocked;
mod lockstep;
mod report;
mod unclocked;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use quantrtl_emu::host::{self, HostError, Inputs};
use quantrtl_gen::design::{Design, DesignError};
use quantrtl_gen::netlist::Module;
use quantrtl_gen::{net::Card, verilog};
pub use report::{Check, Invariant, Report, Verdict};

use self::clocked::Clocked;
use crate::{EngineKind, Rtl};

/// The most cases, all of which are in memory at once.
pub const MAX_CASES: usize = 1 << 20;
/// How many times more cases the other engines take than Icarus, unless [`Options::cases`] is set.
const FAST_SHARE: usize = 16;

/// What is checked.
#[derive(Clone, Debug)]
pub struct Subject {
    /// The design.
    pub design: Design,
    /// The Verilog to simulate, if not what the design prints. Its top is the kernel, even behind a front end.
    pub rtl: Option<Rtl>,
}

impl Subject {
    /// The package in `dir`: its `design.toml`, and its `rtl` as it is now.
    pub fn package(dir: &Path) -> Result<Self, VerifyError> {
        let design = Design::new(dir.join("design.toml"), &[])?;
        let top = match Card::is_asked_for(&design) {
            true => verilog::child_name(design.name(), &design.build()?.top),
            false => design.name().to_owned(),
        };
        Ok(Self { rtl: Some(Rtl::read(top, &dir.join("rtl"))?), design })
    }

    /// Its own Verilog, or else `top` as the design prints it.
    fn verilog(&self, top: &Arc<Module>) -> Rtl {
        self.rtl.clone().unwrap_or_else(|| Rtl::print(self.design.name(), top))
    }
}

impl From<Design> for Subject {
    fn from(design: Design) -> Self {
        Self { design, rtl: None }
    }
}

/// How it is checked. The same options give the same verdicts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// The seed of the cases, the stalls and the resets.
    pub seed: u64,
    /// How many cases. By default Icarus takes what it can do in seconds, and the others sixteen times that.
    pub cases: Option<usize>,
    /// The engines to compare with `values`.
    pub engines: Vec<EngineKind>,
    /// A folder for the waveforms of a failure.
    pub waves: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 1, cases: None, engines: EngineKind::ALL.to_vec(), waves: None }
    }
}

/// Why the checks could not be made. A check that fails is no error, but a [`Verdict`].
#[derive(Debug, thiserror::Error)]
pub enum VerifyError {
    /// The design cannot be read or built.
    #[error(transparent)]
    Design(#[from] DesignError),
    /// It has no driver.
    #[error(transparent)]
    Host(#[from] HostError),
    /// A tool is missing, or a file cannot be used.
    #[error(transparent)]
    Tool(#[from] crate::Error),
    /// The folder for waveforms cannot be made.
    #[error("{}: {}", .0.display(), .1)]
    Waves(PathBuf, io::Error),
    /// [`Options::cases`] is out of range.
    #[error("cases cannot be {0}; it must be a whole number from 1 to {MAX_CASES}")]
    Cases(usize),
}

/// Checks every invariant, and shows `progress` each check as it ends.
pub fn verify(subject: &Subject, options: &Options, mut progress: impl FnMut(&Check)) -> Result<Report, VerifyError> {
    if let Some(count) = options.cases.filter(|count| !(1..=MAX_CASES).contains(count)) {
        return Err(VerifyError::Cases(count));
    }
    let design = &subject.design;
    let host = host::open(design, &Inputs::default())?;
    let quick = host.quick_count();
    let cases = host.cases(options.seed, options.cases.unwrap_or(quick * FAST_SHARE));
    let expected = unclocked::values(&*cases, &(0..cases.count()).collect::<Vec<_>>());
    let mut clocked = Clocked::new(subject, options, &*cases, &expected, options.cases.unwrap_or(quick))?;

    let mut checks = Vec::new();
    for invariant in Invariant::ALL {
        let start = Instant::now();
        let verdict = match invariant {
            Invariant::SameBits => clocked.same_bits()?,
            Invariant::SameCycles => {
                card::same_frames(clocked.same_cycles()?, subject, options, (&*cases, &expected), quick)?
            }
            Invariant::OnlyInputsMatter => unclocked::only_inputs_matter(design, options, &*cases, &expected, quick)?,
            Invariant::WithinBound => unclocked::within_bound(options, &*cases),
            Invariant::SameFiles => unclocked::same_files(design)?,
        };
        let check = Check { invariant, verdict, seconds: start.elapsed().as_secs_f64() };
        progress(&check);
        checks.push(check);
    }
    Ok(Report { design: design.name().to_owned(), seed: options.seed, checks })
}
