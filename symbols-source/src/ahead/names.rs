//! The types that a unit in OpenCL C or C has given names, in the form that the CUDA reader gives its own.

use rustc_hash::FxHashMap;

use crate::interface::extras::{DeclarationName, Enumeration, NamedTypes};
use crate::syntax::{
    At, Declared, Enumerator, Id, Module, Record, Site, SpecifierKind, TypeKind, Value, Variety,
};
use crate::text::names::{Name, as_written};

/// What a unit's types are called.
#[derive(Default)]
pub struct TypeNames {
    /// In the order of the source. A record has an entry for each of its names, with the one to prefer first.
    pub records: Vec<(Id<Record>, String)>,
    pub enums: Vec<Enumeration>,
    /// The position among those of each type that is one. CUDA's are only integers by now.
    pub varieties: FxHashMap<Variety, usize>,
    /// As in [`NamedTypes`].
    pub enum_uses: FxHashMap<DeclarationName, usize>,
    /// As in [`NamedTypes`].
    pub refused: Vec<(String, String)>,
}

impl TypeNames {
    pub fn of_cuda(module: &Module, named: NamedTypes) -> Self {
        let records = module.types.records.iter();
        let by_tag: FxHashMap<_, _> = records
            .filter_map(|(id, record)| Some((module.spelling(record.tag?), id)))
            .collect();
        let find = |(tag, name): (String, String)| Some((*by_tag.get(&*tag)?, name));
        Self {
            records: named.records.into_iter().filter_map(find).collect(),
            enums: named.enums,
            varieties: FxHashMap::default(),
            enum_uses: named.enum_uses,
            refused: named.refused,
        }
    }

    /// `is_users` says whether a token is in one of the user's files, and not in a standard header.
    pub fn of_c(module: &Module, is_users: &dyn Fn(At) -> bool) -> Self {
        let mut names = Self::default();
        let spell = |name| as_written(module.spelling(name));
        let types = &module.types;
        for (ty, enumerators) in &module.enumerations {
            let (TypeKind::Scalar(scalar), Some(variety @ Variety::Enumeration { tag, body })) =
                (types.kind(*ty), types.get(*ty).variety)
            else {
                continue;
            };
            let value = |&(name, id): &(Name, Id<Enumerator>)| match module.enumerators[id].value? {
                Value::Integer(value, _) => Some((spell(name), value)),
                _ => None,
            };
            if is_users(body) {
                names.varieties.insert(variety, names.enums.len());
                names.enums.push(Enumeration {
                    names: tag.map(spell).into_iter().collect(),
                    scalar,
                    values: enumerators.iter().filter_map(value).collect(),
                });
            }
        }
        for (_, declarator) in module.declarators.iter() {
            let declaration = &module.declarations[declarator.declaration];
            let is_typedef = declarator.declares == Declared::Type
                && declaration.site == Site::File
                && declaration.has(SpecifierKind::Typedef);
            let Some(at) = declarator.name.filter(|&at| is_typedef && is_users(at)) else {
                continue;
            };
            let (name, ty) = (spell(module.text.name(at)), types.get(declarator.ty));
            if let TypeKind::Record(record) = ty.kind {
                names.records.push((record, name));
            } else if let Some(&position) = ty.variety.and_then(|it| names.varieties.get(&it)) {
                names.enums[position].names.push(name);
            }
        }
        for (id, record) in types.records.iter() {
            let definition = record.definition();
            let is_own = definition.is_some_and(|it| !it.is_in_function && is_users(it.open));
            if let Some(tag) = record.tag.filter(|_| is_own) {
                names.records.push((id, spell(tag)));
            }
        }
        names
    }
}
