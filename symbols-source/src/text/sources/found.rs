//! Looks for a header's file.

use std::io;
use std::path::{Path, PathBuf};

use super::lookups::Outcome;
use super::source::{Disk, Source};

/// A file that is there.
pub struct Found {
    /// A path that is the same whichever path has led to the file.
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
