//! `#[derive(DeviceType)]` for an enum.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use symbols_source::layout::Scalar;
use syn::ext::IdentExt;
use syn::{DataEnum, DeriveInput};

use crate::Errors;
use crate::check::Role;
use crate::device_type::Definition;
use crate::fields::{self, replace_self};

/// `hints` are the words of its `repr`.
pub fn define(
    item: &DeriveInput,
    data: &DataEnum,
    hints: &[String],
    private: &TokenStream,
    errors: &mut Errors,
) -> syn::Result<Definition> {
    let (name, has) = (item.ident.unraw().to_string(), |word: &str| {
        hints.iter().any(|hint| hint == word)
    });
    let has_data = data
        .variants
        .iter()
        .any(|variant| !variant.fields.is_empty());
    let scalar = match Scalar::ALL
        .into_iter()
        .find(|scalar| scalar.is_integer() && has(scalar.rust_name()))
    {
        _ if data.variants.is_empty() => {
            Err("an enum with no variants has no value to store; add one")
        }
        Some(_) if !has_data && has("align") => {
            Err("an enum with no data is a plain integer; remove `align`")
        }
        Some(scalar) if has("C") || !has_data => Ok(scalar),
        _ if has_data => {
            Err("add `#[repr(C, u32)]` to this enum, so that Rust lays it out as a tag and a union")
        }
        _ => Err("add `#[repr(u32)]` or another integer of a fixed size to this enum"),
    };
    let scalar = scalar.map_err(|message| syn::Error::new_spanned(&item.ident, message))?;
    let names: Vec<_> = data
        .variants
        .iter()
        .map(|variant| variant.ident.unraw().to_string())
        .collect();
    for (variant, own) in data.variants.iter().zip(&names) {
        let as_member = || {
            symbols_source::reserved_for_members(own)
                .or((own == "tag").then_some("the name of the tag"))
        };
        let constant = format!("{name}_{own}");
        match (
            symbols_source::reserved(&constant),
            as_member().filter(|_| !variant.fields.is_empty()),
        ) {
            (Some(reason), _) => errors.push(
                &variant.ident,
                format!("`{constant}` is {reason}; rename the variant"),
            ),
            (_, Some(reason)) => errors.push(
                &variant.ident,
                format!("`{own}` is {reason}; rename the variant"),
            ),
            _ => {}
        }
    }

    // An enum with data cannot be cast, so a twin without any gives the values.
    let (integer, scalar) = (
        format_ident!("{}", scalar.rust_name()),
        format_ident!("{}", format!("{scalar:?}")),
    );
    let idents: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let values = data.variants.iter().map(|it| {
        it.discriminant
            .as_ref()
            .map(|(_, value)| replace_self(quote!(= #value), item))
    });
    let tag = quote! {
        #private::Enum::from_rust(__ORIGIN, #name, #private::Scalar::#scalar, ::std::vec![#((#names, __Tag::#idents as i128)),*])
    };
    let plain = Definition {
        items: quote! {
            #[repr(#integer)]
            #[allow(non_camel_case_types, clippy::all, clippy::pedantic)]
            enum __Tag { #(#idents #values),* }
        },
        handles: quote! {
            type Fields = ();

            fn fields(_: &#private::Place) {}
        },
        device_type: tag.clone(),
        layout: quote!(
            const IS_CHECKED: bool = true;
        ),
        assertions: TokenStream::new(),
    };
    if !has_data {
        return Ok(plain);
    }

    let (mut payloads, mut layouts, mut arms, mut all) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (variant, name) in data.variants.iter().zip(&names) {
        let (ident, fields) = (
            &variant.ident,
            fields::list(item, &variant.fields, Role::Value, errors),
        );
        let (members, names) = (
            fields.iter().map(|field| &field.member),
            fields.iter().map(|field| &field.name),
        );
        let types: Vec<_> = fields.iter().map(|field| field.ty.clone()).collect();
        let bindings: Vec<_> = (0..fields.len())
            .map(|index| format_ident!("__field{index}"))
            .collect();
        if !fields.is_empty() {
            payloads.push(quote!((#name, ::std::vec![#((#names, <#types as #private::SymbolType>::device_type())),*])));
            layouts.push(quote!(&[#(#private::FieldLayout::of::<#types>()),*]));
        }
        arms.push(quote!(Self::#ident { #(#members: #bindings),* } => {
            #private::write_value(&(__Tag::#ident as #integer), __out);
            #(#private::write_field(self, #bindings, __out);)*
        }));
        all.extend(types);
    }
    let whole = replace_self(quote!(Self), item);
    Ok(Definition {
        device_type: quote! {
            #private::Enum::with_data(__ORIGIN, __names, #tag, ::std::vec![#(#payloads),*], ::core::mem::align_of::<Self>())
        },
        layout: quote! {
            const ALIGN_BYTES: usize =
                #private::most(&[::core::mem::align_of::<Self>() #(, <#all as #private::DeviceType>::ALIGN_BYTES)*]);
            const HAS_PADDING: bool = true;
            const IS_CHECKED: bool = true;

            fn write_fields(&self, __out: &mut [u8]) {
                match self { #(#arms)* }
            }
        },
        assertions: quote! {
            ::core::assert!(
                #private::variants_agree::<#whole, #integer>(&[#(#layouts),*]),
                "the device aligns one of the fields more strictly than Rust does; give it one of the library's vector types"
            );
        },
        ..plain
    })
}
