//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use atomic_write_file::AtomicWriteFile;

/// Where a command writes. A file is left as it was unless [`Output::commit`] is reached.
pub struct Output {
    name: String,
    sink: Sink,
}

enum Sink {
    File(Draft),
    /// Standard output, a pipe or a device, none of which can be replaced.
    Stream(Box<dyn Write + Send>),
}

/// A file that goes to the disk while it is still being written, so that its commit has little to wait for.
struct Draft {
    file: AtomicWriteFile,
    unsynced: usize,
    syncing: Option<JoinHandle<io::Result<()>>>,
}

impl Draft {
    const SYNC_BYTES: usize = 4 << 20;

    fn wait(&mut self) -> io::Result<()> {
        self.syncing.take().map_or(Ok(()), |thread| thread.join().expect("a sync does not panic"))
    }

    fn commit(mut self) -> io::Result<()> {
        self.wait().and_then(|()| self.file.commit())
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.unsynced >= Self::SYNC_BYTES && self.syncing.as_ref().is_none_or(JoinHandle::is_finished) {
            self.wait()?;
            let file = self.file.try_clone()?;
            (self.syncing, self.unsynced) = (Some(thread::spawn(move || file.sync_data())), 0);
        }
        self.file.write(bytes).inspect(|written| self.unsynced += written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Output {
    /// The file at `path`, or standard output for `-`.
    pub fn create(path: &Path) -> io::Result<Self> {
        if path.as_os_str() == "-" {
            return Ok(Self { name: "stdout".to_owned(), sink: Sink::Stream(Box::new(io::stdout())) });
        }
        let sink = match fs::metadata(path) {
            Ok(existing) if !existing.is_file() => File::create(path).map(|file| Sink::Stream(Box::new(file))),
            _ => AtomicWriteFile::open(real_path(path))
                .map(|file| Sink::File(Draft { file, unsynced: 0, syncing: None })),
        };
        let name = path.display().to_string();
        Ok(Self { sink: sink.map_err(|cause| named(&name, cause))?, name })
    }

    pub fn commit(self) -> io::Result<()> {
        let done = match self.sink {
            Sink::File(file) => file.commit(),
            Sink::Stream(mut stream) => stream.flush(),
        };
        done.map_err(|cause| named(&self.name, cause))
    }

    fn with_sink<T>(&mut self, act: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
        let done = match &mut self.sink {
            Sink::File(file) => act(file),
            Sink::Stream(stream) => act(stream),
        };
        done.map_err(|cause| named(&self.name, cause))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with_sink(|sink| sink.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.with_sink(|sink| sink.flush())
    }
}

/// Where `path` leads, so that a link is written through and not replaced.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

fn named(name: &str, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("{name}: {cause}"))
}
