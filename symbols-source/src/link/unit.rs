//! What linking keeps of a unit's tree: the parts of its file scope, and the names that each declares and needs.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::repairs::Repairs;
use super::shapes::{Definition, Shape, Shaper};
use crate::check::Environment;
use crate::names::{Name, Names};
use crate::preprocess::Directive;
use crate::sources::Dialect;
use crate::syntax::{
    At, Declarator, Declared, ExprKind, FileName, Id, Module, Naming, Site, Span, SpecifierKind,
    Variable,
};
use crate::token::Token;

/// A name of the file scope.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub name: Name,
    pub is_tag: bool,
}

impl Key {
    pub fn ordinary(name: Name) -> Self {
        Self {
            name,
            is_tag: false,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Mention {
    pub at: At,
    pub key: Key,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Declares,
    Calls,
    Uses,
    /// Nothing in the unit declares it.
    Undeclared,
    /// It is one of Rust's symbols.
    Rusts,
}

/// A declaration or a function's definition.
pub struct Item {
    pub span: Span,
    /// The specifiers, and then each declarator with its initialiser or its body.
    pub parts: Range<usize>,
    /// The struct, union or enumeration that the specifiers define.
    pub definition: Option<Span>,
    pub is_function: bool,
}

pub struct Part {
    pub span: Span,
    /// The first part of its item.
    pub specifiers: usize,
}

#[derive(Default)]
pub struct Entity {
    /// Those that declare it.
    pub parts: Vec<usize>,
    pub object: Option<Object>,
}

/// A variable or a function.
pub struct Object {
    /// Its name in its definition, or else in its first declaration.
    pub at: At,
    pub is_defined: bool,
    pub is_function: bool,
    pub is_static: bool,
    pub is_inline: bool,
    pub is_overloadable: bool,
    pub is_kernel: bool,
    /// Whether the host may ask for it.
    pub is_symbol: bool,
    /// Whether it is declared as one of Rust's symbols.
    pub is_rusts: bool,
    /// `None` if the declaration does not give it all.
    pub shape: Option<Shape>,
    /// What is between the parentheses of its definition.
    pub parameters: Span,
    /// The `)` of each declaration that has no parameters, which in C says nothing of them.
    pub open_lists: Vec<At>,
}

pub struct Unit {
    pub name: String,
    pub dialect: Dialect,
    pub tokens: Vec<Token>,
    pub directives: Vec<Directive>,
    pub items: Vec<Item>,
    pub parts: Vec<Part>,
    /// In order.
    pub mentions: Vec<Mention>,
    pub entities: FxHashMap<Key, Entity>,
    pub definitions: Vec<Definition>,
    pub repairs: Repairs,
    /// What no file scope may declare: Rust's types and variants that it uses, and tags that its blocks name early.
    pub reserved_names: Vec<Key>,
}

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
        let (shaper, (tokens, directives, items, parts, mentions, entities)) =
            (Shaper::new(&module), Default::default());
        let mut repairs = Repairs::new(&module, dialect, environment);
        if has_long_long {
            repairs.find_tests_for_long(&module.text);
        }
        let definitions = shaper.definitions(&module.file_names);
        let structs = module.host_mentions.iter().map(|it| Key {
            name: module.text.name(it.at),
            is_tag: it.is_tag,
        });
        let enums = module
            .host_enums
            .keys()
            .chain(module.host_constants.iter().map(|(name, _)| name));
        let reserved_names = structs
            .chain(enums.copied().map(Key::ordinary))
            .chain(early_tags(&module))
            .collect();
        let mut unit = Self {
            reserved_names,
            name,
            dialect,
            tokens,
            directives,
            items,
            parts,
            mentions,
            entities,
            definitions,
            repairs,
        };
        unit.find_parts(&module);
        unit.find_mentions(&module);
        module
            .declarators
            .iter()
            .for_each(|(id, _)| unit.declare(&module, &shaper, id));
        unit.mentions
            .sort_by_key(|mention| (mention.at, mention.role));
        unit.mentions.dedup_by_key(|mention| mention.at);
        unit.forget_dropped(module.text.tokens.len());
        for &Mention { at, key, role } in unit
            .mentions
            .iter()
            .filter(|mention| mention.role < Role::Undeclared)
        {
            let part = unit
                .parts
                .partition_point(|part| part.span.start <= at)
                .checked_sub(1);
            unit.entities
                .entry(key)
                .or_default()
                .parts
                .extend(part.filter(|_| role == Role::Declares));
        }
        unit.repairs.obstacles.sort();
        (unit.tokens, unit.directives) = (module.text.tokens, module.text.directives);
        (unit, module.text.names)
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
            .retain(|&(at, _)| !is_dropped[at as usize]);
    }

    fn find_parts(&mut self, module: &Module) {
        for item in &module.items {
            let (specifiers, is_function) = (self.parts.len(), item.function.is_some());
            let declaration = module.declarations[item.declarations]
                .first()
                .filter(|it| it.site == Site::File);
            if let Some(declaration) = declaration {
                self.parts.push(Part {
                    span: Span::new(item.span.start, declaration.specifiers.end),
                    specifiers,
                });
                for declarator in declaration
                    .declarators
                    .iter()
                    .map(|&id| &module.declarators[id])
                {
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

    fn declare(&mut self, module: &Module, shaper: &Shaper<'_>, id: Id<Declarator>) {
        let (declarator, text) = (&module.declarators[id], &module.text);
        let (declaration, Some(at)) = (
            &module.declarations[declarator.declaration],
            declarator.name,
        ) else {
            return;
        };
        let (key, is_at_file_scope) =
            (Key::ordinary(text.name(at)), declaration.site == Site::File);
        let (is_defined, family) = match declarator.declares {
            Declared::Function(function) => {
                let own = &module.functions[function];
                (
                    own.body.is_some() && own.declarator == id,
                    Some(module.family_of(function)),
                )
            }
            Declared::Variable(variable) if is_linked(module, variable) => {
                let own = &module.variables[variable];
                (own.is_defined && own.declarator == id, None)
            }
            Declared::Symbol(_) => (false, None),
            Declared::Type if is_at_file_scope => {
                return self.mentions.push(Mention {
                    at,
                    key,
                    role: Role::Declares,
                });
            }
            _ => return,
        };
        self.mentions.push(Mention {
            at,
            key,
            role: if is_at_file_scope {
                Role::Declares
            } else {
                Role::Uses
            },
        });
        let list = declarator.parameters.as_ref();
        let parameters = list
            .map(|list| Span::new(list.open + 1, text.partner(list.open)))
            .unwrap_or_default();
        let is_open =
            self.dialect == Dialect::C && list.is_some() && parameters.is_empty() && !is_defined;
        let is_symbol = |id: Id<Variable>| module.variables[id].class.is_symbol();
        let new = Object {
            at,
            is_defined,
            is_function: family.is_some(),
            is_static: declaration.has(SpecifierKind::Static),
            is_inline: declaration
                .others
                .iter()
                .any(|other| text.spelling(other.span.start).contains("inline")),
            is_overloadable: family.is_some_and(|family| family.is_overloadable),
            is_kernel: family.is_some_and(|family| family.is_kernel),
            is_symbol: matches!(declarator.declares, Declared::Variable(id) if is_symbol(id))
                && self.dialect != Dialect::C,
            is_rusts: matches!(declarator.declares, Declared::Symbol(_)),
            shape: (!is_open && !list.is_some_and(|list| list.is_old_style))
                .then(|| shaper.of_object(declarator.ty)),
            parameters: if list.is_some_and(|list| list.is_old_style) {
                Span::default()
            } else {
                parameters
            },
            open_lists: Vec::from_iter(is_open.then_some(parameters.end)),
        };
        let object = &mut self.entities.entry(key).or_default().object;
        *object = Some(match object.take() {
            None => new,
            Some(old) => {
                let (is_static, open_lists) = (
                    old.is_static || new.is_static,
                    [&old.open_lists[..], &new.open_lists].concat(),
                );
                let is_better = !old.is_defined && (new.is_defined || old.shape.is_none());
                Object {
                    is_static,
                    open_lists,
                    ..if is_better { new } else { old }
                }
            }
        });
    }

    pub fn object(&self, key: Key) -> Option<&Object> {
        self.entities.get(&key)?.object.as_ref()
    }

    pub fn mentions_in(&self, span: Span) -> impl Iterator<Item = Mention> {
        let rest = &self.mentions[self
            .mentions
            .partition_point(|mention| mention.at < span.start)..];
        rest.iter()
            .copied()
            .take_while(move |mention| mention.at < span.end)
    }
}

/// The tags that a function names before it defines them. Another unit's tag would be taken for that mention.
fn early_tags(module: &Module) -> impl Iterator<Item = Key> {
    module.types.records.iter().filter_map(|(_, record)| {
        let (name, span) = (
            record.tag?,
            record.definition().filter(|it| it.is_in_function)?.span,
        );
        let item = module.items[..module
            .items
            .partition_point(|item| item.span.start <= span.start)]
            .last()?;
        let is_mention = |at| {
            module.text.name(at + 1) == name
                && matches!(module.text.spelling(at), "struct" | "union")
        };
        (item.span.start..span.start)
            .any(is_mention)
            .then_some(Key { name, is_tag: true })
    })
}

/// Whether a variable is of the file scope, wherever it is declared.
fn is_linked(module: &Module, id: Id<Variable>) -> bool {
    let site =
        module.declarations[module.declarators[module.variables[id].declarator].declaration].site;
    site == Site::File || (!module.variables[id].is_defined && site != Site::Parameter)
}
