//! Jobs on hardware: which channel takes each, what it has to load first, and when to send it.

use std::sync::Arc;

use itertools::Itertools;
use quantrtl_gen::cdo::{Chip, Kind, Protocol, Step};
use quantrtl_gen::stream::{Beat, Layout};

use super::job::{Digest, Job};
use super::program::Program;
use crate::host::{Link, LinkError};

/// About the fewest cycles in a step or a round. It only guides the order of sending.
const SHORTEST: usize = 16;
/// A tag is the channel's number, above this many bits of the job's.
const JOB_BITS: u32 = 10;

pub fn run(chip: &Chip, link: &mut dyn Link, jobs: &[Job], digest: Digest) -> Result<Vec<Vec<f64>>, LinkError> {
    let protocol = Protocol::new(chip);
    let mut channels: Vec<_> = (0..chip.channels).map(|number| Channel::new(chip, &protocol, number)).collect();

    // Each channel takes an equal stretch of the jobs, so that it loads few pools and programs.
    let costs = jobs.iter().map(|job| job.factor.points.len() * batch_cycles(chip, &job.program)).collect_vec();
    let (total, mut before) = (costs.iter().sum::<usize>(), 0);
    for (index, (job, cost)) in jobs.iter().zip(costs).enumerate() {
        channels[(before + cost / 2) * chip.channels as usize / total].add(index, job);
        before += cost;
    }
    channels.iter_mut().for_each(Channel::close_batch);

    let patience = channels.iter().map(|channel| 16 * channel.time as u64 + 10_000).fold(0, u64::max);
    let timed = channels.iter_mut().flat_map(|channel| channel.requests.drain(..)).sorted_by_key(|(time, _)| *time);
    let replies = jobs.iter().map(|job| job.program.results).sum();
    let replies = link.exchange(timed.map(|(_, beat)| beat).collect(), replies, patience)?;

    let field = |reply, name| protocol.reply.field(name).read(reply);
    let by_channel = replies.words().into_group_map_by(|reply| field(reply, "tag") >> JOB_BITS);
    let mut digests = Vec::new();
    for channel in &channels {
        let mut replies = by_channel.get(&channel.number).into_iter().flatten();
        for &job in &channel.jobs {
            let mut result = |index| match replies.next() {
                Some(it) if [field(it, "tag"), field(it, "index")] == [channel.tag(job), index as u128] => {
                    Ok(chip.reply().decode(field(it, "value")))
                }
                _ => Err(format!("channel {} did not send result {index} of job {job} in its turn", channel.number)),
            };
            let results: Vec<f64> = (0..jobs[job].program.results).map(&mut result).try_collect()?;
            digests.push(digest(job, &results));
        }
    }
    Ok(digests)
}

/// About how often a channel starts a batch of `program`.
fn batch_cycles(chip: &Chip, program: &Program) -> usize {
    let copula = program.rounds.len() * SHORTEST.max(chip.lanes as usize);
    let lanes = program.steps.iter().map(|step| step.count.max(SHORTEST)).sum();
    let drain = program.results * chip.lanes as usize;
    drain.max(if is_wide(chip, program) { copula + lanes } else { copula.max(lanes) })
}

/// Whether `program` takes both banks of weights, and two rows' worth of the table.
fn is_wide(chip: &Chip, program: &Program) -> bool {
    program.rounds.len() > chip.rounds() as usize / 2
}

/// The most by which element `i` of `next` reads past element `i` of `step`.
fn ahead(step: &Step, next: &Step) -> usize {
    let reads = [&next.stay, &next.moved].into_iter().filter(|source| {
        source.address + source.present.start < step.to + step.count && step.to < source.address + source.present.end
    });
    reads.map(|source| source.address.saturating_sub(step.to)).fold(0, usize::max)
}

/// What the host knows of a channel's state, and the requests that bring it about.
struct Channel<'a> {
    chip: &'a Chip,
    protocol: &'a Protocol,
    number: u128,
    jobs: Vec<usize>,
    /// Each with about the cycle on which its batch is due.
    requests: Vec<(usize, Beat)>,
    time: usize,
    program: Option<&'a Program>,
    bank: bool,
    /// For each row of the table, the job that it was loaded for. They are overwritten in turn.
    rows: Vec<Option<&'a Job>>,
    next_row: usize,
    /// For each point of the batch that has not started, its row and its place in `requests`.
    batch: Vec<(usize, usize)>,
}

impl<'a> Channel<'a> {
    fn new(chip: &'a Chip, protocol: &'a Protocol, number: u32) -> Self {
        let (jobs, requests, rows, batch) = Default::default();
        let number = number.into();
        Self { chip, protocol, number, jobs, requests, time: 0, program: None, bank: false, rows, next_row: 0, batch }
    }

