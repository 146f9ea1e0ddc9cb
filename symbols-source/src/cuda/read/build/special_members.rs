//! Whether an object can be made with no arguments, copied, moved, assigned or destroyed.
//!
//! A program that nvcc accepts does none of these where it cannot, except to ask in a template's signature or arguments,
//! as `<type_traits>` does. So the rules for deleted members are only applied there. A member that is for the host counts
//! as any other does, and one that is implicit or `= default` is as good as those of the bases and data members.

use super::operand::Operand;
use super::overloads::Call;
use super::sequences::UserConversions;
use super::{Builder, copying, overloads, sequences};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::unit::classes::Class;
use crate::cuda::read::unit::layouts::Field;
use crate::cuda::read::unit::scopes::ItemId;
use crate::cuda::read::unit::types::{Kind, Type};
use crate::cuda::read::unit::{Unit, access, classes, layouts, signatures};
use crate::cuda::skim::items::{CONSTRUCTOR, DESTRUCTOR};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::Expr;
use crate::syntax::Id;

/// A class of CUDA's own header has this member if nvcc's has code of its own that only copies the bytes.
const NOT_TRIVIAL: &str = "__not_trivially_copyable";

#[derive(Clone, Copy)]
pub enum Operation<'o> {
    Default,
    Construct {
        from: &'o Operand,
        may_be_explicit: bool,
    },
    Assign {
        to: &'o Type,
        from: &'o Operand,
    },
    Destroy,
}

/// Who calls the special member, and so needs access to it.
#[derive(Clone, Copy)]
enum Caller {
    /// The expression that is being built.
    Expression,
    /// A default member of this class, for a base of it.
    Derived(Id<Class>),
    /// A default member of this class, for a data member of it.
    Holder(Id<Class>),
}

/// Whether a template is asking if the expression is valid, and wants no more of it than its type.
pub fn is_sfinae_probe(builder: &Builder<'_, '_>) -> bool {
    access::is_in_sfinae_context(builder)
        && builder.mode.is_unevaluated
        && !builder.mode.wants_constant
}

/// Fails if the class does not allow the operation.
pub fn check(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    operation: Operation<'_>,
    at: At,
) -> Result<()> {
    let ty = Kind::Class(class).into();
    if allows(builder, &ty, operation, Caller::Expression, at)? {
        return Ok(());
    }
    let verb = match operation {
        Operation::Default => "made with no arguments",
        Operation::Construct { .. } => "copied so",
        Operation::Assign { .. } => "assigned so",
        Operation::Destroy => "destroyed here",
    };
    let name = &builder.unit.classes[class].name;
    Err(Failure::invalid(at, format!("a `{name}` cannot be {verb}")))
}

/// Its members of this name, with those that are for the host, deleted or `= default`.
pub fn declared(unit: &Unit<'_>, class: Id<Class>, name: &str) -> Vec<ItemId> {
    let mut all = unit.scopes.functions(unit.classes[class].scope, name, 0);
    all.retain(|&id| !unit.item(id).flags.is_friend);
    all.extend(copying::defaulted(unit, class, name));
    all
}

/// The members of this name that take an object of the class, each after the type of that parameter.
fn copiers(unit: &mut Unit<'_>, class: Id<Class>, name: &str) -> Vec<(Type, Option<ItemId>)> {
    let all = declared(unit, class, name).into_iter();
    all.filter_map(|id| Some((copying::copied_type(unit, class, id)?, Some(id))))
        .collect()
}

fn has_own_code(unit: &Unit<'_>, id: ItemId) -> bool {
    let flags = unit.item(id).flags;
    !flags.is_defaulted && !flags.is_deleted
}

/// The class of an object or of an array's elements, with its bases and data members. One of Rust's is plain data.
fn parts(unit: &mut Unit<'_>, ty: &Type, at: At) -> Result<Option<(Id<Class>, Vec<Field>)>> {
    let body = layouts::body_if_defined(unit, ty, at)?;
    // Members can double at each level.
    unit.budget.spend(16);
    Ok(ty.innermost().class().zip(body.map(|it| it.fields.clone())))
}

