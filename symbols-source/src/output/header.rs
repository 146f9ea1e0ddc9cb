//! Declares Rust's symbols and types for an editor, which does not translate the source.
//!
//! OpenCL C 2.0 has variables at file scope and pointers with no address space, so it reads nearly all that the translator
//! does. It has no images or samplers there, so `header.h` puts other types in their place.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use crate::interface::catalog::{Catalog, Slot, Storage};
use crate::layout::{StructSet, Type, declare_enumerator};

/// A member of one of Rust's structs, without its `;`. One with no name is a union of an enum's variants.
pub(crate) fn declare_member(
    name: &str,
    ty: &Type,
    declare: &dyn Fn(&Type, &str) -> String,
) -> String {
    match (name, ty) {
        ("", Type::Struct(union)) => {
            let members: String = union
                .fields()
                .iter()
                .map(|it| format!("{}; ", declare(&it.ty, &it.name)))
                .collect();
            format!("union {{ {members}}}")
        }
        _ => declare(ty, name),
    }
}

fn declare(ty: &Type, declarator: &str) -> String {
    let pointer_to = |target: &Type| match target {
        Type::Array(_, Some(_)) => format!(
            "__global __typeof__({}) *{declarator}",
            declare(target, "").trim_end()
        ),
        _ => declare(target, &format!("__global *{declarator}")),
    };
    match ty {
        Type::Pointer(target, _) => pointer_to(&target.ty.resolved()),
        Type::Array(element, None) => pointer_to(element),
        Type::Array(element, Some(length)) => declare(element, &format!("{declarator}[{length}]")),
        _ => format!("{ty} {declarator}"),
    }
}

/// Declares what the first `name_bytes` of the slots' names stand for, as `name`.
fn declare_slots(slots: &[Slot], name_bytes: usize, name: &str) -> String {
    let first = &slots[0];
    let field = |slot: &Slot| {
        slot.name[name_bytes + 1..]
            .split(['.', '['])
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    match first.name[name_bytes..].chars().next() {
        Some('.') => {
            let member = |group: &[Slot]| {
                let name = field(&group[0]);
                format!(
                    "{}; ",
                    declare_slots(group, name_bytes + 1 + name.len(), &name)
                )
            };
            format!(
                "struct {{ {}}} {name}",
                slots
                    .chunk_by(|a, b| field(a) == field(b))
                    .map(member)
                    .collect::<String>()
            )
        }
        Some(_) => declare_slots(
            &slots[..1],
            first.name.len(),
            &format!("{name}[{}]", slots.len()),
        ),
        None if first.is_constant
            && !matches!(first.storage, Storage::Image { .. } | Storage::Sampler) =>
        {
            format!("const {}", declare(&first.ty, name))
        }
        None => declare(&first.ty, name),
    }
}

/// The header for all the catalog's symbols, their types, and `types`. Of several that share a name, it has the first.
pub fn header(catalog: &Catalog, types: &[Type]) -> String {
    let (mut out, mut set, mut taken) = (
        include_str!("header.h").to_owned(),
        StructSet::default(),
        FxHashSet::default(),
    );
    catalog
        .slots
        .iter()
        .map(|slot| &slot.ty)
        .chain(types)
        .for_each(|ty| set.add(ty));
    for named in &set.enums {
        if taken.insert(named.name.clone()) {
            let _ = writeln!(
                out,
                "\n/// `{}`\ntypedef {} {};",
                named.origin,
                named.scalar.name(),
                named.name
            );
        }
        let constants = named
            .constants()
            .filter(|(name, _)| taken.insert(name.clone()));
        out.extend(constants.map(|(name, value)| declare_enumerator(&name, value)));
    }
    let records = set
        .structs
        .iter()
        .filter_map(|record| Some((record.name().filter(|_| !record.is_union())?, record)));
    let records: Vec<_> = records
        .filter(|(name, _)| taken.insert((*name).to_owned()))
        .collect();
    out.push('\n');
    for (name, record) in &records {
        let short = record
            .names()
            .skip(1)
            .filter(|&short| set.named(short).len() == 1 && taken.insert(short.to_owned()));
        let _ = writeln!(
            out,
            "typedef struct {name} {name}{};",
            short.map(|short| format!(", {short}")).collect::<String>()
        );
    }
    for (name, record) in records {
        let members: String = record
            .fields()
            .iter()
            .map(|it| format!("  {};\n", declare_member(&it.name, &it.ty, &declare)))
            .collect();
        let (origin, align_bytes) = (
            record.origin().unwrap_or_default(),
            record.layout().map_or(1, |it| it.align_bytes),
        );
        let _ = writeln!(
            out,
            "\n/// `{origin}`\nstruct __attribute__((aligned({align_bytes}))) {name} {{\n{members}}};"
        );
    }
    for symbol in catalog
        .symbols
        .iter()
        .filter(|it| !it.slots.is_empty() && taken.insert(it.name.to_owned()))
    {
        let declaration = declare_slots(
            &catalog.slots[symbol.slots.clone()],
            symbol.name.len(),
            &symbol.name,
        );
        // A file's name can have a line break.
        let _ = writeln!(
            out,
            "\n/// {}\nextern {declaration};",
            symbol.origin.replace(char::is_control, " ")
        );
    }
    out
}
