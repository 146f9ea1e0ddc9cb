//! Runs the constructors in an initialiser on the object that it is for, and not on temporaries that are then copied.
//!
//! ```text
//! Pair p = { Stack(1), 2 };        Pair p = {}; Stack(&p.first, 1); p.second = 2;
//! ```

use crate::cuda::read::unit::Unit;
use crate::cuda::skim::items::CONSTRUCTOR;
use crate::cuda::tree::{self, Expr, ExprKind, Kind};
use crate::names::n;
use crate::syntax::Value;

/// The call of a constructor, if the value is the object that one makes.
fn constructor_call<'e>(unit: &Unit<'_>, value: &'e Expr) -> Option<&'e Expr> {
    let (ExprKind::Prefix(n::STAR), [call]) = (&value.kind, &value.operands[..]) else {
        return None;
    };
    let ExprKind::Call(callee) = call.kind else {
        return None;
    };
    let item = unit.item_of(unit.functions.sources[&callee]);
    (item.name == CONSTRUCTOR).then_some(call)
}

/// Whether a constructor makes the value or a part of it.
pub fn is_constructed(unit: &Unit<'_>, value: &Expr) -> bool {
    let parts = match value.kind {
        _ if value.ty.is_pointer() => return false,
        ExprKind::Braces(_) | ExprKind::Literal => &value.operands[..],
        ExprKind::Conditional | ExprKind::Binary(n::COMMA) => &value.operands[1..],
        _ => return constructor_call(unit, value).is_some(),
    };
    parts.iter().any(|part| is_constructed(unit, part))
}

/// Whether the object must be zero before [`steps`], since braces may leave some of it out.
pub fn needs_zeros(value: &Expr) -> bool {
    match value.kind {
        ExprKind::Braces(_) | ExprKind::Literal => true,
        ExprKind::Conditional | ExprKind::Binary(n::COMMA) => {
            value.operands[1..].iter().any(needs_zeros)
        }
        _ => false,
    }
}

/// What must be evaluated, in order, to give `place` the value.
pub fn steps(unit: &Unit<'_>, place: &Expr, value: &Expr) -> Vec<Expr> {
    if let Some(call) = constructor_call(unit, value) {
        return vec![call.with_first_operand(place.clone().address())];
    }
    let element = |position| place.clone().index(Expr::int(position));
    match (&value.kind, &value.operands[..]) {
        (ExprKind::Text(bytes), _) if place.ty.is_array() => {
            let byte = |&byte: &u8| Expr::constant(Value::int(byte.into()));
            let bytes = bytes.iter().map(byte).enumerate();
            bytes.map(|(at, byte)| element(at).assign(byte)).collect()
        }
        (ExprKind::Braces(_), items) if place.ty.is_array() => {
            let items = items.iter().enumerate();
            items
                .flat_map(|(position, item)| steps(unit, &element(position), item))
                .collect()
        }
        (ExprKind::Braces(designator), items) => {
            let members = members(unit, &value.ty).iter();
            let members = members
                .filter(|it| designator.is_none() || it.name.as_deref() == designator.as_deref());
            // Those of an anonymous member are named as the object's own.
            let part = |member: &tree::Member| match &member.name {
                Some(name) => place.clone().member(name, member.ty.clone()),
                None => place.clone(),
            };
            members
                .zip(items)
                .flat_map(|(member, item)| steps(unit, &part(member), item))
                .collect()
        }
        _ if !is_constructed(unit, value) => vec![place.clone().assign(value.clone())],
        (ExprKind::Conditional, [test, then, otherwise]) => {
            let branch = |value| {
                let done = Expr::int(0).cast(Kind::Void);
                let steps = steps(unit, place, value).into_iter();
                steps.rfold(done, |rest, step| step.then(rest))
            };
            vec![
                test.clone()
                    .select(branch(then), branch(otherwise), Kind::Void.into()),
            ]
        }
        (_, [first, rest]) => [vec![first.clone()], steps(unit, place, rest)].concat(),
        (_, operands) => steps(unit, place, &operands[0]),
    }
}

fn members<'u>(unit: &'u Unit<'_>, ty: &tree::Type) -> &'u [tree::Member] {
    let body = ty
        .record()
        .and_then(|id| unit.program.records[id].body.as_ref());
    body.map_or(&[], |body| &body.members)
}
