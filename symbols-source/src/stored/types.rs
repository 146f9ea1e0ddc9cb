//! Stores types as a table in which each names its parts by number. So a struct that many others hold is there once.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::rust_types::{self, RustTypes};
use crate::layout::{
    Dimensions, Field, ImageAccess, Layout, Qualified, Scalar, Space, Struct, Type,
};
use crate::pipeline::request::Request;

/// Each type comes after its parts.
#[derive(Default, Serialize, Deserialize)]
pub struct TypeTable(Vec<StoredType>);

#[derive(Serialize, Deserialize)]
enum StoredType {
    Void,
    Bool,
    Scalar(Scalar),
    LongLong,
    Vector(Scalar, usize),
    Array(usize, Option<usize>),
    Struct(StoredStruct),
    /// A struct or an enum of Rust's, by its definition.
    Rust(String),
    Pointer(StoredQualified, usize),
    Function,
    Image(Option<Dimensions>),
    Sampler,
    Opaque(Arc<str>),
}

/// A struct that the source declares.
#[derive(Serialize, Deserialize)]
struct StoredStruct {
    is_union: bool,
    name: Option<String>,
    short_name: Option<String>,
    /// The name, the type and the offset in bytes of each field.
    fields: Vec<(String, usize, usize)>,
    layout: Option<Layout>,
    holds_bool: bool,
    holds_pointer: bool,
    is_checked: bool,
}

#[derive(Serialize, Deserialize)]
pub struct StoredQualified {
    ty: usize,
    space: Option<Space>,
    access: Option<ImageAccess>,
    is_const: bool,
}

#[derive(Default)]
pub struct Builder {
    table: TypeTable,
    /// The number of each struct that has been added. The table's own copy keeps its address from being used again.
    structs: FxHashMap<*const Struct, (usize, Arc<Struct>)>,
}

impl Builder {
    /// Returns the type's number.
    pub fn add(&mut self, ty: &Type) -> usize {
        if let Type::Struct(record) = ty
            && let Some(&(known, _)) = self.structs.get(&Arc::as_ptr(record))
        {
            return known;
        }
        let stored = match ty {
            Type::Void => StoredType::Void,
            Type::Bool => StoredType::Bool,
            Type::Scalar(scalar) => StoredType::Scalar(*scalar),
            Type::LongLong => StoredType::LongLong,
            Type::Vector(scalar, lanes) => StoredType::Vector(*scalar, *lanes),
            Type::Array(element, length) => StoredType::Array(self.add(element), *length),
            Type::Struct(record) if record.origin.is_none() => self.stored_struct(record),
            Type::Struct(_) | Type::Enum(_) => StoredType::Rust(rust_types::definition(ty)),
            Type::Pointer(target, size_bytes) => {
                StoredType::Pointer(self.add_qualified(target), *size_bytes)
            }
            Type::Linked(make) => return self.add(&make()),
            Type::Function => StoredType::Function,
            Type::Image(dimensions) => StoredType::Image(*dimensions),
            Type::Sampler => StoredType::Sampler,
            Type::Opaque(name) => StoredType::Opaque(name.clone()),
        };
        let number = self.table.0.len();
        self.table.0.push(stored);
        if let Type::Struct(record) = ty {
            self.structs
                .insert(Arc::as_ptr(record), (number, record.clone()));
        }
        number
    }

    pub fn add_qualified(&mut self, qualified: &Qualified) -> StoredQualified {
        StoredQualified {
            ty: self.add(&qualified.ty),
            space: qualified.space,
            access: qualified.access,
            is_const: qualified.is_const,
        }
    }

    fn stored_struct(&mut self, record: &Struct) -> StoredType {
        let mut fields = Vec::new();
        for field in &record.fields {
            fields.push((field.name.clone(), self.add(&field.ty), field.offset_bytes));
        }
        StoredType::Struct(StoredStruct {
            is_union: record.is_union,
            name: record.name.clone(),
            short_name: record.short_name.clone(),
            fields,
            layout: record.layout,
            holds_bool: record.holds_bool,
            holds_pointer: record.holds_pointer,
            is_checked: record.is_checked,
        })
    }

    pub fn finish(self) -> TypeTable {
        self.table
    }
}

impl TypeTable {
    /// The types by their numbers. There are none if the table is not one for this request.
    pub fn restore(self, request: &Request<'_>) -> Option<Vec<Type>> {
        let rust_types = RustTypes::of(request);
        let mut types: Vec<Type> = Vec::new();
        for stored in self.0 {
            let ty = match stored {
                StoredType::Void => Type::Void,
                StoredType::Bool => Type::Bool,
                StoredType::Scalar(scalar) => Type::Scalar(scalar),
                StoredType::LongLong => Type::LongLong,
                StoredType::Vector(scalar, lanes) => Type::Vector(scalar, lanes),
                StoredType::Array(element, length) => {
                    Type::Array(types.get(element)?.clone().into(), length)
                }
                StoredType::Struct(record) => Type::Struct(record.restore(&types)?.into()),
                StoredType::Rust(definition) => rust_types.get(&definition)?.clone(),
                StoredType::Pointer(target, size_bytes) => {
                    Type::Pointer(target.restore(&types)?.into(), size_bytes)
                }
                StoredType::Function => Type::Function,
                StoredType::Image(dimensions) => Type::Image(dimensions),
                StoredType::Sampler => Type::Sampler,
                StoredType::Opaque(name) => Type::Opaque(name),
            };
            types.push(ty);
        }
        Some(types)
    }
}

impl StoredStruct {
    fn restore(self, types: &[Type]) -> Option<Struct> {
        let mut fields = Vec::new();
        for (name, ty, offset_bytes) in self.fields {
            fields.push(Field {
                name,
                ty: types.get(ty)?.clone(),
                offset_bytes,
            });
        }
        Some(Struct {
            origin: None,
            is_union: self.is_union,
            name: self.name,
            short_name: self.short_name,
            fields,
            layout: self.layout,
            holds_bool: self.holds_bool,
            holds_pointer: self.holds_pointer,
            is_checked: self.is_checked,
        })
    }
}

impl StoredQualified {
    pub fn restore(self, types: &[Type]) -> Option<Qualified> {
        Some(Qualified {
            ty: types.get(self.ty)?.clone(),
            space: self.space,
            access: self.access,
            is_const: self.is_const,
        })
    }
}
