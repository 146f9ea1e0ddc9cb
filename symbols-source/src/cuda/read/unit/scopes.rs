//! Namespaces, classes and blocks, with what each declares.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::classes::Class;
use super::functions::Function;
use super::types::{Kind, Type};
use crate::cuda::failure::Result;
use crate::cuda::read::build::operand::Operand;
use crate::cuda::skim::items::{Item, ItemKind};
use crate::cuda::skim::tokens::At;
use crate::syntax::Id;

pub type ScopeId = Id<Scope<'static>>;
pub type ItemId = Id<Declared<'static>>;

/// A declaration that skimming has found.
pub struct Declared<'a> {
    pub item: Item<'a>,
    pub scope: ScopeId,
    /// What the name means, once the declaration has been read. While it is being read, this is the error for a
    /// cycle.
    pub meaning: Option<Result<Found>>,
}

/// What a name means.
#[derive(Clone)]
pub enum Found {
    Type(Type),
    Value(Operand),
    Namespace(ScopeId),
    Functions(Vec<ItemId>),
    /// A template of a class, an alias or a variable.
    Template(ItemId),
    /// A data member of this class.
    Field(Id<Class>),
    /// The elements of a parameter pack.
    Pack(Rc<[Found]>),
}

#[derive(Clone)]
pub enum Binding {
    /// A declaration, which is read when lookup finds it.
    Item(ItemId),
    /// A meaning that needs no reading, such as that of a local variable.
    Known(Found),
}

#[derive(Default)]
pub struct Scope<'a> {
    pub parent: Option<ScopeId>,
    /// The bindings of each name, each with the token from which it can be seen.
    pub names: FxHashMap<&'a str, Vec<(At, Binding)>>,
    /// The namespaces that `using namespace` nominates here, each with the token from which that holds.
    pub nominated: Vec<(At, ScopeId)>,
    /// The class whose members it has.
    pub class: Option<Id<Class>>,
    /// The function whose parameters it has.
    pub function: Option<Id<Function>>,
    /// Whether it has a template's arguments, or is a block in such a scope.
    pub is_in_template: bool,
    /// Whether it gives a template's parameters their arguments.
    pub has_arguments: bool,
    /// In the expansion of packs, the index of the element that is being read.
    pub element: Option<usize>,
    pub is_namespace: bool,
    pub is_inline: bool,
    /// Whether it is in a namespace with no name, so that other units cannot see what it declares.
    pub is_internal: bool,
    /// What qualifies its names, such as `a::b::`.
    pub path: String,
}

#[derive(Default)]
pub struct Scopes<'a> {
    list: Vec<Scope<'a>>,
    items: Vec<Declared<'a>>,
    /// The definitions whose names are qualified, by the last part of those.
    pub qualified: FxHashMap<&'a str, Vec<ItemId>>,
    /// Whether any scope has a parameter pack. Until one does, no list needs to be searched for a `...`.
    pub has_packs: bool,
}

impl<'a> Scopes<'a> {
    /// CUDA's own names are here, so that a program's can hide them.
    pub const BUILT_IN: ScopeId = Id::new(0);
    pub const GLOBAL: ScopeId = Id::new(1);

    /// Makes the two outermost namespaces, with the types that CUDA's own header cannot declare.
    pub fn new() -> Self {
        let mut scopes = Self::default();
        for parent in [None, Some(Self::BUILT_IN)] {
            scopes.add(Scope {
                parent,
                is_namespace: true,
                ..Scope::default()
            });
        }
        for (name, is_surface) in [
            ("cudaTextureObject_t", false),
            ("cudaSurfaceObject_t", true),
        ] {
            let handle = Kind::Handle { is_surface }.into();
            scopes.define(Self::BUILT_IN, name, Found::Type(handle));
        }
        scopes
    }

    pub fn add(&mut self, scope: Scope<'a>) -> ScopeId {
        self.list.push(scope);
        Id::new(self.list.len() - 1)
    }

