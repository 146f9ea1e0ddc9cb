//! Finds devices, and reads their limits.

use cl3::device::*;
use cl3::error_codes::{CL_DEVICE_NOT_FOUND, CL_PLATFORM_NOT_FOUND_KHR};
use cl3::platform::{CL_PLATFORM_NAME, CL_PLATFORM_VERSION};
use parking_lot::Mutex;

use super::call::{no_driver, number, query, sizes, text};
use super::profile::{Profile, hazard};
use crate::Result;

/// Variables through which drivers take further options.
const COMPILER_VARIABLES: [&str; 5] = [
    "POCL_EXTRA_BUILD_FLAGS",
    "OCLGRIND_BUILD_OPTIONS",
    "AMD_OCL_BUILD_OPTIONS",
    "AMD_OCL_BUILD_OPTIONS_APPEND",
    "RUSTICL_FEATURES",
];

/// A device, with what the library needs to know of it.
#[derive(Clone, Debug)]
pub struct Device {
    /// As an address, so that the struct is `Send`.
    pub(super) id: usize,
    pub name: String,
    pub platform: String,
    pub platform_version: String,
    pub version: String,
    pub driver_version: String,
    pub extensions: String,
    pub is_gpu: bool,
    /// Why the library cannot use it, if it cannot.
    pub defect: Option<&'static str>,
    /// Why it is only chosen by name, if it is.
    pub hazard: Option<&'static str>,
    /// Where a sub-buffer can start.
    pub base_align_bytes: usize,
    pub has_doubles: bool,
    pub has_wide_atomics: bool,
    /// Whether it computes with subnormal floats, and does not take them for zero.
    pub has_subnormals: bool,
    /// Whether it has a fence that is sequentially consistent for all its work-items.
    pub has_device_fences: bool,
    /// Whether an option can make its division and square root of floats exact.
    pub can_round_correctly: bool,
    pub pointer_size_bytes: usize,
    pub most_allocation_bytes: usize,
    pub most_constant_bytes: usize,
    pub most_local_bytes: usize,
    pub most_argument_bytes: usize,
    /// The `read_only`, `write_only` and `read_write` images that a kernel may have.
    pub most_images: [usize; 3],
    pub most_samplers: usize,
    pub most_2d_size: [usize; 2],
    pub most_3d_size: [usize; 3],
    pub most_layers: usize,
    pub compute_units: usize,
    pub memory_bytes: usize,
    pub most_group_items: usize,
    pub most_group_sizes: [usize; 3],
    pub profile: Profile,
}

impl Device {
    /// All that decides what its compiler makes of a source and its options.
    pub fn compiler_identity(&self) -> String {
        let versions = [&self.platform_version, &self.version, &self.driver_version];
        let variables = COMPILER_VARIABLES.map(std::env::var_os);
        let device = (&self.name, &self.extensions, self.can_round_correctly);
        format!("{:?}", (&self.platform, versions, device, variables))
    }

