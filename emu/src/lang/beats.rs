//! Jobs as beats, and their replies as bit patterns.

use quantrtl_gen::lang::{Compiled, Protocol};
use quantrtl_gen::stream::Layout;

use crate::bench::Beats;
use crate::host::{Link, LinkError};

/// An exchange ends with the job that takes it past this many requests, so that memory stays bounded.
const MOST_REQUESTS: usize = 1 << 18;
/// More cycles than any operator takes.
const CYCLES_A_NODE: usize = 512;

/// Gathers jobs into exchanges.
pub(super) struct Jobs<'a> {
    kernel: &'a Compiled,
    protocol: Protocol,
    link: &'a mut dyn Link,
    requests: Beats,
    awaited: usize,
    longest_job: usize,
    /// Every field of every reply so far.
    answers: Vec<u128>,
}

impl<'a> Jobs<'a> {
    pub fn new(kernel: &'a Compiled, link: &'a mut dyn Link) -> Self {
        let protocol = Protocol::new(kernel);
        let requests = Beats::new(protocol.request_width() as usize);
        Self { kernel, protocol, link, requests, awaited: 0, longest_job: 0, answers: Vec::new() }
    }

    /// Adds a job. `counts` are those of its header after `beats`, and `data` fills beat after beat, field by field.
    pub fn add(&mut self, counts: &[usize], data: &[u128], replies: usize) -> Result<(), LinkError> {
        let (protocol, data) = (&self.protocol, data.chunks(self.protocol.data.fields().len()));
        let mut push = |layout: &Layout, values: &[u128]| {
            let beat = self.requests.push_zeros();
            layout.fields().iter().zip(values).for_each(|(field, &value)| field.write(beat, value));
        };
        let counts = [data.len()].into_iter().chain(counts.iter().copied()).map(|count| count as u128);
        let header = counts.chain(self.kernel.program.parameters.iter().map(|it| it.mode.encode(it.value)));
        self.longest_job = self.longest_job.max(data.len());
        protocol.header.iter().zip(header).for_each(|(layout, value)| push(layout, &[value]));
        data.for_each(|values| push(&protocol.data, values));
        self.awaited += replies;
        if self.requests.len() < MOST_REQUESTS { Ok(()) } else { self.exchange() }
    }

    /// Every field of every reply, in order.
    pub fn finish(mut self) -> Result<Vec<u128>, LinkError> {
        if self.requests.is_empty() { Ok(()) } else { self.exchange() }.map(|()| self.answers)
    }

    fn exchange(&mut self) -> Result<(), LinkError> {
        // Each step of a chain delays the first reply by its formula, and by less than the job.
        let Compiled { program, chain, lanes, .. } = self.kernel;
        let step = CYCLES_A_NODE * (program.lowered.nodes.len() + 2) + self.longest_job;
        let patience = u64::from(*chain) * step as u64 + u64::from(*lanes);
        let requests = std::mem::replace(&mut self.requests, Beats::new(self.protocol.request_width() as usize));
        for reply in self.link.exchange(requests, std::mem::take(&mut self.awaited), patience)?.words() {
            self.answers.extend(self.protocol.reply.fields().iter().map(|field| field.read(reply)));
        }
        Ok(())
    }
}
