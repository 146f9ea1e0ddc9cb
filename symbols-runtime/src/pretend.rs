//! Lets tests reach every limit and path on whatever device there is.

use crate::driver::{Profile, Queue};
use crate::{Device, Result, Runtime};

/// A runtime whose programs are translated as if for another device.
pub fn pretend(
    device: &Device,
    change: impl FnOnce(&mut symbols_source::Device),
) -> Result<Runtime> {
    let mut device = device.clone();
    change(&mut device.0.for_translator);
    Runtime::on_device(&device)
}

/// The same device, to be treated as if it had another driver.
pub fn with_profile(device: &Device, change: impl FnOnce(&mut Profile)) -> Device {
    let mut device = device.0.clone();
    change(&mut device.profile);
    Device::new(device)
}

/// A runtime that has only the driver's context in common with `runtime`, and treats that context's device as `device`.
pub fn beside(runtime: &Runtime, device: &Device) -> Result<Runtime> {
    let context = runtime.context().alias(device.0.clone())?;
    let queue = Queue::new(&context, false)?;
    Runtime::with_queue(device.clone(), context, queue)
}

/// Whether the program has one of the runtime's queues, or a thread is waiting to be given one.
pub fn has_shared_queue(runtime: &Runtime) -> Result<bool> {
    runtime.ordered(|_, encoder| Ok(encoder.program_has_a_queue()))
}
