//! All of a runtime's symbols at once, on the host and in a file.
//!
//! A snapshot is a *manifest*, which has an entry for each slot, and the *blocks* of bytes that the entries refer to.
//!
//! | Step | Files |
//! |---|---|
//! | Taking one | `take.rs`, and `pointers.rs`, which makes stored pointers independent of the runtime |
//! | Saving and loading | `file.rs`, on top of `container.rs` and `replacing.rs` |
//! | Restoring | `matching.rs` finds each entry's slot, `plan.rs` and `homes.rs` check and allocate, and `restore.rs` writes |

mod container;
mod dump;
mod file;
mod homes;
mod manifest;
mod matching;
mod plan;
mod pointers;
mod replacing;
mod restore;
mod shape;
mod take;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use self::manifest::{Entry, Manifest};
use crate::{Result, Runtime};

/// The values of all symbols: Rust's and those of live programs, with scratch memory and the contents of bound objects.
/// `Debug` prints them, shortened.
///
/// ```
/// # use symbols_runtime::{Runtime, Snapshot, device_symbol};
/// #[device_symbol]
/// static STEP: u32;
///
/// # let dir = tempfile::tempdir().unwrap();
/// # let path = dir.path().join("state.safetensors");
/// let rt = Runtime::new()?;
/// rt.memcpy_to_symbol(&STEP, &7)?;
/// rt.snapshot()?.save(&path)?;
///
/// let later = Runtime::new()?;
/// later.restore(&Snapshot::load(&path)?)?;
/// assert_eq!(later.memcpy_from_symbol(&STEP)?, 7);
/// # Ok::<(), symbols_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Snapshot {
    manifest: Manifest,
    /// The bytes of each of the manifest's blocks.
    blocks: Vec<Bytes>,
}

/// A part of what one transfer or one file gave.
#[derive(Clone)]
struct Bytes {
    whole: Arc<Vec<u8>>,
    range: Range<usize>,
}

impl Bytes {
    fn len(&self) -> usize {
        self.range.len()
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        &self.whole[self.range.clone()]
    }
}

impl Snapshot {
    /// The bytes of an entry's block, or none if it has no block.
    fn block_of(&self, entry: &Entry) -> &[u8] {
        entry
            .value
            .block()
            .map_or(&[], |block| self.blocks[block].as_ref())
    }

    /// Writes a safetensors file. It takes the place of any other at `path` only once it is whole and on the disk.
    /// A symbolic link is followed.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        file::save(self, path.as_ref())
    }

    /// Reads a file that [`save`](Self::save) wrote, and checks all of it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        file::load(path.as_ref())
    }

    /// Leaves out the symbols that kernels call `name`, for a build that no longer has them or has changed their type.
    /// Returns whether there were any.
    pub fn forget(&mut self, name: &str) -> bool {
        let is_named = |own: &str| {
            // The slots of a state struct or of an array of objects have names such as `name.field` and `name[2]`.
            own.strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        let mut has_found_any = false;
        for entry in &mut self.manifest.symbols {
            if !entry.is_forgotten && is_named(&entry.name) {
                entry.is_forgotten = true;
                has_found_any = true;
            }
        }
        has_found_any
    }
}

/// # Snapshots
impl Runtime {
    /// Reads every symbol, as one call in the runtime's order. A pointer that leads to no symbol, bound buffer or table
    /// could not be restored, so it is an error.
    pub fn snapshot(&self) -> Result<Snapshot> {
        take::take(self).map_err(|error| error.context("cannot take a snapshot"))
    }

    /// Gives each symbol of the snapshot its value, as one call. Symbols that it does not have keep theirs.
    ///
    /// Build the programs first that declare symbols of their own. A symbol that this runtime lacks, or that has another
    /// type, is an error, and nothing is then changed. A bound buffer or image of the right size is written to; any other
    /// is replaced by a new one, which [`bound`](crate::Stream::bound) gives.
    pub fn restore(&self, snapshot: &Snapshot) -> Result<()> {
        restore::restore(self, snapshot)
            .map_err(|error| error.context("cannot restore the snapshot"))
    }
}
