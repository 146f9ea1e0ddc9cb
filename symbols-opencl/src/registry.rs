//! What the layer knows about some of the driver's handles.
//!
//! Every launch and every argument looks a kernel up here, and a lock or a count of references would cost several percent
//! of a launch on a GPU. So a small table of buckets, which is read without a lock, stands in front of the map. A bucket
//! says whether any handle falls into it, and has the value of one of them. Only the others need the map.

use std::ffi::c_void;
use std::hash::BuildHasher;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap};

const BUCKETS: usize = 1024;

/// A value for each of some handles, which is kept for as long as the application has a reference to the handle.
///
/// The references are counted here, since the driver's own count includes its commands' references. An entry goes before
/// the driver hears of the last release, so a new object at the same address is never taken for the old one.
pub struct Registry<T> {
    /// The entries, by the address of their handle.
    entries: RwLock<FxHashMap<usize, Entry<T>>>,
    /// The buckets change only while `entries` is locked for writing.
    buckets: [Bucket<T>; BUCKETS],
}

struct Entry<T> {
    value: Arc<T>,
    /// How many references the application has to the handle.
    references: usize,
}

struct Bucket<T> {
    /// How many entries fall into it.
    count: AtomicUsize,
    /// The handle of one of them, or null. It stays until that entry goes, and is stored after its value.
    handle: AtomicPtr<c_void>,
    value: AtomicPtr<T>,
}

impl<T> Registry<T> {
    pub const fn new() -> Self {
        Self {
            entries: RwLock::new(FxHashMap::with_hasher(FxBuildHasher)),
            buckets: [const {
                Bucket {
                    count: AtomicUsize::new(0),
                    handle: AtomicPtr::new(null_mut()),
                    value: AtomicPtr::new(null_mut()),
                }
            }; BUCKETS],
        }
    }

    #[inline]
    fn bucket(&self, handle: *mut c_void) -> &Bucket<T> {
        &self.buckets[FxBuildHasher.hash_one(handle as usize) as usize % BUCKETS]
    }

    #[inline]
    fn may_have(&self, handle: *mut c_void) -> bool {
        !handle.is_null() && self.bucket(handle).count.load(Ordering::Acquire) > 0
    }

    /// Adds a handle that has one reference.
    pub fn insert(&self, handle: *mut c_void, value: Arc<T>) {
        let bucket = self.bucket(handle);
        let mut entries = self.entries.write();
        if [null_mut(), handle].contains(&bucket.handle.load(Ordering::Relaxed)) {
            bucket
                .value
                .store(Arc::as_ptr(&value).cast_mut(), Ordering::Relaxed);
            bucket.handle.store(handle, Ordering::Release);
        }
        let stale = entries.insert(
            handle as usize,
            Entry {
                value,
                references: 1,
            },
        );
        if stale.is_none() {
            bucket.count.fetch_add(1, Ordering::Release);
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
        Some(self.entries.read().get(&(handle as usize))?.value.clone())
    }

    /// The same as `get`, only quicker. The application must have a reference to the handle for as long as the value is used.
    #[inline]
    pub unsafe fn borrow(&self, handle: *mut c_void) -> Option<&T> {
        if !self.may_have(handle) {
            return None;
        }
        let bucket = self.bucket(handle);
        let value = if bucket.handle.load(Ordering::Acquire) == handle {
            bucket.value.load(Ordering::Relaxed).cast_const()
        } else {
            Arc::as_ptr(&self.get(handle)?)
        };
        // SAFETY: while the handle has a reference, its entry keeps the value alive, and keeps the bucket if it has that.
        Some(unsafe { &*value })
    }

    #[inline]
    pub fn retain(&self, handle: *mut c_void) {
        if self.may_have(handle)
            && let Some(entry) = self.entries.write().get_mut(&(handle as usize))
        {
            entry.references += 1;
        }
    }

    /// Counts one reference fewer. Removes and returns the value if that was the last reference.
    #[inline]
    pub fn release(&self, handle: *mut c_void) -> Option<Arc<T>> {
        if !self.may_have(handle) {
            return None;
        }
        let mut entries = self.entries.write();
        let entry = entries.get_mut(&(handle as usize))?;
        entry.references -= 1;
        if entry.references > 0 {
            return None;
        }
        let value = entries.remove(&(handle as usize))?.value;
        let bucket = self.bucket(handle);
        bucket.count.fetch_sub(1, Ordering::Release);
        if bucket.handle.load(Ordering::Relaxed) == handle {
            bucket.handle.store(null_mut(), Ordering::Release);
        }
        Some(value)
    }
}
