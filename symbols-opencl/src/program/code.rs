//! One program that the driver has built from a translation, and its form in a binary.

use std::ffi::CString;
use std::ptr::null_mut;
use std::sync::Arc;

use opencl_sys::*;
use serde::{Deserialize, Serialize};
use symbols_runtime::__layer::Built;

use super::plan::{KernelPlan, Plan};
use crate::driver::{Id, Kind, Owned, call, create, list};
use crate::error::{Result, fail};

pub struct Code {
    pub program: Owned,
    pub kernels: Vec<Arc<KernelPlan>>,
    /// The options that the driver was given.
    options: String,
}

#[derive(Serialize, Deserialize)]
pub struct SavedCode {
    #[serde(with = "serde_bytes")]
    binary: Vec<u8>,
    kernels: Vec<Arc<KernelPlan>>,
    options: String,
}

impl Code {
    pub fn new(built: &Built, program: Owned, plan: &Plan) -> Result<Arc<Self>> {
        let kernels = built.translation.kernels.iter();
        Ok(Arc::new(Self {
            program,
            kernels: kernels
                .map(|it| KernelPlan::new(it, &built.translation, plan).map(Arc::new))
                .collect::<Result<_>>()?,
            options: built.driver_options.clone(),
        }))
    }

    pub fn save(&self, device: Id) -> Result<SavedCode> {
        let program = self.program.raw();
        // SAFETY: the program is alive, and each pointer in the list has the room that the driver has asked for.
        let mut binaries = unsafe {
            let sizes_bytes: Vec<usize> =
                list!(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES))?;
            let mut binaries: Vec<_> = sizes_bytes
                .into_iter()
                .map(|bytes| vec![0_u8; bytes])
                .collect();
            let room = |binary: &mut Vec<u8>| {
                if binary.is_empty() {
                    null_mut()
                } else {
                    binary.as_mut_ptr()
                }
            };
            let mut rooms: Vec<_> = binaries.iter_mut().map(room).collect();
            let (size_bytes, out) = (size_of_val(&rooms[..]), rooms.as_mut_ptr().cast());
            call!(clGetProgramInfo(
                program,
                CL_PROGRAM_BINARIES,
                size_bytes,
                out,
                null_mut()
            ))?;
            binaries
        };
        // The program was built for one device, so it has one binary.
        let Some(position) = binaries.iter().position(|it| !it.is_empty()) else {
            fail!(
                CL_INVALID_OPERATION,
                "the driver gives no binary for the device {device:?}"
            );
        };
        Ok(SavedCode {
            binary: binaries.swap_remove(position),
            kernels: self.kernels.clone(),
            options: self.options.clone(),
        })
    }

    pub unsafe fn load(context: Id, device: Id, saved: &SavedCode) -> Result<Arc<Self>> {
        let (device, length) = (device.raw(), saved.binary.len());
        let mut start = saved.binary.as_ptr();
        let options = CString::new(saved.options.clone()).unwrap_or_default();
        // SAFETY: the context and the device are alive, and each list has one entry.
        let program = unsafe {
            let (devices, lengths) = (&raw const device, &raw const length);
            let made = create!(clCreateProgramWithBinary(
                context.raw(),
                1,
                devices,
                lengths,
                &raw mut start,
                null_mut()
            ))?;
            let program = Owned::adopt(Kind::Program, made);
            call!(clBuildProgram(
                made,
                1,
                devices,
                options.as_ptr(),
                None,
                null_mut()
            ))?;
            program
        };
        Ok(Arc::new(Self {
            program,
            kernels: saved.kernels.clone(),
            options: saved.options.clone(),
        }))
    }
}

/// Takes over the reference that a build comes with.
pub fn program_of(built: &Built) -> Owned {
    // SAFETY: each build is given to this function once.
    unsafe { Owned::adopt(Kind::Program, built.program) }
}
