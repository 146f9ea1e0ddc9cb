//! The macros of `symbols-runtime`, which re-exports and documents them.

mod check;
mod device_state;
mod device_type;
mod enumeration;
mod fields;
mod initial;
mod kernels;
mod shared_library;
mod stand_in;
mod symbol;

use std::path::PathBuf;

use proc_macro::TokenStream;
use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::TokenTree;
use quote::{format_ident, quote};
use syn::spanned::Spanned;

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

/// The directory of the source file that `literal` is in, and the package's root.
fn search_dirs(literal: &syn::LitStr) -> Vec<PathBuf> {
    let beside = literal
        .span()
        .unwrap()
        .local_file()
        .and_then(|file| file.parent().map(PathBuf::from));
    beside
        .into_iter()
        .chain(std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from))
        .collect()
}

/// Finds a file beside the source file that names it, as `include_bytes!` does, or else from the package's root.
fn resolve_path(literal: &syn::LitStr) -> syn::Result<PathBuf> {
    let found = search_dirs(literal)
        .into_iter()
        .map(|dir| dir.join(literal.value()))
        .find(|path| path.is_file());
    let message = || {
        format!(
            "cannot find the file `{}`, beside this source file or from the package's root",
            literal.value()
        )
    };
    found
        .and_then(|path| std::path::absolute(path).ok())
        .ok_or_else(|| syn::Error::new(literal.span(), message()))
}

/// The one module that generated code names, under whatever the user calls the dependency.
fn private() -> proc_macro2::TokenStream {
    let name = match crate_name("symbols-runtime") {
        Ok(FoundCrate::Name(name)) => format_ident!("{name}"),
        Ok(FoundCrate::Itself) | Err(_) => format_ident!("symbols_runtime"),
    };
    quote!(::#name::__private)
}

/// Tells the crate that is being compiled from all others in the executable, and starts with its name and a space. A
/// package's library and its program can have the same name.
fn home() -> String {
    ["CARGO_CRATE_NAME", "CARGO_PKG_VERSION", "CARGO_BIN_NAME"]
        .map(|name| std::env::var(name).unwrap_or_default())
        .join(" ")
}

/// Locates generated code at `ty`, so that a trait that the type lacks is reported there and not at the attribute.
fn located_at(ty: &impl Spanned, code: proc_macro2::TokenStream) -> proc_macro2::TokenStream {
    let locate = |mut token: TokenTree| {
        token.set_span(token.span().located_at(ty.span()));
        token
    };
    code.into_iter().map(locate).collect()
}

/// Gathers errors, so that one compilation shows them all.
#[derive(Default)]
struct Errors(Option<syn::Error>);

impl Errors {
    fn push(&mut self, tokens: impl quote::ToTokens, message: impl std::fmt::Display) {
        self.add(syn::Error::new_spanned(tokens, message));
    }

    fn add(&mut self, error: syn::Error) {
        match &mut self.0 {
            Some(first) => first.combine(error),
            None => self.0 = Some(error),
        }
    }

    fn finish(self) -> syn::Result<()> {
        self.0.map_or(Ok(()), Err)
    }
}
