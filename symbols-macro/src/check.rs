//! Catches the common wrong types by their spelling, to say what to write instead. The trait bounds catch the rest.

use quote::ToTokens;
use syn::{GenericArgument, PathArguments, Type};

use crate::Errors;

const NO_LENGTH: &str = "the device needs a fixed length; use an array such as `[f32; 16]`";

/// Where a type is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Symbol,
    StateField,
    /// Inside an array, a buffer or a plain struct.
    Value,
}

/// The type without the parentheses or the invisible group around it.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

pub fn last_name(ty: &Type) -> Option<String> {
    let Type::Path(path) = bare(ty) else { return None };
    path.path.segments.last().map(|last| last.ident.to_string())
}

/// Whether it is spelled like one of the library's generic objects. A user's own struct cannot be generic.
pub fn is_object(ty: &Type) -> bool {
    let is_generic =
        matches!(bare(ty), Type::Path(path) if path.path.segments.last().is_some_and(|last| !last.arguments.is_none()));
    is_generic
        && matches!(last_name(ty).as_deref(), Some("Buffer" | "Image" | "Image1d" | "Image2d" | "Image3d" | "Ragged"))
}

pub fn device_type(ty: &Type, role: Role, errors: &mut Errors) {
    let message = match bare(ty) {
        _ if role == Role::Value && is_object(ty) => {
            "this is stored apart, so it cannot be inside plain data; make it a symbol, or a field of a \
             `#[derive(DeviceState)]` struct"
        }
        Type::Array(array) if array.len.to_token_stream().to_string() == "0" => {
            "OpenCL C has no empty arrays; give the array at least one element"
        }
        Type::Array(array) => return device_type(&array.elem, Role::Value, errors),
        Type::Slice(slice) if role == Role::Symbol => return device_type(&slice.elem, Role::Value, errors),
        Type::Slice(_) => NO_LENGTH,

        Type::Reference(_) | Type::Ptr(_) => {
            "a host address means nothing on the device; store the value itself, such as `f32` or `[f32; 16]`"
        }
        Type::Tuple(_) => {
            "a tuple has no fixed layout; use an array, a vector such as `Float2`, or a `#[derive(DeviceType)]` struct"
        }
        Type::Path(path) => {
            let Some(last) = path.path.segments.last() else { return };
            match &*last.ident.to_string() {
                "bool" => "`bool` has no fixed size on the device; use `u8` or `i32`, with 0 and 1",
                "usize" => "`usize` has no fixed size on the device; use `u32` or `u64`",
                "isize" => "`isize` has no fixed size on the device; use `i32` or `i64`",
                "char" => "Rust's `char` is not OpenCL's; use `u8` or `i8` for a byte, or `u32` for a code point",
                "Vec" if role == Role::Symbol => "for a length that is set at run time, use a slice such as `[f32]`",
                "Vec" if role == Role::StateField => "for a length that is set at run time, use a `Buffer`",
                "Vec" | "String" => NO_LENGTH,
                "u128" | "i128" => "OpenCL has no 128-bit integers; use `ULong2` or `[u64; 2]`",
                _ => {
                    let PathArguments::AngleBracketed(list) = &last.arguments else { return };
                    for argument in &list.args {
                        if let GenericArgument::Type(inner) = argument {
                            device_type(inner, Role::Value, errors);
                        }
                    }
                    return;
                }
            }
        }
        _ => return,
    };
    errors.push(ty, message);
}
