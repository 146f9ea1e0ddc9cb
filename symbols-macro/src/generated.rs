//! What the code that the macros generate has in common.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::spanned::Spanned;

/// The one module that generated code names, under whatever the user calls the dependency.
pub fn private() -> TokenStream {
    let name = match crate_name("symbols-runtime") {
        Ok(FoundCrate::Name(name)) => format_ident!("{name}"),
        Ok(FoundCrate::Itself) | Err(_) => format_ident!("symbols_runtime"),
    };
    quote!(::#name::__private)
}

/// A text that tells the crate being compiled from all others in the executable. It starts with the crate's name and a
/// space. The name alone is not enough, since a package's library and its program can have the same name.
pub fn home() -> String {
    ["CARGO_CRATE_NAME", "CARGO_PKG_VERSION", "CARGO_BIN_NAME"]
        .map(|name| std::env::var(name).unwrap_or_default())
        .join(" ")
}

/// Locates generated code at `ty`, so that a trait that the type lacks is reported there and not at the attribute.
pub fn located_at(ty: &impl Spanned, code: TokenStream) -> TokenStream {
    let locate = |mut token: TokenTree| {
        token.set_span(token.span().located_at(ty.span()));
        token
    };
    code.into_iter().map(locate).collect()
}
