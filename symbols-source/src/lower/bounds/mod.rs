//! Writes the checks that `plan/bounds` has chosen.
//!
//! | File | Writes |
//! |---|---|
//! | `accesses`, `calls`, `values` | Each kind of check, with the pieces in `writer` |
//! | `functions`, `pointers` | The functions that the checks call |
//! | `memories` | The start of a kernel, which fills in what those read |
//! | `callers` | The argument that tells the library's functions where the user has called them |
//! | `loops` | The way out of a loop after a fault |
//!
//! Each edit belongs to an expression, its *owner*. Whatever order they are written in here, those of an inner owner
//! are made first, so the text of an outer one goes around theirs. Of two with one owner, the later goes around the
//! earlier. In `a[b[i]] = 1` the order is: the index `i`, the read of `b[i]`, that as the index of `a`, the address of
//! the element of `a`, and the assignment.

mod accesses;
mod callers;
mod calls;
mod functions;
mod loops;
mod memories;
mod pointers;
mod values;
mod writer;

pub use self::callers::caller_argument;
pub use self::functions::declare;
pub use self::loops::{end_conditions, end_others};
pub use self::memories::gather;
pub use self::values::{withheld, zeros};
use self::writer::{OnFailure, Writer};
use super::changes::Changes;
use super::types::TypePrinter;
use super::{Lowering, Scope};
use crate::plan::Check;

/// What the checks can make the driver warn of, in a source that draws no warning without them.
pub const WARNINGS: [&str; 4] = [
    "address-of-packed-member",
    "pass-failed",
    "return-type",
    "unused-value",
];

/// Writes a function's checks. The uses of symbols must have been edited. What is done to the value of an access comes
/// later, and goes around its check.
pub fn expressions(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    printer: &mut TypePrinter<'_>,
    changes: &mut Changes,
) {
    let all = &lowering.plan.bounds.checks;
    let checks = scope
        .specialisation
        .and_then(|specialisation| all.get(&specialisation));
    let writer = &mut Writer {
        lowering,
        scope,
        changes,
    };
    for check in checks.into_iter().flatten() {
        match *check {
            Check::Access(ref access) => accesses::lower(writer, access, printer),
            Check::Value {
                value,
                ref subscripts,
                substitute,
            } => values::replace(writer, value, subscripts, substitute),
            Check::Choice(subscript) => writer.subscript(subscript, OnFailure::Length),
            Check::Clamp(subscript) => writer.subscript(subscript, OnFailure::Zero),
            Check::Call {
                call,
                ref subscripts,
                ref touches,
            } => calls::call(writer, call, subscripts, touches),
            Check::Assembly {
                statement,
                pointer,
                check,
            } => calls::assembly(writer, statement, pointer, check),
            Check::Table { name, table } => values::note_table(writer, name, table),
        }
    }
}
