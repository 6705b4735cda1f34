//! The engine behind an emulated card: beats in and beats out, by way of `values`.

use quantrtl_gen::crr::Crr;
use quantrtl_gen::design::Design;

use super::fields::Fields;
use super::values;
use crate::bench::Beats;
use crate::net::Model;

pub fn model(design: &Design) -> Option<Box<dyn Model>> {
    design.kernel().map(|crr: &Crr| Box::new(*crr) as _)
}

impl Model for Crr {
    fn widths(&self) -> [u32; 2] {
        Fields::new(self).widths
    }

    fn answer(&mut self, requests: &[u64], replies: &mut Vec<u64>) -> usize {
        let fields = Fields::new(self);
        let [beat_in, beat_out] = fields.widths.map(|width| Beats::stride(width as usize));
        let (start, asked) = (replies.len(), requests.chunks_exact(beat_in));
        let results = values(self, &asked.clone().map(|beat| fields.read_request(beat)).collect::<Vec<_>>());
        replies.resize(start + results.len() * beat_out, 0);
        for (beat, asked, reply) in itertools::izip!(replies[start..].chunks_exact_mut(beat_out), asked, &results) {
            fields.write_reply(beat, fields.request_tag(asked), reply);
        }
        requests.len()
    }
}
