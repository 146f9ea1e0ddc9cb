//! `clBuildProgram`.

use std::ffi::{c_char, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

use opencl_sys::*;
use symbols_source::Need;

use super::executable::{Executable, compiler_for};
use super::need::{is_forced, survey};
use super::unit::{Unit, source_of};
use super::{
    Build, Callback, Contents, Notify, Origin, PROGRAMS, Product, Program, chosen_devices,
};
use crate::device::has_own_variables;
use crate::driver::{Id, Raw, call, string};
use crate::error::{Error, Result, fail};

/// Who builds a source.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    Driver,
    /// The driver, though that choice rests on assumed macros or on what other units will be. If the driver refuses the
    /// source, the choice is made again.
    DriverFirst,
    /// The translator, though the driver might manage too. It gets the source if the translator cannot take it.
    TranslatorFirst,
    Translator,
}

/// Whether the driver has failed because of the source itself. Some give a build's code for a compilation.
pub fn is_refusal(error: &Error) -> bool {
    matches!(
        error.code,
        CL_BUILD_PROGRAM_FAILURE | CL_COMPILE_PROGRAM_FAILURE
    )
}

/// The route that suits all the devices.
unsafe fn route(program: &Program, devices: &[Id], unit: &Unit, may_assume: bool) -> Route {
    let of_device = |&device: &Id| {
        // SAFETY: the program keeps its context and its devices alive.
        let surveyed = unsafe {
            compiler_for(program.context, device)
                .and_then(|mut compiler| survey(&mut compiler, device, unit, may_assume))
        };
        match surveyed.map(|(survey, has_assumed)| (survey.need, has_assumed)) {
            // The options or the device are not for the translator.
            Err(_) if unit.names_the_layer() => Route::Translator,
            Err(_) => Route::Driver,
            Ok(_) if is_forced() => Route::Translator,
            Ok((Need::Nothing | Need::PointersAcrossUnits | Need::Unknown, false)) => Route::Driver,
            Ok((Need::Nothing | Need::PointersAcrossUnits | Need::Unknown, true)) => {
                Route::DriverFirst
            }
            Ok((Need::Tables, _)) => Route::TranslatorFirst,
            // SAFETY: as above.
            Ok(_) if unsafe { has_own_variables(device.raw()) } && !unit.names_the_layer() => {
                Route::TranslatorFirst
            }
            Ok((Need::Translation, _)) => Route::Translator,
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
    let callback = Callback::new(notify, data);
    let Some(program) = PROGRAMS.get(handle) else {
        return by_driver(Callback(notify, data));
    };
    let callback = callback?;
    // SAFETY: the arguments are the application's.
    let (chosen, options) = unsafe {
        (
            chosen_devices(&program.devices, count, devices)?,
            string(options),
        )
    };
    let building = program.start_building()?;
    let outcome = match program.origin {
        Origin::Link => fail!(
            CL_INVALID_OPERATION,
            "a program that was linked cannot be built"
        ),
        // SAFETY: the devices are the program's.
        Origin::Binaries => unsafe { build_binaries(&program, &chosen, &options) },
        Origin::Source => {
            // SAFETY: the program is alive, and the devices are its own.
            let (unit, route) = unsafe {
                let unit = Arc::new(Unit::new(source_of(handle)?, &options, Vec::new()));
                if program.has_other_builds(&chosen) {
                    (unit, Route::Translator)
                } else {
                    (unit.clone(), route(&program, &chosen, &unit, true))
                }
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

/// Each build starts from the binary again, so that the symbols have their initial values.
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
