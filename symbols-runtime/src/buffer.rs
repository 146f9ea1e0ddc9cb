//! Typed device buffers.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use crate::queue::{Memory, Role};
use crate::symbol::element_range;
use crate::types::{bytes_of_slice, fill, zeroed_vec};
use crate::{DeviceType, Error, Result, Stream};

/// An array of `T` in the device's global memory. A clone is another handle to the same memory.
pub struct Buffer<T> {
    pub(crate) memory: Arc<Memory>,
    element: PhantomData<fn() -> T>,
}

impl<T: DeviceType> Buffer<T> {
    pub(crate) fn new(memory: Arc<Memory>) -> Self {
        const { assert!(size_of::<T>() > 0, "OpenCL C has no empty arrays; give the array at least one element") };
        Self { memory, element: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.memory.size_bytes / size_of::<T>()
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The same memory as elements of another type. Its size must be a whole number of them.
    pub fn cast<U: DeviceType>(&self) -> Result<Buffer<U>> {
        let (size_bytes, element_bytes) = (self.memory.size_bytes, size_of::<U>());
        if !size_bytes.is_multiple_of(element_bytes) {
            let message = format!(
                "a buffer of {size_bytes} bytes is not a whole number of `{}`s of {element_bytes}",
                U::device_type()
            );
            return Err(Error::out_of_bounds(message));
        }
        Ok(Buffer::new(self.memory.clone()))
    }

    /// The bytes of `count` elements from `index` on, or of all the rest.
    pub(crate) fn select(&self, stream: &Stream, index: usize, count: Option<usize>) -> Result<Range<usize>> {
        self.memory.check_context(stream.context())?;
        element_range(self.len(), index, count, size_of::<T>(), || "the buffer".to_owned())
    }
}

impl<T> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Self { memory: self.memory.clone(), element: PhantomData }
    }
}

impl<T: DeviceType> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer<{}>({} elements)", std::any::type_name::<T>(), self.len())
    }
}

/// # Buffers
impl Stream {
    /// A new buffer with a copy of `data`.
    pub fn upload<T: DeviceType>(&self, data: &[T]) -> Result<Buffer<T>> {
        self.shared.loader.load(self.context(), &bytes_of_slice(data)).map(Buffer::new)
    }

    /// A new buffer of `length` zeros, which are written on the device.
    pub fn zeros<T: DeviceType>(&self, length: usize) -> Result<Buffer<T>> {
        let too_large =
            || Error::limit(format!("a buffer of {length} `{}`s is larger than any device", T::device_type()));
        let memory = Memory::allocate(self.context(), length.checked_mul(size_of::<T>()).ok_or_else(too_large)?)?;
        self.ordered(|_, lane| lane.fill(Role::Upkeep, &memory, 0..memory.size_bytes, 0))?;
        Ok(Buffer::new(memory))
    }

    /// Copies `data` into a buffer, from the element `index` on.
    pub fn upload_at<T: DeviceType>(&self, buffer: &Buffer<T>, index: usize, data: &[T]) -> Result<()> {
        let (start, bytes) = (buffer.select(self, index, Some(data.len()))?.start, bytes_of_slice(data));
        self.ordered(|_, lane| lane.write(Role::Work, &buffer.memory, start, &bytes))?.wait()
    }

    /// Sets every byte of a buffer, as `cudaMemset` does.
    pub fn memset_buffer<T: DeviceType>(&self, buffer: &Buffer<T>, byte: u8) -> Result<()> {
        let bytes = buffer.select(self, 0, None)?;
        self.ordered(|_, lane| lane.fill(Role::Work, &buffer.memory, bytes, byte))
    }

    /// Copies the elements `range` of `from` into `to`, from the element `index` on, on the device. They may overlap.
    pub fn memcpy_buffer_to_buffer<T: DeviceType>(
        &self,
        to: &Buffer<T>,
        index: usize,
        from: &Buffer<T>,
        range: Range<usize>,
    ) -> Result<()> {
        let backwards = || Error::out_of_bounds(format!("the range {range:?} ends before it starts"));
        let count = Some(range.end.checked_sub(range.start).ok_or_else(backwards)?);
        let (bytes, start) = (from.select(self, range.start, count)?, to.select(self, index, count)?.start);
        self.ordered(|_, lane| lane.copy(Role::Work, &from.memory, bytes, &to.memory, start))
    }

    /// A buffer's contents, once all earlier work has ended.
    pub fn download<T: DeviceType>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let mut values = zeroed_vec(buffer.len())?;
        let start = buffer.select(self, 0, None)?.start;
        fill(&mut values, |out| self.read_buffer(buffer, start, out)).map(|()| values)
    }

    /// Fills `out` from a buffer, starting at the element `index`. A read that is refused leaves `out` as it was.
    pub fn download_into<T: DeviceType>(&self, buffer: &Buffer<T>, index: usize, out: &mut [T]) -> Result<()> {
        let start = buffer.select(self, index, Some(out.len()))?.start;
        fill_or_keep(out, |out| self.read_buffer(buffer, start, out))
    }

    fn read_buffer<T>(&self, buffer: &Buffer<T>, offset_bytes: usize, out: &mut [u8]) -> Result<()> {
        self.ordered(|_, lane| lane.read(&buffer.memory, offset_bytes, out))?.wait()
    }
}

/// Lets `read` set the bytes of `values`, which stay as they were if it writes nothing. [`fill`] would zero padded ones.
pub(crate) fn fill_or_keep<T: DeviceType>(values: &mut [T], read: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<()> {
    if !T::HAS_PADDING {
        return fill(values, read);
    }
    let mut fresh = zeroed_vec(values.len())?;
    fill(&mut fresh, read).map(|()| values.copy_from_slice(&fresh))
}
