//! C's block scopes, for ordinary identifiers and for tags (C99 6.2.1).
//!
//! Each name has one current binding. Declaring a name logs the binding that it hides, and leaving a scope undoes
//! the log, so a look-up costs the same at any depth.

use rustc_hash::FxHashMap;

use crate::syntax::{Declarator, Enumerator, Family, Id, Shadow, Shadowed, TypeId, Variable};
use crate::text::names::{Name, Names};

#[derive(Clone, Copy)]
pub enum Binding {
    Typedef(TypeId),
    /// One of Rust's structs, by its position among them.
    HostType(usize),
    /// One of the catalog's symbols.
    Symbol(usize),
    Variable(Id<Variable>, Id<Declarator>),
    Function(Id<Family>),
    Enumerator(Id<Enumerator>),
}

#[derive(Clone, Copy)]
pub enum Tag {
    Source(TypeId),
    /// One of Rust's structs, by its position among them.
    Host(usize),
}

/// A meaning, with the depth of the scope that declared it.
type Entry<T> = Option<(T, usize)>;

struct Namespace<T> {
    /// What each word means now, by [`Name::index`].
    current: Vec<Entry<T>>,
    /// The log: for each declaration in an open scope, its name and what that meant before.
    hidden: Vec<(Name, Entry<T>)>,
}

impl<T: Copy> Namespace<T> {
    fn new(names: &Names) -> Self {
        Self {
            current: vec![None; names.words().len()],
            hidden: Vec::new(),
        }
    }

    fn declare(&mut self, name: Name, meaning: T, depth: usize) {
        let previous = self.current[name.index()].replace((meaning, depth));
        self.hidden.push((name, previous));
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
    /// The names of types that blocks have hidden, since this was last emptied.
    pub shadows: Vec<Shadow>,
}

impl Scopes {
    /// The depth of the file scope. Built-in types and Rust's names are outside it.
    pub const FILE: usize = 1;

    pub fn new(names: &Names) -> Self {
        let ordinary = Namespace::new(names);
        let tags = Namespace::new(names);
        Self {
            ordinary,
            tags,
            outermost: FxHashMap::default(),
            marks: Vec::new(),
            shadows: Vec::new(),
        }
    }

    pub fn depth(&self) -> usize {
        self.marks.len()
    }

    pub fn is_at_file_scope(&self) -> bool {
        self.depth() == Self::FILE
    }

    /// Opens a scope, and returns the depth to go back to.
    pub fn push(&mut self) -> usize {
        self.marks
            .push((self.ordinary.hidden.len(), self.tags.hidden.len()));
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
        if self.depth() <= Self::FILE {
            self.outermost.insert(name, binding);
        }
        if let Some((Binding::Typedef(ty), depth)) = self.lookup(name) {
            self.hide(name, Shadowed::Typedef(ty), depth);
        }
        self.ordinary.declare(name, binding, self.marks.len());
    }

    /// Takes away a meaning from outside the file scope, before that has begun.
    pub fn forget(&mut self, name: Name) {
        self.outermost.remove(&name);
        self.ordinary.current[name.index()] = None;
    }

    pub fn declare_tag(&mut self, name: Name, tag: Tag) {
        match self.lookup_tag(name) {
            Some((Tag::Source(ty), depth)) => self.hide(name, Shadowed::Tag(ty), depth),
            Some((Tag::Host(_), depth)) => self.hide(name, Shadowed::HostTag, depth),
            None => {}
        }
        self.tags.declare(name, tag, self.marks.len());
    }

    /// Notes that a block hides the name of a type. `depth` is that of the declaration that is being hidden.
    fn hide(&mut self, name: Name, what: Shadowed, depth: usize) {
        if self.depth() > depth.max(Self::FILE) {
            self.shadows.push(Shadow {
                name,
                what,
                is_at_file_scope: depth <= Self::FILE,
            });
        }
    }

    #[inline]
    pub fn lookup(&self, name: Name) -> Entry<Binding> {
        *self.ordinary.current.get(name.index())?
    }

    pub fn lookup_tag(&self, name: Name) -> Entry<Tag> {
        *self.tags.current.get(name.index())?
    }

    /// What `name` means at file scope or outside it, whatever hides it here.
    pub fn lookup_outermost(&self, name: Name) -> Option<Binding> {
        self.outermost.get(&name).copied()
    }

    /// The ordinary identifiers that the innermost scope declares.
    pub fn innermost(&self) -> Vec<(Name, Binding)> {
        let first = self.marks.last().map_or(0, |&(ordinary, _)| ordinary);
        self.ordinary.hidden[first..]
            .iter()
            .filter_map(|&(name, _)| Some((name, self.lookup(name)?.0)))
            .collect()
    }
}
