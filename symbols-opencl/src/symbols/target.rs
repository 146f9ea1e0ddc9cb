//! Finds the part of a symbol that a queue, a program and a name mean. The error codes are those of Intel's extension.

use std::ffi::{CStr, c_char};
use std::sync::Arc;

use opencl_sys::*;

use crate::driver::{Id, Raw, get, list};
use crate::error::{Error, Result, fail};
use crate::plan::{Described, Part};
use crate::program::{Executable, Program};
use crate::store::Place;

/// The symbol, or the part of one, that a call names.
pub struct Target<'a> {
    pub executable: Arc<Executable>,
    pub name: &'a str,
    pub slot: usize,
    pub part: Part,
}

fn not_a_program(_: Error) -> Error {
    Error::new(CL_INVALID_PROGRAM, "the program is not valid")
}

/// The program's executable for a device, or for its first device if that is null. Returns `None` if the driver has
/// built the program.
pub unsafe fn executable_on(program: Raw, device: Raw) -> Result<Option<Arc<Executable>>> {
    // SAFETY: the application's handles are null, which the driver refuses, or alive.
    unsafe {
        match Program::translated(program) {
            Some(program) if device.is_null() => {
                return Ok(program.executables()?.into_iter().next());
            }
            Some(program) => return program.executable_for(device).map(Some),
            None => {}
        }
        let all: Vec<Id> =
            list!(clGetProgramInfo(program, CL_PROGRAM_DEVICES)).map_err(not_a_program)?;
        let is_built = |device: Id| {
            let status = get!(clGetProgramBuildInfo(
                program,
                device.raw(),
                CL_PROGRAM_BUILD_STATUS
            ));
            status.is_ok_and(|status: cl_build_status| status == CL_BUILD_SUCCESS)
        };
        let asked = if device.is_null() {
            all
        } else {
            vec![Id::of(device)]
        };
        if !asked.into_iter().any(is_built) {
            fail!(
                CL_INVALID_PROGRAM_EXECUTABLE,
                "the program has not been built for the device{}",
                unseen(program)
            );
        }
    }
    Ok(None)
}

/// What to add to an error about a program that the layer has not translated.
fn unseen(program: Raw) -> &'static str {
    if Program::is_known(program) {
        return "";
    }
    "; the layer did not see its source, so either it was made from a binary, or the application's calls do not pass \
     through the layer: link -lsymbols_opencl before -lOpenCL, or name the library in OPENCL_LAYERS"
}

/// The application's name for a symbol, which must last for `'a`.
#[inline]
unsafe fn read_name<'a>(name: *const c_char) -> Result<&'a str> {
    if name.is_null() {
        fail!(CL_INVALID_VALUE, "the symbol's name is null");
    }
    // SAFETY: the application's name ends with a NUL.
    let name = unsafe { CStr::from_ptr(name) };
    match name.to_str() {
        Ok(name) => Ok(name),
        Err(_) => fail!(CL_INVALID_ARG_VALUE, "the name {name:?} is not UTF-8"),
    }
}

// Each copy goes through `find`, `of` and `bytes`. Unless they are inlined, moving their results is a third of its cost.
impl Target<'_> {
    #[inline(always)]
    pub unsafe fn find(queue: Raw, program: Raw, name: *const c_char) -> Result<Self> {
        let not_a_queue =
            |_| Error::new(CL_INVALID_COMMAND_QUEUE, "the command queue is not valid");
        // SAFETY: the application's handles are null, which the driver refuses, or alive.
        unsafe {
            let context: Id =
                get!(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT)).map_err(not_a_queue)?;
            // Most copies end here, after one question to the driver.
            if let Some(only) =
                Program::only_executable(program).filter(|it| it.store.context == context)
            {
                return Self::of(only, name);
            }
            let program_context =
                get!(clGetProgramInfo(program, CL_PROGRAM_CONTEXT)).map_err(not_a_program)?;
            if context != program_context {
                fail!(
                    CL_INVALID_CONTEXT,
                    "the queue and the program belong to different contexts"
                );
            }
            let device: Id =
                get!(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE)).map_err(not_a_queue)?;
            Self::on_device(program, device.raw(), name)
        }
    }

    pub unsafe fn on_device(program: Raw, device: Raw, name: *const c_char) -> Result<Self> {
        // SAFETY: the arguments are the application's.
        unsafe {
            match executable_on(program, device)? {
                Some(executable) => Self::of(executable, name),
                None => fail!(
                    CL_INVALID_ARG_VALUE,
                    "the program has no symbol `{}`, nor any other{}",
                    read_name(name)?,
                    unseen(program)
                ),
            }
        }
    }

    #[inline(always)]
    unsafe fn of(executable: Arc<Executable>, name: *const c_char) -> Result<Self> {
        // SAFETY: the application's name lasts for its call, and a target does not outlive that.
        let name = unsafe { read_name(name) }?;
        let (slot, part) = executable.listing().find(&executable.plan, name)?;
        Ok(Self {
            executable,
            name,
            slot,
            part,
        })
    }

    pub fn ty(&self) -> &Described {
        &self.executable.plan.types.all[self.part.ty]
    }

    /// Where all of the part is.
    pub fn whole(&self) -> Result<Place> {
        self.bytes(0, self.ty().size_bytes)
    }

    /// Where some of the part's bytes are.
    #[inline(always)]
    pub fn bytes(&self, offset_bytes: usize, size_bytes: usize) -> Result<Place> {
        let name = self.name;
        let ty = self.ty();
        let Some(symbol) = self.executable.store.place(self.slot) else {
            fail!(
                CL_INVALID_OPERATION,
                "`{name}` has no bytes of its own; give it an object with symbols_bind"
            );
        };
        if offset_bytes
            .checked_add(size_bytes)
            .is_none_or(|end_bytes| end_bytes > ty.size_bytes)
        {
            fail!(
                CL_INVALID_VALUE,
                "{size_bytes} bytes at the offset {offset_bytes} do not fit `{name}`, whose type `{}` has the size {}",
                ty.name,
                ty.size_bytes
            );
        }
        Ok(Place {
            offset_bytes: symbol.offset_bytes + self.part.offset_bytes + offset_bytes,
            size_bytes,
            ..symbol
        })
    }
}
