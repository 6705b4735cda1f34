//! Where a table comes from.

use std::fmt;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::PathBuf;

/// Where a table comes from. It displays as the name that messages use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A file.
    Path(PathBuf),
    /// Standard input.
    Stdin,
    /// A file's content, in memory.
    Memory {
        /// What messages call it.
        name: String,
        /// The content.
        bytes: Vec<u8>,
    },
}

impl Source {
    /// A table in memory.
    pub fn text(name: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        Self::Memory { name: name.into(), bytes: content.into() }
    }

    /// The size in bytes, where that is known before reading.
    pub fn size(&self) -> Option<u64> {
        match self {
            Self::Path(path) => path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len()),
            Self::Stdin => None,
            Self::Memory { bytes, .. } => Some(bytes.len() as u64),
        }
    }

    /// Its bytes.
    pub fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::Path(path) => Box::new(File::open(path)?),
            Self::Stdin => Box::new(io::stdin()),
            Self::Memory { bytes, .. } => Box::new(Cursor::new(bytes.clone())),
        })
    }
}

/// `-` is standard input.
impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Self {
        if path.as_os_str() == "-" { Self::Stdin } else { Self::Path(path) }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("stdin"),
            Self::Memory { name, .. } => f.write_str(name),
        }
    }
}
