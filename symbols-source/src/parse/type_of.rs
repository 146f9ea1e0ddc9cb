//! GNU's `typeof`.

use super::Parser;
use crate::syntax::{Declaration, ExprId, ExprKind, Id, Module, TypeId, Types};
use crate::text::diagnostic::Result;
use crate::text::names::n;

impl Parser<'_> {
    /// Reads what follows `typeof`.
    pub(super) fn type_of(&mut self, declaration: Id<Declaration>) -> Result<TypeId> {
        let start = self.at - 1;
        // Most drivers know only this spelling.
        let text = &mut self.check.module.text;
        text.tokens[start as usize].name = text.names.word("__typeof__");
        self.check.module.declarations[declaration].is_derived = true;
        if self.peek() == n::LPAREN && self.starts_type(self.at + 1) {
            let name = self.parenthesized_type()?;
            return Ok(self.check.module.declarators[name].ty);
        }
        self.enter()?;
        self.expect(n::LPAREN)?;
        let operand = self.unevaluated(Self::expression)?;
        self.expect(n::RPAREN)?;
        self.leave();
        let span = self.since(start);
        let module = &mut self.check.module;
        let ty = module[operand].ty;
        if ty == Types::UNKNOWN {
            let spelling = module.text.spell(span);
            return Ok(module.opaque_type(&spelling));
        }
        if !has_implied_space(module, operand) {
            return Ok(ty);
        }
        // A variable's space is no part of its type, unless the user has written it there.
        let mut spaceless = module.types.get(ty);
        module.declarations[declaration].drops_space = spaceless.qualifiers.space.is_some();
        spaceless.qualifiers.space = None;
        Ok(module.types.intern(spaceless))
    }
}

/// Whether a place has its address space from a symbol, or from a variable that is declared with none.
fn has_implied_space(module: &Module, mut place: ExprId) -> bool {
    let types = &module.types;
    let mut is_behind_pointer = false;
    loop {
        place = match module[place].kind {
            ExprKind::Paren(inner) | ExprKind::AddressOf(inner) | ExprKind::Deref(inner) => inner,
            ExprKind::Member { base, .. } | ExprKind::Index { base, .. } => base,
            ExprKind::Binary(_, left, _) if types.target(module[left].ty).is_some() => left,
            ExprKind::Binary(_, _, right) => right,
            ExprKind::Variable(id, _) => {
                return !is_behind_pointer
                    && types.qualifiers(module.variables[id].ty).space.is_none();
            }
            kind => return matches!(kind, ExprKind::Slot(_) | ExprKind::State { .. }),
        };
        is_behind_pointer |= module[place].is_lvalue && types.is_pointer(module[place].ty);
    }
}
