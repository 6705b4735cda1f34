//! The store: the top module's inputs, and then every memory, for each copy of its module.

use std::collections::HashMap;

use quantrtl_gen::netlist;

use super::bits::word_widths;
use super::graph::mask;

/// Addresses of one copy that lie together. The same block of the next copy follows, since copies that run in lockstep
/// would otherwise each touch a page of their own.
const BLOCK: usize = 8;

const APART: &str = "a result has a slot of its own";

/// Where a memory is in the store. Each word of its width has a plane of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Memory {
    first: usize,
    width: u32,
    pub address_width: u32,
    copies: usize,
    /// All copies of a ROM are the same one.
    is_rom: bool,
}

impl Memory {
    /// Makes room for a module's memories at the end of `store`. RAMs with the same writes, which is how hardware gets
    /// more read ports, share their room.
    pub fn place_all(memories: &[netlist::Memory], copies: usize, store: &mut Vec<u64>) -> Vec<Self> {
        let mut rams = HashMap::new();
        let place = |memory: &netlist::Memory| match memory.write.filter(|_| memory.contents.is_empty()) {
            None => Self::new(memory, copies, store),
            Some(write) => *rams
                .entry((write.enable, write.address, write.data))
                .or_insert_with(|| Self::new(memory, copies, store)),
        };
        memories.iter().map(place).collect()
    }

    fn new(memory: &netlist::Memory, copies: usize, store: &mut Vec<u64>) -> Self {
        let (width, address_width, is_rom) = (memory.width, memory.address_width, !memory.contents.is_empty());
        let placed = Self { first: store.len().next_multiple_of(BLOCK), width, address_width, copies, is_rom };
        store.resize(placed.plane(word_widths(width).count()), 0);
        for (address, &value) in memory.contents.iter().enumerate() {
            for index in 0..word_widths(width).count().min(2) {
                store[placed.plane(index) + address] = (value >> (64 * index)) as u64;
            }
        }
        placed
    }

    /// Where the plane of word `index` starts. That of a single copy is in the order of its addresses.
    #[inline(always)]
    pub fn plane(&self, index: usize) -> usize {
        self.first + index * BLOCK.max(1 << self.address_width) * if self.is_rom { 1 } else { self.copies }
    }

    /// Where an address of one copy of a RAM is in each plane.
    #[inline(always)]
    fn offset(&self, copy: usize, address: u64) -> usize {
        let address = address as u32 as usize;
        (address & !(BLOCK - 1)) * (self.copies as u32 as usize) + copy * BLOCK + address % BLOCK
    }

    /// Fills a RAM with what `word` gives.
    pub fn fill(&self, store: &mut [u64], mut word: impl FnMut() -> u64) {
        for (index, width) in word_widths(self.width).enumerate().filter(|_| !self.is_rom) {
            store[self.plane(index)..self.plane(index + 1)].fill_with(|| word() & mask(width));
        }
    }

    /// Reads at the addresses that start at `words[address]`, into the values that start at each of `data`.
    #[inline(always)]
    pub fn read(self, store: &[u64], words: &mut [u64], address: usize, data: &[usize]) {
        let run = |first: usize| first..first + self.copies;
        let (&last, others) = data.split_last().expect("a memory has bits");
        // The last result holds the offsets meanwhile. They are found on vectors, and once for all planes.
        let [addresses, offsets] = words.get_disjoint_mut([run(address), run(last)]).expect(APART);
        for (copy, (offset, &address)) in offsets.iter_mut().zip(&*addresses).enumerate() {
            *offset = if self.is_rom { address } else { self.offset(copy, address) as u64 };
        }
        for (index, &place) in others.iter().enumerate() {
            let [offsets, data] = words.get_disjoint_mut([run(last), run(place)]).expect(APART);
            let plane = &store[self.plane(index)..];
            data.iter_mut().zip(&*offsets).for_each(|(word, &offset)| *word = plane[offset as usize]);
        }
        let plane = &store[self.plane(others.len())..];
        words[run(last)].iter_mut().for_each(|word| *word = plane[*word as usize]);
    }

    /// Writes in the copies whose enable is set. `places` are those of the enable, the address and the data.
    #[inline(always)]
    pub fn write(self, store: &mut [u64], words: &[u64], places: &[usize]) {
        let [enables, addresses] = [0, 1].map(|index| &words[places[index]..][..self.copies]);
        for (first, enables) in (0..).step_by(64).zip(enables.chunks(64)) {
            let enabled = enables.iter().enumerate().fold(0, |all, (copy, enable)| all | enable << copy);
            for (index, &place) in places[2..].iter().enumerate().filter(|_| enabled != 0) {
                let (plane, data) = (&mut store[self.plane(index)..], &words[place..][..self.copies]);
                let mut left = enabled;
                while left != 0 {
                    let copy = first + left.trailing_zeros() as usize;
                    plane[self.offset(copy, addresses[copy])] = data[copy];
                    left &= left - 1;
                }
            }
        }
    }
}
