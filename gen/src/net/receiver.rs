//! Takes frames from the MAC, back to back, and says what each is two cycles after it has ended.

use super::checksums::{self, Summed};
use super::frame::{self, BARE_PACKET, EMPTY_PACKET, ETHERNET_BYTES, HEAD_WORDS, INDEX_BITS, Words, swapped};
use super::protocol::{Call, Dropped, Identity, MAGIC, VERSION};
use crate::netlist::{Builder, Signal, Storage};

/// A frame that is for us and sound, or the reason why not. Each flag is high for one cycle.
pub struct Received<'m> {
    /// The words of every frame, before anything is known of it.
    pub words: Words<'m>,
    pub is_arp: Signal<'m>,
    pub is_ping: Signal<'m>,
    pub is_call: Signal<'m>,
    pub drops: Vec<(Dropped, Signal<'m>)>,
    /// The sender's [`frame::address`], the length of its IP packet, and a ping's number. They stay for 5 cycles.
    pub peer: Signal<'m>,
    pub length: Signal<'m>,
    pub ping_id: Signal<'m>,
    header: Signal<'m>,
}

impl<'m> Received<'m> {
    /// A field of a call, from the cycle after its word until 3 cycles after the flags.
    pub fn field(&self, name: &str) -> Signal<'m> {
        Call::layout().get(self.header, name)
    }

    /// The flag for one kind of call.
    pub fn calls(&self, kind: Call) -> Signal<'m> {
        self.is_call & self.field("kind").bits(..3).equals(kind as u128)
    }
}

/// The receiver of a card whose [`frame::address`] is `own`.
pub fn receive<'m>(m: &'m Builder, identity: &Identity, own: Signal<'m>) -> Received<'m> {
    let (words, ending) = arrivals(m);
    let summed = checksums::sum("rx_checksums", words);
    let (words, late) = (summed.words, summed.latency + 1);
    let word = |index| words.data.reg_when(words.is_at(index)).named(&format!("head{index}"));
    let head = m.vector((0..HEAD_WORDS).map(word)).named("head");
    let frame = Frame { head, own, size: ending.size.delay(late), marked: ending.marked.delay(late) };

    let (mut sound, mut drops) = (ending.ends.delay_control(late + 1).named("ended"), Vec::new());
    let faults = [frame.link_faults(), frame.packet_faults(&summed), frame.call_faults(identity)].concat();
    for (why, fault) in faults {
        let fault = fault.reg().named(&format!("is_{}", why.name()));
        drops.push((why, (sound & fault).delay_control(1)));
        sound = sound & !fault;
    }
    let flag = |name, is: Signal<'m>| (sound & is.reg()).delay_control(1).named(name);
    let kept = |name, value: Signal<'m>| value.reg().reg_when(sound).named(name);
    let sender = |arp, udp| frame.is_arp().select(frame::arp().get(head, arp), frame.get(udp));
    let peer = m.vector([sender("sender_mac", "from_mac"), sender("sender_ip", "from_ip"), frame.get("from_port")]);
    Received {
        words,
        is_arp: flag("got_arp", frame.is_arp()),
        is_ping: flag("got_ping", frame.carries(frame::ICMP)),
        is_call: flag("got_call", frame.carries(frame::UDP)),
        drops,
        peer: kept("caller", peer),
        length: kept("got_length", frame.length().bits(..11)),
        ping_id: kept("got_ping_id", frame::ping().get(head, "ping_id")),
        header: frame.get("header"),
    }
}

/// What is known with a frame's last word.
struct Ending<'m> {
    ends: Signal<'m>,
    /// Its bytes.
    size: Signal<'m>,
    /// The MAC found it bad, or bytes are missing before the last word.
    marked: Signal<'m>,
}

fn arrivals<'m>(m: &'m Builder) -> (Words<'m>, Ending<'m>) {
    let [data, keep, valid, last, user] = [("tdata", 64), ("tkeep", 8), ("tvalid", 1), ("tlast", 1), ("tuser", 1)]
        .map(|(name, width)| m.input(&format!("rx_axis_{name}"), width));
    let (data, keep, valid, last, user) = (data.reg(), keep.reg(), valid.delay_control(1), last.reg(), user.reg());
    let index = m.register("rx_index", INDEX_BITS).reset_to(0);
    index.count(valid & (last | !index.all()), last);
    let ragged = m.register("ragged", 1).reset_to(0);
    ragged.next_when(valid, !last & (*ragged | !keep.all()));
    let bytes = (0..8).rfold(m.constant(8, 4), |more, byte| keep.bit(byte).select(more, u128::from(byte)));
    let size = m.concat([*index, m.zeros(3)]).resize(12) + bytes.resize(12);
    (Words { valid, index: *index, data }, Ending { ends: valid & last, size, marked: user | *ragged })
}

/// A frame on the cycle after its last word. Fields beyond its end are those of an earlier one.
struct Frame<'m> {
    head: Signal<'m>,
    own: Signal<'m>,
    size: Signal<'m>,
    marked: Signal<'m>,
}

