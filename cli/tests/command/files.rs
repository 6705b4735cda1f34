//! What `run` reads and writes, and how it ends when it cannot.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use crate::{Desk, PROGRAM};

fn many_rows(count: usize) -> String {
    format!("a,b\n{}", "3c00,4000\n".repeat(count))
}

fn listing(desk: &Desk) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(desk.path("")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    names.into_iter().map(|name| name.into_string().unwrap()).collect()
}

#[test]
fn every_column_and_row_is_kept_and_text_stays_text() {
    let input = "note,A,b,Y,input_y\n\"=cmd(\"\"x\"\")\",0x3C00,3c00,old,older\n,zz,0\n,10000,0\n,1,2,,,3\n";
    let ran = Desk::new().feed("quantrtl run add --format f16 -", input).ends(1, "4 rows (3 failed)");
    let expected = "note,A,b,input_input_Y,input_y,y,flags\n\"'=cmd(\"\"x\"\")\",0x3C00,3c00,old,older,4000,00\n";
    assert_eq!(ran.out, format!("{expected},zz,0,,,,\n,10000,0,,,,\n,1,2,,\",3\",,\n"));
    for line in
        ["stdin:3: a `zz` is not a bit pattern", "stdin:4: a `10000` does not fit in 16 bits", "stdin:5: the row"]
    {
        assert!(ran.err.contains(line), "{}", ran.err);
    }
}

#[test]
fn rows_keep_their_order_across_batches_and_threads() {
    let desk = Desk::new();
    desk.write("in.csv", (0..70_000).fold("a\n".to_owned(), |text, row| text + &format!("{row:x}\n")));
    let ran = desk.shell("quantrtl run convert --from u32 --to f32 in.csv --threads 3").ends(0, "70000 rows");
    let expected = (0..70_000).map(|row| format!("{:08x}", (row as f32).to_bits()));
    assert!(expected.eq(ran.column("y")));
}

#[test]
fn bad_rows_keep_their_places_across_batches() {
    let desk = Desk::new();
    let cell = |row: usize| if row.is_multiple_of(999) { "zz".to_owned() } else { format!("{row:x}") };
    desk.write("in.csv", (0..40_000).fold("a\n".to_owned(), |text, row| text + &cell(row) + "\n"));
    let ran =
        desk.shell("quantrtl run convert --from u32 --to f32 in.csv --threads 1").ends(1, "40000 rows (41 failed)");
    let expected = |row| if cell(row) == "zz" { String::new() } else { format!("{:08x}", (row as f32).to_bits()) };
    assert!((0..40_000).map(expected).eq(ran.column("y")));
    assert!(ran.err.contains("in.csv:39962: a `zz`"), "{}", ran.err);
}

#[test]
fn a_second_table_with_its_columns_in_another_order_fails_the_file() {
    let desk = Desk::new();
    let chain = |rows| format!("kind,spot,strike,years,rate,vol\n{}", "put,50,55,1,0.1,0.4\n".repeat(rows));
    desk.write("same.csv", chain(2).repeat(2));
    desk.shell("quantrtl run crr same.csv").ends(1, "5 rows (1 failed)");
    desk.write("other.csv", chain(20_000) + "Kind,Strike,Spot,Years,Rate,Vol\nput,55,50,1,0.1,0.4\n");
    desk.refuses("quantrtl run crr other.csv -o out.csv --threads 1", "other.csv:20002: this is a second header");
    assert!(!desk.path("out.csv").exists());
}

#[test]
fn a_clocked_engine_gives_cycles_and_a_waveform() {
    let desk = Desk::new();
    desk.write("in.csv", many_rows(100));
    let values = desk.ok("quantrtl gen add --format f16 && quantrtl run add --format f16 in.csv --stats values.json");
    for engine in ["cycles", "icarus"] {
        let flags = format!("--engine {engine} --stats s.json --wave 'a wave.vcd'");
        assert_eq!(desk.ok(&format!("rm -f 'a wave.vcd'; quantrtl run add --format f16 in.csv {flags}")), values);
        assert!(desk.read("a wave.vcd").contains("$enddefinitions"));
        let json = |name| serde_json::from_str::<serde_json::Value>(&desk.read(name)).unwrap();
        assert_eq!(json("s.json")["cycles"], 100 + json("out/add/design.json")["latency"].as_u64().unwrap());
        assert_eq!((&json("values.json")["rows"], json("values.json").get("cycles")), (&100.into(), None));
    }
    desk.refuses("quantrtl run add --wave w.vcd", "add --engine cycles");
}

