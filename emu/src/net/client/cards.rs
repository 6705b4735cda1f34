//! Several cards as one engine. Each takes the next share of the work when it is free, and a dead card's goes back.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::net::SocketAddrV4;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use itertools::Itertools;
use quantrtl_gen::design::Design;

use super::queue::{Queue, lock};
use super::{Connection, Socket};
use crate::bench::Beats;
use crate::host::{Driver, Fault, Link, LinkError, Outcome};
use crate::net::NetError;

/// The status of a case that no card was left to compute.
pub const NO_CARD: &str = "no card";

/// Threads for each card, so that it has work while the host encodes and decodes other work.
const WORKERS: usize = 2;
/// A batch is cut finer than one share for each card only into shares of at least this many cases, and into at most
/// this many for each card. Cases of different shares share no work.
const SMALL_SHARE: usize = 8192;
const MOST_SHARES: usize = 8;
/// How often a card that another client is using is asked again.
const RETRY: Duration = Duration::from_millis(20);

type Notify = Box<dyn Fn(&str) + Send + Sync>;

/// Cards that hold one design. As a [`Link`], it gives a whole exchange to one of them.
pub struct Cards {
    cards: Vec<Mutex<Member>>,
    notify: Notify,
}

struct Member {
    address: SocketAddrV4,
    /// None once it has been given up.
    connection: Option<Connection<Socket>>,
    was_busy: bool,
}

impl Cards {
    /// Greets the cards at `addresses`. One that holds another design is an error; one that is silent is left out,
    /// unless all are. `notify` is told of each card that is given up, now or later.
    pub fn connect(
        design: &Design,
        addresses: &[SocketAddrV4],
        notify: impl Fn(&str) + Send + Sync + 'static,
    ) -> Result<Self, NetError> {
        let greet = |address| Connection::new(Socket::connect(address)?, design, RandomState::new().hash_one(0) as u32);
        let greeted = thread::scope(|scope| {
            let threads = addresses.iter().unique().map(|&address| scope.spawn(move || (address, greet(address))));
            threads
                .collect_vec()
                .into_iter()
                .map(|thread| thread.join().expect("greeting does not panic"))
                .collect_vec()
        });
        let mut cards = Vec::new();
        for (address, connection) in greeted {
            match connection {
                Ok(it) => cards.push(Mutex::new(Member { address, connection: Some(it), was_busy: false })),
                Err(error @ (NetError::Silent(_) | NetError::Io(_))) => notify(&given_up(address, &error)),
                Err(error) => return Err(NetError::At(address, Box::new(error))),
            }
        }
        if cards.is_empty() { Err(NetError::NoCard) } else { Ok(Self { cards, notify: Box::new(notify) }) }
    }

    /// How many have not been given up.
    pub fn alive(&self) -> usize {
        self.cards.iter().filter(|card| lock(card).connection.is_some()).count()
    }

    /// Computes `inputs`, with the same bits as on any other engine. What is left when the last card dies gets the
    /// status [`NO_CARD`].
    pub fn compute<D: Driver + ?Sized>(&mut self, driver: &D, inputs: &[D::Input]) -> Vec<Outcome<D::Output>> {
        if inputs.iter().map(|input| driver.kin(input)).all_equal() {
            return self.compute_in_order(driver, inputs);
        }
        let mut firsts = HashMap::new();
        let first_of_kin =
            inputs.iter().enumerate().map(|(at, input)| (*firsts.entry(driver.kin(input)).or_insert(at), at));
        let order = first_of_kin.sorted().map(|(_, at)| at).collect_vec();
        let results = self.compute_in_order(driver, &order.iter().map(|&at| inputs[at].clone()).collect_vec());
        order.into_iter().zip(results).sorted_by_key(|(at, _)| *at).map(|(_, result)| result).collect()
    }

