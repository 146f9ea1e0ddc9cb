//! A type as a snapshot stores it: all that decides what its bytes mean, and not what its structs are called.

use serde::{Deserialize, Serialize};
use symbols_source::layout::{Scalar, Struct, Type};
use xxhash_rust::xxh3::xxh3_64;

/// JSON readers limit how deeply a document nests, so a type below this depth is stored as a hash of its shape.
const MOST_DEPTH: usize = 16;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Bool,
    /// With OpenCL C's name for it.
    Number(String),
    Vector(String, usize),
    /// With the type that it is stored as, and each variant's name and value.
    Enum(String, Vec<(String, String)>),
    /// With the name of what it points to.
    Pointer(String),
    Array(Box<Shape>, Option<usize>),
    /// Each field has its name and its offset. One of Rust's enums with data has its tag, and then each variant's fields.
    Struct {
        size_bytes: usize,
        is_enum: bool,
        fields: Vec<(String, usize, Shape)>,
    },
    /// What is not looked into, with whatever tells it from others.
    Other {
        size_bytes: usize,
        name: String,
    },
}

impl Shape {
    pub fn of(ty: &Type) -> Self {
        Self::within(ty, 0)
    }

    fn within(ty: &Type, depth: usize) -> Self {
        let size_bytes = ty.size_bytes().unwrap_or(0);
        match ty {
            Type::Array(..) | Type::Struct(_) if depth == MOST_DEPTH => {
                let text = serde_json_wasm::to_vec(&Self::of(ty)).unwrap_or_default();
                Self::Other {
                    size_bytes,
                    name: format!("{:016x}", xxh3_64(&text)),
                }
            }
            Type::Bool => Self::Bool,
            Type::Scalar(scalar) => Self::Number(scalar.name().to_owned()),
            Type::Vector(scalar, lanes) => Self::Vector(scalar.name().to_owned(), *lanes),
            Type::Enum(named) => {
                let variants = named
                    .variants
                    .iter()
                    .map(|(name, value)| ((*name).to_owned(), value.to_string()));
                Self::Enum(named.scalar.name().to_owned(), variants.collect())
            }
            Type::Pointer(target, _) => Self::Pointer(target.ty.to_string()),
            Type::Array(element, length) => {
                Self::Array(Box::new(Self::within(element, depth + 1)), *length)
            }
            Type::Struct(record) if !record.is_union() => Self::Struct {
                size_bytes,
                is_enum: record.as_enum().is_some(),
                fields: Self::fields(record, depth + 1),
            },
            Type::Struct(union) => {
                let members: Vec<_> = union
                    .fields()
                    .iter()
                    .map(|field| format!("{} {}", field.ty, field.name))
                    .collect();
                Self::Other {
                    size_bytes,
                    name: format!("union of {}", members.join(", ")),
                }
            }
            _ => Self::Other {
                size_bytes,
                name: ty.to_string(),
            },
        }
    }

    fn fields(record: &Struct, depth: usize) -> Vec<(String, usize, Self)> {
        let mut fields = Vec::new();
        for field in record.fields() {
            // One of Rust's enums with data has its variants in a nameless union. They count as the enum's own fields.
            let members = match &field.ty {
                Type::Struct(union) if field.name.is_empty() && union.origin().is_some() => {
                    union.fields()
                }
                _ => std::slice::from_ref(field),
            };
            for member in members {
                let shape = Self::within(&member.ty, depth);
                fields.push((member.name.clone(), field.offset_bytes, shape));
            }
        }
        fields
    }

    /// Returns `None` if the size is not fixed, or the file names a type that does not exist.
    pub fn size_bytes(&self) -> Option<usize> {
        match self {
            Self::Bool => Some(1),
            Self::Number(name) | Self::Enum(name, _) => Some(scalar(name)?.size_bytes()),
            Self::Vector(name, lanes) => scalar(name)?
                .size_bytes()
                .checked_mul(lanes.checked_next_power_of_two()?),
            Self::Pointer(_) => Some(size_of::<u64>()),
            Self::Array(element, length) => element.size_bytes()?.checked_mul((*length)?),
            Self::Struct { size_bytes, .. } | Self::Other { size_bytes, .. } => Some(*size_bytes),
        }
    }

    /// What is left without the dimensions whose length is set at run time.
    pub fn element(&self) -> &Self {
        if let Self::Array(element, None) = self {
            element.element()
        } else {
            self
        }
    }
}

pub fn scalar(name: &str) -> Option<Scalar> {
    Scalar::ALL.into_iter().find(|scalar| scalar.name() == name)
}
