//! The types of OpenCL C that the output can have.

use std::rc::Rc;

use crate::cuda::skim::tokens::At;
use crate::layout::{Dimensions, Scalar, Space};
use crate::syntax::Id;

#[derive(Clone, PartialEq)]
pub struct Type {
    pub kind: Kind,
    /// An array's qualifiers are its elements' too.
    pub is_const: bool,
    pub is_volatile: bool,
    /// The address space, which is nearly always left for the later phases to infer.
    pub space: Option<Space>,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Void,
    Bool,
    Scalar(Scalar),
    Pointer(Rc<Type>),
    Array(Rc<Type>, Option<usize>),
    Record(Id<Record>),
    /// A type that the later phases know by name, such as a vector or one of Rust's structs.
    Named(Rc<str>),
    /// An image, with the keyword for its access.
    Image(Dimensions, &'static str),
    Sampler,
    /// A texture or a surface whose kind is not known yet.
    Handle,
}

/// A struct or a union.
pub struct Record {
    pub name: String,
    pub is_union: bool,
    pub body: Option<RecordBody>,
    /// Whether a class that is derived from it has members in its tail padding.
    pub lends_padding: bool,
}

pub struct RecordBody {
    pub at: At,
    pub members: Vec<Member>,
    pub placement: Placement,
    /// What `#pragma pack` asks for.
    pub pack_bytes: Option<usize>,
}

#[derive(Clone)]
pub struct Member {
    /// An anonymous struct or union has none.
    pub name: Option<String>,
    pub ty: Type,
    pub placement: Placement,
    pub role: MemberRole,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemberRole {
    Data,
    Base,
    /// The member is only there for the layout.
    Padding,
}

impl Record {
    /// A record that has no body yet.
    pub fn new(name: String, is_union: bool) -> Self {
        Self {
            name,
            is_union,
            body: None,
            lends_padding: false,
        }
    }

    pub fn members(&self) -> &[Member] {
        self.body.as_ref().map_or(&[], |body| &body.members)
    }
}

impl Member {
    pub fn new(name: String, ty: Type) -> Self {
        Self {
            name: Some(name),
            ty,
            placement: Placement::default(),
            role: MemberRole::Data,
        }
    }
}

/// The attributes that change a layout.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub align_bytes: Option<usize>,
    pub is_packed: bool,
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self {
            kind,
            is_const: false,
            is_volatile: false,
            space: None,
        }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Kind::Scalar(scalar).into()
    }
}

impl Type {
    pub fn named(name: &str) -> Self {
        Kind::Named(name.into()).into()
    }

    pub fn pointer(&self) -> Self {
        Kind::Pointer(self.clone().into()).into()
    }

    /// What a pointer points to, or an array holds.
    pub fn target(&self) -> Option<&Self> {
        match &self.kind {
            Kind::Pointer(target) | Kind::Array(target, _) => Some(target),
            _ => None,
        }
    }

    /// The type of an array's elements, through all its dimensions. Any other type is itself.
    pub fn innermost(&self) -> &Self {
        match &self.kind {
            Kind::Array(element, _) => element.innermost(),
            _ => self,
        }
    }

    /// The type of each lane and their number, if it is a vector.
    pub fn lanes(&self) -> Option<(Scalar, usize)> {
        let Kind::Named(name) = &self.kind else {
            return None;
        };
        let (lane, count) = name.split_at(name.find(|it: char| it.is_ascii_digit())?);
        let lane = Scalar::ALL
            .into_iter()
            .find(|scalar| scalar.name() == lane)?;
        Some((lane, count.parse().ok()?))
    }

    /// The record that it is, or leads to through pointers and arrays.
    pub fn record(&self) -> Option<Id<Record>> {
        match self.kind {
            Kind::Record(record) => Some(record),
            _ => self.target()?.record(),
        }
    }

    /// The type of its value: an array becomes a pointer, and qualifiers are dropped.
    pub fn decayed(&self) -> Self {
        match &self.kind {
            Kind::Array(element, _) => element.pointer(),
            kind => kind.clone().into(),
        }
    }

    pub fn in_space(&self, space: Space) -> Self {
        let kind = match &self.kind {
            Kind::Array(element, length) => Kind::Array(element.in_space(space).into(), *length),
            kind => kind.clone(),
        };
        Self {
            kind,
            space: Some(space),
            ..*self
        }
    }

    pub fn is_void(&self) -> bool {
        self.kind == Kind::Void
    }

    pub fn is_array(&self) -> bool {
        matches!(self.kind, Kind::Array(..))
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.kind, Kind::Pointer(_))
    }

    /// Whether only a parameter or a symbol can have this type.
    pub fn is_opaque(&self) -> bool {
        matches!(self.kind, Kind::Image(..) | Kind::Sampler | Kind::Handle)
    }
}
