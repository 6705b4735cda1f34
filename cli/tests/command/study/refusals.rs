//! Studies that make no sense.

use crate::Desk;

#[test]
fn bad_arguments_are_refused_by_name() {
    let desk = Desk::new();
    desk.write("empty.csv", "a,b\n");
    for (arguments, cause) in [
        ("crr --tolerance vanna=1", "the figures are price, delta, gamma"),
        ("crr --greeks off --tolerance delta=1", "the figures are price\n"),
        ("crr --tolerance price=-1", "must be 0 or more"),
        ("crr --tolerance price=nan", "must be 0 or more"),
        ("crr --tolerance price", "FIGURE=NUMBER"),
        ("crr --sweep bits=1..3", "crr has no key `bits`"),
        ("crr --sweep format=e8m1..3", "format cannot be `e8m1`"),
        ("crr --sweep steps=1..4000 --sweep lanes=1..4", "over 5000 points"),
        ("crr --budget 70", "budget cannot be 70"),
        ("crr absent.csv", "absent.csv: No such file"),
        ("cdo --deltas deltas.csv", "--tolerance"),
        ("mul empty.csv", "empty.csv has no row"),
        ("exp --sweep format=f128", "no point can be measured; f128: format cannot be"),
        ("mul --launcher slurm", "cannot run sbatch"),
    ] {
        desk.study_alone(arguments).ends(2, cause);
    }
    assert!(!desk.path("found").exists());
}

#[test]
fn a_bad_file_is_refused_at_its_line() {
    let desk = Desk::new();
    for (text, cause) in [
        ("workload = 'x.csv'", "s.toml:1: missing field `design`"),
        ("design = 'mul'\nversion = 2", "s.toml:2: this release reads studies of version 1"),
        ("design = 'mul'\n\ntolerence.y = 1", "s.toml:3: unknown field `tolerence`"),
        ("design = 'mul'\n[axes]\nformat = 'e8m9..3'", "s.toml:3: `e8m9..3` has an empty range"),
        ("design = 'mul'\n[axes]\nformat = 'e8m1'", "s.toml:3: format cannot be `e8m1`"),
        ("design = 'mul'\n[keys]\nlanes = 2", "s.toml:3: mul has no key `lanes`"),
        ("design = 'mul'\ntolerance.y = '1%'", "s.toml:2: invalid type: string \"1%\", expected a number"),
        ("design = 'mul'\ncard.budget = 'most'", "s.toml:2: write the budget like 0.7 or 70%"),
        ("design = 'cdo'\ntables.pools = 'x.csv'", "s.toml:2: no design takes a table `pools`"),
    ] {
        desk.write("s.toml", text);
        desk.study_alone("s.toml").ends(2, cause);
    }
}

#[test]
fn a_file_that_is_not_ours_is_left_alone() {
    let desk = Desk::new();
    desk.ok("mkdir found && echo mine > found/results.csv");
    desk.study_alone("mul --format e5m8").ends(2, "results.csv is in the way");
    assert_eq!(desk.read("found/results.csv"), "mine\n");
}
