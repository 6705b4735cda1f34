//! Presets, design files and flags.

use quantrtl_gen::design::PRESETS;

use crate::Desk;

#[test]
fn every_preset_computes_its_example_and_regenerates_its_package() {
    let desk = Desk::new();
    for name in PRESETS.iter().map(|preset| preset.name) {
        assert!(desk.ok(&format!("quantrtl run {name}")).lines().count() > 1, "{name}");
        desk.ok(&format!(
            "quantrtl gen {name} && quantrtl gen out/{name}/design.toml -o again && diff -r out/{name} again"
        ));
    }
}

#[test]
fn what_gen_suggests_works() {
    let desk = Desk::new();
    let advice = desk.shell("quantrtl gen compare --format e3m2 -o \"it's here\"").ends(0, "Next:").err;
    let commands: Vec<_> = advice.lines().skip(1).map(|line| line.rsplit("  ").next().unwrap()).collect();
    assert_eq!(commands.len(), 5);
    for command in commands {
        assert_ne!(desk.ok(&command.replace("less ", "cat ")), "", "{command}");
    }
}

#[test]
fn flags_override_a_file() {
    let desk = Desk::new();
    desk.write("d.toml", "\u{feff}Kernel = 'MUL'\r\nformat = \"f16\"\r\nmhz = 250.0\r\nsubnormals = false\r\n");
    let y = |flags: &str| {
        desk.feed(&format!("quantrtl run d.toml {flags} -"), "a,b\n0002,3c00").ends(0, "").column("y").concat()
    };
    assert_eq!(["", "--subnormals", "--subnormals on", "--subnormals=off"].map(y), ["0000", "0002", "0002", "0000"]);
}

#[test]
fn an_impossible_design_names_its_key() {
    let desk = Desk::new();
    desk.refuses("quantrtl gen adder", "`adder` is not a design; use a .toml or .kernel file or one of");
    desk.refuses("quantrtl gen add --format e2m9", "format cannot be `e2m9`; it must be f64");
    desk.refuses("quantrtl gen add --mhz -1", "mhz cannot be `-1`; it must be a whole number from 1 to 1000");
    desk.refuses("quantrtl gen add --mhz 1000", "it must be at most");
    desk.refuses("quantrtl gen add --name logic", "name cannot be `logic`");
    desk.refuses("quantrtl gen add --from f32", "add has no key `from`");
    desk.refuses("quantrtl gen add --fromat f32", "--format");
    desk.refuses("quantrtl gen exp --format f128", "at most 52 fraction bits");
    desk.refuses("quantrtl gen convert --from i8 --to u8", "to cannot be `u8`");
    desk.refuses("quantrtl gen lost.toml", "lost.toml: No such file");
    desk.refuses("quantrtl run examples/chain.csv", "chain.csv: this is data; name a design before it");
    desk.refuses("quantrtl gen add -o ./made && quantrtl synth ./made", "its design is ./made/design.toml");
    let files = [
        ("kernel = 'add'\n\nmhzz = 3", "d.toml:3: add has no key `mhzz`"),
        ("kernel = 'add'\nmhz = 3.5", "d.toml:2: mhz cannot be `3.5`"),
        ("kernel = 'add'\nmhz = 3\nMHz = 4", "d.toml:3: `mhz` is set twice"),
        ("kernel = 'add'\nformat = f32", "d.toml:2: "),
        ("kernel = 'add'\n[more]\nmhz = 3", "d.toml:2: `more` must be one word or number"),
        ("version = 2\nkernel = 'add'", "d.toml:1: this release reads designs of version 1, not 2"),
        ("format = 'f32'", "d.toml: add a line such as kernel = "),
        (&"#".repeat(70_000), "d.toml: it may have at most 64 KiB"),
    ];
    for (text, cause) in files {
        desk.write("d.toml", text);
        desk.refuses("quantrtl gen d.toml", cause);
    }
    assert!(!desk.path("out").exists());
}

#[test]
fn synth_gives_the_counts_as_json() {
    let json = Desk::new().ok("quantrtl synth compare --format e3m2 --json");
    let report: serde_json::Value = serde_json::from_str(&json).unwrap();
    let [lut, ff, dsp, bram36, levels] =
        ["lut", "ff", "dsp", "bram36", "levels"].map(|key| report[key].as_f64().unwrap());
    assert!(lut > 0.0 && ff > 0.0 && levels > 0.0 && dsp + bram36 == 0.0, "{json}");
}

#[test]
fn completions_know_the_keys() {
    assert!(Desk::new().ok("quantrtl completions bash | tee script && bash -n script").contains("--rounding"));
}
