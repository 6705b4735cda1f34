//! The protocol's rules, on the netlist and on the card in software alike.

use std::io;
use std::time::Duration;

use quantrtl_emu::bench::Beats;
use quantrtl_emu::host::Link;
use quantrtl_emu::net::{Board, Cable, Connection, Greeting, Order, Server, Socket, Status, Wire};
use quantrtl_gen::net::protocol::{Answer, Call, PLACES, WINDOW};

use super::relay::Weather;
use super::{ANYWHERE, CARD, DESIGN, HANGS, LOADS, Mixer, WIDTHS, beats, open, replies_to, words};

macro_rules! on_both_cards {
    ($($rule:ident),*) => {$(
        mod $rule {
            use super::*;

            #[test]
            fn on_the_netlist() {
                $rule(Cable(Board::new(&CARD, 308)));
            }

            #[test]
            fn in_software() {
                let server = Server::with_model(&DESIGN, Box::new(Mixer::default()), ANYWHERE).unwrap();
                $rule(Socket::connect(server.address()).unwrap());
            }
        }
    )*};
}

on_both_cards!(
    only_an_open_that_names_the_session_and_the_design_opens,
    requests_count_once_and_in_order,
    malformed_calls_are_dropped,
    a_card_asks_for_a_pool_that_it_lacks,
    a_new_session_revives_a_hung_kernel,
    an_exchange_survives_a_bad_network,
    an_exchange_starts_again_if_its_session_ends,
    a_hung_kernel_is_an_error,
    a_pool_is_sent_once
);

/// Waits for the next datagram that is `wanted`.
fn expect<W: Wire>(wire: &mut W, wanted: impl Fn(&Status) -> bool) -> (Status, Vec<u8>) {
    let mut buffer = [0; 2048];
    loop {
        let length = wire.receive(&mut buffer, 5000 * W::FIRST_WAIT).unwrap().expect("the card answers");
        let (status, body) = Status::decode(&buffer[..length]).unwrap();
        if wanted(&status) {
            return (status, body.to_vec());
        }
    }
}

fn ask(wire: &mut impl Wire, order: Order) -> (Status, Vec<u8>) {
    wire.send(&Order { tag: 777, ..order }.encode(&[])).unwrap();
    expect(wire, |status| status.tag == 777)
}

fn dropped(wire: &mut impl Wire) -> [u32; 4] {
    Greeting::decode(&ask(wire, Order::new(Call::Hello, 0, 0)).1).unwrap().dropped
}

fn reply(wire: &mut impl Wire, tag: u32) -> Vec<u64> {
    words(&expect(wire, |status| (status.kind, status.tag) == (Answer::Reply, tag)).1)
}

fn request(wire: &mut impl Wire, session: u32, tag: u32, body: &[u64]) {
    wire.send(&Order::new(Call::Request, session, tag).encode(body)).unwrap();
}

fn only_an_open_that_names_the_session_and_the_design_opens(mut wire: impl Wire) {
    let (status, body) = ask(&mut wire, Order::new(Call::Hello, 0, 0));
    let hello = Greeting { identity: CARD.identity.clone(), window: WINDOW, body_bytes: 1440, dropped: [0; 4] };
    assert_eq!((status.session, Greeting::decode(&body)), (0, Some(hello)));
    let opens =
        [open(5, 3), Order { hash: 1, ..open(5, 0) }, open(5, 0), open(7, 0), open(7, 5), open(5, 0), open(8, 7)];
    assert_eq!(opens.map(|open| ask(&mut wire, open).0.session), [0, 0, 5, 5, 7, 7, 8]);
    // Nobody is using an even session.
    [7, 8].into_iter().for_each(|session| request(&mut wire, session, 0, &beats(0, 1, 0)));
    assert_eq!(dropped(&mut wire), [0, 0, 2, 0]);
}

