//! Line buffers: from a stream of cells, the neighbours of each, with every cell stored once.
//!
//! A line is a row of the window: an offset in planes and rows. Each line of a field is the one before it, delayed by a
//! number of beats that depends on the box, and so is a ring in RAM.

use std::collections::HashMap;

use itertools::Itertools;

use super::intake::Countdown;
use crate::lang::{Compiled, Offset};
use crate::netlist::{Signal, Storage, bits_for};

/// Cycles from a ring's address to its word: those of a bank, and one to choose among banks.
const READ: u32 = Storage::Block.latency() + 1;
/// The fewest beats in a row. A ring's word is replaced a few cycles after it is asked for.
pub const SHORTEST_ROW: usize = READ as usize + 1;
/// Cycles from a beat to the window that it completes.
pub(super) const LATENCY: u32 = READ + 1;

/// A distance in planes and rows.
pub(super) type Line = [i32; 2];

/// Which lines each field needs.
pub(super) struct Plan {
    /// For each field, from the newest line, which is the stream itself, to the oldest.
    lines: Vec<Vec<Line>>,
    /// The newest line, and the beats by which the newest cell in a line leads the centre.
    pub lead: (Line, u32),
    lanes: i32,
    /// The most beats in a plane and in a row.
    spans: [i32; 2],
}

impl Plan {
    /// It has one field more than the kernel, which is read only at the centre.
    pub fn new(kernel: &Compiled) -> Self {
        let [planes, rows, columns] = kernel.program.radius().map(|radius| radius as i32);
        let lines = |field| {
            let reads = kernel.program.lowered.reads().filter(|&(input, _)| input == field);
            let lines = reads.map(|(_, at)| [at.offset()[0], at.offset()[1]]).chain([[planes, rows], [0, 0]]);
            lines.sorted().rev().dedup().collect()
        };
        let [_, most_rows, most_columns] = kernel.largest_box.map(|cells| cells.min(1 << 16));
        let row = most_columns.div_ceil(kernel.lanes as usize).max(SHORTEST_ROW) as i32;
        Self {
            lines: (0..=kernel.program.inputs.len()).map(lines).collect(),
            lead: ([planes, rows], (columns as u32).div_ceil(kernel.lanes).max(1)),
            lanes: kernel.lanes as i32,
            spans: [row.saturating_mul(most_rows as i32), row],
        }
    }

    /// Each distinct distance from a line to the next, and the most beats in it.
    pub fn gaps(&self) -> Vec<(Line, u32)> {
        let gaps = self.lines.iter().flat_map(|lines| lines.iter().tuple_windows().map(gap)).unique();
        gaps.map(|gap| (gap, (gap[0] * self.spans[0] + gap[1].max(0) * self.spans[1]) as u32)).collect()
    }
}

fn gap((newer, older): (&Line, &Line)) -> Line {
    [newer[0] - older[0], newer[1] - older[1]]
}

/// The addresses of the rings of one length. They count down from that length to 1.
struct Ring<'m> {
    most: u32,
    read: Signal<'m>,
    write: Signal<'m>,
    arrives: Signal<'m>,
}

impl<'m> Ring<'m> {
    /// `word` as it was a ring's length of beats ago. No bank is deeper than a block, whose word would otherwise pass
    /// through logic before its register.
    fn delay(&self, name: &str, word: Signal<'m>) -> Signal<'m> {
        /// A block holds 2^15 words of one bit, and wastes none of its bits from 2^12 words down.
        const DEEPEST: [u32; 2] = [15, 12];
        let bits = DEEPEST[0].saturating_sub(bits_for(word.width())).max(DEEPEST[1]).min(self.read.width());
        let (storage, count) = (Storage::for_depth(1 << bits), (self.most >> bits) + 1);
        let banks = (0..count.min(1 << (self.read.width() - bits))).map(|number| {
            let bank = word.builder().ram(name, storage, bits, word.width());
            bank.write(
                self.arrives & self.write.bits(bits..).equals(u128::from(number)),
                self.write.bits(..bits),
                word,
            );
            bank.read(self.read.bits(..bits))
        });
        self.read.bits(bits..).delay(storage.latency()).choose(&banks.collect_vec()).delay(READ - storage.latency())
    }
}

/// The cells round one beat of centres.
pub(super) struct Window<'m> {
    /// The latest beats of each line of each field, the newest first.
    beats: HashMap<(usize, Line), Vec<Signal<'m>>>,
    lanes: i32,
    centre: i32,
}

impl<'m> Window<'m> {
    /// Moves on by a beat of `fields` when `valid` is set. `lengths` are the beats in each of [`Plan::gaps`].
    pub fn new(
        plan: &Plan,
        start: Signal<'m>,
        valid: Signal<'m>,
        fields: &[Signal<'m>],
        lengths: &[Signal<'m>],
    ) -> Self {
        let arrives = valid.delay(READ).named("arrives");
        let ring = |((gap, most), length): ((Line, u32), &Signal<'m>)| {
            let read = Countdown::new("ring", start, length.bits(..=bits_for(most)), valid).left.bits(..bits_for(most));
            (gap, Ring { most, read, write: read.delay(READ), arrives })
        };
        let rings: HashMap<_, _> = plan.gaps().into_iter().zip(lengths).map(ring).collect();

        let mut beats = HashMap::new();
        for (field, (lines, word)) in plan.lines.iter().zip(fields).enumerate() {
            let mut word = word.delay(READ);
            for (index, line) in lines.iter().enumerate() {
                if index > 0 {
                    word = rings[&gap((&lines[index - 1], line))].delay(&format!("field_{field}_line"), word);
                }
                let older = std::iter::successors(Some(word), |newer| Some(newer.reg_when(arrives)));
                beats.insert((field, *line), older.skip(1).take(2 * plan.lead.1 as usize + 1).collect());
            }
        }
        Self { beats, lanes: plan.lanes, centre: plan.lead.1 as i32 }
    }

    /// The cell of `field` at `offset` from the centre in `lane`.
    pub fn cell(&self, field: usize, lane: u32, [plane, row, column]: Offset) -> Signal<'m> {
        let column = lane as i32 + column;
        let beat = self.beats[&(field, [plane, row])][(self.centre - column.div_euclid(self.lanes)) as usize];
        let (width, lane) = (beat.width() / self.lanes as u32, column.rem_euclid(self.lanes) as u32);
        beat.bits(lane * width..(lane + 1) * width)
    }
}
