//! Extends the lives of the temporaries that a variable's references are bound to, so that they end with the variable.
//!
//! ```text
//! const int &count = make().count;      // The whole object lasts.
//! View view{ make() };                  // So does one that a reference in an aggregate is bound to.
//! const int &first = make().front();    // This one does not, since a call comes between.
//! ```
//!
//! A reference is a pointer here. It is bound to a temporary if its value is the address of that or of a part of it.

use super::{Expr, ExprKind, Inline, Stmt, StmtKind};
use crate::text::names::n;

#[derive(Default)]
pub struct Extension {
    /// The statements that destroy the extended temporaries, in the order in which those are made.
    pub deferred: Vec<Stmt>,
}

impl Extension {
    /// Rewrites a variable's initial value.
    pub fn of_initial_value(&mut self, value: &Expr, is_reference: bool) -> Expr {
        if is_reference {
            self.of_address(value)
        } else {
            self.of_members(value)
        }
    }

    /// Rewrites what makes an object in its place, if that is a row of assignments to its members.
    pub fn of_construction(&mut self, call: &Expr) -> Expr {
        let ExprKind::Statements(inline) = &call.kind else {
            return call.clone();
        };
        let body = inline.body.iter().map(|it| self.of_statement(it)).collect();
        let this = inline.this.clone();
        let kind = ExprKind::Statements(Inline { this, body }.into());
        Expr::new(kind, call.operands.clone(), call.ty.clone()).located(call.at)
    }

    fn of_statement(&mut self, statement: &Stmt) -> Stmt {
        let StmtKind::Expr(expr) = &statement.kind else {
            return statement.clone();
        };
        let rewritten = match (&expr.kind, &expr.operands[..]) {
            (ExprKind::Assign(None), [part, value])
                if matches!(part.kind, ExprKind::Member(_) | ExprKind::Index) =>
            {
                expr.with_operands(vec![part.clone(), self.of_members(value)])
            }
            (ExprKind::Statements(_), [_]) => self.of_construction(expr),
            _ => return statement.clone(),
        };
        Stmt::new(StmtKind::Expr(rewritten), statement.at)
    }

    fn of_members(&mut self, value: &Expr) -> Expr {
        match value.kind {
            ExprKind::Braces(_) | ExprKind::Literal => {
                let members = value.operands.iter().map(|it| self.of_members(it));
                value.with_operands(members.collect())
            }
            // Only a reference can have a temporary's address. An array decays instead.
            _ if value.ty.is_pointer() => self.of_address(value),
            _ => value.clone(),
        }
    }

    fn of_address(&mut self, address: &Expr) -> Expr {
        match (&address.kind, &address.operands[..]) {
            (ExprKind::Temporary(destruction), [made]) => {
                let made = self.of_construction(made);
                self.deferred
                    .push(StmtKind::Defer(destruction.clone()).into());
                made
            }
            (ExprKind::Prefix(n::AMP), [place]) => address.with_first_operand(self.of_place(place)),
            // A base can be reached by an offset.
            (ExprKind::Cast | ExprKind::Binary(n::PLUS), [whole, ..]) => {
                address.with_first_operand(self.of_address(whole))
            }
            (ExprKind::Binary(n::COMMA), [first, rest]) => {
                address.with_operands(vec![first.clone(), self.of_address(rest)])
            }
            _ => address.clone(),
        }
    }

    fn of_place(&mut self, place: &Expr) -> Expr {
        match (&place.kind, &place.operands[..]) {
            (ExprKind::Prefix(n::STAR), [address]) => {
                place.with_first_operand(self.of_address(address))
            }
            (ExprKind::Member(_), [whole]) => place.with_first_operand(self.of_place(whole)),
            (ExprKind::Index, [array, _]) if array.ty.is_array() => {
                place.with_first_operand(self.of_place(array))
            }
            _ => place.clone(),
        }
    }
}
