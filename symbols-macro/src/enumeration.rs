//! `#[derive(DeviceType)]` for an enum.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use symbols_source::layout::Scalar;
use syn::ext::IdentExt;
use syn::{DataEnum, DeriveInput, Ident};

use crate::check::Role;
use crate::definition::Definition;
use crate::errors::Errors;
use crate::fields::{self, replace_self};

/// `hints` are the words of the enum's `repr`.
pub fn define(
    item: &DeriveInput,
    data: &DataEnum,
    hints: &[String],
    private: &TokenStream,
    errors: &mut Errors,
) -> syn::Result<Definition> {
    let scalar =
        tag_scalar(data, hints).map_err(|message| syn::Error::new_spanned(&item.ident, message))?;
    check_names(item, data, errors);
    let integer = format_ident!("{}", scalar.rust_name());
    let plain = define_tag(item, data, scalar, private);
    if !has_data(data) {
        return Ok(plain);
    }
    Ok(add_data(item, data, plain, &integer, private, errors))
}

fn has_data(data: &DataEnum) -> bool {
    data.variants.iter().any(|it| !it.fields.is_empty())
}

/// The integer type of the tag, or else what is wrong with the enum's `repr`.
fn tag_scalar(data: &DataEnum, hints: &[String]) -> Result<Scalar, &'static str> {
    if data.variants.is_empty() {
        return Err("an enum with no variants has no value to store; add one");
    }
    let has = |word: &str| hints.iter().any(|hint| hint == word);
    let has_data = has_data(data);
    let integer = Scalar::ALL
        .into_iter()
        .find(|scalar| scalar.is_integer() && has(scalar.rust_name()));
    match integer {
        Some(_) if !has_data && has("align") => {
            Err("an enum with no data is a plain integer; remove `align`")
        }
        Some(scalar) if has("C") || !has_data => Ok(scalar),
        _ if has_data => {
            Err("add `#[repr(C, u32)]` to this enum, so that Rust lays it out as a tag and a union")
        }
        _ => Err("add `#[repr(u32)]` or another integer of a fixed size to this enum"),
    }
}

/// In kernels each variant is a constant `Enum_Variant`, and one with data is also a member beside `tag`. Neither name
/// may be reserved.
fn check_names(item: &DeriveInput, data: &DataEnum, errors: &mut Errors) {
    for variant in &data.variants {
        let name = variant.ident.unraw().to_string();
        let constant = format!("{}_{name}", item.ident.unraw());
        let mut refuse = |name: &str, reason: &str| {
            errors.push(
                &variant.ident,
                format!("`{name}` is {reason}; rename the variant"),
            );
        };
        if let Some(reason) = symbols_source::reserved(&constant) {
            refuse(&constant, reason);
        } else if !variant.fields.is_empty() {
            if let Some(reason) = symbols_source::reserved_for_members(&name) {
                refuse(&name, reason);
            } else if name == "tag" {
                refuse(&name, "the name of the tag");
            }
        }
    }
}

/// The definition of the tag alone, which is all of an enum that has no data.
///
/// An enum with data cannot be cast to an integer, so the values come from `__Tag`, which has the same variants without
/// their data.
fn define_tag(
    item: &DeriveInput,
    data: &DataEnum,
    scalar: Scalar,
    private: &TokenStream,
) -> Definition {
    let name = item.ident.unraw().to_string();
    let integer = format_ident!("{}", scalar.rust_name());
    let scalar = format_ident!("{}", format!("{scalar:?}"));
    let idents: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let names = idents.iter().map(|ident| ident.unraw().to_string());
    let values = data.variants.iter().map(|variant| {
        let (_, value) = variant.discriminant.as_ref()?;
        Some(replace_self(quote!(= #value), item))
    });
    let tag = quote! {
        #private::Enum::from_rust(__ORIGIN, #name, #private::Scalar::#scalar, ::std::vec![#((#names, __Tag::#idents as i128)),*])
    };
    Definition {
        items: quote! {
            #[repr(#integer)]
            #[allow(non_camel_case_types, clippy::all, clippy::pedantic)]
            enum __Tag { #(#idents #values),* }
        },
        handles: quote! {
            type Fields = ();

            fn fields(_: &#private::Place) {}
        },
        device_type: tag,
        layout: quote!(
            const IS_CHECKED: bool = true;
        ),
        assertions: TokenStream::new(),
    }
}

/// Extends the definition of the tag with the union of the variants' data. `integer` is the tag's type.
fn add_data(
    item: &DeriveInput,
    data: &DataEnum,
    plain: Definition,
    integer: &Ident,
    private: &TokenStream,
    errors: &mut Errors,
) -> Definition {
    let mut payloads = Vec::new();
    let mut layouts = Vec::new();
    let mut arms = Vec::new();
    let mut all_types = Vec::new();
    for variant in &data.variants {
        let ident = &variant.ident;
        let name = ident.unraw().to_string();
        let fields = fields::list(item, &variant.fields, Role::Value, errors);
        let members = fields.iter().map(|field| &field.member);
        let names = fields.iter().map(|field| &field.name);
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
        all_types.extend(types);
    }
    let tag = &plain.device_type;
    let whole = replace_self(quote!(Self), item);
    Definition {
        device_type: quote! {
            #private::Enum::with_data(__ORIGIN, __names, #tag, ::std::vec![#(#payloads),*], ::core::mem::align_of::<Self>())
        },
        layout: quote! {
            const ALIGN_BYTES: usize =
                #private::most(&[::core::mem::align_of::<Self>() #(, <#all_types as #private::DeviceType>::ALIGN_BYTES)*]);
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
    }
}
