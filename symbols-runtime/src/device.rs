//! Devices, and choosing one.

use std::fmt;

use crate::{Error, ErrorKind, Result, driver};

/// An OpenCL device. It displays as its name and platform.
#[derive(Clone)]
pub struct Device(pub(crate) driver::Device, pub(crate) symbols_source::Device);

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
    /// The size of an image of three.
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
        let limits = symbols_source::Device {
            pointer_size_bytes: device.pointer_size_bytes,
            has_doubles: device.has_doubles,
            has_wide_atomics: device.has_wide_atomics,
            is_gpu: device.is_gpu,
            most_group_items: device.most_group_items,
            most_constant_bytes: device.most_constant_bytes,
            most_allocation_bytes: device.most_allocation_bytes,
            most_value_bytes: device.profile.most_value_bytes,
            most_argument_bytes: device.most_argument_bytes,
            most_images: device.most_images,
            most_samplers: device.most_samplers,
            has_subnormals: device.has_subnormals,
            has_device_fences: device.has_device_fences,
            writes_3d_images: device.extensions.contains("cl_khr_3d_image_writes"),
            initializes_pointers: device.profile.initializes_pointers,
            prints_any_string: device.profile.prints_any_string,
            has_zero_nulls: device.profile.has_zero_nulls,
            has_generic_default: device.profile.has_generic_default,
            misreads_cast_pointers: device.profile.misreads_cast_pointers,
            shares_local_variables: device.profile.shares_local_variables,
            mishandles_called_kernels: device.profile.mishandles_called_kernels,
            misjoins_branches: device.profile.misjoins_branches,
            miscompiles_called_barriers: device.profile.miscompiles_called_barriers,
            assumes_strict_aliasing: device.profile.assumes_strict_aliasing,
            mishandles_structs: device.profile.mishandles_structs,
            miscompares_longs: device.profile.miscompares_longs,
            ignores_alignment: device.profile.ignores_alignment,
            aborts_on_rare_types: device.profile.aborts_on_rare_types,
            splits_loops: device.profile.splits_loops,
            splits_all_loops: device.profile.splits_all_loops,
            shares_kernel_structs: device.profile.shares_kernel_structs,
            misfolds_maxima: device.profile.misfolds_maxima,
            has_transparent_border: device.profile.has_transparent_border,
            misreads_id_equalities: device.profile.misreads_id_equalities,
            shares_argument_copies: device.profile.shares_argument_copies,
            widens_partial_copies: device.profile.widens_partial_copies,
            merges_private_structs: device.profile.merges_private_structs,
            drops_returning_calls: device.profile.drops_returning_calls,
            misreads_private_constants: device.profile.misreads_private_constants,
            aborts_on_constant_bytes: device.profile.aborts_on_constant_bytes,
            misinitializes_nulls: device.profile.misinitializes_nulls,
            abandons_generic_pointers: device.profile.abandons_generic_pointers,
            forgets_printf_result: device.profile.forgets_printf_result,
            misfollows_guards: device.profile.misfollows_guards,
            saves_ids: device.profile.saves_ids,
            caps_groups: device.profile.caps_groups,
            has_ptx: device.profile.has_ptx,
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
            let names = [
                device.platform(),
                device.name(),
                &device.0.platform_version,
                &device.to_string(),
            ];
            let closeness = names
                .iter()
                .position(|name| name.to_lowercase().contains(&wanted))?;
            let is_allowed = device.0.hazard.is_none() || !wanted.is_empty();
            (device.0.defect.is_none() && is_allowed).then_some((closeness, !device.is_gpu()))
        };
        let best = devices
            .iter()
            .filter_map(|device| Some((rank(device)?, device)))
            .min_by_key(|&(rank, _)| rank);
        best.map(|(_, device)| device.clone()).ok_or_else(|| {
            let line = |device: &Self| match (device.0.defect, device.0.hazard) {
                (Some(defect), _) => format!("\n  {device}, which cannot be used: {defect}"),
                (None, Some(hazard)) => format!(
                    "\n  {device}, which is only chosen by name, as with `SYMBOLS_DEVICE`: {hazard}"
                ),
                (None, None) => format!("\n  {device}"),
            };
            let list: String = devices.iter().map(line).collect();
            Error::new(
                ErrorKind::NoDevice,
                format!("no usable OpenCL device matches {text:?}. The devices are:{list}"),
            )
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
