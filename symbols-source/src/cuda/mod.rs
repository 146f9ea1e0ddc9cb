//! Turns the device code of CUDA files into OpenCL C, as tokens that keep their places in the user's files. The later
//! phases see only that, and give its pointers their address spaces.
//!
//! ```text
//! template <class T> __device__ void add(T &to, T v) { to += v; }    static void add(int *to, int v) { *to += v; }
//! __global__ void k(int *out) { add(out[threadIdx.x], 1); }          kernel void k(int *out) {
//!                                                                      add(&out[(uint)get_local_id(0)], 1);
//! ```
//!
//! | Folder | Job |
//! |---|---|
//! | `skim` | Finds declarations and statements by their brackets and keywords |
//! | `read` | Reads what the kernels reach, by C++'s rules, and builds the tree |
//! | `tree` | The program at the level of C |
//! | `passes` | Rewrite what OpenCL C lacks, such as CUDA's threads |
//! | `print` | Writes the tree as tokens |

mod budget;
mod failure;
mod naming;
mod passes;
mod print;
mod read;
mod settings;
mod skim;
mod tree;

use self::failure::Failure;
use self::print::Printed;
use self::settings::Settings;
use self::skim::fragments::{Origin, fragment, pragmas};
use self::skim::tokens::Tokens;
use self::tree::{Expr, ExprKind, FunctionId, Program};
use crate::check::Environment;
use crate::interface::extras::Extras;
use crate::preprocess::Preprocessed;
use crate::settings::options::{Options, Version};
use crate::settings::purpose::Purpose;
use crate::text::diagnostic::Fault;
use crate::text::names::Names;

/// The reader recurses as deeply as templates nest, so it gets a thread with a large stack. Unused pages cost
/// nothing.
const STACK_BYTES: usize = 256 << 20;

type Translated<T> = Result<T, Vec<Fault>>;

