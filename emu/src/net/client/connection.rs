//! One card: its hello, and our sessions on it.

use std::time::Duration;

use quantrtl_gen::design::Design;
use quantrtl_gen::net::protocol::{self, Answer, Call, WINDOW};

use super::Wire;
use super::exchange::Exchange;
use super::pages::Places;
use crate::bench::Beats;
use crate::host::{Link, LinkError};
use crate::net::datagram::{self, LONGEST};
use crate::net::{Greeting, NetError, Order, Status};

/// In units of [`Wire::FIRST_WAIT`]: the longest wait between two tries, and the silence after which a card, or the
/// client that is using one, counts as gone.
const LONGEST_WAIT: u32 = 64;
const GONE: u32 = 3000;
/// The most times that an exchange starts again because its session has ended.
const RESTARTS: usize = 3;

/// A [`Link`] to one card. Each exchange is a session of its own.
pub struct Connection<W> {
    pub(super) line: Line<W>,
    pub(super) greeting: Greeting,
    pub(super) places: Places,
    pub(super) loads_pool: Option<fn(&[u64]) -> bool>,
    /// Our latest session, which is odd.
    pub(super) session: u32,
    /// The card's latest hello, and since when its session has heard nothing.
    seen: (Status, Duration),
}

/// A wire, and the timing of tries on it.
pub(super) struct Line<W> {
    pub wire: W,
    /// The tag of the latest hello, open or poll. They count up from 1.
    pub asked: u32,
    wait: Duration,
    /// The time spent in vain since the card was last heard. Time in which we did not listen does not count.
    silence: Duration,
}

impl<W: Wire> Line<W> {
    /// Sends a call that the card will answer under its tag.
    pub fn ask(&mut self, order: Order) -> Result<(), NetError> {
        self.asked += 1;
        Ok(self.wire.send(&Order { tag: self.asked, ..order }.encode(&[]))?)
    }

    /// The card's next datagram, or `None` if it is time to ask. Each wait is longer, until [`Self::hurry`].
    pub fn listen<'a>(&mut self, buffer: &'a mut [u8]) -> Result<Option<(Status, &'a [u8])>, NetError> {
        let received = self.wire.receive(buffer, self.wait)?.map(|length| &buffer[..length]);
        if let Some(version) = received.and_then(datagram::other_version) {
            return Err(NetError::OtherVersion(version));
        }
        let answer = received.and_then(Status::decode);
        if answer.is_some() {
            self.silence = Duration::ZERO;
        } else {
            self.silence += self.wait;
            self.wait = (2 * self.wait).min(LONGEST_WAIT * W::FIRST_WAIT);
        }
        if self.silence > GONE * W::FIRST_WAIT { Err(NetError::Silent(self.silence)) } else { Ok(answer) }
    }

    pub fn hurry(&mut self) {
        self.wait = W::FIRST_WAIT;
    }

    /// Sends a hello or an open until it is answered, and refuses a card of another design.
    fn greet(&mut self, order: Order) -> Result<(Status, Greeting), NetError> {
        let (mut buffer, before) = ([0; LONGEST], self.asked);
        self.hurry();
        self.ask(order)?;
        let (status, greeting) = loop {
            match self.listen(&mut buffer)? {
                Some((status, body)) if status.kind == Answer::Hello && status.tag > before => {
                    break (status, Greeting::decode(body).ok_or(NetError::Nonsense("sent half a hello"))?);
                }
                Some(_) => {}
                None => self.ask(order)?,
            }
        };
        let Greeting { identity, window, body_bytes, .. } = &greeting;
        if identity.design != order.hash {
            let name = identity.name.split(|&byte| byte == 0).next().unwrap_or_default().escape_ascii().to_string();
            return Err(NetError::OtherDesign { name, theirs: identity.design, ours: order.hash });
        }
        let beat = identity.request_words().max(identity.reply_words());
        if *window != WINDOW || !(beat..=protocol::BODY_WORDS).contains(&(body_bytes / 8)) {
            return Err(NetError::Nonsense("has limits that the protocol does not allow"));
        }
        Ok((status, greeting))
    }
}

impl<W: Wire> Connection<W> {
    /// Greets the card on `wire`, which must hold `design`. No two clients of a card should have `seed`s that are close.
    pub fn new(wire: W, design: &Design, seed: u32) -> Result<Self, NetError> {
        let mut line = Line { wire, asked: 0, wait: W::FIRST_WAIT, silence: Duration::ZERO };
        let (status, greeting) =
            line.greet(Order { hash: protocol::design_hash(design), ..Order::new(Call::Hello, 0, 0) })?;
        let (seen, places) = ((status, line.wire.now()), Places::default());
        Ok(Self { line, greeting, places, loads_pool: design.loads_pool(), session: seed | 1, seen })
    }

    /// Its wire.
    pub fn wire(&mut self) -> &mut W {
        &mut self.line.wire
    }

    /// Asks the card for its hello.
    pub fn hello(&mut self) -> Result<&Greeting, NetError> {
        self.greet(Order::new(Call::Hello, 0, 0)).map(|()| &self.greeting)
    }

    fn greet(&mut self, order: Order) -> Result<(), NetError> {
        let (status, greeting) = self.line.greet(Order { hash: self.greeting.identity.design, ..order })?;
        let (before, since) = self.seen;
        let is_quiet = (before.session, before.heard) == (status.session, status.heard);
        (self.seen, self.greeting) = ((status, if is_quiet { since } else { self.line.wire.now() }), greeting);
        Ok(())
    }

    /// Whether no other client is using the card. It asks the card only if one was.
    pub(super) fn is_free(&mut self) -> Result<bool, NetError> {
        let is_unused = |card: &Self| card.seen.0.session.is_multiple_of(2) || card.seen.0.session == card.session;
        if !is_unused(self) {
            self.hello()?;
        }
        Ok(is_unused(self) || self.line.wire.now() - self.seen.1 > GONE * W::FIRST_WAIT)
    }

    fn open(&mut self) -> Result<(), NetError> {
        let session = self.session.wrapping_add(2);
        // An open fails only if the session has changed since we saw it, and then tells us the new one.
        for _ in 0..RESTARTS {
            if !self.is_free()? {
                break;
            }
            self.greet(Order { previous: self.seen.0.session, ..Order::new(Call::Open, session, 0) })?;
            if self.seen.0.session == session {
                self.session = session;
                return Ok(());
            }
        }
        Err(NetError::Busy)
    }

    /// Ends our session, if it is the card's, so that another client need not wait.
    pub fn release(&mut self) -> Result<(), NetError> {
        if self.seen.0.session != self.session {
            return Ok(());
        }
        self.greet(Order { previous: self.session, ..Order::new(Call::Open, self.session.wrapping_add(1), 0) })
    }

    /// [`Link::exchange`], with its own kind of error.
    pub(super) fn carry(&mut self, requests: &Beats, replies: usize, patience: u64) -> Result<Beats, NetError> {
        let mut restarts = 0..RESTARTS;
        loop {
            self.open()?;
            match Exchange::new(self, requests)?.run(replies, patience) {
                Err(NetError::Displaced) if restarts.next().is_some() => {}
                ending => return ending,
            }
        }
    }
}

impl<W: Wire> Link for Connection<W> {
    fn exchange(&mut self, requests: Beats, replies: usize, patience: u64) -> Result<Beats, LinkError> {
        Ok(self.carry(&requests, replies, patience)?)
    }
}