fn requests_count_once_and_in_order(mut wire: impl Wire) {
    ask(&mut wire, open(1, 0));
    let bodies = [beats(0, 3, LOADS), beats(1, 90, LOADS), beats(2, 1, 0)];
    for tag in [2, 1, 2] {
        request(&mut wire, 1, tag, &bodies[tag as usize]);
    }
    request(&mut wire, 1, WINDOW, &beats(9, 1, 0));
    let status = ask(&mut wire, Order::new(Call::Poll, 1, 0)).0;
    assert_eq!((status.taken, status.held, status.sent, status.heard), (0, 0b110, 0, 5));
    request(&mut wire, 1, 0, &bodies[0]);
    let expected = replies_to(&bodies.concat());
    assert_eq!(reply(&mut wire, 0), expected);

    // Repeats change nothing, not even of the open. A reply is kept until it is acknowledged, and no longer.
    ask(&mut wire, open(1, 0));
    request(&mut wire, 1, 2, &bodies[2]);
    wire.send(&Order { ack: 2, ..Order::new(Call::Again, 1, 0) }.encode(&[])).unwrap();
    assert_eq!(reply(&mut wire, 0), expected);
    for (kind, tag) in [(Call::Ack, 0), (Call::Again, 0), (Call::Again, 1), (Call::Poll, 5)] {
        wire.send(&Order { ack: 1, ..Order::new(kind, 1, tag) }.encode(&[])).unwrap();
    }
    let status = expect(&mut wire, |_| true).0;
    assert_eq!((status.kind, status.tag, status.taken, status.held, status.sent), (Answer::Status, 5, 3, 0, 1));
    assert_eq!(dropped(&mut wire), [0, 0, 0, 1]);
}

fn malformed_calls_are_dropped(mut wire: impl Wire) {
    ask(&mut wire, open(1, 0));
    let (order, body) = (Order::new(Call::Request, 1, 0), beats(0, 1, 0));
    let with = |at: usize, byte: u8| [&order.encode(&body)[..at], &[byte], &order.encode(&body)[at + 1..]].concat();
    let malformed = [
        vec![],
        order.encode(&[])[..29].to_vec(),
        order.encode(&[]),
        order.encode(&body[..1]),
        [order.encode(&body), vec![0]].concat(),
        Order { kind: Call::Pool, place: PLACES as u16, ..order }.encode(&body),
        with(0, b'q'),
        with(2, 2),
        with(3, 7),
        with(3, Answer::Status as u8),
    ];
    malformed.iter().for_each(|datagram| wire.send(datagram).unwrap());
    wire.send(&order.encode(&beats(0, 91, 0))).unwrap();
    assert_eq!(dropped(&mut wire), [malformed.len() as u32, 0, 0, 1]);
    assert_eq!(ask(&mut wire, Order::new(Call::Poll, 1, 0)).0.taken, 0);

    let mut later_hello = Order::new(Call::Hello, 0, 4).encode(&[]);
    later_hello[2] = 200;
    wire.send(&later_hello).unwrap();
    assert_eq!(expect(&mut wire, |_| true).0.kind, Answer::Hello);
}

fn a_card_asks_for_a_pool_that_it_lacks(mut wire: impl Wire) {
    let (pool, work) = (beats(0, 90, LOADS), beats(1, 1, 0));
    for (session, hash, is_there) in [(1, 0, false), (3, 0, true), (5, 1 << 63, false), (7, 1 << 63, true)] {
        ask(&mut wire, open(session, session.saturating_sub(2)));
        let named = Order { place: PLACES as u16 - 1, hash, ..Order::new(Call::Pool, session, 0) };
        wire.send(&named.encode(&[])).unwrap();
        request(&mut wire, session, 1, &work);
        if !is_there {
            assert_eq!(expect(&mut wire, |status| status.kind == Answer::Want).0.taken, 0);
            wire.send(&named.encode(&pool)).unwrap();
        }
        assert_eq!(reply(&mut wire, 0), replies_to(&[&pool[..], &work].concat()));
    }
}

fn a_new_session_revives_a_hung_kernel(mut wire: impl Wire) {
    ask(&mut wire, open(1, 0));
    (0..8).for_each(|tag| request(&mut wire, 1, tag, &beats(0, 90, LOADS | HANGS)));
    ask(&mut wire, open(3, 1));
    request(&mut wire, 3, 0, &beats(5, 1, 0));
    assert_eq!(reply(&mut wire, 0), replies_to(&beats(5, 1, 0)));
}

