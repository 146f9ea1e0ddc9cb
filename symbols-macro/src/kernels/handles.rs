//! The handles of the source's symbols. Each is a field, but for an image's, which is a method that is generic over its pixels.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;
use symbols_source::ahead::Handle;
use syn::Visibility;

use super::naming::{distinct, short_names};
use super::parameter::image_type;
use super::types::Spelling;
use crate::generated::private;

#[derive(Default)]
pub struct Handles {
    pub fields: TokenStream,
    /// The fields' initialisers in a struct literal, which can use `__typed`.
    pub values: TokenStream,
    pub methods: TokenStream,
}

/// Generates a handle for each symbol. `methods` has the names that the struct's methods have taken so far.
pub fn all(
    symbols: &[(String, Handle)],
    spelling: &Spelling,
    vis: &Visibility,
    methods: &mut BTreeSet<String>,
) -> Handles {
    let private = private();
    let names: Vec<_> = symbols.iter().map(|(name, _)| name).collect();
    let idents = short_names(&names, &mut ["__typed".to_owned()].into());
    let mut all = Handles::default();
    for ((name, handle), ident) in symbols.iter().zip(idents) {
        let doc = format!("The symbol `{name}`.");
        let ty = match handle {
            Handle::Value(shape) => spelling.of(shape),
            Handle::Bytes => quote!([::core::primitive::u8]),
            Handle::Buffer(shape) => {
                let element = spelling.of(shape);
                quote!(#private::Buffer<#element>)
            }
            Handle::Sampler => quote!(#private::Sampler),
            Handle::Image(dimensions) => {
                let image = image_type(*dimensions, &quote!(__P));
                let plain = syn::ext::IdentExt::unraw(&ident).to_string();
                let ident = &distinct([plain].into_iter(), methods)[0];
                all.methods.extend(quote! {
                    #[doc = #doc]
                    #vis fn #ident<__P: #private::Pixel>(&self) -> #private::Result<#private::Symbol<#image>> {
                        self.__typed.program().symbol(#name)
                    }
                });
                continue;
            }
        };
        all.fields
            .extend(quote!(#[doc = #doc] #vis #ident: #private::Symbol<#ty>,));
        all.values.extend(quote!(#ident: __typed.symbol(#name)?,));
    }
    all
}