    pub fn all() -> Result<Vec<Self>> {
        // Loaders and drivers set themselves up in these calls, and some lose devices if two threads race.
        static ENUMERATION: Mutex<()> = Mutex::new(());
        let _alone = ENUMERATION.lock();
        // SAFETY: the call is given only the room for its answer.
        let platforms: Vec<cl_platform_id> = match unsafe { query!(clGetPlatformIDs()) } {
            Err(error) if error.driver_code() == Some(CL_PLATFORM_NOT_FOUND_KHR) => Vec::new(),
            platforms => platforms?,
        };
        let (mut devices, mut first_error) = (Vec::new(), None);
        for platform in platforms {
            // SAFETY: the loader has just given the platform.
            let found: Result<Vec<cl_device_id>> =
                match unsafe { query!(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL)) } {
                    Err(error) if error.driver_code() == Some(CL_DEVICE_NOT_FOUND) => continue,
                    ids => ids,
                };
            // SAFETY: the driver has just given the device.
            let describe = |id| unsafe { Self::query(id) };
            // One broken driver should not hide the others.
            match found.and_then(|ids| ids.into_iter().map(describe).collect::<Result<Vec<_>>>()) {
                Ok(found) => devices.extend(found),
                Err(error) => {
                    log::warn!("an OpenCL platform is skipped: {error}");
                    first_error.get_or_insert(error);
                }
            }
        }
        if devices.is_empty() {
            return Err(first_error
                .unwrap_or_else(|| no_driver("no OpenCL driver with a device is installed")));
        }
        Ok(devices)
    }

    /// # Safety
    ///
    /// `id` must be a device that stays alive for as long as the result is used.
    pub unsafe fn query(id: cl_device_id) -> Result<Self> {
        // SAFETY: the caller's promise.
        let bytes = |name| unsafe { query!(clGetDeviceInfo(id, name)) };
        let (string, count) = (|name| bytes(name).map(text), |name| bytes(name).map(number));
        let platform_id = count(CL_DEVICE_PLATFORM)? as cl_platform_id;
        // SAFETY: it is the device's own platform.
        let of_platform = |name| unsafe { query!(clGetPlatformInfo(platform_id, name)) }.map(text);
        let (version, extensions) = (string(CL_DEVICE_VERSION)?, string(CL_DEVICE_EXTENSIONS)?);
        let platform = of_platform(CL_PLATFORM_NAME)?;
        let has_longs = string(CL_DEVICE_PROFILE)? != "EMBEDDED_PROFILE"
            || extensions.contains("cles_khr_int64");
        let defects = [
            (
                version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1"),
                "it is older than OpenCL 1.2",
            ),
            (count(CL_DEVICE_AVAILABLE)? == 0, "it is not available"),
            (
                count(CL_DEVICE_COMPILER_AVAILABLE)? == 0,
                "it has no compiler",
            ),
            (
                count(CL_DEVICE_ENDIAN_LITTLE)? == 0 || cfg!(target_endian = "big"),
                "it or the host is big-endian",
            ),
            (
                !has_longs,
                "it has no 64-bit integers, which the library's generated code needs",
            ),
        ];
        let has_images = count(CL_DEVICE_IMAGE_SUPPORT)? != 0;
        let image_limit = |name| if has_images { count(name) } else { Ok(0) };
        let most_updated_images = if version.starts_with("OpenCL 1.") {
            0
        } else {
            image_limit(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS)?
        };
        let has_device_fences =
            if version.starts_with("OpenCL 1.") || version.starts_with("OpenCL 2.") {
                version.starts_with("OpenCL 2.")
            } else {
                let needed = CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_DEVICE;
                count(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES)? as u64 & needed == needed
            };
        let name = string(CL_DEVICE_NAME)?;
        let platform_version = of_platform(CL_PLATFORM_VERSION)?;
        Ok(Self {
            id: id as usize,
            hazard: hazard(&platform, &name),
            base_align_bytes: count(CL_DEVICE_MEM_BASE_ADDR_ALIGN)? / 8,
            name,
            driver_version: string(CL_DRIVER_VERSION)?,
            is_gpu: count(CL_DEVICE_TYPE)? as u64 & CL_DEVICE_TYPE_GPU != 0,
            defect: defects
                .into_iter()
                .find_map(|(has, defect)| has.then_some(defect)),
            has_doubles: extensions.contains("cl_khr_fp64"),
            has_wide_atomics: extensions.contains("cl_khr_int64_base_atomics"),
            has_subnormals: count(CL_DEVICE_SINGLE_FP_CONFIG)? & CL_FP_DENORM as usize != 0,
            has_device_fences,
            can_round_correctly: count(CL_DEVICE_SINGLE_FP_CONFIG)?
                & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT as usize
                != 0,
            pointer_size_bytes: count(CL_DEVICE_ADDRESS_BITS)? / 8,
            most_allocation_bytes: count(CL_DEVICE_MAX_MEM_ALLOC_SIZE)?,
            most_constant_bytes: count(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)?,
            most_local_bytes: count(CL_DEVICE_LOCAL_MEM_SIZE)?,
            most_argument_bytes: count(CL_DEVICE_MAX_PARAMETER_SIZE)?,
            most_images: [
                image_limit(CL_DEVICE_MAX_READ_IMAGE_ARGS)?,
                image_limit(CL_DEVICE_MAX_WRITE_IMAGE_ARGS)?,
                most_updated_images,
            ],
            most_samplers: image_limit(CL_DEVICE_MAX_SAMPLERS)?,
            most_2d_size: [
                image_limit(CL_DEVICE_IMAGE2D_MAX_WIDTH)?,
                image_limit(CL_DEVICE_IMAGE2D_MAX_HEIGHT)?,
            ],
            most_3d_size: [
                image_limit(CL_DEVICE_IMAGE3D_MAX_WIDTH)?,
                image_limit(CL_DEVICE_IMAGE3D_MAX_HEIGHT)?,
                image_limit(CL_DEVICE_IMAGE3D_MAX_DEPTH)?,
            ],
            most_layers: image_limit(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE)?,
            compute_units: count(CL_DEVICE_MAX_COMPUTE_UNITS)?,
            memory_bytes: count(CL_DEVICE_GLOBAL_MEM_SIZE)?,
            most_group_items: count(CL_DEVICE_MAX_WORK_GROUP_SIZE)?,
            most_group_sizes: sizes(bytes(CL_DEVICE_MAX_WORK_ITEM_SIZES)?)
                .map(|size| size.unwrap_or(1)),
            profile: Profile::of(&platform, &platform_version),
            platform_version,
            platform,
            version,
            extensions,
        })
    }

    pub(super) fn raw(&self) -> cl_device_id {
        self.id as cl_device_id
    }
}
