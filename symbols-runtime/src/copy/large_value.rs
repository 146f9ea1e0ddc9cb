//! Returns a large value with no copy of it on the stack but the caller's own.
//!
//! A read of up to 1 MiB returns a `Result<T>`, and a thread's stack may have only 2 MiB. An unoptimised `Ok(value)` first
//! moves the value into a temporary, which would overflow that stack. But a `Box<Result<T>>` moves straight from the heap
//! into the caller's frame.
//!
//! Rust has no way to make a variant in place, and does not say how a `Result` is laid out. So the compiler is asked:
//! constant evaluation makes an `Ok` of zeros, and keeps the few bytes on each side of its value. Those bytes, around any
//! other value, are an `Ok` of that value, since `&mut T` could have put it there.

use std::mem::MaybeUninit;
use std::ptr::copy_nonoverlapping;

use crate::{DeviceType, Result};

/// The largest value that a read can return.
pub const MOST_VALUE_BYTES: usize = 1 << 20;

/// Room for a tag and its padding, which is as large as the value's alignment.
const MOST_OTHER_BYTES: usize = 256;

/// Where an `Ok` has its value, and what else it holds.
struct OkLayout {
    value_offset_bytes: usize,
    /// The bytes before the value, and then those after it.
    others: [MaybeUninit<u8>; MOST_OTHER_BYTES],
}

impl OkLayout {
    /// `None` if that cannot be found out.
    const fn of<T: DeviceType>() -> Option<Self> {
        let other_bytes = size_of::<Result<T>>() - size_of::<T>();
        let mut layout = Self {
            value_offset_bytes: 0,
            others: [MaybeUninit::uninit(); MOST_OTHER_BYTES],
        };
        // The tag can hide in a `bool` or an enum of the value, which is then all that there is.
        if other_bytes == 0 {
            return Some(layout);
        }
        if T::IS_CHECKED || other_bytes > MOST_OTHER_BYTES || size_of::<T>() > MOST_VALUE_BYTES {
            return None;
        }
        // SAFETY: any bits are a value of a type that is not checked.
        let sample = MaybeUninit::<Result<T>>::new(Ok(unsafe { std::mem::zeroed() }));
        // SAFETY: the sample has just been initialised.
        let Ok(value) = (unsafe { sample.assume_init_ref() }) else {
            unreachable!()
        };
        let start = sample.as_ptr().cast::<MaybeUninit<u8>>();
        let others = layout.others.as_mut_ptr();
        // SAFETY: the value lies inside the sample, and `others` has room for the rest of that.
        unsafe {
            let before_bytes = std::ptr::from_ref(value).byte_offset_from(start) as usize;
            let after = start.add(before_bytes + size_of::<T>());
            copy_nonoverlapping(start, others, before_bytes);
            copy_nonoverlapping(after, others.add(before_bytes), other_bytes - before_bytes);
            layout.value_offset_bytes = before_bytes;
        }
        Some(layout)
    }
}

/// `Box::new(Ok(*value))`, without the value crossing the stack. `None` for the few types whose layout does not allow that.
pub fn boxed_ok<T: DeviceType>(value: &T) -> Option<Box<Result<T>>> {
    let layout = const { OkLayout::of::<T>() }?;
    let before_bytes = layout.value_offset_bytes;
    let after_bytes = size_of::<Result<T>>() - size_of::<T>() - before_bytes;
    let mut result = Box::<Result<T>>::new_uninit();
    let start = result.as_mut_ptr().cast::<MaybeUninit<u8>>();
    let others = layout.others.as_ptr();
    // SAFETY: the three parts fill the box exactly, and are those of an `Ok` with a valid value.
    unsafe {
        let after = start.add(before_bytes + size_of::<T>());
        copy_nonoverlapping(others, start, before_bytes);
        copy_nonoverlapping(value, start.add(before_bytes).cast(), 1);
        copy_nonoverlapping(others.add(before_bytes), after, after_bytes);
        Some(result.assume_init())
    }
}

/// Makes the `Ok` in the usual way, with one temporary. It is a function of its own, since an unoptimised frame has room
/// for every temporary in its function, whichever branch runs.
pub fn plain_ok<T: DeviceType>(value: &T) -> Result<T> {
    Ok(*value)
}
