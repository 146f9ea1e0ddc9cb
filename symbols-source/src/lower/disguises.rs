//! Kernel parameters that drivers refuse or misread. Each is declared as plain bytes or `void *`, and the kernel starts
//! by making the user's variable of that.
//!
//! ```text
//! kernel void k(global int *global *rows) {      kernel void k(__global const void *__sym_given1_rows) {
//!                                                  global int *global *rows = (__global void *)__sym_given1_rows;
//! ```

use std::collections::BTreeSet;
use std::fmt::Write;

use super::alignment::{aligned_vector, attribute_alignment_bytes};
use super::calls::type_of;
use super::changes::Changes;
use super::types::{Spelled, TypePrinter};
use super::{Lowering, Scope};
use crate::analysis::{Access, Effect, held_by_parameter};
use crate::layout::{Layout, Space};
use crate::output::emit::Edits;
use crate::plan::Input;
use crate::syntax::{Declarator, Declared, ExprId, ExprKind, Function, Id, Module, Span};

/// Whether a function's parameter is disguised. Only a kernel's can be.
pub fn is_disguised(lowering: &Lowering<'_>, function: Id<Function>, id: Id<Declarator>) -> bool {
    let Input { module, facts, .. } = lowering.input;
    let types = &module.types;
    let ty = module.declarators[id].ty;
    let family = module.functions[function].family;
    if !module.families[family].is_kernel {
        return false;
    }
    // OpenCL C 1.2 allows neither a pointer to a pointer nor a struct that holds one.
    if lowering.plan.lifting.has_regions
        && let Some(held) = held_by_parameter(module, ty)
        && (held == ty || types.record(held).is_none())
    {
        return true;
    }
    let has_bool = types.may_hold_bool(ty) && !facts.graph.is_called(family);
    let is_shared = lowering.shared_structs.contains(&id);
    let needs_vector = attribute_alignment_bytes(types, ty).is_some_and(|bytes| bytes >= 16);
    let is_mishandled = lowering.device().mishandles_structs && types.record(ty).is_some();
    (has_bool || is_shared || needs_vector || is_mishandled) && types.layout(ty).is_some()
}

/// Each function's parameters, once for each prototype and once for its definition.
fn parameter_lists(module: &Module) -> impl Iterator<Item = (Id<Function>, &[Id<Declarator>])> {
    module.declarators.iter().filter_map(|(_, declarator)| {
        let Declared::Function(function) = declarator.declares else {
            return None;
        };
        Some((function, &declarator.parameters.as_ref()?.declarators[..]))
    })
}

/// The struct parameters that kernels may change, on a driver where other work-items would see that. Each is there for
/// its kernel's prototypes too.
pub fn shared_structs(input: Input<'_>) -> BTreeSet<Id<Declarator>> {
    let module = input.module;
    let mut shared = BTreeSet::new();
    if !input.environment.device.shares_kernel_structs {
        return shared;
    }
    let mut changed = BTreeSet::new();
    for (id, expression) in module.expressions.iter() {
        if let ExprKind::Variable(variable, _) = expression.kind
            && module.types.record(expression.ty).is_some()
            && !module.types.qualifiers(expression.ty).is_const
            && let Some(function) = expression.context.function
            && module.family_of(function).is_kernel
            && Access::of(module, id).effect > Effect::Read
            && let own = module.variables[variable].declarator
            && let Some(position) = module.parameters(function).iter().position(|&it| it == own)
        {
            changed.insert((module.functions[function].family, position));
        }
    }
    for (function, parameters) in parameter_lists(module) {
        for (position, &id) in parameters.iter().enumerate() {
            if changed.contains(&(module.functions[function].family, position)) {
                shared.insert(id);
            }
        }
    }
    shared
}

/// The layout of a parameter, unless it is a pointer.
fn value_layout(module: &Module, id: Id<Declarator>) -> Option<Layout> {
    let ty = module.declarators[id].ty;
    if module.types.is_pointer(ty) {
        None
    } else {
        module.types.layout(ty)
    }
}

fn bytes_type(prefix: &str, layout: Layout) -> String {
    format!("{prefix}bytes{}x{}", layout.size_bytes, layout.align_bytes)
}