/// Replaces the tokens of each CUDA unit of a program, and adds to `extras`.
pub fn from_cuda(
    units: &mut [&mut Preprocessed],
    names: &mut Names,
    environment: &Environment<'_>,
    options: &Options,
    purpose: Purpose,
    extras: &mut Extras,
) -> Translated<()> {
    let Some(first) = units.first() else {
        return Ok(());
    };
    let start = first.tokens[0].pos;
    let settings = Settings::new(environment, options, purpose);
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
        let thread = builder.spawn_scoped(scope, || translate(units, names, settings, extras));
        let thread = thread
            .map_err(|cause| vec![Fault::new(start, format!("cannot start a thread: {cause}"))])?;
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn translate(
    units: &mut [&mut Preprocessed],
    names: &mut Names,
    settings: Settings<'_>,
    extras: &mut Extras,
) -> Translated<()> {
    let mut program = Program::default();
    for unit in units.iter() {
        add_unit(unit, names, settings, &mut program, extras)?;
    }
    passes::run(&mut program, settings).map_err(|fault| vec![fault])?;
    let options = settings.options;
    let functions = program.reached();
    add_ranked_axes(&program, &functions, extras);
    extras.has_device_fence = needs_device_fence(&program, &functions, options)?;
    for (index, unit) in units.iter_mut().enumerate() {
        let mut printed = print::unit(&program, index, &functions, options, names);
        check_doubles(&printed, settings.environment)?;
        check_atomics(&printed, settings.environment)?;
        printed.tokens.extend(unit.tokens.last());
        unit.tokens = printed.tokens;
        unit.directives = printed.directives;
    }
    Ok(())
}

/// The reader would skip a kernel of OpenCL C as host code, and the program would seem to have no kernel.
fn refuse_opencl_kernels(unit: &Preprocessed, names: &Names) -> Result<(), Fault> {
    for pair in unit.tokens.windows(2) {
        if names.text(pair[1].name) == "void"
            && matches!(names.text(pair[0].name), "kernel" | "__kernel")
        {
            let message = "this is a kernel of OpenCL C in a file that is read as CUDA; write `__global__`, or give the file a \
                           name that ends with `.cl`";
            return Err(Fault::new(pair[0].pos, message));
        }
    }
    Ok(())
}

/// Adds what the passes have assumed of each kernel's blocks to the bounds that its source gives.
fn add_ranked_axes(program: &Program, functions: &[FunctionId], extras: &mut Extras) {
    for function in functions.iter().map(|&id| &program.functions[id]) {
        if function.ranked_axes.is_none() {
            continue;
        }
        let mut kernels = extras.bounds.iter_mut();
        if let Some((_, bounds)) = kernels.find(|(name, _)| *name == function.name) {
            bounds.ranked_axes = function.ranked_axes;
        }
    }
}

/// Reads one unit, with the instantiations of kernel templates that the options ask for and that no earlier unit has.
fn add_unit(
    unit: &Preprocessed,
    names: &mut Names,
    settings: Settings<'_>,
    program: &mut Program,
    extras: &mut Extras,
) -> Translated<()> {
    let options = settings.options;
    let alone = |fault| vec![fault];
    refuse_opencl_kernels(unit, names).map_err(alone)?;
    let mut fragments = pragmas(unit, names).map_err(alone)?;
    for (position, name) in options.instantiations.iter().enumerate() {
        if extras.requested[position].is_none() {
            let pos = extras.request_places[position];
            fragments.push(fragment(Origin::Request(position), name, pos, names).map_err(alone)?);
        }
    }
    let mut tokens = Tokens::new(unit, &fragments, names).map_err(alone)?;
    let launches = read::host::launches(&tokens, settings);
    if !launches.instantiations.is_empty() {
        for (name, pos) in launches.instantiations {
            let name_in_full = format!("::{name}");
            fragments.push(fragment(Origin::Launch, &name_in_full, pos, names).map_err(alone)?);
            if !extras.launched.contains(&name) {
                extras.launched.push(name);
            }
        }
        tokens = Tokens::new(unit, &fragments, names).map_err(alone)?;
    }
    let warns = settings.builds_launched && !options.has(Options::NO_WARNINGS);
    if warns && !launches.unknown.is_empty() {
        if options.has(Options::WARNINGS_AS_ERRORS) {
            return Err(launches.unknown);
        }
        extras.warnings.extend(launches.unknown);
    }
    read::read_unit(&tokens, settings, program, extras)
}

/// Whether a fence needs OpenCL C 2.0. The build then raises the language, unless the options have fixed it.
fn needs_device_fence(
    program: &Program,
    functions: &[FunctionId],
    options: &Options,
) -> Translated<bool> {
    let is_fence = |expr: &Expr| match &expr.kind {
        ExprKind::Native(name) => &**name == "atomic_work_item_fence",
        _ => false,
    };
    let has_fence = |&id: &FunctionId| program.functions[id].contains(&is_fence);
    let Some(id) = functions.iter().copied().find(has_fence) else {
        return Ok(false);
    };
    let standard = options.standard();
    if standard.is_some_and(|version| version < Version::V2_0) {
        let message =
            "`__threadfence` needs OpenCL C 2.0 or later on this device; leave out `-cl-std`";
        let failure = Failure::invalid(program.functions[id].at, message);
        return Err(vec![program.fault(id, failure)]);
    }
    Ok(true)
}

fn check_doubles(printed: &Printed, environment: &Environment<'_>) -> Translated<()> {
    let mut first_use = printed.first_double;
    if environment.rounds_literals {
        first_use = first_use.or(printed.first_double_literal);
    }
    match first_use {
        Some(pos) if !environment.device.has_doubles => Err(vec![Fault::new(
            pos,
            "this needs a `double`, and the device lacks `cl_khr_fp64`",
        )]),
        _ => Ok(()),
    }
}

fn check_atomics(printed: &Printed, environment: &Environment<'_>) -> Translated<()> {
    match printed.first_wide_atomic {
        Some(pos) if !environment.device.has_wide_atomics => Err(vec![Fault::new(
            pos,
            "this needs a 64-bit atomic, and the device lacks `cl_khr_int64_base_atomics`",
        )]),
        _ => Ok(()),
    }
}
