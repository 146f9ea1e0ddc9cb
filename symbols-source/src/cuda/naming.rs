//! OpenCL C's identifiers for C++'s names. `as_written` turns each back, for messages and for the host.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use crate::builtins::{reserved, reserved_for_members};
use crate::names::UNIT_PREFIX;

/// An identifier that stands for any text. `tag` tells it from others that stand for the same.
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
    /// One that has not been given out: `wanted` itself, if it can be and `may_be_plain` agrees.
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

    /// What [`fresh`](Self::fresh) would give, if nothing has that name yet.
    pub fn next(&self, wanted: &str) -> String {
        if reserved(wanted).is_none() && wanted != "main" {
            wanted.to_owned()
        } else {
            encoded("", wanted)
        }
    }

    /// One that has not been given out, with this tag if that is enough.
    pub fn tagged(&mut self, tag: &str, wanted: &str) -> String {
        Some(encoded(tag, wanted))
            .filter(|name| self.0.insert(name.clone()))
            .unwrap_or_else(|| self.fresh(wanted, false))
    }

    /// One for a function's own use, which no name of the file scope can be.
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
