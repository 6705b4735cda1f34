//! Wide unsigned sums and products, shaped for carry chains and DSPs.

use itertools::Itertools;

use super::tiling::{Tile, tile};
use crate::netlist::Signal;

/// The wrapping sum `base + addend + carry`, at one LUT a bit even if `addend` comes out of a few gates.
///
/// A carry chain takes one operand directly as well as through the LUTs. Of a subtraction that is always the first,
/// where of an addition synthesis picks either.
pub fn accumulate<'m>(base: Signal<'m>, addend: Signal<'m>, carry: Signal<'m>, name: &str) -> Signal<'m> {
    let m = base.builder();
    (m.concat([base, carry]) - m.concat([!addend, m.bit(true)])).named(name).bits(1..)
}

/// `bits * 2^offset`, as part of a [`sum`].
#[derive(Clone, Copy)]
struct Term<'m> {
    bits: Signal<'m>,
    offset: u32,
    /// A bound on the term's value, which spares a sum the carries that cannot happen.
    most: f64,
}

impl<'m> Term<'m> {
    /// The term `a * b * 2^offset`, from one DSP, or from gates if either has only one bit.
    fn product(a: Signal<'m>, b: Signal<'m>, offset: u32) -> Self {
        let bits = match (a.width(), b.width()) {
            (1, width) => b & a.repeat(width),
            (width, 1) => a & b.repeat(width),
            _ => a * b,
        };
        Self { bits, offset, most: largest(a.width()) * largest(b.width()) * 2f64.powi(offset as i32) }
    }

    fn end(self) -> u32 {
        self.offset + self.bits.width()
    }

    /// The sum with a term that starts no lower, cut at bit `width`.
    fn plus(self, high: Self, width: u32, name: &str) -> Self {
        let m = self.bits.builder();
        let most = (self.most + high.most) * (1.0 + 1e-14);
        let longest = self.end().max(high.end());
        let carries = self.end() > high.offset && most >= 2f64.powi(longest as i32);
        let length = (longest + u32::from(carries)).min(width) - high.offset;
        let gap = high.offset - self.offset;
        let low = self.bits.resize(gap + length);
        let upper = (low.bits(gap..) + high.bits.resize(length)).named(name);
        Self { bits: m.concat([upper, low.bits(..gap)]), offset: self.offset, most }
    }
}

fn largest(width: u32) -> f64 {
    2f64.powi(width as i32) - 1.0
}

/// The lowest `width` bits of the sum of `terms`, of which there must be at least one below bit `width`.
///
/// Neighbours are added in pairs, so that the carry chains overlap little and stay short.
fn sum<'m>(terms: impl IntoIterator<Item = Term<'m>>, width: u32, name: &str) -> Signal<'m> {
    let mut terms =
        terms.into_iter().filter(|term| term.offset < width).sorted_by_key(|term| term.offset).collect_vec();
    // A lone bit rides for nothing just below another term.
    while let Some((low, high)) = (0..terms.len())
        .tuple_combinations()
        .find(|&(low, high)| terms[low].bits.width() == 1 && terms[low].end() == terms[high].offset)
    {
        terms[low] = terms[low].plus(terms[high], width, name);
        terms.remove(high);
    }
    while terms.len() > 1 {
        let pair = |pair: &[Term<'m>]| match *pair {
            [low, high] => low.plus(high, width, &format!("{name}_from_{}", high.offset)),
            _ => pair[0],
        };
        terms = terms.chunks(2).map(pair).collect();
    }
    terms[0].bits.resize(width) << terms[0].offset
}

/// The full product of unsigned `a` and `b`, from the fewest DSPs and adders. It belongs in a pipeline.
pub fn multiply<'m>(a: Signal<'m>, b: Signal<'m>, name: &str) -> Signal<'m> {
    let tiles = tile(a.width(), b.width(), a.builder().library().target().delays().tile);
    let term = |Tile { x, y, width, height }| {
        let term = Term::product(a.bits(x..x + width), b.bits(y..y + height), x + y);
        Term { bits: term.bits.named(&format!("{name}_tile_{x}_{y}")), ..term }
    };
    sum(tiles.into_iter().map(term), a.width() + b.width(), name)
}
