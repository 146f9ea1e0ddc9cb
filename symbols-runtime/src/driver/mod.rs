//! A thin, fallible layer over OpenCL 1.2. Nothing outside this module calls the driver.
//!
//! It calls the entry points that cl3, the crate under opencl3, loads at run time. opencl3's own wrappers panic
//! when a release fails, and make an event for every command whether or not it is wanted.

mod context;
mod device;
mod event;
mod handle;
mod image;
mod interop;
mod program;
mod queue;

use cl3::error_codes::{DLOPEN_FUNCTION_NOT_AVAILABLE, DLOPEN_RUNTIME_LOAD_FAILED, error_text};

pub use self::context::{Context, Mem};
pub use self::device::Device;
pub use self::event::Event;
pub use self::image::Sampler;
pub use self::program::{Kernel, KernelLimits, Program};
pub use self::queue::{Command, Completion, NdRange, Queue};
use crate::{Error, ErrorKind, Result};

/// Calls an entry point that returns a status.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::check(stringify!($function), $crate::driver::library()?.$function($($argument),*))
    };
}

/// Calls an entry point that returns a new object, and gives the status through a last parameter.
macro_rules! create {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let mut status = 0;
        let object = $crate::driver::library()?.$function($($argument,)* &raw mut status);
        $crate::driver::check(stringify!($function), object.map(|_| status))
            .map(|()| $crate::driver::handle::Handle::adopt(object.unwrap_or(std::ptr::null_mut())))
    }};
}

use {call, create};

fn library() -> Result<&'static cl3::OpenClRuntime> {
    cl3::load_library().as_ref().map_err(|cause| {
        no_driver(&format!("the OpenCL library cannot be loaded ({cause})")).with_code(DLOPEN_RUNTIME_LOAD_FAILED)
    })
}

fn no_driver(cause: &str) -> Error {
    let advice = "Install your GPU maker's driver, or one for the CPU: \
                  `sudo apt-get install pocl-opencl-icd` on Debian and Ubuntu, the `pocl` and `ocl-icd` packages on \
                  other Linux systems, or Intel's CPU Runtime for OpenCL on Windows.";
    Error::new(ErrorKind::NoDriver, format!("{cause}. {advice}"))
}

#[inline]
fn check(function: &str, status: Option<i32>) -> Result<()> {
    match status {
        Some(0) => Ok(()),
        _ => Err(failure(function, status.unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE))),
    }
}

#[cold]
fn failure(function: &str, code: i32) -> Error {
    Error::new(ErrorKind::Driver, format!("{function} failed with {} ({code})", error_text(code))).with_code(code)
}

/// The bytes of a query, as text.
fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_matches(|c: char| c == '\0' || c.is_whitespace()).to_owned()
}

/// The bytes of a query, as a number of whatever width the driver gave. Clamped to `usize`.
fn number(bytes: &[u8]) -> usize {
    let wide = match bytes.len() {
        4 => bytemuck::pod_read_unaligned::<u32>(bytes).into(),
        8 => bytemuck::pod_read_unaligned::<u64>(bytes),
        _ => 0,
    };
    usize::try_from(wide).unwrap_or(usize::MAX)
}
