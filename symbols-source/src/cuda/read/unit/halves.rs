//! Rust's halves, as C++ sees them.
//!
//! The later phases declare Rust's `Half` as OpenCL's `half`, which is only storage, and CUDA's `__half` is a struct. So a
//! symbol of Rust's that has halves is reached through a cast, and a struct of Rust's that has them is defined again.

use super::classes::Class;
use super::layouts::Field;
use super::types::Type;
use super::{Unit, lookup};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::naming;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Expr, ExprKind, Member, Placement, Record, RecordBody};
use crate::layout::{self, Scalar};
use crate::syntax::Id;
use crate::text::names::n;

/// CUDA's name for a type of Rust's, if it is one of the numbers of 16 bits or a pair of them.
fn cuda_name(ty: &layout::Type) -> Option<&str> {
    match ty {
        layout::Type::Scalar(Scalar::Half) => Some("__half"),
        layout::Type::Vector(Scalar::Half, 2) => Some("__half2"),
        layout::Type::Struct(record) => record.bfloat_name().and(record.name()),
        _ => None,
    }
}

/// Whether a type holds halves, or its pointers lead to any.
pub fn are_in(ty: &layout::Type) -> bool {
    ty.leads_to(|own| cuda_name(own).is_some())
}

pub fn import(unit: &mut Unit<'_>, ty: &layout::Type, at: At) -> Result<Option<Type>> {
    let Some(name) = cuda_name(ty) else {
        return Ok(None);
    };
    let message = format!("Rust's symbol has a `{name}`; include <cuda_fp16.h> or <cuda_bf16.h>");
    let own = lookup::built_in_type(unit, name).ok_or_else(|| Failure::invalid(at, message))?;
    super::layouts::layout(unit, &own, at)?;
    Ok(Some(own))
}

/// Gives a struct of Rust's a definition in the tree, whose fields have CUDA's types.
pub fn define_again(
    unit: &mut Unit<'_>,
    class: Id<Class>,
    fields: &[Field],
    rusts: &layout::Type,
    at: At,
) {
    let member = |field: &Field| Member {
        name: Some(naming::member(&field.name)),
        ty: unit.lower_object(&field.ty),
        placement: Placement::default(),
        role: tree::MemberRole::Data,
    };
    let body = RecordBody {
        at,
        members: fields.iter().map(member).collect(),
        placement: Placement {
            align_bytes: rusts.layout().map(|layout| layout.align_bytes),
            is_packed: false,
        },
        pack_bytes: None,
    };
    let name = unit.spellings.tags.fresh(&unit.classes[class].name, false);
    let record = unit.program.records.push(Record {
        body: Some(body),
        ..Record::new(name, false)
    });
    unit.program.defined_records.push(record);
    unit.classes[class].lowered = tree::Kind::Record(record);
}

/// Casts a symbol to CUDA's type if it holds halves, since the later phases give it the type `rusts`.
pub fn cast_if_held(rusts: &layout::Type, symbol: Expr) -> Expr {
    if !are_in(rusts) {
        return symbol;
    }
    // rusticl ends the process on a pointer to an array of no length.
    if let tree::Kind::Array(element, None) = &symbol.ty.kind {
        let pointer = element.pointer();
        return symbol.cast(pointer);
    }
    let pointer = symbol.ty.pointer();
    symbol.address().cast(pointer).dereference()
}

/// Casts an `extern` variable in the same way, if Rust defines it.
pub fn cast_if_rusts(unit: &Unit<'_>, name: &str, variable: Expr) -> Expr {
    let catalog = unit.settings.environment.catalog;
    match catalog.slots.iter().find(|slot| slot.name == name) {
        Some(slot) => cast_if_held(&slot.ty, variable),
        None => variable,
    }
}

/// Removes the cast that [`cast_if_held`] has added.
pub fn uncast(expr: Expr) -> Expr {
    match (&expr.kind, expr.operands.first()) {
        (ExprKind::Prefix(n::STAR), Some(cast)) if matches!(cast.kind, ExprKind::Cast) => {
            cast.operands[0].clone().dereference()
        }
        (ExprKind::Cast, Some(array)) if matches!(array.ty.kind, tree::Kind::Array(..)) => {
            array.clone()
        }
        _ => expr,
    }
}
