//! Expressions and initialisers.
//!
//! An expression is added after its operands, so one pass over the arena sees operands first, and no phase recurses.

use super::arena::{Id, Run, Table};
use super::declaration::{Declarator, Enumerator, Family, Function, Variable};
use super::text::{At, Span};
use super::types::TypeId;
use crate::text::names::Name;

pub type ExprId = Id<Expr>;

/// The operands of a call or the like.
pub type List = Run<ExprId>;

pub struct Expr {
    pub kind: ExprKind,
    /// The type of an lvalue has its qualifiers, and its address space where that is written or implied.
    pub ty: TypeId,
    pub span: Span,
    /// `None` for a whole statement, condition, initialiser or length.
    pub parent: Option<ExprId>,
    pub is_lvalue: bool,
    pub context: Context,
}

/// What surrounds an expression.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// The function that evaluates it. `None` at file scope, and in the initialiser of a static variable.
    pub function: Option<Id<Function>>,
    /// Whether it is in `sizeof`, `typeof` and the like.
    pub is_unevaluated: bool,
    /// Whether it is in a block literal, `^{ ... }`.
    pub in_block: bool,
}

#[derive(Clone, Copy)]
pub enum ExprKind {
    Number,
    Character,
    Boolean(bool),
    String,
    /// `__func__`, with the name that it spells.
    FunctionName(Name),
    /// A variable, with the declaration of it that is in scope.
    Variable(Id<Variable>, Id<Declarator>),
    /// One of the catalog's slots: `N`, or all of `STATE.positions` or `LAYERS[2]`. See also [`Selection`].
    Slot(usize),
    /// A state symbol, a field of one or an array of objects, which exists only as its parts. Its name is the
    /// first `name_bytes` of this slot's name.
    State {
        slot: usize,
        name_bytes: u16,
    },
    Function(Id<Family>),
    Enumerator(Id<Enumerator>),
    /// A name that neither the source nor Rust declares: a built-in, a macro of the driver's, or a mistake.
    Driver(Name),
    Paren(ExprId),
    /// `+`, `-`, `~` or `!`.
    Unary(Name, ExprId),
    /// `++` or `--`, before or after.
    Step(ExprId),
    AddressOf(ExprId),
    Deref(ExprId),
    Binary(Name, ExprId, ExprId),
    /// `=` or a compound assignment.
    Assign(Name, ExprId, ExprId),
    Comma(ExprId, ExprId),
    /// GNU's `a ?: b` has no `then`.
    Conditional {
        condition: ExprId,
        then: Option<ExprId>,
        otherwise: ExprId,
    },
    /// `base` is the array, pointer or vector, on whichever side it is written.
    Index {
        base: ExprId,
        index: ExprId,
    },
    /// `.name` or `->name`: a member, or a vector's lanes.
    Member {
        base: ExprId,
        name: Name,
        is_arrow: bool,
    },
    /// `function` is the one that is called, if it is the source's and the host is sure which overload that is.
    Call {
        callee: ExprId,
        arguments: List,
        function: Option<Id<Function>>,
    },
    Cast(Id<Declarator>, ExprId),
    VectorLiteral(List),
    CompoundLiteral(Id<Declarator>, Init),
    /// `sizeof` or the like, with its value if the host knows it.
    Query {
        operand: Option<ExprId>,
        type_name: Option<Id<Declarator>>,
        value: Option<usize>,
    },
    /// `symbol_len(array)`.
    Length(ExprId),
    /// `_Generic` or `__builtin_choose_expr`, which is one of `options`. `chosen` is set if the host is sure which.
    Choice {
        options: List,
        chosen: Option<ExprId>,
    },
    /// `({ ...; value; })`.
    Statements(Option<ExprId>),
    /// A block literal, or a label's address.
    Code,
    /// Something that only the driver understands, such as `asm`, and that may do anything to these operands.
    Opaque(List),
}

impl ExprKind {
    pub fn for_each_operand(self, lists: &Table<ExprId, ExprId>, mut visit: impl FnMut(ExprId)) {
        use ExprKind::*;
        match self {
            Paren(a) | Unary(_, a) | Step(a) | AddressOf(a) | Deref(a) | Cast(_, a) | Length(a) => {
                visit(a)
            }
            Member { base, .. } => visit(base),
            Binary(_, a, b) | Assign(_, a, b) | Comma(a, b) | Index { base: a, index: b } => {
                visit(a);
                visit(b);
            }
            Conditional {
                condition,
                then,
                otherwise,
            } => {
                visit(condition);
                if let Some(then) = then {
                    visit(then);
                }
                visit(otherwise);
            }
            Call {
                callee, arguments, ..
            } => {
                visit(callee);
                for &argument in &lists[arguments] {
                    visit(argument);
                }
            }
            VectorLiteral(list) | Choice { options: list, .. } | Opaque(list) => {
                for &operand in &lists[list] {
                    visit(operand);
                }
            }
            Query { operand, .. } | Statements(operand) => {
                if let Some(operand) = operand {
                    visit(operand);
                }
            }
            Number
            | Character
            | Boolean(_)
            | String
            | FunctionName(_)
            | Variable(..)
            | Slot(_)
            | State { .. } => {}
            Function(_) | Enumerator(_) | Driver(_) | CompoundLiteral(..) | Code => {}
        }
    }
}

/// Makes an [`ExprKind::Slot`] stand for one of several slots, of which it names the first.
#[derive(Clone, Copy)]
pub struct Selection {
    /// The subscript, which has no parent, like a whole expression.
    pub index: ExprId,
    pub count: usize,
}

/// An initialiser. Large tables are nearly all plain numbers, so those get no nodes.
#[derive(Clone, Copy)]
pub enum Init {
    Expr(ExprId),
    /// A literal, or arithmetic on literals, which starts at this token and is an entry of a list.
    Number(At),
    /// The braces that open at this token, which hold only numbers and further such braces.
    Numbers(At),
    List(Id<InitList>),
}

pub struct InitList {
    pub open: At,
    pub items: Vec<InitItem>,
}

pub struct InitItem {
    pub designators: Box<[Designator]>,
    pub value: Init,
}

#[derive(Clone, Copy)]
pub enum Designator {
    /// `.name`, with the token of the name.
    Member(At),
    /// `[first]` or `[first ... last]`, with the bounds if the host knows them.
    Elements {
        open: At,
        bounds: Option<(usize, usize)>,
    },
}
