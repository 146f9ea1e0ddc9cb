//! Reads the device code of one CUDA unit into the tree.
//!
//! The unit is first skimmed for what each scope declares. Starting from the kernels, a declaration is then read when it
//! is first named, and a function when it is first called. So host code is never translated. [`host`] looks at
//! it apart, for the instantiations of templates that it launches.
//!
//! Three types share the work, and a function's first parameter says which of them it may use:
//!
//! | Type | Holds | Its folder has |
//! |---|---|---|
//! | [`Unit`] | What the unit declares | Lookup, classes, templates, functions and globals |
//! | [`Builder`](build::Builder) | The function that is being built | What expressions mean: overloads, conversions, operators and initialisation |
//! | [`Parser`](parse::Parser) | A cursor, and a builder | The grammar |
//!
//! C++ makes them call each other in a circle: a type can have an expression in it, and a call can need a body.

pub mod build;
pub mod host;
pub mod parse;
pub mod unit;

use self::unit::{Unit, roots};
use super::budget::Budget;
use super::settings::Settings;
use super::skim::tokens::Tokens;
use super::tree::Program;
use crate::interface::extras::Extras;
use crate::text::diagnostic::Fault;

/// Adds the unit to the program, and what the host must know of it to `extras`.
pub fn read_unit(
    tokens: &Tokens<'_>,
    settings: Settings<'_>,
    program: &mut Program,
    extras: &mut Extras,
) -> std::result::Result<(), Vec<Fault>> {
    let budget = Budget::new(tokens.end);
    let mut unit = Unit::new(tokens, &budget, settings, std::mem::take(program));
    let failures = roots::read_all(&mut unit, extras);
    let positions = &unit.output().positions;
    let faults: Vec<_> = failures
        .into_iter()
        .map(|failure| failure.into_fault(positions))
        .collect();
    *program = unit.program;
    if faults.is_empty() {
        Ok(())
    } else {
        Err(faults)
    }
}
