//! From a design to its driver, with the types erased.

use std::io;

use quantrtl_gen::crr::Crr;
use quantrtl_gen::design::{Design, DesignError};
use quantrtl_gen::operator::Operator;

use super::cases::Drawn;
use super::table::TableError;
use super::workload::InMemory;
use super::{Cases, Engine, Event, FileOption, Inputs, LinkError, Outputs, Stats, Studied, Survey, Workload, run};
use crate::cdo::{Convolver, Pricer};

/// Every built-in driver.
pub const DRIVERS: &[Registration] = &[
    Registration::of::<Crr>(),
    Registration::of::<Pricer>(),
    Registration::of::<Convolver>(),
    Registration::of::<Operator>(),
    crate::lang::ROWS,
    crate::lang::STENCIL,
];

/// The driver of `design`, loaded with `inputs`.
pub fn open(design: &Design, inputs: &Inputs) -> Result<Box<dyn Host>, HostError> {
    let driver = DRIVERS.iter().find(|driver| (driver.drives)(design));
    (driver.ok_or_else(|| HostError::Usage(format!("{} has no driver", design.preset().name)))?.open)(design, inputs)
}

/// A driver and its inputs, of whatever kernel.
pub trait Host: Send + Sync {
    /// Computes the inputs on `engine` a batch at a time, writes `outputs`, and tells `report` how it goes.
    fn run(&self, engine: Engine, outputs: Outputs, report: &mut dyn FnMut(Event)) -> Result<Stats, HostError>;

    /// Whether a file that begins with `start` is a table that such a run wrote, and so may be replaced.
    fn wrote(&self, _start: &[u8]) -> bool {
        false
    }

    /// Whether its results are text, which a terminal can show.
    fn writes_text(&self) -> bool {
        true
    }

    /// Random cases, the same for the same `seed` and `count`.
    fn cases(&self, seed: u64, count: usize) -> Box<dyn Cases + '_>;

    /// How many of them Icarus gets through in a few seconds.
    fn quick_count(&self) -> usize;

    /// How it is studied, where the user does not say.
    fn survey(&self) -> Survey {
        Survey::default()
    }

    /// All its inputs in memory, for a study.
    fn workload(&self) -> Result<Box<dyn Workload + '_>, HostError>;
}

/// Why a run cannot start or go on.
#[derive(Debug, thiserror::Error)]
pub enum HostError {
    /// The design cannot be built.
    #[error(transparent)]
    Design(#[from] DesignError),
    /// A whole table is unusable.
    #[error(transparent)]
    Table(#[from] TableError),
    /// The files given do not suit the design.
    #[error("{0}")]
    Usage(String),
    /// The hardware did not answer as it should.
    #[error("{0}")]
    Link(LinkError),
    /// The results cannot be written.
    #[error("cannot write the results: {0}")]
    Write(#[from] io::Error),
}

type Open = fn(&Design, &Inputs) -> Result<Box<dyn Host>, HostError>;

/// A driver's entry in [`DRIVERS`].
#[derive(Clone, Copy, Debug)]
pub struct Registration {
    /// The files that it takes besides the main input and the results.
    pub files: &'static [FileOption],
    /// Whether it drives a design.
    pub drives: fn(&Design) -> bool,
    /// Loads it.
    pub open: Open,
}

impl Registration {
    /// The entry of a driver of tables.
    pub const fn of<D: Studied>() -> Self {
        Self { files: D::FILES, drives: |design| design.kernel::<D::Kernel>().is_some(), open: Loaded::<D>::open }
    }
}

struct Loaded<D> {
    driver: D,
    inputs: Inputs,
}

impl<D: Studied> Loaded<D> {
    fn open(design: &Design, inputs: &Inputs) -> Result<Box<dyn Host>, HostError> {
        let refusal = |what: &str| HostError::Usage(format!("{} takes no {what}", design.preset().name));
        let takes =
            |given| D::FILES.iter().any(|file| matches!(*file, FileOption::Input { name, .. } if name == given));
        if let Some(stray) = inputs.side.keys().find(|&&given| !takes(given)) {
            return Err(refusal(&format!("--{stray}")));
        }
        if inputs.extra && run::extra_columns::<D>().is_none() {
            return Err(refusal("output besides its results"));
        }
        let kernel = design.kernel().ok_or_else(|| refusal("such driver"))?;
        Ok(Box::new(Self { driver: D::open(kernel, inputs)?, inputs: inputs.clone() }))
    }
}

impl<D: Studied> Host for Loaded<D> {
    fn run(&self, engine: Engine, outputs: Outputs, report: &mut dyn FnMut(Event)) -> Result<Stats, HostError> {
        run::run(&self.driver, &self.inputs, engine, outputs, report)
    }

    fn wrote(&self, start: &[u8]) -> bool {
        run::wrote(&self.driver, &String::from_utf8_lossy(start))
    }

    fn cases(&self, seed: u64, count: usize) -> Box<dyn Cases + '_> {
        Box::new(Drawn::new(&self.driver, seed, count))
    }

    fn quick_count(&self) -> usize {
        self.driver.quick_count()
    }

    fn survey(&self) -> Survey {
        self.driver.survey()
    }

    fn workload(&self) -> Result<Box<dyn Workload + '_>, HostError> {
        Ok(Box::new(InMemory::read(&self.driver, &self.inputs)?))
    }
}
