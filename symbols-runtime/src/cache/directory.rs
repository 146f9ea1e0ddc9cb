//! The cache's files: where they are, who may have written them, and which go when there are too many.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use crate::pages::file_buffer;

/// The default of `SYMBOLS_CACHE_MIB`.
const DEFAULT_MIB: u64 = 1024;

/// Eviction lists all the files, so their number is bounded too.
const MOST_FILES: usize = 2000;

/// Listing that many files can take longer than a small build. So only one in this many writes of small files evicts.
const WRITES_PER_EVICTION: u128 = 32;

/// A file is small if this many of its size fit in the cache. The writes between two evictions then overshoot the limit by little.
const SMALL_FILES_THAT_FIT: u64 = 4096;

/// The end of every file's name, that of a half-written one too. No other file is ever removed.
const SUFFIX: &str = ".symbols-cache";

pub struct Directory {
    path: PathBuf,
    most_bytes: u64,
}

/// The directory that the environment names, or the default. It is `None` if the cache is off.
pub fn chosen_path() -> Option<PathBuf> {
    match std::env::var_os("SYMBOLS_CACHE_DIR") {
        Some(path) if path.is_empty() => None,
        Some(path) => Some(PathBuf::from(path)),
        None => Some(dirs::cache_dir()?.join("symbols-runtime")),
    }
}

impl Directory {
    /// The directory at [`chosen_path`], with the limit that the environment gives it.
    pub fn chosen() -> Option<Self> {
        let path = chosen_path()?;
        let most_mib = match std::env::var("SYMBOLS_CACHE_MIB") {
            Ok(text) => text.parse().unwrap_or_else(|_| {
                log::warn!("SYMBOLS_CACHE_MIB is `{text}`, and not a whole number");
                DEFAULT_MIB
            }),
            Err(_) => DEFAULT_MIB,
        };
        Some(Self {
            path,
            most_bytes: most_mib.saturating_mul(1 << 20),
        })
    }

    fn path_of(&self, key: u128) -> PathBuf {
        self.path.join(format!("{key:032x}{SUFFIX}"))
    }

    /// Reads a file, and marks it as recently used.
    pub fn read(&self, key: u128) -> io::Result<Vec<u8>> {
        let path = self.path_of(key);
        // Opening a pipe could block for ever.
        if !path.symlink_metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut file = File::open(&path)?;
        let metadata = file.metadata()?;
        if !is_private(&metadata) || metadata.len() > self.most_bytes {
            return Err(io::Error::other("this user's cache has not written it"));
        }
        let mut bytes = file_buffer(metadata.len() as usize);
        file.read_to_end(&mut bytes)?;
        // A cache that cannot be written to is still of use.
        let _ = file.set_modified(SystemTime::now());
        Ok(bytes)
    }

    pub fn write(&self, key: u128, bytes: &[u8]) -> io::Result<()> {
        if bytes.len() as u64 > self.most_bytes {
            return Err(io::Error::other("it is larger than the whole cache"));
        }
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.path)?;
        // Only its owner can read or write a temporary file.
        let mut file = tempfile::NamedTempFile::with_suffix_in(SUFFIX, &self.path)?;
        file.write_all(bytes)?;
        file.persist(self.path_of(key))?;
        // A key is a hash, so it picks writes evenly, with no count that processes would have to share.
        let is_small = bytes.len() as u64 <= self.most_bytes / SMALL_FILES_THAT_FIT;
        if !is_small || key.is_multiple_of(WRITES_PER_EVICTION) {
            self.evict()?;
        }
        Ok(())
    }

    /// Removes the least recently used files until the rest fit. Other processes may be removing files too.
    fn evict(&self) -> io::Result<()> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.path)?.flatten() {
            let is_ours = entry.file_name().to_string_lossy().ends_with(SUFFIX);
            if is_ours && let Ok(metadata) = entry.metadata() {
                files.push((metadata.modified()?, metadata.len(), entry.path()));
            }
        }
        files.sort_by_key(|&(used, ..)| Reverse(used));
        let mut total_bytes = 0;
        for (newer_files, (_, size_bytes, path)) in files.into_iter().enumerate() {
            total_bytes += size_bytes;
            if newer_files >= MOST_FILES || total_bytes > self.most_bytes {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

/// Whether only this user can have written the file. It holds code that the process is going to run.
#[cfg(unix)]
fn is_private(metadata: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    const OTHERS_MAY_WRITE: u32 = 0o022;
    metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & OTHERS_MAY_WRITE == 0
}

/// Windows keeps others out of the default directory, and leaves any other to its own access list.
#[cfg(not(unix))]
fn is_private(_: &Metadata) -> bool {
    true
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_files_that_were_used_longest_ago_make_room() {
        let dir = tempfile::tempdir().unwrap();
        let directory = Directory {
            path: dir.path().to_owned(),
            most_bytes: 300,
        };
        let stranger = dir.path().join("notes.txt");
        fs::write(&stranger, [0; 1000]).unwrap();
        for key in 1..=3 {
            directory.write(key, &[0; 100]).unwrap();
            let file = File::open(directory.path_of(key)).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(key as u64))
                .unwrap();
        }
        directory.read(1).unwrap();
        directory.write(4, &[0; 100]).unwrap();
        directory.write(5, &[0; 301]).unwrap_err();
        let is_kept = [1, 2, 3, 4, 5].map(|key| directory.read(key).is_ok());
        assert_eq!(is_kept, [true, false, true, true, false]);
        assert!(stranger.exists());
    }

    #[test]
    fn small_files_are_counted_at_some_writes_only() {
        let dir = tempfile::tempdir().unwrap();
        let directory = Directory {
            path: dir.path().to_owned(),
            most_bytes: 1 << 20,
        };
        let count = || fs::read_dir(dir.path()).unwrap().count();
        for number in 0..MOST_FILES {
            File::create(dir.path().join(format!("{number}{SUFFIX}"))).unwrap();
        }
        directory.write(WRITES_PER_EVICTION - 1, &[0; 100]).unwrap();
        assert_eq!(count(), MOST_FILES + 1);
        directory.write(WRITES_PER_EVICTION, &[0; 100]).unwrap();
        assert_eq!(count(), MOST_FILES);
    }
}
