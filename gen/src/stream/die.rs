//! Streams between dies. No handshake crosses: a word leaves only with a credit for a queue at the far end.

use std::sync::Arc;

use super::{Stream, credits, fifo};
use crate::netlist::{Builder, Direction, Library, Module, Placed, Signal};

/// Registers on every signal for each boundary between dies that it crosses.
const DIE_CROSSING: u32 = 3;

/// Words in the queue at each end: more than are ever on their way there and back.
const DEPTH: u32 = 32;

/// The die of the top module's own logic: the middle one, or the lower of the two in the middle.
pub const fn home_die(dies: u32) -> u32 {
    (dies - 1) / 2
}

/// An instance on some die, as the [home die](home_die) sees it. Data, valid, credits and the reset pass
/// [`DIE_CROSSING`] registers for each boundary between the two, and a stream can move a word on every clock.
pub struct OnDie<'m> {
    name: String,
    far: Placed<'m>,
    /// Registers on the way there.
    distance: u32,
}

impl<'m> OnDie<'m> {
    /// Places `engine` on `die`.
    pub fn new(m: &'m Builder, name: &str, engine: &Arc<Module>, die: u32) -> Self {
        let distance = DIE_CROSSING * die.abs_diff(home_die(m.library().target().dies()));
        let module = if distance == 0 { engine.clone() } else { far_end(m.library(), engine) };
        let reset = m.reset();
        m.use_reset(cross(reset, distance, &format!("{name}_reset")));
        let far = m.instance(name, &module, &[]);
        m.use_reset(reset);
        far.place_on(die);
        Self { name: name.to_owned(), far, distance }
    }

    /// Drives an input that is no part of a stream. It arrives late.
    pub fn connect(&self, port: &str, signal: Signal<'m>) {
        self.far.connect(port, cross(signal, self.distance, &format!("{}_{port}", self.name)));
    }

    /// An output that is no part of a stream, as late as it arrives here.
    pub fn output(&self, port: &str) -> Signal<'m> {
        cross(self.far.output(port), self.distance, &format!("{}_{port}", self.name))
    }

    /// Sends `stream` into the ports `name`.
    pub fn feed(&self, name: &str, stream: Stream<'m>) {
        if self.distance == 0 {
            return stream.feed(self.far, name);
        }
        let (push, data) = send(&format!("{}_{name}", self.name), stream, self.output(&format!("{name}_refund")));
        self.connect(&format!("{name}_push"), push);
        self.connect(&format!("{name}_data"), data);
    }

    /// The stream that leaves on the ports `name`.
    pub fn stream(&self, name: &str) -> Stream<'m> {
        if self.distance == 0 {
            return Stream::out_of(self.far, name);
        }
        let [push, data] = ["push", "data"].map(|part| self.output(&format!("{name}_{part}")));
        let (stream, refund) = receive(&format!("{}_{name}", self.name), push, data);
        self.connect(&format!("{name}_refund"), refund);
        stream
    }
}

fn cross<'m>(signal: Signal<'m>, distance: u32, name: &str) -> Signal<'m> {
    (1..=distance).fold(signal, |signal, hop| signal.reg().named(&format!("{name}_hop{hop}")).kept())
}

/// `engine`, with the queue or the credits for its end of each stream.
fn far_end(library: &Library, engine: &Arc<Module>) -> Arc<Module> {
    library.module(&format!("far_{}", engine.name), (), |m| {
        m.about(format!("One `{}` on another die, with the queues and the credits at its end.", engine.name));
        let inner = m.instance("engine", engine, &[]);
        for port in engine.ports.iter().filter(|port| port.name != Module::RESET) {
            let in_stream =
                port.name.rsplit_once('_').filter(|(name, _)| engine.port(&format!("{name}_ready")).is_some());
            match (in_stream, port.direction) {
                (None, Direction::Input) => inner.connect(&port.name, m.input(&port.name, port.width)),
                (None, Direction::Output) => m.output(&port.name, inner.output(&port.name)),
                (Some((name, "data")), Direction::Input) => {
                    let push = m.input(&format!("{name}_push"), 1);
                    let (stream, refund) = receive(name, push, m.input(&port.name, port.width));
                    stream.feed(inner, name);
                    m.output(&format!("{name}_refund"), refund);
                }
                (Some((name, "data")), Direction::Output) => {
                    let (push, data) = send(name, Stream::out_of(inner, name), m.input(&format!("{name}_refund"), 1));
                    m.output(&format!("{name}_push"), push);
                    m.output(&port.name, data);
                }
                (Some(_), _) => {}
            }
        }
    })
}

/// Queues what was sent, and returns it with a refund for each word that moves on.
fn receive<'m>(name: &str, push: Signal<'m>, data: Signal<'m>) -> (Stream<'m>, Signal<'m>) {
    let stream = fifo(&format!("{name}_queue"), DEPTH, push, data);
    (stream, stream.moves().delay_control(1))
}

/// Takes words while the far queue has room, and returns them registered.
fn send<'m>(name: &str, stream: Stream<'m>, refund: Signal<'m>) -> (Signal<'m>, Signal<'m>) {
    stream.ready.drive(credits(&format!("{name}_credits"), DEPTH, stream.moves(), refund));
    (stream.moves().delay_control(1), stream.data.reg())
}
