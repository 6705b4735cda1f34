//! The `quantrtl` command as a user meets it: a whole process.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::Result;
use crate::rival::output;

/// The program, which is built beside this one.
pub fn program() -> Result<std::path::PathBuf> {
    Ok(std::env::current_exe()?.with_file_name("quantrtl"))
}

/// Runs the program in `dir` with the words of `line` and an empty cache. It gives the seconds, and the most memory in
/// MB, which GNU `time` measures.
pub fn measure(dir: &Path, line: &str) -> Result<[f64; 2]> {
    let (mut command, cache) = (Command::new("time"), tempfile::tempdir()?);
    command.args(["-f", "%M", "-o", "memory"]).arg(program()?).args(line.split(' '));
    let start = Instant::now();
    output(command.current_dir(dir).env("QUANTRTL_CACHE", cache.path()))?;
    let seconds = start.elapsed().as_secs_f64();
    let kibibytes: f64 = fs::read_to_string(dir.join("memory"))?.trim().parse()?;
    Ok([seconds, kibibytes * 1024e-6])
}
