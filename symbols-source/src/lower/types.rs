//! Writes the source's types, with the address spaces that they end up with.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Chunk;
use super::shadows::Shadows;
use super::spelling::Spelling;
use crate::layout::{Space, Type as HostType};
use crate::output::emit::Edits;
use crate::plan::{Input, Plan};
use crate::syntax::{
    Alias, At, Exporter, Id, Length, Module, Qualifiers, Record, RecordDefinition, Shadowed, Span,
    Type, TypeId, TypeKind, Variety,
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

impl RecordCopy {
    /// `edits` are those of the item that defines the struct, for this copy.
    pub fn chunk(&self, module: &Module, mut edits: Edits) -> Chunk {
        let RecordDefinition { span, open, .. } = self.definition;
        let mut edits = edits.take(Span::new(open, span.end));
        edits.replace(
            Span::new(
                open - At::from(module.types.records[self.record].tag.is_some()),
                open,
            ),
            format!(" {}", self.tag),
        );
        edits.insert_after(span.end - 1, ";");
        Chunk { span, edits }
    }
}

pub struct TypePrinter<'a> {
    input: Input<'a>,
    moves: bool,
    spelling: &'a Spelling<'a>,
    /// The copies that the types so far need.
    pub copies: Vec<RecordCopy>,
    numbers: FxHashMap<(Id<Record>, Vec<Space>), usize>,
    /// The tags that records without one have been given, by the `{` of the definition.
    tags: BTreeMap<At, String>,
    /// Those of the item that is being written.
    pub shadows: Shadows,
}

impl<'a> TypePrinter<'a> {
    pub fn new(input: Input<'a>, plan: &Plan<'_>, spelling: &'a Spelling<'a>) -> Self {
        Self {
            input,
            moves: plan.lifting.moves,
            spelling,
            copies: Vec::new(),
            numbers: FxHashMap::default(),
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
        self.is_inferred(ty, spaces) || (self.moves && self.points_to_constant(ty))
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

    /// `qualifiers` replace the type's own. Slots that `spaces` lacks are as written.
    pub fn spell(
        &mut self,
        mut ty: TypeId,
        mut qualifiers: Qualifiers,
        mut spaces: &[Space],
    ) -> Spelled {
        let (module, mut out) = (self.input.module, Spelled::default());
        let types = &module.types;
        loop {
            let kind = types.kind(ty);
            if let Some(alias) = self.usable_alias(ty, qualifiers, spaces) {
                let space = qualifiers.space.filter(|_| alias.space.is_none());
                let is_meant = |what| match what {
                    Shadowed::Typedef(named) => {
                        types.get(named).alias == Some(alias) && types.bare(named) == types.bare(ty)
                    }
                    _ => false,
                };
                let name = module.spelling(alias.name);
                out.base = words(Qualifiers {
                    space,
                    ..qualifiers
                }) + &self.shadows.avoid(name, name.to_owned(), is_meant);
                return out;
            }
            if matches!(kind, TypeKind::Array(..) | TypeKind::Function(_))
                && out.left.starts_with(['*', '^'])
            {
                out.left.insert(0, '(');
                out.right.push(')');
            }
            ty = match kind {
                TypeKind::Pointer(target) | TypeKind::Block(target) => {
                    let is_pointer = matches!(kind, TypeKind::Pointer(_));
                    out.left.insert_str(
                        0,
                        &format!(
                            "{}{}",
                            if is_pointer { '*' } else { '^' },
                            words(qualifiers)
                        ),
                    );
                    qualifiers = types.qualifiers(target);
                    if let Some((&space, rest)) = spaces.split_first().filter(|_| is_pointer) {
                        qualifiers.space =
                            qualifiers.space.or(Some(space)
                                .filter(|&space| !self.input.facts.spaces.is_implied(space)));
                        spaces = rest;
                    }
                    if self.moves && qualifiers.space == Some(Space::Constant) {
                        (qualifiers.space, qualifiers.is_const) = (Some(Space::Global), true);
                    }
                    target
                }
                TypeKind::Array(element, length) => {
                    out.right += &match length {
                        Length::Known(length) => format!("[{length}]"),
                        Length::Missing => "[]".to_owned(),
                        Length::Unknown(span) => format!("[{}]", module.text.spell(span)),
                    };
                    element
                }
                TypeKind::Function(prototype) => {
                    let prototype = &types.prototypes[prototype];
                    let parameters: Vec<_> = prototype
                        .parameters
                        .iter()
                        .map(|&parameter| self.name(parameter, &[]))
                        .collect();
                    out.right += &format!(
                        "({})",
                        if parameters.is_empty() {
                            "void".to_owned()
                        } else {
                            parameters.join(", ")
                        }
                    );
                    (qualifiers, spaces) = (types.qualifiers(prototype.result), &[]);
                    prototype.result
                }
                _ => {
                    out.base = words(qualifiers) + &self.base(ty, spaces);
                    return out;
                }
            };
        }
    }

    fn base(&mut self, ty: TypeId, spaces: &[Space]) -> String {
        let (module, bare) = (self.input.module, self.input.module.types.bare(ty));
        let Type { kind, variety, .. } = module.types.get(ty);
        let text = match (kind, variety) {
            (_, Some(Variety::SignedChar)) => "signed char".to_owned(),
            (_, Some(Variety::Enumeration { tag: Some(tag), .. })) => {
                format!("enum {}", module.spelling(tag))
            }
            (_, Some(Variety::Enumeration { tag: None, body })) => {
                let number = self.tags.len();
                format!(
                    "enum {}",
                    self.tags
                        .entry(body)
                        .or_insert_with(|| format!("{}enum{number}_unnamed", self.spelling.prefix))
                )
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
        let (record, prefix) = (&module.types.records[id], &self.spelling.prefix);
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
                let number = *self
                    .numbers
                    .entry((id, spaces.to_vec()))
                    .or_insert(self.copies.len());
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

/// Each with a space after it.
fn words(
    Qualifiers {
        space,
        access,
        is_const,
        is_volatile,
        is_restrict,
    }: Qualifiers,
) -> String {
    let mut words = space
        .map(|space| format!("__{} ", space.name()))
        .unwrap_or_default();
    words.extend(access.map(|access| format!("{} ", access.keyword())));
    words.extend(
        [
            (is_const, "const "),
            (is_volatile, "volatile "),
            (is_restrict, "restrict "),
        ]
        .into_iter()
        .filter_map(|(has, word)| has.then_some(word)),
    );
    words
}
