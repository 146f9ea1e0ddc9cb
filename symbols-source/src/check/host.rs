//! The names that are in scope before the source's first line: OpenCL C's types, and Rust's symbols and structs.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Binding, Checker, Tag, integer};
use crate::builtins::builtin_type;
use crate::catalog::Slot;
use crate::diagnostic::nearest;
use crate::layout::{self, Space};
use crate::names::{Name, n};
use crate::syntax::{
    Alias, Alignment, At, ExprId, ExprKind, HostMention, Length, Member, Origin, Qualifiers,
    Record, Selection, Text, Type, TypeId, TypeKind, Types,
};
use crate::token::Kind;

#[derive(Default)]
pub struct Hosts {
    /// By position among Rust's structs.
    structs: FxHashMap<usize, TypeId>,
    slots: FxHashMap<usize, TypeId>,
    /// The symbols of each name that more than one has, until that is reported.
    namesakes: FxHashMap<Name, Vec<usize>>,
    /// The names of structs that have been mentioned.
    mentioned: FxHashSet<Name>,
}

/// The tags that the source defines at file scope. A mention of one before its definition is not Rust's struct.
fn file_scope_tags(text: &Text) -> FxHashSet<Name> {
    let (mut tags, mut at) = (FxHashSet::default(), 0);
    while text.token(at).kind != Kind::End {
        if matches!(text.spelling(at), "struct" | "union" | "enum") {
            at += 1;
            while text.spelling(at).starts_with("__attribute") {
                at = text.skip(at + 1);
            }
            tags.extend((text.name(at + 1) == n::LBRACE).then(|| text.name(at)));
            at += u32::from(text.name(at) == n::LBRACE);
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
        for is_preferred in [false, true] {
            self.declare_host_structs(is_preferred, &own_tags);
            self.declare_host_enums(is_preferred);
            self.declare_symbols(is_preferred);
        }
    }

    fn declare_host_structs(&mut self, is_preferred: bool, own_tags: &OnceCell<FxHashSet<Name>>) {
        let (text, set) = (&self.module.text, self.environment.structs);
        let records = set
            .structs
            .iter()
            .enumerate()
            .filter(|&(position, _)| (position < set.preferred_structs) == is_preferred);
        for (position, record) in records.filter(|(_, record)| !record.is_union()) {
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

    fn declare_symbols(&mut self, is_preferred: bool) {
        let environment = self.environment;
        let is_of_rank = |index: &usize| {
            environment.preferred_symbols.binary_search(index).is_ok() == is_preferred
        };
        for &index in environment.symbols.iter().filter(|index| is_of_rank(index)) {
            let Some(name) = self
                .module
                .text
                .names
                .find(&environment.catalog.symbols[index].name)
            else {
                continue;
            };
            match self.scopes.lookup(name) {
                Some((Binding::Symbol(other), _)) if is_of_rank(&other) => self
                    .hosts
                    .namesakes
                    .entry(name)
                    .or_insert_with(|| vec![other])
                    .push(index),
                _ => _ = self.hosts.namesakes.remove(&name),
            }
            self.scopes.declare(name, Binding::Symbol(index));
        }
    }

    fn builtin_typedef(&mut self, ty: &layout::Type, name: Name) -> TypeId {
        let difference = self.module.types.difference();
        let (kind, is_alias) = match (ty, self.module.spelling(name)) {
            (_, "size_t" | "uintptr_t") => (TypeKind::Scalar(difference.unsigned()), true),
            (_, "ptrdiff_t" | "intptr_t") => (TypeKind::Scalar(difference), true),
            (_, "atomic_size_t" | "atomic_uintptr_t") => {
                (TypeKind::Scalar(difference.unsigned()), true)
            }
            (_, "atomic_ptrdiff_t" | "atomic_intptr_t") => (TypeKind::Scalar(difference), true),
            (layout::Type::Image(dimensions), _) => (TypeKind::Image(*dimensions, name), false),
            (_, word) => {
                let is_atomic = word.starts_with("atomic_");
                let plain = self.import(ty);
                (self.module.types.kind(plain), is_atomic)
            }
        };
        let alias = is_alias.then_some(Alias {
            name,
            alignment: Alignment::Natural,
            space: None,
        });
        self.module.types.intern(Type {
            kind,
            qualifiers: Qualifiers::default(),
            alias,
            variety: None,
        })
    }

    fn import(&mut self, ty: &layout::Type) -> TypeId {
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
                TypeKind::Pointer(
                    self.module
                        .types
                        .qualified(target, Qualifiers::in_space(Space::Global)),
                )
            }
            layout::Type::Struct(record) => {
                return self
                    .environment
                    .structs
                    .position(record)
                    .map_or(Types::UNKNOWN, |at| self.host_struct(at));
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
        let holds_pointer = layout::Type::Struct(host.clone()).holds_pointer();
        let (origin, layout, is_union) = (Origin::Host(position), host.layout(), host.is_union());
        let record = Record {
            tag,
            origin,
            layout,
            is_union,
            holds_pointer,
            ..Record::default()
        };
        let id = self.module.types.records.push(record);
        let ty = self.module.types.plain(TypeKind::Record(id));
        // A field may point to the struct itself.
        self.hosts.structs.insert(position, ty);
        for field in host.fields() {
            let name = (!field.name.is_empty()).then(|| self.module.text.names.word(&field.name));
            let (ty, types) = (self.import(&field.ty), &mut self.module.types);
            let anonymous = types
                .record(ty)
                .filter(|_| name.is_none())
                .map(|inner| &types.records[inner].indices);
            let names: Vec<_> = name
                .iter()
                .chain(anonymous.into_iter().flat_map(|inner| inner.keys()))
                .copied()
                .collect();
            let (holds_bool, record) = (types.may_hold_bool(ty), &mut types.records[id]);
            record.may_hold_bool |= holds_bool;
            record
                .indices
                .extend(names.into_iter().map(|name| (name, record.members.len())));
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
        let (structs, name) = (self.environment.structs, self.module.text.spelling(at));
        let is_rival = |&&other: &&usize| {
            (other < structs.preferred_structs) == (position < structs.preferred_structs)
        };
        let rivals = || {
            structs
                .named(name)
                .iter()
                .filter(is_rival)
                .map(|&at| &structs.structs[at])
        };
        if self.hosts.mentioned.insert(self.module.text.name(at)) && rivals().count() > 1 {
            let list = |names: Vec<&str>| names.join("` and `");
            let message = match rivals().all(|record| {
                record.origin() == structs.structs[position].origin() && record.name() != Some(name)
            }) {
                true => format!(
                    "`{name}` is generic; say which of `{}` is meant",
                    list(rivals().filter_map(|it| it.name()).collect())
                ),
                false => format!(
                    "more than one Rust struct is called `{name}`: `{}`; rename one, or choose with \
                     `ProgramBuilder::with_type` or `ProgramBuilder::prefer_crate`",
                    list(rivals().filter_map(|it| it.origin()).collect())
                ),
            };
            self.error(at, message);
        }
        self.host_struct(position)
    }

    /// The expression that the name of a symbol is.
    pub(super) fn symbol(&mut self, at: At, index: usize) -> (ExprKind, TypeId) {
        let symbols = &self.environment.catalog.symbols;
        if let Some(namesakes) = self.hosts.namesakes.remove(&self.module.text.name(at)) {
            let origins: Vec<_> = namesakes
                .iter()
                .map(|&index| symbols[index].origin.as_str())
                .collect();
            let message = format!(
                "more than one device symbol is called `{}`: {}; give one another name with \
                 `#[device_symbol(name = \"...\")]`, or choose with `ProgramBuilder::symbols` or \
                 `ProgramBuilder::prefer_crate`",
                symbols[index].name,
                origins.join(" and ")
            );
            self.error(at, message);
        }
        if symbols[index].slots.is_empty() {
            self.error(
                at,
                format!("`{}` is program state with no fields", symbols[index].name),
            );
            return (ExprKind::Code, Types::UNKNOWN);
        }
        self.slot_or_state(symbols[index].slots.start, symbols[index].name.len())
    }

    /// What the start of a slot's name stands for.
    fn slot_or_state(&mut self, index: usize, name_bytes: usize) -> (ExprKind, TypeId) {
        let slot = &self.environment.catalog.slots[index];
        if slot.name.len() > name_bytes {
            let ty = match self.objects(index, name_bytes) {
                0 => Types::UNKNOWN,
                count => self
                    .module
                    .types
                    .array(Types::UNKNOWN, Length::Known(count)),
            };
            return (
                ExprKind::State {
                    slot: index,
                    name_bytes: name_bytes as u16,
                },
                ty,
            );
        }
        let ty = self.hosts.slots.get(&index).copied().unwrap_or_else(|| {
            let ty = self.import(&slot.ty);
            let qualifiers = Qualifiers {
                is_const: slot.is_constant,
                ..Qualifiers::in_space(Space::Global)
            };
            let is_object = matches!(slot.ty, layout::Type::Image(_) | layout::Type::Sampler);
            if is_object {
                ty
            } else {
                self.module.types.qualified(ty, qualifiers)
            }
        });
        self.hosts.slots.insert(index, ty);
        (ExprKind::Slot(index), ty)
    }

    /// The length of the array of objects whose name the slot `first` starts with, or 0 if that is no such array.
    pub(super) fn objects(&self, first: usize, name_bytes: usize) -> usize {
        let catalog = self.environment.catalog;
        let (name, end) = (
            &catalog.slots[first].name[..name_bytes],
            catalog.symbol_of(first).slots.end,
        );
        let is_element = |slot: &&Slot| {
            slot.name
                .strip_prefix(name)
                .is_some_and(|rest| rest.starts_with('['))
        };
        catalog.slots[first..end]
            .iter()
            .take_while(is_element)
            .count()
    }

    /// An element of such an array. It is its own slot if the index is a constant, and else the first, with a selection.
    pub(super) fn object(
        &mut self,
        first: usize,
        name_bytes: usize,
        index: ExprId,
    ) -> (ExprKind, TypeId, Option<Selection>) {
        let (count, slots) = (
            self.objects(first, name_bytes),
            &self.environment.catalog.slots,
        );
        let (slot, selection) = match integer(&self.module, index) {
            Some(known) if (0..count as i128).contains(&known) => (first + known as usize, None),
            Some(known) => {
                let message = format!(
                    "`{}` has {count} elements, and so no index {known}",
                    &slots[first].name[..name_bytes]
                );
                self.error(self.module[index].span.start, message);
                (first, None)
            }
            None => (first, Some(Selection { index, count })),
        };
        let types = &self.module.types;
        if !types.is_integer(self.module[index].ty) && !types.is_unknown(self.module[index].ty) {
            self.error(
                self.module[index].span.start,
                "an array's subscript must be an integer",
            );
        }
        let (kind, ty) = self.slot_or_state(slot, slots[slot].name.len());
        (kind, ty, selection)
    }

    /// The field of a state symbol that the word at `at` names. `first` is the state's first slot.
    pub(super) fn state_field(
        &mut self,
        first: usize,
        name_bytes: usize,
        at: At,
    ) -> (ExprKind, TypeId) {
        let catalog = self.environment.catalog;
        let (name, field) = (
            &catalog.slots[first].name[..name_bytes],
            self.module.text.spelling(at),
        );
        let end = catalog.symbol_of(first).slots.end;
        let fields = (first..end).map_while(|slot| {
            Some((
                slot,
                catalog.slots[slot]
                    .name
                    .strip_prefix(name)?
                    .strip_prefix('.')?
                    .split(['.', '['])
                    .next()?,
            ))
        });
        if let Some((slot, field)) = fields.clone().find(|&(_, other)| other == field) {
            return self.slot_or_state(slot, name_bytes + 1 + field.len());
        }
        let mut fields: Vec<_> = fields.map(|(_, field)| field).collect();
        fields.dedup();
        let message = match nearest(field, fields.iter().copied()) {
            Some(nearest) => format!("`{name}` has no field `{field}`; did you mean `{nearest}`?"),
            None => format!(
                "`{name}` has no field `{field}`; it has `{}`",
                fields.join("`, `")
            ),
        };
        self.error(at, message);
        (ExprKind::Code, Types::UNKNOWN)
    }
}
