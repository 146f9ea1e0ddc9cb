//! Makes a [`Unit`] of a parsed module, whose tree is then dropped.

use rustc_hash::FxHashMap;

use super::repairs::Repairs;
use super::shapes::Shaper;
use super::unit::{Item, Key, Mention, Object, Part, Role, Unit};
use crate::check::Environment;
use crate::syntax::{
    Declarator, Declared, ExprKind, FileName, Id, Module, Naming, Site, Span, SpecifierKind,
    Variable,
};
use crate::text::names::Names;
use crate::text::sources::Dialect;

impl Unit {
    /// Hands back the module's names, for the next unit.
    pub fn new(
        name: String,
        dialect: Dialect,
        has_long_long: bool,
        mut module: Module,
        environment: &Environment<'_>,
    ) -> (Self, Names) {
        module.file_names.sort_by_key(|name| name.at);
        let shaper = Shaper::new(&module);
        let mut repairs = Repairs::new(&module, dialect, environment);
        if has_long_long {
            repairs.find_tests_for_long(&module.text);
        }
        let mut unit = Self {
            name,
            dialect,
            tokens: Vec::new(),
            directives: Vec::new(),
            items: Vec::new(),
            parts: Vec::new(),
            mentions: Vec::new(),
            entities: FxHashMap::default(),
            definitions: shaper.definitions(&module.file_names),
            repairs,
            reserved_names: reserved_names(&module),
        };
        unit.find_parts(&module);
        unit.find_mentions(&module);
        for (id, _) in module.declarators.iter() {
            unit.declare(&module, &shaper, id);
        }
        unit.mentions
            .sort_by_key(|mention| (mention.at, mention.role));
        unit.mentions.dedup_by_key(|mention| mention.at);
        unit.forget_dropped(module.text.tokens.len());
        unit.find_declaring_parts();
        unit.repairs.obstacles.sort();
        unit.tokens = module.text.tokens;
        unit.directives = module.text.directives;
        (unit, module.text.names)
    }

    /// Gives each name of the unit's own an entity, with the parts that declare it.
    fn find_declaring_parts(&mut self) {
        for &Mention { at, key, role } in &self.mentions {
            if role.is_foreign() {
                continue;
            }
            let part = self.part_at(at);
            let entity = self.entities.entry(key).or_default();
            if role == Role::Declares
                && let Some(part) = part
            {
                entity.parts.push(part);
            }
        }
    }

    /// What is left out of the unit needs nothing, and is no obstacle.
    fn forget_dropped(&mut self, token_count: usize) {
        if self.repairs.dropped.is_empty() {
            return;
        }
        let mut is_dropped = vec![false; token_count];
        for span in &self.repairs.dropped {
            is_dropped[span.start as usize..span.end as usize].fill(true);
        }
        self.mentions
            .retain(|mention| !is_dropped[mention.at as usize]);
        self.repairs
            .obstacles
            .retain(|obstacle| !is_dropped[obstacle.at as usize]);
    }

    fn find_parts(&mut self, module: &Module) {
        for item in &module.items {
            let specifiers = self.parts.len();
            let is_function = item.function.is_some();
            let declaration = module.declarations[item.declarations]
                .first()
                .filter(|it| it.site == Site::File);
            if let Some(declaration) = declaration {
                self.parts.push(Part {
                    span: Span::new(item.span.start, declaration.specifiers.end),
                    specifiers,
                });
                for &id in &declaration.declarators {
                    let declarator = &module.declarators[id];
                    let end = if is_function {
                        item.span.end
                    } else {
                        declarator.separator
                    };
                    self.parts.push(Part {
                        span: Span::new(declarator.span.start, end),
                        specifiers,
                    });
                }
            }
            let definition = declaration.and_then(|it| it.definition);
            self.items.push(Item {
                span: item.span,
                parts: specifiers..self.parts.len(),
                definition,
                is_function,
            });
        }
    }

    fn find_mentions(&mut self, module: &Module) {
        for &FileName { at, role } in &module.file_names {
            let key = Key {
                name: module.text.name(at),
                is_tag: matches!(role, Naming::Tag | Naming::DefinedTag),
            };
            let role = if matches!(role, Naming::Ordinary | Naming::Tag) {
                Role::Uses
            } else {
                Role::Declares
            };
            self.mentions.push(Mention { at, key, role });
        }
        for (_, expression) in module.expressions.iter() {
            let role = match expression.kind {
                ExprKind::Function(_) if !expression.context.is_unevaluated => Role::Calls,
                ExprKind::Function(_) => Role::Uses,
                ExprKind::Variable(id, _) if is_linked(module, id) => Role::Uses,
                ExprKind::Driver(_) => Role::Undeclared,
                ExprKind::Slot(_) | ExprKind::State { .. } => Role::Rusts,
                _ => continue,
            };
            let at = expression.span.start;
            self.mentions.push(Mention {
                at,
                key: Key::ordinary(module.text.name(at)),
                role,
            });
        }
    }

