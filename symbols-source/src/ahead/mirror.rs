//! The source's types and symbols, in the forms that Rust can have for them.

use crate::layout::{Dimensions, Layout, Scalar, Type};

/// All that `kernels!` declares for `types = module`. Names are the source's own, with any namespaces and arguments.
#[derive(Default)]
pub struct Mirror {
    /// The source's structs, unions and enumerations.
    pub definitions: Vec<Definition>,
    /// The types that can have no form in Rust, each with the reason. Another unit may have a definition of the same name.
    pub refused: Vec<(String, String)>,
    /// The enumerators of the enumerations that have no name.
    pub constants: Vec<(String, Scalar, i128)>,
    /// The source's symbols, by the names that the host asks for.
    pub symbols: Vec<(String, Handle)>,
}

/// A type that needs a declaration in Rust.
pub struct Definition {
    /// The type's name, and then any others that it has.
    pub names: Vec<String>,
    /// What the type is made of.
    pub body: Body,
}

/// What a [`Definition`] declares.
#[derive(PartialEq)]
pub enum Body {
    /// A struct, with the layout that `#[repr(C)]` gives these members, and their offsets.
    Struct(Layout, Vec<Member>),
    /// Bytes, since no struct of Rust's has its layout.
    Opaque(Layout),
    /// An integer, with names for some of its values.
    Enum(Scalar, Vec<(String, i128)>),
}

/// A field of a struct. Some only fill a gap.
#[derive(PartialEq)]
#[allow(missing_docs)]
pub struct Member {
    pub name: String,
    pub shape: Shape,
    pub offset_bytes: usize,
}

/// A use of a type.
#[derive(Clone, PartialEq)]
pub enum Shape {
    /// `bool`.
    Bool,
    /// A number.
    Scalar(Scalar),
    /// A vector with this many lanes.
    Vector(Scalar, usize),
    /// Another of the runtime's types, with its alignment in bytes.
    Library(&'static str, usize),
    /// An array of this length.
    Array(Box<Shape>, usize),
    /// A stored pointer.
    Pointer(Box<Shape>),
    /// The definition at this position.
    Defined(usize),
}

/// What a symbol's handle is of.
pub enum Handle {
    /// A value.
    Value(Shape),
    /// Bytes, since its layout is not known before the build.
    Bytes,
    /// A buffer to bind, with these elements.
    Buffer(Shape),
    /// An image to bind. The host chooses its pixels.
    Image(Dimensions),
    /// A sampler to bind.
    Sampler,
}

impl Shape {
    /// The shape of a type which needs no definition.
    pub fn of_plain(ty: &Type) -> Option<Self> {
        Some(match ty {
            Type::Bool => Self::Bool,
            Type::Scalar(scalar) => Self::Scalar(*scalar),
            Type::Vector(scalar, lanes) => Self::Vector(*scalar, *lanes),
            Type::Array(element, length) => {
                Self::Array(Self::of_plain(element)?.into(), (*length)?)
            }
            Type::Struct(record) => match record.bfloat_name() {
                Some(name) => Self::Library(name, ty.layout()?.align_bytes),
                None => Self::of_plain(&record.as_plain()?)?,
            },
            _ => return None,
        })
    }

    /// An array of this many bytes.
    pub(super) fn bytes(count: usize) -> Self {
        Self::Array(Self::Scalar(Scalar::UChar).into(), count)
    }

    /// Whether it is made of a definition.
    pub(super) fn is_defined(&self) -> bool {
        match self {
            Self::Array(inner, _) | Self::Pointer(inner) => inner.is_defined(),
            _ => matches!(self, Self::Defined(_)),
        }
    }
}

impl Mirror {
    /// Adds an enumeration, unless an earlier unit had it. Returns its position, if it has a name.
    pub(super) fn add_enum(
        &mut self,
        names: Vec<String>,
        scalar: Scalar,
        values: Vec<(String, i128)>,
    ) -> Option<usize> {
        let Some(first) = names.first() else {
            for (name, value) in values {
                let constant = (name, scalar, value);
                if !self.constants.contains(&constant) {
                    self.constants.push(constant);
                }
            }
            return None;
        };
        let body = Body::Enum(scalar, values);
        let is_same = |other: &Definition| other.names[0] == *first && other.body == body;
        let position = self.definitions.iter().position(is_same);
        let position = position.unwrap_or_else(|| {
            let names = Vec::new();
            self.definitions.push(Definition { names, body });
            self.definitions.len() - 1
        });
        for name in names {
            self.definitions[position].add_name(name);
        }
        Some(position)
    }

    /// The alignment in Rust.
    pub(super) fn align_bytes(&self, shape: &Shape) -> usize {
        match *shape {
            Shape::Bool => 1,
            Shape::Scalar(scalar) => scalar.size_bytes(),
            Shape::Vector(scalar, lanes) => scalar.size_bytes() * lanes.next_power_of_two(),
            Shape::Library(_, align_bytes) => align_bytes,
            Shape::Array(ref element, _) => self.align_bytes(element),
            Shape::Pointer(_) => size_of::<u64>(),
            Shape::Defined(position) => match self.definitions[position].body {
                Body::Struct(layout, _) | Body::Opaque(layout) => layout.align_bytes,
                Body::Enum(scalar, _) => scalar.size_bytes(),
            },
        }
    }
}

impl Definition {
    pub(super) fn add_name(&mut self, name: String) {
        if !self.names.contains(&name) {
            self.names.push(name);
        }
    }
}
