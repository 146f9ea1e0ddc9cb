//! Ownership of the driver's reference-counted objects.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::marker::PhantomData;

use super::call::call;
use crate::Result;

/// Changes the count of references to an object, which must be alive and of the function's kind.
type Counter = unsafe fn(*mut c_void) -> Result<()>;

/// A kind of object.
pub trait Kind {
    const RETAIN: Counter;
    const RELEASE: Counter;
    /// Whether a release can free device memory, for which NVIDIA's driver waits until the device is idle.
    const RELEASE_MAY_WAIT: bool;
}

macro_rules! kinds {
    ($($kind:ident: $retain:ident $release:ident $may_wait:literal;)*) => {$(
        pub enum $kind {}

        impl Kind for $kind {
            // SAFETY: a `Counter` is given a live object of its kind.
            const RETAIN: Counter = |raw| unsafe { call!($retain(raw)) };
            // SAFETY: as above.
            const RELEASE: Counter = |raw| unsafe { call!($release(raw)) };
            const RELEASE_MAY_WAIT: bool = $may_wait;
        }
    )*};
}

kinds! {
    Context: clRetainContext clReleaseContext true;
    Queue: clRetainCommandQueue clReleaseCommandQueue true;
    Mem: clRetainMemObject clReleaseMemObject true;
    Sampler: clRetainSampler clReleaseSampler false;
    Program: clRetainProgram clReleaseProgram true;
    Kernel: clRetainKernel clReleaseKernel true;
    Event: clRetainEvent clReleaseEvent false;
}

/// One reference to a live object.
pub struct Handle<K: Kind>(*mut c_void, PhantomData<K>);

// SAFETY: OpenCL's calls are thread-safe, except for setting a kernel's arguments, which `Kernel` does through `&mut`.
unsafe impl<K: Kind> Send for Handle<K> {}
// SAFETY: as above.
unsafe impl<K: Kind> Sync for Handle<K> {}

impl<K: Kind> Handle<K> {
    /// # Safety
    ///
    /// `raw` must be an object of the kind `K`, and the caller must own a reference to it, which this takes over.
    pub(super) unsafe fn adopt(raw: *mut c_void) -> Self {
        Self(raw, PhantomData)
    }

    /// Takes a reference of its own.
    ///
    /// # Safety
    ///
    /// `raw` must be a live object of the kind `K`.
    pub(super) unsafe fn retain(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise. The new reference is the one that is adopted.
        unsafe { K::RETAIN(raw).map(|()| Self::adopt(raw)) }
    }

    pub fn try_clone(&self) -> Result<Self> {
        // SAFETY: this handle keeps the object alive.
        unsafe { Self::retain(self.0) }
    }

    /// A new reference, for someone else to release.
    pub fn share(&self) -> Result<*mut c_void> {
        self.try_clone()
            .map(|handle| std::mem::ManuallyDrop::new(handle).0)
    }

    pub fn raw(&self) -> *mut c_void {
        self.0
    }
}

impl<K: Kind> Drop for Handle<K> {
    fn drop(&mut self) {
        // The reference is given up wherever `release` is dropped: here, or when the last postponement ends.
        let release = Release(K::RELEASE, self.0);
        if K::RELEASE_MAY_WAIT && POSTPONEMENTS.get() > 0 {
            HAS_POSTPONED.set(true);
            // A thread that is ending may have lost its list, and then releases at once.
            let _ = POSTPONED.try_with(|postponed| postponed.borrow_mut().push(release));
        }
    }
}

/// Gives up a reference when it is dropped.
struct Release(Counter, *mut c_void);

impl Drop for Release {
    fn drop(&mut self) {
        // SAFETY: it is made from a handle that is being dropped, so it owns a reference of the function's kind.
        if let Err(error) = unsafe { self.0(self.1) } {
            log::warn!("an OpenCL object is leaked: {error}");
        }
    }
}

thread_local! {
    static POSTPONEMENTS: Cell<usize> = const { Cell::new(0) };
    static HAS_POSTPONED: Cell<bool> = const { Cell::new(false) };
    static POSTPONED: RefCell<Vec<Release>> = const { RefCell::new(Vec::new()) };
}

/// While a postponement lives, its thread puts off the releases that may wait for the device. Make one before taking a
/// lock, so that those releases come after the lock is free again.
pub struct Postponement(PhantomData<*const ()>);

impl Postponement {
    #[inline]
    pub fn begin() -> Self {
        POSTPONEMENTS.set(POSTPONEMENTS.get() + 1);
        Self(PhantomData)
    }
}

impl Drop for Postponement {
    #[inline]
    fn drop(&mut self) {
        POSTPONEMENTS.set(POSTPONEMENTS.get() - 1);
        if HAS_POSTPONED.get() && POSTPONEMENTS.get() == 0 {
            release_postponed();
        }
    }
}

#[cold]
fn release_postponed() {
    HAS_POSTPONED.set(false);
    drop(POSTPONED.try_with(RefCell::take));
}
