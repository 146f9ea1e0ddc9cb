//! `#[derive(DeviceState)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::check::Role;
use crate::errors::Errors;
use crate::fields::{self, Field};
use crate::generated::private;

pub fn expand(item: &DeriveInput) -> syn::Result<TokenStream> {
    let mut errors = Errors::default();
    let fields = fields::parse(item, "DeviceState", Role::StateField, &mut errors)?;
    if !item.generics.params.is_empty() {
        errors.push(
            &item.generics,
            "program state cannot be generic; write one struct for each use",
        );
    }
    errors.finish()?;

    let private = private();
    let ident = &item.ident;
    let name = ident.to_string();
    let handles = fields::handles(item, &item.generics, &fields, &private);
    let members: Vec<_> = fields.iter().map(|field| &field.member).collect();
    let names: Vec<_> = fields.iter().map(|field| &field.name).collect();
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
    let parts_before = |index: usize| {
        let earlier = &types[..index];
        quote!(0 #(+ <#earlier as #private::SymbolType>::PARTS)*)
    };
    let all_parts = parts_before(types.len());
    let mut places = Vec::new();
    for (index, Field { ty, name, .. }) in fields.iter().enumerate() {
        let first_part = parts_before(index);
        places.push(quote!(__place.state_field::<#ty>(#name, #first_part)));
    }
    Ok(quote! {
        const _: () = {
            #handles

            impl #private::SymbolType for #ident {
                type Fields = __Fields;
                const PARTS: usize = #all_parts;

                fn fields(__place: &#private::Place) -> __Fields {
                    __Fields { #(#members: #places),* }
                }

                fn device_type() -> #private::Type {
                    #private::Type::Opaque(#name.into())
                }

                fn parts() -> ::std::vec::Vec<#private::Part> {
                    #private::Part::of_fields([#((#names, <#types as #private::SymbolType>::parts())),*])
                }
            }

            impl #private::Settable for #ident {
                fn check(&self, __stream: &#private::Stream, __place: &#private::Place) -> #private::Result<()> {
                    #(#private::Settable::check(&self.#members, __stream, #private::AnySymbol::any_place(&#places))?;)*
                    ::core::result::Result::Ok(())
                }

                fn set(&self, __stream: &#private::Stream, __place: &#private::Place) -> #private::Result<()> {
                    #private::Settable::check(self, __stream, __place)?;
                    __stream.atomically(|| {
                        #(__stream.memcpy_to_symbol(&#places, &self.#members)?;)*
                        ::core::result::Result::Ok(())
                    })
                }
            }
        };
    })
}
