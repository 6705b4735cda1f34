//! One session: it keeps the card's window full, and repairs what the network loses.
//!
//! No clock decides what is lost. The client polls when it sees a gap or hears nothing, and the answer to a poll shows
//! what became of all that was sent before it. So a slow kernel is never sent the same request twice.

use std::borrow::Cow;
use std::time::Duration;

use quantrtl_gen::net::protocol::{Answer, Call, STATUS_EVERY, WINDOW};

use super::pages::{self, Page, Piece};
use super::{Connection, Wire};
use crate::bench::Beats;
use crate::net::datagram::{self, LONGEST};
use crate::net::{NetError, Order, Status};

/// A kernel has hung if it moves no beat for its patience, and for this many of [`Wire::FIRST_WAIT`] besides.
const HUNG: u32 = 10_000;

/// What is known of a request, and of a reply, whose tags pick this slot. Tries are dated by the latest poll before.
#[derive(Clone, Default)]
struct Slot {
    request_tried: u32,
    piece: Option<Piece>,
    reply_tried: u32,
    /// A reply that has overtaken another.
    early: Option<Vec<u8>>,
}

pub struct Exchange<'a, W> {
    card: &'a mut Connection<W>,
    requests: Cow<'a, [u64]>,
    pages: Vec<Page>,
    slots: Vec<Slot>,
    replies: Vec<u64>,
    /// Counts of requests: that we have sent, and that the card has taken.
    next: u32,
    taken: u32,
    /// Counts of replies: that the card has sent, that we have in order, and that we have said so of.
    sent: u32,
    received: u32,
    acked: u32,
    /// The tag of the open, and of the latest poll that has been answered.
    opened: u32,
    answered: u32,
}

impl<'a, W: Wire> Exchange<'a, W> {
    /// On a session that has just been opened.
    pub fn new(card: &'a mut Connection<W>, beats: &'a Beats) -> Result<Self, NetError> {
        let identity = &card.greeting.identity;
        let (bits, words) = (identity.request_bits as usize, identity.request_words() as usize);
        if beats.width() > bits {
            return Err(NetError::Nonsense("takes narrower beats than the design has"));
        }
        let requests = beats.padded_to(words);
        let loads_pool = card.loads_pool.filter(|_| identity.places > 0);
        let loads: Vec<_> = beats.words().map(|beat| loads_pool.is_some_and(|loads| loads(beat))).collect();
        let pages = pages::cut(&loads, words, card.greeting.body_bytes as usize / 8 / words);
        let (slots, opened) = (vec![Slot::default(); WINDOW as usize], card.line.asked);
        let [next, taken, sent, received, acked] = [0; 5];
        let replies = Vec::new();
        Ok(Self { card, requests, pages, slots, replies, next, taken, sent, received, acked, opened, answered: opened })
    }

    /// The first `count` beats of the kernel.
    pub fn run(mut self, count: usize, patience: u64) -> Result<Beats, NetError> {
        let identity = &self.card.greeting.identity;
        let (bits, words) = (identity.reply_bits as usize, identity.reply_words() as usize);
        let patience = Duration::from_secs_f64(patience as f64 / self.card.line.wire.kernel_hertz() as f64);
        let limit = patience + HUNG * W::FIRST_WAIT;
        let (mut buffer, mut moved) = ([0; LONGEST], self.card.line.wire.now());
        self.replies.reserve(count * words);
        self.card.line.hurry();
        while self.replies.len() < count * words {
            self.send_what_fits()?;
            let before = (self.taken, self.received);
            match self.card.line.listen(&mut buffer)? {
                Some((status, body)) => self.hear(status, body)?,
                None => self.poll()?,
            }
            if before != (self.taken, self.received) {
                self.card.line.hurry();
                moved = self.card.line.wire.now();
            } else if self.card.line.wire.now() - moved > limit {
                return Err(NetError::Hung(limit));
            }
        }
        self.replies.truncate(count * words);
        Ok(Beats::from_words(bits, self.replies))
    }

    fn slot(&mut self, tag: u32) -> &mut Slot {
        &mut self.slots[(tag % WINDOW) as usize]
    }

    fn order(&mut self, kind: Call, tag: u32) -> Order {
        self.acked = self.received;
        Order { ack: self.received, ..Order::new(kind, self.card.session, tag) }
    }

