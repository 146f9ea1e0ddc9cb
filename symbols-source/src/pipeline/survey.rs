//! Finds out whether a program needs translating at all.
//!
//! The loader layer hands a program that needs nothing to the driver as it is. It cannot simply try the driver first:
//! some drivers build a program-scope variable and give each kernel its own copy, and others end the process. So the
//! source is read and analysed as for a translation, and nothing is planned or written.

use crate::analysis::{analyze, held_by_parameter};
use crate::check::Environment;
use crate::layout::Space;
use crate::pipeline::objects;
use crate::pipeline::read::{LoneUnit, Reader};
use crate::pipeline::request::Request;
use crate::plan::{Fate, Input, choose_lifting};
use crate::preprocess::{Driver, Files};
use crate::settings::options::{Options, Version};
use crate::syntax::{Class, Module, TypeId};
use crate::text::diagnostic::Diagnostic;
use crate::text::sources::{Dialect, Recording};

/// What a program needs of the translator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// The driver can take it as it is.
    Nothing,
    /// It has something that only the translator gives a meaning to.
    Translation,
    /// It has tables that do not fit the device's constant memory, or that a driver may fail on, and nothing else.
    Tables,
    /// It declares a function of another unit that takes or gives a pointer with no address space. The driver takes such
    /// a pointer to be `private`, so the unit needs translating if the driver refuses it.
    PointersAcrossUnits,
    /// The translator cannot read it, and sees no sign that it was written for the translator.
    Unknown,
}

/// What reading one unit has shown.
pub struct Survey {
    /// What it needs.
    pub need: Need,
    /// Why it could not be preprocessed or parsed, if it could not.
    pub errors: Vec<Diagnostic>,
    /// The headers that it has read from disk.
    pub files: Recording,
}

/// Reads the main unit of `request`. A file that contains one of `words` needs translating, whatever else it has.
pub fn survey(request: &Request<'_>, words: &[&str], driver: &mut dyn Driver) -> Survey {
    let structs = request.structs();
    let environment = match request.environment(&structs, driver) {
        Ok(environment) => environment,
        Err(error) => {
            return Survey {
                need: Need::Unknown,
                errors: vec![error],
                files: Recording::default(),
            };
        }
    };
    let mut reader = Reader::new(request.headers, driver);
    let outcome = read(&mut reader, request, &environment);
    let Files {
        sources, recording, ..
    } = reader.into_files();
    let mentions = |words: &[&str]| words.iter().any(|word| sources.mention(word));
    let is_asked_for = request.options.dialect != Dialect::OpenCl || request.options.has_own();
    let need = match outcome {
        _ if is_asked_for || mentions(words) => Need::Translation,
        Ok(need) => need,
        Err(_) if mentions(&["__device__", "__constant__"]) => Need::Translation,
        Err(_) => Need::Unknown,
    };
    Survey {
        need,
        errors: outcome.err().unwrap_or_default(),
        files: recording,
    }
}

fn read(
    reader: &mut Reader<'_>,
    request: &Request<'_>,
    environment: &Environment<'_>,
) -> Result<Need, Vec<Diagnostic>> {
    let LoneUnit {
        module,
        needs_library,
    } = reader.unit_alone(request, environment)?;
    if needs_library || has_own_declarations(&module) {
        return Ok(Need::Translation);
    }
    let Ok(facts) = analyze(&module, environment, request.options) else {
        return Ok(Need::Unknown);
    };
    let input = Input {
        module: &module,
        facts: &facts,
        environment,
        options: request.options,
    };
    let need = if facts.spaces.infers || has_refused_parameter(&module, request.options) {
        Need::Translation
    } else if lifts_tables(input) {
        Need::Tables
    } else if imports_open_pointer(&module) {
        Need::PointersAcrossUnits
    } else {
        Need::Nothing
    };
    Ok(need)
}

/// Whether the unit declares a symbol, says `__device__`, or has a table with no address space, as C writes one.
fn has_own_declarations(module: &Module) -> bool {
    let has_variable = module.variables.iter().any(|(id, variable)| {
        let space = module.types.qualifiers(variable.ty).space;
        let is_plain_table = matches!(variable.class, Class::Table { .. }) && space.is_none();
        variable.class.is_symbol() || is_plain_table || objects::is_object_symbol(module, id)
    });
    has_variable || module.declarations.iter().any(|(_, it)| it.has_marker)
}

/// Whether a type is a pointer whose address space is not written.
fn has_no_space(module: &Module, ty: TypeId) -> bool {
    let types = &module.types;
    let is_open = |to| matches!(types.qualifiers(to).space, None | Some(Space::Generic));
    types.is_pointer(ty) && types.target(ty).is_some_and(is_open)
}

/// Whether the unit declares a function that takes or gives a pointer with no address space, and does not define it.
fn imports_open_pointer(module: &Module) -> bool {
    let imported = module.functions.iter().filter(|(_, it)| it.body.is_none());
    imported
        .filter_map(|(id, _)| module.prototype(id))
        .flat_map(|it| it.parameters.iter().chain([&it.result]))
        .any(|&ty| has_no_space(module, ty))
}

/// Whether a kernel takes a `bool`, or holds a pointer in a way that only OpenCL C 2.0 allows.
fn has_refused_parameter(module: &Module, options: &Options) -> bool {
    let types = &module.types;
    let mut parameters = module
        .kernels()
        .flat_map(|kernel| module.parameters(kernel));
    parameters.any(|&id| {
        let ty = module.declarators[id].ty;
        let holds_pointer = held_by_parameter(module, ty)
            .is_some_and(|held| held == ty || types.record(held).is_none());
        types.may_hold_bool(ty)
            || has_no_space(module, ty)
            || (holds_pointer && options.version() < Version::V2_0)
    })
}

fn lifts_tables(input: Input<'_>) -> bool {
    choose_lifting(input, false).is_ok_and(|lifting| {
        lifting.moves || lifting.fates.iter().any(|(_, &fate)| fate != Fate::Kept)
    })
}
