//! Images and samplers that the source declares as symbols, alone or as members of a struct symbol.
//!
//! OpenCL C allows an image only as a function's parameter, so memory can never hold one. Each such object therefore
//! becomes a slot that the host binds, as Rust's images and CUDA's textures are, and reaches functions as a hidden
//! parameter. Those slots must be in the catalog before the source is parsed. So a source that has any is parsed once
//! to find them, its tokens are edited, and it is parsed again:
//!
//! ```text
//! __device__ sampler_t nearest;                      ;
//! struct State { float gain; image2d_t picture; };   struct State { float gain; ulong picture; };
//! __device__ struct State state;                     __device__ struct State state;
//! read_imagef(state.picture, nearest, at)            read_imagef(<state.picture>, <nearest>, at)
//! ```
//!
//! Each `<name>` is one word, which names a slot. A member keeps eight unused bytes, so that the struct has the layout
//! of a host's struct with a `cl_mem` in that place. Since those bytes say nothing, an object can be reached only
//! through its symbol's name, and whatever would copy it is an error.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::interface::catalog::{Slot, Storage};
use crate::layout;
use crate::preprocess::Preprocessed;
use crate::syntax::{
    At, Class, Declarator, Declared, ExprId, ExprKind, Id, Length, Module, Piece, Record, Site,
    Span, SpecifierKind, Splice, Spliced, Text, TypeId, TypeKind, Variable,
};
use crate::text::diagnostic::Fault;
use crate::text::names::{UNIT_PREFIX, as_written};
use crate::text::token::{Kind, Spacing, Token};

/// The objects that one array can have. Each is an argument of every kernel that indexes the array at run time.
const MOST_ELEMENTS: usize = 1024;

/// What a source's objects turn into.
pub struct Objects {
    /// There is a slot for each image and sampler, and for each element of an array of them.
    pub slots: Vec<Slot>,
    /// Tokens to replace, each with the one word that takes their place, if any does.
    edits: Vec<(Span, Option<String>)>,
}

/// The way from a variable to an object in it: the variable, and the name of each member.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Path {
    variable: Id<Variable>,
    members: Vec<String>,
}

/// What an object, or an array of them, turns into.
struct StandIn {
    word: String,
    /// Indices into [`Objects::slots`].
    slots: Range<usize>,
}

struct Finder<'a> {
    module: &'a Module,
    /// Whether each struct has an object in it, at any depth.
    holders: FxHashMap<Id<Record>, bool>,
    stand_ins: FxHashMap<Path, StandIn>,
    objects: Objects,
    faults: Vec<Fault>,
}

/// Whether a type is an image, a sampler, or an array of either.
fn is_object(module: &Module, ty: TypeId) -> bool {
    let kind = module.types.kind(module.types.innermost(ty));
    matches!(kind, TypeKind::Image(..) | TypeKind::Sampler)
}

/// Whether a variable is an image or a sampler for the host to bind. A sampler with a value is the driver's.
pub fn is_object_symbol(module: &Module, id: Id<Variable>) -> bool {
    let variable = &module.variables[id];
    variable.class == Class::Special
        && variable.is_defined
        && variable.initializer.is_none()
        && is_object(module, variable.ty)
}

/// Finds the objects that the source declares as symbols. Returns `None` if there are none.
pub fn find(module: &Module) -> Result<Option<Objects>, Vec<Fault>> {
    let mut finder = Finder {
        module,
        holders: FxHashMap::default(),
        stand_ins: FxHashMap::default(),
        objects: Objects {
            slots: Vec::new(),
            edits: Vec::new(),
        },
        faults: Vec::new(),
    };
    for (id, variable) in module.variables.iter() {
        if is_object_symbol(module, id) || variable.class.is_symbol() {
            let mut path = Path {
                variable: id,
                members: Vec::new(),
            };
            finder.declare(&mut path, variable.ty);
        }
    }
    if finder.stand_ins.is_empty() && finder.faults.is_empty() {
        return Ok(None);
    }
    finder.edit_declarations();
    finder.edit_uses();
    if finder.faults.is_empty() {
        Ok(Some(finder.objects))
    } else {
        Err(finder.faults)
    }
}

