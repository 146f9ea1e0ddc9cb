//! A translated program on one device: what the driver has built, and the values of its symbols.

use std::sync::{Arc, OnceLock};

use opencl_sys::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use symbols_runtime::__layer::{
    Built, Compiler, Warnings, fingerprint, is_kernel_named, is_template_named,
};
use symbols_runtime::{Device, ErrorKind};
use symbols_source::{Diagnostic, Host, Options, nearest};

use super::code::{Code, SavedCode, program_of};
use crate::driver::Id;
use crate::error::{Error, Result};
use crate::listing::Listing;
use crate::plan::{Argument, Home, KernelPlan, Plan, Templates};
use crate::store::Store;
use crate::unit::{self, Unit};

pub struct Executable {
    pub plan: Arc<Plan>,
    pub device: Device,
    pub store: Store,
    listing: OnceLock<Listing>,
    code: Arc<Code>,
    /// The same kernels with small `constant` symbols among their arguments, if that is faster on the device.
    copying: Option<Arc<Code>>,
    /// The instantiations of kernel templates, by the names that they were asked for with.
    instantiations: Mutex<FxHashMap<String, Forms>>,
    /// The warnings of the build, and of the instantiations that have been built since.
    warnings: Warnings,
}

/// The one or two forms of a kernel.
#[derive(Clone)]
pub struct Forms {
    pub plain: Form,
    /// The form that takes copies of constants among its arguments, if there is one.
    pub copying: Option<Form>,
}

/// A kernel of one of the driver's programs.
#[derive(Clone)]
pub struct Form {
    pub code: Arc<Code>,
    /// The kernel's position among those of `code`.
    pub position: usize,
}

/// An executable as a binary holds it.
#[derive(Serialize, Deserialize)]
pub struct SavedExecutable {
    plan: Arc<Plan>,
    code: SavedCode,
    copying: Option<SavedCode>,
}

/// The text of a build log.
pub fn log_of(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|it| format!("{it}\n")).collect()
}

fn build_error(error: symbols_runtime::Error) -> Error {
    let code = match error.driver_code() {
        Some(code) if error.kind() == ErrorKind::Driver || code == CL_INVALID_BUILD_OPTIONS => code,
        _ => CL_BUILD_PROGRAM_FAILURE,
    };
    match error.diagnostics() {
        [] => Error::new(code, format!("error: {error}")),
        diagnostics => Error::new(code, log_of(diagnostics).trim_end()),
    }
}

/// Makes a compiler for a device. The context must be alive, and the device must be one of its own.
pub unsafe fn compiler_for(context: Id, device: Id) -> Result<Compiler> {
    // SAFETY: the caller's promise.
    let mut compiler =
        unsafe { Compiler::new(context.raw(), device.raw()) }.map_err(build_error)?;
    let limits = compiler.limits();
    match std::env::var("SYMBOLS_COPY_CONSTANTS").as_deref() {
        Ok("0") => limits.most_value_bytes = 0,
        Ok("1") => limits.most_value_bytes = limits.most_argument_bytes,
        _ => {}
    }
    Ok(compiler)
}

/// Builds the program again with copies of symbols among the arguments, if a table could gain from that. It is only for
/// speed, so a failure does not count.
fn build_copying(
    compiler: &mut Compiler,
    first: &Built,
    plan: &Plan,
    build: impl FnOnce(&Compiler, Options) -> Option<Built>,
) -> Option<Arc<Code>> {
    let most_bytes = compiler.limits().most_value_bytes;
    let could_gain = |slot: usize| {
        let symbol = &plan.symbols[slot];
        symbol.is_constant
            && matches!(symbol.home, Home::Shared { .. })
            && plan.types.is_array(symbol.ty)
            && symbol.size_bytes <= most_bytes
    };
    let mut uses = first.translation.kernels.iter().flat_map(|it| &it.uses);
    // A stored pointer could lead to a `constant` symbol, and a write through it would miss the copy.
    if first.translation.has_regions
        || !uses.any(|it| !it.is_divergent && !it.escapes && could_gain(it.slot))
    {
        return None;
    }
    let host = Host::Layer {
        passes_copies: true,
    };
    let built = build(compiler, first.options.clone().for_host(host))?;
    let code = Code::new(&built, program_of(&built), plan).ok()?;
    let mut hidden = code.kernels.iter().flat_map(|it| &it.hidden);
    let gains = hidden.any(|it| matches!(*it, Argument::Copy(slot) if could_gain(slot)));
    gains.then_some(code)
}

impl Executable {
    /// Translates and builds these units. The device must be one of the live context's.
    pub unsafe fn translate(context: Id, device: Id, units: &[Arc<Unit>]) -> Result<Arc<Self>> {
        // SAFETY: the caller's promise.
        let mut compiler = unsafe { compiler_for(context, device) }?;
        // SAFETY: as above.
        let (sources, options) = unsafe { unit::for_translator(units, device) }?;
        let mut built = compiler.build(&sources, options).map_err(build_error)?;
        let program = program_of(&built);
        let translation = &mut built.translation;
        let templates = translation
            .templates
            .take()
            .map(|(names, files)| Templates {
                names,
                units: units
                    .iter()
                    .map(|it| Arc::new(it.with_files(&files)))
                    .collect(),
                flags: built.options.flags().to_vec(),
                fingerprint: fingerprint(&translation.slots),
            });
        let plan = Arc::new(Plan::new(translation, templates)?);
        let code = Code::new(&built, program, &plan)?;
        let copying = build_copying(&mut compiler, &built, &plan, |it, options| {
            it.build(&sources, options).ok()
        });
        // SAFETY: as above.
        let executable = unsafe { Self::new(&mut compiler, context, device, plan, code, copying) }?;
        executable.warnings.add(&built.translation.warnings);
        Ok(executable)
    }

