//! `symbol_len(ARRAY)`, the number of elements in any array.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Rewriter;
use super::access::Access;
use super::uses::{Form, Use};
use crate::layout::Type;
use crate::names::n;
use crate::parse::Target;

impl Rewriter<'_> {
    fn is_symbol_len(&self, at: usize) -> bool {
        self.unit.text(at) == "symbol_len" && self.unit.target(at) == Some(Target::Undeclared)
    }

    /// The call of `symbol_len` whose whole operand is `access`.
    pub(super) fn length_call(&self, access: &Access) -> Option<Range<usize>> {
        let (unit, name) = (self.unit, access.tokens.start.checked_sub(2)?);
        let is_operand = unit.name(name + 1) == n::LPAREN && unit.partner(name + 1) == access.tokens.end;
        (is_operand && self.is_symbol_len(name)).then_some(name..access.tokens.end + 1)
    }

    /// Handles the calls whose operand is not a symbol. An array that the driver keeps has a length too.
    pub(super) fn resolve_other_lengths(&mut self, uses: &[Use]) {
        let unit = self.unit;
        let call_start = |used: &Use| if let Form::Length(call) = &used.form { Some(call.start) } else { None };
        let resolved: BTreeSet<_> = uses.iter().filter_map(call_start).collect();
        for (index, call) in unit.references.iter().enumerate() {
            if call.target != Target::Undeclared || !self.is_symbol_len(call.token) || resolved.contains(&call.token) {
                continue;
            }
            let array = unit.references.get(index + 1).and_then(|operand| {
                let Target::Variable(id) = operand.target else { return None };
                let access =
                    Access::new(unit, operand.token..operand.token + 1, &unit.variables[id].ty.ty, operand.context);
                let first = "[0]".repeat(access.subscripts.len());
                let is_simple = access.tokens.clone().all(|at| unit.name(at) != n::DOT);
                let operand = if is_simple {
                    format!("{}{first}", unit.text(operand.token))
                } else {
                    unit.spell(access.tokens.clone())
                };
                matches!(access.ty, Type::Array(..)).then_some((self.length_call(&access)?, operand))
            });
            match array {
                Some((tokens, array)) => self.edits.replace(tokens, format!("(sizeof({array}) / sizeof({array}[0]))")),
                None if self.faults.is_empty() => {
                    let message =
                        "`symbol_len` takes an array or buffer symbol, or a row of one; a pointer has no length";
                    self.error(call.token, message.to_owned());
                }
                None => {}
            }
        }
    }
}
