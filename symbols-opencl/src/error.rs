//! Errors, and the boundary at which they become OpenCL's codes.

use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use opencl_sys::{CL_OUT_OF_HOST_MEMORY, CL_SUCCESS, cl_int};

pub type Result<T = ()> = std::result::Result<T, Error>;

/// One of OpenCL's codes, with the words that `symbols_last_error` gives for it.
#[derive(Clone, Debug)]
pub struct Error {
    pub code: cl_int,
    pub message: String,
}

impl Error {
    #[cold]
    pub fn new(code: cl_int, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
        }
    }
}

/// Returns an error with this code and message.
macro_rules! fail {
    ($code:expr, $($message:tt)*) => {
        return Err($crate::error::Error::new($code, format!($($message)*)))
    };
}

pub(crate) use fail;

/// Turns what the driver's `function` returned into a result.
#[inline]
pub fn check(function: &str, code: cl_int) -> Result {
    if code != CL_SUCCESS {
        return Err(refusal(function, code));
    }
    Ok(())
}

#[cold]
fn refusal(function: &str, code: cl_int) -> Error {
    let name = cl3::error_codes::error_text(code);
    Error::new(code, format!("{function} failed with {name} ({code})"))
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
    /// How many entry points the thread is inside.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Whether the current entry point was called from inside another. Some drivers call OpenCL's exported functions
/// themselves, and those are the layer's if it is linked ahead of them.
pub fn is_nested() -> bool {
    DEPTH.get() > 1
}

/// Runs the body of an entry point. No panic leaves it, and an error becomes this thread's last.
#[inline]
pub fn guard(body: impl FnOnce() -> Result) -> cl_int {
    DEPTH.set(DEPTH.get() + 1);
    let outcome = catch_unwind(AssertUnwindSafe(body));
    DEPTH.set(DEPTH.get() - 1);
    match outcome {
        Ok(Ok(())) => CL_SUCCESS,
        Ok(Err(error)) => remember(error),
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str);
            let cause = cause.or(panic.downcast_ref::<&str>().copied());
            let cause = cause.unwrap_or("no message");
            let message = format!("an internal error in symbols-opencl: {cause}");
            remember(Error::new(CL_OUT_OF_HOST_MEMORY, message))
        }
    }
}

#[cold]
fn remember(error: Error) -> cl_int {
    let message = CString::new(error.message.replace('\0', " ")).unwrap_or_default();
    // A thread that is ending may have lost its variables already.
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
    error.code
}

/// The words for this thread's last error. They stay valid until its next one.
pub fn last_error() -> *const c_char {
    LAST_ERROR
        .try_with(|last| last.borrow().as_ptr())
        .unwrap_or(c"".as_ptr())
}
