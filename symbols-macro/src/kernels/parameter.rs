//! The Rust type of a kernel's parameter.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};
use symbols_source::Parameter;
use symbols_source::ahead::{Shape, Signature};
use symbols_source::layout::{Dimensions, Scalar, Space, Type};

use super::naming::ident;
use super::types::Spelling;
use crate::generated::private;

/// The Rust type of the kernel's parameter at `position`. Where Rust has no one type to match,
/// any is accepted, and the launch checks it.
pub fn rust_type(kernel: &Signature, position: usize, spelling: &Spelling) -> TokenStream {
    let private = private();
    let parameter = &kernel.parameters[position];
    let value = |ty| match kernel.mirrored(position) {
        Some(shape) => Some(spelling.of(shape)),
        // The crate may never use a kernel that is only launched, so it need not have that one's types.
        None => value(
            ty,
            parameter.struct_name.as_deref(),
            !kernel.is_only_launched,
        ),
    };
    match &parameter.ty.ty {
        Type::Pointer(target, _) => {
            let element = value(&target.ty).unwrap_or_else(|| quote!(impl #private::DeviceType));
            match target.space {
                Some(Space::Local) => quote!(#private::Local<#element>),
                _ => quote!(&#private::Buffer<#element>),
            }
        }
        Type::Image(Some(dimensions)) => {
            let image = image_type(*dimensions, &quote!(impl #private::Pixel));
            quote!(&#image)
        }
        Type::Bool => quote!(::core::primitive::bool),
        Type::Sampler => quote!(&#private::Sampler),
        ty => value(ty).unwrap_or_else(|| quote!(impl #private::Arg)),
    }
}

pub fn image_type(dimensions: Dimensions, pixel: &TokenStream) -> TokenStream {
    let private = private();
    let axes = Literal::usize_unsuffixed(dimensions.axes());
    if dimensions.is_layered() {
        quote!(#private::ImageArray<#pixel, #axes>)
    } else {
        quote!(#private::Image<#pixel, #axes>)
    }
}

/// The crate's own type that a parameter names, if the source does not define that type itself.
pub fn named_type(parameter: &Parameter) -> Option<Ident> {
    let ty = if let Type::Pointer(target, _) = &parameter.ty.ty {
        &target.ty
    } else {
        &parameter.ty.ty
    };
    match ty.innermost() {
        Type::Opaque(_) => parameter.struct_name.as_deref().map(ident),
        _ => None,
    }
}

/// The Rust type of a value, if it has one. A struct is the type called `record`, if the crate `has_types` in scope.
fn value(ty: &Type, record: Option<&str>, has_types: bool) -> Option<TokenStream> {
    let plain = |shape| Spelling::default().of(&shape);
    Some(match ty {
        Type::Bool => plain(Shape::Scalar(Scalar::UChar)),
        Type::Array(element, length) => {
            let element = value(element, record, has_types)?;
            let length = Literal::usize_unsuffixed((*length)?);
            quote!([#element; #length])
        }
        Type::Pointer(target, _) => {
            let record = if let Type::Struct(record) = target.ty.innermost() {
                record.name()
            } else {
                None
            };
            let private = private();
            let target = value(&target.ty, record, has_types)?;
            quote!(#private::Ptr<#target>)
        }
        _ => match Shape::of_plain(ty) {
            Some(shape) => plain(shape),
            None if has_types => ident(record?).into_token_stream(),
            None => return None,
        },
    })
}