    /// Builds what a binary holds. The device must be one of the live context's.
    pub unsafe fn load(context: Id, device: Id, saved: &SavedExecutable) -> Result<Arc<Self>> {
        // SAFETY: the caller's promise.
        unsafe {
            let mut compiler = compiler_for(context, device)?;
            let code = Code::load(&compiler, &saved.code)?;
            let copying = saved.copying.as_ref().map(|it| Code::load(&compiler, it));
            Self::new(
                &mut compiler,
                context,
                device,
                saved.plan.clone(),
                code,
                copying.transpose()?,
            )
        }
    }

    unsafe fn new(
        compiler: &mut Compiler,
        context: Id,
        device: Id,
        plan: Arc<Plan>,
        code: Arc<Code>,
        copying: Option<Arc<Code>>,
    ) -> Result<Arc<Self>> {
        let keeps_copies = copying.is_some()
            || (plan.templates.is_some() && compiler.limits().most_value_bytes > 0);
        // SAFETY: the device is one of the live context's.
        let store = unsafe {
            Store::new(
                context,
                device,
                plan.clone(),
                compiler.profile(),
                keeps_copies,
            )
        }?;
        Ok(Arc::new(Self {
            plan,
            device: compiler.device().clone(),
            store,
            listing: OnceLock::new(),
            code,
            copying,
            instantiations: Mutex::default(),
            warnings: Warnings::new(Vec::new()),
        }))
    }

    pub fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| Listing::new(&self.plan))
    }

    pub fn save(&self) -> Result<SavedExecutable> {
        Ok(SavedExecutable {
            plan: self.plan.clone(),
            code: self.code.save()?,
            copying: self.copying.as_ref().map(|it| it.save()).transpose()?,
        })
    }

    /// The build log, which grows as instantiations of templates are built.
    pub fn log(&self) -> String {
        log_of(self.warnings.all())
    }

    /// The names of its kernels. Templates are not among them.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.code.kernels.iter().map(|it| it.title.as_str())
    }

    /// The kernel called `name`. An instantiation of a template is built first, with no lock held.
    pub fn kernel(&self, name: &str) -> Result<Forms> {
        let is_wanted = |it: &Arc<KernelPlan>| is_kernel_named(&it.title, name);
        if let Some(position) = self.code.kernels.iter().position(is_wanted) {
            return Ok(Forms::new(
                self.code.clone(),
                self.copying.clone(),
                position,
            ));
        }
        let templates = self.plan.templates.as_ref();
        let Some(templates) = templates.filter(|it| is_template_named(&it.names, name)) else {
            return Err(self.no_such_kernel(name));
        };
        if let Some(known) = self.instantiations.lock().get(name) {
            return Ok(known.clone());
        }
        let found = self.instantiate(templates, name).map_err(|error| {
            let message = format!("cannot create the kernel `{name}`:\n{}", error.message);
            Error::new(CL_INVALID_KERNEL_NAME, message)
        })?;
        // Another thread may have built the same instantiation meanwhile, and then the first one stays.
        let mut instantiations = self.instantiations.lock();
        Ok(instantiations
            .entry(name.to_owned())
            .or_insert(found)
            .clone())
    }

    fn no_such_kernel(&self, name: &str) -> Error {
        let is_overload = |title: &&str| {
            title
                .strip_prefix(name)
                .is_some_and(|rest| rest.starts_with('('))
        };
        let mut likely: Vec<_> = self.kernel_names().filter(is_overload).collect();
        if likely.is_empty() {
            likely.extend(nearest(name, self.kernel_names()));
        }
        let mut message = format!("the program has no kernel `{name}`");
        if !likely.is_empty() {
            message += &format!("; did you mean `{}`?", likely.join("` or `"));
        }
        Error::new(CL_INVALID_KERNEL_NAME, message + &self.plan.skipped_headers)
    }

    fn instantiate(&self, templates: &Templates, name: &str) -> Result<Forms> {
        let Store {
            context, device, ..
        } = self.store;
        // SAFETY: the driver's program keeps its context and the device alive.
        let mut compiler = unsafe { compiler_for(context, device) }?;
        // SAFETY: as above.
        let (sources, options) = unsafe { unit::for_translator(&templates.units, device) }?;
        let build = |compiler: &Compiler, options| {
            compiler.build_instantiation(&sources, options, name, templates.fingerprint)
        };
        let (built, position) =
            build(&compiler, options.with_flags(templates.flags.clone())).map_err(build_error)?;
        let code = Code::new(&built, program_of(&built), &self.plan)?;
        let copying = build_copying(&mut compiler, &built, &self.plan, |it, options| {
            Some(build(it, options).ok()?.0)
        });
        self.warnings.add(&built.translation.warnings);
        Ok(Forms::new(code, copying, position))
    }
}

impl Forms {
    fn new(plain: Arc<Code>, copying: Option<Arc<Code>>, position: usize) -> Self {
        let copying = copying.filter(|code| code.kernels[position].takes_copies());
        Self {
            plain: Form {
                code: plain,
                position,
            },
            copying: copying.map(|code| Form { code, position }),
        }
    }
}
