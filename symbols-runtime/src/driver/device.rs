//! Finds devices, and reads their limits.

use cl3::device::*;
use cl3::error_codes::{CL_DEVICE_NOT_FOUND, CL_PLATFORM_NOT_FOUND_KHR};
use cl3::platform::{CL_PLATFORM_NAME, CL_PLATFORM_VERSION};
use cl3::types::{cl_device_info, cl_platform_info};
use parking_lot::Mutex;

use super::call::{no_driver, number, query, sizes, text};
use super::profile::{Driver, Profile};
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
    /// The `cl_device_id`, kept as an address so that the struct is `Send`.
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
    /// A sub-buffer can start at any multiple of this.
    pub base_align_bytes: usize,
    pub has_images: bool,
    /// Whether an option can make its division and square root of floats exact.
    pub can_round_correctly: bool,
    pub pointer_size_bytes: usize,
    pub most_allocation_bytes: usize,
    pub most_constant_bytes: usize,
    pub most_local_bytes: usize,

    pub most_2d_size: [usize; 2],
    pub most_3d_size: [usize; 3],
    pub most_layers: usize,
    pub compute_units: usize,
    pub memory_bytes: usize,
    pub most_group_items: usize,
    pub most_group_sizes: [usize; 3],
    pub profile: Profile,
    /// What the translator is told. Tests and the layer change this, and the runtime still checks against the true limits above.
    pub for_translator: symbols_source::Device,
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
        let mut devices = Vec::new();
        let mut first_error = None;
        for platform in platforms {
            // SAFETY: the loader has just given the platform.
            match unsafe { Self::of_platform(platform) } {
                Ok(found) => devices.extend(found),
                // One broken driver should not hide the others.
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
    /// `platform` must be one that the loader has given.
    unsafe fn of_platform(platform: cl_platform_id) -> Result<Vec<Self>> {
        // SAFETY: the caller's promise.
        let ids: Vec<cl_device_id> =
            match unsafe { query!(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL)) } {
                Err(error) if error.driver_code() == Some(CL_DEVICE_NOT_FOUND) => Vec::new(),
                ids => ids?,
            };
        // SAFETY: the driver has just given the device.
        let describe = |id| unsafe { Self::query(id) };
        ids.into_iter().map(describe).collect()
    }

    /// # Safety
    ///
    /// `id` must be a device that stays alive for as long as the result is used.
    pub unsafe fn query(id: cl_device_id) -> Result<Self> {
        // SAFETY: the caller's promise.
        let info = unsafe { Info::new(id) }?;
        let platform = info.platform_text(CL_PLATFORM_NAME)?;
        let platform_version = info.platform_text(CL_PLATFORM_VERSION)?;
        let driver = Driver::of(&platform, &platform_version);
        let name = info.text(CL_DEVICE_NAME)?;
        let for_translator = info.for_translator(driver)?;
        let most_group_sizes = sizes(info.bytes(CL_DEVICE_MAX_WORK_ITEM_SIZES)?);
        Ok(Self {
            id: id as usize,
            hazard: driver.hazard(&name),
            name,
            platform,
            platform_version,
            driver_version: info.text(CL_DRIVER_VERSION)?,
            is_gpu: for_translator.is_gpu,
            defect: info.defect()?,
            base_align_bytes: info.number(CL_DEVICE_MEM_BASE_ADDR_ALIGN)? / 8,
            has_images: for_translator.most_images[0] > 0,
            can_round_correctly: info.has_bits(
                CL_DEVICE_SINGLE_FP_CONFIG,
                CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
            )?,
            pointer_size_bytes: for_translator.pointer_size_bytes,
            most_allocation_bytes: for_translator.most_allocation_bytes,
            most_constant_bytes: for_translator.most_constant_bytes,
            most_local_bytes: info.number(CL_DEVICE_LOCAL_MEM_SIZE)?,
            most_2d_size: [
                info.image_limit(CL_DEVICE_IMAGE2D_MAX_WIDTH)?,
                info.image_limit(CL_DEVICE_IMAGE2D_MAX_HEIGHT)?,
            ],
            most_3d_size: [
                info.image_limit(CL_DEVICE_IMAGE3D_MAX_WIDTH)?,
                info.image_limit(CL_DEVICE_IMAGE3D_MAX_HEIGHT)?,
                info.image_limit(CL_DEVICE_IMAGE3D_MAX_DEPTH)?,
            ],
            most_layers: info.image_limit(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE)?,
            compute_units: info.number(CL_DEVICE_MAX_COMPUTE_UNITS)?,
            memory_bytes: info.number(CL_DEVICE_GLOBAL_MEM_SIZE)?,
            most_group_items: for_translator.most_group_items,
            most_group_sizes: most_group_sizes.map(|size| size.unwrap_or(1)),
            profile: driver.profile(),
            for_translator,
            version: info.version,
            extensions: info.extensions,
        })
    }

    pub(super) fn raw(&self) -> cl_device_id {
        self.id as cl_device_id
    }
}

