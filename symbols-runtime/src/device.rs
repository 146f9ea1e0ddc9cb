//! Devices, and choosing one.

use std::fmt;

use crate::{Error, ErrorKind, Result, driver};

/// An OpenCL device. It displays as its name and platform.
#[derive(Clone)]
pub struct Device(pub(crate) driver::Device, pub(crate) symbols_source::Device);

impl Device {
    /// Every device that the library can use. Give one to [`Runtime::on_device`](crate::Runtime::on_device).
    pub fn all() -> Result<Vec<Self>> {
        Ok(driver::Device::all()?.into_iter().filter(|device| device.defect.is_none()).map(Self::new).collect())
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The name of its platform, which is its driver.
    pub fn platform(&self) -> &str {
        &self.0.platform
    }

    /// Whether it is a GPU.
    pub fn is_gpu(&self) -> bool {
        self.0.is_gpu
    }

    /// Whether it has an extension, such as `cl_khr_fp64` for `double`.
    pub fn has_extension(&self, name: &str) -> bool {
        self.0.extensions.split_whitespace().any(|extension| extension == name)
    }

    pub(crate) fn new(device: driver::Device) -> Self {
        let limits = symbols_source::Device {
            pointer_size_bytes: device.pointer_size_bytes,
            has_doubles: device.has_doubles,
            is_gpu: device.is_gpu,
            most_constant_bytes: device.most_constant_bytes,
            most_allocation_bytes: device.most_allocation_bytes,
            most_value_bytes: device.profile.most_value_bytes,
            most_argument_bytes: device.most_argument_bytes,
            most_images: device.most_images,
            most_samplers: device.most_samplers,
            writes_3d_images: device.extensions.contains("cl_khr_3d_image_writes"),
            initializes_pointers: device.profile.initializes_pointers,
            prints_any_string: device.profile.prints_any_string,
            has_zero_nulls: device.profile.has_zero_nulls,
            has_generic_default: device.profile.has_generic_default,
            refuses_unused_values: device.profile.refuses_unused_values,
            crashes_on_cast_structs: device.profile.crashes_on_cast_structs,
            misreads_constant_triples: device.profile.misreads_constant_triples,
        };
        Self(device, limits)
    }

    /// The best device that `text` names. A match in the platform's name beats one in the device's, since a CPU
    /// driver's device is named after the processor's maker.
    pub(crate) fn matching(text: &str) -> Result<Self> {
        let devices: Vec<_> = driver::Device::all()?.into_iter().map(Self::new).collect();
        let wanted = text.trim().to_lowercase();
        let rank = |device: &Self| {
            let names = [device.platform(), device.name(), &device.0.platform_version, &device.to_string()];
            let closeness = names.iter().position(|name| name.to_lowercase().contains(&wanted))?;
            device.0.defect.is_none().then_some((closeness, !device.is_gpu()))
        };
        let best = devices.iter().filter_map(|device| Some((rank(device)?, device))).min_by_key(|&(rank, _)| rank);
        best.map(|(_, device)| device.clone()).ok_or_else(|| {
            let line = |device: &Self| match device.0.defect {
                Some(defect) => format!("\n  {device}, which cannot be used: {defect}"),
                None => format!("\n  {device}"),
            };
            let list: String = devices.iter().map(line).collect();
            Error::new(ErrorKind::NoDevice, format!("no usable OpenCL device matches {text:?}. The devices are:{list}"))
        })
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name(), self.platform())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
