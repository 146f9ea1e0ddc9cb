//! The types that are in scope before the source's first line: OpenCL C's own, and Rust's structs.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Binding, Checker, Tag};
use crate::builtins::builtin_type;
use crate::layout::{self, Space};
use crate::syntax::{
    At, HostMention, Length, Member, Origin, Qualifiers, Record, Text, Type, TypeId, TypeKind,
    Types,
};
use crate::text::names::{Name, n};
use crate::text::token::Kind;

/// What the checker has made of Rust's structs and symbols so far.
#[derive(Default)]
pub struct Hosts {
    /// The type of each struct, by its position among Rust's structs.
    structs: FxHashMap<usize, TypeId>,
    /// The type of each slot, by its index in the catalog.
    pub slots: FxHashMap<usize, TypeId>,
    /// The symbols of each name that more than one has, until that is reported.
    pub namesakes: FxHashMap<Name, Vec<usize>>,
    /// The names of structs that have been mentioned.
    mentioned: FxHashSet<Name>,
}

/// The tags that the source defines at file scope. A mention of one before its definition is not Rust's struct.
fn file_scope_tags(text: &Text) -> FxHashSet<Name> {
    let mut tags = FxHashSet::default();
    let mut at = 0;
    while text.token(at).kind != Kind::End {
        if matches!(text.spelling(at), "struct" | "union" | "enum") {
            at += 1;
            while text.spelling(at).starts_with("__attribute") {
                at = text.skip(at + 1);
            }
            if text.name(at + 1) == n::LBRACE {
                tags.insert(text.name(at));
            }
            // A tag that is defined among the members is of the file scope too.
            if text.name(at) == n::LBRACE {
                at += 1;
            }
        } else {
            let before = text.name(at.wrapping_sub(1));
            let is_body_or_value =
                (text.name(at) == n::LBRACE && before == n::RPAREN) || before == n::ASSIGN;
            at = if is_body_or_value {
                text.skip(at)
            } else {
                at + 1
            };
        }
    }
    tags
}

