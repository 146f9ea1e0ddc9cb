//! Notes what each search for a header has found, so that a later process can tell whether that has changed.

use std::collections::BTreeSet;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

/// What the search at one path has come to.
pub enum Outcome<'a> {
    Nothing,
    Unreadable,
    File { identity: &'a Path, text: &'a str },
}

impl Outcome<'_> {
    pub(super) fn fingerprint(&self) -> u128 {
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

/// One search, with the fingerprint of its outcome.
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
