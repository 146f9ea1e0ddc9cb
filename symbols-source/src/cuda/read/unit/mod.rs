//! What a unit declares. Each declaration is read when it is first needed, and the outcome is kept.

pub mod access;
pub mod bases;
mod bounds;
pub mod classes;
pub mod constants;
pub mod copies;
pub mod deduction;
pub mod definitions;
pub mod describe;
pub mod entering;
pub mod enums;
pub mod functions;
pub mod globals;
pub mod halves;
pub mod instances;
pub mod layouts;
pub mod lookup;
pub mod named_types;
pub mod requests;
pub mod roots;
pub mod rust;
pub mod scopes;
pub mod signatures;
pub mod statics;
pub mod templates;
pub mod textures;
pub mod types;

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::classes::Class;
use self::constants::Constants;
use self::enums::Enum;
use self::functions::{Function, Functions};
use self::scopes::{Found, ItemId, Scope, ScopeId, Scopes};
use self::textures::Textures;
use self::types::{Argument, Kind, Number, Type};
use super::Settings;
use super::build::function_pointers::FunctionPointers;
use super::build::operand::Operand;
use crate::cuda::budget::Budget;
use crate::cuda::naming::Identifiers;
use crate::cuda::skim::declarations::{SkimmedNames, Skimmer};
use crate::cuda::skim::items::{CONSTRUCTOR, Item};
use crate::cuda::skim::tokens::{At, Tokens};
use crate::cuda::tree::{self, Program, UnitTree};
use crate::device::Device;
use crate::layout::Scalar;
use crate::syntax::{Arena, Id};

pub struct Unit<'a> {
    pub tokens: &'a Tokens<'a>,
    pub budget: &'a Budget,
    pub settings: Settings<'a>,
    pub scopes: Scopes<'a>,
    pub classes: Arena<Class>,
    pub enums: Arena<Enum>,
    pub functions: Functions,
    pub function_pointers: FunctionPointers,
    pub constants: Constants,
    pub textures: Textures,
    /// The class or the enumeration that each keyword defines in a scope.
    pub tags: FxHashMap<(ScopeId, At), Type>,
    /// What templates other than functions have given.
    pub instances: FxHashMap<(ItemId, Vec<Argument>), Found>,
    /// The variables that are arguments of templates, by their identifiers.
    pub addressed: FxHashMap<Rc<str>, Operand>,
    /// The classes that the source names and does not declare, such as Rust's.
    pub foreign_classes: FxHashMap<String, Id<Class>>,
    /// The tokens for which the `[=]` of a lambda has copied a variable.
    pub copied_names: FxHashSet<At>,
    pub skimmed: SkimmedNames<'a>,
    /// All that namespaces and Rust declare, which a local variable must not hide in OpenCL C.
    pub outer_names: FxHashSet<&'a str>,
    /// The identifiers of functions and variables.
    pub identifiers: Identifiers,
    /// Those of structs and unions, which C keeps apart from the others.
    pub tag_identifiers: Identifiers,
    /// How many more undeclared names get a search for one that is like them.
    pub searches_left: Cell<usize>,
    /// The units before this one, and this one so far.
    pub program: Program,
    /// Its position among the program's units.
    pub index: usize,
}

impl<'a> Unit<'a> {
    pub fn new(
        tokens: &'a Tokens<'a>,
        budget: &'a Budget,
        settings: Settings<'a>,
        mut program: Program,
    ) -> Self {
        let mut scopes = Scopes::default();
        for parent in [None, Some(Scopes::BUILT_IN)] {
            scopes.add(Scope {
                parent,
                is_namespace: true,
                ..Scope::default()
            });
        }
        for (name, is_surface) in [
            ("cudaTextureObject_t", false),
            ("cudaSurfaceObject_t", true),
        ] {
            scopes.define(
                Scopes::BUILT_IN,
                name,
                Found::Type(Kind::Handle { is_surface }.into()),
            );
        }
        let index = program.units.len();
        program.units.push(UnitTree {
            positions: tokens.positions(),
            own_start: tokens.start,
            ..UnitTree::default()
        });
        let environment = settings.environment;
        let rust_names = environment
            .symbols
            .iter()
            .map(|&symbol| environment.catalog.symbols[symbol].name.as_str());
        Self {
            tokens,
            budget,
            settings,
            scopes,
            classes: Arena::default(),
            enums: Arena::default(),
            functions: Functions::default(),
            function_pointers: FunctionPointers::default(),
            constants: Constants::default(),
            textures: Textures::default(),
            tags: FxHashMap::default(),
            instances: FxHashMap::default(),
            addressed: FxHashMap::default(),
            foreign_classes: FxHashMap::default(),
            copied_names: FxHashSet::default(),
            skimmed: SkimmedNames::default(),
            outer_names: rust_names.collect(),
            identifiers: Identifiers::default(),
            tag_identifiers: Identifiers::default(),
            searches_left: Cell::new(32),
            program,
            index,
        }
    }

