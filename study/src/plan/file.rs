//! Plans as TOML files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use quantrtl_gen::design::Settings;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::{Hosts, Network, Plan, Topology};
use crate::Result;
use crate::toml_file::{TomlFile, words};

/// The version of the file format.
const VERSION: u32 = 1;
const UNITS: [(&str, f64); 5] = [("us", 1e-6), ("ms", 1e-3), ("s", 1.0), ("min", 60.0), ("h", 3600.0)];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PlanFile {
    version: Option<Spanned<u32>>,
    design: PathBuf,
    deadline: Spanned<Value>,
    book: Option<PathBuf>,
    rows: Option<f64>,
    #[serde(default)]
    deltas: bool,
    sample: Option<u32>,
    card_watts: Option<f64>,
    #[serde(default)]
    tables: BTreeMap<Spanned<String>, PathBuf>,
    #[serde(default)]
    keys: BTreeMap<Spanned<String>, Value>,
    #[serde(default)]
    hosts: Hosts,
    #[serde(default)]
    network: Changes,
}

/// A preset, and what differs from it.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Changes {
    preset: Option<Spanned<String>>,
    topology: Option<Shape>,
    ports: Option<u32>,
    gbps: Option<f64>,
    neighbour_us: Option<f64>,
    hop_us: Option<f64>,
    most_cards: Option<u32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Shape {
    Circuit,
    Ring,
    Mesh,
    Torus,
    Switched,
}

impl Plan {
    /// The plan in the file at `path`. The files that it names are beside it.
    pub fn load(path: &Path) -> Result<Self> {
        let source = TomlFile::read(path)?;
        let file: PlanFile = source.parse()?;
        source.check_version("plans", file.version, VERSION)?;
        let deadline = seconds(&words(file.deadline.get_ref())).ok_or_else(|| {
            let units = UNITS.iter().map(|(unit, _)| unit).join(", ");
            source.refusal(&file.deadline, &format!("write the deadline like \"250 ms\", in one of {units}"))
        })?;
        let settings =
            file.keys.iter().try_fold(Settings::load(&source.design(file.design))?, |settings, (key, it)| {
                settings.with(key.get_ref(), words(it)).map_err(|error| source.refusal(key, &error.to_string()))
            })?;
        let usual = Self::new(settings.design()?, deadline);
        let mut inputs = source.inputs(file.book, file.tables)?;
        inputs.extra = file.deltas;
        let plan = Self {
            inputs,
            rows: file.rows,
            sample: file.sample.unwrap_or(usual.sample),
            card_watts: file.card_watts.unwrap_or(usual.card_watts),
            hosts: file.hosts,
            network: file.network.network(&source)?,
            ..usual
        };
        plan.check().map_err(|error| crate::Error::Unusable(format!("{}: {error}", path.display())))?;
        Ok(plan)
    }
}

impl Changes {
    fn network(self, source: &TomlFile) -> Result<Network> {
        let named = |name: &Spanned<String>| {
            let preset = Network::PRESETS.into_iter().find(|it| it.name.eq_ignore_ascii_case(name.get_ref().trim()));
            let all = || Network::PRESETS.iter().map(|preset| preset.name).join(", ");
            preset.ok_or_else(|| source.refusal(name, &format!("the presets are {}", all())))
        };
        let preset = self.preset.as_ref().map(named).transpose()?.unwrap_or_default();
        let (topology, ports) = match self.topology {
            None => (preset.topology, preset.ports),
            Some(Shape::Circuit) => (Topology::Circuit, 4),
            Some(Shape::Ring) => (Topology::Torus, 2),
            Some(Shape::Mesh) => (Topology::Mesh, 4),
            Some(Shape::Torus) => (Topology::Torus, 4),
            Some(Shape::Switched) => (Topology::Switched, Network::default().ports),
        };
        let network = Network {
            name: preset.name,
            topology,
            ports: self.ports.unwrap_or(ports),
            gbps: self.gbps.unwrap_or(preset.gbps),
            neighbour_us: self.neighbour_us.unwrap_or(preset.neighbour_us),
            hop_us: self.hop_us.unwrap_or(preset.hop_us),
            most_cards: self.most_cards.unwrap_or(preset.most_cards),
        };
        Ok(if network == preset { network } else { Network { name: "custom", ..network } })
    }
}

/// `250 ms` and the like. A bare number is refused, since it could be in any unit.
fn seconds(text: &str) -> Option<f64> {
    let text = text.trim().to_lowercase().replace('µ', "u");
    UNITS.iter().find_map(|(unit, length)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * length))
}
