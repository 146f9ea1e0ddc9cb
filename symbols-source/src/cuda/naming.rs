//! Gives C++'s names identifiers in OpenCL C.
//!
//! A name such as `a::f<int>` is no identifier, and one such as `local` is reserved. These are mangled, in a way that
//! [`as_written`](crate::text::names::as_written) can undo for messages and for the host.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use crate::builtins::{reserved, reserved_for_members};
use crate::text::names::UNIT_PREFIX;

/// Mangles any text to an identifier. `tag` tells apart identifiers that stand for the same text.
pub fn encoded(tag: &str, text: &str) -> String {
    let mut name = format!("{UNIT_PREFIX}c{tag}_");
    for character in text.chars() {
        match character {
            'a'..='z' | 'A'..='Z' | '0'..='9' | '_' => name.push(character),
            _ => _ = write!(name, "{UNIT_PREFIX}x{:x}_", u32::from(character)),
        }
    }
    name
}

/// The identifier of a data member or a label, which only needs mangling if it is reserved.
pub fn member(name: &str) -> String {
    if reserved_for_members(name).is_some() {
        encoded("", name)
    } else {
        name.to_owned()
    }
}

/// The identifiers of one scope.
#[derive(Default)]
pub struct Identifiers(FxHashSet<String>);

impl Identifiers {
    /// Gives out a new identifier. That is `wanted` itself if `may_be_plain`, unless it is reserved or taken.
    pub fn fresh(&mut self, wanted: &str, may_be_plain: bool) -> String {
        let first = if may_be_plain {
            self.next(wanted)
        } else {
            encoded("", wanted)
        };
        let name = if self.0.contains(&first) {
            encoded(&self.0.len().to_string(), wanted)
        } else {
            first
        };
        self.0.insert(name.clone());
        name
    }

    /// The identifier that [`fresh`](Self::fresh) would give out, provided that it is not taken yet.
    pub fn next(&self, wanted: &str) -> String {
        if reserved(wanted).is_none() && wanted != "main" {
            wanted.to_owned()
        } else {
            encoded("", wanted)
        }
    }

    /// Gives out a new mangled identifier, which has this tag unless that one is taken.
    pub fn tagged(&mut self, tag: &str, wanted: &str) -> String {
        let name = encoded(tag, wanted);
        if self.0.insert(name.clone()) {
            name
        } else {
            self.fresh(wanted, false)
        }
    }

    /// Gives out an identifier for a local variable. If it is mangled, it differs from all those of the file scope.
    pub fn local(&mut self, wanted: &str, may_be_plain: bool) -> String {
        let is_plain = may_be_plain && reserved(wanted).is_none() && !self.0.contains(wanted);
        let name = if is_plain {
            wanted.to_owned()
        } else {
            encoded(&format!("l{}", self.0.len()), wanted)
        };
        self.0.insert(name.clone());
        name
    }
}
