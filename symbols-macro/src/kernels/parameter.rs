//! The Rust type of a kernel's parameter.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use symbols_source::Parameter;
use symbols_source::layout::{Scalar, Space, Type};

use super::naming::ident;

/// Where Rust has no one type to match, any is accepted, and the launch checks it. So it is for any struct of a kernel
/// that `is_only_launched`, since the crate may never use that kernel, and need not have its types.
pub fn rust_type(
    parameter: &Parameter,
    is_only_launched: bool,
    private: &TokenStream,
) -> TokenStream {
    let record = parameter
        .struct_name
        .as_deref()
        .filter(|_| !is_only_launched);
    match &parameter.ty.ty {
        Type::Pointer(target, _) => {
            let element = value(&target.ty, record, private)
                .unwrap_or_else(|| quote!(impl #private::DeviceType));
            match target.space {
                Some(Space::Local) => quote!(#private::Local<#element>),
                _ => quote!(&#private::Buffer<#element>),
            }
        }
        Type::Image(Some(dimensions)) => {
            let (axes, name) = (
                Literal::usize_unsuffixed(dimensions.axes()),
                if dimensions.is_layered() {
                    quote!(ImageArray)
                } else {
                    quote!(Image)
                },
            );
            quote!(&#private::#name<impl #private::Pixel, #axes>)
        }
        Type::Bool => quote!(::core::primitive::bool),
        Type::Sampler => quote!(&#private::Sampler),
        ty => value(ty, record, private).unwrap_or_else(|| quote!(impl #private::Arg)),
    }
}

/// The type in scope that its Rust type is made of, if it is made of one.
pub fn named_type(parameter: &Parameter) -> Option<Ident> {
    let ty = if let Type::Pointer(target, _) = &parameter.ty.ty {
        &target.ty
    } else {
        &parameter.ty.ty
    };
    parameter
        .struct_name
        .as_deref()
        .filter(|_| matches!(ty.innermost(), Type::Opaque(_)))
        .map(ident)
}

fn value(ty: &Type, record: Option<&str>, private: &TokenStream) -> Option<TokenStream> {
    Some(match ty {
        Type::Bool => scalar(Scalar::UChar, private),
        Type::Scalar(number) => scalar(*number, private),
        Type::Vector(number, lanes) => {
            let name = format_ident!("{}", format!("{number:?}{lanes}"));
            quote!(#private::#name)
        }
        Type::Array(element, length) => {
            let (element, length) = (
                value(element, record, private)?,
                Literal::usize_unsuffixed((*length)?),
            );
            quote!([#element; #length])
        }
        Type::Pointer(target, _) => {
            let record = if let Type::Struct(record) = target.ty.innermost() {
                record.name()
            } else {
                None
            };
            let target = value(&target.ty, record, private)?;
            quote!(#private::Ptr<#target>)
        }
        Type::Struct(own) if own.as_half().is_some() => value(&own.as_half()?, None, private)?,
        Type::Struct(own) if own.bfloat_name().is_some() => {
            let name = ident(own.bfloat_name()?);
            quote!(#private::#name)
        }
        Type::Struct(vector) if vector.as_lanes().is_some() => {
            value(&vector.as_lanes()?, None, private)?
        }
        _ => ident(record?).into_token_stream(),
    })
}

fn scalar(scalar: Scalar, private: &TokenStream) -> TokenStream {
    let name = format_ident!("{}", scalar.rust_name());
    if scalar == Scalar::Half {
        quote!(#private::#name)
    } else {
        quote!(::core::primitive::#name)
    }
}
