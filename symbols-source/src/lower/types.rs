//! Writes the source's types, with the address spaces that they end up with.
//!
//! Each pointer in a type, at any depth, is a *slot*. A type comes with `spaces`, which has the address space that inference
//! has found for each of its slots, from the outside in. A struct whose slots differ from its definition is copied.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::shadows::Shadows;
use super::spelling::Spelling;
use crate::layout::{Space, Type as HostType};
use crate::plan::{Input, Plan};
use crate::syntax::{
    Alias, At, Exporter, Id, Length, Qualifiers, Record, RecordDefinition, Shadowed, Type, TypeId,
    TypeKind, Variety,
};

/// A declaration in three parts. The name goes between `left` and `right`.
#[derive(Default)]
pub struct Spelled {
    pub base: String,
    pub left: String,
    pub right: String,
}

/// A struct once more, with other address spaces for its members.
#[derive(Clone)]
pub struct RecordCopy {
    pub record: Id<Record>,
    pub definition: RecordDefinition,
    pub spaces: Vec<Space>,
    pub tag: String,
}

pub struct TypePrinter<'a> {
    input: Input<'a>,
    /// Whether the `constant` address space is moved to `global` memory.
    moves_constants: bool,
    spelling: &'a Spelling<'a>,
    /// The copies that the types so far need.
    pub copies: Vec<RecordCopy>,
    /// The position of each among `copies`.
    copy_numbers: FxHashMap<(Id<Record>, Vec<Space>), usize>,
    /// The tags that records without one have been given, by the `{` of the definition.
    tags: BTreeMap<At, String>,
    /// The names of types that the current item hides.
    pub shadows: Shadows,
}

impl<'a> TypePrinter<'a> {
    pub fn new(input: Input<'a>, plan: &Plan<'_>, spelling: &'a Spelling<'a>) -> Self {
        Self {
            input,
            moves_constants: plan.lifting.moves,
            spelling,
            copies: Vec::new(),
            copy_numbers: FxHashMap::default(),
            tags: BTreeMap::new(),
            shadows: Shadows::default(),
        }
    }

    pub fn given_tags(&self) -> impl Iterator<Item = (At, &str)> {
        self.tags.iter().map(|(&open, tag)| (open, tag.as_str()))
    }

    /// Whether any slot has a space that the driver would not give it.
    pub fn is_inferred(&self, ty: TypeId, spaces: &[Space]) -> bool {
        let Input { module, facts, .. } = self.input;
        let is_other = |(written, &space): (Option<Space>, &Space)| {
            written.is_none() && !facts.spaces.is_implied(space)
        };
        facts.spaces.infers && facts.spaces.written(module, ty).zip(spaces).any(is_other)
    }

    fn points_to_constant(&self, ty: TypeId) -> bool {
        let types = &self.input.module.types;
        match (types.kind(ty), types.prototype(ty)) {
            (TypeKind::Pointer(target), _) => {
                types.qualifiers(target).space == Some(Space::Constant)
                    || self.points_to_constant(target)
            }
            (TypeKind::Array(element, _), _) => self.points_to_constant(element),
            (_, Some(prototype)) => prototype
                .parameters
                .iter()
                .chain([&prototype.result])
                .any(|&part| self.points_to_constant(part)),
            _ => false,
        }
    }

    /// Whether the user's own words for the type would mean something else to the driver.
    pub fn differs(&self, ty: TypeId, spaces: &[Space]) -> bool {
        self.is_inferred(ty, spaces) || (self.moves_constants && self.points_to_constant(ty))
    }

    /// The typedef to write a type with, unless the address spaces in it may change.
    pub fn usable_alias(
        &self,
        ty: TypeId,
        qualifiers: Qualifiers,
        spaces: &[Space],
    ) -> Option<Alias> {
        let types = &self.input.module.types;
        types.get(ty).alias.filter(|alias| {
            !types.is_pointer(types.innermost(ty))
                && !self.is_inferred(ty, spaces)
                && alias
                    .space
                    .is_none_or(|space| qualifiers.space == Some(space))
        })
    }

    /// A type name, as for a cast.
    pub fn name(&mut self, ty: TypeId, spaces: &[Space]) -> String {
        let Spelled { base, left, right } =
            self.spell(ty, self.input.module.types.qualifiers(ty), spaces);
        format!("{base} {left}{right}").trim_end().to_owned()
    }

    /// Writes a type from the outside in. `qualifiers` replace the type's own. Slots that `spaces` lacks are as written.
    pub fn spell(
        &mut self,
        mut ty: TypeId,
        mut qualifiers: Qualifiers,
        mut spaces: &[Space],
    ) -> Spelled {
        let module = self.input.module;
        let types = &module.types;
        let mut out = Spelled::default();
        loop {
            if let Some(alias) = self.usable_alias(ty, qualifiers, spaces) {
                out.base = self.through_alias(ty, alias, qualifiers);
                return out;
            }
            let kind = types.kind(ty);
            if matches!(kind, TypeKind::Array(..) | TypeKind::Function(_))
                && out.left.starts_with(['*', '^'])
            {
                out.left.insert(0, '(');
                out.right.push(')');
            }
            match kind {
                TypeKind::Pointer(target) => {
                    out.left.insert_str(0, &format!("*{}", words(qualifiers)));
                    qualifiers = self.target_qualifiers(target, spaces.split_off_first().copied());
                    ty = target;
                }
                TypeKind::Block(target) => {
                    out.left.insert_str(0, &format!("^{}", words(qualifiers)));
                    qualifiers = self.target_qualifiers(target, None);
                    ty = target;
                }
                TypeKind::Array(element, length) => {
                    out.right += &match length {
                        Length::Known(length) => format!("[{length}]"),
                        Length::Missing => "[]".to_owned(),
                        Length::Unknown(span) => format!("[{}]", module.text.spell(span)),
                    };
                    ty = element;
                }
                TypeKind::Function(prototype) => {
                    let prototype = &types.prototypes[prototype];
                    out.right += &self.parameter_list(&prototype.parameters);
                    ty = prototype.result;
                    qualifiers = types.qualifiers(ty);
                    spaces = &[];
                }
                _ => {
                    out.base = words(qualifiers) + &self.base(ty, spaces);
                    return out;
                }
            }
        }
    }

