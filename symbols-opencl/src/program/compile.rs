//! `clCompileProgram`.
//!
//! The translator needs a whole program, since hidden parameters and address spaces cross from one unit to another. So
//! compiling a unit that needs it only reads the unit and keeps it for the link. A unit that needs nothing is compiled by
//! the driver, and is kept as well, in case it meets one of the others.

use std::ffi::{CString, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::Arc;

use opencl_sys::*;
use symbols_source::{Need, Survey};

use super::executable::{compiler_for, log_of};
use super::need::{Route, is_forced, is_refusal, survey};
use super::{Callback, Notify, Origin, PROGRAMS, Product, Program, chosen_devices};
use crate::driver::{Id, Kind, Owned, Raw, call, create, slice, string};
use crate::error::{Error, Result, fail};
use crate::unit::{Unit, source_of};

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
        call!(clCompileProgram(
            empty.raw(),
            1,
            &raw const device,
            options.as_ptr(),
            0,
            null(),
            null_mut(),
            None,
            null_mut()
        ))
    }
}

fn route(unit: &Unit, survey: &Result<Survey>) -> Route {
    match survey.as_ref().map(|it| it.need) {
        Err(_) if unit.names_the_layer() => Route::Translator,
        Err(_) => Route::Driver,
        Ok(_) if is_forced() => Route::Translator,
        Ok(Need::Translation | Need::Tables) => Route::Translator,
        Ok(Need::PointersAcrossUnits) => Route::DriverFirst,
        Ok(Need::Nothing | Need::Unknown) => Route::Driver,
    }
}

impl Program {
    /// Reads the unit for each of these devices, which must be the program's.
    unsafe fn survey_each(&self, devices: &[Id], unit: &Unit) -> Vec<(Id, Result<Survey>)> {
        // SAFETY: the program keeps its context and its devices alive.
        let read = |device: Id| unsafe {
            let mut compiler = compiler_for(self.context, device)?;
            Ok(survey(&mut compiler, device, unit, false)?.survey)
        };
        devices.iter().map(|&it| (it, read(it))).collect()
    }

    /// Lets the driver answer for the program, and keeps the unit as each device's survey has read it.
    fn leave_to_driver(&self, unit: &Unit, surveys: &[(Id, Result<Survey>)]) {
        let mut units = std::mem::take(&mut self.state.lock().units);
        self.take_builds();
        for (device, survey) in surveys {
            units.remove(device);
            if let Ok(survey) = survey {
                units.insert(*device, vec![Arc::new(unit.with_files(&survey.files))]);
            }
        }
        self.state.lock().units = units;
    }

    /// Keeps a unit for the link in which it is translated. The device must be one of the program's.
    unsafe fn keep(&self, device: Id, unit: &Unit, survey: &Result<Survey>) -> Result<Product> {
        // SAFETY: the program keeps its context and its devices alive.
        unsafe { check_options(self.context, device, unit) }?;
        let survey = survey.as_ref().map_err(Error::clone)?;
        if !survey.errors.is_empty() {
            fail!(
                CL_COMPILE_PROGRAM_FAILURE,
                "{}",
                log_of(&survey.errors).trim_end()
            );
        }
        let units = vec![Arc::new(unit.with_files(&survey.files))];
        Ok(Product::Units(
            units,
            CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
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
    let by_driver = |Callback(notify, data)| unsafe {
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
        return by_driver(Callback(notify, data));
    };
    let callback = Callback::new(notify, data)?;
    // SAFETY: the arguments are the application's.
    let chosen = unsafe { chosen_devices(&program.devices, count, devices) }?;
    // SAFETY: as above.
    let options = unsafe { string(options) };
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
    // SAFETY: the devices are the program's.
    let surveys = unsafe { program.survey_each(&chosen, &unit) };
    let routes = surveys.iter().map(|(_, survey)| route(&unit, survey));
    let route = match routes.max() {
        Some(route) if !program.has_other_builds(&chosen) => route,
        _ => Route::Translator,
    };
    let by_layer = || {
        program.make_builds(&chosen, &options, |position, device| {
            // SAFETY: the device is one of the program's.
            let product = unsafe { program.keep(device, &unit, &surveys[position].1) }?;
            Ok((product, String::new()))
        })
    };
    let outcome = match route {
        Route::Driver => {
            program.leave_to_driver(&unit, &surveys);
            drop(building);
            return by_driver(callback);
        }
        Route::DriverFirst => {
            program.leave_to_driver(&unit, &surveys);
            match by_driver(Callback(None, null_mut())) {
                Err(error) if is_refusal(&error) => by_layer(),
                outcome => outcome,
            }
        }
        Route::TranslatorFirst | Route::Translator => by_layer(),
    };
    drop(building);
    // SAFETY: the program is the application's.
    unsafe { callback.call(handle) };
    outcome.map_err(|error| match error.code {
        CL_INVALID_BUILD_OPTIONS => Error::new(CL_INVALID_COMPILER_OPTIONS, error.message),
        _ => error,
    })
}
