//! Rust identifiers for OpenCL C's names.

use std::collections::{BTreeMap, BTreeSet};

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
    // Every free name is claimed before any other is changed, so that a changed one cannot take its spelling.
    let mut claims = Vec::new();
    for name in names {
        let spelling = legal(&name);
        let is_claimed = spelling == name && taken.insert(name);
        claims.push((spelling, is_claimed));
    }
    let mut idents = Vec::new();
    for (mut spelling, is_claimed) in claims {
        while !is_claimed && !taken.insert(spelling.clone()) {
            spelling.push('_');
        }
        idents.push(ident(&spelling));
    }
    idents
}

/// Changes a name so that it can be an identifier, at least a raw one.
fn legal(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_alphabetic() && !c.is_ascii_digit(), "_");
    if matches!(&*name, "_" | "self" | "Self" | "super" | "crate") {
        name + "_"
    } else {
        name
    }
}

/// Like [`distinct`], for names with namespaces and arguments: `Row_float_4` for `app::Row<float, 4>`. A name keeps its
/// namespaces only if another would have the same identifier.
pub fn short_names(names: &[&String], taken: &mut BTreeSet<String>) -> Vec<Ident> {
    let short: Vec<_> = names.iter().map(|name| words(name, false)).collect();
    let mut counts = BTreeMap::<&str, usize>::new();
    for name in &short {
        *counts.entry(name).or_default() += 1;
    }
    let choose = |(name, short): (&&String, &String)| match counts[short.as_str()] {
        1 => short.clone(),
        _ => words(name, true),
    };
    distinct(names.iter().zip(&short).map(choose), taken)
}

/// The words of a name, joined by `_`. Those in front of a `::` are left out unless it `is_qualified`.
fn words(name: &str, is_qualified: bool) -> String {
    let name = name.replace('*', " ptr").replace('-', "minus ");
    let is_separator = |it: char| !it.is_alphanumeric() && it != '_';
    let parts = name.split_inclusive(is_separator);
    let kept = parts.filter(|part| is_qualified || !part.ends_with(':'));
    let words = kept.map(|part| part.trim_end_matches(is_separator));
    Vec::from_iter(words.filter(|word| !word.is_empty())).join("_")
}
