//! Many beats in one allocation, since a script may hold millions.

use std::borrow::Cow;
use std::fmt;

use bitvec::prelude::*;
use itertools::Itertools;
use quantrtl_gen::stream::Beat;

type Bits = BitSlice<u64, Lsb0>;

/// A list of beats of one width. Each starts on a 64-bit word.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Beats {
    width: usize,
    words: Vec<u64>,
}

impl Beats {
    /// An empty list for beats of `width` bits.
    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new() }
    }

    /// `count` beats of zeros, for [`Self::words_mut`] to fill.
    pub fn zeros(width: usize, count: usize) -> Self {
        Self { width, words: vec![0; count * Self::stride(width)] }
    }

    /// The whole beats that lie end to end in `words`, less any bits above `width`.
    pub fn from_words(width: usize, mut words: Vec<u64>) -> Self {
        let stride = Self::stride(width);
        words.truncate(words.len() - words.len() % stride);
        let top = u64::MAX.checked_shr((64 * stride - width) as u32).unwrap_or(0);
        words.chunks_exact_mut(stride).for_each(|beat| beat[stride - 1] &= top);
        Self { width, words }
    }

    /// Bits in a beat.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Words in a beat of `width` bits.
    pub fn stride(width: usize) -> usize {
        width.div_ceil(64).max(1)
    }

    /// How many beats there are.
    pub fn len(&self) -> usize {
        self.words.len() / Self::stride(self.width)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The beats in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Bits> {
        self.words().map(|words| &words.view_bits()[..self.width])
    }

    /// Each beat as words, least significant first, with zeros above its width.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &[u64]> {
        self.words.chunks_exact(Self::stride(self.width))
    }

    /// The same, to be written. The bits above a beat's width must stay zero.
    pub fn words_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [u64]> {
        self.words.chunks_exact_mut(Self::stride(self.width))
    }

    /// All the beats end to end, each padded with zeros to `stride` words.
    pub(crate) fn padded_to(&self, stride: usize) -> Cow<'_, [u64]> {
        if stride == Self::stride(self.width) {
            return Cow::Borrowed(&self.words);
        }
        self.words().flat_map(|beat| beat.iter().copied().pad_using(stride, |_| 0)).collect()
    }

    /// Each beat on its own.
    pub fn to_vec(&self) -> Vec<Beat> {
        self.iter().map(Beat::from_bitslice).collect()
    }

    /// Adds a beat of zeros, for the caller to fill.
    #[inline]
    pub(crate) fn push_zeros(&mut self) -> &mut [u64] {
        let start = self.words.len();
        self.words.resize(start + Self::stride(self.width), 0);
        &mut self.words[start..]
    }

    pub(super) fn push_words(&mut self, words: &[u64]) {
        self.words.extend_from_slice(words);
    }

    pub(super) fn append(&mut self, later: &mut Self) {
        self.words.append(&mut later.words);
    }
}

/// The list is as wide as the widest beat, and narrower ones are padded with zeros.
impl<B: AsRef<Bits>> FromIterator<B> for Beats {
    fn from_iter<I: IntoIterator<Item = B>>(beats: I) -> Self {
        let beats: Vec<_> = beats.into_iter().collect();
        let mut all = Self::new(beats.iter().map(|beat| beat.as_ref().len()).max().unwrap_or(0));
        for beat in beats.iter().map(AsRef::as_ref) {
            all.push_zeros().view_bits_mut()[..beat.len()].copy_from_bitslice(beat);
        }
        all
    }
}

/// The 64 bits of a beat from bit `low` up, with zeros past its end. `bitvec` does this too, at several times the cost
/// of simulating a small operator.
#[inline]
pub(super) fn word_at(beat: &[u64], low: usize) -> u64 {
    let word = |at: usize| u128::from(beat.get(at).map_or(0, |word| *word));
    ((word(low / 64 + 1) << 64 | word(low / 64)) >> (low % 64)) as u64
}

/// Sets the bits of `word` in a beat, from bit `low` up. Those past its end are dropped.
#[inline]
pub(super) fn set_at(beat: &mut [u64], low: usize, word: u64) {
    let pair = u128::from(word) << (low % 64);
    for (at, part) in [(low / 64, pair as u64), (low / 64 + 1, (pair >> 64) as u64)] {
        if let Some(word) = beat.get_mut(at) {
            *word |= part;
        }
    }
}

impl fmt::Debug for Beats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hex = |words: &[u64]| words.iter().rev().map(|word| format!("{word:016x}")).join("_");
        f.debug_list().entries(self.words().map(hex)).finish()
    }
}