/// Whether the type or any part of it has a class that passes the test.
fn has_part(
    unit: &mut Unit<'_>,
    ty: &Type,
    test: &impl Fn(&mut Unit<'_>, Id<Class>) -> bool,
    at: At,
) -> Result<bool> {
    let _level = unit.budget.descend(at)?;
    let Some((class, fields)) = parts(unit, ty, at)? else {
        return Ok(false);
    };
    for field in &fields {
        if has_part(unit, &field.ty, test, at)? {
            return Ok(true);
        }
    }
    Ok(test(unit, class))
}

/// Whether the class itself has code for the operation.
fn has_code_for(unit: &mut Unit<'_>, class: Id<Class>, operation: Operation<'_>) -> bool {
    let mut copiers_named = |name| {
        copiers(unit, class, name)
            .into_iter()
            .filter_map(|(_, id)| id)
            .collect()
    };
    let items: Vec<_> = match operation {
        Operation::Construct { .. } => copiers_named(CONSTRUCTOR),
        Operation::Assign { .. } => copiers_named("="),
        Operation::Default => default_constructors(unit, class),
        Operation::Destroy => declared(unit, class, DESTRUCTOR),
    };
    items.into_iter().any(|id| has_own_code(unit, id))
}

pub fn is_trivially_copyable(unit: &mut Unit<'_>, ty: &Type, at: At) -> Result<bool> {
    let has_code = |unit: &mut Unit<'_>, class| {
        let all = [CONSTRUCTOR, "="].map(|name| copiers(unit, class, name));
        let mut members = all.iter().flatten().filter_map(|&(_, member)| member);
        let copies_by_code = members.any(|id| has_own_code(unit, id));
        let scope = unit.classes[class].scope;
        let is_marked = !unit.scopes.items(scope, NOT_TRIVIAL).is_empty();
        copies_by_code || is_marked || has_code_for(unit, class, Operation::Destroy)
    };
    let is_object = !matches!(
        ty.kind,
        Kind::Void | Kind::Reference { .. } | Kind::Function(_)
    );
    Ok(is_object && !has_part(unit, ty, &has_code, at)?)
}

/// The constructors that need no argument and are no templates.
fn default_constructors(unit: &mut Unit<'_>, class: Id<Class>) -> Vec<ItemId> {
    let mut all = declared(unit, class, CONSTRUCTOR);
    all.retain(|&id| {
        unit.item(id).template_head.is_none()
            && signatures::pattern(unit, id)
                .is_ok_and(|own| own.parameters.iter().all(|it| it.default.is_some()))
    });
    all
}

pub fn lacks_default_constructor(unit: &mut Unit<'_>, class: Id<Class>) -> bool {
    !declared(unit, class, CONSTRUCTOR).is_empty() && default_constructors(unit, class).is_empty()
}

/// Whether the caller can do the operation on an object of this type.
fn allows(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    operation: Operation<'_>,
    caller: Caller,
    at: At,
) -> Result<bool> {
    let _level = builder.unit.budget.descend(at)?;
    let Some((class, fields)) = parts(builder.unit, ty, at)? else {
        return Ok(true);
    };
    let is_lambda = builder.unit.classes[class].captures.is_some();
    let member = match operation {
        Operation::Default | Operation::Assign { .. } if is_lambda => return Ok(false),
        Operation::Construct { from, .. } | Operation::Assign { from, .. } => {
            return allows_copy(builder, class, &fields, operation, from, caller, at);
        }
        Operation::Destroy => declared(builder.unit, class, DESTRUCTOR).pop(),
        Operation::Default if declared(builder.unit, class, CONSTRUCTOR).is_empty() => None,
        Operation::Default => match default_constructors(builder.unit, class)[..] {
            [only] => Some(only),
            [] => {
                let templates = classes::members_named(builder.unit, class, CONSTRUCTOR);
                let Some(chosen) = overloads::choose(builder, &templates, Call::new(at, &[]))?
                else {
                    return Ok(false);
                };
                Some(builder.unit.functions[chosen.function].item)
            }
            _ => return Ok(false),
        },
    };
    Ok(is_callable(builder, member, caller, at)
        && (!is_default(builder.unit, member)
            || parts_allow(builder, class, &fields, operation, at)?))
}

/// Whether a special member is `= default`, or is the implicit one, which is `None`.
fn is_default(unit: &Unit<'_>, member: Option<ItemId>) -> bool {
    member.is_none_or(|id| unit.item(id).flags.is_defaulted)
}

fn is_callable(builder: &Builder<'_, '_>, member: Option<ItemId>, caller: Caller, at: At) -> bool {
    let unit = &*builder.unit;
    member.is_none_or(|id| {
        let has_access = match caller {
            Caller::Expression => access::check(builder, id, at).is_ok(),
            Caller::Derived(class) => {
                access::is_protected(unit, id) || access::is_open_to(unit, id, class)
            }
            Caller::Holder(class) => access::is_open_to(unit, id, class),
        };
        has_access && !unit.item(id).flags.is_deleted
    })
}

/// Whether the best of the class's constructors or assignments for `from` can be called.
fn allows_copy(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    fields: &[Field],
    operation: Operation<'_>,
    from: &Operand,
    caller: Caller,
    at: At,
) -> Result<bool> {
    let mut viable = Vec::new();
    for (parameter, member) in copy_candidates(builder.unit, class, operation) {
        if let Some(sequence) =
            sequences::find(builder, from, &parameter, UserConversions::None, at)?
        {
            viable.push((sequence, parameter, member));
        }
    }
    while let Some(best) = (0..viable.len()).min_by(|&a, &b| viable[a].0.compare(&viable[b].0)) {
        let (_, parameter, member) = viable.remove(best);
        let source = Operand::returned(&parameter, Expr::unevaluated());
        if is_default(builder.unit, member) {
            let for_parts = match operation {
                Operation::Assign { to, .. } => Operation::Assign { to, from: &source },
                _ => Operation::Construct {
                    from: &source,
                    may_be_explicit: true,
                },
            };
            // The next best is tried, since a move that the parts do not allow takes no part in overloading.
            if !parts_allow(builder, class, fields, for_parts, at)? {
                continue;
            }
        }
        let takes_by_value = !parameter.is_reference();
        let copy = Operation::Construct {
            from,
            may_be_explicit: false,
        };
        return Ok(is_callable(builder, member, caller, at)
            && (!takes_by_value || allows(builder, &parameter, copy, caller, at)?));
    }
    Ok(false)
}

