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

impl Invalid {
    fn new(value: i128, ty: &str) -> Self {
        Self {
            path: String::new(),
            value,
            ty: ty.to_owned(),
        }
    }

    /// Puts one more step in front of the path.
    fn inside(self, step: String) -> Self {
        Self {
            path: step + &self.path,
            ..self
        }
    }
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
        // Without a branch for each byte, a large array of `bool`s is checked with vector instructions.
        let are_all_bools = || bytes.iter().fold(0, |all, byte| all | byte) <= 1;
        match self {
            Self::Bool if bytes[0] > 1 => Some(Invalid::new(bytes[0].into(), "bool")),
            Self::Enum(named) => {
                let value = named.scalar.integer(bytes);
                match named.variant(value) {
                    Some(_) => None,
                    None => Some(Invalid::new(value, named.prefix)),
                }
            }
            Self::Array(element, _) if matches!(**element, Self::Bool) && are_all_bools() => None,
            Self::Array(element, _) if element.is_checked() => {
                let mut elements = bytes.chunks_exact(element.size_bytes()?).enumerate();
                elements.find_map(|(index, bytes)| {
                    let invalid = element.find_invalid(bytes)?;
                    Some(invalid.inside(format!("[{index}]")))
                })
            }
            Self::Struct(record) if record.is_checked => {
                record.live_fields(bytes).find_map(|(field, bytes)| {
                    let invalid = field.ty.find_invalid(bytes)?;
                    Some(invalid.inside(format!(".{}", field.name)))
                })
            }
            _ => None,
        }
    }

    /// Gives `visit` the bytes of each pointer in `bytes`, and of each that a union may be holding. An array has as many
    /// elements as `bytes` does.
    pub fn for_each_pointer<'a>(&self, bytes: &'a [u8], visit: &mut impl FnMut(&'a [u8])) {
        if !self.holds_pointer() {
            return;
        }
        let element = self.innermost();
        for value in bytes.chunks_exact(element.size_bytes().unwrap_or(usize::MAX)) {
            if let Self::Struct(record) = element {
                for (field, bytes) in record.live_fields(value) {
                    field.ty.for_each_pointer(bytes, visit);
                }
            } else {
                visit(value);
            }
        }
    }
}

impl Struct {
    /// Its members, each with its bytes. Those of an enum are its tag, and the fields of that variant.
    fn live_fields<'a>(&self, bytes: &'a [u8]) -> impl Iterator<Item = (&Field, &'a [u8])> {
        let always_live = match self.as_enum() {
            Some(_) => &self.fields[..1],
            None => &self.fields[..],
        };
        let placed = always_live.iter().map(|field| (field, field.offset_bytes));
        placed
            .chain(self.live_variant(bytes))
            .filter_map(move |(field, start_bytes)| {
                let end_bytes = start_bytes + field.ty.size_bytes()?;
                Some((field, bytes.get(start_bytes..end_bytes)?))
            })
    }

    /// The member of an enum's union that the tag in `bytes` selects, with its offset in the whole enum.
    fn live_variant(&self, bytes: &[u8]) -> Option<(&Field, usize)> {
        let (tag, union) = self.as_enum()?;
        let name = tag.variant(tag.scalar.integer(bytes))?;
        let Type::Struct(variants) = &union.ty else {
            return None;
        };
        let variant = variants
            .fields
            .iter()
            .find(|variant| variant.name == name)?;
        Some((variant, union.offset_bytes))
    }
}
