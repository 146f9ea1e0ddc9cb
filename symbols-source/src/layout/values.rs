//! Looks into the bytes of a value, following the tag of each of Rust's enums.

use super::{Field, Struct, Type};

/// A number that is no value of its type.
pub struct Invalid {
    /// The way to it, such as `[3].mode`.
    pub path: String,
    /// The number.
    pub value: i128,
    /// The name of its type.
    pub ty: String,
}

impl Type {
    /// Whether it is Rust's, and some bytes are no value of it.
    pub fn is_checked(&self) -> bool {
        match self.innermost() {
            Self::Struct(record) => record.is_checked,
            element => matches!(element, Self::Bool | Self::Enum(_)),
        }
    }

    /// The first `bool` or enum in `bytes` that is not valid. An array has as many elements as `bytes` does.
    pub fn find_invalid(&self, bytes: &[u8]) -> Option<Invalid> {
        let invalid = |value, ty: &str| {
            Some(Invalid {
                path: String::new(),
                value,
                ty: ty.to_owned(),
            })
        };
        let inside = |step: String, inner: Invalid| Invalid {
            path: step + &inner.path,
            ..inner
        };
        match self {
            Self::Bool if bytes[0] > 1 => invalid(bytes[0].into(), "bool"),
            Self::Enum(named) => {
                let value = named.scalar.integer(bytes);
                named
                    .variant(value)
                    .map_or_else(|| invalid(value, named.prefix), |_| None)
            }
            Self::Array(element, _)
                if matches!(**element, Self::Bool)
                    && bytes.iter().fold(0, |all, byte| all | byte) <= 1 =>
            {
                None
            }
            Self::Array(element, _) if element.is_checked() => {
                let mut elements = bytes.chunks_exact(element.size_bytes()?).enumerate();
                elements.find_map(|(index, bytes)| {
                    element
                        .find_invalid(bytes)
                        .map(|inner| inside(format!("[{index}]"), inner))
                })
            }
            Self::Struct(record) if record.is_checked => {
                record.live_fields(bytes).find_map(|(field, bytes)| {
                    field
                        .ty
                        .find_invalid(bytes)
                        .map(|inner| inside(format!(".{}", field.name), inner))
                })
            }
            _ => None,
        }
    }

    /// Gives `visit` the bytes of each pointer in `bytes`, and of each that a union may be holding. An array has as many
    /// elements as `bytes` does.
    pub fn for_each_pointer<'a>(&self, bytes: &'a [u8], visit: &mut impl FnMut(&'a [u8])) {
        match self.innermost() {
            _ if !self.holds_pointer() => {}
            element @ Self::Struct(record) => {
                let values = bytes.chunks_exact(element.size_bytes().unwrap_or(usize::MAX));
                let fields = values.flat_map(|bytes| record.live_fields(bytes));
                fields.for_each(|(field, bytes)| field.ty.for_each_pointer(bytes, visit));
            }
            pointer => bytes
                .chunks_exact(pointer.size_bytes().unwrap_or(usize::MAX))
                .for_each(visit),
        }
    }
}

impl Struct {
    /// Its members, each with its bytes. Those of an enum are its tag, and the fields of that variant.
    fn live_fields<'a>(&self, bytes: &'a [u8]) -> impl Iterator<Item = (&Field, &'a [u8])> {
        let payload = self.as_enum().and_then(|(tag, union)| {
            let (Type::Struct(variants), name) =
                (&union.ty, tag.variant(tag.scalar.integer(bytes))?)
            else {
                return None;
            };
            Some((
                variants
                    .fields
                    .iter()
                    .find(|variant| variant.name == name)?,
                union.offset_bytes,
            ))
        });
        let own = &self.fields[..if self.as_enum().is_some() {
            1
        } else {
            self.fields.len()
        }];
        let fields = own
            .iter()
            .map(|field| (field, field.offset_bytes))
            .chain(payload);
        fields.filter_map(move |(field, start)| {
            Some((field, bytes.get(start..start + field.ty.size_bytes()?)?))
        })
    }
}
