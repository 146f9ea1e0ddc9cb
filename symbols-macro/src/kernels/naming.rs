//! Rust identifiers for OpenCL C's names.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span};

/// The name itself, or its raw form if it is a keyword. One that has no raw form gets a trailing `_`.
pub fn ident(name: &str) -> Ident {
    let name = legal(name);
    // syn does not know the keyword of the 2024 edition.
    let is_plain = name != "gen" && syn::parse_str::<Ident>(&name).is_ok();
    if is_plain {
        Ident::new(&name, Span::call_site())
    } else {
        Ident::new_raw(&name, Span::call_site())
    }
}

/// An identifier for each name, none of them in `taken`. Names that are free keep their spelling, the earlier first;
/// the others get trailing `_`s.
pub fn distinct(names: impl Iterator<Item = String>, taken: &mut BTreeSet<String>) -> Vec<Ident> {
    let claims: Vec<_> = names
        .map(|name| {
            (
                legal(&name) == name && taken.insert(name.clone()),
                legal(&name),
            )
        })
        .collect();
    let settle = |(is_claimed, mut name): (bool, String)| {
        while !is_claimed && !taken.insert(name.clone()) {
            name.push('_');
        }
        ident(&name)
    };
    claims.into_iter().map(settle).collect()
}

fn legal(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_alphabetic() && !c.is_ascii_digit(), "_");
    if matches!(&*name, "_" | "self" | "Self" | "super" | "crate") {
        name + "_"
    } else {
        name
    }
}
