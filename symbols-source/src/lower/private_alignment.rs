//! Aligns `private` variables on rusticl, which places each by the numbers in it and ignores attributes.
//!
//! It reads a word from the start of the word that an address lies in, so a misplaced variable gives wrong values. Such a
//! variable becomes the member of a struct, beside a number that has the alignment:
//!
//! ```text
//! __half2 pair = first;          struct { __half2 whole; uint aligner; } pair = { first };
//! use(&pair);                    use(&pair.whole);
//! ```
//!
//! A parameter is copied into such a struct as its function starts.

use super::alignment::{aligned_vector, has_misaligned_member, natural_align_bytes};
use super::changes::Changes;
use super::types::Spelled;
use super::{Lowering, Scope};
use crate::layout::Space;
use crate::output::emit::Edits;
use crate::syntax::{Class, Declared, ExprId, ExprKind, Id, Span, Variable};

/// The alignment of a variable, if the driver would give it less.
fn wanted_bytes(lowering: &Lowering<'_>, id: Id<Variable>) -> Option<usize> {
    let module = lowering.input.module;
    let types = &module.types;
    let variable = &module.variables[id];
    let is_private = matches!(
        types.qualifiers(variable.ty).space,
        None | Some(Space::Private)
    );
    let is_own = match variable.class {
        Class::Automatic => variable.value.is_none(),
        Class::Parameter => types.record(variable.ty).is_some(),
        _ => false,
    };
    if !lowering.device().ignores_alignment || !is_private || !is_own {
        return None;
    }
    let layout = types.layout(variable.ty)?;
    let align_bytes = variable.alignment.at_least(layout.align_bytes)?;
    let given_bytes = if has_misaligned_member(types, variable.ty) {
        1
    } else {
        natural_align_bytes(types, variable.ty)
    };
    (align_bytes > given_bytes && layout.size_bytes > 0).then_some(align_bytes)
}

/// Whether a variable's own declaration becomes that of the struct. A parameter's cannot.
pub fn is_wrapped(lowering: &Lowering<'_>, id: Id<Variable>) -> bool {
    wanted_bytes(lowering, id).is_some()
        && lowering.input.module.variables[id].class == Class::Automatic
}

/// The struct for a variable that has the type `own`.
pub fn wrapper(lowering: &Lowering<'_>, id: Id<Variable>, own: Spelled) -> Spelled {
    let align_bytes = wanted_bytes(lowering, id).unwrap_or(1);
    let aligner = match align_bytes {
        ..=2 => "ushort".to_owned(),
        4 => "uint".to_owned(),
        8 => "ulong".to_owned(),
        _ => aligned_vector(align_bytes),
    };
    let Spelled { base, left, right } = own;
    let whole = format!("{base} {left}whole{right} __attribute__((aligned({align_bytes})))");
    Spelled {
        base: format!("struct {{ {whole}; {aligner} aligner; }}"),
        left: String::new(),
        right: String::new(),
    }
}

/// What the driver knows a variable of a function by.
pub fn place(lowering: &Lowering<'_>, id: Id<Variable>) -> String {
    let name = lowering.input.module.variable_name(id);
    match wanted_bytes(lowering, id) {
        None => name.to_owned(),
        Some(_) if is_wrapped(lowering, id) => format!("{name}.whole"),
        Some(_) => format!("{}.whole", copy_name(lowering, id)),
    }
}

fn copy_name(lowering: &Lowering<'_>, parameter: Id<Variable>) -> String {
    let name = lowering.input.module.variable_name(parameter);
    format!("{}aligned_{name}", lowering.spelling.prefix)
}

pub fn expression(lowering: &Lowering<'_>, scope: Scope<'_>, id: ExprId, changes: &mut Changes) {
    let module = lowering.input.module;
    let ExprKind::Variable(variable, _) = module[id].kind else {
        return;
    };
    // A later parameter's type can name a parameter, which has no copy yet.
    let body = scope.body(module);
    if wanted_bytes(lowering, variable).is_some()
        && body.is_some_and(|body| body.contains(module[id].span))
    {
        changes.replace(id, module[id].span, place(lowering, variable));
    }
}

/// Puts braces round the initialisers, and copies the parameters. The declarations must have been edited.
pub fn initialize(lowering: &Lowering<'_>, scope: Scope<'_>, edits: &mut Edits) {
    let module = lowering.input.module;
    let Some(function) = scope.item.function else {
        return;
    };
    for id in scope.item.declarators.ids() {
        let declarator = &module.declarators[id];
        let Declared::Variable(variable) = declarator.declares else {
            continue;
        };
        if is_wrapped(lowering, variable) {
            if module.variables[variable].initializer.is_some() {
                let value = Span::new(declarator.end + 1, declarator.separator);
                edits.wrap(value, "{ ".to_owned(), " }");
            }
        } else if wanted_bytes(lowering, variable).is_some()
            && module.parameters(function).contains(&id)
            && declarator.name.is_some()
            && let Some(body) = module.functions[function].body
        {
            let name = module.variable_name(variable);
            let own = Spelled {
                base: format!("__typeof__((void)0, {name})"),
                left: String::new(),
                right: String::new(),
            };
            let ty = wrapper(lowering, variable, own).base;
            let copy = copy_name(lowering, variable);
            edits.insert_after(body.start, &format!(" {ty} {copy} = {{ {name} }};"));
        }
    }
}
