//! What the host says to a channel, and what comes back.

use std::ops::Range;

use super::Chip;
use crate::netlist::bits_for;
use crate::stream::Layout;

/// Bits in the number of a channel.
pub(super) const CHANNEL_BITS: u32 = 6;
pub(super) const TAG_BITS: u32 = 16;

/// What a request is: the value of its `kind` field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Loads a [`Step`] of a program.
    Step,
    /// Loads a [`Round`] of a program.
    Round,
    /// Loads a word of the table.
    Threshold,
    /// Gives the next lane a point to work on.
    Point,
}

impl Kind {
    /// What the request with these words is, in any design.
    pub fn of(request: &[u64]) -> Self {
        [Self::Step, Self::Round, Self::Threshold, Self::Point][request[0] as usize % 4]
    }
}

/// What the copula makes of one word of a row. Round `n` leaves its weight in slot `n` of each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Round {
    /// A name's odds.
    Name,
    /// The name of the round before, at another threshold: the change in its probability of default, over its divisor.
    Bump,
    /// The product of the divisors since the last such round. Its word is not read.
    Scale,
}

/// Words that a step reads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    /// Where element 0 would be.
    pub address: usize,
    /// The elements that exist. The others read as 0.
    pub present: Range<usize>,
}

/// One pass of every lane over its memory: `to[i] = stay[i] + weight moved[i]` for `i` from 0 to `count - 1`, with
/// the sources swapped in a lane whose weight is mirrored. A source may overlap `to` if it starts no lower.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    /// The round whose weight it uses.
    pub slot: usize,
    /// Whether it takes that round's `ratio`, which is the same in every lane, in place of its weight.
    pub constant: bool,
    /// Whether it writes the weight itself. Both sources must be empty.
    pub fill: bool,
    /// Whether its words are also the program's next results.
    pub emit: bool,
    /// How many words it writes.
    pub count: usize,
    /// Where.
    pub to: usize,
    /// The source that is added as it is.
    pub stay: Source,
    /// The source that is multiplied.
    pub moved: Source,
}

/// The layouts of a design's beats. Requests are all equally wide.
#[derive(Clone, Debug)]
pub struct Protocol {
    /// See [`Kind::Step`].
    pub step: Layout,
    /// See [`Kind::Round`].
    pub round: Layout,
    /// See [`Kind::Threshold`].
    pub threshold: Layout,
    /// See [`Kind::Point`].
    pub point: Layout,
    /// One result.
    pub reply: Layout,
}

impl Protocol {
    /// The beats of `chip`.
    pub fn new(chip: &Chip) -> Self {
        let header = |kind: Kind| {
            let about = format!("{}", kind as u32);
            Layout::default().unsigned("kind", 2, &about).unsigned("channel", CHANNEL_BITS, "Which channel takes it")
        };
        let requests = [
            step(chip, header(Kind::Step)),
            round(chip, header(Kind::Round)),
            threshold(chip, header(Kind::Threshold)),
            point(chip, header(Kind::Point)),
        ];
        let width = requests.iter().map(Layout::width).fold(0, u32::max).next_multiple_of(32);
        let [step, round, threshold, point] = requests.map(|layout| layout.aligned(width));
        let reply = Layout::default()
            .unsigned("tag", TAG_BITS, "The tag of the job's last point")
            .unsigned("index", 16, "Which of the program's results this is")
            .float("value", chip.reply().format, "The result");
        Self { step, round, threshold, point, reply }
    }

    /// Bits in a request.
    pub fn request_width(&self) -> u32 {
        self.step.width()
    }
}

const BANK: &str = "Which of the channel's two programs";

fn step(chip: &Chip, header: Layout) -> Layout {
    let (address, count) = (bits_for(chip.words()), chip.count_bits());
    let source = |layout: Layout, name: &str| {
        layout
            .unsigned(name, address, "The address of the source's element 0")
            .unsigned(&format!("{name}_start"), count, "Its first element that exists; those before read as 0")
            .unsigned(&format!("{name}_end"), count, "The element after its last that exists")
    };
    let layout = header
        .unsigned("bank", 1, BANK)
        .unsigned("number", bits_for(chip.steps()), "The step's place in the program")
        .unsigned("ahead", count, "The most by which the next step's element i reads past this step's element i")
        .unsigned("last", 1, "Ends the program")
        .unsigned("slot", bits_for(chip.rounds()), "The round whose weight it uses")
        .unsigned("constant", 1, "Uses that round's ratio instead")
        .unsigned("fill", 1, "Writes the weight itself; both sources must be empty")
        .unsigned("emit", 1, "Its words are also the program's next results")
        .unsigned("count", count, "How many words it writes")
        .unsigned("to", address, "The first word that it writes");
    source(source(layout, "stay"), "moved")
}

fn round(chip: &Chip, header: Layout) -> Layout {
    header
        .unsigned("bank", 1, BANK)
        .unsigned("number", bits_for(chip.rounds()), "The round's place in the program, and its slot")
        .unsigned("action", 2, "0 a name's odds, 1 the change to a bumped threshold, 2 the scale of a block")
        .float("share", chip.copula.format, "1 / (1 + ratio)")
        .float("ratio", chip.convoluter.format, "The weight of a constant step; for a name, 0 or its split's odds")
}

fn threshold(chip: &Chip, header: Layout) -> Layout {
    let about = if chip.accumulator.is_some() { "A default threshold" } else { "A probability of default" };
    let layout = header.unsigned("address", bits_for(chip.table()), "A row's address plus a round's number");
    layout.float("value", chip.copula.format, about)
}

fn point(chip: &Chip, header: Layout) -> Layout {
    let layout = header
        .unsigned("tag", TAG_BITS, "Comes back with the results")
        .unsigned("go", 1, "Starts the batch, though lanes are left")
        .unsigned("bank", 1, BANK)
        .unsigned("last_round", bits_for(chip.rounds()), "The number of the program's last round")
        .unsigned("results", chip.count_bits(), "How many results the program emits")
        .unsigned("row", bits_for(chip.table()), "The address of its row in the table");
    let Some(accumulator) = chip.accumulator else { return layout };
    layout
        .unsigned("last", 1, "Ends its job: the sums are sent, and start again from 0")
        .float("offset", chip.copula.format, "The market factor times the square root of the correlation")
        .float("slope", chip.copula.format, "1 / sqrt(1 - correlation), kept finite")
        .float("weight", accumulator.format, "The point's weight in the sum")
}
