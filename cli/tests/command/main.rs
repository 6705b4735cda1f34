//! The command, as a user runs it.

mod cards;
mod cdo;
mod crr;
mod designs;
mod files;
mod kernels;
mod limits;
mod manual;
mod plans;
mod saved;
mod study;
mod text;
mod vectors;
mod verify;

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_quantrtl");

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A folder of its own, with a space in its path and the repository's examples in it.
struct Desk(TempDir);

/// What a command left behind.
#[derive(Debug)]
struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::Builder::new().prefix("my desk").tempdir().unwrap());
        std::os::unix::fs::symlink(repository().join("examples"), desk.path("examples")).unwrap();
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a line of `bash` with `quantrtl` on the path.
    fn feed(&self, line: &str, input: &str) -> Ran {
        let usual = std::env::var_os("PATH").unwrap();
        let path = [Path::new(PROGRAM).parent().unwrap().to_owned()].into_iter().chain(std::env::split_paths(&usual));
        let mut bash = Command::new("bash");
        bash.args(["-o", "pipefail", "-c", line]).current_dir(&self.0).env("PATH", std::env::join_paths(path).unwrap());
        let output = bash.write_stdin(input).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }

    fn shell(&self, line: &str) -> Ran {
        self.feed(line, "")
    }

    /// The standard output of a line that must succeed.
    #[track_caller]
    fn ok(&self, line: &str) -> String {
        self.shell(line).ends(0, "").out
    }

    /// Checks that a line is refused as unusable, with a message that has `cause` in it.
    #[track_caller]
    fn refuses(&self, line: &str, cause: &str) {
        self.shell(line).ends(2, cause);
    }
}

impl Ran {
    #[track_caller]
    fn ends(self, status: i32, message: &str) -> Self {
        assert!(self.status == status && self.err.contains(message), "expected {status} and `{message}`: {self:#?}");
        self
    }

    /// The cells of a column of the output, which must have no quotes.
    #[track_caller]
    fn column(&self, name: &str) -> Vec<&str> {
        let mut rows = self.out.lines().map(|line| line.split(','));
        let at = rows.next().and_then(|mut header| header.position(|heading| heading == name));
        rows.map(|mut row| row.nth(at.expect(name)).unwrap()).collect()
    }
}
