//! Decides whether a unit goes to the translator or to the driver.
//!
//! That takes reading the unit, and reading it takes the driver's macros. Asking for one costs a small build, which
//! would double the time of an untouched program that has an include guard. So in OpenCL C 1.x, a name that is not the
//! driver's to define is first *assumed* to be undefined, and an extension's macro to follow the device's list. A wrong
//! assumption does no harm there: the driver refuses whatever needs translating, and the unit is then read exactly.
//! From OpenCL C 2.0 on a driver may accept a variable that it cannot keep, so nothing is assumed.

use opencl_sys::{CL_BUILD_PROGRAM_FAILURE, CL_COMPILE_PROGRAM_FAILURE};
use symbols_runtime::__layer::{Compiler, is_checking_all};
use symbols_runtime::Device;
use symbols_source::{Catalog, Driver, DriverMacros, Host, Preferred, Probe, Request, Survey};

use crate::driver::Id;
use crate::error::{Error, Result};
use crate::unit::{OWN_MACROS, Unit};

/// Who builds a source. Where devices differ, the last of their routes in this order is taken.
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

/// Whether the environment asks for every program to be translated, as checking them takes.
pub fn is_forced() -> bool {
    is_checking_all()
        || std::env::var_os("SYMBOLS_FORCE_TRANSLATION")
            .is_some_and(|value| !value.is_empty() && value != "0")
}

/// A driver that is asked only what cannot be assumed.
struct Assuming<'a> {
    driver: &'a mut dyn Driver,
    device: &'a Device,
    may_assume: bool,
    /// The assumptions and the driver's answers, once there is an assumption.
    answers: Option<DriverMacros>,
}

impl Assuming<'_> {
    /// The expansion that the driver is likely to have for a name, if there is a likely one.
    fn assume(&self, name: &str) -> Option<Option<String>> {
        if !self.may_assume {
            return None;
        }
        if name.starts_with("cl_") {
            return Some(self.device.has_extension(name).then(|| "1".to_owned()));
        }
        symbols_source::reserved(name).is_none().then_some(None)
    }
}

impl Driver for Assuming<'_> {
    fn macros(&self) -> &DriverMacros {
        self.answers
            .as_ref()
            .unwrap_or_else(|| self.driver.macros())
    }

    /// Only the first question is sure to matter, so the driver is not asked while that one can be assumed.
    fn ask(&mut self, Probe(questions): Probe<'_>) -> std::result::Result<(), String> {
        let assumed: DriverMacros = questions
            .iter()
            .filter_map(|name| Some((name.clone(), self.assume(name)?)))
            .collect();
        if assumed.contains_key(&questions[0]) {
            let known = self
                .answers
                .get_or_insert_with(|| self.driver.macros().clone());
            known.extend(assumed);
            return Ok(());
        }
        self.driver.ask(Probe(questions))?;
        if let Some(known) = &mut self.answers {
            known.extend(self.driver.macros().clone());
        }
        Ok(())
    }
}

/// What reading a unit has found.
pub struct Reading {
    pub survey: Survey,
    /// Whether the survey rests on a macro that the driver was not asked for.
    pub has_assumed: bool,
}

/// Reads a unit for a live device. Macros are assumed only if `may_assume` allows it.
pub unsafe fn survey(
    compiler: &mut Compiler,
    device: Id,
    unit: &Unit,
    may_assume: bool,
) -> Result<Reading> {
    // SAFETY: the device is alive.
    let (source, apart) = unsafe { unit.for_translator("<source>", device) }?;
    let options = apart.options.for_host(Host::Layer {
        passes_copies: false,
    });
    let has_variables = options.version().number() >= 200;
    let limits = compiler.limits().clone();
    let request = Request {
        source: &source,
        linked: &[],
        apart: &[],
        headers: &apart.headers,
        options: &options,
        catalog: &Catalog::default(),
        symbols: &[],
        types: &[],
        preferred: Preferred::default(),
        device: &limits,
    };
    let own_macros = if has_variables { &OWN_MACROS[..] } else { &[] };
    Ok(compiler.with_driver(&options, |driver| {
        let mut driver = Assuming {
            driver,
            device: compiler.device(),
            may_assume: may_assume && !has_variables,
            answers: None,
        };
        let survey = symbols_source::survey(&request, own_macros, &mut driver);
        Reading {
            survey,
            has_assumed: driver.answers.is_some(),
        }
    }))
}
