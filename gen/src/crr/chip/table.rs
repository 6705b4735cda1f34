//! The table unit: an entry a cycle, upward from the root's position to the first zero, and then downward to the floor.
//!
//! Each of the two series runs round a multiplier, a block of terms at a time. The first round takes the seeds.

use std::sync::Arc;

use super::Shape;
use super::banks::{Banks, Place};
use super::shape::{DOWN_WORD, HEADER_WORD, JOB_WORDS, JOBS, UP_WORD};
use crate::crr::lattice::{self, BLOCK};
use crate::float::{self, Logic};
use crate::netlist::{Builder, Library, Module, Signal, Storage, bits_for};
use crate::operator::{Operation, Operator};
use crate::stream::{Stream, credits, fifo, round_robin};

/// Cycles from the state that asks for a word of the job to the word.
const FETCH_CYCLES: u32 = 1 + Storage::Block.latency();

/// The finished tables, in order: each one's header, and the highest position whose entry is not zero.
pub struct Tables<'m> {
    pub headers: Stream<'m>,
    pub tops: Stream<'m>,
}

/// Where the unit is in a job.
struct Walk<'m> {
    opening: Signal<'m>,
    turning: Signal<'m>,
    /// An entry is made on this cycle, on the way up or on the way down.
    up: Signal<'m>,
    down: Signal<'m>,
    closing: Signal<'m>,
    seeding: Signal<'m>,
    word: Signal<'m>,
    place: Place<'m>,
}

/// Builds a table in `banks` for each job on the ports `job_valid` and `job_data`, once `released` has made room.
pub fn table<'m>(m: &'m Builder, shape: Shape, banks: &Banks<'m>, released: Signal<'m>) -> Tables<'m> {
    let library = m.library();
    let multiplier = float::operator(library, Operator::new(Operation::Mul, shape.crr.setup_mode().non_negative()));
    let multiplying = multiplier.cycles();
    let round = (multiplying + 1).max(BLOCK as u32);

    let (has_job, header) = (m.wire("has_job", 1), m.wire("header", shape.header().width()));
    let (stop, stop_slot) = (m.wire("stop", 1), m.wire("stop_slot", bits_for(shape.tables)));
    let walk = walk(shape, round, has_job, header, released, (stop, stop_slot));
    let word = jobs(shape, &walk, has_job);
    let fetched = |flag: Signal<'m>| flag.delay_control(FETCH_CYCLES);
    let (opened, seeding) = (fetched(walk.opening).named("opened"), fetched(walk.seeding));
    header.drive(word.bits(..header.width()).reg_when(opened));

    // The seeds themselves are the first entries on the way up, so their stride is 1.
    let one = m.constant(shape.crr.setup_mode().encode(1.0), shape.term_bits());
    let strides = opened | fetched(walk.turning | (walk.up & !walk.seeding));
    let terms = [("gain", 0), ("cost", 1)].map(|(name, index)| {
        let (word, product) = (word.bits(index * one.width()..(index + 1) * one.width()), m.wire(name, one.width()));
        let term = seeding.select(word, product.relay(round - multiplying - 1)).reg().named(&format!("{name}_term"));
        let stride = opened.select(one, word).reg_when(strides).named(&format!("{name}_stride"));
        product.drive(m.instance(&format!("{name}_mul"), &multiplier, &[("a", term), ("b", stride)]).output("y"));
        (name, product)
    });
    let module = entry(library, shape);
    let entry = m.instance("entry", &module, &terms);

    let time = FETCH_CYCLES + 1 + multiplying + module.cycles();
    let [opening, up, down, closing] = [walk.opening, walk.up, walk.down, walk.closing].map(|f| f.delay_control(time));
    let (place, nonzero) = (walk.place.delay(time), entry.output("nonzero"));
    banks.write_node(up | down, place, entry.output("value"));

    // Entries past the first zero are still on their way when the walk hears of it, and do not count.
    let rising = m.register("rising", 1).reset_to(0);
    let found = m.register("found", 1);
    let (top, ends) = (m.register("top", shape.position_bits), up & *rising & !nonzero);
    let is_top = (nonzero & ((up & *rising) | (down & !*found))).named("is_top");
    rising.set_clear(opening, ends);
    found.set_clear(is_top, opening);
    top.next_when(opening | is_top, opening.select(m.zeros(top.width()), place.position));
    stop.drive(ends.delay_control(1));
    stop_slot.drive(place.slot.reg());
    Tables {
        headers: fifo("headers", shape.tables, opened.delay_control(1), header),
        tops: fifo("tops", shape.tables, closing.delay_control(1), *top),
    }
}

