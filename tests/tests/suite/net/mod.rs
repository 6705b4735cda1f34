//! Cards on a network. Most tests use a toy kernel whose replies show any beat that is lost, repeated or out of turn.

mod cluster;
mod frames;
mod protocol;
mod relay;
mod tools;
mod traffic;

use std::net::{Ipv4Addr, SocketAddrV4};
use std::sync::LazyLock;

use quantrtl_emu::net::{Model, Order};
use quantrtl_gen::design::{Design, Hardware, Interface, Kernel, Key, Preset, Settings};
use quantrtl_gen::net::Card;
use quantrtl_gen::net::protocol::Call;
use quantrtl_gen::netlist::Library;
use quantrtl_gen::stream::{Shell, Stream};

/// A free port on loopback.
const ANYWHERE: SocketAddrV4 = SocketAddrV4::new(Ipv4Addr::LOCALHOST, 0);

/// Beats of 2 words in, and of 7 out, which do not fill a datagram evenly.
const WIDTHS: [u32; 2] = [100, 400];
/// The lowest bits of a request: it loads a pool and has no reply, or it stops the kernel until its reset.
const LOADS: u64 = 1;
const HANGS: u64 = 2;

/// Mixes each beat into a word, and replies with that word again and again.
#[derive(Debug, Default)]
struct Mixer {
    mixed: u64,
    is_hung: bool,
}

static MIXER: Preset =
    Preset { name: "mixer", summary: "Mixes", keys: &[Key::INTERFACE], configure: |_| Ok(Box::new(Mixer::default())) };
static DESIGN: LazyLock<Design> = LazyLock::new(|| Settings::new(&MIXER).design().unwrap());
static CARD: LazyLock<Card> = LazyLock::new(|| Card::build(&DESIGN).unwrap());

impl Kernel for Mixer {
    fn numerics_version(&self) -> u32 {
        1
    }

    fn build(&self, library: &Library) -> Hardware {
        let top = library.module("mixer", (), |m| {
            let shell = Shell::new(m, WIDTHS[0]);
            let beats = shell.requests.buffered("beats");
            let (mixed, hung) = (m.register("mixed", 64).reset_to(0), m.register("hung", 1).reset_to(0));
            let next =
                m.concat([mixed.bits(..63), mixed.msb()]) ^ beats.data.bits(..64) ^ beats.data.bits(64..).resize(64);
            let replies = Stream::new("replies", beats.valid & !beats.data.bit(0) & !*hung, next);
            beats.ready.drive(replies.ready & !*hung);
            mixed.next_when(beats.moves(), next);
            hung.next(*hung | beats.moves() & beats.data.bit(1));
            shell.reply(replies.buffered("replies").map(|word| m.concat([word; 7]).bits(..WIDTHS[1])));
        });
        let interface = Interface::Stream { requests: Vec::new(), replies: Vec::new() };
        Hardware { top, interface, facts: Vec::new(), notes: Vec::new() }
    }

    fn loads_pool(&self) -> Option<fn(&[u64]) -> bool> {
        Some(|beat| beat[0] & LOADS != 0)
    }
}

impl Model for Mixer {
    fn widths(&self) -> [u32; 2] {
        WIDTHS
    }

    fn reset(&mut self) {
        *self = Self::default();
    }

    fn answer(&mut self, requests: &[u64], replies: &mut Vec<u64>) -> usize {
        for &[low, high] in requests.as_chunks().0 {
            self.mixed = self.mixed.rotate_left(1) ^ low ^ high & ((1 << (WIDTHS[0] - 64)) - 1);
            if low & LOADS == 0 && !self.is_hung {
                replies.extend([self.mixed; 6].into_iter().chain([self.mixed & 0xffff]));
            }
            self.is_hung |= low & HANGS != 0;
        }
        requests.len()
    }
}

/// The words of `count` beats that differ with `seed`, and have these lowest bits.
fn beats(seed: u64, count: usize, flags: u64) -> Vec<u64> {
    let mixed = |index: u64| (seed << 32 | index).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (1..=count as u64).flat_map(|index| [mixed(index) << 2 | flags, mixed(index) >> 28]).collect()
}

/// What the kernel replies to `requests` after its reset.
fn replies_to(requests: &[u64]) -> Vec<u64> {
    let mut replies = Vec::new();
    Mixer::default().answer(requests, &mut replies);
    replies
}

fn words(body: &[u8]) -> Vec<u64> {
    body.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect()
}

fn open(session: u32, previous: u32) -> Order {
    Order { previous, hash: CARD.identity.design, ..Order::new(Call::Open, session, 0) }
}
