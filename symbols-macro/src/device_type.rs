//! `#[derive(DeviceType)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{DeriveInput, LitInt, Meta, Token};

use crate::check::Role;
use crate::fields::{self, Field};
use crate::{Errors, located_at, private};

/// OpenCL promises no more than this for the start of a buffer.
const MOST_ALIGN_BYTES: usize = 128;

pub fn expand(item: &DeriveInput) -> syn::Result<TokenStream> {
    let mut errors = Errors::default();
    let fields = fields::parse(item, "DeviceType", Role::Value, &mut errors)?;
    check_repr(item, &mut errors)?;
    let (ident, name) = (&item.ident, item.ident.unraw().to_string());
    if let Some(reason) = symbols_source::reserved(&name) {
        errors.push(ident, format!("`{name}` is {reason}; give the struct another name"));
    }
    errors.finish()?;

    let private = private();
    let handles = fields::handles(item, &fields, &private);
    let members: Vec<_> = fields.iter().map(|field| &field.member).collect();
    let names: Vec<_> = fields.iter().map(|field| &field.name).collect();
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
    let field_handles = fields.iter().map(|Field { member, name, ty, .. }| {
        located_at(ty, quote!(#member: __place.field(#name, ::core::mem::offset_of!(Self, #member))))
    });
    let alignments = fields.iter().map(|Field { member, name, ty, .. }| {
        let message =
            format!("the device would put `{name}` at a different offset; order the fields from largest to smallest");
        let align_bytes = quote!(<#ty as #private::DeviceType>::ALIGN_BYTES);
        // With `%`, clippy would refuse the user's crate for each one-byte field.
        let holds = quote!(::core::mem::offset_of!(#ident, #member).is_multiple_of(#align_bytes));
        quote_spanned!(ty.span()=> ::core::assert!(#holds, #message);)
    });
    Ok(quote! {
        const _: () = {
            #handles

            impl #private::SymbolType for #ident {
                type Fields = __Fields;

                fn fields(__place: &#private::Place) -> __Fields {
                    __Fields { #(#field_handles),* }
                }

                fn device_type() -> #private::Type {
                    #private::Struct::from_rust(
                        ::core::concat!(::core::module_path!(), "::", #name),
                        #name,
                        ::std::vec![#((#names, <#types as #private::SymbolType>::device_type())),*],
                        ::core::mem::align_of::<Self>(),
                    )
                }
            }

            impl #private::Plain for #ident {
                type Element = Self;
            }

            // SAFETY: the struct is `repr(C)` and its fields are device types, so any bytes are a value of it. It
            // has no padding exactly when no field has any and the fields fill it.
            unsafe impl #private::DeviceType for #ident {
                const ALIGN_BYTES: usize = ::core::mem::align_of::<Self>();
                const HAS_PADDING: bool = #(<#types as #private::DeviceType>::HAS_PADDING ||)*
                    #(::core::mem::size_of::<#types>())+* != ::core::mem::size_of::<Self>();

                fn write_fields(&self, __out: &mut [u8]) {
                    #(#private::write_value::<#types>(&self.#members, &mut __out[::core::mem::offset_of!(Self, #members)..]);)*
                }
            }

            #(#alignments)*

            #[#private::linkme::distributed_slice(#private::DEVICE_TYPES)]
            #[linkme(crate = #private::linkme)]
            static __TYPE: fn() -> #private::Type = <#ident as #private::SymbolType>::device_type;
        };
    })
}

fn check_repr(item: &DeriveInput, errors: &mut Errors) -> syn::Result<()> {
    let mut is_c = false;
    for attribute in item.attrs.iter().filter(|attribute| attribute.path().is_ident("repr")) {
        for hint in attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)? {
            is_c |= hint.path().is_ident("C") || hint.path().is_ident("transparent");
            if hint.path().is_ident("packed") {
                errors.push(&hint, "devices cannot read unaligned fields; remove `packed`, since padding is allowed");
            }
            if hint.path().is_ident("align")
                && hint.require_list()?.parse_args::<LitInt>()?.base10_parse::<usize>()? > MOST_ALIGN_BYTES
            {
                errors.push(
                    &hint,
                    format!("device memory is aligned to at most {MOST_ALIGN_BYTES} bytes; ask for no more"),
                );
            }
        }
    }
    if !is_c {
        errors.push(&item.ident, "add `#[repr(C)]` to this struct, so that Rust lays it out as the device does");
    }
    Ok(())
}
