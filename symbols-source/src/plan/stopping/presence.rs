//! Finds the places that all of a group's work-items come to, or none. Only there may a barrier be added.
//!
//! A barrier that is sure to be executed shows that the whole group is in its block, since OpenCL demands that. One under an
//! `if` shows nothing: this is valid as long as `synchronizes` is false.
//!
//! ```text
//! if (i >= n) return;
//! if (synchronizes) barrier(...);
//! ```
//!
//! Elsewhere the group must be together from the start of the kernel, with no condition on the way that can differ.

use std::cell::OnceCell;

use super::outline::Outline;
use crate::analysis::varying;
use crate::plan::Input;
use crate::syntax::{Expr, ExprId, ExprKind, Family, Id, Span, Statement, StatementKind, Table};
use crate::text::names::n;

pub struct Presence<'a> {
    input: Input<'a>,
    /// Whether every call of the function executes a barrier.
    always_waits: Table<Family, bool>,
    /// Whether the function may be called by only a part of a group.
    is_called_apart: Table<Family, bool>,
    /// Whether each expression can differ between the work-items of a group.
    varies: OnceCell<Table<Expr, bool>>,
}

impl<'a> Presence<'a> {
    /// `outlines` are those of the functions that wait.
    pub fn new(input: Input<'a>, outlines: &[Outline<'_>]) -> Self {
        let module = input.module;
        let mut presence = Self {
            input,
            always_waits: module.families.blank(),
            is_called_apart: module.families.blank(),
            varies: OnceCell::new(),
        };
        // A helper mostly comes before its callers, so each of these loops ends after a pass or two.
        while presence.find_more_that_always_wait(outlines) {}
        while presence.find_more_called_apart(outlines) {}
        presence
    }

    /// One pass over the functions, which returns whether it has added to `always_waits`.
    fn find_more_that_always_wait(&mut self, outlines: &[Outline<'_>]) -> bool {
        let mut has_found = false;
        for outline in outlines {
            if !self.always_waits[outline.family] && self.block_waits(outline, None) {
                self.always_waits[outline.family] = true;
                has_found = true;
            }
        }
        has_found
    }

    /// One pass over the calls, which returns whether it has added to `is_called_apart`.
    fn find_more_called_apart(&mut self, outlines: &[Outline<'_>]) -> bool {
        let module = self.input.module;
        let mut has_found = false;
        for outline in outlines.iter().rev() {
            for &call in outline.waits() {
                if let Some(callee) = self.callee(call)
                    && !self.always_waits[callee]
                    && !self.is_called_apart[callee]
                    && (self.is_optional(call) || !self.is_whole(outline, module[call].span))
                {
                    self.is_called_apart[callee] = true;
                    has_found = true;
                }
            }
        }
        has_found
    }

    /// Whether the whole group comes to the statement in which these tokens start, if any work-item does.
    pub fn is_whole(&self, outline: &Outline<'_>, span: Span) -> bool {
        let statements = &self.input.module.statements;
        let mut is_whole = !self.is_called_apart[outline.family];
        let mut parent = None;
        loop {
            let siblings = outline.inside(parent);
            let position = siblings.partition_point(|&it| statements[it].span.end <= span.start);
            let Some(&own) = siblings
                .get(position)
                .filter(|&&it| statements[it].span.start <= span.start)
            else {
                return is_whole;
            };
            let is_sure = |&statement: &Id<Statement>| self.statement_waits(outline, statement);
            if outline.is_block(parent) {
                // A sure barrier later in the block shows that the group is whole. So does an earlier one, or a whole group
                // at the start, unless a statement since then can split it.
                let (before, rest) = siblings.split_at(position);
                let last_sure = before.iter().rposition(is_sure);
                let since = &before[last_sure.map_or(0, |last| last + 1)..];
                is_whole = rest.iter().any(is_sure)
                    || ((is_whole || last_sure.is_some())
                        && !since.iter().any(|&it| self.may_split(outline, it)));
            } else {
                // If one branch is taken by all or by none, so is the other.
                is_whole &= siblings.iter().any(is_sure)
                    || !parent.is_some_and(|it| self.has_varying_condition(it));
            }
            if !outline.waits_in(statements[own].span) {
                return is_whole;
            }
            parent = Some(own);
        }
    }

    fn callee(&self, call: ExprId) -> Option<Id<Family>> {
        match self.input.module[call].kind {
            ExprKind::Call { callee, .. } => self.input.module.family(callee),
            _ => None,
        }
    }

    /// Whether the call is in a branch of `?:`, or on the right of `&&` or `||`.
    fn is_optional(&self, call: ExprId) -> bool {
        let module = self.input.module;
        let mut outward = std::iter::successors(Some(call), |&id| module[id].parent);
        outward.any(
            |operand| match module[operand].parent.map(|parent| module[parent].kind) {
                Some(ExprKind::Conditional { condition, .. }) => operand != condition,
                Some(ExprKind::Binary(n::AND | n::OR, first, _)) => operand != first,
                _ => false,
            },
        )
    }

    /// Whether whoever enters the block executes a barrier in it. `None` is the function's body.
    fn block_waits(&self, outline: &Outline<'_>, block: Option<Id<Statement>>) -> bool {
        for &statement in outline.inside(block) {
            if self.statement_waits(outline, statement) {
                return true;
            }
            if block.is_none() && outline.may_jump_out_of(statement) {
                return false;
            }
        }
        false
    }

    /// Whether the statement is sure to execute a barrier. A loop is taken to run at least once.
    fn statement_waits(&self, outline: &Outline<'_>, statement: Id<Statement>) -> bool {
        let module = self.input.module;
        let Statement { kind, span } = module.statements[statement];
        if !outline.waits_in(span) {
            return false;
        }
        let is_sure = |&call: &ExprId| {
            !self.is_optional(call)
                && self
                    .callee(call)
                    .is_none_or(|callee| self.always_waits[callee])
        };
        match kind {
            StatementKind::Block | StatementKind::Labelled | StatementKind::Loop(_) => {
                self.block_waits(outline, Some(statement))
            }
            StatementKind::If(condition) | StatementKind::Switch(condition) => outline
                .waits_within(module[condition].span)
                .iter()
                .any(is_sure),
            _ => outline.waits_within(span).iter().any(is_sure),
        }
    }

    /// Whether only some work-items may get past the statement.
    fn may_split(&self, outline: &Outline<'_>, statement: Id<Statement>) -> bool {
        outline.may_jump_out_of(statement)
            && outline
                .nested(statement)
                .any(|inner| self.has_varying_condition(inner))
    }

    fn has_varying_condition(&self, statement: Id<Statement>) -> bool {
        let Input {
            module,
            environment,
            ..
        } = self.input;
        match module.statements[statement].kind {
            StatementKind::If(condition)
            | StatementKind::Switch(condition)
            | StatementKind::Loop(Some(condition)) => self
                .varies
                .get_or_init(|| varying(module, environment.catalog))[condition],
            _ => false,
        }
    }
}
