//! Types in a form that can be compared between units.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::names::{Name, n};
use crate::syntax::{
    At, FileName, Id, Length, Module, Naming, Origin, Qualifiers, Record, Span, TypeId, TypeKind,
    Variety,
};

/// A type without its qualifiers.
#[derive(Default)]
pub struct Shape {
    /// With a `?` for each of `links`.
    pub text: String,
    pub links: Vec<Link>,
}

/// A struct or union that a type names.
#[derive(Clone, Copy)]
pub enum Link {
    /// By its position among the unit's definitions.
    Defined(usize),
    /// One that the unit has only the tag of.
    Tag(Name),
    /// One of Rust's, or one that is local.
    Other,
}

/// The definition of a struct, union or enumeration at file scope.
pub struct Definition {
    /// It starts with the keyword.
    pub span: Span,
    /// The `{`.
    pub open: At,
    pub tag: Option<Name>,
    /// What it is called if it has no tag.
    pub typedef_name: Option<Name>,
    pub enumerators: Vec<Name>,
    pub shape: Shape,
}

pub struct Shaper<'a> {
    module: &'a Module,
    positions: FxHashMap<Id<Record>, usize>,
}

/// Whether it has a definition of its own. One with no tag inside another is only a part of that.
fn stands_alone(record: &Record) -> bool {
    record
        .definition()
        .is_some_and(|it| it.is_at_file_scope && (!it.is_nested || record.tag.is_some()))
}

impl<'a> Shaper<'a> {
    pub fn new(module: &'a Module) -> Self {
        let records = module
            .types
            .records
            .iter()
            .filter(|(_, record)| stands_alone(record));
        Self {
            module,
            positions: records
                .enumerate()
                .map(|(position, (id, _))| (id, position))
                .collect(),
        }
    }

    /// `names` are the module's, in order.
    pub fn definitions(&self, names: &[FileName]) -> Vec<Definition> {
        let (module, mut found) = (self.module, Vec::new());
        for (_, record) in module
            .types
            .records
            .iter()
            .filter(|(_, record)| stands_alone(record))
        {
            let (Some(definition), mut shape) = (record.definition(), Shape::default()) else {
                continue;
            };
            let _ = write!(shape.text, "{:?} ", record.name());
            self.members(record, &mut shape);
            let (span, open, tag, typedef_name) = (
                definition.span,
                definition.open,
                record.tag,
                record.typedef_name,
            );
            found.push(Definition {
                span,
                open,
                tag,
                typedef_name,
                enumerators: Vec::new(),
                shape,
            });
        }
        let spans = module
            .declarations
            .iter()
            .filter_map(|(_, declaration)| declaration.definition);
        for span in spans.filter(|span| module.text.spelling(span.start) == "enum") {
            let open = (span.start..span.end)
                .find(|&at| module.text.name(at) == n::LBRACE)
                .unwrap_or(span.start);
            let (shape, enumerators) = Default::default();
            let mut own = Definition {
                span,
                open,
                tag: None,
                typedef_name: None,
                enumerators,
                shape,
            };
            let inside = &names[names.partition_point(|name| name.at < span.start)..];
            for &FileName { at, role } in inside.iter().take_while(|name| name.at < span.end) {
                match role {
                    Naming::DefinedTag if at < open => own.tag = Some(module.text.name(at)),
                    Naming::Enumerator(id) => {
                        own.enumerators.push(module.text.name(at));
                        let _ = write!(own.shape.text, "{:?} ", module.enumerators[id].value);
                    }
                    _ => {}
                }
            }
            own.shape.text += &module.text.spell(span);
            found.extend(Some(own).filter(|own| !own.enumerators.is_empty()));
        }
        found
    }

    fn members(&self, record: &Record, shape: &mut Shape) {
        let _ = write!(shape.text, "{} {:?} {{", record.is_union, record.layout);
        for member in &record.members {
            let _ = write!(shape.text, "{:?} {} ", member.name, member.offset_bytes);
            self.add(member.ty, shape);
            // One definition stands for all that are alike, so it must allow and declare what each does.
            let (types, text) = (&self.module.types, &self.module.text);
            for ty in std::iter::successors(Some(member.ty), |&ty| types.target(ty)) {
                let Qualifiers {
                    is_const,
                    is_volatile,
                    ..
                } = types.qualifiers(ty);
                let _ = write!(shape.text, "{is_const}{is_volatile}");
                if let Some(Variety::Enumeration { tag: None, body }) = types.get(ty).variety {
                    shape.text += &text.spell(Span::new(body, text.skip(body)));
                }
            }
        }
        shape.text.push('}');
    }

    /// That of a variable or a function. A declaration can leave out an array's first length.
    pub fn of_object(&self, ty: TypeId) -> Shape {
        let (types, mut shape) = (&self.module.types, Shape::default());
        match types.kind(ty) {
            TypeKind::Array(element, _) => {
                shape.text.push_str("[]");
                self.add(element, &mut shape);
            }
            _ => self.add(ty, &mut shape),
        }
        shape
    }

    fn add(&self, ty: TypeId, shape: &mut Shape) {
        let types = &self.module.types;
        match types.kind(ty) {
            TypeKind::Pointer(target) => {
                shape.text.push('*');
                self.add(target, shape);
            }
            TypeKind::Array(element, length) => {
                let _ = write!(
                    shape.text,
                    "[{}]",
                    if let Length::Known(length) = length {
                        length
                    } else {
                        0
                    }
                );
                self.add(element, shape);
            }
            TypeKind::Function(prototype) => {
                let prototype = &types.prototypes[prototype];
                shape.text.push('(');
                prototype
                    .parameters
                    .iter()
                    .chain([&prototype.result])
                    .for_each(|&part| self.add(part, shape));
                shape.text.push(')');
            }
            TypeKind::Record(id) => match (&types.records[id], self.positions.get(&id)) {
                (record, None) if record.tag.is_none() && record.definition().is_some() => {
                    self.members(record, shape)
                }
                (record, position) => {
                    let tag = record
                        .tag
                        .filter(|_| matches!(record.origin, Origin::Undefined));
                    shape.text.push('?');
                    shape.links.push(
                        position
                            .copied()
                            .map(Link::Defined)
                            .or(tag.map(Link::Tag))
                            .unwrap_or(Link::Other),
                    );
                }
            },
            TypeKind::Block(_) => shape.text.push('^'),
            kind => _ = write!(shape.text, "{kind:?},"),
        }
    }
}
