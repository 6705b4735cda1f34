//! The way to one card.

use std::io::{self, ErrorKind, Read};
use std::net::{Ipv4Addr, SocketAddrV4};
use std::time::{Duration, Instant};

use crate::net::udp::{Inbox, Outbox, Udp, is_loss};

/// Carries datagrams to and from one card, and may lose, repeat or reorder them.
pub trait Wire {
    /// The silence after which the client first asks how things stand.
    const FIRST_WAIT: Duration = Duration::from_millis(1);

    /// Sends a datagram, at the latest when [`Self::receive`] next has to wait.
    fn send(&mut self, datagram: &[u8]) -> io::Result<()>;

    /// Puts the next datagram in `buffer` and returns its length, unless none comes within `wait`.
    fn receive(&mut self, buffer: &mut [u8], wait: Duration) -> io::Result<Option<usize>>;

    /// The slowest that the kernel's clock may be, in the time of [`Self::now`]. By default, that of a whole chip in
    /// the `cycles` engine.
    fn kernel_hertz(&self) -> u64 {
        5_000
    }

    /// The time since some fixed moment.
    fn now(&self) -> Duration;
}

/// A UDP socket that hears one card alone.
pub struct Socket {
    udp: Udp,
    card: SocketAddrV4,
    outbox: Outbox,
    inbox: Inbox,
    wait: Duration,
    start: Instant,
}

impl Socket {
    /// A socket on a free port, which is on loopback if `card` is.
    pub fn connect(card: SocketAddrV4) -> io::Result<Self> {
        let host = if card.ip().is_loopback() { Ipv4Addr::LOCALHOST } else { Ipv4Addr::UNSPECIFIED };
        let (udp, (outbox, inbox)) = (Udp::bind(SocketAddrV4::new(host, 0))?, Default::default());
        udp.socket.connect(card)?;
        Ok(Self { udp, card, outbox, inbox, wait: Duration::ZERO, start: Instant::now() })
    }
}

impl Wire for Socket {
    fn send(&mut self, datagram: &[u8]) -> io::Result<()> {
        self.outbox.push(&self.udp, datagram, self.card)
    }

    fn receive(&mut self, buffer: &mut [u8], wait: Duration) -> io::Result<Option<usize>> {
        if self.inbox.is_empty() {
            self.outbox.flush(&self.udp)?;
        }
        if std::mem::replace(&mut self.wait, wait) != wait {
            self.udp.socket.set_read_timeout(Some(wait))?;
        }
        match self.inbox.next(&self.udp) {
            Ok((mut datagram, _)) => datagram.read(buffer).map(Some),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => Ok(None),
            Err(error) if is_loss(&error) => {
                // It came back at once, and so would the next try.
                std::thread::sleep(wait);
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    fn now(&self) -> Duration {
        self.start.elapsed()
    }
}
