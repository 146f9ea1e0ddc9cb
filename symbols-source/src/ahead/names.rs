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
    /// The records, in the order of the source. A record has an entry for each of its names, with the one to prefer first.
    pub records: Vec<(Id<Record>, String)>,
    pub enums: Vec<Enumeration>,
    /// The position in `enums` of each enumeration type. CUDA's are only integers by now.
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
        names.add_enums(module, is_users);
        names.add_typedefs(module, is_users);
        names.add_tags(module, is_users);
        names
    }

    fn add_enums(&mut self, module: &Module, is_users: &dyn Fn(At) -> bool) {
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
                self.varieties.insert(variety, self.enums.len());
                self.enums.push(Enumeration {
                    names: tag.map(spell).into_iter().collect(),
                    scalar,
                    values: enumerators.iter().filter_map(value).collect(),
                });
            }
        }
    }

    fn add_typedefs(&mut self, module: &Module, is_users: &dyn Fn(At) -> bool) {
        for (_, declarator) in module.declarators.iter() {
            let declaration = &module.declarations[declarator.declaration];
            let is_typedef = declarator.declares == Declared::Type
                && declaration.site == Site::File
                && declaration.has(SpecifierKind::Typedef);
            let Some(at) = declarator.name.filter(|&at| is_typedef && is_users(at)) else {
                continue;
            };
            let name = as_written(module.spelling(module.text.name(at)));
            let ty = module.types.get(declarator.ty);
            if let TypeKind::Record(record) = ty.kind {
                self.records.push((record, name));
            } else if let Some(&position) = ty.variety.and_then(|it| self.varieties.get(&it)) {
                self.enums[position].names.push(name);
            }
        }
    }

    fn add_tags(&mut self, module: &Module, is_users: &dyn Fn(At) -> bool) {
        for (id, record) in module.types.records.iter() {
            if let Some(tag) = record.tag
                && let Some(definition) = record.definition()
                && !definition.is_in_function
                && is_users(definition.open)
            {
                self.records.push((id, as_written(module.spelling(tag))));
            }
        }
    }
}
