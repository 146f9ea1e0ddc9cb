//! The arenas of a whole unit, and the questions that every phase asks of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::arena::{Arena, Id, Run, Table};
use super::declaration::{Class, Declaration, Declarator, Enumerator, Family, Function, Variable};
use super::expression::{Expr, ExprId, ExprKind, Init, InitList, Selection};
use super::mention::{FileName, HostMention, Shadow};
use super::statement::Statement;
use super::text::{At, Span, Text};
use super::type_table::Types;
use super::types::{Prototype, TypeId, TypeKind};
use crate::builtins::Builtin;
use crate::layout::{Enum, Space};
use crate::text::diagnostic::Fault;
use crate::text::names::Name;
use crate::text::sources::Dialect;

/// The enumerators of one enumeration, with their names.
pub type Enumerators = Vec<(Name, Id<Enumerator>)>;

pub struct Module {
    pub text: Text,
    pub types: Types,
    pub language: Language,
    /// The items of the file scope, which together hold every token but the last.
    pub items: Vec<Item>,
    pub expressions: Arena<Expr>,
    /// The operands of calls and the like, of which each [`List`](super::List) is a run.
    pub lists: Table<ExprId, ExprId>,
    pub init_lists: Arena<InitList>,
    pub statements: Arena<Statement>,
    pub declarations: Arena<Declaration>,
    pub declarators: Arena<Declarator>,
    pub variables: Arena<Variable>,
    pub families: Arena<Family>,
    pub functions: Arena<Function>,
    pub enumerators: Arena<Enumerator>,
    /// The type of each enumeration that no function defines, with its enumerators.
    pub enumerations: Vec<(TypeId, Enumerators)>,
    /// The built-in functions that the source names.
    pub builtins: FxHashMap<Name, Builtin>,
    /// Where the source names one of Rust's structs.
    pub host_mentions: Vec<HostMention>,
    /// The enums of Rust's that it names as types.
    pub host_enums: BTreeMap<Name, Arc<Enum>>,
    /// The variants of Rust's enums that it names, with their values.
    pub host_constants: Vec<(Name, i128)>,
    /// The names that Rust gives two meanings, and that so have none, each with a note that says so.
    pub ambiguous_names: Vec<(Name, String)>,
    /// The elements of arrays of objects whose index is only known at run time.
    pub selections: FxHashMap<ExprId, Selection>,
    /// The tokens in static initialisers that name something declared inside a function, in order.
    pub local_names: Vec<At>,
    /// The tags, typedefs and enumerators of the file scope, wherever they are named. Only linking needs them.
    pub file_names: Vec<FileName>,
    pub warnings: Vec<Fault>,
}

/// What the device and the build options make of OpenCL C.
#[derive(Clone, Copy)]
pub struct Language {
    /// What a pointer with no address space points to: `private`, or `generic`.
    pub default_space: Space,
    /// What the driver takes such a pointer to point to. One driver has generic pointers even in a language without them.
    pub driver_space: Space,
    /// Whether `0.1` is a `double`.
    pub has_double_literals: bool,
}

/// A declaration or a function definition at file scope, with all the nodes in it.
pub struct Item {
    pub span: Span,
    /// The function that it defines.
    pub function: Option<Id<Function>>,
    pub expressions: Run<Expr>,
    pub statements: Run<Statement>,
    pub declarations: Run<Declaration>,
    pub declarators: Run<Declarator>,
    pub shadows: Vec<Shadow>,
}

impl std::ops::Index<ExprId> for Module {
    type Output = Expr;

    #[inline]
    fn index(&self, id: ExprId) -> &Expr {
        &self.expressions[id]
    }
}

