//! The card's side of the protocol in software, for a card without a clock. It has the netlist's limits, and where the
//! netlist has a kernel it has two queues of bounded length.

use std::collections::VecDeque;
use std::net::SocketAddrV4;

use quantrtl_gen::net::protocol::{Answer, Call, Dropped, Identity, STATUS_EVERY, WINDOW};

use super::Port;
use crate::net::datagram::{self, LONGEST};
use crate::net::udp::Outbox;
use crate::net::{Greeting, Order, Status};

/// Words in the queue to the kernel, or from it, beyond which no more are let in.
const QUEUE: usize = 1 << 16;

pub struct State<'a> {
    port: &'a Port,
    outbox: Outbox,
    identity: Identity,
    dropped: [u32; 4],
    heard: u16,
    /// For each place, a hash and its words.
    pools: Vec<Option<(u64, Vec<u64>)>>,
    /// Counts the sessions.
    epoch: u64,
    session: Session,
}

#[derive(Default)]
struct Session {
    number: u32,
    client: Option<SocketAddrV4>,
    taken: u32,
    /// The requests that wait, by their slots, and a bit for each.
    slots: Vec<Option<(Order, Vec<u64>)>>,
    held: u64,
    expected: u32,
    lacking: bool,
    to_kernel: Vec<u64>,
    from_kernel: VecDeque<u64>,
    sent: u32,
    /// The replies that are not acknowledged, the latest last.
    kept: VecDeque<Vec<u64>>,
}

impl<'a> State<'a> {
    pub fn new(port: &'a Port, identity: Identity) -> Self {
        let pools = vec![None; identity.places as usize];
        Self {
            port,
            outbox: Outbox::default(),
            identity,
            dropped: [0; 4],
            heard: 0,
            pools,
            epoch: 0,
            session: Session::default(),
        }
    }

    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// Whether the kernel may make more replies.
    pub fn has_room(&self) -> bool {
        self.session.from_kernel.len() < QUEUE
    }

    /// Whether the kernel may have something to do.
    pub fn has_work(&self) -> bool {
        self.has_room() && (!self.session.to_kernel.is_empty() || !self.session.from_kernel.is_empty())
    }

    /// Puts all beats for the kernel in `requests`, in place of what is there.
    pub fn take(&mut self, requests: &mut Vec<u64>) {
        requests.clear();
        std::mem::swap(requests, &mut self.session.to_kernel);
        self.feed(false);
    }

    /// Takes beats from the kernel.
    pub fn give(&mut self, replies: &[u64]) {
        self.session.from_kernel.extend(replies);
        self.reply();
    }

    pub fn hear(&mut self, datagram: &[u8], from: SocketAddrV4) {
        if let Err(why) = self.obey(datagram, from) {
            self.dropped[why as usize] = self.dropped[why as usize].wrapping_add(1);
        }
        self.reply();
    }

    /// Sends all that it has had to say.
    pub fn flush(&mut self) {
        self.port.flush(&mut self.outbox);
    }

    fn obey(&mut self, datagram: &[u8], from: SocketAddrV4) -> Result<(), Dropped> {
        if datagram.len() > LONGEST + 2 {
            return Err(Dropped::NoRoom);
        }
        let (order, body) =
            Order::decode(datagram).filter(|(order, body)| self.is_sound(order, body)).ok_or(Dropped::Damaged)?;
        let session = &mut self.session;
        let is_ours = order.session == session.number && order.session % 2 == 1;
        self.heard = self.heard.wrapping_add(is_ours.into());
        let behind = |number: u32| session.sent.wrapping_sub(number) as usize;
        let (unacknowledged, asked) = (behind(order.ack), behind(order.tag));
        if is_ours && !matches!(order.kind, Call::Hello | Call::Open) {
            session.kept.drain(..session.kept.len().saturating_sub(unacknowledged));
        }
        match order.kind {
            Call::Hello | Call::Open => self.greet(order, from),
            Call::Poll => self.report(order.tag, from),
            _ if !is_ours => return Err(Dropped::Elsewhere),
            Call::Request | Call::Pool => self.hold(order, body)?,
            Call::Again if (1..=session.kept.len()).contains(&asked) => self.send_reply(order.tag, from),
            Call::Again | Call::Ack => {}
        }
        Ok(())
    }

