//! Puts the edits to an item's expressions in order.
//!
//! [`Edits`] must be made from the inside out, but each file of this folder visits the expressions that it cares about in its
//! own order. So their edits are gathered here first, each with the expression that *owns* it. An expression's id is greater
//! than those of its operands, so sorting by owner puts the inner edits first.

use std::collections::BTreeSet;

use crate::output::emit::Edits;
use crate::syntax::{At, ExprId, ExprKind, Module, Span, TypeKind};

enum Change {
    Replace(Span, String),
    Wrap(Span, String, String),
    RespellIfShifted(At, String),
}

/// Each change with its owner. Those of one owner are made in the order in which they were added.
#[derive(Default)]
pub struct Changes(Vec<(ExprId, Change)>);

impl Changes {
    pub fn replace(&mut self, owner: ExprId, span: Span, text: String) {
        self.0.push((owner, Change::Replace(span, text)));
    }

    pub fn wrap(&mut self, owner: ExprId, span: Span, before: String, after: String) {
        self.0.push((owner, Change::Wrap(span, before, after)));
    }

    pub fn respell_if_shifted(&mut self, owner: ExprId, at: At, text: String) {
        self.0.push((owner, Change::RespellIfShifted(at, text)));
    }

    /// Replaces what is in `whole` on either side of `kept`.
    pub fn keep_only(
        &mut self,
        owner: ExprId,
        whole: Span,
        kept: Span,
        before: String,
        after: &str,
    ) {
        let leading = Span::new(whole.start, kept.start);
        if leading.is_empty() {
            self.wrap(owner, kept, before, String::new());
        } else {
            self.replace(owner, leading, before);
        }
        self.replace(owner, Span::new(kept.end, whole.end), after.to_owned());
    }

    pub fn apply(mut self, module: &Module, edits: &mut Edits) {
        self.protect_splats(module);
        self.0.sort_by_key(|&(owner, _)| owner);
        for (_, change) in self.0 {
            match change {
                Change::Replace(span, text) => edits.replace(span, text),
                Change::Wrap(span, before, after) => edits.wrap(span, before, &after),
                Change::RespellIfShifted(at, text) => edits.respell_if_shifted(at, text),
            }
        }
    }

    /// A change may make the `x` of `(float4)x` start with a `(`, which would open a vector literal. `__extension__` keeps
    /// the two apart.
    fn protect_splats(&mut self, module: &Module) {
        let mut splats = BTreeSet::new();
        for (owner, change) in &self.0 {
            if let Change::Replace(span, _) | Change::Wrap(span, ..) = change {
                splats.extend(splat_starting_at(module, *owner, span.start));
            }
        }
        for (cast, operand) in splats {
            let keyword = "__extension__ ".to_owned();
            self.wrap(cast, module[operand].span, keyword, String::new());
        }
    }
}

/// The cast to a vector whose operand starts at `start` and holds `inner`, if there is one, and that operand.
fn splat_starting_at(module: &Module, inner: ExprId, start: At) -> Option<(ExprId, ExprId)> {
    let outwards = std::iter::successors(Some(inner), |&id| module[id].parent);
    let operand = outwards
        .take_while(|&id| module[id].span.start == start)
        .last()?;
    let cast = module[operand].parent?;
    let ty = module[cast].ty;
    let may_be_vector =
        matches!(module.types.kind(ty), TypeKind::Vector(..)) || module.types.is_unknown(ty);
    let is_cast = matches!(module[cast].kind, ExprKind::Cast(..));
    (is_cast && may_be_vector).then_some((cast, operand))
}
