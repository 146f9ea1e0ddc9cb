//! The driver without the library, to compare the library with.

use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};

/// Put in front of real code, these lines make nearly every function use `ZERO`.
pub const FORCE_ZERO: &str = "#undef get_global_id
#define get_global_id(d) (get_global_id(d) + ZERO)
#define return if (ZERO) {} else return
";

/// What stands for the symbol `ZERO` on the bare driver.
pub const PLAIN_ZERO: &str = "constant int ZERO = 0;\n";

/// A context of its own on the same device.
pub fn context(wanted: &symbols_runtime::Device) -> Context {
    let platforms = opencl3::platform::get_platforms().unwrap();
    let device = platforms
        .iter()
        .filter(|platform| platform.name().unwrap().trim() == wanted.platform())
        .flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default())
        .map(Device::new)
        .find(|device| device.name().unwrap().trim() == wanted.name());
    Context::from_device(&device.expect("opencl3 lists the library's device")).unwrap()
}