    /// Adds a scope for a block, or for a template's arguments.
    pub fn inside(&mut self, parent: ScopeId) -> ScopeId {
        self.add(Scope {
            parent: Some(parent),
            is_in_template: self[parent].is_in_template,
            ..Scope::default()
        })
    }

    pub fn add_item(&mut self, item: Item<'a>, scope: ScopeId) -> ItemId {
        self.items.push(Declared {
            item,
            scope,
            meaning: None,
        });
        Id::new(self.items.len() - 1)
    }

    pub fn bind(&mut self, scope: ScopeId, name: &'a str, from: At, binding: Binding) {
        self.has_packs |= matches!(binding, Binding::Known(Found::Pack(_)));
        self[scope]
            .names
            .entry(name)
            .or_default()
            .push((from, binding));
    }

    /// Gives a name a meaning that holds throughout the scope.
    pub fn define(&mut self, scope: ScopeId, name: &'a str, found: Found) {
        self.bind(scope, name, 0, Binding::Known(found));
    }

    /// The functions of this name that the very scope declares before the token `at`, or a class anywhere.
    pub fn functions(&self, scope: ScopeId, name: &str, at: At) -> Vec<ItemId> {
        let is_seen = |item: &Item<'_>| item.name_at < at || self[scope].class.is_some();
        let mut all = self.items(scope, name);
        all.retain(|&id| self[id].item.kind == ItemKind::Function && is_seen(&self[id].item));
        all
    }

    /// What the nearest scope has for a name at this token, without reading anything. Each `auto` parameter of a lambda
    /// is bound from its own token, and only that finds it.
    pub fn nearest(&self, scope: ScopeId, name: &str, at: At) -> Option<&Binding> {
        let is_seen = |&&(from, _): &&(At, Binding)| {
            if name == "auto" {
                from == at
            } else {
                from < at
            }
        };
        let mut around = self.outwards(scope);
        let (_, binding) = around.find_map(|it| self[it].names.get(name)?.iter().find(is_seen))?;
        Some(binding)
    }

    /// The scope itself, and then each that is around it.
    pub fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// The scope itself, and the inline namespaces whose names count as its own.
    pub fn with_inline(&self, scope: ScopeId) -> Vec<ScopeId> {
        let mut all = vec![scope];
        let mut next = 0;
        while let Some(&outer) = all.get(next) {
            for &(_, inner) in &self[outer].nominated {
                if self[inner].is_inline
                    && self[inner].parent == Some(outer)
                    && !all.contains(&inner)
                {
                    all.push(inner);
                }
            }
            next += 1;
        }
        all
    }

    /// What skimming found of this name in this very scope.
    pub fn items(&self, scope: ScopeId, name: &str) -> Vec<ItemId> {
        let bindings = self[scope].names.get(name).into_iter().flatten();
        let item = |(_, binding): &(At, Binding)| match *binding {
            Binding::Item(id) => Some(id),
            Binding::Known(_) => None,
        };
        bindings.filter_map(item).collect()
    }

    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    /// The path of the nearest class or namespace.
    pub fn path(&self, scope: ScopeId) -> &str {
        let named = self
            .outwards(scope)
            .find(|&it| self[it].is_namespace || self[it].class.is_some());
        named.map_or("", |it| &self[it].path)
    }
}

macro_rules! index {
    ($id:ty, $output:ty, $field:ident) => {
        impl<'a> std::ops::Index<$id> for Scopes<'a> {
            type Output = $output;

            fn index(&self, id: $id) -> &Self::Output {
                &self.$field[id.index()]
            }
        }

        impl<'a> std::ops::IndexMut<$id> for Scopes<'a> {
            fn index_mut(&mut self, id: $id) -> &mut Self::Output {
                &mut self.$field[id.index()]
            }
        }
    };
}

index!(ScopeId, Scope<'a>, list);
index!(ItemId, Declared<'a>, items);
