//! The nesting of the statements of a function that waits, and the run or expression that each fault ends.

use std::ops::Range;

use super::meetings::{Exit, Meetings, Run};
use crate::syntax::{ExprId, ExprKind, Family, Id, Item, Module, Span, Statement, StatementKind};
use crate::text::diagnostic::Result;
use crate::text::names::n;

pub struct Outline<'a> {
    module: &'a Module,
    item: &'a Item,
    pub family: Id<Family>,
    /// The calls that wait, in order.
    waits: Vec<ExprId>,
    /// The statements directly inside each statement of the item.
    children: Vec<Vec<Id<Statement>>>,
    /// The statements directly inside the function's body.
    outermost: Vec<Id<Statement>>,
    /// The statement expressions and block literals, whose statements are part of an expression.
    enclosures: Vec<ExprId>,
}

impl<'a> Outline<'a> {
    pub fn new(
        module: &'a Module,
        item: &'a Item,
        family: Id<Family>,
        mut waits: Vec<ExprId>,
    ) -> Self {
        waits.sort_by_key(|&call| module[call].span.start);
        let mut children = Vec::new();
        let mut outermost: Vec<Id<Statement>> = Vec::new();
        // A statement comes after those inside it.
        for id in item.statements.ids() {
            let start = module.statements[id].span.start;
            let first = outermost.partition_point(|&it| module.statements[it].span.start < start);
            children.push(outermost.split_off(first));
            outermost.push(id);
        }
        let encloses =
            |&id: &ExprId| matches!(module[id].kind, ExprKind::Statements(_) | ExprKind::Code);
        Self {
            module,
            item,
            family,
            waits,
            children,
            outermost,
            enclosures: item.expressions.ids().filter(encloses).collect(),
        }
    }

    pub fn is_of(&self, item: &Item) -> bool {
        std::ptr::eq(self.item, item)
    }

    /// Where a work-item goes that stops in `call`. The meeting that this takes is added to `meetings`.
    pub fn exit(&self, call: ExprId, meetings: &mut Meetings) -> Result<Exit> {
        let span = self.module[call].span;
        let mut parent = None;
        let mut siblings = &self.outermost[..];
        loop {
            let position = siblings.partition_point(|&it| self.span(it).end <= span.start);
            let Some(&statement) = siblings.get(position) else {
                break;
            };
            if !self.span(statement).contains(span)
                || self.enclosure(self.span(statement)).is_some()
            {
                break;
            }
            if !self.waits_in(self.span(statement)) {
                return self.end_of_run(parent, position, &mut meetings.runs);
            }
            parent = Some(statement);
            siblings = self.children(statement);
        }
        let expression = self.evaluated_by_all(call)?;
        meetings.expressions.insert(expression);
        Ok(Exit::Expression(expression))
    }

    fn span(&self, statement: Id<Statement>) -> Span {
        self.module.statements[statement].span
    }

    fn children(&self, statement: Id<Statement>) -> &[Id<Statement>] {
        &self.children[statement.index() - self.item.statements.start.index()]
    }

    pub fn waits(&self) -> &[ExprId] {
        &self.waits
    }

    pub fn waits_within(&self, span: Span) -> &[ExprId] {
        let count_before = |at| {
            self.waits
                .partition_point(|&call| self.module[call].span.start < at)
        };
        &self.waits[count_before(span.start)..count_before(span.end)]
    }

    pub fn waits_in(&self, span: Span) -> bool {
        !self.waits_within(span).is_empty()
    }

    /// The statement and all that are inside it.
    pub fn nested(&self, statement: Id<Statement>) -> impl Iterator<Item = Id<Statement>> {
        let so_far = self
            .item
            .statements
            .ids()
            .rev()
            .skip_while(move |&id| id > statement);
        so_far.take_while(move |&id| self.span(statement).contains(self.span(id)))
    }

    pub fn may_jump_out_of(&self, statement: Id<Statement>) -> bool {
        !self
            .jumps_out_of(&[statement], self.span(statement))
            .is_ok_and(|jumps| jumps.is_empty())
    }

    /// The outermost statement expression or block literal that has these tokens inside it.
    pub fn enclosure(&self, span: Span) -> Option<ExprId> {
        let mut all = self.enclosures.iter().copied();
        all.rfind(|&id| self.module[id].span.contains(span))
    }

    /// The statements directly inside this one, or inside the function's body.
    pub fn inside(&self, parent: Option<Id<Statement>>) -> &[Id<Statement>] {
        parent.map_or(&self.outermost, |parent| self.children(parent))
    }

    pub fn is_block(&self, parent: Option<Id<Statement>>) -> bool {
        parent.is_none_or(|it| matches!(self.module.statements[it].kind, StatementKind::Block))
    }

    /// The kind of the statement that has this one directly inside it.
    pub fn kind_around(&self, statement: Option<Id<Statement>>) -> Option<StatementKind> {
        let statement = statement?;
        let mut later = self.item.statements.ids().filter(|&id| id > statement);
        let parent = later.find(|&id| self.span(id).contains(self.span(statement)))?;
        Some(self.module.statements[parent].kind)
    }

    /// The run of the statement at this position inside `parent`. It ends with no meeting yet.
    pub fn run(&self, parent: Option<Id<Statement>>, position: usize) -> Result<Run> {
        let siblings = self.inside(parent);
        let members = if self.is_block(parent) {
            self.run_around(siblings, position)
        } else {
            position..position + 1
        };
        let ends_block = members.end == siblings.len();
        let span = Span::new(
            self.span(siblings[members.start]).start,
            self.span(siblings[members.end - 1]).end,
        );
        let implied_jump = match (parent, self.kind_around(parent)) {
            _ if !ends_block || !self.is_block(parent) => None,
            (None, _) => Some(n::RETURN),
            (_, Some(StatementKind::Loop(_))) => Some(n::CONTINUE),
            _ => None,
        };
        Ok(Run {
            span,
            needs_braces: !self.is_block(parent),
            ends_block,
            implied_jump,
            jumps: self.jumps_out_of(&siblings[members], span)?,
            meets: false,
        })
    }

