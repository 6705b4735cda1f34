//! Requests and replies over a link.

use itertools::izip;
use quantrtl_gen::crr::Crr;
use quantrtl_gen::stream::Beat;

use super::fields::Fields;
use super::{Reply, Request};
use crate::bench::Beats;
use crate::host::{Link, LinkError};

impl Request {
    /// The beat that asks `crr` for this, under `tag`.
    pub fn beat(&self, crr: &Crr, tag: u32) -> Beat {
        let fields = Fields::new(crr);
        let mut beat = Beat::repeat(false, fields.widths[0] as usize);
        fields.write_request(beat.as_raw_mut_slice(), tag, self);
        beat
    }
}

/// The tag and the content of a reply from `crr`.
pub fn read_reply(crr: &Crr, beat: &Beat) -> (u32, Reply) {
    let mut beat = beat.clone();
    beat.force_align();
    Fields::new(crr).read_reply(beat.as_raw_slice())
}

/// More cycles than `crr` can go without moving a beat: a channel's worth of whole trees, in slow passes.
pub fn patience(crr: &Crr) -> u64 {
    let steps = u64::from(crr.steps + crr.lanes);
    10_000 + 8 * steps * (steps / u64::from(crr.lanes) + 100)
}

/// Prices `requests` on the hardware behind `link`, and returns the replies in their order.
pub fn over(crr: &Crr, link: &mut dyn Link, requests: &[Request]) -> Result<Vec<Reply>, LinkError> {
    let fields = Fields::new(crr);
    let mut beats = Beats::zeros(fields.widths[0] as usize, requests.len());
    izip!(beats.words_mut(), 0.., requests).for_each(|(beat, tag, request)| fields.write_request(beat, tag, request));
    let mut replies = vec![None; requests.len()];
    for beat in link.exchange(beats, requests.len(), patience(crr))?.words() {
        match fields.read_reply(beat) {
            (tag, reply) if replies.get(tag as usize) == Some(&None) => replies[tag as usize] = Some(reply),
            (tag, _) => return Err(format!("a reply has the tag {tag}, for which no request is waiting").into()),
        }
    }
    replies.into_iter().collect::<Option<_>>().ok_or_else(|| "a request has no reply".into())
}