impl Finder<'_> {
    /// Whether a type is a struct with an object in it, or an array of such structs.
    fn holds_object(&mut self, ty: TypeId) -> bool {
        let module = self.module;
        let Some(record) = module.types.record(ty) else {
            return false;
        };
        if let Some(&known) = self.holders.get(&record) {
            return known;
        }
        let members = &module.types.records[record].members;
        let holds = members
            .iter()
            .any(|member| is_object(module, member.ty) || self.holds_object(member.ty));
        self.holders.insert(record, holds);
        holds
    }

    fn refuse(&mut self, variable: Id<Variable>, reason: &str) {
        let module = self.module;
        let at = module.name_token(module.variables[variable].declarator);
        let message = format!("`{}` {reason}", module.variable_name(variable));
        self.faults.push(module.text.fault(at, message));
    }

    /// Gives slots to the objects in the part of a variable that `path` leads to.
    fn declare(&mut self, path: &mut Path, ty: TypeId) {
        let module = self.module;
        if is_object(module, ty) {
            return self.add_slots(path, ty);
        }
        if !self.holds_object(ty) {
            return;
        }
        let record = match module.types.kind(ty) {
            TypeKind::Record(record) if !module.types.records[record].is_union => record,
            TypeKind::Record(_) => {
                return self.refuse(path.variable, "has an image or a sampler in a union");
            }
            _ => {
                let reason = "has an image or a sampler in an array of structs; use a struct with an array of them";
                return self.refuse(path.variable, reason);
            }
        };
        for member in &module.types.records[record].members {
            let depth = path.members.len();
            let name = member.name.map(|name| module.spelling(name).to_owned());
            path.members.extend(name);
            self.declare(path, member.ty);
            path.members.truncate(depth);
        }
    }

    fn add_slots(&mut self, path: &Path, ty: TypeId) {
        let module = self.module;
        let (element, length) = match module.types.kind(ty) {
            TypeKind::Array(element, Length::Known(length @ 1..=MOST_ELEMENTS)) => {
                (element, Some(length))
            }
            _ => (ty, None),
        };
        let (exported, storage) = match module.types.kind(element) {
            TypeKind::Sampler => (layout::Type::Sampler, Storage::Sampler),
            TypeKind::Image(dimensions @ Some(_), _) => {
                let storage = Storage::Image {
                    suffix: Storage::ANY_SUFFIX,
                    format: Storage::ANY_FORMAT,
                };
                (layout::Type::Image(dimensions), storage)
            }
            TypeKind::Image(None, name) => {
                let name = module.spelling(name);
                return self.refuse(
                    path.variable,
                    &format!("has an `{name}`, which cannot be a symbol"),
                );
            }
            _ => {
                let reason = format!(
                    "has an array of images or samplers that needs one dimension, of 1 to {MOST_ELEMENTS} elements"
                );
                return self.refuse(path.variable, &reason);
            }
        };
        let variable = &module.variables[path.variable];
        let word = word_for(module, path);
        let names = match length {
            Some(length) => (0..length).map(|at| format!("{word}[{at}]")).collect(),
            None => vec![word.clone()],
        };
        let first = self.objects.slots.len();
        for name in names {
            self.objects.slots.push(Slot {
                name,
                is_constant: module.types.qualifiers(variable.ty).is_const,
                is_scratch: false,
                is_frozen: false,
                ty: exported.clone(),
                storage: storage.clone(),
            });
        }
        let slots = first..self.objects.slots.len();
        self.stand_ins.insert(path.clone(), StandIn { word, slots });
    }

    /// Removes the declarations of objects, and makes each member that is one a `ulong`.
    fn edit_declarations(&mut self) {
        let module = self.module;
        for (_, declaration) in module.declarations.iter() {
            let is_replaced = |&&id: &&Id<Declarator>| {
                let declarator = &module.declarators[id];
                match declarator.declares {
                    Declared::Variable(variable) => is_object_symbol(module, variable),
                    Declared::Member(..) => is_object(module, declarator.ty),
                    _ => false,
                }
            };
            let replaced = declaration.declarators.iter().filter(is_replaced).count();
            if replaced == 0 {
                continue;
            }
            let specifiers = declaration.specifiers;
            if replaced < declaration.declarators.len() || declaration.has(SpecifierKind::Typedef) {
                let message =
                    "an image or a sampler that the host binds needs a declaration of its own";
                self.faults
                    .push(module.text.fault(specifiers.start, message));
            } else if declaration.site == Site::Member {
                let edit = (specifiers, Some("ulong".to_owned()));
                self.objects.edits.push(edit);
            } else {
                let last = declaration.declarators[replaced - 1];
                let whole = Span::new(specifiers.start, module.declarators[last].separator);
                self.objects.edits.push((whole, None));
            }
        }
    }

    /// Replaces each expression that names an object with its word, and refuses the other ways to reach one.
    fn edit_uses(&mut self) {
        let module = self.module;
        let mut suffixes: FxHashMap<Path, Vec<&'static str>> = FxHashMap::default();
        for (id, expression) in module.expressions.iter() {
            let is_member = match expression.kind {
                ExprKind::Member { .. } if is_object(module, expression.ty) => true,
                ExprKind::Variable(variable, _) if is_object_symbol(module, variable) => false,
                ExprKind::Assign(_, target, _) if self.holds_object(module[target].ty) => {
                    let message = "this would copy an image or a sampler, which only the host can bind; assign the other members one by one";
                    self.faults.push(module.fault(id, message));
                    continue;
                }
                _ => continue,
            };
            if let Some(path) = path_of(module, id)
                && let Some(stand_in) = self.stand_ins.get(&path)
            {
                let word = stand_in.word.clone();
                self.objects.edits.push((expression.span, Some(word)));
                let seen = suffixes.entry(path).or_default();
                seen.extend(suffix_of_use(module, id));
            } else if is_member {
                let text = module.text.spell(expression.span);
                let message = format!(
                    "`{text}` is an image or a sampler, which can be reached only through its symbol's own name, and not through a pointer or a copy"
                );
                self.faults.push(module.fault(id, message));
            }
        }
        for (path, seen) in suffixes {
            self.settle_suffix(&path, &seen);
        }
    }

    /// Gives an image the suffix that all its uses have, if they agree.
    fn settle_suffix(&mut self, path: &Path, seen: &[&'static str]) {
        let Some(&first) = seen.first() else {
            return;
        };
        if seen.iter().any(|&other| other != first) {
            return;
        }
        for slot in &mut self.objects.slots[self.stand_ins[path].slots.clone()] {
            if let Storage::Image { suffix, .. } = &mut slot.storage {
                *suffix = first;
            }
        }
    }
}

