//! What a device says of itself under the layer: that it has program-scope variables, and Intel's calls to reach them.

use opencl_sys::*;
use symbols_runtime::__layer::{Compiler, is_checking_all};
use symbols_source::limits::INITIALIZED_BYTES;

use crate::driver::{Answer, Raw, forward, get, list, text};
use crate::error::Result;

/// The feature of OpenCL C 3.0, which is also the name of its macro.
pub const FEATURE: &str = "__opencl_c_program_scope_global_variables";

const EXTENSION: &str = "cl_intel_global_variable_access";

/// Caches of binaries use the driver's version as a key. With this after it, they keep the layer's binaries apart from
/// the bare driver's, and from those of the layer's other versions.
pub const VERSION_SUFFIX: &str = concat!(" (symbols ", env!("CARGO_PKG_VERSION"), ")");

/// The size of a `cl_name_version`, which is a number and then a name.
const ENTRY_BYTES: usize = 4 + CL_NAME_VERSION_MAX_NAME_SIZE;

/// The size of the largest variable that can have an initial value throughout.
pub unsafe fn most_variable_bytes(device: Raw) -> Result<usize> {
    // SAFETY: the device is alive.
    let most_bytes: u64 = unsafe { get!(clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)) }?;
    Ok(most_bytes.min(INITIALIZED_BYTES as u64) as usize)
}

/// Whether the driver says that it has program-scope variables of its own.
pub unsafe fn has_own_variables(device: Raw) -> bool {
    // SAFETY: the device is alive.
    let most_bytes = unsafe { get!(clGetDeviceInfo(device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE)) };
    most_bytes.is_ok_and(|bytes: usize| bytes > 0)
}

/// Adds a name to a list of `cl_name_version`, unless it is there.
fn with_entry(mut entries: Vec<u8>, name: &str, version: u32) -> Vec<u8> {
    let is_listed = |entry: &[u8]| text(entry[4..].to_vec()) == name;
    if !entries.chunks_exact(ENTRY_BYTES).any(is_listed) {
        let end = entries.len() + ENTRY_BYTES;
        entries.extend(version.to_ne_bytes());
        entries.extend(name.as_bytes());
        entries.resize(end, 0);
    }
    entries
}

/// `clGetDeviceInfo`.
pub unsafe fn info(device: Raw, name: cl_uint, answer: Answer) -> Result {
    const CHANGED: [cl_uint; 6] = [
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE,
        CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE,
        CL_DEVICE_OPENCL_C_FEATURES,
        CL_DEVICE_EXTENSIONS,
        CL_DEVICE_EXTENSIONS_WITH_VERSION,
        CL_DRIVER_VERSION,
    ];
    // SAFETY: the application's device is null, which the driver refuses, or alive.
    unsafe {
        if !CHANGED.contains(&name) || !Compiler::supports(device) {
            return forward!(clGetDeviceInfo(device, name), answer);
        }
        let own = || list!(clGetDeviceInfo(device, name));
        match name {
            CL_DEVICE_OPENCL_C_FEATURES => {
                answer.list(&with_entry(own()?, FEATURE, make_version(3, 0, 0)))
            }
            CL_DEVICE_EXTENSIONS_WITH_VERSION => {
                answer.list(&with_entry(own()?, EXTENSION, make_version(0, 9, 0)))
            }
            CL_DEVICE_EXTENSIONS => match text(own()?) {
                names if names.split(' ').any(|it| it == EXTENSION) => answer.text(&names),
                names => answer.text(&format!("{} {EXTENSION}", names.trim_end())),
            },
            CL_DRIVER_VERSION => {
                // A cache must not give an unchecked binary to a process that asks for checks.
                let mode = if is_checking_all() { " checked" } else { "" };
                answer.text(&(text(own()?) + VERSION_SUFFIX + mode))
            }
            _ => answer.value(most_variable_bytes(device)?),
        }
    }
}
