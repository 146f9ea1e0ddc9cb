//! Steers the initialisers of `private` arrays and structs around what drivers get wrong.
//!
//! | Driver | Fault | Source | Becomes |
//! |---|---|---|---|
//! | rusticl | It ends the process when it copies constant bytes. | `char a[] = { 1, 2 }` | `{ ((void)get_work_dim(), 1), 2 }` |
//! | NVIDIA | It reads the constant in the variable's place, as if it were aligned. | The same, of packed structs | The same |
//! | NVIDIA | It reads the constant in a literal's place, as if it were `private`. | The same, in `(int[]){ 1, 2, 3, 4, 5 }` | The same |
//! | NVIDIA | It gives a struct the memory of an earlier one of its type, and frees that when the earlier one's scope ends. | `S u = f();` | `S u = (*(uchar *)&u = 0, f());` |
//!
//! The comma makes a value no constant, so that the driver stores each part by itself. The store makes a struct's first
//! use come before any scope inside its own. The optimiser drops both.

use super::alignment::{has_misaligned_member, has_part};
use super::evaluation::is_evaluated;
use super::{Lowering, Scope};
use crate::check::{Part, Sink, end_of_literals, items, text_bytes, walk};
use crate::layout::Space;
use crate::output::emit::Edits;
use crate::syntax::{
    Class, Declarator, Declared, ExprId, ExprKind, Id, Init, Item, Module, Span, TypeId, TypeKind,
    Types, Variable,
};
use crate::text::diagnostic::Result;
use crate::text::names::n;

/// Clang copies a part of an initialiser from a constant if it is larger than this.
const STORED_BYTES: usize = 16;

const NO_CONSTANT: &str = "((void)get_work_dim(), ";

/// The values of an initialiser, in order, each with the part that it is for.
pub fn leaves(module: &Module, ty: TypeId, init: Init) -> Vec<(Part<()>, Init)> {
    struct Leaves(Vec<(Part<()>, Init)>);
    impl Sink for Leaves {
        type Position = ();

        fn leaf(&mut self, part: Part<()>, value: Init) -> Result<()> {
            self.0.push((part, value));
            Ok(())
        }
    }
    let mut leaves = Leaves(Vec::new());
    // The driver reports a mistake.
    let _ = walk(module, ty, (), init, &mut leaves);
    leaves.0
}

/// The `private` arrays and structs that a function declares.
pub fn private_aggregates<'a>(
    module: &'a Module,
    item: &Item,
) -> impl Iterator<Item = Id<Variable>> + 'a {
    let declarators = module.declarators[item.declarators].iter();
    declarators.filter_map(|declarator| {
        let Declared::Variable(id) = declarator.declares else {
            return None;
        };
        let Variable { class, ty, .. } = module.variables[id];
        let is_private = matches!(
            module.types.qualifiers(ty).space,
            None | Some(Space::Private)
        );
        let is_aggregate = matches!(
            module.types.kind(ty),
            TypeKind::Array(..) | TypeKind::Record(_)
        );
        (class == Class::Automatic && is_private && is_aggregate).then_some(id)
    })
}

/// Has these expressions evaluated as soon as a variable is declared. A further declarator fits any declaration.
pub fn run_after(
    lowering: &Lowering<'_>,
    declarator: Id<Declarator>,
    expressions: &str,
    edits: &mut Edits,
) {
    let name = format!("{}after{}", lowering.spelling.prefix, declarator.index());
    edits.insert_after(
        lowering.input.module.declarators[declarator].separator - 1,
        &format!(", *{name} = ({expressions}, (__private void *)0)"),
    );
}

/// Keeps the driver from taking an initialiser for a constant. The edits to the expressions must have been made.
pub fn lower(lowering: &Lowering<'_>, scope: Scope<'_>, edits: &mut Edits) {
    let module = lowering.input.module;
    let device = lowering.device();
    let types = &module.types;
    let is_misread = |ty: TypeId| {
        (device.aborts_on_constant_bytes && has_part(types, ty, |part| is_byte(types, part)))
            || (device.misreads_private_constants && has_misaligned_member(types, ty))
    };
    let has_long_array = |ty: TypeId| {
        has_part(types, ty, |part| {
            types.is_array(part) && types.size_bytes(part) > Some(STORED_BYTES)
        })
    };
    for id in private_aggregates(module, scope.item) {
        let Variable {
            ty, initializer, ..
        } = module.variables[id];
        if let Some(initializer) = initializer
            && is_misread(ty)
        {
            make_variable(module, ty, initializer.value, edits);
        }
    }
    for id in scope.item.expressions.ids() {
        let expression = &module[id];
        if let ExprKind::CompoundLiteral(_, init) = expression.kind
            && is_evaluated(module, id)
            && (is_misread(expression.ty)
                || (device.misreads_private_constants && has_long_array(expression.ty)))
        {
            make_variable(module, expression.ty, init, edits);
        }
    }
}

