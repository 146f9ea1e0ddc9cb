//! What each name means at the point that the generator has reached.

use std::collections::{BTreeMap, BTreeSet};

/// The names of the symbols. Everything else that a program declares takes one of them too, where it can.
pub const NAMES: [&str; 7] = ["ga", "gb", "gc", "gd", "gk", "grow", "gtable"];

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// A `uint`. Only a symbol is in `global` memory.
    Variable { is_global: bool },
    /// A number that cannot be assigned to: a `constant` symbol, an enumerator or a loop's counter.
    Constant,
    /// Four `uint`s.
    Array { is_writable: bool },
    /// It points to a `uint`.
    Pointer,
    /// A struct with these two members.
    Record([&'static str; 2]),
    /// A name for `uint`.
    Type,
    /// With its index.
    Function(usize),
    /// In scope, but with no value yet: this is its own initialiser.
    Unset,
    /// The function that is being written, since OpenCL C has no recursion.
    Unusable,
}

pub const LOCAL: Meaning = Meaning::Variable { is_global: false };

#[derive(Default)]
struct Scope {
    names: BTreeMap<String, Meaning>,
    tags: BTreeSet<&'static str>,
}

pub struct Scopes(Vec<Scope>);

impl Scopes {
    /// The symbols, and inside them an empty file scope.
    pub fn new() -> Self {
        let meaning = |name| match name {
            "gk" => Meaning::Constant,
            "grow" | "gtable" => Meaning::Array {
                is_writable: name == "grow",
            },
            _ => Meaning::Variable { is_global: true },
        };
        let names = NAMES.map(|name| (name.to_owned(), meaning(name))).into();
        Self(vec![
            Scope {
                names,
                tags: BTreeSet::new(),
            },
            Scope::default(),
        ])
    }

    pub fn push(&mut self) {
        self.0.push(Scope::default());
    }

    pub fn pop(&mut self) {
        self.0.pop();
    }

    pub fn declare(&mut self, name: &str, meaning: Meaning) {
        self.0
            .last_mut()
            .unwrap()
            .names
            .insert(name.to_owned(), meaning);
    }

    /// Returns false if the innermost scope already has the tag.
    pub fn declare_tag(&mut self, tag: &'static str) -> bool {
        self.0.last_mut().unwrap().tags.insert(tag)
    }

    pub fn is_free(&self, name: &str) -> bool {
        !self.0.last().unwrap().names.contains_key(name)
    }

    pub fn visible(&self) -> BTreeMap<String, Meaning> {
        self.0
            .iter()
            .flat_map(|scope| scope.names.clone())
            .collect()
    }
}
