//! Input past a limit is refused in little memory, even if it never ends, and an interrupt leaves nothing running.

use crate::Desk;

#[test]
fn endless_or_oversized_input_is_refused_under_a_memory_cap() {
    let desk = Desk::new();
    desk.ok("for kind in toml kernel npy; do ln -s /dev/zero zeros.$kind; done");
    let book = "quantrtl run cdo examples/tranches.csv";
    for (line, cause) in [
        ("quantrtl gen zeros.toml".to_owned(), "at most 64 KiB"),
        ("quantrtl run zeros.kernel".to_owned(), "at most 64 KiB"),
        ("quantrtl study zeros.toml".to_owned(), "at most 64 KiB"),
        ("quantrtl run examples/diffusion.kernel zeros.npy".to_owned(), "not a .npy file"),
        ("quantrtl gen crr --steps 1000000".to_owned(), "from 1 to 4096"),
        ("quantrtl gen crr --channels 1024 --lanes 32".to_owned(), "at most 256, since a chip has at most 8192 lanes"),
        ("quantrtl gen cdo --names 1000000".to_owned(), "from 1 to 1024"),
        ("quantrtl run crr <(yes)".to_owned(), "found no header"),
        ("quantrtl run crr <(head -2 examples/chain.csv; yes | tr -d '\\n')".to_owned(), "64 KiB"),
        (format!("{book} --pool <(echo name,recovery,hazard; seq -f 'n%.0f,0.4,0.01' 1e9)"), "more than 1048576 rows"),
    ] {
        desk.refuses(&format!("ulimit -v 1000000; {line} --threads 2"), cause);
    }
}

#[test]
fn an_interrupt_leaves_no_child_and_no_file() {
    // With job control a background command can be interrupted. The simulator would run for many minutes.
    let script = "set -m
        mkdir scratch
        TMPDIR=$PWD/scratch quantrtl run crr examples/chain.csv --engine icarus -o out.csv --wave out.vcd &
        simulators() { for it in $(grep -lx vvp /proc/*/comm); do readlink ${it%comm}cwd; done 2>&- | grep -F \"$PWD\"; }
        until simulators >&2; do kill -0 $! || exit 3; sleep 0.1; done
        kill -INT $!; wait $!; echo status $?
        for try in {1..100}; do simulators >&2 || { rmdir scratch 2>&- && exec ls; }; sleep 0.1; done; exit 4";
    assert_eq!(
        Desk::new().ok(&format!("exec bash -c {}", shlex::try_quote(script).unwrap())),
        "status 130\nexamples\n"
    );
}

#[test]
fn tools_leave_nothing_in_a_temporary_folder_with_a_space() {
    let script = "mkdir 'my tmp'; export TMPDIR=\"$PWD/my tmp\" QUANTRTL_CACHE=cache
        quantrtl synth compare --format e3m2 && quantrtl run compare --format e3m2 --engine icarus && rmdir 'my tmp'";
    assert!(Desk::new().ok(script).contains("LUT"));
}
