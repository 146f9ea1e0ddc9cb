//! C's meaning: names, types, constants and initialisers.
//!
//! C cannot be parsed without knowing which names are types, so the parser hands each construct to the [`Checker`] as
//! soon as it has read it, and the checker adds a typed node to the module. What the checker cannot type gets the
//! unknown type and is left for the driver to accept or refuse.

mod arithmetic;
mod builtin;
mod compatible;
mod constant;
mod declare;
mod entries;
mod enumeration;
mod expression;
mod function;
mod host;
mod host_enums;
mod host_symbols;
mod initializer;
mod operators;
mod overload;
mod packing;
mod postfix;
mod record;
mod scope;
mod sink;
mod storage;

pub use self::arithmetic::{end_of_literals, evaluate_literals};
pub use self::constant::{Constant, evaluate, evaluate_for, integer, is_null, text_bytes};
pub use self::declare::{Attributes, Declaring};
pub use self::entries::items;
pub use self::initializer::{reach, walk};
pub use self::overload::{Argument, resolve};
pub use self::packing::Packing;
pub use self::record::{MemberDeclaration, TagUse};
pub use self::scope::{Binding, Tag};
pub use self::sink::{Part, Repeat, Sink};

use rustc_hash::FxHashMap;

use self::host::Hosts;
use self::host_enums::Meaning;
use self::scope::Scopes;
use crate::interface::catalog::Catalog;
use crate::layout::StructSet;
use crate::limits;
use crate::settings::device::Device;
use crate::settings::options::Version;
use crate::syntax::{
    At, Context, Family, FileName, Function, Id, Language, Module, Naming, Record, Text, TypeId,
    Types, Variable,
};
use crate::text::diagnostic::{Fault, Result};
use crate::text::names::Name;

/// What is known before the source's first line.
pub struct Environment<'a> {
    pub catalog: &'a Catalog,
    /// The indices of the catalog's symbols that the program can see.
    pub symbols: &'a [usize],
    /// The sorted indices of those that hide any others of their names.
    pub preferred_symbols: &'a [usize],
    /// Rust's structs and enums.
    pub structs: &'a StructSet,
    pub device: &'a Device,
    pub version: Version,
    pub language: Language,
    /// Whether the driver makes `0.1` a `float` without having been asked to.
    pub rounds_literals: bool,
    /// Whether the module is one unit of several.
    pub is_for_linking: bool,
}

/// Builds the module from what the parser reads.
pub struct Checker<'a> {
    pub module: Module,
    pub scopes: Scopes,
    /// What surrounds the expressions that are being added.
    pub context: Context,
    /// The function whose body is being read.
    pub enclosing_function: Option<Id<Function>>,
    /// Whether the initialiser of a static variable is being read.
    pub in_static_initializer: bool,
    /// Mistakes that do not stop the parse.
    faults: Vec<Fault>,
    environment: &'a Environment<'a>,
    hosts: Hosts,
    /// The names that Rust's enums have been declared under.
    enum_names: FxHashMap<Name, (Binding, Meaning<'a>)>,
    packing: Packing,
    /// The attributes that records have ahead of their definitions. `None` where only the driver knows what comes of them.
    attributed: FxHashMap<Id<Record>, Option<Attributes>>,
    families: FxHashMap<Name, Id<Family>>,
    /// The variables that every declaration of their name at file scope, or with `extern`, refers to.
    linked: FxHashMap<Name, Id<Variable>>,
}

impl<'a> Checker<'a> {
    pub fn new(text: Text, environment: &'a Environment<'a>) -> Self {
        let scopes = Scopes::new(&text.names);
        let packing = Packing::new(&text.directives);
        let types = Types::new(environment.device.pointer_size_bytes);
        let mut checker = Self {
            module: Module::new(text, types, environment.language),
            scopes,
            context: Context::default(),
            enclosing_function: None,
            in_static_initializer: false,
            faults: Vec::new(),
            environment,
            hosts: Hosts::default(),
            enum_names: FxHashMap::default(),
            packing,
            attributed: FxHashMap::default(),
            families: FxHashMap::default(),
            linked: FxHashMap::default(),
        };
        checker.declare_outer_names();
        checker.scopes.push();
        checker
    }

    /// `stopped` is the syntax error that ended the parse, if one did.
    pub fn finish(mut self, stopped: Option<Fault>) -> std::result::Result<Module, Vec<Fault>> {
        self.faults.extend(stopped);
        self.keep_host_enums();
        if self.faults.is_empty() {
            Ok(self.module)
        } else {
            Err(self.faults)
        }
    }

    pub fn error(&mut self, at: At, message: impl Into<Box<str>>) {
        self.faults.push(self.module.text.fault(at, message));
    }

    pub fn warn(&mut self, at: At, message: &str) {
        if self.module.warnings.len() < limits::WARNINGS {
            self.module
                .warnings
                .push(self.module.text.fault(at, message));
        }
    }

    /// Refuses a type that later phases could not walk within their stack.
    pub fn within_limits(&self, ty: TypeId, at: At) -> Result<TypeId> {
        let types = &self.module.types;
        let depth = types.depth(ty)
            + types
                .record(ty)
                .map_or(0, |record| types.records[record].depth);
        if depth > limits::NESTING {
            Err(Fault::too_deep(self.module.text.pos(at), "types"))
        } else {
            Ok(ty)
        }
    }

    /// Notes that the word at `at` means something that was declared at this depth of scopes.
    pub fn mention(&mut self, at: At, depth: usize, role: Naming) {
        if self.in_static_initializer
            && depth > Scopes::FILE
            && matches!(role, Naming::Ordinary | Naming::Tag)
        {
            self.module.local_names.push(at);
        }
        if self.environment.is_for_linking && depth == Scopes::FILE {
            self.module.file_names.push(FileName { at, role });
        }
    }
}
