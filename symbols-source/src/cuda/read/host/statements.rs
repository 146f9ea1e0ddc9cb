//! Follows the outline of a host function's body, with a scope for each block.

use super::mentions::Context;
use super::{Walker, variables};
use crate::cuda::read::parse::expressions;
use crate::cuda::read::unit::scopes::ScopeId;
use crate::cuda::skim::outline::{self, Headed, Outline, Shape};
use crate::cuda::skim::tokens::At;

impl Walker<'_, '_> {
    /// Follows a block, or else a list of values.
    pub(super) fn braces(&mut self, scope: ScopeId, open: At) {
        let budget = self.unit.budget;
        let Ok(_level) = budget.descend(open) else {
            return;
        };
        match outline::block(self.unit.tokens, budget, open) {
            Ok(statements) => self.block(scope, &statements),
            Err(_) => self.expressions(scope, open + 1, self.unit.tokens.skip(open)),
        }
    }

    fn block(&mut self, outer: ScopeId, statements: &[Outline]) {
        let scope = self.unit.scopes.inside(outer);
        for statement in statements {
            self.statement(scope, statement);
        }
    }

    fn statement(&mut self, scope: ScopeId, statement: &Outline) {
        match &statement.shape {
            Shape::Block(statements) => self.block(scope, statements),
            Shape::If(arms, last) => self.selection(scope, arms, last.as_deref()),
            Shape::For(own) | Shape::While(own) | Shape::Do(own) | Shape::Switch(own) => {
                let inner = self.header(scope, own);
                self.block(inner, std::slice::from_ref(&own.body));
            }
            Shape::Labelled(_, Some(rest)) => self.statement(scope, rest),
            Shape::Labelled(_, None) => {}
            Shape::Simple => {
                variables::declare(self.unit, scope, statement.at);
                let end = self.unit.tokens.find(statement.at, &[";"]);
                self.expressions(scope, statement.at, end);
            }
        }
    }

    /// Follows the parentheses after a keyword. Returns the scope that has what they declare.
    fn header(&mut self, outer: ScopeId, own: &Headed) -> ScopeId {
        let scope = self.unit.scopes.inside(outer);
        variables::declare(self.unit, scope, own.open + 1);
        self.expressions(scope, own.open, self.unit.tokens.skip(own.open));
        scope
    }

    /// An arm that `if constexpr` discards has no instantiations.
    fn selection(&mut self, mut scope: ScopeId, arms: &[Headed], last: Option<&Outline>) {
        for arm in arms {
            scope = self.header(scope, arm);
            let body = std::slice::from_ref(&arm.body);
            if self.unit.tokens.text(arm.keyword + 1) != "constexpr" {
                self.block(scope, body);
                continue;
            }
            match self.read(scope, arm.open + 1, expressions::integer) {
                Ok((0, _)) => {}
                Ok(_) => return self.block(scope, body),
                Err(failure) => return self.give_up(arm.keyword, "which arm this takes", failure),
            }
        }
        if let Some(last) = last {
            self.block(scope, std::slice::from_ref(last));
        }
    }

    /// Looks for templates among these tokens. Braces among them may be a lambda's body, or that of a `try`.
    fn expressions(&mut self, scope: ScopeId, mut at: At, end: At) {
        let tokens = self.unit.tokens;
        while at < end {
            if tokens.text(at) == "{" {
                if self.names_template(at) {
                    self.braces(scope, at);
                }
                at = tokens.skip(at);
                continue;
            }
            if self.is_template(at) && !matches!(tokens.text(at - 1), "." | "->") {
                self.mention(scope, at, Context::Expression);
            }
            at += 1;
        }
    }
}
