//! The engine behind an emulated card: beats in and beats out, by way of `values`.

use quantrtl_gen::crr::Crr;
use quantrtl_gen::design::Design;
use rayon::prelude::*;

use super::fields::Fields;
use super::values::{chunk_size, values};
use crate::bench::Beats;
use crate::net::Model;

pub fn model(design: &Design) -> Option<Box<dyn Model>> {
    design.kernel().map(|crr: &Crr| Box::new(*crr) as _)
}

impl Model for Crr {
    fn widths(&self) -> [u32; 2] {
        [self.request().width(), self.reply().width()]
    }

    fn answer(&mut self, requests: &[u64], replies: &mut Vec<u64>) -> usize {
        let fields = Fields::new(self);
        let [beat_in, beat_out] = fields.widths.map(|width| Beats::stride(width as usize));
        let (start, count) = (replies.len(), requests.len() / beat_in);
        replies.resize(start + count * beat_out, 0);
        let size = chunk_size(count);
        let chunks = requests.par_chunks(size * beat_in).zip(replies[start..].par_chunks_mut(size * beat_out));
        chunks.for_each(|(requests, replies)| {
            let asked = requests.chunks_exact(beat_in);
            let results = values(self, &asked.clone().map(|beat| fields.read_request(beat)).collect::<Vec<_>>());
            for (beat, asked, reply) in itertools::izip!(replies.chunks_exact_mut(beat_out), asked, &results) {
                fields.write_reply(beat, fields.request_tag(asked), reply);
            }
        });
        requests.len()
    }
}
