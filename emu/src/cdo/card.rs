//! The engine behind an emulated card: it turns beats back into jobs for `values`.
//!
//! Where the hardware would give undefined results, a channel here takes no more beats until its reset. So it does
//! too if the points of one job differ in their program, row or slope, which the host's never do.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use quantrtl_gen::cdo::{Cdo, Chip, Convoluter, Kind, Protocol, Round, Source, Step};
use quantrtl_gen::design::Design;
use quantrtl_golden::credit::{Factor, Point};

use super::job::{self, Job, Words};
use super::program::{Plan, Program};
use crate::bench::Beats;
use crate::net::Model;

/// The most points in a job, and about the most words that the jobs of one answer may read and give.
const POINTS: usize = 1 << 16;
const WORDS: usize = 1 << 19;

pub fn model(design: &Design) -> Option<Box<dyn Model>> {
    let chip = design.kernel().map(|it: &Cdo| it.chip).or(design.kernel().map(|it: &Convoluter| it.chip))?;
    Some(Box::new(Engine { chip, protocol: Protocol::new(&chip), channels: HashMap::new() }))
}

struct Engine {
    chip: Chip,
    protocol: Protocol,
    /// None for one that has stopped.
    channels: HashMap<u32, Option<Channel>>,
}

#[derive(Default)]
struct Channel {
    banks: [Bank; 2],
    table: Vec<f64>,
    /// The job so far, and the fields that all its points share.
    open: Option<(Job, [usize; 4])>,
}

#[derive(Default)]
struct Bank {
    rounds: Vec<Option<Plan>>,
    /// Each with whether it is the last.
    steps: Vec<Option<(Step, bool)>>,
    /// What they last made.
    program: Option<Arc<Program>>,
}

fn store<T: Clone + Default>(memory: &mut Vec<T>, address: usize, value: T) {
    memory.resize(memory.len().max(address + 1), T::default());
    memory[address] = value;
}

impl Model for Engine {
    fn widths(&self) -> [u32; 2] {
        [self.protocol.request_width(), self.protocol.reply.width()]
    }

    fn reset(&mut self) {
        self.channels.clear();
    }

    fn answer(&mut self, requests: &[u64], replies: &mut Vec<u64>) -> usize {
        let [beat_in, beat_out] = self.widths().map(|width| Beats::stride(width as usize));
        let Self { chip, protocol, channels } = self;
        let [number, tag] = ["channel", "tag"].map(|name| protocol.point.field(name));
        let (mut jobs, mut words, mut taken) = (Vec::new(), 0, 0);
        for beat in requests.chunks_exact(beat_in) {
            let channel = channels.entry(number.read(beat) as u32 % chip.channels).or_insert(Some(Channel::default()));
            match channel.as_mut().and_then(|channel| channel.take(chip, protocol, Kind::of(beat), beat)) {
                Some(Some(job)) => {
                    words += job.program.results * beat_out + job.program.rounds.len();
                    jobs.push((tag.read(beat), job));
                }
                Some(None) => {}
                None => *channel = None,
            }
            taken += beat_in;
            if words > WORDS {
                break;
            }
        }

        // Jobs that share a program are computed side by side, and answered in the order in which they came.
        let by_program = jobs.into_iter().enumerate().sorted_by_key(|(_, (_, job))| Arc::as_ptr(&job.program));
        let (places, jobs): (Vec<_>, Vec<_>) = by_program.map(|(place, (tag, job))| ((place, tag), job)).unzip();
        let results = job::run(chip, &mut None, &jobs, &|_, results| results.to_vec()).expect("only a link can fail");
        let fields = ["tag", "index", "value"].map(|name| protocol.reply.field(name));
        for ((_, tag), results) in places.into_iter().zip(results).sorted_by_key(|(place, _)| *place) {
            let start = replies.len();
            replies.resize(start + results.len() * beat_out, 0);
            for (beat, (index, result)) in replies[start..].chunks_exact_mut(beat_out).zip((0..).zip(results)) {
                fields.iter().zip([tag, index, chip.reply().encode(result)]).for_each(|(it, x)| it.write(beat, x));
            }
        }
        taken
    }
}

