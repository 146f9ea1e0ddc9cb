//! Keeps values on disk for later processes: whole builds, and the driver's macros.
//!
//! Each value is a file of its own, which is named by its key and is replaced whole. A file that is not the user's own, or
//! that [`sealed`] finds damaged, counts as missing. So the directory can be deleted, damaged or shared at any time, and
//! no failure here fails a build.

mod directory;
pub mod sealed;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3;

use self::directory::Directory;
pub use self::directory::chosen_path;

/// The place of one value.
pub struct Entry {
    directory: Directory,
    key: u128,
}

impl Entry {
    /// `key` must hold everything that the value depends on, except this crate's own source. Returns `None` if the cache is off.
    pub fn new(key: impl Serialize) -> Option<Self> {
        let directory = Directory::chosen()?;
        let hasher = postcard::to_io(&(env!("SOURCE_HASH"), key), Xxh3::new()).ok()?;
        Some(Self {
            directory,
            key: hasher.digest128(),
        })
    }

    pub fn load<T: DeserializeOwned>(&self) -> Option<T> {
        let bytes = self.directory.read(self.key).ok()?;
        sealed::open(&bytes, self.key).ok()
    }

    pub fn save(&self, value: &impl Serialize) {
        let saved = sealed::seal(value, self.key)
            .map_err(std::io::Error::other)
            .and_then(|bytes| self.directory.write(self.key, &bytes));
        if let Err(error) = saved {
            log::debug!("cannot write to the cache: {error}");
        }
    }
}

/// Whether a text names one of the driver's macros that give the date or the time. What follows from those is never kept.
pub fn tells_time(text: &str) -> bool {
    let names = ["__DATE__", "__TIME__", "__TIMESTAMP__"];
    names.iter().any(|name| text.contains(name))
}
