//! An emulated card on a UDP socket.

mod clocked;
mod state;
mod unclocked;

use std::io;
use std::net::SocketAddrV4;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use quantrtl_gen::design::Design;
use quantrtl_gen::net::Card;
use quantrtl_gen::net::protocol::Identity;

use super::udp::{Inbox, Outbox, Udp, is_loss};
use super::{Board, NetError};

/// The built-in kernels that have a [`Model`].
const MODELS: &[FindModel] = &[crate::crr::model, crate::cdo::model];
type FindModel = fn(&Design) -> Option<Box<dyn Model>>;

/// How long a server that has nothing to do takes to notice that it should stop.
const NAP: Duration = Duration::from_millis(50);

/// A kernel as its streams see it, without a clock. A beat is as many words as hold it, the lowest first.
pub trait Model: Send {
    /// Bits in a beat to the kernel, and in one from it.
    fn widths(&self) -> [u32; 2];

    /// Forgets all that a reset of the kernel would.
    fn reset(&mut self) {}

    /// Takes one or more beats from the start of `requests`, adds what they give to `replies`, and returns how many
    /// words it took. It stops short if the replies would take much memory. No beat may make it panic.
    fn answer(&mut self, requests: &[u64], replies: &mut Vec<u64>) -> usize;
}

/// The model of a design's kernel, if that is a built-in one that has a model.
pub fn model(design: &Design) -> Option<Box<dyn Model>> {
    MODELS.iter().find_map(|model| model(design))
}

/// An emulated card, which runs on threads of its own until it is dropped.
pub struct Server {
    address: SocketAddrV4,
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<io::Result<()>>>,
}

impl Server {
    /// A card that computes with `values`. Port 0 takes a free port.
    pub fn values(design: &Design, listen: SocketAddrV4) -> Result<Self, NetError> {
        Self::with_model(design, model(design).ok_or(NetError::NoModel)?, listen)
    }

    /// The same for a kernel of one's own.
    pub fn with_model(design: &Design, model: Box<dyn Model>, listen: SocketAddrV4) -> Result<Self, NetError> {
        let identity = Identity::new(design, model.widths());
        Self::start(listen, move |port| unclocked::serve(port, identity, model))
    }

    /// A card that runs the netlist of the front end and the kernel, in `cycles`.
    pub fn cycles(design: &Design, listen: SocketAddrV4) -> Result<Self, NetError> {
        let board = Board::new(&Card::build(design)?, design.target().mhz);
        Self::start(listen, move |port| clocked::serve(port, board))
    }

    fn start(
        listen: SocketAddrV4,
        serve: impl FnOnce(&Port) -> io::Result<()> + Send + 'static,
    ) -> Result<Self, NetError> {
        let udp = Udp::bind(listen).map_err(|error| NetError::At(listen, Box::new(error.into())))?;
        udp.socket.set_read_timeout(Some(NAP))?;
        let (address, stop) = (SocketAddrV4::new(*listen.ip(), udp.socket.local_addr()?.port()), Arc::default());
        let port = Port { udp, stop: Arc::clone(&stop) };
        Ok(Self { address, stop, thread: Some(thread::spawn(move || serve(&port))) })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddrV4 {
        self.address
    }

    /// Serves until its socket fails.
    pub fn wait(mut self) -> io::Result<()> {
        let thread = self.thread.take().expect("only this and `drop` take the thread");
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        let _ended = self.thread.take().map(JoinHandle::join);
    }
}

/// A server's socket.
struct Port {
    udp: Udp,
    stop: Arc<AtomicBool>,
}

impl Port {
    fn is_open(&self) -> bool {
        !self.stop.load(Ordering::Relaxed)
    }

    fn close(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }

    fn receive<'a>(&self, inbox: &'a mut Inbox) -> io::Result<Option<(&'a [u8], SocketAddrV4)>> {
        inbox.next(&self.udp).map(Some).or_else(|error| if is_loss(&error) { Ok(None) } else { Err(error) })
    }

    /// A datagram that cannot be sent is lost, as it might be on any network.
    fn send(&self, outbox: &mut Outbox, datagram: &[u8], to: SocketAddrV4) {
        let _lost = outbox.push(&self.udp, datagram, to);
    }

    fn flush(&self, outbox: &mut Outbox) {
        let _lost = outbox.flush(&self.udp);
    }
}
