//! Runs a build: translation, the driver's compiler, and the program's own initial values.
//!
//! A build starts again with other options in two cases: the translation finds that it needs a newer version of OpenCL C, or
//! the driver refuses a text whose tables were lifted only for speed.

use symbols_source::layout::Type;
use symbols_source::{
    Apart, Host, KernelPlan, Options, Preferred, Request, Source, Stage, Translation, translate,
    without_line_directives,
};

use super::initializer::evaluate_on_device;
use super::probe::Prober;
use super::progress::Reporter;
use super::target::Target;
use crate::driver::RegisterLimits;
use crate::error::not_found;
use crate::launch::{Code, Text, Variant};
use crate::place::registry;
use crate::{Error, Result};

/// What a program is built from.
#[derive(Clone)]
pub struct Inputs {
    pub source: Source,
    pub linked: Vec<Source>,
    /// The settings of each unit, if they were compiled apart.
    pub apart: Vec<Apart>,
    pub headers: Vec<Source>,
    /// Indices into the catalog's symbols.
    pub symbols: Vec<usize>,
    pub types: Vec<Type>,
    /// The symbols that hide any others of their names.
    pub preferred_symbols: Vec<usize>,
    /// The types that hide any others of their names.
    pub preferred_types: Vec<Type>,
}

pub struct Job<'a, 'r> {
    pub target: Target<'a>,
    pub inputs: &'a Inputs,
    pub reporter: &'a Reporter<'r>,
}

/// What the driver has accepted.
pub struct Compiled {
    pub code: Code,
    /// The translation, without its text and its template, which have gone into `code`.
    pub translation: Translation,
    /// The options, with any that the build has added.
    pub options: Options,
}

pub fn with_option(options: Options, option: &str) -> Result<Options> {
    options
        .with(option)
        .map_err(|error| Error::build(vec![error]))
}

impl Job<'_, '_> {
    /// Translates and builds, whatever the cache has.
    pub fn compile_anew(&self, options: Options) -> Result<Compiled> {
        let options = self.options_for_sources(options);
        let mut translation = self.translate(&options)?;
        if options.standard().is_none() && needs_newer_language(&translation) {
            return self.compile_anew(self.with_newer_language(options)?);
        }
        check_passed_names(&options, &translation)?;
        let text = self.take_text(&mut translation, &options);
        self.reporter.report(Stage::Compiling, 0.0);

        // What a runtime gives a program with regions has nearly always been moved into one, and so needs offsets.
        if translation.has_regions && options.host() == Host::Runtime {
            let shifted = text.with_offsets();
            let built = shifted.build(self.target.context)?;
            if let Some(first) = built.variant {
                let log = self.plain_log(&text, &built.log, true)?;
                add_warnings(&mut translation, &text, &log);
                return self.finish(shifted, first, translation, options);
            }
        }

        let mut built = text.build(self.target.context)?;
        if options.has(Options::DEBUG) {
            built.log = self.plain_log(&text, &built.log, built.variant.is_some())?;
        }
        match built.variant {
            Some(first) => {
                add_warnings(&mut translation, &text, &built.log);
                self.finish(text, first, translation, options)
            }
            // Lifting was only for speed, so it must not be what stops the build.
            None if translation.is_lifted_by_choice => {
                self.compile_anew(with_option(options, Options::KEEP_CONSTANTS)?)
            }
            None => Err(Error::build(translation.map.errors(&text.text, &built.log))),
        }
    }

    /// Adds the options that follow from the languages of the program's files.
    pub fn options_for_sources(&self, options: Options) -> Options {
        let sources = self.inputs.linked.iter().chain([&self.inputs.source]);
        options.for_sources(sources)
    }

