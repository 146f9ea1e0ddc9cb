//! Rust's enums, whose names the source can use as if a header had declared them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Binding, Checker};
use crate::layout::{Enum, enumerator_type};
use crate::names::Name;
use crate::syntax::{Alias, Alignment, At, Enumerator, Qualifiers, Type, TypeKind, Types, Value};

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

impl Checker<'_> {
    /// A name that has two meanings gets none. It may be no more than a member or a variable of the source's.
    pub(super) fn declare_host_enums(&mut self, is_preferred: bool) {
        let (set, names) = (self.environment.structs, &self.module.text.names);
        let (preferred, others) = set.enums.split_at(set.preferred_enums);
        let mut meanings = FxHashMap::<Name, Vec<_>>::default();
        for named in if is_preferred { preferred } else { others } {
            let constants = named
                .constants()
                .map(|(text, value)| (text, Meaning::Constant(named, value)));
            for (text, meaning) in constants.chain([(named.name.clone(), Meaning::Type(named))]) {
                names
                    .find(&text)
                    .into_iter()
                    .for_each(|name| meanings.entry(name).or_default().push(meaning));
            }
        }
        for (name, all) in meanings {
            let module = &mut self.module;
            let rival = all
                .iter()
                .copied()
                .find(|&other| !other.agrees_with(all[0]))
                .map(Meaning::origin);
            let is_struct = match self.scopes.lookup(name) {
                Some((Binding::HostType(position), _)) => {
                    (position < set.preferred_structs) == is_preferred
                }
                _ => false,
            };
            if let Some(rival) = rival.or(is_struct.then_some("a struct")) {
                let note = format!(
                    "both `{}` and `{rival}` declare it in Rust; rename one, or choose with `ProgramBuilder::with_type` or \
                     `ProgramBuilder::prefer_crate`",
                    all[0].origin()
                );
                module.ambiguous_names.push((name, note));
                self.scopes.forget(name);
                continue;
            }
            let binding = match all[0] {
                Meaning::Type(named) => {
                    let alias = Some(Alias {
                        name,
                        alignment: Alignment::Natural,
                        space: None,
                    });
                    let kind = TypeKind::Scalar(named.scalar);
                    Binding::Typedef(module.types.intern(Type {
                        kind,
                        qualifiers: Qualifiers::default(),
                        alias,
                        variety: None,
                    }))
                }
                Meaning::Constant(_, value) => {
                    let scalar = enumerator_type(value);
                    let value = Some(Value::Integer(value, scalar));
                    Binding::Enumerator(module.enumerators.push(Enumerator {
                        ty: Types::scalar(scalar),
                        value,
                    }))
                }
            };
            self.scopes.declare(name, binding);
            self.enum_names.insert(name, (binding, all[0]));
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
                            let (text, origin) = (self.module.spelling(name), named.origin);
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
