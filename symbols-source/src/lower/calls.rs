//! Steers copies of structs, and the values that go into and out of helpers, around what drivers get wrong.
//!
//! | Driver | Source | Fault | Becomes |
//! |---|---|---|---|
//! | NVIDIA | `f(v, &v)` | A helper that only reads its parameter sees a store through the pointer in it. | `f(({ T copy = v; copy; }), &v)` |
//! | NVIDIA | `f(*packed)` | It reads the members from the caller's object, as if they were aligned. | The same |
//! | NVIDIA | `a.first = b.first` | It copies all of `b` to `a`, if both are `private` and of one type. | `a.first = ({ T copy = b.first; copy; })` |
//! | rusticl | `f(v)`, `w = v` | A helper changes its caller's struct, and a store ahead of a copy is dropped if another follows. | A copy in a branch, to an address that it cannot trace |
//! | NVIDIA | `return p;` | It works the result out from the argument, and drops a call that it has not inlined. | `return ({ T volatile result = p; result; });` |

use super::alignment::{aligned_vector, attribute_alignment_bytes, has_misaligned_member};
use super::changes::Changes;
use super::evaluation::is_evaluated;
use super::homes::{Home, private_home};
use super::types::TypePrinter;
use super::{Lowering, Scope};
use crate::check::integer;
use crate::syntax::{Class, ExprId, ExprKind, Family, Id, StatementKind, TypeId, TypeKind, Types};

/// NVIDIA's compiler has inlined every helper that was tried up to several times this size, unless it said `noinline`.
const MOST_INLINED_TOKENS: u32 = 2000;

/// The type of an expression's value, as the driver sees it.
pub fn type_of(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    id: ExprId,
    printer: &mut TypePrinter<'_>,
) -> String {
    let module = lowering.input.module;
    let spaces = &lowering.input.facts.spaces;
    let spaces = spaces.of_expression(scope.specialisation, id);
    printer.name(module.types.bare(module[id].ty), &spaces)
}

/// Makes the read of a whole struct go through a variable, if the driver could get the copy wrong.
pub fn copy_struct(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    id: ExprId,
    printer: &mut TypePrinter<'_>,
    changes: &mut Changes,
) {
    let module = lowering.input.module;
    let device = lowering.device();
    let has_fault =
        device.mishandles_structs || device.shares_argument_copies || device.widens_partial_copies;
    if !has_fault || !is_evaluated(module, id) || !is_risky_copy(lowering, scope, id) {
        return;
    }
    let ty = type_of(lowering, scope, id, printer);
    let mut copy = format!("{}copy{}", lowering.spelling.prefix, id.index());
    let mut wrap = |before, after| changes.wrap(id, module[id].span, before, after);
    if !device.mishandles_structs {
        return wrap(format!("({{ {ty} {copy} = "), format!("; {copy}; }})"));
    }
    // `get_work_dim()` is never 0. rusticl looks for stores that nothing reads only between two branches.
    if !module.types.is_assignable(module[id].ty) {
        return wrap(
            format!("({{ {ty} {copy} = get_work_dim() ? "),
            format!(" : ({ty}){{}}; {copy}; }})"),
        );
    }
    let mut declaration = format!("{ty} {copy}");
    if let Some(front) = aligning_type(&module.types, module[id].ty) {
        declaration = format!("struct {{ {front} front; {ty} whole; }} {copy}");
        copy += ".whole";
    }
    let target = match private_home(lowering, scope, id) {
        Some(_) => format!("*({ty} *){}", device.address_to_cast(format!("&{copy}"))),
        None => copy.clone(),
    };
    wrap(
        format!("({{ {declaration}; if (get_work_dim()) {target} = "),
        format!("; {copy}; }})"),
    );
}

/// The number to put in front of a copy of this type, if it needs one.
///
/// rusticl ignores an attribute's alignment when it places a variable. The number aligns the copy, and keeps a copy of small
/// members from pushing the next variable out of line.
fn aligning_type(types: &Types, ty: TypeId) -> Option<String> {
    let bare = types.bare(ty);
    let align_bytes = types.layout(bare).map_or(8, |it| it.align_bytes);
    if align_bytes >= 4 && attribute_alignment_bytes(types, bare).is_none() {
        None
    } else if align_bytes <= 8 {
        Some("ulong".to_owned())
    } else {
        Some(aligned_vector(align_bytes))
    }
}

/// Whether the expression reads a whole struct, in a way for which the driver may make no copy.
fn is_risky_copy(lowering: &Lowering<'_>, scope: Scope<'_>, id: ExprId) -> bool {
    let module = lowering.input.module;
    let types = &module.types;
    let device = lowering.device();
    if !module[id].is_lvalue || !matches!(types.kind(module[id].ty), TypeKind::Record(_)) {
        return false;
    }
    let is_argument = match module[id].parent.map(|parent| module[parent].kind) {
        Some(ExprKind::Call { callee, .. }) if module.family(callee).is_some() => true,
        Some(ExprKind::Assign(_, _, value)) if value == id => false,
        None
        | Some(ExprKind::Conditional { .. } | ExprKind::Comma(..) | ExprKind::Statements(_)) => {
            false
        }
        _ => return false,
    };
    if device.mishandles_structs {
        // Nothing stores to a literal after its copy.
        return !matches!(module[module.inner(id)].kind, ExprKind::CompoundLiteral(..));
    }
    let home = private_home(lowering, scope, id);
    let is_whole = matches!(module[module.inner(id)].kind, ExprKind::Variable(..));
    if device.widens_partial_copies && home.is_some() && !is_whole && !is_argument {
        return true;
    }
    let may_change = match home {
        Some(Home::Variable(variable)) => lowering.is_addressed[variable],
        Some(Home::Pointee) => true,
        None => false,
    };
    is_argument && (may_change || has_misaligned_member(types, module[id].ty))
}

/// Keeps the driver from seeing that a helper, which it may not inline, returns an argument.
pub fn hide_results(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    printer: &mut TypePrinter<'_>,
    changes: &mut Changes,
) {
    let module = lowering.input.module;
    let types = &lowering.input.module.types;
    if !lowering.device().drops_returning_calls {
        return;
    }
    let Some(function) = scope.item.function else {
        return;
    };
    let family = module.functions[function].family;
    for statement in &module.statements[scope.item.statements] {
        let StatementKind::Return(Some(value)) = statement.kind else {
            continue;
        };
        let could_be_argument = (types.is_pointer(module[value].ty)
            || types.is_integer(module[value].ty))
            && integer(module, value).is_none();
        let is_parameter = matches!(module[module.inner(value)].kind,
            ExprKind::Variable(id, _) if module.variables[id].class == Class::Parameter);
        if could_be_argument
            && (module.families[family].is_noinline || (is_parameter && is_large(lowering, family)))
        {
            let ty = type_of(lowering, scope, value, printer);
            let result = format!("{}returned", lowering.spelling.prefix);
            changes.wrap(
                value,
                module[value].span,
                format!("({{ __typeof__({ty}) volatile {result} = ("),
                format!("); {result}; }})"),
            );
        }
    }
}

/// Whether a helper, with all that it calls, is so large that the driver may not inline it.
fn is_large(lowering: &Lowering<'_>, helper: Id<Family>) -> bool {
    let module = lowering.input.module;
    let reached = lowering.input.facts.graph.reach(helper);
    let functions = reached
        .iter()
        .flat_map(|&family| &module.families[family].functions);
    let bodies = functions.filter_map(|&function| module.functions[function].body);
    bodies.map(|body| body.end - body.start).sum::<u32>() > MOST_INLINED_TOKENS
}
