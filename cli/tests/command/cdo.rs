//! Books of tranches: published spreads, the cases that other pricers get wrong, bad input, deltas and scenarios.

use itertools::Itertools;

use crate::{Desk, Ran};

const BOOK: &str = "attach,detach,years,rate,correlation";
const POOL: &str = "name,notional,recovery,hazard";

/// So many names with recovery 0.4.
fn uniform(count: usize, hazard: f64) -> String {
    (0..count).fold(POOL.to_owned(), |text, name| format!("{text}\nn{name},1,0.4,{hazard}"))
}

fn run(flags: &str, pool: &str, book: &str) -> Ran {
    let desk = Desk::new();
    desk.write("pool.csv", pool);
    desk.feed(&format!("quantrtl run cdo - --pool pool.csv {flags}"), book)
}

#[track_caller]
fn assert_near(cells: Vec<&str>, expected: &[f64], tolerance: f64) {
    let mut errors = cells.iter().zip_eq(expected).map(|(cell, expected)| cell.parse::<f64>().unwrap() - expected);
    assert!(errors.all(|error| error.abs() <= tolerance), "{cells:?} is not within {tolerance} of {expected:?}");
}

#[track_caller]
fn spreads(pool: &str, rows: &str, expected: &[f64], tolerance: f64) {
    assert_near(run("", pool, &format!("{BOOK}\n{rows}")).ends(0, "").column("spread_bp"), expected, tolerance);
}

#[test]
fn published_spreads_are_reproduced() {
    // Hull, Options, Futures, and Other Derivatives, 11th edition: example 25.2, then tables 25.6 and 25.8.
    spreads(&uniform(125, 0.008296995), "0.03,0.06,5,0.035,0.15", &[348.0], 0.5);
    spreads(&uniform(125, 0.003818992), "0.09,0.12,5,0.03,0.182\n0.12,0.22,5,0.03,0.233", &[5.60, 2.00], 0.03);
    // Hull and White, Valuation of a CDO and an nth to Default CDS Without Monte Carlo Simulation, table 7.
    spreads(&uniform(100, 0.01), "0,0.03,5,0.05,0.3\n0.06,0.1,5,0.05,0.3", &[1487.0, 203.0], 2.0);
}

#[test]
fn spreads_that_others_get_wrong() {
    let uneven = format!("{POOL}\na,1,0.4,0.002\nb,1,0.4,0.002\nc,1,0.4,0.14\nd,1,0.4,0.9");
    spreads(&uneven, "0.30,0.45,5,0.05,0", &[19.2269], 5e-5);
    spreads(&uneven, "45%,60%,5,5%,0", &[0.0932804], 5e-8);
    let unequal = ["a,10,0.4,0.01", "b,20,0.4,0.02", "c,30,0.2,0.03", "d,40,0.25,0.04"];
    for names in unequal.iter().permutations(4).step_by(7) {
        spreads(&format!("{POOL}\n{}", names.iter().join("\n")), "0.1,0.3,5,0.05,0.3", &[604.4637], 5e-5);
    }
    spreads(&uniform(50, 0.02), "0,1,5,0.05,0\n0,1,5,0.05,0.3\n0,1,5,0.05,0.9\n0,1,5,0.05,1", &[118.4459; 4], 5e-5);
    let ran = run("", &uniform(50, 0.01), &format!("{BOOK}\n0.03,0.07,5,0.05,0.3"));
    assert_near(ran.column("spread_bp"), &[443.7568], 5e-5);
    assert_near(ran.column("expected_loss"), &[0.20327], 5e-6);
}

#[test]
fn edges_have_their_closed_forms_with_and_without_a_clock() {
    let default = 1.0 - (-0.02_f64).exp();
    let cases = [
        (uniform(1, 0.02), "0.1,0.3,1,0.05,0.5", default),
        (uniform(9, 0.02), "0.1,0.3,1,0.05,1", default),
        (uniform(9, 0.02), "0,0.03,1,0.05,0", 1.0 - (1.0 - default).powi(9)),
        (uniform(9, 0.02), "0.6,1,1,0.05,0.9", 0.0),
        (uniform(9, 0.0), "0,0.1,1,0.05,0.3", 0.0),
        (format!("{POOL}\na,1,1,0.1"), "0,0.1,1,0.05,0.3", 0.0),
        (format!("{POOL}\na,1,0.4,inf\nb,1,0.4,0"), "0.2,0.4,1,0.05,0.3", 0.5),
        (format!("{POOL}\na,1,0.4,1000\nb,1,0.4,0"), "0.2,0.4,1,0.05,1", 0.5),
    ];
    for (pool, row, loss) in cases {
        let [values, cycles] = ["values", "cycles"]
            .map(|it| run(&format!("--deltas d.csv --engine {it}"), &pool, &format!("{BOOK}\n{row}")));
        assert_eq!(values.out, cycles.out);
        assert_near(values.ends(0, "").column("expected_loss"), &[loss], 1e-8);
    }
}

