//! Serves through the card's own netlist. Each datagram becomes a frame, and each frame a datagram.

use std::io;
use std::time::{Duration, Instant};

use quantrtl_gen::net::Addresses;

use super::Port;
use crate::net::udp::{Inbox, Outbox};
use crate::net::{Board, frames};

/// The clocks stop this long after the last datagram either way. A client that is waiting polls more often.
const AWAKE: Duration = Duration::from_millis(500);
/// Cycles between two looks at the socket.
const STRIDE: usize = 32;
/// A longer datagram is cut to this, which the card drops just the same, and sooner.
const TOO_LONG: usize = 2048;

pub fn serve(port: &Port, mut board: Board) -> io::Result<()> {
    let (mut inbox, mut outbox, mut latest) = (Inbox::default(), Outbox::default(), None::<Instant>);
    while port.is_open() {
        // Datagrams wait in the socket while the line is taken, so a flood takes no memory here.
        if board.has_taken_all() {
            latest.take_if(|latest| latest.elapsed() > AWAKE);
            port.udp.socket.set_nonblocking(latest.is_some())?;
            if let Some((datagram, socket)) = port.receive(&mut inbox)? {
                let datagram = &datagram[..datagram.len().min(TOO_LONG)];
                board.offer(&frames::udp(Addresses { socket, ..Addresses::HOST }, Addresses::CARD, datagram));
                latest = Some(Instant::now());
            }
        }
        if latest.is_none() {
            continue;
        }
        for frame in (0..STRIDE).filter_map(|_| board.step(true)) {
            frames::datagram(&frame).into_iter().for_each(|(to, datagram)| port.send(&mut outbox, datagram, to));
            latest = Some(Instant::now());
        }
        port.flush(&mut outbox);
    }
    Ok(())
}
