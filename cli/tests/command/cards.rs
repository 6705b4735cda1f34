//! `serve`, and `run` on cards.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use quantrtl_emu::net::{Order, Socket, Status, Wire};
use quantrtl_gen::design::Design;
use quantrtl_gen::net::protocol::{Call, WINDOW, design_hash};

use crate::{Desk, PROGRAM, repository};

/// `quantrtl serve`, until it is dropped.
pub struct Served {
    child: Child,
    address: String,
}

impl Served {
    /// On a free port.
    fn new(words: &str) -> Self {
        Self::as_typed(&format!("{words} --listen 127.0.0.1:0"))
    }

    pub fn as_typed(words: &str) -> Self {
        let mut command = Command::new(PROGRAM);
        command.arg("serve").args(words.split_whitespace()).current_dir(repository());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, address }
    }

    fn most_kibibytes(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ended = (self.child.kill(), self.child.wait());
    }
}

#[test]
fn cards_give_the_local_table() {
    let desk = Desk::new();
    let runs = [
        ("crr --steps 10 --greeks", " --engine cycles", "examples/chain.csv"),
        ("cdo", "", "examples/tranches.csv --pool examples/pool.csv --deltas /dev/null"),
        ("convoluter", "", ""),
        ("examples/black-scholes.kernel --format f32", "", ""),
    ];
    for (design, engine, tables) in runs {
        let cards = [Served::new(design), Served::new(&format!("{design}{engine}"))];
        let (run, [a, b]) = (format!("quantrtl run {design} {tables}"), cards.each_ref().map(|card| &card.address));
        assert!(desk.ok(&format!("{run} --engine card --card {a},{b}")) == desk.ok(&run), "{design}");
    }
}

#[test]
fn the_python_client_prices_an_option() {
    let desk = Desk::new();
    desk.write("put.csv", format!("kind,spot,strike,years,rate,vol\nput,50,50,{},0.1,0.4\n", 5.0 / 12.0));
    let local = desk.shell("quantrtl run crr put.csv --steps 100");
    for card in ["values", "cycles"].map(|engine| Served::new(&format!("crr --steps 100 --engine {engine}"))) {
        let said = desk.ok(&format!("python3 examples/client.py {}", card.address.replace(':', " ")));
        assert_eq!(said.trim(), format!("tag 7, status 0, price {}", local.column("price")[0]));
    }
}

#[test]
fn what_cannot_work_is_refused() {
    let (desk, card) = (Desk::new(), Served::new("crr --steps 9"));
    let address = &card.address;
    desk.refuses(&format!("quantrtl run crr --card {address}"), "holds a different design, `crr`");
    desk.refuses(&format!("quantrtl run crr --card {address} --engine cycles"), "--card is for --engine card");
    desk.refuses(&format!("quantrtl run crr --card {address} --wave w.vcd"), "--wave needs a clock");
    desk.refuses(&format!("quantrtl serve crr --listen {address}"), "in use");
    desk.refuses("quantrtl run crr --engine card", "add --card");
    desk.refuses("quantrtl run crr --card 127.0.0.1:port", "give an IPv4 address and a port");
    desk.refuses("quantrtl serve add --listen 127.0.0.1:0", "a kernel with streams");
    desk.refuses("quantrtl gen add --interface udp", "add has no key `interface`");
}

#[test]
fn with_no_card_left_the_run_keeps_its_rows_and_says_so() {
    let (desk, card) = (Desk::new(), Served::new("crr --steps 2"));
    // The card freezes once the first batch is written, and keeps its port.
    let rows = |count| format!("yes put,50,50,1,0.1,0.4 | head -{count}");
    let freeze = format!("until [ -s out.csv ]; do sleep 0.1; done; kill -STOP {}", card.child.id());
    let input =
        format!("(set +o pipefail; echo kind,spot,strike,years,rate,vol; {}; {freeze}; {})", rows(100_000), rows(5));
    let ran = desk.shell(&format!("{input} | quantrtl run crr - --steps 2 --card {} > out.csv", card.address));
    let ran = ran.ends(1, "no card is left");
    assert!(ran.err.contains("is given up: it has not answered") && ran.err.lines().count() == 3, "{}", ran.err);
    let out = desk.read("out.csv");
    let [ok, lost] = [",ok", ",,no card"].map(|end| out.lines().filter(|line| line.ends_with(end)).count());
    assert!(ok > 0 && lost >= 5 && ok + lost == 100_005, "{ok} and {lost}");
}

#[test]
fn a_flood_takes_bounded_memory() {
    let card = Served::new("crr --steps 1");
    let mut wire = Socket::connect(card.address.parse().unwrap()).unwrap();
    let hash = design_hash(&Design::new("crr", &[("steps", "1")]).unwrap());
    let mut ask = |orders: Vec<Vec<u8>>, tag: u32| {
        orders.iter().for_each(|order| wire.send(order).unwrap());
        let mut buffer = [0; 2048];
        loop {
            wire.send(&Order::new(Call::Poll, 1, tag).encode(&[])).unwrap();
            while let Some(length) = wire.receive(&mut buffer, Duration::from_millis(100)).unwrap() {
                let (status, _) = Status::decode(&buffer[..length]).unwrap();
                if status.tag == tag {
                    return status.taken;
                }
            }
        }
    };
    let mut taken = ask(vec![Order { hash, ..Order::new(Call::Open, 1, 0) }.encode(&[])], 1 << 30);
    // 60 MB of sound requests, and no reply is ever acknowledged.
    for round in 1..700 {
        let request = |tag| Order::new(Call::Request, 1, tag).encode(&[0; 176]);
        taken = ask((taken..taken + WINDOW).map(request).collect(), 1 << 30 | round);
    }
    assert!((500..4000).contains(&taken) && card.most_kibibytes() < 32 << 10, "{taken}, {}", card.most_kibibytes());
}

#[test]
fn a_networked_package_verifies() {
    let desk = Desk::new();
    desk.ok("quantrtl gen convoluter --names 2 --buckets 4 --lanes 1 --format f16 --interface udp -o card");
    assert!(desk.ok("quantrtl verify card --engines cycles").contains("through the front end on cycles"));
    assert!(
        desk.read("card/design.json").contains("design_hash") && desk.read("card/datasheet.md").contains("rx_axis")
    );
}