/// Asks the driver about one live device. It holds the answers that decide which other questions can be asked.
struct Info {
    id: cl_device_id,
    platform: cl_platform_id,
    version: String,
    extensions: String,
    has_images: bool,
}

impl Info {
    /// # Safety
    ///
    /// `id` must be a device that stays alive for as long as the result is used.
    unsafe fn new(id: cl_device_id) -> Result<Self> {
        // SAFETY: the caller's promise.
        let bytes = |name| unsafe { query!(clGetDeviceInfo(id, name)) };
        Ok(Self {
            id,
            platform: number(bytes(CL_DEVICE_PLATFORM)?) as cl_platform_id,
            version: text(bytes(CL_DEVICE_VERSION)?),
            extensions: text(bytes(CL_DEVICE_EXTENSIONS)?),
            has_images: number(bytes(CL_DEVICE_IMAGE_SUPPORT)?) != 0,
        })
    }

    fn bytes(&self, name: cl_device_info) -> Result<Vec<u8>> {
        // SAFETY: the device is alive, as `new` requires.
        unsafe { query!(clGetDeviceInfo(self.id, name)) }
    }

    fn text(&self, name: cl_device_info) -> Result<String> {
        self.bytes(name).map(text)
    }

    fn number(&self, name: cl_device_info) -> Result<usize> {
        self.bytes(name).map(number)
    }

    fn has_bits(&self, name: cl_device_info, bits: u64) -> Result<bool> {
        Ok(self.number(name)? as u64 & bits == bits)
    }

    /// Gives zero for a device without images.
    fn image_limit(&self, name: cl_device_info) -> Result<usize> {
        if self.has_images {
            self.number(name)
        } else {
            Ok(0)
        }
    }

    fn platform_text(&self, name: cl_platform_info) -> Result<String> {
        // SAFETY: the platform is the live device's own.
        unsafe { query!(clGetPlatformInfo(self.platform, name)) }.map(text)
    }

    /// Why the library cannot use the device, if it cannot.
    fn defect(&self) -> Result<Option<&'static str>> {
        let is_embedded = self.text(CL_DEVICE_PROFILE)? == "EMBEDDED_PROFILE";
        let defect =
            if self.version.starts_with("OpenCL 1.0") || self.version.starts_with("OpenCL 1.1") {
                "it is older than OpenCL 1.2"
            } else if self.number(CL_DEVICE_AVAILABLE)? == 0 {
                "it is not available"
            } else if self.number(CL_DEVICE_COMPILER_AVAILABLE)? == 0 {
                "it has no compiler"
            } else if self.number(CL_DEVICE_ENDIAN_LITTLE)? == 0 || cfg!(target_endian = "big") {
                "it or the host is big-endian"
            } else if is_embedded && !self.extensions.contains("cles_khr_int64") {
                "it has no 64-bit integers, which the library's generated code needs"
            } else {
                return Ok(None);
            };
        Ok(Some(defect))
    }

    fn for_translator(&self, driver: Driver) -> Result<symbols_source::Device> {
        let most_read_write_images = if self.version.starts_with("OpenCL 1.") {
            0
        } else {
            self.image_limit(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS)?
        };
        Ok(symbols_source::Device {
            pointer_size_bytes: self.number(CL_DEVICE_ADDRESS_BITS)? / 8,
            has_doubles: self.extensions.contains("cl_khr_fp64"),
            has_wide_atomics: self.extensions.contains("cl_khr_int64_base_atomics"),
            is_gpu: self.has_bits(CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU)?,
            most_group_items: self.number(CL_DEVICE_MAX_WORK_GROUP_SIZE)?,
            most_constant_bytes: self.number(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)?,
            most_allocation_bytes: self.number(CL_DEVICE_MAX_MEM_ALLOC_SIZE)?,
            most_argument_bytes: self.number(CL_DEVICE_MAX_PARAMETER_SIZE)?,
            most_images: [
                self.image_limit(CL_DEVICE_MAX_READ_IMAGE_ARGS)?,
                self.image_limit(CL_DEVICE_MAX_WRITE_IMAGE_ARGS)?,
                most_read_write_images,
            ],
            most_samplers: self.image_limit(CL_DEVICE_MAX_SAMPLERS)?,
            has_subnormals: self.has_bits(CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_DENORM)?,
            has_device_fences: self.has_device_fences()?,
            writes_3d_images: self.extensions.contains("cl_khr_3d_image_writes"),
            ..driver.compiler()
        })
    }

    /// OpenCL 2.0 brought a fence that is sequentially consistent for the whole device, and 3.0 made it optional.
    fn has_device_fences(&self) -> Result<bool> {
        if self.version.starts_with("OpenCL 1.") {
            Ok(false)
        } else if self.version.starts_with("OpenCL 2.") {
            Ok(true)
        } else {
            let needed = CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_DEVICE;
            self.has_bits(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, needed)
        }
    }
}