/// Stores the jobs as they come, and gives the word that the walk asks for.
fn jobs<'m>(shape: Shape, walk: &Walk<'m>, has_job: Signal<'m>) -> Signal<'m> {
    let m = has_job.builder();
    let (valid, data) = (m.input("job_valid", 1).delay_control(1), m.input("job_data", shape.job_bits()).reg());
    let word = round_robin("word_in", JOB_WORDS, valid);
    let stored = round_robin("jobs_in", 2 * JOBS, valid & word.equals(u128::from(JOB_WORDS - 1)));
    let done = round_robin("jobs_done", 2 * JOBS, walk.closing);
    has_job.drive(!stored.equals(done));
    m.output("job_done", walk.closing.delay_control(1));

    let address = |job: Signal<'m>, word| m.concat([job.bits(..bits_for(JOBS)), word]);
    let jobs = m.ram("jobs", Storage::Block, address(stored, word).width(), shape.job_bits());
    jobs.write(valid, address(stored, word), data);
    jobs.read(address(done, walk.word).reg())
}

fn walk<'m>(
    shape: Shape,
    round: u32,
    has_job: Signal<'m>,
    header: Signal<'m>,
    released: Signal<'m>,
    (stop, stop_slot): (Signal<'m>, Signal<'m>),
) -> Walk<'m> {
    let m = has_job.builder();
    let [busy, opening, upward, turning, downward] =
        ["busy", "opening", "upward", "turning", "downward"].map(|name| m.register(name, 1).reset_to(0));
    let (beat, seeding) = (m.register("beat", bits_for(round)), m.register("seeding", 1).reset_to(0));
    let position = m.register("entry_position", shape.position_bits);
    let floor = shape.header().get(header, "floor");
    let (highest, lowest) =
        ((m.zeros(floor.width()) - floor).reg().named("highest"), (floor - 1).reg().named("lowest"));

    let in_block = if round == BLOCK as u32 { m.bit(true) } else { beat.less(BLOCK as u128) };
    let (up, down) = ((*upward & in_block).named("up"), (*downward & in_block).named("down"));
    let closing = (down & position.equals(lowest)).named("closing");
    let slot = round_robin("table_slot", shape.tables, closing);
    let turns = *upward & ((in_block & position.equals(highest)) | (stop & stop_slot.equals(slot)));
    let opens = has_job & !*busy & credits("table_room", shape.tables, *opening, released);
    let begins = opening.delay_control(FETCH_CYCLES + 1).named("begins");
    opening.next(opens);
    busy.set_clear(opens, closing);
    upward.set_clear(begins, turns);
    turning.next(turns);
    downward.set_clear(*turning, closing);

    let (restarts, wraps) = (begins | *turning, beat.equals(u128::from(round - 1)));
    beat.count(*busy, *opening | restarts | wraps);
    seeding.set_clear(restarts, wraps | closing);
    let step = m.concat([downward.repeat(position.width() - 1), m.bit(true)]);
    let start = turning.select(m.constant(shape.centre() - 1, position.width()), shape.centre());
    position.next_when(restarts | up | down, restarts.select(start, *position + step));

    let word = |index: u32| m.constant(index.into(), bits_for(JOB_WORDS));
    let seed = beat.bits(..BLOCK.ilog2()) ^ downward.repeat(BLOCK.ilog2());
    let in_rounds = seeding.select(seed.resize(bits_for(JOB_WORDS)), word(UP_WORD));
    let word = opening.select(word(HEADER_WORD), turning.select(word(DOWN_WORD), in_rounds));
    let place = Place { slot, position: *position };
    Walk { opening: *opening, turning: *turning, up, down, closing, seeding: *seeding, word, place }
}

fn entry(library: &Library, shape: Shape) -> Arc<Module> {
    let (setup, lane) = (shape.crr.setup_mode(), shape.crr.lane_mode());
    library.pipeline("entry", (setup, lane), |m| {
        m.about(format!("An entry of the table: `gain - cost` in {}, or zero if that is negative.", lane.format));
        let terms = ["gain", "cost"].map(|name| m.input(name, shape.term_bits()).resize(setup.width()));
        let value = lattice::entry(&Logic::new(m, setup), &Logic::new(m, lane), terms);
        m.output("value", value);
        m.output("nonzero", value.any());
    })
}
