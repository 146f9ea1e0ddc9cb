//! Rust's enums.

use std::sync::Arc;

use super::{Scalar, Struct, Type};

/// An integer that has only certain values, each with a name.
#[derive(Debug, PartialEq, Eq)]
pub struct Enum {
    /// Its Rust path.
    pub origin: &'static str,
    /// What kernels call the type.
    pub name: String,
    /// What the names of its values start with in kernels, before a `_`.
    pub prefix: &'static str,
    /// How it is stored.
    pub scalar: Scalar,
    /// Each variant's name and value.
    pub variants: Vec<(&'static str, i128)>,
}

impl Enum {
    /// The type of a Rust enum that has no data.
    pub fn from_rust(
        origin: &'static str,
        name: &'static str,
        scalar: Scalar,
        variants: Vec<(&'static str, i128)>,
    ) -> Type {
        Type::Enum(Arc::new(Self {
            origin,
            name: name.to_owned(),
            prefix: name,
            scalar,
            variants,
        }))
    }

    /// The type of a `#[repr(C, u32)]` enum or the like: a member `tag`, and then an anonymous union with a struct for
    /// each variant that has fields. `name` has any generic arguments, and `prefix` has none.
    pub fn with_data(
        origin: &'static str,
        [name, prefix]: [&str; 2],
        tag: Type,
        payloads: Vec<(&'static str, Vec<(&str, Type)>)>,
        align_bytes: usize,
    ) -> Type {
        let Type::Enum(tag) = tag else { return tag };
        // The tag's type gives way to a variant of its name.
        let mut word = "Tag".to_owned();
        while tag.variants.iter().any(|&(variant, _)| variant == word) {
            word.push('_');
        }
        let tag = Self {
            name: format!("{prefix}_{word}"),
            variants: tag.variants.clone(),
            ..*tag
        };
        let payload = |(variant, fields)| {
            let name = format!("{name}_{variant}_Fields");
            (
                variant,
                Struct::from_rust(origin, [&name, &name], fields, 1),
            )
        };
        let payloads = payloads.into_iter().map(payload).collect();
        let union_name = format!("{name}_Payload");
        let union = Struct::of_members(origin, [&union_name; 2], payloads, 1, true);
        Struct::from_rust(
            origin,
            [name, prefix],
            vec![("tag", Type::Enum(Arc::new(tag))), ("", union)],
            align_bytes,
        )
    }

    /// The name of the variant that has this value.
    pub fn variant(&self, value: i128) -> Option<&'static str> {
        self.variants
            .iter()
            .find(|&&(_, other)| other == value)
            .map(|&(name, _)| name)
    }

    /// What kernels call each variant, and its value.
    pub fn constants(&self) -> impl Iterator<Item = (String, i128)> {
        self.variants
            .iter()
            .map(|(variant, value)| (format!("{}_{variant}", self.prefix), *value))
    }
}

/// The type that C gives an enumerator with this value.
pub(crate) fn enumerator_type(value: i128) -> Scalar {
    match value {
        _ if i32::try_from(value).is_ok() => Scalar::Int,
        _ if u32::try_from(value).is_ok() => Scalar::UInt,
        ..0 => Scalar::Long,
        _ => Scalar::ULong,
    }
}

/// Declares an enumerator in an enumeration of its own, so that its type depends on no other.
pub(crate) fn declare_enumerator(name: &str, value: i128) -> String {
    match enumerator_type(value) {
        Scalar::Int if value > i32::MIN.into() => format!("enum {{ {name} = {value} }};\n"),
        scalar => format!(
            "enum {{ {name} = ({}){:#x}UL }};\n",
            scalar.name(),
            value as u64
        ),
    }
}
