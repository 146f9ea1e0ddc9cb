//! Lists the unit's classes and enumerations for `kernels!`, which declares them in Rust.
//!
//! OpenCL C gets only the classes that device code reaches, and has each enumeration as an integer. So this has all
//! classes printed, and notes which integers were enumerations.

use rustc_hash::FxHashMap;

use super::classes::Class;
use super::enums::Enum;
use super::scopes::{Binding, Declared, Found, ItemId, ScopeId};
use super::types::{Kind, Type};
use super::{Unit, layouts, lookup};
use crate::cuda::skim::items::ItemKind;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree;
use crate::interface::extras::{DeclarationName, Enumeration, NamedTypes};
use crate::syntax::Id;

struct Listing<'l> {
    named: &'l mut NamedTypes,
    /// The position of each enumeration that has been listed.
    enums: FxHashMap<Id<Enum>, usize>,
}

/// Lists the types of all declarations from the index `first` on, which is the first after CUDA's own header.
pub fn list(unit: &mut Unit<'_>, first: usize, named: &mut NamedTypes) {
    let mut listing = Listing {
        named,
        enums: FxHashMap::default(),
    };
    // Completing a class adds the declarations that it has.
    let mut next = first;
    while next < unit.scopes.item_count() {
        listing.declaration(unit, Id::new(next));
        next += 1;
    }
    for (id, class) in unit.classes.iter() {
        if let tree::Kind::Record(record) = class.lowered {
            listing.fields(unit, &unit.program.records[record].name, id);
        }
    }
    for root in &unit.program.units[unit.index].roots {
        let signature = &unit.functions[unit.functions.sources[root]].signature;
        for parameter in &signature.parameters {
            let name = parameter.name.map_or("", |at| unit.tokens.text(at));
            listing.note_use(
                unit,
                &unit.program.functions[*root].name,
                name,
                &parameter.ty,
            );
        }
    }
}

impl Listing<'_> {
    fn declaration(&mut self, unit: &mut Unit<'_>, id: ItemId) {
        let Declared { item, scope, .. } = unit.scopes[id];
        let is_open = |it: ScopeId| {
            let class = unit.scopes[it].class.map(|class| &unit.classes[class]);
            unit.scopes[it].is_namespace || class.is_some_and(|own| own.origin.is_none())
        };
        let is_type = matches!(
            item.kind,
            ItemKind::Class(_)
                | ItemKind::Enum(_)
                | ItemKind::Typedef
                | ItemKind::Alias
                | ItemKind::Enumerator(_)
        );
        let is_symbol =
            item.kind == ItemKind::Variable && (item.flags.is_device || item.flags.is_constant);
        if !(is_type || is_symbol)
            || item.template_head.is_some()
            || unit.tokens.is_built_in(item.name_at)
            || !unit.scopes.outwards(scope).all(is_open)
        {
            return;
        }
        let name = format!("{}{}", unit.scopes.path(scope), item.name);
        match lookup::resolve(unit, id) {
            Ok(Found::Value(value)) if is_symbol => self.note_use(unit, "", &name, &value.ty),
            Ok(Found::Value(value)) => _ = self.enumeration(unit, &value.ty),
            Ok(Found::Type(ty)) => {
                if let Some(position) = self.enumeration(unit, &ty) {
                    self.named.enums[position].names.push(name);
                } else if let Some(class) = ty.class() {
                    self.class(unit, class, name, item.name_at);
                }
            }
            Err(failure) if is_type && !matches!(item.kind, ItemKind::Enumerator(_)) => {
                self.named.refused.push((name, failure.message));
            }
            _ => {}
        }
    }

    fn class(&mut self, unit: &mut Unit<'_>, class: Id<Class>, name: String, at: At) {
        let tree::Kind::Record(record) = unit.classes[class].lowered else {
            return;
        };
        match layouts::body(unit, class, at) {
            Err(failure) => self.named.refused.push((name, failure.message)),
            Ok(body) if body.is_empty => {
                self.named.refused.push((name, "it has no data".to_owned()));
            }
            Ok(_) => {
                let tag = unit.program.records[record].name.clone();
                self.named.records.push((tag, name));
                unit.output().kept_records.push(record);
            }
        }
    }

    /// Lists a type if it is an enumeration, and returns its position.
    fn enumeration(&mut self, unit: &Unit<'_>, ty: &Type) -> Option<usize> {
        let Kind::Enum(id) = ty.kind else { return None };
        if let Some(&position) = self.enums.get(&id) {
            return Some(position);
        }
        let own = &unit.enums[id];
        // An unnamed enumeration is called by its keyword, and its enumerators are those of the scope around it.
        let path = own.name.strip_suffix("enum");
        let path = path.filter(|path| path.is_empty() || path.ends_with("::"));
        let mut values = Vec::new();
        for (name, bindings) in &unit.scopes[own.scope].names {
            if let [(_, Binding::Known(Found::Value(value)))] = &bindings[..] {
                values.push((
                    format!("{}{name}", path.unwrap_or_default()),
                    value.integer()?,
                ));
            }
        }
        values.sort_by(|a, b| (a.1, &a.0).cmp(&(b.1, &b.0)));
        self.enums.insert(id, self.named.enums.len());
        let names = match path {
            Some(_) => Vec::new(),
            None => vec![own.name.clone()],
        };
        self.named.enums.push(Enumeration {
            names,
            scalar: own.stored.scalar(),
            values,
        });
        Some(self.named.enums.len() - 1)
    }

    fn note_use(&mut self, unit: &Unit<'_>, owner: &str, name: &str, ty: &Type) {
        let core = ty.layers().last();
        if let Some(position) = core.and_then(|core| self.enumeration(unit, core)) {
            let key = DeclarationName::new(owner, name);
            self.named.enum_uses.insert(key, position);
        }
    }

    /// The members of an anonymous struct count as those of `owner`.
    fn fields(&mut self, unit: &Unit<'_>, owner: &str, class: Id<Class>) {
        let Some(Ok(body)) = &unit.classes[class].body else {
            return;
        };
        for field in &body.fields {
            match field.anonymous_class() {
                Some(inner) => self.fields(unit, owner, inner),
                None => self.note_use(unit, owner, &field.name, &field.ty),
            }
        }
    }
}
