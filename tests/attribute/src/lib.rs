//! Rust's own harness cannot skip a test at run time. With `#[macro_use] extern crate test_attribute;` at the root of
//! an executable, every `#[test]` in it goes to `support::harness`, which can.

use proc_macro::TokenStream;
use quote::quote;
use syn::{ItemFn, Meta, parse_macro_input};

/// Registers a function as a test. It understands `#[ignore = "reason"]`.
#[proc_macro_attribute]
pub fn test(_: TokenStream, item: TokenStream) -> TokenStream {
    let mut function = parse_macro_input!(item as ItemFn);
    let mut ignored_because = quote!(None);
    for attribute in function
        .attrs
        .extract_if(.., |attribute| attribute.path().is_ident("ignore"))
    {
        let Meta::NameValue(syn::MetaNameValue { value, .. }) = &attribute.meta else {
            return syn::Error::new_spanned(attribute, "say why: `#[ignore = \"...\"]`")
                .into_compile_error()
                .into();
        };
        ignored_because = quote!(Some(#value));
    }
    let name = &function.sig.ident;
    quote! {
        #function

        const _: () = {
            #[::support::harness::linkme::distributed_slice(::support::harness::TESTS)]
            #[linkme(crate = ::support::harness::linkme)]
            static __TEST: ::support::harness::Test = ::support::harness::Test {
                name: concat!(module_path!(), "::", stringify!(#name)),
                ignored_because: #ignored_because,
                run: #name,
            };
        };
    }
    .into()
}
