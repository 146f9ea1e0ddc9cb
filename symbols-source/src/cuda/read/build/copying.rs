//! Whether an object is copied by a function of its class, or by default, which is as C copies it.
//!
//! The default constructors and assignments are no functions here. They compete with the one that overloading has chosen
//! among the others, by the types of their parameters.

use super::operand::Operand;
use super::overloads::Call;
use super::sequences::UserConversions;
use super::{Builder, assignments, construction, overloads, places, sequences};
use crate::cuda::failure::{Cause, Result};
use crate::cuda::read::unit::classes::Class;
use crate::cuda::read::unit::functions::Function;
use crate::cuda::read::unit::layouts::Field;
use crate::cuda::read::unit::scopes::ItemId;
use crate::cuda::read::unit::types::{Kind, Type};
use crate::cuda::read::unit::{Unit, classes, layouts, signatures};
use crate::cuda::skim::items::{CONSTRUCTOR, DESTRUCTOR, ItemKind};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, Stmt};
use crate::syntax::Id;

/// The parameter of a constructor or an assignment that takes an object of its own class.
pub fn copied_type(unit: &mut Unit<'_>, class: Id<Class>, id: ItemId) -> Option<Type> {
    if unit.item(id).template_head.is_some() {
        return None;
    }
    let pattern = signatures::pattern(unit, id).ok()?;
    let (first, rest) = pattern.parameters.split_first()?;
    let copies =
        first.ty.referred().class() == Some(class) && rest.iter().all(|it| it.default.is_some());
    copies.then(|| first.ty.clone())
}

fn copied_types(unit: &mut Unit<'_>, class: Id<Class>, items: Vec<ItemId>) -> Vec<Type> {
    items
        .into_iter()
        .filter_map(|id| copied_type(unit, class, id))
        .collect()
}

pub fn defaulted(unit: &Unit<'_>, class: Id<Class>, name: &str) -> Vec<ItemId> {
    unit.classes[class]
        .defaulted
        .iter()
        .copied()
        .filter(|&id| unit.item(id).name == name)
        .collect()
}

/// Its members of this name, with those that are `= default`.
fn declared_members(unit: &Unit<'_>, class: Id<Class>, name: &str) -> Vec<ItemId> {
    [
        classes::members_named(unit, class, name),
        defaulted(unit, class, name),
    ]
    .concat()
}

/// The parameters of the constructors or the assignments that it declares for its own kind.
fn declared_copies(unit: &mut Unit<'_>, class: Id<Class>, name: &str) -> Vec<Type> {
    copied_types(unit, class, declared_members(unit, class, name))
}

/// Whether it has a copy assignment that is not `= default`, even one for the host.
pub fn declares_copy_assignment(unit: &mut Unit<'_>, class: Id<Class>) -> bool {
    let all = unit.scopes.functions(unit.classes[class].scope, "=", 0);
    !copied_types(unit, class, all).is_empty()
}

/// Whether it has a constructor or an assignment of its own that takes one of its kind.
pub fn copies_by(unit: &mut Unit<'_>, class: Id<Class>, name: &str) -> bool {
    let mut items = classes::members_named(unit, class, name);
    items.retain(|&id| !unit.item(id).flags.is_deleted);
    !copied_types(unit, class, items).is_empty()
}

/// The parameters of its constructors or its assignments that are implicit or `= default`.
fn default_parameters(unit: &mut Unit<'_>, class: Id<Class>, name: &str) -> Vec<Type> {
    if !declared_copies(unit, class, name).is_empty() {
        return copied_types(unit, class, defaulted(unit, class, name));
    }
    let ty = Type::from(Kind::Class(class));
    let mut parameters = vec![ty.with_const().reference(false)];
    let has_implicit_move = declared_copies(unit, class, CONSTRUCTOR).is_empty()
        && declared_copies(unit, class, "=").is_empty()
        && declared_members(unit, class, DESTRUCTOR).is_empty();
    if has_implicit_move {
        parameters.push(ty.reference(true));
    }
    parameters
}