    /// Asks for the device's newest OpenCL C. That changes the driver's macros, so the source must be translated again.
    fn with_newer_language(&self, options: Options) -> Result<Options> {
        let device = &self.target.context.device;
        let standard = if device.version.starts_with("OpenCL 2.") {
            "-cl-std=CL2.0"
        } else {
            "-cl-std=CL3.0"
        };
        let options = options
            .raised(standard)
            .map_err(|error| Error::build(vec![error]))?;
        if device.profile.refuses_uniform_option {
            return Ok(options);
        }
        // The newer language would by itself allow groups of unequal sizes.
        with_option(options, "-cl-uniform-work-group-size")
    }

    /// Moves the text out of the translation, and adds what else the driver needs to build it.
    fn take_text(&self, translation: &mut Translation, options: &Options) -> Text {
        let mut driver_options = options.for_driver();
        let is_fast = options.has("-cl-fast-relaxed-math") || options.nvcc().is_fast;
        if translation.divides_exactly && self.target.context.device.can_round_correctly && !is_fast
        {
            driver_options += " -cl-fp32-correctly-rounded-divide-sqrt";
        }
        Text {
            text: std::mem::take(&mut translation.text),
            shift: std::mem::take(&mut translation.shift),
            options: driver_options,
            registers: RegisterLimits::new(&translation.kernels),
            offsets: None,
        }
    }

    /// The driver's messages about `text`, given the `log` of a form of it that has offsets or `#line`s. The source map knows only
    /// the plain text, so if there are any messages, that is built once more.
    fn plain_log(&self, text: &Text, log: &str, is_built: bool) -> Result<String> {
        if is_built && !log.contains("warning: ") {
            return Ok(String::new());
        }
        let plain = without_line_directives(&text.text);
        Ok(self.target.context.build(&plain, &text.options)?.log)
    }

    pub fn request<'s>(&'s self, options: &'s Options) -> Request<'s> {
        let inputs = self.inputs;
        Request {
            source: &inputs.source,
            linked: &inputs.linked,
            apart: &inputs.apart,
            headers: &inputs.headers,
            options,
            catalog: &registry().catalog,
            symbols: &inputs.symbols,
            types: &inputs.types,
            preferred: Preferred {
                symbols: &inputs.preferred_symbols,
                types: &inputs.preferred_types,
            },
            device: self.target.device,
        }
    }

    pub fn translate(&self, options: &Options) -> Result<Translation> {
        let request = self.request(options);
        let mut prober = Prober::new(self.target, self.reporter, options.for_driver());
        let translation = translate(&request, &mut prober);
        // If the driver failed during a probe, that is the cause, and not the source.
        translation.map_err(|errors| prober.failure.unwrap_or_else(|| Error::build(errors)))
    }

    fn finish(
        &self,
        text: Text,
        first: Variant,
        mut translation: Translation,
        options: Options,
    ) -> Result<Compiled> {
        let code = Code::new(text, first, translation.template.take());
        evaluate_on_device(
            self.target.context,
            &code.first().program,
            &translation.initializer,
            &mut translation.slots,
        )?;
        Ok(Compiled {
            code,
            translation,
            options,
        })
    }
}

/// The default language has no `read_write` images, and no fence for the whole device.
fn needs_newer_language(translation: &Translation) -> bool {
    translation.has_device_fence
        || translation
            .kernels
            .iter()
            .any(KernelPlan::has_read_write_image)
}

/// Checks that each name that was given to `ProgramBuilder::passing` is a symbol's.
fn check_passed_names(options: &Options, translation: &Translation) -> Result<()> {
    let own = translation.slots.iter().map(|own| &own.slot);
    let slots = registry().catalog.slots.iter().chain(own);
    let known = slots.map(|slot| slot.name.as_str());
    for name in options.passed_names() {
        if !known.clone().any(|other| other == name) {
            return Err(not_found("symbol", name, known));
        }
    }
    Ok(())
}

fn add_warnings(translation: &mut Translation, text: &Text, log: &str) {
    let warnings = translation.map.diagnostics(&text.text, log);
    translation.warnings.extend(warnings);
}
