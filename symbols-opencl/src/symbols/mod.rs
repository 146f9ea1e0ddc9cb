//! The functions of `include/symbols_opencl.h`, which documents them.
#![allow(non_snake_case)]

mod listing;
mod target;
mod types;

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};

use opencl_sys::*;

pub use self::listing::Listing;
use self::listing::SymbolInfo;
use self::target::{Target, executable_on};
use self::types::TypeKind;
pub use self::types::Types;
use crate::driver::{Id, Raw, call, get, give};
use crate::error::{Result, check, fail, guard, last_error};
use crate::program::Program;
use crate::{events, extensions, faults};

const READ: &CStr = c"clEnqueueReadGlobalVariableINTEL";
const WRITE: &CStr = c"clEnqueueWriteGlobalVariableINTEL";

/// The address of the header's function of this name.
pub fn function(name: &CStr) -> Option<*mut c_void> {
    Some(match name.to_bytes() {
        _ if name == READ => clEnqueueReadGlobalVariableINTEL as *mut c_void,
        _ if name == WRITE => clEnqueueWriteGlobalVariableINTEL as *mut c_void,
        b"symbols_memcpy_to_symbol" => symbols_memcpy_to_symbol as *mut c_void,
        b"symbols_memcpy_from_symbol" => symbols_memcpy_from_symbol as *mut c_void,
        b"symbols_bind" => symbols_bind as *mut c_void,
        b"symbols_get_memory" => symbols_get_memory as *mut c_void,
        b"symbols_list" => symbols_list as *mut c_void,
        b"symbols_find" => symbols_find as *mut c_void,
        b"symbols_last_error" => symbols_last_error as *mut c_void,
        _ => return None,
    })
}

/// The arguments of either of Intel's functions.
#[derive(Clone, Copy)]
struct Transfer {
    is_write: bool,
    queue: Raw,
    program: Raw,
    name: *const c_char,
    blocking: cl_bool,
    size_bytes: usize,
    offset_bytes: usize,
    host: *mut c_void,
    count: cl_uint,
    after: *const Raw,
    event: *mut Raw,
}

impl Transfer {
    /// The outcome of the driver's own function, if it has one. It serves the programs that the driver has built itself.
    unsafe fn by_driver(self) -> Option<Result> {
        type Function = unsafe extern "C" fn(
            Raw,
            Raw,
            *const c_char,
            cl_bool,
            usize,
            usize,
            *mut c_void,
            cl_uint,
            *const Raw,
            *mut Raw,
        ) -> cl_int;
        let name = if self.is_write { WRITE } else { READ };
        // SAFETY: the driver's function has this type, and gets the application's arguments.
        unsafe {
            let context = get!(clGetProgramInfo(self.program, CL_PROGRAM_CONTEXT)).ok()?;
            let address = extensions::of_driver(context, name).ok()?;
            let function = std::mem::transmute::<*mut c_void, Option<Function>>(address)?;
            let Self {
                queue,
                program,
                name,
                blocking,
                size_bytes,
                offset_bytes,
                host,
                count,
                after,
                event,
                ..
            } = self;
            let status = function(
                queue,
                program,
                name,
                blocking,
                size_bytes,
                offset_bytes,
                host,
                count,
                after,
                event,
            );
            Some(check("the driver's own copy of a variable", status))
        }
    }

    unsafe fn run(self) -> Result {
        let Self {
            queue,
            blocking,
            size_bytes,
            host,
            count,
            after,
            event,
            ..
        } = self;
        // SAFETY: the arguments are the application's.
        let target = match unsafe { Target::find(queue, self.program, self.name) } {
            Err(error)
                if error.code == CL_INVALID_ARG_VALUE
                    && Program::translated(self.program).is_none() =>
            {
                // SAFETY: as above.
                return unsafe { self.by_driver() }
                    .unwrap_or(Err(error.clone()))
                    .map_err(|own| match own.code {
                        CL_INVALID_ARG_VALUE => error,
                        _ => own,
                    });
            }
            outcome => outcome?,
        };
        if host.is_null() {
            fail!(CL_INVALID_VALUE, "the pointer to the host's memory is null");
        }
        let place = target.bytes(self.offset_bytes, size_bytes)?;
        if after.is_null() != (count == 0) {
            fail!(
                CL_INVALID_EVENT_WAIT_LIST,
                "the list of events does not agree with its count"
            );
        }
        let (buffer, at_bytes) = (place.buffer.raw(), place.offset_bytes);
        // SAFETY: the bytes are within the store's buffer, and the rest is the application's.
        unsafe {
            if size_bytes == 0 {
                // A buffer's copy cannot be empty, but this one still has an event and waits for others.
                let marker = events::recorded(event, |own| {
                    call!(clEnqueueMarkerWithWaitList(queue, count, after, own))
                })?;
                if blocking != CL_FALSE {
                    events::wait(&marker);
                }
            } else if self.is_write {
                target
                    .executable
                    .store
                    .write(place, host, blocking != CL_FALSE, event, |own| {
                        call!(clEnqueueWriteBuffer(
                            queue, buffer, blocking, at_bytes, size_bytes, host, count, after, own
                        ))
                    })?;
            } else {
                faults::read_buffer(
                    queue, buffer, blocking, at_bytes, size_bytes, host, count, after, event,
                )?;
            }
            if !event.is_null() {
                events::relabel(
                    event.read(),
                    if self.is_write {
                        WRITE_COMMAND
                    } else {
                        READ_COMMAND
                    },
                );
            }
        }
        Ok(())
    }
}

