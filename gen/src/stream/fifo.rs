//! Queues, and the credits that keep them from overflowing.

use super::Stream;
use crate::netlist::{Builder, Signal, Storage, bits_for};

/// Whether any of `count` credits is left. One is taken on each clock with `spend`, and one returns with `refund`.
pub fn credits<'m>(name: &str, count: u32, spend: Signal<'m>, refund: Signal<'m>) -> Signal<'m> {
    let m = spend.builder();
    let left = m.register(name, bits_for(count + 1)).reset_to(count.into());
    let some = m.register(&format!("{name}_left"), 1).reset_to(1);
    left.tally(spend ^ refund, spend);
    some.next_when(spend ^ refund, refund | !left.equals(1));
    *some
}

/// A queue of at least `depth` words that takes `data` whenever `push` is set: the sender must know there is room.
/// It passes a word every cycle, and its output comes from registers.
pub fn fifo<'m>(name: &str, depth: u32, push: Signal<'m>, data: Signal<'m>) -> Stream<'m> {
    let (m, width) = (push.builder(), data.width());
    let address_width = bits_for(depth).max(1);
    let module = m.library().module("fifo", (address_width, width), |m| {
        m.about(format!("A queue of {} words. The sender must know that there is room.", 1u32 << address_width));
        queue(m, address_width, m.input("push", 1), m.input("data", width)).output("out");
    });
    Stream::out_of(m.instance(name, &module, &[("push", push), ("data", data)]), "out")
}

fn queue<'m>(m: &'m Builder, address_width: u32, push: Signal<'m>, data: Signal<'m>) -> Stream<'m> {
    let storage = Storage::for_depth(1 << address_width);
    let [head, tail] = ["head", "tail"].map(|name| m.register(name, address_width + 1).reset_to(0));
    let words = m.ram("words", storage, address_width, data.width());
    let pop = m.wire("pop", 1);
    let (stored, word) = (!head.equals(*tail), words.read(head.bits(..address_width)));
    head.next_when(pop, *head + 1);

    let (push, data) = if storage == Storage::Block { (push.delay_control(1), data.reg()) } else { (push, data) };
    words.write(push, tail.bits(..address_width), data);
    tail.next_when(push, *tail + 1);

    if storage == Storage::Block {
        // Block RAM answers late, so it reads ahead into a short queue.
        const AHEAD: u32 = 8;
        let out = fifo("ahead", AHEAD, pop.delay_control(storage.latency()), word);
        pop.drive(stored & credits("room", AHEAD, pop, out.moves().delay_control(1)));
        return out;
    }
    let full = m.register("out_valid", 1).reset_to(0);
    let ready = m.wire("out_ready", 1);
    let free = (ready | !*full).named("free");
    full.next_when(free, stored);
    pop.drive(stored & free);
    Stream { valid: *full, data: word.reg_when(free).named("out_data"), ready }
}