    fn call(&mut self, kind: Call, tag: u32) -> Result<(), NetError> {
        let datagram = self.order(kind, tag).encode(&[]);
        Ok(self.card.line.wire.send(&datagram)?)
    }

    fn poll(&mut self) -> Result<(), NetError> {
        let order = self.order(Call::Poll, 0);
        self.card.line.ask(order)
    }

    fn send_what_fits(&mut self) -> Result<(), NetError> {
        while let Some(page) = self.pages.get(self.next as usize).filter(|_| self.next < self.taken + WINDOW) {
            let places = self.card.greeting.identity.places as usize;
            let piece = page.is_pool.then(|| self.card.places.name(&self.requests[page.words.clone()], places));
            self.slot(self.next).piece = piece;
            self.send(self.next)?;
            self.next += 1;
        }
        // The card holds back a short reply until all before it are acknowledged.
        if self.acked < self.received && (self.received == self.sent || self.received - self.acked >= STATUS_EVERY) {
            self.call(Call::Ack, 0)?;
        }
        Ok(())
    }

    fn send(&mut self, tag: u32) -> Result<(), NetError> {
        self.slot(tag).request_tried = self.card.line.asked;
        let (order, piece) = (self.order(Call::Request, tag), self.slot(tag).piece);
        let body = &self.requests[self.pages[tag as usize].words.clone()];
        let datagram = match piece {
            None => order.encode(body),
            Some(Piece { place, hash, is_there }) => {
                Order { kind: Call::Pool, place, hash, ..order }.encode(if is_there { &[] } else { body })
            }
        };
        Ok(self.card.line.wire.send(&datagram)?)
    }

    fn hear(&mut self, status: Status, body: &[u8]) -> Result<(), NetError> {
        let is_answer = matches!(status.kind, Answer::Status | Answer::Want)
            && (self.answered + 1..=self.card.line.asked).contains(&status.tag);
        if status.session != self.card.session {
            return if is_answer && status.tag > self.opened { Err(NetError::Displaced) } else { Ok(()) };
        }
        if status.taken > self.next || status.sent > self.received + WINDOW {
            return Err(NetError::Nonsense("counts more than it can have had"));
        }
        (self.taken, self.sent) = (self.taken.max(status.taken), self.sent.max(status.sent));
        if status.kind == Answer::Reply && (self.received..self.sent).contains(&status.tag) {
            self.keep(status.tag, body);
        }
        if status.kind == Answer::Want && status.taken == self.taken && self.taken < self.next {
            self.supply()?;
        }
        if is_answer {
            self.answered = status.tag;
            self.repair(status)?;
        }
        // Seen from the next request on, the held ones should be one run.
        let held = status.held.rotate_right(status.taken % WINDOW);
        let has_gap = held & held.wrapping_add(1) != 0 || self.received < self.sent;
        if has_gap && self.answered == self.card.line.asked { self.poll() } else { Ok(()) }
    }

    fn keep(&mut self, tag: u32, body: &[u8]) {
        self.slot(tag).early = Some(body.to_vec());
        while let Some(body) = self.slot(self.received).early.take() {
            self.replies.extend(datagram::words(&body));
            self.slot(self.received).reply_tried = 0;
            self.received += 1;
        }
    }

    /// Sends the beats of the pool that the card lacks.
    fn supply(&mut self) -> Result<(), NetError> {
        let Some(piece) = self.slot(self.taken).piece.as_mut().filter(|piece| piece.is_there) else { return Ok(()) };
        piece.is_there = false;
        self.card.places.is_cold = true;
        self.send(self.taken)
    }

    /// Tries again all that was tried before the poll that `status` answers, and has not arrived.
    fn repair(&mut self, status: Status) -> Result<(), NetError> {
        for tag in self.taken..self.next.min(status.taken + WINDOW) {
            if status.held >> (tag % WINDOW) & 1 == 0 && self.slot(tag).request_tried < status.tag {
                self.card.line.hurry();
                self.send(tag)?;
            }
        }
        for tag in self.received..status.sent {
            if self.slot(tag).early.is_none() && self.slot(tag).reply_tried < status.tag {
                self.slot(tag).reply_tried = self.card.line.asked;
                self.card.line.hurry();
                self.call(Call::Again, tag)?;
            }
        }
        Ok(())
    }
}