#[test]
fn a_bad_row_names_its_cause_and_the_rest_are_priced() {
    let rows = [
        ("0.03,0.03,5,0.05,0.3,,,a", "empty tranche: detach not above attach"),
        ("0,0.03,5,0.05,-0.1,,,a", "correlation out of range"),
        ("0,0.03,5,0.05,30,,,a", "correlation looks like a percentage"),
        ("0,0.03,0,0.05,0.3,,,a", "years out of range"),
        ("0,0.03,5,0.05,0.3,,,a", "ok"),
        ("0.06,0.07,5,0.05,,0.2,0.22,a", "ok"),
        ("0.06,0.07,5,0.05,,0.2,0.6,a", "base correlations 0.2 and 0.6 imply a negative expected loss"),
        ("0.06,0.07,5,0.05,0.3,0.2,0.22,a", "correlation given twice"),
        ("0.06,0.07,5,0.05,,0.2,,a", "detach_correlation missing"),
        ("0,0.03,5,0.05,0.3,,,z", "pool unknown"),
        ("0,0.03,5,0.05,0.3,,,", "pool missing"),
        ("0,0.03,5,0.05,0.3,,,twice", "bad pool: duplicate name x"),
        ("0,0.03,5,0.05,0.3,,,owing", "bad pool: recovery out of range for x"),
        ("0,0.03,5,0.05,0.3,,,inverted", "spreads imply a negative hazard for x"),
    ];
    let good = (0..50).map(|name| format!("a,n{name},0.4,0.01,,\n")).join("");
    let bad = "twice,x,0.4,0.01\ntwice,x,0.4,0.02\nowing,x,-0.1,0.01\ninverted,x,0.4,,500,100";
    let book = format!("{BOOK},attach_correlation,detach_correlation,pool\n{}", rows.map(|row| row.0).join("\n"));
    let ran = run("", &format!("pool,name,recovery,hazard,3Y,5Y\n{good}{bad}"), &book).ends(1, "14 rows (12 failed)");
    assert_eq!(ran.column("status"), rows.map(|row| row.1));
    assert!(ran.column("value").iter().zip(rows).all(|(value, row)| value.is_empty() == (row.1 != "ok")));
    for message in ["stdin:13: pool.csv:53: name `x` is in the pool twice", "stdin:15: name `x`: 100 bp at 5Y implies"]
    {
        assert!(ran.err.contains(message), "{}", ran.err);
    }
}

#[test]
fn an_unusable_pool_is_refused_by_line() {
    let book = format!("{BOOK}\n0,0.1,1,0.05,0.3");
    for (pool, cause) in [
        (uniform(126, 0.01), "pool.csv:127: the pool has 126 names and the design holds 125; raise `names`"),
        (format!("{POOL}\na,1,0.4,0.01\na,1,0.4,0.01"), "pool.csv:3: name `a` is in the pool twice"),
        (format!("{POOL}\na,1,40,0.01"), "pool.csv:2: recovery"),
        (format!("{POOL}\na,1,0.4,-0.01"), "pool.csv:2: name `a`: hazard is -0.01"),
        (format!("{POOL}\na,0,0.4,0.01"), "pool.csv:2: name `a`: notional is 0"),
        (format!("{POOL},spread_bp\na,1,0.4,0.01,60"), "exactly one of hazard, spread_bp"),
        (POOL.to_owned(), "the pool has no names"),
    ] {
        run("", &pool, &book).ends(2, cause);
    }
    run("--names 126", &uniform(126, 0.01), &book).ends(0, "");
    Desk::new().refuses("quantrtl run cdo examples/tranches.csv", "give --pool FILE");
}

#[test]
fn pools_are_read_as_vendors_write_them() {
    let book = format!("{BOOK}\n0.1,0.4,4,0.05,0.3");
    let clean = run("", "name,recovery,3Y,5Y,7Y\nA,0.4,20,35.5,45\nB,0.25,120,1350,1400", &book).ends(0, "").out;
    for pool in [
        "\u{feff}Ticker,3Y,5Y,7Y,10Y,Recovery\r\nA,20,35.5,45,55,0.40\r\nB,120,1350,1400,1400,0.25\r\n",
        "Series 7\n\nIssuer;Sector;Recovery rate;36M;7 yr;5y\nA;Banks;40%;20;45;35,5\nB;Oil;25%;120;1400;1350\n",
        "Ticker,Weight,Spread3y,CDS 5Y (bp),spread_7y_bp,Recovery (%)\nA,50%,20,35.5,45,40\nB,50%,120,1350,1400,25",
    ] {
        assert_eq!(run("", pool, &book).ends(0, "").out, clean, "{pool}");
    }
    run("", "name,recovery,5Y\nA,0.4,0.0035\nB,0.4,0.012", &book).ends(0, "every spread is below 1 bp");
    run("--buckets 128", &format!("{POOL}\na,1,0.4,0.01\nb,1.003,0.4,0.01"), &book).ends(0, "split");
}

