//! Which files a command may replace.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use quantrtl_emu::host::{self, Host, Inputs};
use quantrtl_gen::design::Design;

use crate::output::real_path;

/// Refuses to write a file that is also read, to write one twice, or to replace one that quantrtl did not write.
pub fn check_apart<'a>(
    inputs: impl IntoIterator<Item = &'a Path>,
    outputs: impl IntoIterator<Item = &'a Path>,
    host: Option<&dyn Host>,
) -> Result<(), String> {
    let mut taken: Vec<_> = inputs.into_iter().filter(|path| path.is_file()).map(real_path).collect();
    let is_file = |path: &&Path| path.as_os_str() != "-" && fs::metadata(path).map_or(true, |it| it.is_file());
    for output in outputs.into_iter().filter(is_file) {
        if taken.contains(&real_path(output)) {
            return Err(format!("{} is already in use by this command; write to another file", output.display()));
        }
        if output.is_file() && !is_ours(output, host).map_err(|cause| format!("{}: {cause}", output.display()))? {
            let advice = "remove it, or write to another file";
            return Err(format!("{} exists, and does not look like an earlier output; {advice}", output.display()));
        }
        taken.push(real_path(output));
    }
    Ok(())
}

/// Whether a file is empty, or starts as an output does: of `host`, of a built-in design, or one that is no table.
fn is_ours(path: &Path, host: Option<&dyn Host>) -> io::Result<bool> {
    /// How our statistics, waveforms, JUnit reports and grids start, and what is then in them.
    const MARKS: [[&str; 2]; 5] = [
        ["{\n", "\n  \"generator\": \"quantrtl "],
        ["$", "$version\n    quantrtl "],
        ["$", "$scope module quantrtl_player "],
        ["<testsuite", "<testsuite name=\"quantrtl verify "],
        ["\u{fffd}NUMPY", "} # quantrtl"],
    ];
    /// One design for each list of result columns.
    const DESIGNS: [(&str, &[(&str, &str)]); 5] =
        [("crr", &[]), ("crr", &[("greeks", "on")]), ("cdo", &[]), ("convoluter", &[]), ("sqrt", &[])];
    /// More than a table's header and its first row.
    const LONGEST_START: u64 = 256 << 10;

    let mut start = Vec::new();
    File::open(path)?.take(LONGEST_START).read_to_end(&mut start)?;
    let text = String::from_utf8_lossy(&start);
    let mut built_in =
        DESIGNS.iter().filter_map(|(name, keys)| host::open(&Design::new(name, keys).ok()?, &Inputs::default()).ok());
    Ok(start.is_empty()
        || MARKS.iter().any(|[first, mark]| text.trim_start().starts_with(first) && text.contains(mark))
        || host.is_some_and(|host| host.wrote(&start))
        || built_in.any(|host| host.wrote(&start)))
}
