//! Sets the one switch of PoCL's that no build option reaches.
//!
//! From version 7 on, PoCL saves memory by working a value out again after a barrier. It does so with values that were
//! read from memory too, which others have written meanwhile:
//!
//! ```text
//! int v = s[n - 1 - t];
//! barrier(CLK_LOCAL_MEM_FENCE);
//! s[t] = v;                          // It reads s[n - 1 - t] again here, so half of the array is not reversed.
//! ```
//!
//! Only `volatile` on every such read would stop that in the source. But PoCL looks at a variable of the environment
//! each time that it compiles a kernel, so it is enough to set that before the first launch.

use std::sync::Once;

const NAME: &str = "POCL_PREGION_VALUE_REMAT";

/// PoCL's cache goes by the source and the options, and not by the variable. This option keeps out kernels that were
/// compiled without it.
pub const CACHE_KEY_OPTION: &str = "-D__symbols_no_reloads";

pub fn forbid_reloads() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| set(NAME, "0"));
}

#[cfg(windows)]
fn set(name: &str, value: &str) {
    // SAFETY: Windows guards its environment with a lock.
    unsafe { std::env::set_var(name, value) }
}

/// `setenv` frees the old list, which another thread may be reading. So this puts a new list in its place in one step,
/// and frees nothing.
#[cfg(unix)]
fn set(name: &str, value: &str) {
    use std::ffi::{CStr, c_char};
    use std::sync::atomic::{AtomicPtr, Ordering};

    #[cfg(target_vendor = "apple")]
    unsafe extern "C" {
        fn _NSGetEnviron() -> *mut *mut *const c_char;
    }
    #[cfg(not(target_vendor = "apple"))]
    unsafe extern "C" {
        static mut environ: *mut *const c_char;
    }
    // SAFETY: the function takes nothing, and gives the address of C's `environ`.
    #[cfg(target_vendor = "apple")]
    let place = unsafe { _NSGetEnviron() };
    #[cfg(not(target_vendor = "apple"))]
    let place = &raw mut environ;
    // SAFETY: `environ` is an aligned pointer that lives for ever. Whoever changes the environment must do so while no other
    // thread reads it, so others can only be reading, and each of them gets one whole list or the other.
    let list = unsafe { AtomicPtr::from_ptr(place) };

    let start = format!("{name}=");
    let mut entries = vec![format!("{start}{value}\0").leak().as_ptr().cast::<c_char>()];
    let mut next = list.load(Ordering::Acquire);
    // SAFETY: the list is null, or has C strings up to a null pointer.
    unsafe {
        while !next.is_null() && !(*next).is_null() {
            if !CStr::from_ptr(*next)
                .to_bytes()
                .starts_with(start.as_bytes())
            {
                entries.push(*next);
            }
            next = next.add(1);
        }
    }
    entries.push(std::ptr::null());
    list.store(entries.leak().as_mut_ptr(), Ordering::Release);
}
