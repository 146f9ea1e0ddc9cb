//! Statements. Each is added after the statements inside it, and its span holds theirs.

use super::expression::ExprId;
use super::text::Span;

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum StatementKind {
    Block,
    Declaration,
    /// `None` for an empty one.
    Expression(Option<ExprId>),
    If(ExprId),
    Switch(ExprId),
    /// `for`, `while` or `do`, with its condition.
    Loop(Option<ExprId>),
    /// A label or a `case`, with the statement that follows.
    Labelled,
    /// `break`, `continue` or `goto`.
    Jump,
    Return(Option<ExprId>),
}
