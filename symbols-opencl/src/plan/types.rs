//! The symbols' types, as a table that a binary can hold, and the parts that a name such as `state.at[2].y` picks.

use std::fmt;
use std::sync::Arc;

use opencl_sys::CL_INVALID_ARG_VALUE;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use symbols_source::as_written;
use symbols_source::layout::path::{Composite, Elements, find_part};
use symbols_source::layout::{Struct, Type};

use crate::error::{Result, fail};

/// The header's `symbols_kind`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[repr(C)]
pub enum TypeKind {
    Signed,
    Unsigned,
    Float,
    Bool,
    Vector,
    Array,
    Struct,
    Union,
    Pointer,
    Image,
    Sampler,
    Buffer,
    Opaque,
}

/// A table of types, in which each comes after those that it is made of.
#[derive(Default, Serialize, Deserialize)]
pub struct Types {
    pub all: Vec<Described>,
    /// The structs so far, by address. Each is kept, so that no other can get its address.
    #[serde(skip)]
    structs: FxHashMap<usize, (Arc<Struct>, usize)>,
}

#[derive(Serialize, Deserialize)]
pub struct Described {
    pub kind: TypeKind,
    pub name: String,
    pub size_bytes: usize,
    /// The type and the number of an array's elements or a vector's lanes.
    pub elements: Option<(usize, usize)>,
    pub members: Vec<Member>,
}

#[derive(Serialize, Deserialize)]
pub struct Member {
    /// The name is empty for an anonymous struct or union.
    pub name: String,
    pub offset_bytes: usize,
    pub ty: usize,
}

/// A type, at some distance from the start of a symbol.
#[derive(Clone, Copy)]
pub struct Part {
    pub ty: usize,
    pub offset_bytes: usize,
}

impl Part {
    pub fn whole(ty: usize) -> Self {
        Self {
            ty,
            offset_bytes: 0,
        }
    }
}

impl Types {
    /// Adds a type and those that it is made of, and returns its index.
    pub fn add(&mut self, ty: &Type) -> usize {
        if let Type::Struct(record) = ty
            && let Some(&(_, index)) = self.structs.get(&(Arc::as_ptr(record) as usize))
        {
            return index;
        }
        let mut elements = None;
        let mut members = Vec::new();
        let kind = match ty {
            Type::Scalar(scalar) if scalar.is_unsigned() => TypeKind::Unsigned,
            Type::Scalar(scalar) if scalar.is_integer() => TypeKind::Signed,
            Type::Scalar(_) => TypeKind::Float,
            Type::Bool => TypeKind::Bool,
            Type::Vector(scalar, lanes) => {
                elements = Some((self.add(&Type::Scalar(*scalar)), *lanes));
                TypeKind::Vector
            }
            Type::Array(element, length) => {
                elements = Some((self.add(element), length.unwrap_or(0)));
                TypeKind::Array
            }
            Type::Struct(record) => {
                for field in record.fields() {
                    members.push(Member {
                        name: field.name.clone(),
                        offset_bytes: field.offset_bytes,
                        ty: self.add(&field.ty),
                    });
                }
                let known = (record.clone(), self.all.len());
                self.structs.insert(Arc::as_ptr(record) as usize, known);
                if record.is_union() {
                    TypeKind::Union
                } else {
                    TypeKind::Struct
                }
            }
            Type::Pointer(..) => TypeKind::Pointer,
            Type::Image(_) => TypeKind::Image,
            Type::Sampler => TypeKind::Sampler,
            _ => TypeKind::Opaque,
        };
        self.all.push(Described {
            kind,
            name: as_written(&ty.to_string()),
            size_bytes: ty.size_bytes().unwrap_or(0),
            elements,
            members,
        });
        self.all.len() - 1
    }

    /// Like [`Self::add`], for the array of a symbol that is bound to a buffer.
    pub fn add_buffer(&mut self, ty: &Type) -> usize {
        let index = self.add(ty);
        self.all[index].kind = TypeKind::Buffer;
        index
    }

    pub fn is_array(&self, ty: usize) -> bool {
        self.all[ty].kind == TypeKind::Array
    }

    /// The part that `name` picks. It starts with `symbol`, whose type is `ty`.
    pub fn part(&self, ty: usize, symbol: &str, name: &str) -> Result<Part> {
        match find_part(Entry(self, ty), symbol, name) {
            Ok((Entry(_, ty), offset_bytes)) => Ok(Part { ty, offset_bytes }),
            Err(message) => fail!(CL_INVALID_ARG_VALUE, "{message}"),
        }
    }
}

/// A table, and the index of one of its types.
struct Entry<'a>(&'a Types, usize);

impl fmt::Display for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.all[self.1].name)
    }
}

impl Composite for Entry<'_> {
    fn members(&self) -> Vec<(&str, Self, usize)> {
        let members = self.0.all[self.1].members.iter();
        members
            .map(|it| (it.name.as_str(), Self(self.0, it.ty), it.offset_bytes))
            .collect()
    }

    fn elements(&self) -> Option<Elements<Self>> {
        let described = &self.0.all[self.1];
        let (ty, count) = described.elements?;
        Some(Elements {
            ty: Self(self.0, ty),
            size_bytes: self.0.all[ty].size_bytes,
            count: Some(count),
            are_lanes: described.kind == TypeKind::Vector,
        })
    }
}