    /// The positions of the statements of a block that are in one run with the statement at `position`.
    fn run_around(&self, siblings: &[Id<Statement>], position: usize) -> Range<usize> {
        let waits = |index: usize| self.waits_in(self.span(siblings[index]));
        // The whole group takes the same `case`, so each `case` starts a run.
        let is_case = |index: usize| {
            let first_token = self.module.text.name(self.span(siblings[index]).start);
            matches!(first_token, n::CASE | n::DEFAULT)
        };
        let mut start = position;
        while start > 0 && !is_case(start) && !waits(start - 1) {
            start -= 1;
        }
        let mut end = position + 1;
        while end < siblings.len() && !waits(end) && !is_case(end) {
            end += 1;
        }
        start..end
    }

    /// The exit from the statement at this position inside `parent`. Its run is added to `runs` if it needs an end.
    fn end_of_run(
        &self,
        parent: Option<Id<Statement>>,
        position: usize,
        runs: &mut Vec<Run>,
    ) -> Result<Exit> {
        let module = self.module;
        let own = self.span(self.inside(parent)[position]);
        let known = runs.iter().rposition(|run| run.span.contains(own));
        let mut run = match known {
            Some(index) => runs.remove(index),
            None => self.run(parent, position)?,
        };
        let is_kernel = module.families[self.family].is_kernel;
        let is_goto = |&jump: &Id<Statement>| module.text.name(self.span(jump).start) == n::GOTO;
        // No barrier of the source's can follow the last run of a kernel.
        run.meets =
            !is_kernel || run.implied_jump != Some(n::RETURN) || run.jumps.iter().any(is_goto);
        if !run.meets && known.is_none() {
            return Ok(Exit::Return);
        }
        let exit = Exit::Run(run.span);
        runs.push(run);
        Ok(exit)
    }

    /// The statements that jump out of a run, which consists of `members`.
    fn jumps_out_of(&self, members: &[Id<Statement>], run: Span) -> Result<Vec<Id<Statement>>> {
        let module = self.module;
        let text = &module.text;
        let mut jumps = Vec::new();
        // Each statement goes with whether a `break` and a `continue` in it would leave the run.
        let mut pending = Vec::from_iter(members.iter().rev().map(|&id| (id, true, true)));
        while let Some((id, mut breaks_out, mut continues_out)) = pending.pop() {
            let Statement { kind, span } = module.statements[id];
            let leaves = match (kind, text.name(span.start)) {
                (StatementKind::Return(_), _) => !self.is_in_block_literal(span),
                (StatementKind::Jump, n::BREAK) => breaks_out,
                (StatementKind::Jump, n::CONTINUE) => continues_out,
                (StatementKind::Jump, n::GOTO) if text.name(span.start + 1) == n::STAR => {
                    let message = "a computed `goto` cannot be among an `assert` and barriers";
                    return Err(text.fault(span.start, message));
                }
                (StatementKind::Jump, n::GOTO) => !self.has_label(run, span),
                _ => false,
            };
            if leaves {
                jumps.push(id);
            }
            breaks_out &= !matches!(kind, StatementKind::Loop(_) | StatementKind::Switch(_));
            continues_out &= !matches!(kind, StatementKind::Loop(_));
            let inner = self.children(id).iter().rev();
            pending.extend(inner.map(|&child| (child, breaks_out, continues_out)));
        }
        Ok(jumps)
    }

    fn is_in_block_literal(&self, span: Span) -> bool {
        self.enclosures.iter().any(|&id| {
            matches!(self.module[id].kind, ExprKind::Code) && self.module[id].span.contains(span)
        })
    }

    /// Whether the label of a `goto` is in the run.
    fn has_label(&self, run: Span, goto: Span) -> bool {
        let text = &self.module.text;
        self.module.statements[self.item.statements]
            .iter()
            .any(|statement| {
                matches!(statement.kind, StatementKind::Labelled)
                    && run.contains(statement.span)
                    && text.name(statement.span.start) == text.name(goto.start + 1)
            })
    }

    /// The smallest expression around `call` that the whole group evaluates, in a statement that waits.
    fn evaluated_by_all(&self, call: ExprId) -> Result<ExprId> {
        let module = self.module;
        let mut found = call;
        if let Some(enclosure) = self.enclosure(module[call].span) {
            if self.waits_in(module[enclosure].span) {
                return Err(module.fault(
                    call,
                    "an `assert` can fail here, in a statement expression that also has a barrier; make that a function",
                ));
            }
            found = enclosure;
        }
        let mut operand = found;
        while let Some(parent) = module[operand].parent {
            let is_optional = match module[parent].kind {
                ExprKind::Conditional { condition, .. } => operand != condition,
                ExprKind::Binary(n::AND | n::OR, first, _) => operand != first,
                _ => false,
            };
            // An operand that waits is evaluated by all or by none.
            if is_optional && !self.waits_in(module[operand].span) {
                found = parent;
            }
            operand = parent;
        }
        if module.types.is_unknown(module[found].ty) {
            return Err(module.fault(
                found,
                "an `assert` can fail here, in a statement that has a barrier; give this value to a variable first",
            ));
        }
        Ok(found)
    }
}