/// A word that no source has, and that [`as_written`] turns into the name that the host knows, such as `state.picture`.
fn word_for(module: &Module, Path { variable, members }: &Path) -> String {
    let mut name = String::new();
    if let Some(function) = module.variables[*variable].function {
        name = as_written(module.function_name(function)) + "::";
    }
    name += &as_written(module.variable_name(*variable));
    for member in members {
        name = format!("{name}.{}", as_written(member));
    }
    let mut word = format!("{UNIT_PREFIX}object{}_", variable.index());
    for character in name.chars() {
        if character.is_alphanumeric() || character == '_' {
            word.push(character);
        } else {
            word += &format!("{UNIT_PREFIX}x{:x}_", u32::from(character));
        }
    }
    word
}

/// The variable and the members that an expression names, if it is nothing else.
fn path_of(module: &Module, mut id: ExprId) -> Option<Path> {
    let mut members = Vec::new();
    loop {
        match module[module.inner(id)].kind {
            ExprKind::Member {
                base,
                name,
                is_arrow: false,
            } => {
                members.insert(0, module.spelling(name).to_owned());
                id = base;
            }
            ExprKind::Variable(variable, _) => return Some(Path { variable, members }),
            _ => return None,
        }
    }
}

/// What a use says of an image's pixels: `f` if it is given to `read_imagef`, and so on. A helper may do anything.
fn suffix_of_use(module: &Module, id: ExprId) -> Option<&'static str> {
    let mut parent = module[module.outer(id)].parent?;
    if matches!(module[parent].kind, ExprKind::Index { .. }) {
        parent = module[module.outer(parent)].parent?;
    }
    let ExprKind::Call { callee, .. } = module[parent].kind else {
        return None;
    };
    let Some(name) = module.driver_name(callee) else {
        return Some(Storage::ANY_SUFFIX);
    };
    let name = module.spelling(name);
    match name
        .strip_prefix("read_image")
        .or(name.strip_prefix("write_image"))?
    {
        "f" | "h" => Some("f"),
        "i" => Some("i"),
        "ui" => Some("ui"),
        _ => None,
    }
}

impl Objects {
    /// The tokens to parse again.
    pub fn edit(&mut self, mut text: Text) -> Preprocessed {
        let splices = self.splices(&mut text);
        let spliced = Spliced::new(&text.tokens, &text.directives, splices);
        let copy = |start: usize, end: usize, out: &mut Preprocessed| {
            if start < end {
                spliced.copy_directives(Span::of(start as At), out);
                spliced.copy(Span::new(start as At, end as At), out);
            }
        };
        let mut edited = Preprocessed::new(text.names);
        let mut copied = 0;
        for mut unit in text.units {
            copy(copied, unit.token, &mut edited);
            copied = unit.token;
            unit.token = edited.tokens.len();
            edited.units.push(unit);
        }
        copy(copied, text.tokens.len(), &mut edited);
        edited
    }

    /// Each token gets a splice of its own, so that no directive between two of them is lost.
    fn splices(&self, text: &mut Text) -> Vec<Splice> {
        let mut splices = Vec::new();
        for (span, word) in &self.edits {
            for at in span.start..span.end {
                let mut pieces = Vec::new();
                if let Some(word) = word
                    && at == span.start
                {
                    let old = text.token(at);
                    let new = Token::new(Kind::Word, text.names.word(word), old.pos);
                    pieces.push(Piece::Token(new.spaced(old.spacing.max(Spacing::Space))));
                }
                splices.push(Splice {
                    span: Span::of(at),
                    pieces,
                });
            }
        }
        splices
    }
}
