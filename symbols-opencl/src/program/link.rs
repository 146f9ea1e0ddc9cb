//! `clLinkProgram`.
//!
//! If any input needs the translator, the link translates and builds the units that `compile.rs` has kept, all as one.
//! Otherwise it is the driver's.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use opencl_sys::*;

use super::executable::Executable;
use super::{Callback, Contents, Notify, Origin, PROGRAMS, Product, Program, chosen_devices};
use crate::driver::{Id, Raw, entry, list, slice, string};
use crate::error::{Error, Result, check, fail};
use crate::unit::Unit;

/// The options of a link. All but the first two only allow the compiler liberties, which it need not take.
const LINK_OPTIONS: [&str; 9] = [
    "-create-library",
    "-enable-link-options",
    "-cl-denorms-are-zero",
    "-cl-no-signed-zeros",
    "-cl-no-signed-zeroes",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
    "-cl-no-subgroup-ifp",
];

/// The units that a program has for a device, if it has been compiled and they are known.
unsafe fn units_of(input: Raw, device: Id) -> Option<Vec<Arc<Unit>>> {
    let program = PROGRAMS.get(input)?;
    // SAFETY: the device is alive.
    let Some(build) = (unsafe { program.build_for(device.raw()) }) else {
        return program.state.lock().units.get(&device).cloned();
    };
    match &build.product {
        Product::Units(units, _) => Some(units.clone()),
        Product::Loaded(contents) => match &**contents {
            Contents::Units(units, _) => Some(units.clone()),
            Contents::Executable(_) => None,
        },
        Product::Failure | Product::Executable(_) => None,
    }
}

/// The units of all the inputs, in order.
unsafe fn all_units(inputs: &[Raw], device: Id) -> Result<Vec<Arc<Unit>>> {
    let mut all = Vec::new();
    for (number, &input) in (1..).zip(inputs) {
        // SAFETY: the device is alive.
        let Some(units) = (unsafe { units_of(input, device) }) else {
            fail!(
                CL_INVALID_OPERATION,
                "input {number} of the link has not been compiled from source for the device; a program with symbols \
                 cannot be linked with the driver's own binaries"
            );
        };
        all.extend(units);
    }
    Ok(all)
}

/// `clLinkProgram`. The new program is put in `linked` even if the link fails.
pub unsafe fn link(
    context: Raw,
    count: cl_uint,
    devices: *const Raw,
    options: *const c_char,
    input_count: cl_uint,
    inputs: *const Raw,
    notify: Notify,
    data: *mut c_void,
    linked: &mut Raw,
) -> Result {
    // SAFETY: the arguments are the application's.
    let programs = unsafe { slice(inputs, input_count, "programs") }?;
    // SAFETY: as above.
    let text = unsafe { string(options) };
    let is_library = text
        .split_whitespace()
        .any(|word| word == "-create-library");
    let is_translated = |&input: &Raw| Program::translated(input).is_some();
    if !programs.iter().any(is_translated) {
        let link = entry!(clLinkProgram)?;
        let mut status = CL_SUCCESS;
        // SAFETY: the arguments are the application's.
        *linked = unsafe {
            link(
                context,
                count,
                devices,
                options,
                input_count,
                inputs,
                notify,
                data,
                &raw mut status,
            )
        };
        check("clLinkProgram", status)?;
        if is_library {
            // SAFETY: the driver has just made the library in this context.
            unsafe { keep_library(*linked, context, programs) }?;
        }
        return Ok(());
    }
    let callback = Callback::new(notify, data)?;
    check_arguments(&text, programs)?;
    // SAFETY: the arguments are the application's, and its context keeps the devices alive.
    unsafe {
        let all: Vec<Id> = list!(clGetContextInfo(context, CL_CONTEXT_DEVICES))?;
        let chosen = chosen_devices(&all, count, devices)?;
        let wanted = devices_to_link(&chosen, programs)?;
        let program = Program::stand_in(context, chosen, Origin::Link)?;
        *linked = program.handle.raw();
        let outcome = program.make_builds(&wanted, &text, |_, device| {
            let units = all_units(programs, device)?;
            let product = if is_library {
                Product::Units(units, CL_PROGRAM_BINARY_TYPE_LIBRARY)
            } else {
                Product::Executable(Executable::translate(program.context, device, &units)?)
            };
            Ok((product, String::new()))
        });
        callback.call(*linked);
        outcome.map_err(as_link_error)
    }
}

/// Refuses what the driver would, since it does not see a link that the layer makes.
fn check_arguments(options: &str, inputs: &[Raw]) -> Result {
    for word in options.split_whitespace() {
        if !LINK_OPTIONS.contains(&word) {
            fail!(
                CL_INVALID_LINKER_OPTIONS,
                "`{word}` is not an option of a link"
            );
        }
    }
    if inputs.iter().any(|input| input.is_null()) {
        fail!(CL_INVALID_PROGRAM, "an input of the link is null");
    }
    Ok(())
}

/// Leaves out the live devices for which nothing has been compiled. Fails if an input lacks any of the others, or if
/// nothing has been compiled at all.
unsafe fn devices_to_link(chosen: &[Id], inputs: &[Raw]) -> Result<Vec<Id>> {
    // SAFETY: the devices are alive.
    unsafe {
        let is_compiled = |&device: &Id| inputs.iter().any(|&it| units_of(it, device).is_some());
        let mut wanted: Vec<_> = chosen.iter().copied().filter(is_compiled).collect();
        if wanted.is_empty() {
            wanted = chosen.to_vec();
        }
        for &device in &wanted {
            all_units(inputs, device)?;
        }
        Ok(wanted)
    }
}

/// Gives the failure of a build the code that `clLinkProgram` has for it.
fn as_link_error(error: Error) -> Error {
    match error.code {
        CL_BUILD_PROGRAM_FAILURE | CL_INVALID_BUILD_OPTIONS => {
            Error::new(CL_LINK_PROGRAM_FAILURE, error.message)
        }
        _ => error,
    }
}

/// Keeps the units of a library that the driver has linked.
unsafe fn keep_library(library: Raw, context: Raw, inputs: &[Raw]) -> Result {
    // SAFETY: the library is alive, and keeps its devices alive.
    unsafe {
        let devices: Vec<Id> = list!(clGetProgramInfo(library, CL_PROGRAM_DEVICES))?;
        let known = devices
            .iter()
            .filter_map(|&device| Some((device, all_units(inputs, device).ok()?)));
        let units = known.collect();
        let program = Program::register(library, context, devices, Origin::Link);
        program.state.lock().units = units;
    }
    Ok(())
}
