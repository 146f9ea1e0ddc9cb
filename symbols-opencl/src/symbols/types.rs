//! The symbols' types, as a table that a binary can hold, and the parts that a name such as `state.at[2].y` picks.

use std::sync::Arc;

use opencl_sys::CL_INVALID_ARG_VALUE;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use symbols_source::layout::{Struct, Type};
use symbols_source::{as_written, nearest};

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

/// Each type comes after those that it is made of.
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
    /// Empty for an anonymous struct or union.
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
    /// Returns the type's index.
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

    /// The same for the array of a symbol that is bound to a buffer.
    pub fn add_buffer(&mut self, ty: &Type) -> usize {
        let index = self.add(ty);
        self.all[index].kind = TypeKind::Buffer;
        index
    }

    pub fn is_array(&self, ty: usize) -> bool {
        self.all[ty].kind == TypeKind::Array
    }

    /// The member of this name, which may be in an anonymous one, or a vector's lane.
    fn member(&self, whole: Part, name: &str) -> Option<Part> {
        let described = &self.all[whole.ty];
        if described.kind == TypeKind::Vector {
            return self.element(
                whole,
                ["x", "y", "z", "w"].iter().position(|&it| it == name)?,
            );
        }
        described.members.iter().find_map(|member| {
            let part = Part {
                ty: member.ty,
                offset_bytes: whole.offset_bytes + member.offset_bytes,
            };
            match member.name.as_str() {
                "" => self.member(part, name),
                own => (own == name).then_some(part),
            }
        })
    }

    fn element(&self, whole: Part, index: usize) -> Option<Part> {
        let (ty, _) = self.all[whole.ty]
            .elements
            .filter(|&(_, count)| index < count)?;
        Some(Part {
            ty,
            offset_bytes: whole.offset_bytes + index * self.all[ty].size_bytes,
        })
    }

    /// The part that `name` picks. Its first `symbol_bytes` name a symbol of the type `ty`.
    pub fn part(&self, ty: usize, name: &str, symbol_bytes: usize) -> Result<Part> {
        let mut part = Part::whole(ty);
        let mut rest = &name[symbol_bytes..];
        while !rest.is_empty() {
            let whole = &name[..name.len() - rest.len()];
            let described = &self.all[part.ty];
            let ty = &described.name;
            if let Some(after) = rest.strip_prefix('.') {
                let member;
                (member, rest) = after.split_at(after.find(['.', '[']).unwrap_or(after.len()));
                let Some(found) = self.member(part, member) else {
                    let names = described.members.iter().map(|it| it.name.as_str());
                    let hint = nearest(member, names)
                        .map(|it| format!("; did you mean `{it}`?"))
                        .unwrap_or_default();
                    fail!(
                        CL_INVALID_ARG_VALUE,
                        "`{whole}`, of the type `{ty}`, has no member `{member}`{hint}"
                    );
                };
                part = found;
            } else if let Some((index, after)) =
                rest.strip_prefix('[').and_then(|it| it.split_once(']'))
            {
                let Some(found) = index
                    .trim()
                    .parse()
                    .ok()
                    .and_then(|index| self.element(part, index))
                else {
                    fail!(
                        CL_INVALID_ARG_VALUE,
                        "`{whole}`, of the type `{ty}`, has no element {index}"
                    );
                };
                part = found;
                rest = after;
            } else {
                fail!(
                    CL_INVALID_ARG_VALUE,
                    "`{name}` is not a name with members and indices, such as `state.at[2].y`"
                );
            }
        }
        Ok(part)
    }
}
