//! Runs a build: translation, the driver's compiler, and the program's own initial values.

use std::sync::{Arc, OnceLock};

use symbols_source::layout::Type;
use symbols_source::{
    Apart, Host, KernelPlan, Options, Preferred, Request, Shifted, Source, Stage, Translation,
    as_written, shift, translate, without_line_directives,
};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::globals::evaluate_on_device;
use super::probe::Prober;
use super::progress::Reporter;
use super::templates::Templates;
use super::warnings::Warnings;
use super::{Built, Entry, Program, cached};
use crate::driver::{Context, MacroCache, RegisterLimits};
use crate::error::not_found;
use crate::launch::{Code, Text, Variant, dump};
use crate::symbol::{Globals, registry};
use crate::{Error, Result, Runtime};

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
    /// Those of the two that hide any others of their names.
    pub preferred: (Vec<usize>, Vec<Type>),
}

/// What a program is built for.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub context: &'a Arc<Context>,
    pub device: &'a symbols_source::Device,
    pub macros: &'a MacroCache,
}

impl<'a> Target<'a> {
    pub fn of(runtime: &'a Runtime) -> Self {
        Self {
            context: runtime.context(),
            device: runtime.device().for_translator(),
            macros: &runtime.shared.macros,
        }
    }
}

pub struct Job<'a, 'r> {
    pub target: Target<'a>,
    pub inputs: &'a Inputs,
    pub reporter: &'a Reporter<'r>,
}

/// What the driver has accepted.
pub struct Compiled {
    pub code: Code,
    /// Without what has gone into the code.
    pub translation: Translation,
    /// With any that the build has added.
    pub options: Options,
}

fn with(options: Options, more: &str) -> Result<Options> {
    options
        .with(more)
        .map_err(|error| Error::build(vec![error]))
}

/// Whether the environment asks for checks in every build.
pub fn is_checking_all() -> bool {
    std::env::var_os("SYMBOLS_CHECK").is_some_and(|value| !value.is_empty() && value != "0")
}

impl Job<'_, '_> {
    pub fn compile(&self, mut options: Options) -> Result<Compiled> {
        if is_checking_all() && !options.has(Options::CHECK) {
            options = with(options, Options::CHECK)?;
        }
        self.reporter.report(Stage::Preprocessing, 0.0);
        cached::compile(self, options)
    }

    /// Translates and builds, whatever the cache has.
    pub fn compile_anew(&self, options: Options) -> Result<Compiled> {
        let sources = self.inputs.linked.iter().chain([&self.inputs.source]);
        let options = options.for_sources(sources);
        let mut translation = self.translate(&options)?;
        let needs_more = translation.has_device_fence
            || translation
                .kernels
                .iter()
                .any(KernelPlan::has_read_write_image);
        if options.standard().is_none() && needs_more {
            // The default language has no `read_write` images, and no fence for the whole device. The choice changes the
            // driver's macros, and would by itself allow groups of unequal sizes.
            let device = &self.target.context.device;
            let standard = if device.version.starts_with("OpenCL 2.") {
                "-cl-std=CL2.0"
            } else {
                "-cl-std=CL3.0"
            };
            let mut options = options
                .raised(standard)
                .map_err(|error| Error::build(vec![error]))?;
            if !device.profile.refuses_uniform_option {
                options = with(options, "-cl-uniform-work-group-size")?;
            }
            return self.compile_anew(options);
        }
        let known = registry()
            .catalog
            .slots
            .iter()
            .chain(translation.slots.iter().map(|own| &own.slot))
            .map(|slot| slot.name.as_str());
        if let Some(name) = options
            .passed_names()
            .find(|&name| !known.clone().any(|other| other == name))
        {
            return Err(not_found("symbol", name, known));
        }
        let (text, prefix) = (
            std::mem::take(&mut translation.text),
            translation.prefix.clone(),
        );
        let context = self.target.context;
        let is_exact = translation.divides_exactly
            && context.device.can_round_correctly
            && !options.has("-cl-fast-relaxed-math")
            && !options.nvcc().is_fast;
        let exact = if is_exact {
            " -cl-fp32-correctly-rounded-divide-sqrt"
        } else {
            ""
        };
        let text = Text {
            text,
            prefix,
            options: options.for_driver() + exact,
            registers: RegisterLimits::new(&translation.kernels),
        };
        self.reporter.report(Stage::Compiling, 0.0);
        // What a runtime gives such a program has nearly always been moved into a region.
        let takes_offsets = translation.has_regions && options.host() == Host::Runtime;
        if let Some(Ok(Shifted {
            text: shifted,
            kernels,
        })) = takes_offsets
            .then(|| shift(&text.text, &text.prefix, &text.options, self.target.device))
        {
            dump(&shifted)?;
            let build = text.build(context, &shifted)?;
            if let Some(program) = build.program {
                let log = self.plain_log(&text, &build.log, true)?;
                translation
                    .warnings
                    .extend(translation.map.diagnostics(&text.text, &log));
                let (text, first) = (
                    Text {
                        text: shifted,
                        ..text
                    },
                    Variant {
                        program,
                        offsets: Some(kernels),
                    },
                );
                return self.finish(text, first, translation, options);
            }
        }
        dump(&text.text)?;
        let mut build = text.build(context, &text.text)?;
        if options.has(Options::DEBUG) {
            build.log = self.plain_log(&text, &build.log, build.program.is_some())?;
        }
        match build.program {
            Some(program) => {
                translation
                    .warnings
                    .extend(translation.map.diagnostics(&text.text, &build.log));
                self.finish(
                    text,
                    Variant {
                        program,
                        offsets: None,
                    },
                    translation,
                    options,
                )
            }
            // Lifting was only for speed, so it must not be what stops the build.
            None if translation.is_lifted_by_choice => {
                self.compile_anew(with(options, Options::KEEP_CONSTANTS)?)
            }
            None => Err(Error::build(translation.map.errors(&text.text, &build.log))),
        }
    }

