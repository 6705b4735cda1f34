//! Holds each frame until its checksums are known, and then gives it to the MAC without a gap.

use super::checksums;
use super::composer::Composed;
use super::frame::{self, Words};
use crate::netlist::{Signal, bits_for};
use crate::stream::{Field, Layout, Stream, fifo};

/// Words in the queue. A frame is begun only while half are free, which is more than the longest takes.
const WORDS: u32 = 512;
/// More than the frames that can then be in it, of 8 words each.
const FRAMES: u32 = 64;

/// Adds the ports `tx_axis_*`, and returns whether another frame may be begun.
pub fn send<'m>(composed: &Composed<'m>) -> Signal<'m> {
    let m = composed.last.builder();
    let summed = checksums::sum("tx_checksums", composed.words);
    let Words { valid, data, .. } = summed.words;
    let [last, last_byte, is_ping, is_udp] =
        [composed.last, composed.last_byte, composed.is_ping, composed.is_udp].map(|it| it.delay(summed.latency));

    // In UDP, a checksum of zero means that there is none.
    let transport = !summed.transport | (is_udp & summed.transport.all()).repeat(16);
    let sums = fifo("tx_sums", FRAMES, (valid & last).delay_control(1), m.concat([transport, !summed.ip]).reg());
    let (ip, transport) = (sums.data.bits(..16), sums.data.bits(16..));
    let (udp, ping) = (frame::udp(), frame::ping());
    let checksums: [(&Field, _, _); 3] = [
        (udp.field("ip_checksum"), is_ping | is_udp, ip),
        (udp.field("udp_checksum"), is_udp, transport),
        (ping.field("icmp_checksum"), is_ping, transport),
    ];

    let marks =
        checksums.map(|(field, applies, _)| (field.name.as_str(), applies & summed.words.is_at(field.low / 64)));
    let (layout, word) =
        Layout::bundle(m, [("data", data), ("last", last), ("last_byte", last_byte)].into_iter().chain(marks));
    let words = queue(valid, word);
    let get = |name: &str| layout.get(words.data, name);
    let data = checksums.iter().fold(get("data"), |data, (field, _, sum)| {
        data | get(&field.name).select(*sum, 0).resize(64) << (field.low % 64)
    });

    let ready = Stream::new("tx", words.valid & sums.valid, m.concat([get("last"), get("last_byte"), data]));
    words.ready.drive(ready.ready & sums.valid);
    sums.ready.drive(ready.moves() & get("last"));
    let keep = |word: Signal<'m>| m.vector((0..8).map(|byte| !word.msb() | !word.bits(64..67).less(byte)));
    let out = ready.map(|word| m.concat([word.msb(), keep(word), word.bits(..64)])).buffered("tx");
    m.output("tx_axis_tdata", out.data.bits(..64));
    m.output("tx_axis_tkeep", out.data.bits(64..72));
    m.output("tx_axis_tvalid", out.valid);
    m.output("tx_axis_tlast", out.data.msb());
    out.ready.drive(m.input("tx_axis_tready", 1));

    let used = m.register("tx_used", bits_for(WORDS)).reset_to(0);
    let (more, fewer) = (composed.words.valid, words.moves().delay_control(1));
    used.tally(more ^ fewer, fewer);
    !used.msb()
}

/// The queue of words. It is a unit, so that the mapper does not relax its paths to the depth of the protocol's.
fn queue<'m>(push: Signal<'m>, word: Signal<'m>) -> Stream<'m> {
    let (m, width) = (push.builder(), word.width());
    let module = m.library().module("tx_queue", (), |m| {
        m.about("Frames that wait for their checksums, or for the MAC.");
        m.mark_unit();
        fifo("queue", WORDS, m.input("push", 1), m.input("word", width)).output("out");
    });
    Stream::out_of(m.instance("tx_words", &module, &[("push", push), ("word", word)]), "out")
}
