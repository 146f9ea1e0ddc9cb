//! What a translated program says of itself.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use opencl_sys::*;

use super::{Contents, Origin, Product, Program};
use crate::driver::{Answer, Raw, forward, position_of};
use crate::error::{Result, fail};

impl Program {
    /// The binary for each device, which is empty if the device has none.
    fn binaries(&self) -> Result<Vec<Arc<Vec<u8>>>> {
        // SAFETY: the program keeps its devices alive.
        let builds = self
            .devices
            .iter()
            .map(|it| unsafe { self.build_for(it.raw()) });
        builds
            .map(|build| build.map_or_else(|| Ok(Arc::default()), |it| it.binary()))
            .collect()
    }

    /// Answers `CL_PROGRAM_BINARIES`, for which the application's room is a list of pointers to further rooms.
    unsafe fn give_binaries(&self, answer: Answer) -> Result {
        let list_bytes = self.devices.len() * size_of::<*mut u8>();
        let rooms = answer.room(list_bytes)?.cast::<*mut u8>();
        if rooms.is_null() {
            return Ok(());
        }
        for (index, binary) in self.binaries()?.iter().enumerate() {
            // SAFETY: the application's list has a pointer for each device, which is null or has room for its binary.
            unsafe {
                let room = rooms.add(index).read();
                if !room.is_null() {
                    room.copy_from_nonoverlapping(binary.as_ptr(), binary.len());
                }
            }
        }
        Ok(())
    }
}

/// `clGetProgramInfo`.
pub unsafe fn info(handle: Raw, name: cl_uint, answer: Answer) -> Result {
    let Some(program) = Program::translated(handle) else {
        // SAFETY: the arguments are the application's.
        return unsafe { forward!(clGetProgramInfo(handle, name), answer) };
    };
    match name {
        CL_PROGRAM_NUM_DEVICES => answer.value(program.devices.len() as cl_uint),
        CL_PROGRAM_DEVICES => answer.list(&program.devices),
        CL_PROGRAM_SOURCE if program.origin != Origin::Source => answer.text(""),
        CL_PROGRAM_NUM_KERNELS => answer.value(program.executables()?[0].kernel_names().count()),
        CL_PROGRAM_KERNEL_NAMES => {
            answer.text(&Vec::from_iter(program.executables()?[0].kernel_names()).join(";"))
        }
        CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => {
            program.executables()?;
            answer.value(CL_FALSE)
        }
        CL_PROGRAM_BINARY_SIZES => answer.list(&Vec::from_iter(
            program.binaries()?.iter().map(|it| it.len()),
        )),
        // SAFETY: the room is the application's.
        CL_PROGRAM_BINARIES => unsafe { program.give_binaries(answer) },
        // SAFETY: the arguments are the application's.
        _ => unsafe { forward!(clGetProgramInfo(handle, name), answer) },
    }
}

/// `clGetProgramBuildInfo`.
pub unsafe fn build_info(handle: Raw, device: Raw, name: cl_uint, answer: Answer) -> Result {
    let Some(program) = Program::translated(handle) else {
        // SAFETY: the arguments are the application's.
        return unsafe { forward!(clGetProgramBuildInfo(handle, device, name), answer) };
    };
    // SAFETY: the application's device is null or alive.
    if unsafe { position_of(program.devices.iter().copied(), device) }.is_none() {
        fail!(CL_INVALID_DEVICE, "the device is not one of the program's");
    }
    // SAFETY: as above.
    let build = unsafe { program.build_for(device) };
    let product = build.as_ref().map(|it| &it.product);
    match name {
        CL_PROGRAM_BUILD_STATUS => answer.value(match product {
            _ if program.is_building.load(Ordering::Acquire) => CL_BUILD_IN_PROGRESS,
            None | Some(Product::Loaded(_)) => CL_BUILD_NONE,
            Some(Product::Failure) => CL_BUILD_ERROR,
            Some(Product::Units(..) | Product::Executable(_)) => CL_BUILD_SUCCESS,
        }),
        CL_PROGRAM_BUILD_OPTIONS => answer.text(build.as_ref().map_or("", |it| &it.options)),
        CL_PROGRAM_BUILD_LOG => answer.text(&build.as_ref().map(|it| it.log()).unwrap_or_default()),
        CL_PROGRAM_BINARY_TYPE => answer.value(match product {
            None | Some(Product::Failure) => CL_PROGRAM_BINARY_TYPE_NONE,
            Some(Product::Units(_, kind)) => *kind,
            Some(Product::Executable(_)) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
            Some(Product::Loaded(contents)) => match &**contents {
                Contents::Units(_, kind) => *kind,
                Contents::Executable(_) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
            },
        }),
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => {
            let executable = build.as_ref().and_then(|it| it.executable());
            answer.value(executable.map_or(0, |it| it.plan.variable_bytes()))
        }
        _ => fail!(CL_INVALID_VALUE, "a build has no property {name:#x}"),
    }
}
