//! Typed device buffers.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, Range, RangeBounds};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, Weak};

use crate::heap::{Allocation, View};
use crate::place::{bounds, element_range};
use crate::queue::{Encoder, Loan, Memory};
use crate::shared::Shared;
use crate::types::{Subject, bytes_of_slice, read_into, read_vec, with_bytes};
use crate::{DeviceType, Error, Ptr, Result, Stream};

/// An array of `T` in the device's global memory. A clone is another handle to the same memory.
#[repr(C)]
pub struct Buffer<T> {
    pub(crate) view: View,
    pub(crate) runtime: Weak<Shared>,
    element: PhantomData<fn() -> T>,
}

// No panic leaves a buffer half moved into a region.
impl<T> UnwindSafe for Buffer<T> {}
impl<T> RefUnwindSafe for Buffer<T> {}

impl<T: DeviceType> Buffer<T> {
    pub(crate) fn new(stream: &Stream, memory: Arc<Memory>) -> Self {
        Self::of(
            View::whole(Allocation::new(memory)),
            Arc::downgrade(&stream.shared),
        )
    }

    pub(crate) fn of(view: View, runtime: Weak<Shared>) -> Self {
        const {
            assert!(
                size_of::<T>() > 0,
                "OpenCL C has no empty arrays; give the array at least one element"
            )
        };
        Self {
            view,
            runtime,
            element: PhantomData,
        }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.view.bytes.len() / size_of::<T>()
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The same memory as elements of another type. Its size must be a whole number of them.
    pub fn cast<U: DeviceType>(&self) -> Result<Buffer<U>> {
        let size_bytes = self.view.bytes.len();
        let element_bytes = size_of::<U>();
        if !size_bytes.is_multiple_of(element_bytes) {
            let message = format!(
                "a buffer of {size_bytes} bytes is not a whole number of `{}`s of {element_bytes}",
                U::device_type()
            );
            return Err(Error::out_of_bounds(message));
        }
        let start_bytes = self.view.bytes.start;
        if !start_bytes.is_multiple_of(U::ALIGN_BYTES) {
            let message = format!(
                "the slice starts at byte {start_bytes}, but a `{}` needs a multiple of {}",
                U::device_type(),
                U::ALIGN_BYTES
            );
            return Err(Error::invalid(message));
        }
        Ok(Buffer::of(self.view.clone(), self.runtime.clone()))
    }

    /// A buffer that is these elements of this one, and keeps all its memory. It works wherever a buffer does.
    ///
    /// The first launch that is given a slice from the middle of a buffer builds its program once more.
    ///
    /// ```
    /// # let rt = symbols_runtime::Runtime::new()?;
    /// let buffer = rt.upload(&[1, 2, 3, 4])?;
    /// rt.memset_buffer(&buffer.slice(1..3)?, 0)?;
    /// assert_eq!(rt.download(&buffer)?, [1, 0, 0, 4]);
    /// # Ok::<(), symbols_runtime::Error>(())
    /// ```
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let (start, end) = bounds(range);
        let count = end.map(|end| count(start..end)).transpose()?;
        let view = self.view.part(self.bytes(start, count)?);
        Ok(Self::of(view, self.runtime.clone()))
    }

    /// A pointer to its first element. It is valid for as long as this buffer, a clone or a slice of it lives.
    ///
    /// Buffers whose addresses are taken move into memory that they share, so work on different streams that changes
    /// any of them no longer overlaps.
    pub fn ptr(&self) -> Result<Ptr<T>> {
        let shared = self
            .runtime
            .upgrade()
            .ok_or_else(|| Error::invalid("the buffer's runtime has been dropped"))?;
        let order = shared.storage.lock();
        let address = order
            .borrow_mut()
            .regions
            .address(&self.view.allocation, self.view.bytes.start);
        address
            .map(Ptr::from_bits)
            .map_err(|error| error.context("cannot take the buffer's address"))
    }

    /// The bytes of `count` elements from `index` on, or of all the rest.
    fn bytes(&self, index: usize, count: Option<usize>) -> Result<Range<usize>> {
        element_range(self.len(), index, count, size_of::<T>(), None)
    }

    /// Where `count` elements from `index` on are, or all the rest. That holds only during the call that has `encoder`.
    pub(crate) fn select(
        &self,
        encoder: &Encoder,
        index: usize,
        count: Option<usize>,
    ) -> Result<(Arc<Memory>, Range<usize>)> {
        self.view.check_context(encoder.context)?;
        Ok(self.view.locate(self.bytes(index, count)?))
    }

    pub(crate) fn write<'a>(
        &self,
        encoder: &mut Encoder,
        index: usize,
        bytes: &'a [u8],
    ) -> Result<Loan<'a>> {
        let (memory, place) = self.select(encoder, index, Some(bytes.len() / size_of::<T>()))?;
        encoder.write(&memory, place.start, bytes)
    }

    pub(crate) fn read<'a>(
        &self,
        encoder: &mut Encoder,
        index: usize,
        out: &'a mut [u8],
    ) -> Result<Loan<'a>> {
        let (memory, place) = self.select(encoder, index, Some(out.len() / size_of::<T>()))?;
        encoder.read(&memory, place.start, out)
    }
}

