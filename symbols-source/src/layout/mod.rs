//! OpenCL C's types, with the sizes and offsets that a device gives them.
//!
//! Rust's types and the source's meet in this form, so that they can be compared.

mod bools;
mod compare;
mod difference;
mod enumeration;
mod image;
mod moved;
mod numbers;
pub mod path;
mod record;
mod scalar;
mod set;
mod values;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::enumeration::Enum;
pub(crate) use self::enumeration::{declare_enumerator, enumerator_type};
pub use self::image::{Dimensions, ImageAccess};
pub(crate) use self::numbers::PADDING_PREFIX;
pub use self::record::{Field, Struct};
pub(crate) use self::record::{Placement, place_members};
pub use self::scalar::Scalar;
pub(crate) use self::set::StructSet;

/// An address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Space {
    Global,
    Constant,
    Local,
    Private,
    Generic,
}

impl Space {
    pub(crate) const ALL: [Self; 5] = [
        Self::Global,
        Self::Constant,
        Self::Local,
        Self::Private,
        Self::Generic,
    ];

    pub(crate) fn name(self) -> &'static str {
        ["global", "constant", "local", "private", "generic"][self as usize]
    }
}

/// A type, without qualifiers.
#[derive(Clone, Debug, Default)]
pub enum Type {
    /// `void`.
    #[default]
    Void,
    /// `bool`.
    Bool,
    /// A number. The source's enumerations are their integer types.
    Scalar(Scalar),
    /// One of Rust's enums that has no data, or the tag of one that has.
    Enum(Arc<Enum>),
    /// `long long`, which OpenCL C reserves and drivers give 16 bytes.
    LongLong,
    /// A vector with this many lanes.
    Vector(Scalar, usize),
    /// An array, with its length if that is known.
    Array(Arc<Type>, Option<usize>),
    /// A struct or union.
    Struct(Arc<Struct>),
    /// A pointer, with its size in bytes.
    Pointer(Arc<Qualified>, usize),
    /// What one of Rust's pointers points to. It is made when it is needed, since it may hold that pointer.
    Linked(fn() -> Type),
    /// A function.
    Function,
    /// An image. Depth images and other special ones have no dimensions here.
    Image(Option<Dimensions>),
    /// `sampler_t`.
    Sampler,
    /// A type of which only the name is known.
    Opaque(Arc<str>),
}

/// A type with its qualifiers. An array has the qualifiers of its elements.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Qualified {
    pub ty: Type,
    pub space: Option<Space>,
    pub access: Option<ImageAccess>,
    pub is_const: bool,
}

impl From<Type> for Qualified {
    fn from(ty: Type) -> Self {
        Self {
            ty,
            space: None,
            access: None,
            is_const: false,
        }
    }
}

/// A size and an alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Layout {
    pub size_bytes: usize,
    pub align_bytes: usize,
}

impl Type {
    /// An array of a known length.
    pub fn array(element: Self, length: usize) -> Self {
        Self::Array(Arc::new(element), Some(length))
    }

    /// One of Rust's pointers, to what `target` makes.
    pub fn pointer_to(target: fn() -> Self) -> Self {
        let target = Qualified {
            space: Some(Space::Global),
            ..Self::Linked(target).into()
        };
        Self::Pointer(Arc::new(target), size_of::<u64>())
    }

    /// The type itself, or what it stands for if it is [`Linked`](Self::Linked).
    pub fn resolved(&self) -> Cow<'_, Self> {
        if let Self::Linked(make) = self {
            Cow::Owned(make())
        } else {
            Cow::Borrowed(self)
        }
    }

    /// Whether it is a pointer, or has one among its elements or members.
    pub fn holds_pointer(&self) -> bool {
        match self.innermost() {
            Self::Struct(record) => record.holds_pointer,
            element => matches!(element, Self::Pointer(..)),
        }
    }

    /// Whether it, a part of it, or anything that its pointers lead to passes a test. Arrays count as their elements.
    pub(crate) fn leads_to(&self, test: impl Fn(&Self) -> bool) -> bool {
        let mut pending = vec![self.clone()];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(ty) = pending.pop() {
            match ty.innermost() {
                own if test(own) => return true,
                Self::Struct(record) => {
                    let is_new = record
                        .name()
                        .is_none_or(|name| seen.insert(name.to_owned()));
                    if is_new {
                        pending.extend(record.fields().iter().map(|field| field.ty.clone()));
                    }
                }
                Self::Pointer(target, _) => pending.push(target.ty.resolved().into_owned()),
                _ => {}
            }
        }
        false
    }

    /// Its layout on the device, if the type is complete and understood.
    pub fn layout(&self) -> Option<Layout> {
        let size_bytes = match self {
            Self::Bool => 1,
            Self::LongLong => 16,
            Self::Scalar(scalar) => scalar.size_bytes(),
            Self::Enum(named) => named.scalar.size_bytes(),
            Self::Vector(scalar, lanes) => scalar.size_bytes() * lanes.next_power_of_two(),
            Self::Pointer(_, size_bytes) => *size_bytes,
            Self::Array(element, length) => {
                let element = element.layout()?;
                return Some(Layout {
                    size_bytes: element.size_bytes.checked_mul((*length)?)?,
                    ..element
                });
            }
            Self::Struct(record) => return record.layout(),
            _ => return None,
        };
        Some(Layout {
            size_bytes,
            align_bytes: size_bytes,
        })
    }

    /// Its size on the device, if the type is complete and understood.
    pub fn size_bytes(&self) -> Option<usize> {
        self.layout().map(|layout| layout.size_bytes)
    }

    /// The type under all array dimensions.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::Array(element, _) => element.innermost(),
            other => other,
        }
    }

    /// The `[2][3]` of a declaration.
    pub(crate) fn dimensions(&self) -> String {
        match self {
            Self::Array(element, Some(length)) => format!("[{length}]{}", element.dimensions()),
            Self::Array(element, None) => format!("[]{}", element.dimensions()),
            _ => String::new(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Bool => f.write_str("bool"),
            Self::LongLong => f.write_str("long long"),
            Self::Scalar(scalar) => f.write_str(scalar.name()),
            Self::Enum(named) => f.write_str(&named.name),
            Self::Vector(scalar, lanes) => write!(f, "{}{lanes}", scalar.name()),
            Self::Array(..) => write!(f, "{}{}", self.innermost(), self.dimensions()),
            Self::Struct(record) => f.write_str(record.name().unwrap_or("struct")),
            Self::Pointer(target, _) => write!(f, "{} *", target.ty),
            Self::Linked(make) => make().fmt(f),
            Self::Function => f.write_str("function"),
            Self::Image(Some(dimensions)) => f.write_str(dimensions.name()),
            Self::Image(None) => f.write_str("image"),
            Self::Sampler => f.write_str("sampler_t"),
            Self::Opaque(name) => f.write_str(name),
        }
    }
}
