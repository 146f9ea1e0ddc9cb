//! The pieces that every kind of check is written with: its variables, its subscripts and its test of a pointer.

use std::fmt::Write;

use super::callers::own_caller;
use crate::interface::launch::Hidden;
use crate::lower::changes::Changes;
use crate::lower::{Lowering, Scope};
use crate::plan::{Allowed, Limit, PointerCheck, Subscript};
use crate::syntax::ExprId;

/// Edits the checked expressions of one specialisation of a function.
pub struct Writer<'a> {
    pub lowering: &'a Lowering<'a>,
    pub scope: Scope<'a>,
    pub changes: &'a mut Changes,
}

/// What a bad index becomes.
#[derive(Clone, Copy)]
pub enum OnFailure {
    /// The index becomes zero, and the flag of this expression is set.
    Flag(ExprId),
    Zero,
    Length,
}

/// What an access needs around it so far.
#[derive(Default)]
pub struct Preconditions {
    /// The declarations that must come first.
    pub declarations: String,
    /// The conditions that must all hold for the access to be made.
    pub conditions: Vec<String>,
}

impl Writer<'_> {
    /// The name of a variable that belongs to one expression.
    pub fn name(&self, role: &str, id: ExprId) -> String {
        format!("{}{role}{}", self.lowering.spelling.prefix, id.index())
    }

    /// Puts text around `id`, as a part of the edits to `owner`.
    pub fn wrap(&mut self, owner: ExprId, id: ExprId, before: String, after: String) {
        let span = self.lowering.input.module[id].span;
        self.changes.wrap(owner, span, before, after);
    }

    /// The arguments that each function of a check starts with.
    fn leading_arguments(&self, id: ExprId, site: u32) -> String {
        let bounds = self.lowering.spelling.name(Hidden::Bounds);
        format!("{bounds}, {site}, {}", own_caller(self.lowering, id))
    }

    /// Wraps an index in the call that checks it.
    pub fn subscript(&mut self, subscript: Subscript, on_failure: OnFailure) {
        let module = self.lowering.input.module;
        let spelling = self.lowering.spelling;
        let prefix = &spelling.prefix;
        let row = match on_failure {
            OnFailure::Flag(access) => Some(self.name("row", access)),
            _ => None,
        };
        let length = match subscript.limit {
            Limit::Fixed(length) => length.to_string(),
            Limit::Written(span) => format!("({})", module.text.spell(span)),
            Limit::Slot(slot) | Limit::Rows(slot) => spelling.name(Hidden::Length(slot)),
            Limit::Row(slot) => format!(
                "{prefix}rowlength({}, {})",
                spelling.name(Hidden::Pointer(slot)),
                row.as_deref().unwrap_or_default()
            ),
        };
        // The next subscript reads the stored row. Clang evaluates that subscript later, but would warn of a bare assignment.
        let (store, end) = match (subscript.limit, &row) {
            (Limit::Rows(_), Some(row)) => (format!("({{ {row} = "), "; })"),
            _ => (String::new(), ""),
        };
        let leading = self.leading_arguments(subscript.element, subscript.site);
        let allows_end = u8::from(subscript.allows_end);
        let (function, last) = match on_failure {
            OnFailure::Flag(id) => ("within", format!("{allows_end}, &{}", self.name("bad", id))),
            OnFailure::Zero => ("otherwise", format!("{allows_end}, 0")),
            OnFailure::Length => ("otherwise", format!("{allows_end}, {length}")),
        };
        self.wrap(
            subscript.element,
            subscript.index,
            format!("{store}{prefix}{function}({leading}, ("),
            format!("), {length}, {last}){end}"),
        );
    }

    /// Edits the subscripts of an access. Returns the declarations that they need, and the test of their flag.
    pub fn flagged(&mut self, access: ExprId, subscripts: &[Subscript]) -> Preconditions {
        if subscripts.is_empty() {
            return Preconditions::default();
        }
        let flag = self.name("bad", access);
        let mut declarations = format!("int {flag} = 0; ");
        for &subscript in subscripts {
            self.subscript(subscript, OnFailure::Flag(access));
            if matches!(subscript.limit, Limit::Rows(_)) {
                let _ = write!(declarations, "long {}; ", self.name("row", access));
            }
        }
        Preconditions {
            declarations,
            conditions: vec![format!("!{flag}")],
        }
    }

    /// The condition that `size_bytes` lie inside the memory, at `pointer` plus `offset`. The text of `offset` is empty or
    /// starts with a `+`.
    pub fn inside(
        &self,
        id: ExprId,
        check: PointerCheck,
        pointer: &str,
        offset: &str,
        size_bytes: &str,
    ) -> String {
        let prefix = &self.lowering.spelling.prefix;
        // The cast gives a generic pointer the address that its memory has.
        let test = &self.lowering.plan.bounds.tests[check.test];
        let cast = if test.allowed == Allowed::NotNull {
            String::new()
        } else {
            format!("(__{} const volatile void *)", test.space.name())
        };
        format!(
            "{prefix}inside{}({}, (uintptr_t){cast}{pointer}{offset}, {size_bytes})",
            check.test,
            self.leading_arguments(id, check.site)
        )
    }
}
