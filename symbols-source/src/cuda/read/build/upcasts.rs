//! Leads from an object to the part of it that is a base, and back.

use super::operand::Operand;
use super::{Builder, places};
use crate::cuda::failure::Result;
use crate::cuda::read::parse::names::Named;
use crate::cuda::read::unit::classes::Class;
use crate::cuda::read::unit::types::{Kind, Type};
use crate::cuda::read::unit::{Unit, bases, classes, layouts};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Expr, ExprKind};
use crate::layout::Scalar;
use crate::syntax::Id;
use crate::text::names::{Name, n};

/// How many levels above the class `derived` the class `base` is, if that is one of its bases.
pub fn distance(unit: &mut Unit<'_>, derived: &Type, base: &Type) -> Option<usize> {
    let (derived, base) = derived.class().zip(base.class())?;
    if derived == base {
        return None;
    }
    classes::open(unit, derived, 0).ok()?;
    bases::distance(&unit.classes, derived, base)
}

/// The part of an object that has the class `base`, which may be the object's own.
pub fn to_base(
    builder: &mut Builder<'_, '_>,
    mut object: Operand,
    base: Id<Class>,
    at: At,
) -> Result<Operand> {
    while let Some(class) = object.ty.class().filter(|&class| class != base) {
        let body = layouts::body(builder.unit, class, at)?;
        let position = bases::step_towards(builder.unit, class, base, at)?;
        // A base of a temporary cannot be taken over as the whole could.
        if object.is_temporary() {
            let address = places::address(builder, &object, at)?;
            object = Operand::lvalue(object.ty, address.dereference()).expiring();
        }
        object = places::access(builder, object, &body.fields[position], position, at)?;
    }
    Ok(object)
}

/// The part of an object that a member's qualifier names. In `object.Left::x`, it tells apart two bases of one class.
pub fn to_qualifier(
    builder: &mut Builder<'_, '_>,
    object: Operand,
    member: &Named<'_>,
) -> Result<Operand> {
    let is_base =
        |&(own, base): &(_, _)| bases::distance(&builder.unit.classes, own, base).is_some();
    match object.ty.class().zip(member.class).filter(is_base) {
        Some((_, base)) => to_base(builder, object, base, member.at),
        None => Ok(object),
    }
}

/// How far into an object of the class `derived` its base lies.
fn offset_bytes(unit: &mut Unit<'_>, derived: &Type, base: &Type, at: At) -> Result<usize> {
    let mut part = derived.clone();
    let mut total = 0;
    while let Some((class, base)) = part
        .class()
        .zip(base.class())
        .filter(|(own, base)| own != base)
    {
        let position = bases::step_towards(unit, class, base, at)?;
        let field = &layouts::body(unit, class, at)?.fields[position];
        total += field.offset_bytes;
        part = field.ty.clone();
    }
    Ok(total)
}

/// A pointer of another type, this many bytes further on or back. `operator` is `+` or `-`.
pub fn moved(pointer: Expr, operator: Name, bytes: usize, to: tree::Type) -> Expr {
    if bytes == 0 {
        return pointer.cast(to);
    }
    let chars = tree::Type::from(Scalar::Char).pointer();
    let moved = pointer
        .cast(chars.clone())
        .binary(operator, Expr::int(bytes), chars);
    moved.cast(to)
}

/// The object of the type `derived` of which an lvalue is a base.
pub fn to_derived(
    builder: &mut Builder<'_, '_>,
    base: &Operand,
    derived: &Type,
    at: At,
) -> Result<Expr> {
    let bytes = offset_bytes(builder.unit, derived, &base.ty, at)?;
    let address = places::address(builder, base, at)?;
    Ok(moved(
        address,
        n::MINUS,
        bytes,
        builder.unit.lower(&derived.pointer()),
    ))
}

/// Converts a pointer to one to a base or to a derived class, if `to` is such. A null pointer stays null.
pub fn pointer(
    builder: &mut Builder<'_, '_>,
    pointer: &Operand,
    to: &Type,
    at: At,
) -> Result<Option<Operand>> {
    let (Some(own), Kind::Pointer(wanted)) = (pointer.ty.target(), &to.kind) else {
        return Ok(None);
    };
    let is_upwards = distance(builder.unit, own, wanted).is_some();
    if !is_upwards && distance(builder.unit, wanted, own).is_none() {
        return Ok(None);
    }
    let [derived, base] = if is_upwards {
        [own, wanted]
    } else {
        [wanted, own]
    };
    let bytes = offset_bytes(builder.unit, derived, base, at)?;
    let mut value = places::read(builder, pointer, at)?;
    let mut first = None;
    if bytes > 0 && value.has_effect {
        first = Some(places::evaluate_early(
            builder,
            &mut value,
            &pointer.ty.decayed(),
            at,
        )?);
    }
    let object = Operand::lvalue(own.clone(), value.clone().dereference());
    let mut converted = match wanted.class() {
        Some(base) if is_upwards => {
            let part = to_base(builder, object, base, at)?;
            places::address(builder, &part, at)?
        }
        _ => to_derived(builder, &object, wanted, at)?,
    };
    let lowered = builder.unit.lower(&to.unqualified());
    let cannot_be_null = matches!(value.kind, ExprKind::Prefix(n::AMP)) || value.ty.is_array();
    if bytes > 0 && !cannot_be_null {
        converted = value.select(converted, Expr::int(0).cast(lowered.clone()), lowered);
    }
    if let Some(first) = first {
        converted = first.then(converted);
    }
    Ok(Some(Operand::rvalue(to.unqualified(), converted)))
}
