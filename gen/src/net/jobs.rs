//! The queue of frames to send: answers to what has come, and when there are none, the session's own news.

use super::frame::{BARE_PACKET, ECHO_WORD, EMPTY_PACKET, INDEX_BITS};
use super::protocol::{Call, hello};
use super::receiver::Received;
use super::replies::Replies;
use super::requests::SLOT_BITS;
use super::session::Session;
use crate::netlist::{Builder, Signal, Storage, bits_for};
use crate::stream::{Layout, Stream, fifo};

const DEPTH: u32 = 64;
/// Pings are kept in turn in this many pages, of which one is always free for the frame that is arriving.
const ECHO_PAGES: u32 = 8;

/// A job that has no flag is a status. Its `length` is that of its IP packet, and a ping's `tag` is its number.
pub fn layout() -> Layout {
    let flags = ["is_arp", "is_ping", "is_hello", "is_reply"].map(|name| (name, 1));
    Layout::packed([("peer", 96), ("tag", 32), ("length", 11)].into_iter().chain(flags))
}

/// What other parts need before the queue can be built.
pub struct Wires<'m> {
    /// The next reply becomes a job.
    pub sends: Signal<'m>,
    /// No job is waiting or under way.
    pub idle: Signal<'m>,
    /// The composer is done with a job, and with a ping.
    pub finishes: Signal<'m>,
    pub finishes_ping: Signal<'m>,
}

impl<'m> Wires<'m> {
    pub fn new(m: &'m Builder) -> Self {
        let [sends, idle, finishes, finishes_ping] =
            ["sends", "no_jobs", "finishes", "finishes_ping"].map(|name| m.wire(name, 1));
        Self { sends, idle, finishes, finishes_ping }
    }
}

pub struct Jobs<'m> {
    pub queue: Stream<'m>,
    /// A frame gets no answer, since a queue is full.
    pub no_room: Signal<'m>,
    /// Reads a word of the oldest ping from block RAM.
    pub echo: Box<dyn Fn(Signal<'m>) -> Signal<'m> + 'm>,
}

pub fn jobs<'m>(
    got: &Received<'m>,
    session: &Session<'m>,
    replies: &Replies<'m>,
    news: Signal<'m>,
    wires: &Wires<'m>,
) -> Jobs<'m> {
    let m = news.builder();
    let pending = m.register("pending", bits_for(DEPTH) + 1).reset_to(0);
    let [oldest, newest] =
        ["echo_oldest", "echo_newest"].map(|name| m.register(name, bits_for(ECHO_PAGES)).reset_to(0));
    let is_hello = got.calls(Call::Hello) | got.calls(Call::Open);
    let asks = (got.is_arp | got.is_ping | is_hello | got.calls(Call::Poll) | replies.again).named("asks");
    let has_room = !pending.msb() & !(got.is_ping & (*newest + 1).equals(*oldest).reg());
    let answers = (asks & has_room).named("answers");

    let echoes = m.ram("echoes", Storage::Block, newest.width() + INDEX_BITS, 64);
    echoes.write(got.words.is_from(ECHO_WORD).reg(), m.concat([*newest, got.words.index]).reg(), got.words.data.reg());
    newest.next_when(got.is_ping & has_room, *newest + 1);
    oldest.next_when(wires.finishes_ping, *oldest + 1);

    // The session's own jobs wait for an empty queue and a cycle on which no frame ends.
    let due = m.register("status_due", 1).reset_to(0);
    let may = wires.idle & !(got.is_arp | got.is_ping | got.is_call) & !session.changing;
    let reports = (may & *due).named("reports");
    wires.sends.drive(may & !*due & replies.waits);
    wires.idle.drive(pending.is_zero());
    due.set_clear(news.delay_control(1) & !session.changing, reports | session.changing);
    let is_own = (reports | wires.sends).delay_control(1).named("is_own");
    let pushes = answers | reports | wires.sends;
    pending.tally(pushes ^ wires.finishes, wires.finishes);

    let [is_arp, is_ping, is_hello] = [got.is_arp, got.is_ping, is_hello].map(Signal::reg);
    let is_reply = (replies.again | wires.sends).reg();
    let own_tag = replies.sent.reg_unless(*due);
    let tag = is_own.select(own_tag, is_ping.select(got.ping_id.resize(32), got.field("tag"))).reg();
    let flags = [("is_arp", is_arp), ("is_ping", is_ping), ("is_hello", is_hello), ("is_reply", is_reply)];
    let fixed = is_hello.select(m.constant(BARE_PACKET + u128::from(hello().width() / 8), 11), BARE_PACKET);
    let length = is_ping.select(got.length, is_arp.select(m.constant(EMPTY_PACKET, 11), fixed)).reg();
    let body = m.concat([replies.lengths.read(tag.bits(..SLOT_BITS)), m.zeros(3)]);
    let fields = [
        ("peer", is_own.select(session.peer, got.peer).reg()),
        ("tag", tag),
        ("length", length + is_reply.reg().select(body, 0)),
    ];
    let job = layout().pack(m, fields.into_iter().chain(flags.map(|(name, flag)| (name, flag.reg()))));
    Jobs {
        queue: fifo("jobs", DEPTH, pushes.delay_control(3), job.reg()),
        no_room: asks & !has_room,
        echo: Box::new(move |index| echoes.read(m.concat([*oldest, index]))),
    }
}