const READ_COMMAND: cl_uint = 0x418E;
const WRITE_COMMAND: cl_uint = 0x418F;

#[unsafe(no_mangle)]
unsafe extern "C" fn clEnqueueWriteGlobalVariableINTEL(
    queue: Raw,
    program: Raw,
    name: *const c_char,
    blocking: cl_bool,
    size_bytes: usize,
    offset_bytes: usize,
    from: *const c_void,
    count: cl_uint,
    after: *const Raw,
    event: *mut Raw,
) -> cl_int {
    let host = from.cast_mut();
    let transfer = Transfer {
        is_write: true,
        queue,
        program,
        name,
        blocking,
        size_bytes,
        offset_bytes,
        host,
        count,
        after,
        event,
    };
    // SAFETY: the application keeps the header's rules.
    guard(|| unsafe { transfer.run() })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clEnqueueReadGlobalVariableINTEL(
    queue: Raw,
    program: Raw,
    name: *const c_char,
    blocking: cl_bool,
    size_bytes: usize,
    offset_bytes: usize,
    host: *mut c_void,
    count: cl_uint,
    after: *const Raw,
    event: *mut Raw,
) -> cl_int {
    let transfer = Transfer {
        is_write: false,
        queue,
        program,
        name,
        blocking,
        size_bytes,
        offset_bytes,
        host,
        count,
        after,
        event,
    };
    // SAFETY: the application keeps the header's rules.
    guard(|| unsafe { transfer.run() })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn symbols_memcpy_to_symbol(
    queue: Raw,
    program: Raw,
    name: *const c_char,
    from: *const c_void,
    size_bytes: usize,
    offset_bytes: usize,
) -> cl_int {
    // SAFETY: the application keeps the header's rules.
    unsafe {
        clEnqueueWriteGlobalVariableINTEL(
            queue,
            program,
            name,
            CL_TRUE,
            size_bytes,
            offset_bytes,
            from,
            0,
            null(),
            null_mut(),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn symbols_memcpy_from_symbol(
    queue: Raw,
    program: Raw,
    to: *mut c_void,
    name: *const c_char,
    size_bytes: usize,
    offset_bytes: usize,
) -> cl_int {
    // SAFETY: the application keeps the header's rules.
    unsafe {
        clEnqueueReadGlobalVariableINTEL(
            queue,
            program,
            name,
            CL_TRUE,
            size_bytes,
            offset_bytes,
            to,
            0,
            null(),
            null_mut(),
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn symbols_bind(
    queue: Raw,
    program: Raw,
    name: *const c_char,
    size_bytes: usize,
    object: *const c_void,
) -> cl_int {
    // SAFETY: the application keeps the header's rules.
    guard(|| unsafe {
        let target = Target::find(queue, program, name)?;
        if size_bytes != size_of::<Raw>() {
            fail!(
                CL_INVALID_ARG_SIZE,
                "the size is {size_bytes}, and must be that of a cl_mem or a cl_sampler"
            );
        }
        let object = if object.is_null() {
            null_mut()
        } else {
            object.cast::<Raw>().read_unaligned()
        };
        let store = &target.executable.store;
        let outcome = match target.ty().kind {
            TypeKind::Pointer => store.bind_pointer(queue, target.whole()?, object),
            TypeKind::Image | TypeKind::Sampler | TypeKind::Buffer => {
                store.bind_object(target.slot, object)
            }
            _ => fail!(
                CL_INVALID_OPERATION,
                "`{}` is a `{}`, and only a pointer, an image or a sampler can be bound",
                target.name,
                target.ty().name
            ),
        };
        outcome.or_else(|error| {
            fail!(
                error.code,
                "cannot bind `{}`: {}",
                target.name,
                error.message
            )
        })
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn symbols_get_memory(
    queue: Raw,
    program: Raw,
    name: *const c_char,
    buffer: *mut Id,
    offset_bytes: *mut usize,
    size_bytes: *mut usize,
) -> cl_int {
    // SAFETY: the application keeps the header's rules.
    guard(|| unsafe {
        let target = Target::find(queue, program, name)?;
        let place = target.whole()?;
        if !buffer.is_null() {
            target.executable.store.expose(place);
        }
        give(buffer, place.buffer);
        give(offset_bytes, place.offset_bytes);
        give(size_bytes, place.size_bytes);
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn symbols_list(
    program: Raw,
    device: Raw,
    symbols: *mut *const SymbolInfo,
    count: *mut usize,
) -> cl_int {
    // SAFETY: the application keeps the header's rules, and its program keeps the listing.
    guard(|| unsafe {
        let executable = executable_on(program, device)?;
        let all = executable
            .as_ref()
            .map_or(&[][..], |it| &it.listing().symbols);
        give(symbols, if all.is_empty() { null() } else { all.as_ptr() });
        give(count, all.len());
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn symbols_find(
    program: Raw,
    device: Raw,
    name: *const c_char,
    info: *mut SymbolInfo,
) -> cl_int {
    // SAFETY: the application keeps the header's rules, and its program keeps the listing.
    guard(|| unsafe {
        let Target {
            executable,
            slot,
            part,
            ..
        } = Target::on_device(program, device, name)?;
        give(
            info,
            executable.listing().describe(&executable.plan, slot, part),
        );
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn symbols_last_error() -> *const c_char {
    last_error()
}
