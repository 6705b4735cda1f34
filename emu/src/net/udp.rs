//! UDP in runs. Datagrams of one length to one address take one system call, and on loopback they arrive in one too.

use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{SocketAddr, SocketAddrV4, UdpSocket};
use std::ops::Range;

use quinn_udp::{RecvMeta, Transmit, UdpSocketState};

/// The most bytes in a run, which the system handles as one datagram of IPv4.
const LONGEST_RUN: usize = 65_507;

/// A socket that blocks, and does not fragment.
pub struct Udp {
    pub socket: UdpSocket,
    state: UdpSocketState,
}

impl Udp {
    pub fn bind(address: SocketAddrV4) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        let state = UdpSocketState::new((&socket).into())?;
        socket.set_nonblocking(false)?;
        Ok(Self { socket, state })
    }
}

/// Whether `error` only says that a datagram did not arrive. A card that is away for good shows by its silence.
pub fn is_loss(error: &io::Error) -> bool {
    use ErrorKind::*;
    matches!(error.kind(), WouldBlock | TimedOut | Interrupted | ConnectionRefused | ConnectionReset | HostUnreachable)
}

/// A run that has yet to be sent.
#[derive(Default)]
pub struct Outbox {
    bytes: Vec<u8>,
    /// The length of its datagrams, of which the last may be shorter, and where they go.
    run: Option<(usize, SocketAddrV4)>,
}

impl Outbox {
    /// Adds a datagram, after sending those before it if it cannot join them.
    pub fn push(&mut self, udp: &Udp, datagram: &[u8], to: SocketAddrV4) -> io::Result<()> {
        let joins = self.run.is_some_and(|(length, address)| {
            let room = LONGEST_RUN.min(length * udp.state.max_gso_segments()).saturating_sub(self.bytes.len());
            address == to && self.bytes.len().is_multiple_of(length) && (1..=length.min(room)).contains(&datagram.len())
        });
        let sent = if joins { Ok(()) } else { self.flush(udp) };
        self.run.get_or_insert((datagram.len(), to));
        self.bytes.extend_from_slice(datagram);
        sent
    }

    pub fn flush(&mut self, udp: &Udp) -> io::Result<()> {
        let Some((length, to)) = self.run.take() else { return Ok(()) };
        let (destination, segment_size) = (to.into(), Some(length));
        let run = Transmit { destination, ecn: None, contents: &self.bytes, segment_size, src_ip: None };
        let sent = udp.state.try_send((&udp.socket).into(), &run);
        // A device that cannot cut runs says so at the first, which is then lost like any other datagram.
        let was_refused = self.bytes.len() > length && udp.state.max_gso_segments() == 1;
        self.bytes.clear();
        sent.or_else(|error| if is_loss(&error) || was_refused { Ok(()) } else { Err(error) })
    }
}

/// The run that came last.
pub struct Inbox {
    bytes: Vec<u8>,
    unread: Range<usize>,
    meta: RecvMeta,
}

impl Default for Inbox {
    fn default() -> Self {
        Self { bytes: vec![0; LONGEST_RUN], unread: 0..0, meta: RecvMeta::default() }
    }
}

impl Inbox {
    pub fn is_empty(&self) -> bool {
        self.unread.is_empty()
    }

    /// The next datagram and its sender. It waits, as the socket is set to, only if it [is empty](Self::is_empty).
    pub fn next(&mut self, udp: &Udp) -> io::Result<(&[u8], SocketAddrV4)> {
        if self.is_empty() {
            let (buffers, meta) = (&mut [IoSliceMut::new(&mut self.bytes)], std::slice::from_mut(&mut self.meta));
            udp.state.recv((&udp.socket).into(), buffers, meta)?;
            self.unread = 0..self.meta.len;
        }
        let SocketAddr::V4(from) = self.meta.addr else { unreachable!("the socket is one of IPv4") };
        let datagram = self.unread.start..self.unread.end.min(self.unread.start + self.meta.stride);
        self.unread.start = datagram.end;
        Ok((&self.bytes[datagram], from))
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    #[test]
    fn datagrams_keep_their_bounds_for_a_socket_that_takes_runs_and_for_one_that_does_not() {
        let anywhere = SocketAddrV4::new(Ipv4Addr::LOCALHOST, 0);
        let (ours, plain) = (Udp::bind(anywhere).unwrap(), UdpSocket::bind(anywhere).unwrap());
        let lengths = [30, 30, 1470, 1470, 94, 94, 0, 30].into_iter().chain([1470; 46]).chain([30; 3]);
        let datagrams: Vec<_> = lengths.zip(0..).map(|(length, byte)| vec![byte; length]).collect();
        let (mut outbox, mut inbox, mut buffer) = (Outbox::default(), Inbox::default(), [0; 2048]);
        for socket in [&ours.socket, &plain] {
            socket.set_read_timeout(Some(std::time::Duration::from_secs(10))).unwrap();
            let to = SocketAddrV4::new(Ipv4Addr::LOCALHOST, socket.local_addr().unwrap().port());
            datagrams.iter().for_each(|datagram| outbox.push(&ours, datagram, to).unwrap());
        }
        outbox.flush(&ours).unwrap();
        for datagram in &datagrams {
            let length = plain.recv(&mut buffer).unwrap();
            assert_eq!([inbox.next(&ours).unwrap().0, &buffer[..length]], [datagram; 2]);
        }
    }
}
