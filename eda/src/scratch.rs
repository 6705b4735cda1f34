//! Folders that go away however we end.

use std::env;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::error::{At, Result};

/// Removes its argument once standard input closes. The second try is for a tool that was still writing there.
const JANITOR: &str = r#"read -r _; for try in 1 2; do command -p rm -rf "$1" && break; sleep 1; done"#;

/// A temporary folder. It is removed when this is dropped, and also if the process is interrupted or killed.
#[derive(Debug)]
pub struct Scratch {
    folder: TempDir,
    /// It has a process group of its own, so that Ctrl-C does not reach it.
    janitor: Child,
}

impl Scratch {
    /// A new folder in the system's temporary one.
    pub fn new() -> Result<Self> {
        Self::within(&env::temp_dir())
    }

    pub(crate) fn within(parent: &Path) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("quantrtl-").tempdir_in(parent).at(parent)?;
        let mut janitor = Command::new("/bin/sh");
        janitor.args(["-c", JANITOR, "sh"]).arg(folder.path()).process_group(0);
        janitor.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { janitor: janitor.spawn().at("/bin/sh")?, folder })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Scratch {
    /// Waiting closes the janitor's input. Should it have died, the folder removes itself.
    fn drop(&mut self) {
        let _ended = self.janitor.wait();
    }
}
