//! Cuts a grid into boxes that can each take some steps alone.
//!
//! A box has fixed edges. Where they are not the grid's, the error creeps in by the stencil's reach at each step, so
//! the box carries a margin that is dropped afterwards. A periodic grid has margins all round.

use std::ops::Range;

/// A box along one axis. Its cells are numbered from its own start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    /// The grid's cell at which the kept ones start.
    pub first: usize,
    pub length: usize,
    before: usize,
    after: usize,
    /// The grid's cells.
    size: usize,
}

impl Span {
    pub fn len(self) -> usize {
        self.before + self.length + self.after
    }

    pub fn kept(self) -> Range<usize> {
        self.around(0)
    }

    /// The cells within `reach` of those that are kept.
    pub fn around(self, reach: usize) -> Range<usize> {
        self.before.saturating_sub(reach)..self.before + self.length + self.after.min(reach)
    }

    /// The grid's cell for one of its own.
    pub fn source(self, cell: usize) -> usize {
        (self.first + cell + self.before.next_multiple_of(self.size) - self.before) % self.size
    }
}

/// The spans along each axis.
pub(super) struct Cut(pub [Vec<Span>; 3]);

impl Cut {
    /// Boxes of at most `largest` cells, which must be more than both margins, for `steps` of a stencil of `radius`.
    pub fn new(shape: [usize; 3], largest: [usize; 3], radius: [usize; 3], steps: usize, periodic: bool) -> Self {
        Self([0, 1, 2].map(|axis| {
            let (size, margin, least) = (shape[axis], radius[axis] * steps, 2 * radius[axis] + 1);
            let pieces = if !periodic && size <= largest[axis] { 1 } else { size.div_ceil(largest[axis] - 2 * margin) };
            let span = |piece| {
                let (first, end) = (size * piece / pieces, size * (piece + 1) / pieces);
                let (length, mut before, mut after) = (end - first, margin, margin);
                if !periodic {
                    // At the grid's edge, the other margin grows until the box has an inside.
                    after = margin.max(least.saturating_sub(end)).min(size - end);
                    before = margin.max(least.saturating_sub(length + after)).min(first);
                }
                Span { first, length, before, after, size }
            };
            (0..pieces).map(span).collect()
        }))
    }

    /// Every box, with the last axis fastest.
    pub fn boxes(&self) -> impl Iterator<Item = [Span; 3]> {
        itertools::iproduct!(&self.0[0], &self.0[1], &self.0[2])
            .map(|(&planes, &rows, &columns)| [planes, rows, columns])
    }

    /// Where a row of the grid starts in a field.
    pub fn row_start(&self, plane: usize, row: usize) -> usize {
        (plane * self.0[1][0].size + row) * self.0[2][0].size
    }
}