    /// Adds the mention and the object of a declarator, if it declares something of the file scope.
    fn declare(&mut self, module: &Module, shaper: &Shaper<'_>, id: Id<Declarator>) {
        let declarator = &module.declarators[id];
        let Some(at) = declarator.name else {
            return;
        };
        let is_at_file_scope = module.declarations[declarator.declaration].site == Site::File;
        let object = self.declared_object(module, shaper, id);
        let is_typedef = declarator.declares == Declared::Type && is_at_file_scope;
        if object.is_none() && !is_typedef {
            return;
        }
        let key = Key::ordinary(module.text.name(at));
        let role = if is_at_file_scope {
            Role::Declares
        } else {
            Role::Uses
        };
        self.mentions.push(Mention { at, key, role });
        if let Some(object) = object {
            let entity = self.entities.entry(key).or_default();
            entity.object = Some(match entity.object.take() {
                Some(earlier) => earlier.redeclared(object),
                None => object,
            });
        }
    }

    /// What one declarator says of a function, or of a variable of the file scope.
    fn declared_object(
        &self,
        module: &Module,
        shaper: &Shaper<'_>,
        id: Id<Declarator>,
    ) -> Option<Object> {
        let text = &module.text;
        let declarator = &module.declarators[id];
        let declaration = &module.declarations[declarator.declaration];
        let mut family = None;
        let mut is_symbol = false;
        let is_defined = match declarator.declares {
            Declared::Function(function) => {
                family = Some(module.family_of(function));
                let function = &module.functions[function];
                function.body.is_some() && function.declarator == id
            }
            Declared::Variable(variable) if is_linked(module, variable) => {
                let variable = &module.variables[variable];
                is_symbol = variable.class.is_symbol() && self.dialect != Dialect::C;
                variable.is_defined && variable.declarator == id
            }
            Declared::Symbol(_) => false,
            _ => return None,
        };
        let mut object = Object {
            at: declarator.name?,
            is_defined,
            is_function: family.is_some(),
            is_static: declaration.has(SpecifierKind::Static),
            is_inline: declaration
                .others
                .iter()
                .any(|other| text.spelling(other.span.start).contains("inline")),
            is_overloadable: family.is_some_and(|family| family.is_overloadable),
            is_kernel: family.is_some_and(|family| family.is_kernel),
            is_symbol,
            is_rusts: matches!(declarator.declares, Declared::Symbol(_)),
            shape: Some(shaper.of_object(declarator.ty)),
            parameters: Span::default(),
            open_lists: Vec::new(),
        };
        match &declarator.parameters {
            Some(list) if list.is_old_style => object.shape = None,
            Some(list) => {
                object.parameters = Span::new(list.open + 1, text.partner(list.open));
                if self.dialect == Dialect::C && object.parameters.is_empty() && !is_defined {
                    object.shape = None;
                    object.open_lists.push(object.parameters.end);
                }
            }
            None => {}
        }
        Some(object)
    }
}

impl Object {
    /// Merges a later declaration into this one. A definition says most, and then a declaration with a whole type.
    fn redeclared(self, later: Self) -> Self {
        let is_static = self.is_static || later.is_static;
        let open_lists = [&self.open_lists[..], &later.open_lists].concat();
        let says_more = !self.is_defined && (later.is_defined || self.shape.is_none());
        let best = if says_more { later } else { self };
        Self {
            is_static,
            open_lists,
            ..best
        }
    }
}

/// Finds [`Unit::reserved_names`].
fn reserved_names(module: &Module) -> Vec<Key> {
    let structs = module.host_mentions.iter().map(|it| Key {
        name: module.text.name(it.at),
        is_tag: it.is_tag,
    });
    let enums = module.host_enums.keys().map(|&name| Key::ordinary(name));
    let variants = module
        .host_constants
        .iter()
        .map(|&(name, _)| Key::ordinary(name));
    structs
        .chain(enums)
        .chain(variants)
        .chain(early_tags(module))
        .collect()
}

/// The tags that a function names before it defines them. Another unit's tag would be taken for that mention.
fn early_tags(module: &Module) -> impl Iterator<Item = Key> {
    module.types.records.iter().filter_map(|(_, record)| {
        let tag = record.tag?;
        let start = record
            .definition()
            .filter(|it| it.is_in_function)?
            .span
            .start;
        let items_begun = module
            .items
            .partition_point(|item| item.span.start <= start);
        let function = module.items[..items_begun].last()?;
        let is_mention = |at| {
            module.text.name(at + 1) == tag
                && matches!(module.text.spelling(at), "struct" | "union")
        };
        (function.span.start..start)
            .any(is_mention)
            .then_some(Key::tag(tag))
    })
}

/// Whether a variable is of the file scope, wherever it is declared.
fn is_linked(module: &Module, id: Id<Variable>) -> bool {
    let declarator = &module.declarators[module.variables[id].declarator];
    let site = module.declarations[declarator.declaration].site;
    site == Site::File || (!module.variables[id].is_defined && site != Site::Parameter)
}
