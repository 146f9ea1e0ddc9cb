//! What a unit declares. Each declaration is read when it is first needed, and the outcome is kept.
//!
//! [`Unit`] is a set of tables. The module that defines a table has the functions that fill it. They take the whole unit,
//! since reading any declaration can need any other.
//!
//! | Subject | Modules |
//! |---|---|
//! | Where reading starts | `roots`, `requests`, `search` |
//! | Names | `scopes`, `entering`, `lookup`, `access`, `spellings`, `describe` |
//! | Types | `types`, `numbers`, `classes`, `bases`, `layouts`, `enums` |
//! | Functions | `functions`, `signatures`, `definitions`, `bounds`, `copies` |
//! | Templates | `templates`, `deduction`, `instantiations` |
//! | Variables | `globals`, `statics`, `constants`, `textures` |
//! | What is shared with Rust | `rust`, `halves`, `named_types` |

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
pub mod instantiations;
pub mod layouts;
pub mod lookup;
pub mod named_types;
mod numbers;
pub mod requests;
pub mod roots;
pub mod rust;
pub mod scopes;
mod search;
pub mod signatures;
pub mod spellings;
pub mod statics;
pub mod templates;
pub mod textures;
pub mod types;

use rustc_hash::FxHashSet;

use self::classes::{Class, Tags};
use self::constants::Constants;
use self::enums::Enum;
use self::functions::{Function, Functions};
use self::instantiations::Instantiations;
use self::scopes::{ItemId, Scopes};
use self::spellings::Spellings;
use self::textures::Textures;
use self::types::{Kind, Number, Type};
use super::Settings;
use super::build::function_pointers::FunctionPointers;
use crate::cuda::budget::Budget;
use crate::cuda::skim::declarations::Skimmer;
use crate::cuda::skim::guesses::SkimmedNames;
use crate::cuda::skim::items::{CONSTRUCTOR, Item};
use crate::cuda::skim::tokens::{At, Tokens};
use crate::cuda::tree::{self, Program, UnitTree};
use crate::layout::Scalar;
use crate::settings::device::Device;
use crate::syntax::{Arena, Id};

/// All that is known of one translation unit while it is being read.
pub struct Unit<'a> {
    pub tokens: &'a Tokens<'a>,
    pub budget: &'a Budget,
    pub settings: Settings<'a>,

    /// What skimming has found: every scope, with the declarations in it.
    pub scopes: Scopes<'a>,
    /// The names by which the skimmer guesses.
    pub skimmed: SkimmedNames<'a>,

    // These tables hold what has been read so far.
    pub classes: Arena<Class>,
    pub enums: Arena<Enum>,
    pub tags: Tags,
    pub functions: Functions,
    pub function_pointers: FunctionPointers,
    pub instantiations: Instantiations,
    pub constants: Constants,
    pub textures: Textures,
    /// The tokens for which the `[=]` of a lambda has copied a variable.
    pub implicit_captures: FxHashSet<At>,

    /// The identifiers that the output uses.
    pub spellings: Spellings<'a>,
    /// The output: the units before this one, and this one so far.
    pub program: Program,
    /// The position of this unit among the program's.
    index: usize,
}

impl<'a> Unit<'a> {
    pub fn new(
        tokens: &'a Tokens<'a>,
        budget: &'a Budget,
        settings: Settings<'a>,
        mut program: Program,
    ) -> Self {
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
            scopes: Scopes::new(),
            classes: Arena::default(),
            enums: Arena::default(),
            functions: Functions::default(),
            function_pointers: FunctionPointers::default(),
            constants: Constants::default(),
            textures: Textures::default(),
            tags: Tags::default(),
            instantiations: Instantiations::default(),
            implicit_captures: FxHashSet::default(),
            skimmed: SkimmedNames::default(),
            spellings: Spellings::new(rust_names.collect()),
            program,
            index,
        }
    }

    pub fn device(&self) -> &'a Device {
        self.settings.environment.device
    }

    /// The position of this unit among the program's.
    pub fn index(&self) -> usize {
        self.index
    }

    /// This unit's part of the tree.
    pub fn output(&mut self) -> &mut UnitTree {
        &mut self.program.units[self.index]
    }

    /// Starts skimming. `class_name` is the name of the class whose members are to be skimmed, if any.
    pub fn skimmer(&mut self, class_name: Option<&'a str>) -> Skimmer<'a, '_> {
        Skimmer {
            tokens: self.tokens,
            seen: &mut self.skimmed,
            class_name,
            is_non_public: false,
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
        if self.item(id).flags.is_friend {
            return None;
        }
        self.scopes[self.scopes[id].scope].class
    }

    /// Whether a call of it has an object as its first operand, as even that of a static member function has.
    pub fn takes_object(&self, id: ItemId) -> bool {
        self.owner(id).is_some() && self.item(id).name != CONSTRUCTOR
    }

    /// Whether device code may use a declaration. That includes `constexpr` functions, as nvcc allows on request.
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
            .template_head
            .is_some_and(|open| self.tokens.text(open + 1) == ">")
    }

    /// The number that a type is held as.
    pub fn stored_number(&self, ty: &Type) -> Option<Number> {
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
            _ => self.stored_number(ty),
        }
    }

    /// Whether it is a class that is one of OpenCL's vectors.
    pub fn is_vector(&self, ty: &Type) -> bool {
        ty.class()
            .is_some_and(|class| self.classes[class].is_vector)
    }

    /// Lowers a type of C++ to the type that it has in the tree.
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

    /// Lowers the type of an object, which is never `const` in the tree, since a constructor may have to set it.
    pub fn lower_object(&self, ty: &Type) -> tree::Type {
        self.lower(&ty.with_qualifiers(false, ty.is_volatile))
    }
}
