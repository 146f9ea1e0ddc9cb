//! Devices, and choosing one.

use std::fmt;

use crate::{Error, ErrorKind, Result, driver};

/// An OpenCL device. It displays as its name and platform.
#[derive(Clone)]
pub struct Device(pub(crate) driver::Device);

/// What a device has, and the most that it allows. The sizes of images are zero if it has none.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceLimits {
    /// Its cores, or its streaming multiprocessors.
    pub compute_units: usize,
    /// All its global memory.
    pub memory_bytes: usize,
    /// The size of one buffer, image or symbol.
    pub most_allocation_bytes: usize,
    /// A work-group's `local` memory.
    pub most_local_bytes: usize,
    /// A `constant` argument.
    pub most_constant_bytes: usize,
    /// The work-items of a group. [`Kernel::limits`](crate::Kernel::limits) may say otherwise.
    pub most_group_items: usize,
    /// A group's size along each axis.
    pub most_group_size: [usize; 3],
    /// The size of an image of one or two dimensions.
    pub most_2d_size: [usize; 2],
    /// The size of an image of three dimensions.
    pub most_3d_size: [usize; 3],
    /// The layers of an image array.
    pub most_layers: usize,
}

impl Device {
    /// Every device that the library can use. Give one to [`Runtime::on_device`](crate::Runtime::on_device).
    pub fn all() -> Result<Vec<Self>> {
        Ok(driver::Device::all()?
            .into_iter()
            .filter(|device| device.defect.is_none())
            .map(Self::new)
            .collect())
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
        self.0
            .extensions
            .split_whitespace()
            .any(|extension| extension == name)
    }

    /// What it has, and the most that it allows.
    pub fn limits(&self) -> DeviceLimits {
        let device = &self.0;
        DeviceLimits {
            compute_units: device.compute_units,
            memory_bytes: device.memory_bytes,
            most_allocation_bytes: device.most_allocation_bytes,
            most_local_bytes: device.most_local_bytes,
            most_constant_bytes: device.most_constant_bytes,
            most_group_items: device.most_group_items,
            most_group_size: device.most_group_sizes,
            most_2d_size: device.most_2d_size,
            most_3d_size: device.most_3d_size,
            most_layers: device.most_layers,
        }
    }

    pub(crate) fn new(device: driver::Device) -> Self {
        Self(device)
    }

    pub(crate) fn for_translator(&self) -> &symbols_source::Device {
        &self.0.for_translator
    }

    /// The best device that `text` names. Among equal matches, a GPU wins.
    pub(crate) fn matching(text: &str) -> Result<Self> {
        let devices: Vec<_> = driver::Device::all()?.into_iter().map(Self::new).collect();
        let wanted = text.trim().to_lowercase();
        let candidates = devices
            .iter()
            .filter_map(|device| Some((device.distance_from(&wanted)?, device)));
        let best = candidates.min_by_key(|&(distance, device)| (distance, !device.is_gpu()));
        if let Some((_, device)) = best {
            return Ok(device.clone());
        }
        let list: String = devices.iter().map(Self::line_in_list).collect();
        Err(Error::new(
            ErrorKind::NoDevice,
            format!("no usable OpenCL device matches {text:?}. The devices are:{list}"),
        ))
    }

    /// How loosely the lower-case text `wanted` names this device, or `None` if it does not choose it at all.
    ///
    /// A match in the platform's name beats one in the device's, since a CPU driver's device is named after the processor's maker.
    fn distance_from(&self, wanted: &str) -> Option<usize> {
        if self.0.defect.is_some() || (self.0.hazard.is_some() && wanted.is_empty()) {
            return None;
        }
        let names = [
            self.platform(),
            self.name(),
            &self.0.platform_version,
            &self.to_string(),
        ];
        names
            .iter()
            .position(|name| name.to_lowercase().contains(wanted))
    }

    fn line_in_list(&self) -> String {
        match (self.0.defect, self.0.hazard) {
            (Some(defect), _) => format!("\n  {self}, which cannot be used: {defect}"),
            (None, Some(hazard)) => format!(
                "\n  {self}, which is only chosen by name, as with `SYMBOLS_DEVICE`: {hazard}"
            ),
            (None, None) => format!("\n  {self}"),
        }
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