    /// Writes a type by the name of its typedef.
    fn through_alias(&mut self, ty: TypeId, alias: Alias, mut qualifiers: Qualifiers) -> String {
        let module = self.input.module;
        let types = &module.types;
        if alias.space.is_some() {
            qualifiers.space = None;
        }
        let is_meant = |what| match what {
            Shadowed::Typedef(named) => {
                types.get(named).alias == Some(alias) && types.bare(named) == types.bare(ty)
            }
            _ => false,
        };
        let name = module.spelling(alias.name);
        words(qualifiers) + &self.shadows.avoid(name, name.to_owned(), is_meant)
    }

    /// The qualifiers of what a pointer points to, given the space that was inferred for it.
    fn target_qualifiers(&self, target: TypeId, inferred: Option<Space>) -> Qualifiers {
        let mut qualifiers = self.input.module.types.qualifiers(target);
        if qualifiers.space.is_none() {
            qualifiers.space = inferred.filter(|&it| !self.input.facts.spaces.is_implied(it));
        }
        if self.moves_constants && qualifiers.space == Some(Space::Constant) {
            qualifiers.space = Some(Space::Global);
            qualifiers.is_const = true;
        }
        qualifiers
    }

    fn parameter_list(&mut self, parameters: &[TypeId]) -> String {
        if parameters.is_empty() {
            return "(void)".to_owned();
        }
        let names: Vec<_> = parameters.iter().map(|&ty| self.name(ty, &[])).collect();
        format!("({})", names.join(", "))
    }

    /// Writes a type that is no pointer, array or function.
    fn base(&mut self, ty: TypeId, spaces: &[Space]) -> String {
        let module = self.input.module;
        let bare = self.input.module.types.bare(ty);
        let Type { kind, variety, .. } = module.types.get(ty);
        let text = match (kind, variety) {
            (_, Some(Variety::SignedChar)) => "signed char".to_owned(),
            (_, Some(Variety::Enumeration { tag: Some(tag), .. })) => {
                format!("enum {}", module.spelling(tag))
            }
            (_, Some(Variety::Enumeration { tag: None, body })) => {
                let number = self.tags.len();
                let new_tag = || format!("{}enum{number}_unnamed", self.spelling.prefix);
                format!("enum {}", self.tags.entry(body).or_insert_with(new_tag))
            }
            (TypeKind::Record(record), _) => self.record(ty, record, spaces),
            (TypeKind::LongLong { is_unsigned: true }, _) => "unsigned long long".to_owned(),
            (TypeKind::Image(_, name), _) => module.spelling(name).to_owned(),
            _ => Exporter::describe(module, ty),
        };
        let is_host = module
            .types
            .record(ty)
            .is_some_and(|id| module.types.records[id].host().is_some());
        let is_meant = |what| match what {
            Shadowed::Tag(tagged) => tagged == bare,
            Shadowed::HostTag => is_host,
            Shadowed::Typedef(named) => module.types.bare(named) == bare && !text.contains(' '),
        };
        self.shadows.avoid(
            text.rsplit(' ').next().unwrap_or_default(),
            text.clone(),
            is_meant,
        )
    }

    fn record(&mut self, ty: TypeId, id: Id<Record>, spaces: &[Space]) -> String {
        let Input {
            module,
            facts,
            environment,
            ..
        } = self.input;
        let record = &module.types.records[id];
        let prefix = &self.spelling.prefix;
        if let Some(position) = record.host() {
            return self.spelling.hosts.spell(&HostType::Struct(
                environment.structs.structs[position].clone(),
            ));
        }
        if let Some(&position) = facts.structs.twins.get(&id) {
            return self.spelling.hosts.spell_at(position);
        }
        let name = record
            .name()
            .map_or("unnamed", |name| module.spelling(name));
        let tag = match (record.definition(), record.tag) {
            (Some(definition), _) if self.is_inferred(ty, spaces) => {
                let key = (id, spaces.to_vec());
                let number = *self.copy_numbers.entry(key).or_insert(self.copies.len());
                if number == self.copies.len() {
                    self.copies.push(RecordCopy {
                        record: id,
                        definition,
                        spaces: spaces.to_vec(),
                        tag: format!("{prefix}spaces{number}_{name}"),
                    });
                }
                &self.copies[number].tag
            }
            (Some(definition), None) => self
                .tags
                .entry(definition.open)
                .or_insert_with(|| format!("{prefix}tag{}_{name}", id.index())),
            _ => name,
        };
        format!("{} {tag}", if record.is_union { "union" } else { "struct" })
    }
}

/// Writes qualifiers, each with a space after it.
fn words(qualifiers: Qualifiers) -> String {
    let mut words = String::new();
    if let Some(space) = qualifiers.space {
        words.extend(["__", space.name(), " "]);
    }
    if let Some(access) = qualifiers.access {
        words.extend([access.keyword(), " "]);
    }
    if qualifiers.is_const {
        words += "const ";
    }
    if qualifiers.is_volatile {
        words += "volatile ";
    }
    if qualifiers.is_restrict {
        words += "restrict ";
    }
    words
}
