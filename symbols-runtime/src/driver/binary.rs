//! Gets a program's binary from the driver.

use std::ffi::c_void;
use std::ptr::null_mut;

use cl3::program::{CL_PROGRAM_BINARIES, CL_PROGRAM_BINARY_SIZES};

use super::call::{call, query};
use super::program::Program;
use crate::{Error, ErrorKind, Result};

impl Program {
    pub fn binary(&self) -> Result<Vec<u8>> {
        // SAFETY: `self` keeps the program alive.
        unsafe { binary_of(self.0.raw()) }
    }
}

/// The binary of a program that has been built for one of its context's devices.
///
/// # Safety
///
/// `program` must be a live `cl_program`.
pub unsafe fn binary_of(program: *mut c_void) -> Result<Vec<u8>> {
    // SAFETY: the caller's promise.
    let sizes: Vec<u8> = unsafe { query!(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES)) }?;
    let sizes_bytes: Vec<usize> = bytemuck::pod_collect_to_vec(&sizes);
    let mut binaries: Vec<_> = sizes_bytes.iter().map(|&size| vec![0_u8; size]).collect();
    let room = |binary: &mut Vec<u8>| {
        if binary.is_empty() {
            null_mut()
        } else {
            binary.as_mut_ptr()
        }
    };
    let mut rooms: Vec<_> = binaries.iter_mut().map(room).collect();
    // SAFETY: the program is alive, and each pointer in the list has the room that the driver has asked for.
    unsafe {
        call!(clGetProgramInfo(
            program,
            CL_PROGRAM_BINARIES,
            size_of_val(&rooms[..]),
            rooms.as_mut_ptr().cast(),
            null_mut()
        ))
    }?;
    let own = binaries.into_iter().find(|binary| !binary.is_empty());
    own.ok_or_else(|| Error::new(ErrorKind::Driver, "the driver gives no binary"))
}
