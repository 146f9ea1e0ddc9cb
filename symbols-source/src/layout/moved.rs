//! Finds members that two structs have in another order. Their numbers may match, but the program would be wrong.

use rustc_hash::FxHashMap;

use super::{Struct, Type};

/// A field that both types have, but in different places.
pub struct MovedField<'a> {
    pub name: &'a str,
    pub device_offset_bytes: usize,
    pub host_offset_bytes: usize,
}

pub fn moved_field<'a>(device: &'a Type, host: &'a Type) -> Option<MovedField<'a>> {
    let (Type::Struct(device), Type::Struct(host)) = (device.innermost(), host.innermost()) else {
        return None;
    };
    if device.layout().is_some() && !device.is_union {
        let host_offsets: FxHashMap<_, _> = named_fields(host, 0).into_iter().collect();
        for (name, device_offset_bytes) in named_fields(device, 0) {
            if let Some(&host_offset_bytes) = host_offsets.get(name)
                && host_offset_bytes != device_offset_bytes
            {
                return Some(MovedField {
                    name,
                    device_offset_bytes,
                    host_offset_bytes,
                });
            }
        }
    }
    let pairs = device.fields().iter().zip(host.fields());
    pairs
        .filter(|(a, b)| a.offset_bytes == b.offset_bytes)
        .find_map(|(a, b)| moved_field(&a.ty, &b.ty))
}

/// The names and offsets of a struct's fields. An anonymous struct is replaced by its own fields.
fn named_fields(record: &Struct, base_bytes: usize) -> Vec<(&str, usize)> {
    let mut found = Vec::new();
    for field in record.fields() {
        let offset_bytes = base_bytes + field.offset_bytes;
        match &field.ty {
            Type::Struct(inner) if field.name.is_empty() && !inner.is_union => {
                found.extend(named_fields(inner, offset_bytes))
            }
            _ => found.push((field.name.as_str(), offset_bytes)),
        }
    }
    found
}