#[test]
fn a_failed_run_leaves_the_output_as_it_was() {
    let desk = Desk::new();
    desk.write("out.csv", "a,b,y,flags\n");
    desk.write("in.csv", many_rows(70_000) + "\"open");
    desk.write("good.csv", many_rows(5000));
    desk.refuses(
        "quantrtl run add in.csv -o out.csv --stats s.json --engine cycles --wave w.vcd",
        "in.csv:70002: a quote opens",
    );
    desk.refuses("quantrtl run add lost.csv -o out.csv", "lost.csv: No such file");
    desk.refuses("trap '' XFSZ; ulimit -f 8; quantrtl run add good.csv -o out.csv", "out.csv: File too large");
    desk.refuses("quantrtl run add good.csv -o ./good.csv", "./good.csv is already in use");
    desk.refuses("quantrtl run add good.csv -o nowhere/out.csv", "nowhere/out.csv: No such file");
    assert_eq!(desk.read("out.csv"), "a,b,y,flags\n");
    assert_eq!(listing(&desk), ["examples", "good.csv", "in.csv", "out.csv"]);
}

#[test]
fn only_our_own_files_are_replaced() {
    let desk = Desk::new();
    for line in ["run crr --steps 4 --engine icarus", "run add --engine cycles", "run mul --engine cycles"] {
        desk.ok(&format!("quantrtl {line} -o out.csv --stats s.json --wave w.vcd"));
    }
    for design in ["crr --greeks", "cdo", "convoluter", "crr", "examples/gravity.kernel", "examples/gravity.kernel"] {
        desk.ok(&format!("quantrtl run {design} -o out.csv"));
    }
    for _ in 0..2 {
        desk.ok("quantrtl run examples/diffusion.kernel -o grid.npy");
        desk.ok("quantrtl run cdo --deltas d.csv && quantrtl verify add --format e3m2 --engines golden --junit j.xml");
    }
    let chain = "kind,spot,strike,years,rate,vol,price,status\nput,50,50,1,0.1,0.4";
    let (open, unsold) = (format!("{chain},4.3,open\n"), format!("{chain},,ok\n"));
    let quoted = format!("The run said:\n{}", desk.read("s.json"));
    let tables = ["trade,status\n", "trade,price,status\n7,1.5,ok\n", "x,y,flags\n", "id,name,delta\n", &open, &unsold];
    for theirs in ["notes", "{\"rows\": 3}", &quoted].into_iter().chain(tables) {
        desk.write("mine", theirs);
        for line in ["run crr -o", "run crr --stats", "run crr --engine cycles --wave", "verify add --junit"] {
            desk.refuses(&format!("quantrtl {line} mine"), "mine exists, and does not look like an earlier output");
        }
        assert_eq!(desk.read("mine"), theirs);
    }
}

#[test]
fn a_killed_run_leaves_nothing() {
    let desk = Desk::new();
    let mut command = Command::new(PROGRAM);
    let mut child =
        command.args(["run", "add", "-", "-o"]).arg(desk.path("out.csv")).stdin(Stdio::piped()).spawn().unwrap();
    // The write returns only when the program has read, and so also written, more than a batch.
    child.stdin.as_mut().unwrap().write_all(many_rows(150_000).as_bytes()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(listing(&desk), ["examples"]);
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let desk = Desk::new();
    desk.write("in.csv", many_rows(50_000));
    let ran = desk.shell("quantrtl run add in.csv | head -1");
    assert_eq!((ran.status, &*ran.out, &*ran.err), (141, "a,b,y,flags\n", ""));
}
