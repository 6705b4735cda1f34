//! Cards on a network: the client that drives them, and emulated cards for it to drive.
//!
//! ```
//! use quantrtl_emu::crr::Request;
//! use quantrtl_emu::net::{Cards, Server};
//! use quantrtl_gen::{crr::Crr, design::Design};
//! use quantrtl_golden::option::{Kind, Terms};
//!
//! let design = Design::new("crr", &[])?;
//! let server = Server::values(&design, "127.0.0.1:0".parse()?)?;
//! let mut cards = Cards::connect(&design, &[server.address()], |news| eprintln!("{news}"))?;
//!
//! let put = Request { terms: Terms::american(Kind::Put, 50.0, 50.0, 5.0 / 12.0, 0.1, 0.4), steps: 100 };
//! let results = cards.compute(design.kernel::<Crr>().unwrap(), &[put]);
//! assert!(results[0].as_ref().is_ok_and(|figures| (figures.price - 4.278).abs() < 5e-4));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod board;
mod cable;
mod client;
mod datagram;
pub mod frames;
mod serve;
mod udp;

use std::io;
use std::net::SocketAddrV4;
use std::time::Duration;

pub use board::Board;
pub use cable::Cable;
pub use client::{Cards, Connection, NO_CARD, Socket, Wire};
pub use datagram::{Greeting, Order, Status};
use quantrtl_gen::design::DesignError;
use quantrtl_gen::net::protocol::VERSION;
pub use serve::{Model, Server, model};

/// Why a card cannot be used, or emulated.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message shows what its fields are")]
pub enum NetError {
    /// Nothing comes back.
    #[error("it has not answered for {:.1} s", .0.as_secs_f64())]
    Silent(Duration),
    /// It answers, but its kernel does not.
    #[error("its kernel has moved no beat for {:.0} s", .0.as_secs_f64())]
    Hung(Duration),
    /// Another client's session is alive on it.
    #[error("another client is using it")]
    Busy,
    /// Our session ended under us.
    #[error("it was reset, or taken by another client")]
    Displaced,
    /// Its hello has another hash.
    #[error(
        "it holds a different design, `{name}` with the hash {theirs:016x} and not {ours:016x}; give the design.toml \
         of its package as the design"
    )]
    OtherDesign { name: String, theirs: u64, ours: u64 },
    /// Its hello has another version.
    #[error("it speaks version {0} of the protocol, and this release version {VERSION}")]
    OtherVersion(u8),
    /// What it sends breaks the protocol.
    #[error("it {0}")]
    Nonsense(&'static str),
    /// The socket failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// One of the above, of one card.
    #[error("card {0}: {1}")]
    At(SocketAddrV4, Box<NetError>),
    /// No card can be used.
    #[error("no card answers; start one with `quantrtl serve`, or check the address and the link")]
    NoCard,
    /// The design cannot go on a card.
    #[error(transparent)]
    Design(#[from] DesignError),
    /// Its kernel has no [`Model`].
    #[error("only crr, cdo and convoluter can be served by the values engine; use --engine cycles")]
    NoModel,
}
