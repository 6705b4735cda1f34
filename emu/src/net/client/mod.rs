//! The client: `cards` shares work out, a `connection` holds a session on one card, and an `exchange` carries beats
//! through it, cut up by `pages`.

mod cards;
mod connection;
mod exchange;
mod pages;
mod queue;
mod wire;

pub use cards::{Cards, NO_CARD};
pub use connection::Connection;
pub use wire::{Socket, Wire};
