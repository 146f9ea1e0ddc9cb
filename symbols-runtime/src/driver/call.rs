//! Calls the driver's entry points, and turns their statuses into errors.
//!
//! cl3 declares the entry points as safe functions, which they are not. Each macro here reaches them through an
//! `unsafe fn`, so every call needs an `unsafe` block that vouches for its arguments.

use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use cl3::error_codes::{DLOPEN_FUNCTION_NOT_AVAILABLE, DLOPEN_RUNTIME_LOAD_FAILED, error_text};
use opencl_sys::cl_icd::cl_icd_dispatch;
use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

use crate::{Error, ErrorKind, Result};

/// The entry points of the layer below, if this crate is inside a loader layer.
static LAYER_BELOW: OnceLock<&'static cl_icd_dispatch> = OnceLock::new();

/// Sends every later call to `table`, and not to the loader. A layer that called the loader would see its own calls.
pub fn call_through(table: &'static cl_icd_dispatch) {
    LAYER_BELOW.get_or_init(|| table);
}

#[inline]
pub fn layer_below() -> Option<&'static cl_icd_dispatch> {
    LAYER_BELOW.get().copied()
}

/// Whether the process has a driver that is not thread-safe.
static TAKES_TURNS: AtomicBool = AtomicBool::new(false);

/// Lets only one thread at a time make any later call.
pub fn take_turns() {
    TAKES_TURNS.store(true, Ordering::Relaxed);
}

/// The lock that is held during a call, if threads take turns. A callback that the driver makes meanwhile can take it again.
#[inline]
pub fn turn() -> Option<ReentrantMutexGuard<'static, ()>> {
    static TURN: ReentrantMutex<()> = ReentrantMutex::new(());
    TAKES_TURNS.load(Ordering::Relaxed).then(|| TURN.lock())
}

/// Calls an entry point, and gives `None` if there is no such one.
macro_rules! enter {
    ($function:ident($($argument:expr),*)) => {{
        let _turn = $crate::driver::call::turn();
        match $crate::driver::call::layer_below() {
            Some(table) => Ok(table.$function.map(|entry| entry($($argument),*))),
            None => $crate::driver::call::entry_points().map(|library| library.$function($($argument),*)),
        }
    }};
}

/// Calls an entry point that returns a status.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::call::enter!($function($($argument),*))
            .and_then(|status| $crate::driver::call::check(stringify!($function), status))
    };
}

/// Calls an entry point that returns a new object, and gives the status through a last parameter.
macro_rules! create {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let mut status = 0;
        $crate::driver::call::enter!($function($($argument,)* &raw mut status)).and_then(|object| {
            $crate::driver::call::check(stringify!($function), object.map(|_| status))?;
            Ok(Handle::adopt(object.unwrap_or(std::ptr::null_mut())))
        })
    }};
}

/// Calls an entry point whose last parameters are a capacity, an array, and a place for the answer's length.
macro_rules! query {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::call::answer(|capacity, out, length| {
            $crate::driver::call::call!($function($($argument,)* capacity, out as *mut _, length))
        })
    };
}

pub(super) use {call, create, enter, query};

/// # Safety
///
/// An entry point must be given live objects of the right kinds, and pointers that are valid for what it does.
#[inline]
pub unsafe fn entry_points() -> Result<&'static cl3::OpenClRuntime> {
    cl3::load_library().as_ref().map_err(|cause| {
        no_driver(&format!("the OpenCL library cannot be loaded ({cause})"))
            .with_code(DLOPEN_RUNTIME_LOAD_FAILED)
    })
}

/// Asks for an answer's length, and then for the answer.
pub fn answer<T: bytemuck::Zeroable, N: Copy + Default + TryInto<usize>>(
    ask: impl Fn(N, *mut T, *mut N) -> Result<()>,
) -> Result<Vec<T>> {
    let mut length = N::default();
    ask(N::default(), null_mut(), &raw mut length)?;
    let mut answer = bytemuck::zeroed_vec(length.try_into().unwrap_or(0));
    if !answer.is_empty() {
        ask(length, answer.as_mut_ptr(), null_mut())?;
    }
    Ok(answer)
}

pub fn no_driver(cause: &str) -> Error {
    let advice = "Install your GPU maker's driver, or one for the CPU: \
                  `sudo apt-get install pocl-opencl-icd` on Debian and Ubuntu, the `pocl` and `ocl-icd` packages on \
                  other Linux systems, or Intel's CPU Runtime for OpenCL on Windows.";
    Error::new(ErrorKind::NoDriver, format!("{cause}. {advice}"))
}

#[inline]
pub fn check(function: &str, status: Option<i32>) -> Result<()> {
    match status {
        Some(0) => Ok(()),
        _ => Err(failure(
            function,
            status.unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE),
        )),
    }
}

#[cold]
pub fn failure(function: &str, code: i32) -> Error {
    Error::new(
        ErrorKind::Driver,
        format!("{function} failed with {} ({code})", error_text(code)),
    )
    .with_code(code)
}

/// The bytes of a query, as text.
pub fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes)
        .trim_matches(|c: char| c == '\0' || c.is_whitespace())
        .to_owned()
}

/// The bytes of a query, as a number of whatever width the driver gave. One too large for a `usize` is clamped.
pub fn number(bytes: Vec<u8>) -> usize {
    let wide = match bytes.len() {
        4 => bytemuck::pod_read_unaligned::<u32>(&bytes).into(),
        8 => bytemuck::pod_read_unaligned::<u64>(&bytes),
        _ => 0,
    };
    usize::try_from(wide).unwrap_or(usize::MAX)
}

/// The bytes of a query, as a size for each dimension.
pub fn sizes(bytes: Vec<u8>) -> [Option<usize>; 3] {
    let mut sizes = bytes
        .chunks_exact(size_of::<usize>())
        .map(bytemuck::pod_read_unaligned);
    std::array::from_fn(|_| sizes.next())
}
