//! Grids as NumPy's `.npy` files, whose format `numpy.lib.format` documents.
//! Several fields are one more axis, the first.

use std::io::{self, Read, Write};

use itertools::Itertools;
use quantrtl_gen::format::{Format, Mode};

use super::grid::MAX_NUMBERS;
use super::{Grid, GridError};

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy itself refuses a longer header.
const MAX_HEADER_BYTES: u64 = 10_000;
/// Numbers that are converted at a go.
const CHUNK: usize = 1 << 14;

impl Grid {
    /// Reads a grid of `dimensions` axes and `fields` fields. Its elements may be any floats, integers or booleans.
    pub fn read_npy(mut file: impl Read, dimensions: usize, fields: usize) -> Result<Self, GridError> {
        let Header { element, fortran_order, shape } = Header::read(&mut file)?;
        let axes = &shape[shape.len().saturating_sub(dimensions)..];
        if axes.len() < dimensions || shape != stored_shape(fields, axes) {
            let axes = ["planes", "rows", "columns"][3 - dimensions..].iter().map(|name| name.to_string());
            let wanted = (fields > 1).then(|| format!("{fields} fields")).into_iter().chain(axes);
            return Err(GridError::Shape(tuple(shape.iter()), tuple(wanted)));
        }
        let count = shape.iter().try_fold(1usize, |count, &size| count.checked_mul(size));
        let count = count.filter(|count| (1..=MAX_NUMBERS).contains(count)).ok_or(GridError::Size)?;

        // Memory grows with what the file holds, and not with what it claims.
        let (mut cells, mut bytes) = (Vec::new(), Vec::new());
        while cells.len() <= count && file.by_ref().take((CHUNK * element.bytes) as u64).read_to_end(&mut bytes)? > 0 {
            element.convert(&bytes, &mut cells);
            bytes.clear();
        }
        if cells.len() != count {
            return Err(GridError::Length(count));
        }
        let mut padded = [1; 3];
        padded[3 - dimensions..].copy_from_slice(axes);
        Self::new(padded, if fortran_order { transposed(&cells, &shape) } else { cells })
    }

    /// Writes the grid in binary64, with its last `dimensions` axes.
    pub fn write_npy(&self, mut file: impl Write, dimensions: usize) -> io::Result<()> {
        let shape = tuple(stored_shape(self.fields(), &self.shape()[3 - dimensions..]).iter());
        let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }} # quantrtl");
        let length = (MAGIC.len() + 4 + header.len() + 1).next_multiple_of(64) - MAGIC.len() - 4;
        let header = format!("{header:0$}\n", length - 1);
        file.write_all(&[MAGIC, &[1, 0], &(length as u16).to_le_bytes(), header.as_bytes()].concat())?;
        self.cells().chunks(CHUNK).try_for_each(|cells| {
            let bytes = cells.iter().map(|&cell| if cell.is_nan() { f64::NAN } else { cell }.to_le_bytes());
            file.write_all(bytes.collect_vec().as_flattened())
        })
    }
}

fn stored_shape(fields: usize, axes: &[usize]) -> Vec<usize> {
    (fields > 1).then_some(fields).into_iter().chain(axes.iter().copied()).collect()
}

/// As Python prints it.
fn tuple(items: impl Iterator<Item: ToString>) -> String {
    let items = items.map(|item| item.to_string()).collect_vec();
    format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
}

/// From the first axis fastest to the last axis fastest.
fn transposed(cells: &[f64], shape: &[usize]) -> Vec<f64> {
    let place =
        |index: usize| shape.iter().rev().fold((0, index), |(at, rest), size| (at * size + rest % size, rest / size));
    (0..cells.len()).map(|index| cells[place(index).0]).collect()
}

struct Header {
    element: Element,
    fortran_order: bool,
    shape: Vec<usize>,
}

impl Header {
    fn read(file: &mut impl Read) -> Result<Self, GridError> {
        let mut take = |count: u64| {
            let mut bytes = Vec::new();
            let size = file.by_ref().take(count.min(MAX_HEADER_BYTES)).read_to_end(&mut bytes)?;
            if size as u64 == count { Ok(bytes) } else { Err(GridError::NotNpy) }
        };
        let length = match take(8)?.strip_prefix(MAGIC) {
            Some([1, _]) => take(2)?,
            Some([2 | 3, _]) => take(4)?,
            _ => return Err(GridError::NotNpy),
        };
        let text = take(length.iter().rev().fold(0, |length, &byte| length << 8 | u64::from(byte)))?;
        let text = String::from_utf8_lossy(&text).replace('"', "'").replace(char::is_whitespace, "");
        let after = |key| text.split_once(&format!("'{key}':")).map(|(_, rest)| rest).ok_or(GridError::NotNpy);

        let kind = after("descr")?.strip_prefix('\'').and_then(|rest| rest.split('\'').next()).unwrap_or("records");
        let element =
            Element::named(kind).ok_or_else(|| GridError::Type(format!("{:.20}", kind.escape_debug().to_string())))?;
        let sizes = after("shape")?.strip_prefix('(').and_then(|rest| rest.split_once(')')).ok_or(GridError::NotNpy)?.0;
        let shape =
            sizes.split_terminator(',').map(|size| size.parse().map_err(|_| GridError::NotNpy)).try_collect()?;
        Ok(Self { element, fortran_order: after("fortran_order")?.starts_with("True"), shape })
    }
}

#[derive(Clone, Copy)]
struct Element {
    kind: u8,
    bytes: usize,
    big_endian: bool,
}

impl Element {
    fn named(name: &str) -> Option<Self> {
        let &[order @ (b'<' | b'>' | b'|'), kind, size] = name.as_bytes() else { return None };
        let is_known = matches!((kind, size), (b'f' | b'i' | b'u', b'2' | b'4' | b'8') | (b'i' | b'u' | b'b', b'1'));
        is_known.then(|| Self { kind, bytes: usize::from(size - b'0'), big_endian: order == b'>' })
    }

    /// Adds the numbers in `bytes` to `cells`.
    fn convert(self, bytes: &[u8], cells: &mut Vec<f64>) {
        if (self.kind, self.bytes, self.big_endian) == (b'f', 8, false) {
            return cells.extend(bytes.as_chunks().0.iter().copied().map(f64::from_le_bytes));
        }
        cells.extend(bytes.chunks_exact(self.bytes).map(|bytes| {
            let (push, spare) = (|word: u64, &byte: &u8| word << 8 | u64::from(byte), 64 - 8 * self.bytes);
            let word = if self.big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rfold(0, push) };
            match (self.kind, self.bytes) {
                (b'f', 2) => Mode::ieee(Format::F16).decode(word.into()),
                (b'f', 4) => f32::from_bits(word as u32).into(),
                (b'f', _) => f64::from_bits(word),
                (b'i', _) => ((word << spare) as i64 >> spare) as f64,
                _ => word as f64,
            }
        }));
    }
}
