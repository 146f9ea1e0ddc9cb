//! Describes Rust's types in words that are the same in every process.
//!
//! Such a type cannot be stored, since it has the addresses of functions and strings. But a process that has the same key
//! has the same types, so a description is enough to find one again.

use std::collections::BTreeMap;

use crate::layout::Type;
use crate::pipeline::request::Request;

/// Every struct and enum of Rust's that a request leads to, by its [`definition`].
pub struct RustTypes(BTreeMap<String, Type>);

impl RustTypes {
    pub fn of(request: &Request<'_>) -> Self {
        let of_slots = request.catalog.slots.iter().map(|slot| &slot.ty);
        let named = request.types.iter().chain(request.preferred.types);
        let mut pending: Vec<_> = of_slots.chain(named).cloned().collect();
        let mut found = BTreeMap::new();
        while let Some(ty) = pending.pop() {
            let is_named = matches!(ty, Type::Struct(_) | Type::Enum(_));
            if is_named && found.insert(definition(&ty), ty.clone()).is_some() {
                continue;
            }
            match ty {
                Type::Array(element, _) => pending.push((*element).clone()),
                Type::Pointer(target, _) => pending.push(target.ty.clone()),
                Type::Linked(make) => pending.push(make()),
                Type::Struct(record) => {
                    pending.extend(record.fields.iter().map(|field| field.ty.clone()));
                }
                _ => {}
            }
        }
        Self(found)
    }

    pub fn definitions(&self) -> Vec<&str> {
        self.0.keys().map(String::as_str).collect()
    }

    pub fn get(&self, definition: &str) -> Option<&Type> {
        self.0.get(definition)
    }
}

/// All that there is to say of a struct or an enum of Rust's.
pub fn definition(ty: &Type) -> String {
    let mut text = describe(ty);
    if let Type::Struct(record) = ty {
        text += &format!(" {:?}", record.short_name);
        for field in &record.fields {
            let ty = describe(&field.ty);
            text += &format!(" {}: {ty} at {},", field.name, field.offset_bytes);
        }
    }
    text
}

/// A description that leaves out the fields of structs, which may lead back to the type itself.
pub fn describe(ty: &Type) -> String {
    match ty {
        Type::Array(element, length) => format!("[{}; {length:?}]", describe(element)),
        Type::Pointer(target, size_bytes) => {
            let qualifiers = (target.space, target.access, target.is_const, size_bytes);
            format!("*{qualifiers:?} {}", describe(&target.ty))
        }
        Type::Linked(make) => describe(&make()),
        Type::Struct(record) => {
            let head = (record.origin, &record.name, record.is_union, record.layout);
            format!("{head:?}")
        }
        other => format!("{other:?}"),
    }
}
