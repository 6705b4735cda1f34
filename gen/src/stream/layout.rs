//! Named fields in a word. The chip, the host driver, the C header and the datasheet all read the same layout.

use bitvec::prelude::*;

use crate::format::Format;
use crate::netlist::{Builder, Signal};

/// The bits of one transfer on a stream. Bit 0 is bit 0 of `tdata`.
pub type Beat = BitVec<u64, Lsb0>;

/// How to read a field's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// An unsigned integer, a code or a flag.
    Unsigned,
    /// A floating-point number.
    Float(Format),
}

/// A part of a word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// Its lowest bit.
    pub low: u32,
    /// Its bits. The host reads and writes at most 128.
    pub width: u32,
    /// How to read them.
    pub meaning: Meaning,
    /// What it holds, for the datasheet.
    pub about: String,
}

impl Field {
    /// Its value in a beat that is given as words, the lowest first.
    #[inline(always)]
    pub fn read(&self, words: &[u64]) -> u128 {
        if let Some((word, shift, mask)) = self.within_a_word() {
            return (words[word] >> shift & mask).into();
        }
        let value = self.pieces().fold(0, |value, (word, shift)| {
            let bits = u128::from(words[word]);
            value | if shift < 0 { bits >> -shift } else { bits << shift }
        });
        value & self.mask()
    }

    /// Gives it the low bits of `value` in such a beat.
    #[inline(always)]
    pub fn write(&self, words: &mut [u64], value: u128) {
        if let Some((word, shift, mask)) = self.within_a_word() {
            words[word] = words[word] & !(mask << shift) | (value as u64 & mask) << shift;
            return;
        }
        for (word, shift) in self.pieces() {
            let placed = |bits: u128| (if shift < 0 { bits << -shift } else { bits >> shift }) as u64;
            words[word] = words[word] & !placed(self.mask()) | placed(value & self.mask());
        }
    }

    /// The usual case: the one word that holds it, where it starts there, and its mask.
    #[inline(always)]
    fn within_a_word(&self) -> Option<(usize, u32, u64)> {
        let shift = self.low % 64;
        (1..=64 - shift).contains(&self.width).then(|| (self.low as usize / 64, shift, u64::MAX >> (64 - self.width)))
    }

    /// Each word that holds some of its bits, and which of its bits is, or would be, the lowest of that word.
    #[inline]
    fn pieces(&self) -> impl Iterator<Item = (usize, i32)> {
        let (low, first) = (self.low as i32, self.low as usize / 64);
        let end = if self.width == 0 { first } else { (self.low + self.width.min(128)).div_ceil(64) as usize };
        (first..end).map(move |word| (word, 64 * word as i32 - low))
    }

    #[inline]
    fn mask(&self) -> u128 {
        crate::netlist::mask(self.width)
    }
}

/// The fields of a word, from bit 0 up. Bits between fields are written as zero and ignored when read.
///
/// A field's name is fixed by the code that uses it, so a method that is given an unknown one panics.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    fields: Vec<Field>,
    width: u32,
}

