//! Ownership of the driver's reference-counted objects.

use std::ffi::c_void;
use std::marker::PhantomData;

use super::call;
use crate::Result;

/// A kind of object.
pub trait Kind {
    fn retain(raw: *mut c_void) -> Result<()>;
    fn release(raw: *mut c_void) -> Result<()>;
}

macro_rules! kinds {
    ($($kind:ident: $retain:ident $release:ident;)*) => {$(
        pub enum $kind {}

        impl Kind for $kind {
            fn retain(raw: *mut c_void) -> Result<()> {
                call!($retain(raw))
            }

            fn release(raw: *mut c_void) -> Result<()> {
                call!($release(raw))
            }
        }
    )*};
}

kinds! {
    Context: clRetainContext clReleaseContext;
    Queue: clRetainCommandQueue clReleaseCommandQueue;
    Mem: clRetainMemObject clReleaseMemObject;
    Sampler: clRetainSampler clReleaseSampler;
    Program: clRetainProgram clReleaseProgram;
    Kernel: clRetainKernel clReleaseKernel;
    Event: clRetainEvent clReleaseEvent;
}

/// One reference to an object.
pub struct Handle<K: Kind>(*mut c_void, PhantomData<K>);

// SAFETY: OpenCL's calls are thread-safe, except for setting a kernel's arguments, which `Kernel` does through `&mut`.
unsafe impl<K: Kind> Send for Handle<K> {}
// SAFETY: as above.
unsafe impl<K: Kind> Sync for Handle<K> {}

impl<K: Kind> Handle<K> {
    /// Takes over the reference that the driver has just returned.
    pub(super) fn adopt(raw: *mut c_void) -> Self {
        Self(raw, PhantomData)
    }

    /// Takes a reference of its own to an object that the caller knows to be alive.
    pub(super) fn retain(raw: *mut c_void) -> Result<Self> {
        K::retain(raw).map(|()| Self::adopt(raw))
    }

    /// A new reference, for someone else to release.
    pub fn share(&self) -> Result<*mut c_void> {
        K::retain(self.0).map(|()| self.0)
    }

    pub fn raw(&self) -> *mut c_void {
        self.0
    }
}

impl<K: Kind> Drop for Handle<K> {
    fn drop(&mut self) {
        if let Err(error) = K::release(self.0) {
            log::warn!("an OpenCL object is leaked: {error}");
        }
    }
}
