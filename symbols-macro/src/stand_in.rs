//! What a macro emits for an item that it refuses, so that uses of the item add no errors.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Ident, Visibility, parse_quote};

use crate::generated::private;

/// The first error is made the length of an array type. rustc reports nothing more about a value of such a type.
pub fn symbol(vis: &Visibility, ident: &Ident, error: syn::Error) -> TokenStream {
    let mut errors = error.into_iter().map(syn::Error::into_compile_error);
    let first = errors.next();
    quote! {
        #[allow(non_upper_case_globals)]
        #vis static #ident: [(); #first] = ::core::unreachable!();
        #(#errors)*
    }
}

pub fn device_type(item: &DeriveInput, error: syn::Error) -> TokenStream {
    let errors = error.into_compile_error();
    let private = private();
    let ident = &item.ident;
    let mut generics = item.generics.clone();
    // Without `for`, a bound that does not hold is an error of its own.
    generics.make_where_clause().predicates.push(parse_quote! {
        for<'__a> Self: ::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync + 'static
    });
    let (parameters, arguments, bounds) = generics.split_for_impl();
    quote! {
        impl #parameters #private::SymbolType for #ident #arguments #bounds {
            type Fields = ();

            fn fields(_: &#private::Place) {}

            fn device_type() -> #private::Type {
                ::core::unreachable!()
            }
        }

        impl #parameters #private::Plain for #ident #arguments #bounds {
            type Element = Self;
        }

        // SAFETY: the crate does not compile.
        unsafe impl #parameters #private::DeviceType for #ident #arguments #bounds {}

        #errors
    }
}
