//! `shared_library!`, with which the command `symbols` embeds the layer.
//!
//! Cargo builds a dependency's `cdylib` beside its `rlib`, but on stable Rust it tells nobody where. The compiler's own
//! arguments have the path of the `rlib`.

use std::path::Path;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// The bytes of the shared library of the dependency `name`.
pub fn expand(name: &Ident) -> TokenStream {
    let start = format!("{name}=");
    let mut arguments = std::env::args_os().filter_map(|it| it.into_string().ok());
    let path = arguments.find_map(|it| it.strip_prefix(&start).map(str::to_owned));
    match path.as_deref().map(Path::new) {
        Some(rlib) if rlib.extension().is_some_and(|it| it == "rlib") => {
            let library = rlib.with_extension("so").to_string_lossy().into_owned();
            quote!(::core::include_bytes!(#library))
        }
        // `cargo check` builds only metadata, and makes no executable.
        Some(_) => quote!(&[]),
        None => {
            let message = format!("the compiler's arguments do not name the crate `{name}`");
            quote!(::core::compile_error!(#message))
        }
    }
}
