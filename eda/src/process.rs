//! Runs a program so that it can outlive neither its time nor us.

use std::ffi::OsStr;
use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use crate::error::{At, Error, Result};

/// `QUANTRTL_TIMEOUT` seconds, or else the given hours.
pub(crate) fn time_limit(hours: u64) -> Result<Duration> {
    let Ok(text) = env::var("QUANTRTL_TIMEOUT") else { return Ok(Duration::from_secs(3600 * hours)) };
    let refusal = |_| Error::Unusable(format!("QUANTRTL_TIMEOUT is `{text}`; it must be a whole number of seconds"));
    text.parse().map(Duration::from_secs).map_err(refusal)
}

/// Runs its arguments beside a watcher that kills the whole process group when standard input closes. We hold the
/// other end of that pipe, so it closes on a time-out and also when we die, however we die.
const LEASH: &str = r#"exec 3<&0 </dev/null
{ read -r _ <&3; kill -KILL 0; } &
"$@" 3<&-
status=$?
kill $! && wait $! 2>/dev/null
exit $status"#;

/// Lines of a failed program's output that go into the error.
const LINES_SHOWN: usize = 30;

/// Runs `program` in `dir` for at most `limit`, and returns all that it printed.
pub(crate) fn run(
    program: &Path,
    dir: &Path,
    args: impl IntoIterator<Item: AsRef<OsStr>>,
    limit: Duration,
) -> Result<String> {
    // Its own temporary files go with `dir`, and by a name that has no space. Vivado changes its folder as it goes.
    let temporary = if program.ends_with("vivado") { dir } else { Path::new(".") };
    let mut log = tempfile::tempfile().at(env::temp_dir())?;
    let mut child = Command::new("/bin/sh")
        .args(["-c", LEASH, "sh"])
        .arg(program)
        .args(args)
        .current_dir(dir)
        .envs(["TMPDIR", "TMP"].map(|name| (name, temporary)))
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(log.try_clone().at(program)?)
        .stderr(log.try_clone().at(program)?)
        .spawn()
        .at(program)?;

    let leash = child.stdin.take();
    let (finished, waiting) = mpsc::channel::<()>();
    let timer = thread::spawn(move || {
        let late = waiting.recv_timeout(limit) == Err(RecvTimeoutError::Timeout);
        drop(leash);
        late
    });
    let status = child.wait().at(program)?;
    drop(finished);
    let late = timer.join().expect("the timer does not panic");

    let mut bytes = Vec::new();
    log.rewind().and_then(|()| log.read_to_end(&mut bytes)).at(program)?;
    let printed = String::from_utf8_lossy(&bytes).into_owned();
    let program = program.file_name().unwrap_or_default().to_string_lossy().into_owned();
    if status.success() {
        Ok(printed)
    } else if late {
        Err(Error::TimedOut { program, seconds: limit.as_secs() })
    } else {
        let lines: Vec<_> = printed.lines().collect();
        let tail = lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n");
        Err(Error::Failed { program, output: if tail.is_empty() { status.to_string() } else { tail } })
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn shell(dir: &Path, script: &str, seconds: u64) -> Result<String> {
        run(Path::new("/bin/sh"), dir, ["-c", script], Duration::from_secs(seconds))
    }

    #[test]
    fn returns_both_streams_from_a_folder_with_spaces() {
        let dir = tempfile::Builder::new().prefix("two words").tempdir().unwrap();
        assert_eq!(shell(dir.path(), "echo out; echo err >&2; touch 'a b'", 600).unwrap(), "out\nerr\n");
        assert!(dir.path().join("a b").exists());
    }

    #[test]
    fn a_failure_shows_the_end_of_the_output() {
        let error = shell(&env::temp_dir(), "seq 100; exit 3", 600).unwrap_err().to_string();
        assert!(error.starts_with("sh failed:\n71\n") && error.ends_with("\n100"), "{error}");
    }

    #[test]
    fn a_time_out_stops_grandchildren_too() {
        let dir = tempfile::tempdir().unwrap();
        let error = shell(dir.path(), "exec 4>held; flock 4; sleep 1000 & sleep 1000", 1).unwrap_err();
        assert!(matches!(error, Error::TimedOut { seconds: 1, .. }), "{error}");
        // Both sleepers inherited the lock, so it is free only when both are gone.
        fs::File::create(dir.path().join("held")).unwrap().lock().unwrap();
    }
}
