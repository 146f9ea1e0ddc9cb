//! Declarations as they are written, and the variables and functions that they declare.

use super::address::Address;
use super::arena::{Id, Run};
use super::expression::{Expr, Init};
use super::record::Record;
use super::text::{At, Span};
use super::types::{Alignment, TypeId};
use super::value::Value;
use crate::layout::Space;
use crate::text::names::Name;

/// Specifiers, and the declarators that share them. A parameter and a type name are each one of these too.
pub struct Declaration {
    pub site: Site,
    pub specifiers: Span,
    /// The specifiers that are no part of the type, in order.
    pub others: Vec<Specifier>,
    /// A struct, union or enumeration that the specifiers define.
    pub definition: Option<Span>,
    /// Whether the type is written as `struct Tag`.
    pub says_tag: bool,
    /// Whether it has `__device__` or `__constant__`, which the driver does not know.
    pub has_marker: bool,
    /// Whether `typeof` or `__auto_type` takes the type from an expression.
    pub is_derived: bool,
    /// Whether that expression has an address space that the type does not take.
    pub drops_space: bool,
    pub declarators: Vec<Id<Declarator>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Site {
    File,
    Block,
    /// The head of the `for` statement with these tokens.
    Loop(Span),
    Member,
    Parameter,
    TypeName,
}

#[derive(Clone, Copy)]
pub struct Specifier {
    pub span: Span,
    pub kind: SpecifierKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SpecifierKind {
    Static,
    Extern,
    Typedef,
    ThreadLocal,
    /// `kernel`, `inline`, an attribute or the like.
    Other,
}

impl Declaration {
    /// A declaration of which nothing has been read yet.
    pub fn new(site: Site) -> Self {
        Self {
            site,
            specifiers: Span::default(),
            others: Vec::new(),
            definition: None,
            says_tag: false,
            has_marker: false,
            is_derived: false,
            drops_space: false,
            declarators: Vec::new(),
        }
    }

    pub fn has(&self, kind: SpecifierKind) -> bool {
        self.others.iter().any(|specifier| specifier.kind == kind)
    }
}

pub struct Declarator {
    pub declaration: Id<Declaration>,
    pub declares: Declared,
    /// The type as it is written, except that a parameter's array is a pointer.
    pub ty: TypeId,
    pub name: Option<At>,
    /// The declarator's tokens, without the attributes and the initialiser that follow it.
    pub span: Span,
    /// The name, with the parameter list if it is a function's. The rest of `span` spells the type.
    pub core: Span,
    /// The attributes in `span` that are before `core`.
    pub attributes: Vec<Span>,
    /// The token after the attributes that follow it.
    pub end: At,
    /// The token after its initialiser, or else `end`.
    pub separator: At,
    /// The parameter list, if it declares a function. One that is declared through a typedef has none.
    pub parameters: Option<Parameters>,
}

pub struct Parameters {
    /// The `(`.
    pub open: At,
    pub declarators: Vec<Id<Declarator>>,
    /// Whether the list has only names, whose types follow it.
    pub is_old_style: bool,
    pub is_variadic: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Declared {
    /// A type name, a typedef, or the header of a block literal.
    Type,
    Variable(Id<Variable>),
    /// An `extern` declaration of this symbol of the catalog.
    Symbol(usize),
    Function(Id<Function>),
    /// The member of a record that has this index.
    Member(Id<Record>, usize),
}

pub struct Variable {
    /// The type, with the length that the initialiser gives an array.
    pub ty: TypeId,
    pub class: Class,
    /// Whether it is a table, and no symbol, if nothing writes to it.
    pub may_be_table: bool,
    /// Its definition, or else its first declaration.
    pub declarator: Id<Declarator>,
    /// False if every declaration of it is `extern`.
    pub is_defined: bool,
    pub initializer: Option<Initializer>,
    pub alignment: Alignment,
    /// The function whose body declares it, unless it is `extern`.
    pub function: Option<Id<Function>>,
    /// The value of a `const` number, which compilers allow in constant expressions.
    pub value: Option<Value>,
    /// The value of a `const` pointer, which they allow there too.
    pub address: Option<Address>,
}

#[derive(Clone, Copy)]
pub struct Initializer {
    pub value: Init,
    pub expressions: Run<Expr>,
}

/// What kind of storage a variable asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Parameter,
    /// In `private` or `local` memory.
    Automatic,
    /// Each work-item has its own, for the whole of a launch.
    ThreadLocal,
    /// A sampler, a block, or something else at file scope that is the driver's business.
    Special,
    /// A symbol that kernels can write to.
    Mutable,
    /// A symbol that only the host can write to.
    Constant,
    /// Data in the `constant` address space, which nothing changes.
    Table {
        /// Whether every driver takes one in the scope where it is declared.
        is_in_portable_scope: bool,
    },
}

impl Class {
    pub fn is_table(self) -> bool {
        matches!(self, Self::Table { .. })
    }

    pub fn is_symbol(self) -> bool {
        matches!(self, Self::Mutable | Self::Constant)
    }

    /// Whether it is data that outlives a call.
    pub fn is_static(self) -> bool {
        matches!(self, Self::Mutable | Self::Constant | Self::Table { .. })
    }

    /// Where such a variable is, unless it says otherwise.
    pub fn space(self) -> Space {
        match self {
            Self::Parameter | Self::Automatic | Self::ThreadLocal => Space::Private,
            Self::Mutable | Self::Constant => Space::Global,
            Self::Special | Self::Table { .. } => Space::Constant,
        }
    }
}

/// An overload set: all the functions of one name.
pub struct Family {
    pub name: Name,
    pub functions: Vec<Id<Function>>,
    pub is_kernel: bool,
    pub is_overloadable: bool,
    pub is_noinline: bool,
    pub is_static: bool,
    /// Whether a declaration says `static` or `extern`.
    pub has_linkage: bool,
}

impl Family {
    pub fn new(name: Name) -> Self {
        Self {
            name,
            functions: Vec::new(),
            is_kernel: false,
            is_overloadable: false,
            is_noinline: false,
            is_static: false,
            has_linkage: false,
        }
    }
}

pub struct Function {
    pub family: Id<Family>,
    /// Its definition, or else its first declaration.
    pub declarator: Id<Declarator>,
    pub body: Option<Span>,
}

pub struct Enumerator {
    pub ty: TypeId,
    pub value: Option<Value>,
}
