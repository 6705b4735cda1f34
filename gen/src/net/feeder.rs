//! Hands the next request's beats to the kernel: its own, or those of the pool that it names.

use super::crossing;
use super::frame::INDEX_BITS;
use crate::netlist::{Signal, Storage};

/// The request whose turn it is. All of this is a cycle old.
pub struct Request<'m> {
    /// Whether it has come.
    pub waits: Signal<'m>,
    /// The words of its body, which are none if it only names a pool.
    pub words: Signal<'m>,
    pub is_pool: Signal<'m>,
    /// Where its pool is kept. A card without pools gives this no bits.
    pub place: Signal<'m>,
    pub hash: Signal<'m>,
}

/// What becomes of it. Each flag is high for one cycle.
pub struct Fed<'m> {
    pub starts: Signal<'m>,
    /// Its last word has been read.
    pub takes: Signal<'m>,
    /// It names a pool that is not here, and is given up.
    pub lacks: Signal<'m>,
}

const READ: u32 = Storage::Block.latency();

/// `body` reads a word of the request from block RAM.
pub fn feed<'m>(request: &Request<'m>, body: impl FnOnce(Signal<'m>) -> Signal<'m>, power_up: Signal<'m>) -> Fed<'m> {
    let m = power_up.builder();
    let (idle, running) = (m.register("feeder_idle", 1).reset_to(1), m.register("feeding", 1).reset_to(0));
    let [index, left] = ["feed_index", "feed_left"].map(|name| m.register(name, INDEX_BITS));
    let [starts, room] = ["feed_starts", "feed_room"].map(|name| m.wire(name, 1));
    let steps = (*running & room).named("feed_steps");
    let ends = steps & left.equals(1);
    let fed_word = body(*index);
    let pools = (request.place.width() > 0).then(|| {
        let reading = Reading { starts, steps, ends, index: *index, word: fed_word };
        Pools::new(request, &reading, power_up)
    });

    let begins = *idle & request.waits & pools.as_ref().map_or(m.bit(true), |pools| pools.ready);
    let (decides, words, word) = match &pools {
        None => (begins.delay_control(1), request.words, fed_word),
        Some(pools) => {
            let by_name = request.words.is_zero().reg().named("by_name");
            let word = by_name.select(pools.word, fed_word);
            (begins.delay_control(READ + 1), by_name.select(pools.words, request.words), word)
        }
    };
    let lacks = (decides & words.is_zero()).delay_control(1).named("lacks");
    starts.drive(decides & words.any());
    running.set_clear(starts, ends);
    index.count(decides | steps, decides);
    left.next_when(decides | steps, decides.select(words, *left - 1));
    let takes = ends.delay_control(1).named("takes");
    idle.set_clear((takes | lacks).delay_control(2), begins);

    room.drive(crossing::write_end("request", steps.delay_control(READ + 1), word.reg()));
    Fed { starts, takes, lacks }
}

/// A request as it is read. `word` is that of `index`, some cycles later.
struct Reading<'m> {
    starts: Signal<'m>,
    steps: Signal<'m>,
    ends: Signal<'m>,
    index: Signal<'m>,
    word: Signal<'m>,
}

/// The pieces of pools that have passed, which outlast their session.
struct Pools<'m> {
    /// Every place has been marked empty since the card's reset.
    ready: Signal<'m>,
    /// The length of the piece that the request names, or 0 if it is not here.
    words: Signal<'m>,
    word: Signal<'m>,
}

impl<'m> Pools<'m> {
    fn new(request: &Request<'m>, reading: &Reading<'m>, power_up: Signal<'m>) -> Self {
        let (m, place) = (power_up.builder(), request.place);
        let stores = (request.is_pool & request.words.any()).reg().named("stores");
        let pieces = m.ram("pools", Storage::Block, place.width() + INDEX_BITS, 64);
        let address = m.concat([place, reading.index]);
        pieces.write((reading.steps & stores).delay(READ), address.delay(READ), reading.word);

        let swept = m.wire("swept", place.width() + 1);
        let ready = swept.msb();
        swept.drive((swept + (!ready).resize(swept.width())).reg_unless(power_up));

        // A place is empty while it is written, since a new session may cut that short.
        let (begun, whole) = (reading.starts & stores, reading.ends & stores);
        let entry = m.concat([request.hash.reg(), request.words.reg_unless(!ready | !whole)]);
        let directory = m.ram("directory", Storage::Block, place.width(), entry.width());
        directory.write((!ready | begun | whole).reg(), ready.select(place, swept.bits(..place.width())).reg(), entry);
        let entry = directory.read(place);
        let words = entry.bits(..INDEX_BITS) & entry.bits(INDEX_BITS..).equals(request.hash).repeat(INDEX_BITS);
        Self { ready: ready.delay_control(1), words: words.reg().named("found_words"), word: pieces.read(address) }
    }
}