/// Writes a struct of plain bytes for each layout that a disguised value has.
pub fn declare(lowering: &Lowering<'_>, out: &mut String) {
    let module = lowering.input.module;
    let mut layouts = BTreeSet::new();
    for (function, parameters) in parameter_lists(module) {
        for &id in parameters {
            if is_disguised(lowering, function, id)
                && let Some(layout) = value_layout(module, id)
            {
                layouts.insert((layout.size_bytes, layout.align_bytes));
            }
        }
    }
    for (size_bytes, align_bytes) in layouts {
        let member = match align_bytes {
            16.. => {
                let count = size_bytes / align_bytes.min(128);
                format!("{} words[{count}]", aligned_vector(align_bytes))
            }
            8.. => format!("ulong words[{}]", size_bytes / 8),
            _ => format!("uchar bytes[{size_bytes}]"),
        };
        let layout = Layout {
            size_bytes,
            align_bytes,
        };
        let name = bytes_type(&lowering.spelling.prefix, layout);
        let _ = writeln!(
            out,
            "typedef struct __attribute__((aligned({align_bytes}))) {{ {member}; }} {name};"
        );
    }
}

/// The address space that the driver is told for a kernel's parameter, if that is a pointer.
pub fn pointer_space(lowering: &Lowering<'_>, id: Id<Declarator>) -> Option<Space> {
    let module = lowering.input.module;
    let target = module.types.target(module.declarators[id].ty)?;
    let written = module.types.qualifiers(target).space;
    Some(
        lowering
            .plan
            .lifting
            .lowered(written.unwrap_or(Space::Global)),
    )
}

/// All the tokens of a parameter, which its disguise replaces.
pub fn parameter_span(module: &Module, id: Id<Declarator>) -> Span {
    let declarator = &module.declarators[id];
    let specifiers = module.declarations[declarator.declaration].specifiers;
    Span::new(specifiers.start, declarator.end)
}

/// The name that a parameter has in its disguise.
pub fn given_name(lowering: &Lowering<'_>, id: Id<Declarator>) -> String {
    let module = lowering.input.module;
    let name = module.declarators[id].name;
    let name = name.map_or("unnamed", |at| module.text.spelling(at));
    format!("{}given{}_{name}", lowering.spelling.prefix, id.index())
}

/// Declares a disguised pointer.
pub fn void_pointer(space: Space, name: &str) -> String {
    format!("__{} const void *{name}", space.name())
}

/// Replaces a parameter with its disguise. In the kernel's definition, it becomes a variable of its `own` type.
pub fn parameter(
    lowering: &Lowering<'_>,
    kernel: Id<Function>,
    id: Id<Declarator>,
    own: Spelled,
    edits: &mut Edits,
) {
    let module = lowering.input.module;
    let prefix = &lowering.spelling.prefix;
    let Spelled { base, left, right } = own;
    let given = given_name(lowering, id);
    let mut statements = String::new();
    let value;
    if let Some(layout) = value_layout(module, id) {
        let bytes = bytes_type(prefix, layout);
        let both = format!("{prefix}both{}", id.index());
        edits.replace(parameter_span(module, id), format!("{bytes} {given}"));
        statements = format!(" union {{ {bytes} bytes; {base} value; }} {both} = {{ {given} }};");
        value = format!("{both}.value");
    } else {
        let space = pointer_space(lowering, id).unwrap_or(Space::Global);
        edits.replace(parameter_span(module, id), void_pointer(space, &given));
        value = format!("(__{} void *){given}", space.name());
    }
    if let Some(body) = module.functions[kernel].body
        && module.parameters(kernel).contains(&id)
        && let Some(at) = module.declarators[id].name
    {
        let name = module.text.spelling(at);
        let _ = write!(statements, " {base} {left}{name}{right} = {value};");
        edits.insert_after(body.start, &statements);
    }
}

/// Disguises the structs that a call of a kernel gives to disguised parameters.
pub fn arguments(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    call: ExprId,
    printer: &mut TypePrinter<'_>,
    changes: &mut Changes,
) {
    let module = lowering.input.module;
    let prefix = &lowering.spelling.prefix;
    let ExprKind::Call {
        callee, arguments, ..
    } = module[call].kind
    else {
        return;
    };
    let kernel = match module.family(callee).map(|id| &module.families[id]) {
        Some(family) if family.is_kernel => family.functions[0],
        _ => return,
    };
    let parameters = module.parameters(kernel);
    for (&parameter, &argument) in parameters.iter().zip(&module.lists[arguments]) {
        let ty = module.declarators[parameter].ty;
        if let Some(layout) = module.types.layout(ty)
            && module.types.record(ty).is_some()
            && is_disguised(lowering, kernel, parameter)
        {
            let own = type_of(lowering, scope, argument, printer);
            let bytes = bytes_type(prefix, layout);
            changes.wrap(
                call,
                module[argument].span,
                format!("({{ union {{ {own} value; {bytes} bytes; }} {prefix}both = {{ "),
                format!(" }}; {prefix}both.bytes; }})"),
            );
        }
    }
}
