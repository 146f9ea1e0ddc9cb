//! Writes the checks that put something else in a value's place, and the notes of `constant` tables.
//!
//! ```text
//! &*&a[i]          ({ value = &a[index(i)]; !bad ? value : withheld; })
//! primes           (*({ at = &primes; note(at); at; }))
//! ```

use super::memories::note;
use super::pointers::WITHHELD;
use super::writer::{Preconditions, Writer};
use crate::interface::launch::Hidden;
use crate::plan::{Memory, Subscript, Substitute};
use crate::syntax::{ExprId, Id, Variable};

/// The address that stands for a bad one, with the type of `pointer`.
pub fn withheld(pointer: &str) -> String {
    format!("(__typeof__((void)0, {pointer})){WITHHELD}")
}

/// Zeros of the type of `value`, which is not evaluated. They are kept in a variable with this name.
pub fn zeros(value: &str, name: &str) -> String {
    format!("({{ __typeof__((void)0, {value}) {name}[1] = {{}}; {name}[0]; }})")
}

pub fn replace(
    writer: &mut Writer<'_>,
    value: ExprId,
    subscripts: &[Subscript],
    substitute: Substitute,
) {
    let spelling = writer.lowering.spelling;
    let Preconditions {
        declarations,
        conditions,
    } = writer.flagged(value, subscripts);
    let held = writer.name("held", value);
    let condition = conditions.join(" && ");
    let substitute = match substitute {
        Substitute::Zeros => zeros(&held, &writer.name("zeros", value)),
        Substitute::Withheld => withheld(&held),
        Substitute::Spare(_) => format!(
            "(__typeof__({held}))(__private void *){}clearspare({})",
            spelling.prefix,
            spelling.name(Hidden::Bounds)
        ),
    };
    writer.wrap(
        value,
        value,
        format!("({{ {declarations}__auto_type {held} = ("),
        format!("); {condition} ? {held} : {substitute}; }})"),
    );
}

pub fn note_table(writer: &mut Writer<'_>, name: ExprId, table: Id<Variable>) {
    let module = writer.lowering.input.module;
    let at = writer.name("table", name);
    let size_bytes = module.types.size_bytes(module.variables[table].ty);
    let note = note(
        writer.lowering,
        Memory::Table(table),
        &format!("(uintptr_t){at}"),
        &size_bytes.unwrap_or_default().to_string(),
    );
    writer.wrap(
        name,
        name,
        format!("(*({{ __auto_type {at} = &("),
        format!(");{note} {at}; }}))"),
    );
}
