//! Types in a form that can be compared between units.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::syntax::{
    At, FileName, Id, Module, Naming, Origin, Qualifiers, Record, Span, TypeId, TypeKind, Variety,
};
use crate::text::names::{Name, n};

/// A type without its qualifiers.
#[derive(Default)]
pub struct Shape {
    /// A spelling of the type, with a `?` for each of `links`.
    pub text: String,
    pub links: Vec<Link>,
}

/// A struct or union that a type names.
#[derive(Clone, Copy)]
pub enum Link {
    /// The unit defines it, at this position among its definitions.
    Defined(usize),
    /// The unit has only its tag.
    Tag(Name),
    /// Rust or a function defines it.
    Other,
}

/// The definition of a struct, union or enumeration at file scope.
pub struct Definition {
    /// The tokens from `struct`, `union` or `enum` on.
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
    /// The position of each record among the unit's definitions.
    positions: FxHashMap<Id<Record>, usize>,
}

/// Whether a record has a definition of its own. One with no tag inside another is only a part of that.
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

    /// The unit's records, and then its enumerations. `names` are the module's, in the order of their tokens.
    pub fn definitions(&self, names: &[FileName]) -> Vec<Definition> {
        let records = self
            .module
            .types
            .records
            .iter()
            .filter_map(|(_, record)| self.record(record));
        let declarations = self.module.declarations.iter();
        let enumerations = declarations
            .filter_map(|(_, declaration)| self.enumeration(declaration.definition?, names));
        records.chain(enumerations).collect()
    }

    fn record(&self, record: &Record) -> Option<Definition> {
        if !stands_alone(record) {
            return None;
        }
        let definition = record.definition()?;
        let mut shape = Shape::default();
        let _ = write!(shape.text, "{:?} ", record.name());
        self.members(record, &mut shape);
        Some(Definition {
            span: definition.span,
            open: definition.open,
            tag: record.tag,
            typedef_name: record.typedef_name,
            enumerators: Vec::new(),
            shape,
        })
    }

    /// The definition that `span` holds, if it is an enumeration of the file scope.
    fn enumeration(&self, span: Span, names: &[FileName]) -> Option<Definition> {
        let text = &self.module.text;
        if text.spelling(span.start) != "enum" {
            return None;
        }
        let open = (span.start..span.end)
            .find(|&at| text.name(at) == n::LBRACE)
            .unwrap_or(span.start);
        let mut tag = None;
        let mut enumerators = Vec::new();
        let mut shape = Shape::default();
        let first = names.partition_point(|name| name.at < span.start);
        for &FileName { at, role } in names[first..].iter().take_while(|name| name.at < span.end) {
            match role {
                Naming::DefinedTag if at < open => tag = Some(text.name(at)),
                Naming::Enumerator(id) => {
                    enumerators.push(text.name(at));
                    let _ = write!(shape.text, "{:?} ", self.module.enumerators[id].value);
                }
                _ => {}
            }
        }
        if enumerators.is_empty() {
            return None;
        }
        shape.text += &text.spell(span);
        Some(Definition {
            span,
            open,
            tag,
            typedef_name: None,
            enumerators,
            shape,
        })
    }

    fn members(&self, record: &Record, shape: &mut Shape) {
        let _ = write!(shape.text, "{} {:?} {{", record.is_union, record.layout);
        for member in &record.members {
            let _ = write!(shape.text, "{:?} {} ", member.name, member.offset_bytes);
            self.add(member.ty, shape);
            // One definition stands for all that are alike, so it must allow and declare what each does.
            let types = &self.module.types;
            let text = &self.module.text;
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

    /// The shape of a variable or a function. A declaration can leave out an array's first length.
    pub fn of_object(&self, ty: TypeId) -> Shape {
        let types = &self.module.types;
        let mut shape = Shape::default();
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
                let _ = write!(shape.text, "[{}]", length.known().unwrap_or(0));
                self.add(element, shape);
            }
            TypeKind::Function(prototype) => {
                let prototype = &types.prototypes[prototype];
                shape.text.push('(');
                for &parameter in &prototype.parameters {
                    self.add(parameter, shape);
                }
                self.add(prototype.result, shape);
                shape.text.push(')');
            }
            TypeKind::Record(id) => self.add_record(id, shape),
            TypeKind::Block(_) => shape.text.push('^'),
            kind => _ = write!(shape.text, "{kind:?},"),
        }
    }

    fn add_record(&self, id: Id<Record>, shape: &mut Shape) {
        let record = &self.module.types.records[id];
        let link = match (self.positions.get(&id), record.tag, record.origin) {
            (Some(&position), ..) => Link::Defined(position),
            (None, None, Origin::Source(_)) => return self.members(record, shape),
            (None, Some(tag), Origin::Undefined) => Link::Tag(tag),
            _ => Link::Other,
        };
        shape.text.push('?');
        shape.links.push(link);
    }
}
