//! What the checks are planned from.

use crate::plan::{Input, Placement, Reference, Slots};
use crate::standard::LOCKSTEP;
use crate::syntax::{ExprId, Function, Id};
use crate::text::names::UNIT_PREFIX;
use crate::text::sources::Sources;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub input: Input<'a>,
    pub sources: &'a Sources,
    pub placement: &'a Placement,
    pub slots: Slots<'a>,
    pub references: &'a [Reference<'a>],
    /// Whether `constant` memory becomes `global` memory.
    pub moves_constants: bool,
}

impl Context<'_> {
    /// The uses of symbols that an expression makes. A choice among an array of objects has several.
    pub(super) fn references_of(&self, name: ExprId) -> &[Reference<'_>] {
        let rest = &self.references[self.references.partition_point(|it| it.used.name < name)..];
        &rest[..rest.partition_point(|it| it.used.name == name)]
    }

    /// Whether the function is one of those that the lock-step pass calls.
    pub(super) fn is_of_lockstep(&self, function: Id<Function>) -> bool {
        let module = self.input.module;
        let body = module.functions[function].body;
        let file = body.and_then(|body| self.sources.file_of(module.text.pos(body.start)));
        file.is_some_and(|file| file.source.is_standard && file.source.name.contains(LOCKSTEP))
    }

    /// Whether this library supplies the function, and not the user.
    pub(super) fn is_of_library(&self, function: Id<Function>) -> bool {
        let module = self.input.module;
        let body = module.functions[function].body;
        // The functions for CUDA's atomics are made by a pass, so their tokens have no file of their own.
        let tag = module.function_name(function).strip_prefix(UNIT_PREFIX);
        tag.is_some_and(|rest| rest.starts_with("cp_"))
            || body.is_some_and(|body| self.sources.is_standard(module.text.pos(body.start)))
    }
}
