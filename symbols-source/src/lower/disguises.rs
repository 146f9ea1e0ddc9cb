//! Kernel parameters that drivers refuse or misread. Each is declared as plain bytes or `void *`, and the kernel starts
//! by making the user's variable of that.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::calls::type_of;
use super::expressions::Changes;
use super::spelling::Spelling;
use super::types::{Spelled, TypePrinter};
use super::{Lowering, Scope};
use crate::analysis::{Access, Effect, held_by_parameter};
use crate::layout::{Layout, Space};
use crate::plan::Input;
use crate::syntax::{Declarator, Declared, ExprId, ExprKind, Function, Id, Module, TypeId, Types};

/// Writes a struct of plain bytes for each layout that a disguised value has.
pub fn declare(lowering: &Lowering<'_>, out: &mut String) {
    let (module, prefix, mut layouts) =
        (lowering.input.module, &lowering.spelling.prefix, Vec::new());
    for (_, declarator) in module.declarators.iter() {
        let (Declared::Function(function), Some(list)) =
            (declarator.declares, &declarator.parameters)
        else {
            continue;
        };
        for &id in &list.declarators {
            let ty = module.declarators[id].ty;
            if is_disguised(lowering, function, id)
                && !module.types.is_pointer(ty)
                && let Some(layout) = module.types.layout(ty)
            {
                layouts.push((layout.size_bytes, layout.align_bytes));
            }
        }
    }
    for (size_bytes, align_bytes) in BTreeSet::from_iter(layouts) {
        let member = match align_bytes {
            16.. => format!(
                "{} words[{}]",
                aligned_vector(align_bytes),
                size_bytes / align_bytes.min(128)
            ),
            8.. => format!("ulong words[{}]", size_bytes / 8),
            _ => format!("uchar bytes[{size_bytes}]"),
        };
        let name = bytes_type(
            prefix,
            Layout {
                size_bytes,
                align_bytes,
            },
        );
        let _ = writeln!(
            out,
            "typedef struct __attribute__((aligned({align_bytes}))) {{ {member}; }} {name};"
        );
    }
}

/// A vector with this alignment of 16 bytes or more.
///
/// PoCL reads a struct argument from the wrong place if only an attribute aligns it so, and another comes before it.
pub fn aligned_vector(align_bytes: usize) -> String {
    format!("ulong{}", align_bytes.min(128) / 8)
}

/// Whether it is a struct that is aligned to 16 bytes or more, and may have no vector that asks for that.
fn is_overaligned(types: &Types, ty: TypeId) -> bool {
    attribute_alignment_bytes(types, ty).is_some_and(|bytes| bytes >= 16)
}

/// The alignment of a struct, if none of the numbers or vectors in it asks for that much.
pub fn attribute_alignment_bytes(types: &Types, ty: TypeId) -> Option<usize> {
    let align_bytes = |ty| types.layout(ty).map_or(0, |layout| layout.align_bytes);
    let strictest = |&ty: &TypeId| {
        let mut members = types.records[types.record(ty)?]
            .members
            .iter()
            .map(|member| member.ty);
        members.find(|&member| align_bytes(types.bare(types.innermost(member))) == align_bytes(ty))
    };
    let last = std::iter::successors(Some(ty), strictest).last();
    types.record(last?).map(|_| align_bytes(ty))
}

/// The struct parameters that kernels may change, on a driver where other work-items would see that. Each is there for
/// its kernel's prototypes too.
pub fn shared_structs(input: Input<'_>) -> BTreeSet<Id<Declarator>> {
    let (module, mut changed) = (input.module, BTreeSet::new());
    if !input.environment.device.shares_kernel_structs {
        return BTreeSet::new();
    }
    for (id, expression) in module.expressions.iter() {
        if let ExprKind::Variable(variable, _) = expression.kind
            && module.types.record(expression.ty).is_some()
            && !module.types.qualifiers(expression.ty).is_const
            && let Some(function) = expression.context.function
            && let family = module.functions[function].family
            && module.families[family].is_kernel
            && Access::of(module, id).effect > Effect::Read
        {
            let own = module.variables[variable].declarator;
            let position = module.parameters(function).iter().position(|&it| it == own);
            changed.extend(position.map(|position| (family, position)));
        }
    }
    let mut shared = BTreeSet::new();
    for (_, declarator) in module.declarators.iter() {
        if let (Declared::Function(function), Some(list)) =
            (declarator.declares, &declarator.parameters)
        {
            let family = module.functions[function].family;
            for (position, &id) in list.declarators.iter().enumerate() {
                shared.extend(changed.contains(&(family, position)).then_some(id));
            }
        }
    }
    shared
}

