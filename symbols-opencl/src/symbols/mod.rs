//! The functions of `include/symbols_opencl.h`, which documents them.
#![allow(non_snake_case)]

mod target;
mod transfer;

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};

use opencl_sys::*;

use self::target::{Target, executable_on};
use self::transfer::{READ, Transfer, WRITE};
use crate::driver::{Id, Raw, give};
use crate::error::{fail, guard, last_error};
use crate::listing::SymbolInfo;
use crate::plan::TypeKind;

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
                "`{}` has the type `{}`, and only a pointer, an image or a sampler can be bound",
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