impl Layout {
    /// Fields with no gaps between them, for a bus inside the chip.
    pub fn packed<'a>(fields: impl IntoIterator<Item = (&'a str, u32)>) -> Self {
        fields.into_iter().fold(Self::default(), |layout, (name, width)| layout.unsigned(name, width, ""))
    }

    /// A word of these signals with no gaps between them, and its layout.
    pub fn bundle<'a, 'm>(
        m: &'m Builder,
        values: impl IntoIterator<Item = (&'a str, Signal<'m>)>,
    ) -> (Self, Signal<'m>) {
        let values: Vec<_> = values.into_iter().collect();
        let layout = Self::packed(values.iter().map(|(name, value)| (*name, value.width())));
        (layout, m.vector(values.into_iter().map(|(_, value)| value)))
    }

    /// Adds an integer field right after the last.
    pub fn unsigned(self, name: &str, width: u32, about: &str) -> Self {
        self.with(name, width, Meaning::Unsigned, about)
    }

    /// Adds a float field, aligned and padded as a C compiler would place it.
    pub fn float(self, name: &str, format: Format, about: &str) -> Self {
        let size = format.width().next_power_of_two().max(8);
        self.aligned(size).with(name, format.width(), Meaning::Float(format), about).aligned(size)
    }

    /// Pads the word to a multiple of `bits`.
    pub fn aligned(self, bits: u32) -> Self {
        Self { width: self.width.next_multiple_of(bits), ..self }
    }

    fn with(mut self, name: &str, width: u32, meaning: Meaning, about: &str) -> Self {
        self.fields.push(Field { name: name.to_owned(), low: self.width, width, meaning, about: about.to_owned() });
        Self { width: self.width + width, ..self }
    }

    /// Bits in the word.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The fields, from bit 0 up.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The field of this name.
    pub fn field(&self, name: &str) -> &Field {
        self.fields.iter().find(|field| field.name == name).unwrap_or_else(|| panic!("the layout has no `{name}`"))
    }

    /// A beat with these values, and zero elsewhere.
    pub fn encode<'a>(&self, values: impl IntoIterator<Item = (&'a str, u128)>) -> Beat {
        let mut beat = Beat::repeat(false, self.width as usize);
        values.into_iter().for_each(|(name, value)| self.field(name).write(beat.as_raw_mut_slice(), value));
        beat
    }

    /// One field of a beat.
    pub fn decode(&self, beat: &Beat, name: &str) -> u128 {
        let field = self.field(name);
        match beat.as_bitptr().bit().into_inner() {
            0 => field.read(beat.as_raw_slice()),
            // A beat that was cut from another may start within a word.
            _ => field.read(beat.iter().by_vals().collect::<Beat>().as_raw_slice()),
        }
    }

    /// A word in hardware with these values, and zero elsewhere.
    pub fn pack<'a, 'm>(&self, m: &'m Builder, values: impl IntoIterator<Item = (&'a str, Signal<'m>)>) -> Signal<'m> {
        let mut placed: Vec<_> = values.into_iter().map(|(name, value)| (self.field(name), value)).collect();
        placed.sort_by_key(|(field, _)| (field.low, field.width));
        let word = placed.into_iter().fold(m.zeros(0), |below, (field, value)| {
            if value.width() != field.width {
                value.fail(format!("has {} bits, but the field `{}` has {}", value.width(), field.name, field.width));
            }
            m.concat([value, below.resize(field.low)])
        });
        word.resize(self.width)
    }

    /// The same fields with no gaps between them.
    pub fn squeezed(&self) -> Self {
        Self::packed(self.fields.iter().map(|field| (field.name.as_str(), field.width)))
    }

    /// A word of this layout, from one of the layout `from` that has all its fields.
    pub fn repack<'m>(&self, from: &Self, word: Signal<'m>) -> Signal<'m> {
        self.pack(word.builder(), self.fields.iter().map(|field| (field.name.as_str(), from.bits(word, &field.name))))
    }

    /// One field of a word in hardware, under the field's name.
    pub fn get<'m>(&self, word: Signal<'m>, name: &str) -> Signal<'m> {
        self.bits(word, name).named(name)
    }

    fn bits<'m>(&self, word: Signal<'m>, name: &str) -> Signal<'m> {
        let field = self.field(name);
        word.bits(field.low..field.low + field.width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_aligned_and_fields_read_back() {
        let layout = Layout::default().unsigned("tag", 5, "").float("x", Format::new(8, 17).unwrap(), "");
        assert_eq!((layout.field("x").low, layout.width()), (32, 64));
        let beat = layout.encode([("x", 0x2ab_cdef), ("tag", 19)]);
        assert_eq!(beat.as_raw_slice(), [0x2ab_cdef << 32 | 19]);
        assert_eq!(layout.decode(&beat, "x"), 0x2ab_cdef);
    }

    #[test]
    fn a_field_may_lie_anywhere() {
        let value = 0x8123_4567_89ab_cdef_fedc_ba98_7654_3211;
        for (low, width) in itertools::iproduct!([0, 1, 63, 64, 100], [1, 63, 64, 65, 128]) {
            let layout = Layout::packed([("below", low), ("it", width), ("above", 70)]);
            let beat = layout.encode([("below", u128::MAX), ("above", u128::MAX), ("it", u128::MAX), ("it", value)]);
            let expected = value & crate::netlist::mask(width);
            assert_eq!(beat[low as usize..][..width as usize].load_le::<u128>(), expected);
            assert_eq!(beat.count_zeros() as u32, width - expected.count_ones());
            assert_eq!(layout.decode(&beat, "it"), expected);
            let cut = Beat::from_bitslice(&beat[low as usize..]);
            assert_eq!(Layout::packed([("it", width)]).decode(&cut, "it"), expected);
        }
    }
}
