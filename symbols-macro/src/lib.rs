//! The macros of `symbols-runtime`, which re-exports and documents them.

mod check;
mod definition;
mod device_state;
mod device_type;
mod enumeration;
mod errors;
mod fields;
mod generated;
mod initial;
mod kernels;
mod paths;
mod shared_library;
mod stand_in;
mod symbol;

use proc_macro::TokenStream;

#[allow(missing_docs)]
#[proc_macro_attribute]
pub fn device_symbol(options: TokenStream, item: TokenStream) -> TokenStream {
    symbol::expand(options.into(), item.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

#[allow(missing_docs)]
#[proc_macro_derive(DeviceType)]
pub fn device_type(item: TokenStream) -> TokenStream {
    let item = syn::parse_macro_input!(item);
    device_type::expand(&item)
        .unwrap_or_else(|error| stand_in::device_type(&item, error))
        .into()
}

#[allow(missing_docs)]
#[proc_macro_derive(DeviceState)]
pub fn device_state(item: TokenStream) -> TokenStream {
    device_state::expand(&syn::parse_macro_input!(item))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

#[allow(missing_docs)]
#[proc_macro]
pub fn kernels(input: TokenStream) -> TokenStream {
    syn::parse_macro_input!(input with kernels::expand).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn shared_library(name: TokenStream) -> TokenStream {
    shared_library::expand(&syn::parse_macro_input!(name)).into()
}
