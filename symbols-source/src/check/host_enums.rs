//! Rust's enums, whose names the source can use as if a header had declared them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Binding, Checker};
use crate::layout::{Enum, enumerator_type};
use crate::syntax::{At, Enumerator, Type, TypeKind, Types, Value};
use crate::text::names::Name;

/// What one of those names stands for.
#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    Type(&'a Arc<Enum>),
    Constant(&'a Enum, i128),
}

impl Meaning<'_> {
    fn agrees_with(self, other: Self) -> bool {
        match (self, other) {
            (Self::Type(a), Self::Type(b)) => (a.scalar, &a.variants) == (b.scalar, &b.variants),
            (Self::Constant(_, a), Self::Constant(_, b)) => a == b,
            _ => false,
        }
    }

    fn origin(self) -> &'static str {
        match self {
            Self::Type(named) => named.origin,
            Self::Constant(named, _) => named.origin,
        }
    }
}

impl<'a> Checker<'a> {
    /// Declares the names of the preferred enums, or of the others.
    ///
    /// A name that has two meanings gets none. That is no error, since the source may use it only for a member or a
    /// variable of its own.
    pub(super) fn declare_host_enums(&mut self, is_preferred: bool) {
        for (name, meanings) in self.enum_meanings(is_preferred) {
            let meaning = meanings[0];
            let disagreeing = meanings.iter().find(|other| !other.agrees_with(meaning));
            if let Some(rival) = disagreeing {
                self.make_ambiguous(name, meaning.origin(), rival.origin());
            } else if self.names_host_struct(name, is_preferred) {
                self.make_ambiguous(name, meaning.origin(), "a struct");
            } else {
                let binding = self.enum_binding(name, meaning);
                self.scopes.declare(name, binding);
                self.enum_names.insert(name, (binding, meaning));
            }
        }
    }

    /// What those enums make of each word that the source has.
    fn enum_meanings(&self, is_preferred: bool) -> FxHashMap<Name, Vec<Meaning<'a>>> {
        let set = self.environment.structs;
        let (preferred, others) = set.enums.split_at(set.preferred_enums);
        let mut meanings = FxHashMap::<Name, Vec<_>>::default();
        let mut add = |text: &str, meaning| {
            if let Some(name) = self.module.text.names.find(text) {
                meanings.entry(name).or_default().push(meaning);
            }
        };
        for named in if is_preferred { preferred } else { others } {
            for (text, value) in named.constants() {
                add(&text, Meaning::Constant(named, value));
            }
            add(&named.name, Meaning::Type(named));
        }
        meanings
    }

    fn names_host_struct(&self, name: Name, is_preferred: bool) -> bool {
        match self.scopes.lookup(name) {
            Some((Binding::HostType(position), _)) => {
                self.environment.structs.is_preferred(position) == is_preferred
            }
            _ => false,
        }
    }

    fn make_ambiguous(&mut self, name: Name, origin: &str, rival: &str) {
        let note = format!(
            "both `{origin}` and `{rival}` declare it in Rust; rename one, or choose with `ProgramBuilder::with_type` or \
             `ProgramBuilder::prefer_crate`"
        );
        self.module.ambiguous_names.push((name, note));
        self.scopes.forget(name);
    }

    fn enum_binding(&mut self, name: Name, meaning: Meaning<'_>) -> Binding {
        match meaning {
            Meaning::Type(named) => {
                let ty = Type::named(TypeKind::Scalar(named.scalar), name);
                Binding::Typedef(self.module.types.intern(ty))
            }
            Meaning::Constant(_, value) => {
                let scalar = enumerator_type(value);
                let enumerator = Enumerator {
                    ty: Types::scalar(scalar),
                    value: Some(Value::Integer(value, scalar)),
                };
                Binding::Enumerator(self.module.enumerators.push(enumerator))
            }
        }
    }

    /// Tells the module of the names that the source has, and has given no meaning of its own at file scope.
    pub(super) fn keep_host_enums(&mut self) {
        for at in 0..self.module.text.tokens.len() as At {
            if self.enum_names.is_empty() {
                return;
            }
            let name = self.module.text.name(at);
            let Some((ours, meaning)) = self.enum_names.remove(&name) else {
                continue;
            };
            match (self.scopes.lookup_outermost(name), ours, meaning) {
                (Some(Binding::Typedef(a)), Binding::Typedef(b), Meaning::Type(named))
                    if a == b =>
                {
                    self.module.host_enums.insert(name, named.clone());
                }
                (
                    Some(Binding::Enumerator(a)),
                    Binding::Enumerator(b),
                    Meaning::Constant(named, value),
                ) => {
                    match self.module.enumerators[a].value {
                        _ if a == b => self.module.host_constants.push((name, value)),
                        Some(Value::Integer(own, _)) if own != value => {
                            let text = self.module.spelling(name);
                            let origin = named.origin;
                            self.warn(
                                at,
                                &format!("`{text}` is {own} in the source, but {value} in Rust's `{origin}`"),
                            );
                        }
                        _ => {}
                    }
                }
                _ => {}
            }
        }
    }
}
