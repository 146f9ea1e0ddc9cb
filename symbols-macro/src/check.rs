//! Catches the common wrong types by their spelling, to say what to write instead. The trait bounds catch the rest.

use quote::ToTokens;
use syn::{GenericArgument, Path, PathArguments, Type};

use crate::errors::Errors;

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

/// The last name in the path of a type, as `Buffer` is in `symbols_runtime::Buffer<f32>`.
pub fn last_name(ty: &Type) -> Option<String> {
    let Type::Path(path) = bare(ty) else {
        return None;
    };
    path.path.segments.last().map(|last| last.ident.to_string())
}

/// The first type among the generic arguments of a path.
fn argument(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = bare(ty) else {
        return None;
    };
    let PathArguments::AngleBracketed(list) = &path.path.segments.last()?.arguments else {
        return None;
    };
    list.args.iter().find_map(|argument| {
        if let GenericArgument::Type(inner) = argument {
            Some(inner)
        } else {
            None
        }
    })
}

/// Whether a type is spelled like one of the library's generic objects, or an array or an `Option` of them.
pub fn is_object(ty: &Type) -> bool {
    const NAMES: [&str; 9] = [
        "Buffer",
        "Image",
        "Image1d",
        "Image2d",
        "Image3d",
        "ImageArray",
        "Image1dArray",
        "Image2dArray",
        "Ragged",
    ];
    match (bare(ty), last_name(ty).as_deref(), argument(ty)) {
        (Type::Array(array), ..) => is_object(&array.elem),
        (_, Some("Option"), Some(inner)) => is_object(inner),
        (_, Some(name), Some(_)) => NAMES.contains(&name),
        _ => false,
    }
}

/// Reports each part of a type that a device cannot have in this role.
pub fn device_type(ty: &Type, role: Role, errors: &mut Errors) {
    let message = match bare(ty) {
        _ if role == Role::Value && is_object(ty) => {
            "this is stored apart, so it cannot be inside plain data; make it a symbol, or a field of a \
             `#[derive(DeviceState)]` struct"
        }
        Type::Array(array) if array.len.to_token_stream().to_string() == "0" => {
            "OpenCL C has no empty arrays; give the array at least one element"
        }
        Type::Array(array) if is_object(ty) => return device_type(&array.elem, role, errors),
        Type::Array(array) => return device_type(&array.elem, Role::Value, errors),
        Type::Slice(slice) if role == Role::Symbol => {
            return device_type(&slice.elem, Role::Value, errors);
        }
        Type::Slice(_) => NO_LENGTH,
        Type::Reference(_) | Type::Ptr(_) => {
            "a host address means nothing on the device; store the value itself, such as `f32` or `[f32; 16]`"
        }
        Type::Tuple(_) => {
            "a tuple has no fixed layout; use an array, a vector such as `Float2`, or a `#[derive(DeviceType)]` struct"
        }
        Type::Path(path) => return named_type(ty, &path.path, role, errors),
        _ => return,
    };
    errors.push(ty, message);
}

/// Checks a type that is written as `path`, and its generic arguments.
fn named_type(ty: &Type, path: &Path, role: Role, errors: &mut Errors) {
    let Some(last) = path.segments.last() else {
        return;
    };
    let name = last.ident.to_string();
    // These wrappers leave their argument in the same role.
    if name == "PerGroup" || name == "PerItem" || (name == "Option" && is_object(ty)) {
        if let Some(inner) = argument(ty) {
            device_type(inner, role, errors);
        }
    } else if let Some(message) = advice(ty, &name, role) {
        errors.push(ty, message);
    } else if let PathArguments::AngleBracketed(list) = &last.arguments {
        for argument in &list.args {
            if let GenericArgument::Type(inner) = argument {
                device_type(inner, Role::Value, errors);
            }
        }
    }
}

/// What to write in place of the type called `name`, if it is one of Rust's that a device cannot have.
fn advice(ty: &Type, name: &str, role: Role) -> Option<&'static str> {
    Some(match name {
        "Option" if argument(ty).is_some() => {
            "an `Option` has no fixed layout; use a `#[repr(C, u32)]` enum of your own"
        }
        "usize" => "`usize` has no fixed size on the device; use `u32` or `u64`",
        "isize" => "`isize` has no fixed size on the device; use `i32` or `i64`",
        "char" => {
            "Rust's `char` is not OpenCL's; use `u8` or `i8` for a byte, or `u32` for a code point"
        }
        "Vec" if role == Role::Symbol => {
            "for a length that is set at run time, use a slice such as `[f32]`"
        }
        "Vec" if role == Role::StateField => "for a length that is set at run time, use a `Buffer`",
        "Vec" | "String" => NO_LENGTH,
        "u128" | "i128" => "OpenCL has no 128-bit integers; use `ULong2` or `[u64; 2]`",
        _ => return None,
    })
}
