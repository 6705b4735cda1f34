//! What a study is asked, from a TOML file or from code.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use itertools::Itertools;
use quantrtl_emu::host::Inputs;
use quantrtl_gen::design::Settings;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer, Serialize};
use toml::{Spanned, Value};

use crate::axis::key_name;
use crate::toml_file::{TomlFile, words};
use crate::{Axis, Error, Result};

/// The version of the file format.
const VERSION: u32 = 1;

/// A design, the keys to sweep, a workload and a tolerance. What is left empty comes from the design's driver.
#[derive(Clone, Debug, Default)]
pub struct Study {
    /// A preset, a design file or a kernel's source.
    pub design: PathBuf,
    /// The tables to compute.
    pub inputs: Inputs,
    /// The worst absolute error allowed in some figures. An empty name stands for the design's main figure.
    pub tolerance: Vec<(String, f64)>,
    /// What surrounds the design.
    pub card: Card,
    /// Which points go through Yosys.
    pub synthesize: Synthesize,
    pub(crate) keys: Vec<(String, String)>,
    pub(crate) axes: Vec<Axis>,
}

/// What a card offers a design.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Card {
    /// The share of each of the device's resources that the design may take.
    #[serde(deserialize_with = "share")]
    pub budget: f64,
    /// The host link's rate in each direction, in GB/s.
    pub link_gb_s: f64,
    /// The rate of the card's DDR, in GB/s.
    pub ddr_gb_s: f64,
}

impl Default for Card {
    /// 16 lanes of PCIe 3.0 and four 64-bit channels of DDR4-2400, at their peaks.
    fn default() -> Self {
        Self { budget: 0.7, link_gb_s: 15.75, ddr_gb_s: 76.8 }
    }
}

fn share<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<f64, D::Error> {
    Card::read_budget(&words(&Value::deserialize(deserializer)?)).map_err(serde::de::Error::custom)
}

impl Card {
    /// A [`Card::budget`] written as `0.7` or `70%`.
    pub fn read_budget(text: &str) -> std::result::Result<f64, &'static str> {
        let (number, whole) = text.trim().strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
        number.trim().parse().map(|number: f64| number / whole).map_err(|_| "write the budget like 0.7 or 70%")
    }

    pub(crate) fn check(&self) -> Result<()> {
        let limits =
            [("budget", self.budget, 1.0), ("link_gb_s", self.link_gb_s, 1e6), ("ddr_gb_s", self.ddr_gb_s, 1e6)];
        match limits.into_iter().find(|&(_, value, most)| !(1e-6..=most).contains(&value)) {
            Some((name, value, most)) => {
                Err(Error::Unusable(format!("{name} cannot be {value}; it must be above 0 and at most {most}")))
            }
            None => Ok(()),
        }
    }
}

/// Which points go through Yosys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Synthesize {
    /// A few to fit the estimate to, and the recommended one.
    #[default]
    Few,
    /// Every one.
    All,
    /// None, so that the study gives errors alone.
    None,
}

impl FromStr for Synthesize {
    type Err = serde::de::value::Error;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        Self::deserialize(text.into_deserializer())
    }
}

impl Study {
    /// The usual study of `source` if that is a design, and otherwise the study in that file.
    pub fn load(source: &Path) -> Result<Self> {
        let usual = Self { design: source.to_owned(), ..Self::default() };
        if source.extension().is_none_or(|end| !end.eq_ignore_ascii_case("toml")) {
            return Ok(usual);
        }
        let file = TomlFile::read(source)?;
        let is_design = file.parse::<toml::Table>().is_ok_and(|table| table.contains_key("kernel"));
        if is_design { Ok(usual) } else { Self::from_toml(&file) }
    }

    /// Holds `key` at `value`, in place of any sweep of it.
    pub fn set(&mut self, key: &str, value: impl ToString) {
        self.forget(&key_name(key));
        self.keys.push((key_name(key), value.to_string()));
    }

    /// Sweeps a key. The first such call does away with the design's usual axes.
    pub fn sweep(&mut self, axis: Axis) {
        self.forget(&axis.key);
        self.axes.push(axis);
    }

    fn forget(&mut self, key: &str) {
        self.keys.retain(|(known, _)| known != key);
        self.axes.retain(|axis| axis.key != key);
    }

    fn from_toml(source: &TomlFile) -> Result<Self> {
        let file: StudyFile = source.parse()?;
        source.check_version("studies", file.version, VERSION)?;
        let (design, inputs) = (source.design(file.design), source.inputs(file.workload, file.tables)?);
        let mut study = Self { design, inputs, card: file.card, synthesize: file.synthesize, ..Self::default() };
        study.tolerance = file.tolerance.into_iter().collect();
        let settings = Settings::load(&study.design)?;
        let admit = |at: Range<usize>, key: &str, value: &str| {
            settings
                .clone()
                .with(key, value)
                .map(drop)
                .map_err(|error| source.refusal(&Spanned::new(at, ()), &error.to_string()))
        };
        let device = file.device.iter().map(|device| (device.span(), "device", device.get_ref().clone()));
        for (at, key, value) in
            file.keys.iter().map(|(key, it)| (key.span(), &**key.get_ref(), words(it))).chain(device)
        {
            admit(at, key, &value)?;
            study.set(key, value);
        }
        for (key, values) in file.axes.iter().sorted_by_key(|(key, _)| key.span().start) {
            let axis = Axis::new(key.get_ref(), &words(values)).map_err(|it| source.refusal(key, &it))?;
            axis.values.iter().try_for_each(|value| admit(key.span(), &axis.key, value))?;
            study.sweep(axis);
        }
        Ok(study)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StudyFile {
    version: Option<Spanned<u32>>,
    design: PathBuf,
    workload: Option<PathBuf>,
    device: Option<Spanned<String>>,
    #[serde(default)]
    synthesize: Synthesize,
    #[serde(default)]
    tables: BTreeMap<Spanned<String>, PathBuf>,
    #[serde(default)]
    keys: BTreeMap<Spanned<String>, Value>,
    #[serde(default)]
    axes: BTreeMap<Spanned<String>, Value>,
    #[serde(default)]
    tolerance: BTreeMap<String, f64>,
    #[serde(default)]
    card: Card,
}