#[test]
fn a_delta_is_the_change_under_a_scenario_of_one_basis_point() {
    let desk = Desk::new();
    let name = desk.read("examples/pool.csv").lines().nth(8).unwrap().split(',').next().unwrap().to_owned();
    desk.write("moves.csv", format!("scenario,name,spread_shift_bp\nbase,,\nup,{name},1"));
    let line = "quantrtl run cdo examples/tranches.csv --pool examples/pool.csv";
    let moved = desk.shell(&format!("{line} --scenarios moves.csv")).ends(0, "");
    assert_eq!(moved.column("scenario"), ["base", "up"].repeat(6));
    let values = moved.column("value").into_iter().map(|value| value.parse::<f64>().unwrap());
    let changes = values.tuples().map(|(base, up)| up - base).collect_vec();

    let deltas = desk.shell(&format!("{line} --deltas deltas.csv -o prices.csv && cat deltas.csv")).ends(0, "");
    assert!(deltas.out.starts_with("row,name,delta\n1,"));
    assert_eq!(deltas.column("name").into_iter().skip(7).step_by(125).collect_vec(), [&name; 6]);
    assert_near(deltas.column("delta").into_iter().skip(7).step_by(125).collect(), &changes, 1e-4);
}

#[test]
fn a_scenario_gives_the_prices_of_the_market_that_it_describes() {
    let desk = Desk::new();
    desk.write("pool.csv", "name,recovery,spread_bp\na,0.5,100\nb,0.5,200\nc,0.5,300");
    desk.write("moved.csv", "name,recovery,spread_bp,hazard\na,0.5,,inf\nb,0.25,250,\nc,0.5,350,");
    let header = "scenario,name,spread_shift_bp,recovery_shift,correlation_shift,default";
    desk.write("moves.csv", format!("{header}\nbad,,50,,0.25,\nwild,,,,0.8,\nbad,a,,,,yes\nbad,b,,-25%,,"));
    let price = |flags: &str, correlation| {
        desk.feed(&format!("quantrtl run cdo - {flags}"), &format!("{BOOK}\n0.1,0.5,3,0.03,{correlation}"))
    };
    let moved = price("--pool pool.csv --scenarios moves.csv", 0.25).ends(1, "correlation is 1.05");
    assert_eq!(moved.column("value"), [price("--pool moved.csv", 0.5).column("value")[0], ""]);
    desk.write("moves.csv", "scenario,name,default\nbad,typo,yes");
    price("--pool pool.csv --scenarios moves.csv", 0.25).ends(2, "moves.csv:2: name `typo` is in no pool");
}

#[test]
fn the_convoluter_takes_probabilities_and_units() {
    let table = "probabilities,units\n0.5 0.25,1 2\n0.25,1.5\n0.5 1.5,\n0.5 0.5,1\n0.5,5000";
    let ran = Desk::new().feed("quantrtl run convoluter -", table).ends(1, "5 rows (3 failed)");
    assert_eq!(ran.column("distribution"), ["0.375 0.375 0.125 0.125", "0.75 0.125 0.125", "", "", ""]);
    assert_eq!(ran.column("status")[3..], ["units do not match probabilities", "too many units"]);
}

/// `tests/vectors` holds prices to the numerics version, and this does the same for deltas.
#[test]
fn the_bits_of_deltas_change_only_with_the_numerics_version() {
    let line = "quantrtl run cdo --format f32 --deltas d.csv -o prices.csv && cat d.csv";
    let ran = Desk::new().shell(line).ends(0, "");
    let version = quantrtl_gen::design::Design::new("cdo", &[]).unwrap().numerics_version();
    assert_eq!(
        (version, ran.column("delta").into_iter().step_by(7).join(" ")),
        (1, "970.358112122978 627.4487632901511 3.1717482514247752".to_owned())
    );
}

#[test]
fn a_format_of_too_little_range_is_warned_of() {
    let said = |flags: &str| run(flags, &uniform(3, 0.01), &format!("{BOOK}\n0,0.3,1,0.04,0.3")).ends(0, "").err;
    assert!(said("--accumulator-format e5m23").contains("e5m23 loses probabilities below 6e-5"));
    for flags in ["", "--format f32", "--format e6m23", "--format e5m23 --subnormals on"] {
        assert!(!said(flags).contains("loses"), "{flags}");
    }
}
