//! Rust's symbols and types, as C++ sees them. They keep their names, which the later phases then resolve.

use std::rc::Rc;
use std::sync::Arc;

use super::classes::Class;
use super::describe::describe;
use super::layouts::{Body, Field};
use super::scopes::{Found, ItemId, Scopes};
use super::types::{Kind, Number, Type};
use super::{Unit, classes, halves, layouts, lookup};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::naming;
use crate::cuda::read::build::operand::{Form, Operand};
use crate::cuda::skim::items::ItemKind;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, Storage, Variable};
use crate::interface::catalog;
use crate::layout;
use crate::layout::{Layout, Scalar, Struct};
use crate::syntax::{Id, Value};

/// What Rust declares by this name.
pub fn name(unit: &mut Unit<'_>, name: &str, at: At) -> Result<Option<Found>> {
    let environment = unit.settings.environment;
    if unit.tokens.is_built_in(at) || !unit.tokens.is_name(at) {
        return Ok(None);
    }
    if environment
        .symbols
        .iter()
        .any(|&index| environment.catalog.symbols[index].name == name)
    {
        return Ok(Some(Found::Value(value(unit, name, at)?)));
    }
    if let Some(&position) = environment.structs.named(name).first() {
        let ty = import_struct(unit, &environment.structs.structs[position], at)?;
        return Ok(Some(Found::Type(ty)));
    }
    for named in environment.structs.enums.iter() {
        if !name.starts_with(named.prefix) && named.name != name {
            continue;
        }
        let number = Number::of(named.scalar).unwrap_or(Number::Int);
        if let Some((_, value)) = named.constants().find(|(own, _)| own == name) {
            return Ok(Some(Found::Value(Operand::known(
                number,
                Value::Integer(value, named.scalar),
            ))));
        }
        if named.name == name {
            return Ok(Some(Found::Type(number.into())));
        }
    }
    Ok(None)
}

/// A symbol, or a field of program state such as `STATE.gain`.
pub fn value(unit: &mut Unit<'_>, path: &str, at: At) -> Result<Operand> {
    let environment = unit.settings.environment;
    let catalog = environment.catalog;
    let (first, fields) = path.split_once('.').unwrap_or((path, ""));
    let mut symbols = environment
        .preferred_symbols
        .iter()
        .chain(environment.symbols)
        .map(|&index| &catalog.symbols[index]);
    let slots = symbols
        .find(|symbol| symbol.name == first)
        .map(|symbol| &catalog.slots[symbol.slots.clone()]);
    let found = slots.unwrap_or_default().iter().find_map(|slot| {
        let rest = slot.name.strip_prefix(path)?;
        (rest.is_empty() || rest.starts_with(['.', '['])).then_some((slot, rest))
    });
    let Some((slot, rest)) = found else {
        return Err(Failure::invalid(at, format!("there is no field `{path}`")));
    };
    if rest.starts_with('.') {
        return Ok(
            Operand::rvalue(Kind::Void, Expr::unevaluated()).with_form(Form::State(path.into()))
        );
    }
    if matches!(
        slot.storage,
        catalog::Storage::Image { .. } | catalog::Storage::Sampler
    ) {
        let what =
            "naming one of Rust's images or samplers, and not a texture that the source declares,";
        return Err(Failure::refused(at, what));
    }
    let mut ty = import(unit, &slot.ty, at)?;
    if !rest.is_empty() {
        ty = ty.array(None);
    }
    let ty = ty.add_qualifiers(slot.is_constant, false);
    // The tree has no type for program state, so each step of the path has that of the last.
    let storage = if slot.is_scratch {
        Storage::Scratch
    } else {
        Storage::Static
    };
    let mut expr = Expr::variable(&Variable::new(first, unit.lower(&ty), storage).into());
    for field in fields.split_terminator('.') {
        expr = expr.member(field, unit.lower(&ty));
    }
    Ok(Operand::lvalue(ty, halves::cast_if_held(&slot.ty, expr)))
}

fn import(unit: &mut Unit<'_>, ty: &layout::Type, at: At) -> Result<Type> {
    let unknown = || Failure::refused(at, &format!("Rust's `{ty}`"));
    if let Some(own) = halves::import(unit, ty, at)? {
        return Ok(own);
    }
    Ok(match ty {
        layout::Type::Bool => Number::Bool.into(),
        layout::Type::Scalar(scalar) => Number::of(*scalar).ok_or_else(unknown)?.into(),
        layout::Type::Enum(named) => import(unit, &layout::Type::Scalar(named.scalar), at)?,
        layout::Type::Array(element, length) => import(unit, element, at)?.array(*length),
        layout::Type::Pointer(target, _) => import(unit, &target.ty.resolved(), at)?.pointer(),
        &layout::Type::Vector(scalar, lanes @ ..=4) => {
            match lookup::built_in_type(unit, &ty.to_string()) {
                Some(own) if unit.is_vector(&own) => own,
                _ => padded_vector(unit, scalar, lanes, at)?,
            }
        }
        layout::Type::Struct(record) => import_struct(unit, record, at)?,
        _ => return Err(unknown()),
    })
}

