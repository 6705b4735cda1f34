//! A design: a kernel and a value for each of its keys, from a preset, a TOML file and overrides.
//!
//! To add a kernel, implement [`Kernel`], declare a [`Preset`] with its [`Key`]s, and list it in [`PRESETS`].

mod error;
mod file;
mod kernel;
mod key;
mod operators;
mod roofline;
mod settings;
mod source;
#[cfg(test)]
mod tests;

use std::any::Any;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

pub use error::DesignError;
pub use file::read_text;
pub use kernel::{Hardware, Interface, Kernel, Preset};
pub use key::{Key, Range};
pub use roofline::{Demand, Roofline};
pub use settings::Settings;
pub use source::Source;

use crate::device::Target;
use crate::netlist::Library;

/// Every built-in kernel.
pub const PRESETS: &[Preset] = &[
    crate::crr::CRR,
    crate::cdo::CDO,
    crate::cdo::CONVOLUTER,
    operators::ADD,
    operators::SUB,
    operators::MUL,
    operators::FMA,
    operators::DIV,
    operators::SQRT,
    operators::COMPARE,
    operators::CONVERT,
    operators::EXP,
    operators::NORMCDF,
];

/// Settings that their kernel has accepted. It is cheap to make and to clone; [`Design::build`] does the work.
#[derive(Clone, Debug)]
pub struct Design {
    settings: Settings,
    kernel: Arc<dyn Kernel>,
}

impl Design {
    /// The design that `source` names, a preset or a `.toml` or `.kernel` file, with `overrides` written as on the
    /// command line.
    pub fn new(source: impl AsRef<OsStr>, overrides: &[(&str, &str)]) -> Result<Self, DesignError> {
        let settings = Settings::load(Path::new(&source))?;
        overrides.iter().try_fold(settings, |settings, (key, value)| settings.with(key, value))?.design()
    }

    /// The name of the top module, and the prefix of every other.
    pub fn name(&self) -> &str {
        self.settings.text("name")
    }

    /// Which kernel it is.
    pub fn preset(&self) -> &'static Preset {
        self.settings.preset()
    }

    /// The device and the clock.
    pub fn target(&self) -> Target {
        self.settings.target()
    }

    /// The value of every key. Clone them to derive another design.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The kernel's own parameters, if it is a `K`.
    pub fn kernel<K: Kernel>(&self) -> Option<&K> {
        (self.kernel.as_ref() as &dyn Any).downcast_ref()
    }

    /// A number that rises whenever a release changes the result bits of this kernel.
    pub fn numerics_version(&self) -> u32 {
        self.kernel.numerics_version()
    }

    /// See [`Kernel::loads_pool`].
    pub fn loads_pool(&self) -> Option<fn(&[u64]) -> bool> {
        self.kernel.loads_pool()
    }

    /// Builds the kernel's netlist, without any [front end](crate::net).
    pub fn build(&self) -> Result<Hardware, DesignError> {
        Ok(Library::build(self.target(), |library| self.build_in(library))?)
    }

    pub(crate) fn build_in(&self, library: &Library) -> Hardware {
        self.kernel.build(library)
    }
}