    pub fn device(&self) -> &'a Device {
        self.settings.environment.device
    }

    /// Its own part of the tree.
    pub fn output(&mut self) -> &mut UnitTree {
        &mut self.program.units[self.index]
    }

    /// `class_name` is that of the class whose members are skimmed.
    pub fn skimmer(&mut self, class_name: Option<&'a str>) -> Skimmer<'a, '_> {
        Skimmer {
            tokens: self.tokens,
            seen: &mut self.skimmed,
            class_name,
            hides: false,
            items: Vec::new(),
        }
    }

    pub fn item(&self, id: ItemId) -> Item<'a> {
        self.scopes[id].item
    }

    /// A function's first declaration.
    pub fn item_of(&self, function: Id<Function>) -> Item<'a> {
        self.item(self.functions[function].item)
    }

    /// The class that a declaration is a member of.
    pub fn owner(&self, id: ItemId) -> Option<Id<Class>> {
        self.scopes[self.scopes[id].scope]
            .class
            .filter(|_| !self.item(id).flags.is_friend)
    }

    /// Whether a call of it has an object as its first operand, as even that of a static member function has.
    pub fn takes_object(&self, id: ItemId) -> bool {
        self.owner(id).is_some() && self.item(id).name != CONSTRUCTOR
    }

    /// nvcc lets device code call `constexpr` functions if it is asked to.
    pub fn is_for_device(&self, id: ItemId) -> bool {
        let Item { flags, name_at, .. } = self.item(id);
        flags.is_device
            || flags.is_kernel
            || flags.is_constexpr
            || flags.is_deleted
            || self.tokens.is_built_in(name_at)
    }

    /// Whether it starts with `template <>`.
    pub fn is_specialization(&self, id: ItemId) -> bool {
        self.item(id)
            .head
            .is_some_and(|open| self.tokens.text(open + 1) == ">")
    }

    /// The number that a type is held as.
    pub fn stored(&self, ty: &Type) -> Option<Number> {
        match ty.kind {
            Kind::Enum(id) => Some(self.enums[id].stored),
            _ => ty.number(),
        }
    }

    /// The number that a type is, or the underlying type of an enumeration.
    pub fn underlying(&self, ty: &Type) -> Option<Number> {
        match ty.kind {
            Kind::Enum(id) => Some(self.enums[id].underlying),
            _ => ty.number(),
        }
    }

    /// The number that a type is, or converts to without a cast.
    pub fn arithmetic(&self, ty: &Type) -> Option<Number> {
        match ty.kind {
            Kind::Enum(id) if self.enums[id].is_scoped => None,
            _ => self.stored(ty),
        }
    }

    /// Whether it is a class that is one of OpenCL's vectors.
    pub fn is_vector(&self, ty: &Type) -> bool {
        ty.class()
            .is_some_and(|class| self.classes[class].is_vector)
    }

    /// What the type is in the tree.
    pub fn lower(&self, ty: &Type) -> tree::Type {
        let kind = match &ty.kind {
            Kind::Pointer(target) | Kind::Reference { target, .. } if target.is_function() => {
                tree::Kind::Scalar(Scalar::ULong)
            }
            Kind::Pointer(target) | Kind::Reference { target, .. } => {
                tree::Kind::Pointer(self.lower(target).into())
            }
            Kind::Array(element, length) => tree::Kind::Array(self.lower(element).into(), *length),
            Kind::Number(Number::Bool) => tree::Kind::Bool,
            Kind::Number(number) => tree::Kind::Scalar(number.scalar()),
            Kind::Enum(id) => tree::Kind::Scalar(self.enums[*id].stored.scalar()),
            Kind::Null | Kind::Handle { .. } => tree::Kind::Scalar(Scalar::ULong),
            Kind::Class(class) => self.classes[*class].lowered.clone(),
            _ => tree::Kind::Void,
        };
        tree::Type {
            is_const: ty.is_const,
            is_volatile: ty.is_volatile,
            ..kind.into()
        }
    }

    /// The same for an object, which is never `const` in the tree, since a constructor may have to set it.
    pub fn lower_object(&self, ty: &Type) -> tree::Type {
        self.lower(&ty.with(false, ty.is_volatile))
    }
}
