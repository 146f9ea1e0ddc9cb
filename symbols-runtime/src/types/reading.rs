//! Bytes from the device as values. They become values only once every `bool` and enum among them has been checked.

use std::mem::{ManuallyDrop, MaybeUninit};

use bytemuck::Zeroable;
use symbols_source::layout::Type;

use super::DeviceType;
use crate::{Error, ErrorKind, Result};

/// What is being read, for messages.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub name: &'a str,
    /// The index of the first element, unless it is one whole value.
    pub first: Option<usize>,
}

impl<'a> Subject<'a> {
    pub const BUFFER: Self = Self::array("buffer");

    /// All the elements of what messages call `name`.
    pub const fn array(name: &'a str) -> Self {
        Self {
            name,
            first: Some(0),
        }
    }
}

/// Fails unless `bytes` are values of `T`.
#[inline]
pub fn check<T: DeviceType>(bytes: &[u8], subject: Subject<'_>) -> Result<()> {
    if T::IS_CHECKED {
        check_elements(&T::device_type(), size_of::<T>(), bytes, subject)
    } else {
        Ok(())
    }
}

fn check_elements(
    ty: &Type,
    element_bytes: usize,
    bytes: &[u8],
    subject: Subject<'_>,
) -> Result<()> {
    // One pass over the whole array is quicker. Single elements are only looked at to name the one that is wrong.
    let array = Type::Array(ty.clone().into(), None);
    if array.find_invalid(bytes).is_none() {
        return Ok(());
    }
    for (index, element) in bytes.chunks_exact(element_bytes).enumerate() {
        let Some(invalid) = ty.find_invalid(element) else {
            continue;
        };
        let subscript = match subject.first {
            Some(first) => format!("[{}]", first + index),
            None => String::new(),
        };
        let message = format!(
            "`{}{subscript}{}` is {}, which is no `{}`",
            subject.name, invalid.path, invalid.value, invalid.ty
        );
        return Err(Error::new(ErrorKind::InvalidData, message));
    }
    Ok(())
}

#[repr(transparent)]
struct Room<T>(MaybeUninit<T>);

// SAFETY: a `MaybeUninit` can hold any bytes.
unsafe impl<T> Zeroable for Room<T> {}

/// Room for values on the heap. All its bytes are initialised.
pub struct Blank<T>(Vec<Room<T>>);

impl<T: DeviceType> Blank<T> {
    pub fn new(length: usize) -> Result<Self> {
        let no_memory = |()| {
            Error::limit(format!(
                "the host has no memory for {length} elements of {} bytes",
                size_of::<T>()
            ))
        };
        bytemuck::allocation::try_zeroed_vec(length)
            .map(Self)
            .map_err(no_memory)
    }

    /// The bytes stay where they are when the `Blank` moves.
    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the range is the vector's, which started as zeros and has only ever been written as bytes.
        unsafe {
            std::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), size_of_val(&self.0[..]))
        }
    }

    pub fn drop_first(&mut self, count: usize) {
        self.bytes().copy_within(count * size_of::<T>().., 0);
        self.0.truncate(self.0.len() - count);
    }

    pub fn finish(mut self, subject: Subject<'_>) -> Result<Vec<T>> {
        check::<T>(self.bytes(), subject)?;
        let mut rooms = ManuallyDrop::new(self.0);
        // SAFETY: a `Room` has the layout of a `T`, and each holds a valid one.
        let values = unsafe {
            Vec::from_raw_parts(rooms.as_mut_ptr().cast(), rooms.len(), rooms.capacity())
        };
        Ok(values)
    }
}

pub fn read_vec<T: DeviceType>(
    length: usize,
    subject: Subject<'_>,
    read: impl FnOnce(&mut [u8]) -> Result<()>,
) -> Result<Vec<T>> {
    let mut blank = Blank::new(length)?;
    read(blank.bytes())?;
    blank.finish(subject)
}

/// Reads onto the stack.
#[inline]
pub fn read_value<T: DeviceType>(
    subject: Subject<'_>,
    read: impl FnOnce(&mut [u8]) -> Result<()>,
) -> Result<T> {
    let mut value = MaybeUninit::<T>::uninit();
    // SAFETY: the range is the value's, and it is initialised before the slice is made.
    let bytes = unsafe {
        value.as_mut_ptr().write_bytes(0, 1);
        std::slice::from_raw_parts_mut(value.as_mut_ptr().cast(), size_of::<T>())
    };
    read(bytes)?;
    check::<T>(bytes, subject)?;
    // SAFETY: the bytes are a valid `T`.
    Ok(unsafe { value.assume_init() })
}

/// `values` stay as they were if `read` writes nothing, or writes something that is not valid.
pub fn read_into<T: DeviceType>(
    values: &mut [T],
    subject: Subject<'_>,
    read: impl FnOnce(&mut [u8]) -> Result<()>,
) -> Result<()> {
    if T::HAS_PADDING || T::IS_CHECKED {
        let fresh = read_vec(values.len(), subject, read)?;
        values.copy_from_slice(&fresh);
        return Ok(());
    }
    // SAFETY: the range is borrowed for the call, every byte of it is initialised, and any bits are a value.
    read(unsafe { std::slice::from_raw_parts_mut(values.as_mut_ptr().cast(), size_of_val(values)) })
}
