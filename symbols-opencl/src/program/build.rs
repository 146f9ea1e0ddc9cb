//! `clBuildProgram`.

use std::ffi::{c_char, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

use opencl_sys::*;
use symbols_source::Need;

use super::executable::{Executable, compiler_for};
use super::need::{Route, is_forced, is_refusal, survey};
use super::{
    Build, Callback, Contents, Notify, Origin, PROGRAMS, Product, Program, chosen_devices,
};
use crate::device::has_own_variables;
use crate::driver::{Id, Raw, call, string};
use crate::error::{Error, Result, fail};
use crate::unit::{Unit, source_of};

/// The route that suits all the devices.
unsafe fn route(program: &Program, devices: &[Id], unit: &Unit, may_assume: bool) -> Route {
    let of_device = |&device: &Id| {
        // SAFETY: the program keeps its context and its devices alive.
        let surveyed = unsafe {
            compiler_for(program.context, device)
                .and_then(|mut compiler| survey(&mut compiler, device, unit, may_assume))
        };
        let Ok(reading) = surveyed else {
            // The options or the device are not for the translator.
            return if unit.names_the_layer() {
                Route::Translator
            } else {
                Route::Driver
            };
        };
        if is_forced() {
            return Route::Translator;
        }
        match reading.survey.need {
            Need::Nothing | Need::PointersAcrossUnits | Need::Unknown => {
                if reading.has_assumed {
                    Route::DriverFirst
                } else {
                    Route::Driver
                }
            }
            Need::Tables => Route::TranslatorFirst,
            Need::Translation => {
                // SAFETY: the program keeps its devices alive.
                let driver_may_manage = unsafe { has_own_variables(device.raw()) };
                if driver_may_manage && !unit.names_the_layer() {
                    Route::TranslatorFirst
                } else {
                    Route::Translator
                }
            }
        }
    };
    devices.iter().map(of_device).max().unwrap_or(Route::Driver)
}

impl Program {
    /// Records what `make` gives for each device and its position: a product and its log, or an error, whose words are
    /// then the log. Returns the first error.
    pub(super) fn make_builds(
        &self,
        devices: &[Id],
        options: &str,
        mut make: impl FnMut(usize, Id) -> Result<(Product, String)>,
    ) -> Result {
        let mut outcome = Ok(());
        for (position, &device) in devices.iter().enumerate() {
            let (product, log) = make(position, device).unwrap_or_else(|error: Error| {
                let log = format!("{}\n", error.message);
                if outcome.is_ok() {
                    outcome = Err(error);
                }
                (Product::Failure, log)
            });
            self.set_build(Build::new(device, options, log, product));
        }
        outcome
    }
}

/// `clBuildProgram`.
pub unsafe fn build(
    handle: Raw,
    count: cl_uint,
    devices: *const Raw,
    options: *const c_char,
    notify: Notify,
    data: *mut c_void,
) -> Result {
    // SAFETY: the arguments are the application's.
    let by_driver = |Callback(notify, data)| unsafe {
        call!(clBuildProgram(
            handle, count, devices, options, notify, data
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
    let building = program.start_building()?;
    let outcome = match program.origin {
        Origin::Link => fail!(
            CL_INVALID_OPERATION,
            "a program that was linked cannot be built"
        ),
        // SAFETY: the devices are the program's.
        Origin::Binaries => unsafe { build_binaries(&program, &chosen, &options) },
        Origin::Source => {
            // SAFETY: the program is alive.
            let text = unsafe { source_of(handle) }?;
            let unit = Arc::new(Unit::new(text, &options, Vec::new()));
            let route = if program.has_other_builds(&chosen) {
                Route::Translator
            } else {
                // SAFETY: the devices are the program's.
                unsafe { route(&program, &chosen, &unit, true) }
            };
            if route == Route::Driver {
                program.take_builds();
                drop((building, unit));
                return by_driver(callback);
            }
            let by_driver = || by_driver(Callback(None, null_mut()));
            // SAFETY: as above.
            unsafe { build_source(&program, &chosen, &options, unit, route, by_driver) }
        }
    };
    drop(building);
    // SAFETY: the program is the application's.
    unsafe { callback.call(handle) };
    outcome
}

/// Builds a source by the route `first`, and by the other one if `first` allows that after a failure.
unsafe fn build_source(
    program: &Program,
    devices: &[Id],
    options: &str,
    unit: Arc<Unit>,
    first: Route,
    by_driver: impl Fn() -> Result,
) -> Result {
    if first == Route::DriverFirst {
        program.take_builds();
        let outcome = by_driver();
        let is_refused = outcome.as_ref().is_err_and(is_refusal);
        // SAFETY: the devices are the program's.
        if !is_refused || unsafe { route(program, devices, &unit, false) } == Route::Driver {
            return outcome;
        }
    }
    let units = [unit];
    let outcome = program.make_builds(devices, options, |_, device| {
        // SAFETY: the program keeps its context and its devices alive.
        let executable = unsafe { Executable::translate(program.context, device, &units) }?;
        Ok((Product::Executable(executable), String::new()))
    });
    if outcome.is_err() && first == Route::TranslatorFirst && by_driver().is_ok() {
        program.take_builds();
        return Ok(());
    }
    outcome
}

/// Builds a program that was made from binaries. Each build starts from the binary again,
/// so that the symbols have their initial values.
unsafe fn build_binaries(program: &Program, devices: &[Id], options: &str) -> Result {
    let mut sources = Vec::new();
    for device in devices {
        // SAFETY: the device is the program's.
        let build = unsafe { program.build_for(device.raw()) };
        let Some(contents) = build.map(|it| it.contents()).transpose()?.flatten() else {
            fail!(
                CL_INVALID_BINARY,
                "the program has no binary for a device of the list"
            );
        };
        sources.push(contents);
    }
    program.make_builds(devices, options, |position, device| {
        // SAFETY: the program keeps its context and its devices alive.
        let executable = unsafe {
            match &*sources[position] {
                Contents::Executable(saved) => Executable::load(program.context, device, saved)?,
                Contents::Units(units, _) => Executable::translate(program.context, device, units)?,
            }
        };
        Ok((Product::Executable(executable), String::new()))
    })
}
