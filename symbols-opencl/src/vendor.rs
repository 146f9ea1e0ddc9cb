//! Finds the functions of a driver's own extensions, which are not in the loader's table.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

use opencl_sys::*;
use parking_lot::RwLock;

use crate::driver::{Id, entry, get, list};
use crate::error::Result;

/// The address of each function that has been looked up, by its platform and its name.
static FOUND: RwLock<BTreeMap<(Id, &CStr), Id>> = RwLock::new(BTreeMap::new());

/// The driver's own function of this name, for the platform of a context, or null.
pub unsafe fn function(context: Id, name: &'static CStr) -> Result<*mut c_void> {
    // SAFETY: the context is alive, and keeps its devices alive.
    let platform: Id = unsafe {
        let devices: Vec<Id> = list!(clGetContextInfo(context.raw(), CL_CONTEXT_DEVICES))?;
        let Some(device) = devices.first() else {
            return Ok(null_mut());
        };
        get!(clGetDeviceInfo(device.raw(), CL_DEVICE_PLATFORM))?
    };
    if let Some(address) = FOUND.read().get(&(platform, name)) {
        return Ok(address.raw());
    }
    let look_up = entry!(clGetExtensionFunctionAddressForPlatform)?;
    // SAFETY: the platform is the driver's, and the name ends with a NUL.
    let address = unsafe { look_up(platform.raw(), name.as_ptr()) };
    FOUND.write().insert((platform, name), Id::of(address));
    Ok(address)
}
