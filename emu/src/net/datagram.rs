//! The protocol's datagrams as bytes.

use std::sync::LazyLock;

use quantrtl_gen::net::protocol::{self, Answer, BODY_WORDS, Call, Dropped, HEADER_BYTES, Identity, MAGIC, VERSION};
use quantrtl_gen::stream::Layout;

/// The longest datagram.
pub const LONGEST: usize = HEADER_BYTES + 8 * BODY_WORDS as usize;

static CALL: LazyLock<Layout> = LazyLock::new(Call::layout);
static ANSWER: LazyLock<Layout> = LazyLock::new(Answer::layout);

/// The header of a client's datagram. `docs/protocol.md` says what each field means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the protocol's page describes them")]
pub struct Order {
    pub kind: Call,
    pub place: u16,
    pub session: u32,
    pub tag: u32,
    pub ack: u32,
    pub previous: u32,
    pub hash: u64,
}

/// The header of a card's datagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the protocol's page describes them")]
pub struct Status {
    pub kind: Answer,
    pub heard: u16,
    pub session: u32,
    pub tag: u32,
    pub taken: u32,
    pub sent: u32,
    pub held: u64,
}

impl Order {
    /// One with zeros in the other fields.
    pub fn new(kind: Call, session: u32, tag: u32) -> Self {
        Self { kind, place: 0, session, tag, ack: 0, previous: 0, hash: 0 }
    }

    /// The datagram with this header and `body`.
    pub fn encode(&self, body: &[u64]) -> Vec<u8> {
        let Self { kind, place, session, tag, ack, previous, hash } = *self;
        encode(&CALL, kind as u8, [place.into(), session.into(), tag.into(), ack.into(), previous.into(), hash], body)
    }

    /// The header and the body of a datagram, if a card would take it. It answers a hello of any version.
    pub fn decode(datagram: &[u8]) -> Option<(Self, &[u8])> {
        let (version, kind, [place, session, tag, ack, previous, hash], body) = decode(&CALL, datagram)?;
        let kind = *Call::ALL.get(usize::from(kind)).filter(|&&kind| version == VERSION || kind == Call::Hello)?;
        let [session, tag, ack, previous] = [session, tag, ack, previous].map(|field| field as u32);
        Some((Self { kind, place: place as u16, session, tag, ack, previous, hash }, body))
    }
}

impl Status {
    /// The datagram with this header and `body`.
    pub fn encode(&self, body: &[u64]) -> Vec<u8> {
        let Self { kind, heard, session, tag, taken, sent, held } = *self;
        encode(&ANSWER, kind as u8, [heard.into(), session.into(), tag.into(), taken.into(), sent.into(), held], body)
    }

    /// The header and the body of a card's datagram, if it is one of this version.
    pub fn decode(datagram: &[u8]) -> Option<(Self, &[u8])> {
        let (version, kind, [heard, session, tag, taken, sent, held], body) = decode(&ANSWER, datagram)?;
        let kind = Answer::ALL.into_iter().find(|&known| known as u8 == kind && version == VERSION)?;
        let [session, tag, taken, sent] = [session, tag, taken, sent].map(|field| field as u32);
        Some((Self { kind, heard: heard as u16, session, tag, taken, sent, held }, body))
    }
}

/// The version of a card's hello, if `datagram` is one and the version is not ours.
pub fn other_version(datagram: &[u8]) -> Option<u8> {
    let &[low, high, version, kind] = datagram.first_chunk()?;
    (u16::from_le_bytes([low, high]) == MAGIC && kind == Answer::Hello as u8 && version != VERSION).then_some(version)
}

/// Every field of a header is whole bytes, and they come in the order of its layout.
fn encode(layout: &Layout, kind: u8, rest: [u64; 6], body: &[u64]) -> Vec<u8> {
    let mut datagram = Vec::with_capacity(HEADER_BYTES + 8 * body.len());
    for (field, value) in layout.fields().iter().zip([MAGIC.into(), VERSION.into(), kind.into()].iter().chain(&rest)) {
        datagram.extend_from_slice(&u64::to_le_bytes(*value)[..field.width as usize / 8]);
    }
    datagram.extend(body.iter().flat_map(|word| word.to_le_bytes()));
    datagram
}

fn decode<'a>(layout: &Layout, datagram: &'a [u8]) -> Option<(u8, u8, [u64; 6], &'a [u8])> {
    let (header, body) = datagram.split_at_checked(HEADER_BYTES)?;
    let [magic, version, kind, rest @ ..]: [u64; 9] = std::array::from_fn(|index| {
        let field = &layout.fields()[index];
        let bytes = &header[field.low as usize / 8..][..field.width as usize / 8];
        bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte))
    });
    (magic == u64::from(MAGIC)).then_some((version as u8, kind as u8, rest, body))
}

/// The whole words of a body.
pub fn words(body: &[u8]) -> impl Iterator<Item = u64> {
    body.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word))
}

/// The body of a hello.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Greeting {
    /// What the card holds.
    pub identity: Identity,
    /// The most requests in flight.
    pub window: u32,
    /// The most bytes in a body.
    pub body_bytes: u32,
    /// How many frames it has dropped, for each of [`Dropped::ALL`].
    pub dropped: [u32; 4],
}

impl Greeting {
    pub(super) fn encode(identity: &Identity, dropped: [u32; 4]) -> Vec<u64> {
        let counts = Dropped::ALL.map(|why| (why.name(), dropped[why as usize].into()));
        protocol::hello().encode(identity.fields().into_iter().chain(counts)).into_vec()
    }

    /// The hello in `body`, if it is long enough.
    pub fn decode(body: &[u8]) -> Option<Self> {
        let layout = protocol::hello();
        let words: Vec<_> = words(body.get(..layout.width() as usize / 8)?).collect();
        let field = |name| layout.field(name).read(&words);
        let [request_bits, reply_bits, window, places, body_bytes] =
            ["request_bits", "reply_bits", "window", "places", "body_bytes"].map(|name| field(name) as u32);
        let (design, name) = (field("design") as u64, field("name").to_le_bytes());
        let identity = Identity { design, name, request_bits, reply_bits, places };
        Some(Self { identity, window, body_bytes, dropped: Dropped::ALL.map(|why| field(why.name()) as u32) })
    }
}
