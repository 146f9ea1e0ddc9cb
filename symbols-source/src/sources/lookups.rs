//! Looks for a header's file, and notes what each search has found, so that a later process can tell whether that has changed.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::{Disk, Source};

/// A file that is there.
pub struct Found {
    /// It is the same whichever path has led to the file.
    pub identity: PathBuf,
    /// Its contents, if finding it has taken no less than reading it.
    source: Option<Source>,
}

impl Found {
    /// Looks on `disk`, or in the file system if there is none.
    pub fn at(disk: Option<&dyn Disk>, path: &Path) -> io::Result<Option<Self>> {
        let Some(disk) = disk else {
            let identity = path.canonicalize().ok().filter(|it| !it.is_dir());
            return Ok(identity.map(|identity| Self {
                identity,
                source: None,
            }));
        };
        Ok(disk.open(path)?.map(|source| Self {
            identity: source.path.clone().unwrap_or_default(),
            source: Some(source),
        }))
    }

    /// `path` is the one that it was found at.
    pub fn read(self, path: &Path) -> io::Result<Source> {
        self.source.map_or_else(|| Source::read(path), Ok)
    }
}

/// What the search at one path has come to.
pub enum Outcome<'a> {
    Nothing,
    Unreadable,
    File { identity: &'a Path, text: &'a str },
}

impl Outcome<'_> {
    fn fingerprint(&self) -> u128 {
        match self {
            Self::Nothing => 0,
            Self::Unreadable => 1,
            Self::File { identity, text } => {
                let seed = xxh3_64(identity.as_os_str().as_encoded_bytes());
                xxh3_128_with_seed(text.as_bytes(), seed)
            }
        }
    }
}

/// The fingerprint of what a search at `path` finds now.
pub fn fingerprint_at(disk: Option<&dyn Disk>, path: &Path) -> u128 {
    let found = match Found::at(disk, path) {
        Ok(Some(found)) => found,
        Ok(None) => return Outcome::Nothing.fingerprint(),
        Err(_) => return Outcome::Unreadable.fingerprint(),
    };
    let identity = &found.identity.clone();
    match found.read(path) {
        Ok(source) => {
            let text = source.text();
            Outcome::File { identity, text }.fingerprint()
        }
        Err(_) => Outcome::Unreadable.fingerprint(),
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Lookup {
    pub path: PathBuf,
    pub fingerprint: u128,
}

/// The searches for one unit's headers, over all tries of a build.
///
/// A file that changes between two tries is here twice. No later process can then find both, which is as it should be.
#[derive(Debug, Default)]
pub struct Lookups(Mutex<BTreeSet<Lookup>>);

impl Lookups {
    pub(crate) fn add(&self, path: &Path, outcome: &Outcome<'_>) {
        self.lock().insert(Lookup {
            path: path.to_owned(),
            fingerprint: outcome.fingerprint(),
        });
    }

    pub(crate) fn all(&self) -> Vec<Lookup> {
        self.lock().iter().cloned().collect()
    }

    fn lock(&self) -> MutexGuard<'_, BTreeSet<Lookup>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
