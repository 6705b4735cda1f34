//! The network front end: any kernel with streams, behind Ethernet, ARP, ping, IPv4 and UDP.
//!
//! ```text
//!             the MAC's clock                                        the kernel's clock
//! rx_axis ── receiver ── session ── requests ── feeder ──┐
//!                           │                            ├ crossing ── bridge ── kernel
//! tx_axis ── sender ── composer ── jobs ── replies ──────┘
//! ```
//!
//! It knows nothing of what beats mean. It hands the kernel each one once and in order, whatever the network does to
//! the datagrams of the [`protocol`] that carry them.
//!
//! ```
//! use quantrtl_gen::{design::Design, net::Card};
//!
//! let card = Card::build(&Design::new("crr", &[("steps", "8")])?)?;
//! assert_eq!(card.top.port("rx_axis_tdata").map(|port| port.width), Some(64));
//! # Ok::<(), quantrtl_gen::design::DesignError>(())
//! ```

mod bridge;
mod checksums;
mod composer;
mod crossing;
mod feeder;
mod frame;
mod jobs;
mod network;
pub mod protocol;
mod receiver;
mod recording;
mod replies;
mod requests;
mod sender;
mod session;

use std::sync::Arc;

use protocol::{BODY_WORDS, Identity};
pub use recording::{Addresses, Cycle, Recording, Word};

use crate::design::{Design, DesignError, Hardware, Interface, Key};
use crate::netlist::{Builder, Direction, Library, Module, Placed};
use crate::package::Ports;

/// The port of the MAC's clock.
pub const MAC_CLOCK: &str = "mac_aclk";
/// The port of the kernel's clock.
pub const KERNEL_CLOCK: &str = "aclk";
/// The period of a 10G MAC's clock, in picoseconds: 156.25 MHz.
pub const MAC_PERIOD_PS: u64 = 6400;
/// The fewest cycles of the slower clock for which `mac_aresetn` must be low.
pub const RESET_CYCLES: u64 = 16;
/// The instances that lead from the top module to the kernel's.
pub(crate) const KERNEL_PATH: [&str; 2] = ["core", "kernel"];

/// A kernel behind the front end.
#[derive(Clone, Debug)]
pub struct Card {
    /// The top module. It is all wiring: an instance on each of the two clocks.
    pub top: Arc<Module>,
    /// The kernel within it.
    pub kernel: Hardware,
    /// What it says of itself in a hello.
    pub identity: Identity,
}

impl Card {
    /// Whether `design` asks for the front end.
    pub fn is_asked_for(design: &Design) -> bool {
        design.settings().iter().any(|(key, value)| key.name == Key::INTERFACE.name && value == "udp")
    }

    /// The top module of `design`: behind the front end if it asks for that, and otherwise bare.
    pub fn top_of(design: &Design) -> Result<Arc<Module>, DesignError> {
        Ok(if Self::is_asked_for(design) { Self::build(design)?.top } else { design.build()?.top })
    }

    /// Builds `design` behind the front end, whatever its `interface` says.
    pub fn build(design: &Design) -> Result<Self, DesignError> {
        Library::build(design.target(), |library| {
            let kernel = design.build_in(library);
            let ports = Ports::of(&kernel);
            let identity = Identity::new(design, [ports.request.width(), ports.reply.width()]);
            let must_be = if !matches!(kernel.interface, Interface::Stream { .. }) {
                "a kernel with streams, such as crr, to go on a network".to_owned()
            } else if identity.request_words().max(identity.reply_words()) > BODY_WORDS {
                format!("one whose beats fit a datagram, which holds {} bytes", 8 * BODY_WORDS)
            } else {
                return Ok(Self { top: top(library, &kernel.top, &identity), kernel, identity });
            };
            Err(DesignError::Value { key: "kernel", value: design.preset().name.to_owned(), must_be })
        })?
    }
}

fn top(library: &Library, kernel: &Arc<Module>, identity: &Identity) -> Arc<Module> {
    let (network, bridge) = (network::network(library, identity), bridge::bridge(library, &Ports::stream(kernel)));
    let core = library.module("core", (), |m| {
        m.about("The kernel, and its ends of the queues to and from the network.");
        wrap(m, ("bridge", &bridge), (KERNEL_PATH[1], kernel));
    });
    library.module("card", (), |m| {
        m.about("A kernel that takes its requests from a 10G MAC. The two clocks need not be related.");
        let clocks = [MAC_CLOCK, KERNEL_CLOCK].map(|name| m.input(name, 1));
        let sides = wrap(m, ("network", &network), (KERNEL_PATH[0], &core));
        sides.into_iter().zip(clocks).for_each(|(side, clock)| side.run_on(clock));
    })
}

/// Places two modules and joins their ports of one name. The other ports of `outer` become those of `m`.
fn wrap<'m>(m: &'m Builder, outer: (&str, &Arc<Module>), inner: (&str, &Arc<Module>)) -> [Placed<'m>; 2] {
    let [outside, inside] = [outer, inner].map(|(name, module)| m.instance(name, module, &[]));
    for port in &outer.1.ports {
        let name = port.name.as_str();
        match (port.direction, inner.1.port(name)) {
            (Direction::Input, None) => outside.connect(name, m.input(name, port.width)),
            (Direction::Output, None) => m.output(name, outside.output(name)),
            (Direction::Input, Some(_)) => outside.connect(name, inside.output(name)),
            (Direction::Output, Some(_)) => inside.connect(name, outside.output(name)),
        }
    }
    [outside, inside]
}
