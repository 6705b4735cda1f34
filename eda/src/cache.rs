//! Results kept on disk under a hash of everything they depend on.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::error::{At, Error, Result};

/// A folder of finished results. Any number of threads and processes may share it.
#[derive(Clone, Debug)]
pub struct Cache(PathBuf);

impl Cache {
    /// The cache in the folder `root`.
    pub fn at(root: &Path) -> Result<Self> {
        std::path::absolute(root).map(Self).at(root)
    }

    /// Its folder.
    pub fn root(&self) -> &Path {
        &self.0
    }

    /// Whether there is a finished entry for this key.
    pub fn holds<'a>(&self, kind: &str, key: impl IntoIterator<Item = &'a str>) -> bool {
        self.0.join(kind).join(digest(key)).is_dir()
    }

    /// The cache at `QUANTRTL_CACHE`, or else `quantrtl` in the user's cache folder.
    pub fn open() -> Result<Self> {
        let chosen = std::env::var_os("QUANTRTL_CACHE").filter(|path| !path.is_empty()).map(PathBuf::from);
        let root = chosen.or_else(|| Some(dirs::cache_dir()?.join("quantrtl")));
        let root = root.ok_or_else(|| Error::Unusable("there is no home folder; set QUANTRTL_CACHE".into()))?;
        Self::at(&root)
    }

    /// The folder that `build` fills for this key. It is built once, and appears whole or not at all.
    pub fn entry<'a>(
        &self,
        kind: &str,
        key: impl IntoIterator<Item = &'a str>,
        build: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let shelf = self.0.join(kind);
        let entry = shelf.join(digest(key));
        if entry.is_dir() {
            return Ok(entry);
        }
        fs::create_dir_all(&shelf).at(&shelf)?;
        let lock_path = entry.with_extension("lock");
        let lock = File::create(&lock_path).at(&lock_path)?;
        lock.lock().at(&lock_path)?;
        if !entry.is_dir() {
            let partial = entry.with_extension("partial");
            if partial.exists() {
                fs::remove_dir_all(&partial).at(&partial)?;
            }
            fs::create_dir(&partial).at(&partial)?;
            if let Err(error) = build(&partial) {
                fs::remove_dir_all(&partial).at(&partial)?;
                return Err(error);
            }
            fs::rename(&partial, &entry).at(&entry)?;
        }
        Ok(entry)
    }

    /// The value that `compute` gives for this key. It may use the folder that it is handed for scratch files.
    pub fn value<'a, T: serde::Serialize + serde::de::DeserializeOwned>(
        &self,
        kind: &str,
        key: impl IntoIterator<Item = &'a str>,
        compute: impl FnOnce(&Path) -> Result<T>,
    ) -> Result<T> {
        let entry = self.entry(kind, key, |dir| {
            let scratch = crate::Scratch::within(dir)?;
            let bytes = serde_json::to_vec(&compute(scratch.path())?).at(dir)?;
            fs::write(dir.join("value.json"), bytes).at(dir)
        })?;
        read_json(&entry.join("value.json"))
    }
}

/// Parses a JSON file.
pub(crate) fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_slice(&fs::read(path).at(path)?).at(path)
}

/// A name for the parts and for this version of the code that reads the entry.
fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let mut hash = Sha256::new_with_prefix(env!("CARGO_PKG_VERSION"));
    for part in parts {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    format!("{:.32x}", hash.finalize())
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    #[test]
    fn many_threads_build_an_entry_once() {
        let dir = tempfile::tempdir().unwrap();
        let (cache, builds) = (Cache(dir.path().to_owned()), AtomicU32::new(0));
        std::thread::scope(|scope| {
            for _ in 0..8 {
                let first = || cache.value("count", ["key"], |_| Ok(builds.fetch_add(1, Ordering::Relaxed))).unwrap();
                scope.spawn(move || assert_eq!(first(), 0));
            }
        });
        assert_eq!(builds.into_inner(), 1);
    }

    #[test]
    fn a_failure_is_not_kept_and_keys_do_not_run_together() {
        let dir = tempfile::tempdir().unwrap();
        let cache = Cache(dir.path().to_owned());
        assert!(cache.value::<u32>("n", ["ab", "c"], |_| Err(Error::Unusable("no".into()))).is_err());
        assert_eq!(cache.value("n", ["ab", "c"], |_| Ok(1)).unwrap(), 1);
        assert_eq!(cache.value("n", ["a", "bc"], |_| Ok(2)).unwrap(), 2);
        assert_eq!(cache.value("n", ["ab", "c"], |_| Ok(3)).unwrap(), 1);
    }
}
