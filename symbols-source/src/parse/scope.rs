//! C's block scopes, for ordinary identifiers and for tags (C99 6.2.1).
//!
//! Each name has one current binding. Declaring a name logs the binding that it hides, and leaving a scope undoes
//! the log, so a look-up costs the same at any depth.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Target;
use crate::Device;
use crate::builtins::builtin_type;
use crate::layout::{Qualified, Scalar, Struct, Type};
use crate::names::{Name, Names};

#[derive(Clone)]
pub enum Binding {
    Value(Target),
    Typedef(Qualified),
    HostType(usize, Arc<Struct>),
}

#[derive(Clone)]
pub enum Tag {
    Source(Type),
    Host(usize, Arc<Struct>),
}

struct Namespace<T> {
    /// By [`Name::index`], with the depth of the declaring scope.
    current: Vec<Option<(T, usize)>>,
    hidden: Vec<(Name, Option<(T, usize)>)>,
}

impl<T> Namespace<T> {
    fn declare(&mut self, name: Name, meaning: T, depth: usize) {
        self.hidden.push((name, self.current[name.index()].replace((meaning, depth))));
    }

    fn unwind(&mut self, length: usize) {
        for (name, previous) in self.hidden.drain(length..).rev() {
            self.current[name.index()] = previous;
        }
    }
}

pub struct Scopes {
    ordinary: Namespace<Binding>,
    tags: Namespace<Tag>,
    /// The ordinary identifiers that Rust and the file scope declare.
    outermost: FxHashMap<Name, Binding>,
    /// The lengths of both logs when each open scope began.
    marks: Vec<(usize, usize)>,
}

impl Scopes {
    pub fn new(names: &Names, device: &Device) -> Self {
        let signed = if device.pointer_size_bytes == 4 { Scalar::Int } else { Scalar::Long };
        let builtin = |word| match word {
            "size_t" | "uintptr_t" => Some(Type::Scalar(signed.unsigned())),
            "ptrdiff_t" | "intptr_t" => Some(Type::Scalar(signed)),
            _ => builtin_type(word),
        };
        let current = names.words().map(|word| Some((Binding::Typedef(builtin(word)?.into()), 0))).collect();
        Self {
            ordinary: Namespace { current, hidden: Vec::new() },
            tags: Namespace { current: vec![None; names.words().len()], hidden: Vec::new() },
            outermost: FxHashMap::default(),
            marks: Vec::new(),
        }
    }

    /// 1 at file scope. Built-in types and Rust's names are at 0.
    pub fn depth(&self) -> usize {
        self.marks.len()
    }

    /// Opens a scope, and returns the depth to go back to.
    pub fn push(&mut self) -> usize {
        self.marks.push((self.ordinary.hidden.len(), self.tags.hidden.len()));
        self.marks.len() - 1
    }

    pub fn pop_to(&mut self, depth: usize) {
        if let Some(&(ordinary, tags)) = self.marks.get(depth) {
            self.ordinary.unwind(ordinary);
            self.tags.unwind(tags);
            self.marks.truncate(depth);
        }
    }

    pub fn declare(&mut self, name: Name, binding: Binding) {
        if self.depth() <= 1 {
            self.outermost.insert(name, binding.clone());
        }
        self.ordinary.declare(name, binding, self.marks.len());
    }

    pub fn declare_tag(&mut self, name: Name, tag: Tag) {
        self.tags.declare(name, tag, self.marks.len());
    }

    pub fn lookup(&self, name: Name) -> Option<&Binding> {
        self.ordinary.current.get(name.index())?.as_ref().map(|(binding, _)| binding)
    }

    /// The tag, and whether the innermost scope declared it.
    pub fn lookup_tag(&self, name: Name) -> Option<(&Tag, bool)> {
        self.tags.current.get(name.index())?.as_ref().map(|(tag, depth)| (tag, *depth == self.depth()))
    }

    /// What `name` means at file scope or outside it, whatever hides it here.
    pub fn lookup_outermost(&self, name: Name) -> Option<&Binding> {
        self.outermost.get(&name)
    }

    /// The ordinary identifiers that the innermost scope declares.
    pub fn innermost(&self) -> Vec<(Name, Binding)> {
        let declared = &self.ordinary.hidden[self.marks.last().map_or(0, |mark| mark.0)..];
        declared.iter().filter_map(|&(name, _)| Some((name, self.lookup(name)?.clone()))).collect()
    }
}
