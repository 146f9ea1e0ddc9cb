//! Calls the OpenCL implementation below the layer, and handles OpenCL's conventions for queries, lists and reference counts.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

use opencl_sys::*;

use crate::error::{Error, Result, fail};

/// Any of OpenCL's handles.
pub type Raw = *mut c_void;

/// The entry point of this name below the layer, as a result.
macro_rules! entry {
    ($function:ident) => {
        $crate::loader::below()
            .$function
            .ok_or_else(|| $crate::driver::missing(stringify!($function)))
    };
}

/// Calls an entry point that returns a status.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::entry!($function)
            .and_then(|entry| $crate::error::check(stringify!($function), entry($($argument),*)))
    };
}

/// Calls an entry point that returns a new object, and gives its status through a last parameter.
macro_rules! create {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::entry!($function).and_then(|entry| {
            let mut status = 0;
            let object = entry($($argument,)* &raw mut status);
            $crate::error::check(stringify!($function), status).map(|()| object)
        })
    };
}

/// Asks one of the `clGet...Info` functions for one value, whose type is inferred.
macro_rules! get {
    ($function:ident($($argument:expr),*)) => {
        $crate::driver::one(|size_bytes, out| {
            $crate::driver::call!($function($($argument,)* size_bytes, out, std::ptr::null_mut()))
        })
    };
}

/// Asks one of the `clGet...Info` functions for a list.
macro_rules! list {
    ($function:ident($($argument:expr),*)) => {
        $crate::driver::many(|size_bytes, out, needed| {
            $crate::driver::call!($function($($argument,)* size_bytes, out, needed))
        })
    };
}

/// Lets one of the `clGet...Info` functions give the application's [`Answer`].
macro_rules! forward {
    ($function:ident($($argument:expr),*), $answer:expr) => {{
        let (size_bytes, out, needed) = $answer.parts();
        $crate::driver::call!($function($($argument,)* size_bytes, out, needed))
    }};
}

pub(crate) use {call, create, entry, forward, get, list};

#[cold]
pub fn missing(function: &str) -> Error {
    let message = format!("no OpenCL loader with {function} is loaded");
    Error::new(CL_INVALID_OPERATION, message)
}

/// A type with no padding, of which any bytes are a value.
pub trait Plain: Copy {
    const ZERO: Self;
}

macro_rules! plain {
    ($($ty:ty = $zero:expr),*) => { $(impl Plain for $ty { const ZERO: Self = $zero; })* };
}

plain!(
    u8 = 0,
    i32 = 0,
    u32 = 0,
    u64 = 0,
    usize = 0,
    [u32; 2] = [0; 2],
    [usize; 3] = [0; 3],
    Id = Id(0)
);

/// Runs a query whose answer is one value. `ask` gets the size and the address of the memory for it.
#[inline]
pub fn one<T: Plain>(ask: impl FnOnce(usize, *mut c_void) -> Result) -> Result<T> {
    let mut value = T::ZERO;
    ask(size_of::<T>(), (&raw mut value).cast())?;
    Ok(value)
}

/// Runs a query twice: first for the size of its list, and then for the list.
pub fn many<T: Plain>(ask: impl Fn(usize, *mut c_void, *mut usize) -> Result) -> Result<Vec<T>> {
    let mut size_bytes = 0;
    ask(0, null_mut(), &raw mut size_bytes)?;
    let mut values = vec![T::ZERO; size_bytes / size_of::<T>()];
    if !values.is_empty() {
        ask(
            size_of_val(&values[..]),
            values.as_mut_ptr().cast(),
            null_mut(),
        )?;
    }
    Ok(values)
}

/// The text of an answer, up to its NUL.
pub fn text(bytes: Vec<u8>) -> String {
    let before_nul = bytes.split(|&byte| byte == 0).next();
    String::from_utf8_lossy(before_nul.unwrap_or_default()).into_owned()
}

/// The application's string. A null one is empty.
pub unsafe fn string(start: *const c_char) -> String {
    if start.is_null() {
        return String::new();
    }
    // SAFETY: the application's strings end with a NUL.
    let text = unsafe { CStr::from_ptr(start) };
    text.to_string_lossy().into_owned()
}

/// The application's list. OpenCL wants it to be null exactly if it is empty.
pub unsafe fn slice<'a, T>(start: *const T, count: cl_uint, what: &str) -> Result<&'a [T]> {
    match (start.is_null(), count) {
        (true, 0) => Ok(&[]),
        // SAFETY: the application says that it has so many.
        (false, 1..) => Ok(unsafe { std::slice::from_raw_parts(start, count as usize) }),
        _ => fail!(
            CL_INVALID_VALUE,
            "the list of {what} does not agree with its count"
        ),
    }
}

