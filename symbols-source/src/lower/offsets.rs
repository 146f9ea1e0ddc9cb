//! Notes how each kernel reads in the [shifted variant](crate::output::shift), where its `global` pointers have offsets.
//!
//! ```text
//! kernel void k(..., global int *o) {      kernel void k(..., global int *__sym_base1, ulong __sym_shift1) {
//!                                            __typeof__(__sym_base1) o = __sym_base1 + __sym_shift1 bytes;
//! ```
//!
//! A part of a buffer may be of a symbol that the kernel also names, so the hidden pointers lose their `restrict`. A function
//! that calls a kernel gives it offsets of zero.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::Lowering;
use super::disguises::{self, is_disguised};
use super::functions::{Additions, hidden_parameter};
use crate::interface::launch::Hidden;
use crate::layout::Space;
use crate::output::emit::Edits;
use crate::plan::{Qualifiers, trailing};
use crate::syntax::{Declarator, Function, Id, Parameters};

/// A kernel's parameter that gets an offset.
struct Pointer {
    /// Its position among all the arguments that the driver sees.
    position: usize,
    parameter: Parameter,
}

#[derive(Clone, Copy, PartialEq)]
enum Parameter {
    Own(Id<Declarator>),
    Hidden(Hidden),
}

/// The parameters of a function that get offsets, in order. Only a kernel has any.
fn pointers(lowering: &Lowering<'_>, function: Id<Function>) -> Vec<Pointer> {
    let module = lowering.input.module;
    let signatures = &lowering.plan.signatures;
    let family = module.functions[function].family;
    if !module.families[family].is_kernel {
        return Vec::new();
    }
    let mut parameters = Vec::new();
    if signatures.has_struct {
        parameters.push(Parameter::Hidden(Hidden::Struct));
    }
    parameters.extend(
        module
            .parameters(function)
            .iter()
            .copied()
            .map(Parameter::Own),
    );
    parameters.extend(
        trailing(&module.families[family], &signatures.needs[family]).map(Parameter::Hidden),
    );

    let mut pointers = Vec::new();
    let mut position = 0;
    for parameter in parameters {
        if gets_offset(lowering, parameter) {
            pointers.push(Pointer {
                position,
                parameter,
            });
        }
        position += match parameter {
            Parameter::Own(_) => 1,
            Parameter::Hidden(hidden) => hidden.argument_count(),
        };
    }
    pointers
}

fn gets_offset(lowering: &Lowering<'_>, parameter: Parameter) -> bool {
    match parameter {
        Parameter::Own(id) => disguises::pointer_space(lowering, id) == Some(Space::Global),
        Parameter::Hidden(hidden) => match hidden {
            Hidden::Struct | Hidden::Variables | Hidden::Pointer(_) | Hidden::Table(_) => true,
            Hidden::Fault | Hidden::Extents => true,
            // The regions are always given whole.
            Hidden::Regions => false,
            Hidden::Length(_) | Hidden::Image(..) | Hidden::Sampler(_) | Hidden::Value(_) => false,
            Hidden::Stopped | Hidden::GroupStopped | Hidden::ThreadLocals => false,
            Hidden::Bounds | Hidden::Caller => false,
        },
    }
}

/// The positions of each kernel's arguments that get offsets, by the kernel's name in the text.
pub fn positions_by_kernel(lowering: &Lowering<'_>) -> BTreeMap<String, Vec<usize>> {
    let mut by_kernel = BTreeMap::new();
    for (kernel, plan) in lowering.input.module.kernels().zip(&lowering.plan.kernels) {
        let positions = pointers(lowering, kernel)
            .iter()
            .map(|it| it.position)
            .collect();
        by_kernel.insert(plan.driver_name.clone(), positions);
    }
    by_kernel
}

/// What the shifted variant adds to the arguments of a call.
pub fn arguments(lowering: &Lowering<'_>, function: Id<Function>) -> String {
    ", 0".repeat(pointers(lowering, function).len())
}

/// Shifts a prototype or the definition of a function, whose declarator is `id`. Its plain edits must have been made.
pub fn declarator(
    lowering: &Lowering<'_>,
    function: Id<Function>,
    id: Id<Declarator>,
    list: &Parameters,
    edits: &mut Edits,
) {
    let module = lowering.input.module;
    let prefix = &lowering.spelling.prefix;
    let pointers = pointers(lowering, function);
    if pointers.is_empty() {
        return;
    }
    let Function {
        family,
        body,
        declarator,
        ..
    } = module.functions[function];
    // The names in a prototype mean nothing, so only those of the definition change.
    let mut renamed: &[Pointer] = &[];
    if let Some(body) = body
        && declarator == id
    {
        renamed = &pointers;
        let mut start = "{".to_owned();
        for pointer in renamed {
            if let Some(name) = rename(lowering, function, pointer, edits) {
                start += &shifted_variable(lowering, &name, pointer.position);
            }
        }
        edits.respell_if_shifted(body.start, start);
    }

    let declare = |hidden| match renamed
        .iter()
        .find(|it| it.parameter == Parameter::Hidden(hidden))
    {
        Some(pointer) => {
            let qualifiers = Qualifiers {
                is_restrict: false,
                ..lowering
                    .plan
                    .signatures
                    .qualifiers(family, hidden, lowering.spelling.slots)
            };
            let base = base_name(lowering, pointer.position);
            lowering
                .spelling
                .declaration(hidden, &base, true, qualifiers)
        }
        None => hidden_parameter(lowering, family, hidden),
    };
    let Additions { first, mut last } =
        Additions::new(lowering, family, list.declarators.len(), declare);
    for pointer in &pointers {
        let _ = write!(last, ", ulong {prefix}shift{}", pointer.position);
    }
    edits.respell_if_shifted(list.open, format!("({first}"));
    edits.respell_if_shifted(module.text.partner(list.open), format!("{last})"));
}

/// Gives one of the user's parameters its base's name. Returns the name that the body knows the parameter by, if it has one.
fn rename(
    lowering: &Lowering<'_>,
    kernel: Id<Function>,
    pointer: &Pointer,
    edits: &mut Edits,
) -> Option<String> {
    let module = lowering.input.module;
    let base = base_name(lowering, pointer.position);
    match pointer.parameter {
        Parameter::Hidden(hidden) => Some(lowering.spelling.name(hidden)),
        Parameter::Own(id) if is_disguised(lowering, kernel, id) => {
            let start = disguises::parameter_span(module, id).start;
            edits.respell_if_shifted(start, disguises::void_pointer(Space::Global, &base));
            Some(disguises::given_name(lowering, id))
        }
        Parameter::Own(id) => {
            let at = module.declarators[id].name?;
            edits.respell_if_shifted(at, base);
            Some(module.text.spelling(at).to_owned())
        }
    }
}

/// The name of the parameter that points to the whole buffer.
fn base_name(lowering: &Lowering<'_>, position: usize) -> String {
    format!("{}base{position}", lowering.spelling.prefix)
}

/// Declares `name` as the base at this position plus its offset.
fn shifted_variable(lowering: &Lowering<'_>, name: &str, position: usize) -> String {
    let prefix = &lowering.spelling.prefix;
    let base = base_name(lowering, position);
    // LLVM turns a plain `uchar *` into an index of a struct's first array, which Oclgrind finds out of bounds.
    let bytes = if lowering.device().misreads_cast_pointers {
        "uintptr_t"
    } else {
        "__global struct { uchar byte; } *"
    };
    format!(
        " __typeof__({base}) {name} = (__global void *)(({bytes}){base} + {prefix}shift{position});"
    )
}
