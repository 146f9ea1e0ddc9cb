//! Page-locked host memory.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use crate::driver::Mapping;
use crate::types::{Subject, check};
use crate::{DeviceType, Error, Result, Stream};

/// An array in page-locked host memory, as `cudaMallocHost` gives. [`Stream::pinned`] makes one.
/// It dereferences to `[T]`, so any copy takes it or a part of it, and then runs at the full speed of the bus. A `T` with
/// padding, a `bool` or an enum may be copied once more on the host. Transfers that do not block take it whole, as
/// [`upload_pinned_async`](Stream::upload_pinned_async) does.
///
/// ```
/// # let rt = symbols_runtime::Runtime::new()?;
/// let (mut host, buffer) = (rt.pinned::<f32>(1000)?, rt.zeros::<f32>(1000)?);
/// host.fill(0.5);
/// rt.upload_at(&buffer, 0, &host)?;
/// let host = rt.download_pinned_async(&buffer, 0, host)?.wait()?;
/// assert_eq!(host[999], 0.5);
/// # Ok::<(), symbols_runtime::Error>(())
/// ```
pub struct Pinned<T> {
    mapping: Mapping,
    length: usize,
    element: PhantomData<T>,
}

/// # Pinned memory
impl Stream {
    /// `length` zeros in page-locked host memory. That takes long to allocate and cannot be swapped out, so keep a few
    /// such arrays and use them again.
    ///
    /// It fails if zeros are no value of `T`, as for an enum that has no variant 0.
    pub fn pinned<T: DeviceType>(&self, length: usize) -> Result<Pinned<T>> {
        // A driver promises no alignment, so the mapping has room to align the elements.
        let size_bytes = length
            .saturating_mul(size_of::<T>())
            .saturating_add(align_of::<T>());
        let action = |error: Error| {
            error.context(format_args!("cannot pin {length} `{}`s", T::device_type()))
        };
        let mut pinned = Pinned {
            mapping: Mapping::new(self.context(), size_bytes).map_err(action)?,
            length,
            element: PhantomData,
        };
        // SAFETY: `pinned` is dropped without being dereferenced unless zeros are a value.
        let zeros = unsafe {
            pinned.zero();
            pinned.bytes()
        };
        let first = &zeros[..zeros.len().min(size_of::<T>())];
        check::<T>(first, Subject::array("pinned")).map_err(action)?;
        Ok(pinned)
    }
}

impl<T> Pinned<T> {
    /// # Safety
    ///
    /// The array must not be dereferenced afterwards unless zeros are a value of `T`.
    pub(crate) unsafe fn zero(&mut self) {
        // SAFETY: the elements are inside the mapping, which is borrowed alone.
        unsafe { self.elements().cast::<T>().write_bytes(0, self.length) };
    }

    /// # Safety
    ///
    /// All the bytes must be initialised, padding too. The array must not be dereferenced while they are no values of `T`.
    pub(crate) unsafe fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the elements are inside the mapping, which is borrowed alone, and the caller vouches for the rest.
        unsafe {
            std::slice::from_raw_parts_mut(self.elements().cast(), self.length * size_of::<T>())
        }
    }

    fn elements(&self) -> *mut [T] {
        let start = self
            .mapping
            .bytes()
            .cast::<T>()
            .map_addr(|address| address.next_multiple_of(align_of::<T>()));
        std::ptr::slice_from_raw_parts_mut(start, self.length)
    }
}

impl<T> Deref for Pinned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the elements are aligned and inside the mapping, and they are values of `T`.
        unsafe { &*self.elements() }
    }
}

impl<T> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and it is borrowed alone.
        unsafe { &mut *self.elements() }
    }
}

impl<T> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Pinned<{}>({} elements)",
            std::any::type_name::<T>(),
            self.length
        )
    }
}
