//! The chip's results without its clock, with whole trees side by side in a vector.
//!
//! Requests are sorted so that neighbours skip the same nodes. `bundle` takes a vector of them from contracts to
//! replies, by way of `table` and `rollback`. Only `rollback` is compiled for each kind of mode.

mod bundle;
mod range;
mod rollback;
mod table;
#[cfg(test)]
mod tests;

use quantrtl_gen::crr::{Crr, Refusal};
use quantrtl_golden::option::{Kind, Style, Terms};
use rayon::prelude::*;

use self::bundle::Pricer;
use super::{Reply, Request};
use crate::vector::{InstructionSet, Kernel, Lanes, MOST_LANES, Vector};

/// Requests that are sorted together: enough for each to find its like, and few enough to stay in the cache.
const LARGEST_CHUNK: usize = 4096;

/// What `crr` replies to each of `requests`, bit for bit. It uses the threads of the current `rayon` pool.
pub fn values(crr: &Crr, requests: &[Request]) -> Vec<Reply> {
    values_on(InstructionSet::best(), crr, requests)
}

/// [`values`] on one instruction set. Every set gives the same bits.
pub fn values_on(set: InstructionSet, crr: &Crr, requests: &[Request]) -> Vec<Reply> {
    let vector = Vector::new(crr.lane_mode()).beside(crr.setup_mode()).on(set);
    let price = |(requests, replies): (&[Request], &mut [Reply])| vector.run(Chunk { crr, requests, replies });
    let mut replies = vec![Err(Refusal::Steps); requests.len()];
    if requests.len() <= MOST_LANES {
        price((requests, &mut replies));
    } else {
        let size = chunk_size(requests.len());
        requests.par_chunks(size).zip(replies.par_chunks_mut(size)).for_each(price);
    }
    replies
}

/// How many of `count` requests a thread takes at a go, so that all threads take as many chunks.
pub(super) fn chunk_size(count: usize) -> usize {
    let chunks = count.div_ceil(LARGEST_CHUNK).max(1).next_multiple_of(rayon::current_num_threads());
    count.div_ceil(chunks).max(1).next_multiple_of(MOST_LANES)
}

struct Chunk<'a> {
    crr: &'a Crr,
    requests: &'a [Request],
    replies: &'a mut [Reply],
}

impl Kernel for Chunk<'_> {
    type Output = ();

    #[inline(always)]
    fn run<A: Lanes>(self, a: A) {
        let [setup, lanes] = [self.crr.setup_mode(), self.crr.lane_mode()].map(|mode| a.in_mode(mode));
        self.price(Pricer::new(setup, lanes, &|trees| rollback::roll(a, trees)));
    }
}

impl Chunk<'_> {
    #[inline(never)]
    fn price<A: Lanes>(self, mut pricer: Pricer<A>) {
        let (order, mut members) = (by_likeness(self.requests), Vec::new());
        for bundle in order.chunk_by(|a, b| a.shape() == b.shape()).flat_map(|alike| alike.chunks(A::LANES)) {
            members.clear();
            members.extend(bundle.iter().map(|member| &self.requests[member.index()]));
            let replies = pricer.price(self.crr, &members);
            bundle.iter().zip(replies).for_each(|(member, reply)| self.replies[member.index()] = reply);
        }
    }
}

/// A request's place in its chunk, under a key that sorts it beside its like. The trees in one vector must share
/// their steps and style. They should also have about the same depth of exercise, and the strike at the same node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness(u64);

const _: () = assert!(LARGEST_CHUNK <= 1 << 16 && *Crr::STEPS.end() < u16::MAX as u32);

impl Likeness {
    fn of((index, request): (usize, &Request)) -> Self {
        let Terms { kind, style, spot, strike, years, rate, dividend, vol } = request.terms;
        let steps = request.steps.min(u16::MAX.into());
        let (sign, [earned, forgone]) =
            (kind.sign(), if kind == Kind::Call { [dividend, rate] } else { [rate, dividend] });
        let per_node = (f64::from(steps) / (vol * vol * years)).sqrt();
        let rough_log = |above: f64, below: f64| 2.0 * (above - below) / (above + below);
        let depth = if earned > 0.0 { rough_log(forgone, earned) * per_node } else { f64::MAX };
        let tens_deep = (depth.min(steps.into()) / 10.0) as u8;
        let strike = (sign * rough_log(spot, strike) * per_node + 32768.0) as u16;
        let shape = u64::from(steps) << 1 | u64::from(style == Style::European);
        Self(shape << 40 | u64::from(tens_deep) << 32 | u64::from(strike) << 16 | index as u64)
    }

    fn shape(self) -> u64 {
        self.0 >> 40
    }

    fn index(self) -> usize {
        usize::from(self.0 as u16)
    }
}

fn by_likeness(requests: &[Request]) -> Vec<Likeness> {
    let mut order: Vec<_> = requests.iter().enumerate().map(Likeness::of).collect();
    order.sort_unstable();
    order
}