    /// The messages about the text as the map knows it, given the `log` of a form of it that has offsets or `#line`s.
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
                symbols: &inputs.preferred.0,
                types: &inputs.preferred.1,
            },
            device: self.target.device,
        }
    }

    fn translate(&self, options: &Options) -> Result<Translation> {
        let request = self.request(options);
        let mut prober = Prober::new(self.target, self.reporter, options.for_driver());
        translate(&request, &mut prober).map_err(|errors| {
            prober
                .failure
                .take()
                .unwrap_or_else(|| Error::build(errors))
        })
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

/// Builds a program, and gives the runtime its symbols.
pub fn build(
    runtime: &Runtime,
    inputs: Inputs,
    options: Options,
    reporter: Reporter<'_>,
) -> Result<Program> {
    let job = Job {
        target: Target::of(runtime),
        inputs: &inputs,
        reporter: &reporter,
    };
    let Compiled {
        code,
        translation,
        options,
    } = job.compile(options)?;
    let Translation {
        kernels,
        slots,
        rust_slots,
        table_names,
        warnings,
        skipped_headers,
        has_regions,
        templates,
        mut launched,
        ..
    } = translation;
    let mut kernel_names: Vec<_> = kernels.iter().map(|plan| as_written(&plan.name)).collect();
    launched.retain(|name| !kernel_names.contains(name));
    kernel_names.extend_from_slice(&launched);
    let own = slots
        .iter()
        .zip(registry().catalog.slots.len()..)
        .filter(|(own, _)| own.is_visible);
    let visible_slots = own.map(|(_, index)| index).chain(rust_slots).collect();
    let (globals, source) = (
        Globals::new(&runtime.shared.storage, &slots),
        inputs.source.clone(),
    );
    let templates =
        templates.map(|own| Templates::new(own, launched, inputs, options.clone(), &slots));
    if !slots.is_empty() {
        let has_symbols = slots.iter().any(|own| own.is_visible);
        let identity = if has_symbols {
            xxh3_64_with_seed(
                source.text().as_bytes(),
                xxh3_64(options.summary().as_bytes()),
            )
        } else {
            0
        };
        let recipe = globals.recipe(slots, source.name(), identity, has_regions);
        runtime.ordered(|storage, encoder| storage.add_program(encoder, globals.id, recipe))?;
    }
    let built = Built {
        visible_slots,
        globals,
        kernels: kernels
            .into_iter()
            .map(|plan| Entry {
                title: as_written(&plan.name),
                plan,
                kernel: OnceLock::new(),
            })
            .collect(),
        kernel_names,
        templates,
        runtime: runtime.clone(),
        code: Arc::new(code),
        directory: OnceLock::new(),
        table_names,
        warnings: Warnings::new(warnings),
        skipped_headers,
    };
    reporter.report(Stage::Done, 1.0);
    Ok(Program(Arc::new(built)))
}
