//! Files as people save and type them: each gives the result of a clean one, or a message that names the cause.

use crate::Desk;

/// What `line` prints for each way to save `text` as the file `name`, which must all be the same.
#[track_caller]
fn however_saved(name: &str, text: &str, line: &str) -> String {
    let (desk, windows) = (Desk::new(), format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let [plain, others @ ..] = [text.into(), windows.into_bytes(), utf16].map(|bytes: Vec<u8>| {
        desk.write(name, bytes);
        desk.ok(&format!("QUANTRTL_CACHE=cache quantrtl {line} {name}"))
    });
    others.iter().for_each(|other| assert_eq!(other, &plain));
    desk.write(name, [text.as_bytes(), b"# 5 \xb5s\n"].concat());
    desk.refuses(&format!("quantrtl {line} {name}"), &format!("{name}: this is not UTF-8 text"));
    plain
}

#[test]
fn designs_and_sources() {
    assert!(however_saved("d.toml", "Kernel = 'CRR'\nSteps = '50'\n", "designs").contains("--steps 50\n"));
    assert!(however_saved("k.kernel", "map # größe\ninput a like 2..2\noutput y = a + 1\n", "run").contains(",3,ok"));
}

#[test]
fn studies() {
    let clean = "design = 'mul'\nsynthesize = 'none'\naxes.format = ['e8m7', 'e8m12']\ntolerance.y = 0.01\n";
    let typed = "Version = '1'\nDESIGN = 'Mul'\nSynthesize = 'None'\nkeys.MHz = 308.0\n[Axes]\nFormat = 'E8M7, E8M12'\n\
                 [Tolerance]\nY = '1e-2'\n[Card]\nbudget = '70%'\nLink-GB-s = ' 15.75'\n";
    let said = however_saved("s.toml", typed, "study");
    assert!(said.contains("within 0.01 in y on built-in operands is e8m12"), "{said}");
    assert_eq!(said, however_saved("s.toml", clean, "study"));
}

#[test]
fn plans() {
    let clean =
        "design = 'crr'\nkeys.steps = 4\nrows = 1e7\ndeadline = '1 s'\nhosts.count = 2\nnetwork.topology = 'ring'\n";
    let typed = "Design = 'crr'\nRows = '10_000_000'\nDeadline = '1000MS'\nDeltas = 'false'\n[Keys]\nSteps = '4'\n\
                 [Hosts]\nCount = '2'\n[Network]\nTopology = 'Ring'\n";
    assert_eq!(however_saved("p.toml", typed, "plan"), however_saved("p.toml", clean, "plan"));
}

#[test]
fn a_number_that_is_probably_not_meant_is_refused_or_remarked_on() {
    let desk = Desk::new();
    let run = |heading: &str, cell: &str| {
        desk.feed("quantrtl run crr -", &format!("kind,spot,strike,years,rate,vol,{heading}\nC,$99,99,1,3%,0.2,{cell}"))
    };
    run("Dividend ($)", "0.1").ends(1, "stdin:2: dividend `0.1` is marked as money");
    run("dividend", "$0.10").ends(1, "stdin:2: dividend `$0.10` is marked as money");
    run("dividend", "0.45").ends(0, "stdin: a dividend of 0.45 is 45% a year; if these are percentages, put % in the");
    desk.feed("quantrtl run crr -", "type,S,K,T,r,sigma\nC,99,99,30,0.03,0.2").ends(0, "a T of 30 is 30 years; if");
    let (advised, clean) = (run("dividend %", "0.45"), run("dividend", "0.0045"));
    assert_eq!(advised.column("price"), clean.column("price"));
    assert_eq!([advised, clean].map(|ran| ran.err.lines().count()), [1, 1]);
}

#[test]
fn nothing_in_a_pool_or_a_scenario_passes_unseen() {
    let desk = Desk::new();
    let run = |flag: &str, text: &str| desk.feed(&format!("quantrtl run cdo --{flag} -"), text);
    let all = "scenario,name,spread_shift_bp,recovery_shift,correlation_shift,default";
    run("scenarios", &format!("{all},rate_shift\nup,,,,,,0.01")).ends(0, "stdin: columns not read: rate_shift\n");
    run("scenarios", "scenario,shock\nup,25").ends(2, "no column moves anything; add one of spread_shift_bp,");

    let pool = "name,notional,recovery,hazard,pool\na,1,0.4,0.01,IG\nb,2,0.4,0.01,IG\nc,3,0.4,0.01,IG";
    run("pool", &format!("{pool}\nSum,6,0.4,0.01,IG")).ends(0, "`Sum` is as large as all the names above it");
    run("pool", &format!("{pool}\nd,1,0.4,0.01,ig")).ends(2, "stdin:5: pool `ig` is above in another letter case");
    run("pool", &format!("{pool}\nd,1,0.4,2.5,IG")).ends(0, "a hazard of 2.5 is 250% a year");
    assert_eq!(run("pool", &format!("{pool}\nTotal,$4,0.4,0.01,IG")).ends(0, "").err.lines().count(), 1);
}