/// Reasons to drop a frame. The first that holds is counted, and each may take for granted that none before it does.
type Faults<'m> = Vec<(Dropped, Signal<'m>)>;

impl<'m> Frame<'m> {
    fn get(&self, name: &str) -> Signal<'m> {
        frame::udp().get(self.head, name)
    }

    fn is_ours(&self, address: Signal<'m>, part: &str) -> Signal<'m> {
        address.equals(frame::address().get(self.own, part))
    }

    fn is_arp(&self) -> Signal<'m> {
        self.get("ethertype").equals(frame::ARP)
    }

    fn is_ip(&self) -> Signal<'m> {
        self.get("ethertype").equals(frame::IPV4)
    }

    fn carries(&self, protocol: u128) -> Signal<'m> {
        self.is_ip() & self.get("ip_protocol").equals(protocol)
    }

    fn length(&self) -> Signal<'m> {
        swapped(self.get("ip_length"))
    }

    fn link_faults(&self) -> Faults<'m> {
        let (is_arp, arp) = (self.is_arp(), |name| frame::arp().get(self.head, name));
        let is_from_group = self.get("from_mac").bit(0);
        vec![
            (Dropped::Damaged, self.marked | self.size.less(ETHERNET_BYTES + EMPTY_PACKET) | is_from_group),
            (Dropped::Elsewhere, !self.is_ours(self.get("to_mac"), "mac") & !(is_arp & self.get("to_mac").all())),
            (Dropped::Elsewhere, !is_arp & !(self.is_ip() & self.get("ip_version").equals(frame::PLAIN_IPV4))),
            (Dropped::Elsewhere, is_arp & !arp("arp_kind").equals(frame::ARP_REQUEST)),
            (Dropped::Elsewhere, is_arp & !self.is_ours(arp("target_ip"), "ip")),
        ]
    }

    fn packet_faults(&self, summed: &Summed<'m>) -> Faults<'m> {
        let (is_udp, is_icmp, length) = (self.carries(frame::UDP), self.carries(frame::ICMP), self.length());
        let is_ping = is_icmp & frame::ping().get(self.head, "icmp_kind").equals(frame::ECHO_REQUEST);
        let has_no_checksum = is_udp & self.get("udp_checksum").is_zero();
        // The length comes words before the end of even the shortest frame.
        let [frame_bytes, content_bytes] =
            [length.bits(..12) + ETHERNET_BYTES, length - frame::IP_BYTES].map(Signal::reg);
        // The flag for more fragments, and the offset.
        let fragment = swapped(self.get("fragment")).bits(..14);
        let faults = [
            (Dropped::Damaged, !summed.ip.all().reg()),
            (Dropped::Elsewhere, !self.is_ours(self.get("to_ip"), "ip")),
            (Dropped::Fragmented, fragment.any()),
            (Dropped::NoRoom, length.greater(frame::LONGEST_PACKET)),
            (Dropped::Damaged, length.less(EMPTY_PACKET)),
            (Dropped::Damaged, self.size.less(frame_bytes)),
            (Dropped::Elsewhere, !is_udp & !is_icmp),
            (Dropped::Damaged, !summed.transport.all().reg() & !has_no_checksum),
            (Dropped::Damaged, is_udp & !swapped(self.get("udp_length")).equals(content_bytes)),
            (Dropped::Elsewhere, !is_ping & !(is_udp & self.is_ours(self.get("to_port"), "port"))),
        ];
        faults.map(|(why, fault)| (why, self.is_ip() & fault)).into()
    }

    fn call_faults(&self, identity: &Identity) -> Faults<'m> {
        let (m, length) = (self.head.builder(), self.length());
        let field = |name| Call::layout().get(self.get("header"), name);
        let is = |kind: Call| field("kind").equals(kind as u128);
        let beat = u128::from(identity.request_words());
        let is_whole = |eighths: u128| eighths.checked_sub(BARE_PACKET / 8).is_some_and(|words| words % beat == 0);
        let table: Vec<u128> = (0..1 << INDEX_BITS).map(|eighths| is_whole(eighths).into()).collect();
        let has_whole_beats = m.rom("whole_beats", Storage::Lut, 1, &table, length.bits(3..3 + INDEX_BITS))
            & length.bits(..3).equals(BARE_PACKET % 8);
        let faults = [
            length.less(BARE_PACKET),
            !field("magic").equals(u128::from(MAGIC)) | !field("kind").less(Call::ALL.len() as u128),
            !field("version").equals(u128::from(VERSION)) & !is(Call::Hello),
            (is(Call::Request) | is(Call::Pool)) & !has_whole_beats,
            is(Call::Request) & length.equals(BARE_PACKET),
            is(Call::Pool) & !field("place").less(u128::from(identity.places)),
        ];
        faults.map(|fault| (Dropped::Damaged, self.carries(frame::UDP) & fault)).into()
    }
}
