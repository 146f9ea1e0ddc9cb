//! `clCompileProgram` and `clLinkProgram`.
//!
//! The translator needs a whole program, since hidden parameters and address spaces cross from one unit to another. So
//! compiling a unit that needs it only reads the unit and keeps it, and the link translates and builds them all as one.
//! A unit that needs nothing is compiled by the driver, and is kept as well, in case it meets one of the others.

use std::ffi::{CString, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::Arc;

use opencl_sys::*;
use symbols_source::{Need, Survey};

use super::executable::{Executable, compiler_for, log_of};
use super::need::{is_forced, survey};
use super::unit::{Unit, source_of};
use super::{Callback, Contents, Notify, Origin, PROGRAMS, Product, Program, chosen_devices};
use crate::driver::{Id, Kind, Owned, Raw, call, create, entry, list, slice, string};
use crate::error::{Error, Result, check, fail};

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

/// The name and the text of each header in the application's lists.
unsafe fn read_headers(
    count: cl_uint,
    programs: *const Raw,
    names: *const *const c_char,
) -> Result<Vec<(String, Vec<u8>)>> {
    // SAFETY: the lists and what they hold are the application's.
    unsafe {
        let programs = slice(programs, count, "headers")?;
        let names = slice(names, count, "headers' names")?;
        let read = |(&name, &program)| Ok((string(name), source_of(program)?));
        names.iter().zip(programs).map(read).collect()
    }
}

/// Has the driver check the options that are its own, on an empty source.
unsafe fn check_options(context: Id, device: Id, unit: &Unit) -> Result {
    let options = CString::new(unit.options()?.for_driver()).unwrap_or_default();
    if options.is_empty() {
        return Ok(());
    }
    let mut text = c" ".as_ptr();
    let device = device.raw();
    // SAFETY: the context and the device are alive, the strings end with a NUL, and there is no header or callback.
    unsafe {
        let empty = create!(clCreateProgramWithSource(
            context.raw(),
            1,
            &raw mut text,
            null()
        ))?;
        let empty = Owned::adopt(Kind::Program, empty);
        let (devices, options) = (&raw const device, options.as_ptr());
        call!(clCompileProgram(
            empty.raw(),
            1,
            devices,
            options,
            0,
            null(),
            null_mut(),
            None,
            null_mut()
        ))
    }
}

/// `clCompileProgram`.
pub unsafe fn compile(
    handle: Raw,
    count: cl_uint,
    devices: *const Raw,
    options: *const c_char,
    header_count: cl_uint,
    headers: *const Raw,
    header_names: *mut *const c_char,
    notify: Notify,
    data: *mut c_void,
) -> Result {
    // SAFETY: the arguments are the application's.
    let by_driver = || unsafe {
        call!(clCompileProgram(
            handle,
            count,
            devices,
            options,
            header_count,
            headers,
            header_names,
            notify,
            data
        ))
    };
    let Some(program) = PROGRAMS.get(handle) else {
        return by_driver();
    };
    let callback = Callback::new(notify, data)?;
    // SAFETY: the arguments are the application's.
    let (chosen, options) = unsafe {
        (
            chosen_devices(&program.devices, count, devices)?,
            string(options),
        )
    };
    // SAFETY: as above.
    let headers = unsafe { read_headers(header_count, headers, header_names) }?;
    if program.origin != Origin::Source {
        fail!(
            CL_INVALID_OPERATION,
            "only a program that was made from source can be compiled"
        );
    }
    let building = program.start_building()?;
    // SAFETY: the program is alive.
    let unit = Unit::new(unsafe { source_of(handle) }?, &options, headers);
    // SAFETY: the program keeps its context and its devices alive.
    let read = |&device: &Id| unsafe {
        let mut compiler = compiler_for(program.context, device)?;
        Ok(survey(&mut compiler, device, &unit, false)?.0)
    };
    let surveys: Vec<Result<Survey>> = chosen.iter().map(read).collect();
    let is_ours = |survey: &Result<Survey>| match survey {
        Ok(survey) => is_forced() || matches!(survey.need, Need::Translation | Need::Tables),
        Err(_) => unit.names_the_layer(),
    };
    if !surveys.iter().any(is_ours) && !program.has_other_builds(&chosen) {
        let old = std::mem::take(&mut program.state.lock().units);
        program.take_builds();
        let others = old
            .into_iter()
            .filter(|(device, _)| !chosen.contains(device));
        let kept = chosen.iter().zip(&surveys).filter_map(|(&device, survey)| {
            Some((
                device,
                vec![Arc::new(unit.with_files(&survey.as_ref().ok()?.files))],
            ))
        });
        program.state.lock().units = others.chain(kept).collect();
        drop(building);
        return by_driver();
    }
    let mut surveys = surveys.into_iter();
    let outcome = program.make_builds(&chosen, &options, |device| {
        // SAFETY: as above.
        unsafe { check_options(program.context, device, &unit) }?;
        let survey = surveys.next().unwrap_or_else(|| read(&device))?;
        if !survey.errors.is_empty() {
            fail!(
                CL_COMPILE_PROGRAM_FAILURE,
                "{}",
                log_of(&survey.errors).trim_end()
            );
        }
        let units = vec![Arc::new(unit.with_files(&survey.files))];
        Ok((
            Product::Units(units, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT),
            String::new(),
        ))
    });
    drop(building);
    // SAFETY: the program is the application's.
    unsafe { callback.call(handle) };
    outcome.map_err(|error| match error.code {
        CL_INVALID_BUILD_OPTIONS => Error::new(CL_INVALID_COMPILER_OPTIONS, error.message),
        _ => error,
    })
}

/// The units that a program has for a device, if it has been compiled and they are known.
unsafe fn units_of(input: Raw, device: Id) -> Option<Vec<Arc<Unit>>> {
    let program = PROGRAMS.get(input)?;
    // SAFETY: the device is alive.
    let Some(build) = (unsafe { program.build_for(device.raw()) }) else {
        let state = program.state.lock();
        return Some(
            state
                .units
                .iter()
                .find(|(own, _)| *own == device)?
                .1
                .clone(),
        );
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

/// Those of all the inputs, in order.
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
    let (programs, text) = unsafe { (slice(inputs, input_count, "programs")?, string(options)) };
    let is_library = text
        .split_whitespace()
        .any(|word| word == "-create-library");
    if !programs
        .iter()
        .any(|&input| Program::translated(input).is_some())
    {
        let mut status = CL_SUCCESS;
        // SAFETY: the arguments are the application's, and what the driver returns is alive.
        unsafe {
            let link = entry!(clLinkProgram)?;
            *linked = link(
                context,
                count,
                devices,
                options,
                input_count,
                inputs,
                notify,
                data,
                &raw mut status,
            );
            check("clLinkProgram", status)?;
            return if is_library {
                keep_library(*linked, context, programs)
            } else {
                Ok(())
            };
        }
    }
    let callback = Callback::new(notify, data)?;
    if let Some(word) = text
        .split_whitespace()
        .find(|word| !LINK_OPTIONS.contains(word))
    {
        fail!(
            CL_INVALID_LINKER_OPTIONS,
            "`{word}` is not an option of a link"
        );
    }
    if programs.iter().any(|input| input.is_null()) {
        fail!(CL_INVALID_PROGRAM, "an input of the link is null");
    }
    // SAFETY: the arguments are the application's, and its context keeps the devices alive.
    unsafe {
        let all: Vec<Id> = list!(clGetContextInfo(context, CL_CONTEXT_DEVICES))?;
        let chosen = chosen_devices(&all, count, devices)?;
        // A device for which nothing has been compiled gets no link.
        let is_compiled = |&device: &Id| programs.iter().any(|&it| units_of(it, device).is_some());
        let mut wanted: Vec<_> = chosen.iter().copied().filter(is_compiled).collect();
        if wanted.is_empty() {
            wanted.clone_from(&chosen);
        }
        for &device in &wanted {
            all_units(programs, device)?;
        }
        let program = Program::stand_in(context, chosen, Origin::Link)?;
        *linked = program.handle.raw();
        let outcome = program.make_builds(&wanted, &text, |device| {
            let units = all_units(programs, device)?;
            if is_library {
                return Ok((
                    Product::Units(units, CL_PROGRAM_BINARY_TYPE_LIBRARY),
                    String::new(),
                ));
            }
            let (executable, log) = Executable::translate(program.context, device, &units)?;
            Ok((Product::Executable(executable), log))
        });
        callback.call(*linked);
        outcome.map_err(|error| match error.code {
            CL_BUILD_PROGRAM_FAILURE | CL_INVALID_BUILD_OPTIONS => {
                Error::new(CL_LINK_PROGRAM_FAILURE, error.message)
            }
            _ => error,
        })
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
        Program::register(library, context, devices, Origin::Link)
            .state
            .lock()
            .units = units;
    }
    Ok(())
}