/// Whether it is a kernel's parameter that OpenCL C 1.2 does not allow: a pointer to a pointer, a `bool`, or a struct with
/// either. So is one that needs an [`aligned_vector`], any struct on a driver that mishandles those, and
/// each of the [`shared_structs`].
pub fn is_disguised(lowering: &Lowering<'_>, function: Id<Function>, id: Id<Declarator>) -> bool {
    let &Lowering {
        input: Input { module, facts, .. },
        plan,
        ..
    } = lowering;
    let (ty, family) = (module.declarators[id].ty, module.functions[function].family);
    let held = held_by_parameter(module, ty).filter(|_| plan.lifting.has_regions);
    let is_mishandled =
        lowering.input.environment.device.mishandles_structs && module.types.record(ty).is_some();
    let is_refused = module.types.may_hold_bool(ty) && !facts.graph.is_called(family);
    let is_shared = lowering.shared_structs.contains(&id);
    let needs_bytes =
        (is_refused || is_shared || is_overaligned(&module.types, ty) || is_mishandled)
            && module.types.layout(ty).is_some();
    module.families[family].is_kernel
        && (needs_bytes
            || held.is_some_and(|held| held == ty || module.types.record(held).is_none()))
}

/// Disguises the structs that a call gives to such parameters.
pub fn arguments(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    call: ExprId,
    printer: &mut TypePrinter<'_>,
    changes: &mut Changes,
) {
    let (module, prefix) = (lowering.input.module, &lowering.spelling.prefix);
    let ExprKind::Call {
        callee, arguments, ..
    } = module[call].kind
    else {
        return;
    };
    let Some(family) = module
        .family(callee)
        .filter(|&id| module.families[id].is_kernel)
    else {
        return;
    };
    let kernel = module.families[family].functions[0];
    for (&parameter, &argument) in module
        .parameters(kernel)
        .iter()
        .zip(&module.lists[arguments])
    {
        let ty = module.declarators[parameter].ty;
        if let Some(layout) = module.types.layout(ty)
            && module.types.record(ty).is_some()
            && is_disguised(lowering, kernel, parameter)
        {
            let (own, bytes) = (
                type_of(lowering, scope, argument, printer),
                bytes_type(prefix, layout),
            );
            changes.wrap(
                call,
                module[argument].span,
                format!("({{ union {{ {own} value; {bytes} bytes; }} {prefix}both = {{ "),
                format!(" }}; {prefix}both.bytes; }})"),
            );
        }
    }
}

fn bytes_type(prefix: &str, layout: Layout) -> String {
    format!("{prefix}bytes{}x{}", layout.size_bytes, layout.align_bytes)
}

/// The parameter that the driver sees in place of such a one, and the declaration that gives the kernel its own.
/// `space` is where a pointer points.
pub fn disguise(
    module: &Module,
    spelling: &Spelling<'_>,
    id: Id<Declarator>,
    own: Spelled,
    space: Space,
) -> (String, String) {
    let (prefix, declarator, Spelled { base, left, right }) =
        (&spelling.prefix, &module.declarators[id], own);
    let name = declarator
        .name
        .map_or("unnamed", |at| module.text.spelling(at));
    let given = format!("{prefix}given{}_{name}", id.index());
    let (parameter, before, value) = match module.types.layout(declarator.ty) {
        Some(layout) if !module.types.is_pointer(declarator.ty) => {
            let (bytes, both) = (
                bytes_type(prefix, layout),
                format!("{prefix}both{}", id.index()),
            );
            let union =
                format!(" union {{ {bytes} bytes; {base} value; }} {both} = {{ {given} }};");
            (format!("{bytes} {given}"), union, format!("{both}.value"))
        }
        _ => (
            format!("__{0} const void *{given}", space.name()),
            String::new(),
            format!("(__{} void *){given}", space.name()),
        ),
    };
    (
        parameter,
        declarator
            .name
            .map(|_| format!("{before} {base} {left}{name}{right} = {value};"))
            .unwrap_or_default(),
    )
}
