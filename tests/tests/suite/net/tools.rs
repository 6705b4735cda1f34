//! The front end's Verilog, in the tools.

use std::fs;

use assert_cmd::Command;
use quantrtl_eda::{Rtl, VerilatedCard, lint, synthesize};
use quantrtl_emu::bench::Beats;
use quantrtl_emu::net::{Board, Cable};
use quantrtl_gen::design::Design;
use quantrtl_gen::net::Card;
use quantrtl_gen::package::Package;

use super::{CARD, DESIGN, LOADS, WIDTHS, beats, traffic};

#[test]
fn verilator_agrees_on_every_cycle_at_several_clock_ratios() {
    let rtl = Rtl::print("mixer", &CARD.top);
    lint(&rtl).unwrap();
    let mut verilated = VerilatedCard::new(&rtl, &CARD).unwrap();
    for (seed, mhz) in (20..).zip([70, 156, 157, 308, 625]) {
        let mut board = Board::recorded(&CARD, mhz);
        traffic::play(&mut board, seed);
        let mut recording = board.recording().clone();
        assert_eq!(verilated.first_difference(&recording).unwrap(), None, "{mhz} MHz");
        if mhz == 70 {
            let cycle = recording.cycles.iter().rposition(|cycle| cycle.tx.is_some()).unwrap();
            recording.cycles[cycle].tx.iter_mut().for_each(|word| word.data ^= 1);
            assert_eq!(verilated.first_difference(&recording).unwrap(), Some(cycle));
        }
    }
}

#[test]
fn the_package_passes_in_icarus_and_constrains_the_crossing() {
    let words = [beats(0, 50, LOADS), beats(1, 2, 0), beats(0, 50, LOADS), beats(2, 2, 0)].concat();
    let beats = Beats::from_words(WIDTHS[0] as usize, words);
    let recording = Cable::record(&DESIGN, &CARD, |link| link.exchange(beats, 4, 100)).unwrap().1;
    let dir = tempfile::tempdir().unwrap();
    Package::of_card(&DESIGN, &CARD, &recording).write(dir.path()).unwrap();
    let shell = |line: &str| {
        let output = Command::new("sh").args(["-c", line]).current_dir(&dir).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    let testbench = Package::testbench_command("mixer");
    assert!(shell(&testbench).starts_with("PASS"), "{}", shell(&testbench));

    let vivado = concat!("SETUP_SLACK=0 HOLD_SLACK=0 '", env!("CARGO_MANIFEST_DIR"), "/fixtures/vivado' -mode batch");
    let calls = shell(&format!("{vivado} -source vivado/build.tcl && {vivado} -source vivado/package_ip.tcl"));
    let wanted = [
        "create_clock -name mac_aclk -period 6.400",
        "set_max_delay -datapath_only -from mac_aclk -to aclk 3.246",
        "set_max_delay -datapath_only -from aclk -to mac_aclk 3.246",
        "NAME =~ *_sync?_q_reg*",
        "-busif rx_axis -clock mac_aclk",
    ];
    assert!(wanted.iter().all(|call| calls.contains(call)), "{calls}");
    // Two stages each for four counts, the reset and its answer.
    assert_eq!(shell("cat rtl/* | grep -c 'reg .*_sync._q;'").trim(), "12");

    let path = dir.path().join("rtl/mixer_network.v");
    let text = fs::read_to_string(&path).unwrap();
    fs::write(&path, text.replace("rx_index_q <= 8'd0", "rx_index_q <= rx_index_q")).unwrap();
    assert!(shell(&testbench).starts_with("FAIL"));
}

#[test]
fn an_operator_cannot_go_on_a_network() {
    let error = Card::build(&Design::new("add", &[]).unwrap()).unwrap_err();
    assert!(error.to_string().contains("a kernel with streams"), "{error}");
}

#[test]
#[ignore = "soak"]
fn the_front_end_fits_its_area_and_depth() {
    let synthesis = synthesize(&Rtl::print("mixer", &CARD.top)).unwrap();
    assert!(synthesis.area.lut <= 6000 && synthesis.levels <= 5, "{synthesis}");
}
