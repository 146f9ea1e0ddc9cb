//! Finds the files that a macro's arguments name.

use std::path::PathBuf;

/// The directory of the source file that `literal` is in, and the package's root.
pub fn search_dirs(literal: &syn::LitStr) -> Vec<PathBuf> {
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
pub fn resolve_path(literal: &syn::LitStr) -> syn::Result<PathBuf> {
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