/// A wire in bad weather, which counts the bytes that it is given.
struct Exposed<W> {
    wire: W,
    out: Weather,
    back: Weather,
    arrived: Vec<Vec<u8>>,
    bytes: usize,
    /// After this many bytes, someone else ends our session.
    displaced_after: Option<usize>,
    /// How much faster than the wire's our clock goes.
    haste: u32,
}

impl<W: Wire> Exposed<W> {
    fn connect(wire: W, loss: f64) -> Connection<Self> {
        let [out, back] = [1, 2].map(|seed| Weather::new(seed, loss));
        let wire = Self { wire, out, back, arrived: Vec::new(), bytes: 0, displaced_after: None, haste: 1 };
        Connection::new(wire, &DESIGN, 0).unwrap()
    }
}

impl<W: Wire> Wire for Exposed<W> {
    const FIRST_WAIT: Duration = W::FIRST_WAIT;

    fn send(&mut self, datagram: &[u8]) -> io::Result<()> {
        self.bytes += datagram.len();
        if self.displaced_after.take_if(|bytes| self.bytes > *bytes).is_some() {
            self.wire.send(&open(1000, Order::decode(datagram).unwrap().0.session).encode(&[]))?;
        }
        self.out.pass(datagram).iter().try_for_each(|datagram| self.wire.send(datagram))
    }

    fn receive(&mut self, buffer: &mut [u8], wait: Duration) -> io::Result<Option<usize>> {
        while self.arrived.is_empty() {
            let Some(length) = self.wire.receive(buffer, wait)? else { return Ok(None) };
            self.arrived = self.back.pass(&buffer[..length]);
        }
        let datagram = self.arrived.remove(0);
        buffer[..datagram.len()].copy_from_slice(&datagram);
        Ok(Some(datagram.len()))
    }

    fn now(&self) -> Duration {
        self.wire.now() * self.haste
    }
}

fn check_exchange(link: &mut dyn Link, requests: &[u64]) {
    let expected = replies_to(requests);
    let beats = Beats::from_words(WIDTHS[0] as usize, requests.to_vec());
    let replies = link.exchange(beats, expected.len() / 7, 100).unwrap();
    assert_eq!(replies.width(), WIDTHS[1] as usize);
    assert!(replies.words().flatten().eq(&expected));
}

fn an_exchange_survives_a_bad_network(wire: impl Wire) {
    let mut card = Exposed::connect(wire, 0.1);
    for seed in 0..2 {
        // Over two windows each way, and three pools that come round again.
        let rounds = (0..40).flat_map(|round| [beats(round % 3, 200, LOADS), beats(seed + round, 100, 0)]);
        check_exchange(&mut card, &rounds.flatten().collect::<Vec<_>>());
    }
}

fn an_exchange_starts_again_if_its_session_ends(wire: impl Wire) {
    let mut card = Exposed::connect(wire, 0.0);
    card.wire().displaced_after = Some(5000);
    check_exchange(&mut card, &beats(0, 500, 0));
    assert!(card.wire().bytes > 2 * 500 * 16);
}

fn a_hung_kernel_is_an_error(wire: impl Wire) {
    let mut card = Exposed::connect(wire, 0.0);
    card.wire().haste = 200;
    let hangs = Beats::from_words(64, vec![HANGS | LOADS]);
    let error = card.exchange(hangs, 1, 100).unwrap_err();
    assert!(error.to_string().contains("its kernel has moved no beat"), "{error}");
}

fn a_pool_is_sent_once(wire: impl Wire) {
    let (mut card, pool) = (Exposed::connect(wire, 0.0), beats(0, 900, LOADS));
    for seed in 0..4 {
        check_exchange(&mut card, &[&pool[..], &beats(seed, 3, 0)].concat());
    }
    assert!((8 * pool.len()..16 * pool.len()).contains(&card.wire().bytes), "{} bytes", card.wire().bytes);
}
