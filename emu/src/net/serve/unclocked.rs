//! Serves through a kernel's model. One thread keeps to the protocol while another computes.

use std::io;
use std::sync::{Condvar, Mutex};
use std::thread;

use quantrtl_gen::net::protocol::Identity;
use rayon::ThreadPoolBuilder;

use super::state::State;
use super::{Model, NAP, Port};
use crate::net::udp::Inbox;

const SOUND: &str = "neither thread panics";

pub fn serve(port: &Port, identity: Identity, model: Box<dyn Model>) -> io::Result<()> {
    let (state, changed) = (Mutex::new(State::new(port, identity)), Condvar::new());
    // On a pool of its own, the thread that computes shares its work out without first being put to sleep.
    let pool = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build().map_err(io::Error::other)?;
    thread::scope(|scope| {
        let kernel = scope.spawn(|| pool.install(|| compute(port, &state, &changed, model)));
        let mut inbox = Inbox::default();
        while port.is_open() && !kernel.is_finished() {
            let received = port.receive(&mut inbox).inspect_err(|_| port.close())?;
            let Some((datagram, from)) = received else { continue };
            let mut state = state.lock().expect(SOUND);
            state.hear(datagram, from);
            if inbox.is_empty() {
                state.flush();
                if state.has_work() {
                    changed.notify_one();
                }
            }
        }
        Ok(())
    })
}

fn compute(port: &Port, state: &Mutex<State>, changed: &Condvar, mut model: Box<dyn Model>) {
    let (mut requests, mut replies, mut start, mut epoch) = (Vec::new(), Vec::new(), 0, 0);
    while port.is_open() {
        let mut card = state.lock().expect(SOUND);
        if card.epoch() == epoch {
            card.give(&replies);
        } else {
            (epoch, start) = (card.epoch(), requests.len());
            model.reset();
        }
        replies.clear();
        if start == requests.len() {
            card.take(&mut requests);
            start = 0;
        }
        card.flush();
        if requests.is_empty() || !card.has_room() {
            drop(changed.wait_timeout(card, NAP).expect(SOUND));
        } else {
            drop(card);
            start += model.answer(&requests[start..], &mut replies);
        }
    }
}