    fn tag(&self, job: usize) -> u128 {
        (self.number << JOB_BITS) | (job as u128 % (1 << JOB_BITS))
    }

    fn send<'f>(&mut self, kind: Kind, layout: &Layout, fields: impl IntoIterator<Item = (&'f str, u128)>) {
        let header = [("kind", kind as u128), ("channel", self.number)];
        self.requests.push((self.time, layout.encode(header.into_iter().chain(fields))));
    }

    fn add(&mut self, index: usize, job: &'a Job) {
        let (chip, program) = (self.chip, &*job.program);
        if self.program.is_none_or(|loaded| !std::ptr::eq(loaded, program)) {
            self.close_batch();
            self.load_program(program);
        }
        let row = self.row_for(job);
        let fields = [
            ("tag", self.tag(index)),
            ("bank", self.bank.into()),
            ("last_round", program.rounds.len() as u128 - 1),
            ("results", program.results as u128),
            ("row", self.row_address(row) as u128),
        ];
        for (number, point) in job.factor.points.iter().enumerate() {
            let factor = chip.accumulator.map(|sum| {
                let last = u128::from(number + 1 == job.factor.points.len());
                let [offset, slope] = [point.offset, job.factor.slope].map(|value| chip.copula.encode(value));
                [("last", last), ("offset", offset), ("slope", slope), ("weight", sum.encode(point.weight))]
            });
            self.batch.push((row, self.requests.len()));
            self.send(Kind::Point, &self.protocol.point, fields.into_iter().chain(factor.into_iter().flatten()));
            if self.batch.len() == chip.lanes as usize {
                self.close_batch();
            }
        }
        self.jobs.push(index);
    }

    fn close_batch(&mut self) {
        if let (Some(&(_, last)), Some(program)) = (self.batch.last(), self.program) {
            let go = self.batch.len() < self.chip.lanes as usize;
            self.requests[last].1.set(self.protocol.point.field("go").low as usize, go);
            self.time += batch_cycles(self.chip, program);
            self.batch.clear();
        }
    }

    fn load_program(&mut self, program: &'a Program) {
        let chip = self.chip;
        (self.program, self.bank) = (Some(program), !self.bank);
        let bank = ("bank", self.bank.into());
        for (number, round) in (0..).zip(&program.rounds) {
            let (share, ratio) = (chip.copula.encode(round.share()), chip.convoluter.encode(round.ratio));
            let fields =
                [bank, ("number", number), ("action", round.action as u128), ("share", share), ("ratio", ratio)];
            self.send(Kind::Round, &self.protocol.round, fields);
        }
        for (number, step) in program.steps.iter().enumerate() {
            let next = program.steps.get(number + 1);
            let flags =
                [("last", next.is_none()), ("constant", step.constant), ("fill", step.fill), ("emit", step.emit)];
            let counts = [
                ("number", number),
                ("ahead", next.map_or(0, |next| ahead(step, next))),
                ("slot", step.slot),
                ("count", step.count),
                ("to", step.to),
                ("stay", step.stay.address),
                ("stay_start", step.stay.present.start),
                ("stay_end", step.stay.present.end),
                ("moved", step.moved.address),
                ("moved_start", step.moved.present.start),
                ("moved_end", step.moved.present.end),
            ];
            let fields = flags.map(|(name, flag)| (name, flag.into())).into_iter();
            self.send(
                Kind::Step,
                &self.protocol.step,
                fields.chain(counts.map(|(name, n)| (name, n as u128))).chain([bank]),
            );
        }

        let rows = (2 * chip.table() / chip.rounds()) as usize >> u32::from(is_wide(chip, program));
        if rows != self.rows.len() {
            (self.rows, self.next_row) = (vec![None; rows], 0);
        }
    }

    fn row_address(&self, row: usize) -> usize {
        row * self.chip.table() as usize / self.rows.len()
    }

    /// The row that holds the words of `job`, which is loaded now if none does.
    fn row_for(&mut self, job: &'a Job) -> usize {
        let bumped = |job: &'a Job| job.program.bumped.iter().map(|(name, _)| name);
        let serves = |loaded: &'a Job| Arc::ptr_eq(&loaded.words, &job.words) && bumped(loaded).eq(bumped(job));
        if let Some(row) = self.rows.iter().position(|loaded| loaded.is_some_and(serves)) {
            return row;
        }
        let row = self.next_row;
        if self.batch.iter().any(|&(used, _)| used == row) {
            self.close_batch();
        }
        (self.rows[row], self.next_row) = (Some(job), (row + 1) % self.rows.len());
        for (address, round) in (self.row_address(row) as u128..).zip(&job.program.rounds) {
            if let Some(word) = job.words.of(round) {
                let fields = [("address", address), ("value", self.chip.copula.encode(word))];
                self.send(Kind::Threshold, &self.protocol.threshold, fields);
            }
        }
        row
    }
}
