//! The build without a runtime, and the checks of a launch. They are all that `symbols-opencl`, the loader layer, uses of this crate.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Arc;

use parking_lot::Mutex;
use symbols_source::{Apart, Driver, Options, Source, Translation};

pub use super::cached::is_checking_all;
use super::job::{Compiled, Inputs, Job};
use super::probe::Prober;
use super::progress::Reporter;
use super::target::Target;
pub use super::templates::{fingerprint, is_kernel_named, is_template_named};
pub use super::warnings::Warnings;
use super::{cached, templates};
pub use crate::cache::sealed;
use crate::driver::{self, Context, MacroCache};
pub use crate::driver::{Profile, binary_of, call_through, pixel_suffix};
pub use crate::launch::GroupLimit;
use crate::{Device, Error, ErrorKind, Result};

/// Translates and builds for one device of an application's context.
pub struct Compiler {
    context: Arc<Context>,
    device: Device,
    macros: Arc<MacroCache>,
}

/// A translation that the driver has built.
pub struct Built {
    /// The `cl_program`. The receiver owns a reference to it.
    pub program: *mut c_void,
    /// The translation. Its initial values are complete, and its text is gone.
    pub translation: Translation,
    /// The options, with any that the build has added.
    pub options: Options,
    /// The options that the driver was given.
    pub driver_options: String,
}

impl Compiler {
    /// # Safety
    ///
    /// `context` must be a live `cl_context`, and `device` one of its devices.
    pub unsafe fn new(context: *mut c_void, device: *mut c_void) -> Result<Self> {
        static MACROS: Mutex<BTreeMap<String, Arc<MacroCache>>> = Mutex::new(BTreeMap::new());
        // SAFETY: the caller's promise.
        let context = unsafe { Context::retain(context, device) }?;
        if let Some(defect) = context.device.defect {
            return Err(Error::limit(format!("the device cannot be used: {defect}")));
        }
        let device = Device::new(context.device.clone());
        let macros = MACROS.lock().entry(device.to_string()).or_default().clone();
        Ok(Self {
            context: Arc::new(context),
            device,
            macros,
        })
    }

    /// Whether programs can be translated for a device.
    ///
    /// # Safety
    ///
    /// `device` must be a live `cl_device_id`.
    pub unsafe fn supports(device: *mut c_void) -> bool {
        // SAFETY: the caller's promise.
        unsafe { driver::Device::query(device) }.is_ok_and(|device| device.defect.is_none())
    }

    /// The device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// What is special about its driver.
    pub fn profile(&self) -> Profile {
        self.context.device.profile
    }

    /// What the translator is told of the device.
    pub fn limits(&mut self) -> &mut symbols_source::Device {
        &mut self.device.0.for_translator
    }

    fn target(&self) -> Target<'_> {
        Target {
            context: &self.context,
            device: self.device.for_translator(),
            macros: &self.macros,
        }
    }

    /// Lends out the driver's preprocessor, as it is with these options.
    pub fn with_driver<T>(&self, options: &Options, ask: impl FnOnce(&mut dyn Driver) -> T) -> T {
        let reporter = Reporter::default();
        ask(&mut Prober::new(
            self.target(),
            &reporter,
            options.for_driver(),
        ))
    }

    /// Builds one program from these units, of which there is at least one.
    pub fn build(&self, units: &[(Source, Apart)], options: Options) -> Result<Built> {
        self.run(units, |job| cached::compile(job, options))
    }

    /// Builds what [`binary_of`] has given, with the first build's [`Built::driver_options`]. The receiver owns a reference to
    /// the `cl_program`.
    pub fn build_binary(&self, binary: &[u8], driver_options: &str) -> Result<*mut c_void> {
        let build = self.context.build_binary(binary, driver_options)?;
        let Some(program) = build.program else {
            let message = format!("the driver cannot build its own binary: {}", build.log);
            return Err(Error::new(ErrorKind::Build, message));
        };
        program.share()
    }

    /// Builds the program again with an instantiation of a kernel template, and returns that kernel's position too.
    /// `slots` is the [`fingerprint`] of the first build.
    pub fn build_instantiation(
        &self,
        units: &[(Source, Apart)],
        options: Options,
        name: &str,
        slots: u64,
    ) -> Result<(Built, usize)> {
        let mut position = 0;
        let built = self.run(units, |job| {
            let (compiled, positions) =
                templates::compile_instantiations(job, options, vec![name.to_owned()], slots)?;
            position = positions[0];
            Ok(compiled)
        })?;
        Ok((built, position))
    }

    fn run(
        &self,
        units: &[(Source, Apart)],
        compile: impl FnOnce(&Job<'_, '_>) -> Result<Compiled>,
    ) -> Result<Built> {
        let (mut linked, apart): (Vec<_>, Vec<_>) = units.iter().cloned().unzip();
        let inputs = Inputs {
            source: linked.remove(0),
            linked,
            apart,
            headers: Vec::new(),
            symbols: Vec::new(),
            types: Vec::new(),
            preferred_symbols: Vec::new(),
            preferred_types: Vec::new(),
        };
        let compiled = compile(&Job {
            target: self.target(),
            inputs: &inputs,
            reporter: &Reporter::default(),
        })?;
        Ok(Built {
            program: compiled.code.first().program.share()?,
            translation: compiled.translation,
            options: compiled.options,
            driver_options: compiled.code.text.options,
        })
    }
}
