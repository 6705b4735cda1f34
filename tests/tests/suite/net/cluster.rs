//! Real kernels on several emulated cards, over sockets on loopback.

use std::sync::{Arc, Mutex};

use itertools::Itertools;
use quantrtl_emu::bench::Beats;
use quantrtl_emu::host::{self, Engine, Inputs, Link, LinkError, Random};
use quantrtl_emu::net::{Cards, Connection, Model, NO_CARD, NetError, Server, Socket, model};
use quantrtl_gen::design::Design;
use rand::{Rng, SeedableRng};

use super::relay::{Relay, Weather};
use super::{ANYWHERE, DESIGN, Mixer};

const FOREVER: usize = usize::MAX;

fn options() -> Design {
    Design::new("crr", &[("steps", "12")]).unwrap()
}

/// What `count` random cases give on `engine`, bit for bit.
fn results(design: &Design, count: usize, engine: Engine) -> Vec<String> {
    let host = host::open(design, &Inputs::default()).unwrap();
    host.cases(3, count).results(&(0..count).collect_vec(), engine).unwrap()
}

/// The results on cards behind bad relays, which die after so many replies, and the news of them.
fn on_mortal_cards(design: &Design, count: usize, lifetimes: &[usize]) -> (Vec<String>, Vec<String>) {
    let relay = |(seed, &life)| Relay::new(Server::values(design, ANYWHERE).unwrap(), Weather::new(seed, 0.1), life);
    let (relays, news) = ((0..).zip(lifetimes).map(relay).collect_vec(), Arc::new(Mutex::new(Vec::new())));
    let (addresses, heard) = (relays.iter().map(|relay| relay.address).collect_vec(), news.clone());
    let mut cards = Cards::connect(design, &addresses, move |it| heard.lock().unwrap().push(it.to_owned())).unwrap();
    let results = results(design, count, Engine::Link(&mut cards));
    assert!(relays.iter().zip(lifetimes).all(|(relay, &life)| relay.has_killed() == (life != FOREVER)));
    (results, news.lock().unwrap().clone())
}

fn survives_a_death(design: &Design, count: usize, lifetime: usize) {
    let (on_cards, news) = on_mortal_cards(design, count, &[FOREVER, lifetime, FOREVER]);
    assert!(on_cards == results(design, count, Engine::Values));
    assert!(news.len() == 1 && news[0].contains("is given up: it has not answered"), "{news:?}");
}

#[test]
fn a_hundred_thousand_options_survive_loss_and_a_dead_card() {
    survives_a_death(&options(), 100_000, 150);
}

fn tranches() -> Design {
    Design::new("cdo", &[("names", "20"), ("buckets", "64"), ("channels", "3"), ("table_rows", "4")]).unwrap()
}

#[test]
fn a_book_of_tranches_survives_loss_and_a_dead_card() {
    survives_a_death(&tranches(), 900, 5);
}

/// Flips bits in the beats of an exchange on their way to a model.
struct Spoiler(Box<dyn Model>, Random);

impl Link for Spoiler {
    fn exchange(&mut self, requests: Beats, _: usize, _: u64) -> Result<Beats, LinkError> {
        let Self(model, random) = self;
        let sound = requests.words().flatten().copied().collect_vec();
        let replies = (0..400).map(|_| {
            let (mut words, mut replies) = (sound.clone(), Vec::new());
            (0..4).for_each(|_| words[random.random_range(0..sound.len())] ^= 1 << random.random_range(0..64));
            model.reset();
            assert!(model.answer(&words, &mut replies) > 0);
            replies
        });
        Err(format!("{} answers differ", replies.unique().count()).into())
    }
}

#[test]
fn no_beat_makes_a_model_panic() {
    let small = [("names", "4"), ("buckets", "8"), ("points", "3")];
    for design in [options(), Design::new("cdo", &small).unwrap(), Design::new("convoluter", &small[..2]).unwrap()] {
        let (host, mut link) = (
            host::open(&design, &Inputs::default()).unwrap(),
            Spoiler(model(&design).unwrap(), Random::seed_from_u64(0)),
        );
        let said = host.cases(1, 4).results(&[0, 1, 2, 3], Engine::Link(&mut link)).unwrap_err().to_string();
        assert!(said.split(' ').next().unwrap().parse::<u32>().unwrap() > 50, "{said}");
    }
}

#[test]
fn with_no_card_left_the_results_so_far_are_kept() {
    let (on_cards, news) = on_mortal_cards(&options(), 40_000, &[500]);
    let local = results(&options(), 40_000, Engine::Values);
    let kept = on_cards.iter().zip(&local).filter(|(ours, _)| *ours != NO_CARD).collect_vec();
    assert!((4000..40_000).contains(&kept.len()) && kept.iter().all(|(ours, local)| ours == local));
    assert_eq!(news.len(), 1);
}

#[test]
fn the_netlist_serves_the_same_bits() {
    let design = Design::new("crr", &[("steps", "6"), ("lanes", "1"), ("greeks", "on"), ("format", "f32")]).unwrap();
    for server in [Server::cycles(&design, ANYWHERE), Server::values(&design, ANYWHERE)].map(Result::unwrap) {
        let mut cards = Cards::connect(&design, &[server.address()], |news| panic!("{news}")).unwrap();
        assert_eq!(results(&design, 60, Engine::Link(&mut cards)), results(&design, 60, Engine::Values));
    }
}

#[test]
fn a_card_of_another_design_is_refused() {
    let server = Server::values(&options(), ANYWHERE).unwrap();
    let connect = |keys| Cards::connect(&Design::new("crr", keys).unwrap(), &[server.address()], |_| {}).map(drop);
    connect(&[("steps", "12"), ("name", "other"), ("mhz", "100"), ("interface", "udp"), ("device", "vu9p")]).unwrap();
    for keys in [&[("steps", "13")][..], &[("steps", "12"), ("format", "f32")]] {
        assert!(connect(keys).unwrap_err().to_string().contains("holds a different design, `crr`"));
    }
}

#[test]
fn clients_take_turns() {
    let server = Server::values(&options(), ANYWHERE).unwrap();
    let local = results(&options(), 9000, Engine::Values);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let mut cards = Cards::connect(&options(), &[server.address()], |_| {}).unwrap();
                assert!((0..2).all(|_| results(&options(), 9000, Engine::Link(&mut cards)) == local));
            });
        }
    });
}

#[test]
fn a_card_whose_client_has_gone_is_taken_over() {
    let server = Server::with_model(&DESIGN, Box::new(Mixer::default()), ANYWHERE).unwrap();
    let connect = |seed| Connection::new(Socket::connect(server.address()).unwrap(), &DESIGN, seed).unwrap();
    connect(100).exchange(Beats::default(), 0, 0).unwrap();
    let refusal = connect(200).exchange(Beats::default(), 0, 0).unwrap_err();
    assert!(matches!(refusal.downcast_ref(), Some(NetError::Busy)), "{refusal}");
    let mut patient = Cards::connect(&DESIGN, &[server.address()], |news| assert!(news.contains("waiting"))).unwrap();
    patient.exchange(Beats::default(), 0, 0).unwrap();
}
