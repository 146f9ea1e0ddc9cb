//! Writes the argument that tells one of the library's functions which of the user's calls has led to it.

use crate::interface::launch::Hidden;
use crate::lower::Lowering;
use crate::syntax::ExprId;

/// What a call gives a function of the library's for [`Hidden::Caller`].
pub fn caller_argument(lowering: &Lowering<'_>, call: ExprId) -> String {
    match lowering.plan.bounds.library_calls.get(&call) {
        Some(site) => site.to_string(),
        None => own_caller(lowering, call),
    }
}

/// The site of the user's call that has led to an expression, or 0 in the user's own code.
pub fn own_caller(lowering: &Lowering<'_>, id: ExprId) -> String {
    let needs = &lowering.plan.signatures.needs;
    match lowering.input.module.caller(id) {
        Some(family) if needs[family].contains(&Hidden::Caller) => {
            lowering.spelling.name(Hidden::Caller)
        }
        _ => "0".to_owned(),
    }
}