fn count(range: Range<usize>) -> Result<usize> {
    range
        .end
        .checked_sub(range.start)
        .ok_or_else(|| Error::out_of_bounds(format!("the range {range:?} ends before it starts")))
}

/// A kernel's `bool *` takes either, and so does the method that [`kernels!`](crate::kernels) makes for it.
impl Deref for Buffer<bool> {
    type Target = Buffer<u8>;

    fn deref(&self) -> &Buffer<u8> {
        // SAFETY: the struct is `repr(C)`, and no field's layout depends on the element. Both elements are one byte.
        unsafe { &*std::ptr::from_ref(self).cast() }
    }
}

impl<T> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Self {
            view: self.view.clone(),
            runtime: self.runtime.clone(),
            element: PhantomData,
        }
    }
}

impl<T: DeviceType> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Buffer<{}>({} elements)",
            std::any::type_name::<T>(),
            self.len()
        )
    }
}

/// # Buffers
impl Stream {
    /// A new buffer with a copy of `data`.
    pub fn upload<T: DeviceType>(&self, data: &[T]) -> Result<Buffer<T>> {
        self.shared
            .scheduler
            .buffer_with(&bytes_of_slice(data))
            .map(|memory| Buffer::new(self, memory))
    }

    /// A new buffer of `length` zeros, which are written on the device.
    pub fn zeros<T: DeviceType>(&self, length: usize) -> Result<Buffer<T>> {
        let too_large = || {
            Error::limit(format!(
                "a buffer of {length} `{}`s is larger than any device",
                T::device_type()
            ))
        };
        let size_bytes = length.checked_mul(size_of::<T>()).ok_or_else(too_large)?;
        let memory = Memory::allocate(self.context(), size_bytes)?;
        self.ordered(|_, encoder| encoder.internal().fill(&memory, 0..memory.size_bytes, 0))?;
        Ok(Buffer::new(self, memory))
    }

    /// Copies `data` into a buffer, from the element `index` on.
    pub fn upload_at<T: DeviceType>(
        &self,
        buffer: &Buffer<T>,
        index: usize,
        data: &[T],
    ) -> Result<()> {
        let bytes = bytes_of_slice(data);
        self.ordered(|_, encoder| buffer.write(encoder, index, &bytes))?
            .wait()
    }

    /// Sets every byte of a buffer, as `cudaMemset` does.
    pub fn memset_buffer<T: DeviceType>(&self, buffer: &Buffer<T>, byte: u8) -> Result<()> {
        self.ordered(|_, encoder| {
            let (to, bytes) = buffer.select(encoder, 0, None)?;
            encoder.fill(&to, bytes, byte)
        })
    }

    /// Sets every element of a buffer to `value`, on the device.
    pub fn fill_buffer<T: DeviceType>(&self, buffer: &Buffer<T>, value: T) -> Result<()> {
        with_bytes(std::slice::from_ref(&value), |pattern| {
            self.ordered(|_, encoder| {
                let (to, bytes) = buffer.select(encoder, 0, None)?;
                encoder.repeat(&to, bytes, pattern)
            })
        })
    }

    /// Copies the elements `range` of `from` into `to`, from the element `index` on, on the device. They may overlap.
    pub fn memcpy_buffer_to_buffer<T: DeviceType>(
        &self,
        to: &Buffer<T>,
        index: usize,
        from: &Buffer<T>,
        range: Range<usize>,
    ) -> Result<()> {
        let count = Some(count(range.clone())?);
        self.ordered(|_, encoder| {
            let (from, bytes) = from.select(encoder, range.start, count)?;
            let (to, place) = to.select(encoder, index, count)?;
            encoder.copy(&from, bytes, &to, place.start)
        })
    }

    /// A buffer's contents, once all earlier work has ended.
    pub fn download<T: DeviceType>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        read_vec(buffer.len(), Subject::BUFFER, |out| {
            self.read_buffer(buffer, 0, out)
        })
    }

    /// Fills `out` from a buffer, starting at the element `index`. A read that is refused leaves `out` as it was.
    pub fn download_into<T: DeviceType>(
        &self,
        buffer: &Buffer<T>,
        index: usize,
        out: &mut [T],
    ) -> Result<()> {
        let subject = Subject {
            first: Some(index),
            ..Subject::BUFFER
        };
        read_into(out, subject, |out| self.read_buffer(buffer, index, out))
    }

    pub(crate) fn read_buffer<T: DeviceType>(
        &self,
        buffer: &Buffer<T>,
        index: usize,
        out: &mut [u8],
    ) -> Result<()> {
        self.ordered(|_, encoder| buffer.read(encoder, index, out))?
            .wait()
    }
}