    fn compute_in_order<D: Driver + ?Sized>(&self, driver: &D, inputs: &[D::Input]) -> Vec<Outcome<D::Output>> {
        let alive = self.alive().max(1);
        let count = alive * (inputs.len() / SMALL_SHARE / alive).clamp(1, MOST_SHARES);
        let shares = inputs.chunks(inputs.len().div_ceil(count).max(1)).collect_vec();
        let done = self.share_out(shares.len(), |share, link| driver.over(link, shares[share]));
        let lost = |_| Err(Fault::new(NO_CARD, "no card was left to compute it"));
        let mut results = Vec::with_capacity(inputs.len());
        for (done, share) in done.into_iter().zip(shares) {
            results.append(&mut done.unwrap_or_else(|| share.iter().map(lost).collect()));
        }
        results
    }

    /// What `work` makes of each of `count` shares, on whichever card, as far as the cards last.
    fn share_out<T: Send>(
        &self,
        count: usize,
        work: impl Fn(usize, &mut dyn Link) -> Result<T, LinkError> + Sync,
    ) -> Vec<Option<T>> {
        let queue = Queue::new(count);
        // With no more shares than cards, a second worker would take a share from an idle card.
        let workers = if count > self.alive() { WORKERS } else { 1 };
        thread::scope(|scope| {
            for (card, _) in self.cards.iter().cartesian_product(0..workers) {
                scope.spawn(|| self.work_on(card, &queue, &work));
            }
        });
        thread::scope(|scope| {
            for card in &self.cards {
                scope.spawn(|| self.with(card, Connection::release));
            }
        });
        queue.into_done()
    }

    fn work_on<T>(
        &self,
        card: &Mutex<Member>,
        queue: &Queue<T>,
        work: impl Fn(usize, &mut dyn Link) -> Result<T, LinkError>,
    ) {
        while queue.wait_for_work() {
            match self.with(card, Connection::is_free) {
                None => return,
                Some(false) => {
                    let mut card = lock(card);
                    if !std::mem::replace(&mut card.was_busy, true) {
                        (self.notify)(&format!("card {}: {}; waiting for it", card.address, NetError::Busy));
                    }
                    drop(card);
                    thread::sleep(RETRY);
                }
                Some(true) => {
                    let Some(mut share) = queue.take() else { continue };
                    match work(share.number, &mut Turn { cards: self, card }) {
                        Ok(result) => share.result = Some(result),
                        Err(error) if matches!(error.downcast_ref(), Some(NetError::Busy)) => {}
                        Err(error) => self.give_up(&mut lock(card), &error),
                    }
                }
            }
        }
    }

    /// Does `act` on a card that is alive, and gives the card up if that fails.
    fn with<T>(
        &self,
        card: &Mutex<Member>,
        act: impl FnOnce(&mut Connection<Socket>) -> Result<T, NetError>,
    ) -> Option<T> {
        let mut card = lock(card);
        act(card.connection.as_mut()?).map_err(|error| self.give_up(&mut card, &error)).ok()
    }

    fn give_up(&self, card: &mut Member, why: &dyn std::fmt::Display) {
        if card.connection.take().is_some() {
            (self.notify)(&given_up(card.address, why));
        }
    }
}

fn given_up(address: SocketAddrV4, why: &dyn std::fmt::Display) -> String {
    format!("card {address} is given up: {why}")
}

impl Link for Cards {
    fn exchange(&mut self, requests: Beats, replies: usize, patience: u64) -> Result<Beats, LinkError> {
        let done = self.share_out(1, |_, link| link.exchange(requests.clone(), replies, patience));
        done.into_iter().flatten().next().ok_or_else(|| "no card is left".into())
    }

    fn as_cards(&mut self) -> Option<&mut Cards> {
        Some(self)
    }
}

/// A worker's link to its card, which it has to itself only during an exchange.
struct Turn<'a> {
    cards: &'a Cards,
    card: &'a Mutex<Member>,
}

impl Link for Turn<'_> {
    fn exchange(&mut self, requests: Beats, replies: usize, patience: u64) -> Result<Beats, LinkError> {
        let carried = self.cards.with(self.card, |card| match card.carry(&requests, replies, patience) {
            Err(NetError::Busy) => Ok(Err(NetError::Busy)),
            ending => ending.map(Ok),
        });
        Ok(carried.unwrap_or(Err(NetError::NoCard))?)
    }
}