/// Keeps the driver from merging two structs. The edits to the declarations must have been made.
pub fn use_structs_at_once(lowering: &Lowering<'_>, scope: Scope<'_>, edits: &mut Edits) {
    if !lowering.device().merges_private_structs {
        return;
    }
    for id in private_aggregates(lowering.input.module, scope.item) {
        if may_stay_in_memory(lowering, id) {
            use_at_once(lowering, id, edits);
        }
    }
}

fn is_byte(types: &Types, ty: TypeId) -> bool {
    match types.kind(ty) {
        TypeKind::Scalar(scalar) | TypeKind::Vector(scalar, _) => scalar.size_bytes() == 1,
        kind => kind == TypeKind::Bool,
    }
}

/// Leaves no part of an initialiser that the driver would copy from a constant.
fn make_variable(module: &Module, ty: TypeId, init: Init, edits: &mut Edits) {
    let mut last_block = None;
    for (part, mut value) in leaves(module, ty, init) {
        match (module.types.kind(part.ty), value) {
            (TypeKind::Array(..), Init::Expr(text)) => spell_out(module, part.ty, text, edits),
            (TypeKind::Bool | TypeKind::Scalar(_) | TypeKind::Vector(..), _) => {
                // One value in each block of bytes is enough.
                let block = Some(part.offset_bytes / STORED_BYTES);
                if block == last_block {
                    continue;
                }
                last_block = block;
                // A vector can have braces of its own.
                while let Some((_, first)) = items(module, value).next() {
                    value = first;
                }
                let span = match value {
                    Init::Expr(id) => Some(module[id].span),
                    Init::Number(at) => {
                        end_of_literals(&module.text, at).map(|end| Span::new(at, end))
                    }
                    Init::List(_) | Init::Numbers(_) => None,
                };
                if let Some(span) = span {
                    edits.wrap(span, NO_CONSTANT.to_owned(), ")");
                }
            }
            _ => {}
        }
    }
}

/// Replaces the string that initialises an array with a list of its characters.
fn spell_out(module: &Module, array: TypeId, string: ExprId, edits: &mut Edits) {
    let Some(mut bytes) = text_bytes(module, module.inner(string)) else {
        return;
    };
    bytes.truncate(module.types.size_bytes(array).unwrap_or(usize::MAX));
    let Some((first, rest)) = bytes.split_first() else {
        return;
    };
    let mut list = format!("{NO_CONSTANT}{})", first.cast_signed());
    list.extend(rest.iter().map(|byte| format!(", {}", byte.cast_signed())));
    // Braces that hold only the string may be the array's own. If they are not, its own can be left out.
    let text = &module.text;
    let span = module[string].span;
    let after = span.end + u32::from(text.name(span.end) == n::COMMA);
    let has_braces = text.name(span.start - 1) == n::LBRACE && text.name(after) == n::RBRACE;
    if !has_braces {
        list = format!("{{ {list} }}");
    }
    edits.replace(span, list);
}

/// Whether a variable is a struct or an array of them, and a run-time index or a pointer may keep it out of registers.
fn may_stay_in_memory(lowering: &Lowering<'_>, variable: Id<Variable>) -> bool {
    let module = lowering.input.module;
    let types = &module.types;
    let ty = module.variables[variable].ty;
    types.record(types.innermost(ty)).is_some()
        && (lowering.is_addressed[variable] || has_part(types, ty, |part| types.is_array(part)))
}

/// Stores to a variable's first byte ahead of any call that could come before its first use.
fn use_at_once(lowering: &Lowering<'_>, id: Id<Variable>, edits: &mut Edits) {
    let module = lowering.input.module;
    let Variable {
        ty,
        declarator,
        initializer,
        ..
    } = module.variables[id];
    let declaration = &module.declarations[module.declarators[declarator].declaration];
    let is_empty = module.types.size_bytes(ty).is_none_or(|bytes| bytes == 0);
    // With `__auto_type`, a variable cannot be named in its own initialiser.
    if is_empty || (declaration.is_derived && initializer.is_some()) {
        return;
    }
    let store = format!("*(__private uchar *)&{} = 0", module.variable_name(id));
    let Some(initializer) = initializer else {
        return run_after(lowering, declarator, &store, edits);
    };
    let may_have_scope = |id: ExprId| {
        matches!(
            module[id].kind,
            ExprKind::Function(_) | ExprKind::Statements(_)
        )
    };
    for (part, value) in leaves(module, ty, initializer.value) {
        if part.offset_bytes == 0
            && let Init::Expr(value) = value
            && module.subtree(value).ids().any(may_have_scope)
        {
            return edits.wrap(module[value].span, format!("({store}, "), ")");
        }
    }
}
