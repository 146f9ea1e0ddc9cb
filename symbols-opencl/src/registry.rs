//! What the layer knows about some of the driver's handles.

use std::ffi::c_void;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// A value for each of some handles, which is kept for as long as the application has a reference to the handle.
///
/// The references are counted here, since the driver's own count includes its commands' references. An entry goes before
/// the driver hears of the last release, so a new object at the same address is never taken for the old one.
pub struct Registry<T> {
    /// By address, each with its count of references.
    entries: RwLock<FxHashMap<usize, (Arc<T>, usize)>>,
    /// How many entries there are in each class of addresses. Most handles that are not here have a count of zero, so a
    /// call on an untouched program's kernel takes no lock.
    counts: [AtomicU32; CLASSES],
}

const CLASSES: usize = 1024;

impl<T> Registry<T> {
    pub const fn new() -> Self {
        Self {
            entries: RwLock::new(FxHashMap::with_hasher(FxBuildHasher)),
            counts: [const { AtomicU32::new(0) }; CLASSES],
        }
    }

    #[inline]
    fn count_for(&self, handle: *mut c_void) -> &AtomicU32 {
        &self.counts[FxBuildHasher.hash_one(handle as usize) as usize % CLASSES]
    }

    #[inline]
    fn may_have(&self, handle: *mut c_void) -> bool {
        self.count_for(handle).load(Ordering::Acquire) > 0
    }

    /// Adds a handle that has one reference.
    pub fn insert(&self, handle: *mut c_void, value: Arc<T>) {
        let mut entries = self.entries.write();
        let stale = entries.insert(handle as usize, (value, 1));
        if stale.is_none() {
            self.count_for(handle).fetch_add(1, Ordering::Release);
        }
        // Dropping a value may call the driver, which no lock should wait for.
        drop(entries);
        drop(stale);
    }

    #[inline]
    pub fn get(&self, handle: *mut c_void) -> Option<Arc<T>> {
        if !self.may_have(handle) {
            return None;
        }
        Some(self.entries.read().get(&(handle as usize))?.0.clone())
    }

    #[inline]
    pub fn retain(&self, handle: *mut c_void) {
        if self.may_have(handle)
            && let Some((_, references)) = self.entries.write().get_mut(&(handle as usize))
        {
            *references += 1;
        }
    }

    /// Returns the value if that was the last reference.
    #[inline]
    pub fn release(&self, handle: *mut c_void) -> Option<Arc<T>> {
        if !self.may_have(handle) {
            return None;
        }
        let mut entries = self.entries.write();
        let (_, references) = entries.get_mut(&(handle as usize))?;
        *references -= 1;
        if *references > 0 {
            return None;
        }
        let (value, _) = entries.remove(&(handle as usize))?;
        self.count_for(handle).fetch_sub(1, Ordering::Release);
        Some(value)
    }
}
