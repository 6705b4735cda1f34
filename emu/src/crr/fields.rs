//! Requests and replies as the words of their beats, for the host and for an emulated card.

use quantrtl_gen::crr::Crr;
use quantrtl_gen::format::Mode;
use quantrtl_gen::stream::Field;
use quantrtl_golden::option::{Kind, Style, Terms};

use super::{Reply, Request, reply};

/// The fields of a design's beats, looked up once.
pub struct Fields<'a> {
    crr: &'a Crr,
    mode: Mode,
    /// Bits in a request, and in a reply.
    pub widths: [u32; 2],
    request_head: [Field; 4],
    numbers: [Field; 6],
    reply_head: [Field; 2],
    figures: Vec<Field>,
}

impl<'a> Fields<'a> {
    pub fn new(crr: &'a Crr) -> Self {
        let (request, reply) = (crr.request(), crr.reply());
        Self {
            crr,
            mode: crr.setup_mode(),
            widths: [request.width(), reply.width()],
            request_head: ["tag", "steps", "call", "european"].map(|name| request.field(name).clone()),
            numbers: Crr::NUMBERS.map(|name| request.field(name).clone()),
            reply_head: ["tag", "status"].map(|name| reply.field(name).clone()),
            figures: crr.figures().iter().map(|name| reply.field(name).clone()).collect(),
        }
    }

    pub fn write_request(&self, beat: &mut [u64], tag: u32, request: &Request) {
        let (steps, Terms { kind, style, .. }) = (request.steps.min(u16::MAX.into()), request.terms);
        let head = [tag, steps, (kind == Kind::Call).into(), (style == Style::European).into()];
        self.request_head.iter().zip(head).for_each(|(field, value)| field.write(beat, value.into()));
        self.numbers.iter().zip(request.numbers()).for_each(|(field, x)| field.write(beat, self.mode.encode(x)));
    }

    pub fn request_tag(&self, beat: &[u64]) -> u32 {
        self.request_head[0].read(beat) as u32
    }

    pub fn read_request(&self, beat: &[u64]) -> Request {
        let ([_, steps, call, european], [spot, strike, years, rate, dividend, vol]) =
            (&self.request_head, &self.numbers);
        let number = |field: &Field| self.mode.decode(field.read(beat));
        let terms = Terms {
            kind: if call.read(beat) == 1 { Kind::Call } else { Kind::Put },
            style: if european.read(beat) == 1 { Style::European } else { Style::American },
            spot: number(spot),
            strike: number(strike),
            years: number(years),
            rate: number(rate),
            dividend: number(dividend),
            vol: number(vol),
        };
        Request { terms, steps: steps.read(beat) as u32 }
    }

    /// Into a beat of zeros.
    pub fn write_reply(&self, beat: &mut [u64], tag: u32, reply: &Reply) {
        let [tag_field, status] = &self.reply_head;
        tag_field.write(beat, tag.into());
        match reply {
            Ok(all) => self.figures.iter().zip(all.to_array()).for_each(|(it, x)| it.write(beat, self.mode.encode(x))),
            Err(refusal) => status.write(beat, refusal.mask().into()),
        }
    }

    pub fn read_reply(&self, beat: &[u64]) -> (u32, Reply) {
        let ([tag, status], mut figures) = (&self.reply_head, [0; 6]);
        figures.iter_mut().zip(&self.figures).for_each(|(bits, field)| *bits = field.read(beat));
        (tag.read(beat) as u32, reply(self.crr, status.read(beat) as u8, &figures[..self.figures.len()]))
    }
}