impl Channel {
    /// The job that `beat` completes, if it does. None if the beat breaks the rules.
    fn take(&mut self, chip: &Chip, protocol: &Protocol, kind: Kind, beat: &[u64]) -> Option<Option<Job>> {
        let layout = [&protocol.step, &protocol.round, &protocol.threshold, &protocol.point][kind as usize];
        let bits = |name: &str| layout.field(name).read(beat);
        let number = |name: &str| bits(name) as usize;
        match kind {
            Kind::Threshold => store(&mut self.table, number("address"), chip.copula.decode(bits("value"))),
            Kind::Round => {
                let action = *[Round::Name, Round::Bump, Round::Scale].get(number("action"))?;
                let plan = Plan { action, name: number("number"), ratio: chip.convoluter.decode(bits("ratio")) };
                (chip.copula.encode(plan.share()) == bits("share")).then_some(())?;
                store(&mut self.reloaded(number("bank")).rounds, number("number"), Some(plan));
            }
            Kind::Step => {
                let source =
                    |[at, start, end]: [&str; 3]| Source { address: number(at), present: number(start)..number(end) };
                let [stay, moved] =
                    [["stay", "stay_start", "stay_end"], ["moved", "moved_start", "moved_end"]].map(source);
                let [constant, fill, emit, last] = ["constant", "fill", "emit", "last"].map(|name| bits(name) == 1);
                let [slot, count, to] = ["slot", "count", "to"].map(number);
                let step = Step { slot, constant, fill, emit, count, to, stay, moved };
                store(&mut self.reloaded(number("bank")).steps, number("number"), Some((step, last)));
            }
            Kind::Point => {
                let shared = ["bank", "last_round", "results", "row"].map(number);
                let Some(sum) = chip.accumulator else { return self.job(chip, shared, Factor::none()).map(Some) };
                let [offset, slope] = ["offset", "slope"].map(|name| chip.copula.decode(bits(name)));
                let (mut job, before) = match self.open.take() {
                    Some(open) => open,
                    None => (self.job(chip, shared, Factor { slope, points: Vec::new() })?, shared),
                };
                (before == shared && job.factor.slope == slope && job.factor.points.len() < POINTS).then_some(())?;
                job.factor.points.push(Point { offset, weight: sum.decode(bits("weight")) });
                if bits("last") == 1 {
                    return Some(Some(job));
                }
                self.open = Some((job, shared));
            }
        }
        Some(None)
    }

    fn reloaded(&mut self, bank: usize) -> &mut Bank {
        self.banks[bank].program = None;
        &mut self.banks[bank]
    }

    fn job(&mut self, chip: &Chip, [bank, last_round, results, row]: [usize; 4], factor: Factor) -> Option<Job> {
        let bank = &mut self.banks[bank];
        if bank.program.as_ref().is_none_or(|program| program.rounds.len() != last_round + 1) {
            bank.program = Some(Arc::new(bank.compile(chip, last_round)?));
        }
        let program = bank.program.clone().filter(|program| program.results == results)?;
        let base: Vec<_> = (row..=row + last_round).map(|at| self.table.get(at).copied().unwrap_or(0.0)).collect();
        Some(Job { program, words: Arc::new(Words { bumped: base.clone(), base }), factor })
    }
}

impl Bank {
    /// Its program, if all of that has been loaded and stays within the chip.
    fn compile(&self, chip: &Chip, last_round: usize) -> Option<Program> {
        let rounds = self.rounds.get(..=last_round)?.iter().cloned().collect::<Option<Vec<_>>>()?;
        let mut program = Program { rounds, ..Program::default() };
        for loaded in &self.steps {
            let (step, is_last) = loaded.as_ref()?;
            let sources = [&step.stay, &step.moved];
            let is_within =
                |source: &&Source| source.present.start <= source.present.end && source.present.end <= step.count;
            (step.slot <= last_round && step.count > 0 && sources.iter().all(is_within)).then_some(())?;
            let ends = sources.map(|source| source.address + source.present.end);
            program.words = ends.into_iter().fold(program.words.max(step.to + step.count), usize::max);
            program.results += if step.emit { step.count } else { 0 };
            program.steps.push(step.clone());
            if *is_last {
                return (program.words <= chip.words() as usize).then_some(program);
            }
        }
        None
    }
}