impl Checker<'_> {
    pub(super) fn declare_outer_names(&mut self) {
        let names = &self.module.text.names;
        let builtins: Vec<_> = names
            .words()
            .filter_map(|word| Some((builtin_type(word)?, names.find(word)?)))
            .collect();
        for (ty, name) in builtins {
            let ty = self.builtin_typedef(&ty, name);
            self.scopes.declare(name, Binding::Typedef(ty));
        }
        let own_tags = OnceCell::new();
        // The preferred names are declared last, and so hide the others.
        for is_preferred in [false, true] {
            self.declare_host_structs(is_preferred, &own_tags);
            self.declare_host_enums(is_preferred);
            self.declare_symbols(is_preferred);
        }
    }

    fn declare_host_structs(&mut self, is_preferred: bool, own_tags: &OnceCell<FxHashSet<Name>>) {
        let text = &self.module.text;
        let set = self.environment.structs;
        for (position, record) in set.structs.iter().enumerate() {
            if record.is_union() || set.is_preferred(position) != is_preferred {
                continue;
            }
            for name in record.names().filter_map(|name| text.names.find(name)) {
                self.scopes.declare(name, Binding::HostType(position));
                if !own_tags
                    .get_or_init(|| file_scope_tags(text))
                    .contains(&name)
                {
                    self.scopes.declare_tag(name, Tag::Host(position));
                }
            }
        }
    }

    fn builtin_typedef(&mut self, ty: &layout::Type, name: Name) -> TypeId {
        let difference = self.module.types.difference();
        let word = self.module.spelling(name);
        let is_atomic = word.starts_with("atomic_");
        let ty = match (ty, word.strip_prefix("atomic_").unwrap_or(word)) {
            (_, "size_t" | "uintptr_t") => {
                Type::named(TypeKind::Scalar(difference.unsigned()), name)
            }
            (_, "ptrdiff_t" | "intptr_t") => Type::named(TypeKind::Scalar(difference), name),
            (layout::Type::Image(dimensions), _) => Type::plain(TypeKind::Image(*dimensions, name)),
            _ => {
                let imported = self.import(ty);
                let kind = self.module.types.kind(imported);
                if is_atomic {
                    Type::named(kind, name)
                } else {
                    Type::plain(kind)
                }
            }
        };
        self.module.types.intern(ty)
    }

    /// The source's form of a type that the host has.
    pub(super) fn import(&mut self, ty: &layout::Type) -> TypeId {
        let kind = match ty {
            layout::Type::Void => TypeKind::Void,
            layout::Type::Bool => TypeKind::Bool,
            layout::Type::Scalar(scalar) => TypeKind::Scalar(*scalar),
            layout::Type::Enum(named) => TypeKind::Scalar(named.scalar),
            layout::Type::Vector(scalar, lanes) => TypeKind::Vector(*scalar, *lanes as u8),
            layout::Type::Array(element, length) => TypeKind::Array(
                self.import(element),
                length.map_or(Length::Missing, Length::Known),
            ),
            layout::Type::Pointer(target, _) => {
                let target = self.import(&target.ty.resolved());
                let global = Qualifiers::in_space(Space::Global);
                TypeKind::Pointer(self.module.types.qualified(target, global))
            }
            layout::Type::Struct(record) => {
                let position = self.environment.structs.position(record);
                return position.map_or(Types::UNKNOWN, |position| self.host_struct(position));
            }
            layout::Type::Image(dimensions) => {
                TypeKind::Image(*dimensions, self.module.text.names.word(&ty.to_string()))
            }
            layout::Type::Sampler => TypeKind::Sampler,
            _ => TypeKind::Opaque(self.module.text.names.word(&ty.to_string())),
        };
        self.module.types.plain(kind)
    }

    fn host_struct(&mut self, position: usize) -> TypeId {
        if let Some(&ty) = self.hosts.structs.get(&position) {
            return ty;
        }
        let host = &self.environment.structs.structs[position];
        let tag = host.name().map(|name| self.module.text.names.word(name));
        let record = Record {
            tag,
            origin: Origin::Host(position),
            layout: host.layout(),
            is_union: host.is_union(),
            holds_pointer: host.holds_pointer,
            ..Record::default()
        };
        let id = self.module.types.records.push(record);
        let ty = self.module.types.plain(TypeKind::Record(id));
        // A field may point to the struct itself.
        self.hosts.structs.insert(position, ty);
        for field in host.fields() {
            let name = (!field.name.is_empty()).then(|| self.module.text.names.word(&field.name));
            let ty = self.import(&field.ty);
            let types = &mut self.module.types;
            let names: Vec<Name> = match (name, types.record(ty)) {
                (Some(name), _) => vec![name],
                (None, Some(anonymous)) => {
                    types.records[anonymous].indices.keys().copied().collect()
                }
                (None, None) => Vec::new(),
            };
            let may_hold_bool = types.may_hold_bool(ty);
            let record = &mut types.records[id];
            record.may_hold_bool |= may_hold_bool;
            for name in names {
                record.indices.insert(name, record.members.len());
            }
            record.members.push(Member {
                name,
                ty,
                offset_bytes: field.offset_bytes,
            });
        }
        ty
    }

    /// The Rust struct that the word at `at` names.
    pub fn mention_host_struct(&mut self, at: At, position: usize, is_tag: bool) -> TypeId {
        self.module.host_mentions.push(HostMention {
            at,
            position,
            is_tag,
        });
        let is_first_mention = self.hosts.mentioned.insert(self.module.text.name(at));
        if is_first_mention
            && let Some(message) = self.ambiguity(self.module.text.spelling(at), position)
        {
            self.error(at, message);
        }
        self.host_struct(position)
    }

    /// The error for a name that other structs have as much right to as the one at `position`.
    fn ambiguity(&self, name: &str, position: usize) -> Option<String> {
        let set = self.environment.structs;
        let is_rival = |&&other: &&usize| set.is_preferred(other) == set.is_preferred(position);
        let rivals: Vec<_> = set
            .named(name)
            .iter()
            .filter(is_rival)
            .map(|&other| &set.structs[other])
            .collect();
        if rivals.len() < 2 {
            return None;
        }
        let origin = set.structs[position].origin();
        let is_generic = rivals
            .iter()
            .all(|it| it.origin() == origin && it.name() != Some(name));
        Some(if is_generic {
            let names: Vec<_> = rivals.iter().filter_map(|it| it.name()).collect();
            format!(
                "`{name}` is generic; say which of `{}` is meant",
                names.join("` and `")
            )
        } else {
            let origins: Vec<_> = rivals.iter().filter_map(|it| it.origin()).collect();
            format!(
                "more than one Rust struct is called `{name}`: `{}`; rename one, or choose with \
                 `ProgramBuilder::with_type` or `ProgramBuilder::prefer_crate`",
                origins.join("` and `")
            )
        })
    }
}