/// Gives the application a value, if it has asked for it.
pub unsafe fn give<T>(out: *mut T, value: T) {
    if !out.is_null() {
        // SAFETY: the application's pointer is valid if it is not null.
        unsafe { out.write(value) };
    }
}

/// A handle that something else keeps alive. It is a number, so that threads can share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Id(usize);

impl Id {
    pub fn of(handle: Raw) -> Self {
        Self(handle as usize)
    }

    pub fn raw(self) -> Raw {
        self.0 as Raw
    }
}

/// The kinds of object that the layer holds references to.
#[derive(Clone, Copy)]
pub enum Kind {
    Queue,
    Memory,
    Sampler,
    Program,
    Kernel,
    Event,
}

/// One reference to an object.
pub struct Owned(Kind, Id);

impl Owned {
    /// Takes over a reference that the caller owns, to an object of this kind.
    pub unsafe fn adopt(kind: Kind, handle: Raw) -> Self {
        Self(kind, Id::of(handle))
    }

    /// Takes a new reference to a live object of this kind.
    pub unsafe fn retain(kind: Kind, handle: Raw) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            match kind {
                Kind::Queue => call!(clRetainCommandQueue(handle)),
                Kind::Memory => call!(clRetainMemObject(handle)),
                Kind::Sampler => call!(clRetainSampler(handle)),
                Kind::Program => call!(clRetainProgram(handle)),
                Kind::Kernel => call!(clRetainKernel(handle)),
                Kind::Event => call!(clRetainEvent(handle)),
            }?;
            Ok(Self::adopt(kind, handle))
        }
    }

    pub fn raw(&self) -> Raw {
        self.1.raw()
    }

    pub fn id(&self) -> Id {
        self.1
    }

    /// Hands the reference on.
    pub fn into_raw(self) -> Raw {
        std::mem::ManuallyDrop::new(self).raw()
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        let handle = self.raw();
        // SAFETY: this owns a reference to an object of its kind. Nothing can be done about a failure.
        let _ = unsafe {
            match self.0 {
                Kind::Queue => call!(clReleaseCommandQueue(handle)),
                Kind::Memory => call!(clReleaseMemObject(handle)),
                Kind::Sampler => call!(clReleaseSampler(handle)),
                Kind::Program => call!(clReleaseProgram(handle)),
                Kind::Kernel => call!(clReleaseKernel(handle)),
                Kind::Event => call!(clReleaseEvent(handle)),
            }
        };
    }
}

/// Where the application wants the answer to a query.
pub struct Answer {
    capacity_bytes: usize,
    out: *mut c_void,
    needed_bytes: *mut usize,
}

impl Answer {
    /// Each pointer must be null, or valid for writing until the answer is given.
    pub unsafe fn new(capacity_bytes: usize, out: *mut c_void, needed_bytes: *mut usize) -> Self {
        Self {
            capacity_bytes,
            out,
            needed_bytes,
        }
    }

    /// The last three arguments of a `clGet...Info` function, as the application gave them.
    pub fn parts(self) -> (usize, *mut c_void, *mut usize) {
        (self.capacity_bytes, self.out, self.needed_bytes)
    }

    /// Says how large the answer is. Returns where to write it, which is null if the application wants only the size.
    pub fn room(self, size_bytes: usize) -> Result<*mut c_void> {
        if !self.out.is_null() && self.capacity_bytes < size_bytes {
            let given = self.capacity_bytes;
            fail!(
                CL_INVALID_VALUE,
                "the answer has {size_bytes} bytes, and there is room for {given}"
            );
        }
        // SAFETY: the promise that was made to `new`.
        unsafe { give(self.needed_bytes, size_bytes) };
        Ok(self.out)
    }

    pub fn list<T: Plain>(self, values: &[T]) -> Result {
        let size_bytes = size_of_val(values);
        let room = self.room(size_bytes)?;
        if !room.is_null() {
            // SAFETY: the room has been found to be large enough.
            unsafe { room.copy_from_nonoverlapping(values.as_ptr().cast(), size_bytes) };
        }
        Ok(())
    }

    pub fn value<T: Plain>(self, value: T) -> Result {
        self.list(&[value])
    }

    pub fn text(self, text: &str) -> Result {
        self.list(&[text.as_bytes(), &[0]].concat())
    }
}

/// The position among `devices` of `device`, or else of the nearest device of which it is a sub-device.
pub unsafe fn position_of(devices: impl Iterator<Item = Id> + Clone, device: Raw) -> Option<usize> {
    if let Some(position) = devices.clone().position(|own| own.raw() == device) {
        return Some(position);
    }
    if device.is_null() || devices.clone().next().is_none() {
        return None;
    }
    // SAFETY: the device is alive, and keeps its parent alive.
    unsafe {
        let parent: Id = get!(clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE)).ok()?;
        position_of(devices, parent.raw())
    }
}