impl Module {
    pub fn new(text: Text, types: Types, language: Language) -> Self {
        Self {
            text,
            types,
            language,
            items: Vec::new(),
            expressions: Arena::default(),
            lists: Table::default(),
            init_lists: Arena::default(),
            statements: Arena::default(),
            declarations: Arena::default(),
            declarators: Arena::default(),
            variables: Arena::default(),
            families: Arena::default(),
            functions: Arena::default(),
            enumerators: Arena::default(),
            enumerations: Vec::new(),
            builtins: FxHashMap::default(),
            host_mentions: Vec::new(),
            host_enums: BTreeMap::new(),
            host_constants: Vec::new(),
            ambiguous_names: Vec::new(),
            selections: FxHashMap::default(),
            local_names: Vec::new(),
            file_names: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The type of which only this spelling is known.
    pub fn opaque_type(&mut self, spelling: &str) -> TypeId {
        let name = self.text.names.word(spelling);
        self.types.plain(TypeKind::Opaque(name))
    }

    pub fn spelling(&self, name: Name) -> &str {
        self.text.names.text(name)
    }

    pub fn fault(&self, id: ExprId, message: impl Into<Box<str>>) -> Fault {
        self.text.fault(self[id].span.start, message)
    }

    /// The expression inside any parentheses.
    pub fn inner(&self, mut id: ExprId) -> ExprId {
        while let ExprKind::Paren(inside) = self[id].kind {
            id = inside;
        }
        id
    }

    /// The expression with all the parentheses around it.
    pub fn outer(&self, mut id: ExprId) -> ExprId {
        while let Some(parent) = self[id].parent
            && matches!(self[parent].kind, ExprKind::Paren(_))
        {
            id = parent;
        }
        id
    }

    /// All the nodes inside an expression, and then the expression itself.
    pub fn subtree(&self, id: ExprId) -> Run<Expr> {
        let inside = (0..=id.index())
            .rev()
            .take_while(|&at| self[Id::new(at)].span.start >= self[id].span.start);
        Run {
            start: inside.last().map_or(id, Id::new),
            end: Id::new(id.index() + 1),
        }
    }

    /// The functions of the source that a call's `callee` names.
    pub fn family(&self, callee: ExprId) -> Option<Id<Family>> {
        if let ExprKind::Function(family) = self[self.inner(callee)].kind {
            Some(family)
        } else {
            None
        }
    }

    /// The name that `callee` is, if only the driver declares it.
    pub fn driver_name(&self, callee: ExprId) -> Option<Name> {
        if let ExprKind::Driver(name) = self[self.inner(callee)].kind {
            Some(name)
        } else {
            None
        }
    }

    /// The built-in function that a call's `callee` names.
    pub fn builtin(&self, callee: ExprId) -> Option<Builtin> {
        self.builtins.get(&self.driver_name(callee)?).copied()
    }

    /// Whether `callee` is a word that only the driver knows, and so may be a macro that does anything to its arguments.
    pub fn may_be_macro(&self, callee: ExprId) -> bool {
        self.driver_name(callee).is_some() && self.builtin(callee).is_none()
    }

    /// Whether `callee` names a built-in that takes pointers, but writes through none and keeps none.
    pub fn only_reads(&self, callee: ExprId) -> bool {
        let Some(name) = self.driver_name(callee) else {
            return false;
        };
        let text = self.spelling(name);
        self.builtins.contains_key(&name)
            && (text.starts_with("vload") || matches!(text, "printf" | "prefetch"))
    }

    /// The family of the function whose body evaluates an expression.
    pub fn caller(&self, id: ExprId) -> Option<Id<Family>> {
        self[id]
            .context
            .function
            .map(|function| self.functions[function].family)
    }

    pub fn family_of(&self, function: Id<Function>) -> &Family {
        &self.families[self.functions[function].family]
    }

    /// The token of a declarator's name, or where its name would be.
    pub fn name_token(&self, declarator: Id<Declarator>) -> At {
        let declarator = &self.declarators[declarator];
        declarator.name.unwrap_or(declarator.core.start)
    }

    /// The token that names a family where it is defined, or else first declared.
    pub fn family_token(&self, family: Id<Family>) -> At {
        self.name_token(self.functions[self.families[family].functions[0]].declarator)
    }

    pub fn family_name(&self, family: Id<Family>) -> &str {
        self.spelling(self.families[family].name)
    }

    pub fn function_name(&self, function: Id<Function>) -> &str {
        self.family_name(self.functions[function].family)
    }

    pub fn variable_name(&self, variable: Id<Variable>) -> &str {
        self.text
            .spelling(self.name_token(self.variables[variable].declarator))
    }

    /// A variable's name, after that of any function that declares it.
    pub fn symbol_name(&self, variable: Id<Variable>) -> String {
        let name = self.variable_name(variable);
        match self.variables[variable].function {
            Some(function) => format!("{}::{name}", self.function_name(function)),
            None => name.to_owned(),
        }
    }

    /// Whether a function declares the variable in `local` memory.
    pub fn is_in_local_memory(&self, variable: Id<Variable>) -> bool {
        let Variable { class, ty, .. } = self.variables[variable];
        class == Class::Automatic && self.types.qualifiers(ty).space == Some(Space::Local)
    }

    pub fn prototype(&self, function: Id<Function>) -> Option<&Prototype> {
        self.types
            .prototype(self.declarators[self.functions[function].declarator].ty)
    }

    pub fn is_cuda(&self, function: Id<Function>) -> bool {
        let declarator = &self.declarators[self.functions[function].declarator];
        let start = self.declarations[declarator.declaration].specifiers.start;
        self.text.is_in_dialect(start, Dialect::Cuda)
    }

    /// The declarators of a function's parameters.
    pub fn parameters(&self, function: Id<Function>) -> &[Id<Declarator>] {
        let list = self.declarators[self.functions[function].declarator]
            .parameters
            .as_ref();
        list.map_or(&[], |list| &list.declarators)
    }

    /// The kernels that the source defines, in its order.
    pub fn kernels(&self) -> impl Iterator<Item = Id<Function>> {
        self.functions
            .iter()
            .filter(|&(id, it)| it.body.is_some() && self.family_of(id).is_kernel)
            .map(|(id, _)| id)
    }

    /// The first token of an initialiser.
    pub fn init_start(&self, init: Init) -> At {
        match init {
            Init::Expr(id) => self[id].span.start,
            Init::Number(at) | Init::Numbers(at) => at,
            Init::List(list) => self.init_lists[list].open,
        }
    }
}
