//! Catches the common wrong types by their spelling, to say what to write instead. The trait bounds catch the rest.

use quote::ToTokens;
use syn::{GenericArgument, PathArguments, Type};

use crate::Errors;

const NO_LENGTH: &str = "the device needs a fixed length; use an array such as `[f32; 16]`";

pub fn device_type(ty: &Type, errors: &mut Errors) {
    let message = match ty {
        Type::Array(array) if array.len.to_token_stream().to_string() == "0" => {
            "OpenCL C has no empty arrays; give the array at least one element"
        }
        Type::Array(array) => return device_type(&array.elem, errors),
        Type::Slice(_) => NO_LENGTH,
        Type::Group(group) => return device_type(&group.elem, errors),
        Type::Paren(paren) => return device_type(&paren.elem, errors),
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
                "Vec" | "String" => NO_LENGTH,
                "u128" | "i128" => "OpenCL has no 128-bit integers; use `ULong2` or `[u64; 2]`",
                _ => {
                    let PathArguments::AngleBracketed(list) = &last.arguments else { return };
                    for argument in &list.args {
                        if let GenericArgument::Type(inner) = argument {
                            device_type(inner, errors);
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
