//! The design `crr`: its keys, and what its datasheet says.

use super::Crr;
use super::chip::{Pace, Plan};
use crate::design::{DesignError, Hardware, Interface, Kernel, Key, Preset, Settings};
use crate::format::Format;
use crate::netlist::Library;

/// The design `crr`.
pub const CRR: Preset = Preset {
    name: "crr",
    summary: "American and European options on a Cox-Ross-Rubinstein tree",
    keys: &[
        Key::FORMAT,
        Key::format("setup_format", "The format of requests, replies, constants and Greeks", "f64"),
        Key::ROUNDING,
        Key::subnormals(false),
        Key::integer("steps", "The most steps in a tree", Crr::DEFAULT.steps, Crr::STEPS),
        Key::switch("greeks", "Whether a reply has delta, gamma, theta, vega and rho", Crr::DEFAULT.greeks),
        Key::integer("lanes", "Nodes a cycle in one channel", Crr::DEFAULT.lanes, Crr::LANES).structural(),
        Key::integer("channels", "Channels, each with trees of its own", Crr::DEFAULT.channels, Crr::CHANNELS)
            .structural(),
        Key::switch("skip", "Whether to skip nodes that cannot change", Crr::DEFAULT.skip).structural(),
        Key::INTERFACE,
    ],
    configure,
};

/// Lanes in all channels together: more than the largest device holds in binary32.
const MOST_LANES: u32 = 8192;

const NOTES: [&str; 3] = [
    "Each request is one beat and gets one reply, which carries its tag. Replies may come in any order. A request that \
     cannot be priced gets a reply with a status, and holds up no other.",
    "A reply depends on its request, the formats and the rounding alone, and never on the lanes, the channels or the \
     requests beside it.",
    "The cycle figures above are estimates for trees of the most steps in which no node can be skipped. Ordinary \
     options take half of that or less in a long batch.",
];

fn configure(settings: &Settings) -> Result<Box<dyn Kernel>, DesignError> {
    let [steps, lanes, channels]: [u32; 3] = ["steps", "lanes", "channels"].map(|key| settings.get(key));
    let [greeks, skip] = ["greeks", "skip"].map(|key| settings.is_on(key));
    let setup_format: Format = settings.get("setup_format");
    let (exponents, fractions) = (Crr::SETUP_EXPONENT_BITS, Crr::SETUP_FRACTION_BITS);
    if !exponents.contains(&setup_format.exponent_bits()) || !fractions.contains(&setup_format.fraction_bits()) {
        let ((e0, e1), (m0, m1)) = (exponents.into_inner(), fractions.into_inner());
        let range = format!("from f32 to f64, with {e0} to {e1} exponent and {m0} to {m1} fraction bits");
        return Err(settings.refuse("setup_format", range));
    }
    if lanes * channels > MOST_LANES {
        let most = MOST_LANES / lanes;
        return Err(settings.refuse("channels", format!("at most {most}, since a chip has at most {MOST_LANES} lanes")));
    }
    if greeks && steps < 2 {
        return Err(settings.refuse("steps", format!("from 2 to {}, since Greeks read two levels", Crr::STEPS.end())));
    }
    Ok(Box::new(Crr { mode: settings.mode("format"), setup_format, steps, greeks, lanes, channels, skip }))
}

impl Kernel for Crr {
    fn numerics_version(&self) -> u32 {
        1
    }

    fn build(&self, library: &Library) -> Hardware {
        let plan = Plan::new(self, library.target().dies());
        let pace = Pace::new(self, &plan, library);
        let facts = [
            ("Nodes a cycle", (self.lanes * self.channels).to_string()),
            ("Trees for each request", self.trees().to_string()),
            ("Set-up units", plan.clusters.len().to_string()),
            ("Latency of one request alone", format!("about {} cycles", pace.latency)),
            ("Throughput", format!("about {:.0} trees per million cycles", 1e6 / pace.cycles_a_tree)),
            ("Error of a price", format!("at most {:.1e} x max(spot, strike)", self.error_bound(self.steps))),
        ];
        Hardware {
            top: self.chip(library, &plan),
            interface: Interface::Stream {
                requests: vec![("request".to_owned(), self.request())],
                replies: vec![("reply".to_owned(), self.reply())],
            },
            facts: facts.map(|(label, value)| (label.to_owned(), value)).into(),
            notes: NOTES.map(str::to_owned).into(),
        }
    }
}
