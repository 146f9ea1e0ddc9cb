//! What linking keeps of a unit's tree: the parts of its file scope, and the names that each declares and needs.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::repairs::Repairs;
use super::shapes::{Definition, Shape};
use crate::preprocess::Directive;
use crate::syntax::{At, Span};
use crate::text::diagnostic::Fault;
use crate::text::names::Name;
use crate::text::sources::{Dialect, Pos};
use crate::text::token::Token;

/// The index of the unit that has the standard library.
pub const LIBRARY: usize = 0;
/// The index of the main source.
pub const MAIN: usize = 1;

/// A name of the file scope. Tags have a namespace of their own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub name: Name,
    pub is_tag: bool,
}

impl Key {
    pub fn tag(name: Name) -> Self {
        Self { name, is_tag: true }
    }

    pub fn ordinary(name: Name) -> Self {
        Self {
            name,
            is_tag: false,
        }
    }
}

/// A token that names something of the file scope.
#[derive(Clone, Copy)]
pub struct Mention {
    pub at: At,
    pub key: Key,
    pub role: Role,
}

/// What a mention does with its name. If a token has several roles, the first in this order counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Declares,
    Calls,
    Uses,
    /// Nothing in the unit declares the name.
    Undeclared,
    /// The name is one of Rust's symbols.
    Rusts,
}

impl Role {
    /// Whether the name means something that the unit does not declare.
    pub fn is_foreign(self) -> bool {
        matches!(self, Self::Undeclared | Self::Rusts)
    }
}

/// A declaration or a function's definition.
pub struct Item {
    pub span: Span,
    /// The specifiers, and then each declarator with its initialiser or its body.
    pub parts: Range<usize>,
    /// The struct, union or enumeration that the specifiers define.
    pub definition: Option<Span>,
    pub is_function: bool,
}

/// The least that linking keeps or drops: an item's specifiers, or one of its declarators.
pub struct Part {
    pub span: Span,
    /// The first part of its item.
    pub specifiers: usize,
}

/// What a unit declares under one key.
#[derive(Default)]
pub struct Entity {
    /// The parts that declare it.
    pub parts: Vec<usize>,
    /// `None` for a type or an enumerator.
    pub object: Option<Object>,
}

/// A variable or a function.
pub struct Object {
    /// Its name in its definition, or else in its first declaration.
    pub at: At,
    pub is_defined: bool,
    pub is_function: bool,
    pub is_static: bool,
    pub is_inline: bool,
    pub is_overloadable: bool,
    pub is_kernel: bool,
    /// Whether the host may ask for it.
    pub is_symbol: bool,
    /// Whether it is declared as one of Rust's symbols.
    pub is_rusts: bool,
    /// `None` if the declaration does not give it all.
    pub shape: Option<Shape>,
    /// What is between the parentheses of its definition.
    pub parameters: Span,
    /// The `)` of each declaration that has no parameters, which in C says nothing of them.
    pub open_lists: Vec<At>,
}

pub struct Unit {
    pub name: String,
    pub dialect: Dialect,
    pub tokens: Vec<Token>,
    pub directives: Vec<Directive>,
    pub items: Vec<Item>,
    pub parts: Vec<Part>,
    /// The mentions, in the order of their tokens.
    pub mentions: Vec<Mention>,
    pub entities: FxHashMap<Key, Entity>,
    pub definitions: Vec<Definition>,
    pub repairs: Repairs,
    /// What no file scope may declare: Rust's types and variants that it uses, and tags that its blocks name early.
    pub reserved_names: Vec<Key>,
}

impl Unit {
    pub fn pos(&self, at: At) -> Pos {
        self.tokens[at as usize].pos
    }

    pub fn fault(&self, at: At, message: impl Into<Box<str>>) -> Fault {
        Fault::new(self.pos(at), message)
    }

    /// The index of the last part that starts at or before a token.
    pub fn part_at(&self, at: At) -> Option<usize> {
        self.parts
            .partition_point(|part| part.span.start <= at)
            .checked_sub(1)
    }

    /// The mentions in the parts that are kept. `is_kept` has an entry for each part.
    pub fn kept_mentions(&self, is_kept: &[bool]) -> impl Iterator<Item = Mention> {
        let kept = self
            .parts
            .iter()
            .zip(is_kept)
            .filter(|(_, is_kept)| **is_kept);
        kept.flat_map(|(part, _)| self.mentions_in(part.span))
    }

    pub fn object(&self, key: Key) -> Option<&Object> {
        self.entities.get(&key)?.object.as_ref()
    }

    pub fn mentions_in(&self, span: Span) -> impl Iterator<Item = Mention> {
        let first = self
            .mentions
            .partition_point(|mention| mention.at < span.start);
        self.mentions[first..]
            .iter()
            .copied()
            .take_while(move |mention| mention.at < span.end)
    }
}
