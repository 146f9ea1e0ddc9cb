//! Writes the check of a read or a write.
//!
//! An access takes its object's address, which evaluates the subscripts, and follows it only if every check has passed:
//!
//! ```text
//! a[i]             ({ at = &a[index(i)]; T value = 0; if (!bad && inside(at)) value = *at; value; })
//! a[i] += f()      ({ (*({ at = &a[index(i)]; if (bad || !inside(at)) goto skip; at; })) += f(); skip:; })
//! ```
//!
//! The operands stay where they are, so the driver evaluates them in the order that it would without checks. The jump
//! comes after the last of them, so nothing but the access is skipped. Clang evaluates the right side of an assignment
//! first, unless it is a struct.

use std::fmt::Write;

use super::writer::{Preconditions, Writer};
use crate::lower::faults::zeroed;
use crate::lower::types::TypePrinter;
use crate::plan::CheckedAccess;
use crate::syntax::{ExprId, ExprKind, Span, StatementKind, TypeKind};

/// The parts of the text that finds an object.
struct Address {
    /// The expression whose tokens stand for the object.
    tokens: ExprId,
    /// The statements that go before the object's tokens.
    before: String,
    /// The statements that go after those tokens.
    after: String,
    /// The condition that every check has passed.
    condition: String,
    /// The pointer to the object.
    pointer: String,
}

pub fn lower(writer: &mut Writer<'_>, access: &CheckedAccess, printer: &mut TypePrinter<'_>) {
    let mut address = address(writer, access);
    if let Some(pointer) = access.vector {
        follow(writer, access.object, pointer);
        address.tokens = pointer;
    }
    match access.operation {
        Some(operation) => write(writer, access.object, operation, address, printer),
        None => read(writer, access.object, address),
    }
}

/// The pointer loses what the lvalue said of unions and of packing, so its type must allow for those.
fn address(writer: &mut Writer<'_>, access: &CheckedAccess) -> Address {
    let &CheckedAccess {
        object,
        ref subscripts,
        pointer,
        size_bytes,
        is_packed,
        ..
    } = access;
    let at = writer.name("at", object);
    let ty = writer.name("loose", object);
    let Preconditions {
        declarations,
        mut conditions,
    } = writer.flagged(object, subscripts);
    let size_bytes = size_bytes.map_or(format!("sizeof *{at}"), |bytes| bytes.to_string());
    if let Some(check) = pointer {
        conditions.push(writer.inside(object, check, &at, "", &size_bytes));
    }
    let packing = if is_packed { ", aligned(1)" } else { "" };
    Address {
        tokens: object,
        before: format!("{declarations}__auto_type {at} = &("),
        after: format!("); typedef __typeof__(*{at}) __attribute__((may_alias{packing})) {ty};"),
        condition: conditions.join(" && "),
        pointer: format!("({ty} *){at}"),
    }
}

/// Turns `p->xy` into `*(p).xy`, whose first part the check then puts into parentheses.
fn follow(writer: &mut Writer<'_>, lanes: ExprId, pointer: ExprId) {
    let arrow = Span::of(writer.lowering.input.module[pointer].span.end);
    writer.changes.replace(lanes, arrow, ".".to_owned());
    writer.wrap(lanes, pointer, "*(".to_owned(), ")".to_owned());
}

fn read(writer: &mut Writer<'_>, object: ExprId, address: Address) {
    let module = writer.lowering.input.module;
    let Address {
        tokens,
        before,
        after,
        condition,
        pointer,
    } = address;
    let value = writer.name("read", object);
    // The comma drops the qualifiers and the address space.
    let ty = format!("__typeof__((void)0, *{})", writer.name("at", object));
    let load = match module.types.kind(module[object].ty) {
        // A struct with a `const` member cannot be assigned.
        TypeKind::Record(_) => {
            format!("{ty} {value}[1] = {{}}; {condition} ? *{pointer} : {value}[0];")
        }
        _ => format!("{ty} {value} = 0; if ({condition}) {value} = *{pointer}; {value};"),
    };
    writer.wrap(
        object,
        tokens,
        format!("({{ {before}"),
        format!("{after} {load} }})"),
    );
}

fn write(
    writer: &mut Writer<'_>,
    object: ExprId,
    operation: ExprId,
    address: Address,
    printer: &mut TypePrinter<'_>,
) {
    let module = writer.lowering.input.module;
    let spaces = &writer.lowering.input.facts.spaces;
    let Address {
        tokens,
        before,
        after,
        condition,
        pointer,
    } = address;
    let label = writer.name("skip", operation);
    let mut start = format!("({{ __label__ {label}; ");
    let ty = module.types.bare(module[operation].ty);
    let is_struct = matches!(module.types.kind(ty), TypeKind::Record(_));
    let mut failure = format!("goto {label};");
    if let ExprKind::Assign(_, _, value) = module[operation].kind
        && is_struct
        && has_effects(writer, value)
    {
        // Clang evaluates a struct on the right after the place, so the jump has to wait for its effects.
        let flag = writer.name("skips", operation);
        let held = writer.name("held", operation);
        let _ = write!(start, "int {flag} = 0; ");
        writer.wrap(
            operation,
            value,
            format!("({{ __auto_type {held} = ("),
            format!("); if ({flag}) {failure} {held}; }})"),
        );
        failure = format!("{flag} = 1;");
    }
    writer.wrap(
        object,
        tokens,
        format!("(*({{ {before}"),
        format!("{after} if (!({condition})) {failure} {pointer}; }}))"),
    );
    if is_discarded(writer, operation) {
        return writer.wrap(operation, operation, start, format!("; {label}:; }})"));
    }
    let result = writer.name("written", operation);
    let slots = spaces.of_expression(writer.scope.specialisation, operation);
    let declaration = zeroed(printer, ty, &slots, &result);
    writer.wrap(
        operation,
        operation,
        format!("{start}{declaration} {result}[0] = ("),
        format!("); {label}:; {result}[0]; }})"),
    );
}

fn has_effects(writer: &Writer<'_>, value: ExprId) -> bool {
    let module = writer.lowering.input.module;
    module.subtree(value).ids().any(|id| {
        matches!(
            module[id].kind,
            ExprKind::Call { .. }
                | ExprKind::Assign(..)
                | ExprKind::Step(_)
                | ExprKind::Statements(_)
        )
    })
}

/// Whether the expression is a whole statement, and no other edit uses its value, as the decoding of a pointer does.
fn is_discarded(writer: &Writer<'_>, id: ExprId) -> bool {
    let module = writer.lowering.input.module;
    let stopping = &writer.lowering.plan.faults.stopping;
    let statements = &module.statements[writer.scope.item.statements];
    let position = statements.partition_point(|it| it.span.end <= module[id].span.end);
    let is_statement = statements
        .get(position)
        .is_some_and(|it| matches!(it.kind, StatementKind::Expression(Some(own)) if own == id));
    let function = writer.scope.item.function;
    let meetings = function.and_then(|it| stopping.functions.get(&it));
    is_statement
        && module[id].parent.is_none()
        && !module.types.is_pointer(module[id].ty)
        && meetings.is_none_or(|it| !it.expressions.contains(&id))
}