/// A vector that is laid out as none of CUDA's is.
fn padded_vector(unit: &mut Unit<'_>, scalar: Scalar, lanes: usize, at: At) -> Result<Type> {
    let vector = layout::Type::Vector(scalar, lanes);
    let lane = import(unit, &layout::Type::Scalar(scalar), at)?;
    let field = |index: usize| {
        Field::new(
            &"xyzw"[index..=index],
            lane.clone(),
            index * scalar.size_bytes(),
        )
    };
    let class = classes::foreign_class(unit, &vector.to_string());
    unit.classes[class].is_vector = true;
    unit.classes[class].name = format!("{scalar:?}{lanes}");
    give_body(unit, class, (0..lanes).map(field).collect(), &vector);
    Ok(Kind::Class(class).into())
}

fn import_struct(unit: &mut Unit<'_>, record: &Arc<Struct>, at: At) -> Result<Type> {
    let name = record.name().unwrap_or_default();
    let rusts = layout::Type::Struct(record.clone());
    if let Some(ty) = declared_in_source(unit, name, &rusts, at)? {
        return Ok(ty);
    }
    let is_new = !unit.tags.foreign.contains_key(name);
    let class = classes::foreign_class(unit, name);
    if is_new {
        let members = record.fields().iter().flat_map(|field| match &field.ty {
            layout::Type::Struct(union) if field.name.is_empty() => union.fields(),
            _ => std::slice::from_ref(field),
        });
        let mut fields = Vec::new();
        for member in members {
            match import(unit, &member.ty, at) {
                Ok(ty) => fields.push(Field::new(&member.name, ty, member.offset_bytes)),
                Err(failure) => {
                    unit.tags.foreign.remove(name);
                    return Err(failure);
                }
            }
        }
        if halves::are_in(&rusts) {
            halves::define_again(unit, class, &fields, &rusts, at);
        }
        give_body(unit, class, fields, &rusts);
    }
    Ok(Kind::Class(class).into())
}

/// The source's own type with the name of one of Rust's structs, if it has one. The two must then agree.
fn declared_in_source(
    unit: &mut Unit<'_>,
    name: &str,
    rusts: &layout::Type,
    at: At,
) -> Result<Option<Type>> {
    let is_type =
        |&id: &ItemId| matches!(unit.item(id).kind, ItemKind::Class(_) | ItemKind::Typedef);
    let namesakes = unit.scopes.items(Scopes::GLOBAL, name);
    let Some(id) = namesakes.into_iter().find(is_type) else {
        return Ok(None);
    };
    let Found::Type(ty) = lookup::resolve(unit, id)? else {
        return Ok(None);
    };
    let is_same = export(unit, &ty, at).is_ok_and(|own| own.has_same_members(rusts));
    // A struct with pointers is checked against Rust's by the later phases.
    let has_pointers = ty
        .class()
        .is_some_and(|class| layouts::body(unit, class, at).is_ok_and(|it| it.holds_pointer));
    if is_same || has_pointers {
        return Ok(Some(ty));
    }
    let message = format!("the source's `{name}` is not the same as Rust's");
    Err(Failure::invalid(at, message))
}

fn give_body(unit: &mut Unit<'_>, class: Id<Class>, fields: Vec<Field>, rusts: &layout::Type) {
    let scope = unit.classes[class].scope;
    // A field that the source never spells needs no binding.
    for name in fields
        .iter()
        .filter_map(|field| unit.tokens.spelling(&field.name))
    {
        unit.scopes.define(scope, name, Found::Field(class));
    }
    let layout = rusts.layout().unwrap_or(Layout {
        size_bytes: 1,
        align_bytes: 1,
    });
    let body = Body::plain(fields, layout, rusts.holds_pointer());
    unit.classes[class].body = Some(Ok(Rc::new(body)));
}

/// A type of plain data, as the host sees it.
pub fn export(unit: &mut Unit<'_>, ty: &Type, at: At) -> Result<layout::Type> {
    Ok(match (&ty.kind, unit.stored_number(ty)) {
        (_, Some(Number::Bool)) => layout::Type::Bool,
        (_, Some(number)) => layout::Type::Scalar(number.scalar()),
        (Kind::Array(element, length), _) => {
            layout::Type::Array(export(unit, element, at)?.into(), *length)
        }
        (&Kind::Class(class), _) => export_class(unit, class, at)?,
        _ => {
            return Err(Failure::refused(
                at,
                &format!("`{}` here", describe(unit, ty)),
            ));
        }
    })
}

fn export_class(unit: &mut Unit<'_>, class: Id<Class>, at: At) -> Result<layout::Type> {
    let _level = unit.budget.descend(at)?;
    let body = layouts::body(unit, class, at)?;
    let mut fields = Vec::new();
    for field in &body.fields {
        fields.push((field.name.as_str(), export(unit, &field.ty, at)?));
    }
    let own = &unit.classes[class];
    let exported = match fields.first() {
        Some((_, layout::Type::Scalar(lane))) if own.is_vector => {
            layout::Type::Vector(*lane, fields.len())
        }
        _ => Struct::from_rust(
            "the source",
            [&naming::member(&own.name); 2],
            fields,
            body.layout.align_bytes,
        ),
    };
    if body.is_union || exported.layout() != Some(body.layout) {
        return Err(Failure::refused(at, "a union or a packed struct here"));
    }
    Ok(exported)
}
