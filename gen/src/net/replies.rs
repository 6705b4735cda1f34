//! Gathers the kernel's beats into numbered replies, and keeps each until the client has acknowledged it.
//!
//! A reply that is not full goes out only when all before it are acknowledged (Nagle's rule, RFC 896). So a lone
//! result leaves at once, a busy kernel fills its datagrams, and neither needs a timer.

use super::crossing;
use super::frame::INDEX_BITS;
use super::protocol::{Call, Identity};
use super::receiver::Received;
use super::requests::SLOT_BITS;
use super::session::Session;
use crate::netlist::{Ram, Signal, Storage};

pub struct Replies<'m> {
    /// How many have been sent, which is the tag of the next.
    pub sent: Signal<'m>,
    /// Whether any has.
    pub any_sent: Signal<'m>,
    /// The next one is ready.
    pub waits: Signal<'m>,
    /// The client asks again for one that is here.
    pub again: Signal<'m>,
    /// The words in each slot, and how many they are.
    pub bodies: Ram<'m>,
    pub lengths: Ram<'m>,
}

/// `sends` takes the next reply. No slot is given up unless `unread` says that nothing is about to read one.
pub fn replies<'m>(
    got: &Received<'m>,
    session: &Session<'m>,
    identity: &Identity,
    sends: Signal<'m>,
    unread: Signal<'m>,
) -> Replies<'m> {
    let m = sends.builder();
    let [made, acked, freed] = ["made", "acked", "freed"].map(|name| m.register(name, SLOT_BITS + 1).reset_to(0));
    let (sent, any_sent) = (m.register("sent", 32).reset_to(0), m.register("any_sent", 1).reset_to(0));
    sent.next_when(sends, *sent + 1);
    any_sent.next(*any_sent | sends);

    // How far a number is behind `sent`, and whether that is no further than `acked`.
    let unacknowledged = (sent.bits(..=SLOT_BITS) - *acked).reg().named("unacknowledged");
    let behind = |name| (*sent - got.field(name)).reg();
    let is_recent = |gap: Signal<'m>| {
        gap.bits(SLOT_BITS + 1..).is_zero().reg() & !unacknowledged.less(gap.bits(..=SLOT_BITS)).reg()
    };
    let acknowledges = got.is_call & !got.calls(Call::Hello) & !got.calls(Call::Open) & session.is_ours;
    acked.next_when(acknowledges & is_recent(behind("ack")), got.field("ack").bits(..=SLOT_BITS));
    freed.next_when(unread, *acked);
    let asked = behind("tag");
    let again = got.calls(Call::Again) & session.is_ours & is_recent(asked) & asked.any().reg();

    // A word's highest bit ends a beat.
    let words = crossing::read_end(m, "reply", 65);
    let fill = m.register("fill", INDEX_BITS).reset_to(0);
    let (is_full, is_whole) =
        (fill.equals(u128::from(identity.full_reply_words())), m.register("is_whole", 1).reset_to(0));
    let closes = (is_full | *is_whole & !words.valid & made.equals(*acked).reg()).named("closes");
    words.ready.drive(!is_full & (!closes & !(*made - *freed).msb()).reg());
    fill.count(closes | words.moves(), closes);
    is_whole.next_when(closes | words.moves(), !closes & words.data.msb());
    made.next_when(closes, *made + 1);

    let slot = made.bits(..SLOT_BITS);
    let bodies = m.ram("replies", Storage::Block, SLOT_BITS + INDEX_BITS, 64);
    bodies.write(words.moves().reg(), m.concat([slot, *fill]).reg(), words.data.bits(..64).reg());
    let lengths = m.ram("reply_lengths", Storage::Lut, SLOT_BITS, INDEX_BITS);
    lengths.write(closes, slot, *fill);
    let waits = !made.equals(sent.bits(..=SLOT_BITS));
    Replies { sent: *sent, any_sent: *any_sent, waits, again, bodies, lengths }
}