    fn is_sound(&self, order: &Order, body: &[u8]) -> bool {
        let is_whole = body.len().is_multiple_of(8 * self.identity.request_words() as usize);
        match order.kind {
            Call::Request => is_whole && !body.is_empty(),
            Call::Pool => is_whole && usize::from(order.place) < self.pools.len(),
            _ => true,
        }
    }

    fn greet(&mut self, order: Order, from: SocketAddrV4) {
        let Order { kind, session: number, previous, hash, .. } = order;
        if kind == Call::Open && previous == self.session.number && number != previous && hash == self.identity.design {
            self.session =
                Session { number, client: Some(from), slots: vec![None; WINDOW as usize], ..Session::default() };
            self.epoch += 1;
        }
        self.send(Answer::Hello, order.tag, &Greeting::encode(&self.identity, self.dropped), from);
    }

    fn hold(&mut self, order: Order, body: &[u8]) -> Result<(), Dropped> {
        let (session, slot) = (&mut self.session, order.tag % WINDOW);
        let ahead = order.tag.wrapping_sub(session.taken).cast_signed();
        if ahead >= WINDOW.cast_signed() {
            return Err(Dropped::NoRoom);
        }
        if ahead >= 0 && session.slots[slot as usize].is_none() {
            session.slots[slot as usize] = Some((order, datagram::words(body).collect()));
            session.held |= 1 << slot;
            let leaves_gap = std::mem::replace(&mut session.expected, (slot + 1) % WINDOW) != slot;
            self.feed(leaves_gap);
        }
        Ok(())
    }

    /// Queues the requests whose turn it is for the kernel, and tells the client if there is `news` or this makes some.
    fn feed(&mut self, mut news: bool) {
        let session = &mut self.session;
        while session.to_kernel.len() < QUEUE && session.held >> (session.taken % WINDOW) & 1 == 1 {
            let slot = session.taken % WINDOW;
            let (order, body) = session.slots[slot as usize].take().expect("a slot that is held has a request");
            session.held &= !(1 << slot);
            let piece = self.pools.get_mut(usize::from(order.place)).filter(|_| order.kind == Call::Pool);
            let words = match piece {
                None => Some(&body),
                Some(piece) if !body.is_empty() => Some(&piece.insert((order.hash, body)).1),
                Some(piece) => piece.as_ref().filter(|(hash, _)| *hash == order.hash).map(|(_, words)| words),
            };
            session.to_kernel.extend_from_slice(words.map_or(&[], Vec::as_slice));
            session.lacking = words.is_none();
            session.taken = session.taken.wrapping_add(words.is_some().into());
            news |= session.lacking || session.taken.is_multiple_of(STATUS_EVERY);
        }
        if let Some(client) = session.client.filter(|_| news) {
            self.report(0, client);
        }
    }

    /// Sends the replies that are full, and a short one if all before it are acknowledged.
    fn reply(&mut self) {
        let full = self.identity.full_reply_words() as usize;
        while let Session { client: Some(client), from_kernel, kept, sent, .. } = &mut self.session
            && kept.len() < WINDOW as usize
            && from_kernel.len() >= if kept.is_empty() { 1 } else { full }
        {
            kept.push_back(from_kernel.drain(..full.min(from_kernel.len())).collect());
            let (tag, client) = (std::mem::replace(sent, sent.wrapping_add(1)), *client);
            self.send_reply(tag, client);
        }
    }

    fn send_reply(&mut self, tag: u32, to: SocketAddrV4) {
        let Session { kept, sent, .. } = &self.session;
        let datagram = self.status(Answer::Reply, tag).encode(&kept[kept.len() - sent.wrapping_sub(tag) as usize]);
        self.port.send(&mut self.outbox, &datagram, to);
    }

    fn report(&mut self, tag: u32, to: SocketAddrV4) {
        self.send(if self.session.lacking { Answer::Want } else { Answer::Status }, tag, &[], to);
    }

    fn send(&mut self, kind: Answer, tag: u32, body: &[u64], to: SocketAddrV4) {
        let datagram = self.status(kind, tag).encode(body);
        self.port.send(&mut self.outbox, &datagram, to);
    }

    fn status(&self, kind: Answer, tag: u32) -> Status {
        let Session { number: session, taken, sent, held, .. } = self.session;
        Status { kind, heard: self.heard, session, tag, taken, sent, held }
    }
}