/// Whether a default member of the class takes `value` better than this constructor or assignment does.
fn loses_to_default(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    function: Id<Function>,
    value: &Operand,
    at: At,
) -> Result<bool> {
    let item = builder.unit.item_of(function);
    let parameter = builder.unit.functions[function].signature.parameters[0]
        .ty
        .clone();
    let Some(own) = sequences::find(builder, value, &parameter, UserConversions::Implicit, at)?
    else {
        return Ok(true);
    };
    for ty in default_parameters(builder.unit, class, item.name) {
        let order = sequences::find(builder, value, &ty, UserConversions::Implicit, at)?
            .map(|sequence| sequence.compare(&own));
        if order
            .is_some_and(|order| order.is_lt() || (order.is_eq() && item.template_head.is_some()))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The constructor of the class's own that copies or moves `value`, unless a default one does. It may be a template.
pub fn own_constructor(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    value: &Operand,
    may_be_explicit: bool,
    at: At,
) -> Result<Option<Id<Function>>> {
    let unit = &mut *builder.unit;
    // Only a template that asks whether it can will try one that is deleted.
    let has_copier = if builder.mode.is_unevaluated {
        let all = classes::members_named(unit, class, CONSTRUCTOR);
        !copied_types(unit, class, all).is_empty()
    } else {
        copies_by(unit, class, CONSTRUCTOR)
    };
    // No template takes a constant better than the implicit constructor does.
    if !has_copier && value.is_lvalue && value.ty.is_const {
        return Ok(None);
    }
    let mut items = classes::members_named(unit, class, CONSTRUCTOR);
    items.retain(|&id| may_be_explicit || !unit.item(id).flags.is_explicit);
    if !has_copier {
        items.retain(|&id| unit.item(id).template_head.is_some() && could_take_reference(unit, id));
    }
    own_copier(builder, class, items, std::slice::from_ref(value), at)
}

/// Whether a template could take its own class by reference. One with a type of a skipped header cannot.
fn could_take_reference(unit: &mut Unit<'_>, id: ItemId) -> bool {
    match signatures::pattern(unit, id) {
        Ok(pattern) => pattern
            .parameters
            .first()
            .is_some_and(|it| it.ty.is_reference()),
        Err(failure) => {
            let open = unit.item(id).parameter_list(unit.tokens);
            let has_reference =
                (open..unit.tokens.skip(open)).any(|at| unit.tokens.text(at).starts_with('&'));
            has_reference && failure.cause != Cause::Unknown
        }
    }
}

/// The assignment operator of the class's own that takes these operands, unless a default one does.
pub fn own_assignment(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    operands: &[Operand; 2],
    at: At,
) -> Result<Option<Id<Function>>> {
    let unit = &mut *builder.unit;
    // The class's own assignment, which it always has, hides those of its bases unless `using` names them.
    let own = unit.scopes.items(unit.classes[class].scope, "=");
    let items = if own.iter().any(|&id| unit.item(id).kind == ItemKind::Using) {
        classes::visible_members(unit, class, "=", at)?
    } else {
        classes::members_named(unit, class, "=")
    };
    own_copier(builder, class, items, operands, at)
}

/// The one of `items` that takes the last operand, unless a default member does.
fn own_copier(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    mut items: Vec<ItemId>,
    operands: &[Operand],
    at: At,
) -> Result<Option<Id<Function>>> {
    let value = &operands[operands.len() - 1];
    if value.ty.class() == Some(class) {
        items.retain(|&id| {
            builder.unit.item(id).template_head.is_some()
                || copied_type(builder.unit, class, id).is_some()
        });
    }
    let Some(chosen) = overloads::choose(builder, &items, Call::new(at, operands))? else {
        return Ok(None);
    };
    let loses = loses_to_default(builder, class, chosen.function, value, at)?;
    Ok((!loses).then_some(chosen.function))
}

/// What `return` makes of the name of an automatic variable: it is moved, unless its class can only be copied.
pub fn returned(unit: &mut Unit<'_>, variable: Operand) -> Operand {
    let Some(class) = variable.ty.class() else {
        return variable;
    };
    let declared = declared_copies(unit, class, CONSTRUCTOR);
    if declared.is_empty() || declared.iter().any(Type::is_rvalue_reference) {
        variable.expiring()
    } else {
        variable
    }
}

/// An object that can be named any number of times, and the statement that must come before.
fn held(builder: &mut Builder<'_, '_>, object: &Operand, at: At) -> Result<(Operand, Stmt)> {
    let mut address = places::address(builder, object, at)?;
    let first = places::evaluate_early(builder, &mut address, &object.ty.pointer(), at)?;
    let reference = object.ty.reference(!object.is_lvalue);
    Ok((Operand::returned(&reference, address), first.into()))
}

/// The members of an object, with those of an anonymous struct in its place. An anonymous union gives all of its own.
fn members(builder: &mut Builder<'_, '_>, class: Id<Class>, at: At) -> Result<Vec<Field>> {
    let mut all = Vec::new();
    for field in &layouts::body(builder.unit, class, at)?.fields {
        match field.anonymous_class() {
            Some(inner) => all.extend(members(builder, inner, at)?),
            None => all.push(field.clone()),
        }
    }
    Ok(all)
}

/// The default copy of an object, a member of which has a constructor for that.
pub fn copy_members(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    from: Operand,
    at: At,
) -> Result<Operand> {
    let ty = Kind::Class(class).into();
    construction::in_place(builder, &ty, at, |builder, object| {
        let (from, first) = held(builder, &from, at)?;
        let mut statements = vec![first];
        for field in members(builder, class, at)? {
            let place = places::member_to_initialize(builder.unit, &object.expr, &field);
            let value = places::access(builder, from.clone(), &field, 0, at)?;
            statements.extend(construction::copy_into(builder, place, value, at)?);
        }
        Ok(statements)
    })
}

/// The default assignment of an object, a member of which has its own.
pub fn assign_members(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    to: Operand,
    from: Operand,
    at: At,
) -> Result<Operand> {
    let (from, first) = held(builder, &from, at)?;
    let (to, second) = held(builder, &to, at)?;
    let mut body = vec![first, second];
    let this = builder.this_pointer(&to.ty);
    for field in members(builder, class, at)? {
        let place = places::access(builder, to.clone(), &field, 0, at)?;
        let value = places::access(builder, from.clone(), &field, 0, at)?;
        body.extend(assign_part(builder, place, value, at)?);
    }
    // As part of the assignment's own expression, the statements leave its temporaries alive.
    let unused = Expr::int(0).cast(this.ty.clone());
    Ok(to.after(Expr::in_place(&this, body, unused)))
}

fn assign_part(
    builder: &mut Builder<'_, '_>,
    to: Operand,
    from: Operand,
    at: At,
) -> Result<Vec<Stmt>> {
    let _level = builder.unit.budget.descend(at)?;
    if !to.ty.is_array() {
        let assigned = assignments::assign(builder, "=", [to, from], at)?;
        return Ok(vec![assigned.expr.into()]);
    }
    construction::for_each_element(builder, &to.ty, 0, |builder, index| {
        let [to, from] = [&to, &from].map(|array| places::element(array, index.clone()));
        assign_part(builder, to, from, at)
    })
}