/// The constructors or assignments for its own kind that could do the operation, with the implicit ones.
fn copy_candidates(
    unit: &mut Unit<'_>,
    class: Id<Class>,
    operation: Operation<'_>,
) -> Vec<(Type, Option<ItemId>)> {
    let [constructors, assignments] = [CONSTRUCTOR, "="].map(|name| copiers(unit, class, name));
    let declares_move = constructors
        .iter()
        .chain(&assignments)
        .any(|(ty, _)| ty.is_rvalue_reference());
    let has_implicit_move = constructors.is_empty()
        && assignments.is_empty()
        && declared(unit, class, DESTRUCTOR).is_empty();
    let mut all = if matches!(operation, Operation::Assign { .. }) {
        assignments
    } else {
        constructors
    };
    let ty = Type::from(Kind::Class(class));
    if all.is_empty() && !declares_move {
        // It takes a constant unless a part cannot.
        all.push((ty.with_const().reference(false), None));
        all.push((ty.reference(false), None));
    }
    if has_implicit_move {
        all.push((ty.reference(true), None));
    }
    all.retain(|&(_, member)| match operation {
        Operation::Assign { to, .. } => {
            let signature = member.and_then(|id| signatures::pattern(unit, id).ok());
            let object = signature.map_or(to.unqualified(), |it| {
                to.with_qualifiers(it.is_const, it.is_volatile)
            });
            object.extra_qualifiers(to).is_some()
        }
        Operation::Construct {
            may_be_explicit: false,
            ..
        } => member.is_none_or(|id| !unit.item(id).flags.is_explicit),
        _ => true,
    });
    all
}

/// Whether a default member of the class can do the operation for each of its bases and data members.
fn parts_allow(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    fields: &[Field],
    operation: Operation<'_>,
    at: At,
) -> Result<bool> {
    let is_union = layouts::body(builder.unit, class, at)?.is_union;
    let has_initializer = fields.iter().any(|field| field.default.is_some());
    for field in fields {
        let caller = if field.is_base() {
            Caller::Derived(class)
        } else {
            Caller::Holder(class)
        };
        let ty = field.ty.innermost();
        let part_of = |whole: &Operand| {
            let own =
                ty.add_qualifiers(whole.ty.is_const && !field.is_mutable, whole.ty.is_volatile);
            Operand::returned(&own.reference(!whole.is_lvalue), Expr::unevaluated())
        };
        let source;
        let (own, is_possible) = match operation {
            Operation::Default if field.default.is_some() || (is_union && has_initializer) => {
                (Operation::Destroy, true)
            }
            Operation::Default => {
                let lacks_value = ty.is_const && !is_union && !gets_a_value(builder.unit, ty, at)?;
                (operation, !ty.is_reference() && !lacks_value)
            }
            Operation::Construct { from, .. } => {
                source = part_of(from);
                let own = Operation::Construct {
                    from: &source,
                    may_be_explicit: true,
                };
                (own, !(from.is_lvalue && ty.is_rvalue_reference()))
            }
            Operation::Assign { from, .. } => {
                source = part_of(from);
                let is_fixed = ty.is_reference() || (ty.is_const && ty.class().is_none());
                (
                    Operation::Assign {
                        to: ty,
                        from: &source,
                    },
                    !is_fixed,
                )
            }
            Operation::Destroy => (operation, true),
        };
        if !is_possible {
            return Ok(false);
        }
        // A union cannot tell which member's code to run.
        let has_code = |unit: &mut Unit<'_>, class| has_code_for(unit, class, own);
        if is_union && has_part(builder.unit, ty, &has_code, at)? {
            return Ok(false);
        }
        if !allows_for_part(builder, ty, own, caller, at)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether a default member can do the operation for one part. A constructor must also be able to destroy the part.
fn allows_for_part(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    operation: Operation<'_>,
    caller: Caller,
    at: At,
) -> Result<bool> {
    if !allows(builder, ty, operation, caller, at)? {
        return Ok(false);
    }
    match operation {
        Operation::Default | Operation::Construct { .. } => {
            allows(builder, ty, Operation::Destroy, caller, at)
        }
        Operation::Assign { .. } | Operation::Destroy => Ok(true),
    }
}

/// Whether an object with no initialiser has all its parts set, as a `const` one must.
fn gets_a_value(unit: &mut Unit<'_>, ty: &Type, at: At) -> Result<bool> {
    let _level = unit.budget.descend(at)?;
    let Some((class, fields)) = parts(unit, ty, at)? else {
        return Ok(false);
    };
    if has_code_for(unit, class, Operation::Default) {
        return Ok(true);
    }
    for field in fields.iter().filter(|it| it.default.is_none()) {
        if !gets_a_value(unit, &field.ty, at)? {
            return Ok(false);
        }
    }
    Ok(true)
}
