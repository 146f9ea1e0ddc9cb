//! The binaries of translated programs.
//!
//! The driver's binary is of no use without the plan, so ours holds both, in the form that [`sealed`] describes.

use std::sync::Arc;

use opencl_sys::*;
use serde::{Deserialize, Serialize};
use symbols_runtime::__layer::sealed::{self, Flaw};
use xxhash_rust::xxh3::xxh3_128;

use super::executable::SavedExecutable;
use super::{Build, Origin, Product, Program, chosen_devices};
use crate::device::VERSION_SUFFIX;
use crate::driver::{Id, Raw, create, give, list};
use crate::error::{Error, Result};
use crate::unit::Unit;

/// The version of the format, which changes whenever the contents do, or what a launch must make of them.
const FORMAT: u8 = 5;

#[derive(Serialize, Deserialize)]
pub enum Contents {
    Executable(SavedExecutable),
    /// Units that wait for a link, with the kind of binary that they count as.
    Units(Vec<Arc<Unit>>, cl_program_binary_type),
}

/// What a binary must have been made with to run on this device.
unsafe fn identity(device: Id) -> Result<u128> {
    let mut all = [&[FORMAT], VERSION_SUFFIX.as_bytes()].concat();
    for name in [CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION] {
        // SAFETY: the device is alive.
        let part: Vec<u8> = unsafe { list!(clGetDeviceInfo(device.raw(), name)) }?;
        all.extend(part);
    }
    Ok(xxh3_128(&all))
}

unsafe fn encode(contents: &Contents, device: Id) -> Result<Vec<u8>> {
    // SAFETY: the device is alive.
    let identity = unsafe { identity(device) }?;
    sealed::seal(contents, identity).map_err(|cause| {
        let message = format!("cannot write the binary: {cause}");
        Error::new(CL_OUT_OF_HOST_MEMORY, message)
    })
}

unsafe fn decode(binary: &[u8], device: Id) -> Result<Contents> {
    // SAFETY: the device is alive.
    let identity = unsafe { identity(device) }?;
    sealed::open(binary, identity).map_err(|flaw| {
        let message = match flaw {
            Flaw::Damaged => "the binary is damaged, or is not the layer's",
            Flaw::Foreign => {
                "the binary was made for another device, driver or version of symbols-opencl"
            }
        };
        Error::new(CL_INVALID_BINARY, message)
    })
}

impl Build {
    /// What its binary holds. A build that has failed has none.
    pub(super) fn contents(&self) -> Result<Option<Arc<Contents>>> {
        Ok(match &self.product {
            Product::Failure => None,
            Product::Loaded(contents) => Some(contents.clone()),
            Product::Units(units, kind) => Some(Arc::new(Contents::Units(units.clone(), *kind))),
            Product::Executable(executable) => {
                Some(Arc::new(Contents::Executable(executable.save()?)))
            }
        })
    }

    /// The bytes that the application gets, of which a build that has failed has none.
    pub(super) fn binary(&self) -> Result<Arc<Vec<u8>>> {
        let mut known = self.binary.lock();
        if let Some(binary) = &*known {
            return Ok(binary.clone());
        }
        let binary = match self.contents()? {
            // SAFETY: the build's program keeps the device alive.
            Some(contents) => unsafe { encode(&contents, self.device) }?,
            None => Vec::new(),
        };
        Ok(known.insert(Arc::new(binary)).clone())
    }
}

/// `clCreateProgramWithBinary`.
pub unsafe fn from_binaries(
    context: Raw,
    count: cl_uint,
    devices: *const Raw,
    lengths: *const usize,
    starts: *mut *const u8,
    statuses: *mut cl_int,
) -> Result<Raw> {
    let has_lists = !lengths.is_null() && !starts.is_null() && !devices.is_null();
    // SAFETY: each of the application's lists has `count` entries, and each binary has its length.
    let binary = |index: usize| unsafe {
        let start = starts.add(index).read();
        if start.is_null() {
            &[]
        } else {
            std::slice::from_raw_parts(start, lengths.add(index).read())
        }
    };
    if !has_lists || !(0..count as usize).any(|index| sealed::has_mark(binary(index))) {
        // SAFETY: the arguments are the application's.
        return unsafe {
            create!(clCreateProgramWithBinary(
                context, count, devices, lengths, starts, statuses
            ))
        };
    }
    // SAFETY: the context is null, which the driver refuses, or alive.
    let all: Vec<Id> = unsafe { list!(clGetContextInfo(context, CL_CONTEXT_DEVICES)) }?;
    let mut loaded = Vec::new();
    for index in 0..count as usize {
        // SAFETY: each of the application's lists has `count` entries, and the context keeps its devices alive.
        unsafe {
            let device = chosen_devices(&all, 1, devices.add(index))?[0];
            let contents = match binary(index) {
                [] => Err(Error::new(CL_INVALID_VALUE, "a binary is empty")),
                bytes => decode(bytes, device),
            };
            if !statuses.is_null() {
                give(
                    statuses.add(index),
                    contents.as_ref().map_or_else(|it| it.code, |_| CL_SUCCESS),
                );
            }
            loaded.push(contents.map(|contents| (device, contents)));
        }
    }
    let loaded = loaded.into_iter().collect::<Result<Vec<_>>>()?;
    let devices = loaded.iter().map(|&(device, _)| device).collect();
    // SAFETY: the context is alive.
    let program = unsafe { Program::stand_in(context, devices, Origin::Binaries) }?;
    for (device, contents) in loaded {
        program.set_build(Build::new(
            device,
            "",
            String::new(),
            Product::Loaded(Arc::new(contents)),
        ));
    }
    Ok(program.handle.raw())
}
